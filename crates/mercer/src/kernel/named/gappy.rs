//! `gappy`: pairs of words with up to `m` letters between them.

use mercer_kernels::string::{self, GappyKernel};

use crate::kernel::{KeyRange, NamedKernel, Searched, SequenceKernel, StringOptions, keys};
use crate::{Alphabet, Result};

keys!(Gappy { k: usize, m: usize, ..options: StringOptions });

impl NamedKernel for Gappy {
    fn fit_sequences(&mut self, alphabet: &Alphabet) -> Result<SequenceKernel> {
        let gappy = string::Gappy::new(self.k.or(1)).max_gap(self.m.or(4));
        let kernel = self.options.apply(GappyKernel::builder(alphabet.clone(), gappy)).build()?;
        self.options.record(alphabet, kernel.is_normalized(), kernel.strands());
        Ok(SequenceKernel::Mapped(Box::new(kernel)))
    }

    fn main_key(&self, records: &Searched<'_>) -> Result<Option<KeyRange>> {
        Ok(Some(match records.is_nucleic {
            true => KeyRange::steps("k", [2, 3], 1..=5),
            false => KeyRange::steps("m", [4, 8], 4..=20),
        }))
    }
}
