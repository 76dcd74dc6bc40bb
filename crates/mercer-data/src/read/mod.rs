//! From files to datasets. Each format has a reader.

mod dense;
mod documents;
mod file;
mod folder;
mod format;
mod giveaways;
mod groups;
mod nodes;
mod reader;
mod sequences;
mod sparse;
mod stream;
mod table;

pub use stream::Batch;
