//! The normalised spectrum kernel of a read with every reference at once, on both strands.
//!
//! Each word has a column of one bit for each reference. Related genes share most of their words, so
//! the columns are dense, and carry-save adders sum a read's columns for 512 references at a time.

use fearless_simd::{Level, prelude::*, u16x32};
use mercer_gram::{Result, check_memory, dispatch};
use mercer_seq::{Alphabet, GAPS, Sequences, UNKNOWN};

/// The longest words. Longer ones would make the columns sparse.
pub const LONGEST_WORD: usize = 8;
const LANES: usize = 32;
const TILE: usize = 16 * LANES;
/// The columns that are added in one step, and the bits of a sum before it is read out.
const STEP: usize = 16;
const PLANES: usize = 12;

/// A bit for each of [`TILE`] references: the first [`LANES`] have the lowest bit of each lane.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Tile([u16; LANES]);

pub struct WordIndex {
    length: usize,
    codes: [u8; 256],
    /// For each word, its column. Column 0 is empty, and serves the words that no reference holds.
    columns: Vec<u32>,
    tiles: Vec<Tile>,
    /// The tiles of a column.
    height: usize,
    /// For each column, a reference each time that it holds the word again.
    repeats: Vec<Vec<u32>>,
    /// One over the root of each reference's self-kernel.
    scales: Vec<f32>,
}

/// What one thread reuses from read to read.
#[derive(Default)]
pub struct Scratch {
    words: Vec<(u16, bool)>,
    counts: Vec<u32>,
    columns: Vec<u32>,
    planes: Vec<[Tile; PLANES]>,
}

impl WordIndex {
    pub fn new(references: &Sequences, length: usize) -> Result<Self> {
        let (words, height) = (1 << (2 * length), references.len().div_ceil(TILE));
        // A word and its reverse complement share a column.
        let most = (words / 2 + (1 << length)).min(references.total_letters()) + 1;
        let bytes = (most * height * size_of::<Tile>()) as u64;
        check_memory(bytes, "the index of the references", "give fewer of them")?;
        let mut index = Self {
            length,
            codes: Alphabet::dna().codes(),
            columns: vec![0; words],
            tiles: Vec::with_capacity(most * height),
            height,
            repeats: Vec::new(),
            scales: Vec::new(),
        };
        index.add_column();
        let mut scratch = Scratch::default();
        for (reference, sequence) in references.iter().enumerate() {
            let scale = index.read(sequence, &mut scratch);
            index.scales.push(scale);
            scratch.words.iter().for_each(|&(word, _)| index.insert(word.into(), reference));
        }
        Ok(index)
    }

    fn add_column(&mut self) -> u32 {
        self.tiles.resize(self.tiles.len() + self.height, Tile::default());
        self.repeats.push(Vec::new());
        self.repeats.len() as u32 - 1
    }

    fn insert(&mut self, word: usize, reference: usize) {
        if self.columns[word] == 0 {
            self.columns[word] = self.add_column();
        }
        let (column, bit) = (self.columns[word] as usize, 1 << (reference % TILE / LANES));
        let lane = &mut self.tiles[column * self.height + reference / TILE].0[reference % LANES];
        if *lane & bit != 0 {
            self.repeats[column].push(reference as u32);
        }
        *lane |= bit;
    }

    /// Lists the lesser of each word and its reverse complement, and whether the two are the same.
    /// Such a word matches on both strands, so it counts twice. Gives the sequence's scale.
    fn read(&self, sequence: &[u8], Scratch { words, counts, .. }: &mut Scratch) -> f32 {
        let (mask, top) = (self.columns.len() - 1, 2 * (self.length - 1));
        let (mut forward, mut reverse, mut run, mut self_kernel) = (0, 0, 0, 0);
        words.clear();
        counts.resize(self.columns.len(), 0);
        for &letter in sequence {
            let code = self.codes[usize::from(letter)];
            if code == UNKNOWN {
                run *= usize::from(GAPS.contains(&letter));
                continue;
            }
            forward = (forward << 2 | usize::from(code)) & mask;
            reverse = reverse >> 2 | usize::from(3 - code) << top;
            run += 1;
            if run >= self.length {
                let word = forward.min(reverse);
                self_kernel += (2 * u64::from(counts[word]) + 1) << u8::from(forward == reverse);
                counts[word] += 1;
                words.push((word as u16, forward == reverse));
            }
        }
        words.iter().for_each(|&(word, _)| counts[usize::from(word)] = 0);
        if self_kernel == 0 { 0.0 } else { (self_kernel as f32).sqrt().recip() }
    }

