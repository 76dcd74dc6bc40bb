//! Every form, on every instruction set that this machine has, against the definitions.

use fearless_simd::Level;
use mercer_gram::random::uniform;
use mercer_gram::{Error, Expansion, Gram, Silent};
use ndarray::{Array2, ArrayView1, Axis};

use super::floats::Method;
use super::words::Fit;
use super::words::Packing;
use super::{Plan, x86};
use crate::simd::tests::levels;
use crate::vector::formula::{Argument, Formula, Recipe};
use crate::vector::tests::sparse;
use crate::vector::{Rbf, Vectors};
use crate::{Kernel, Predictor};

/// Values made from numbers that are spread evenly over `[0, 1)`.
fn data(shape: (usize, usize), value: impl Fn(f64) -> f64) -> Array2<f64> {
    Array2::from_shape_fn(shape, |(i, j)| value(uniform(0, i * shape.1 + j)))
}

fn pixel(u: f64) -> f64 {
    (256.0 * u).floor() / 255.0
}

fn indicator(u: f64) -> f64 {
    if u < 0.3 { 0.5 } else { 0.0 }
}

fn rare(u: f64) -> f64 {
    if u < 0.15 { 9.0 * u } else { 0.0 }
}

fn gaussian(gamma: f64) -> Formula {
    Formula::Decay { distance: Argument::SquaredDistance, gamma }
}

fn definition(formula: Formula, x: ArrayView1<f64>, z: ArrayView1<f64>) -> f64 {
    let sum = |term: fn(f64, f64) -> f64| x.iter().zip(&z).map(|(&a, &b)| term(a, b)).sum::<f64>();
    match formula {
        Formula::Decay { distance, gamma } => f64::exp(
            -gamma
                * match distance {
                    Argument::Manhattan => sum(|a, b| (a - b).abs()),
                    Argument::ChiSquared => {
                        sum(|a, b| if a == b { 0.0 } else { (a - b).powi(2) / (a + b) })
                    }
                    _ => sum(|a, b| (a - b).powi(2)),
                },
        ),
        Formula::Polynomial { degree, gamma, coef0 } => {
            (gamma * sum(|a, b| a * b) + coef0).powf(degree.into())
        }
        Formula::Sigmoid { gamma, coef0 } => (gamma * sum(|a, b| a * b) + coef0).tanh(),
        other => panic!("{other:?} has its own test"),
    }
}

fn matrix(formula: Formula, x: &Array2<f64>, y: &Array2<f64>) -> Array2<f64> {
    Array2::from_shape_fn((x.nrows(), y.nrows()), |(i, j)| definition(formula, x.row(i), y.row(j)))
}

#[track_caller]
fn assert_within<'a>(found: &[f64], expected: impl IntoIterator<Item = &'a f64>, error: f64) {
    let expected = Vec::from_iter(expected);
    assert_eq!(found.len(), expected.len());
    for (a, b) in found.iter().zip(expected) {
        assert!((a - b).abs() <= error, "{a} is not {b}");
    }
}

fn blocks(gram: &dyn Gram, rows: &[usize], cols: &[usize]) -> [Vec<f64>; 2] {
    let mut double = vec![f64::NAN; rows.len() * cols.len()];
    let mut single = vec![f32::NAN; double.len()];
    gram.block(rows, cols, &mut double).unwrap();
    gram.block_f32(rows, cols, &mut single).unwrap();
    [double, single.into_iter().map(f64::from).collect()]
}

