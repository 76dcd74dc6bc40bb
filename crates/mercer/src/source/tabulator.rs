//! Reads the cells of a table's features as numbers and categories.
//!
//! The first rows decide what a column holds. A later cell that does not fit is an error, as a
//! stray word must not turn a column of measurements into categories.

use std::collections::HashMap;
use std::sync::Arc;

use mercer_gram::{Event, Monitor};
use mercer_io::table::{is_missing, is_number};

use super::columns::list;
use super::warn;
use crate::data::{Form, Schema, Vectors};
use crate::words::excerpt;
use crate::{Error, Result};

/// A column with more categories than this is text, unless the user says otherwise.
const MOST_CATEGORIES: usize = 1000;
/// Up to so many different values are a few.
const FEW: usize = 10;
/// So many categories of a column that training did not have are kept, to be named.
const MOST_UNSEEN: usize = 5;

pub(super) struct Tabulator {
    /// Its categories are filled in by [`schema`](Self::schema).
    pub outline: Schema,
    columns: Vec<Column>,
    /// Whether a model has settled what each column holds.
    is_settled: bool,
}

#[derive(Default)]
struct Column {
    holds: Holds,
    /// Whether the user named it as categorical.
    is_named: bool,
    missing: usize,
    places: HashMap<String, usize>,
    /// A model's categories by their [`plain`] spellings, or `None` where two share one.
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
    /// The file and the line where it first is.
    origin: (Arc<str>, u64),
}

/// What some cells that are not missing are like.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Look {
    /// Numbers, perhaps with stray words.
    Numbers,
    Words,
    /// Categories of which some are numbers, such as `2`, `4` and `more`.
    Mixed,
}

impl Look {
    /// From each different cell and its count.
    pub fn of<'a>(cells: impl Iterator<Item = (&'a str, usize)>) -> Option<Self> {
        let (mut different, mut counts) = ([0; 2], [0; 2]);
        for (cell, count) in cells.filter(|(cell, _)| !is_missing_number(cell)) {
            different[usize::from(!is_number(cell))] += 1;
            counts[usize::from(!is_number(cell))] += count;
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
fn is_missing_number(cell: &str) -> bool {
    is_missing(cell) || cell == "None"
}

/// What is left of a category when a program has rewritten it, as `1` to `1.0` or `True` to `TRUE`.
/// Single letters are codes, whose case may count.
fn plain(name: &str) -> String {
    match name.strip_suffix(".0").filter(|whole| is_number(whole)) {
        Some(whole) => whole.to_owned(),
        None if name.len() > 1 => name.to_lowercase(),
        None => name.to_owned(),
    }
}

impl Tabulator {
    /// For training. Each column comes with the look of its first cells, and whether the user named
    /// it as categorical.
    pub fn new(outline: Schema, looks: impl Iterator<Item = (Option<Look>, bool)>) -> Self {
        let column = |(look, is_named)| {
            let holds = match look {
                _ if is_named => Holds::Categories,
                None => Holds::Nothing,
                Some(Look::Numbers) => Holds::Numbers,
                Some(_) => Holds::Categories,
            };
            let room = if is_named { usize::MAX } else { MOST_CATEGORIES };
            Column { holds, is_named, room, ..Column::default() }
        };
        Self { outline, columns: looks.map(column).collect(), is_settled: false }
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
        Self { columns: columns.collect(), outline, is_settled: true }
    }

    /// What stands for a cell in a row of [`Vectors`]. `number` reads it as the table's dialect has
    /// it, or says why it is no number.
    #[inline]
    pub fn read(
        &mut self,
        variable: usize,
        cell: &str,
        number: impl FnOnce() -> Result<f64, String>,
        origin: (&Arc<str>, u64),
    ) -> Result<f64, String> {
        let column = &mut self.columns[variable];
        if column.holds == Holds::Nothing && !is_missing_number(cell) {
            column.holds = if is_number(cell) { Holds::Numbers } else { Holds::Categories };
        }
        match column.holds {
            Holds::Numbers => match number() {
                Ok(value) => return Ok(value),
                Err(_) if is_missing_number(cell) => {}
                Err(reason) => return Err(self.stray(variable, &reason)),
            },
            Holds::Categories if !is_missing(cell) => {
                let alias = || *column.aliases.get(&plain(cell))?;
                let place = match column.places.get(cell).copied().or_else(alias) {
                    Some(place) => place,
                    None if column.categories.len() < column.room => column.add(cell, origin),
                    None if self.is_settled => match column.places.get("") {
                        Some(&place) => place,
                        None => column.add("", origin),
                    },
                    None => {
                        column.holds = Holds::Text;
                        return Ok(0.0);
                    }
                };
                column.categories[place].count += 1;
                return Ok((place + 1) as f64);
            }
            Holds::Text => return Ok(0.0),
            Holds::Categories | Holds::Nothing => {}
        }
        column.missing += 1;
        Ok(if column.holds == Holds::Categories { 0.0 } else { f64::NAN })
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
        }
        schema
    }

    /// Drops the columns that have turned out to be of no use, and logs how the others were read.
    pub fn finish(&self, vectors: &mut Vectors, monitor: &dyn Monitor) -> Result<()> {
        if self.is_settled {
            return Ok(());
        }
        let mut kept = Vec::new();
        for (variable, column) in self.columns.iter().enumerate() {
            let title = self.outline.title(variable);
            let look = Look::of(column.categories.iter().map(|one| (&*one.name, one.count)));
            let word = column.categories.iter().find(|one| !is_number(&one.name));
            if let (Some(Look::Numbers), Some(word), false) = (look, word, column.is_named) {
                let reason = format!("`{}` is not a finite number", excerpt(&word.name));
                return Err(Error::at(
                    &word.origin.0,
                    word.origin.1,
                    self.stray(variable, &reason),
                ));
            }
            if let Some(reason) = column.uselessness(vectors.len()) {
                warn(monitor, format!("{title} is not used, as {reason}"))?;
                continue;
            }
            kept.push(variable);
            if let (Some(Look::Mixed), Some(word), false) = (look, word, column.is_named) {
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
                     they are amounts or dates, write plain numbers, and else name the column with \
                     --categorical-column"
                );
                warn(monitor, message)?;
            } else if let Some([a, b]) = column.twins() {
                let advice = "if they are one, spell them alike";
                warn(monitor, format!("`{a}` and `{b}` are two categories of {title}; {advice}"))?;
            } else if column.holds == Holds::Numbers
                && self.columns.len() > 1
                && counts_rows(vectors, variable)
            {
                let advice = "if it is no feature, name it with --id-column or --ignore-column";
                warn(monitor, format!("{title} counts the rows; {advice}"))?;
            }
        }
        if kept.is_empty() {
            return Err(Error::data(
                "the table has no column of numbers or categories to learn from",
            ));
        }
        self.log(&kept, monitor)?;
        let numeric = kept.iter().copied().filter(|&at| self.columns[at].holds == Holds::Numbers);
        if ends_in_totals(vectors, numeric) {
            warn(
                monitor,
                "the last row is the sum of the others; if it is a total, remove it".to_owned(),
            )?;
        }
        let mut schema = self.schema();
        if kept.len() < self.columns.len() {
            schema.variables = kept.iter().map(|&at| schema.variables[at].clone()).collect();
            vectors.retain(&kept);
        }
        vectors.form = Form::Table(Arc::new(schema));
        Ok(())
    }

    fn log(&self, kept: &[usize], monitor: &dyn Monitor) -> Result<()> {
        let line = |what: &str, detail: &dyn Fn(&Column) -> Option<String>| {
            let item = |&at: &usize| Some(self.outline.title(at) + &detail(&self.columns[at])?);
            let items: Vec<_> = kept.iter().filter_map(item).collect();
            match items.is_empty() {
                true => Ok(()),
                false => {
                    monitor.report(Event::Note(&format!("{what}: {}", list(items.into_iter()))))
                }
            }
        };
        line("numeric", &|one| (one.holds == Holds::Numbers).then(String::new))?;
        line("categorical, one-hot", &|one| {
            (one.holds == Holds::Categories).then(|| format!(" ({})", one.categories.len()))
        })?;
        let missing: usize = kept.iter().map(|&at| self.columns[at].missing).sum();
        let what = format!("{missing} missing value{}", if missing == 1 { "" } else { "s" });
        Ok(line(&what, &|one| (one.missing > 0).then(|| format!(" ({})", one.missing)))?)
    }
}

