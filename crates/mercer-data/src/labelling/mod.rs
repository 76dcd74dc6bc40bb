//! From what a record or a table holds, to each record's label.

mod headers;
mod labeller;
mod record_names;
mod spelling;

pub(crate) use headers::shared_id;
pub use labeller::Labelling;
pub(crate) use labeller::{Labeller, RawLabel, class_of_file};
pub(crate) use record_names::RecordNames;
