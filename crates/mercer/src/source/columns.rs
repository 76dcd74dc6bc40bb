//! The columns of a table, or the keys of JSON lines: their names, and what their cells are like.

use std::collections::{HashMap, HashSet};

use mercer_io::table::{is_missing, is_quantity, same_name};

use super::Source;
use super::layout::{Layout, is_among};
use super::look::Look;
use crate::words::excerpt;
use crate::{Error, Kind, Result};

/// The most columns that a message lists.
const LISTED: usize = 20;

/// A column, and what its first cells are like.
pub(super) struct Column {
    /// `None` if there is no header.
    pub name: Option<String>,
    example: String,
    pub length: usize,
    /// Whether it has a few short values, or only the model's classes.
    pub recurs: bool,
    /// Whether most of its cells are numbers.
    pub has_numbers: bool,
    pub holds: Option<Kind>,
    pub look: Option<Look>,
    pub is_numeric: bool,
    pub is_mostly_empty: bool,
}

impl Column {
    pub fn new(name: Option<&str>, cells: &[impl AsRef<str>], classes: &[String]) -> Self {
        let is_mostly_empty =
            2 * cells.iter().filter(|c| is_missing(c.as_ref())).count() > cells.len();
        let cells: Vec<&str> = cells.iter().map(AsRef::as_ref).filter(|c| !c.is_empty()).collect();
        let mut distinct = HashMap::<&str, usize>::new();
        cells.iter().for_each(|cell| *distinct.entry(cell).or_default() += 1);
        let look = Look::of(distinct.iter().map(|(cell, count)| (*cell, *count)));
        let length = cells.iter().map(|cell| cell.len()).sum::<usize>() / cells.len().max(1);
        let is_class = |value: &&str| classes.iter().any(|class| class == value);
        let known = distinct.keys().any(is_class)
            && distinct.keys().all(|one| is_class(one) || is_missing(one));
        let most =
            |test: fn(&str) -> bool| 2 * cells.iter().filter(|c| test(c)).count() > cells.len();
        let holds = if most(|c| c.len() > 5 && c.bytes().all(|letter| letter.is_ascii_uppercase()))
            || most(|c| c.len() > 20 && c.bytes().all(|letter| letter.is_ascii_alphabetic()))
        {
            Some(Kind::Sequences)
        } else {
            let is_prose =
                |c: &str| c.contains(char::is_alphabetic) && (c.contains(' ') || !c.is_ascii());
            (most(is_prose) && look != Some(Look::Numbers)).then_some(Kind::Documents)
        };
        Self {
            name: name.map(str::to_owned),
            example: cells.first().map_or(String::new(), |cell| cell.chars().take(24).collect()),
            length,
            recurs: length > 0 && (known || (2 * distinct.len() <= cells.len() && length <= 40)),
            has_numbers: most(|cell| is_quantity(cell) || is_missing(cell)) && look.is_some(),
            holds,
            look,
            is_numeric: look == Some(Look::Numbers),
            is_mostly_empty,
        }
    }
}

/// How a file's columns are read, by their places from 0.
pub(super) struct Choice {
    pub kind: Kind,
    /// Empty for nodes, which are all in their ids.
    pub content: Vec<usize>,
    pub id: Option<usize>,
    pub label: Option<usize>,
    pub group: Option<usize>,
}

/// The columns of one file.
pub(super) struct Columns<'a> {
    pub source: &'a Source,
    pub file: &'a str,
    pub columns: Vec<Column>,
    /// Whether columns have an order, as keys do not.
    pub is_table: bool,
}

