//! Support vector machine solvers that see only a [`Gram`](mercer_gram::Gram) matrix.
//!
//! ```
//! use mercer_gram::Matrix;
//! use mercer_solver::Svc;
//!
//! // The linear kernel of the points 1, 3 and 4 on a line.
//! let gram = Matrix::new(3, vec![1.0, 3.0, 4.0, 3.0, 9.0, 12.0, 4.0, 12.0, 16.0])?;
//! let solution = Svc::new().c(10.0).fit(&gram, &[false, true, true])?;
//! // f(x) = −½·(1·x) + ½·(3·x) − 2 = x − 2
//! assert_eq!(solution.coefficients(), [-0.5, 0.5, 0.0]);
//! assert_eq!(solution.bias(), -2.0);
//! # Ok::<(), mercer_gram::Error>(())
//! ```
//!
//! [`Svc`] is a short adapter onto the general [`Problem`], which a [`Solver`] solves with one of
//! its [`Engine`]s. So are [`NuSvc`], [`HardMargin`], [`Svr`], [`NuSvr`] and [`OneClass`], and a
//! [`Formulation`] names any of them. The [`Perceptron`] is the baseline that has no margin.

mod batch;
mod block;
mod chain;
mod coordinate;
mod forms;
mod lanes;
mod matrix_free;
mod observe;
mod perceptron;
mod plan;
mod precision;
mod problem;
mod reduce;
mod report;
mod smo;
mod solution;
mod solver;
mod source;

pub use forms::{Formulation, HardMargin, NuSvc, NuSvr, OneClass, Penalty, Svc, Svr, Task};
pub use mercer_gram as gram;
pub use observe::Observation;
pub use perceptron::{Perceptron, PerceptronFit};
pub use problem::Problem;
pub use reduce::ReducedSet;
pub use solution::Solution;
pub use solver::{Engine, Solver};
