//! Thresholds.

use mercer_select::{Error, Ranking};

use crate::fixtures::assert_refused;

fn records() -> impl Iterator<Item = (bool, f64)> + Clone {
    (0..300).map(|i| (i * i % 7 < 2, f64::from(i * 37 % 23 + 6 * i32::from(i * i % 7 < 2))))
}

#[test]
fn a_threshold_has_the_most_recall_for_its_precision() {
    let ranking = Ranking::new(records()).unwrap();
    let above = |threshold: f64| {
        let taken = records().filter(move |record| record.1 > threshold);
        (taken.clone().filter(|record| record.0).count(), taken.count())
    };
    for target in [0.1, 0.5, 0.6, 0.75, 1.0] {
        let found = ranking.threshold_for_precision(target).unwrap();
        let all = (-1..28).map(|threshold| above(f64::from(threshold)));
        let reach = all.filter(|&(hits, taken)| hits as f64 / taken as f64 >= target);
        let best = reach.max_by_key(|&(hits, taken)| (hits, usize::MAX - taken));
        assert_eq!(Some(above(found.value)), best);
        assert_eq!(found.counts, ranking.above(found.value));
    }
    let ranking = Ranking::new([(false, 3.0), (true, 2.0), (true, 1.0), (false, 0.0)]).unwrap();
    assert!(matches!(ranking.threshold_for_precision(0.7), Err(Error::Precision { .. })));
    assert_refused(ranking.threshold_for_precision(0.7), "the best is 0.6666");
    assert_eq!(ranking.threshold_for_precision(0.6666).unwrap().value, 0.5);
    assert_refused(ranking.threshold_for_precision(95.0), "such as 0.95");
}
