//! The Gram matrix of equally long sequences.

use std::sync::OnceLock;

use mercer_gram::{Cost, Gram, Operator, Precision, Result, check_block, check_indices};
use rayon::prelude::*;

use super::definition::Degree;
use super::runs::{self, LANES};
use super::trie::Trie;
use crate::kernel::copy_diagonal;
use crate::parallel::{self, once};
use crate::string::options::StringOptions;
use crate::string::words::strands;

/// The most letters in a trie.
const MAX_LETTERS: usize = 1 << 28;
/// The most nodes in a trie, which has at most `d` for each letter.
const MAX_NODES: usize = u32::MAX as usize - 1;

pub struct DegreeGram {
    degree: Degree,
    letters: usize,
    strands: usize,
    length: usize,
    size: usize,
    /// The sequences, end to end.
    codes: Vec<u8>,
    trie: OnceLock<Trie>,
}

impl DegreeGram {
    pub fn new(degree: Degree, options: &StringOptions, sequences: &[Vec<u8>]) -> Self {
        let length = sequences.first().map_or(0, Vec::len);
        let (letters, strands) = (options.alphabet.size(), options.strands);
        let (degree, size, codes) = (degree.within(length), sequences.len(), sequences.concat());
        Self { degree, letters, strands, length, size, codes, trie: OnceLock::new() }
    }

    fn sequence(&self, i: usize) -> &[u8] {
        &self.codes[i * self.length..][..self.length]
    }

    fn has_operator(&self) -> bool {
        let letters = self.codes.len() * self.strands;
        (1..=MAX_LETTERS).contains(&letters) && letters.saturating_mul(self.degree.d) <= MAX_NODES
    }
}

impl Gram for DegreeGram {
    fn size(&self) -> usize {
        self.size
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        check_block(self.size, rows, cols, out.len())?;
        let rows: Vec<Vec<_>> =
            rows.iter().map(|&i| strands(self.sequence(i), self.strands).collect()).collect();
        let strips = parallel::strips(out, cols.len(), LANES);
        let tiles = strips.into_par_iter().zip(cols.par_chunks(LANES)).with_min_len(4);
        let blank = || vec![[0; LANES]; self.length];
        tiles.for_each_init(blank, |tile, (pieces, cols)| {
            for (lane, &j) in cols.iter().enumerate() {
                tile.iter_mut().zip(self.sequence(j)).for_each(|(all, &code)| all[lane] = code);
            }
            for (out, strands) in pieces.into_iter().zip(&rows) {
                out.fill(0.0);
                for strand in strands {
                    let sums = runs::row(self.degree, strand, tile);
                    out.iter_mut().zip(sums).for_each(|(out, sum)| *out += sum);
                }
            }
        });
        Ok(())
    }

    fn diagonal(&self, out: &mut [f64]) -> Result<()> {
        let own = |i| runs::self_kernel(self.degree, self.sequence(i), self.strands);
        copy_diagonal(&parallel::collect(self.size, 256, own), out)
    }

    fn restrict(&self, keep: &[usize]) -> Result<Option<Box<dyn Gram + '_>>> {
        check_indices(keep, self.size)?;
        let codes = keep.iter().flat_map(|&i| self.sequence(i)).copied().collect();
        Ok(Some(Box::new(Self { size: keep.len(), codes, trie: OnceLock::new(), ..*self })))
    }

    fn operator(&self, _: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        if !self.has_operator() {
            return Ok(None);
        }
        let sequences = self.codes.chunks(self.length);
        let trie =
            once(&self.trie, || Trie::new(self.degree, self.letters, sequences, self.strands));
        Ok(Some(trie.operator()))
    }

    fn cost(&self) -> Cost {
        let Degree { d, shift } = self.degree;
        let (size, length) = (self.size as f64, (self.length * self.strands) as f64);
        let entry = 2e-9 + length * (8e-11 * (2 * shift + 1) as f64 + 3e-11);
        let cost = Cost::per_entry(entry).with_batch(24);
        // Each position has a node for every word that occurs, and about two for each sequence.
        let nodes = (1.3 * (self.letters as f64).powi(d as i32)).min(2.0 * size);
        let product = length * (2e-9 * size + nodes * (3e-9 + 1e-9 * shift as f64));
        let restrict = length * size * 4e-9 * (d as f64).min(size.log(self.letters as f64) + 2.0);
        if self.has_operator() { cost.with_product(product).with_restrict(restrict) } else { cost }
    }
}
