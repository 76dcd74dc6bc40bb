//! The features of the gappy pair kernel: two words and the gap between them, as one integer.

use mercer_gram::{Error, Result};
use serde::{Deserialize, Serialize};

use super::Alphabet;
use super::words::for_each_number;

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
/// # use mercer_kernels::{gram_array, string::*};
/// let builder = GappyKernel::builder(Alphabet::protein(), Gappy::new(1).max_gap(1));
/// let kernel = builder.normalize(false).build()?;
/// let sequences: Sequences = ["MKVL", "MAVL"].into_iter().collect();
/// let gram = gram_array(&kernel, &sequences)?;
/// assert_eq!(gram[[0, 1]], 2.0); // M.V and VL
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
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

    pub(super) fn check(self, alphabet: &Alphabet) -> Result<()> {
        let (Self { k, m }, longest) =
            (self, (1_usize << WORD_BITS).ilog(alphabet.size()) as usize);
        if !(1..=longest).contains(&k) {
            let reason = format!("must be from 1 to {longest} for {alphabet}, not {k}");
            return Err(Error::parameter("k", reason));
        }
        if m > MAX_GAP {
            return Err(Error::parameter("m", format!("must be at most {MAX_GAP}, not {m}")));
        }
        Ok(())
    }

    /// Visits the key of each pair on one strand.
    pub(super) fn for_each(self, codes: &[u8], letters: usize, mut visit: impl FnMut(u64)) {
        self.for_each_placed(codes, letters, |_, key| visit(key));
    }

    /// The same, with where the pair starts.
    pub(super) fn for_each_placed(
        self,
        codes: &[u8],
        letters: usize,
        mut visit: impl FnMut(usize, u64),
    ) {
        let mut words = vec![None; codes.len()];
        for_each_number(codes, self.k, letters, |at, word| words[at] = Some(word as u64));
        for (at, first) in words.iter().enumerate() {
            let Some(first) = first else { continue };
            for (gap, second) in (0..=self.m as u64).zip(&words[at + self.k..]) {
                if let Some(second) = second {
                    visit(at, (first << GAP_BITS | gap) << WORD_BITS | second);
                }
            }
        }
    }

    /// For each letter of a pair, its offset and what one step in its code adds to the key.
    pub(super) fn letters_of(self, key: u64, letters: usize) -> impl Iterator<Item = (usize, u64)> {
        let second = self.k + (key >> WORD_BITS & ((1 << GAP_BITS) - 1)) as usize;
        (0..self.k).flat_map(move |at| {
            let unit = (letters as u64).pow((self.k - 1 - at) as u32);
            [(at, unit << (WORD_BITS + GAP_BITS)), (second + at, unit)]
        })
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
