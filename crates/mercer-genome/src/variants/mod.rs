//! What a change of a few letters does to a model's score.

mod background;
mod batches;
mod edit;
mod pairs;
mod scorer;
mod variant;
mod vcf;

pub use batches::{Background, score_pairs, score_variants, warn_of_broken_windows};
pub use pairs::{Pair, PairReader};
pub use scorer::{Effect, VariantScorer};
pub use variant::Variant;
pub use vcf::VcfReader;
