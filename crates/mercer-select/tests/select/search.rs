//! Grid, random and nested search.

use std::ops::ControlFlow;
use std::sync::Mutex;

use mercer_gram::{Event, Silent};
use mercer_select::{
    Axis, CrossValidation, Error, Folds, Metric, OutOfFold, Point, Search, Splitter, Targets,
    Tuning,
};
use mercer_solver::Solver;

use crate::fixtures::{Listener, Points, Source, assert_refused, clouds, rbf};
use crate::metrics::assert_close;

fn task(classes: usize) -> (Points, Targets, Folds) {
    let (x, labels) = clouds(120, classes);
    let targets = Targets::classes(&labels, classes).unwrap();
    let folds = Splitter::new(3).split(&targets, &Silent).unwrap();
    (x, targets, folds)
}

fn c<const N: usize>(values: [f64; N]) -> Axis {
    Axis::numbers("C", values)
}

fn gamma<const N: usize>(values: [f64; N]) -> [Axis; 1] {
    [Axis::numbers("gamma", values)]
}

fn points(tuning: &Tuning) -> Vec<String> {
    tuning.trials().iter().map(|trial| trial.point.to_string()).collect()
}

#[test]
fn trials_equal_single_runs_and_no_matrix_is_made_twice() {
    let (x, targets, folds) = task(6);
    let settings = CrossValidation::new(&targets).strategy("ovo".parse().unwrap());
    for fitted in [false, true] {
        let source = Source::new(&x, fitted);
        let search =
            Search::svc(settings, c([10.0, 0.1, 1.0])).kernel(gamma([0.1, 30.0])).kernel([]);
        let tuning = search.run(&source, &folds).unwrap();
        let each = Vec::from_iter((0..3).map(|fold| (folds.training(fold), 3)));
        assert_eq!(
            *source.visits.lock().unwrap(),
            if fitted { each } else { vec![((0..120).collect(), 3)] }
        );
        assert_eq!(tuning.trials().len(), 9);
        for trial in tuning.trials() {
            let alone = settings.run(&source, &folds, &trial.point).unwrap();
            assert_close(trial.estimate(), alone.summary(Metric::Accuracy).unwrap().mean);
            assert!(trial.estimate().unwrap() < tuning.best().estimate().unwrap() + 1e-9);
        }
        assert_close(
            tuning.out_of_fold().summary(Metric::Accuracy).unwrap().mean,
            tuning.best().estimate(),
        );
    }
}

#[test]
fn a_grid_grows_towards_the_best_but_not_past_its_bounds() {
    let ((x, targets, folds), listener) = (task(3), Listener::default());
    let run = |axis: Axis| {
        let search = Search::svc(CrossValidation::new(&targets).monitor(&listener), c([1.0]));
        let tuning = search.kernel([axis]).run(&Source::new(&x, false), &folds).unwrap();
        let values = tuning.axes().next().unwrap()[1].values().iter();
        (Vec::from_iter(values.filter_map(|value| value.number())), listener.take().len())
    };
    let narrow = Axis::numbers("gamma", [30.0, 300.0, 3000.0]);
    assert_eq!(run(narrow.clone()), (vec![30.0, 300.0, 3000.0], 1));
    assert_eq!(
        run(narrow.clone().grows_by_factor(10.0, 1.0..=1e9)),
        (vec![3.0, 30.0, 300.0, 3000.0], 0)
    );
    assert_eq!(run(narrow.clone().grows_by_step(25.0, 0.0..=1e9)).0, [5.0, 30.0, 300.0, 3000.0]);
    let (values, warnings) = run(narrow.grows_by_factor(10.0, 0.0..=1e9));
    assert!(values[0] < 1.0 && values.len() <= 7 && warnings == 0, "{values:?}");
    // All of these learn nothing.
    assert_eq!(
        run(Axis::numbers("gamma", [1e8, 1e9]).grows_by_factor(10.0, 0.0..=1e20)).0,
        [1e8, 1e9]
    );
}

