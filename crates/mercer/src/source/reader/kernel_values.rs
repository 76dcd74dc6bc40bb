//! The rows of a precomputed kernel matrix.

use mercer_gram::Monitor;
use mercer_io::{Input, libsvm, matrix};

use super::{Clue, Reader, Seen};
use crate::data::Content;
use crate::{Dataset, Error, Kind, Result};

/// LIBSVM's, with labels and `0:row` numbers.
pub struct GramRows(pub libsvm::Reader, libsvm::Record);

impl GramRows {
    pub fn new(input: Input) -> Self {
        Self(libsvm::Reader::new(input), Default::default())
    }
}

impl Reader for GramRows {
    fn kind(&self) -> Kind {
        Kind::KernelValues
    }

    fn advance(&mut self, _: &dyn Monitor) -> Result<bool> {
        Ok(self.0.read_gram_row(&mut self.1)?)
    }

    fn add_to(&self, data: &mut Dataset, file: &str) -> Result<Option<Seen<'_>>> {
        let row = self.1.features().iter().map(|&(_, value)| value);
        add(row, Clue::Label(self.1.label()), data, file, self.1.line())
    }
}

/// Bare numbers.
pub struct Matrix(matrix::Reader, Vec<f64>);

impl Matrix {
    pub fn new(input: Input) -> Result<Self> {
        Ok(Self(matrix::Reader::new(input)?, Vec::new()))
    }
}

impl Reader for Matrix {
    fn kind(&self) -> Kind {
        Kind::KernelValues
    }

    fn advance(&mut self, _: &dyn Monitor) -> Result<bool> {
        Ok(self.0.read(&mut self.1)?)
    }

    fn add_to(&self, data: &mut Dataset, file: &str) -> Result<Option<Seen<'_>>> {
        add(self.1.iter().copied(), Clue::None, data, file, self.0.line().unwrap_or(0))
    }
}

fn add<'a>(
    row: impl ExactSizeIterator<Item = f64>,
    clue: Clue<'a>,
    data: &mut Dataset,
    file: &str,
    line: u64,
) -> Result<Option<Seen<'a>>> {
    let Content::KernelValues { width, entries } = &mut data.content else { return Ok(None) };
    if entries.is_empty() {
        *width = row.len();
    }
    let reason = match row.len() {
        0 => "the row has no kernel values".to_owned(),
        found if found != *width => {
            format!("the row has {found} kernel values, but the rows before it have {width}")
        }
        size => {
            entries.to_mut().extend(row);
            return Ok(Some(Seen { id: "", clue, line, size }));
        }
    };
    Err(Error::at(file, line, reason))
}
