//! The subsequence kernel on sequences.

use mercer_gram::{Gram, Monitor, Result};

use super::rbf::finish;
use super::words::{self, UNKNOWN};
use super::{Alphabet, Sequences, Spectrum, Strands, StringKernel, StringKernelBuilder};
use crate::kernel::{Corner, about_columns};
use crate::text::Subsequence;
use crate::text::subsequence::{Strings, SubsequenceGram, check_lengths};
use crate::{Cross, Kernel};

/// The [`Subsequence`] kernel on [`Sequences`], with the options of every string kernel.
///
/// Alignment gaps are dropped. A letter outside the alphabet is in no subsequence, but lengthens
/// those that span it.
///
/// ```
/// # use mercer_gram::{Matrix, Silent};
/// # use mercer_kernels::{Kernel, string::*};
/// let builder = SubsequenceKernel::builder(Alphabet::protein(), Subsequence::new(2));
/// let kernel = builder.normalize(false).build()?;
/// let sequences: Sequences = ["MKV", "mv"].into_iter().collect();
/// let gram = Matrix::from_gram(&kernel.gram(&sequences, &Silent)?)?;
/// assert_eq!(gram.entries()[1], 0.125 * 0.25); // MV spans three letters, and two
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SubsequenceKernel {
    /// The same kernel with no gaps allowed. It holds the options and reads the letters.
    spectrum: StringKernel,
    subsequence: Subsequence,
}

impl SubsequenceKernel {
    /// Starts a kernel that compares subsequences of `alphabet`.
    pub fn builder(
        alphabet: Alphabet,
        subsequence: Subsequence,
    ) -> StringKernelBuilder<Subsequence> {
        StringKernel::builder(alphabet, Spectrum::new(subsequence.k)).with_gaps(subsequence).0
    }

    /// The alphabet.
    pub fn alphabet(&self) -> &Alphabet {
        self.spectrum.alphabet()
    }

    /// Whether it reads one strand or both.
    pub fn strands(&self) -> Strands {
        self.spectrum.strands()
    }

    /// Whether it divides by `√(K(x,x)·K(y,y))`.
    pub fn is_normalized(&self) -> bool {
        self.spectrum.normalize
    }

    /// The matrix of `x` and then `y`. The monitor hears only of `x`.
    fn joint(&self, x: &Sequences, y: &Sequences, monitor: &dyn Monitor) -> Result<Box<dyn Gram>> {
        let StringKernel { normalize, rbf, ref comparison, .. } = self.spectrum;
        let mut codes = self.spectrum.encode(x);
        codes.extend(self.spectrum.encode(y));
        check_lengths(codes.iter().map(Vec::len), "letters", "spectrum or mismatch")?;
        self.spectrum.warn_of_letters(x, &codes, "subsequences", monitor)?;

        let mut strings = Strings::new(comparison.right_strands);
        for strand in codes.iter().flat_map(|codes| words::strands(codes, comparison.right_strands))
        {
            strings.push(strand.iter().map(|&code| (code != UNKNOWN).then_some(code.into())));
        }
        let gram = SubsequenceGram::new(self.subsequence, strings, normalize);
        gram.warn_of_short(x.len(), "valid letters", monitor)?;
        finish(Box::new(gram), normalize, rbf)
    }
}

impl StringKernelBuilder<Subsequence> {
    /// The kernel, or the first parameter that is out of range.
    pub fn build(self) -> Result<SubsequenceKernel> {
        let (builder, subsequence) = self.with_gaps(());
        subsequence.check(true)?;
        let spectrum = builder.build()?;
        subsequence.check(spectrum.normalize)?;
        Ok(SubsequenceKernel { spectrum, subsequence })
    }
}

impl Kernel<Sequences> for SubsequenceKernel {
    fn gram<'a>(&'a self, x: &'a Sequences, monitor: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        self.joint(x, &Sequences::new(), monitor)
    }

    fn cross<'a>(
        &'a self,
        x: &'a Sequences,
        y: &'a Sequences,
        monitor: &dyn Monitor,
    ) -> Result<Box<dyn Cross + 'a>> {
        let gram = self.joint(x, y, monitor).map_err(about_columns(x.len()))?;
        Ok(Box::new(Corner::new(gram, x.len())))
    }
}
