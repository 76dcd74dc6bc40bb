//! `mismatch`: words that differ in at most `m` letters.

use mercer_kernels::string;
use mercer_kernels::text::TextKernel;

use crate::encode::View;
use crate::kernel::{NamedKernel, SequenceKernel, StringOptions, keys};
use crate::{Alphabet, Kind, Result};

keys!(Mismatch { k: usize, m: usize, letters: usize, unit: View, ..options: StringOptions });

impl NamedKernel for Mismatch {
    fn fit_sequences(&mut self, alphabet: &Alphabet) -> Result<SequenceKernel> {
        self.options.words(alphabet, string::Mismatch::new(self.k.or(5)).mismatches(self.m.or(1)))
    }

    fn fit_strings(&mut self, letters: &dyn Fn() -> Result<usize>) -> Result<TextKernel> {
        let words = string::Mismatch::new(self.k.or(self.unit.length(2))).mismatches(self.m.or(1));
        let letters = self.letters.get().map_or_else(|| letters().map(|count| count.max(2)), Ok)?;
        self.options.text(TextKernel::mismatch(words, self.letters.set(letters)))
    }

    fn learns(&self, kind: Kind) -> bool {
        kind == Kind::Documents && self.letters.peek().is_none()
    }

    fn view(&self) -> View {
        self.unit.view()
    }
}
