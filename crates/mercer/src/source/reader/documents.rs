//! Documents in plain files.

use mercer_gram::Monitor;
use mercer_io::{Format, Input, document};

use super::{Clue, Reader, Seen};
use crate::data::Content;
use crate::{Dataset, Kind, Result};

/// One document a line, with or without fastText's labels. Each goes by the number of its line.
pub struct Lines {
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
    fn kind(&self) -> Kind {
        Kind::Documents
    }

    fn advance(&mut self, _: &dyn Monitor) -> Result<bool> {
        self.count += 1;
        Ok(self.reader.read(&mut self.record)?)
    }

    fn skipped(&self) -> usize {
        (self.record.line() as usize).saturating_sub(self.count)
    }

    fn add_to(&self, data: &mut Dataset, _: &str) -> Result<Option<Seen<'_>>> {
        let clue = if self.is_labelled { Clue::Marks(self.record.labels()) } else { Clue::None };
        let line = self.record.line();
        Ok(add_document(self.record.text(), data).map(|size| Seen { id: "", clue, line, size }))
    }
}

/// The input until it has been read, and then its text.
pub struct Whole(Option<Input>, String);

impl Whole {
    pub fn new(input: Input) -> Self {
        Self(Some(input), String::new())
    }
}

impl Reader for Whole {
    fn kind(&self) -> Kind {
        Kind::Documents
    }

    fn advance(&mut self, _: &dyn Monitor) -> Result<bool> {
        let Some(input) = self.0.take() else { return Ok(false) };
        self.1 = document::read(input)?;
        Ok(true)
    }

    fn add_to<'a>(&'a self, data: &mut Dataset, file: &'a str) -> Result<Option<Seen<'a>>> {
        let seen = |size| Seen { id: file, clue: Clue::None, line: 0, size };
        Ok(add_document(&self.1, data).map(seen))
    }

    fn has_ids(&self) -> bool {
        true
    }
}

/// Gives the text's size, unless `data` is of another kind.
pub fn add_document(text: &str, data: &mut Dataset) -> Option<usize> {
    let Content::Documents(all) = &mut data.content else { return None };
    all.push(text);
    Some(text.len())
}
