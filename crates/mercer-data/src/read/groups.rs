//! Each record's weight, group and fold, and which records are kept.

use std::collections::HashMap;
use std::path::Path;

use mercer_gram::setting::{EXCLUDE, GROUPS, ONLY, SAMPLE};
use mercer_gram::{Monitor, Targets};
use mercer_io::IdTable;
use regex::Regex;

use crate::labelling::RecordNames;
use crate::messages::{records, some_classes};
use crate::{Dataset, Error, Labels, Result, Source, Texts};

/// In order of preference: `peak7_chr1:10-20(+)`; `peak7::2L:10-20`, as bedtools writes it; and
/// `hg19_chr1_10_20_+`.
const CHROMOSOMES: [&str; 3] = [
    r"(?:^|[^A-Za-z0-9])((?i:chr)[^:|=]+):\d[\d,]*(?:-|\.\.)\d",
    r"([^:|=]+):\d[\d,]*(?:-|\.\.)\d",
    r"((?i:chr)[0-9A-Za-z]+)[_.-]\d+[_.-]\d",
];

impl Source {
    /// Adds the groups, the folds and, to labelled records, the weights. Then drops the records that
    /// are not wanted. `names` has every record that was read.
    pub(super) fn join_tables(
        &self,
        mut data: Dataset,
        names: Option<RecordNames>,
        monitor: &dyn Monitor,
    ) -> Result<Dataset> {
        let open = |path: &Path, data: &Dataset| -> Result<_> {
            let keys: Texts = data.ids().map(|id| self.key(id)).collect::<Result<_>>()?;
            let input = self.open_table(path)?;
            let table = match &names {
                Some(names) => names.table_for(&keys, self, input)?,
                None => IdTable::read(input, keys.iter())?,
            };
            Ok((table, keys))
        };
        if let Some(path) = self.weights.as_ref().filter(|_| data.labels.is_some()) {
            let (table, keys) = open(path, &data)?;
            let weights = keys.iter().map(|key| table.number(key)).collect::<Result<_, _>>()?;
            data = data.with_weights(weights)?;
        }
        if let Some(path) = &self.selection.folds {
            let (table, keys) = open(path, &data)?;
            let fold = |key| if table.is_blank(key) { Ok("") } else { table.text(key) };
            data.origins.folds = keys.iter().map(fold).collect::<Result<_, _>>()?;
        }
        if let Some(path) = &self.selection.groups {
            let (table, keys) = open(path, &data)?;
            data.origins.groups =
                keys.iter().map(|key| table.text(key)).collect::<Result<_, _>>()?;
        } else if self.selection.by_chromosome && data.origins.groups.len() < data.len() {
            data.origins.groups = chromosomes(&data)?;
        }
        if let Some(primers) = self.primers.as_ref().filter(|_| data.labels.is_some()) {
            data = data.amplicons(primers, monitor)?;
        }
        let chooses = self.selection.names_groups() || self.selection.sample.is_some();
        if chooses { self.keep_wanted(data, monitor) } else { Ok(data) }
    }

    fn keep_wanted(&self, mut data: Dataset, monitor: &dyn Monitor) -> Result<Dataset> {
        let (selection, total) = (&self.selection, data.len());
        if selection.names_groups() {
            data = data.select(&self.in_wanted_groups(&data, monitor)?)?;
        }
        if let Some((size, seed)) = selection.sample.filter(|&(size, _)| size < data.len()) {
            let numbers =
                data.labels().filter(|_| self.task.is_regression()).map(Labels::to_numbers);
            let labels = numbers.and_then(Result::ok).or_else(|| data.labels.clone());
            let targets =
                labels.map_or_else(|| Targets::inliers(data.len()), |own| own.targets().clone());
            let sample = data.select(&targets.sample(size, seed))?;
            if self.task.is_classification() && !self.is_new_data {
                check_sample(&data, &sample)?;
            }
            data = sample;
        }
        if data.is_empty() {
            return Err(Error::data(format!("{ONLY}, {EXCLUDE} or {SAMPLE} leaves no record")));
        }
        monitor.note(&format!("kept {} of {}", data.len(), records(total)))?;
        Ok(data)
    }

    fn in_wanted_groups(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Vec<usize>> {
        let (own, has_none) = (&data.origins.groups, data.origins.groups.is_empty());
        let groups: Labels =
            if has_none { chromosomes(data)?.iter().collect() } else { own.iter().collect() };
        let (known, are_chromosomes) = (groups.classes(), self.selection.by_chromosome || has_none);
        let respell = |name: &String| {
            let bare = name.strip_prefix("chr").unwrap_or(name);
            let is_same = |own: &&String| own.strip_prefix("chr").unwrap_or(own) == bare;
            known.iter().find(is_same).filter(|_| are_chromosomes).unwrap_or(name).clone()
        };
        let [only, exclude] = [&self.selection.only, &self.selection.exclude]
            .map(|names| Vec::from_iter(names.iter().map(respell)));
        for (option, names) in [(ONLY, &only), (EXCLUDE, &exclude)] {
            let absent: Vec<_> = names.iter().filter(|n| !known.contains(n)).cloned().collect();
            if absent.is_empty() {
                continue;
            }
            let (missing, known) = (some_classes(&absent), some_classes(known));
            let message = format!("{option}: there is no group {missing}; the groups are {known}");
            if absent.len() == names.len() {
                return Err(Error::usage(message));
            }
            monitor.warn(&message)?;
        }
        let is_wanted = |name| (only.is_empty() || only.contains(name)) && !exclude.contains(name);
        let wanted: Vec<bool> = known.iter().map(is_wanted).collect();
        Ok((0..data.len()).filter(|&record| wanted[groups.of(record)[0]]).collect())
    }
}

/// Refuses a sample that is too small for classes that could else be learnt.
fn check_sample(all: &Dataset, sample: &Dataset) -> Result<()> {
    let is_learnable = |labels: &&Labels| labels.check_classes(labels.are_lineages()).is_ok();
    match (all.labels().filter(is_learnable), sample.labels().filter(is_learnable)) {
        (Some(labels), None) => Err(Error::usage(format!(
            "{} is too few for {} classes; give {} or more",
            SAMPLE.to(sample.len()),
            labels.classes().len(),
            all.len().min(2 * labels.classes().len())
        ))),
        _ => Ok(()),
    }
}

fn chromosomes(data: &Dataset) -> Result<Texts> {
    let patterns = CHROMOSOMES.map(|pattern| Regex::new(pattern).expect("the pattern is valid"));
    let find = |(record, id)| {
        let found = patterns.iter().find_map(|pattern| pattern.captures(id)?.get(1));
        found.map(|name| name.as_str()).ok_or_else(|| {
            let (table, column) = (GROUPS.to("TABLE"), GROUPS.to("COLUMN"));
            let advice = format!("give each record's group with {table} or {column}");
            data.error(
                record,
                format!("has no chromosome in its id, as `chr1:100-200` has; {advice}"),
            )
        })
    };
    let names: Vec<&str> = data.ids().enumerate().map(find).collect::<Result<_>>()?;
    // Where one file says `chr2` and another `2`, they mean the same.
    let prefixed: HashMap<&str, &str> =
        names.iter().filter_map(|&name| Some((name.strip_prefix("chr")?, name))).collect();
    Ok(names.iter().map(|name| prefixed.get(name).unwrap_or(name)).collect())
}
