//! Sequences, from a file or from a resolver.

use mercer_gram::Monitor;
use mercer_io::sequence::{self, Record};
use mercer_io::{Format, Input};

use super::{Clue, Reader, Seen};
use crate::data::Content;
use crate::words::warn;
use crate::{Dataset, Kind, Result, Source};

/// FASTA, FASTQ or a list.
pub struct Sequences {
    reader: sequence::Reader,
    record: Record,
    /// The lines between the sequences of a list, if these are to be scored.
    gaps: Option<u64>,
}

impl Sequences {
    pub fn new(input: Input, source: &Source) -> Result<Self> {
        let reader = sequence::Reader::new(input)?.with_letters(source.letters().as_bytes());
        let gaps = (source.is_new_data && reader.format() == Format::List).then_some(0);
        Ok(Self { reader, record: Record::default(), gaps })
    }
}

impl Reader for Sequences {
    fn kind(&self) -> Kind {
        Kind::Sequences
    }

    fn advance(&mut self, monitor: &dyn Monitor) -> Result<bool> {
        let before = self.record.line();
        let found = self.reader.read(&mut self.record)?;
        match &mut self.gaps {
            Some(gaps) if found && before > 0 => *gaps += self.record.line() - before - 1,
            Some(gaps @ 1..) if !found => {
                let message = format!(
                    "{} has blank lines or comments ({gaps}) between its sequences; the ids count \
                     the sequences, not the lines",
                    self.reader.name()
                );
                warn(monitor, message)?;
            }
            _ => {}
        }
        Ok(found)
    }

    fn add_to(&self, data: &mut Dataset, _: &str) -> Result<Option<Seen<'_>>> {
        let unnamed = |seen| Seen { id: "", clue: Clue::None, ..seen };
        Ok(add(&self.record, data).map(|seen| if self.has_ids() { seen } else { unnamed(seen) }))
    }

    fn has_ids(&self) -> bool {
        self.reader.format() != Format::List
    }
}

/// What a [`Resolver`](crate::Resolver) made of the file.
pub struct Resolved(std::vec::IntoIter<Record>, Record);

impl Resolved {
    pub fn new(records: Vec<Record>) -> Self {
        Self(records.into_iter(), Record::default())
    }
}

impl Reader for Resolved {
    fn kind(&self) -> Kind {
        Kind::Sequences
    }

    fn advance(&mut self, _: &dyn Monitor) -> Result<bool> {
        Ok(self.0.next().map(|next| self.1 = next).is_some())
    }

    fn add_to(&self, data: &mut Dataset, _: &str) -> Result<Option<Seen<'_>>> {
        Ok(add(&self.1, data))
    }

    fn has_ids(&self) -> bool {
        true
    }

    fn share_unread(&self, records: usize) -> Option<f64> {
        Some(self.0.len() as f64 / (self.0.len() + records).max(1) as f64)
    }
}

fn add<'a>(record: &'a Record, data: &mut Dataset) -> Option<Seen<'a>> {
    let Content::Sequences(all) = &mut data.content else { return None };
    all.push(record.sequence());
    let (line, size) = (record.line(), record.sequence().len());
    Some(Seen { id: record.id(), clue: Clue::Header(record), line, size })
}
