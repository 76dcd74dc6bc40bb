//! Support vector machines with fast string kernels.
