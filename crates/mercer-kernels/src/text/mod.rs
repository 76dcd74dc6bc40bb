//! String kernels over an alphabet of any size: the characters of any script, or numbered words.
//!
//! [`Symbols`] holds the strings, and [`TextKernel`] compares them by their spectrum, with or without
//! mismatches, or by their [`Subsequence`]s.
//!
//! ```
//! use mercer_kernels::{gram_array, text::{Symbols, TextKernel}};
//!
//! let kernel = TextKernel::spectrum(2).build()?;
//! let texts: Symbols = ["東京都", "京都府"].into_iter().collect();
//! let gram = gram_array(&kernel, &texts)?;
//! assert!((gram[[0, 1]] - 0.5).abs() < 1e-12); // they share one pair of two
//! # Ok::<(), mercer_kernels::Error>(())
//! ```

mod kernel;
mod symbols;
mod words;

pub use crate::string::Subsequence;
pub use kernel::{TextKernel, TextKernelBuilder};
pub use symbols::Symbols;
