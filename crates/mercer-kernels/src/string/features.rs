//! Explicit feature maps, as sparse matrices with named columns.

use mercer_gram::{Error, Event, Monitor, Result};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use sprs::CsMat;

use super::centre::{Centre, PositionWeights};
use super::comparison::{Comparison, Similarity};
use super::counting::{binomial, blank_weights};
use super::gappy_pairs::Gappy;
use super::markers::{self, Marker};
use super::options::StringOptions;
use super::words::{self, Packing, UNKNOWN};
use crate::parallel::tasks;

/// The most features that may be counted in one call; the matrix takes up to 16 bytes for each.
const MAX_COUNTED: f64 = 2e8;
/// The most different features, which take about 150 bytes each while they are numbered.
const MAX_COLUMNS: f64 = 2e7;

/// A feature: its position, for positional kernels, and a packed word or a marker's number.
type Key = (usize, u128);

/// A row for each sequence, whose inner products are the kernel.
///
/// The spectrum, mismatch and gappy kernels have such a map; so have gkm with no filter and
/// `d = l − k`, and, with no shift, the degree kernel and window kernels that count markers or a
/// whole power of matches. No kernel has one under `rbf`.
///
/// ```
/// # use mercer_gram::Silent;
/// # use mercer_kernels::string::*;
/// let kernel = StringKernel::builder(Alphabet::rna(), Spectrum::new(2)).normalize(false).build()?;
/// let features = kernel.features(&["AAAC"].into_iter().collect(), &Silent)?;
/// assert_eq!(features.names().collect::<Vec<_>>(), ["AA", "AC"]);
/// assert_eq!(features.matrix().data(), [2.0, 1.0]);
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Features {
    matrix: CsMat<f64>,
    columns: Vec<Key>,
    map: FeatureMap,
}

impl Features {
    /// The features, by rows. It has only the columns that occur, in the order of their names.
    pub fn matrix(&self) -> &CsMat<f64> {
        &self.matrix
    }

    /// Gives up the names and keeps the matrix.
    pub fn into_matrix(self) -> CsMat<f64> {
        self.matrix
    }

    /// The columns' names: a word (`ACGT`), a word with blanks (`AC.T`) or a marker. Positional
    /// kernels add where the window starts, counting from 1 (`ACGT@17`).
    pub fn names(&self) -> impl ExactSizeIterator<Item = String> {
        self.columns.iter().map(|&key| self.map.name(key))
    }
}

/// How a kernel's features are counted and named.
#[derive(Clone, Debug)]
pub(super) struct FeatureMap {
    options: StringOptions,
    /// The length of a word.
    length: usize,
    centre: Option<Centre>,
    kind: FeatureKind,
}

#[derive(Clone, Debug)]
pub(super) enum FeatureKind {
    /// A word counts for every word within so many mismatches.
    Neighbours(Packing, usize),
    /// A word counts for itself with each set of blanks, at that value. A blank has all bits set.
    Blanked(Packing, Vec<(u128, f64)>),
    Markers(Vec<Marker>),
    /// Each position counts for the word of each length that starts there, at that length's value.
    Prefixes(Packing, Vec<f64>),
    Pairs(Gappy),
}

pub(super) fn no_map() -> Error {
    let reason = "has no explicit feature map: use spectrum, mismatch, gappy, degree with no \
                  shift, or gkm with filter=none and d = l − k";
    Error::parameter("this kernel", reason)
}

pub(super) fn packing(symbols: usize, length: usize) -> Result<Packing> {
    let refusal = format!("words of {length} letters are too long to list as features");
    Packing::new(symbols, length).ok_or(Error::Limit(refusal))
}

