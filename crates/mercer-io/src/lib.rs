#![doc = include_str!("../README.md")]
//!
//! Every reader starts from an [`Input`], which takes care of compression and text encodings, and
//! fills a record that the caller reuses, so that a file of any size is read in constant memory.
//!
//! Writers take any [`std::io::Write`]. Give them an [`Output`] to get a whole file or none.

pub mod array;
pub mod bigwig;
mod compression;
mod detect;
pub mod document;
mod edges;
mod error;
mod faults;
mod folder;
mod foreign;
mod format;
mod id_table;
pub mod importance;
mod indexed;
mod input;
pub mod json;
pub mod libsvm;
mod lines;
pub mod matrix;
pub mod meme;
mod missing;
pub mod motifs;
mod number;
mod output;
pub mod places;
pub mod sequence;
mod substitution;
pub mod svm_model;
pub mod table;
pub mod track;
pub mod tsv;
mod two_bit;
mod weight_table;

pub use edges::EdgeList;
pub use error::{Error, Result, UnknownName};
pub use faults::Faults;
pub use folder::Folder;
pub use format::Format;
pub use id_table::IdTable;
pub use indexed::IndexedFasta;
pub use input::{Encoding, Input};
pub use output::Output;
pub use output::format::{OutputFormat, WrongEnding};
pub use substitution::SubstitutionMatrix;
pub use two_bit::TwoBit;
pub use weight_table::WeightTable;

/// The most cells in a row of a table, and values on a line of JSON.
const MAX_VALUES: usize = 1 << 24;

/// The most bytes in one line, sequence, document, row, unpacked workbook or [`IdTable`]: four times
/// the longest human chromosome.
pub const MAX_LENGTH: usize = 1 << 30;
