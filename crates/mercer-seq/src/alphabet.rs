//! Which letters count, and how a sequence becomes small integers.

use std::fmt;
use std::str::FromStr;

use mercer_gram::{Error, Result};

use bio::alphabets::{dna, protein, rna};
use serde::{Deserialize, Serialize};

use crate::Sequences;

/// The code of a letter outside the alphabet. No word holds it.
pub const UNKNOWN: u8 = u8::MAX;
/// The gaps of an alignment.
pub const GAPS: &[u8] = b"-.";
/// The letters that stand for any base and any residue. They say nothing about the alphabet.
const WILDCARDS: &[u8] = b"NnXx";
/// The share of letters that an alphabet must hold to be detected. Proteins hold about 25% of
/// A, C, G and T.
const DETECTION_SHARE: f64 = 0.9;
/// The share of bases that is enough where all other letters could be IUPAC codes.
const AMBIGUOUS_SHARE: f64 = 0.6;

/// The letters that words are made of. Case is ignored, and in DNA and RNA, U is T.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Alphabet {
    kind: Kind,
    letters: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Dna,
    Rna,
    Protein,
    Given,
}

impl Alphabet {
    /// `ACGT`, read on both strands unless a kernel says otherwise.
    pub fn dna() -> Self {
        Self::standard(Kind::Dna, &dna::alphabet())
    }

    /// `ACGU`, read on one strand unless a kernel says otherwise.
    pub fn rna() -> Self {
        Self::standard(Kind::Rna, &rna::alphabet())
    }

    /// The twenty standard amino acids.
    pub fn protein() -> Self {
        Self::standard(Kind::Protein, &protein::alphabet())
    }

    fn standard(kind: Kind, alphabet: &bio::alphabets::Alphabet) -> Self {
        let letters = alphabet.symbols.iter().map(|letter| char::from(letter as u8));
        Self { kind, letters: letters.filter(char::is_ascii_uppercase).collect() }
    }

    /// Two or more different printable ASCII characters, in any order. They have no complement.
    pub fn from_letters(letters: &str) -> Result<Self> {
        let refuse = |reason: String| Err(Error::parameter("alphabet", reason));
        if let Some(bad) = letters.chars().find(|c| !c.is_ascii_graphic()) {
            return refuse(format!("must be printable ASCII letters, but holds {bad:?}"));
        }
        let mut sorted: Vec<char> = letters.to_ascii_uppercase().chars().collect();
        sorted.sort_unstable();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            let twice = pair[0];
            return refuse(format!(
                "must be dna, rna, protein or a list of different letters, \
                 but {letters:?} holds {twice} twice"
            ));
        }
        if sorted.len() < 2 {
            return refuse(format!("must have at least two letters, not {letters:?}"));
        }
        Ok(Self { kind: Kind::Given, letters: sorted.into_iter().collect() })
    }

    /// DNA or RNA (more U than T) if it holds nine letters in ten, or six where the rest are IUPAC
    /// codes; else protein if that holds nine in ten.
    pub fn detect(sequences: &Sequences) -> Option<Self> {
        let counts = sequences.histogram();
        let count = |letters: &[u8]| letters.iter().map(|&c| counts[usize::from(c)]).sum::<u64>();
        if count(GAPS) == sequences.total_letters() as u64 {
            return None;
        }
        let nucleic = if count(b"Uu") > count(b"Tt") { Self::rna() } else { Self::dna() };
        let bases = nucleic.share(&counts);
        let only_iupac = count(b"EFIJLOPQZefijlopqz*") == 0;
        if bases >= DETECTION_SHARE || (only_iupac && bases >= AMBIGUOUS_SHARE) {
            return Some(nucleic);
        }
        Some(Self::protein()).filter(|protein| protein.share(&counts) >= DETECTION_SHARE)
    }

    /// The share of the letters that are in this alphabet, or 1 if there are none. Gaps do not
    /// count, nor do N and X unless they are in it.
    pub fn coverage(&self, sequences: &Sequences) -> f64 {
        self.share(&sequences.histogram())
    }

    /// The letters, in upper case and in the order of their codes.
    pub fn letters(&self) -> &str {
        &self.letters
    }

    /// Whether it is DNA or RNA, so that a sequence has a reverse complement.
    pub fn is_nucleic(&self) -> bool {
        matches!(self.kind, Kind::Dna | Kind::Rna)
    }

    /// Whether it is the twenty standard amino acids.
    pub fn is_protein(&self) -> bool {
        self.kind == Kind::Protein
    }

    /// The number of letters.
    pub fn size(&self) -> usize {
        self.letters.len()
    }

    /// A letter's place in the alphabet. For bases, the complement of code `c` is `3 − c`.
    pub fn code(&self, letter: u8) -> Option<u8> {
        match letter.to_ascii_uppercase() {
            b'T' | b'U' if self.is_nucleic() => Some(3),
            upper => self.letters.bytes().position(|own| own == upper).map(|at| at as u8),
        }
    }

    /// The [`code`](Self::code) of every byte, or else [`UNKNOWN`].
    pub fn codes(&self) -> [u8; 256] {
        std::array::from_fn(|letter| self.code(letter as u8).unwrap_or(UNKNOWN))
    }

    fn share(&self, counts: &[u64; 256]) -> f64 {
        let (mut inside, mut outside) = (0, 0);
        for (letter, count) in (0..=u8::MAX).zip(counts) {
            if self.code(letter).is_some() {
                inside += count;
            } else if !GAPS.contains(&letter) && !WILDCARDS.contains(&letter) {
                outside += count;
            }
        }
        if outside == 0 { 1.0 } else { inside as f64 / (inside + outside) as f64 }
    }
}

impl FromStr for Alphabet {
    type Err = Error;

    /// Reads `dna`, `rna`, `protein`, or else a list of letters.
    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "dna" => Ok(Self::dna()),
            "rna" => Ok(Self::rna()),
            "protein" => Ok(Self::protein()),
            _ => Self::from_letters(text),
        }
    }
}

impl fmt::Display for Alphabet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            Kind::Dna => "dna",
            Kind::Rna => "rna",
            Kind::Protein => "protein",
            Kind::Given => &self.letters,
        })
    }
}

impl From<Alphabet> for String {
    fn from(alphabet: Alphabet) -> Self {
        alphabet.to_string()
    }
}

impl TryFrom<String> for Alphabet {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}
