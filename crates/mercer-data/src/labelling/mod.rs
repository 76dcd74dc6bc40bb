//! From what a record or a table holds, to each record's label.

mod headers;
mod labeller;
mod record_names;
mod sheet;
mod spelling;

pub(crate) use headers::shared_id;
pub(crate) use labeller::{Labeller, RawLabel};
pub use labeller::{Labelling, class_of_file};
pub(crate) use record_names::RecordNames;
