//! Kernels by name, and the one way in which they are fitted to records.

mod auto;
mod documents;
mod fields;
mod fitted;
mod gamma;
mod interface;
mod keys;
mod matrix;
mod mixing;
mod named;
mod samples;
mod settings;
mod similarity;
mod spec;
mod string_options;
mod substitution;
mod summary;
mod summed;
mod term;
mod weighing;

pub(crate) use fields::{Field, Fields, allowing_gaps};
pub(crate) use fitted::FittedKernel;
pub(crate) use gamma::{Gamma, Scale, Spread, no_scale};
pub(crate) use interface::{
    Formula, Growth, KeyRange, LibsvmKernel, Mapped, MatrixFile, NamedKernel, Searched,
    SequenceKernel, VectorKernel, VectorValues,
};
pub(crate) use keys::{Keys, Value, Word, keys};
pub(crate) use matrix::MatrixColumns;
pub(crate) use named::default_kernel;
pub(crate) use samples::{Fitted, Scorer, Sink, decision_values};
pub(crate) use settings::KernelSettings;
pub use spec::KernelSpec;
pub(crate) use string_options::StringOptions;
pub(crate) use summed::{Summed, Weights};
pub(crate) use term::Term;
