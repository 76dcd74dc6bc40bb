//! Odd sequences and parameters.

use std::ops::ControlFlow;
use std::sync::Mutex;

use mercer_gram::{Event, Expansion, Gram, Matrix, Precision, Silent, WarningKind};
use mercer_kernels::string::*;
use mercer_kernels::{Error, Kernel, Predictor};

fn dna(definition: impl Definition) -> StringKernel {
    StringKernel::builder(Alphabet::dna(), definition).build().unwrap()
}

fn random_dna(seed: u64, length: usize) -> Vec<u8> {
    let next = |state: &u64| Some(state.wrapping_mul(6364136223846793005).wrapping_add(1));
    let states = std::iter::successors(Some(seed), next).skip(2).take(length);
    states.map(|state| b"ACGT"[(state >> 62) as usize]).collect()
}

#[test]
fn odd_sequences_are_named_once_and_give_rows_of_zeros() {
    let x = ["ACGTACGTACGTA", "ACGTA", "", "NNNNNNNNNNNNNN", "ACGTACGTACGTNA", "AC--GTACGTACGTA"];
    let heard = Mutex::new(Vec::new());
    let monitor = |event: &Event<'_>| {
        if let Event::Warning(warning) = event {
            heard.lock().unwrap().push((warning.kind, warning.samples.clone()));
        }
        ControlFlow::Continue(())
    };
    let (kernel, x) = (dna(Gkm::default()), Sequences::from_iter(x));
    let gram = Matrix::from_gram(&kernel.gram(&x, &monitor).unwrap()).unwrap();
    let expected =
        [(WarningKind::UnknownLetters, vec![3, 4]), (WarningKind::NoFeatures, vec![1, 2, 3])];
    assert_eq!(*heard.lock().unwrap(), expected);
    assert_eq!(gram.entries()[6..24], [0.0; 18]);
    assert!((gram.entries()[5] - 1.0).abs() < 1e-12);
}

#[test]
fn no_sequences_give_an_empty_matrix() {
    let (kernel, none) = (dna(Gkm::default()), Sequences::new());
    assert_eq!(Matrix::from_gram(&kernel.gram(&none, &Silent).unwrap()).unwrap().size(), 0);
}

#[test]
fn a_positional_kernel_names_the_sequence_of_another_length() {
    let kernel = dna(Window::new(2, Score::matches(1.0)).aligned(0));
    let (ragged, even) =
        (Sequences::from_iter(["ACGT", "AC-T", "ACG"]), Sequences::from_iter(["ACG"]));
    assert!(matches!(kernel.gram(&ragged, &Silent).err(), Some(Error::Sample { index: 2, .. })));
    let first = Sequences::from_iter(["ACG", "ACGT", "AC-T"]);
    assert!(matches!(kernel.gram(&first, &Silent).err(), Some(Error::Sample { index: 0, .. })));
    assert!(matches!(
        kernel.cross(&ragged, &even, &Silent).err(),
        Some(Error::Sample { index: 0, .. })
    ));
}

#[test]
fn long_sequences_are_used_whole() {
    // The second is the last third of the first, so the cosine is close to √(1/3).
    let long = random_dna(1, 30_000);
    let x = Sequences::from_iter([&long[..], &long[20_000..]]);
    for (kernel, noise) in [(dna(Spectrum::new(31)), 1e-3), (dna(Gkm::new(13, 11)), 0.05)] {
        let gram = Matrix::from_gram(&kernel.gram(&x, &Silent).unwrap()).unwrap();
        let [own, shared, ..] = *gram.entries() else { panic!("four entries") };
        assert!(
            (own - 1.0).abs() < 1e-9 && (shared - 3f64.sqrt().recip()).abs() < noise,
            "{gram:?}"
        );
    }
}

#[test]
fn products_match_rows_across_chunks_whatever_the_threads() {
    let x: Sequences = (0..9000).map(|seed| random_dna(seed, 40)).collect();
    let v: Vec<f64> = (0..x.len()).map(|i| (i as f64).sin()).collect();
    let all: Vec<usize> = (0..x.len()).collect();
    let transitions = Window::new(5, Score::transitions(0.4, 0.1));
    for kernel in
        [dna(Gkm::new(9, 6)), dna(Spectrum::new(4)), dna(Gkm::new(14, 13)), dna(transitions)]
    {
        let run = |threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let gram = kernel.gram(&x, &Silent).unwrap();
                let (mut product, mut row) = (vec![0.0; x.len()], vec![0.0; x.len()]);
                gram.operator(Precision::Single).unwrap().unwrap().apply(&v, &mut product).unwrap();
                gram.block(&[8999], &all, &mut row).unwrap();
                (product, row)
            })
        };
        let (product, row) = run(1);
        let by_row: f64 = row.iter().zip(&v).map(|(k, v)| k * v).sum();
        assert!((product[8999] - by_row).abs() < 1e-4);
        assert!(run(3) == (product, row));
    }
}

