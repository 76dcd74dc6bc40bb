//! The string, text and graph kernels through their public API, against their definitions.

mod alignment;
mod composition;
mod conformance;
mod definitions;
mod graph;
mod importance;
mod inputs;
mod invariants;
mod mutagenesis;
mod near_copies;
mod pattern_importance;
mod subsequence;
mod text;
