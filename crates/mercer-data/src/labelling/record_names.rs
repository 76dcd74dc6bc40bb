//! The names under which tables of labels, weights, groups and folds know the records.

use std::collections::HashSet;

use mercer_gram::setting::{ID_PATTERN, LABEL_COLUMN};
use mercer_io::{IdTable, Input};

use super::sheet::label_columns;
use crate::messages::excerpt;
use crate::source::first_group;
use crate::{Error, Result, Source, Texts};

/// Every record that was read. One that is left out later still has its place in a table that lists
/// values in the records' order.
#[derive(Debug, Default)]
pub(crate) struct RecordNames {
    ids: Texts,
    /// Empty unless the header has more than the id.
    headers: Texts,
    /// False while the records are known only by their numbers.
    pub has_ids: bool,
}

impl RecordNames {
    pub fn push(&mut self, id: &str, header: &str) {
        self.ids.push(id);
        self.headers.push(header);
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn id(&self, record: usize) -> &str {
        &self.ids[record]
    }

    /// A record's names, the likelier first. A space may lie inside an id, so the whole header is one.
    fn keys<'a>(&'a self, source: &'a Source, record: usize) -> impl Iterator<Item = &'a str> {
        let (id, header) = (&self.ids[record], &self.headers[record]);
        let keys = match &source.id_pattern {
            Some(pattern) => [id, header].map(|name| first_group(pattern, name)),
            None => [Some(header).filter(|header| !header.is_empty()), Some(id)],
        };
        keys.into_iter().flatten()
    }

    /// The name that `table` has for a record, or else the one to report.
    pub fn key_in<'a>(&'a self, table: &IdTable, source: &'a Source, record: usize) -> &'a str {
        let own = self.keys(source, record).find(|key| table.contains(key));
        own.or_else(|| source.key(self.id(record)).ok()).unwrap_or(self.id(record))
    }

    pub fn read_table(&self, source: &Source, input: Input) -> Result<IdTable> {
        let keys = |record| self.keys(source, record);
        Ok(if !self.has_ids && source.id_pattern.is_none() {
            IdTable::read_with_gaps(input, &Vec::from_iter(self.ids.iter()))?
        } else if input.is_array() {
            IdTable::read(input, (0..self.len()).filter_map(|record| keys(record).next()))?
        } else {
            IdTable::read(input, (0..self.len()).flat_map(keys))?
        })
    }

    /// A table of labels, which may have further columns.
    pub fn read_labels(&self, source: &Source, input: Input) -> Result<IdTable> {
        if (self.has_ids || source.id_pattern.is_some()) && !input.is_array() {
            let keys = (0..self.len()).flat_map(|record| self.keys(source, record));
            return Ok(IdTable::read_labels(input, keys, &|header| label_columns(source, header))?);
        }
        if source.table_column.is_some() {
            return Err(Error::usage(format!(
                "{LABEL_COLUMN} applies to a table that names the records by their ids; keep only \
                 the column of labels in {}",
                input.name()
            )));
        }
        self.read_table(source, input)
    }

    /// A table in which to look up these keys, which may be those of only some of the records.
    pub fn table_for(&self, keys: &Texts, source: &Source, input: Input) -> Result<IdTable> {
        let mut table = self.read_table(source, input)?;
        let wanted: HashSet<&str> = keys.iter().collect();
        for record in (0..self.len()).filter(|&record| !self.headers[record].is_empty()) {
            let own = self.key_in(&table, source, record);
            let is_alias = |key: &&str| *key != own && wanted.contains(key);
            self.keys(source, record).filter(is_alias).try_for_each(|key| table.alias(key, own))?;
        }
        Ok(table)
    }
}

impl Source {
    /// The name under which tables know a record.
    pub(crate) fn key<'a>(&self, id: &'a str) -> Result<&'a str> {
        let Some(pattern) = &self.id_pattern else { return Ok(id) };
        let in_first_word = || first_group(pattern, id.split_whitespace().next()?);
        first_group(pattern, id).or_else(in_first_word).ok_or_else(|| {
            let id = excerpt(id);
            Error::data(format!("{ID_PATTERN} `{pattern}` finds nothing in the id `{id}`"))
        })
    }
}
