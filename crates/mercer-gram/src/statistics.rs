//! Orders, ranks, means and deviations of some numbers.

/// Sorts from the least number up, as [`f64::total_cmp`] would, and keeps the order of ties.
///
/// A crate's calls all share one compiled sort, where `sort_by` makes a large copy for each.
pub fn sort_up<T, N: Into<f64>>(items: &mut [T], number: impl Fn(&T) -> N) {
    items.sort_by_cached_key(|item| match number(item).into().to_bits() {
        bits if bits >> 63 == 1 => !bits,
        bits => bits | 1 << 63,
    });
}

/// [`sort_up`], from the greatest number down.
pub fn sort_down<T, N: Into<f64>>(items: &mut [T], number: impl Fn(&T) -> N) {
    sort_up(items, |item| -number(item).into());
}

/// Each value's rank, from 0. Ties share their mean rank.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order = Vec::from_iter(0..values.len());
    sort_up(&mut order, |&i| values[i]);
    let (mut ranks, mut first) = (vec![0.0; values.len()], 0);
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        tied.iter().for_each(|&i| ranks[i] = first as f64 + (tied.len() - 1) as f64 / 2.0);
        first += tied.len();
    }
    ranks
}

/// The mean, if there are any values.
pub fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0_usize), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f64)
}

/// The standard deviation, if any value has weight. A weight counts as so many copies of a value.
pub fn deviation(values: &[f64], weights: Option<&[f64]>) -> Option<f64> {
    let weight = |i: usize| weights.map_or(1.0, |all| all[i]);
    let records = (0..values.len()).filter(|&i| weight(i) > 0.0);
    let total: f64 = records.clone().map(weight).sum();
    let mean = |of: &dyn Fn(f64) -> f64| -> f64 {
        records.clone().map(|i| weight(i) / total * of(values[i])).sum()
    };
    // The mean of equal values may be rounded away from them, but that of zeros is not.
    let first = values[records.clone().next()?];
    let centre = mean(&|value| value - first);
    Some(mean(&|value| (value - first - centre).powi(2)).sqrt())
}

/// At most so many places of a range, evenly spaced.
pub fn spread(range: std::ops::Range<usize>, most: usize) -> impl Iterator<Item = usize> {
    let count = range.len().min(most);
    (0..count).map(move |step| range.start + step * range.len() / count)
}
