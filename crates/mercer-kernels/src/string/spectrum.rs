//! The spectrum kernel.

use mercer_gram::Result;

use super::definition::{Comparison, Define};
use super::{Alphabet, Mismatch};

/// Counts the words of length `k` that two sequences share.
///
/// `K(x,y) = Σ_w count(w in x)·count(w in y)`, for `k` from 1 to 64. A product with the Gram matrix
/// takes time and memory in proportion to the total length. Leslie, Eskin and Noble, *The spectrum
/// kernel*, 2002.
///
/// ```
/// # use mercer_gram::{Matrix, Silent};
/// # use mercer_kernels::{Kernel, string::*};
/// let kernel = StringKernel::builder(Alphabet::rna(), Spectrum::new(2)).normalize(false).build()?;
/// let sequences: Sequences = ["AAAC", "AAC"].into_iter().collect();
/// let gram = Matrix::from_gram(&kernel.gram(&sequences, &Silent)?)?;
/// assert_eq!(gram.entries()[1], 2.0 + 1.0); // AA and AC
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Spectrum {
    k: usize,
}

impl Spectrum {
    /// Words of length `k`.
    pub fn new(k: usize) -> Self {
        Self { k }
    }
}

impl Define for Spectrum {
    fn define(&self, alphabet: &Alphabet) -> Result<Comparison> {
        Mismatch::new(self.k).mismatches(0).define(alphabet)
    }
}
