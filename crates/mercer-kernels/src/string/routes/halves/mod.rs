//! The words over four letters that are close to a given one, found without visiting the rest.
//!
//! If two words differ in at most `r` places, then their first halves differ in at most `⌊r/2⌋`, or
//! else their second halves differ in fewer than `r − ⌊r/2⌋`. So the words are put in buckets twice,
//! by either half, and only the buckets near a word's own are searched. This is multi-index hashing
//! (Norouzi, Punjani and Fleet 2012).

mod buckets;
pub mod own;

use std::array::from_fn;
use std::ops::RangeInclusive;

use fearless_simd::Level;

use self::buckets::{Buckets, Cut, chunk_size, for_each_word, mask};
use crate::parallel::tasks;
use crate::simd::dispatch;
use crate::string::comparison::Comparison;
use crate::string::counting::{chance_within, words_within};

/// The word lengths that it serves. Shorter words are mostly close.
const LENGTHS: RangeInclusive<usize> = 8..=16;
/// The rows that are computed together.
pub const BATCH: usize = 16;

/// The words of some sequences, ready to find those within a radius of any word.
pub struct Halves {
    /// Those of each chunk under each cut, with the chunk's first sequence.
    buckets: Vec<(usize, Buckets)>,
}

impl Halves {
    pub fn new(comparison: &Comparison, sequences: &[Vec<u8>], radius: usize) -> Self {
        let size = chunk_size(comparison);
        let cuts = |first| Cut::all(comparison.length, radius).map(move |cut| (first, cut));
        let all = Vec::from_iter((0..sequences.len()).step_by(size).flat_map(cuts));
        let sort = |(first, cut): (usize, Cut)| {
            let chunk = &sequences[first..sequences.len().min(first + size)];
            (first, Buckets::new(comparison, chunk, cut))
        };
        Self { buckets: tasks(all).map(sort) }
    }

    /// Room for what is found of one word.
    pub fn scratch(&self) -> Vec<u32> {
        vec![0; self.buckets.iter().map(|own| own.1.room()).max().unwrap_or(0)]
    }

    /// Visits the sequence and the weight of each close word, and its XOR with this one.
    #[inline(always)]
    pub fn for_each_close(
        &self,
        word: usize,
        found: &mut [u32],
        mut visit: impl FnMut(usize, f64, usize),
    ) {
        dispatch!(Level::new(), simd => for (first, buckets) in &self.buckets {
            let cut = buckets.cut;
            for (at, &flip) in buckets.flips.iter().enumerate() {
                let count = buckets.sift(simd, cut.split(word), at, false, found);
                for &entry in &found[..count] {
                    let (sequence, weight) = buckets.owner(entry);
                    let rest = entry as usize & mask(cut.rest_letters);
                    visit(first + sequence, weight, cut.join(flip, rest));
                }
            }
        });
    }

    /// The nanoseconds to build the index of so many sequences and words, and to search it for one
    /// word. `None` if it does not suit the kernel.
    pub fn cost(
        comparison: &Comparison,
        (sequences, words): (f64, f64),
        radius: usize,
    ) -> Option<(f64, f64)> {
        let Comparison { letters, length, shift, .. } = *comparison;
        if letters != 4 || shift.is_some() || !LENGTHS.contains(&length) || radius > length / 2 {
            return None;
        }
        // Real letters match a fifth more often than random ones.
        let within = |letters, distances| words * chance_within(letters, 0.3, distances);
        let chunks = (sequences / chunk_size(comparison) as f64).ceil();
        let of_cut = |cut: Cut| {
            let (letters, distances) = (cut.key_letters, cut.reach().0.end);
            0.1 * within(letters, distances) + 25.0 * chunks * words_within(letters, distances)
        };
        let build = 20.0 * words + 10.0 * chunks * mask(length.div_ceil(2)) as f64;
        let search: f64 = Cut::all(length, radius).map(of_cut).sum();
        Some((build, search + within(length, radius + 1)))
    }

    /// Writes `K[rows][cols]`, where the index holds the sequences from `first` on. There is at least
    /// one column.
    pub fn block(
        &self,
        comparison: &Comparison,
        (sequences, first): (&[Vec<u8>], usize),
        rows: &[usize],
        cols: &[usize],
        out: &mut [f64],
    ) {
        let share = rows.len().div_ceil(rayon::current_num_threads()).min(BATCH);
        let (width, batches) = (sequences.len() - first, out.chunks_mut(share * cols.len()));
        tasks(batches.zip(rows.chunks(share))).for_each(|(out, rows)| {
            let rows = Vec::from_iter(rows.iter().map(|&i| &sequences[i][..]));
            let sums = self.rows(comparison, &rows, width);
            for (out, sums) in out.chunks_mut(cols.len()).zip(sums.chunks(width)) {
                out.iter_mut().zip(cols).for_each(|(out, &j)| *out = sums[j - first]);
            }
        });
    }

    /// The rows end to end. Their words search in order, so that they find buckets in the cache.
    fn rows(&self, comparison: &Comparison, rows: &[&[u8]], width: usize) -> Vec<f64> {
        let (mut sums, mut words) = (vec![0.0; rows.len() * width], Vec::new());
        for (row, codes) in rows.iter().enumerate() {
            for_each_word(comparison, codes, 1, |word, weight| words.push((word, row, weight)));
        }
        let (profile, mut found) = (comparison.profile(), self.scratch());
        for (first, buckets) in &self.buckets {
            words.sort_by_key(|&(word, ..)| buckets.cut.split(word));
            for &(word, row, weight) in &words {
                let terms = from_fn(|h| f64::from(weight) * profile.get(h).unwrap_or(&0.0));
                buckets.add(word, &terms, &mut found, &mut sums[row * width + first..]);
            }
        }
        sums
    }
}
