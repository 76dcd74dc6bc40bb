//! Each record's group and fold, and which records are kept.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use mercer_gram::{Event, Monitor};
use mercer_select::Targets;
use regex::Regex;

use super::{Source, warn};
use crate::data::Texts;
use crate::words::{records, some_classes};
use crate::{Dataset, Error, Labels, Result};

/// In order of preference: `peak7_chr1:10-20(+)`; `peak7::2L:10-20`, as bedtools writes it; and
/// `hg19_chr1_10_20_+`.
const CHROMOSOMES: [&str; 3] = [
    r"(?:^|[^A-Za-z0-9])((?i:chr)[^:|=]+):\d[\d,]*(?:-|\.\.)\d",
    r"([^:|=]+):\d[\d,]*(?:-|\.\.)\d",
    r"((?i:chr)[0-9A-Za-z]+)[_.-]\d+[_.-]\d",
];

#[derive(Clone, Debug, Default)]
pub(super) struct Selection {
    pub by_chromosome: bool,
    groups: Option<PathBuf>,
    folds: Option<PathBuf>,
    only: Vec<String>,
    exclude: Vec<String>,
    sample: Option<(usize, u64)>,
}

impl Selection {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.groups.iter().chain(&self.folds)
    }

    fn names_groups(&self) -> bool {
        !(self.only.is_empty() && self.exclude.is_empty())
    }
}

impl Source {
    /// A record's group is the chromosome in its id, as in `chr1:10-20(+)` or `chr1_10_20`,
    /// unless there is a column named `chromosome`.
    pub fn groups_from_chromosomes(mut self) -> Self {
        self.selection.by_chromosome = true;
        self
    }

    /// The groups are in this column.
    pub fn group_column(mut self, column: impl Into<String>) -> Self {
        self.asked.group = Some(column.into());
        self
    }

    /// The groups are in a table of id and group, in either order.
    pub fn groups_from_table(mut self, path: impl AsRef<Path>) -> Self {
        self.selection.groups = Some(path.as_ref().to_owned());
        self
    }

    /// The [folds](Dataset::with_folds) are in a table of id and fold.
    pub fn folds_from_table(mut self, path: impl AsRef<Path>) -> Self {
        self.selection.folds = Some(path.as_ref().to_owned());
        self
    }

    /// Adds a group to those that alone are kept. Unless others are given, groups are chromosomes.
    pub fn only(mut self, group: impl Into<String>) -> Self {
        self.selection.only.push(group.into());
        self
    }

    /// Leaves a group out. Unless others are given, groups are chromosomes.
    pub fn exclude(mut self, group: impl Into<String>) -> Self {
        self.selection.exclude.push(group.into());
        self
    }

    /// Keeps a random sample of so many records, in which each class has its share.
    pub fn sample(mut self, records: usize, seed: u64) -> Self {
        self.selection.sample = Some((records, seed));
        self
    }

    /// Whether records may be left out, for which all must be read first.
    pub(crate) fn selects(&self) -> bool {
        self.selection.names_groups() || self.selection.sample.is_some()
    }

    /// Adds the groups and the folds, and drops the records that are not wanted.
    pub(super) fn select(
        &self,
        mut data: Dataset,
        numbered: bool,
        monitor: &dyn Monitor,
    ) -> Result<Dataset> {
        let (selection, total) = (&self.selection, data.len());
        let lookup = |path: &Path, may_be_blank: bool| -> Result<Texts> {
            let keys: Texts = data.ids().map(|id| self.key(id)).collect::<Result<_>>()?;
            let table = self.table(self.open_table(path)?, &keys, numbered)?;
            let cell =
                |key| if may_be_blank && table.is_blank(key) { Ok("") } else { table.text(key) };
            Ok(keys.iter().map(cell).collect::<Result<_, _>>()?)
        };
        let folds = selection.folds.as_deref().map(|path| lookup(path, true)).transpose()?;
        if let Some(path) = &selection.groups {
            data.origins.groups = lookup(path, false)?;
        } else if selection.by_chromosome && data.origins.groups.len() < total {
            data.origins.groups = chromosomes(&data)?;
        }
        data.origins.folds = folds.unwrap_or_default();
        if self.selects() {
            data = self.keep_wanted(data, monitor)?;
        }
        Ok(data)
    }

