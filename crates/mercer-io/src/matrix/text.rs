//! Rows of numbers between tabs, semicolons, commas or spaces.

use crate::lines::{Lines, is_comment};
use crate::{Result, number};

#[derive(Debug)]
pub(super) struct Rows {
    lines: Lines,
    /// The separator and the number of columns, which the first row settles.
    layout: Option<(u8, usize)>,
}

impl Rows {
    pub fn new(lines: Lines) -> Self {
        Self { lines, layout: None }
    }

    pub fn line(&self) -> u64 {
        self.lines.number()
    }

    pub fn read(&mut self, row: &mut Vec<f64>) -> Result<bool> {
        while self.lines.advance()? {
            // Spreadsheets pad rows with empty cells, and save an empty row as its separators.
            let is_padding = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"');
            let line = self.lines.line().trim_end_matches(is_padding);
            if line.is_empty() || is_comment(line) {
                continue;
            }
            let separator = self.layout.map_or_else(|| separator(self.lines.line()), |(s, _)| s);
            let cells = line.split(char::from(separator));
            for cell in cells.filter(|cell| separator != b' ' || !cell.is_empty()) {
                let value = number::parse_cell(cell.trim().trim_matches('"'), separator);
                row.push(value.map_err(|reason| {
                    self.lines.error(format!(
                        "in column {}, {reason}; a matrix holds plain numbers only, with no \
                         title, header or row names",
                        row.len() + 1
                    ))
                })?);
            }
            let (_, columns) = *self.layout.get_or_insert((separator, row.len()));
            if row.len() != columns {
                return Err(self.lines.error(format!(
                    "this row has {} numbers, but the first has {columns}; give every row in full",
                    row.len()
                )));
            }
            return Ok(true);
        }
        Ok(false)
    }
}

/// A comma may be a decimal comma, so it separates only where no tab or semicolon does.
fn separator(line: &str) -> u8 {
    b"\t;,".iter().copied().find(|&byte| line.trim().contains(char::from(byte))).unwrap_or(b' ')
}
