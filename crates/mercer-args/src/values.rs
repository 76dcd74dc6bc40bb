//! Parsers of the values of options.

use std::num::NonZeroUsize;

use bytesize::ByteSize;
use mercer::cache::PolicyKind;

pub fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value: &f64| value.is_finite()).ok_or("it must be a number")
}

pub fn count_or_all(text: &str) -> Result<usize, &'static str> {
    match text {
        "all" => Ok(usize::MAX),
        _ => text.parse().map(NonZeroUsize::get).map_err(|_| "give a number above zero, or `all`"),
    }
}

pub fn up_to<const MOST: usize>(text: &str) -> Result<NonZeroUsize, String> {
    let count = text.parse().ok().filter(|count: &NonZeroUsize| count.get() <= MOST);
    count.ok_or_else(|| format!("give a number from 1 to {MOST}"))
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    finite(text).ok().filter(|&value| value > 0.0).ok_or("it must be a number above zero")
}

pub fn not_negative(text: &str) -> Result<f64, &'static str> {
    finite(text).ok().filter(|&value| value >= 0.0).ok_or("it must be a number, zero or more")
}

pub fn share(text: &str) -> Result<f64, &'static str> {
    let share = positive(text).ok().filter(|&value| value <= 1.0);
    share.ok_or("it must be above 0 and at most 1, such as 0.95 or 0.1")
}

/// LIBSVM's users would take a bare number for megabytes, and others for bytes.
pub fn size(text: &str) -> Result<ByteSize, &'static str> {
    let has_unit = text.ends_with(char::is_alphabetic);
    text.parse().ok().filter(|_| has_unit).ok_or("give a size with its unit, such as 500MB or 2GB")
}

pub fn policies() -> String {
    Vec::from_iter(PolicyKind::ALL.iter().map(|kind| kind.name())).join(", ")
}
