//! Numbers as a spreadsheet shows them: `4,392`, `-$5.10`, `(1 234,50 €)`, `43.9%`.

use crate::number;

/// What parts the thousands.
const GROUP_MARKS: [char; 7] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’'];
/// Currencies that are written in letters.
const CODES: [&str; 22] = [
    "US$", "CA$", "AU$", "NZ$", "HK$", "A$", "C$", "R$", "S$", "USD", "EUR", "GBP", "CHF", "JPY",
    "CNY", "INR", "CAD", "AUD", "SEK", "kr", "zł", "Kč",
];

/// A cell's value under either decimal mark. It has at least one of the two.
pub(super) struct Amount<'a> {
    /// `%`, a currency, or nothing.
    pub unit: &'a str,
    pub with_point: Option<f64>,
    pub with_comma: Option<f64>,
}

impl<'a> Amount<'a> {
    pub fn parse(cell: &'a str) -> Option<Self> {
        // Accountants put a negative amount in brackets. Either may stand outside the currency.
        let (outer, text) = strip_sign(cell);
        let (unit, text) = strip_unit(text);
        let (inner, digits) = if outer.is_none() { strip_sign(text) } else { (None, text) };
        let sign = outer.or(inner).unwrap_or(1.0);
        let value = |decimal| match numeral(digits, decimal) {
            Some(value) if unit == "%" => Some(sign * value / 100.0),
            // Accountants write zero as a dash.
            None if text.is_empty() && cell.ends_with('-') && !unit.is_empty() => Some(0.0),
            value => value.map(|value| sign * value),
        };
        let (with_point, with_comma) = (value('.'), value(','));
        with_point.or(with_comma).map(|_| Self { unit, with_point, with_comma })
    }

    /// The value, unless it depends on the decimal mark, as that of `1,234` does.
    pub fn value(&self) -> Option<f64> {
        match (self.with_point, self.with_comma) {
            (Some(a), Some(b)) if a != b => None,
            (a, b) => a.or(b),
        }
    }

    /// The decimal mark, if only one gives a value.
    pub fn decimal_mark(&self) -> Option<char> {
        match (self.with_point, self.with_comma) {
            (Some(_), None) => Some('.'),
            (None, Some(_)) => Some(','),
            _ => None,
        }
    }
}

fn strip_sign(text: &str) -> (Option<f64>, &str) {
    let negative = (text.strip_prefix(['-', '−']))
        .or_else(|| text.strip_prefix('(')?.strip_suffix(')'))
        // A whole number before a dash may be a range, as in `65-`.
        .or_else(|| {
            text.strip_suffix('-').filter(|rest| !rest.bytes().all(|c| c.is_ascii_digit()))
        });
    match (negative, text.strip_prefix('+')) {
        (Some(rest), _) => (Some(-1.0), rest.trim()),
        (_, Some(rest)) => (Some(1.0), rest.trim()),
        _ => (None, text),
    }
}

fn is_currency(sign: char) -> bool {
    matches!(sign, '$' | '¢' | '£' | '¥' | '฿' | '￥' | '\u{20a0}'..='\u{20c0}')
}

fn strip_unit(text: &str) -> (&str, &str) {
    let is_digit = |c: char| c.is_ascii_digit();
    if text.starts_with(is_digit) && text.ends_with(is_digit) {
        return ("", text);
    }
    let is_sign = |c| c == '%' || is_currency(c);
    // A code that touches the digits may be part of a name, such as `CAD1`.
    let after = |code: &&str| {
        let rest = text.strip_prefix(code)?;
        (code.ends_with('$') || rest.starts_with(char::is_whitespace)).then_some(rest)
    };
    if let Some(rest) = CODES.iter().find_map(after).or_else(|| text.strip_prefix(is_sign)) {
        return (&text[..text.len() - rest.len()], rest.trim());
    }
    let before =
        |code: &&str| text.strip_suffix(code).filter(|rest| rest.ends_with(char::is_whitespace));
    match CODES.iter().find_map(before).or_else(|| text.strip_suffix(is_sign)) {
        Some(rest) => (&text[rest.len()..], rest.trim()),
        None => ("", text),
    }
}

/// A number without a sign, whose thousands may be parted.
fn numeral(text: &str, decimal: char) -> Option<f64> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (whole, fraction) = text.split_at(text.find(decimal).unwrap_or(text.len()));
    match whole.chars().find(|c| GROUP_MARKS.contains(c)) {
        None if decimal == '.' || fraction.is_empty() => number::parse_quietly(text),
        Some(mark) if !is_grouped(whole, mark) => None,
        mark => {
            let mut plain = String::with_capacity(text.len());
            plain.extend(whole.chars().filter(|&c| Some(c) != mark));
            plain.extend(fraction.get(1..).into_iter().flat_map(|digits| [".", digits]));
            number::parse_quietly(&plain)
        }
    }
}

/// Whether `mark` parts digits into threes or, as in India's `12,34,567`, into twos and a three.
fn is_grouped(whole: &str, mark: char) -> bool {
    let mut groups = whole.split(mark);
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else { return false };
    whole.chars().all(|c| c == mark || c.is_ascii_digit())
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && groups.all(|group| group.len() == 3 || (group.len() == 2 && mark == ','))
}
