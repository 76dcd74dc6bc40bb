//! How labels are written in cells, and signs that they were meant otherwise.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use mercer_gram::Monitor;
use mercer_gram::setting::{KEEP_LABEL, LABEL_SEPARATOR};

use crate::labels::{boolean, canonical};
use crate::messages::{excerpt, some_of};
use crate::{Error, Labels, Result};

/// The labels in a cell. A list as Python prints it, `['a', 'b']`, loses its brackets and quotes.
pub(crate) fn split<'a>(cell: &'a str, separator: Option<&'a str>) -> Vec<&'a str> {
    let Some(separator) = separator else { return vec![cell] };
    let (list, quotes) = match cell.strip_prefix('[').and_then(|list| list.strip_suffix(']')) {
        Some(list) if !list.contains(['[', ']']) => (list, &['\'', '"'][..]),
        _ => (cell, &[][..]),
    };
    let labels = list.split(separator).map(|label| label.trim().trim_matches(quotes));
    labels.filter(|label| !label.is_empty()).collect()
}

/// Makes one class of those that have one [`canonical`] spelling, under the commonest of theirs.
pub(crate) fn merge(labels: Labels, monitor: &dyn Monitor) -> Result<Labels> {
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
    monitor.note(&format!("one class, spelt two ways: {}", some_of(&pairs, pairs.len())))?;
    let mut labels = labels.rename(&names);
    // Capitals sort first, but `True` must stay the positive class beside `false`.
    if matches!(labels.classes(), [a, b] if (boolean(a), boolean(b)) == (Some(true), Some(false)))
        && !labels.is_multi_label()
    {
        labels = labels.swap_two();
    }
    Ok(labels)
}

/// Refuses a class that is a printed list, and warns of one that is made of other classes,
/// unless it is among those `kept`.
pub(super) fn check_lists(
    classes: &[String],
    kept: &[String],
    monitor: &dyn Monitor,
) -> Result<()> {
    let known: HashSet<&str> = classes.iter().map(String::as_str).collect();
    for class in classes.iter().filter(|class| !kept.contains(class)) {
        let is_printed = class.starts_with("['") || class.starts_with("[\"");
        let is_list = |separator: &&str| {
            let parts = split(class, Some(separator));
            parts.len() > 1 && (is_printed || parts.iter().all(|part| known.contains(part)))
        };
        let Some(separator) = [",", ";", "|", " "].into_iter().find(is_list) else { continue };
        let (class, option) = (excerpt(class), LABEL_SEPARATOR.to(separator));
        return match is_printed {
            true => Err(Error::data(format!("the label `{class}` is a list; give {option}"))),
            false => Ok(monitor.warn(&format!(
                "`{class}` is taken for one class; if it is several labels, give {option}"
            ))?),
        };
    }
    Ok(())
}

/// Refuses a `__label__` word that is another class, a comma and the first word of the text.
pub(super) fn check_commas(classes: &[String], kept: &[String]) -> Result<()> {
    let known: HashSet<&str> = classes.iter().map(String::as_str).collect();
    let runs_on = |class: &&String| {
        class.split_once(',').is_some_and(|(head, tail)| {
            known.contains(head) && !tail.split(',').all(|part| known.contains(part))
        })
    };
    let mut doubted = classes.iter().filter(|class| !kept.contains(class));
    let Some(class) = doubted.find(runs_on).map(|class| excerpt(class)) else { return Ok(()) };
    Err(Error::data(format!(
        "`__label__{class}` has a comma after the name of a class; put a space between a label \
         and its text or, if this is a class too, give {}",
        KEEP_LABEL.to(&class)
    )))
}
