//! Reads the cells of a table's features as numbers and categories.
//!
//! The first rows decide what a column holds. A later cell that does not fit is an error, as a
//! stray word must not turn a column of measurements into categories.
//! But where a tenth or more of the cells are words and the numbers are a few codes, as in `2`, `4`
//! and `more`, all are categories, with a warning.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use mercer_gram::Monitor;
use mercer_gram::setting::*;
use mercer_io::table::{Locale, Notation, is_missing, is_quantity};

use super::counters;
use super::survey::{CellKind, FEW, is_missing_number, list};
use crate::labels::{canonical, twins};
use crate::messages::{counted, excerpt};
use crate::{Error, Result, RowKind, TableSchema, Variable, Vectors};

/// A column with more categories than this is text, unless the user says otherwise.
const MOST_CATEGORIES: usize = 1000;
/// So many categories of a column that training did not have are kept, to be named.
const MOST_UNSEEN: usize = 5;

#[derive(Default)]
pub(crate) struct Tabulator {
    /// Its categories are filled in by [`schema`](Self::schema).
    pub outline: TableSchema,
    columns: Vec<Column>,
    /// Whether a model has settled what each column holds.
    is_settled: bool,
    /// The locale of the file at hand.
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
    /// The cell in which it first occurs.
    origin: Origin,
}

/// A file and a line.
type Origin = (Arc<str>, u64);

