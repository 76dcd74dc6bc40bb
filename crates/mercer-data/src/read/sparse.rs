//! LIBSVM's rows: sparse vectors, or those of a kernel matrix with their `0:row` numbers.

use mercer_gram::Monitor;
use mercer_io::{Input, libsvm};

use super::reader::{Item, Reader, Record};
use crate::Result;
use crate::labelling::RawLabel;

pub(super) struct Sparse {
    reader: libsvm::Reader,
    record: libsvm::Record,
    /// The row at hand, if the file is a kernel matrix.
    gram_row: Option<Vec<f64>>,
}

impl Sparse {
    pub fn new(input: Input, is_gram: bool) -> Self {
        let (reader, gram_row) = (libsvm::Reader::new(input), is_gram.then(Vec::new));
        Self { reader, record: Default::default(), gram_row }
    }
}

impl Reader for Sparse {
    fn read(&mut self, _: &dyn Monitor) -> Result<Option<Record<'_>>> {
        let Self { reader, record, gram_row } = self;
        let (found, item) = match gram_row {
            None => (reader.read(record)?, Item::Sparse(record.features())),
            Some(row) => {
                let found = reader.read_gram_row(record)?;
                row.clear();
                row.extend(record.features().iter().map(|&(_, value)| value));
                (found, Item::KernelValues(row))
            }
        };
        Ok(found.then(|| Record::new(item, RawLabel::Label(record.label()), record.line())))
    }

    /// The rows of a training matrix may come in any order.
    fn read_whole(&mut self) -> Result<Option<libsvm::GramRows>> {
        Ok(self.gram_row.is_some().then(|| self.reader.read_gram()).transpose()?)
    }
}
