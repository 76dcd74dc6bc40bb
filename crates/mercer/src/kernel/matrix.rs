//! A record that is its own row of the kernel's matrix.

use mercer_data::Content;
use mercer_gram::{Expansion, Gram, Matrix, Monitor};

use super::samples::{AnyFitted, OnCross, OnGram, wrong_kind};
use super::{KernelSpec, Scorer};
use crate::{Dataset, Error, Kind, Result};

pub(crate) struct MatrixColumns {
    pub spec: KernelSpec,
    /// The number of training records.
    pub width: usize,
    /// Whether there may have been more: a LIBSVM model shows only the last support vector's number.
    pub or_more: bool,
    /// The columns of the samples.
    pub columns: Vec<usize>,
}

impl MatrixColumns {
    pub fn fit(spec: KernelSpec, data: &Dataset, width: usize) -> Result<Self> {
        let (height, columns) = data.origins().places();
        if width != height {
            return Err(Error::data(format!(
                "the matrix has {height} rows and {width} columns, but a Gram matrix for training \
                 is square; if the rows are vectors, give them in LIBSVM format"
            )));
        }
        Ok(Self { spec, width, or_more: false, columns })
    }

    pub fn select(&self, kept: &[usize]) -> Self {
        let columns = kept.iter().map(|&at| self.columns[at]).collect();
        Self { spec: self.spec.clone(), columns, ..*self }
    }

    pub fn has_no_kernel() -> Error {
        Error::usage(
            "a precomputed matrix has no kernel to compute; give sequences, documents, or vectors \
             in LIBSVM format",
        )
    }

    fn entries<'d>(&self, data: &'d Dataset) -> Result<(usize, &'d [f64])> {
        let fits = |width: usize| width == self.width || (self.or_more && width > self.width);
        match data.content() {
            Content::KernelValues { width, entries } if fits(*width) => Ok((*width, &entries[..])),
            Content::KernelValues { width, .. } => Err(Error::data(format!(
                "{} has {width} columns, but the model was trained on {}{} records; give a row for \
                 each new record and a column for each training record",
                data.origins().parts()[0].0,
                self.width,
                if self.or_more { " or more" } else { "" }
            ))),
            _ => Err(wrong_kind(data, self.kind())),
        }
    }
}

impl AnyFitted for MatrixColumns {
    fn kind(&self) -> Kind {
        Kind::KernelValues
    }

    fn spec(&self) -> &KernelSpec {
        &self.spec
    }

    fn size(&self) -> usize {
        self.columns.len()
    }

    fn gram<'a>(&'a self, data: &'a Dataset, _: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        let (_, entries) = self.entries(data)?;
        if self.size() == self.width {
            return Ok(Box::new(Matrix::new(self.width, entries)?));
        }
        let rows = entries.chunks(self.width);
        let kept = rows.flat_map(|row| self.columns.iter().map(|&column| row[column]));
        Ok(Box::new(Matrix::new(self.size(), kept.collect::<Vec<_>>())?))
    }

    fn lend_gram(&self, _: Option<&Dataset>, _: OnGram<'_>) -> Result<()> {
        Err(Self::has_no_kernel())
    }

    fn lend_cross(&self, _: &Dataset, _: &dyn Monitor, _: OnCross<'_>) -> Result<()> {
        Err(Self::has_no_kernel())
    }

    fn scorer<'a>(&'a self, expansion: &'a Expansion) -> Result<Scorer<'a>> {
        Ok(Box::new(move |data, _, _, sink| {
            let mut values = vec![0.0; expansion.outputs().len()];
            let (width, entries) = self.entries(data)?;
            entries.chunks(width).try_for_each(|row| {
                let row: Vec<f64> = self.columns.iter().map(|&column| row[column]).collect();
                expansion.evaluate(&row, &mut values)?;
                sink(&values)
            })
        }))
    }
}
