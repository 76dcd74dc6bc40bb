//! The classes of a training set: their order, their weights, and whether each can be learnt.

use mercer_data::Content;
use mercer_data::messages::some_classes;
use mercer_gram::setting::{
    ALPHABET, CLASS_WEIGHT, KERNEL, LABEL_COLUMN, LABEL_FROM, LABEL_PATTERN, LABELS, NEGATIVE,
    POSITIVE, POSITIVE_LABEL,
};

use crate::{Dataset, Error, Kind, Labels, Result, Setting, Task};

/// The labels of a training set, with the positive class last if there are two.
pub(super) fn classes_of(data: &Dataset, positive: Option<&str>, lenient: bool) -> Result<Labels> {
    let Some(mut labels) = data.labels().map(Labels::to_classes) else {
        if let Content::Vectors(rows) = data.content()
            && let Some(schema) = rows.schema()
        {
            let last = schema.title(schema.variables.len() - 1);
            return Err(Error::usage(format!(
                "the table has no column that plainly holds the labels; name it with \
                 {LABEL_COLUMN} (the last is {last}), or give {LABELS}"
            )));
        }
        return Err(Error::usage(match data.kind() {
            Kind::Vectors | Kind::Fields => format!(
                "the rows have no classes; give their file with {LABELS}, or the number of their \
                 column with {LABEL_COLUMN}"
            ),
            Kind::Documents => format!(
                "the documents have no classes; give a folder that holds a folder for each class, \
                 {} or {}",
                LABEL_COLUMN.to("NAME"),
                LABELS.to("TABLE")
            ),
            Kind::Nodes => "the nodes have no classes; give a table of node and class".into(),
            Kind::Sequences => format!(
                "the records have no classes; give {} {}, one file for \
                 each class, {}, {} or {}",
                POSITIVE.to("FILE"),
                NEGATIVE.to("FILE"),
                LABEL_FROM.to("header"),
                LABEL_PATTERN.to("REGEX"),
                LABELS.to("TABLE")
            ),
            Kind::KernelValues => format!(
                "the rows have no classes; give them with {}, one on each line",
                LABELS.to("FILE")
            ),
        }));
    };
    labels.check_classes(lenient)?;
    if let Some(name) = positive {
        let count = labels.classes().len();
        if labels.is_multi_label() {
            return Err(Error::usage(format!(
                "{POSITIVE_LABEL} does not apply, as some records have several labels or none"
            )));
        }
        if count != 2 {
            return Err(Error::usage(format!(
                "{POSITIVE_LABEL} applies to two classes, but there are {count}"
            )));
        }
        if find_class(&labels, POSITIVE_LABEL, name)? == 0 {
            labels = labels.swap_two();
        }
    }
    Ok(labels)
}

/// Refuses a class of which no record counts.
pub(super) fn check_weights(labels: &Labels, weights: Option<&[f64]>) -> Result<()> {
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

/// Refuses records of which fewer than two classes have a word to learn from.
pub(super) fn check_words(
    labels: &Labels,
    wordless: &[usize],
    kind: Kind,
    task: Task,
) -> Result<()> {
    let mut readable = vec![true; labels.len()];
    wordless.iter().for_each(|&record| readable[record] = false);
    if !task.is_classification() && readable.contains(&true) {
        return Ok(());
    }
    let mut has_words = vec![false; labels.classes().len()];
    for (own, readable) in labels.iter().zip(readable) {
        own.iter().for_each(|&class| has_words[class] |= readable);
    }
    let classes = labels.classes().iter().zip(has_words);
    let wordless: Vec<_> = classes.filter(|(_, has)| !has).map(|(name, _)| name.clone()).collect();
    if task.is_classification()
        && wordless.len() + if labels.is_multi_label() { 1 } else { 2 } <= labels.classes().len()
    {
        return Ok(());
    }
    let advice = match kind {
        Kind::Sequences => format!(
            "choose shorter words, as with {}, or check the sequences and {ALPHABET}",
            KERNEL.to("spectrum:k=3")
        ),
        _ => "check the records, and any option that drops words".into(),
    };
    let whose = match task.is_classification() {
        true => format!(" of {}", some_classes(&wordless)),
        false => String::new(),
    };
    Err(Error::data(format!(
        "no record{whose} has a word that the kernel can use, so there is nothing to learn; {advice}"
    )))
}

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
            Self::Balanced => Ok(labels.targets().balanced_weights(weights)),
            Self::Named(named) => {
                let mut weights = vec![None; classes.len()];
                for (name, weight) in named {
                    let refuse =
                        |reason| Err(Error::usage(format!("{CLASS_WEIGHT}: `{name}` {reason}")));
                    if !(weight.is_finite() && *weight > 0.0) {
                        return refuse(format!("must have a weight above zero, not {weight}"));
                    }
                    if weights[find_class(labels, CLASS_WEIGHT, name)?].replace(*weight).is_some() {
                        return refuse("is given twice".into());
                    }
                }
                Ok(weights.into_iter().map(|weight| weight.unwrap_or(1.0)).collect())
            }
        }
    }
}

pub(super) fn find_class(labels: &Labels, setting: Setting, name: &str) -> Result<usize> {
    labels.find(name).ok_or_else(|| {
        let classes = some_classes(labels.classes());
        Error::usage(format!("{setting}: there is no class `{name}`; the classes are {classes}"))
    })
}
