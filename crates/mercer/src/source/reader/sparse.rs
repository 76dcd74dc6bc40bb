//! Sparse vectors, in LIBSVM's format.

use mercer_gram::Monitor;
use mercer_io::{Input, libsvm};

use super::{Clue, Reader, Seen, rows};
use crate::data::Content;
use crate::{Dataset, Kind, Result};

pub struct Sparse(libsvm::Reader, libsvm::Record);

impl Sparse {
    pub fn new(input: Input) -> Self {
        Self(libsvm::Reader::new(input), Default::default())
    }
}

impl Reader for Sparse {
    fn kind(&self) -> Kind {
        Kind::Vectors
    }

    fn advance(&mut self, _: &dyn Monitor) -> Result<bool> {
        Ok(self.0.read(&mut self.1)?)
    }

    fn add_to(&self, data: &mut Dataset, file: &str) -> Result<Option<Seen<'_>>> {
        let (Content::Vectors(all), record) = (&mut data.content, &self.1) else { return Ok(None) };
        rows::sparse(all, file)?.push(record.features().iter().copied());
        let (line, size) = (record.line(), record.features().len());
        Ok(Some(Seen { id: "", clue: Clue::Label(record.label()), line, size }))
    }
}
