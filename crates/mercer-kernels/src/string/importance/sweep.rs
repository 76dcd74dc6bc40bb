//! Looks up the words of many sequences in one sweep through large tables of DNA words.
//!
//! A word needs the entries of all words that differ from it in one letter, and fetching those from
//! main memory one by one is slow. But the words that differ in their last six letters lie together,
//! in a block that fits the cache, and the first letters of a word are the last of its reverse
//! complement. So the words of both strands are sorted by block, and each block is fetched once.

use std::hint::black_box;

use super::tables::WordTables;
use crate::string::comparison::Comparison;
use crate::string::simd::hamming::Strand;
use crate::string::words::runs;

/// The letters in which the words of a block differ, and the number of those words.
const LAST: usize = 6;
const BLOCK: usize = 1 << (2 * LAST);
/// The entries in a line of the cache.
const LINE: usize = 8;
/// The letters in one sweep: few enough for their sums to stay in the cache.
pub const LETTERS: usize = 1 << 17;

/// The [`WordTables`] of a kernel that reads both strands alike, in blocks.
#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    comparison: &'a Comparison,
    a: &'a [[f64; BLOCK]],
    b: &'a [[f64; BLOCK]],
}

#[derive(Clone, Copy, Default)]
struct Word {
    /// Twice the number of its block, and one more if it is a reverse complement.
    bucket: u16,
    /// Where it lies in the block.
    place: u16,
    weight: f32,
    /// The first of the six letters that it serves.
    first: usize,
}

impl<'a> Sweep<'a> {
    /// `None` if the tables are of another kind.
    pub fn new(comparison: &'a Comparison, tables: &'a WordTables) -> Option<Self> {
        let WordTables::Words { a, b } = tables else { return None };
        let strands = (comparison.left_strands, comparison.right_strands);
        let suits = strands == (1, 2) && (LAST + 1..=2 * LAST).contains(&comparison.length);
        suits.then(|| Self { comparison, a: a.as_chunks().0, b: b.as_chunks().0 })
    }

    /// Adds the importances, before normalising, given each sequence's codes and its first row.
    /// With `only_own`, just those of the letters that are there.
    pub fn add(self, sequences: &[(&[u8], usize)], only_own: bool, rows: &mut [[f64; 4]]) {
        if !only_own {
            return self.sweep(sequences, rows, |a, b, word, shift| {
                let all = [0, 1, 2, 3].map(|letter| word & !(3 << shift) | letter << shift);
                let common = (b[all[0]] + b[all[1]]) + (b[all[2]] + b[all[3]]);
                all.map(|word| a[word] - common)
            });
        }
        let mut own = vec![[0.0]; rows.len()];
        self.sweep(sequences, &mut own, |a, b, word, shift| {
            let other = |change: usize| b[word ^ change << shift];
            [(a[word] - b[word]) - (other(1) + other(2) + other(3))]
        });
        for &(codes, first) in sequences {
            for ((row, [value]), &code) in rows[first..].iter_mut().zip(&own[first..]).zip(codes) {
                // An unknown letter is in no word, so its value is zero.
                row[usize::from(code) % 4] += value;
            }
        }
    }

    /// `share` gives a letter's importance from blocks of `A` and `B`, its word's index and its shift.
    fn sweep<const N: usize>(
        self,
        sequences: &[(&[u8], usize)],
        rows: &mut [[f64; N]],
        share: impl Fn(&[f64; BLOCK], &[f64; BLOCK], usize, usize) -> [f64; N],
    ) {
        let length = self.comparison.length;
        let (mut words, mut sorted) = (Vec::with_capacity(4 * LETTERS), Vec::new());
        for &(codes, first) in sequences {
            let own = &Strand::all(self.comparison, codes, 1)[0];
            for (start, run) in runs(codes, length) {
                let (mut forward, mut reverse) = (0_usize, 0_usize);
                for (end, &code) in run.iter().enumerate() {
                    forward = (forward << 2 | usize::from(code)) & ((1 << (2 * length)) - 1);
                    reverse = reverse >> 2 | usize::from(code ^ 3) << (2 * length - 2);
                    let Some(at) = (end + 1).checked_sub(length) else { continue };
                    let word = |number: usize, strand: usize, offset: usize| Word {
                        bucket: (number / BLOCK * 2 + strand) as u16,
                        place: (number % BLOCK) as u16,
                        weight: own.weight(start + at) as f32,
                        first: first + start + at + offset,
                    };
                    words.extend([word(forward, 0, length - LAST), word(reverse, 1, 0)]);
                    if words.len() == 4 * LETTERS {
                        self.look_up(&words, &mut sorted, rows, &share);
                        words.clear();
                    }
                }
            }
        }
        self.look_up(&words, &mut sorted, rows, &share);
    }

    fn look_up<const N: usize>(
        self,
        words: &[Word],
        sorted: &mut Vec<Word>,
        rows: &mut [[f64; N]],
        share: &impl Fn(&[f64; BLOCK], &[f64; BLOCK], usize, usize) -> [f64; N],
    ) {
        let mut next = vec![0; 2 * self.a.len() + 1];
        words.iter().for_each(|word| next[usize::from(word.bucket) + 1] += 1);
        (1..next.len()).for_each(|bucket| next[bucket] += next[bucket - 1]);
        let starts = next.clone();
        sorted.resize(words.len(), Word::default());
        for word in words {
            let next = &mut next[usize::from(word.bucket)];
            sorted[*next] = *word;
            *next += 1;
        }

        let before = self.comparison.length - LAST;
        for (block, (a, b)) in self.a.iter().zip(self.b).enumerate() {
            let [forward, reverse] =
                [2 * block, 2 * block + 1].map(|at| &sorted[starts[at]..starts[at + 1]]);
            // Reading a block in order is far quicker than waiting for its lines one by one.
            if forward.len() + reverse.len() >= BLOCK / LINE / 16 {
                let lines = (0..BLOCK).step_by(LINE);
                black_box(lines.fold(0, |bits, at| bits ^ a[at].to_bits() ^ b[at].to_bits()));
            }
            let add = |row: &mut [f64; N], word: &Word, values: [f64; N]| {
                *row = std::array::from_fn(|at| row[at] + f64::from(word.weight) * values[at]);
            };
            for word in forward {
                let (rows, place) =
                    (&mut rows[word.first..][..LAST], usize::from(word.place) % BLOCK);
                for digit in 0..LAST {
                    add(&mut rows[LAST - 1 - digit], word, share(a, b, place, 2 * digit));
                }
            }
            for word in reverse {
                let (rows, place) =
                    (&mut rows[word.first..][..LAST], usize::from(word.place) % BLOCK);
                for (digit, row) in rows.iter_mut().enumerate().filter(|one| one.0 < before) {
                    let mut values = share(a, b, place, 2 * digit);
                    values.reverse();
                    add(row, word, values);
                }
            }
        }
    }
}