#[test]
fn the_grid_of_a_kernel_that_is_far_behind_does_not_grow() {
    let (x, targets, folds) = task(3);
    let narrow = Axis::numbers("gamma", [300.0, 3000.0]).grows_by_factor(10.0, 0.0..=1e9);
    let tried = |other: f64| {
        let search = Search::svc(CrossValidation::new(&targets), c([1.0]));
        let search = search.kernel([narrow.clone()]).kernel([Axis::numbers("gamma", [other])]);
        search.run(&Source::new(&x, false), &folds).unwrap().trials().len()
    };
    assert!(tried(1e9) > 3);
    assert_eq!(tried(0.5), 3);
}

#[test]
fn of_equals_the_smaller_c_and_the_earlier_choice_win() {
    let (x, targets, folds) = task(2);
    let (listener, choices) = (Listener::default(), [Axis::choices("unused", ["b", "a", "b"])]);
    let search = Search::svc(CrossValidation::new(&targets).monitor(&listener), c([1e-4, 1e-5]));
    let search = search.kernel(choices.clone()).kernel(choices).metric(Metric::Accuracy);
    let tuning = search.run(&Source::new(&x, false), &folds).unwrap();
    assert_eq!((tuning.trials().len(), tuning.best().point.candidate.kernel), (8, 0));
    assert_eq!(tuning.best().point.to_string(), "C=0.00001, unused=b");
    assert!(listener.take()[0].message.contains("the same class"));
}

#[test]
fn a_failed_kernel_or_c_does_not_lose_the_search() {
    let ((x, targets, folds), listener) = (task(2), Listener::default());
    let settings = CrossValidation::new(&targets).class_weights(&[9.0, 9.0]).monitor(&listener);
    for fitted in [false, true] {
        let source = Source::new(&x, fitted);
        let search =
            Search::svc(settings, c([1.0, 1e308])).kernel(gamma([1.0])).kernel(gamma([-1.0, 2.0]));
        let tuning = search.run(&source, &folds).unwrap();
        let succeeded = tuning.trials().iter().map(|trial| trial.outcome.is_ok());
        assert_eq!(Vec::from_iter(succeeded), [true, false, false, false, true, false]);
        assert!(listener.take()[0].message.starts_with("4 of 6 points failed"));
        let search = Search::svc(settings, c([1.0])).kernel(gamma([-1.0]));
        assert_refused(search.run(&source, &folds), "C=1, gamma=-1: gamma must be above zero");
    }
}

#[test]
fn bad_grids_are_refused() {
    let (x, targets, folds) = task(3);
    let search = |c| Search::svc(CrossValidation::new(&targets), c);
    let refused =
        |search: Search<'_>, words| assert_refused(search.run(&rbf(&x, 1.0), &folds), words);
    refused(search(c([])), "`C` has no values");
    refused(search(c([0.0, 1.0])), "above zero");
    refused(search(c([1.0])).kernel(gamma([f64::NAN])), "finite");
    refused(search(c([1.0])).kernel([c([2.0])]), "two axes for `C`");
    refused(search(c([1.0]).grows_by_factor(0.5, 0.0..=1.0)), "factor above 1");
    refused(search(c([1.0])).random(0, 1), "from 1 to");
    refused(search(c([1.0])).metric(Metric::Auroc), "for 3 classes");
    refused(search(c([1.0])).kernel(gamma([1.0])), "nothing to vary but C");
    let fine = |name| Axis::numbers(name, (1..1000).map(f64::from));
    refused(search(fine("C")).kernel([fine("gamma")]), "not 998001");
}

