//! The metrics against their definitions, and against figures from scikit-learn 1.9.1.

use mercer_select::{Confusion, Error, Ranking, RegressionMetrics};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[track_caller]
pub fn assert_close(found: Option<f64>, expected: Option<f64>) {
    let close = found.zip(expected).map_or(found == expected, |(a, b)| (a - b).abs() < 1e-12);
    assert!(close, "{found:?} is not {expected:?}");
}

fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let values: Vec<f64> = values.into_iter().collect();
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn share<T>(items: impl IntoIterator<Item = T>, test: impl Fn(T) -> bool) -> Option<f64> {
    mean(items.into_iter().map(|item| f64::from(test(item))))
}

fn scores_of(records: &[(bool, f64)], class: bool) -> Vec<f64> {
    records.iter().filter(|record| record.0 == class).map(|record| record.1).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn auroc_and_auprc_follow_their_definitions_with_ties(
        records in vec((any::<bool>(), (-4..4).prop_map(f64::from)), 0..40),
    ) {
        let ranking = Ranking::new(records.clone()).unwrap();
        let (positives, negatives) = (scores_of(&records, true), scores_of(&records, false));
        let pairs = positives.iter().flat_map(|p| negatives.iter().map(move |n| (p, n)));
        let auroc = mean(pairs.map(|(p, n)| f64::from(p > n) + f64::from(p == n) / 2.0));
        assert_close(ranking.auroc(), auroc);
        assert_close(ranking.roc50(), auroc);

        let precision = |&p: &f64| share(records.iter().filter(|r| r.1 >= p), |r| r.0);
        assert_close(ranking.auprc(), mean(positives.iter().filter_map(precision)));
    }

    #[test]
    fn roc50_counts_the_positives_above_each_of_the_best_negatives(
        records in vec((any::<bool>(), -1.0..1.0), 60..250),
    ) {
        let (positives, mut negatives) = (scores_of(&records, true), scores_of(&records, false));
        negatives.sort_by(|a, b| b.total_cmp(a));
        let above = negatives.iter().take(50).filter_map(|n| share(&positives, |p| p > n));
        assert_close(Ranking::new(records).unwrap().roc50(), mean(above));
    }

    #[test]
    fn class_metrics_follow_their_definitions(
        records in vec((0..5_usize, proptest::option::weighted(0.8, 0..5_usize)), 0..20),
    ) {
        let confusion = Confusion::new(5, records.clone()).unwrap();
        let right = |&(truth, predicted): &(usize, Option<usize>)| predicted == Some(truth);
        let f1 = |precision: Option<f64>, recall: Option<f64>| {
            let inverse = |value: Option<f64>| value.unwrap_or(0.0).recip();
            precision.or(recall).map(|_| 2.0 / (inverse(precision) + inverse(recall)))
        };
        let mut scores = Vec::new();
        for (class, counts) in confusion.per_class().iter().enumerate() {
            let precision = share(records.iter().filter(|r| r.1 == Some(class)), right);
            let recall = share(records.iter().filter(|r| r.0 == class), right);
            assert_close(counts.precision(), precision);
            assert_close(counts.recall(), recall);
            assert_close(counts.f1(), f1(precision, recall));
            scores.extend(f1(precision, recall));
        }
        let precision = share(records.iter().filter(|r| r.1.is_some()), right);
        assert_close(confusion.accuracy(), share(&records, right));
        assert_close(confusion.coverage(), share(&records, |r| r.1.is_some()));
        assert_close(confusion.macro_f1(), mean(scores));
        assert_close(confusion.micro_f1(), f1(precision, share(&records, right)));

        let predictions = || (0..confusion.per_class().len()).map(Some).chain([None]);
        let truths = 0..confusion.per_class().len();
        for cell in truths.flat_map(|truth| predictions().map(move |other| (truth, other))) {
            let count = records.iter().filter(|&&r| r == cell).count();
            prop_assert_eq!(confusion.count(cell.0, cell.1), count);
        }
    }
}

/// ROC50 is `roc_auc_score` with `max_fpr = 50 / negatives`, less its McClish correction.
#[test]
fn tied_scores_give_scikit_learns_areas() {
    let record = |i: i32| (i * i % 7 < 2, f64::from(i * 37 % 23 + 6 * i32::from(i * i % 7 < 2)));
    let ranking = Ranking::new((0..300).map(record)).unwrap();
    assert_close(ranking.auroc(), Some(0.7294921875));
    assert_close(ranking.auprc(), Some(0.698464099841168));
    assert_close(ranking.roc50(), Some(0.41011160714285727));
}

