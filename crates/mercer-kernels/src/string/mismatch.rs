//! The mismatch kernel.

use mercer_gram::{Error, Result};
use serde::{Deserialize, Serialize};

use super::Alphabet;
use super::comparison::{Comparison, Similarity, check_length};
use super::counting::self_convolution;

/// The spectrum kernel, where each word also counts for all words within `m` mismatches of it.
///
/// Two words add the number of words that lie within `m` mismatches of both. `k` is from 1 to 64,
/// and `m` is less than `k`. A product with the Gram matrix takes `Σ_{j ≤ 2m} C(k, j)` steps for each
/// different word, or one transform for DNA. Leslie, Eskin, Cohen, Weston and Noble, *Mismatch
/// string kernels for discriminative protein classification*, 2004.
///
/// ```
/// # use mercer_gram::{Matrix, Silent};
/// # use mercer_kernels::{Kernel, string::*};
/// let mismatch = Mismatch::new(5).mismatches(1);
/// let kernel = StringKernel::builder(Alphabet::protein(), mismatch).normalize(false).build()?;
/// let sequences: Sequences = ["MKVLA", "MKVLG"].into_iter().collect();
/// let gram = Matrix::from_gram(&kernel.gram(&sequences, &Silent)?)?;
/// assert_eq!(gram.entries()[..2], [1.0 + 5.0 * 19.0, 20.0]); // they share MKVL and any letter
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Mismatch {
    k: usize,
    m: usize,
}

impl Mismatch {
    /// Words of length `k`, with one mismatch.
    pub fn new(k: usize) -> Self {
        Self { k, m: 1 }
    }

    /// Allows `m` mismatches.
    #[must_use]
    pub fn mismatches(self, m: usize) -> Self {
        Self { m, ..self }
    }

    /// The comparison over an alphabet of two or more `letters`.
    pub(crate) fn over(self, letters: usize) -> Result<Comparison> {
        let Self { k, m } = self;
        check_length("k", k)?;
        if m >= k {
            return Err(Error::parameter("m", format!("must be less than k = {k}, not {m}")));
        }
        let profile = self_convolution(letters, k, &vec![1.0; m + 1], 2 * m);
        if !profile[0].is_finite() {
            return Err(Error::parameter("m", format!("of {m} overflows over {letters} letters")));
        }
        let comparison = Comparison::new(letters, k, Similarity::hamming(profile));
        Ok(Comparison { radius: Some(m), ..comparison })
    }

    pub(super) fn define(&self, alphabet: &Alphabet) -> Result<Comparison> {
        self.over(alphabet.size())
    }
}
