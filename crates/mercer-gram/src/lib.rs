//! The Gram matrix: all that a solver knows of the data.
//!
//! Strings, vectors and a matrix from a file all stand behind the trait [`Gram`]. One that can also
//! multiply a vector quickly offers an [`Operator`], which lets a solver train in near-linear time.
//!
//! ```
//! use mercer_gram::{Gram, Matrix, Normalized, Subset};
//!
//! let matrix = Matrix::new(3, vec![4.0, 2.0, 0.0, 2.0, 9.0, 3.0, 0.0, 3.0, 4.0])?;
//! let cosines = Normalized::new(&matrix)?;
//! let last_two = Subset::new(&cosines, vec![1, 2])?;
//! let mut entry = [0.0];
//! last_two.block(&[0], &[1], &mut entry)?;
//! assert_eq!(entry, [0.5]); // 3 / √(9·4)
//! # Ok::<(), mercer_gram::Error>(())
//! ```

mod cost;
mod error;
mod expansion;
mod features;
mod gram;
mod matrix;
mod monitor;
mod normalized;
mod subset;
mod sum;

pub use cost::Cost;
pub use error::{Error, Result};
pub use expansion::{Expansion, Output};
pub use features::Features;
pub use gram::{Gram, Operator, Precision, check_block, check_product, rounded_block};
pub use matrix::Matrix;
pub use monitor::{Event, Monitor, Progress, Silent, Warning, WarningKind};
pub use normalized::Normalized;
pub use subset::Subset;
pub use sum::Sum;
