//! The classes of a training set: whether they make sense, their order and their weights.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashMap;

use mercer_gram::Monitor;

use crate::data::Content;
use crate::labels::Naming;
use crate::words::{excerpt, records, some_classes, some_of, warn};
use crate::{Dataset, Error, Kind, Labels, Result, Task, regression};

/// If more than this share of the records are alone in their class, the labels are really names.
/// In a taxonomy of a thousand genera, it is about an eighth.
const MOST_ALONE: f64 = 0.8;
/// Above this share, they may be names.
const MANY_ALONE: f64 = 0.5;

/// Factors on C for the classes.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum ClassWeights {
    /// 1 for every class.
    #[default]
    Equal,
    /// `records / (classes × records of the class)`, so that each class counts the same in all.
    /// Where records have several labels, the records without a label over those with it. A
    /// record counts as many times as its sample weight says.
    Balanced,
    /// These weights by class name, and 1 for the other classes.
    Named(Vec<(String, f64)>),
}

impl ClassWeights {
    pub(crate) fn resolve(&self, labels: &Labels, weights: Option<&[f64]>) -> Result<Vec<f64>> {
        let classes = labels.classes();
        match self {
            Self::Equal => Ok(vec![1.0; classes.len()]),
            Self::Balanced => Ok(labels.targets()?.balanced_weights(weights)),
            Self::Named(named) => {
                let mut weights = vec![None; classes.len()];
                for (name, weight) in named {
                    let refuse =
                        |reason| Err(Error::usage(format!("--class-weight: `{name}` {reason}")));
                    if !(weight.is_finite() && *weight > 0.0) {
                        return refuse(format!("must have a weight above zero, not {weight}"));
                    }
                    if weights[find(labels, "--class-weight", name)?].replace(*weight).is_some() {
                        return refuse("is given twice".into());
                    }
                }
                Ok(weights.into_iter().map(|weight| weight.unwrap_or(1.0)).collect())
            }
        }
    }
}

/// The labels of a training set, with the positive class last if there are two.
pub(crate) fn for_training(
    data: &Dataset,
    positive: Option<&str>,
    is_lenient: bool,
) -> Result<Labels> {
    let Some(labels) = data.labels() else {
        if let Content::Vectors(rows) = &data.content
            && let Some(schema) = rows.schema()
        {
            let last = schema.title(schema.variables.len() - 1);
            return Err(Error::usage(format!(
                "the table has no column that plainly holds the labels; name it with \
                 --label-column (the last is {last}), or give --labels"
            )));
        }
        return Err(Error::usage(match data.kind() {
            Kind::Vectors => {
                "the rows have no classes; give their file with --labels, or the number of their \
                 column with --label-column"
            }
            Kind::Documents => {
                "the documents have no classes; give a folder that holds a folder for each class, \
                 --label-column NAME or --labels TABLE"
            }
            Kind::Nodes => "the nodes have no classes; give a table of node and class",
            Kind::Sequences => {
                "the records have no classes; give --positive FILE --negative FILE, one file for \
                 each class, --label-from header, --label-pattern REGEX or --labels TABLE"
            }
            _ => "the rows have no classes; give them with --labels FILE, one on each line",
        }));
    };
    check_sense(labels, is_lenient)?;
    let mut labels = labels.clone();
    if let Some(name) = positive {
        let count = labels.classes().len();
        if labels.is_multi_label() {
            return Err(Error::usage(
                "--positive-label does not apply, as some records have several labels or none",
            ));
        }
        if count != 2 {
            return Err(Error::usage(format!(
                "--positive-label applies to two classes, but there are {count}"
            )));
        }
        if find(&labels, "--positive-label", name)? == 0 {
            labels.swap_two();
        }
    }
    Ok(labels)
}

/// The classes by which the terms of documents may be chosen.
pub(crate) fn for_terms(data: &Dataset, task: Task) -> Result<Option<Cow<'_, Labels>>> {
    if task.is_classification() {
        return Ok(data.labels().map(Cow::Borrowed));
    }
    let values = data.labels().filter(|_| task.is_regression()).and_then(Labels::values);
    values.map(|values| regression::quantiles(&values).map(Cow::Owned)).transpose()
}

fn check_sense(labels: &Labels, is_lenient: bool) -> Result<()> {
    let (classes, total) = (labels.classes(), labels.len());
    if labels.is_multi_label() {
        return match labels.iter().all(|own| own == labels.of(0)) {
            true => {
                Err(Error::data("all records have the same labels, so there is nothing to learn"))
            }
            false => Ok(()),
        };
    }
    match classes {
        [] => return Err(Error::data("there are no records to train on")),
        [only] => {
            let advice = match labels.naming {
                Naming::Files => {
                    "; files are named after their class, so give them different names"
                }
                _ => "",
            };
            return Err(Error::data(format!(
                "there is only one class, `{}`, but training needs at least two (or --task one-class){advice}",
                excerpt(only)
            )));
        }
        _ => {}
    }
    if labels.naming == Naming::Files {
        return check_file_names(labels);
    }
    let counts = labels.counts();
    let alone = counts.iter().filter(|&&count| count == 1).count();
    // UniProt's descriptions name the organism so. Some recur, as `Uncharacterized protein` does.
    let most = if classes.iter().all(|class| class.contains(" OS=")) { 0.0 } else { MOST_ALONE };
    if is_lenient || total <= 2 || alone as f64 <= most * total as f64 {
        return Ok(());
    }
    let label = excerpt(&classes[labels.of(0)[0]]);
    let example = match &labels.first_header {
        Some(header) => format!(
            "The header `{}` gave the label `{label}`. Cut the class out of the header with \
             --label-pattern, or give a table of classes with --labels",
            excerpt(header)
        ),
        None => format!("The first is `{label}`. Records of one class must have the same label"),
    };
    Err(Error::data(format!(
        "{alone} of the {total} records have a label of their own, so these do not look like \
         classes. {example}"
    )))
}

