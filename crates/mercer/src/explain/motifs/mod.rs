//! Position weight matrices from the words that a model weighs highest.

mod align;
mod enrichment;
mod find;
mod text;

pub use find::{Motif, Motifs, find_motifs};
