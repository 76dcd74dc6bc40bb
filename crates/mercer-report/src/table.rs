//! A table of text on a page.

use maud::{Markup, html};

use crate::number::count;
use crate::text::abridge;

const MOST_ROWS: usize = 100;
const LONGEST_CELL: usize = 200;

/// A table of text. The first hundred rows are shown and the rest counted, so put first what matters
/// most. Columns of numbers are set to the right.
#[derive(Clone, Debug)]
#[must_use]
pub struct Table {
    title: String,
    headers: Vec<String>,
    rows: Vec<Vec<String>>,
    total: usize,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(
        title: impl Into<String>,
        headers: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        Self { title: title.into(), headers: cells(headers), rows: Vec::new(), total: 0 }
    }

    /// Adds a row. A cell is cut after 200 characters.
    pub fn row(mut self, row: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.total += 1;
        if self.rows.len() < MOST_ROWS {
            self.rows.push(cells(row));
        }
        self
    }

    pub(crate) fn markup(&self) -> Markup {
        let columns = self.rows.iter().map(Vec::len).fold(self.headers.len(), usize::max);
        let column = |j: usize| self.rows.iter().filter_map(move |row| row.get(j));
        // The first column names the row, even if with a number.
        let numeric = |j: usize| j > 0 && column(j).all(|cell| is_number(cell));
        let classes: Vec<_> = (0..columns).map(|j| numeric(j).then_some("number")).collect();
        let longest = |j| column(j).map(|cell| cell.chars().count()).fold(6, usize::max);
        let characters: usize = (0..columns).map(|j| longest(j) + 3).sum();
        let cell = |row: &[String], j: usize| html! { @if let Some(cell) = row.get(j) { (cell) } };
        html! {
            div.table.wide[characters > 56] {
                h3 { (self.title) }
                div.scroll { table {
                    thead { tr { @for (j, class) in classes.iter().enumerate() {
                        th scope="col" class=[class] { (cell(&self.headers, j)) }
                    } } }
                    tbody { @for row in &self.rows { tr { @for (j, class) in classes.iter().enumerate() {
                        td class=[class] { (cell(row, j)) }
                    } } } }
                } }
                @if self.total == 0 { p.note { "None." } }
                @if self.total > MOST_ROWS { p.note { "The first " (MOST_ROWS) " of " (count(self.total)) " rows." } }
            }
        }
    }
}

fn cells(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    texts.into_iter().map(|text| abridge(text.as_ref(), LONGEST_CELL)).collect()
}

/// Also true of what stands in for a number, and of `0.93 ± 0.01`.
fn is_number(cell: &str) -> bool {
    let part = |c: char| c.is_ascii_digit() || " .,%+-−–—±e".contains(c);
    matches!(cell, "NA" | "n/a" | "NaN" | "failed") || (cell.len() <= 30 && cell.chars().all(part))
}
