//! A string kernel with all its options: from letters to a Gram matrix or a folded model.

use mercer_gram::{Error, Expansion, Gram, Monitor, Result, WarningKind};
use rayon::prelude::*;

use super::alphabet::Encoder;
use super::definition::Comparison;
use super::rbf::finish;
use super::routes::{self, Demand, Weights, WordGram};
use super::words::{self, UNKNOWN};
use super::{Alphabet, Sequences, Strands, sliding};
use crate::kernel::{Corner, about_columns, check_rows, check_support, warn};
use crate::{Cross, Folded, Kernel};

/// A kernel on [`Sequences`]. Make one with [`StringKernel::builder`].
///
/// Alignment gaps are dropped, unless the kernel is positional. A word that holds a letter outside
/// the alphabet is left out. A sequence with no word has the zero feature vector. The monitor hears
/// of both. Each call picks, by estimated cost, the fastest exact way to its answer.
#[derive(Clone, Debug)]
pub struct StringKernel {
    pub(super) alphabet: Alphabet,
    pub(super) encoder: Encoder,
    pub(super) comparison: Comparison,
    pub(super) normalize: bool,
    pub(super) rbf: Option<f64>,
}

impl StringKernel {
    /// The alphabet.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// Whether it reads one strand or both.
    pub fn strands(&self) -> Strands {
        if self.comparison.right_strands == 2 { Strands::Two } else { Strands::One }
    }

    /// Whether it divides by `√(K(x,x)·K(y,y))`.
    pub fn is_normalized(&self) -> bool {
        self.normalize
    }

    /// Whether it compares sequences position by position, so that they must be equally long.
    pub fn is_positional(&self) -> bool {
        self.comparison.shift.is_some()
    }

    pub(super) fn encode(&self, x: &Sequences) -> Vec<Vec<u8>> {
        x.par_iter().with_min_len(256).map(|letters| self.encoder.encode(letters)).collect()
    }

    /// Encodes the user's sequences and warns of those that are not read whole. For a positional
    /// kernel they must have `length` letters, or else as many as most of them.
    pub(super) fn read(
        &self,
        x: &Sequences,
        length: Option<usize>,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Vec<u8>>> {
        let codes = self.encode(x);
        self.check_lengths(&codes, length)?;
        self.warn_of_letters(x, &codes, "words", monitor)?;
        let k = self.comparison.length;
        let message = format!(
            "a sequence without {k} valid letters in a row has no features and scores the bias"
        );
        let wordless = |i: usize| words::runs(&codes[i], k).next().is_none();
        warn(monitor, (WarningKind::NoFeatures, message), x.len(), &wordless)?;
        Ok(codes)
    }

    /// Warns of the sequences that have `features` left out for an unknown letter.
    pub(super) fn warn_of_letters(
        &self,
        x: &Sequences,
        codes: &[Vec<u8>],
        features: &str,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        let letters = self.alphabet.letters();
        let message = format!("{features} that hold a letter other than {letters} are left out");
        warn(monitor, (WarningKind::UnknownLetters, message), x.len(), &|i| {
            codes[i].contains(&UNKNOWN) && x[i].iter().any(|&c| self.encoder.is_unknown(c))
        })
    }

    pub(super) fn check_lengths(&self, codes: &[Vec<u8>], length: Option<usize>) -> Result<()> {
        if !self.is_positional() {
            return Ok(());
        }
        let others = if length.is_some() { "the training sequences have" } else { "others have" };
        // The majority's length, if one has a majority (Boyer and Moore's vote).
        let vote = |(leader, lead): (usize, usize), own: usize| match lead {
            _ if own == leader => (leader, lead + 1),
            0 => (own, 1),
            _ => (leader, lead - 1),
        };
        let length = length.unwrap_or_else(|| codes.iter().map(Vec::len).fold((0, 0), vote).0);
        let Some(odd) = codes.iter().position(|codes| codes.len() != length) else { return Ok(()) };
        let own = codes[odd].len();
        let reason = format!(
            "has {own} letters, but {others} {length}: a positional kernel needs equal lengths, \
             so align or trim the sequences, or use one that is not, such as spectrum"
        );
        Err(Error::sample(odd, reason))
    }

    fn finished_gram(&self, codes: Vec<Vec<u8>>, demand: Demand) -> Result<Box<dyn Gram + '_>> {
        let diagonal = routes::self_kernels(&self.comparison, &codes)?;
        let gram = WordGram::new(&self.comparison, codes, diagonal, demand);
        finish(Box::new(gram), self.normalize, self.rbf)
    }

