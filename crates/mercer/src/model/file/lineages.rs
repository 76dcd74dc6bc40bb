//! The tree and the confidences of a model of lineages, in a model file.

use mercer_lineage::{Calibration, Lineages, Taxon, Taxonomy};
use serde::{Deserialize, Serialize};

use super::arrays::{Floats, Integers, require};
use crate::Result;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredLineages {
    ranks: Vec<String>,
    taxon_ranks: Integers,
    /// Counted from 1, with 0 for none.
    parents: Integers,
    ends: Integers,
    lengths: Integers,
    weights: Floats,
    #[serde(skip_serializing_if = "Option::is_none")]
    primers: Option<String>,
}

impl StoredLineages {
    pub fn new(Lineages { taxonomy, calibration, primers }: &Lineages) -> Self {
        let taxa = || taxonomy.taxa().iter();
        Self {
            ranks: taxonomy.ranks().to_vec(),
            taxon_ranks: taxa().map(|own| own.rank as u64).collect(),
            parents: taxa().map(|own| own.parent.map_or(0, |parent| parent as u64 + 1)).collect(),
            ends: Integers::new(taxonomy.ends()),
            lengths: Integers::new(calibration.lengths()),
            weights: Floats::new(calibration.weights().as_flattened()),
            primers: primers.as_ref().map(ToString::to_string),
        }
    }

    /// The model's classes are the taxa, and its support vectors the references.
    pub fn into_lineages(self, classes: &[String], references: usize) -> Result<Lineages> {
        let (count, depth) = (classes.len(), self.ranks.len());
        let (ranks, parents) = (self.taxon_ranks.below(depth)?, self.parents.below(count)?);
        let ends = self.ends.below(count)?;
        require([ranks.len(), parents.len(), ends.len()] == [count, count, references], "taxa")?;
        let taxon = |at: usize| Taxon {
            lineage: classes[at].clone(),
            parent: parents[at].checked_sub(1),
            rank: ranks[at],
        };
        let weights = self.weights.values()?;
        let (weights, rest) = weights.as_chunks();
        require(rest.is_empty(), "confidences")?;
        Ok(Lineages {
            taxonomy: Taxonomy::new(self.ranks, (0..count).map(taxon).collect(), ends)?,
            calibration: Calibration::new(
                self.lengths.below(usize::MAX)?,
                weights.to_vec(),
                depth,
            )?,
            primers: self.primers.map(|text| text.parse()).transpose()?,
        })
    }
}
