//! `subsequence`: words with gaps, which count less the longer they stretch.

use mercer_kernels::string::{self, SubsequenceKernel};
use mercer_kernels::text::TextKernel;

use crate::encode::View;
use crate::kernel::{NamedKernel, SequenceKernel, StringOptions, keys};
use crate::{Alphabet, Result};

keys!(Subsequence { k: usize, lambda: f64, unit: View, ..options: StringOptions });

impl NamedKernel for Subsequence {
    fn fit_sequences(&mut self, alphabet: &Alphabet) -> Result<SequenceKernel> {
        let words = string::Subsequence::new(self.k.or(5)).lambda(self.lambda.or(0.5));
        let kernel =
            self.options.apply(SubsequenceKernel::builder(alphabet.clone(), words)).build()?;
        self.options.record(alphabet, kernel.is_normalized(), kernel.strands());
        Ok(SequenceKernel::Other(Box::new(kernel)))
    }

    fn fit_strings(&mut self, _: &dyn Fn() -> Result<usize>) -> Result<TextKernel> {
        let words = string::Subsequence::new(self.k.or(self.unit.length(2)));
        self.options.text(TextKernel::subsequence(words.lambda(self.lambda.or(0.5))))
    }

    fn view(&self) -> View {
        self.unit.view()
    }
}
