//! Class names and their order.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashMap;

use mercer_select::Targets;
use unicode_normalization::UnicodeNormalization;

use crate::{Error, Result};

pub(crate) const POSITIVE: &str = "positive";
pub(crate) const NEGATIVE: &str = "negative";

/// The class of each record, by name; or its labels, where records may have several or none.
///
/// Classes are kept in sorted order, numbers first and by value, so that nothing depends on the
/// order of the records; unless they were [given in order](crate::Dataset::with_classes).
///
/// ```
/// let labels: mercer::Labels = ["10", "9", "10"].into_iter().collect();
/// assert_eq!(labels.classes(), ["9", "10"]);
/// assert_eq!(labels.indices(), Some(&[1, 0, 1][..]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labels {
    classes: Vec<String>,
    /// The classes of all the records, end to end.
    indices: Vec<usize>,
    /// Where each record's classes end, unless each has just one.
    ends: Option<Vec<usize>>,
    pub(crate) naming: Naming,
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

/// Where names come from, which decides when two of them mean the same class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Naming {
    /// As typed, but for what [`canonical`] takes away.
    Text,
    /// The first column of a LIBSVM file, where `1.0` is `+1`.
    Numbers,
    /// The names of files, where `test.kinase` is `train.kinase`.
    Files,
    /// `negative` and `positive`, whatever a model calls them.
    Sides,
}

/// Words in a file's name that tell its part in a study, not its class.
const SPLITS: [&str; 9] =
    ["train", "training", "test", "testing", "val", "valid", "validation", "dev", "holdout"];

pub(crate) fn is_split(word: &str) -> bool {
    SPLITS.iter().any(|split| split.eq_ignore_ascii_case(word))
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

    /// Two classes in this order, even if one has no record.
    pub(crate) fn of_two(names: [&str; 2], are_second: &[bool]) -> Self {
        let indices = are_second.iter().map(|&is| usize::from(is)).collect();
        Self {
            classes: names.map(String::from).into(),
            indices,
            ends: None,
            ..Collector::default().finish()
        }
    }

    /// Classes in this order. With `ends`, records have sets of labels, whatever their sizes.
    pub(crate) fn in_order(
        classes: Vec<String>,
        indices: Vec<usize>,
        ends: Option<Vec<usize>>,
    ) -> Result<Self> {
        crate::data::check_distinct("class", classes.iter().map(String::as_str))?;
        if let Some(index) = indices.iter().find(|&&index| index >= classes.len()) {
            let count = classes.len();
            return Err(Error::data(format!("there is no place {index} among {count} classes")));
        }
        Ok(Self { classes, indices, ends, ..Collector::default().finish() })
    }

    /// The names of the classes.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The number of records.
    pub fn len(&self) -> usize {
        self.ends.as_ref().map_or(self.indices.len(), Vec::len)
    }

    /// Whether there are no records.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether any record has several labels or none.
    pub fn is_multi_label(&self) -> bool {
        self.ends.is_some()
    }

    /// Each record's place in [`classes`](Self::classes), if each has just one.
    pub fn indices(&self) -> Option<&[usize]> {
        self.ends.is_none().then_some(&self.indices)
    }

    /// One record's places in [`classes`](Self::classes), in rising order.
    ///
    /// # Panics
    ///
    /// If there is no such record.
    pub fn of(&self, record: usize) -> &[usize] {
        match &self.ends {
            None => &self.indices[record..=record],
            Some(ends) => {
                &self.indices[record.checked_sub(1).map_or(0, |last| ends[last])..ends[record]]
            }
        }
    }

    /// [`of`](Self::of) each record in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[usize]> + Clone {
        (0..self.len()).map(|record| self.of(record))
    }

    pub(crate) fn to_sets(&self) -> Vec<Vec<usize>> {
        self.iter().map(<[usize]>::to_vec).collect()
    }

    pub(crate) fn targets(&self) -> Result<Targets> {
        Ok(match self.indices() {
            Some(indices) => Targets::classes(indices, self.classes.len())?,
            None => Targets::label_sets(self.iter(), self.classes.len())?,
        })
    }

    /// The labels of some records, and only the classes that occur among them.
    pub(crate) fn select(&self, records: &[usize]) -> Self {
        let names = |&record: &usize| self.of(record).iter().map(|&class| &self.classes[class]);
        let (first_header, files) = (self.first_header.clone(), self.files.clone());
        Self {
            naming: self.naming,
            first_header,
            files,
            ..Self::from_sets(records.iter().map(names))
        }
    }

    /// The number of records in each class.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        self.indices.iter().for_each(|&class| counts[class] += 1);
        counts
    }

    /// Makes one class of `+1`, `1` and `1.0`, under the spelling that is most common.
    pub(crate) fn merge_equal_numbers(self) -> Self {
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
        let (mut indices, mut ends, mut set) = (Vec::new(), Vec::new(), Vec::new());
        for own in self.iter() {
            set.extend(own.iter().filter_map(|&class| places[class]));
            set.sort_unstable();
            set.dedup();
            indices.append(&mut set);
            ends.push(indices.len());
        }
        let ends = (!ends.iter().copied().eq(1..=ends.len())).then_some(ends);
        Self { classes, indices, ends, ..self }
    }

    /// Of two classes, puts the first last.
    pub(crate) fn swap_two(&mut self) {
        self.classes.reverse();
        self.indices.iter_mut().for_each(|class| *class = 1 - *class);
    }

    /// The place of the class that a user means by `name`.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let exact = self.classes.iter().position(|class| class == name);
        exact.or_else(|| only(&self.classes, |class| self.naming.alike(class, name)))
    }

    /// For each class, its place among a model's classes, if it is one of them.
    pub(crate) fn places_in(&self, known: &[String]) -> Vec<Option<usize>> {
        let places: HashMap<&str, usize> = known.iter().map(String::as_str).zip(0..).collect();
        let place = |name: &String| match self.naming {
            Naming::Sides => (known.len() == 2).then_some(usize::from(name == POSITIVE)),
            _ => (places.get(name.as_str()).copied())
                .or_else(|| only(known, |class| self.naming.alike(class, name))),
        };
        self.classes.iter().map(place).collect()
    }

    /// Refuses a file that is given as one side of a model, but is named after the other.
    pub(crate) fn check_sides(&self, known: &[String]) -> Result<()> {
        let (Naming::Sides, [negative, positive]) = (self.naming, known) else { return Ok(()) };
        for ClassFile { name, stem, class } in &self.files {
            let named = only(known, |known| Naming::Files.alike(known, stem));
            if named == Some(usize::from(class != POSITIVE)) {
                return Err(Error::usage(format!(
                    "{name} is given as --{class}, but the model's positive class is `{positive}` \
                     and its negative class `{negative}`; swap --positive and --negative, or train \
                     with --positive-label {negative}"
                )));
            }
        }
        Ok(())
    }
}

