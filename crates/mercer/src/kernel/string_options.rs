//! The keys that the kernels on sequences and strings share.

use mercer_kernels::string::{Definition, Strands, StringKernel, StringKernelBuilder};
use mercer_kernels::text::{TextKernel, TextKernelBuilder};

use super::keys::Key;
use super::{SequenceKernel, Word, keys};
use crate::encode::View;
use crate::{Alphabet, Result};

keys!(StringOptions { normalize: bool, strands: Strands, unknown: char, rbf: f64 });

impl Word for Strands {
    const WORDS: &[(&str, Self)] = &[("1", Self::One), ("2", Self::Two)];
}

impl Word for View {
    const WORDS: &[(&str, Self)] = &[("characters", Self::Characters), ("words", Self::Words)];
}

impl StringOptions {
    pub fn apply<D>(&mut self, builder: StringKernelBuilder<D>) -> StringKernelBuilder<D> {
        let unknown = self.unknown.get().map(|letter| u8::try_from(letter).unwrap_or(u8::MAX));
        let builder =
            self.normalize.get().into_iter().fold(builder, StringKernelBuilder::normalize);
        let builder = self.strands.get().into_iter().fold(builder, StringKernelBuilder::strands);
        let builder = unknown.into_iter().fold(builder, StringKernelBuilder::unknown);
        self.rbf.get().into_iter().fold(builder, StringKernelBuilder::rbf)
    }

    /// Notes the options whose defaults the kernel chose.
    pub fn record(&mut self, alphabet: &Alphabet, normalize: bool, strands: Strands) {
        self.normalize.set(normalize);
        if alphabet.is_nucleic() {
            self.strands.set(strands);
        }
    }

    /// Whether they are the defaults for DNA: both strands, normalised, and no more.
    pub fn are_those_of_dna(&self) -> bool {
        (self.normalize.peek(), self.strands.peek()) == (Some(&true), Some(&Strands::Two))
            && self.unknown.peek().is_none()
            && self.rbf.peek().is_none()
    }

    /// A kernel on words of one length, with these options.
    pub fn words(&mut self, alphabet: &Alphabet, words: impl Definition) -> Result<SequenceKernel> {
        let kernel = self.apply(StringKernel::builder(alphabet.clone(), words)).build()?;
        self.record(alphabet, kernel.is_normalized(), kernel.strands());
        Ok(SequenceKernel::Words(kernel.into()))
    }

    /// A kernel on documents as strings, with these options.
    pub fn text(&mut self, builder: TextKernelBuilder) -> Result<TextKernel> {
        let builder = builder.normalize(self.normalize.or(true));
        Ok(self.rbf.get().into_iter().fold(builder, TextKernelBuilder::rbf).build()?)
    }
}

impl Key<View> {
    /// What the key `unit` says that a kernel sees of a document.
    pub fn view(&self) -> View {
        self.peek().copied().unwrap_or(View::Characters)
    }

    /// Uses the key `unit`, and gives the default length of a substring in that unit.
    pub fn length(&mut self, of_words: usize) -> usize {
        if self.or(View::Characters) == View::Words { of_words } else { 5 }
    }
}
