//! Reads the cells of a table's features as numbers and categories.
//!
//! The first rows decide what a column holds. A later cell that does not fit is an error, as a
//! stray word must not turn a column of measurements into categories.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use mercer_gram::{Event, Monitor};
use mercer_io::table::{Locale, Notation, is_missing, is_quantity};

use super::columns::list;
use super::look::{FEW, Look, is_missing_number};
use super::{counters, warn};
use crate::data::{Form, Schema, Variable, Vectors};
use crate::labels::canonical;
use crate::words::excerpt;
use crate::{Error, Result};

/// A column with more categories than this is text, unless the user says otherwise.
const MOST_CATEGORIES: usize = 1000;
/// So many categories of a column that training did not have are kept, to be named.
const MOST_UNSEEN: usize = 5;

pub(super) struct Tabulator {
    /// Its categories are filled in by [`schema`](Self::schema).
    pub outline: Schema,
    columns: Vec<Column>,
    /// Whether a model has settled what each column holds.
    is_settled: bool,
    /// That of the file at hand.
    locale: Locale,
    rows: usize,
    /// The values in a row, of which the last may be spare.
    width: usize,
}

#[derive(Default)]
struct Column {
    holds: Holds,
    asked: Asked,
    missing: usize,
    notation: Notation,
    /// Dates such as `01/02/2024`, with their rows, until a later one shows which is the month.
    waiting: Vec<(usize, String, Origin)>,
    places: HashMap<String, usize>,
    /// The categories by their [`canonical`] spellings or, if they are a model's, by their [`plain`]
    /// ones. `None` where two share one.
    aliases: HashMap<String, Option<usize>>,
    categories: Vec<Category>,
    /// The most categories that are kept.
    room: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Holds {
    /// Every cell so far is missing.
    #[default]
    Nothing,
    Numbers,
    Categories,
    Text,
}

struct Category {
    name: String,
    count: usize,
    /// Where it first is.
    origin: Origin,
}

/// A file and a line.
type Origin = (Arc<str>, u64);

/// What the user has said of a column.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Asked {
    #[default]
    Nothing,
    Feature,
    Categories,
}

/// What is left of a category when a program has rewritten it, as `1` to `1.0` or `Red` to `RED`.
/// Single letters are codes, whose case may count.
fn plain(name: &str) -> String {
    if name.len() > 1 { canonical(name).to_lowercase() } else { name.to_owned() }
}

impl Tabulator {
    /// For training. Each column comes with the look of its first cells.
    pub fn new(outline: Schema, looks: impl Iterator<Item = (Option<Look>, Asked)>) -> Self {
        let column = |(look, asked)| {
            let holds = match look {
                _ if asked == Asked::Categories => Holds::Categories,
                None => Holds::Nothing,
                Some(Look::Numbers) => Holds::Numbers,
                Some(_) => Holds::Categories,
            };
            let room = if asked == Asked::Categories { usize::MAX } else { MOST_CATEGORIES };
            Column { holds, asked, room, ..Column::default() }
        };
        let (width, locale) = (outline.variables.len(), Locale::default());
        Self {
            outline,
            columns: looks.map(column).collect(),
            is_settled: false,
            locale,
            rows: 0,
            width,
        }
    }

    /// For new records, in which each column holds what it does in `outline`.
    pub fn like(outline: Schema) -> Self {
        let columns = outline.variables.iter().map(|variable| {
            let Some(names) = &variable.categories else {
                return Column { holds: Holds::Numbers, ..Column::default() };
            };
            let room = names.len() + MOST_UNSEEN;
            let mut column = Column { holds: Holds::Categories, room, ..Column::default() };
            for name in names {
                let place = column.add(name, (&"".into(), 0));
                column
                    .aliases
                    .entry(plain(name))
                    .and_modify(|own| *own = None)
                    .or_insert(Some(place));
            }
            column
        });
        Self { columns: columns.collect(), is_settled: true, ..Self::new(outline, [].into_iter()) }
    }