/// Each file is a class of its own, so no two may have one name.
fn check_file_names(labels: &Labels) -> Result<()> {
    let mut names = HashMap::new();
    for file in &labels.files {
        if let Some(other) = names.insert(&file.class, &file.name) {
            return Err(Error::data(format!(
                "{other} and {} would both be the class `{}`; files are named after their class, \
                 so give them different names, or join them if they are one class",
                file.name, file.class
            )));
        }
    }
    Ok(())
}

/// Refuses a class of which no record counts.
pub(crate) fn check_weights(labels: &Labels, weights: Option<&[f64]>) -> Result<()> {
    let (Some(classes), Some(weights)) = (labels.indices(), weights) else { return Ok(()) };
    let mut counts = vec![false; labels.classes().len()];
    classes.iter().zip(weights).for_each(|(&class, &weight)| counts[class] |= weight > 0.0);
    counts.iter().position(|counts| !counts).map_or(Ok(()), |class| {
        Err(Error::data(format!(
            "every record of the class `{}` has the weight zero; give one a weight, or leave the \
             class out",
            labels.classes()[class]
        )))
    })
}

/// Warns of labels that may not be classes.
pub(crate) fn warn_of_doubts(labels: &Labels, monitor: &dyn Monitor) -> Result<()> {
    let (counts, total) = (labels.counts(), labels.len());
    let alone = counts.iter().filter(|&&count| count == 1).count();
    let are_free_text = labels.naming != Naming::Files && !labels.is_multi_label();
    if are_free_text && total > 2 && alone as f64 > MANY_ALONE * total as f64 {
        let message = format!(
            "{alone} of the {total} records are alone in their class; check that the labels are \
             classes, not names"
        );
        warn(monitor, message)?;
    }
    Ok(())
}

/// Refuses records of which fewer than two classes have a word to learn from.
pub(crate) fn check_words(
    labels: &Labels,
    wordless: &[usize],
    kind: Kind,
    task: Task,
) -> Result<()> {
    let mut readable = vec![true; labels.len()];
    wordless.iter().for_each(|&record| readable[record] = false);
    let mut has_words = vec![false; labels.classes().len()];
    for (own, readable) in labels.iter().zip(readable) {
        own.iter().for_each(|&class| has_words[class] |= readable);
    }
    if !task.is_classification() && has_words.contains(&true) {
        return Ok(());
    }
    let classes = labels.classes().iter().zip(has_words);
    let wordless: Vec<_> = classes.filter(|(_, has)| !has).map(|(name, _)| name.clone()).collect();
    if task.is_classification()
        && wordless.len() + if labels.is_multi_label() { 1 } else { 2 } <= labels.classes().len()
    {
        return Ok(());
    }
    let advice = match kind {
        Kind::Sequences => {
            "choose shorter words, as with --kernel spectrum:k=3, or check the sequences and --alphabet"
        }
        _ => "check the records, and any option that drops words",
    };
    let whose = match task.is_classification() {
        true => format!(" of {}", some_classes(&wordless)),
        false => String::new(),
    };
    Err(Error::data(format!(
        "no record{whose} has a word that the kernel can use, so there is nothing to learn; {advice}"
    )))
}

pub(crate) fn find(labels: &Labels, option: &str, name: &str) -> Result<usize> {
    labels.find(name).ok_or_else(|| {
        let classes = some_classes(labels.classes());
        Error::usage(format!("{option}: there is no class `{name}`; the classes are {classes}"))
    })
}

/// A line for the log.
pub(crate) fn describe(labels: &Labels) -> String {
    let (classes, counts) = (labels.classes(), labels.counts());
    let total = records(labels.len());
    let sized = |class: usize| format!("`{}` ({})", excerpt(&classes[class]), counts[class]);
    if classes.len() == 2 && !labels.is_multi_label() {
        return format!("{total} in 2 classes: {} scores above zero, {} below", sized(1), sized(0));
    }
    let mut order: Vec<_> = (0..classes.len()).collect();
    order.sort_by_key(|&class| Reverse(counts[class]));
    let largest = some_of(order.into_iter().map(sized), classes.len());
    if labels.is_multi_label() {
        let none = labels.iter().filter(|own| own.is_empty()).count();
        let several = labels.iter().filter(|own| own.len() > 1).count();
        return format!(
            "{total}, {several} with several labels and {none} with none; {} labels: {largest}",
            classes.len()
        );
    }
    format!("{total} in {} classes: {largest}", classes.len())
}
