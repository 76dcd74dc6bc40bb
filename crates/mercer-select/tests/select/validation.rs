//! Cross-validation against separate fits.

use mercer_gram::{Gram, Matrix, Silent, Subset};
use mercer_multiclass::{Calibration, Multiclass, Strategy};
use mercer_select::{CrossValidation, Folds, Metric, OutOfFold, Point, Ranking, Splitter, Targets};
use mercer_solver::Solver;

use crate::fixtures::{Computed, Source, assert_refused, clouds, dot, matrix, rbf};
use crate::metrics::assert_close;

fn tight() -> Solver {
    Solver::new().tolerance(1e-7)
}

fn pick<T: Clone>(all: &[T], records: &[usize]) -> Vec<T> {
    records.iter().map(|&i| all[i].clone()).collect()
}

/// Trains on the matrix of a fold's training records alone, and compares the decision values.
#[track_caller]
fn assert_separate(
    found: &OutOfFold,
    (folds, fold): (&Folds, usize),
    gram: &Matrix<'_>,
    fit: impl Fn(&dyn Gram, &[usize]) -> mercer_multiclass::Result<mercer_multiclass::Fit>,
) {
    let train = folds.training(fold);
    let fit = fit(&Subset::new(gram, train.clone()).unwrap(), &train).unwrap();
    let support = pick(&train, fit.support_vectors());
    let held: Vec<_> = found.predictions().filter(|held| held.fold == fold).collect();
    assert_eq!(Vec::from_iter(held.iter().map(|held| held.record)), folds.held_out(fold));
    for held in held {
        let (mut row, mut values) = (vec![0.0; support.len()], vec![0.0; fit.rule().outputs()]);
        gram.block(&[held.record], &support, &mut row).unwrap();
        fit.expansion().evaluate(&row, &mut values).unwrap();
        let close = values.iter().zip(held.decision_values).all(|(a, b)| (a - b).abs() < 1e-4);
        assert!(close, "{values:?} is not {:?}", held.decision_values);
    }
}

#[test]
fn values_equal_those_of_separate_fits_with_weights_fitted_in_the_fold() {
    use Strategy::{OneVsOne, OneVsRest};
    for (strategy, classes) in [(OneVsRest, 2), (OneVsRest, 4), (OneVsOne, 3), (OneVsOne, 6)] {
        let (x, labels) = clouds(150, classes);
        let (gram, targets) = (rbf(&x, 2.0), Targets::classes(&labels, classes).unwrap());
        let weights: Vec<f64> = (0..150).map(|i| f64::from(i % 11) / 5.0).collect();
        let folds = Folds::given(&Vec::from_iter((0..150).map(|i| Some(i * i % 13 % 2)))).unwrap();
        let settings = CrossValidation::new(&targets).strategy(strategy).solver(tight());
        let settings = settings.balanced().sample_weights(&weights);
        let fit = |gram: &dyn Gram, train: &[usize]| {
            let (labels, weights) = (pick(&labels, train), pick(&weights, train));
            let size = |class| -> f64 {
                labels.iter().zip(&weights).filter(|own| *own.0 == class).map(|own| own.1).sum()
            };
            let mean = weights.iter().sum::<f64>() / classes as f64;
            let balanced = Vec::from_iter((0..classes).map(|class| mean / size(class)));
            let machine = Multiclass::new(strategy).c(3.0).solver(tight());
            machine.class_weights(&balanced).sample_weights(&weights).fit(gram, &labels, classes)
        };
        let entries = gram.entries();
        for source in [&gram as &dyn Gram, &Computed(entries, false), &Computed(entries, true)] {
            let found = settings.run(&source, &folds, &Point::svc(3.0)).unwrap();
            assert!(found.converged());
            (0..2).for_each(|fold| assert_separate(&found, (&folds, fold), &gram, fit));
        }
    }
}

