//! Sparse vectors whose features have any 64-bit numbers, and their packing into a matrix.

use mercer_kernels::vector::scale_gamma;
use rayon::prelude::*;
use sprs::CsMat;

use crate::Result;

/// Rows of `(feature, value)` pairs, each in rising order of feature.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vectors {
    ends: Vec<usize>,
    features: Vec<u64>,
    values: Vec<f64>,
}

/// The features that get a column of a matrix, in rising order.
#[derive(Clone, Debug)]
pub(crate) struct Columns(pub Vec<u64>);

impl Vectors {
    pub fn push(&mut self, row: impl IntoIterator<Item = (u64, f64)>) {
        for (feature, value) in row {
            self.features.push(feature);
            self.values.push(value);
        }
        self.ends.push(self.features.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = (u64, f64)> {
        let start = row.checked_sub(1).map_or(0, |before| self.ends[before]);
        (start..self.ends[row]).map(|at| (self.features[at], self.values[at]))
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let mut some = Self::default();
        rows.iter().for_each(|&row| some.push(self.row(row)));
        some
    }

    /// The value of `gamma=scale`.
    pub fn scale(&self) -> Result<f64> {
        let columns = self.columns();
        Ok(scale_gamma(&self.pack(&columns), columns.span())?)
    }

    /// Whether these look like the rows of a precomputed kernel, each starting with `0:row`.
    pub fn are_numbered(&self) -> bool {
        (0..self.len()).all(|row| self.row(row).next() == Some((0, (row + 1) as f64)))
    }

    /// The first feature that has a value beyond `±bound`, with that value.
    pub fn beyond(&self, bound: f64) -> Option<(u64, f64)> {
        let at = self.values.iter().position(|value| value.abs() > bound)?;
        Some((self.features[at], self.values[at]))
    }

    /// The features that occur.
    pub fn columns(&self) -> Columns {
        let mut features = self.features.clone();
        features.par_sort_unstable();
        features.dedup();
        features.shrink_to_fit();
        Columns(features)
    }

    /// The matrix of these columns and one more, which holds the length of the part of each row
    /// that lies outside them. Against vectors that have no such part, dot products and Euclidean
    /// distances are thus those of the whole rows.
    pub fn pack(&self, columns: &Columns) -> CsMat<f64> {
        let mut starts = vec![0];
        let mut indices = Vec::with_capacity(self.values.len());
        let mut values = Vec::with_capacity(self.values.len());
        for row in 0..self.len() {
            let mut outside = 0.0_f64;
            for (feature, value) in self.row(row) {
                match columns.find(feature) {
                    Some(column) => {
                        indices.push(column);
                        values.push(value);
                    }
                    None => outside = outside.hypot(value),
                }
            }
            if outside > 0.0 {
                indices.push(columns.0.len());
                values.push(outside);
            }
            starts.push(indices.len());
        }
        CsMat::new((self.len(), columns.0.len() + 1), starts, indices, values)
    }
}

impl Columns {
    /// The width of the dense matrix that holds them all: from feature 1, or 0 if that occurs.
    pub fn span(&self) -> u64 {
        self.0.last().map_or(0, |last| last.saturating_add(u64::from(self.0[0] == 0)))
    }

    pub fn find(&self, feature: u64) -> Option<usize> {
        // Most files use every feature from the first on.
        let guess = feature.checked_sub(*self.0.first()?)? as usize;
        if self.0.get(guess) == Some(&feature) {
            return Some(guess);
        }
        self.0.binary_search(&feature).ok()
    }
}
