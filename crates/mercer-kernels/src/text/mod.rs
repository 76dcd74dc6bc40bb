//! String kernels over an alphabet of any size: the characters of any script, or numbered words.
//!
//! [`Symbols`] holds the strings, and [`TextKernel`] compares them by their spectrum, with or without
//! mismatches, or by their [`Subsequence`]s.
//!
//! ```
//! use mercer_gram::{Matrix, Silent};
//! use mercer_kernels::Kernel;
//! use mercer_kernels::text::{Symbols, TextKernel};
//!
//! let kernel = TextKernel::spectrum(2).build()?;
//! let texts: Symbols = ["東京都", "京都府"].into_iter().collect();
//! let gram = Matrix::from_gram(&kernel.gram(&texts, &Silent)?)?;
//! assert!((gram.entries()[1] - 0.5).abs() < 1e-12); // they share one pair of two
//! # Ok::<(), mercer_kernels::Error>(())
//! ```

mod kernel;
pub(crate) mod subsequence;
mod symbols;
mod words;

pub use kernel::{TextKernel, TextKernelBuilder};
pub use subsequence::Subsequence;
pub use symbols::Symbols;
pub use words::Features;
