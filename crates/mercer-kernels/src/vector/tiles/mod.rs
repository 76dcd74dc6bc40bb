//! Kernel values by tiles: a few dozen vectors against a few dozen, as in a matrix product, with the
//! formula applied and the values used up while they are in the fastest cache.
//!
//! The values decide the form that the vectors take, whichever way they were stored:
//!
//! | form | when | a tile is |
//! |---|---|---|
//! | bits | two levels | XOR and a count of ones |
//! | bytes | up to 256 multiples of one step | integer dot products |
//! | sparse | mostly zeros | one multiply-add for each value that is not |
//! | whole | otherwise | multiply-adds |
//!
//! One compact copy is kept, for single precision. Double precision reads the caller's own values,
//! unless the copy is exact or they are few.

mod cross;
mod floats;
mod gram;
mod grid;
mod micro;
mod plan;
mod real;
mod sweep;
mod terms;
#[cfg(test)]
mod tests;
mod transpose;
mod words;
mod x86;

use std::sync::OnceLock;

pub(super) use cross::TiledCross;
use fearless_simd::Level;
pub(super) use gram::TiledGram;
pub(super) use plan::Plan;

/// Estimated seconds for one multiply-add of a 32-bit word.
fn word_seconds(level: Level) -> f64 {
    6e-10 / real::vector_bytes(level) as f64
}

/// `OnceLock::get_or_init` for work on several threads: one that waits for the others may come back
/// here with another task, and must not wait for itself.
fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let made = make();
        cell.get_or_init(|| made)
    })
}
