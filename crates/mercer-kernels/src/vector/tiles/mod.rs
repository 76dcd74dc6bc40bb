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
//!
//! The copy is in single precision only if kernel values then err by no more than about 10⁻⁶ of the
//! largest, and a large one counts against the solver's cache size. Rows are centred before they
//! are rounded, and differences are summed one by one where a dot product would lose digits. Bytes
//! need x86-64 with AVX2 or AVX-512.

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
#[cfg_attr(not(target_arch = "x86_64"), path = "not_x86.rs")]
mod x86;

pub(super) use cross::TiledCross;
pub(super) use gram::TiledGram;
pub(super) use plan::Plan;
