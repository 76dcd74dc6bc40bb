//! The close pairs among each sequence's own words, for hundreds of sequences of four letters at once.
//!
//! Each sequence has one bit of a vector, so all walk the diagonals of their tables of pairs
//! together. As in [`sliced`](super::sliced), the mismatches are a binary counter with one vector
//! for each digit. So are the counts of pairs, which are never visited one by one.

use std::cell::Cell;
use std::ops::Range;

use fearless_simd::{Level, prelude::*};
use mercer_gram::random::draw;

use super::sliced::advance;
use super::tally::{Counts, DISTANCES, Tally, WAITING};
use crate::simd::dispatch;

/// The sequences that fill the widest vector.
pub const GROUP: usize = 512;
/// The longest words, whose mismatches fill four digits.
pub const LONGEST: usize = 15;

/// Counts ordered pairs of words of one length.
#[derive(Clone, Copy, Debug)]
pub struct OwnPairs {
    pub length: usize,
    /// Whether a pair's second word may also be from the reverse complement.
    pub both_strands: bool,
}

impl OwnPairs {
    /// The counts of each sequence.
    pub fn of_each(self, level: Level, sequences: &[&[u8]]) -> Vec<Counts> {
        let mut all = Vec::new();
        for group in sequences.chunks(lanes(level)) {
            let letters = group.iter().map(|codes| codes.len()).max().unwrap_or(0);
            let words = (letters + 1).saturating_sub(self.length);
            let whole = Strip { words, step: words.max(1) };
            self.count(level, group, whole, 1, &mut |_, _, counts| all.extend(counts));
        }
        all
    }

    /// The counts of the windows of `words` words that start at each multiple of `step`. `codes`
    /// holds a window, and no unknown letter.
    ///
    /// Each pair is counted once, in the [`Strip`] of the last window that holds it, and its tile
    /// tells the first. The sequence is cut into a stripe for each bit of a vector.
    pub fn of_windows(self, level: Level, codes: &[u8], words: usize, step: usize) -> Vec<Counts> {
        let width = words + self.length - 1;
        let strips = (codes.len() + 1 - self.length).div_ceil(step);
        let each = strips.div_ceil(lanes(level));
        // What lies past the end cancels out. It is noise, as near pairs take longer to count.
        let noise = (0..each * step + width).map(|at| draw(0, at) as u8 % 4);
        let padded = Vec::from_iter(codes.iter().copied().chain(noise));
        let stripe = |first: usize| &padded[first * step..][..(each - 1) * step + width];
        let stripes = Vec::from_iter((0..strips).step_by(each).map(stripe));

        let mut changes = vec![[0; DISTANCES]; strips + each];
        self.count(level, &stripes, Strip { words, step }, each, &mut |strip, tile, counts| {
            for (last, &counts) in (strip..).step_by(each).zip(counts) {
                combine(&mut changes[last.saturating_sub(tile)], counts, u64::wrapping_add);
                combine(&mut changes[last + 1], counts, u64::wrapping_sub);
            }
        });
        changes.truncate((codes.len() - width) / step + 1);
        for window in 1..changes.len() {
            let before = changes[window - 1];
            combine(&mut changes[window], before, u64::wrapping_add);
        }
        changes
    }

    /// Lays so many strips, a step apart. `visit` gets the number of each strip and of each of its
    /// tiles, with every sequence's counts there.
    fn count(
        self,
        level: Level,
        group: &[&[u8]],
        strip: Strip,
        strips: usize,
        visit: &mut dyn FnMut(usize, usize, &[Counts]),
    ) {
        assert!((1..=LONGEST).contains(&self.length));
        let diagonals = strip.diagonals(self.both_strands);
        let mut counts = vec![[0; DISTANCES]; lanes(level)];
        dispatch!(level, simd => {
            let mut walk = Walk::new(simd, group, self.length, strip);
            for number in 0..strips {
                for (lowest, diagonals) in diagonals.iter().enumerate() {
                    for diagonal in diagonals {
                        walk.follow(diagonal, number * strip.step, lowest);
                    }
                    for tally in walk.tiles.iter_mut().filter(|tally| tally.filled > 0) {
                        tally.add_up(lowest);
                    }
                }
                for (tile, tally) in walk.tiles.iter_mut().enumerate() {
                    tally.take(&mut counts);
                    visit(number, tile, &counts[..group.len()]);
                }
            }
        });
    }
}

/// How many sequences a vector holds.
fn lanes(level: Level) -> usize {
    fn bits<S: Simd>(_: S) -> usize {
        8 * S::u8s::LEN
    }
    dispatch!(level, simd => bits(simd))
}

fn combine(own: &mut Counts, other: Counts, operation: fn(u64, u64) -> u64) {
    *own = std::array::from_fn(|distance| operation(own[distance], other[distance]));
}

/// The pairs of words `i ≤ j` of a window, with `i` in its first step. Tile `t` has those whose `j`
/// is `t` whole steps from the end, so that the `t` windows before hold them too.
#[derive(Clone, Copy)]
struct Strip {
    words: usize,
    step: usize,
}