/// Checks blocks of each shape and sums, in both precisions.
fn check_gram(gram: &dyn Gram, expected: &Array2<f64>) {
    let (n, largest) = (gram.size(), expected.iter().fold(0.0, |a: f64, b| a.max(b.abs())));
    let (all, errors) = (Vec::from_iter(0..n), [1e-12 * largest, 2e-6 * largest]);
    let whole = blocks(gram, &all, &all);
    whole.iter().zip(errors).for_each(|(found, error)| assert_within(found, expected, error));
    let mut diagonal = vec![f64::NAN; n];
    gram.diagonal(&mut diagonal).unwrap();
    assert!(diagonal.iter().eq(whole[0].iter().step_by(n + 1)));

    for (height, width) in [(1, 300), (7, 1), (37, 50), (83, 19), (0, 3), (3, 0)] {
        let rows = Vec::from_iter((0..height).map(|r| (7 * r + 3) % n));
        let cols = Vec::from_iter((0..width).map(|c| (c * c + 1) % n));
        for (found, whole) in blocks(gram, &rows, &cols).iter().zip(&whole) {
            let picked = rows.iter().flat_map(|&i| cols.iter().map(move |&j| whole[j * n + i]));
            assert!(found.iter().copied().eq(picked), "an entry depends on its block");
        }
        // Far outside the range of `f32`.
        let coefficients = ndarray::Array1::from_shape_fn(height, |r| 1e60 * (r as f64).cos());
        let sums = coefficients.dot(&expected.select(Axis(0), &rows).select(Axis(1), &cols)) + 1e60;
        let (coefficients, mut found) = (coefficients.to_vec(), [0, 1].map(|_| vec![1e60; width]));
        gram.accumulate(&rows, &coefficients, &cols, &mut found[0]).unwrap();
        gram.accumulate_f32(&rows, &coefficients, &cols, &mut found[1]).unwrap();
        found
            .iter()
            .zip(errors)
            .for_each(|(found, error)| assert_within(found, &sums, 5e60 * error));
    }
}

/// Three outputs over `count` support vectors, and their coefficients as a matrix.
fn expansion(count: usize) -> (Expansion, Array2<f64>) {
    let coefficient = |(i, o): (usize, usize)| if i % 3 == o { 0.0 } else { (i as f64).sin() };
    let (mut expansion, betas) =
        (Expansion::new(count), Array2::from_shape_fn((count, 3), coefficient));
    for column in betas.columns() {
        let terms = column.iter().copied().enumerate().filter(|&(_, beta)| beta != 0.0);
        expansion.push(terms, 0.0).unwrap();
    }
    (expansion, betas)
}

/// Checks a formula on `x`, and between `x` and some rows of which a few are off any grid.
fn check(formula: Formula, x: &Array2<f64>) {
    let mut new = x.select(Axis(0), &Vec::from_iter((0..41).map(|i| i * 5 % x.nrows())));
    new.column_mut(0).iter_mut().step_by(4).for_each(|value| *value += 0.001);
    new.column_mut(1).iter_mut().step_by(7).for_each(|value| *value += 1.0);
    let (expected, between) = (matrix(formula, x, x), matrix(formula, &new, x));
    let error = 1e-12 * between.iter().fold(1.0, |a: f64, b| a.max(b.abs()));
    let ((expansion, betas), stored) = (expansion(x.nrows()), [sparse(x, 1), sparse(&new, 1)]);
    for (level, integers) in levels().into_iter().flat_map(|level| [(level, true), (level, false)])
    {
        let recipe = Recipe { formula, integers, level };
        let slices = || match integers {
            true => (x.slices().unwrap(), new.slices().unwrap()),
            false => (stored[0].slices().unwrap(), stored[1].slices().unwrap()),
        };
        check_gram(&recipe.gram(slices().0).unwrap(), &expected);

        let (x, new) = slices();
        let cross = recipe.cross(new, x).unwrap();
        let (mut values, mut sums, mut one) = (vec![0.0; between.len()], [0.0; 41 * 3], [0.0; 3]);
        cross.rows(0..41, &mut values).unwrap();
        assert_within(&values, &between, error);
        let fused = cross.fuse(&expansion).unwrap().unwrap();
        fused.rows(0..41, &mut sums).unwrap();
        assert_within(&sums, &between.dot(&betas), 10.0 * error);
        for i in [0, 1, 39] {
            fused.rows(i..i + 1, &mut one).unwrap();
            assert_eq!(one, sums[3 * i..][..3], "a score depends on its batch");
        }
    }
}

