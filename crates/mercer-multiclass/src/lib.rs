//! One-vs-one, one-vs-rest and multi-label classification over one shared Gram matrix.
//!
//! ```
//! use mercer_gram::Matrix;
//! use mercer_multiclass::{Multiclass, Strategy};
//!
//! let gram = Matrix::new(3, vec![1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0])?;
//! let fit = Multiclass::new(Strategy::OneVsRest).c(10.0).fit(&gram, &[0, 1, 2], 3)?;
//!
//! // A new sample, known by its kernel value with each support vector.
//! let (mut values, mut scores) = ([0.0; 3], [0.0; 3]);
//! fit.expansion().evaluate(&[0.1, 0.9, 0.3], &mut values)?;
//! let decision = fit.rule().decide(&values, &mut scores)?;
//! assert_eq!((decision.best, decision.runner_up), (1, 2));
//! # Ok::<(), mercer_multiclass::Error>(())
//! ```

mod calibration;
mod error;
mod fit;
mod multiclass;
mod rule;
mod subproblems;

pub use calibration::{Calibration, Platt, probability};
pub use error::{Error, Result};
pub use fit::Fit;
pub use multiclass::Multiclass;
pub use rule::{Decision, Rule, Strategy};
pub use subproblems::Subproblems;
