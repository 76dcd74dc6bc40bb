//! Metrics for judging classifiers.
//!
//! A [`Ranking`] judges scores, whatever the threshold; a [`Confusion`] judges predicted classes.
//! A metric that the data leave undefined is `None`, never NaN. The others equal scikit-learn's.
//!
//! ```
//! use mercer_select::{Confusion, Ranking};
//!
//! let scored = [(true, 1.5), (false, 0.2), (true, -0.1), (false, -2.0)];
//! assert_eq!(Ranking::new(scored)?.auroc(), Some(0.75));
//!
//! // Each record's true class and its predicted one, if any.
//! let confusion = Confusion::new(3, [(0, Some(0)), (1, Some(2)), (2, Some(2)), (2, None)])?;
//! assert_eq!(confusion.accuracy(), Some(0.5));
//! assert_eq!(confusion.coverage(), Some(0.75));
//! assert_eq!(confusion.per_class()[2].recall(), Some(0.5));
//! # Ok::<(), mercer_select::Error>(())
//! ```

mod confusion;
mod error;
mod label_metrics;
mod ranking;

pub use confusion::{Cell, ClassCounts, Confusion};
pub use error::{Error, Result};
pub use label_metrics::LabelMetrics;
pub use ranking::Ranking;

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0_usize), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f64)
}
