//! The vector kernels against their definitions.