#[test]
fn every_form_gives_every_formula() {
    let formulas = [
        gaussian(0.1),
        Formula::Decay { distance: Argument::Manhattan, gamma: 0.1 },
        Formula::Decay { distance: Argument::ChiSquared, gamma: 0.1 },
        Formula::Polynomial { degree: 3, gamma: 0.1, coef0: 1.0 },
        Formula::Sigmoid { gamma: 0.1, coef0: -0.3 },
    ];
    for value in [pixel, indicator, rare, f64::sqrt] {
        formulas.into_iter().for_each(|formula| check(formula, &data((71, 37), value)));
    }
    let signed = data((71, 37), |u| (255.0 * u).floor() / 64.0 - 2.0);
    [formulas[0], formulas[3]].into_iter().for_each(|formula| check(formula, &signed));
}

#[test]
fn wide_rows_are_right_by_halves_in_slabs_and_past_the_first_table() {
    check(gaussian(0.02), &data((70, 300), indicator));
    check(gaussian(0.001), &data((70, 1100), indicator));
    check(gaussian(0.001), &data((70, 700), pixel));

    let x = data((4200, 3), f64::sqrt);
    let (kernel, all) = (Rbf::new(2.0).unwrap(), Vec::from_iter(0..x.nrows()));
    let (gram, mut sums) = (kernel.gram(&x, &Silent).unwrap(), [0.0; 20]);
    let expected = matrix(gaussian(2.0), &x.select(Axis(0), &all[..20]), &x);
    assert_within(&blocks(&gram, &all[..20], &all)[0], &expected, 1e-14);
    gram.accumulate(&all, &vec![1.0; all.len()], &all[..20], &mut sums).unwrap();
    assert_within(&sums, &expected.sum_axis(Axis(1)), 1e-10);
}

#[test]
fn distances_keep_their_digits_far_from_the_origin_and_among_far_clusters() {
    let near = data((60, 20), f64::sqrt);
    check(gaussian(0.5), &(&near + 1e9));
    for gap in [2.0, 30.0, 1e7] {
        let mut clusters = near.clone();
        clusters.outer_iter_mut().step_by(2).for_each(|mut row| row += gap);
        check(gaussian(0.5), &clusters);

        let mut few = data((60, 40), rare);
        few.column_mut(3).iter_mut().step_by(2).for_each(|value| *value += gap * gap * gap);
        check(gaussian(0.5), &few);
    }
}

fn plan(x: &impl Vectors, integers: bool) -> Plan {
    let x = x.slices().unwrap();
    Plan::new(Recipe::new(gaussian(0.01), integers), &x, x.survey()).unwrap()
}

#[test]
fn the_values_choose_the_form() {
    let grid = |plan: Plan| plan.grid.map(|grid| (grid.form.packing, grid.form.fit));
    let bytes = |fit| x86::packing(Level::new()).map(|packing| (packing, fit));
    let (pixels, indicators) = (data((300, 64), pixel), data((300, 64), indicator));
    assert_eq!(grid(plan(&indicators, true)), Some((Packing::Bits, Fit::Exact)));
    assert_eq!(grid(plan(&pixels, true)), bytes(Fit::Exact));
    assert_eq!(grid(plan(&sparse(&pixels, 1), true)), bytes(Fit::Exact));
    assert_eq!(grid(plan(&pixels.mapv(|value| value as f32), true)), bytes(Fit::Single));
    assert_eq!(grid(plan(&pixels, false)), None);

    // One value that no sample of the rows is likely to meet.
    let mut finer = indicators.clone();
    finer[[201, 5]] = 0.3;
    assert_eq!(grid(plan(&finer, true)), bytes(Fit::Exact));
    finer[[203, 5]] = 0.300_001;
    assert_eq!(grid(plan(&finer, true)), None);

    assert_eq!(plan(&data((300, 64), rare), true).double.method, Method::SparseDots);
    let far = pixels + 1e9;
    let single = plan(&far, true).single(&far.slices().unwrap());
    assert_eq!(single.map(|single| single.kept.form.method), Some(Method::Dots));
}