/// Words `i` against those from `j` upwards, or against the reverse complements of those from `j`
/// downwards.
struct Diagonal {
    is_reverse: bool,
    i: Range<usize>,
    j: usize,
    /// The tile that it starts in, and how many steps lead out of that.
    tile: (usize, usize),
}

impl Strip {
    /// The tables of both strands are symmetric. These are the diagonals of the pairs on the line of
    /// symmetry, which count once, and then of the others, which count twice.
    fn diagonals(self, both_strands: bool) -> [Vec<Diagonal>; 2] {
        let (Self { words, step }, rows) = (self, self.step.min(self.words));
        let diagonal = |is_reverse: bool, i: Range<usize>, j: usize| {
            (!i.is_empty()).then(|| {
                let (tile, after) = ((words - 1 - j) / step, (words - 1 - j) % step);
                let room = if is_reverse { step - after } else { after + 1 };
                Diagonal { is_reverse, i, j, tile: (tile, room) }
            })
        };
        let forward = |j: usize| diagonal(false, 0..rows.min(words - j), j);
        let mut once = Vec::from_iter(forward(0));
        let mut twice = Vec::from_iter((1..words).flat_map(forward));
        if both_strands {
            once.extend((0..rows).flat_map(|i| diagonal(true, i..i + 1, i)));
            twice.extend((0..rows + words).flat_map(|sum| {
                let first = (sum + 1).saturating_sub(words);
                diagonal(true, first..rows.min(sum.div_ceil(2)), sum - first)
            }));
        }
        [once, twice]
    }
}

struct Walk<S: Simd> {
    simd: S,
    length: usize,
    step: usize,
    /// For each strand, each of the two bits of a letter, and each position.
    letters: [[Vec<S::u8s>; 2]; 2],
    /// For each strand and position, whether no word starts there. Empty if one always does.
    gaps: [Vec<S::u8s>; 2],
    /// A zero, and then whether the letters differ along the present diagonal.
    differ: Vec<S::u8s>,
    tiles: Vec<Tally<S>>,
}

impl<S: Simd> Walk<S> {
    #[inline(always)]
    fn new(simd: S, group: &[&[u8]], length: usize, Strip { words, step }: Strip) -> Self {
        let nothing = S::u8s::splat(simd, 0);
        let mut planes = [(); 3].map(|()| Vec::new());
        for (plane, bytes) in planes.iter_mut().zip(transpose(group, S::u8s::LEN)) {
            for bytes in bytes.chunks(S::u8s::LEN) {
                plane.push(S::u8s::from_slice(simd, bytes));
            }
        }
        let [low, high, known] = planes;
        let mut reverse = [low.clone(), high.clone()];
        for plane in &mut reverse {
            plane.reverse();
            for bits in plane {
                *bits = !*bits;
            }
        }
        let is_whole = |codes: &&[u8]| {
            codes.len() == known.len() && codes.iter().fold(0, |all, code| all | code) < 4
        };
        let mut gaps = Vec::new();
        if !group.iter().all(is_whole) {
            for word in known.windows(length) {
                let mut gap = nothing;
                for &known in word {
                    gap |= !known;
                }
                gaps.push(gap);
            }
        }
        let reverse_gaps = gaps.iter().rev().copied().collect();
        let mut tiles = Vec::new();
        for _ in 0..words.div_ceil(step).max(1) {
            tiles.push(Tally::new(simd, 4 * step.min(words).pow(2)));
        }
        let (letters, differ) = ([[low, high], reverse], vec![nothing; known.len() + 1]);
        Self { simd, length, step, letters, gaps: [gaps, reverse_gaps], differ, tiles }
    }

    /// Gives the pairs of a diagonal, in the strip at `start`, to their tiles.
    #[inline(always)]
    fn follow(&mut self, diagonal: &Diagonal, start: usize, lowest: usize) {
        let &Diagonal { is_reverse, ref i, j, tile: (mut tile, mut room) } = diagonal;
        let (length, pairs, strand) = (self.length, i.len(), usize::from(is_reverse));
        let (i, j) = (start + i.start, start + j);
        let j = if is_reverse { self.letters[0][0].len() - length - j } else { j };
        let span = pairs + length - 1;
        let [x_low, x_high] = self.letters[0].each_ref().map(|bits| &bits[i..][..span]);
        let [y_low, y_high] = self.letters[strand].each_ref().map(|bits| &bits[j..][..span]);
        let differ = Cell::from_mut(&mut self.differ[..=span]).as_slice_of_cells();

        let nothing = S::u8s::splat(self.simd, 0);
        let mut counter = [nothing; 4];
        for (at, entering) in (0..span).zip(&differ[1..length]) {
            entering.set((x_low[at] ^ y_low[at]) | (x_high[at] ^ y_high[at]));
            advance(&mut counter, entering.get(), nothing);
        }
        let mut done = 0;
        while done < pairs {
            let tally = &mut self.tiles[tile];
            let steps = (pairs - done).min(room).min(WAITING - tally.filled);
            let [x_low, x_high, y_low, y_high] =
                [x_low, x_high, y_low, y_high].map(|bits| &bits[done + length - 1..][..steps]);
            let (leaving, entering) = (&differ[done..][..steps], &differ[done + length..][..steps]);
            let [ones, twos, far] =
                tally.waiting.each_mut().map(|bits| &mut bits[tally.filled..][..steps]);
            for at in 0..steps {
                let up = (x_low[at] ^ y_low[at]) | (x_high[at] ^ y_high[at]);
                advance(&mut counter, up, leaving[at].get());
                entering[at].set(up);
                (ones[at], twos[at], far[at]) = (counter[0], counter[1], counter[2] | counter[3]);
            }
            if !self.gaps[0].is_empty() {
                let gaps = self.gaps[0][i + done..].iter().zip(&self.gaps[strand][j + done..]);
                for (far, (&own, &other)) in far.iter_mut().zip(gaps) {
                    *far |= own | other;
                }
            }
            (done, room, tally.filled) = (done + steps, room - steps, tally.filled + steps);
            if tally.filled == WAITING {
                tally.add_up(lowest);
            }
            if room == 0 {
                (tile, room) =
                    (if is_reverse { tile + 1 } else { tile.wrapping_sub(1) }, self.step);
            }
        }
    }
}

