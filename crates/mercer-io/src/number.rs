//! Numbers as text.

use std::io::{self, Write};

use crate::error::quote;

/// A finite number with a decimal point.
pub(crate) fn parse(text: &str) -> Result<f64, String> {
    parse_quietly(text).ok_or_else(|| match text {
        "" => "a number is missing".to_owned(),
        _ => format!("{} is not a finite number", quote(text)),
    })
}

/// [`parse`], without the cost of a message.
#[inline]
pub(crate) fn parse_quietly(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

/// A short number in which a comma stands for the point.
pub(crate) fn parse_with_comma(text: &str) -> Option<f64> {
    let mut buffer = [0; 32];
    let bytes = buffer.get_mut(..text.len())?;
    for (new, old) in bytes.iter_mut().zip(text.bytes()) {
        *new = if old == b',' { b'.' } else { old };
    }
    parse_quietly(str::from_utf8(bytes).ok()?)
}

/// A finite number in a table's cell, where a decimal comma may stand for the point.
///
/// Only semicolons between the cells settle that `1,234` is not a thousand and more.
pub(crate) fn parse_cell(text: &str, separator: u8) -> Result<f64, String> {
    parse(text).or_else(|reason| {
        let Some((whole, fraction)) = text.split_once(',') else { return Err(reason) };
        let value = parse(&format!("{whole}.{fraction}")).map_err(|_| reason)?;
        let may_be_thousands = fraction.len() == 3 && (1.0..1000.0).contains(&value.abs());
        if separator != b';' && may_be_thousands {
            return Err(format!("`{text}` could be {whole}.{fraction} or {whole}{fraction}"));
        }
        Ok(value)
    })
}

/// Whether a cell is a finite number, with a decimal point or comma.
pub fn is_number(text: &str) -> bool {
    parse_cell(text, b';').is_ok()
}

/// Writes the shortest text that reads back as the same number, in its own precision.
pub(crate) fn write(out: &mut impl Write, value: impl ryu::Float) -> io::Result<()> {
    let mut buffer = ryu::Buffer::new();
    let text = buffer.format(value);
    out.write_all(text.strip_suffix(".0").unwrap_or(text).as_bytes())
}

/// Appends `0`, or six digits as in `-1.23456e-04`. Finding the shortest exact spelling takes
/// several times as long, which counts where a file holds millions of numbers.
#[inline]
pub(crate) fn push_six_digits(text: &mut Vec<u8>, value: f64) {
    /// What brings a number with the exponent `i − 17` to six digits before the point.
    const SCALES: [f64; 23] = [
        1e22, 1e21, 1e20, 1e19, 1e18, 1e17, 1e16, 1e15, 1e14, 1e13, 1e12, 1e11, 1e10, 1e9, 1e8,
        1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1e0,
    ];
    let size = value.abs();
    if size == 0.0 {
        return text.push(b'0');
    }
    if !(1e-16..1e5).contains(&size) {
        return text.extend(format!("{value:.5e}").bytes());
    }
    // The binary exponent times log₁₀ 2 is the decimal one, or one less.
    let low = (((((size.to_bits() >> 52) as i32 - 1023) * 78_913) >> 18) + 17) as usize;
    let place = low + usize::from(size * SCALES[low] >= 999_999.5);
    let (digits, exponent) = ((size * SCALES[place] + 0.5) as u32, place.abs_diff(17) as u32);
    let pair = |number: u32| [b'0' + (number / 10) as u8, b'0' + (number % 10) as u8];
    let ([a, b], [c, d]) = (pair(digits / 10_000), pair(digits / 100 % 100));
    let ([e, f], [tens, ones]) = (pair(digits % 100), pair(exponent));
    let sign = if place < 17 { b'-' } else { b'+' };
    text.push(b'-');
    text.truncate(text.len() - usize::from(value > 0.0));
    text.extend_from_slice(&[a, b'.', b, c, d, e, f, b'e', sign, tens, ones]);
}

/// A whole number, also as R writes it: `1e+05`. A spreadsheet's `1.23E+08` has lost digits.
pub(crate) fn position(text: &str) -> Option<usize> {
    let whole = text.parse::<u64>().ok().or_else(|| {
        let is_exact = text.contains('e') || text.ends_with(".0");
        let value = parse(text).ok().filter(|v| is_exact && *v >= 0.0 && v.fract() == 0.0);
        value.map(|value| value as u64)
    });
    usize::try_from(whole.filter(|&value| value < 1 << 48)?).ok()
}
