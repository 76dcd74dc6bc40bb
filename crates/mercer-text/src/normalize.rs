//! One spelling for the many ways in which Unicode can write the same text.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

use crate::Language;

/// Replaces `out` with `text` in NFKC, its case folded and its invisible characters removed.
pub(crate) fn normalize(text: &str, language: Language, out: &mut String) {
    out.clear();
    if language == Language::Turkish {
        let composed = text.chars().filter(|&c| !is_invisible(c)).nfkc();
        let dotted = composed.map(|c| match c {
            'I' => 'ı',
            'İ' => 'i',
            _ => c,
        });
        return fold(dotted, out);
    }
    // No ASCII character combines with what precedes it, so the text can be cut before any of them.
    let mut rest = text;
    while !rest.is_ascii() {
        let start = rest.bytes().take_while(u8::is_ascii).count();
        let end = start + rest[start..].bytes().take_while(|byte| !byte.is_ascii()).count();
        let (plain, other) = rest[..end].split_at(start.saturating_sub(1));
        out.push_str(plain);
        fold(other.chars(), out);
        rest = &rest[end..];
    }
    out.push_str(rest);
    out.make_ascii_lowercase();
}

fn fold(text: impl Iterator<Item = char>, out: &mut String) {
    let folded = text.filter(|&c| !is_invisible(c)).nfkd().default_case_fold().nfkc();
    // Stop lists and stemmers know only the typewriter's apostrophe.
    out.extend(folded.map(|c| if c == '’' { '\'' } else { c }));
}

/// The soft hyphen, zero-width characters, marks of direction and variation selectors.
fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
        | '\u{e0100}'..='\u{e01ef}')
}

/// `text` with one space for each run of white space, and none at either end.
pub(crate) fn collapse(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for piece in text.split_whitespace() {
        out.push_str(piece);
        out.push(' ');
    }
    out.pop();
    out
}
