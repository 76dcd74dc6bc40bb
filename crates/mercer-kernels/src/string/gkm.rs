//! The gapped k-mer kernel.

use mercer_gram::{Error, Result};
use serde::{Deserialize, Serialize};

use super::Alphabet;
use super::centre::Centre;
use super::comparison::{Comparison, Similarity, check_length};
use super::counting::{binomial, krawtchouk, self_convolution};

/// The gapped k-mer kernel of gkm-SVM and LS-GKM: words of length `l`, of which `k` letters inform.
///
/// Two words at Hamming distance `h ≤ d` add `c[h]`, which the [`Filter`] defines. `l` is from 1 to
/// 64, `k` from 1 to `l`, and `d` at most `l`. Cutting at `d` can leave the kernel indefinite. For
/// DNA with `l ≤ 13`, a product with the Gram matrix takes one transform of a table of `4^l` entries
/// and a step for each word. Ghandi, Lee, Mohammad-Noori and Beer, *Enhanced regulatory sequence
/// prediction using gapped k-mer features*, 2014.
///
/// ```
/// # use mercer_kernels::{gram_array, string::*};
/// let gkm = Gkm::new(4, 2).filter(Filter::None);
/// let kernel = StringKernel::builder(Alphabet::rna(), gkm).normalize(false).build()?;
/// let sequences: Sequences = ["ACGU", "ACGA"].into_iter().collect();
/// let gram = gram_array(&kernel, &sequences)?;
/// assert_eq!(gram[[0, 1]], 3.0); // AC.., A.G. and .CG.
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gkm {
    l: usize,
    k: usize,
    d: usize,
    filter: Filter,
    centre: Option<(f64, usize)>,
}

/// How [`Gkm`] weighs two words by their distance `h`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Filter {
    /// The number of gapped k-mers that they share, `C(l − h, k)`. LS-GKM's `-t 0`.
    None,
    /// The filter `g[h]` that estimates counts of whole words from those of gapped k-mers. Strongly
    /// indefinite. LS-GKM's `-t 1`.
    Full,
    /// The inner product of such estimates, with `g` cut off at its first entry that is not
    /// positive. LS-GKM's `-t 2`, and its default.
    #[default]
    Truncated,
}

impl Gkm {
    /// Words of length `l` with `k` informative letters, `d = min(3, l − k)` and the truncated filter.
    pub fn new(l: usize, k: usize) -> Self {
        Self { l, k, d: l.saturating_sub(k).min(3), filter: Filter::default(), centre: None }
    }

    /// Leaves out pairs of words that differ in more than `d` places.
    #[must_use]
    pub fn max_mismatches(self, d: usize) -> Self {
        Self { d, ..self }
    }

    /// Chooses the filter.
    #[must_use]
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// Weighs word `i` of `n`, from 0, by `min(peak, ⌊peak·2^(−|⌊n/2⌋ − i| / half_life)⌋ + 1)` on either
    /// strand, for sequences that are centred on a summit. `half_life` is in letters, above 0 and at
    /// most 100,000, and `peak` is from 1 to 255. LS-GKM's `-t 4` has 50 and 50 (`-H` and `-M`).
    #[must_use]
    pub fn centre_weighted(self, half_life: f64, peak: usize) -> Self {
        Self { centre: Some((half_life, peak)), ..self }
    }

    fn profile(&self, letters: usize) -> Vec<f64> {
        let Self { l, k, d, filter, .. } = *self;
        let words = (letters as f64).powi(l as i32);
        let g = |h| (0..=k).map(|n| krawtchouk(letters, l, n, h)).sum::<f64>() / words;
        match filter {
            Filter::None => (0..=d).map(|h| binomial(l - h, k)).collect(),
            Filter::Full => (0..=d).map(g).collect(),
            Filter::Truncated => {
                let positive: Vec<f64> = (0..=l).map(g).take_while(|&g| g > 0.0).collect();
                self_convolution(letters, l, &positive, d)
            }
        }
    }

    pub(super) fn define(&self, alphabet: &Alphabet) -> Result<Comparison> {
        let Self { l, k, d, .. } = *self;
        check_length("l", l)?;
        if !(1..=l).contains(&k) {
            return Err(Error::parameter("k", format!("must be from 1 to l = {l}, not {k}")));
        }
        if d > l {
            return Err(Error::parameter("d", format!("must be at most l = {l}, not {d}")));
        }
        let centre =
            self.centre.map(|(half_life, peak)| Centre::new(half_life, peak)).transpose()?;
        let similarity = Similarity::hamming(self.profile(alphabet.size()));
        Ok(Comparison { centre, ..Comparison::new(alphabet.size(), l, similarity) })
    }
}

impl Default for Gkm {
    /// LS-GKM's defaults: `l = 11`, `k = 7`, `d = 3`, truncated.
    fn default() -> Self {
        Self::new(11, 7)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn default_profiles_are_the_published_ones() {
        let cases = [
            (Filter::None, [330.0, 120.0, 36.0, 8.0]),
            (Filter::Full, [0.286695480347, 0.0625705718994, 0.00417137145996, -0.00231742858887]),
            (
                Filter::Truncated,
                [0.220004990118, 0.0604118795309, 0.013319240119, 0.00177483466541],
            ),
        ];
        for (filter, expected) in cases {
            let profile = Gkm::default().filter(filter).profile(4);
            assert_eq!(profile.len(), 4);
            assert!(
                profile.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-11),
                "{profile:?}"
            );
        }
    }
}
