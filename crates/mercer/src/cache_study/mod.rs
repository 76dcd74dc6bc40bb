//! Which cache policy, and how much memory, a problem needs.

mod findings;
mod study;

pub use findings::{CacheFindings, Recommendation, Times, Trial};
pub use study::{Budget, CacheStudy};