impl Naming {
    fn alike(self, a: &str, b: &str) -> bool {
        fn class_words(name: &str) -> Vec<&str> {
            name.split(['.', '_', '-', ' ']).filter(|word| !is_split(word)).collect()
        }
        match self {
            Self::Numbers => same_number(a, b),
            Self::Files => class_words(&canonical(a)) == class_words(&canonical(b)),
            Self::Text if same_number(a, b) => number(a).is_some_and(|a| a.fract() == 0.0),
            Self::Text => canonical(a) == canonical(b),
            Self::Sides => false,
        }
    }
}

/// The place of the one name that fits, if there is just one.
fn only(names: &[String], fits: impl Fn(&str) -> bool) -> Option<usize> {
    let mut places = (0..names.len()).filter(|&place| fits(&names[place]));
    places.next().filter(|_| places.next().is_none())
}

impl<S: AsRef<str>> FromIterator<S> for Labels {
    fn from_iter<I: IntoIterator<Item = S>>(labels: I) -> Self {
        let mut collector = Collector::default();
        labels.into_iter().for_each(|label| collector.push(label.as_ref()));
        collector.finish()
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
        let as_seen = Labels {
            classes: Vec::new(),
            indices: self.indices,
            ends: Some(self.ends),
            naming: Naming::Text,
            first_header: None,
            files: Vec::new(),
        };
        as_seen.renumber(classes.into_iter().map(|(name, _)| name).collect(), &sorted)
    }
}

fn class_order(a: &str, b: &str) -> Ordering {
    let value = |label| number(label).unwrap_or(f64::INFINITY);
    value(a).total_cmp(&value(b)).then_with(|| a.cmp(b))
}

fn same_number(a: &str, b: &str) -> bool {
    number(a).is_some_and(|a| number(b) == Some(a))
}

pub(crate) fn number(label: &str) -> Option<f64> {
    // Adding zero turns −0 into 0.
    label.parse::<f64>().ok().filter(|value| value.is_finite()).map(|value| value + 0.0)
}

pub(crate) fn boolean(label: &str) -> Option<bool> {
    [false, true]
        .into_iter()
        .find(|&is| label.eq_ignore_ascii_case(if is { "true" } else { "false" }))
}

/// One spelling for all that programs make of a name: `1` for `1.0` and `+1`, `true` for `TRUE`, and
/// Unicode's composed form. `1.10` and `007` stay, as they may be codes.
pub(crate) fn canonical(name: &str) -> Cow<'_, str> {
    if let Some(value) = boolean(name) {
        return value.to_string().into();
    }
    let Some(value) = number(name) else {
        return if name.is_ascii() { name.into() } else { name.nfc().collect::<String>().into() };
    };
    let name = name.strip_prefix('+').unwrap_or(name);
    match name.split_once('.') {
        Some((whole, zeros)) if zeros.bytes().all(|digit| digit == b'0') && value != 0.0 => {
            whole.into()
        }
        // NumPy's `savetxt` writes `1.000000000000000000e+00`.
        Some(_) if value.fract() == 0.0 && value.abs() < 1e15 => value.to_string().into(),
        _ => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
