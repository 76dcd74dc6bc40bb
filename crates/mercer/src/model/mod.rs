//! A trained model, and its files.

mod file;
mod trained;

pub(crate) use file::{Pairs, TASKS, column};
pub(crate) use trained::{DIRECTIONS, SIDES, TYPICAL};
pub use trained::{Model, SupportVector, Training};
