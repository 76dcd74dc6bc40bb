//! Rows from an inverted index: for each blanked word, the sequences that hold it.
//!
//! A row costs only as much as its sequence shares with the others. Counts are whole numbers, so
//! their sums are exact in any order.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use rayon::prelude::*;

use super::blanks::Groups;
use super::table::Table;

/// How many rows are computed together where sequences share many words.
pub const LANES: usize = 8;

/// The most sums that one task holds.
const TASK_ENTRIES: usize = 1 << 21;

#[derive(Clone, Copy, Default)]
struct Posting {
    sequence: u32,
    count: f32,
}

/// For each group of one mask, the sequences that hold its words, in rising order.
struct Lists {
    starts: Vec<u32>,
    postings: Vec<Posting>,
}

impl Lists {
    fn new(table: &Table<'_>, groups: &Groups) -> Self {
        let groups_of = |sequence: usize| {
            table.bags[sequence].right().iter().map(|&slot| groups.of_word[slot as usize] as usize)
        };
        // For each group: the last sequence seen in it, and its length or its next free place.
        let mut state = vec![(u32::MAX, 0); groups.count];
        for sequence in 0..table.bags.len() {
            for group in groups_of(sequence) {
                let (last, length) = state[group];
                state[group] = (sequence as u32, length + u32::from(last != sequence as u32));
            }
        }
        let mut starts = Vec::with_capacity(groups.count + 1);
        let total = state.iter_mut().fold(0, |start, state| {
            starts.push(start);
            start + std::mem::replace(state, (u32::MAX, start)).1
        });
        starts.push(total);
        let mut postings = vec![Posting::default(); total as usize];
        for sequence in 0..table.bags.len() {
            for group in groups_of(sequence) {
                let (last, next) = state[group];
                let next = next + u32::from(last != sequence as u32);
                state[group] = (sequence as u32, next);
                let posting = &mut postings[next as usize - 1];
                *posting = Posting { sequence: sequence as u32, count: posting.count + 1.0 };
            }
        }
        Self { starts, postings }
    }

    /// The postings of one group that lie among `wanted`, or all of them if that is `None`.
    #[inline(always)]
    fn get(&self, group: u32, wanted: &Option<Range<u32>>) -> &[Posting] {
        let group = group as usize;
        let all = &self.postings[self.starts[group] as usize..self.starts[group + 1] as usize];
        let Some(wanted) = wanted.as_ref().filter(|_| all.len() > 16) else { return all };
        let from = &all[all.partition_point(|posting| posting.sequence < wanted.start)..];
        &from[..from.partition_point(|posting| posting.sequence < wanted.end)]
    }
}

/// The mean number of sequences that share one of a sequence's blanked words, at most.
pub fn sharing(table: &Table<'_>, groups: &Groups) -> f64 {
    let mut counts = vec![0.0_f64; groups.count];
    let slots = table.bags.iter().flat_map(|bag| bag.right());
    slots.for_each(|&slot| counts[groups.of_word[slot as usize] as usize] += 1.0);
    let pairs: f64 = counts.iter().map(|count| count * count.min(table.bags.len() as f64)).sum();
    pairs / counts.iter().sum::<f64>().max(1.0)
}

/// The inverted index of a [`Table`] whose `W` is a Hamming profile.
pub struct Postings {
    lists: Vec<Lists>,
    in_lanes: bool,
}

impl Postings {
    /// Runs on one thread: it is built on first use, while other threads may be waiting for it.
    pub fn new(table: &Table<'_>, in_lanes: bool) -> Self {
        Self { lists: table.masks().iter().map(|mask| Lists::new(table, mask)).collect(), in_lanes }
    }

    /// Writes `K[rows][cols]`. There is at least one column.
    pub fn block(&self, table: &Table<'_>, rows: &[usize], cols: &[usize], out: &mut [f64]) {
        let size = table.bags.len();
        let span = cols.iter().fold(size..0, |span, &j| span.start.min(j)..span.end.max(j + 1));
        let wanted = (span.len() < size).then_some(span.start as u32..span.end as u32);
        // Many rows at a time find each mask's lists in cache.
        let share =
            rows.len().div_ceil(rayon::current_num_threads()).min(TASK_ENTRIES / size).max(1);
        let (share, height) = if self.in_lanes { (LANES, LANES) } else { (share, share) };

        out.par_chunks_mut(share * cols.len()).zip(rows.par_chunks(share)).for_each(
            |(out, rows)| {
                out.fill(0.0);
                let mut sums = vec![0.0; height * size];
                let mut lists = self.lists.iter();
                for masks in table.masks().chunk_by(|a, b| a.weight == b.weight) {
                    sums.fill(0.0);
                    for (groups, lists) in masks.iter().zip(&mut lists) {
                        let task = Task { table, groups, lists, rows, wanted: &wanted };
                        match self.in_lanes {
                            true => {
                                dispatch!(Level::new(), simd => task.add_in_lanes(simd, &mut sums))
                            }
                            false => task.add_by_row(&mut sums),
                        }
                    }
                    let (row_step, col_step) = if self.in_lanes { (1, LANES) } else { (size, 1) };
                    for (r, out) in out.chunks_mut(cols.len()).enumerate() {
                        for (out, j) in out.iter_mut().zip(cols) {
                            *out += masks[0].weight * sums[r * row_step + j * col_step];
                        }
                    }
                }
            },
        );
    }
}

/// Some rows under one mask.
struct Task<'a> {
    table: &'a Table<'a>,
    groups: &'a Groups,
    lists: &'a Lists,
    rows: &'a [usize],
    wanted: &'a Option<Range<u32>>,
}

impl Task<'_> {
    fn groups_of(&self, row: usize) -> impl Iterator<Item = u32> {
        self.table.bags[row].left().iter().map(|&slot| self.groups.of_word[slot as usize])
    }

    /// `sums` holds one row after another.
    fn add_by_row(&self, sums: &mut [f64]) {
        let mut lists = Vec::new();
        for (&row, sums) in self.rows.iter().zip(sums.chunks_mut(self.table.bags.len())) {
            // Finding all the lists first lets their cache misses overlap.
            lists.clear();
            lists.extend(self.groups_of(row).map(|group| self.lists.get(group, self.wanted)));
            for list in &lists {
                list.iter().for_each(|p| sums[p.sequence as usize] += f64::from(p.count));
            }
        }
    }

    /// `sums` holds one column after another. A list that several rows hold is read once.
    #[inline(always)]
    fn add_in_lanes<S: Simd>(&self, simd: S, sums: &mut [f64]) {
        let sums = sums.as_chunks_mut::<LANES>().0;
        let tagged = |(lane, &row)| self.groups_of(row).map(move |g| u64::from(g) << 8 | lane);
        let mut words: Vec<u64> = (0..).zip(self.rows).flat_map(tagged).collect();
        words.sort_unstable();
        for same in words.chunk_by(|a, b| a >> 8 == b >> 8) {
            let mut counts = [0.0; LANES];
            same.iter().for_each(|word| counts[*word as usize % LANES] += 1.0);
            let counts = f64x8::load_array(simd, counts);
            for posting in self.lists.get((same[0] >> 8) as u32, self.wanted) {
                let sum = &mut sums[posting.sequence as usize];
                counts
                    .mul_add(f64::from(posting.count), f64x8::load_array_ref(simd, sum))
                    .store_array(sum);
            }
        }
    }
}
