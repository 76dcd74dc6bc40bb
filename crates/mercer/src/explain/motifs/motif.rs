//! A model's motifs, and what can be asked of them.

use super::align::Group;
use super::database::{Match, MotifDatabase};
use super::enrichment::Enrichment;
use super::scanner::MotifScanner;
use crate::{Alphabet, Result};

/// A name joins at most so many matches, whose p-values are within this factor of the best.
const MOST_NAMES: usize = 3;
const AS_GOOD: f64 = 10.0;
/// The longest unit of a simple repeat.
const LONGEST_UNIT: usize = 6;
/// The least autocorrelation of a simple repeat. Four exact copies of a unit have three quarters,
/// and a GC box in GC-rich flanks up to two thirds.
const REPEATING: f64 = 0.7;

/// The motifs that speak for one class.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motifs {
    /// The class.
    pub class: String,
    /// From the heaviest down, but with simple repeats last. None is a shifted copy, or the reverse
    /// complement, of another. A model of noise has none.
    pub motifs: Vec<Motif>,
    /// The frequency of each letter of the alphabet in the model's support vectors.
    pub background: Vec<f64>,
    /// Whether a motif also stands for its reverse complement.
    pub both_strands: bool,
    /// The model's alphabet.
    pub alphabet: Alphabet,
    /// The heaviest of those that the support vectors do not bear out, but other records may.
    pub(super) unproven: Vec<Motif>,
}

/// A position weight matrix.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motif {
    /// The class that was asked for, or else `motif`, and the rank: `liver_1`, `motif_2`.
    pub id: String,
    /// The commonest letter at each position: in lower case where it has less than half.
    pub consensus: String,
    /// For each position in turn, the probability of each letter of the alphabet. Each site counts
    /// by its weight.
    pub probabilities: Vec<f64>,
    /// The number of sites that were aligned.
    pub sites: usize,
    /// The sum, over the sites, of how far the word's weight is above that of the best word that is
    /// no site.
    pub weight: f64,
    /// At most so many motifs would be as much commoner in the class than in the other support
    /// vectors, or the other records that [proved](crate::Model::count_motifs) it, if the classes had
    /// nothing to do with the letters. It is from 10⁻³⁰⁰ to [`MAX_E_VALUE`](Self::MAX_E_VALUE).
    pub e_value: f64,
    /// How common it is: among the support vectors, until it is [counted](crate::Model::count_motifs)
    /// in other records.
    pub enrichment: Enrichment,
    /// Whether it is a simple repeat of a unit of up to six letters, such as `AAAAAAAA` or `CACACACA`.
    pub is_repeat: bool,
    /// The known motifs that are significantly like it, the best first, once it has been
    /// [named](Motifs::name).
    pub matches: Vec<Match>,
    name: Option<String>,
    pub(super) group: Group,
}

impl Motifs {
    /// Gives each motif its [`matches`](Motif::matches) among known ones.
    pub fn name(&mut self, database: &MotifDatabase) -> Result<()> {
        let matrices: Vec<_> = self.motifs.iter().map(|motif| &motif.probabilities[..]).collect();
        let all = database.matches(&matrices, self.alphabet.letters(), self.both_strands)?;
        for (motif, matches) in self.motifs.iter_mut().zip(all) {
            (motif.name, motif.matches) = (name_of(&matches), matches);
        }
        Ok(())
    }

    /// Prepares to find one of these motifs in sequences, on the strands that the model reads.
    pub fn scanner(&self, motif: &Motif) -> MotifScanner {
        MotifScanner::new(&motif.probabilities, &self.background, &self.alphabet, self.both_strands)
    }
}

impl Motif {
    /// A motif with a higher E-value is put down to chance.
    pub const MAX_E_VALUE: f64 = 0.01;

    /// It has no id yet.
    pub(super) fn new(
        group: Group,
        enrichment: Enrichment,
        letters: &[u8],
        background: &[f64],
    ) -> Self {
        let commonest = |column: &Vec<f64>| {
            let (&share, &letter) = column.iter().zip(letters).max_by(|a, b| a.0.total_cmp(b.0))?;
            Some(char::from(if share < 0.5 { letter.to_ascii_lowercase() } else { letter }))
        };
        let probabilities = group.motif().concat();
        Self {
            id: String::new(),
            consensus: group.motif().iter().filter_map(commonest).collect(),
            is_repeat: is_repeat(&probabilities, background),
            probabilities,
            sites: group.sites,
            weight: group.weight,
            e_value: enrichment.p_value,
            enrichment,
            matches: Vec::new(),
            name: None,
            group,
        }
    }

    pub(super) fn is_significant(&self) -> bool {
        self.e_value <= Self::MAX_E_VALUE
    }

    /// The name of its best match, if it has one. Relatives often bind alike, so up to two others
    /// follow if their p-values are within a factor of ten, as in `FOS/JUN`.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Its three best matches with their significance, as text. It is empty if there are none.
    pub fn describe_matches(&self) -> String {
        Vec::from_iter(self.matches.iter().take(MOST_NAMES).map(Match::to_string)).join(", ")
    }
}

fn name_of(matches: &[Match]) -> Option<String> {
    let (best, mut names) = (matches.first()?, Vec::new());
    for Match { name, .. } in matches.iter().filter(|one| one.p_value <= AS_GOOD * best.p_value) {
        if names.len() < MOST_NAMES && !names.contains(&name.as_str()) {
            names.push(name.as_str());
        }
    }
    Some(names.join("/"))
}

/// Whether a matrix departs from the background in much the same way when it is shifted by a unit.
fn is_repeat(probabilities: &[f64], background: &[f64]) -> bool {
    let departures = probabilities.iter().zip(background.iter().cycle()).map(|(own, p)| own - p);
    let at_shift = |unit: usize| -> f64 {
        let shifted = departures.clone().skip(unit * background.len());
        departures.clone().zip(shifted).map(|(a, b)| a * b).sum()
    };
    (1..=LONGEST_UNIT).any(|unit| at_shift(unit) >= REPEATING * at_shift(0))
}
