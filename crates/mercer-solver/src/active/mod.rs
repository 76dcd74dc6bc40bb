//! The variables that are not shrunk, and the step of SMO on them, which `smo` and `block` share.

mod passes;
mod set;
mod step;

pub(crate) use self::set::ActiveSet;
pub(crate) use self::step::{Selection, TOUCH, step_seconds};
