//! From records to a kernel's samples: alphabets, terms, scaling and one-hot coding.

mod coding;
mod encoder;
mod fold;
mod network;
mod points;
mod scaling;
mod sequences;
mod strings;
mod terms;
mod text_options;
mod vectors;

pub(crate) use coding::{Affine, Coding};
pub(crate) use encoder::{Encoded, Encoder};
pub(crate) use fold::{Fold, Memo};
pub use network::Network;
pub(crate) use network::Nodes;
pub(crate) use points::{Points, sparse_matrix};
pub use scaling::Scaling;
pub(crate) use sequences::{Letters, choose_alphabet, median_length, usual_lengths};
pub(crate) use strings::Strings;
pub(crate) use terms::Terms;
pub use text_options::TextOptions;
pub(crate) use text_options::View;
