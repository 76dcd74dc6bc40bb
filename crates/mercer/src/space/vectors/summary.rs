//! What the training rows say of each feature.

use crate::data::{Columns, Values, Vectors};

/// The values of one feature. A sparse row that lacks it counts as 0.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    /// The number of rows that store a value, which is not missing.
    pub count: usize,
    pub low: f64,
    pub high: f64,
    pub mean: f64,
    /// In units of [`unit`](Self::unit), with the mean in place of each missing value.
    pub variance: f64,
}

impl Summary {
    /// One for each of `columns`, over `rows`.
    pub fn all(vectors: &Vectors, columns: &Columns, rows: &[usize]) -> Vec<Self> {
        let (low, high, n) = (f64::INFINITY, f64::NEG_INFINITY, rows.len());
        let mut all = vec![Self { count: 0, low, high, mean: 0.0, variance: 0.0 }; columns.len()];
        visit(vectors, columns, rows, &mut all, |own, value| {
            own.count += 1;
            own.low = if value < own.low { value } else { own.low };
            own.high = if value > own.high { value } else { own.high };
            own.mean += value;
        });
        let zeros = |own: &Self| if vectors.width().is_none() { n - own.count } else { 0 };
        for own in &mut all {
            if zeros(own) > 0 || own.count == 0 {
                (own.low, own.high) = (own.low.min(0.0), own.high.max(0.0));
            }
            own.mean = (own.mean / (own.count + zeros(own)).max(1) as f64).clamp(own.low, own.high);
        }

        let mut sums: Vec<_> = all.iter().map(|own| (own.mean, own.unit().recip(), 0.0)).collect();
        visit(vectors, columns, rows, &mut sums, |(mean, factor, sum), value| {
            *sum += ((value - *mean) * *factor).powi(2);
        });
        for (own, (mean, factor, sum)) in all.iter_mut().zip(sums) {
            let of_zeros = (zeros(own) as f64 * mean * factor) * (mean * factor);
            own.variance = (sum + of_zeros) / n.max(1) as f64;
        }
        all
    }

    /// A power of two near the range, in which squares neither overflow nor vanish.
    pub fn unit(&self) -> f64 {
        let range = self.high - self.low;
        if range > 0.0 { range.log2().floor().clamp(-1000.0, 1000.0).exp2() } else { 1.0 }
    }

    pub fn magnitude(&self) -> f64 {
        self.high.max(-self.low)
    }
}

/// Shows each value that is not missing to its column's state.
fn visit<T>(
    vectors: &Vectors,
    columns: &Columns,
    rows: &[usize],
    states: &mut [T],
    see: impl Fn(&mut T, f64),
) {
    for &row in rows {
        match (vectors.width(), vectors.values()) {
            (Some(_), Values::Bytes(all)) => {
                let pairs = states.iter_mut().zip(&all[vectors.range(row)]);
                pairs.for_each(|(state, &value)| see(state, value.into()));
            }
            (Some(_), Values::Floats(all)) => {
                let pairs = states.iter_mut().zip(&all[vectors.range(row)]);
                pairs.filter(|pair| !pair.1.is_nan()).for_each(|(state, &value)| see(state, value));
            }
            (None, _) => {
                let pairs = vectors.row(row).filter_map(|(at, x)| Some((columns.find(at)?, x)));
                pairs.for_each(|(column, value)| see(&mut states[column], value));
            }
        }
    }
}
