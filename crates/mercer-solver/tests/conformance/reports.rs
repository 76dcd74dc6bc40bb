//! What the monitor hears.

use std::ops::ControlFlow;

use mercer_gram::{Error, Event, WarningKind};
use mercer_solver::{Solver, Svc};

use crate::fixtures::*;

#[test]
fn a_fit_gives_rising_progress_and_one_note() {
    let (x, labels) = points(200, 1);
    for (engine, figure) in ENGINES.into_iter().zip(["hit rate", "rounds", "products", "passes"]) {
        let log = Log::default();
        let svc = Svc::new().solver(Solver::new().engine(engine)).monitor(&log);
        svc.fit(&Computed::new(&x, rbf), &labels).unwrap();
        let (note, fractions) = (only(&log.notes), log.fractions.lock().unwrap());
        assert!(note.contains(&engine.to_string()) && note.contains(figure), "{note}");
        assert!(fractions.is_sorted() && fractions[0] == 0.0 && fractions.last() == Some(&1.0));
        assert!(log.warnings.lock().unwrap().is_empty());
    }
}

#[test]
fn a_monitor_cancels_a_fit_that_would_take_hours() {
    let (mut x, labels) = points(20_000, 2);
    x.iter_mut().for_each(|x| x[3] *= 1e4);
    // The first event comes before the engine starts, and the second from inside it.
    let first = std::sync::Once::new();
    let monitor = |_: &Event<'_>| {
        let mut answer = ControlFlow::Break(());
        first.call_once(|| answer = ControlFlow::Continue(()));
        answer
    };
    let solver = Solver::new().shrinking(false).max_iterations(u64::MAX);
    let result = Svc::new().c(100.0).solver(solver).monitor(&monitor).fit(&Linear(&x), &labels);
    assert!(matches!(result, Err(Error::Cancelled)));
}

#[test]
fn running_out_of_steps_is_a_warning() {
    let (x, labels) = points(200, 3);
    for engine in ENGINES {
        let log = Log::default();
        let svc = Svc::new().solver(Solver::new().engine(engine).max_iterations(4)).monitor(&log);
        let solution = svc.fit(&Computed::new(&x, rbf), &labels).unwrap();
        assert!(!solution.converged() && solution.violation() > TOLERANCE);
        assert_eq!(solution.iterations() + solution.products(), 4);
        assert_eq!(only(&log.warnings).kind, WarningKind::NotConverged);
    }
}

#[test]
fn huge_kernel_values_end_quickly_with_advice() {
    let square = |x: &Point, y: &Point| dot(x, y).powi(2);
    let twins = Computed::new(&[[99999.0, 0.0, 0.0, 0.0]; 2], square);
    let neighbours = Computed::new(&[[1.0, 99999.0, 0.0, 0.0], [2.0, 99999.0, 0.0, 0.0]], square);
    for engine in ENGINES {
        let (log, solver) = (Log::default(), Solver::new().engine(engine));
        let solution = Svc::new().solver(solver).monitor(&log).fit(&twins, &[false, true]).unwrap();
        assert!(!solution.converged() && solution.iterations() + solution.products() < 1000);
        assert!(only(&log.warnings).message.contains("Scale the data"));
        Spec::svc(&[false, true], 1.0).solve(solver, &neighbours);
    }
}