#[test]
fn random_search_draws_distinct_points_by_its_seed() {
    let (x, targets, folds) = task(2);
    let run = |count, seed| {
        let search = Search::svc(CrossValidation::new(&targets), c([1.0, 2.0, 3.0]))
            .kernel(gamma([1.0, 2.0, 3.0]));
        points(&search.random(count, seed).run(&Source::new(&x, false), &folds).unwrap())
    };
    assert_eq!(std::collections::BTreeSet::from_iter(run(7, 1)).len(), 7);
    assert!(run(4, 1) == run(4, 1) && run(4, 1) != run(4, 2));
    assert_eq!(run(50, 1).len(), 9);
}

#[test]
fn a_nested_search_never_sees_the_outer_fold() {
    let (mut x, targets, _) = task(3);
    let outer = Folds::given(&Vec::from_iter((0..120).map(|i| (i < 40).then_some(0)))).unwrap();
    let settings = CrossValidation::new(&targets).solver(Solver::new().tolerance(1e-6));
    let search = Search::svc(settings, c([0.1, 1.0, 10.0])).kernel(gamma([0.1, 1.0, 10.0]));
    let nest = |source: &Source<'_>| {
        let mut winners = Vec::new();
        let held = OutOfFold::nest(&outer, |fold| {
            let inner = Splitter::new(3).split_within(&targets, fold.training(0))?;
            winners.push(search.run(source, &inner)?.best().point.clone());
            settings.run(source, fold, &winners[0])
        });
        (winners, held.unwrap())
    };
    let source = Source::new(&x, true);
    let (winners, held) = nest(&source);
    let visits = source.visits.lock().unwrap().clone();
    assert!(visits.len() == 4 && visits.iter().all(|(train, _)| train[0] >= 40));
    assert!(
        settings.run(&source, &outer, &winners[0]).unwrap().predictions().eq(held.predictions())
    );

    x[..40].reverse();
    assert_eq!(nest(&Source::new(&x, true)).0, winners);
}

#[test]
fn a_start_is_left_only_for_a_gain_beyond_the_noise() {
    let (x, targets, folds) = task(3);
    let single = Splitter::leave_one_out().split(&targets, &Silent).unwrap();
    for folds in [folds, single] {
        let search = Search::svc(CrossValidation::new(&targets), c([0.5, 1.0, 2.0, 4.0, 8.0]));
        let run = |search: Search<'_>| search.run(&rbf(&x, 1.0), &folds).unwrap();
        let best = run(search.clone()).best().clone();
        // C = 300 is a little worse than the best, and C = 0.001 gives every record one class.
        let kept = run(search.clone().start(Point::svc(300.0)));
        assert!(kept.best().estimate() < best.estimate());
        assert_eq!(kept.best().point, kept.start().unwrap().point);
        let pairs = CrossValidation::new(&targets).strategy(mercer_multiclass::Strategy::OneVsOne);
        let left = run(Search::svc(pairs, c([1.0])).start(Point::svc(0.001)));
        assert_eq!((left.best().point.clone(), left.trials().len()), (Point::svc(1.0), 2));
    }
}

#[test]
fn progress_rises_to_the_end_and_can_cancel() {
    let (x, targets, folds) = task(3);
    let run = |stop: f64| {
        let heard = Mutex::new(Vec::new());
        let monitor = |event: &Event<'_>| match event {
            Event::Progress(progress) if progress.fraction > stop => ControlFlow::Break(()),
            Event::Progress(progress) => {
                heard.lock().unwrap().push(progress.fraction);
                ControlFlow::Continue(())
            }
            _ => ControlFlow::Continue(()),
        };
        let search = Search::svc(CrossValidation::new(&targets).monitor(&monitor), c([1.0, 2.0]));
        let result = search.kernel(gamma([1.0, 2.0])).run(&Source::new(&x, true), &folds);
        (result, heard.into_inner().unwrap())
    };
    let (result, heard) = run(1.0);
    assert!(result.is_ok() && heard.is_sorted() && heard.contains(&0.5) && heard.ends_with(&[1.0]));
    assert!(matches!(run(0.4).0, Err(Error::Gram(mercer_gram::Error::Cancelled))));
}
