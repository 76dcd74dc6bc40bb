//! Rows of the Gram matrix: where they come from, how they are cached, and how precise they are.

mod cache;
mod precision;
mod source;

pub(crate) use self::cache::{CachedRows, WorkerCache};
pub(crate) use self::precision::{Entry, first_precision, gradient_error, needs_confirming};
pub(crate) use self::source::{RowSource, Sharing, check_finite, gather, lock};
