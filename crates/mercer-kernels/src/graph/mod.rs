//! The diffusion kernel between the nodes of one graph.
//!
//! A [`Graph`] holds the edges, and [`GraphKernel`] is a kernel whose samples are node numbers.
//!
//! ```
//! use mercer_kernels::{gram_array, graph::{Graph, GraphKernel}};
//!
//! let path = Graph::new(4, [(0, 1, 1.0), (1, 2, 1.0), (2, 3, 1.0)])?;
//! let kernel = GraphKernel::builder(&path).beta(0.5).build()?;
//! let gram = gram_array(&kernel, &[0, 1, 3][..])?;
//! assert!(gram[[0, 1]] > gram[[0, 2]]); // node 0 is nearer to 1 than to 3
//! # Ok::<(), mercer_kernels::Error>(())
//! ```

mod edges;
mod gram;
mod kernel;
mod lanes;
mod laplacian;
mod recurrence;
mod series;

pub use edges::Graph;
pub use kernel::{GraphKernel, GraphKernelBuilder};
