//! Substitution matrices, and the similarity of letters that they give.

use mercer_gram::{Error, Result};
use nalgebra::DMatrix;

use super::Alphabet;

#[cfg(feature = "matrices")]
type Lookup = fn(u8, u8) -> i32;

#[cfg(feature = "matrices")]
const NAMED: [(&str, Lookup); 7] = [
    ("blosum30", bio::scores::blosum30::blosum30),
    ("blosum45", bio::scores::blosum45::blosum45),
    ("blosum62", bio::scores::blosum62::blosum62),
    ("pam40", bio::scores::pam40::pam40),
    ("pam120", bio::scores::pam120::pam120),
    ("pam200", bio::scores::pam200::pam200),
    ("pam250", bio::scores::pam250::pam250),
];

/// A symmetric table of scores for replacing one letter by another, such as BLOSUM62.
#[derive(Clone, Debug, PartialEq)]
pub struct Substitution {
    letters: String,
    scores: Vec<f64>,
}

impl Substitution {
    /// A table with a row and a column for each of `letters`, given row by row.
    pub fn new(letters: &str, scores: Vec<f64>) -> Result<Self> {
        let refuse = |reason: String| Err(Error::parameter("matrix", reason));
        Alphabet::from_letters(letters)?;
        let (letters, size) = (letters.to_ascii_uppercase(), letters.len());
        if scores.len() != size * size {
            return refuse(format!("has {size} letters, but {} scores", scores.len()));
        }
        for (i, a) in letters.chars().enumerate() {
            for (j, b) in letters.chars().enumerate() {
                let (ab, ba) = (scores[i * size + j], scores[j * size + i]);
                if !ab.is_finite() || ab != ba {
                    return refuse(format!(
                        "must be finite and symmetric, but scores {a}{b} as {ab} and {b}{a} as {ba}"
                    ));
                }
            }
        }
        Ok(Self { letters, scores })
    }

    /// One of the protein matrices in [`names`](Self::names), in any letter case.
    #[cfg(feature = "matrices")]
    pub fn named(name: &str) -> Result<Self> {
        const LETTERS: &str = "ACDEFGHIKLMNPQRSTVWYBZX";
        let Some((_, score)) = NAMED.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)) else {
            let names = Self::names().join(", ");
            return Err(Error::parameter("score", format!("{name:?} is not one of {names}")));
        };
        let row = |a| LETTERS.bytes().map(move |b| f64::from(score(a, b)));
        Self::new(LETTERS, LETTERS.bytes().flat_map(row).collect())
    }

    /// The matrices that [`named`](Self::named) knows.
    #[cfg(feature = "matrices")]
    pub fn names() -> &'static [&'static str] {
        static NAMES: std::sync::LazyLock<[&str; NAMED.len()]> =
            std::sync::LazyLock::new(|| NAMED.map(|(name, _)| name));
        &*NAMES
    }

    /// The letters of the rows and columns, in upper case.
    pub fn letters(&self) -> &str {
        &self.letters
    }

    /// The scores, row by row.
    pub fn scores(&self) -> &[f64] {
        &self.scores
    }

    /// `S(a,b) = exp(β·(B(a,b) − (B(a,a) + B(b,b))/2))`, with negative eigenvalues set to zero.
    pub(super) fn similarity(&self, alphabet: &Alphabet, beta: f64) -> Result<Vec<f64>> {
        let find = |(code, letter): (u8, char)| {
            let row = self.letters.bytes().position(|own| alphabet.code(own) == Some(code));
            row.ok_or_else(|| Error::parameter("matrix", format!("has no row for {letter}")))
        };
        let rows = (0..).zip(alphabet.letters().chars()).map(find).collect::<Result<Vec<_>>>()?;
        let score = |a: usize, b: usize| self.scores[rows[a] * self.letters.len() + rows[b]];
        let entry = |a, b| (beta * (score(a, b) - (score(a, a) + score(b, b)) / 2.0)).exp();
        let mut matrix = DMatrix::from_fn(rows.len(), rows.len(), entry);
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
}
