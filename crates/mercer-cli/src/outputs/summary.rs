//! Results that are a few small tables for people, and one JSON object for programs.

use std::io::{self, Write};

use mercer::Result;
use mercer::io::tsv;
use serde::Serialize;

use super::{Format, Target};

/// What a summary can be written as, given whether there is `--json`.
pub fn summary_formats(json: bool) -> &'static [Format] {
    if json { &[Format::Json, Format::JsonLines] } else { Format::TABLES }
}

impl Target {
    /// Writes `value` as JSON, or else what `tables` writes: TSV, with a blank line between tables.
    pub fn summary(
        &mut self,
        value: &impl Serialize,
        tables: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        match self.format {
            Format::Json | Format::JsonLines => {
                serde_json::to_writer(&mut *self, value).map_err(io::Error::from)?;
                self.write_all(b"\n")?;
            }
            Format::Csv => {
                let mut text = Vec::new();
                tables(&mut text)?;
                write_as_one_csv(&String::from_utf8_lossy(&text), self)?;
            }
            _ => tables(self)?,
        }
        Ok(())
    }
}

/// A CSV file is one table. So each cell of a later table becomes a row of the first, with a name
/// like `class/spam/recall` in the first column and the value in the last.
fn write_as_one_csv(text: &str, out: impl Write) -> io::Result<()> {
    let mut csv = tsv::Writer::with_format(out, Format::Csv);
    let mut tables = text.split("\n\n").map(|table| table.lines().map(cells));
    let mut width = 0;
    for row in tables.next().into_iter().flatten() {
        width = row.len();
        csv.row(row)?;
    }
    for mut rows in tables {
        let header = rows.next().unwrap_or_default();
        for row in rows {
            for (column, value) in header.iter().zip(&row).skip(1) {
                csv.text(&format!("{}/{}/{column}", header[0], row[0]))?;
                (2..width).try_for_each(|_| csv.missing("NA").map(drop))?;
                csv.text(value)?.end_row()?;
            }
        }
    }
    Ok(())
}

fn cells(line: &str) -> Vec<String> {
    let unquote = |cell: &str| match cell.strip_prefix('"').and_then(|c| c.strip_suffix('"')) {
        Some(inner) => inner.replace("\"\"", "\""),
        None => cell.to_owned(),
    };
    line.split('\t').map(unquote).collect()
}
