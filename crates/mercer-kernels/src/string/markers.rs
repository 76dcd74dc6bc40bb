//! Short patterns that a window kernel counts.

use mercer_gram::{Error, Result};

use super::Alphabet;
use super::words::runs;

/// The IUPAC codes for sets of bases and of amino acids.
const BASE_SETS: [(char, &str); 11] = [
    ('R', "AG"),
    ('Y', "CT"),
    ('S', "CG"),
    ('W', "AT"),
    ('K', "GT"),
    ('M', "AC"),
    ('B', "CGT"),
    ('D', "AGT"),
    ('H', "ACT"),
    ('V', "ACG"),
    ('N', "ACGT"),
];
const RESIDUE_SETS: [(char, &str); 4] =
    [('B', "DN"), ('Z', "EQ"), ('J', "IL"), ('X', "ACDEFGHIKLMNPQRSTVWY")];

/// A pattern: for each of its positions, the set of codes that match.
#[derive(Clone, Debug)]
pub(super) struct Marker {
    pub name: String,
    sets: Vec<u128>,
}

impl Marker {
    /// Reads a marker that must fit in a window of length `k`.
    pub fn parse(text: &str, alphabet: &Alphabet, k: usize) -> Result<Self> {
        let refuse = |reason: String| Error::parameter("markers", reason);
        let name = text.to_ascii_uppercase();
        let ambiguous: &[_] = match alphabet {
            nucleic if nucleic.is_nucleic() => &BASE_SETS,
            protein if protein.is_protein() => &RESIDUE_SETS,
            _ => &[],
        };
        let set = |letter: char| {
            let own = letter.to_string();
            let set = ambiguous.iter().find(|(code, _)| *code == letter).map_or(&*own, |set| set.1);
            let bits = set.bytes().try_fold(0, |bits, c| Some(bits | 1 << alphabet.code(c)?));
            bits.ok_or_else(|| {
                refuse(format!("hold {letter}, which the alphabet {alphabet} lacks"))
            })
        };
        let sets = name.chars().map(set).collect::<Result<Vec<u128>>>()?;
        if !(1..=k).contains(&sets.len()) {
            let reason = format!("must have 1 to k = {k} letters, but {name:?} has {}", sets.len());
            return Err(refuse(reason));
        }
        Ok(Self { name, sets })
    }

    /// How often it occurs in a window that holds no unknown letter.
    pub fn count(&self, window: &[u8]) -> usize {
        window.windows(self.sets.len()).filter(|codes| self.starts(codes)).count()
    }

    fn starts(&self, codes: &[u8]) -> bool {
        self.sets.iter().zip(codes).all(|(set, &code)| set >> code & 1 == 1)
    }
}

/// Visits a window's position and a marker's number, once for each occurrence in each window.
pub(super) fn for_each_occurrence(
    markers: &[Marker],
    codes: &[u8],
    k: usize,
    mut visit: impl FnMut(usize, usize),
) {
    for (start, run) in runs(codes, k) {
        for (number, marker) in markers.iter().enumerate() {
            let size = marker.sets.len();
            for at in (0..=run.len() - size).filter(|&at| marker.starts(&run[at..])) {
                for window in (at + size).saturating_sub(k)..=at.min(run.len() - k) {
                    visit(start + window, number);
                }
            }
        }
    }
}
