//! A kernel on words as numbers: the word length, the similarity `W` and the strands.

use mercer_gram::Result;

use super::centre::Centre;
use super::markers::Marker;
use crate::kernel::check_range;

/// The longest word. Match counts are kept in bytes, and no use calls for more.
const MAX_LENGTH: usize = 64;

/// `K(x,y) = Σᵤ Σᵥ W[u][v]`, before normalising.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The size of the alphabet.
    pub(super) letters: usize,
    /// The length of a word.
    pub(crate) length: usize,
    pub(super) similarity: Similarity,
    /// `None` compares all pairs of words; `Some` only those that start at most so far apart.
    pub(super) shift: Option<usize>,
    /// The feature map counts the words within this many mismatches, if it is of that kind.
    pub(super) radius: Option<usize>,
    /// Weighs each word by its place. Only with a Hamming profile over all pairs of words.
    pub(super) centre: Option<Centre>,
    /// How many strands of `x` meet how many of `y`: see [`Comparison::on_both_strands`].
    pub(super) left_strands: usize,
    pub(super) right_strands: usize,
}

/// `W`, the similarity of two words.
#[derive(Clone, Debug)]
pub(super) enum Similarity {
    /// A profile by Hamming distance, whose last entry is not zero.
    Hamming(Vec<f64>),
    /// The product, over positions, of the entries of a symmetric matrix of letters.
    Product(Vec<f64>),
    /// The sum, over markers, of the count in one word times the count in the other.
    Markers(Vec<Marker>),
}

impl Similarity {
    pub fn hamming(mut profile: Vec<f64>) -> Self {
        profile.truncate(profile.iter().rposition(|&c| c != 0.0).map_or(1, |last| last + 1));
        Self::Hamming(profile)
    }

    /// Whether taking the reverse complement of both words leaves it as it is.
    fn ignores_strand(&self) -> bool {
        match self {
            Self::Hamming(_) => true,
            Self::Product(matrix) => matrix.iter().eq(matrix.iter().rev()),
            Self::Markers(_) => false,
        }
    }
}

impl Comparison {
    pub(super) fn new(letters: usize, length: usize, similarity: Similarity) -> Self {
        let (shift, radius, centre) = (None, None, None);
        let (left_strands, right_strands) = (1, 1);
        Self { letters, length, similarity, shift, radius, centre, left_strands, right_strands }
    }

    /// The feature map `(φ(x) + φ(x̄))/√2` gives half the sum over four pairs of strands. Where `W`
    /// ignores the strand they are equal two by two, and `x` against `y` and `ȳ` is enough.
    pub(super) fn on_both_strands(self) -> Self {
        let left_strands = if self.similarity.ignores_strand() { 1 } else { 2 };
        Self { left_strands, right_strands: 2, ..self }
    }

    /// The profile, for the routes that are planned only for kernels that have one.
    pub(crate) fn profile(&self) -> &[f64] {
        match &self.similarity {
            Similarity::Hamming(profile) => profile,
            _ => unreachable!("this route needs a Hamming profile"),
        }
    }

    /// The weight of each valid word on one strand (0 or 1) of a sequence, unless all weigh 1.
    pub(super) fn word_weights(&self, codes: &[u8], strand: usize) -> Option<Vec<u8>> {
        self.centre.as_ref().map(|centre| centre.weights(codes, self.length, strand))
    }

    /// Whether a word counts the same wherever it lies.
    pub(super) fn ignores_place(&self) -> bool {
        self.shift.is_none() && self.centre.is_none()
    }

    /// What the sum over pairs of strands is multiplied by.
    pub(super) fn factor(&self) -> f64 {
        1.0 / self.left_strands as f64
    }
}

/// The weight of two words that start `distance` apart, where up to `shift` is allowed.
pub(super) fn shift_weight(distance: usize, shift: usize) -> f64 {
    1.0 - distance as f64 / (shift as f64 + 1.0)
}

pub(super) fn check_length(name: &'static str, length: usize) -> Result<()> {
    check_range(name, length, 1..=MAX_LENGTH).map(drop)
}
