//! Kernels and machines through `serde`: round trips, and the refusal of damaged files.

use mercer_kernels::gram::{Expansion, Silent};
use mercer_kernels::graph::{Graph, GraphKernel};
use mercer_kernels::string::*;
use mercer_kernels::text::{Symbols, TextKernel};
use mercer_kernels::vector::{Chi2, Diffusion, Laplacian, Linear, Polynomial, Rbf, Sigmoid};
use mercer_kernels::{CopyRows, Kernel, Machine, Result, Samples, gram_array};
use ndarray::{Array2, Axis, array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sprs::CsMat;

/// `2·k(x₂, x) − k(x₀, x) + 0.5`
fn machine<K: Kernel<S>, S: Samples + ?Sized>(
    kernel: K,
    x: &(impl CopyRows<Owned = S> + ?Sized),
) -> Result<Machine<K, S>> {
    let mut expansion = Expansion::new(2);
    expansion.push([(0, -1.0), (1, 2.0)], 0.5)?;
    Machine::new(kernel, x, [(0, -1.0), (2, 2.0)], expansion)
}

/// Checks a machine against the Gram matrix, before and after saving. Each damage is a place in
/// the saved kernel, a value for it, and the start of the refusal.
#[track_caller]
fn check<K, S>(kernel: K, x: &S, damages: &[(&str, Value, &str)])
where
    K: Kernel<S> + Serialize + DeserializeOwned,
    S: CopyRows<Owned = S> + Serialize + ?Sized,
    Box<S>: DeserializeOwned,
{
    let gram = gram_array(&kernel, x).unwrap();
    let machine = machine(kernel, x).unwrap();
    let values = machine.decision_values(x).unwrap();
    assert_eq!(values.len(), x.count());
    for (value, row) in values.iter().zip(gram.rows()) {
        assert!((value - (2.0 * row[2] - row[0] + 0.5)).abs() < 1e-9);
    }

    let load = |saved: &Value| serde_json::from_str::<Machine<K, S>>(&saved.to_string());
    let saved = serde_json::to_value(&machine).unwrap();
    let loaded = load(&saved).unwrap();
    assert_eq!(loaded.decision_values(x).unwrap(), values);
    assert_eq!(serde_json::to_value(&loaded).unwrap(), saved);

    for (place, value, refusal) in damages {
        let mut damaged = saved.clone();
        *damaged["kernel"].pointer_mut(place).expect(place) = value.clone();
        let message = load(&damaged).err().expect(place).to_string();
        assert!(message.starts_with(refusal), "{place}: {message}");
    }
    let mut too_many = saved.clone();
    too_many["support"] = serde_json::to_value(x).unwrap();
    let message = load(&too_many).err().unwrap().to_string();
    assert!(message.starts_with("the expansion is over 2 support vectors"), "{message}");
}

fn table() -> Array2<f64> {
    array![[1.0, 0.0, 2.0], [0.5, 0.25, 0.0], [0.0, 3.0, 1.0], [0.0, 0.0, 0.0]]
}

#[test]
fn vector_kernels() -> Result<()> {
    let (x, gamma) = (table(), || ("/gamma", json!(0.0), "gamma must be positive"));
    check(Linear::new(), &x, &[]);
    let polynomial = Polynomial::new(3)?.gamma(0.5)?.coef0(1.0)?;
    check(polynomial, &x, &[gamma(), ("/degree", json!(0), "degree must be from 1")]);
    check(Rbf::new(0.5)?.integer_forms(false), &x, &[gamma()]);
    check(Rbf::new(0.5)?, &x.mapv(|value| value as f32), &[]);
    check(Rbf::new(0.5)?, &CsMat::csr_from_dense(x.view(), 0.0), &[]);
    check(Laplacian::new(0.5)?, &x, &[gamma()]);
    check(Chi2::new(0.5)?, &x, &[gamma()]);
    check(Sigmoid::new(0.5)?.coef0(-1.0)?, &x, &[gamma(), ("/coef0", json!(null), "invalid type")]);
    check(Diffusion::new(2.0)?, &x, &[("/t", json!(-1.0), "t must be positive")]);
    Ok(())
}

#[test]
fn a_vector_kernel_loads_only_as_itself() -> Result<()> {
    fn loads<K: DeserializeOwned>(saved: &Value) -> bool {
        K::deserialize(saved).is_ok()
    }
    let kernels = [
        (json!(Linear::new()), loads::<Linear> as fn(&Value) -> bool),
        (json!(Polynomial::new(2)?), loads::<Polynomial>),
        (json!(Rbf::new(0.5)?), loads::<Rbf>),
        (json!(Laplacian::new(0.5)?), loads::<Laplacian>),
        (json!(Chi2::new(0.5)?), loads::<Chi2>),
        (json!(Sigmoid::new(0.5)?), loads::<Sigmoid>),
        (json!(Diffusion::new(0.5)?), loads::<Diffusion>),
    ];
    for (saved, _) in &kernels {
        for (own, loads) in &kernels {
            assert_eq!(loads(saved), saved == own, "{saved} as {own}");
        }
    }
    let refusal = serde_json::from_value::<Laplacian>(json!(Rbf::new(0.5)?)).unwrap_err();
    assert_eq!(refusal.to_string(), "unknown variant `rbf`, expected `laplacian`");
    Ok(())
}

#[test]
fn string_kernels() -> Result<()> {
    let x: Sequences = ["ACGTNACGGT", "AC-TTACGGA", "TTGACACGGT"].into_iter().collect();
    let dna = Alphabet::dna;
    let options = [
        ("/alphabet", json!("A"), "alphabet must have at least two"),
        ("/alphabet", json!("protein"), "strands can be 2 only"),
        ("/unknown", json!(b'Z'), "unknown must be one of"),
        ("/rbf", json!(-1.0), "rbf must be positive"),
    ];
    let with = |place, value, refusal| [&options[..], &[(place, value, refusal)]].concat();

    let kernel = StringKernel::builder(dna(), Spectrum::new(3)).unknown(b'a').rbf(2.0).build()?;
    check(kernel, &x, &with("/definition/spectrum/k", json!(0), "k must be from 1"));
    let kernel = StringKernel::builder(dna(), Mismatch::new(4)).normalize(false).build()?;
    check(kernel, &x, &with("/definition/mismatch/m", json!(4), "m must be less"));
    let gkm = Gkm::new(5, 3).filter(Filter::None).centre_weighted(2.0, 9);
    let kernel = StringKernel::builder(dna(), gkm).build()?;
    check(kernel, &x, &with("/definition/gkm/centre/1", json!(256), "peak must be"));
    let scores = [
        Score::matches(2.0),
        Score::transitions(0.5, 0.25),
        Score::substitution(Substitution::named("blosum62")?, 0.25),
        Score::markers(["AC", "RG"]),
    ];
    for score in scores {
        let kernel = StringKernel::builder(dna(), Window::new(3, score).aligned(1)).build()?;
        check(kernel, &x, &[("/definition/window/k", json!(65), "k must be from 1")]);
    }

    let kernel = DegreeKernel::builder(dna(), Degree::new(3).shift(1)).strands(Strands::Two);
    check(kernel.build()?, &x, &with("/definition/shift", json!(1001), "shift must be"));
    let kernel = GappyKernel::builder(dna(), Gappy::new(2)).build()?;
    check(kernel, &x, &with("/definition/k", json!(13), "k must be from 1 to 12"));
    let kernel = SubsequenceKernel::builder(dna(), Subsequence::new(3)).build()?;
    check(kernel, &x, &with("/definition/lambda", json!(2.0), "lambda must be"));
    let scores = mercer_seq::Substitution::matches(&dna(), 2.0, -3.0)?;
    let kernel = AlignmentKernel::builder(dna(), Alignment::new(scores)).build()?;
    check(kernel, &x, &with("/definition/open", json!(-1.0), "open must be"));
    Ok(())
}

#[test]
fn text_kernels() -> Result<()> {
    let x: Symbols = ["東京都の都", "京都府", "都の京都"].into_iter().collect();
    check(
        TextKernel::spectrum(2).rbf(1.0).build()?,
        &x,
        &[("/normalize", json!(false), "rbf needs")],
    );
    let huge = json!({"mismatch": {"k": 40, "m": 39}, "letters": u32::MAX});
    let damages = [
        ("/definition/mismatch/letters", json!(1), "letters must be at least 2"),
        ("/definition/mismatch", huge, "m of 39 overflows"),
    ];
    check(TextKernel::mismatch(Mismatch::new(3), 5).build()?, &x, &damages);
    let kernel = TextKernel::subsequence(Subsequence::new(2)).build()?;
    check(kernel, &x, &[("/definition/subsequence/k", json!(21), "k must be from 1 to 20")]);
    Ok(())
}

#[test]
fn graph_kernels() -> Result<()> {
    let graph = Graph::new(4, [(0, 1, 1.0), (1, 2, 0.5), (3, 2, 2.0)])?;
    let damages = [
        ("/beta", json!(0.0), "beta must be positive"),
        ("/graph/nodes", json!(3), "the sample at index 2 is an edge to node 3"),
        ("/graph/edges/0/2", json!(-1.0), "the sample at index 0 has the weight -1"),
    ];
    let kernel = GraphKernel::builder(&graph).beta(0.5).normalize(true).build()?;
    check(kernel, &[3, 1, 0][..], &damages);
    Ok(())
}

#[test]
fn views_go_in_and_matrices_by_columns_are_refused() -> Result<()> {
    let (x, kernel) = (table(), Rbf::new(0.5)?);
    let expected = machine(kernel, &x)?.decision_values(&x)?;
    let by_columns = x.t().as_standard_layout().into_owned();
    let dense = machine(kernel, &by_columns.t())?;
    assert_eq!(dense.decision_values(&x.slice_axis(Axis(0), (1..).into()))?, expected[1..]);
    assert_eq!(dense.predictor()?.decision_values(&x, &Silent)?, expected);
    assert!(dense.decision_values(&x.slice_axis(Axis(1), (1..).into())).is_err());
    assert!(dense.decision_values(&x.slice_axis(Axis(0), (..0).into()))?.is_empty());

    let csr = CsMat::csr_from_dense(x.view(), 0.0);
    let sparse = machine(kernel, &csr.view())?;
    assert_eq!(sparse.decision_values(&csr.slice_outer(1..))?, expected[1..]);

    let csc = csr.to_csc();
    let refusals = [
        machine(kernel, &csc).err(),
        sparse.decision_values(&csc).err(),
        gram_array(&kernel, &csc).err(),
    ];
    assert!(refusals.into_iter().all(|error| error.unwrap().to_string().contains("call to_csr")));
    let missing = machine(kernel, &x.slice_axis(Axis(0), (..2).into())).unwrap_err();
    assert_eq!(missing.to_string(), "no sample 2 among 2");
    Ok(())
}