    fn keep_wanted(&self, mut data: Dataset, monitor: &dyn Monitor) -> Result<Dataset> {
        let (selection, total) = (&self.selection, data.len());
        if selection.names_groups() {
            data = data.select(&self.in_wanted_groups(&data, monitor)?)?;
        }
        if let Some((size, seed)) = selection.sample.filter(|&(size, _)| size < data.len()) {
            let values =
                data.labels().filter(|_| self.task.is_regression()).and_then(Labels::values);
            let targets = match (values, data.labels()) {
                (Some(values), _) => Targets::values(&values)?,
                (_, Some(labels)) => labels.targets()?,
                _ => Targets::classes(&vec![0; data.len()], 1)?,
            };
            data = data.select(&targets.sample(size, seed))?;
        }
        if data.is_empty() {
            return Err(Error::data("--only, --exclude or --sample leaves no record"));
        }
        monitor.report(Event::Note(&format!("kept {} of {}", data.len(), records(total))))?;
        Ok(data)
    }

    fn in_wanted_groups(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Vec<usize>> {
        let groups: Labels = match data.origins.groups.len() {
            0 => chromosomes(data)?.iter().collect(),
            _ => data.origins.groups.iter().collect(),
        };
        let known = groups.classes();
        let are_chromosomes = self.selection.by_chromosome || data.origins.groups.len() == 0;
        let respell = |name: &String| {
            let bare = name.strip_prefix("chr").unwrap_or(name);
            let is_same = |own: &&String| own.strip_prefix("chr").unwrap_or(own) == bare;
            known.iter().find(is_same).filter(|_| are_chromosomes).unwrap_or(name).clone()
        };
        let [only, exclude] = [&self.selection.only, &self.selection.exclude]
            .map(|names| Vec::from_iter(names.iter().map(respell)));
        for (option, names) in [("--only", &only), ("--exclude", &exclude)] {
            let absent: Vec<_> = names.iter().filter(|n| !known.contains(n)).cloned().collect();
            if absent.is_empty() {
                continue;
            }
            let (missing, known) = (some_classes(&absent), some_classes(known));
            let message = format!("{option}: there is no group {missing}; the groups are {known}");
            if absent.len() == names.len() {
                return Err(Error::usage(message));
            }
            warn(monitor, message)?;
        }
        let is_wanted = |name| (only.is_empty() || only.contains(name)) && !exclude.contains(name);
        let wanted: Vec<bool> = known.iter().map(is_wanted).collect();
        Ok((0..data.len()).filter(|&record| wanted[groups.of(record)[0]]).collect())
    }
}

fn chromosomes(data: &Dataset) -> Result<Texts> {
    let patterns = CHROMOSOMES.map(|pattern| Regex::new(pattern).expect("the pattern is valid"));
    let find = |(record, id)| {
        let found = patterns.iter().find_map(|pattern| pattern.captures(id)?.get(1));
        found.map(|name| name.as_str()).ok_or_else(|| {
            let reason = "has no chromosome in its id, as `chr1:100-200` has; give each record's \
                          group with --groups TABLE or --groups COLUMN";
            data.error(record, reason)
        })
    };
    let names: Vec<&str> = data.ids().enumerate().map(find).collect::<Result<_>>()?;
    // Where one file says `chr2` and another `2`, they mean the same.
    let prefixed: HashMap<&str, &str> =
        names.iter().filter_map(|&name| Some((name.strip_prefix("chr")?, name))).collect();
    Ok(names.iter().map(|name| prefixed.get(name).unwrap_or(name)).collect())
}
