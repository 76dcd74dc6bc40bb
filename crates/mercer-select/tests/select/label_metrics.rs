//! Multi-label metrics.

use mercer_select::{Error, LabelMetrics, Ranking};

use crate::metrics::assert_close;

#[test]
fn tied_scores_give_scikit_learns_figures() {
    let record = |i: usize| {
        let has = |l: usize| (i * i + 3 * l * i + l) % (l + 5) < 2;
        let score = |l: usize| (i * (37 + l) % 23) as f64 - 14.0 + 7.0 * f64::from(has(l));
        ((0..4).filter(|&l| has(l)).collect::<Vec<_>>(), [0, 1, 2, 3].map(score))
    };
    let metrics = LabelMetrics::new(4, 0.0, (0..200).map(record)).unwrap();
    assert_close(metrics.micro_f1(), Some(0.6057142857142858));
    assert_close(metrics.macro_f1(), Some(0.5934896485693679));
    assert_close(metrics.subset_accuracy(), Some(0.165));
    assert_close(metrics.total().precision(), Some(0.5608465608465608));
    assert_close(metrics.per_label()[2].recall(), Some(0.6705882352941176));
    assert_close(metrics.macro_average(Ranking::auroc), Some(0.7638944407199934));
    assert_close(metrics.macro_average(Ranking::auprc), Some(0.7095417802425786));
    assert_eq!(metrics, LabelMetrics::new(4, 0.0, (0..200).rev().map(record)).unwrap());
}

#[test]
fn the_break_even_shares_out_ties_and_skips_absent_labels() {
    // Label 0 takes the first record and one of three tied ones, of which one is a hit.
    let records = [
        (vec![0, 0], [3.0, 0.0, 1.0]),
        (vec![1, 0], [1.0, -1.0, 1.0]),
        (vec![], [1.0, 2.0, 1.0]),
        (vec![], [1.0, -2.0, 1.0]),
    ];
    let metrics = LabelMetrics::new(3, 0.0, records).unwrap();
    assert_close(metrics.rankings()[0].break_even(), Some(2.0 / 3.0));
    assert_eq!([1, 2].map(|label| metrics.rankings()[label].break_even()), [Some(0.0), None]);
    assert_close(metrics.break_even(), Some(4.0 / 9.0));
    assert_close(metrics.macro_break_even(), Some(1.0 / 3.0));
}

#[test]
fn bad_records_are_refused() {
    let judge = |truth: usize, scores: &[f64]| {
        LabelMetrics::new(2, 0.0, [([0], &[0.0, 0.0][..]), ([truth], scores)]).unwrap_err()
    };
    assert!(matches!(judge(2, &[0.0, 0.0]), Error::Class { index: 1, class: 2, .. }));
    assert!(matches!(judge(1, &[0.0, f64::NAN]), Error::Score { index: 1, .. }));
    assert_eq!(
        judge(1, &[0.0]).to_string(),
        "a record's list of scores has 1 entries, but needs 2"
    );
}
