//! The vector kernels against their definitions.

use mercer_gram::{Error, Expansion, Gram, Matrix, Precision, Result, Silent};
use ndarray::{Array2, ArrayView1, array};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sprs::CsMat;

use super::{
    Chi2, Diffusion, Distances, Laplacian, Linear, Polynomial, Rbf, Sigmoid, Vectors, scale_gamma,
};
use crate::{Kernel, Predictor};

type Definition = fn(ArrayView1<f64>, ArrayView1<f64>) -> f64;

fn kernels<S: Vectors>() -> [(Box<dyn Kernel<S>>, Definition); 5] {
    let polynomial = Polynomial::new(3).unwrap().gamma(0.3).unwrap().coef0(-0.5).unwrap();
    let sigmoid = Sigmoid::new(0.1).unwrap().coef0(0.4).unwrap();
    [
        (Box::new(Linear::new()), |x, z| x.dot(&z)),
        (Box::new(polynomial), |x, z| (0.3 * x.dot(&z) - 0.5).powf(3.0)),
        (Box::new(Rbf::new(0.2).unwrap()), |x, z| (-0.2 * (&x - &z).pow2().sum()).exp()),
        (Box::new(sigmoid), |x, z| (0.1 * x.dot(&z) + 0.4).tanh()),
        (Box::new(Laplacian::new(0.3).unwrap()), |x, z| (-0.3 * (&x - &z).abs().sum()).exp()),
    ]
}

fn by_definition(k: Definition, x: &Array2<f64>, y: &Array2<f64>) -> Vec<f64> {
    x.outer_iter().flat_map(|a| y.outer_iter().map(move |b| k(a, b))).collect()
}

/// `x` with its column `j` moved to `j·spacing`, and no more columns than its values need.
pub(super) fn sparse(x: &Array2<f64>, spacing: usize) -> CsMat<f64> {
    let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in x.outer_iter() {
        for (j, &value) in row.iter().enumerate().filter(|&(_, &value)| value != 0.0) {
            columns.push(j * spacing);
            values.push(value);
        }
        starts.push(values.len());
    }
    let width = columns.iter().max().map_or(0, |last| last + 1);
    CsMat::new((x.nrows(), width), starts, columns, values)
}

fn entries(gram: &dyn Gram) -> Vec<f64> {
    Matrix::from_gram(gram).unwrap().entries().to_vec()
}

fn cross<S: Vectors>(kernel: &dyn Kernel<S>, x: &S, y: &S) -> Result<Vec<f64>> {
    let mut out = vec![f64::NAN; x.count() * y.count()];
    kernel.cross(x, y, &Silent)?.rows(0..x.count(), &mut out)?;
    Ok(out)
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    for (a, b) in found.iter().zip(expected) {
        assert!((a - b).abs() <= 1e-11 * b.abs().max(1.0), "{a} is not {b}");
    }
}

/// Two matrices of one width, each anywhere from nearly empty to full.
fn two_matrices() -> impl Strategy<Value = (Array2<f64>, Array2<f64>)> {
    let matrix = |width: usize| {
        (1..9_usize, 0..12_u32).prop_flat_map(move |(height, zeros)| {
            let value = prop_oneof![2 => -2.0..2.0, 1 => Just(1.0), zeros * zeros / 3 => Just(0.0)];
            let shape = move |values| Array2::from_shape_vec((height, width), values).unwrap();
            vec(value, height * width).prop_map(shape)
        })
    };
    (0..28_usize).prop_flat_map(move |width| (matrix(width), matrix(width)))
}

fn check_definitions<S: Vectors>(x: &Array2<f64>, y: &Array2<f64>, stored: [&S; 2]) {
    for (kernel, definition) in kernels::<S>() {
        let gram = kernel.gram(stored[0], &Silent).unwrap();
        assert_close(&entries(&gram), &by_definition(definition, x, x));
        let found = cross(&kernel, stored[0], stored[1]).unwrap();
        assert_close(&found, &by_definition(definition, x, y));
    }
}