#[test]
fn sets_of_labels_equal_separate_fits() {
    let (x, _) = clouds(90, 3);
    let set = |(i, p): (usize, &[f64; 2])| {
        (0..3).filter(|&l| [p[0] > 0.3, p[1] > 0.0, i == 5][l]).collect()
    };
    let sets: Vec<Vec<usize>> = x.iter().enumerate().map(set).collect();
    let (gram, targets) = (rbf(&x, 1.0), Targets::label_sets(&sets, 3).unwrap());
    let folds = Splitter::new(3).split(&targets, &Silent).unwrap();
    let settings = CrossValidation::new(&targets).solver(tight());
    let found = settings.run(&gram, &folds, &Point::svc(5.0)).unwrap();
    let machine = Multiclass::new(Strategy::MultiLabel).c(5.0).solver(tight());
    for fold in 0..3 {
        assert_separate(&found, (&folds, fold), &gram, |g, train| {
            machine.fit_targets(g, &targets.select(train)?)
        });
    }
    let exact = found.predictions().filter(|held| held.predicted == sets[held.record]).count();
    assert_close(found.summary(Metric::Accuracy).unwrap().pooled, Some(exact as f64 / 90.0));
    assert!(
        found.suspects().iter().any(|suspect| (suspect.index, suspect.looks_like) == (5, Some(2)))
    );
    assert_eq!(found.calibrate().unwrap().sigmoids().len(), 3);
}

#[test]
fn what_is_fitted_sees_only_the_training_records() {
    let (x, labels) = clouds(135, 2);
    let (source, targets) = (Source::new(&x, true), Targets::classes(&labels, 2).unwrap());
    let settings = CrossValidation::new(&targets).solver(tight());
    let machine = Multiclass::new(Strategy::OneVsRest).solver(tight());
    let fit = |gram: &dyn Gram, train: &[usize]| machine.fit(gram, &pick(&labels, train), 2);
    let folds = Splitter::new(3).repeats(2).split(&targets, &Silent).unwrap();
    let found = settings.run(&source, &folds, &Point::svc(1.0)).unwrap();
    for fold in 0..6 {
        assert_separate(&found, (&folds, fold), &source.gram(&folds.training(fold), 1.0), fit);
    }

    // More folds than go in one batch.
    let (gram, folds) = (rbf(&x, 1.0), Splitter::leave_one_out().split(&targets, &Silent).unwrap());
    let found = settings.run(&gram, &folds, &Point::svc(1.0)).unwrap();
    [0, 70, 134].into_iter().for_each(|fold| assert_separate(&found, (&folds, fold), &gram, fit));
    let auroc = found.summary(Metric::Auroc).unwrap();
    assert_eq!((auroc.mean, auroc.estimate), (None, found.ranking().unwrap().auroc()));
}

#[test]
fn unscaled_columns_do_not_spoil_the_scores() {
    let (x, labels) = clouds(60, 2);
    let (gram, targets) =
        (matrix(&x, |a, b| 1e7 + dot(a, b)), Targets::classes(&labels, 2).unwrap());
    let folds = Splitter::new(3).split(&targets, &Silent).unwrap();
    let settings = CrossValidation::new(&targets).solver(Solver::new().tolerance(1e-6));
    let found = settings.run(&Computed(gram.entries(), false), &folds, &Point::svc(1.0)).unwrap();
    let machine = Multiclass::new(Strategy::OneVsRest).solver(tight());
    // The bias takes up a constant in the kernel.
    assert_separate(&found, (&folds, 0), &matrix(&x, dot), |g, train| {
        machine.fit(g, &pick(&labels, train), 2)
    });
}

#[test]
fn a_class_that_a_fold_lacks_is_never_predicted_in_it() {
    for (strategy, classes) in
        [(Strategy::OneVsRest, 6), (Strategy::OneVsOne, 4), (Strategy::OneVsOne, 6)]
    {
        let (x, labels) = clouds(100, classes);
        let (gram, targets) = (rbf(&x, 1.0), Targets::classes(&labels, classes).unwrap());
        let held = |i: usize| (labels[i] == 0 || i < 20).then_some(0);
        let folds = Folds::given(&Vec::from_iter((0..100).map(held))).unwrap();
        let settings = CrossValidation::new(&targets).strategy(strategy);
        let found = settings.run(&gram, &folds, &Point::svc(10.0)).unwrap();
        assert_eq!(found.confusion().unwrap().per_class()[0].predicted, 0);
    }
    let (x, labels) = clouds(12, 2);
    let targets = Targets::classes(&labels, 2).unwrap();
    let folds = Splitter::new(2).groups(&labels).split(&targets, &Silent).unwrap();
    let found = CrossValidation::new(&targets).run(&rbf(&x, 1.0), &folds, &Point::svc(1.0));
    assert_refused(found, "fold 1 leaves fewer than two classes");
}

