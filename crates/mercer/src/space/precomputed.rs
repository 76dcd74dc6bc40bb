//! A record that is its own row of the kernel's matrix.

use mercer_gram::{Expansion, Gram, Matrix, Monitor};
use mercer_kernels::Cross;

use super::{AnySpace, Scorer, wrong_kind};
use crate::data::Content;
use crate::kernel::Choice;
use crate::{Dataset, Error, KernelSpec, Kind, Result};

pub(crate) struct Precomputed {
    pub spec: KernelSpec,
    /// The number of training records.
    pub width: usize,
    /// Whether there may have been more: a LIBSVM model shows only the last support vector's number.
    pub or_more: bool,
    /// The columns of the samples.
    pub columns: Vec<usize>,
}

impl Precomputed {
    pub fn fit(choice: &Choice, data: &Dataset, width: usize) -> Result<Self> {
        let (height, columns) = data.origins.places();
        if width != height {
            return Err(Error::data(format!(
                "the matrix has {height} rows and {width} columns, but a Gram matrix for training \
                 is square; if the rows are vectors, give them in LIBSVM format"
            )));
        }
        Ok(Self { spec: choice.spec_or("precomputed")?, width, or_more: false, columns })
    }

    pub fn keep(self, kept: &[usize]) -> Self {
        Self { columns: kept.iter().map(|&at| self.columns[at]).collect(), ..self }
    }

    pub fn has_no_kernel() -> Error {
        Error::usage(
            "a precomputed matrix has no kernel to compute; give sequences, documents, or vectors \
             in LIBSVM format",
        )
    }

    fn entries<'d>(&self, data: &'d Dataset) -> Result<(usize, &'d [f64])> {
        let fits = |width: usize| width == self.width || (self.or_more && width > self.width);
        match &data.content {
            Content::KernelValues { width, entries } if fits(*width) => Ok((*width, &entries[..])),
            Content::KernelValues { width, .. } => Err(Error::data(format!(
                "{} has {width} columns, but the model was trained on {}{} records; give a row for \
                 each new record and a column for each training record",
                data.origins.parts()[0].0,
                self.width,
                if self.or_more { " or more" } else { "" }
            ))),
            _ => Err(wrong_kind(data, self.kind())),
        }
    }
}

impl AnySpace for Precomputed {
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

    fn cross(
        &self,
        _: &Dataset,
        _: &dyn Monitor,
        _: &mut dyn FnMut(&dyn Cross) -> Result<()>,
    ) -> Result<()> {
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
