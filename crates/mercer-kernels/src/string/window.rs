//! Sliding-window kernels.

use mercer_gram::{Error, Result, check_positive};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::comparison::{Comparison, Similarity, check_length};
use super::markers::Marker;
use super::{Alphabet, Substitution};
use crate::kernel::check_range;

/// Slides a window of length `k` over both sequences and sums the [`Score`] of the two windows.
///
/// `K(x,y) = Σᵢ Σⱼ s(xᵢ, yⱼ)`, for `k` from 1 to 64. While a table of all words has at most 2²⁵ entries
/// (DNA `k ≤ 12`, protein `k ≤ 5`), a product with the Gram matrix takes `k` passes over it and a step
/// for each word. Longer windows are compared pair by pair.
///
/// ```
/// # use mercer_kernels::{gram_array, string::*};
/// let window = Window::new(3, Score::transitions(0.5, 0.25));
/// let kernel = StringKernel::builder(Alphabet::rna(), window).build()?;
/// let sequences: Sequences = ["AAA", "AGC"].into_iter().collect();
/// let gram = gram_array(&kernel, &sequences)?;
/// assert_eq!(gram[[0, 1]], 1.0 * 0.5 * 0.25);
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Window {
    k: usize,
    score: Score,
    shift: Option<usize>,
}

impl Window {
    /// Every window of one sequence against every window of the other.
    pub fn new(k: usize, score: Score) -> Self {
        Self { k, score, shift: None }
    }

    /// Weighs the windows at `i` and `j` by `max(0, 1 − |i − j|/(shift + 1))`.
    ///
    /// The kernel is then positional: sequences must be equally long, and gaps keep their place.
    #[must_use]
    pub fn aligned(self, shift: usize) -> Self {
        Self { shift: Some(shift), ..self }
    }

    pub(super) fn define(&self, alphabet: &Alphabet) -> Result<Comparison> {
        let k = self.k;
        check_length("k", k)?;
        let similarity = match &self.score.0 {
            &ScoreKind::Matches { power } => {
                check_positive("power", power)?;
                let profile = (0..k).map(|h| ((k - h) as f64 / k as f64).powf(power));
                Similarity::hamming(profile.collect())
            }
            ScoreKind::Substitution { matrix, beta } => {
                check_positive("beta", *beta)?;
                Similarity::Product(letter_similarity(matrix, alphabet, *beta)?)
            }
            &ScoreKind::Transitions { transition, transversion } => {
                Similarity::Product(transitions(alphabet, transition, transversion)?)
            }
            ScoreKind::Markers(markers) if markers.is_empty() => {
                return Err(Error::parameter("markers", "must name at least one marker"));
            }
            ScoreKind::Markers(markers) => {
                let markers = markers.iter().map(|marker| Marker::parse(marker, alphabet, k));
                Similarity::Markers(markers.collect::<Result<_>>()?)
            }
        };
        Ok(Comparison { shift: self.shift, ..Comparison::new(alphabet.size(), k, similarity) })
    }
}

/// The similarity `s(u,v)` of two windows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Score(ScoreKind);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ScoreKind {
    Matches { power: f64 },
    Substitution { matrix: Substitution, beta: f64 },
    Transitions { transition: f64, transversion: f64 },
    Markers(Vec<String>),
}

impl Score {
    /// `(matching positions / k)^power`. A whole `power` gives a positive semidefinite kernel.
    pub fn matches(power: f64) -> Self {
        Self(ScoreKind::Matches { power })
    }

    /// `Πₜ S(uₜ, vₜ)`, with `S(a,b) = exp(β·(B(a,b) − (B(a,a) + B(b,b))/2))` for the matrix `B` and a
    /// positive `beta`. Negative eigenvalues of `S` are set to zero.
    pub fn substitution(matrix: Substitution, beta: f64) -> Self {
        Self(ScoreKind::Substitution { matrix, beta })
    }

    /// The same product for bases, where `S` is 1 for a match, `transition` between A and G or C and
    /// T, and `transversion` otherwise. `S` must be positive semidefinite: `transition ≤ 1` and
    /// `transversion ≤ (1 + transition)/2`.
    pub fn transitions(transition: f64, transversion: f64) -> Self {
        Self(ScoreKind::Transitions { transition, transversion })
    }

    /// `Σ_marker count in u × count in v`. Markers may hold IUPAC codes. Such a kernel is not
    /// normalised by default, since one marker would then give only 0 or 1.
    pub fn markers(markers: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(ScoreKind::Markers(markers.into_iter().map(Into::into).collect()))
    }
}

fn transitions(alphabet: &Alphabet, transition: f64, transversion: f64) -> Result<Vec<f64>> {
    if !alphabet.is_nucleic() {
        let reason = format!("\"transitions\" needs DNA or RNA, but the alphabet is {alphabet}");
        return Err(Error::parameter("score", reason));
    }
    check_range("transition", transition, 0.0..=1.0)?;
    check_range("transversion", transversion, 0.0..=(1.0 + transition) / 2.0)?;
    // In the order ACGT, a transition flips only the high bit of a code.
    let by_difference = [1.0, transversion, transition, transversion];
    Ok((0..16).map(|at| by_difference[(at / 4) ^ (at % 4)]).collect())
}

/// `S(a,b) = exp(β·(B(a,b) − (B(a,a) + B(b,b))/2))`, with negative eigenvalues set to zero.
fn letter_similarity(table: &Substitution, alphabet: &Alphabet, beta: f64) -> Result<Vec<f64>> {
    let (scores, size) = (table.among(alphabet)?, alphabet.size());
    let score = |a: usize, b: usize| scores[a * size + b];
    let entry = |a, b| (beta * (score(a, b) - (score(a, a) + score(b, b)) / 2.0)).exp();
    let mut matrix = DMatrix::from_fn(size, size, entry);
    // A word multiplies up to 64 entries, and two self-kernels are multiplied again.
    if !matrix.iter().all(|entry| (0.0..=100.0).contains(entry)) {
        let reason = "scores a replacement far above keeping the letter: \
                      it must hold similarities, not distances";
        return Err(Error::parameter("matrix", reason));
    }
    let mut eigen = matrix.clone().symmetric_eigen();
    if eigen.eigenvalues.min() < 0.0 {
        eigen.eigenvalues.apply(|value| *value = value.max(0.0));
        let clipped = eigen.recompose();
        matrix = (&clipped + clipped.transpose()) / 2.0;
    }
    Ok(matrix.as_slice().to_vec())
}
