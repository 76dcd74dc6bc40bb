//! Prediction: a lineage for each read, with a confidence at each rank.

use std::fmt;

use mercer_data::Primers;
use mercer_gram::{Expansion, Monitor, Result, WarningKind, check_length};
use mercer_seq::Sequences;
use rayon::prelude::*;

use crate::evidence::Judge;
use crate::similarity::{References, length};
use crate::{Calibration, Similarity, Taxonomy};

/// The confidence that a rank must reach by default, as in QIIME 2.
pub const CONFIDENCE: f64 = 0.7;
/// A shorter fragment is like some reference by chance, and gets no taxon.
pub(crate) const SHORTEST_READ: usize = 32;

/// What a model of lineages has besides its references and its SVMs.
#[derive(Clone, Debug)]
pub struct Lineages {
    /// The tree.
    pub taxonomy: Taxonomy,
    /// What gives the confidences.
    pub calibration: Calibration,
    /// The primers that the references were cut at. Reads are cut at them too.
    pub primers: Option<Primers>,
}

/// A read's likeliest lineage.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call {
    /// Its taxa from the top down, each with the probability that the read belongs to it. That never
    /// rises. There are none if the read is like no reference at all.
    pub taxa: Vec<(usize, f64)>,
}

impl Call {
    /// The last taxon that reaches `confidence`, and its own. If none does, the first one's, or 0.
    pub fn at(&self, confidence: f64) -> (Option<usize>, f64) {
        match self.taxa.iter().rfind(|own| own.1 >= confidence) {
            Some(&(taxon, own)) => (Some(taxon), own),
            None => (None, self.taxa.first().map_or(0.0, |own| own.1)),
        }
    }
}

/// A model of lineages that is ready to predict. Make it once, and call it for each batch of reads.
pub struct Assigner<'a> {
    lineages: &'a Lineages,
    references: References<'a>,
    judge: Judge<'a>,
    shortest: usize,
}

impl<'a> Assigner<'a> {
    /// Takes the parts of a [`Fit`](crate::Fit), with the sequences of its references.
    pub fn new(
        lineages: &'a Lineages,
        expansion: &'a Expansion,
        references: &'a Sequences,
        similarity: Similarity<'a>,
    ) -> Result<Self> {
        let Lineages { taxonomy, calibration, .. } = lineages;
        check_length("the list of references", references.len(), taxonomy.ends().len())?;
        check_length("the list of support vectors", expansion.support_vectors(), references.len())?;
        check_length("the list of SVMs", expansion.outputs().len(), taxonomy.taxa().len())?;
        let weights = calibration.lengths().len() * taxonomy.ranks().len();
        check_length("the list of weights", calibration.weights().len(), weights)?;
        let references = References::new(references, similarity)?;
        let shortest =
            if similarity.has_fragments { SHORTEST_READ.min(*references.usual.start()) } else { 0 };
        Ok(Self { lineages, references, judge: Judge::new(taxonomy, expansion, &[]), shortest })
    }

    /// The call of each read.
    pub fn assign(&self, reads: &Sequences, monitor: &dyn Monitor) -> Result<Vec<Call>> {
        let Lineages { taxonomy, calibration, primers } = self.lineages;
        let trimmed = primers.as_ref().map(|primers| {
            let all: Vec<_> =
                (0..reads.len()).into_par_iter().map(|at| primers.trim(&reads[at])).collect();
            Sequences::from_iter(all)
        });
        let reads = trimmed.as_ref().unwrap_or(reads);
        let lengths = Vec::from_iter(reads.iter().map(length));
        let short = (0..reads.len()).filter(|&read| lengths[read] < self.shortest).collect();
        let message = format!("a read of under {} bases is too short to assign", self.shortest);
        monitor.warn_of(short, WarningKind::UnlikeTraining, &message)?;
        self.references.map_rows(reads, monitor, |read, row| {
            if lengths[read] < self.shortest {
                return Call::default();
            }
            self.references.allow_for_length(lengths[read], row);
            let taxa = self.judge.judge(row).into_iter().scan(1.0, |least, (taxon, evidence)| {
                let rank = taxonomy.taxa()[taxon].rank;
                *least = calibration.confidence(lengths[read], rank, &evidence).min(*least);
                Some((taxon, *least))
            });
            Call { taxa: taxa.collect() }
        })
    }
}

impl fmt::Debug for Assigner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Assigner")
            .field("ranks", &self.lineages.taxonomy.ranks())
            .finish_non_exhaustive()
    }
}
