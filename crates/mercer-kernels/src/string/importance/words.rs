//! The importances of a kernel on words of one length.

use mercer_gram::Result;

use super::close::CloseWords;
use super::sweep::Sweep;
use super::tables::WordTables;
use super::{Explainable, Importance, Sharing, Tables, pairs};
use crate::string::comparison::Comparison;
use crate::string::method::Method;
use crate::string::simd::hamming::Strand;
use crate::string::support::Support;
use crate::string::words::runs;
use crate::string::{Sequences, StringKernel};

impl Explainable for StringKernel {
    fn importance(&self, support: &Sequences, coefficients: &[f64]) -> Result<Importance> {
        let (comparison, words) =
            (self.comparison.clone(), Support::new(self, support, coefficients)?);
        let sharing =
            Words { close: CloseWords::new(&comparison, &words), comparison, support: words };
        let mut inner = self.clone();
        let gamma = inner.options.rbf.take();
        Ok(Importance::of((Box::new(inner), gamma), Box::new(sharing), support, coefficients))
    }
}

impl StringKernel {
    /// How much less a word counts within one of these sequences than as a sequence of its own: the
    /// median ratio of their norms. It is 1 if the kernel is not normalised.
    ///
    /// ```
    /// # use mercer_kernels::string::*;
    /// let kernel = StringKernel::builder(Alphabet::rna(), Spectrum::new(1)).build()?;
    /// assert_eq!(kernel.dilution(&["ACGU"].into_iter().collect())?, 2.0);
    /// # Ok::<(), mercer_kernels::Error>(())
    /// ```
    pub fn dilution(&self, x: &Sequences) -> Result<f64> {
        let (length, mut pairs) = (self.word_length(), Vec::new());
        for codes in self.options.encode_all(x) {
            let Some((_, run)) = runs(&codes, length).next() else { continue };
            pairs.push(run[(run.len() - length) / 2..][..length].to_vec());
            pairs.push(codes);
        }
        let scales = self.scales(&pairs)?;
        let mut ratios = Vec::from_iter(scales.chunks(2).map(|both| both[0] / both[1]));
        ratios.retain(|ratio| ratio.is_normal());
        ratios.sort_by(f64::total_cmp);
        Ok(ratios.get(ratios.len() / 2).copied().unwrap_or(1.0))
    }
}

struct Words {
    comparison: Comparison,
    support: Support,
    close: Option<CloseWords>,
}

impl Sharing for Words {
    fn tables(&self, coefficients: &[f64], letters: usize) -> Option<Box<dyn Tables>> {
        let Self { comparison, support, close } = self;
        let each = close.as_ref().map_or(pairs::cost(comparison, support), |close| close.cost);
        WordTables::cost(comparison, support).filter(|&cost| cost <= each * letters as f64)?;
        Some(Box::new((comparison.clone(), WordTables::new(comparison, support, coefficients)?)))
    }

    fn add(&self, coefficients: &[f64], codes: &[u8], only_own: bool, rows: &mut [f64]) {
        let Self { comparison, support, close } = self;
        on_strands(comparison, codes, rows, &|strand, rows| match close {
            Some(close) => close.add(comparison, (support, coefficients), strand, only_own, rows),
            None => pairs::add(comparison, strand, support.weighed(coefficients), rows),
        });
    }
}

impl Tables for (Comparison, WordTables) {
    fn add(&self, codes: &[u8], _: bool, rows: &mut [f64]) {
        let (comparison, tables) = self;
        on_strands(comparison, codes, rows, &|strand, rows| tables.add(comparison, strand, rows));
    }

    fn sweep(&self) -> Option<Sweep<'_>> {
        Sweep::new(&self.0, &self.1)
    }
}

/// Adds to the rows for each strand that counts.
fn on_strands(
    comparison: &Comparison,
    codes: &[u8],
    rows: &mut [f64],
    add: &dyn Fn(&Strand, &mut [f64]),
) {
    for strand in Strand::all(comparison, codes, comparison.left_strands) {
        add(&strand, rows);
        // Backwards, the rows are those of the reverse complement.
        if comparison.left_strands == 2 {
            rows.reverse();
        }
    }
}
