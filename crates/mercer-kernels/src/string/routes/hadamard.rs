//! Products, rows and folded models through a [`Convolution`].
//!
//! The words are sorted by their row of the table, so that scattering into it and gathering from it
//! stay in the first-level cache.

use std::sync::{Mutex, PoisonError};

use mercer_gram::{Operator, Result, check_product};
use rayon::prelude::*;

use super::Weights;
use super::convolution::{Convolution, Layout, WordTable};
use crate::string::definition::{Comparison, Similarity};
use crate::string::simd::walsh::Real;
use crate::string::words::strands;

/// How many sequences are sorted together.
const CHUNK: usize = 1 << 12;

/// How many threads can gather at once. It is fixed, so that sums are always taken in one order.
const PARTS: usize = 8;

/// One word of one sequence of a chunk.
#[derive(Clone, Copy, Default)]
struct Entry {
    sequence: u16,
    place: u16,
}

/// The words on one strand of some sequences, sorted by row.
struct Sorted {
    starts: Vec<usize>,
    entries: Vec<Entry>,
}

impl Sorted {
    fn new(layout: Layout, sequences: &[Vec<u8>], strand: usize) -> Self {
        let strands = || sequences.iter().flat_map(|codes| strands(codes, 2).nth(strand));
        let mut starts = vec![0; layout.rows() + 1];
        strands().for_each(|codes| layout.for_each_place(&codes, |row, _| starts[row + 1] += 1));
        for row in 0..layout.rows() {
            starts[row + 1] += starts[row];
        }
        let (mut next, mut entries) =
            (starts.clone(), vec![Entry::default(); starts[layout.rows()]]);
        for (codes, sequence) in strands().zip(0..) {
            layout.for_each_place(&codes, |row, place| {
                entries[next[row]] = Entry { sequence, place: place as u16 };
                next[row] += 1;
            });
        }
        Self { starts, entries }
    }

    fn row(&self, row: usize) -> &[Entry] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }

    fn scatter<T: Real>(&self, row: usize, values: &[T], entries: &mut [T]) {
        // Loads that run ahead of the stores do not have to wait for them.
        let (groups, rest) = self.row(row).as_chunks::<8>();
        for group in groups {
            let values = group.map(|entry| values[usize::from(entry.sequence)]);
            group.iter().zip(values).for_each(|(entry, v)| entries[usize::from(entry.place)] += v);
        }
        for entry in rest {
            entries[usize::from(entry.place)] += values[usize::from(entry.sequence)];
        }
    }

    fn gather<T: Real>(&self, row: usize, entries: &[T], sums: &mut [f64]) {
        let (groups, rest) = self.row(row).as_chunks::<8>();
        for group in groups {
            let values = group.map(|entry| entries[usize::from(entry.place)].into());
            group.iter().zip(values).for_each(|(entry, v)| sums[usize::from(entry.sequence)] += v);
        }
        for entry in rest {
            sums[usize::from(entry.sequence)] += entries[usize::from(entry.place)].into();
        }
    }
}

