//! Substitution matrices.

use bio::scores;
use mercer_gram::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::Alphabet;

type Scores = fn(u8, u8) -> i32;

/// BLOSUM (Henikoff and Henikoff 1992) and PAM (Dayhoff, Schwartz and Orcutt 1978).
const BUILT_IN: [(&str, Scores); 7] = [
    ("blosum30", scores::blosum30),
    ("blosum45", scores::blosum45),
    ("blosum62", scores::blosum62),
    ("pam40", scores::pam40),
    ("pam120", scores::pam120),
    ("pam200", scores::pam200),
    ("pam250", scores::pam250),
];

/// A symmetric table of scores for replacing one letter by another, such as BLOSUM62.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "(String, Vec<f64>)", try_from = "(String, Vec<f64>)")]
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
        let Some((_, score)) = BUILT_IN.iter().find(|(own, _)| own.eq_ignore_ascii_case(name))
        else {
            let names = Self::names().join(", ");
            return Err(Error::parameter("score", format!("{name:?} is not one of {names}")));
        };
        let protein = Alphabet::protein();
        let row = |a| protein.letters().bytes().map(move |b| f64::from(score(a, b)));
        Self::new(protein.letters(), protein.letters().bytes().flat_map(row).collect())
    }

    /// One score for equal letters of an alphabet, and another for different ones.
    pub fn matches(alphabet: &Alphabet, equal: f64, different: f64) -> Result<Self> {
        let size = alphabet.size();
        let score = |at: usize| if at / size == at % size { equal } else { different };
        Self::new(alphabet.letters(), (0..size * size).map(score).collect())
    }

    /// The matrices that [`named`](Self::named) knows.
    pub fn names() -> Vec<&'static str> {
        BUILT_IN.map(|(name, _)| name).into()
    }

    /// The letters of the rows and columns, in upper case.
    pub fn letters(&self) -> &str {
        &self.letters
    }

    /// The scores, row by row.
    pub fn scores(&self) -> &[f64] {
        &self.scores
    }

    /// The scores among the letters of an alphabet, row by row in the order of their codes.
    pub fn among(&self, alphabet: &Alphabet) -> Result<Vec<f64>> {
        let find = |(code, letter): (u8, char)| {
            let row = self.letters.bytes().position(|own| alphabet.code(own) == Some(code));
            row.ok_or_else(|| Error::parameter("matrix", format!("has no row for {letter}")))
        };
        let rows = (0..).zip(alphabet.letters().chars()).map(find).collect::<Result<Vec<_>>>()?;
        let row = |&a: &usize| rows.iter().map(move |b| self.scores[a * self.letters.len() + b]);
        Ok(rows.iter().flat_map(row).collect())
    }
}

impl From<Substitution> for (String, Vec<f64>) {
    fn from(matrix: Substitution) -> Self {
        (matrix.letters, matrix.scores)
    }
}

impl TryFrom<(String, Vec<f64>)> for Substitution {
    type Error = Error;

    fn try_from((letters, scores): (String, Vec<f64>)) -> Result<Self> {
        Self::new(&letters, scores)
    }
}
