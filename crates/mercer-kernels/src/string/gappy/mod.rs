//! The gappy pair kernel.

mod counts;
mod importance;

use mercer_gram::{Expansion, Gram, Monitor, Result};

use super::features::{FeatureKind, FeatureMap};
use super::gappy_pairs::Gappy;
use super::method::{self, MaybeWeights, Method, kernel_from_method};
use super::options::{StringOptions, kernel_with_options};
use super::routes::Demand;
use super::{Alphabet, Features, Sequences, Strands, StringKernelBuilder};
use crate::kernel::scaled_terms;
use crate::parallel::tasks;
use counts::{CountGram, PairCounter, PairWeights};

/// The [`Gappy`] kernel on [`Sequences`], with the options of every string kernel.
///
/// Its features are named like `A..C`, with a dot for each letter of the gap.
#[derive(Clone, Debug)]
pub struct GappyKernel {
    options: StringOptions,
    definition: Gappy,
}

kernel_with_options!(GappyKernel, Gappy);
kernel_from_method!(GappyKernel);

impl GappyKernel {
    /// Starts a kernel that counts pairs of words of `alphabet`.
    pub fn builder(alphabet: Alphabet, gappy: Gappy) -> StringKernelBuilder<Gappy> {
        StringKernelBuilder::new(alphabet, gappy)
    }

    fn counter(&self) -> PairCounter {
        let letters = self.alphabet().size();
        PairCounter { gappy: self.definition, letters, strands: self.options.strands }
    }
}

impl StringKernelBuilder<Gappy> {
    /// The kernel, or the first parameter that is out of range.
    pub fn build(self) -> Result<GappyKernel> {
        let options = self.options(false)?;
        self.definition.check(&self.alphabet)?;
        Ok(GappyKernel { options, definition: self.definition })
    }
}

impl Method for GappyKernel {
    fn options(&self) -> &StringOptions {
        &self.options
    }

    fn least_feature(&self) -> String {
        "two valid words near each other".into()
    }

    fn has_features(&self, codes: &[u8]) -> bool {
        let any = |codes| {
            let mut any = false;
            self.definition.for_each(codes, self.alphabet().size(), |_| any = true);
            any
        };
        any(&codes[..codes.len().min(2 * self.definition.k)]) || any(codes)
    }

    fn feature_map(&self) -> Result<FeatureMap> {
        FeatureMap::new(&self.options, self.definition.k, FeatureKind::Pairs(self.definition))
    }

    fn self_kernels(&self, sequences: &[Vec<u8>]) -> Result<Vec<f64>> {
        Ok(tasks(sequences).map(|codes| self.counter().self_kernel(codes)))
    }

    fn matrix(&self, sequences: Vec<Vec<u8>>, _: Demand) -> Result<Box<dyn Gram + '_>> {
        Ok(Box::new(CountGram::new(self.counter(), &sequences)?))
    }

    fn weights(&self, support: &[Vec<u8>], expansion: &Expansion, budget: u64) -> MaybeWeights {
        let (terms, outputs) =
            (scaled_terms(expansion, &self.scales(support)?), expansion.outputs().len());
        let weights = PairWeights::new(self.counter(), support, &terms, outputs, budget);
        Ok(weights.map(|weights| Box::new(weights) as _))
    }
}