fn check_primal<S: Vectors>(x: &S, support: &S, expansion: &Expansion, expected: &[f64]) {
    for (budget, primal) in [(1 << 20, true), (0, false)] {
        let predictor = Predictor::with_budget(&Linear, support, expansion, budget).unwrap();
        assert!(predictor.is_primal() == primal || support.nonzeros(0).next().is_none());
        assert_close(&predictor.decision_values(x, &Silent).unwrap(), expected);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_storage_form_gives_the_definition((x, y) in two_matrices()) {
        check_definitions(&x, &y, [&x, &y]);
        let by_columns = [&x, &y].map(|matrix| matrix.t().as_standard_layout().into_owned());
        check_definitions(&x, &y, [&by_columns[0].t(), &by_columns[1].t()]);
        for spacing in [1, usize::MAX / 32] {
            check_definitions(&x, &y, [&sparse(&x, spacing), &sparse(&y, spacing)]);
        }
    }

    #[test]
    fn diffusion_gives_its_definition((x, y) in two_matrices()) {
        let definition: Definition = |x, z| {
            let overlap = match (x.sum(), z.sum()) {
                (0.0, 0.0) => 1.0,
                (0.0, _) | (_, 0.0) => 0.0,
                (a, b) => (&x * &z / (a * b)).sqrt().sum(),
            };
            (-overlap.min(1.0).acos().powi(2) / 0.7).exp()
        };
        let (x, y, kernel) = (x.abs(), y.abs(), Diffusion::new(0.7).unwrap());
        assert_close(&entries(&kernel.gram(&x, &Silent).unwrap()), &by_definition(definition, &x, &x));
        let found = cross(&kernel, &sparse(&x, 9), &sparse(&y, 9)).unwrap();
        assert_close(&found, &by_definition(definition, &x, &y));
    }

    #[test]
    fn chi2_gives_its_definition((x, y) in two_matrices()) {
        let definition: Definition = |x, z| {
            let bins = x.iter().zip(&z).filter(|&(a, b)| a + b > 0.0);
            (-0.4 * bins.map(|(a, b)| (a - b).powi(2) / (a + b)).sum::<f64>()).exp()
        };
        let (x, y, kernel) = (x.abs(), y.abs(), Chi2::new(0.4).unwrap());
        assert_close(&entries(&kernel.gram(&x, &Silent).unwrap()), &by_definition(definition, &x, &x));
        for spacing in [1, 9000] {
            let found = cross(&kernel, &sparse(&x, spacing), &sparse(&y, spacing)).unwrap();
            assert_close(&found, &by_definition(definition, &x, &y));
        }
    }

    #[test]
    fn an_entry_is_the_same_however_it_is_asked_for(
        (x, _) in two_matrices(),
        picks in (vec(0..99_usize, 0..6), vec(0..99_usize, 0..6)),
    ) {
        let n = x.nrows();
        let [rows, cols] = [picks.0, picks.1].map(|p| p.iter().map(|i| i % n).collect::<Vec<_>>());
        for (kernel, _) in kernels() {
            let gram = kernel.gram(&x, &Silent).unwrap();
            let all = Array2::from_shape_vec((n, n), entries(&gram)).unwrap();
            let pick = |rows: &[usize], cols: &[usize]| -> Vec<f64> {
                rows.iter().flat_map(|&i| cols.iter().map(move |&j| [i, j])).map(|at| all[at]).collect()
            };
            prop_assert_eq!(&all, all.t());

            let mut block = vec![f64::NAN; rows.len() * cols.len()];
            gram.block(&rows, &cols, &mut block).unwrap();
            prop_assert_eq!(&block, &pick(&rows, &cols));

            let mut single = vec![f32::NAN; block.len()];
            gram.block_f32(&rows, &cols, &mut single).unwrap();
            let largest = all.iter().fold(1.0, |a: f64, b| a.max(b.abs()));
            for (&single, double) in single.iter().zip(&block) {
                prop_assert!((f64::from(single) - double).abs() < 2e-6 * largest);
            }

            let mut diagonal = vec![f64::NAN; n];
            gram.diagonal(&mut diagonal).unwrap();
            prop_assert_eq!(diagonal, all.diag().to_vec());

            if let Some(part) = gram.restrict(&rows).unwrap() {
                prop_assert_eq!(entries(&part), pick(&rows, &rows));
            }

            let mut last = vec![f64::NAN; n];
            kernel.cross(&x, &x, &Silent).unwrap().rows(n - 1..n, &mut last).unwrap();
            prop_assert_eq!(last, all.row(n - 1).to_vec());
        }
    }

    #[test]
    fn operator_and_features_multiply_by_the_matrix((x, _) in two_matrices(), v in vec(-1.0..1.0, 16)) {
        let v = Array2::from_shape_vec((2, x.nrows()), v[..2 * x.nrows()].to_vec()).unwrap();
        let expected: Vec<f64> = v.dot(&x.dot(&x.t())).iter().copied().collect();
        let stored = sparse(&x, 1000);
        for gram in [Linear.gram(&x, &Silent).unwrap(), Linear.gram(&stored, &Silent).unwrap()] {
            let mut found = vec![f64::NAN; v.len()];
            let mut operator = gram.operator(Precision::Double).unwrap().unwrap();
            operator.apply(v.as_slice().unwrap(), &mut found).unwrap();
            assert_close(&found, &expected);

            let features = gram.feature_rows().unwrap();
            let mut w = vec![0.0; features.dimension()];
            v.row(0).iter().enumerate().for_each(|(i, &v)| features.add_to(i, v, &mut w));
            let found: Vec<f64> = (0..x.nrows()).map(|i| features.dot(i, &w)).collect();
            assert_close(&found, &expected[..x.nrows()]);
            for (i, &dot) in found.iter().enumerate() {
                let Some((columns, values)) = features.sparse_row(i) else { continue };
                let own: f64 = columns.iter().zip(values).map(|(&k, x)| w[k as usize] * x).sum();
                assert!(columns.is_sorted());
                assert_close(&[own], &[dot]);
            }
        }
    }

    #[test]
    fn a_primal_form_is_the_sum_over_support_vectors(
        (x, support) in two_matrices(),
        betas in vec(-1.0..1.0, 16),
    ) {
        let (n, outputs) = (support.nrows(), support.nrows().min(2));
        let betas = Array2::from_shape_vec((outputs, n), betas[..outputs * n].to_vec()).unwrap();
        let mut expansion = Expansion::new(n);
        for row in betas.outer_iter() {
            expansion.push(row.iter().copied().enumerate(), 0.25).unwrap();
        }
        let expected: Vec<f64> = x.dot(&support.t()).dot(&betas.t()).iter().map(|s| s + 0.25).collect();
        check_primal(&x, &support, &expansion, &expected);
        let spacing = usize::MAX / 32;
        check_primal(&sparse(&x, spacing), &sparse(&support, spacing), &expansion, &expected);
    }

    #[test]
    fn scale_is_one_over_features_times_variance((x, _) in two_matrices(), absent in 0..5_usize) {
        let features = x.ncols() + absent;
        let whole = Array2::from_shape_fn((x.nrows(), features), |at| *x.get(at).unwrap_or(&0.0));
        let variance = if features == 0 { 0.0 } else { whole.var(0.0) };
        let expected = if variance == 0.0 { 1.0 } else { 1.0 / (features as f64 * variance) };
        assert_close(&[scale_gamma(&x, features as u64).unwrap()], &[expected]);
        assert_close(&[scale_gamma(&sparse(&x, 7), features as u64).unwrap()], &[expected]);
    }
}

/// Values in `[-1, 1]`, of which about one in `period` is not zero.
fn patterned(height: usize, width: usize, period: usize) -> Array2<f64> {
    Array2::from_shape_fn((height, width), |(i, j)| {
        if (i * i + 3 * j) % period == 0 { ((i * width + j) as f64).sin() } else { 0.0 }
    })
}

#[test]
fn blocks_that_threads_share_are_right_and_do_not_depend_on_them() {
    for x in [patterned(12_000, 20, 1), patterned(12_000, 60, 7)] {
        let cols: Vec<usize> = (0..x.nrows()).collect();
        let rows = [5, 11_999, 5];
        for (kernel, definition) in kernels() {
            let [one, three] = [1, 3].map(|threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| {
                    let gram = kernel.gram(&x, &Silent).unwrap();
                    let mut out = vec![f64::NAN; rows.len() * cols.len()];
                    gram.block(&rows, &cols, &mut out).unwrap();
                    let operator = gram.operator(Precision::Double).unwrap();
                    assert_eq!(operator.is_some(), gram.cost().product.is_some());
                    if let Some(mut operator) = operator {
                        let (mut v, mut product) = (vec![0.0; cols.len()], vec![0.0; cols.len()]);
                        v[5] = 1.0;
                        operator.apply(&v, &mut product).unwrap();
                        assert_eq!(product, out[..cols.len()]);
                    }
                    out
                })
            });
            assert_eq!(one, three);
            assert_close(&one, &by_definition(definition, &x.select(ndarray::Axis(0), &rows), &x));
        }
    }
}

