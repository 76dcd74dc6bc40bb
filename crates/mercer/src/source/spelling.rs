//! How labels are written in cells, and signs that they were meant otherwise.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use mercer_gram::{Event, Monitor};
use unicode_normalization::UnicodeNormalization;

use super::warn;
use crate::labels::{boolean, canonical};
use crate::words::{excerpt, some_of};
use crate::{Error, Labels, Result};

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

/// Makes one class of those that have one [`canonical`] spelling, under the commonest of theirs.
pub(super) fn merge(labels: Labels, monitor: &dyn Monitor) -> Result<Labels> {
    let mut spellings = HashMap::<_, Vec<_>>::new();
    for (class, count) in labels.classes().iter().zip(labels.counts()) {
        spellings.entry(canonical(class)).or_default().push((Reverse(count), class.len(), class));
    }
    if spellings.len() == labels.classes().len() {
        return Ok(labels);
    }
    let commonest = |class| spellings[&canonical(class)].iter().min().map(|(.., name)| *name);
    let names = Vec::from_iter(labels.classes().iter().map(|class| commonest(class).cloned()));
    let pairs = labels.classes().iter().zip(names.iter().flatten()).filter(|(old, new)| old != new);
    let pairs = Vec::from_iter(pairs.map(|(a, b)| format!("`{}` is `{}`", excerpt(a), excerpt(b))));
    let note = format!("one class, spelt two ways: {}", some_of(&pairs, pairs.len()));
    monitor.report(Event::Note(&note))?;
    let mut labels = labels.rename(&names);
    // Capitals sort first, but `True` must stay the positive class beside `false`.
    if matches!(labels.classes(), [a, b] if (boolean(a), boolean(b)) == (Some(true), Some(false)))
        && !labels.is_multi_label()
    {
        labels.swap_two();
    }
    Ok(labels)
}

/// Refuses a class that is a printed list, and warns of one that is made of other classes.
pub(super) fn check_lists<'a>(
    classes: &'a [String],
    doubted: impl Iterator<Item = &'a String>,
    monitor: &dyn Monitor,
) -> Result<()> {
    let known: HashSet<&str> = classes.iter().map(String::as_str).collect();
    for class in doubted {
        let is_printed = class.starts_with("['") || class.starts_with("[\"");
        let is_list = |separator: &&str| {
            let parts = split(class, Some(separator));
            parts.len() > 1 && (is_printed || parts.iter().all(|part| known.contains(part)))
        };
        let Some(separator) = [",", ";", "|", " "].into_iter().find(is_list) else { continue };
        let (class, option) = (excerpt(class), format!("--label-separator '{separator}'"));
        return match is_printed {
            true => Err(Error::data(format!("the label `{class}` is a list; give {option}"))),
            false => warn(
                monitor,
                format!("`{class}` is taken for one class; if it is several labels, give {option}"),
            ),
        };
    }
    Ok(())
}

/// Refuses a `__label__` word that is another class, a comma and the first word of the text.
pub(super) fn check_commas<'a>(
    classes: &'a [String],
    mut doubted: impl Iterator<Item = &'a String>,
) -> Result<()> {
    let known: HashSet<&str> = classes.iter().map(String::as_str).collect();
    let runs_on = |class: &&String| {
        class.split_once(',').is_some_and(|(head, tail)| {
            known.contains(head) && !tail.split(',').all(|part| known.contains(part))
        })
    };
    doubted.find(runs_on).map(|class| excerpt(class)).map_or(Ok(()), |class| {
        Err(Error::data(format!(
            "`__label__{class}` has a comma after the name of a class; put a space between a label \
             and its text or, if this is a class too, give --keep-label '{class}'"
        )))
    })
}

/// A name without regard to letter case, a full stop or how its letters are coded.
pub(super) fn plain(name: &str) -> String {
    name.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect()
}

/// Warns of two classes that are the same when [`plain`]. Single letters are codes, which may be.
pub(super) fn warn_of_twins(classes: &[String], monitor: &dyn Monitor) -> Result<()> {
    let mut seen = HashMap::new();
    for class in classes.iter().filter(|class| class.len() > 1) {
        if let Some(twin) = seen.insert(plain(class), class) {
            let (twin, class) = (excerpt(twin), excerpt(class));
            let advice = "if they are one, spell them alike";
            return warn(monitor, format!("`{twin}` and `{class}` are two classes; {advice}"));
        }
    }
    Ok(())
}
