//! One module for each command.

pub mod cache_bench;
pub mod convert;
pub mod cv;
mod diagnosis;
pub mod eval;
pub mod explain;
pub mod features;
pub mod gram;
pub mod inspect;
mod letters;
pub mod motifs;
pub mod negatives;
pub mod predict;
pub mod reduce;
pub mod report;
pub mod scan;
pub mod shell;
pub mod train;
pub mod tune;
pub mod variants;
pub mod weights;

use serde::{Serialize, Serializer};

/// A formulation's parameters, by their keys in JSON.
fn parameters(formulation: mercer::Formulation) -> serde_json::Map<String, serde_json::Value> {
    formulation.parameters().map(|(name, value)| (name.to_lowercase(), value.into())).collect()
}

fn as_map<S: Serializer>(
    pairs: &[(&str, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}
