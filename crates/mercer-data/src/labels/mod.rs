//! What is to be predicted of each record, and the names of its classes.

mod doubts;
pub mod lineage;
mod naming;

use std::collections::HashMap;

use mercer_gram::setting::*;
use mercer_gram::{Targets, check_length};

use self::naming::{class_order, only, same_number};
use crate::messages::excerpt;
use crate::{Error, Result};

pub use naming::{Naming, number};
pub(crate) use naming::{boolean, canonical, check_distinct, is_split, twins};

#[doc(hidden)]
pub const POSITIVE_CLASS: &str = "positive";
pub(crate) const NEGATIVE_CLASS: &str = "negative";

/// The class of each record, by name; its labels, where records may have several or none; or its
/// number, in regression.
///
/// Classes are kept in sorted order, numbers first and by value, so that nothing depends on the
/// order of the records; unless they were [given in order](crate::Dataset::with_classes).
///
/// ```
/// let labels: mercer_data::Labels = ["10", "9", "10"].into_iter().collect();
/// assert_eq!(labels.classes(), ["9", "10"]);
/// assert_eq!(labels.indices(), Some(&[1, 0, 1][..]));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    classes: Vec<String>,
    targets: Targets,
    pub(crate) naming: Naming,
    are_lineages: bool,
    /// The first record's header, to show what a label was taken from.
    pub(crate) first_header: Option<String>,
    pub(crate) files: Vec<ClassFile>,
}

/// A file, and the class that its records have unless something else gives them one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ClassFile {
    pub name: String,
    /// The name without its folder and endings.
    pub stem: String,
    /// The stem, or the file's side.
    pub class: String,
}

impl Labels {
    /// Any number of labels for each record. A label that a record repeats counts once.
    pub(crate) fn from_sets(
        sets: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
    ) -> Self {
        let mut collector = Collector::default();
        sets.into_iter().for_each(|set| collector.push_set(set));
        collector.finish()
    }

    fn new(classes: Vec<String>, targets: Targets) -> Self {
        let (naming, files) = (Naming::Text, Vec::new());
        Self { classes, targets, naming, are_lineages: false, first_header: None, files }
    }

    /// Takes each class for a lineage, and makes one class of its spellings.
    pub(crate) fn into_lineages(self) -> Self {
        let names = Vec::from_iter(self.classes.iter().map(|own| Some(lineage::respell(own))));
        Self { are_lineages: true, ..self.rename(&names) }
    }

    /// Whether each class is a [lineage](crate::Source::lineages), with `;` between its ranks.
    pub fn are_lineages(&self) -> bool {
        self.are_lineages
    }

    /// Targets whose classes have these names, in this order. One column of numbers has no name, and
    /// several have one each.
    pub fn named(classes: Vec<String>, targets: Targets) -> Result<Self> {
        check_distinct("class", classes.iter().map(String::as_str))?;
        let count = match targets.columns().len() {
            _ if targets.numbers().is_none() => targets.class_count(),
            0 | 1 => 0,
            columns => columns,
        };
        check_length("the list of classes", classes.len(), count)?;
        Ok(Self::new(classes, targets))
    }

    /// The same labels as numbers, or else the first record that has none and the rest of a sentence
    /// about it.
    #[doc(hidden)]
    pub fn to_numbers(&self) -> Result<Self, (usize, String)> {
        if self.targets.numbers().is_some() {
            return Ok(self.clone());
        }
        let numbers = Vec::from_iter(self.classes.iter().map(|class| number(class)));
        let value = |own: &[usize]| match *own {
            [class] => numbers[class].ok_or_else(|| {
                let label = &self.classes[class];
                let advice = match number(&label.replace(',', ".")) {
                    Some(_) => "write it with a decimal point",
                    None => "give it one, or delete the record",
                };
                format!(
                    "has the label `{}`, but regression needs a number; {advice}",
                    excerpt(label)
                )
            }),
            _ => Err(format!("has {} labels, but regression needs one number", own.len())),
        };
        let values = self.iter().enumerate().map(|(at, own)| value(own).map_err(|why| (at, why)));
        let targets = Targets::values(&values.collect::<Result<Vec<_>, _>>()?);
        Ok(Self::new(Vec::new(), targets.expect("a number is finite")))
    }

    /// The same labels as classes. Numbers make a class each.
    #[doc(hidden)]
    pub fn to_classes(&self) -> Self {
        let name = |value: &f64| format!("{value:?}");
        self.targets.numbers().map_or_else(|| self.clone(), |all| all.iter().map(name).collect())
    }