    /// Finds how a file writes the numbers of each variable, from its first cells of text.
    pub fn begin_file<'a>(&mut self, locale: Locale, texts: impl Fn(usize) -> Vec<&'a str>) {
        self.locale = locale;
        let pairs = self.columns.iter_mut().zip(&mut self.outline.variables).enumerate();
        for (at, (column, variable)) in pairs {
            if column.holds == Holds::Numbers && column.waiting.is_empty() {
                let is_known = self.is_settled || self.rows > 0;
                column.adopt(locale, &texts(at), variable, is_known);
            }
        }
    }

    /// Adds a column that is missing in all the rows so far.
    pub fn add_column(&mut self, name: &str) {
        let (name, place) = (name.to_owned(), self.outline.width);
        self.outline.variables.push(Variable { name, place, categories: None, notation: None });
        self.outline.width += 1;
        self.columns.push(Column {
            missing: self.rows,
            room: MOST_CATEGORIES,
            ..Column::default()
        });
        // Widening copies every row, so it leaves room for more.
        if self.columns.len() > self.width {
            self.width = self.columns.len() + self.width / 4;
        }
    }

    /// What stands for a cell in a row of [`Vectors`]. `is_number` tells whether the file stores it as
    /// a number.
    #[inline]
    pub fn read(
        &mut self,
        variable: usize,
        cell: &str,
        is_number: impl Fn() -> bool,
        origin: (&Arc<str>, u64),
    ) -> Result<f64, String> {
        let column = &mut self.columns[variable];
        if column.holds == Holds::Nothing && !is_missing_number(cell) {
            column.holds = if is_quantity(cell) { Holds::Numbers } else { Holds::Categories };
            let texts =
                Vec::from_iter((column.holds == Holds::Numbers && !is_number()).then_some(cell));
            column.adopt(self.locale, &texts, &mut self.outline.variables[variable], false);
        }
        match column.holds {
            Holds::Numbers if column.notation.awaits_order(cell) && !self.is_settled => {
                column.waiting.push((self.rows, cell.to_owned(), (origin.0.clone(), origin.1)));
                return Ok(f64::NAN);
            }
            Holds::Numbers => match column.notation.read_typed(cell, is_number) {
                Ok(value) => return Ok(value),
                Err(_) if is_missing_number(cell) => {}
                Err(reason) => return Err(self.stray(variable, &reason)),
            },
            Holds::Categories if !cell.is_empty() => {
                if let Some(place) = column.find(cell, self.is_settled, origin) {
                    column.categories[place].count += 1;
                    return Ok((place + 1) as f64);
                }
            }
            Holds::Text => return Ok(0.0),
            Holds::Categories | Holds::Nothing => {}
        }
        column.missing += 1;
        Ok(if column.holds == Holds::Categories { 0.0 } else { f64::NAN })
    }

    /// Gives a row that has been [read](Self::read) the width of the others.
    pub fn end_row(&mut self, values: &mut Vec<f64>) {
        self.rows += 1;
        values.resize(self.width, f64::NAN);
    }

    /// A cell's value, if it is a number in a column of numbers. Nothing is learnt from it.
    pub fn peek(&self, variable: usize, cell: &str, is_number: bool) -> Option<f64> {
        let column = Some(&self.columns[variable]).filter(|own| own.holds == Holds::Numbers)?;
        column.notation.read_typed(cell, || is_number).ok()
    }

    fn stray(&self, variable: usize, reason: &str) -> String {
        let title = self.outline.title(variable);
        let advice = match self.is_settled {
            true => "",
            false => ", or name the column with --categorical-column or --ignore-column",
        };
        format!("{title} holds numbers, but {reason}; mend the cell, or write NA{advice}")
    }

    /// The columns with their categories so far.
    pub fn schema(&self) -> Schema {
        let mut schema = self.outline.clone();
        for (variable, column) in schema.variables.iter_mut().zip(&self.columns) {
            let names = || column.categories.iter().map(|one| one.name.clone()).collect();
            variable.categories = (column.holds == Holds::Categories).then(names);
            variable.notation.iter_mut().for_each(|own| own.clone_from(&column.notation));
        }
        schema
    }

    /// Drops the columns that have turned out to be of no use, and logs how the others were read.
    /// `files` has the rows of each file.
    pub fn finish(
        &self,
        vectors: &mut Vectors,
        (files, is_regression): (&[Range<usize>], bool),
        monitor: &dyn Monitor,
    ) -> Result<()> {
        if self.is_settled {
            return Ok(());
        }
        let setting = counters::Setting { files, is_alone: self.columns.len() == 1, is_regression };
        let mut kept = Vec::new();
        for (variable, column) in self.columns.iter().enumerate() {
            let title = self.outline.title(variable);
            let stray = |(file, line): &Origin, reason: &str| {
                Error::at(file, *line, self.stray(variable, reason))
            };
            for (row, cell, origin) in &column.waiting {
                let value = column.notation.read(cell).map_err(|reason| stray(origin, &reason))?;
                vectors.fill_in(*row, variable, value);
            }
            let look = Look::of(column.categories.iter().map(|one| (&*one.name, one.count)));
            let word = column.categories.iter().find(|one| !is_quantity(&one.name));
            let word = word.filter(|_| column.asked != Asked::Categories);
            if let (Some(Look::Numbers), Some(word)) = (look, word) {
                let reason = format!("`{}` is not a finite number", excerpt(&word.name));
                return Err(stray(&word.origin, &reason));
            }
            if let Some(note) = self.counter(variable, vectors, setting) {
                monitor.report(Event::Note(&note))?;
                continue;
            }
            if let Some(reason) = column.uselessness(vectors.len()) {
                let message = format!("{title} is not used, as {reason}");
                match column.holds_no_facts(vectors.len()) {
                    true => monitor.report(Event::Note(&message))?,
                    false => warn(monitor, message)?,
                }
                continue;
            }
            kept.push(variable);
            if let (Some(Look::Mixed), Some(word)) = (look, word) {
                let word = excerpt(&word.name);
                warn(
                    monitor,
                    format!(
                        "{title} has numbers and words such as `{word}`, so each value is taken for a \
                     category; if the word means unknown, write NA"
                    ),
                )?;
            } else if let Some(example) = column.formatted_number() {
                let message = format!(
                    "{title} has values such as `{example}`, and each is taken for a category; if \
                     they are measurements or dates, write them as 12.5 or 2024-12-31, and else name the column with \
                     --categorical-column"
                );
                warn(monitor, message)?;
            } else if let Some([a, b]) = column.twins() {
                let advice = "if they are one, spell them alike";
                warn(monitor, format!("`{a}` and `{b}` are two categories of {title}; {advice}"))?;
            }
        }
        if kept.is_empty() {
            return Err(Error::data(
                "the table has no column of numbers or categories to learn from",
            ));
        }
        self.log(&kept, monitor)?;
        let mut schema = self.schema();
        if kept.len() < self.width {
            schema.variables = kept.iter().map(|&at| schema.variables[at].clone()).collect();
            vectors.retain(&kept);
        }
        vectors.form = Form::Table(Arc::new(schema));
        Ok(())
    }

    /// A line for the log, if the column only numbers the rows.
    fn counter(
        &self,
        variable: usize,
        vectors: &Vectors,
        setting: counters::Setting<'_>,
    ) -> Option<String> {
        let (column, own) = (&self.columns[variable], &self.outline.variables[variable]);
        if column.holds != Holds::Numbers
            || column.asked != Asked::Nothing
            || column.notation.has_unit()
        {
            return None;
        }
        let value = |row| vectors.values().get(vectors.range(row).start + variable);
        let kind = counters::kind_of(&own.name, value, setting)?;
        let (title, name) = (self.outline.title(variable), excerpt(&own.name));
        let quote = if name.chars().all(|c| c.is_alphanumeric() || c == '_') { "" } else { "'" };
        Some(format!(
            "{title} {kind}, so it is left out; --keep-column {quote}{name}{quote} makes it a feature"
        ))
    }

    fn log(&self, kept: &[usize], monitor: &dyn Monitor) -> Result<()> {
        let line = |what: &str, detail: &dyn Fn(&Column, &Variable) -> Option<String>| {
            let item = |&at: &usize| {
                Some(
                    self.outline.title(at)
                        + &detail(&self.columns[at], &self.outline.variables[at])?,
                )
            };
            let items: Vec<_> = kept.iter().filter_map(item).collect();
            match items.is_empty() {
                true => Ok(()),
                false => {
                    monitor.report(Event::Note(&format!("{what}: {}", list(items.into_iter()))))
                }
            }
        };
        line("numeric", &|one, variable| {
            let meaning = variable.notation.as_ref().and_then(|_| one.notation.meaning());
            (one.holds == Holds::Numbers)
                .then(|| meaning.map(|text| format!(" ({text})")).unwrap_or_default())
        })?;
        line("categorical, one-hot", &|one, _| {
            (one.holds == Holds::Categories).then(|| format!(" ({})", one.categories.len()))
        })?;
        let missing: usize = kept.iter().map(|&at| self.columns[at].missing).sum();
        let what = format!("{missing} missing value{}", if missing == 1 { "" } else { "s" });
        Ok(line(&what, &|one, _| (one.missing > 0).then(|| format!(" ({})", one.missing)))?)
    }
}

