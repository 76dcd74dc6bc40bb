//! Labels that say that a record's class is not known.

use mercer_io::table;

use super::Source;
use crate::labels::{boolean, number};
use crate::words::{excerpt, records};

impl Source {
    /// For each of these labels, whether it is missing. The classes of a model never are.
    pub(super) fn are_missing(&self, labels: &[String]) -> Vec<bool> {
        // `Na` is sodium. `None` is Python's missing value, but among words it is a class.
        let is_mark = |label: &str| (table::is_missing(label) && label != "Na") || is_rank(label);
        let is_value = |label: &String| {
            is_mark(label) || label == "None" || number(label).is_some() || boolean(label).is_some()
        };
        let are_values =
            || self.task.is_regression() || (labels.len() > 2 && labels.iter().all(is_value));
        let is_missing = |label: &String| {
            (is_mark(label) || (label == "None" && are_values()))
                && (label.is_empty()
                    || !(self.kept_labels.contains(label) || self.classes.contains(label)))
        };
        labels.iter().map(is_missing).collect()
    }

    /// The one warning about missing labels. `first` is the place of the first record that is left
    /// out, and `marks` are the labels that were taken for missing.
    pub(super) fn describe_missing<'a>(
        &self,
        (left_out, total): (usize, usize),
        first: Option<String>,
        mut marks: impl Iterator<Item = &'a String>,
    ) -> String {
        let mut message = match left_out {
            0 => "a missing label is dropped from the records that have others too".to_owned(),
            1 => format!("1 of the {} has no label, and is left out", records(total)),
            _ => format!("{left_out} of the {total} records have no label, and are left out"),
        };
        if let Some(mark) = marks.find(|mark| !mark.is_empty() && !self.task.is_regression()) {
            let (mark, is_word) = (excerpt(mark), mark.chars().all(char::is_alphanumeric));
            let quote = if is_word { "" } else { "'" };
            message += &format!("; if `{mark}` is a class, give --keep-label {quote}{mark}{quote}");
        }
        message + &first.map(|place| format!("\n  the first: {place}")).unwrap_or_default()
    }
}

/// Whether a label is only the mark of a rank, as Greengenes writes `g__` for an unknown genus.
fn is_rank(label: &str) -> bool {
    matches!(label.as_bytes(), [b'a'..=b'z', b'_', b'_'])
}
