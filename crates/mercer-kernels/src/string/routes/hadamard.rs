//! Products, rows and primal forms through a [`Convolution`].
//!
//! The words are sorted by their row of the table, so that scattering into it and gathering from it
//! stay in the first-level cache. They are sorted once: a part of the sequences, such as those of
//! one label, picks its words out of the whole.

use std::sync::{Arc, Mutex, PoisonError};

use mercer_gram::{Operator, Result};

use super::convolution::{Convolution, Fill, TableLayout, WordTable};
use super::table::gather;
use crate::kernel::operator;
use crate::parallel::{self, tasks};
use crate::simd::Float;
use crate::string::centre::PositionWeights;
use crate::string::comparison::Comparison;
use crate::string::simd::ahead::{fetch, read_ahead};
use crate::string::words::Weights;

/// How many sequences are sorted together.
const CHUNK: usize = 1 << 12;

/// How many threads can gather at once. It is fixed, so that sums are always taken in one order.
const PARTS: usize = 8;

/// Picking out a part of the sequences is quicker than sorting it, if it has one in so many.
const PICKED_FROM: usize = 12;

/// One word of one sequence of a chunk: the sequence in the highest bits, and the place in the
/// lowest. Neither can be out of range, which spares the inner loops their bounds checks.
#[derive(Clone, Copy, Default)]
struct Entry(u32);

impl Entry {
    const PLACE_BITS: u32 = u32::BITS - CHUNK.ilog2();

    fn new(sequence: u16, place: usize) -> Self {
        Self(u32::from(sequence) << Self::PLACE_BITS | place as u32)
    }

    fn sequence(self) -> usize {
        (self.0 >> Self::PLACE_BITS) as usize
    }

    /// `last` is one less than a power of two.
    fn place(self, last: usize) -> usize {
        self.0 as usize & last
    }
}

/// For each sequence of a chunk, its number in another chunk.
type Numbers = [u16; CHUNK];
const LEFT_OUT: u16 = u16::MAX;

/// The words of some sequences, sorted by row.
struct Sorted {
    starts: Vec<usize>,
    entries: Vec<Entry>,
    /// For each entry, unless all weigh 1.
    weights: Option<Vec<u8>>,
}

impl Sorted {
    fn new(comparison: &Comparison, sequences: &[Vec<u8>]) -> Self {
        let layout = TableLayout::new(comparison);
        let mut starts = vec![0; layout.rows() + 1];
        sequences
            .iter()
            .for_each(|codes| layout.for_each_place(codes, |row, _| starts[row + 1] += 1));
        for row in 0..layout.rows() {
            starts[row + 1] += starts[row];
        }
        let (mut next, mut entries) =
            (starts.clone(), vec![Entry::default(); starts[layout.rows()]]);
        let mut weights = comparison.centre.as_ref().map(|_| vec![0; entries.len()]);
        for (codes, sequence) in sequences.iter().zip(0..) {
            let own = comparison.word_weights(codes, 0);
            let mut own = PositionWeights::new(&own);
            layout.for_each_place(codes, |row, place| {
                entries[next[row]] = Entry::new(sequence, place);
                if let Some(weights) = &mut weights {
                    weights[next[row]] = own.one();
                }
                next[row] += 1;
            });
        }
        Self { starts, entries, weights }
    }

    /// The words of the sequences that have a new number, from each of these chunks in turn. They
    /// are at most `most`.
    fn picked(chunks: &[(&Self, &Numbers)], most: usize) -> Self {
        let (mut starts, mut entries) = (vec![0], vec![Entry::default(); most + 1]);
        let mut weights = chunks[0].0.weights.as_ref().map(|_| Vec::new());
        let mut count = 0;
        for row in 0..chunks[0].0.starts.len() - 1 {
            for (chunk, numbers) in chunks {
                // Each word is written, and the next takes its place unless it is kept.
                for entry in chunk.row(row) {
                    let number = numbers[entry.sequence()];
                    entries[count] = Entry::new(number, entry.place(u16::MAX.into()));
                    count += usize::from(number != LEFT_OUT);
                }
                if let Some((weights, all)) = weights.as_mut().zip(chunk.weighted_row(row)) {
                    let kept = all.filter(|(entry, _)| numbers[entry.sequence()] != LEFT_OUT);
                    weights.extend(kept.map(|(_, weight)| weight as u8));
                }
            }
            starts.push(count);
        }
        entries.truncate(count);
        Self { starts, entries, weights }
    }

