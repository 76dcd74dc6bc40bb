//! `composition`: what a sequence is made of, and how much it repeats itself.

use mercer_kernels::{KernelSum, string};
use mercer_seq::Sequences;

use crate::kernel::{NamedKernel, SequenceKernel, keys};
use crate::{Alphabet, Result};

keys!(Composition { gamma: f64 });

impl NamedKernel for Composition {
    fn usual_landmarks(&self) -> Option<usize> {
        Some(100)
    }

    fn fit_to_landmarks(&mut self, alphabet: &Alphabet, x: &Sequences) -> Result<SequenceKernel> {
        let gamma = self.gamma.or(0.25);
        let kernel = string::Composition::new(alphabet.clone(), x, gamma)?;
        // Two sequences have a kernel of about exp(−2γ). The factor gives the rest the spread that a
        // normalised kernel on words has, so that the weights of a sum can be compared.
        let kernel = KernelSum::new([(-(-2.0 * gamma).exp_m1().recip(), Box::new(kernel) as _)])?;
        Ok(SequenceKernel::Other(Box::new(kernel)))
    }

    fn subject(&self) -> &'static str {
        "composition"
    }
}
