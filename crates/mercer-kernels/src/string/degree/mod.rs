//! The weighted degree kernel.

mod folded;
mod gram;
mod runs;
mod trie;

use mercer_gram::{Error, Gram, Monitor, Result};

use super::definition::{Comparison, Define, check_length};
use super::features::{Kind, Map, no_map, packing};
use super::method::{Method, Terms, string_kernel};
use super::routes::Weights;
use super::words::UNKNOWN;
use super::{Alphabet, Features, Sequences, Spectrum, StringKernel, StringKernelBuilder};

/// Counts the words of up to `d` letters that two sequences hold at the same place.
///
/// `K(x,y) = Σₖ βₖ Σᵢ [x and y share the word of length k at i]`, with `βₖ = 2(d − k + 1)/(d(d + 1))`
/// and `d` from 1 to 64. The kernel is positional: sequences must be equally long, and gaps keep
/// their place. A product with the Gram matrix takes two steps for each letter, and a few for each
/// word that several sequences share. Rätsch and Sonnenburg, *Accurate splice site detection for
/// Caenorhabditis elegans*, 2004; the shifts are from Rätsch, Sonnenburg and Schölkopf, *RASE*, 2005.
///
/// ```
/// # use mercer_gram::{Matrix, Silent};
/// # use mercer_kernels::{Kernel, string::*};
/// let kernel = DegreeKernel::builder(Alphabet::dna(), Degree::new(2)).normalize(false).build()?;
/// let sequences: Sequences = ["ACGT", "ACTT"].into_iter().collect();
/// let gram = Matrix::from_gram(&kernel.gram(&sequences, &Silent)?)?;
/// let (letters, pairs) = (3.0, 1.0); // A, C and T; AC
/// assert!((gram.entries()[1] - (letters * 2.0 / 3.0 + pairs / 3.0)).abs() < 1e-12);
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Degree {
    d: usize,
    shift: usize,
}

impl Degree {
    /// Words of 1 to `d` letters, with no shift.
    pub fn new(d: usize) -> Self {
        Self { d, shift: 0 }
    }

    /// Also counts words that are displaced by `s ≤ shift`, in either direction, as `1/(2(s + 1))`.
    /// There is then no explicit feature map.
    #[must_use]
    pub fn shift(self, shift: usize) -> Self {
        Self { shift, ..self }
    }

    /// `βₖ`.
    fn beta(self, k: usize) -> f64 {
        (2 * (self.d + 1 - k)) as f64 / (self.d * (self.d + 1)) as f64
    }

    /// The same kernel, with no shift that sequences of this length cannot have.
    fn within(self, length: usize) -> Self {
        self.shift(self.shift.min(length.saturating_sub(1)))
    }
}

/// The weight of a match that is displaced so far.
fn displaced(distance: usize) -> f64 {
    if distance == 0 { 1.0 } else { 0.5 / (distance + 1) as f64 }
}

/// Single letters, each in its place.
struct Places;

impl Define for Places {
    fn define(&self, alphabet: &Alphabet) -> Result<Comparison> {
        Ok(Comparison { shift: Some(0), ..Spectrum::new(1).define(alphabet)? })
    }
}

/// The weighted [`Degree`] kernel on [`Sequences`], with the options of every string kernel.
///
/// Its features are named like `ACG@17`: a word, and where it starts, counting from 1.
#[derive(Clone, Debug)]
pub struct DegreeKernel {
    options: StringKernel,
    degree: Degree,
}

string_kernel!(DegreeKernel);

impl DegreeKernel {
    /// Starts a kernel that compares aligned sequences of `alphabet`.
    pub fn builder(alphabet: Alphabet, degree: Degree) -> StringKernelBuilder<Degree> {
        StringKernel::builder(alphabet, Places).with_gaps(degree).0
    }

    fn map(&self) -> Result<Map> {
        let Degree { d, shift: 0 } = self.degree else { return Err(no_map()) };
        let values = (1..=d).map(|k| self.degree.beta(k).sqrt()).collect();
        let packing = packing(self.options.comparison.letters + 1, d)?;
        Map::of_kind(&self.options, Kind::Prefixes(packing, values))
    }
}

impl StringKernelBuilder<Degree> {
    /// The kernel, or the first parameter that is out of range.
    pub fn build(self) -> Result<DegreeKernel> {
        let (builder, degree) = self.with_gaps(());
        check_length("d", degree.d)?;
        if degree.shift > MAX_SHIFT {
            let reason = format!("must be at most {MAX_SHIFT}, not {}", degree.shift);
            return Err(Error::parameter("shift", reason));
        }
        Ok(DegreeKernel { options: builder.build()?, degree })
    }
}

/// It fits the trie's distances between positions.
const MAX_SHIFT: usize = 1000;

impl Method for DegreeKernel {
    const FEATURE: &'static str = "a valid letter";

    fn options(&self) -> &StringKernel {
        &self.options
    }

    fn has_features(&self, codes: &[u8]) -> bool {
        codes.iter().any(|&code| code != UNKNOWN)
    }

    fn self_kernel(&self, codes: &[u8]) -> f64 {
        runs::self_kernel(self.degree, codes, self.options.comparison.right_strands)
    }

    fn matrix(&self, sequences: &[Vec<u8>]) -> Result<Box<dyn Gram>> {
        Ok(Box::new(gram::DegreeGram::new(self, sequences)))
    }

    fn weights(
        &self,
        support: &[Vec<u8>],
        terms: &Terms,
        outputs: usize,
        budget: u64,
    ) -> Option<Box<dyn Weights>> {
        Some(Box::new(folded::Tries::new(self, support, terms, outputs, budget)?))
    }
}