    fn row(&self, row: usize) -> &[Entry] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }

    /// A row's entries with their weights, if they have any.
    fn weighted_row(&self, row: usize) -> Option<impl Iterator<Item = (&Entry, f64)>> {
        let weights = &self.weights.as_ref()?[self.starts[row]..];
        Some(self.row(row).iter().zip(weights.iter().map(|&weight| f64::from(weight))))
    }

    /// Adds each word's sequence's value to the rows from `first` on.
    fn scatter<T: Float>(&self, first: usize, values: &[T; CHUNK], rows: &mut [&mut [T]]) {
        for (row, entries) in (first..).zip(rows) {
            let last = entries.len() - 1;
            let entries = &mut entries[..=last];
            if let Some(words) = self.weighted_row(row) {
                words.for_each(|(entry, weight)| {
                    entries[entry.place(last)] +=
                        T::from_f64(weight * values[entry.sequence()].into());
                });
                continue;
            }
            // Loads that run ahead of the stores do not have to wait for them.
            let (groups, rest) = self.row(row).as_chunks::<8>();
            for group in groups {
                read_ahead(group);
                let group = *group;
                let values = group.map(|entry| values[entry.sequence()]);
                let words = group.into_iter().zip(values);
                words.for_each(|(entry, v)| entries[entry.place(last)] += v);
            }
            rest.iter().for_each(|entry| entries[entry.place(last)] += values[entry.sequence()]);
        }
    }

    /// Adds each word's value in the rows from `first` on to its sequence's sum.
    fn gather<T: Float>(&self, first: usize, rows: &[&mut [T]], sums: &mut [f64; CHUNK]) {
        for (row, entries) in (first..).zip(rows) {
            let last = entries.len() - 1;
            let entries = &entries[..=last];
            if let Some(words) = self.weighted_row(row) {
                words.for_each(|(entry, weight)| {
                    sums[entry.sequence()] += weight * entries[entry.place(last)].into();
                });
                continue;
            }
            let (groups, rest) = self.row(row).as_chunks::<8>();
            for group in groups {
                read_ahead(group);
                let group = *group;
                let values = group.map(|entry| entries[entry.place(last)].into());
                group.into_iter().zip(values).for_each(|(entry, v)| sums[entry.sequence()] += v);
            }
            rest.iter()
                .for_each(|entry| sums[entry.sequence()] += entries[entry.place(last)].into());
        }
    }
}

/// `Φ`, sorted for the table.
pub struct Hadamard {
    layout: TableLayout,
    comparison: Comparison,
    /// For each sequence, its chunk times [`CHUNK`] and its number there. Copies may share a slot.
    slots: Vec<usize>,
    chunks: Vec<Sorted>,
}

/// What one product needs besides `Φ`.
pub struct Workspace<T> {
    convolution: Convolution<T>,
    table: WordTable<T>,
    parts: Vec<Vec<f64>>,
}

/// Workspaces for rows, kept between calls: a new one costs about as much as a row.
pub type Pool<T> = Mutex<Vec<Workspace<T>>>;

impl Hadamard {
    pub fn new(comparison: &Comparison, sequences: &[Vec<u8>]) -> Self {
        Self {
            layout: TableLayout::new(comparison),
            comparison: comparison.clone(),
            slots: (0..sequences.len()).collect(),
            chunks: tasks(sequences.chunks(CHUNK)).map(|chunk| Sorted::new(comparison, chunk)),
        }
    }

    /// Whether [`pick`](Self::pick) is the quicker way to an index of some of `all` sequences.
    pub fn picking_pays(kept: usize, all: usize) -> bool {
        PICKED_FROM * kept >= all
    }

