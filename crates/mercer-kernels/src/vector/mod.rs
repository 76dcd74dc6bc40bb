//! Kernels on dense and sparse vectors.
//!
//! [`Linear`], [`Polynomial`], [`Rbf`], [`Laplacian`], [`Chi2`], [`Sigmoid`] and [`Diffusion`] each
//! compare the rows of an `ndarray` array or of a `sprs` matrix: see [`Vectors`]. A value that is not
//! finite, or so large that the kernel overflows, is an [`Error::Sample`](crate::Error::Sample).
//!
//! The values decide how they are compared, whichever way they are stored: indicators as bits, small
//! multiples of one step as bytes, and rows of mostly zeros without those.
//! [`Rbf::integer_forms`] and its like turn the first two off.
//!
//! ```
//! use mercer_gram::{Matrix, Silent};
//! use mercer_kernels::Kernel;
//! use mercer_kernels::vector::{Rbf, scale_gamma};
//!
//! let dense = ndarray::array![[2.0, 0.0], [0.0, 2.0]];
//! let sparse = sprs::CsMat::new((2, 2), vec![0, 1, 2], vec![0, 1], vec![2.0, 2.0]);
//! let kernel = Rbf::new(scale_gamma(&dense, 2)?)?;
//! let from_dense = Matrix::from_gram(&kernel.gram(&dense, &Silent)?)?;
//! assert!((from_dense.entries()[1] - f64::exp(-4.0)).abs() < 1e-15);
//! assert_eq!(Matrix::from_gram(&kernel.gram(&sparse, &Silent)?)?.entries(), from_dense.entries());
//! # Ok::<(), mercer_kernels::Error>(())
//! ```

mod blocks;
mod checks;
mod diffusion;
mod distances;
mod formula;
mod inverted;
mod linear;
mod math;
mod monomials;
mod nonlinear;
mod packed;
mod parameters;
mod product;
mod routes;
mod scale;
#[cfg(test)]
mod tests;
mod tiles;
mod vectors;
mod view;

pub use diffusion::Diffusion;
pub use distances::Distances;
pub use linear::Linear;
pub use monomials::Monomials;
pub use nonlinear::{Chi2, Laplacian, Polynomial, Rbf, Sigmoid};
pub use scale::scale_gamma;
pub(crate) use vectors::Element;
pub use vectors::Vectors;
