//! Finds a table's header and width from its first rows.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::{Hints, Row, is_missing, is_quantity, plain_name, same_name};
use crate::number::is_number;

/// The most rows that are read ahead, to find the separator and the header.
pub const SAMPLE_ROWS: usize = 500;
/// The most rows above a header.
const TITLE_ROWS: usize = 50;

#[derive(Debug, Default)]
pub(super) struct Shape {
    pub header: Option<Row>,
    /// The number of rows of title and header.
    pub skipped: usize,
    pub width: usize,
    /// The fewest cells in a row: nameless columns at the end may be left off.
    least: usize,
    /// Two for each name in the header that the user gave, and one for each usual name.
    pub points: usize,
    /// The share of the rows that fit.
    pub share: f64,
}

impl Shape {
    pub fn find(rows: &[Row], hints: &Hints) -> Self {
        let named = (0..rows.len().min(TITLE_ROWS)).filter_map(|at| Self::named(rows, at, hints));
        let best =
            named.min_by_key(|shape| Reverse((shape.points, shape.is_regular(), shape.least)));
        best.unwrap_or_else(|| Self::unnamed(rows, hints))
    }

    pub fn is_regular(&self) -> bool {
        self.share > 0.6
    }

    pub fn fits(&self, row: &Row) -> bool {
        row.ends.len() >= self.least && (row.ends.len() <= self.width || row.reach() <= self.width)
    }

    /// Tables joined with `cat` have a header each.
    pub fn repeats_header(&self, row: &Row) -> bool {
        self.header.as_ref().is_some_and(|header| self.width > 1 && header.text == row.text)
    }

    /// The shape if the hints make a header of the row `at`.
    fn named(rows: &[Row], at: usize, hints: &Hints) -> Option<Self> {
        let (row, below) = (&rows[at], &rows[at + 1..]);
        let points = |(column, cell): (usize, &str)| {
            let name = String::from_iter(plain_name(cell));
            let is_value = || below.iter().any(|b| b.cell(column) == cell && b.text != row.text);
            match hints.names.contains(&name) {
                true => 2,
                false => usize::from(hints.usual_names.contains(&name) && !is_value()),
            }
        };
        let points = row.cells().enumerate().map(points).sum();
        if points == 0 || hints.is_record(row) {
            return None;
        }
        let shape = Self { points, ..Self::with_header(rows, at) };
        let under_title = || rows[..at].iter().all(|title| title.filled() < row.filled());
        (points > 1 || at == 0 || (shape.is_regular() && under_title())).then_some(shape)
    }

    fn with_header(rows: &[Row], at: usize) -> Self {
        let (mut header, below) = (rows[at].clone(), &rows[at + 1..]);
        if has_row_names(&header, below) {
            header.ends.insert(0, 0);
        }
        let (width, least) = (header.ends.len(), header.reach());
        Self { header: Some(header), skipped: at + 1, width, least, ..Self::default() }.rate(below)
    }

    fn unnamed(rows: &[Row], hints: &Hints) -> Self {
        let (width, filled) = (commonest(rows, |row| row.ends.len()), commonest(rows, Row::filled));
        let is_title = |row: &&Row| {
            let is_lone = || rows.iter().filter(|other| other.cell(0) == row.cell(0)).count() == 1;
            filled > 1 && row.reach() == 1 && (row.ends.len() == 1 || is_lone())
        };
        let at = rows.iter().take(TITLE_ROWS).take_while(is_title).count();
        match &rows[at..] {
            [first, below @ ..] if hints.may_head(first) && stands_out(first, below, hints) => {
                Self::with_header(rows, at)
            }
            rest => {
                let mut shape =
                    Self { skipped: at, width, least: width, ..Self::default() }.rate(rest);
                if hints.is_record.is_some() {
                    let records = rest.iter().filter(|row| hints.is_record(row)).count();
                    shape.share =
                        (records as f64 / rest.len().max(1) as f64).max(shape.share / 2.0);
                }
                shape
            }
        }
    }

