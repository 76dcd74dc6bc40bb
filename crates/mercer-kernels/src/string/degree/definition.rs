//! The weighted degree kernel's parameters, and the weights of its words.

use serde::{Deserialize, Serialize};

/// Counts the words of up to `d` letters that two sequences hold at the same place.
///
/// `K(x,y) = Σₖ βₖ Σᵢ [x and y share the word of length k at i]`, with `βₖ = 2(d − k + 1)/(d(d + 1))`
/// and `d` from 1 to 64. The kernel is positional: sequences must be equally long, and gaps keep
/// their place. A product with the Gram matrix takes two steps for each letter, and a few for each
/// word that several sequences share. Rätsch and Sonnenburg, *Accurate splice site detection for
/// Caenorhabditis elegans*, 2004; the shifts are from Rätsch, Sonnenburg and Schölkopf, *RASE*, 2005.
///
/// ```
/// # use mercer_kernels::{gram_array, string::*};
/// let kernel = DegreeKernel::builder(Alphabet::dna(), Degree::new(2)).normalize(false).build()?;
/// let sequences: Sequences = ["ACGT", "ACTT"].into_iter().collect();
/// let gram = gram_array(&kernel, &sequences)?;
/// let (letters, pairs) = (3.0, 1.0); // A, C and T; AC
/// assert!((gram[[0, 1]] - (letters * 2.0 / 3.0 + pairs / 3.0)).abs() < 1e-12);
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Degree {
    pub(super) d: usize,
    pub(super) shift: usize,
}

impl Degree {
    /// Words of 1 to `d` letters, with no shift.
    pub fn new(d: usize) -> Self {
        Self { d, shift: 0 }
    }

    /// Also counts words that are displaced by `s ≤ shift`, in either direction, as `1/(2(s + 1))`.
    /// There is then no explicit feature map.
    #[must_use]
    pub fn shift(self, shift: usize) -> Self {
        Self { shift, ..self }
    }

    /// `βₖ`.
    pub(super) fn beta(self, k: usize) -> f64 {
        (2 * (self.d + 1 - k)) as f64 / (self.d * (self.d + 1)) as f64
    }

    /// The same kernel, with no shift that sequences of this length cannot have.
    pub(super) fn within(self, length: usize) -> Self {
        self.shift(self.shift.min(length.saturating_sub(1)))
    }
}

/// The weight of a match that is displaced so far.
pub fn displaced(distance: usize) -> f64 {
    if distance == 0 { 1.0 } else { 0.5 / (distance + 1) as f64 }
}