/// What the user has said of a column.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Asked {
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
    pub fn new(
        outline: TableSchema,
        looks: impl Iterator<Item = (Option<CellKind>, Asked)>,
    ) -> Self {
        let column = |(look, asked)| {
            let holds = match look {
                _ if asked == Asked::Categories => Holds::Categories,
                None => Holds::Nothing,
                Some(CellKind::Numbers) => Holds::Numbers,
                Some(_) => Holds::Categories,
            };
            let room = if asked == Asked::Categories { usize::MAX } else { MOST_CATEGORIES };
            Column { holds, asked, room, ..Column::default() }
        };
        let width = outline.variables.len();
        Self { outline, columns: looks.map(column).collect(), width, ..Self::default() }
    }

    /// For new records, in which each column holds what it does in `outline`.
    pub fn like(outline: TableSchema) -> Self {
        let columns = outline.variables.iter().map(|variable| {
            let Some(names) = &variable.categories else {
                return Column { holds: Holds::Numbers, ..Column::default() };
            };
            let room = names.len() + MOST_UNSEEN;
            let mut column = Column { holds: Holds::Categories, room, ..Column::default() };
            for name in names {
                let place = column.add(name, (&"".into(), 0));
                let alias = column.aliases.entry(plain(name));
                alias.and_modify(|own| *own = None).or_insert(Some(place));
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
        self.outline.variables.push(Variable::new(name.to_owned(), self.outline.width));
        self.outline.width += 1;
        let (missing, room) = (self.rows, MOST_CATEGORIES);
        self.columns.push(Column { missing, room, ..Column::default() });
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
            true => String::new(),
            false => format!(", or name the column with {CATEGORICAL_COLUMN} or {IGNORE_COLUMN}"),
        };
        format!("{title} holds numbers, but {reason}; mend the cell, or write NA{advice}")
    }

    /// The columns with their categories so far.
    pub fn schema(&self) -> TableSchema {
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
        files: &[(String, Range<usize>)],
        is_regression: bool,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        if self.is_settled {
            return Ok(());
        }
        let files = &Vec::from_iter(files.iter().map(|(_, rows)| rows.clone()));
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
            let look = CellKind::of(column.categories.iter().map(|one| (&*one.name, one.count)));
            let word = column.categories.iter().find(|one| !is_quantity(&one.name));
            let word = word.filter(|_| column.asked != Asked::Categories);
            if let (Some(CellKind::Numbers), Some(word)) = (look, word) {
                let reason = format!("`{}` is not a finite number", excerpt(&word.name));
                return Err(stray(&word.origin, &reason));
            }
            let name = &self.outline.variables[variable].name;
            let value = |row| vectors.values().get(vectors.range(row).start + variable);
            if column.may_count()
                && let Some(kind) = counters::kind_of(name, value, setting)
            {
                let keep = KEEP_COLUMN.to(excerpt(name));
                monitor.note(&format!(
                    "{title} {kind}, so it is left out; {keep} makes it a feature"
                ))?;
                continue;
            }
            if let Some(reason) = column.uselessness(vectors.len()) {
                let message = format!("{title} is not used, as {reason}");
                match column.holds_no_facts(vectors.len()) {
                    true => monitor.note(&message)?,
                    false => monitor.warn(&message)?,
                }
                continue;
            }
            kept.push(variable);
            if let (Some(CellKind::Mixed), Some(word)) = (look, word) {
                let word = excerpt(&word.name);
                monitor.warn(&format!(
                    "{title} has numbers and words such as `{word}`, so each value is taken for a \
                     category; if the word means unknown, write NA"
                ))?;
            } else if let Some(example) = column.formatted_number() {
                monitor.warn(&format!(
                    "{title} has values such as `{example}`, and each is taken for a category; if \
                     they are measurements or dates, write them as 12.5 or 2024-12-31, and else \
                     name the column with {CATEGORICAL_COLUMN}"
                ))?;
            } else if let Some([a, b]) = twins(column.categories.iter().map(|one| &one.name)) {
                let advice = "if they are one, spell them alike";
                monitor
                    .warn(&format!("`{a}` and `{b}` are two categories of {title}; {advice}"))?;
            }
        }
        self.log(&kept, monitor)?;
        let mut schema = self.schema();
        if kept.len() < self.width {
            schema.variables = kept.iter().map(|&at| schema.variables[at].clone()).collect();
            vectors.retain(&kept);
        }
        vectors.row_kind = RowKind::Table(Arc::new(schema));
        Ok(())
    }

    fn log(&self, kept: &[usize], monitor: &dyn Monitor) -> Result<()> {
        let (mut numeric, mut categorical, mut incomplete) = (Vec::new(), Vec::new(), Vec::new());
        for &at in kept {
            let (column, title) = (&self.columns[at], self.outline.title(at));
            let has_notation = self.outline.variables[at].notation.is_some();
            match (column.holds, column.notation.meaning().filter(|_| has_notation)) {
                (Holds::Numbers, Some(meaning)) => numeric.push(format!("{title} ({meaning})")),
                (Holds::Numbers, None) => numeric.push(title.clone()),
                (Holds::Categories, _) => {
                    categorical.push(format!("{title} ({})", column.categories.len()))
                }
                _ => {}
            }
            incomplete
                .extend((column.missing > 0).then(|| format!("{title} ({})", column.missing)));
        }
        let missing = kept.iter().map(|&at| self.columns[at].missing).sum();
        let headings = ["numeric", "categorical, one-hot", &counted(missing, "missing value")];
        for (heading, items) in headings.into_iter().zip([numeric, categorical, incomplete]) {
            if !items.is_empty() {
                monitor.note(&format!("{heading}: {}", list(items.into_iter())))?;
            }
        }
        Ok(())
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
        let origin = (file.clone(), line);
        self.categories.push(Category { name: name.into(), count: 0, origin });
        self.categories.len() - 1
    }

    /// Whether the column has bare numbers, of which the user has said nothing.
    fn may_count(&self) -> bool {
        self.holds == Holds::Numbers && self.asked == Asked::Nothing && !self.notation.has_unit()
    }

    /// Why nothing can be learnt from the column, if that is so.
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
            "it has {what}, such as `{}`; say what it is with {ID_COLUMN}, {TEXT_COLUMN} or \
             {IGNORE_COLUMN}",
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
}
