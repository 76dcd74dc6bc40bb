//! Bad input gets an error that names the cause.

use mercer_gram::{Cost, Result, Silent};
use mercer_solver::{Engine, Problem, Solver, Svc};

use crate::fixtures::*;
use crate::vectors::Vectors;

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn bad_settings() {
    let (x, labels) = points(20, 1);
    let mut gram = Computed::new(&x, rbf);
    let with = |solver: Solver, gram: &Computed| Svc::new().solver(solver).fit(gram, &labels);
    let matrix_free = Solver::new().engine(Engine::MatrixFree);
    assert_refused(with(Solver::new().tolerance(0.0), &gram), "tolerance must be positive");
    assert_refused(with(Solver::new().cache_size(159), &gram), "two rows");
    assert_refused(with(matrix_free.cache_size(159), &gram), "bytes for matrix-free");
    assert_refused(with(matrix_free.shrinking(false), &gram), "shrinking");
    gram.cost = Cost::per_entry(1e-9);
    assert_refused(with(matrix_free, &gram), "use smo or auto");
    assert_refused("newton".parse::<Engine>(), "auto, smo, block, matrix-free");
}

#[test]
fn bad_labels_and_weights() {
    let gram = Computed::new(&points(3, 2).0, rbf);
    let (svc, labels) = (Svc::new(), [true, false, true]);
    assert_refused(svc.c(f64::NAN).fit(&gram, &labels), "C must be positive");
    assert_refused(svc.fit(&gram, &labels[..2]), "labels has 2 entries");
    assert_refused(svc.fit(&gram, &[true; 3]), "a negative sample");
    assert_refused(svc.sample_weights(&[0.0, 1.0, 0.0]).fit(&gram, &labels), "a positive sample");
    assert_refused(svc.sample_weights(&[1.0, -1.0, 1.0]).fit(&gram, &labels), "index 1");
    assert_refused(svc.c(10.0).sample_weights(&[1e308; 3]).fit(&gram, &labels), "overflows");
    assert_refused(svc.class_weights([0.0, 1.0]).fit(&gram, &labels), "class weight");
    assert_refused(svc.warm_start(&[0.0]).fit(&gram, &labels), "warm start");
}

#[test]
fn bad_problems() {
    let gram = Computed::new(&points(3, 3).0, rbf);
    let unit = || Problem::new(vec![0.0; 2], vec![0.0; 2], vec![1.0; 2]).unwrap();
    let solve = |problem| Solver::new().solve(&gram, &problem, &Silent);
    assert_refused(Problem::new(vec![0.0], vec![1.0], vec![0.0]), "must not exceed hi");
    assert_refused(Problem::new(vec![0.0], vec![0.0], vec![f64::INFINITY]), "must be finite");
    assert_refused(unit().with_sum(2.5), "from 0 to 2");
    assert_refused(unit().with_two_sums(vec![false, true], [1.0, 1.5]), "from 0 to 1");
    assert_refused(solve(unit()), "2 variables");
    assert_refused(solve(unit().with_rows(vec![0, 3]).unwrap()), "row 3");
}

#[test]
fn values_that_are_not_finite() {
    let (x, labels) = points(20, 4);
    for engine in ENGINES {
        let svc = Svc::new().solver(Solver::new().engine(engine));
        for bad in [f64::NAN, f64::INFINITY] {
            let off_diagonal = Computed::new(&x, |x, y| if x == y { 1.0 } else { bad });
            assert_refused(svc.fit(&off_diagonal, &labels), "not finite");
            assert_refused(svc.fit(&Computed::new(&x, |_, _| bad), &labels), "not finite");

            let features = Vectors { dimension: 1, rows: vec![vec![(0, bad)]; x.len()] };
            assert_refused(svc.fit(&off_diagonal.with_features(features), &labels), "not finite");
        }
    }
}