impl FeatureMap {
    pub fn of_words(options: &StringOptions, comparison: &Comparison) -> Result<Self> {
        let Comparison { letters, length, radius, shift, .. } = *comparison;
        if shift.is_some_and(|shift| shift > 0) {
            return Err(no_map());
        }
        let kind = match (&comparison.similarity, radius) {
            (_, Some(radius)) => FeatureKind::Neighbours(packing(letters, length)?, radius),
            (Similarity::Markers(markers), _) => FeatureKind::Markers(markers.clone()),
            (Similarity::Product(_), _) => return Err(no_map()),
            (Similarity::Hamming(profile), _) => {
                let weights = blank_weights(length, profile);
                if weights.iter().any(|&(_, weight)| weight < 0.0) {
                    return Err(no_map());
                }
                let masks: f64 = weights.iter().map(|&(j, _)| binomial(length, j)).sum();
                check(masks * 100.0, MAX_COUNTED, "entries")?;
                let packing = packing(letters + 1, length)?;
                let masks = weights.iter().flat_map(|&(blanks, weight)| {
                    packing.blanks(blanks).into_iter().map(move |mask| (mask, weight.sqrt()))
                });
                FeatureKind::Blanked(packing, masks.collect())
            }
        };
        Ok(Self { centre: comparison.centre.clone(), ..Self::new(options, length, kind)? })
    }

    pub fn new(options: &StringOptions, length: usize, kind: FeatureKind) -> Result<Self> {
        match options.rbf {
            Some(_) => Err(no_map()),
            None => Ok(Self { options: options.clone(), length, centre: None, kind }),
        }
    }

    pub fn into_features(
        self,
        rows: &[Vec<u8>],
        reference: &[Vec<u8>],
        monitor: &dyn Monitor,
    ) -> Result<Features> {
        check(self.counted(rows).max(self.counted(reference)), MAX_COUNTED, "entries")?;
        let (letters, length) = (self.options.alphabet.size(), self.length);
        let longest = rows.iter().chain(reference).max_by_key(|codes| codes.len());
        let most = longest.map_or(0.0, |codes| self.counted(std::slice::from_ref(codes)));
        check(most.min((letters as f64 + 1.0).powi(length as i32)), MAX_COLUMNS, "columns")?;
        let height = (MAX_COLUMNS / 8.0 / most.max(1.0)).clamp(1.0, 256.0) as usize;

        let mut seen = FxHashSet::default();
        for batch in reference.chunks(height) {
            let rows = tasks(batch).map(|codes| self.row(codes));
            seen.extend(rows.into_iter().flatten().map(|(key, _)| key));
            check(seen.len() as f64, MAX_COLUMNS, "columns")?;
        }
        let mut columns: Vec<Key> = seen.into_iter().collect();
        columns.par_sort_unstable();
        let numbers: FxHashMap<Key, usize> = columns.iter().copied().zip(0..).collect();

        let (mut starts, mut entries) = (vec![0], (Vec::new(), Vec::new()));
        for batch in rows.chunks(height) {
            let done = (starts.len() - 1) as f64 / rows.len() as f64;
            monitor.report(Event::progress("listing features", done))?;
            let numbered = |codes: &Vec<u8>| -> Vec<(usize, f64)> {
                let row = self.row(codes).into_iter();
                row.filter_map(|(key, value)| Some((*numbers.get(&key)?, value))).collect()
            };
            for row in tasks(batch).map(numbered) {
                entries.extend(row);
                starts.push(entries.0.len());
            }
        }
        let matrix = CsMat::new((rows.len(), columns.len()), starts, entries.0, entries.1);
        Ok(Features { matrix, columns, map: self })
    }

    /// How many features are counted for these sequences, repeats included.
    fn counted(&self, sequences: &[Vec<u8>]) -> f64 {
        let (letters, length) = (self.options.alphabet.size(), self.length);
        let for_each_word = match &self.kind {
            FeatureKind::Neighbours(_, radius) => (0..=*radius)
                .map(|j| binomial(length, j) * ((letters - 1) as f64).powi(j as i32))
                .sum(),
            FeatureKind::Blanked(_, masks) => masks.len() as f64,
            FeatureKind::Markers(markers) => markers.len() as f64,
            FeatureKind::Prefixes(_, values) => values.len() as f64,
            FeatureKind::Pairs(gappy) => (gappy.m + 1) as f64,
        };
        let runs = sequences.iter().flat_map(|codes| words::runs(codes, length));
        let words: usize = runs.map(|(_, run)| run.len() + 1 - length).sum();
        for_each_word * (words * self.options.strands) as f64
    }