    /// What each sequence's feature vector is multiplied by.
    pub(super) fn scales(&self, codes: &[Vec<u8>]) -> Result<Vec<f64>> {
        if !self.normalize {
            return Ok(vec![1.0; codes.len()]);
        }
        Ok(routes::self_kernels(&self.comparison, codes)?.into_iter().map(scale).collect())
    }
}

/// What gives length 1 to a feature vector with this self-kernel.
pub(super) fn scale(own: f64) -> f64 {
    if own > 0.0 { own.sqrt().recip() } else { 0.0 }
}

impl Kernel<Sequences> for StringKernel {
    fn gram<'a>(&'a self, x: &'a Sequences, monitor: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        self.finished_gram(self.read(x, None, monitor)?, Demand::Square)
    }

    fn cross<'a>(
        &'a self,
        x: &'a Sequences,
        y: &'a Sequences,
        monitor: &dyn Monitor,
    ) -> Result<Box<dyn Cross + 'a>> {
        let columns = self.encode(y);
        self.check_lengths(&columns, None).map_err(about_columns(0))?;
        let mut codes = self.read(x, columns.first().map(Vec::len), monitor)?;
        codes.extend(columns);
        let height = x.len();
        let gram =
            self.finished_gram(codes, Demand::Corner { height }).map_err(about_columns(height))?;
        Ok(Box::new(Corner::new(gram, height)))
    }

    fn fold(
        &self,
        support: &Sequences,
        expansion: &Expansion,
        budget: u64,
    ) -> Result<Option<Box<dyn Folded<Sequences>>>> {
        check_support(support, expansion)?;
        if self.rbf.is_some() {
            return Ok(None);
        }
        let codes = self.encode(support);
        self.check_lengths(&codes, None)?;
        let outputs = expansion.outputs().len();
        let Some(route) = routes::choose_fold(&self.comparison, &codes, outputs, budget) else {
            return Ok(None);
        };
        let scales = self.scales(&codes)?;
        let coefficients = expansion.outputs().map(|output| {
            let mut dense = vec![0.0; codes.len()];
            let terms = output.indices.iter().zip(output.coefficients);
            terms.for_each(|(&i, beta)| dense[i] += beta * scales[i]);
            dense
        });
        let weights = routes::fold(route, &self.comparison, &codes, coefficients)?;
        let length = codes.first().map(Vec::len);
        Ok(Some(Box::new(FoldedWords { kernel: self.clone(), weights, outputs, length })))
    }
}

/// A weight for every word, so that a score is one look-up for each position.
struct FoldedWords {
    kernel: StringKernel,
    weights: Box<dyn Weights>,
    outputs: usize,
    length: Option<usize>,
}

impl Folded<Sequences> for FoldedWords {
    fn sums(&self, x: &Sequences, monitor: &dyn Monitor, out: &mut [f64]) -> Result<()> {
        check_rows(&(0..x.len()), x.len(), self.outputs, out)?;
        if let Some(windows) = sliding::Windows::new(&self.kernel, x) {
            return windows.sums(self.weights.as_ref(), self.outputs, out);
        }
        let codes = self.kernel.read(x, self.length, monitor)?;
        let scales = self.kernel.scales(&codes)?;
        let samples = out.par_chunks_mut(self.outputs.max(1)).zip(&codes).zip(scales);
        samples.for_each_init(Vec::new, |scratch, ((out, codes), scale)| {
            self.weights.sums(codes, scratch, out);
            out.iter_mut().for_each(|sum| *sum *= scale);
        });
        Ok(())
    }
}
