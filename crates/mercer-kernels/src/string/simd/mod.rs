//! The inner loops. Each is written once for any vector width, and takes the [`Level`] to run at.
//!
//! [`Level`]: fearless_simd::Level

pub mod ahead;
pub mod axes;
pub mod band;
pub mod close;
pub mod columns;
pub mod hamming;
pub mod own;
pub mod planes;
pub mod product;
pub mod sift;
pub mod sliced;
pub mod tally;
pub mod walsh;
