#![doc = include_str!("../README.md")]
//!
//! 1. The lineages of the references make a [`Taxonomy`]. Each taxon gets an SVM, which tells its
//!    members from the other references.
//! 2. A read is compared with every reference. The lineages of the nearest are the candidates, and
//!    their SVMs and their nearness choose among them.
//! 3. At each rank, a logistic function of that evidence gives the confidence. It is fitted to
//!    held-out references, some of whose taxa are held out whole and so play the novel ones.

mod assigner;
mod confidence;
mod evaluation;
mod evidence;
mod folds;
mod learner;
mod machines;
mod similarity;
mod taxonomy;
mod word_index;

pub use assigner::{Assigner, CONFIDENCE, Call, Lineages};
pub use confidence::{Calibration, Weights};
pub use evaluation::{Evaluation, Outcome, RankCounts};
pub use learner::{Fit, Learner};
pub use similarity::Similarity;
pub use taxonomy::{Taxon, Taxonomy};
pub use {mercer_gram as gram, mercer_kernels as kernels};