    /// One sequence's features, in order.
    fn row(&self, codes: &[u8]) -> Vec<(Key, f64)> {
        let (letters, length) = (self.options.alphabet.size(), self.length);
        let StringOptions { strands, positional, normalize, .. } = self.options;
        let mut sums = FxHashMap::<Key, f64>::default();
        let mut add = |position, word, value| {
            *sums.entry((if positional { position } else { 0 }, word)).or_default() += value;
        };
        for (number, strand) in words::strands(codes, strands).enumerate() {
            let weights = self.centre.as_ref().map(|centre| centre.weights(codes, length, number));
            let mut weights = PositionWeights::new(&weights);
            match &self.kind {
                FeatureKind::Neighbours(packing, radius) => {
                    packing.for_each(&strand, |at, word| {
                        let visit = &mut |word| add(at, word, 1.0);
                        packing.for_each_neighbour(letters as u8, word, 0, *radius, visit);
                    })
                }
                FeatureKind::Blanked(packing, masks) => packing.for_each(&strand, |at, word| {
                    let weight = f64::from(weights.one());
                    masks.iter().for_each(|&(mask, value)| add(at, word | mask, weight * value));
                }),
                FeatureKind::Prefixes(packing, values) => {
                    let blanks = packing.blanks(values.len())[0];
                    for at in 0..strand.len() {
                        let (codes, mut word) =
                            (strand[at..].iter().take_while(|&&c| c != UNKNOWN), blanks);
                        for (offset, (code, &value)) in codes.zip(values).enumerate() {
                            word ^= packing.place(offset, code ^ packing.ones());
                            add(at, word, value);
                        }
                    }
                }
                FeatureKind::Pairs(gappy) => {
                    gappy.for_each(&strand, letters, |key| add(0, key.into(), 1.0))
                }
                FeatureKind::Markers(all) => {
                    markers::for_each_occurrence(all, &strand, length, |at, i| {
                        add(at, i as u128, 1.0);
                    })
                }
            }
        }
        let mut row: Vec<(Key, f64)> = sums.into_iter().collect();
        row.sort_unstable_by_key(|&(key, _)| key);
        let squared_length = row.iter().map(|(_, value)| value * value).sum::<f64>();
        let divisor = if normalize { squared_length } else { strands as f64 };
        row.iter_mut().for_each(|(_, value)| *value /= divisor.sqrt());
        row
    }

    fn name(&self, (position, word): Key) -> String {
        let letters = self.options.alphabet.letters().as_bytes();
        // A blank has no letter.
        let letter = |code: u8| letters.get(usize::from(code)).map(|&c| char::from(c));
        let spell =
            |&packing: &Packing| packing.offsets().map(move |at| letter(packing.code(word, at)));
        let name = match &self.kind {
            FeatureKind::Neighbours(packing, _) | FeatureKind::Blanked(packing, _) => {
                spell(packing).map(|letter| letter.unwrap_or('.')).collect()
            }
            FeatureKind::Prefixes(packing, _) => {
                spell(packing).map_while(|letter| letter).collect()
            }
            FeatureKind::Pairs(gappy) => gappy.name(word as u64, letters),
            FeatureKind::Markers(markers) => markers[word as usize].name.clone(),
        };
        if self.options.positional { format!("{name}@{}", position + 1) } else { name }
    }
}

/// Refuses a feature map with more than `limit` entries or columns.
fn check(size: f64, limit: f64, what: &str) -> Result<()> {
    if size <= limit {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "the feature map would have more than {} million {what}: \
         use fewer sequences, shorter words or fewer mismatches",
        limit / 1e6
    )))
}
