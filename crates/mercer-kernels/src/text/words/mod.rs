//! The spectrum and mismatch kernels over a large alphabet.
//!
//! A *word* is a run of `k` symbols. As for sequences, the kernel is a weighted sum of exact matches
//! of words with some places blanked. But these words fit in no integer, so a [`dictionary`] numbers
//! them; products and rows then come from the same table and postings.

mod dictionary;
mod gram;
mod masks;
mod primal;

pub use gram::WordGram;
pub use masks::Words;
pub use primal::WordPrimal;
