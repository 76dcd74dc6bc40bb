//! Sequences, from a file or from a resolver.

use mercer_gram::Monitor;
use mercer_io::{Format, Input, sequence};

use super::reader::{Item, Reader, Record};
use crate::labelling::RawLabel;
use crate::{Result, Source};

/// FASTA, FASTQ or a list.
pub(super) struct SequenceFile {
    reader: sequence::Reader,
    record: sequence::Record,
    /// The lines between the sequences of a list, if these are to be scored.
    gaps: Option<u64>,
}

impl SequenceFile {
    pub fn new(input: Input, source: &Source) -> Result<Self> {
        let reader = sequence::Reader::new(input)?.with_letters(source.letters().as_bytes());
        let gaps = (source.is_new_data && reader.format() == Format::List).then_some(0);
        Ok(Self { reader, record: Default::default(), gaps })
    }
}

impl Reader for SequenceFile {
    fn read(&mut self, monitor: &dyn Monitor) -> Result<Option<Record<'_>>> {
        let before = self.record.line();
        let found = self.reader.read(&mut self.record)?;
        match &mut self.gaps {
            Some(gaps) if found && before > 0 => *gaps += self.record.line() - before - 1,
            Some(gaps @ 1..) if !found => {
                monitor.warn(&format!(
                    "{} has blank lines or comments ({gaps}) between its sequences; the ids count \
                     the sequences, not the lines",
                    self.reader.name()
                ))?;
            }
            _ => {}
        }
        Ok(found.then(|| record(&self.record, self.has_ids())))
    }

    fn has_ids(&self) -> bool {
        self.reader.format() != Format::List
    }
}

/// What a [`Resolver`](crate::Resolver) made of the file.
pub(super) struct Resolved(std::vec::IntoIter<sequence::Record>, sequence::Record);

impl Resolved {
    pub fn new(records: Vec<sequence::Record>) -> Self {
        Self(records.into_iter(), Default::default())
    }
}

impl Reader for Resolved {
    fn read(&mut self, _: &dyn Monitor) -> Result<Option<Record<'_>>> {
        let Some(next) = self.0.next() else { return Ok(None) };
        self.1 = next;
        Ok(Some(record(&self.1, true)))
    }

    fn has_ids(&self) -> bool {
        true
    }

    fn share_unread(&self, records: usize) -> Option<f64> {
        Some(self.0.len() as f64 / (self.0.len() + records).max(1) as f64)
    }
}

fn record(own: &sequence::Record, has_header: bool) -> Record<'_> {
    let (id, label) =
        if has_header { (own.id(), RawLabel::Header(own)) } else { ("", RawLabel::None) };
    Record { id, ..Record::new(Item::Sequence(own.sequence()), label, own.line()) }
}
