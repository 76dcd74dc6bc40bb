//! Readers and writers for the files that Mercer's users bring.
//!
//! Every reader starts from an [`Input`], which takes care of compression and text encodings, and
//! fills a record that the caller reuses, so that a file of any size is read in constant memory.
//!
//! ```
//! use mercer_io::{Format, Input, sequence};
//!
//! let input = Input::new("peaks.fa", &b">chr1:10-20 bound\r\nACGT\r\nacgt\r\n"[..])?;
//! assert_eq!(input.format()?, Some(Format::Fasta));
//!
//! let mut reader = sequence::Reader::new(input)?;
//! let mut record = sequence::Record::default();
//! while reader.read(&mut record)? {
//!     assert_eq!((record.id(), record.description()), ("chr1:10-20", "bound"));
//!     assert_eq!(record.sequence(), b"ACGTacgt");
//! }
//! # Ok::<(), mercer_io::Error>(())
//! ```
//!
//! Writers take any [`std::io::Write`]. Give them an [`Output`] to get a whole file or none.

pub mod array;
pub mod bed;
pub mod document;
mod edges;
mod error;
mod folder;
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
mod number;
mod output;
pub mod sequence;
mod substitution;
pub mod svm_model;
pub mod table;
pub mod tsv;
pub mod vcf;

pub use edges::EdgeList;
pub use error::{Error, Result, UnknownName};
pub use folder::Folder;
pub use format::Format;
pub use id_table::IdTable;
pub use indexed::IndexedFasta;
pub use input::{Encoding, Input};
pub use output::Output;
pub use substitution::SubstitutionMatrix;

/// The most bytes in one line, sequence, document, row, unpacked workbook or [`IdTable`]: four times
/// the longest human chromosome.
pub const MAX_LENGTH: usize = 1 << 30;