    /// Writes the kernel of `read` with each reference.
    pub fn row(&self, read: &[u8], scratch: &mut Scratch, row: &mut [f32]) {
        let scale = self.read(read, scratch);
        let Scratch { words, columns, planes, .. } = scratch;
        columns.clear();
        for &(word, is_twice) in &*words {
            let column = self.columns[usize::from(word)];
            columns.push(column);
            columns.extend(is_twice.then_some(column));
        }
        columns.resize(columns.len().next_multiple_of(STEP), 0);
        planes.resize(self.height, Default::default());
        row.fill(0.0);
        for &column in &*columns {
            self.repeats[column as usize].iter().for_each(|&own| row[own as usize] += 1.0);
        }
        dispatch!(Level::new(), simd => {
            for columns in columns.chunks((1 << PLANES) - STEP) {
                self.count(simd, columns, planes, row);
            }
            row.iter_mut().zip(&self.scales).for_each(|(entry, own)| *entry *= scale * own);
        });
    }

    /// Adds the columns to `row`. Meanwhile, plane p holds bit p of each reference's sum.
    #[inline(always)]
    fn count<S: Simd>(
        &self,
        simd: S,
        columns: &[u32],
        planes: &mut [[Tile; PLANES]],
        row: &mut [f32],
    ) {
        let depth = columns.len().ilog2() as usize + 1;
        for step in columns.as_chunks::<STEP>().0 {
            let step = step.map(|own| &self.tiles[own as usize * self.height..][..planes.len()]);
            for (tile, planes) in planes.iter_mut().enumerate() {
                let mut carries = [u16x32::splat(simd, 0); STEP / 2];
                let ([ones, twos, fours, eights], higher) =
                    planes.split_first_chunk_mut().expect("there are more planes");
                let mut sum = load(simd, ones);
                for (carry, [a, b]) in carries.iter_mut().zip(step.as_chunks().0) {
                    *carry = add(&mut sum, load(simd, &a[tile]), load(simd, &b[tile]));
                }
                ones.0 = sum.to_array();
                halve::<S, 4>(simd, twos, &mut carries);
                halve::<S, 2>(simd, fours, &mut carries);
                halve::<S, 1>(simd, eights, &mut carries);
                for plane in &mut higher[..depth - 4] {
                    let before = load(simd, plane);
                    plane.0 = (before ^ carries[0]).to_array();
                    carries[0] &= before;
                }
            }
        }
        for (planes, row) in planes.iter_mut().zip(row.chunks_mut(TILE)) {
            for (bit, row) in (0_u32..).zip(row.chunks_mut(LANES)) {
                let mut sums = u16x32::splat(simd, 0);
                for plane in planes[..depth].iter().rev() {
                    sums = sums + sums + ((load(simd, plane) >> bit) & u16x32::splat(simd, 1));
                }
                row.iter_mut()
                    .zip(sums.to_array())
                    .for_each(|(entry, sum)| *entry += f32::from(sum));
            }
            planes.fill(Tile::default());
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, tile: &Tile) -> u16x32<S> {
    u16x32::from_slice(simd, &tile.0)
}

/// Adds two bits to each bit of `sum`, and gives the carries.
#[inline(always)]
fn add<S: Simd>(sum: &mut u16x32<S>, a: u16x32<S>, b: u16x32<S>) -> u16x32<S> {
    let (either, both) = (*sum ^ a, *sum & a);
    *sum = either ^ b;
    both | (either & b)
}

/// Adds so many pairs of carries to a plane, and leaves the next plane's in their place.
#[inline(always)]
fn halve<S: Simd, const PAIRS: usize>(
    simd: S,
    plane: &mut Tile,
    carries: &mut [u16x32<S>; STEP / 2],
) {
    let mut sum = load(simd, plane);
    for pair in 0..PAIRS {
        carries[pair] = add(&mut sum, carries[2 * pair], carries[2 * pair + 1]);
    }
    plane.0 = sum.to_array();
}

#[cfg(test)]
mod tests {
    use mercer_gram::random::Random;
    use mercer_kernels::gram_array;
    use mercer_kernels::string::{Spectrum, StringKernel};

    use super::*;

    #[test]
    fn rows_are_those_of_the_spectrum_kernel() {
        let mut random = Random::new(1, b"");
        let letters = b"AAAAAAAACCCGGGGTTTTtttuN-";
        // The first has more words than the planes can count, and the second has none.
        let sequence = |length| Vec::from_iter((0..length).map(|_| letters[random.below(25)]));
        let all: Sequences = [9000, 2].into_iter().chain([70; 530]).map(sequence).collect();
        for k in [3, 4, 8] {
            let kernel = StringKernel::builder(Alphabet::dna(), Spectrum::new(k)).build().unwrap();
            let (index, mut scratch) = (WordIndex::new(&all, k).unwrap(), Scratch::default());
            let (gram, mut row) = (gram_array(&kernel, &all).unwrap(), vec![0.0; all.len()]);
            for (read, expected) in all.iter().zip(gram.rows()).take(40) {
                index.row(read, &mut scratch, &mut row);
                assert!(row.iter().zip(expected).all(|(&a, b)| (f64::from(a) - b).abs() < 1e-6));
            }
        }
    }
}
