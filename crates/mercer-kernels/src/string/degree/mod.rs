//! The weighted degree kernel.

mod definition;
mod gram;
mod importance;
mod primal;
mod runs;
mod trie;

use mercer_gram::{Error, Expansion, Gram, Monitor, Result};

pub use definition::Degree;

use super::comparison::check_length;
use super::features::{FeatureKind, FeatureMap, no_map, packing};
use super::method::{self, MaybeWeights, Method, kernel_from_method};
use super::options::{StringOptions, kernel_with_options};
use super::routes::Demand;
use super::words::UNKNOWN;
use super::{Alphabet, Features, Sequences, Strands, StringKernelBuilder};
use crate::kernel::scaled_terms;
use crate::parallel;

/// The largest shift. The trie keeps distances between positions in 16 bits.
const MAX_SHIFT: usize = 1000;

/// The weighted [`Degree`] kernel on [`Sequences`], with the options of every string kernel.
///
/// Its features are named like `ACG@17`: a word, and where it starts, counting from 1.
#[derive(Clone, Debug)]
pub struct DegreeKernel {
    options: StringOptions,
    definition: Degree,
}

kernel_with_options!(DegreeKernel, Degree);
kernel_from_method!(DegreeKernel);

impl DegreeKernel {
    /// Starts a kernel that compares aligned sequences of `alphabet`.
    pub fn builder(alphabet: Alphabet, degree: Degree) -> StringKernelBuilder<Degree> {
        StringKernelBuilder::new(alphabet, degree)
    }
}

impl StringKernelBuilder<Degree> {
    /// The kernel, or the first parameter that is out of range.
    pub fn build(self) -> Result<DegreeKernel> {
        let definition @ Degree { d, shift } = self.definition;
        check_length("d", d)?;
        if shift > MAX_SHIFT {
            let reason = format!("must be at most {MAX_SHIFT}, not {shift}");
            return Err(Error::parameter("shift", reason));
        }
        Ok(DegreeKernel { options: self.options(true)?, definition })
    }
}

impl Method for DegreeKernel {
    fn options(&self) -> &StringOptions {
        &self.options
    }

    fn least_feature(&self) -> String {
        "a valid letter".into()
    }

    fn has_features(&self, codes: &[u8]) -> bool {
        codes.iter().any(|&code| code != UNKNOWN)
    }

    fn feature_map(&self) -> Result<FeatureMap> {
        let Degree { d, shift: 0 } = self.definition else { return Err(no_map()) };
        let values = (1..=d).map(|k| self.definition.beta(k).sqrt()).collect();
        let packing = packing(self.alphabet().size() + 1, d)?;
        FeatureMap::new(&self.options, 1, FeatureKind::Prefixes(packing, values))
    }

    fn self_kernels(&self, sequences: &[Vec<u8>]) -> Result<Vec<f64>> {
        let one =
            |i: usize| runs::self_kernel(self.definition, &sequences[i], self.options.strands);
        Ok(parallel::collect(sequences.len(), 1, one))
    }

    fn matrix(&self, sequences: Vec<Vec<u8>>, _: Demand) -> Result<Box<dyn Gram + '_>> {
        Ok(Box::new(gram::DegreeGram::new(self.definition, &self.options, &sequences)))
    }

    fn weights(&self, support: &[Vec<u8>], expansion: &Expansion, budget: u64) -> MaybeWeights {
        let (terms, outputs) =
            (scaled_terms(expansion, &self.scales(support)?), expansion.outputs().len());
        let tries =
            primal::Tries::new(self.definition, &self.options, support, &terms, outputs, budget);
        Ok(tries.map(|tries| Box::new(tries) as _))
    }
}
