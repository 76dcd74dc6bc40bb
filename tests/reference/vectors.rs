//! Whole sets of vectors. Objectives are summed over the pairs of classes; the benchmark in
//! `benches/peers` checks those of the slower problems.

use std::ops::ControlFlow;
use std::sync::Mutex;

use mercer::{Event, Silent, Source};

use crate::common::*;

/// `test` names a file, and the share of its records that LIBSVM gets right.
fn assert_solves(file: &str, c: f64, gamma: f64, objective: f64, test: Option<(&str, f64)>) {
    let (set, train) = file.split_once('/').unwrap();
    let Some(folder) = data_set(set) else { return };
    let read = |name| Source::files([folder.join(name)]).read(&Silent).unwrap();
    let model = fit(&trainer(&format!("rbf:gamma={gamma}")).c(c), &read(train));
    assert_objective(&model, objective);
    if let Some((name, accuracy)) = test {
        let total = evaluate(&model, &read(name)).confusion().unwrap().total();
        assert_near("the accuracy", total.correct as f64 / total.support as f64, accuracy, 5e-4);
    }
}

#[test]
fn a9a() {
    assert_solves("a9a/a9a.gz", 1.0, 1.0 / 123.0, -11596.356, Some(("a9a.t.gz", 0.8482)));
}

#[test]
fn letter() {
    let test = Some(("letter.scale.t.gz", 0.9772));
    assert_solves("letter/letter.scale.gz", 16.0, 4.0, -22902.290, test);
}

#[test]
fn w8a() {
    assert_solves("w8a/w8a.gz", 10.0, 0.05, -9521.054, None);
}

/// The objective is the one that `coordinate` and `block` reach.
#[test]
fn linear_on_w8a_goes_by_newton_steps() {
    let Some(folder) = data_set("w8a") else { return };
    let train = Source::files([folder.join("w8a.gz")]).read(&Silent).unwrap();
    let notes = Mutex::new(String::new());
    let monitor = |event: &Event<'_>| {
        if let Event::Note(note) = event {
            notes.lock().unwrap().push_str(note);
        }
        ControlFlow::Continue(())
    };
    assert_objective(&trainer("linear").c(1.0).fit(&train, &monitor).unwrap(), -1486.8204);
    assert!(notes.into_inner().unwrap().contains("Newton steps"));
}
