//! Mercer against other programs' results on real data.
//!
//! Most of the data may not be redistributed, so it is looked for in `../shared/data`, and LIBSVM's
//! programs on `PATH`. A test that lacks what it needs says so and passes, unless `CI` is set and
//! that folder exists.

mod choice;
mod common;
mod dna;
mod exchange;
mod genome;
mod hard;
mod importance;
mod libsvm;
mod long;
mod optimality;
mod protein;
mod subsequence;
mod suspects;
mod tasks;
mod taxonomy;
mod text;
mod vectors;