#[test]
fn outputs_that_do_not_fit_together_take_their_primal_forms_in_turns() {
    let (kernel, support) =
        (dna(Gkm::new(7, 4)), (0..6).map(|seed| random_dna(seed, 30)).collect());
    let x: Sequences = (10..60).map(|seed| random_dna(seed, 30)).collect();
    let mut expansion = Expansion::new(6);
    (0..5).for_each(|i| expansion.push([(i, 1.0), (5, -0.5)], i as f64).unwrap());
    let score = |budget| {
        let reports = Mutex::new(0);
        let count = |_: &Event<'_>| {
            *reports.lock().unwrap() += 1;
            ControlFlow::Continue(())
        };
        let predictor = Predictor::with_budget(&kernel, &support, &expansion, budget).unwrap();
        (predictor.decision_values(&x, &count).unwrap(), reports.into_inner().unwrap())
    };
    // A table takes 64 KiB.
    let ((dual, _), (in_turns, turns)) = (score(0), score(150_000));
    assert_eq!((turns, in_turns.len()), (3, 250));
    assert!(dual.iter().zip(in_turns).all(|(a, b)| (a - b).abs() < 1e-12));
}

#[test]
fn a_huge_feature_map_is_refused() {
    let mismatch = Mismatch::new(6).mismatches(2);
    let kernel = StringKernel::builder(Alphabet::protein(), mismatch).build().unwrap();
    let x = Sequences::from_iter([random_dna(1, 30_000)]);
    assert!(matches!(kernel.features(&x, &Silent), Err(Error::Limit(_))));
}

#[test]
fn features_have_readable_names() {
    let names = |kernel: StringKernel, text| -> Vec<String> {
        kernel.features(&Sequences::from_iter([text]), &Silent).unwrap().names().collect()
    };
    let rna = |window| StringKernel::builder(Alphabet::rna(), window).build().unwrap();
    assert_eq!(names(dna(Spectrum::new(3)), "aac"), ["AAC", "GTT"]);
    let gapped = StringKernel::builder(Alphabet::rna(), Gkm::new(3, 2).filter(Filter::None));
    assert_eq!(names(gapped.build().unwrap(), "ACT"), ["AC.", "A.U", ".CU"]);
    assert_eq!(
        names(rna(Window::new(2, Score::markers(["r"])).aligned(0)), "CCAC"),
        ["R@2", "R@3"]
    );

    let refusal = dna(Gkm::default()).features(&Sequences::new(), &Silent).unwrap_err();
    assert!(refusal.to_string().contains("use spectrum"), "{refusal}");
}

#[test]
fn test_features_fall_in_the_training_columns() {
    let kernel = StringKernel::builder(Alphabet::protein(), Spectrum::new(1)).build().unwrap();
    let (test, train) = (Sequences::from_iter(["CCCWWWW"]), Sequences::from_iter(["AC"]));
    let features = kernel.features_against(&test, &train, &Silent).unwrap();
    assert_eq!(features.names().collect::<Vec<_>>(), ["A", "C"]);
    assert_eq!(features.matrix().to_dense().as_slice().unwrap(), [0.0, 3.0 / 5.0]);
}

#[test]
fn alphabets_are_detected_and_read_back() {
    let detect = |text| Alphabet::detect(&Sequences::from_iter([text])).map(|a| a.to_string());
    assert_eq!(detect("acgtNNNNNNACGT--").as_deref(), Some("dna"));
    assert_eq!(detect("ACGTRACGTYACGTK").as_deref(), Some("dna"));
    assert_eq!(detect("ACGUU").as_deref(), Some("rna"));
    assert_eq!(detect("MKVLAAGT*MKVLX").as_deref(), Some("protein"));
    assert_eq!((detect("0110"), detect("--")), (None, None));
    let given = Alphabet::from_letters("dna").unwrap();
    assert_eq!(given.to_string().parse::<Alphabet>().unwrap(), given);
}

#[test]
fn parameters_out_of_range_are_named() {
    fn protein(definition: impl Definition) -> StringKernelBuilder {
        StringKernel::builder(Alphabet::protein(), definition)
    }
    let bases = Substitution::new("ACGT", vec![0.0; 16]).unwrap();
    let cases = [
        ("k", protein(Spectrum::new(0))),
        ("k", protein(Spectrum::new(65))),
        ("m", protein(Mismatch::new(3).mismatches(3))),
        ("k", protein(Gkm::new(5, 6))),
        ("d", protein(Gkm::new(5, 3).max_mismatches(6))),
        ("power", protein(Window::new(3, Score::matches(f64::NAN)))),
        ("score", protein(Window::new(3, Score::transitions(0.4, 0.1)))),
        ("matrix", protein(Window::new(3, Score::substitution(bases, 1.0)))),
        ("markers", protein(Window::new(3, Score::markers(["MKVL"])))),
        ("markers", protein(Window::new(3, Score::markers(["M1"])))),
        ("strands", protein(Spectrum::new(3)).strands(Strands::Two)),
        ("unknown", protein(Spectrum::new(3)).unknown(b'B')),
        ("rbf", protein(Spectrum::new(3)).rbf(1.0).normalize(false)),
    ];
    for (expected, builder) in cases {
        let error = builder.build().unwrap_err();
        assert!(matches!(error, Error::Parameter { name, .. } if name == expected), "{error}");
    }
}

#[test]
fn every_named_matrix_gives_a_kernel() {
    for name in Substitution::names() {
        let score = Score::substitution(Substitution::named(name).unwrap(), 0.25);
        let kernel =
            StringKernel::builder(Alphabet::protein(), Window::new(1, score)).build().unwrap();
        let x = Sequences::from_iter(["I", "V", "D"]);
        let gram = Matrix::from_gram(&kernel.gram(&x, &Silent).unwrap()).unwrap();
        assert!(gram.entries()[1] > gram.entries()[2], "{name}: I is more like V than like D");
    }
}