impl Column {
    /// Takes the notation of these cells. `is_known` says that `variable` has that of another file.
    fn adopt(&mut self, locale: Locale, texts: &[&str], variable: &mut Variable, is_known: bool) {
        let known = is_known.then(|| variable.notation.clone().unwrap_or_default());
        self.notation = locale.notation(texts, known.as_ref());
        if variable.notation.is_none() && self.notation.is_needed_for(texts) {
            variable.notation = Some(self.notation.clone());
        }
    }

    /// The place of a cell's category, which may be new. `None` if the cell is missing, or if it shows
    /// the column to be text.
    #[inline]
    fn find(&mut self, cell: &str, is_settled: bool, origin: (&Arc<str>, u64)) -> Option<usize> {
        if let Some(&place) = self.places.get(cell) {
            return Some(place);
        } else if is_missing(cell) {
            return None;
        }
        let alias = if is_settled { plain(cell) } else { canonical(cell).into_owned() };
        let place = match self.aliases.get(&alias).copied().flatten() {
            Some(place) => place,
            None if self.categories.len() < self.room => self.add(cell, origin),
            None if is_settled => {
                self.places.get("").copied().unwrap_or_else(|| self.add("", origin))
            }
            None => {
                self.holds = Holds::Text;
                return None;
            }
        };
        if !is_settled {
            self.aliases.insert(alias, Some(place));
        }
        Some(place)
    }

