//! `spectrum`: the words that two sequences or documents share.

use mercer_kernels::string;
use mercer_kernels::text::TextKernel;

use crate::encode::View;
use crate::kernel::{KeyRange, NamedKernel, Searched, SequenceKernel, StringOptions, keys};
use crate::{Alphabet, Kind, Result};

keys!(Spectrum { k: usize, unit: View, ..options: StringOptions });

impl NamedKernel for Spectrum {
    fn fit_sequences(&mut self, alphabet: &Alphabet) -> Result<SequenceKernel> {
        let k = self.k.or(if alphabet.is_nucleic() { 6 } else { 3 });
        self.options.words(alphabet, string::Spectrum::new(k))
    }

    fn fit_strings(&mut self, _: &dyn Fn() -> Result<usize>) -> Result<TextKernel> {
        self.options.text(TextKernel::spectrum(self.k.or(self.unit.length(1))))
    }

    fn main_key(&self, records: &Searched<'_>) -> Result<Option<KeyRange>> {
        Ok(Some(match records.kind {
            _ if records.is_nucleic => KeyRange::steps("k", [6, 8], 2..=12),
            _ if self.view() == View::Words => KeyRange::steps("k", [1, 2], 1..=4),
            Kind::Documents => KeyRange::steps("k", [4, 5], 2..=8),
            _ => KeyRange::steps("k", [2, 3], 1..=6),
        }))
    }

    fn plain_spectrum(&self) -> Option<usize> {
        self.k.peek().copied().filter(|_| self.options.are_those_of_dna())
    }

    fn view(&self) -> View {
        self.unit.view()
    }
}