#[test]
fn the_inverted_index_gives_the_bits_of_a_single_entry() {
    // Frequent and rare terms, rows that repeat, and more rows than one piece holds.
    let x = Array2::from_shape_fn((17_000, 60), |(i, j)| {
        let i = i % 16_500;
        if (i * 7919 + j * j) % (2 + j) == 0 { ((i + 60 * j) as f64).sin() } else { 0.0 }
    });
    let (rows, all) = ([3, 16_999], (0..x.nrows()).collect::<Vec<_>>());
    let scattered: Vec<usize> = all.iter().map(|j| j * 31 % 9000 + 400).collect();
    let wide = sparse(&x, 1000);
    for (kernel, definition) in kernels() {
        let gram = kernel.gram(&wide, &Silent).unwrap();
        let block = |cols: &[usize]| {
            let mut out = vec![f64::NAN; rows.len() * cols.len()];
            gram.block(&rows, cols, &mut out).unwrap();
            out
        };
        let whole = block(&all);
        assert_close(&whole, &by_definition(definition, &x.select(ndarray::Axis(0), &rows), &x));
        let far_apart = (0..600).map(|j| vec![j, 16_999 - j]);
        for cols in [all[16_001..].to_vec(), scattered.clone()].into_iter().chain(far_apart) {
            let expected = whole.chunks(all.len()).flat_map(|row| cols.iter().map(|&j| row[j]));
            assert_eq!(block(&cols), expected.collect::<Vec<_>>());
        }
    }
}

