//! The gappy pair kernel.

mod counts;

use mercer_gram::{Error, Gram, Monitor, Result};
use rustc_hash::FxHashMap;

use super::features::{Kind, Map};
use super::method::{Method, Terms, string_kernel};
use super::routes::Weights;
use super::words::{for_each_number, strands};
use super::{Alphabet, Features, Sequences, Spectrum, StringKernel, StringKernelBuilder};

/// The bits of a pair's key that hold each word, and the gap.
const WORD_BITS: u32 = 24;
const GAP_BITS: u32 = 16;
const MAX_GAP: usize = 1000;

/// Counts pairs of words of length `k` with a gap of 0 to `m` letters between them.
///
/// `K(x,y) = Σ count(u, gap, v in x)·count(u, gap, v in y)`. There may be up to 2²⁴ words of length
/// `k` (DNA `k ≤ 12`, protein `k ≤ 5`), and `m` is at most 1,000. The letters in a gap may be unknown
/// ones. A product with the Gram matrix takes two steps for each different pair of each sequence.
/// Kuksa, Huang and Pavlovic, *A fast, large-scale learning method for protein sequence
/// classification*, 2008.
///
/// ```
/// # use mercer_gram::{Matrix, Silent};
/// # use mercer_kernels::{Kernel, string::*};
/// let builder = GappyKernel::builder(Alphabet::protein(), Gappy::new(1).max_gap(1));
/// let kernel = builder.normalize(false).build()?;
/// let sequences: Sequences = ["MKVL", "MAVL"].into_iter().collect();
/// let gram = Matrix::from_gram(&kernel.gram(&sequences, &Silent)?)?;
/// assert_eq!(gram.entries()[1], 2.0); // M.V and VL
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Gappy {
    pub(super) k: usize,
    pub(super) m: usize,
}

impl Gappy {
    /// Pairs of words of length `k`, up to 4 letters apart.
    pub fn new(k: usize) -> Self {
        Self { k, m: 4 }
    }

    /// Allows gaps of up to `m` letters.
    #[must_use]
    pub fn max_gap(self, m: usize) -> Self {
        Self { m, ..self }
    }

    /// Visits the key of each pair on one strand.
    pub(super) fn for_each(self, codes: &[u8], letters: usize, mut visit: impl FnMut(u64)) {
        let mut words = vec![None; codes.len()];
        for_each_number(codes, self.k, letters, |at, word| words[at] = Some(word as u64));
        for (at, first) in words.iter().enumerate() {
            let Some(first) = first else { continue };
            for (gap, second) in (0..=self.m as u64).zip(&words[at + self.k..]) {
                if let Some(second) = second {
                    visit((first << GAP_BITS | gap) << WORD_BITS | second);
                }
            }
        }
    }

    /// The pair with this key, with a dot for each letter of its gap.
    pub(super) fn name(self, key: u64, letters: &[u8]) -> String {
        let field = |from: u32, bits: u32| (key >> from & ((1 << bits) - 1)) as usize;
        let spell = |word: usize| -> String {
            let digits = (0..self.k as u32).rev().map(|place| word / letters.len().pow(place));
            digits.map(|digit| char::from(letters[digit % letters.len()])).collect()
        };
        let (first, second) = (field(WORD_BITS + GAP_BITS, WORD_BITS), field(0, WORD_BITS));
        spell(first) + &".".repeat(field(WORD_BITS, GAP_BITS)) + &spell(second)
    }
}

/// The [`Gappy`] kernel on [`Sequences`], with the options of every string kernel.
///
/// Its features are named like `A..C`, with a dot for each letter of the gap.
#[derive(Clone, Debug)]
pub struct GappyKernel {
    options: StringKernel,
    gappy: Gappy,
}

string_kernel!(GappyKernel);

impl GappyKernel {
    /// Starts a kernel that counts pairs of words of `alphabet`.
    pub fn builder(alphabet: Alphabet, gappy: Gappy) -> StringKernelBuilder<Gappy> {
        StringKernel::builder(alphabet, Spectrum::new(gappy.k.clamp(1, WORD_BITS as usize)))
            .with_gaps(gappy)
            .0
    }

    fn map(&self) -> Result<Map> {
        Map::of_kind(&self.options, Kind::Pairs(self.gappy))
    }

    fn for_each(&self, codes: &[u8], strand_count: usize, mut visit: impl FnMut(u64)) {
        for strand in strands(codes, strand_count) {
            self.gappy.for_each(&strand, self.options.comparison.letters, &mut visit);
        }
    }

    /// How often each pair occurs, on all strands.
    fn counts(&self, codes: &[u8]) -> FxHashMap<u64, u32> {
        let mut counts = FxHashMap::with_capacity_and_hasher(256, Default::default());
        let strands = self.options.comparison.right_strands;
        self.for_each(codes, strands, |key| *counts.entry(key).or_default() += 1);
        counts
    }

    /// What the inner product of two sequences' counts is multiplied by.
    fn factor(&self) -> f64 {
        1.0 / self.options.comparison.right_strands as f64
    }
}

impl StringKernelBuilder<Gappy> {
    /// The kernel, or the first parameter that is out of range.
    pub fn build(self) -> Result<GappyKernel> {
        let (builder, gappy @ Gappy { k, m }) = self.with_gaps(());
        let options = builder.build()?;
        let longest = (1_usize << WORD_BITS).ilog(options.comparison.letters) as usize;
        if !(1..=longest).contains(&k) {
            let reason = format!("must be from 1 to {longest} for {}, not {k}", options.alphabet);
            return Err(Error::parameter("k", reason));
        }
        if m > MAX_GAP {
            return Err(Error::parameter("m", format!("must be at most {MAX_GAP}, not {m}")));
        }
        Ok(GappyKernel { options, gappy })
    }
}

impl Method for GappyKernel {
    const FEATURE: &'static str = "two valid words near each other";

    fn options(&self) -> &StringKernel {
        &self.options
    }

    fn has_features(&self, codes: &[u8]) -> bool {
        let any = |codes| {
            let mut any = false;
            self.for_each(codes, 1, |_| any = true);
            any
        };
        any(&codes[..codes.len().min(2 * self.gappy.k)]) || any(codes)
    }

    fn self_kernel(&self, codes: &[u8]) -> f64 {
        let squares = self.counts(codes).into_values().map(|count| f64::from(count).powi(2));
        self.factor() * squares.sum::<f64>()
    }

    fn matrix(&self, sequences: &[Vec<u8>]) -> Result<Box<dyn Gram>> {
        Ok(Box::new(counts::CountGram::new(self, sequences)?))
    }

    fn weights(
        &self,
        support: &[Vec<u8>],
        terms: &Terms,
        outputs: usize,
        budget: u64,
    ) -> Option<Box<dyn Weights>> {
        Some(Box::new(counts::PairWeights::new(self, support, terms, outputs, budget)?))
    }
}
