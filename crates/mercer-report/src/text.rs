//! Fitting users' text into the room that there is.

use maud::Markup;
use unicode_width::UnicodeWidthChar;

/// The text of a whole document. `maud` has escaped what it holds; this replaces the characters
/// that XML forbids even when escaped, and those that would reverse the text after them.
pub fn finish(document: Markup) -> String {
    let visible = |c: char| match c {
        '\t' | '\n' | '\r' => c,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        _ if c.is_control() => '\u{fffd}',
        _ => c,
    };
    document.0.chars().map(visible).collect()
}

/// In ems, and on the wide side, as the reader's font is not known.
fn advance(c: char) -> f64 {
    match c {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | ' ' => 0.31,
        'f' | 'r' | 't' | '(' | ')' | '-' | '/' => 0.4,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 0.97,
        'A'..='Z' | '<' | '>' | '=' | '+' | '−' | '&' | '#' => 0.75,
        _ if c.is_ascii_graphic() => 0.62,
        _ => match c.width() {
            // Not nothing, so that a run of combining marks comes to an end.
            Some(0) => 0.2,
            Some(1) if !c.is_uppercase() && c != '…' => 0.68,
            _ => 1.0,
        },
    }
}

pub fn width(text: &str, size: f64) -> f64 {
    text.chars().map(advance).sum::<f64>() * size
}

/// The width of the widest of `texts`, up to `limit`.
pub fn widest(texts: impl IntoIterator<Item = impl AsRef<str>>, size: f64, limit: f64) -> f64 {
    texts.into_iter().map(|text| width(text.as_ref(), size)).fold(0.0, f64::max).min(limit)
}

/// How many bytes of `chars` fit in `ems`.
fn fitting(chars: impl Iterator<Item = char>, mut ems: f64) -> usize {
    let fits = |&c: &char| {
        ems -= advance(c);
        ems >= 0.0
    };
    chars.take_while(fits).map(char::len_utf8).sum()
}

/// Cuts out the middle, since long names such as lineages and paths often differ only at the end.
pub fn shorten(text: &str, size: f64, room: f64) -> String {
    if width(text, size) <= room + 0.01 {
        return text.to_owned();
    }
    let ems = room / size - advance('…');
    let head = &text[..fitting(text.chars(), 0.3 * ems)];
    let tail = fitting(text.chars().rev(), ems - width(head, 1.0));
    format!("{head}…{}", &text[text.len() - tail..])
}

/// At most `limit` characters, for where text wraps by itself.
pub fn abridge(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn wrap(text: &str, size: f64, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in abridge(text, 600).split_whitespace() {
        match lines.last_mut() {
            Some(line) if width(&format!("{line} {word}"), size) <= room => {
                line.extend([" ", word]);
            }
            _ => lines.push(shorten(word, size, room)),
        }
    }
    lines
}

/// Lower-case ASCII letters and digits, joined by hyphens: safe in a file name on any system.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    slug.truncate(60);
    // Windows keeps these names for devices, whatever the extension.
    match slug.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "con" | "prn" | "aux" | "nul" | "com" | "lpt" => format!("{slug}-plot"),
        _ if slug.is_empty() => "plot".to_owned(),
        _ => slug,
    }
}
