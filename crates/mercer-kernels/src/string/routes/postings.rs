//! Rows from an inverted index: for each blanked word, the sequences that hold it.
//!
//! A row costs only as much as its sequence shares with the others. A word that many sequences hold
//! has a column of bytes instead of a list, so that SIMD adds it to many entries at once. Counts are
//! whole numbers, so their sums are exact in any order.

use std::ops::Range;

use fearless_simd::Level;

use super::blanks::of_words;
use super::table::Table;
use crate::parallel::tasks;
use crate::string::simd::columns::{Selection, TILE, Tile};

/// Adding a column takes as long as adding a list that holds one sequence in this many.
pub const COLUMN_SHARE: usize = 32;
/// The most bytes in the columns of masks with one weight.
const COLUMN_BYTES: usize = 1 << 28;
/// The most sums that one task holds, and the most blanked words in its rows.
const TASK_SUMS: usize = 1 << 21;
const TASK_WORDS: usize = 1 << 24;
/// The sums of a band of rows, which stay in cache while it goes through the masks.
const BAND_SUMS: usize = 1 << 17;

/// Where the sequences that hold a group's words are recorded.
#[derive(Clone, Copy)]
struct Head {
    /// The first posting, or the column.
    start: u32,
    /// The number of postings, or [`IN_COLUMN`].
    length: u32,
}

const IN_COLUMN: u32 = u32::MAX;

/// The most sequences that an index can hold.
pub const MAX_SEQUENCES: usize = 1 << 24;

/// A sequence in the high three bytes, and a count in the low. A larger count takes several.
type Posting = u32;

/// How many postings are copied at once, whatever the length of their list.
const STRIDE: usize = 16;
/// How many postings are queued before they are added.
const QUEUE: usize = 1 << 10;

/// The index of one mask.
struct Lists {
    /// A head for each word rather than for each group, which saves a look-up.
    heads: Vec<Head>,
    postings: Vec<Posting>,
}

/// The index of the masks that have one weight.
struct Layer {
    weight: f64,
    lists: Vec<Lists>,
    /// For each stretch of [`TILE`] sequences, their part of every column.
    tiles: Vec<Vec<Tile>>,
    /// The largest count in each column.
    largest: Vec<u8>,
}

/// The inverted index of a [`Table`] whose `W` is a Hamming profile.
pub struct Postings {
    layers: Vec<Layer>,
}

/// The mean, over all words, of the postings that a word meets or that its column is worth.
pub fn sharing(table: &Table<'_>, mask: usize) -> f64 {
    let (of_word, mut counts) =
        (of_words(table.masks(), mask), vec![0_u32; table.masks()[mask].count]);
    let slots = table.bags.iter().flat_map(|bag| bag.right());
    slots.for_each(|&slot| counts[of_word[slot as usize] as usize] += 1);
    let most = table.bags.len().div_ceil(COLUMN_SHARE) as f64;
    let counts = counts.into_iter().map(f64::from);
    counts.clone().map(|count| count * count.min(most)).sum::<f64>() / counts.sum::<f64>().max(1.0)
}

impl Postings {
    /// Words in at least `column_from` sequences get a column.
    ///
    /// Runs on one thread: it is built on first use, while other threads may be waiting for it.
    pub fn new(table: &Table<'_>, column_from: usize) -> Self {
        let mut first = 0;
        let layers = table.masks().chunk_by(|a, b| a.weight == b.weight).map(|masks| {
            let mut layer = Layer {
                weight: masks[0].weight,
                lists: Vec::new(),
                tiles: vec![Vec::new(); table.bags.len().div_ceil(TILE)],
                largest: Vec::new(),
            };
            (first..first + masks.len()).for_each(|mask| layer.add_mask(table, mask, column_from));
            first += masks.len();
            layer
        });
        Self { layers: layers.collect() }
    }

    /// Writes `K[rows][cols]`. There is at least one column.
    pub fn block(&self, table: &Table<'_>, rows: &[usize], cols: &[usize], out: &mut [f64]) {
        let width = table.bags.len().next_multiple_of(TILE);
        let tiles = cols.iter().map(|j| j / TILE);
        let tiles = tiles.fold(width..0, |span, t| span.start.min(t)..span.end.max(t + 1));
        let words: usize = rows.iter().map(|&i| table.bags[i].left().len()).sum();
        let words = (words * table.masks().len() / rows.len()).max(1);
        // Many rows at a time find each list and each tile in cache.
        let share = rows.len().div_ceil(rayon::current_num_threads());
        let share = share.min(TASK_SUMS / width).min(TASK_WORDS / words).max(1);

        let bands = out.chunks_mut(share * cols.len()).zip(rows.chunks(share));
        tasks(bands).for_each(|(out, rows)| {
            out.fill(0.0);
            let mut sums = vec![0; rows.len() * width];
            for layer in &self.layers {
                sums.fill(0);
                layer.count(table, rows, tiles.clone(), &mut sums);
                for (out, sums) in out.chunks_mut(cols.len()).zip(sums.chunks(width)) {
                    let entries = out.iter_mut().zip(cols);
                    entries.for_each(|(out, &j)| *out += layer.weight * sums[j] as f64);
                }
            }
        });
    }
}

/// The count of a group's postings so far, with the last posting and the largest count.
#[derive(Clone, Copy)]
struct Census {
    postings: u32,
    last: Posting,
    largest: u8,
    in_column: bool,
}

impl Census {
    const NOTHING: Self = Self { postings: 0, last: Posting::MAX, largest: 0, in_column: false };

    fn count(&mut self, sequence: u32) {
        let extends = self.last >> 8 == sequence && (self.last as u8) < u8::MAX;
        self.last = 1 + if extends { self.last } else { sequence << 8 };
        self.postings += u32::from(!extends);
        self.largest = self.largest.max(self.last as u8);
    }
}

