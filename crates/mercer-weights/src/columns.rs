//! The records that speak for the rest, and their targets as columns of numbers.

use mercer_gram::Targets;
use mercer_gram::random::draw;

/// Each column takes a solve of its own, so further classes share the columns.
const MOST_COLUMNS: usize = 4;

/// Up to `most` records, in rising order. The classes take turns, so that a rare one is heard.
pub fn sample(targets: &Targets, most: usize) -> Vec<usize> {
    let mut records = Vec::from_iter(0..targets.records());
    records.sort_by_cached_key(|&record| draw(0, record));
    let mut taken = vec![0_usize; targets.class_count() + 1];
    let mut turns = vec![usize::MAX; records.len()];
    for &record in &records {
        for stratum in targets.strata(record) {
            turns[record] = turns[record].min(taken[stratum]);
            taken[stratum] += 1;
        }
    }
    records.sort_by_key(|&record| turns[record]);
    records.truncate(most);
    records.sort_unstable();
    records
}

/// A few columns with mean 0 and variance 1. There is none if the targets do not vary.
pub fn columns(targets: &Targets) -> Vec<Vec<f64>> {
    let mut columns = vec![vec![0.0; targets.records()]; MOST_COLUMNS];
    if targets.numbers().is_some() {
        for (place, values) in targets.columns().enumerate() {
            let column = columns[place % MOST_COLUMNS].iter_mut();
            let values = standardised(values.to_vec()).unwrap_or_default();
            column.zip(values).for_each(|(sum, value)| *sum += value);
        }
        return columns.into_iter().filter_map(standardised).collect();
    }
    let mut add = |sets: &Targets, value: &dyn Fn(usize) -> f64| {
        for (record, set) in sets.iter().enumerate() {
            set.iter().for_each(|&label| columns[label % MOST_COLUMNS][record] += value(label));
        }
    };
    add(targets, &|_| 1.0);
    // A label says nothing of the records that it is not learnt against, so they stay at its mean.
    if let Some(against) = targets.counterexamples() {
        let (own, opposed) = (targets.sizes(None).0, targets.opposed(None));
        add(against, &|label| -own[label] / opposed[label]);
    }
    // Each of two classes says the same.
    columns.truncate(if targets.is_binary() { 1 } else { MOST_COLUMNS });
    columns.into_iter().filter_map(standardised).collect()
}

fn standardised(mut values: Vec<f64>) -> Option<Vec<f64>> {
    let varies = values.iter().any(|&value| value != values[0]);
    let deviation = mercer_gram::statistics::deviation(&values, None).filter(|_| varies)?;
    centre(&mut values);
    values.iter_mut().for_each(|value| *value /= deviation);
    Some(values)
}

/// Takes the mean off, as a machine's bias would.
pub fn centre(values: &mut [f64]) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
}

/// 1 and −1 at random.
pub fn signs(seed: u64) -> impl Iterator<Item = f64> {
    (0..).map(move |place| (draw(seed, place) & 2) as f64 - 1.0)
}
