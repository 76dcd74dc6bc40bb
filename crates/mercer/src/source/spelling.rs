//! How labels are written in cells, and signs that they were meant otherwise.

use std::collections::{HashMap, HashSet};

use mercer_gram::Monitor;
use unicode_normalization::UnicodeNormalization;

use super::warn;
use crate::Result;
use crate::words::excerpt;

/// The labels in a cell. A list as Python prints it, `['a', 'b']`, loses its brackets and quotes.
pub(super) fn split<'a>(cell: &'a str, separator: Option<&'a str>) -> Vec<&'a str> {
    let Some(separator) = separator else { return vec![cell] };
    let (list, quotes) = match cell.strip_prefix('[').and_then(|list| list.strip_suffix(']')) {
        Some(list) if !list.contains(['[', ']']) => (list, &['\'', '"'][..]),
        _ => (cell, &[][..]),
    };
    let labels = list.split(separator).map(|label| label.trim().trim_matches(quotes));
    labels.filter(|label| !label.is_empty()).collect()
}

/// Warns of a class that is made of other classes, or is a printed list.
pub(super) fn warn_of_lists(classes: &[String], monitor: &dyn Monitor) -> Result<()> {
    let known: HashSet<&str> = classes.iter().map(String::as_str).collect();
    for class in classes {
        let is_list = |separator: &&str| {
            let parts = split(class, Some(separator));
            let is_printed = class.starts_with("['") || class.starts_with("[\"");
            parts.len() > 1 && (is_printed || parts.iter().all(|part| known.contains(part)))
        };
        if let Some(separator) = [",", ";", "|", " "].into_iter().find(is_list) {
            let class = excerpt(class);
            let advice = format!("if it is several labels, give --label-separator '{separator}'");
            return warn(monitor, format!("`{class}` is taken for one class; {advice}"));
        }
    }
    Ok(())
}

/// A name without regard to letter case, a full stop or how its letters are coded.
pub(super) fn plain(name: &str) -> String {
    name.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect()
}

/// Warns of two classes that are the same when [`plain`].
pub(super) fn warn_of_twins(classes: &[String], monitor: &dyn Monitor) -> Result<()> {
    let mut seen = HashMap::new();
    for class in classes {
        if let Some(twin) = seen.insert(plain(class), class) {
            let (twin, class) = (excerpt(twin), excerpt(class));
            let advice = "if they are one, spell them alike";
            return warn(monitor, format!("`{twin}` and `{class}` are two classes; {advice}"));
        }
    }
    Ok(())
}