/// Class 3 is predicted but never occurs; classes 5 and 6 do neither.
#[test]
fn classes_give_scikit_learns_scores() {
    let record = |i: usize| (i * i % 7, Some(if i.is_multiple_of(3) { i % 5 } else { i * i % 7 }));
    let confusion = Confusion::new(7, (0..300).map(record)).unwrap();
    assert_close(confusion.accuracy(), Some(0.7333333333333333));
    assert_close(confusion.macro_f1(), Some(0.6000640920587053));
    assert_close(confusion.micro_f1(), Some(0.7333333333333333));
    assert_close(confusion.mcc(), Some(0.6505882224406169));
    assert_close(confusion.balanced_accuracy(), Some(0.7318057455540355));

    let partly = |i: usize| (record(i).0, record(i).1.filter(|_| !i.is_multiple_of(11)));
    let confusion = Confusion::new(7, (0..300).map(partly)).unwrap();
    assert_close(confusion.accuracy(), Some(0.6633333333333333));
    assert_close(confusion.macro_f1(), Some(0.5681480244625423));
    assert_close(confusion.micro_f1(), Some(0.6958041958041958));
    assert_close(confusion.mcc(), Some(0.5760035926839787));
    assert_close(confusion.balanced_accuracy(), Some(0.6618331053351574));
}

#[test]
fn guessing_the_largest_class_wins_nothing() {
    let guess = Confusion::new(2, (0..100).map(|i| (usize::from(i < 4), Some(0)))).unwrap();
    assert_eq!([guess.mcc(), guess.balanced_accuracy()], [Some(0.0), Some(0.5)]);
    assert_eq!(Confusion::new(2, [(0, Some(0)), (0, Some(1))]).unwrap().mcc(), None);
}

#[test]
fn values_give_scikit_learns_errors() {
    let record = |i: i32| (f64::from(i * i % 17), f64::from(i * i % 17 + i % 5) - 1.5);
    let metrics = RegressionMetrics::new((0..50).map(record)).unwrap();
    assert_close(metrics.r2(), Some(0.9288883832062805));
    assert_close(metrics.mae(), Some(1.3));
    assert_eq!(RegressionMetrics::new([(1.0, 1.0), (1.0, 2.0)]).unwrap().r2(), None);
}

#[test]
fn both_zeros_tie_and_infinities_rank() {
    assert_eq!(Ranking::new([(true, 0.0), (false, -0.0)]).unwrap().auroc(), Some(0.5));
    assert_eq!(Ranking::new([(true, f64::INFINITY), (false, 1.0)]).unwrap().auroc(), Some(1.0));
}

#[test]
fn what_the_data_leave_undefined_is_none() {
    let ranking = Ranking::new([(false, 1.0)]).unwrap();
    assert_eq!([ranking.auroc(), ranking.auprc(), ranking.roc50()], [None; 3]);
    let ranking = Ranking::new([(true, 1.0)]).unwrap();
    assert_eq!([ranking.auroc(), ranking.auprc(), ranking.roc50()], [None, Some(1.0), None]);
    let empty = Confusion::new(0, []).unwrap();
    assert_eq!([empty.accuracy(), empty.coverage(), empty.macro_f1(), empty.micro_f1()], [None; 4]);
}

#[test]
fn a_million_classes_need_no_square_table() {
    let confusion = Confusion::new(1_000_000, [(999_999, Some(3)), (3, Some(3))]).unwrap();
    assert_eq!((confusion.count(999_999, Some(3)), confusion.count(3, Some(999_999))), (1, 0));
    assert_close(confusion.macro_f1(), Some(1.0 / 3.0));
}

#[test]
fn bad_records_are_named() {
    let result = Ranking::new([(true, 1.0), (false, f64::NAN)]);
    assert!(matches!(result, Err(Error::Score { index: 1, .. })));
    for record in [(2, None), (0, Some(2))] {
        let result = Confusion::new(2, [(0, None), record]);
        assert!(matches!(result, Err(Error::Class { index: 1, class: 2, .. })));
    }
}
