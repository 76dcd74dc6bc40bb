//! Numbers as text.

use std::io::{self, Write};

use crate::error::quote;

/// A finite number with a decimal point.
pub(crate) fn parse(text: &str) -> Result<f64, String> {
    match text.parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(value),
        _ if text.is_empty() => Err("a number is missing".to_owned()),
        _ => Err(format!("{} is not a finite number", quote(text))),
    }
}

/// A finite number in a table's cell, where a decimal comma may stand for the point.
///
/// Only semicolons between the cells settle that `1,234` is not a thousand and more.
pub(crate) fn parse_cell(text: &str, separator: u8) -> Result<f64, String> {
    parse(text).or_else(|reason| {
        let Some((whole, fraction)) = text.split_once(',') else { return Err(reason) };
        let value = parse(&format!("{whole}.{fraction}")).map_err(|_| reason)?;
        if separator != b';' && may_be_thousands(fraction, value) {
            return Err(format!("`{text}` could be {whole}.{fraction} or {whole}{fraction}"));
        }
        Ok(value)
    })
}

/// A finite number among others that have decimal commas, where a point may part the thousands.
pub(crate) fn parse_among_commas(text: &str) -> Result<f64, String> {
    let value = parse_cell(text, b';')?;
    match text.split_once('.') {
        Some((whole, fraction)) if may_be_thousands(fraction, value) => {
            Err(format!("`{text}` could be {whole},{fraction} or {whole}{fraction}"))
        }
        _ => Ok(value),
    }
}

/// Whether some cells plainly have a decimal comma, and none plainly has a point.
pub(crate) fn has_decimal_commas<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let mut has_comma = false;
    for cell in cells.filter(|cell| cell.len() < 32) {
        let Some(at) = cell.find(['.', ',']) else { continue };
        if parse_cell(cell, b';').is_ok_and(|value| !may_be_thousands(&cell[at + 1..], value)) {
            if cell[at..].starts_with('.') {
                return false;
            }
            has_comma = true;
        }
    }
    has_comma
}

fn may_be_thousands(fraction: &str, value: f64) -> bool {
    fraction.len() == 3 && (1.0..1000.0).contains(&value.abs())
}

/// Whether a cell is a number, with a decimal point or comma.
pub(crate) fn is_cell(text: &str) -> bool {
    parse_cell(text, b';').is_ok()
}

/// Writes the shortest text that reads back as the same double.
pub(crate) fn write(out: &mut impl Write, value: f64) -> io::Result<()> {
    let mut buffer = ryu::Buffer::new();
    let text = buffer.format(value);
    out.write_all(text.strip_suffix(".0").unwrap_or(text).as_bytes())
}

/// The same for single precision, which takes half the digits.
pub(crate) fn write_single(out: &mut impl Write, value: f32) -> io::Result<()> {
    let mut buffer = ryu::Buffer::new();
    let text = buffer.format(value);
    out.write_all(text.strip_suffix(".0").unwrap_or(text).as_bytes())
}