#[test]
fn rbf_distances_are_accurate_far_from_the_origin() {
    let (kernel, definition) = &kernels()[2];
    for mut x in [patterned(30, 10, 1), patterned(30, 40, 11)] {
        x.column_mut(4)
            .iter_mut()
            .zip(0..)
            .for_each(|(value, i)| *value = 1e9 + f64::from(i) / 7.0);
        let stored = sparse(&x, 1);
        let found = entries(&kernel.gram(&stored, &Silent).unwrap());
        assert_close(&found, &by_definition(*definition, &x, &x));

        let mut new = x.clone();
        new.push_column(ndarray::Array1::ones(30).view()).unwrap();
        let expected: Vec<f64> = found.iter().map(|entry| entry * f64::exp(-0.2)).collect();
        assert_close(&cross(kernel, &sparse(&new, 1), &stored).unwrap(), &expected);
    }
}

#[test]
fn diffusion_is_accurate_for_close_rows_and_refuses_negative_ones() {
    // The angle between √(1, 0) and √(1 − ε, ε) is √ε, to first order.
    let kernel = Diffusion::new(1e-20).unwrap();
    let found = cross(&kernel, &array![[1.0, 1e-20], [7.0, 0.0]], &array![[2.0, 0.0]]).unwrap();
    assert_close(&found, &[f64::exp(-1.0), 1.0]);
    let error = kernel.gram(&array![[1.0], [-1.0]], &Silent).err();
    assert!(matches!(error, Some(Error::Sample { index: 1, .. })), "{error:?}");
}

