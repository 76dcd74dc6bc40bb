//! Substitution matrices, and the similarity of letters that they give.

use mercer_gram::{Error, Result};
use nalgebra::DMatrix;

use super::Alphabet;

/// Each built-in matrix's name, and its rows: a letter, then its scores up to the diagonal.
fn built_in() -> impl Iterator<Item = (&'static str, std::str::Lines<'static>)> {
    let entries = include_str!("substitution.txt").split('>').skip(1);
    entries.map(|entry| entry.trim().lines()).filter_map(|mut lines| Some((lines.next()?, lines)))
}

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
    pub fn named(name: &str) -> Result<Self> {
        let Some((_, rows)) = built_in().find(|(own, _)| own.eq_ignore_ascii_case(name)) else {
            let names = Self::names().join(", ");
            return Err(Error::parameter("score", format!("{name:?} is not one of {names}")));
        };
        let letters: String = rows.clone().map(|row| &row[..1]).collect();
        let lower: Vec<Vec<f64>> =
            rows.map(|row| row[1..].split_whitespace().flat_map(str::parse).collect()).collect();
        let pairs = (0..lower.len()).flat_map(|a| (0..letters.len()).map(move |b| (a, b)));
        Self::new(&letters, pairs.map(|(a, b)| lower[a.max(b)][a.min(b)]).collect())
    }

    /// The matrices that [`named`](Self::named) knows.
    pub fn names() -> Vec<&'static str> {
        built_in().map(|(name, _)| name).collect()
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
