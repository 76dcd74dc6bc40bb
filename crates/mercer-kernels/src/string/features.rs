//! Explicit feature maps, as sparse matrices with named columns.

use mercer_gram::{Error, Event, Monitor, Result};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use sprs::CsMat;

use super::centre::Dealer;
use super::counting::{binomial, blank_weights};
use super::definition::{Comparison, Similarity};
use super::markers::{self, Marker};
use super::words::{self, Packing, UNKNOWN};
use super::{Gappy, Sequences, StringKernel};

/// The most features that may be counted in one call; the matrix takes up to 16 bytes for each.
const MAX_COUNTED: f64 = 2e8;
/// The most different features, which take about 150 bytes each while they are numbered.
const MAX_COLUMNS: f64 = 2e7;

/// A feature: its position, for positional kernels, and a packed word or a marker's number.
type Key = (usize, u128);

/// A row for each sequence, whose inner products are the kernel.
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
    map: Map,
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

impl StringKernel {
    /// The explicit feature map of `x`.
    ///
    /// Spectrum and mismatch kernels have one; so have gkm with no filter and `d = l − k`, and window
    /// kernels that count markers or a whole power of matches, with no shift. Others give an error.
    pub fn features(&self, x: &Sequences, monitor: &dyn Monitor) -> Result<Features> {
        let map = Map::new(self)?;
        let codes = self.read(x, None, monitor)?;
        map.into_features(&codes, &codes, monitor)
    }