/// `Φ`, sorted for the table.
pub struct Hadamard {
    layout: Layout,
    profile: Vec<f64>,
    size: usize,
    /// How many strands are scattered. Only the first is gathered.
    strands: usize,
    /// For each chunk of sequences, each strand.
    chunks: Vec<Vec<Sorted>>,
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
        let Similarity::Hamming(profile) = comparison.similarity.clone() else {
            unreachable!("the plan takes this route only for Hamming profiles")
        };
        let layout = Layout::new(comparison);
        let strands = if layout.is_halved() { 1 } else { comparison.right_strands };
        let mut index =
            Self { layout, profile, size: sequences.len(), strands, chunks: Vec::new() };
        index.chunks = sequences.par_chunks(CHUNK).map(|chunk| index.sort(chunk)).collect();
        index
    }

    fn sort(&self, sequences: &[Vec<u8>]) -> Vec<Sorted> {
        (0..self.strands).map(|strand| Sorted::new(self.layout, sequences, strand)).collect()
    }

    fn workspace<T: Real>(&self) -> Result<Workspace<T>> {
        Ok(Workspace {
            convolution: Convolution::new(self.layout, &self.profile),
            table: WordTable::new(self.layout)?,
            parts: vec![vec![0.0; self.size]; PARTS],
        })
    }

    /// Leaves `Φ W Σ values[i]·φ(sourceᵢ)` in the workspace, as partial sums.
    fn multiply<T: Real>(&self, space: &mut Workspace<T>, sources: &[Vec<Sorted>], values: &[T]) {
        space.parts.par_iter_mut().for_each(|part| part.fill(0.0));
        let fill = |row, entries: &mut [T]| scatter(sources, row, values, entries);
        space.convolution.apply(&mut space.table, fill, &mut space.parts, |part, row, entries| {
            for (chunk, sums) in self.chunks.iter().zip(part.chunks_mut(CHUNK)) {
                chunk[0].gather(row, entries, sums);
            }
        });
    }

    pub fn operator<T: Real>(&self) -> Result<Box<dyn Operator + '_>> {
        Ok(Box::new(Product::<T> { index: self, space: self.workspace()?, values: Vec::new() }))
    }

    /// Writes `K[rows][cols]`, by one convolution for each row. There is at least one column.
    pub fn block<T: Real>(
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
            self.multiply(&mut space, &[self.sort(&sequences[i..=i])], &[T::from_f64(1.0)]);
            out.iter_mut().zip(cols).for_each(|(out, &j)| *out = T::from_f64(space.total(j)));
        }
        pool().push(space);
        Ok(())
    }

    pub fn fold(&self, coefficients: impl Iterator<Item = Vec<f64>>) -> Result<Folded> {
        let convolution = Convolution::new(self.layout, &self.profile);
        let tables = coefficients.map(|values| {
            let mut table = WordTable::new(self.layout)?;
            let fill = |row, entries: &mut [f64]| scatter(&self.chunks, row, &values, entries);
            convolution.apply(&mut table, fill, &mut vec![(); self.layout.slabs()], |(), _, _| {});
            Ok(table)
        });
        Ok(Folded { layout: self.layout, tables: tables.collect::<Result<_>>()? })
    }
}

fn scatter<T: Real>(chunks: &[Vec<Sorted>], row: usize, values: &[T], entries: &mut [T]) {
    for (chunk, values) in chunks.iter().zip(values.chunks(CHUNK)) {
        chunk.iter().for_each(|strand| strand.scatter(row, values, entries));
    }
}

impl<T> Workspace<T> {
    fn total(&self, sequence: usize) -> f64 {
        self.parts.iter().map(|part| part[sequence]).sum()
    }
}

struct Product<'a, T> {
    index: &'a Hadamard,
    space: Workspace<T>,
    values: Vec<T>,
}

impl<T: Real> Operator for Product<'_, T> {
    fn apply(&mut self, v: &[f64], out: &mut [f64]) -> Result<()> {
        for (v, out) in check_product(self.index.size, v, out)? {
            self.values.clear();
            self.values.extend(v.iter().map(|&value| T::from_f64(value)));
            self.index.multiply(&mut self.space, &self.index.chunks, &self.values);
            let out = out.par_iter_mut().enumerate().with_min_len(CHUNK);
            out.for_each(|(i, out)| *out = self.space.total(i));
        }
        Ok(())
    }
}

/// One table of word weights for each output.
pub struct Folded {
    layout: Layout,
    tables: Vec<WordTable<f64>>,
}

impl Weights for Folded {
    fn sums(&self, codes: &[u8], places: &mut Vec<u32>, out: &mut [f64]) {
        places.clear();
        let layout = self.layout;
        layout.for_each_place(codes, |row, place| {
            places.push((layout.row_start(row) + place) as u32)
        });
        for (out, table) in out.iter_mut().zip(&self.tables) {
            *out = super::table::gather(table.entries(), places);
        }
    }
}
