//! The local-alignment kernel.
//!
//! [`lanes`] aligns one sequence with many at once, [`scaled`] takes over where its sums overflow, and
//! [`gram`] puts both behind the `Gram` trait. [`neighbours`] aligns only the pairs that [`screen`]
//! finds, and [`traceback`] writes an alignment out.

mod definition;
mod gram;
mod lanes;
mod neighbours;
mod scaled;
mod screen;
mod traceback;

use mercer_gram::{Error, Gram, Monitor, Result, Silent, WarningKind};

pub use definition::Alignment;
use definition::Scoring;
use gram::AlignmentGram;
pub use neighbours::{KnownNeighbours, NeighbourKernel};
pub use screen::closest_proteins;
pub use traceback::LocalAlignment;

use super::options::{StringOptions, kernel_with_options};
use super::words::{self, UNKNOWN};
use super::{Alphabet, Sequences, Strands, StringKernelBuilder};
use crate::kernel::{Corner, about_columns, samples_where};
use crate::normalize::finish;
use crate::{Cross, Kernel};

/// The [`Alignment`] kernel on [`Sequences`], with the options of every string kernel.
///
/// Alignment gaps are dropped. A letter outside the alphabet, such as X or N, has the mean of the
/// matrix's scores against every letter. On two strands, the alignments with both are taken together.
/// Entries have single precision.
#[derive(Clone, Debug)]
pub struct AlignmentKernel {
    options: StringOptions,
    definition: Alignment,
    scoring: Scoring,
}

kernel_with_options!(AlignmentKernel, Alignment);

impl AlignmentKernel {
    /// The most letters in a sequence. Two such have ten billion cells.
    pub const LONGEST: usize = 100_000;

    /// Starts a kernel that aligns sequences of `alphabet`.
    pub fn builder(alphabet: Alphabet, definition: Alignment) -> StringKernelBuilder<Alignment> {
        StringKernelBuilder::new(alphabet, definition)
    }

    /// A sequence's strands, in the codes of the [`Scoring`].
    fn strands_of(&self, letters: &[u8]) -> gram::Strands {
        let mut codes = self.options.encode(letters);
        if codes.iter().all(|&code| code == UNKNOWN) {
            codes.clear();
        }
        let other = self.options.alphabet.size() as u8;
        let strands = words::strands(&codes, self.options.strands);
        strands.map(|strand| strand.iter().map(|&code| code.min(other)).collect()).collect()
    }

    /// Refuses a sequence that is too long, and warns of those that align with nothing.
    pub fn check(&self, x: &Sequences, monitor: &dyn Monitor) -> Result<()> {
        let lengths = Vec::from_iter(x.iter().map(|own| self.strands_of(own)[0].len()));
        if let Some(index) = lengths.iter().position(|&length| length > Self::LONGEST) {
            let reason = format!(
                "has {} letters, but the alignment kernel takes at most {}, as its time grows with \
                 the square of the length: cut it into pieces, or use the kernel spectrum",
                lengths[index],
                Self::LONGEST
            );
            return Err(Error::sample(index, reason));
        }
        let letters = self.options.alphabet.letters();
        let message =
            format!("a sequence without any of {letters} aligns with none and scores the bias");
        let empty = samples_where(x.len(), &|i| lengths[i] == 0);
        monitor.warn_of(empty, WarningKind::NoFeatures, &message)
    }

    /// The matrix of `x` and then `y`. The monitor hears only of `x`.
    fn joint(
        &self,
        x: &Sequences,
        y: &Sequences,
        monitor: &dyn Monitor,
    ) -> Result<Box<dyn Gram + '_>> {
        self.check(x, monitor)?;
        self.check(y, &Silent).map_err(about_columns(0))?;
        let all = x.iter().chain(y.iter()).map(|own| self.strands_of(own)).collect();
        let gram = AlignmentGram::new(&self.scoring, all, y.is_empty());
        finish(Box::new(gram), self.options.normalize, self.options.rbf)
    }
}

impl StringKernelBuilder<Alignment> {
    /// The kernel, or the first parameter that is out of range.
    pub fn build(self) -> Result<AlignmentKernel> {
        let options = self.options(false)?;
        let scoring = self.definition.scoring(&self.alphabet, options.strands)?;
        Ok(AlignmentKernel { options, definition: self.definition, scoring })
    }
}

impl Kernel<Sequences> for AlignmentKernel {
    fn gram<'a>(&'a self, x: &'a Sequences, monitor: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        self.joint(x, &Sequences::new(), monitor)
    }

    fn cross<'a>(
        &'a self,
        x: &'a Sequences,
        y: &'a Sequences,
        monitor: &dyn Monitor,
    ) -> Result<Box<dyn Cross + 'a>> {
        Ok(Corner::boxed(self.joint(x, y, monitor)?, x.len()))
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;
    use mercer_seq::Substitution;

    use super::lanes::{First, Single};
    use super::scaled::Scaled;
    use super::*;
    use crate::simd::tests::{levels, noise};

    #[test]
    fn every_level_and_precision_gives_the_same() {
        let alignment = Alignment::new(Substitution::named("blosum62").unwrap());
        let scoring = alignment.scoring(&Alphabet::protein(), 1).unwrap();
        let all = Vec::from_iter((30..45).map(|length| Vec::from_iter(noise(length, 21))));
        let (query, lanes) = (&all[7][1..], Vec::from_iter(all.iter().map(|own| &own[..])));
        let expected = Scaled::new(&scoring).run(Level::baseline(), query, &lanes);
        for level in levels() {
            let queries = [(query, First::Query), (query, First::Lane)];
            let single = Single::new(&scoring).run(level, &queries, &lanes);
            let double = Scaled::new(&scoring).run(level, query, &lanes);
            for found in [&single[0][..], &single[1], &double] {
                assert!(found.iter().zip(&expected).all(|(a, b)| (a / b - 1.0).abs() < 1e-6));
            }
        }
    }
}
