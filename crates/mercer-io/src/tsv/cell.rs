//! Users' text as a cell that stays text.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::number;

/// Whether the text is its own cell in TSV and CSV alike. Most ids and labels are, and this is
/// quicker to tell than to apply each rule.
#[inline]
pub fn is_plain(text: &str) -> bool {
    let is_safe = |byte: u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b',' | b';');
    text.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric) && text.bytes().all(is_safe)
}

pub fn write_tsv(out: &mut impl Write, text: &str) -> io::Result<()> {
    let text = guard(spell_out(text, is_control));
    // Readers take a quote at the start for an opening one, and would look for its end in later rows.
    write(out, &text, text.starts_with('"'))
}

pub fn write_csv(out: &mut impl Write, text: &str) -> io::Result<()> {
    let text = guard(spell_out(text, |c| is_control(c) && !matches!(c, '\t' | '\n' | '\r')));
    // Where the comma is decimal, a spreadsheet would start a new cell, or formula, at a semicolon.
    write(out, &text, text.contains([',', '"', '\n', '\r', '\t', ';']))
}

fn write(out: &mut impl Write, text: &str, is_quoted: bool) -> io::Result<()> {
    match is_quoted {
        true => write!(out, "\"{}\"", text.replace('"', "\"\"")),
        false => out.write_all(text.as_bytes()),
    }
}

fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')
}

fn spell_out(text: &str, is_spelt: impl Fn(char) -> bool + Copy) -> Cow<'_, str> {
    if !text.contains(is_spelt) {
        return text.into();
    }
    let spell = |c: char| if is_spelt(c) { c.escape_default().to_string() } else { c.into() };
    text.chars().map(spell).collect()
}

/// Puts a `'` before a formula. A sign alone, as in a strand or a class named `+`, is none.
fn guard(text: Cow<'_, str>) -> Cow<'_, str> {
    let start = text.trim_start();
    let is_formula =
        start.len() > 1 && start.starts_with(['=', '+', '-', '@']) && number::parse(start).is_err();
    if is_formula { format!("'{text}").into() } else { text }
}