    /// The index of the sequences `keep`, whose codes are given. What is left of neighbouring chunks
    /// is joined, as far as it fits in one.
    pub fn pick(&self, keep: &[usize], sequences: &[Vec<u8>]) -> Self {
        let mut lengths = vec![None; self.chunks.len() * CHUNK];
        keep.iter().zip(sequences).for_each(|(&i, own)| lengths[self.slots[i]] = Some(own.len()));
        let mut numbers = vec![[LEFT_OUT; CHUNK]; self.chunks.len()];
        // The old chunks and the letters in each new chunk, and the new chunk of each old one.
        let (mut joined, mut homes) = (Vec::<(Vec<usize>, usize)>::new(), Vec::new());
        let mut taken = CHUNK;
        for (chunk, lengths) in lengths.chunks(CHUNK).enumerate() {
            if taken + lengths.iter().flatten().count() > CHUNK {
                joined.push(Default::default());
                taken = 0;
            }
            homes.push(joined.len().saturating_sub(1));
            let Some((members, letters)) = joined.last_mut() else { continue };
            members.extend(lengths.iter().any(Option::is_some).then_some(chunk));
            for (number, length) in numbers[chunk].iter_mut().zip(lengths) {
                let Some(length) = length else { continue };
                (*number, taken, *letters) = (taken as u16, taken + 1, *letters + length);
            }
        }
        let chunks = tasks(joined).map(|(members, letters)| {
            let old = members.iter().map(|&old| (&self.chunks[old], &numbers[old]));
            Sorted::picked(&Vec::from_iter(old), letters)
        });
        let slot =
            |old: usize| homes[old / CHUNK] * CHUNK + usize::from(numbers.as_flattened()[old]);
        let slots = keep.iter().map(|&i| slot(self.slots[i])).collect();
        Self { comparison: self.comparison.clone(), slots, chunks, ..*self }
    }

    fn workspace<T: Float>(&self) -> Result<Workspace<T>> {
        Ok(Workspace {
            convolution: Convolution::new(self.layout, self.comparison.profile()),
            table: WordTable::new(self.layout)?,
            parts: vec![Vec::new(); PARTS],
        })
    }

    /// Leaves `Φ W Σ values[i]·φ(sourceᵢ)` in the workspace, as partial sums.
    fn multiply<T: Float>(&self, space: &mut Workspace<T>, sources: &[Sorted], values: &[T]) {
        tasks(&mut space.parts).for_each(|part| {
            part.clear();
            part.resize(self.chunks.len() * CHUNK, 0.0);
        });
        let read = |part: &mut [f64], first, rows: &[&mut [T]]| {
            for (chunk, sums) in self.chunks.iter().zip(part.as_chunks_mut().0) {
                chunk.gather(first, rows, sums);
            }
        };
        let fill = Words(sources, values);
        space.convolution.apply(&mut space.table, self.together(), &fill, &mut space.parts, &read);
    }

    /// How many rows to fill or read at once. With few chunks, a row stays in the first-level cache
    /// from one step to the next. With many, it is better that a chunk's values do.
    fn together(&self) -> usize {
        if self.chunks.len() <= 2 { 1 } else { self.layout.slabs() }
    }

    pub fn operator<T: Float>(self: Arc<Self>) -> Result<Box<dyn Operator>> {
        let mut space = self.workspace::<T>()?;
        Ok(operator(self.slots.len(), move |v, out| {
            self.multiply(&mut space, &self.chunks, &self.in_slots(v));
            parallel::fill(out, CHUNK, |i, out| *out = space.total(self.slots[i]));
            Ok(())
        }))
    }

    /// A value for each sequence, laid out in whole chunks.
    fn in_slots<T: Float>(&self, values: &[f64]) -> Vec<T> {
        let mut all = vec![T::zeroed(); self.chunks.len() * CHUNK];
        self.slots.iter().zip(values).for_each(|(&slot, &value)| all[slot] += T::from_f64(value));
        all
    }