#[test]
fn summaries_follow_from_the_predictions() {
    let (x, labels) = clouds(150, 2);
    let targets = Targets::classes(&labels, 2).unwrap();
    let folds = Splitter::new(2).repeats(2).split(&targets, &Silent).unwrap();
    let found =
        CrossValidation::new(&targets).run(&rbf(&x, 5.0), &folds, &Point::svc(9.0)).unwrap();
    let auprc = |folds: &[usize]| {
        let held = found.predictions().filter(|held| folds.contains(&held.fold));
        let records = held.map(|held| (labels[held.record] == 1, held.decision_values[0]));
        Ranking::new(records).unwrap().auprc().unwrap()
    };
    let (summary, each) =
        (found.summary(Metric::Auprc).unwrap(), [0, 1, 2, 3].map(|k| auprc(&[k])));
    let mean = each.iter().sum::<f64>() / 4.0;
    assert_eq!(summary.folds, each.map(Some));
    assert_close(summary.estimate, Some(mean));
    assert_close(
        summary.spread,
        Some((each.iter().map(|v| (v - mean).powi(2)).sum::<f64>() / 3.0).sqrt()),
    );
    assert_close(summary.pooled, Some(auprc(&[0, 1]).midpoint(auprc(&[2, 3]))));

    assert_refused(found.summary(Metric::Coverage), "must be one of auroc, mcc");
    assert_refused("f1".parse::<Metric>(), "macro_f1, accuracy");
    for metric in Metric::all_for(&targets) {
        assert_eq!(metric.to_string().to_uppercase().parse::<Metric>().unwrap(), metric);
    }
}

#[test]
fn a_threshold_on_calibrated_scores_gives_its_precision() {
    for (strategy, classes) in
        [(Strategy::OneVsRest, 2), (Strategy::OneVsRest, 4), (Strategy::OneVsOne, 4)]
    {
        let (x, labels) = clouds(300, classes);
        let targets = Targets::classes(&labels, classes).unwrap();
        let folds = Splitter::new(3).split(&targets, &Silent).unwrap();
        let settings = CrossValidation::new(&targets).strategy(strategy);
        let found = settings.run(&rbf(&x, 0.5), &folds, &Point::svc(1.0)).unwrap();
        let found = found.clone().with_calibration(&found.calibrate().unwrap()).unwrap();
        // Within each quarter of the probabilities, they add up to about the claims that came true.
        let mut gaps = [0.0; 4];
        for held in found.predictions() {
            let claimed = if classes == 2 { 1 } else { held.predicted[0] };
            let probability = mercer_multiclass::probability(held.scores[claimed]);
            gaps[(3.999 * probability) as usize] +=
                probability - f64::from(labels[held.record] == claimed);
        }
        assert!(gaps.map(f64::abs).iter().sum::<f64>() / 300.0 < 0.08, "{gaps:?}");

        let threshold = found.ranking().unwrap().threshold_for_precision(0.9).unwrap();
        let confusion = found.with_threshold(threshold.value).confusion().unwrap();
        let counts = if classes == 2 { confusion.per_class()[1] } else { confusion.total() };
        assert_eq!(
            (counts.correct, counts.predicted),
            (threshold.counts.correct, threshold.counts.predicted)
        );
        assert!(counts.precision().unwrap() >= 0.9);
    }
}

#[test]
fn a_fold_is_calibrated_as_its_training_records_alone_would_be() {
    let (x, labels) = clouds(90, 2);
    let (targets, inner, point) =
        (Targets::classes(&labels, 2).unwrap(), Splitter::leave_one_out(), Point::svc(1.0));
    let folds = Splitter::new(2).split(&targets, &Silent).unwrap();
    let settings = CrossValidation::new(&targets).solver(tight());
    let gram = rbf(&x, 1.0);
    let found = OutOfFold::nest(&folds, |fold| {
        let own = settings.run(&gram, &inner.split_within(&targets, fold.training(0))?, &point)?;
        settings.run(&gram, fold, &point)?.with_calibration(&own.calibrate()?)
    });
    let found = found.unwrap();

    let train = folds.training(0);
    let part = Targets::classes(&pick(&labels, &train), 2).unwrap();
    let (gram, folds) = (rbf(&pick(&x, &train), 1.0), inner.split(&part, &Silent).unwrap());
    let alone = CrossValidation::new(&part).solver(tight()).run(&gram, &folds, &point).unwrap();
    let values: Vec<f64> = alone.predictions().map(|held| held.score).collect();
    let rule = mercer_multiclass::Rule::new(Strategy::OneVsRest, 2).unwrap();
    let sigmoid =
        Calibration::fit(rule, &pick(&labels, &train), &values, None).unwrap().sigmoids()[0];
    let held = found.predictions().next().unwrap();
    assert!((held.score - sigmoid.log_odds(held.decision_values[0])).abs() < 1e-4);
}
