//! A Gram matrix that is already in memory.

use std::borrow::Cow;

use ndarray::ArrayView2;
use rayon::prelude::*;

use crate::{Cost, Error, Gram, Result, check_block, check_length, check_memory};

/// How far `K[i][j]` and `K[j][i]` may differ, as a share of their scale. It allows for a matrix
/// that was computed in single precision or printed with six digits.
const ASYMMETRY: f64 = 1e-4;

/// A precomputed matrix, owned or borrowed, and never rounded.
#[derive(Clone, Debug)]
pub struct Matrix<'a> {
    size: usize,
    entries: Cow<'a, [f64]>,
}

impl<'a> Matrix<'a> {
    /// Takes `size × size` entries, row by row. They must be finite and symmetric.
    pub fn new(size: usize, entries: impl Into<Cow<'a, [f64]>>) -> Result<Self> {
        let entries = entries.into();
        check_length("the square matrix", entries.len(), size.saturating_mul(size))?;
        if let Some(at) = entries.iter().position(|entry| !entry.is_finite()) {
            let reason = format!("has the value {} in column {}", entries[at], at % size + 1);
            return Err(Error::sample(at / size, reason));
        }
        let norms: Vec<f64> = (0..size).map(|i| entries[i * size + i].abs().sqrt()).collect();
        let asymmetric = (0..size).into_par_iter().find_map_first(|i| {
            (0..i).find_map(|j| {
                let (a, b) = (entries[i * size + j], entries[j * size + i]);
                let scale = (norms[i] * norms[j]).max(a.abs());
                ((a - b).abs() > ASYMMETRY * scale).then_some((i, j, a, b))
            })
        });
        if let Some((i, j, a, b)) = asymmetric {
            let (row, col) = (i + 1, j + 1);
            let reason = format!(
                "has {a} in column {col}, but row {col} has {b} in column {row}: \
                 a Gram matrix must be symmetric"
            );
            return Err(Error::sample(i, reason));
        }
        Ok(Self { size, entries })
    }

    /// Computes and keeps every entry of another Gram matrix: `8·size²` bytes.
    pub fn from_gram(gram: &(impl Gram + ?Sized)) -> Result<Self> {
        let size = gram.size();
        let bytes = (size as u64).saturating_pow(2).saturating_mul(8);
        let what = format_args!("the whole Gram matrix of {size} samples");
        check_memory(bytes, what, "give the solver the kernel's own Gram matrix")?;
        let mut entries = vec![0.0; size * size];
        let all: Vec<usize> = (0..size).collect();
        gram.block(&all, &all, &mut entries)?;
        Ok(Self { size, entries: entries.into() })
    }

    /// The entries, row by row.
    pub fn entries(&self) -> &[f64] {
        &self.entries
    }
}

impl<'a> TryFrom<ArrayView2<'a, f64>> for Matrix<'a> {
    type Error = Error;

    /// Borrows the entries if they lie row by row, and else copies them.
    fn try_from(array: ArrayView2<'a, f64>) -> Result<Self> {
        let copy = || Cow::from_iter(array.iter().copied());
        Self::new(array.nrows(), array.to_slice().map_or_else(copy, Cow::from))
    }
}

impl Gram for Matrix<'_> {
    fn size(&self) -> usize {
        self.size
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        check_block(self.size, rows, cols, out.len())?;
        for (&i, out) in rows.iter().zip(out.chunks_mut(cols.len().max(1))) {
            let row = &self.entries[i * self.size..][..self.size];
            out.iter_mut().zip(cols).for_each(|(out, &j)| *out = row[j]);
        }
        Ok(())
    }

    fn as_slice(&self) -> Option<&[f64]> {
        Some(&self.entries)
    }

    fn cost(&self) -> Cost {
        Cost::per_entry(1e-9)
    }
}