    fn add(&mut self, name: &str, (file, line): (&Arc<str>, u64)) -> usize {
        self.places.insert(name.to_owned(), self.categories.len());
        self.categories.push(Category {
            name: name.into(),
            count: 0,
            origin: (file.clone(), line),
        });
        self.categories.len() - 1
    }

    /// Why nothing can be learnt from it, if that is so.
    fn uselessness(&self, rows: usize) -> Option<String> {
        let (different, present) = (self.categories.len(), rows - self.missing);
        let what = match self.holds {
            _ if present == 0 => return Some("all its cells are missing".into()),
            Holds::Text => format!("more than {MOST_CATEGORIES} different values"),
            Holds::Categories if different == present && present > 1 => {
                "a different value in every row".into()
            }
            Holds::Categories
                if different > FEW.max(present / 2) && self.asked != Asked::Categories =>
            {
                format!("{different} different values in {present} rows")
            }
            _ => return None,
        };
        Some(format!(
            "it has {what}, such as `{}`; say what it is with --id-column, --text-column or \
             --ignore-column",
            excerpt(&self.categories[0].name)
        ))
    }

    /// Whether it is empty or holds ids such as `S017`, so that nothing is lost with it.
    fn holds_no_facts(&self, rows: usize) -> bool {
        let is_id = |Category { name, count, .. }: &Category| {
            *count == 1
                && name.starts_with(char::is_alphabetic)
                && name.contains(char::is_numeric)
                && !name.contains(' ')
        };
        self.missing == rows || self.categories.iter().all(is_id)
    }

    /// An example, if its many categories are mostly like `12 kg` or `2024-05`.
    fn formatted_number(&self) -> Option<String> {
        let is_alike = |name: &&str| {
            let first = name.chars().find(|c| c.is_alphanumeric());
            first.is_some_and(|first| first.is_ascii_digit()) && !is_quantity(name)
        };
        let alike = Vec::from_iter(self.categories.iter().map(|one| &*one.name).filter(is_alike));
        let are_most = alike.len() > FEW.max(self.categories.len() / 2);
        (are_most && self.asked != Asked::Categories).then(|| excerpt(alike[0]))
    }

    /// Two categories that differ only in how they are spelt. Single letters are codes, which may.
    fn twins(&self) -> Option<[String; 2]> {
        let mut seen = HashMap::new();
        let mut names = self.categories.iter().map(|one| &one.name).filter(|name| name.len() > 1);
        names.find_map(|name| {
            Some([excerpt(seen.insert(super::spelling::plain(name), name)?), excerpt(name)])
        })
    }
}
