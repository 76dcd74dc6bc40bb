//! `gkm`: gapped k-mers, as in LS-GKM.

use mercer_kernels::string::{self, Filter};

use crate::kernel::{NamedKernel, SequenceKernel, StringOptions, Word, keys};
use crate::{Alphabet, Result};

keys!(Gkm { l: usize, k: usize, d: usize, filter: Filter, centre: f64, peak: usize, ..options: StringOptions });

impl Word for Filter {
    const WORDS: &[(&str, Self)] =
        &[("truncated", Self::Truncated), ("full", Self::Full), ("none", Self::None)];
}

impl NamedKernel for Gkm {
    fn fit_sequences(&mut self, alphabet: &Alphabet) -> Result<SequenceKernel> {
        let (l, k) = (self.l.or(11), self.k.or(7));
        let gkm = string::Gkm::new(l, k).max_mismatches(self.d.or(l.saturating_sub(k).min(3)));
        let mut gkm = gkm.filter(self.filter.or(Filter::Truncated));
        if self.centre.peek().is_some() || self.peak.peek().is_some() {
            gkm = gkm.centre_weighted(self.centre.or(50.0), self.peak.or(50));
        }
        self.options.words(alphabet, gkm)
    }

    /// Cut off at `d`, the full filter is strongly indefinite, and only `Σβ = 0` hides that.
    fn need_of_bias(&self) -> Option<&'static str> {
        (self.filter.peek() == Some(&Filter::Full)).then_some(
            "gkm with filter=full, whose matrix has large negative eigenvalues that only the bias \
             hides; keep the bias, or use the default filter",
        )
    }
}
