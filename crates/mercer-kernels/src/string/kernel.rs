//! The kernel on words of one length.

use mercer_gram::{Expansion, Gram, Monitor, Result};

use super::comparison::{Comparison, Similarity};
use super::definition::{AnyDefinition, Definition};
use super::features::FeatureMap;
use super::method::{self, MaybeWeights, Method, kernel_from_method};
use super::options::{StringOptions, kernel_with_options};
use super::routes::{self, Demand, WordGram};
use super::words;
use super::{Alphabet, Features, Sequences, Strands, StringKernelBuilder};

/// A kernel on [`Sequences`]. Make one with [`StringKernel::builder`].
///
/// Alignment gaps are dropped, unless the kernel is positional. A word that holds a letter outside
/// the alphabet is left out. A sequence with no word has the zero feature vector. The monitor hears
/// of both. Each call picks, by estimated cost, the fastest exact way to its answer.
#[derive(Clone, Debug)]
pub struct StringKernel {
    pub(super) options: StringOptions,
    definition: AnyDefinition,
    pub(super) comparison: Comparison,
}

kernel_with_options!(StringKernel, AnyDefinition);
kernel_from_method!(StringKernel);

impl StringKernel {
    /// Starts a kernel that compares words of `alphabet` as `definition` says.
    pub fn builder(alphabet: Alphabet, definition: impl Definition) -> StringKernelBuilder {
        StringKernelBuilder::new(alphabet, definition.into_any())
    }

    /// The length of the words that it compares.
    pub fn word_length(&self) -> usize {
        self.comparison.length
    }

    /// Whether it compares sequences position by position, so that they must be equally long.
    pub fn is_positional(&self) -> bool {
        self.options.positional
    }
}

impl StringKernelBuilder {
    /// The kernel, or the first parameter that is out of range.
    pub fn build(mut self) -> Result<StringKernel> {
        let mut comparison = self.definition.define(&self.alphabet)?;
        if matches!(comparison.similarity, Similarity::Markers(_)) && self.rbf.is_none() {
            self.normalize.get_or_insert(false);
        }
        let options = self.options(comparison.shift.is_some())?;
        if options.strands == 2 {
            comparison = comparison.on_both_strands();
        }
        Ok(StringKernel { options, definition: self.definition, comparison })
    }
}

impl Method for StringKernel {
    fn options(&self) -> &StringOptions {
        &self.options
    }

    fn comparison(&self) -> Option<&Comparison> {
        Some(&self.comparison)
    }

    fn least_feature(&self) -> String {
        format!("{} valid letters in a row", self.word_length())
    }

    fn has_features(&self, codes: &[u8]) -> bool {
        words::runs(codes, self.word_length()).next().is_some()
    }

    fn feature_map(&self) -> Result<FeatureMap> {
        FeatureMap::of_words(&self.options, &self.comparison)
    }

    fn self_kernels(&self, sequences: &[Vec<u8>]) -> Result<Vec<f64>> {
        routes::self_kernels(&self.comparison, sequences)
    }

    fn matrix(&self, sequences: Vec<Vec<u8>>, demand: Demand) -> Result<Box<dyn Gram + '_>> {
        let diagonal = self.self_kernels(&sequences)?;
        Ok(Box::new(WordGram::new(&self.comparison, sequences, diagonal, demand)))
    }

    fn weights(&self, support: &[Vec<u8>], expansion: &Expansion, budget: u64) -> MaybeWeights {
        let index =
            routes::choose_primal(&self.comparison, support, expansion.outputs().len(), budget);
        let Some(index) = index else { return Ok(None) };
        let scales = self.scales(support)?;
        let coefficients = expansion.outputs().map(|output| {
            let mut dense = vec![0.0; support.len()];
            let terms = output.indices.iter().zip(output.coefficients);
            terms.for_each(|(&i, beta)| dense[i] += beta * scales[i]);
            dense
        });
        routes::primal(index, &self.comparison, support, coefficients).map(Some)
    }
}
