//! Chooses the columns of a table that are its features.

use std::collections::HashMap;

use mercer_io::table::plain_name;

use super::columns::{Choice, Columns};
use super::tabulator::{Asked, Tabulator};
use crate::data::{Schema, Variable};
use crate::words::{excerpt, some_of};
use crate::{Error, Kind, Result};

impl Columns<'_> {
    /// Whether the columns that have no use yet are mostly numbers and categories.
    pub fn are_features(&self, choice: &Choice) -> bool {
        let rest = self.rest(choice);
        let count = |test: &dyn Fn(usize) -> bool| rest.iter().filter(|&&at| test(at)).count();
        let usable = count(&|at| self.columns[at].is_numeric || self.columns[at].recurs);
        let long = count(&|at| self.columns[at].holds.is_some() && !self.columns[at].recurs);
        // One of them may be the labels, which nothing has named.
        let spare = usize::from(choice.label.is_none() && long > 0);
        self.source.kind.is_none() && usable > long + spare
    }

    /// Whether a column with a name such as `comment` or `seq` is only a part of a table of numbers.
    pub fn is_aside(&self, choice: &Choice, place: usize) -> bool {
        let others = self.rest(choice).into_iter().filter(|&at| at != place);
        let numbers = others.filter(|&at| self.columns[at].is_numeric).count();
        let column = &self.columns[place];
        let is_digits = column.is_numeric && self.source.alphabet.is_none();
        let is_category = column.recurs && self.source.alphabet.is_none();
        let is_feature = is_digits || is_category || column.is_mostly_empty;
        self.source.kind.is_none() && numbers > 1 && is_feature
    }

    pub fn choose_features(&self, choice: &mut Choice) -> Result<()> {
        choice.kind = Kind::Vectors;
        choice.content = match &self.source.learnt.table {
            None => self.rest(choice),
            Some(known) if known.has_header && self.has_header() => self.by_names(known)?,
            Some(known) => self.by_places(known, choice)?,
        };
        // A feature may have a name such as `category`.
        choice.label = choice.label.filter(|place| !choice.content.contains(place));
        let is_index = |&place: &usize| self.columns[place].name.as_deref() == Some("");
        let index = self.source.learnt.id.as_ref().and_then(|id| self.numbered(id));
        choice.id = choice.id.or(index.filter(is_index));
        match choice.content.is_empty() {
            true => Err(self.refusal("no column that is left for a feature")),
            false => Ok(()),
        }
    }

    fn by_names(&self, known: &Schema) -> Result<Vec<usize>> {
        let mut exact = HashMap::new();
        for (place, column) in self.columns.iter().enumerate() {
            exact
                .entry(column.name.as_deref())
                .and_modify(|own| *own = None)
                .or_insert(Some(place));
        }
        let ignored = self.places(&self.source.asked.ignored);
        let (mut places, mut lacking) = (Vec::new(), Vec::new());
        for (variable, Variable { name, .. }) in known.variables.iter().enumerate() {
            let place = match exact.get(&Some(name.as_str())) {
                Some(&Some(place)) => Some(place),
                _ => self.find(name)?,
            };
            match place {
                Some(place) if ignored.contains(&place) => {
                    let title = known.title(variable);
                    return Err(Error::usage(format!(
                        "--ignore-column names {title}, which the model was trained on"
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
    fn by_places(&self, known: &Schema, choice: &mut Choice) -> Result<Vec<usize>> {
        let (rest, width) = (self.rest(choice), self.columns.len());
        let absent = match known.label {
            _ if choice.label.is_some() && rest.len() == known.variables.len() => return Ok(rest),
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
        choice.label = choice.label.or(known.label.filter(|&label| label != absent));
        let id = self.source.learnt.id.as_ref().and_then(|id| id.parse::<usize>().ok());
        choice.id = choice.id.or(id.and_then(|id| id.checked_sub(1)).map(moved));
        Ok(known.variables.iter().map(|one| moved(one.place).min(width - 1)).collect())
    }

    pub fn tabulator(&self, choice: &Choice) -> Result<Tabulator> {
        let named = self.places(&self.source.asked.categorical);
        if !self.source.is_new_data {
            let kept = self.places(&self.source.asked.kept);
            let asked = |place| match (named.contains(place), kept.contains(place)) {
                (true, _) => Asked::Categories,
                (_, true) => Asked::Feature,
                _ => Asked::Nothing,
            };
            let look = |place| (self.columns[usize::clone(place)].look, asked(place));
            return Ok(Tabulator::new(self.schema(choice)?, choice.content.iter().map(look)));
        }
        let known = self.source.learnt.table.as_deref().cloned();
        let schema = known.map_or_else(|| self.schema(choice), Ok)?;
        let mut pairs = choice.content.iter().zip(&schema.variables);
        match pairs.position(|(place, own)| named.contains(place) && own.categories.is_none()) {
            None => Ok(Tabulator::like(schema)),
            Some(at) => Err(Error::usage(format!(
                "--categorical-column names {}, which held numbers in training",
                schema.title(at)
            ))),
        }
    }

    /// The chosen columns, with nothing yet known of their cells.
    fn schema(&self, choice: &Choice) -> Result<Schema> {
        let name = |place: usize| self.columns[place].name.clone();
        let variable = |&place: &usize| {
            let name = name(place).unwrap_or_else(|| (place + 1).to_string());
            Variable { name, place, categories: None, notation: None }
        };
        let variables: Vec<_> = choice.content.iter().map(variable).collect();
        let mut names: Vec<_> = variables.iter().map(|one| &one.name).collect();
        names.sort_unstable();
        if let Some(two) = names.windows(2).find(|two| two[0] == two[1]) {
            let name = excerpt(two[0]);
            return Err(self.refusal(format!("several columns `{name}`; give each its own name")));
        }
        let (has_header, width) = (self.has_header(), self.columns.len());
        Ok(Schema { variables, has_header, width, label: choice.label })
    }
}

/// For each variable of `first`, its place among those of `later`, which must be the same.
pub(super) fn align(first: &Schema, later: &Schema) -> Result<Vec<usize>, String> {
    // For each of one's variables, the first of the other's of just that name, or else of a like one.
    let places = |one: &Schema, other: &Schema| {
        let names = || other.variables.iter().enumerate().rev().map(|(at, own)| (&*own.name, at));
        let exact: HashMap<_, _> = names().collect();
        let alike: HashMap<String, _> =
            names().map(|(own, at)| (plain_name(own).collect(), at)).collect();
        let find = |name: &str| {
            exact.get(name).or_else(|| alike.get(&plain_name(name).collect::<String>()))
        };
        Vec::from_iter(one.variables.iter().map(|own| find(&own.name).copied()))
    };
    let lone = |one: &Schema, other: &Schema| {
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
