//! What a variant does.

use std::sync::Arc;

use mercer::Motif;

/// What a variant does to one class's score. Differences are ALT minus REF, so that a gain is above
/// zero.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// The [weights](mercer::WordWeights) of ALT's words less those of REF's, over the words that
    /// cover the variant (Lee et al. 2015). `None` if the model has no such weights.
    pub delta_svm: Option<f64>,
    /// What `predict` gives for the window with REF. A table of weights gives NaN.
    pub ref_score: f64,
    /// What it gives for the window with ALT.
    pub alt_score: f64,
    /// The percentage of the background whose [`change`](Self::change) is smaller, either way.
    /// `None` without one.
    pub percentile: Option<f64>,
    /// False if the window holds an unknown letter, or is cut short by the chromosome's end.
    pub is_whole: bool,
    /// The motif that it makes or breaks, if the scorer [has motifs](crate::VariantScorer::with_motifs).
    pub motif: Option<MotifChange>,
}

/// A site of one of a model's motifs, which only one allele has whole.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MotifChange {
    /// The motif.
    pub motif: Arc<Motif>,
    /// Whether it is ALT that has the site.
    pub is_made: bool,
}

impl MotifChange {
    /// The names of its [`cells`](Self::cells).
    pub const COLUMNS: [&str; 4] = ["motif", "consensus", "match", "motif_change"];

    /// Its id, its consensus, its name in a database, and `made` or `broken`.
    pub fn cells(&self) -> [Option<&str>; 4] {
        let change = if self.is_made { "made" } else { "broken" };
        [Some(&self.motif.id), Some(&self.motif.consensus), self.motif.name(), Some(change)]
    }
}

impl Effect {
    /// The change in the full score.
    pub fn delta_score(&self) -> f64 {
        self.alt_score - self.ref_score
    }

    /// What variants are ranked by: `delta_score`, or the `delta_svm` of a table of weights.
    pub fn change(&self) -> f64 {
        self.delta_svm.filter(|_| self.ref_score.is_nan()).unwrap_or(self.delta_score())
    }
}