impl Lists {
    /// Reads the postings into cache in order, if that is quicker than so many misses at random.
    fn warm(&self, words: usize) {
        let lines = self.postings.iter().step_by(64 / size_of::<Posting>());
        if lines.len() <= (8 * words).min(1 << 15) {
            std::hint::black_box(lines.fold(0, |all, posting| all ^ posting));
        }
    }
}

impl Layer {
    fn add_mask(&mut self, table: &Table<'_>, mask: usize, column_from: usize) {
        let of_word = of_words(table.masks(), mask);
        let sequences = || table.bags.iter().map(|bag| bag.right()).zip(0_u32..);
        let group = |slot: &u32| of_word[*slot as usize] as usize;

        let mut census = vec![Census::NOTHING; table.masks()[mask].count];
        // Each sequence's groups are read before any is written, so that the cache misses overlap.
        let mut groups = Vec::new();
        for (slots, sequence) in sequences() {
            groups.clear();
            groups.extend(slots.iter().map(|slot| (group(slot), census[group(slot)].postings)));
            groups.iter().for_each(|&(group, _)| census[group].count(sequence));
        }

        let (room, mut total) = (COLUMN_BYTES / (self.tiles.len() * TILE).max(1), 0);
        let head = |seen: &Census| {
            let fits = seen.largest < u8::MAX && self.largest.len() < room;
            if seen.postings as usize >= column_from && fits {
                self.largest.push(seen.largest);
                return Head { start: self.largest.len() as u32 - 1, length: IN_COLUMN };
            }
            total += seen.postings;
            Head { start: total - seen.postings, length: seen.postings }
        };
        let heads: Vec<Head> = census.iter().map(head).collect();
        let mut postings = vec![0; total as usize + STRIDE];
        self.tiles.iter_mut().for_each(|tile| tile.resize(self.largest.len(), Tile::default()));
        // The second pass counts on from each list's start.
        for (census, &Head { start, length }) in census.iter_mut().zip(&heads) {
            *census = Census { postings: start, in_column: length == IN_COLUMN, ..Census::NOTHING };
        }
        for (slots, sequence) in sequences() {
            let tile = &mut self.tiles[sequence as usize / TILE];
            groups.clear();
            groups.extend(slots.iter().map(|slot| (group(slot), census[group(slot)].postings)));
            for &(group, column) in &groups {
                let seen = &mut census[group];
                if seen.in_column {
                    tile[column as usize].0[sequence as usize % TILE] += 1;
                } else {
                    seen.count(sequence);
                    postings[seen.postings as usize - 1] = seen.last;
                }
            }
        }
        let heads = of_word.iter().map(|&group| heads[group as usize]).collect();
        self.lists.push(Lists { heads, postings });
    }

    /// Adds to each row's sums the blanked words that it shares with each sequence, at least with
    /// those in `tiles`.
    fn count(&self, table: &Table<'_>, rows: &[usize], tiles: Range<usize>, sums: &mut [u64]) {
        let width = self.tiles.len() * TILE;
        let (mut selections, mut queue) = (vec![Selection::default(); rows.len()], Queue::new());
        let height = (BAND_SUMS / width).max(1);
        let bands = rows.chunks(height).zip(sums.chunks_mut(height * width));
        for ((rows, sums), selections) in bands.zip(selections.chunks_mut(height)) {
            let words: usize = rows.iter().map(|&row| table.bags[row].left().len()).sum();
            for lists in &self.lists {
                lists.warm(words);
                for ((&row, sums), selection) in
                    rows.iter().zip(sums.chunks_mut(width)).zip(&mut *selections)
                {
                    for &slot in table.bags[row].left() {
                        let Head { start, length } = lists.heads[slot as usize];
                        match length {
                            IN_COLUMN => selection.push(start, self.largest[start as usize]),
                            _ => {
                                queue.push(&lists.postings[start as usize..], length as usize, sums)
                            }
                        }
                    }
                    queue.flush(sums);
                }
            }
        }
        for tile in tiles {
            for (sums, selection) in sums.chunks_mut(width).zip(&selections) {
                selection.add(Level::new(), &self.tiles[tile], &mut sums.as_chunks_mut().0[tile]);
            }
        }
    }
}

/// Postings on their way into one row's sums.
///
/// Most lists are short. Copying a fixed number of postings takes no branch that depends on a
/// list's length, so cache misses overlap, and the adding is one long loop.
struct Queue {
    postings: [Posting; QUEUE + STRIDE],
    length: usize,
}

impl Queue {
    fn new() -> Self {
        Self { postings: [0; QUEUE + STRIDE], length: 0 }
    }

    /// Takes the first `count` postings. [`STRIDE`] more must follow them.
    #[inline]
    fn push(&mut self, postings: &[Posting], count: usize, sums: &mut [u64]) {
        let mut from = 0;
        while from < count {
            self.postings[self.length..][..STRIDE].copy_from_slice(&postings[from..][..STRIDE]);
            self.length += STRIDE.min(count - from);
            from += STRIDE;
            if self.length >= QUEUE {
                self.flush(sums);
            }
        }
    }

    fn flush(&mut self, sums: &mut [u64]) {
        let mut add = |posting: Posting| sums[posting as usize >> 8] += u64::from(posting as u8);
        // Loads that run ahead of the stores do not have to wait for them.
        let (eights, rest) = self.postings[..std::mem::take(&mut self.length)].as_chunks::<8>();
        eights.iter().for_each(|&eight| eight.into_iter().for_each(&mut add));
        rest.iter().copied().for_each(add);
    }
}
