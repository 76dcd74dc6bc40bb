//! The columns of a table, or the keys of JSON lines: their names, and what their cells are like.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use mercer_io::table::{is_missing, is_quantity, same_name};

use super::names::is_among;
use crate::messages::{counted, excerpt};
use crate::{ColumnRoles, Error, Kind, Result, Source};

/// The most columns that a message lists.
const LISTED: usize = 20;

/// Up to so many different values are a few.
pub(crate) const FEW: usize = 10;

/// What some cells that are not missing are like.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CellKind {
    /// Numbers, perhaps with stray words.
    Numbers,
    Words,
    /// Categories of which some are numbers, such as `2`, `4` and `more`.
    Mixed,
}

impl CellKind {
    /// From each different cell and its count.
    pub fn of<'a>(cells: impl Iterator<Item = (&'a str, usize)>) -> Option<Self> {
        let (mut different, mut counts) = ([0; 2], [0; 2]);
        // A subtotal's name stands in any first column.
        let is_total =
            |cell: &str| cell.as_bytes().windows(5).any(|w| w.eq_ignore_ascii_case(b"total"));
        let is_aside = |cell: &str| is_missing_number(cell) || (cell.len() <= 40 && is_total(cell));
        for (cell, count) in cells.filter(|(cell, _)| !is_aside(cell)) {
            let side = usize::from(!is_quantity(cell));
            different[side] += 1;
            counts[side] += count;
        }
        let ([numbers, words], [kinds_of_number, kinds_of_word]) = (counts, different);
        let are_common = words > 2 && 10 * words >= numbers + words;
        Some(match (numbers, words) {
            (0, 0) => return None,
            (0, _) => Self::Words,
            _ if are_common && (kinds_of_number <= FEW || kinds_of_word > FEW) => Self::Mixed,
            _ if words > numbers && kinds_of_word >= kinds_of_number => Self::Mixed,
            _ => Self::Numbers,
        })
    }
}

/// `None` is Python's missing value, but among words it is a category.
pub(crate) fn is_missing_number(cell: &str) -> bool {
    is_missing(cell) || cell == "None"
}

/// A column, and what its first cells are like.
pub(crate) struct Column {
    /// `None` if there is no header.
    pub name: Option<String>,
    pub example: String,
    pub length: usize,
    /// Whether it has a few short values, or only the model's classes.
    pub recurs: bool,
    /// Whether it has more than a few different values.
    pub is_varied: bool,
    /// Whether most of its cells are numbers.
    pub has_numbers: bool,
    pub holds: Option<Kind>,
    pub look: Option<CellKind>,
    pub is_numeric: bool,
    pub is_mostly_empty: bool,
    /// Whether it is a key that holds arrays or objects.
    pub is_nested: bool,
}

impl Column {
    pub fn new(name: Option<&str>, cells: &[impl AsRef<str>], classes: &[String]) -> Self {
        let is_mostly_empty =
            2 * cells.iter().filter(|c| is_missing(c.as_ref())).count() > cells.len();
        let cells: Vec<&str> = cells.iter().map(AsRef::as_ref).filter(|c| !c.is_empty()).collect();
        let mut distinct = HashMap::<&str, usize>::new();
        cells.iter().for_each(|cell| *distinct.entry(cell).or_default() += 1);
        let look = CellKind::of(distinct.iter().map(|(cell, count)| (*cell, *count)));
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
            (most(is_prose) && look != Some(CellKind::Numbers)).then_some(Kind::Documents)
        };
        Self {
            name: name.map(str::to_owned),
            example: cells.first().map_or(String::new(), |cell| cell.chars().take(24).collect()),
            length,
            recurs: length > 0 && (known || (2 * distinct.len() <= cells.len() && length <= 40)),
            is_varied: distinct.len() > FEW,
            has_numbers: most(|cell| is_quantity(cell) || is_missing(cell)) && look.is_some(),
            holds,
            look,
            is_numeric: look == Some(CellKind::Numbers),
            is_mostly_empty,
            is_nested: false,
        }
    }
}

/// How a file's columns are read, by their places from 0.
pub(crate) struct ColumnPlaces {
    pub kind: Kind,
    /// Empty for nodes, which are all in their ids. Of several fields, the numbers and categories.
    pub content: Vec<usize>,
    /// The other fields.
    pub texts: Vec<usize>,
    pub sequences: Vec<usize>,
    pub id: Option<usize>,
    pub label: Option<usize>,
    /// The further columns of a regression on several.
    pub more_labels: Vec<usize>,
    pub group: Option<usize>,
}

impl ColumnPlaces {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            content: Vec::new(),
            texts: Vec::new(),
            sequences: Vec::new(),
            id: None,
            label: None,
            more_labels: Vec::new(),
            group: None,
        }
    }

    /// Whether the content is columns of numbers and categories.
    pub fn has_features(&self) -> bool {
        matches!(self.kind, Kind::Vectors | Kind::Fields) && !self.content.is_empty()
    }

    pub fn labels(&self) -> impl Iterator<Item = usize> {
        self.label.into_iter().chain(self.more_labels.iter().copied())
    }
}

