//! The string kernels through their public API, against their definitions.

mod conformance;
mod definitions;
mod inputs;
