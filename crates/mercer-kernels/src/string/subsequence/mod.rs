//! The subsequence kernel, for text and for sequences.
//!
//! [`pairs`] cuts each pair of strings down to the symbols that both hold, [`lanes`] runs the dynamic
//! programme on several pairs at once, and [`gram`] puts them behind the `Gram` trait.

mod definition;
mod gram;
mod lanes;
mod pairs;

use mercer_gram::{Gram, Monitor, Result};

pub use definition::Subsequence;
pub(crate) use definition::check_lengths;
pub(crate) use gram::SubsequenceGram;
pub(crate) use pairs::Strings;

use super::options::{StringOptions, kernel_with_options};
use super::words::{self, UNKNOWN};
use super::{Alphabet, Sequences, Strands, StringKernelBuilder};
use crate::kernel::{Corner, about_columns};
use crate::normalize::finish;
use crate::{Cross, Kernel};

/// The [`Subsequence`] kernel on [`Sequences`], with the options of every string kernel.
///
/// Alignment gaps are dropped. A letter outside the alphabet is in no subsequence, but lengthens
/// those that span it.
///
/// ```
/// # use mercer_kernels::{gram_array, string::*};
/// let builder = SubsequenceKernel::builder(Alphabet::protein(), Subsequence::new(2));
/// let kernel = builder.normalize(false).build()?;
/// let sequences: Sequences = ["MKV", "mv"].into_iter().collect();
/// let gram = gram_array(&kernel, &sequences)?;
/// assert_eq!(gram[[0, 1]], 0.125 * 0.25); // MV spans three letters, and two
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SubsequenceKernel {
    options: StringOptions,
    definition: Subsequence,
}

kernel_with_options!(SubsequenceKernel, Subsequence);

impl SubsequenceKernel {
    /// Starts a kernel that compares subsequences of `alphabet`.
    pub fn builder(
        alphabet: Alphabet,
        definition: Subsequence,
    ) -> StringKernelBuilder<Subsequence> {
        StringKernelBuilder::new(alphabet, definition)
    }

    /// The matrix of `x` and then `y`. The monitor hears only of `x`.
    fn joint(&self, x: &Sequences, y: &Sequences, monitor: &dyn Monitor) -> Result<Box<dyn Gram>> {
        let StringOptions { strands, normalize, rbf, .. } = self.options;
        let mut codes = self.options.encode_all(x);
        codes.extend(self.options.encode_all(y));
        check_lengths(codes.iter().map(Vec::len), "letters", "spectrum or mismatch")?;
        self.options.warn_of_letters(x, &codes, "subsequences", monitor)?;

        let mut strings = Strings::new(strands);
        for strand in codes.iter().flat_map(|codes| words::strands(codes, strands)) {
            strings.push(strand.iter().map(|&code| (code != UNKNOWN).then_some(code.into())));
        }
        let gram = SubsequenceGram::new(self.definition, strings, normalize);
        gram.warn_of_short(x.len(), "valid letters", monitor)?;
        finish(Box::new(gram), normalize, rbf)
    }
}

impl StringKernelBuilder<Subsequence> {
    /// The kernel, or the first parameter that is out of range.
    pub fn build(self) -> Result<SubsequenceKernel> {
        self.definition.check(true)?;
        let options = self.options(false)?;
        self.definition.check(options.normalize)?;
        Ok(SubsequenceKernel { options, definition: self.definition })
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
        Ok(Corner::boxed(gram, x.len()))
    }
}
