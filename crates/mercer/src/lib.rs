#![doc = include_str!("../README.md")]
//!
//! A [`Source`] reads files into a [`Dataset`]. A [`Trainer`] makes a [`Model`] of it, which can be
//! saved and loaded. The model's [`Classifier`] gives [`Predictions`] and an [`Evaluation`], for
//! datasets or for files of any size. Its [`Explainer`] tells which terms count. An
//! [`Exporter`] gives a kernel's matrix or features. A trainer also gives the [`Validation`] of its
//! settings, and a [`Tuner`] searches for the best ones. With another [`Task`] it learns one class
//! alone, or numbers, which a [`Regressor`] predicts. From [lineages](Source::lineages) it learns a tree
//! of taxa, in which an [`Assigner`] places reads.
//!
//! Of a model of sequences, [`WordWeights`] weigh every word, a [`LetterExplainer`] shares each score
//! among the letters, and [`Model::motifs`] gives position weight matrices, which a [`MotifDatabase`]
//! names and whose [`Model::sites`] are found in new records.
//!
//! Nothing here prints. Long jobs take a [`Monitor`], which hears the log, the progress and the
//! warnings, and can cancel; [`Silent`] ignores them. They run on the current `rayon` pool.
//! Messages name a [`setting`] as `⟦min_df⟧`, for a front end to spell in its own way.
//!
//! The crates underneath are here as modules, for kernels and problems of your own. So are
//! [`ndarray`] and [`sprs`], whose dense and sparse matrices hold vectors and features.

mod cache_study;
mod encode;
mod error;
mod explain;
mod export;
mod kernel;
mod model;
mod predict;
mod relatives;
pub mod report;
mod selection;
mod train;
mod trainer;
mod tuner;
mod warnings;

pub use mercer_data::{Dataset, Kind, Labels, Primers, Source};
pub use mercer_gram::{Event, Monitor, Setting, Silent, Task, Warning, WarningKind, setting};
pub use mercer_multiclass::Strategy;
pub use mercer_seq::Alphabet;
pub use mercer_solver::{Engine, Formulation, Loss, Solver};
pub use {
    mercer_cache as cache, mercer_data as data, mercer_gram as gram, mercer_io as io,
    mercer_kernels as kernels, mercer_lineage as lineage, mercer_multiclass as multiclass,
    mercer_select as select, mercer_seq as seq, mercer_solver as solver, mercer_text as text,
    mercer_weights as weights,
};
pub use {ndarray, sprs};

pub use cache_study::{Budget, CacheFindings, CacheStudy, Recommendation, Times, Trial};
pub use encode::{Network, Scaling, TextOptions};
pub use error::{Error, ModelFault, Result};
pub use explain::{
    Among, ClassScorer, Enrichment, Explainer, Explanation, Hit, Homologue, Importances,
    LetterExplainer, Match, Mode, Motif, MotifDatabase, MotifScanner, Motifs, Site, Suspect,
    TermWeight, WordWeights,
};
pub use export::{Agreement, Exporter, Features, Reduction};
pub use kernel::KernelSpec;
pub use model::{Model, SupportVector, Training};
pub use predict::{Assigner, Classifier, Evaluation, Prediction, Predictions, Regressor, Review};
pub use selection::{Grid, LineageValidation, Validation};
pub use train::{ClassWeights, Folding, Trainer};
pub use tuner::{Tuned, Tuner};