/// The columns of one file.
pub(crate) struct Columns<'a> {
    pub source: &'a Source,
    pub file: &'a str,
    pub columns: Vec<Column>,
    /// Whether columns have an order, as keys do not.
    pub is_table: bool,
}

impl Columns<'_> {
    /// The columns that have no use yet, but for empty ones and an index.
    pub fn rest(&self, chosen: &ColumnPlaces) -> Vec<usize> {
        let ignored = self.places(&self.source.asked.ignored);
        let kept = self.places(&self.source.asked.kept);
        let content: HashSet<_> = chosen.content.iter().collect();
        let is_free = |&place: &usize| {
            let Column { name, length, .. } = &self.columns[place];
            let is_named = |name: &String| !name.is_empty() && name != "Unnamed: 0";
            (name.as_ref().map_or(*length > 0, is_named) || kept.contains(&place))
                && !ignored.contains(&place)
                && role(chosen, place).is_none()
                && !content.contains(&place)
        };
        (0..self.columns.len()).filter(is_free).collect()
    }

    pub fn has_header(&self) -> bool {
        self.columns.iter().any(|column| column.name.is_some())
    }

    /// The columns of those names or numbers that are there.
    pub fn places<'n>(&self, names: impl IntoIterator<Item = &'n String>) -> Vec<usize> {
        names.into_iter().filter_map(|name| self.place(name).ok().flatten()).collect()
    }

    /// The column of this name or number.
    pub fn place(&self, name: &str) -> Result<Option<usize>> {
        Ok(self.find(name)?.or_else(|| self.numbered(name)))
    }

    /// The column of this name or, failing that, of this name in another letter case.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        let mut places = self.named(|own| own == name);
        if places.is_empty() {
            places = self.named(|own| same_name(own, name));
        }
        if places.len() > 1 {
            return Err(self.refusal(format!("several columns `{name}`; give one by its number")));
        }
        Ok(places.pop())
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

    /// The name or, where that is not unique, the number that finds a column in a file like this one.
    pub fn key(&self, place: usize) -> String {
        let is_unique =
            |name: &&String| !name.is_empty() && self.named(|own| own == *name).len() == 1;
        let name = self.columns[place].name.as_ref().filter(is_unique);
        name.cloned().unwrap_or_else(|| (place + 1).to_string())
    }

    pub fn roles(&self, chosen: &ColumnPlaces) -> ColumnRoles {
        let content = chosen.content.iter().filter(|_| !chosen.has_features());
        let mut text: Vec<_> = content.map(|&place| self.key(place)).collect();
        let sequence = text.pop_if(|_| chosen.kind == Kind::Sequences);
        let (id, label) = (chosen.id.map(|at| self.key(at)), chosen.label.map(|at| self.key(at)));
        let keys = |places: &[usize]| places.iter().map(|&at| self.key(at)).collect();
        // A model knows its fields by their spelling in training.
        let ColumnRoles { text_fields, sequence_fields, .. } = &self.source.learnt;
        let (text_fields, sequence_fields) = match self.source.kind {
            Some(Kind::Fields) => (text_fields.clone(), sequence_fields.clone()),
            _ => (keys(&chosen.texts), keys(&chosen.sequences)),
        };
        let others = ColumnRoles { more_labels: keys(&chosen.more_labels), ..Default::default() };
        ColumnRoles { text, sequence, text_fields, sequence_fields, id, label, ..others }
    }

    /// How each column is read, for the log.
    pub fn describe(&self, chosen: &ColumnPlaces) -> String {
        let content: HashSet<_> = chosen.content.iter().collect();
        let (used, unused): (Vec<_>, Vec<_>) = (0..self.columns.len())
            .partition(|&place| role(chosen, place).is_some() || content.contains(&place));
        let with_role =
            |&at: &usize| Some(format!("{} is the {}", self.title(at), role(chosen, at)?));
        let features =
            chosen.has_features().then(|| counted(chosen.content.len(), "column") + " of features");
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
    pub fn refusal(&self, fault: impl Display) -> Error {
        let columns = self.columns.iter().enumerate().map(|(place, column)| match column.name {
            Some(_) => self.title(place),
            None => format!("{} ({:?})", place + 1, column.example),
        });
        Error::usage(format!("{} has {fault}\n  its columns: {}", self.file, list(columns)))
    }
}

/// What a column is used for, unless it is a feature.
fn role(chosen: &ColumnPlaces, place: usize) -> Option<&'static str> {
    match chosen.kind {
        Kind::Documents if chosen.content.contains(&place) => Some("text"),
        Kind::Sequences if chosen.content.contains(&place) => Some("sequence"),
        Kind::Fields if chosen.texts.contains(&place) => Some("text"),
        Kind::Fields if chosen.sequences.contains(&place) => Some("sequence"),
        Kind::Nodes if chosen.id == Some(place) => Some("node"),
        _ if chosen.labels().any(|own| own == place) => Some("label"),
        _ if chosen.group == Some(place) => Some("group"),
        _ if chosen.id == Some(place) => Some("id"),
        _ => None,
    }
}

pub(crate) fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = if items.len() > LISTED { ", …" } else { "" };
    items.take(LISTED).collect::<Vec<_>>().join(", ") + more
}