impl Columns<'_> {
    /// The columns that have no use yet, but for empty ones and an index.
    pub fn rest(&self, choice: &Choice) -> Vec<usize> {
        let ignored = self.places(&self.source.asked.ignored);
        let kept = self.places(&self.source.asked.kept);
        let is_free = |&place: &usize| {
            let Column { name, length, .. } = &self.columns[place];
            let is_named = |name: &String| !name.is_empty() && name != "Unnamed: 0";
            (name.as_ref().map_or(*length > 0, is_named) || kept.contains(&place))
                && !ignored.contains(&place)
                && role(choice, place).is_none()
                && !choice.content.contains(&place)
        };
        (0..self.columns.len()).filter(is_free).collect()
    }

    pub fn has_header(&self) -> bool {
        self.columns.iter().any(|column| column.name.is_some())
    }

    /// The columns of those names or numbers that are there.
    pub fn places(&self, names: &[String]) -> Vec<usize> {
        let place = |name: &String| self.find(name).ok().flatten().or_else(|| self.numbered(name));
        names.iter().filter_map(place).collect()
    }

    /// The column of this name or, failing that, of this name in another letter case.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        let mut places = self.named(|own| own == name);
        if places.is_empty() {
            places = self.named(|own| same_name(own, name));
        }
        match places[..] {
            [_, _, ..] => {
                Err(self.refusal(format!("several columns `{name}`; give one by its number")))
            }
            _ => Ok(places.pop()),
        }
    }

    fn named(&self, fits: impl Fn(&str) -> bool) -> Vec<usize> {
        let places = 0..self.columns.len();
        places.filter(|&place| self.columns[place].name.as_deref().is_some_and(&fits)).collect()
    }

    pub fn numbered(&self, name: &str) -> Option<usize> {
        let place = name.parse::<usize>().ok()?.checked_sub(1)?;
        (self.is_table && place < self.columns.len()).then_some(place)
    }

    pub fn usual(&self, names: &[&str], taken: &[usize]) -> Option<usize> {
        [&names[..1], names].into_iter().find_map(|names| {
            let mut places = self.named(|own| is_among(names, own));
            places.retain(|place| !taken.contains(place));
            places.pop().filter(|_| places.is_empty())
        })
    }

    /// What finds a column again in a file like this one.
    pub fn key(&self, place: usize) -> String {
        let is_unique =
            |name: &&String| !name.is_empty() && self.named(|own| own == *name).len() == 1;
        let name = self.columns[place].name.as_ref().filter(is_unique);
        name.cloned().unwrap_or_else(|| (place + 1).to_string())
    }

    pub fn layout(&self, choice: &Choice) -> Layout {
        let content = choice.content.iter().filter(|_| choice.kind != Kind::Vectors);
        let mut text: Vec<_> = content.map(|&place| self.key(place)).collect();
        let sequence = text.pop_if(|_| choice.kind == Kind::Sequences);
        let (id, label) = (choice.id.map(|at| self.key(at)), choice.label.map(|at| self.key(at)));
        Layout { text, sequence, id, label, ..Layout::default() }
    }

    /// How each column is read, for the log.
    pub fn describe(&self, choice: &Choice) -> String {
        let content: HashSet<_> = choice.content.iter().collect();
        let (used, unused): (Vec<_>, Vec<_>) = (0..self.columns.len())
            .partition(|&place| role(choice, place).is_some() || content.contains(&place));
        let with_role =
            |&at: &usize| Some(format!("{} is the {}", self.title(at), role(choice, at)?));
        let features = (choice.kind == Kind::Vectors).then(|| match choice.content.len() {
            1 => "1 column of features".to_owned(),
            count => format!("{count} columns of features"),
        });
        let used = used.iter().filter_map(with_role).chain(features).collect::<Vec<_>>().join(", ");
        match &unused[..] {
            [] => used,
            _ => format!("{used}; not used: {}", list(unused.iter().map(|&at| self.title(at)))),
        }
    }

    fn title(&self, place: usize) -> String {
        match self.columns[place].name.as_deref() {
            None | Some("") => format!("column {}", place + 1),
            Some(name) => format!("`{}`", excerpt(name)),
        }
    }

    /// `fault` continues "FILE has".
    pub fn refusal(&self, fault: impl AsRef<str>) -> Error {
        let columns = self.columns.iter().enumerate().map(|(place, column)| match column.name {
            Some(_) => self.title(place),
            None => format!("{} ({:?})", place + 1, column.example),
        });
        Error::usage(format!(
            "{} has {}\n  its columns: {}",
            self.file,
            fault.as_ref(),
            list(columns)
        ))
    }
}

/// What a column is used for, unless it is a feature.
fn role(choice: &Choice, place: usize) -> Option<&'static str> {
    match choice.kind {
        Kind::Documents if choice.content.contains(&place) => Some("text"),
        Kind::Sequences if choice.content.contains(&place) => Some("sequence"),
        Kind::Nodes if choice.id == Some(place) => Some("node"),
        _ if choice.label == Some(place) => Some("label"),
        _ if choice.group == Some(place) => Some("group"),
        _ if choice.id == Some(place) => Some("id"),
        _ => None,
    }
}

pub(super) fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = if items.len() > LISTED { ", …" } else { "" };
    items.take(LISTED).collect::<Vec<_>>().join(", ") + more
}
