//! Cross-validation.

mod batch;
mod cut;
mod figures;
mod out_of_fold;
mod relay;
mod schedule;
mod settings;

pub use self::cut::Cut;
pub use self::out_of_fold::{HeldOut, OutOfFold};
pub(crate) use self::relay::Relay;
pub(crate) use self::schedule::Schedule;
pub use self::settings::CrossValidation;