    /// The features of `x` in the columns that [`features`](Self::features) gives `reference`, so
    /// that test rows fit training rows. Other features are dropped, after normalising.
    pub fn features_against(
        &self,
        x: &Sequences,
        reference: &Sequences,
        monitor: &dyn Monitor,
    ) -> Result<Features> {
        let map = Map::new(self)?;
        let codes = self.read(x, reference.get(0).map(<[u8]>::len), monitor)?;
        map.into_features(&codes, &self.encode(reference), monitor)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Map {
    kernel: StringKernel,
    kind: Kind,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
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

impl Map {
    fn new(kernel: &StringKernel) -> Result<Self> {
        let Comparison { letters, length, radius, shift, .. } = kernel.comparison;
        if shift.is_some_and(|shift| shift > 0) {
            return Err(no_map());
        }
        let kind = match (&kernel.comparison.similarity, radius) {
            (_, Some(radius)) => Kind::Neighbours(packing(letters, length)?, radius),
            (Similarity::Markers(markers), _) => Kind::Markers(markers.clone()),
            (Similarity::Product(_), _) => return Err(no_map()),
            (Similarity::Hamming(profile), _) => {
                let weights = blank_weights(length, profile);
                if weights.iter().any(|&(_, weight)| weight < 0.0) {
                    return Err(no_map());
                }
                check_size(weights.iter().map(|&(j, _)| binomial(length, j)).sum::<f64>() * 100.0)?;
                let packing = packing(letters + 1, length)?;
                let masks = weights.iter().flat_map(|&(blanks, weight)| {
                    packing.blanks(blanks).into_iter().map(move |mask| (mask, weight.sqrt()))
                });
                Kind::Blanked(packing, masks.collect())
            }
        };
        Self::of_kind(kernel, kind)
    }

    /// These features, under the options of `kernel`.
    pub fn of_kind(kernel: &StringKernel, kind: Kind) -> Result<Self> {
        if kernel.rbf.is_some() { Err(no_map()) } else { Ok(Self { kernel: kernel.clone(), kind }) }
    }

    pub fn into_features(
        self,
        rows: &[Vec<u8>],
        reference: &[Vec<u8>],
        monitor: &dyn Monitor,
    ) -> Result<Features> {
        check_size(self.counted(rows).max(self.counted(reference)))?;
        let Comparison { letters, length, .. } = self.kernel.comparison;
        let longest = rows.iter().chain(reference).max_by_key(|codes| codes.len());
        let most = longest.map_or(0.0, |codes| self.counted(std::slice::from_ref(codes)));
        check_columns(most.min((letters as f64 + 1.0).powi(length as i32)))?;
        let height = (MAX_COLUMNS / 8.0 / most.max(1.0)).clamp(1.0, 256.0) as usize;

        let mut seen = FxHashSet::default();
        for batch in reference.chunks(height) {
            let rows: Vec<_> = batch.par_iter().map(|codes| self.row(codes)).collect();
            seen.extend(rows.into_iter().flatten().map(|(key, _)| key));
            check_columns(seen.len() as f64)?;
        }
        let mut columns: Vec<Key> = seen.into_iter().collect();
        columns.par_sort_unstable();
        let numbers: FxHashMap<Key, usize> = columns.iter().copied().zip(0..).collect();

        let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
        for batch in rows.chunks(height) {
            let done = (starts.len() - 1) as f64 / rows.len() as f64;
            monitor.report(Event::progress("listing features", done))?;
            let numbered = |codes: &Vec<u8>| -> Vec<(usize, f64)> {
                let row = self.row(codes).into_iter();
                row.filter_map(|(key, value)| Some((*numbers.get(&key)?, value))).collect()
            };
            for row in batch.par_iter().map(numbered).collect::<Vec<_>>() {
                indices.extend(row.iter().map(|entry| entry.0));
                values.extend(row.iter().map(|entry| entry.1));
                starts.push(indices.len());
            }
        }
        let matrix = CsMat::new((rows.len(), columns.len()), starts, indices, values);
        Ok(Features { matrix, columns, map: self })
    }

    /// How many features are counted for these sequences, repeats included.
    fn counted(&self, sequences: &[Vec<u8>]) -> f64 {
        let Comparison { letters, length, right_strands, .. } = self.kernel.comparison;
        let for_each_word = match &self.kind {
            Kind::Neighbours(_, radius) => (0..=*radius)
                .map(|j| binomial(length, j) * ((letters - 1) as f64).powi(j as i32))
                .sum(),
            Kind::Blanked(_, masks) => masks.len() as f64,
            Kind::Markers(markers) => markers.len() as f64,
            Kind::Prefixes(_, values) => values.len() as f64,
            Kind::Pairs(gappy) => (gappy.m + 1) as f64,
        };
        let words: usize = sequences.iter().map(|codes| words::count(codes, length)).sum();
        for_each_word * (words * right_strands) as f64
    }

    /// One sequence's features, in order.
    fn row(&self, codes: &[u8]) -> Vec<(Key, f64)> {
        let Comparison { letters, length, right_strands, shift, .. } = self.kernel.comparison;
        let mut sums = FxHashMap::<Key, f64>::default();
        let mut add = |position, word, value| {
            *sums.entry((if shift.is_some() { position } else { 0 }, word)).or_default() += value;
        };
        for (number, strand) in words::strands(codes, right_strands).enumerate() {
            let weights = self.kernel.comparison.word_weights(codes, number);
            let mut weights = Dealer::new(&weights);
            match &self.kind {
                &Kind::Neighbours(packing, radius) => packing.for_each(&strand, |at, word| {
                    let words = Neighbours { packing, letters: letters as u8, length };
                    words.visit(word, 0, radius, &mut |word| add(at, word, 1.0));
                }),
                Kind::Blanked(packing, masks) => packing.for_each(&strand, |at, word| {
                    let weight = f64::from(weights.one());
                    masks.iter().for_each(|&(mask, value)| add(at, word | mask, weight * value));
                }),
                Kind::Prefixes(packing, values) => {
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
                Kind::Pairs(gappy) => {
                    gappy.for_each(&strand, letters, |key| add(0, key.into(), 1.0))
                }
                Kind::Markers(all) => {
                    markers::for_each_occurrence(all, &strand, length, |at, i| {
                        add(at, i as u128, 1.0);
                    })
                }
            }
        }
        let mut row: Vec<(Key, f64)> = sums.into_iter().collect();
        row.sort_unstable_by_key(|&(key, _)| key);
        let squared_length = row.iter().map(|(_, value)| value * value).sum::<f64>();
        let divisor = if self.kernel.normalize { squared_length } else { right_strands as f64 };
        row.iter_mut().for_each(|(_, value)| *value /= divisor.sqrt());
        row
    }

    fn name(&self, (position, word): Key) -> String {
        let letters = self.kernel.alphabet.letters().as_bytes();
        let name = match &self.kind {
            Kind::Neighbours(packing, _) | Kind::Blanked(packing, _) => {
                let codes = (0..self.kernel.comparison.length).map(|at| packing.code(word, at));
                codes
                    .map(|code| letters.get(usize::from(code)).map_or('.', |&c| c.into()))
                    .collect()
            }
            Kind::Prefixes(packing, _) => {
                let codes = packing.offsets().map(|at| usize::from(packing.code(word, at)));
                codes.map_while(|code| letters.get(code).map(|&c| char::from(c))).collect()
            }
            Kind::Pairs(gappy) => gappy.name(word as u64, letters),
            Kind::Markers(markers) => markers[word as usize].name.clone(),
        };
        if self.kernel.is_positional() { format!("{name}@{}", position + 1) } else { name }
    }
}

struct Neighbours {
    packing: Packing,
    letters: u8,
    length: usize,
}

impl Neighbours {
    /// Visits `word`, and each word that differs from it in up to `radius` offsets from `first` on.
    fn visit(&self, word: u128, first: usize, radius: usize, visit: &mut impl FnMut(u128)) {
        visit(word);
        for offset in (first..self.length).filter(|_| radius > 0) {
            let own = self.packing.code(word, offset);
            for other in (0..self.letters).filter(|&other| other != own) {
                self.visit(
                    word ^ self.packing.place(offset, own ^ other),
                    offset + 1,
                    radius - 1,
                    visit,
                );
            }
        }
    }
}

fn check_size(counted: f64) -> Result<()> {
    check(counted, MAX_COUNTED, "entries")
}

fn check_columns(columns: f64) -> Result<()> {
    check(columns, MAX_COLUMNS, "columns")
}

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