impl Column {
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
            Holds::Categories if different > FEW.max(present / 2) && !self.is_named => {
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

    /// An example, if its many categories are mostly like `3,750.0`, `45%`, `$12` or `2024-05-01`.
    fn formatted_number(&self) -> Option<String> {
        let is_alike = |name: &&str| {
            let first = name.chars().find(|c| c.is_alphanumeric());
            first.is_some_and(|first| first.is_ascii_digit()) && !is_number(name)
        };
        let alike = Vec::from_iter(self.categories.iter().map(|one| &*one.name).filter(is_alike));
        let are_most = alike.len() > FEW.max(self.categories.len() / 2);
        (are_most && !self.is_named).then(|| excerpt(alike[0]))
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

/// Whether a column rises by 1 from each row to the next. If the rows are sorted by class, such a
/// column gives the class away.
fn counts_rows(vectors: &Vectors, variable: usize) -> bool {
    let value = |row| vectors.values().get(vectors.range(row).start + variable);
    vectors.len() > FEW && (1..vectors.len()).all(|row| value(row) == value(row - 1) + 1.0)
}

/// Whether most of the last row's numbers are the sums of their columns, and above any other cell.
fn ends_in_totals(vectors: &Vectors, variables: impl Iterator<Item = usize>) -> bool {
    let Some(last) = vectors.len().checked_sub(1).filter(|&last| last > FEW) else { return false };
    let value = |row, variable| vectors.values().get(vectors.range(row).start + variable);
    let is_total = |&variable: &usize| {
        let (total, mut sum) = (value(last, variable), 0.0);
        for cell in (0..last).map(|row| value(row, variable)).filter(|cell| !cell.is_nan()) {
            if cell.abs() >= total.abs() {
                return false;
            }
            sum += cell;
        }
        (sum - total).abs() < 1e-4 * total.abs()
    };
    let filled = Vec::from_iter(variables.filter(|&variable| !value(last, variable).is_nan()));
    2 * filled.iter().copied().filter(is_total).count() > filled.len()
}
