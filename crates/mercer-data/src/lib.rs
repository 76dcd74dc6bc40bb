#![doc = include_str!("../README.md")]
//!
//! The hidden items are how a dataset stores its records. They are for Mercer's other crates.

mod columns;
mod dataset;
mod error;
mod labelling;
mod labels;
#[doc(hidden)]
pub mod messages;
mod read;
mod source;

pub use dataset::{
    ColumnRoles, Content, Dataset, FeatureIndex, Field, Kind, Origins, Primers, Row, RowKind,
    TableSchema, Texts, Values, Variable, Vectors,
};
pub use error::{Error, Result};
pub use labelling::{Labelling, class_of_file};
#[doc(hidden)]
pub use labels::lineage;
pub use labels::{Labels, Naming, POSITIVE_CLASS, number};
pub use mercer_gram::{Silent, Task};
pub use read::Batch;
pub use source::{Frame, FrameColumn, Request, Resolved, Resolver, Schema, Source};
pub use {mercer_gram as gram, mercer_io as io, ndarray, sprs};
