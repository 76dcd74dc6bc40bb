//! Groups of records, and some of the records as a dataset of their own.

use super::{Content, Dataset, Origins, Texts};
use crate::{Error, Result};

impl Dataset {
    /// Gives each record a group, such as its chromosome or its family. Cross-validation keeps the
    /// records of a group together.
    pub fn with_groups(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        self.origins.groups = names.into_iter().collect();
        self.check_count("groups", self.origins.groups.len())?;
        Ok(self)
    }

    /// Names each record's fold, for [`Folding::given`](crate::Folding::given). One whose fold is
    /// empty, `-1` or `train` is never held out.
    pub fn with_folds(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        self.origins.folds = names.into_iter().collect();
        self.check_count("folds", self.origins.folds.len())?;
        Ok(self)
    }

    /// The records at these places, which must rise. A class that has none of them is dropped. The
    /// rows of a precomputed matrix keep all their columns.
    pub fn select(&self, records: &[usize]) -> Result<Self> {
        if !records.is_sorted_by(|a, b| a < b) || records.last() >= Some(&self.len()) {
            let count = self.len();
            return Err(Error::usage(format!("places of records must rise, and be below {count}")));
        }
        let content = match &self.content {
            Content::Sequences(all) => Content::Sequences(all.select(records)?),
            Content::Documents(all) => Content::Documents(all.select(records)),
            Content::Nodes => Content::Nodes,
            Content::Vectors(all) => Content::Vectors(all.select(records).into()),
            &Content::KernelValues { width, ref entries } => {
                let rows = records.iter().flat_map(|row| &entries[row * width..][..width]);
                Content::KernelValues { width, entries: Vec::from_iter(rows.copied()).into() }
            }
        };
        Ok(Self {
            content,
            origins: self.origins.select(records),
            labels: self.labels.as_ref().map(|labels| labels.select(records)),
            weights: self.weights.as_ref().map(|all| records.iter().map(|&i| all[i]).collect()),
        })
    }
}

impl Texts {
    /// If there are none, none are selected.
    fn select(&self, places: &[usize]) -> Self {
        places.iter().filter(|&&place| place < self.len()).map(|&place| &self[place]).collect()
    }
}

impl Origins {
    fn select(&self, records: &[usize]) -> Self {
        let place = |old: usize| records.partition_point(|&record| record < old);
        let files = self.files.iter().map(|(name, r)| (name.clone(), place(r.start)..place(r.end)));
        let (total, places) = self.places();
        Self {
            ids: self.ids.select(records),
            lines: records.iter().map(|&i| self.lines[i]).collect(),
            files: files.filter(|(_, records)| !records.is_empty()).collect(),
            groups: self.groups.select(records),
            folds: self.folds.select(records),
            chosen: Some((total, records.iter().map(|&i| places[i]).collect())),
            layout: self.layout.clone(),
        }
    }

    /// How many records there were before any were left out, and the place of each among them.
    pub fn places(&self) -> (usize, Vec<usize>) {
        self.chosen.clone().unwrap_or_else(|| (self.ids.len(), (0..self.ids.len()).collect()))
    }
}