#[test]
fn chi2_refuses_negative_values_on_either_side() {
    let (kernel, good, bad) = (Chi2::new(1.0).unwrap(), array![[1.0]], array![[1.0], [-0.5]]);
    for error in [kernel.gram(&bad, &Silent).err(), cross(&kernel, &bad, &good).err()] {
        assert!(matches!(error, Some(Error::Sample { index: 1, .. })), "{error:?}");
    }
    assert!(matches!(cross(&kernel, &good, &bad), Err(Error::Parameter { .. })));
    assert!(kernel.gram(&array![[1.0], [-0.0]], &Silent).is_ok());
}

#[track_caller]
fn assert_advises_scaling<T>(result: Result<T>, sample: usize) {
    match result.err() {
        Some(Error::Sample { index, reason, .. }) if reason.contains("scale the features") => {
            assert_eq!(index, sample);
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_value_that_is_not_finite_or_overflows_names_its_sample() {
    let good = array![[1.0, 2.0]];
    let mut expansion = Expansion::new(1);
    expansion.push([(0, 1.0)], 0.0).unwrap();
    for bad in [f64::NAN, f64::NEG_INFINITY, 1e200] {
        let x = array![[1.0, 2.0], [0.0, bad]];
        assert_advises_scaling(scale_gamma(&x, 2), 1);
        for (kernel, _) in kernels() {
            assert_advises_scaling(kernel.gram(&x, &Silent), 1);
            let predictor = Predictor::new(&kernel, &good, &expansion).unwrap();
            assert_advises_scaling(predictor.decision_values(&x, &Silent), 1);
            assert!(matches!(cross(&kernel, &good, &x), Err(Error::Parameter { .. })));
        }
    }
}

#[test]
fn a_power_that_overflows_advises_scaling() {
    let x = array![[1.0], [1e8]];
    let kernel = Polynomial::new(50).unwrap();
    assert_advises_scaling(kernel.gram(&x, &Silent), 1);
    assert_advises_scaling(cross(&kernel, &x, &array![[0.5], [2.0]]), 1);

    let cubic = Polynomial::new(3).unwrap();
    let error = cubic.gram(&x, &Silent).unwrap().block_f32(&[1], &[1], &mut [0.0]).unwrap_err();
    assert!(error.to_string().contains("scale the features"), "{error}");
}

#[test]
fn shapes_that_do_not_fit_are_errors() {
    let x = array![[1.0, 2.0], [3.0, 4.0]];
    let gram = Linear.gram(&x, &Silent).unwrap();
    let mut expansion = Expansion::new(2);
    expansion.push([(0, 1.0)], 0.0).unwrap();
    let primal = Linear.primal(&x, &expansion, 16).unwrap().unwrap();
    let results = [
        gram.block(&[2], &[0], &mut [0.0]),
        gram.block_f32(&[0], &[0], &mut []),
        gram.diagonal(&mut [0.0]),
        gram.restrict(&[2]).map(drop),
        Linear.cross(&x, &x, &Silent).unwrap().rows(1..3, &mut [0.0; 4]),
        cross(&Linear, &array![[1.0]], &x).map(drop),
        primal.sums(&array![[1.0]], &Silent, &mut [0.0]),
        primal.sums(&x, &Silent, &mut [0.0]),
        Linear.primal(&x, &Expansion::new(3), 16).map(drop),
        Linear.gram(&sparse(&x, 1).to_csc(), &Silent).map(drop),
    ];
    for (case, result) in results.iter().enumerate() {
        assert!(matches!(result, Err(Error::Shape(_))), "case {case}: {result:?}");
    }
}

#[test]
fn no_samples_give_an_empty_matrix() {
    let (none, one) = (Array2::zeros((0, 2)), array![[1.0, 2.0]]);
    for (kernel, _) in kernels() {
        assert!(entries(&kernel.gram(&none, &Silent).unwrap()).is_empty());
        assert!(cross(&kernel, &one, &none).unwrap().is_empty());
        assert!(cross(&kernel, &none, &one).unwrap().is_empty());
    }
}

#[test]
fn parameters_out_of_range_are_named() {
    let polynomial = Polynomial::new(2).unwrap();
    let errors = [
        ("degree", Polynomial::new(0).err()),
        ("degree", Polynomial::new(u32::MAX).err()),
        ("gamma", polynomial.gamma(0.0).err()),
        ("coef0", polynomial.coef0(f64::INFINITY).err()),
        ("gamma", Rbf::new(f64::NAN).err()),
        ("sigma", Rbf::from_sigma(-1.0).err()),
        ("sigma", Rbf::from_sigma(1e-200).err()),
        ("gamma", Sigmoid::new(-1.0).err()),
        ("coef0", Sigmoid::new(1.0).unwrap().coef0(f64::NAN).err()),
        ("features", scale_gamma(&array![[1.0, 2.0]], 1).err()),
        ("gamma", scale_gamma(&array![[1e-170, 2e-170]], 2).err()),
    ];
    for (expected, error) in errors {
        assert!(
            matches!(error, Some(Error::Parameter { name, .. }) if name == expected),
            "{error:?}"
        );
    }
}

#[test]
fn scale_is_one_for_constant_data_whose_mean_rounds() {
    assert_eq!(scale_gamma(&Array2::from_elem((7, 3), 0.1), 3).unwrap(), 1.0);
}

#[test]
fn stored_distances_give_each_gaussian_kernel_to_the_last_bit() {
    let x = Array2::from_shape_fn((150, 1500), |(i, j)| ((i * 40 + j) as f64).sin() / 6.0);
    let distances = Distances::within(200_000, &x, &Silent).unwrap().unwrap();
    let (rows, cols) = ([149, 0, 64, 63, 64], Vec::from_iter((0..150).rev()));
    for kernel in [0.003, 0.1].map(|gamma| Rbf::new(gamma).unwrap()) {
        let (mut found, mut expected) = (vec![0.0; 750], vec![0.0; 750]);
        distances.gram(kernel).block(&rows, &cols, &mut found).unwrap();
        kernel.gram(&x, &Silent).unwrap().block(&rows, &cols, &mut expected).unwrap();
        assert_eq!(found, expected);
    }
    let cached = distances.gram(Rbf::new(1.0).unwrap()).cost().cached;
    assert!(Distances::within(cached - 1, &x, &Silent).unwrap().is_none());
    assert!(Distances::within(cached, &Array2::<f64>::ones((150, 2)), &Silent).unwrap().is_none());
}

#[test]
fn a_scale_for_other_distances_is_the_inverse_of_their_mean() {
    let x = array![[1.0, 0.0, 2.0], [3.0, 1.0, 0.0], [0.0, 0.0, 0.0]];
    assert_eq!(Laplacian::scale_gamma(&x).unwrap(), 3.0 / (5.0 + 3.0 + 4.0));
    assert_eq!(Chi2::scale_gamma(&sparse(&x, 7)).unwrap(), 3.0 / (4.0 + 3.0 + 4.0));
    assert_eq!(Laplacian::scale_gamma(&array![[2.0], [2.0]]).unwrap(), 1.0);
    assert!(matches!(Chi2::scale_gamma(&-x), Err(Error::Sample { index: 0, .. })));
}
