//! Tab-separated tables in which users' text stays text.
//!
//! ```
//! let mut bytes = Vec::new();
//! let mut table = mercer_io::tsv::Writer::new(&mut bytes);
//! table.row(["id", "label", "score"])?;
//! table.text("=1+1")?.text("-1")?.number(0.25)?.end_row()?;
//! assert_eq!(bytes, b"id\tlabel\tscore\n'=1+1\t-1\t0.25\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use std::borrow::Cow;
use std::io::{self, Write};
use std::mem;

use crate::number;

/// A streaming writer of cells. Every row is one line, whatever the cells hold.
#[derive(Debug)]
pub struct Writer<W> {
    out: W,
    in_row: bool,
}

impl<W: Write> Writer<W> {
    /// Writes to `out`, which should be buffered.
    pub fn new(out: W) -> Self {
        Self { out, in_row: false }
    }

    /// Writes a whole row of text, such as the header.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
        for cell in cells {
            self.text(cell.as_ref())?;
        }
        self.end_row()
    }

    /// Writes a cell of text.
    ///
    /// Tabs, line breaks and other control characters are spelled out, as in `\t`. What a
    /// spreadsheet would run as a formula gets a `'` in front; numbers such as `-1` do not.
    pub fn text(&mut self, text: &str) -> io::Result<&mut Self> {
        self.separate()?;
        let text = spell_out_controls(text);
        if is_formula(&text) {
            write!(self.out, "'{text}")?;
        } else if text.starts_with('"') {
            // Readers take this for an opening quote, and would look for its end in later rows.
            write!(self.out, "\"{}\"", text.replace('"', "\"\""))?;
        } else {
            self.out.write_all(text.as_bytes())?;
        }
        Ok(self)
    }

    /// Writes a number as the shortest text that reads back the same.
    pub fn number(&mut self, value: f64) -> io::Result<&mut Self> {
        self.separate()?;
        number::write(&mut self.out, value)?;
        Ok(self)
    }

    /// The same for single precision, which takes half the digits.
    pub fn single(&mut self, value: f32) -> io::Result<&mut Self> {
        self.separate()?;
        number::write_single(&mut self.out, value)?;
        Ok(self)
    }

    /// Writes a number with a fixed count of decimals.
    pub fn rounded(&mut self, value: f64, decimals: usize) -> io::Result<&mut Self> {
        self.separate()?;
        write!(self.out, "{value:.decimals$}")?;
        Ok(self)
    }

    /// Ends the row.
    pub fn end_row(&mut self) -> io::Result<()> {
        self.in_row = false;
        self.out.write_all(b"\n")
    }

    /// Gives `out` back.
    pub fn into_inner(self) -> W {
        self.out
    }

    fn separate(&mut self) -> io::Result<()> {
        if mem::replace(&mut self.in_row, true) { self.out.write_all(b"\t") } else { Ok(()) }
    }
}

fn spell_out_controls(text: &str) -> Cow<'_, str> {
    let is_control = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    if !text.contains(is_control) {
        return text.into();
    }
    let spell = |c: char| if is_control(c) { c.escape_default().to_string() } else { c.into() };
    text.chars().map(spell).collect()
}

/// A sign alone, as in a strand or a class named `+`, is no formula.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start();
    text.len() > 1 && text.starts_with(['=', '+', '-', '@']) && number::parse(text).is_err()
}
