//! Where each record came from, for messages and output.

use std::ops::Range;

use mercer_io::places::Region;

use crate::messages::excerpt;
use crate::{ColumnRoles, Texts};

#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Origins {
    pub ids: Texts,
    /// The line on which each record starts, or 0 if it has none.
    pub lines: Vec<u64>,
    /// Each file's name, and the records that came from it.
    pub files: Vec<(String, Range<usize>)>,
    /// The columns that were read from the first file.
    pub roles: ColumnRoles,
    /// Each record's group and its fold, or none at all.
    pub groups: Texts,
    pub folds: Texts,
    /// For each record, the labels that are learnt against it; or none at all.
    pub against: Vec<Vec<String>>,
    /// The rows of the files of regions, each with the place of its record if it has one.
    pub regions: Vec<(Region, Option<usize>)>,
    /// The primers that the sequences were cut at, as `FORWARD,REVERSE`.
    pub primers: Option<String>,
    /// What [`places`](Self::places) gives, once records have been left out.
    pub chosen: Option<(usize, Vec<usize>)>,
}

impl Origins {
    pub fn numbered(count: usize) -> Self {
        let mut ids = Texts::default();
        (1..=count).for_each(|number| ids.push_display(number));
        Self { ids, lines: vec![0; count], ..Self::default() }
    }

    pub(super) fn select(&self, records: &[usize]) -> Self {
        let place = |old: usize| records.partition_point(|&record| record < old);
        let files = self.files.iter().map(|(name, r)| (name.clone(), place(r.start)..place(r.end)));
        let (total, places) = self.places();
        let kept = |(region, record): &(Region, Option<usize>)| {
            let place = records.binary_search(record.as_ref()?).ok()?;
            Some((region.clone(), Some(place)))
        };
        Self {
            ids: self.ids.select(records),
            lines: records.iter().map(|&i| self.lines[i]).collect(),
            files: files.filter(|(_, records)| !records.is_empty()).collect(),
            groups: self.groups.select(records),
            folds: self.folds.select(records),
            against: records.iter().filter_map(|&i| self.against.get(i).cloned()).collect(),
            regions: self.regions.iter().filter_map(kept).collect(),
            chosen: Some((total, records.iter().map(|&i| places[i]).collect())),
            roles: self.roles.clone(),
            primers: self.primers.clone(),
        }
    }

    /// How many records there were before any were left out, and the place of each among them.
    pub fn places(&self) -> (usize, Vec<usize>) {
        self.chosen.clone().unwrap_or_else(|| (self.ids.len(), (0..self.ids.len()).collect()))
    }

    /// Such as `` `seq7` (a.fa, line 13) ``.
    pub fn describe(&self, index: usize) -> String {
        let id = excerpt(&self.ids[index]);
        let file = self.files.iter().find(|(_, records)| records.contains(&index));
        match (file, self.lines[index]) {
            (None, _) => format!("`{id}`"),
            (Some((file, _)), 0) => format!("`{id}` ({file})"),
            (Some((file, _)), line) => format!("`{id}` ({file}, line {line})"),
        }
    }

    /// The records of each file, or all as one part if they came from memory.
    pub fn parts(&self) -> Vec<(&str, Range<usize>)> {
        if self.files.is_empty() {
            return vec![("the input", 0..self.ids.len())];
        }
        self.files.iter().map(|(name, records)| (name.as_str(), records.clone())).collect()
    }
}
