//! Documents in plain files.

use mercer_gram::Monitor;
use mercer_io::{Format, Input, document};

use super::reader::{Item, Reader, Record};
use crate::Result;
use crate::labelling::RawLabel;

/// One document a line, with or without fastText's labels. Each goes by the number of its line.
pub(super) struct Lines {
    reader: document::Reader,
    record: document::Record,
    is_labelled: bool,
    count: usize,
}

impl Lines {
    pub fn new(input: Input, format: Format) -> Self {
        let is_labelled = format == Format::FastText;
        let open = if is_labelled { document::Reader::labelled } else { document::Reader::new };
        Self { reader: open(input), record: Default::default(), is_labelled, count: 0 }
    }
}

impl Reader for Lines {
    fn read(&mut self, _: &dyn Monitor) -> Result<Option<Record<'_>>> {
        self.count += 1;
        let (found, own) = (self.reader.read(&mut self.record)?, &self.record);
        let label = if self.is_labelled { RawLabel::Marks(own.labels()) } else { RawLabel::None };
        let record = Record::new(Item::Document(own.text()), label, own.line());
        let skipped = (own.line() as usize).saturating_sub(self.count);
        Ok(found.then_some(Record { skipped, ..record }))
    }
}

/// A file that is one document. Its name is the id.
pub(super) struct Whole {
    name: String,
    unread: Option<Input>,
    text: String,
}

impl Whole {
    pub fn new(input: Input) -> Self {
        Self { name: input.name().to_owned(), unread: Some(input), text: String::new() }
    }
}

impl Reader for Whole {
    fn read(&mut self, _: &dyn Monitor) -> Result<Option<Record<'_>>> {
        let Some(input) = self.unread.take() else { return Ok(None) };
        self.text = document::read(input)?;
        let record = Record::new(Item::Document(&self.text), RawLabel::None, 0);
        Ok(Some(Record { id: &self.name, ..record }))
    }

    fn has_ids(&self) -> bool {
        true
    }
}
