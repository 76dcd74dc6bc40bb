//! The spectrum kernel.

use mercer_gram::Result;
use serde::{Deserialize, Serialize};

use super::comparison::Comparison;
use super::{Alphabet, Mismatch};

/// Counts the words of length `k` that two sequences share.
///
/// `K(x,y) = Σ_w count(w in x)·count(w in y)`, for `k` from 1 to 64. A product with the Gram matrix
/// takes time and memory in proportion to the total length. Leslie, Eskin and Noble, *The spectrum
/// kernel*, 2002.
///
/// ```
/// # use mercer_kernels::{gram_array, string::*};
/// let kernel = StringKernel::builder(Alphabet::rna(), Spectrum::new(2)).normalize(false).build()?;
/// let sequences: Sequences = ["AAAC", "AAC"].into_iter().collect();
/// let gram = gram_array(&kernel, &sequences)?;
/// assert_eq!(gram[[0, 1]], 2.0 + 1.0); // AA and AC
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Spectrum {
    k: usize,
}

impl Spectrum {
    /// Words of length `k`.
    pub fn new(k: usize) -> Self {
        Self { k }
    }

    pub(super) fn define(&self, alphabet: &Alphabet) -> Result<Comparison> {
        Mismatch::new(self.k).mismatches(0).define(alphabet)
    }
}