    /// Refuses labels that a regression cannot take for its numbers: none, or the names of files.
    #[doc(hidden)]
    pub fn for_regression(labels: Option<&Self>) -> Result<&Self> {
        let is_given = |labels: &&Self| match labels.naming {
            Naming::Files | Naming::Sides => labels.to_numbers().is_ok(),
            Naming::Text | Naming::Numbers => true,
        };
        labels.filter(is_given).ok_or_else(|| {
            Error::usage(format!(
                "regression needs a number for each record; give them with {}, \
                 {}, {} or {}",
                LABEL_FROM.to("header"),
                LABEL_PATTERN.to("REGEX"),
                LABEL_COLUMN.to("NAME"),
                LABELS.to("TABLE")
            ))
        })
    }

    /// Each record's label as a number, if each has one label and all are numbers.
    pub fn values(&self) -> Option<Vec<f64>> {
        self.to_numbers().ok()?.targets.numbers().map(<[f64]>::to_vec)
    }

    /// The labels without their names, as solvers and folds take them.
    pub fn targets(&self) -> &Targets {
        &self.targets
    }

    #[doc(hidden)]
    pub fn naming(&self) -> Naming {
        self.naming
    }

    /// The names of the classes, or of several columns of numbers. One column has none.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The number of records.
    pub fn len(&self) -> usize {
        self.targets.records()
    }

    /// Whether there are no records.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether any record has several labels or none.
    pub fn is_multi_label(&self) -> bool {
        self.targets.is_multi_label()
    }

    /// Each record's place in [`classes`](Self::classes), if each has just one.
    pub fn indices(&self) -> Option<&[usize]> {
        self.targets.indices()
    }

    /// One record's places in [`classes`](Self::classes), in rising order.
    ///
    /// # Panics
    ///
    /// If there is no such record.
    pub fn of(&self, record: usize) -> &[usize] {
        if self.targets.numbers().is_some() { &[] } else { self.targets.of(record) }
    }

    /// [`of`](Self::of) each record in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[usize]> + Clone {
        (0..self.len()).map(|record| self.of(record))
    }

    /// The name of each record's class or first label. It is empty if the record has none.
    pub fn firsts(&self) -> impl ExactSizeIterator<Item = &str> {
        self.iter().map(|own| own.first().map_or("", |&class| &self.classes[class]))
    }

    /// The labels of some records, and only the classes that occur among them.
    pub(crate) fn select(&self, records: &[usize]) -> Result<Self> {
        let some = Self { targets: self.targets.select(records)?, ..self.clone() };
        if some.classes.is_empty() || some.targets.numbers().is_some() {
            return Ok(some);
        }
        let present = some.classes.iter().zip(some.counts());
        let names = Vec::from_iter(present.map(|(name, count)| (count > 0).then(|| name.clone())));
        Ok(some.rename(&names))
    }

    /// The number of records in each class.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        self.iter().flatten().for_each(|&class| counts[class] += 1);
        counts
    }

    /// Makes one class of `+1`, `1` and `1.0`, under the spelling that is most common.
    pub fn merge_equal_numbers(self) -> Self {
        let counts = self.counts();
        let (mut classes, mut places) = (Vec::new(), Vec::new());
        for run in self.classes.chunk_by(|a, b| same_number(a, b)) {
            let counts = &counts[places.len()..];
            let commonest = (0..run.len()).max_by_key(|&i| counts[i]).unwrap_or(0);
            places.extend(run.iter().map(|_| Some(classes.len())));
            classes.push(run[commonest].clone());
        }
        self.renumber(classes, &places)
    }

    /// Gives each class a new name, which several may share, or takes it from its records.
    pub(crate) fn rename(self, names: &[Option<String>]) -> Self {
        let mut classes = Vec::from_iter(names.iter().flatten().cloned());
        classes.sort_by(|a, b| class_order(a, b));
        classes.dedup();
        let place = |name: &String| classes.partition_point(|own| class_order(own, name).is_lt());
        let places = Vec::from_iter(names.iter().map(|name| name.as_ref().map(place)));
        self.renumber(classes, &places)
    }

    /// Gives the class at `i` the place `places[i]` among `classes`, or none.
    fn renumber(self, classes: Vec<String>, places: &[Option<usize>]) -> Self {
        let targets = renumber(self.iter(), places, classes.len());
        Self { classes, targets, ..self }
    }

    /// Swaps the places of two classes.
    #[doc(hidden)]
    pub fn swap_two(self) -> Self {
        let classes = self.classes.iter().rev().cloned().collect();
        self.renumber(classes, &[Some(1), Some(0)])
    }

    /// The place of the class that a user means by `name`.
    pub fn find(&self, name: &str) -> Option<usize> {
        let exact = self.classes.iter().position(|class| class == name);
        exact.or_else(|| only(&self.classes, |class| self.naming.alike(class, name)))
    }

    /// For each class, its place among a model's classes, if it is one of them.
    pub fn places_in(&self, known: &[String]) -> Vec<Option<usize>> {
        let places: HashMap<&str, usize> = known.iter().map(String::as_str).zip(0..).collect();
        let place = |name: &String| match self.naming {
            Naming::Sides => (known.len() == 2).then_some(usize::from(name == POSITIVE_CLASS)),
            _ => (places.get(name.as_str()).copied())
                .or_else(|| only(known, |class| self.naming.alike(class, name))),
        };
        self.classes.iter().map(place).collect()
    }

    /// Refuses a file that is given as one side of a model, but is named after the other.
    #[doc(hidden)]
    pub fn check_sides(&self, known: &[String]) -> Result<()> {
        let (Naming::Sides, [negative, positive]) = (self.naming, known) else { return Ok(()) };
        for ClassFile { name, stem, class } in &self.files {
            let named = only(known, |known| Naming::Files.alike(known, stem));
            if named == Some(usize::from(class != POSITIVE_CLASS)) {
                let side = if class == POSITIVE_CLASS { POSITIVE } else { NEGATIVE };
                return Err(Error::usage(format!(
                    "{name} is given as {side}, but the model's positive class is `{positive}` \
                     and its negative class `{negative}`; swap {POSITIVE} and {NEGATIVE}, or train \
                     with {}",
                    POSITIVE_LABEL.to(negative)
                )));
            }
        }
        Ok(())
    }
}