    /// Writes `K[rows][cols]`, by one convolution for each row. There is at least one column.
    pub fn block<T: Float>(
        &self,
        pool: &Pool<T>,
        sequences: &[Vec<u8>],
        rows: &[usize],
        cols: &[usize],
        out: &mut [T],
    ) -> Result<()> {
        let pool = || pool.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = pool().pop();
        let mut space = spare.map_or_else(|| self.workspace(), Ok)?;
        for (&i, out) in rows.iter().zip(out.chunks_mut(cols.len())) {
            let words = Sorted::new(&self.comparison, &sequences[i..=i]);
            self.multiply(&mut space, &[words], &[T::from_f64(1.0); CHUNK]);
            let entries = cols.iter().map(|&j| space.total(self.slots[j]));
            out.iter_mut().zip(entries).for_each(|(out, entry)| *out = T::from_f64(entry));
        }
        pool().push(space);
        Ok(())
    }

    pub fn primal(&self, coefficients: impl Iterator<Item = Vec<f64>>) -> Result<HadamardWeights> {
        let convolution = Convolution::new(self.layout, self.comparison.profile());
        let tables = coefficients.map(|values| {
            let values = self.in_slots(&values);
            let mut table = WordTable::new(self.layout)?;
            let fill = Words(&self.chunks, &values);
            let parts = &mut vec![Vec::new(); self.layout.slabs()];
            convolution.apply(&mut table, self.together(), &fill, parts, &|_, _, _| {});
            Ok(table)
        });
        let tables = tables.collect::<Result<_>>()?;
        Ok(HadamardWeights { comparison: self.comparison.clone(), layout: self.layout, tables })
    }
}

/// Chunks of words, and a value for each of their sequences, padded to whole chunks.
struct Words<'a, T>(&'a [Sorted], &'a [T]);

impl<T: Float> Fill<T> for Words<'_, T> {
    fn add_to(&self, first: usize, rows: &mut [&mut [T]]) {
        let chunks = self.0.iter().zip(self.1.as_chunks().0);
        chunks.for_each(|(chunk, values)| chunk.scatter(first, values, rows));
    }

    fn reaches(&self, row: usize) -> bool {
        self.0.iter().any(|chunk| !chunk.row(row).is_empty())
    }
}

impl<T> Workspace<T> {
    fn total(&self, slot: usize) -> f64 {
        self.parts.iter().map(|part| part[slot]).sum()
    }
}

/// One table of word weights for each output.
pub struct HadamardWeights {
    comparison: Comparison,
    layout: TableLayout,
    tables: Vec<WordTable<f64>>,
}

impl Weights for HadamardWeights {
    fn sums(&self, codes: &[u8], places: &mut Vec<u32>, out: &mut [f64]) {
        places.resize(codes.len(), 0);
        let (layout, mut free) = (self.layout, places.iter_mut());
        let Some(first) = self.tables.first().map(|table| table.entries().as_ptr()) else { return };
        layout.for_each_place(codes, |row, place| {
            if let Some(next) = free.next() {
                *next = (layout.row_start(row) + place) as u32;
                fetch(first.wrapping_add(*next as usize));
            }
        });
        let count = codes.len() - free.len();
        let weights = self.comparison.word_weights(codes, 0);
        for (out, table) in out.iter_mut().zip(&self.tables) {
            *out = gather(table.entries(), &places[..count], weights.as_deref());
        }
    }

    /// A short stretch would wait for its few entries. Here those of later ones are on their way.
    fn sums_between(&self, codes: &[u8], _: usize, cuts: &[usize], out: &mut [f64]) {
        const AHEAD: usize = 64;
        let (layout, words) = (self.layout, cuts[cuts.len() - 1]);
        let mut places = vec![0_u32; words + AHEAD];
        let mut free = places.iter_mut();
        layout.for_each_place(codes, |row, place| {
            if let Some(next) = free.next() {
                *next = (layout.row_start(row) + place) as u32;
            }
        });
        for (output, table) in self.tables.iter().enumerate() {
            let (table, out) = (table.entries(), out[output..].iter_mut());
            for (cuts, out) in cuts.windows(2).zip(out.step_by(self.tables.len())) {
                let own = places[cuts[0]..cuts[1]].iter().zip(&places[cuts[0] + AHEAD..]);
                *out = own.fold(0.0, |sum, (&place, &later)| {
                    fetch(table.as_ptr().wrapping_add(later as usize));
                    sum + table[place as usize]
                });
            }
        }
    }
}
