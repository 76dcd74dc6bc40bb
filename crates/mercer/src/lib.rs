#![doc = include_str!("../README.md")]
//!
//! A [`Source`] reads files into a [`Dataset`]. A [`Trainer`] makes a [`Model`] of it, which can be
//! saved and loaded. The model's [`Classifier`] gives [`Predictions`] and an [`Evaluation`], for
//! datasets or for files of any size. Its [`Explainer`] tells which terms count. An
//! [`Exporter`] gives a kernel's matrix or features. A trainer also gives the [`Validation`] of its
//! settings, and a [`Tuner`] searches for the best ones. With another [`Task`] it learns one class
//! alone, or numbers, which a [`Regressor`] predicts.
//!
//! Of a model of sequences, [`WordWeights`] weigh every word, a [`LetterExplainer`] shares each score
//! among the letters, and [`Model::motifs`] gives position weight matrices.
//!
//! Nothing here prints. Long jobs take a [`Monitor`], which hears the log, the progress and the
//! warnings, and can cancel; [`Silent`] ignores them. They run on the current `rayon` pool.
//!
//! The crates underneath are here as modules, for kernels and problems of your own. So are
//! [`ndarray`] and [`sprs`], whose dense and sparse matrices hold vectors and features.

mod alphabets;
mod attribution;
mod cache_study;
mod check;
mod class_score;
mod classes;
mod classifier;
mod data;
mod diagnosis;
mod error;
mod evaluation;
mod export;
mod features;
mod form;
mod importances;
mod kernel;
mod labels;
mod lengths;
mod model;
mod motifs;
mod network;
mod one_class;
mod options;
mod plane;
mod predictions;
mod regression;
mod review;
mod scaling;
mod selection;
mod similarity;
mod source;
mod space;
mod tally;
mod text_options;
mod top_words;
mod trainer;
mod vocabulary;
mod word_weights;
mod words;

pub use mercer_gram::{Event, Monitor, Silent, Warning, WarningKind};
pub use mercer_kernels::string::Alphabet;
pub use mercer_multiclass::Strategy;
pub use mercer_solver::{Engine, Formulation, Solver, Task};
pub use {
    mercer_cache as cache, mercer_gram as gram, mercer_io as io, mercer_kernels as kernels,
    mercer_multiclass as multiclass, mercer_select as select, mercer_solver as solver,
    mercer_text as text,
};
pub use {ndarray, sprs};

pub use attribution::{Explainer, Explanation, TermWeight};
pub use cache_study::{Budget, CacheFindings, CacheStudy, Recommendation, Times, Trial};
pub use classes::ClassWeights;
pub use classifier::Classifier;
pub use data::{Dataset, Kind};
pub use diagnosis::Suspect;
pub use error::{Error, ModelFault, Result};
pub use evaluation::Evaluation;
pub use export::Exporter;
pub use features::Features;
pub use importances::{Importances, LetterExplainer, Mode};
pub use kernel::KernelSpec;
pub use labels::Labels;
pub use model::{Agreement, Model, Reduction, SupportVector, Training};
pub use motifs::{Motif, Motifs};
pub use network::Network;
pub use plane::Plane;
pub use predictions::{Prediction, Predictions};
pub use regression::Regressor;
pub use review::Review;
pub use scaling::Scaling;
pub use selection::{Folding, Grid, Tuned, Tuner, Validation};
pub use similarity::Similarity;
#[doc(hidden)]
pub use source::Resolver;
pub use source::Source;
pub use text_options::TextOptions;
pub use trainer::Trainer;
pub use word_weights::WordWeights;