/// For each position, `size` bytes with a bit for each sequence: the two bits of its letter, and
/// whether that is known. Sequence `s` has bit `s / size` of byte `s % size`. Spare bits repeat
/// the sequences.
fn transpose(group: &[&[u8]], size: usize) -> [Vec<u8>; 3] {
    let longest = group.iter().map(|codes| codes.len()).max().unwrap_or(0);
    let mut planes = [(); 3].map(|()| vec![0_u8; longest * size]);
    let mut columns = [(); 3].map(|()| vec![0_u8; longest]);
    for byte in 0..size {
        let [low, high, known] = &mut columns;
        for bit in 0..8 {
            let codes = &group[(bit * size + byte) % group.len()];
            for (((low, high), known), &code) in
                low.iter_mut().zip(&mut *high).zip(&mut *known).zip(*codes)
            {
                *low |= (code & 1) << bit;
                *high |= (code >> 1 & 1) << bit;
                *known |= u8::from(code < 4) << bit;
            }
        }
        for (plane, column) in planes.iter_mut().zip(&mut columns) {
            let places = plane.chunks_exact_mut(size).zip(column);
            places.for_each(|(place, own)| place[byte] = std::mem::take(own));
        }
    }
    planes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::tests::{levels, noise};
    use crate::string::words::{UNKNOWN, strands};

    fn by_double_loop(OwnPairs { length, both_strands }: OwnPairs, x: &[u8]) -> Counts {
        let mut counts = [0; LONGEST + 1];
        for y in strands(x, 1 + usize::from(both_strands)) {
            let words = |z| <[u8]>::windows(z, length).filter(|u| !u.contains(&UNKNOWN));
            for (u, v) in words(x).flat_map(|u| words(&y).map(move |v| (u, v))) {
                counts[u.iter().zip(v).filter(|(a, b)| a != b).count()] += 1;
            }
        }
        *counts.first_chunk().unwrap()
    }

    #[test]
    fn every_level_counts_like_a_double_loop() {
        let code = |own: u8| if own == 40 { UNKNOWN } else { own % 4 };
        let mut all: Vec<Vec<u8>> =
            (3..GROUP).map(|n| noise(n % 61, 41).map(code).collect()).collect();
        all.extend([vec![0; 60], [0, 3].repeat(30), [1, 1, 2].repeat(20)]);
        let cases =
            [(1, true, 9), (2, false, 1), (6, false, GROUP), (11, true, GROUP), (15, true, 13)];
        for (length, both_strands, size) in cases {
            let pairs = OwnPairs { length, both_strands };
            let group = Vec::from_iter(all[..size].iter().map(Vec::as_slice));
            let expected = Vec::from_iter(group.iter().map(|x| by_double_loop(pairs, x)));
            for level in levels() {
                assert_eq!(pairs.of_each(level, &group), expected, "length {length} at {level:?}");
            }
        }
    }

    #[test]
    fn every_level_counts_each_window_like_a_double_loop() {
        let repeats = [vec![0; 130], [0, 3].repeat(70), [1, 1, 2].repeat(30)].concat();
        let codes = [noise(700, 4).collect(), repeats, noise(900, 4).collect()].concat();
        // Steps that divide the words or do not, one that exceeds them, and a single window.
        let cases = [
            (11, true, 70, 3, 1960),
            (11, true, 190, 50, 1960),
            (15, true, 200, 100, 1960),
            (6, false, 21, 1, 900),
            (1, true, 1, 1, 9),
            (8, true, 13, 19, 1960),
            (9, true, 92, 7, 100),
        ];
        for (length, both_strands, words, step, size) in cases {
            let (pairs, codes) = (OwnPairs { length, both_strands }, &codes[..size]);
            let windows = codes.windows(words + length - 1).step_by(step);
            let expected = Vec::from_iter(windows.map(|x| by_double_loop(pairs, x)));
            for level in levels() {
                let found = pairs.of_windows(level, codes, words, step);
                assert_eq!(found, expected, "{words} words every {step} at {level:?}");
            }
        }
    }
}
