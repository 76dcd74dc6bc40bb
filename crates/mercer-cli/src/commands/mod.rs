//! One module for each command.

pub mod cache_bench;
mod checks;
pub mod convert;
pub mod cv;
mod diagnosis;
pub mod eval;
pub mod explain;
pub mod features;
mod figures;
pub mod gram;
pub mod inspect;
pub mod json;
mod letters;
mod lineages;
pub mod motifs;
pub mod negatives;
mod place;
pub mod predict;
pub mod reduce;
pub mod report;
pub mod scan;
pub mod sites;
pub mod train;
pub mod tune;
pub mod variants;
pub mod weights;