impl<S: AsRef<str>> FromIterator<S> for Labels {
    fn from_iter<I: IntoIterator<Item = S>>(labels: I) -> Self {
        Self::from_sets(labels.into_iter().map(|label| [label]))
    }
}

/// Gathers labels one by one, and allocates only for a new class.
#[derive(Debug, Default)]
pub(crate) struct Collector {
    places: HashMap<String, usize>,
    indices: Vec<usize>,
    ends: Vec<usize>,
}

impl Collector {
    pub fn push(&mut self, label: &str) {
        self.push_set([label]);
    }

    pub fn push_set(&mut self, labels: impl IntoIterator<Item = impl AsRef<str>>) {
        for label in labels {
            let place = self.places.get(label.as_ref()).copied().unwrap_or_else(|| {
                self.places.insert(label.as_ref().to_owned(), self.places.len());
                self.places.len() - 1
            });
            self.indices.push(place);
        }
        self.ends.push(self.indices.len());
    }

    pub fn finish(self) -> Labels {
        let mut classes: Vec<_> = self.places.into_iter().collect();
        classes.sort_by(|(a, _), (b, _)| class_order(a, b));
        let mut sorted = vec![None; classes.len()];
        classes.iter().enumerate().for_each(|(place, &(_, seen))| sorted[seen] = Some(place));
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        let sets = starts.zip(&self.ends).map(|(start, &end)| &self.indices[start..end]);
        let targets = renumber(sets, &sorted, classes.len());
        Labels::new(classes.into_iter().map(|(name, _)| name).collect(), targets)
    }
}

/// The targets in which the class `i` of `sets` has the place `places[i]`, or none. They are sets of
/// labels only if some record has several or none.
fn renumber<'a>(
    sets: impl Iterator<Item = &'a [usize]>,
    places: &[Option<usize>],
    classes: usize,
) -> Targets {
    let moved = sets.map(|own| Vec::from_iter(own.iter().filter_map(|&class| places[class])));
    let mut targets = Targets::label_sets(moved, classes);
    if let Ok(sets) = &targets
        && sets.iter().all(|own| own.len() == 1)
    {
        targets = Targets::classes(&Vec::from_iter(sets.iter().map(|own| own[0])), classes);
    }
    targets.expect("each place is among the classes")
}

#[cfg(test)]
mod tests {
    use super::Labels;

    #[test]
    fn numbers_sort_by_value_and_before_text() {
        let labels: Labels = ["b", "nan", "10", "-1", "B", "2"].into_iter().collect();
        assert_eq!(labels.classes(), ["-1", "2", "10", "B", "b", "nan"]);
    }

    #[test]
    fn text_matches_a_known_class_by_value_only_if_it_is_a_whole_number() {
        let labels: Labels = ["-1.0", "1", "1.10"].into_iter().collect();
        let known = ["-1", "+1", "1.1"].map(String::from);
        assert_eq!(labels.places_in(&known), [Some(0), Some(1), None]);
    }

    #[test]
    fn spellings_of_a_number_merge_only_on_request() {
        let labels: Labels = ["1.0", "+1", "-0", "1", "+1", "0", "0"].into_iter().collect();
        assert_eq!(labels.classes().len(), 5);
        let merged = labels.merge_equal_numbers();
        assert_eq!(merged.classes(), ["0", "+1"]);
        assert_eq!(merged.indices().unwrap(), [1, 1, 0, 1, 1, 0, 0]);
    }
}
