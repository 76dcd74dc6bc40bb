//! Support vector machine solvers that see only a Gram matrix.
