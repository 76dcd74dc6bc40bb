//! `degree`: words of up to `d` letters at the same position.

use mercer_kernels::string::{self, DegreeKernel};

use crate::kernel::{KeyRange, NamedKernel, Searched, SequenceKernel, StringOptions, keys};
use crate::{Alphabet, Result};

keys!(Degree { d: usize, shift: usize, ..options: StringOptions });

impl NamedKernel for Degree {
    fn fit_sequences(&mut self, alphabet: &Alphabet) -> Result<SequenceKernel> {
        let degree = string::Degree::new(self.d.or(8)).shift(self.shift.or(0));
        let kernel = self.options.apply(DegreeKernel::builder(alphabet.clone(), degree)).build()?;
        self.options.record(alphabet, kernel.is_normalized(), kernel.strands());
        Ok(SequenceKernel::Mapped(Box::new(kernel)))
    }

    fn main_key(&self, _: &Searched<'_>) -> Result<Option<KeyRange>> {
        Ok(Some(KeyRange::steps("d", [3, 6], 3..=21)))
    }

    fn is_positional(&self) -> bool {
        true
    }
}