    fn rate(self, rows: &[Row]) -> Self {
        let header = usize::from(self.header.is_some());
        let fitting = header + rows.iter().filter(|row| self.fits(row)).count();
        // Lines that are taken for a title without a header to vouch for it count against it.
        let all = rows.len() + if header == 1 { 1 } else { self.skipped };
        Self { share: fitting as f64 / all.max(1) as f64, ..self }
    }
}

fn commonest(rows: &[Row], measure: impl Fn(&Row) -> usize) -> usize {
    let mut counts = HashMap::<usize, usize>::new();
    rows.iter().for_each(|row| *counts.entry(measure(row)).or_default() += 1);
    counts.into_iter().max_by_key(|&(value, count)| (count, value)).map_or(0, |(value, _)| value)
}

/// R leaves the column of row names out of the header.
fn has_row_names(header: &Row, below: &[Row]) -> bool {
    let width = header.ends.len() + 1;
    let names: HashSet<_> = below.iter().map(|row| row.cell(0)).collect();
    below.iter().all(|row| row.ends.len() == width)
        && below.iter().any(|row| row.reach() == width)
        && names.len() == below.len()
        && (names.iter().all(|name| is_number(name)) || (width > 2 && below.len() > 3))
}

/// pandas numbers the columns that have no names from 0, after an index or before the labels.
/// Under five such numbers could be a record, unless those below them all have decimals.
fn counts_columns(first: &Row, below: &[Row]) -> bool {
    let index = usize::from(first.cell(0).is_empty());
    let count = first.cells().skip(index).zip(0..).take_while(|(cell, at)| *cell == at.to_string());
    let count = count.count();
    let has_decimals = |cell: &str| cell.contains(['.', ',']) || is_missing(cell);
    let is_measured = |row: &Row| row.cells().skip(index).take(count).all(has_decimals);
    let least = if !below.is_empty() && below.iter().all(is_measured) { 3 } else { 5 };
    count + 2 * index >= least && first.cells().skip(index + count).all(|cell| !is_number(cell))
}

/// Whether there are several columns of numbers, and `first` has words, however long, above each.
fn heads_numbers(first: &Row, below: &[Row], shift: usize) -> bool {
    let is_numeric = |column: usize| {
        let cells = below.iter().map(|row| row.cell(column + shift));
        let mut cells = cells.filter(|cell| !is_missing(cell)).peekable();
        cells.peek().is_some() && cells.all(is_number)
    };
    if first.cells().any(is_number) {
        return false;
    }
    let names = first.cells().enumerate().filter(|(_, name)| !is_missing(name));
    names.filter(|&(column, _)| is_numeric(column)).nth(1).is_some()
}

/// Whether `first` is made of names, one of them above numbers or above values that all recur.
fn stands_out(first: &Row, below: &[Row], hints: &Hints) -> bool {
    let shift = usize::from(has_row_names(first, below));
    let heads_records = below.first().is_some_and(|row| hints.is_record(row))
        && below.iter().all(|row| row.cell(0) != first.cell(0))
        && first
            .cells()
            .all(|cell| cell.matches(char::is_numeric).count() <= 2 && !is_number(cell))
        && first.ends.len() + shift == below[0].ends.len();
    if heads_records || counts_columns(first, below) || heads_numbers(first, below, shift) {
        return true;
    }
    let mut differs = false;
    for (column, name) in first.cells().enumerate().filter(|(_, name)| !name.is_empty()) {
        let mut counts = HashMap::<&str, usize>::new();
        let values = below.iter().map(|row| row.cell(column + shift));
        values.filter(|cell| !is_missing(cell)).for_each(|v| *counts.entry(v).or_default() += 1);
        let is_name =
            name.chars().count() <= 24 && name.split_whitespace().count() <= 3 && !is_number(name);
        if !is_name || counts.keys().any(|value| same_name(value, name)) {
            return false;
        }
        let all_numbers = !is_quantity(name) && counts.keys().all(|value| is_quantity(value))
            || counts.keys().all(|value| is_number(value));
        // Where all cells are single words, a rare one in the first row is no sign of a header.
        let all_recur = !hints.spaces && counts.values().all(|&count| count > 1);
        differs |= !counts.is_empty() && (all_numbers || all_recur);
    }
    differs
}