#[test]
fn an_array_of_f32_is_its_own_values_in_double_precision() {
    let single = data((50, 40), pixel).mapv(|value| value as f32);
    let (kernel, double) = (Rbf::new(0.1).unwrap(), single.mapv(f64::from));
    check_gram(&kernel.gram(&single, &Silent).unwrap(), &matrix(gaussian(0.1), &double, &double));
}

#[test]
fn sums_and_scores_do_not_depend_on_threads() {
    let (x, kernel) = (data((900, 30), f64::sqrt), Rbf::new(0.3).unwrap());
    let ((expansion, betas), all) = (expansion(900), Vec::from_iter(0..900));
    let [one, three] = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let (gram, mut sums) = (kernel.gram(&x, &Silent).unwrap(), vec![0.0; 900]);
            gram.accumulate_f32(&all, &betas.column(0).to_vec(), &all, &mut sums).unwrap();
            let predictor = Predictor::new(&kernel, &x, &expansion).unwrap();
            (sums, predictor.decision_values(&x, &Silent).unwrap())
        })
    });
    assert_eq!(one, three);
    assert_within(&one.0, one.1.iter().step_by(3), 2e-5);
}

#[test]
fn sums_of_the_wrong_shape_are_errors() {
    let (x, kernel) = (data((4, 3), f64::sqrt), Rbf::new(1.0).unwrap());
    let gram = kernel.gram(&x, &Silent).unwrap();
    let results = [
        gram.accumulate(&[4], &[1.0], &[0], &mut [0.0]),
        gram.accumulate_f32(&[0], &[1.0], &[4], &mut [0.0]),
        gram.accumulate_f32(&[0], &[], &[0], &mut [0.0]),
        gram.accumulate(&[0], &[1.0], &[0], &mut []),
        gram.block_f32(&[0], &[0], &mut []),
        gram.diagonal(&mut [0.0]),
        kernel.cross(&x, &x, &Silent).unwrap().fuse(&expansion(5).0).map(drop),
    ];
    assert!(results.iter().all(|result| matches!(result, Err(Error::Shape(_)))), "{results:?}");
}

#[test]
fn a_large_model_scores_in_single_precision_only_where_that_is_harmless() {
    let counts = |u: f64| (2.0 * rare(u)).round();
    let kernel = Rbf::new(0.1).unwrap().integer_forms(false);
    // The last row of `x` is too long, or no longer of whole numbers.
    for (y, change) in [(data((1100, 64), f64::sqrt) + 1e6, 5.0), (data((1100, 64), counts), 0.1)] {
        let mut x = y.select(Axis(0), &Vec::from_iter(0..70));
        x[[69, 0]] += change;
        let between = matrix(gaussian(0.1), &x, &y);
        for size in [1.0, 1e4] {
            let betas = ndarray::Array1::from_shape_fn(y.nrows(), |i| size * (i as f64).sin());
            let (mut expansion, expected) = (Expansion::new(y.nrows()), between.dot(&betas));
            expansion.push(betas.iter().copied().enumerate(), 0.0).unwrap();
            let predictor = Predictor::new(&kernel, &y, &expansion).unwrap();
            let scores = predictor.decision_values(&x, &Silent).unwrap();
            assert_within(&scores, &expected, 1e-5);
            let is_double = |i: usize| (scores[i] - expected[i]).abs() < 1e-12 * size;
            assert!(is_double(69) && (0..69).all(is_double) == (size > 1.0));
            let alone = predictor.decision_values(&x.select(Axis(0), &[7]), &Silent).unwrap();
            assert_eq!(alone, [scores[7]]);
        }
    }
}

#[test]
fn rows_too_many_to_keep_in_double_precision_are_read_as_needed() {
    let (x, kernel) = (data((9000, 60), f64::sqrt), Rbf::new(0.1).unwrap());
    let (rows, cols) = ([8999, 0, 17], Vec::from_iter((0..9000).step_by(29)));
    let expected = matrix(gaussian(0.1), &x.select(Axis(0), &rows), &x.select(Axis(0), &cols));
    assert_within(&blocks(&kernel.gram(&x, &Silent).unwrap(), &rows, &cols)[0], &expected, 1e-14);
}
