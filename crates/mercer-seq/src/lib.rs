#![doc = include_str!("../README.md")]

mod alphabet;
mod identity;
mod sequences;
mod strand;
mod substitution;

pub use alphabet::{Alphabet, GAPS, UNKNOWN};
pub use identity::identical_letters;
pub use mercer_gram::{Error, Result};
pub use sequences::Sequences;
pub use strand::{reverse_codes, reverse_complement};
pub use substitution::Substitution;
