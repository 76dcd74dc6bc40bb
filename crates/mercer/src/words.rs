//! Small pieces of messages.

use std::fmt::Display;

use mercer_gram::{Event, Monitor, Warning, WarningKind};

use crate::Result;

/// Reports a warning of no particular kind.
pub(crate) fn warn(monitor: &dyn Monitor, message: impl Into<String>) -> Result<()> {
    Ok(monitor.report(Event::Warning(&Warning::new(WarningKind::Other, message)))?)
}

/// The start of a user's text, if it is too long to quote.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(120) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The first few of `count` items, with commas.
pub(crate) fn some_of(items: impl IntoIterator<Item = impl Display>, count: usize) -> String {
    let shown: Vec<_> = items.into_iter().take(SHOWN).map(|item| item.to_string()).collect();
    match count.saturating_sub(shown.len()) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// How many items [`some_of`] shows.
pub(crate) const SHOWN: usize = 5;

/// The first few class names, quoted.
pub(crate) fn some_classes(names: &[String]) -> String {
    some_of(names.iter().map(|name| format!("`{}`", excerpt(name))), names.len())
}

pub(crate) fn records(count: usize) -> String {
    format!("{count} record{}", if count == 1 { "" } else { "s" })
}
