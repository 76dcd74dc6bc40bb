//! Chooses the columns of a table that are its features.

use std::collections::HashMap;

use mercer_gram::setting::{CATEGORICAL_COLUMN, IGNORE_COLUMN};
use mercer_io::table::plain_name;

use super::survey::{ColumnPlaces, Columns};
use super::tabulator::{Asked, Tabulator};
use crate::messages::{excerpt, some_of};
use crate::{Error, Kind, Result, TableSchema, Variable};

impl Columns<'_> {
    /// Whether the columns that have no use yet are mostly numbers and categories.
    pub fn are_features(&self, chosen: &ColumnPlaces) -> bool {
        let rest = self.rest(chosen);
        let count = |test: &dyn Fn(usize) -> bool| rest.iter().filter(|&&at| test(at)).count();
        let usable = count(&|at| self.columns[at].is_numeric || self.columns[at].recurs);
        let long = count(&|at| self.columns[at].holds.is_some() && !self.columns[at].recurs);
        // One of them may be the labels, which nothing has named.
        let spare = usize::from(chosen.label.is_none() && long > 0);
        self.source.kind.is_none() && usable > long + spare
    }

    /// Whether a column with a name such as `comment` or `seq` is only a part of a table of numbers.
    pub fn is_aside(&self, chosen: &ColumnPlaces, place: usize) -> bool {
        let others = self.rest(chosen).into_iter().filter(|&at| at != place);
        let numbers = others.filter(|&at| self.columns[at].is_numeric).count();
        let column = &self.columns[place];
        let is_value = (column.is_numeric || column.recurs) && self.source.alphabet.is_none();
        let is_feature = is_value || column.is_mostly_empty;
        let is_wordless = column.length == 0 || (is_value && column.is_numeric);
        let fewest = if is_wordless && chosen.label.is_some() { 1 } else { 2 };
        self.source.kind.is_none() && numbers >= fewest && (is_feature || is_wordless)
    }

    pub fn choose_features(&self, chosen: &mut ColumnPlaces) -> Result<()> {
        chosen.kind = Kind::Vectors;
        chosen.content = match &self.source.learnt.table {
            None => self.rest(chosen),
            Some(known) if known.has_header && self.has_header() => self.by_names(known)?,
            Some(known) => self.by_places(known, chosen)?,
        };
        // A feature may have a name such as `category`.
        chosen.label = chosen.label.filter(|place| !chosen.content.contains(place));
        let is_index = |&place: &usize| self.columns[place].name.as_deref() == Some("");
        let index = self.source.learnt.id.as_ref().and_then(|id| self.numbered(id));
        chosen.id = chosen.id.or(index.filter(is_index));
        if chosen.content.is_empty() {
            return Err(self.refusal("no column that is left for a feature"));
        }
        Ok(())
    }

    fn by_names(&self, known: &TableSchema) -> Result<Vec<usize>> {
        let mut exact = HashMap::new();
        for (place, column) in self.columns.iter().enumerate() {
            let name = column.name.as_deref();
            exact.entry(name).and_modify(|own| *own = None).or_insert(Some(place));
        }
        let plain = |name: &str| String::from_iter(plain_name(name));
        let mut alike = HashMap::new();
        for (name, &place) in &exact {
            alike.entry(name.map(plain)).and_modify(|own| *own = None).or_insert(place);
        }
        let ignored = self.places(&self.source.asked.ignored);
        let (mut places, mut lacking) = (Vec::new(), Vec::new());
        for (variable, Variable { name, .. }) in known.variables.iter().enumerate() {
            let place =
                match exact.get(&Some(name.as_str())).or_else(|| alike.get(&Some(plain(name)))) {
                    Some(&Some(place)) => Some(place),
                    Some(None) => self.find(name)?,
                    None => None,
                };
            match place {
                Some(place) if ignored.contains(&place) => {
                    let title = known.title(variable);
                    return Err(Error::usage(format!(
                        "{IGNORE_COLUMN} names {title}, which the model was trained on"
                    )));
                }
                Some(place) => places.push(place),
                None => lacking.push(known.title(variable)),
            }
        }
        if lacking.is_empty() {
            return Ok(places);
        }
        let titles = some_of(&lacking, lacking.len());
        let fault =
            format!("no column {titles}, which the model was trained on; add it, if need be empty");
        Err(Error::data(self.refusal(fault).to_string()))
    }

    /// Where either file has no header, this one must be laid out as that one was, or lack only its
    /// labels, or hold only the features.
    fn by_places(&self, known: &TableSchema, chosen: &mut ColumnPlaces) -> Result<Vec<usize>> {
        let (rest, width) = (self.rest(chosen), self.columns.len());
        let absent = match known.label {
            _ if chosen.label.is_some() && rest.len() == known.variables.len() => return Ok(rest),
            _ if width == known.width => usize::MAX,
            Some(label) if width + 1 == known.width => label,
            _ if rest.len() == known.variables.len() => return Ok(rest),
            _ => {
                let (features, all) = (known.variables.len(), known.width);
                let fault = format!(
                    "{width} columns, but the training file had {all}, of which {features} were \
                     features; as one of the two has no header, lay this one out alike"
                );
                return Err(Error::data(self.refusal(fault).to_string()));
            }
        };
        let moved = |place: usize| place - usize::from(place > absent);
        chosen.label = chosen.label.or(known.label.filter(|&label| label != absent));
        let id = self.source.learnt.id.as_ref().and_then(|id| id.parse::<usize>().ok());
        chosen.id = chosen.id.or(id.and_then(|id| id.checked_sub(1)).map(moved));
        Ok(known.variables.iter().map(|one| moved(one.place).min(width - 1)).collect())
    }

    pub fn tabulator(&self, chosen: &ColumnPlaces) -> Result<Tabulator> {
        let named = self.places(&self.source.asked.categorical);
        if !self.source.is_new_data {
            let kept = self.places(&self.source.asked.kept);
            let asked = |place| match (named.contains(&place), kept.contains(&place)) {
                (true, _) => Asked::Categories,
                (_, true) => Asked::Feature,
                _ => Asked::Nothing,
            };
            let look = |&place: &usize| (self.columns[place].look, asked(place));
            return Ok(Tabulator::new(self.schema(chosen)?, chosen.content.iter().map(look)));
        }
        let known = self.source.learnt.table.as_deref().cloned();
        let schema = known.map_or_else(|| self.schema(chosen), Ok)?;
        let mut pairs = chosen.content.iter().zip(&schema.variables);
        let at = pairs.position(|(place, own)| named.contains(place) && own.categories.is_none());
        let Some(title) = at.map(|at| schema.title(at)) else { return Ok(Tabulator::like(schema)) };
        Err(Error::usage(format!(
            "{CATEGORICAL_COLUMN} names {title}, which held numbers in training"
        )))
    }

    /// The chosen columns, with nothing yet known of their cells.
    fn schema(&self, chosen: &ColumnPlaces) -> Result<TableSchema> {
        let variable = |&place: &usize| {
            let name = self.columns[place].name.clone();
            Variable::new(name.unwrap_or_else(|| (place + 1).to_string()), place)
        };
        let variables: Vec<_> = chosen.content.iter().map(variable).collect();
        let mut names: Vec<_> = variables.iter().map(|one| &one.name).collect();
        names.sort_unstable();
        if let Some(two) = names.windows(2).find(|two| two[0] == two[1]) {
            let name = excerpt(two[0]);
            return Err(self.refusal(format!("several columns `{name}`; give each its own name")));
        }
        let (has_header, width) = (self.has_header(), self.columns.len());
        Ok(TableSchema { variables, has_header, width, label: chosen.label })
    }
}

/// For each variable of `first`, its place among those of `later`, which must be the same.
pub(crate) fn align(first: &TableSchema, later: &TableSchema) -> Result<Vec<usize>, String> {
    // For each variable of `one`, the first in `other` that has its name, or else a like name.
    let places = |one: &TableSchema, other: &TableSchema| {
        let names = || other.variables.iter().enumerate().rev().map(|(at, own)| (&*own.name, at));
        let exact: HashMap<_, _> = names().collect();
        let alike: HashMap<String, _> =
            names().map(|(own, at)| (plain_name(own).collect(), at)).collect();
        let find = |name: &str| {
            exact.get(name).or_else(|| alike.get(&plain_name(name).collect::<String>()))
        };
        Vec::from_iter(one.variables.iter().map(|own| find(&own.name).copied()))
    };
    let lone = |one: &TableSchema, other: &TableSchema| {
        places(one, other).iter().position(Option::is_none).map(|at| one.title(at))
    };
    match lone(first, later).or_else(|| lone(later, first)) {
        Some(title) => Err(format!(
            "and the file before it differ in their columns, as only one has {title}; give them \
             the same"
        )),
        None => Ok(places(first, later).into_iter().flatten().collect()),
    }
}
