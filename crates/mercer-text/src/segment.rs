//! Splits normalised text into words, by Unicode Standard Annex 29.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;

/// The most characters in a word: a longer one is cut to this length. With [`Ngrams::MAX`], this
/// limits the length of a term.
///
/// [`Ngrams::MAX`]: crate::Ngrams::MAX
pub const MAX_WORD: usize = 64;

/// What a piece of text is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Word,
    /// A letter of a script without spaces, with its marks.
    Unspaced {
        /// Its script's longest n-grams: shorter for ideographs, which say more than letters.
        longest: usize,
        /// Whether it directly follows another such letter.
        joined: bool,
    },
}

/// Visits the words of `text` in order, as ranges of bytes. Each starts with a letter or digit, and
/// has no white space and no NUL.
#[inline]
pub(crate) fn segment(text: &str, mut visit: impl FnMut(Range<usize>, Kind)) {
    let mut start = 0;
    while start < text.len() {
        // White space always ends a word, so only the pieces that are not ASCII go the slow way.
        let rest = &text.as_bytes()[start..];
        let plain = if rest.is_ascii() {
            rest.len()
        } else {
            let other = rest.iter().take_while(|byte| byte.is_ascii()).count();
            rest[..other].iter().rposition(u8::is_ascii_whitespace).map_or(0, |space| space + 1)
        };
        let piece = rest[plain..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
        ascii(text, start..start + plain, &mut visit);
        unicode(text, start + plain..start + plain + piece, &mut visit);
        start += plain + piece;
    }
}

/// What [`unicode`] does, for the few rules that ASCII can meet. Words are read off a mask of 64
/// bytes at a time, as a loop over the letters would mispredict a branch at the end of each.
#[inline]
fn ascii(text: &str, span: Range<usize>, visit: &mut impl FnMut(Range<usize>, Kind)) {
    let bytes = &text.as_bytes()[span.clone()];
    let mut open = None;
    for block in (0..=bytes.len()).step_by(64) {
        let inside = word_mask(bytes, block);
        let mut edges = inside ^ (inside << 1 | u64::from(open.is_some()));
        while edges != 0 {
            let at = span.start + block + edges.trailing_zeros() as usize;
            edges &= edges - 1;
            match open.take() {
                None => open = Some(at),
                Some(start) => {
                    let word = tidy(text, start..at);
                    if !word.is_empty() {
                        visit(word, Kind::Word);
                    }
                }
            }
        }
    }
}

/// Bit i tells whether there is a byte at `start + i` that is part of a word.
fn word_mask(bytes: &[u8], start: usize) -> u64 {
    let mut window = [0; 66];
    let near = &bytes[start.saturating_sub(1)..bytes.len().min(start + 65)];
    window[usize::from(start == 0)..][..near.len()].copy_from_slice(near);
    let mut inside = [0; 64];
    for (i, inside) in inside.iter_mut().enumerate() {
        let (before, byte, after) = (window[i], window[i + 1], window[i + 2]);
        let letter = |byte: u8| byte.wrapping_sub(b'a') < 26;
        let digit = |byte: u8| byte.wrapping_sub(b'0') < 10;
        // Rules WB6 and WB7 keep `don't` whole, and WB11 and WB12 `1,000.5`.
        let either = (byte == b'.') | (byte == b'\'');
        let in_word = letter(before) & letter(after) & (either | (byte == b':'));
        let in_number = digit(before) & digit(after) & (either | (byte == b',') | (byte == b';'));
        *inside = u8::from(letter(byte) | digit(byte) | (byte == b'_') | in_word | in_number);
    }
    // The product gathers the lowest bit of each byte into the highest byte.
    let pack =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    inside.as_chunks().0.iter().rfold(0, |mask, eight| mask << 8 | pack(eight))
}

fn unicode(text: &str, span: Range<usize>, visit: &mut dyn FnMut(Range<usize>, Kind)) {
    let mut done = span.start;
    let mut letters =
        text[span.clone()].char_indices().map(|(at, c)| (span.start + at, c)).peekable();
    while let Some((start, letter)) = letters.next() {
        let Some(longest) = unspaced(letter) else { continue };
        while letters.next_if(|&(_, c)| is_combining_mark(c)).is_some() {}
        let end = letters.peek().map_or(span.end, |&(at, _)| at);
        let joined = start == done && start > span.start;
        spaced(text, done..start, visit);
        visit(tidy(text, start..end), Kind::Unspaced { longest, joined });
        done = end;
    }
    spaced(text, done..span.end, visit);
}

fn spaced(text: &str, span: Range<usize>, visit: &mut dyn FnMut(Range<usize>, Kind)) {
    for (at, piece) in text[span.clone()].split_word_bound_indices() {
        // Marks cling even to punctuation.
        if let Some(first) = piece.find(|c: char| c.is_alphanumeric() && !is_combining_mark(c)) {
            let start = span.start + at;
            visit(tidy(text, start + first..start + piece.len()), Kind::Word);
        }
    }
}

/// Cuts a word to its greatest length, and takes underscores off its ends.
#[inline]
fn tidy(text: &str, word: Range<usize>) -> Range<usize> {
    let bytes = text.as_bytes();
    if word.len() <= MAX_WORD && bytes[word.start] != b'_' && bytes[word.end - 1] != b'_' {
        return word;
    }
    let rest = text[word.clone()].trim_start_matches('_');
    let cut = rest.char_indices().nth(MAX_WORD).map_or(rest, |(end, _)| &rest[..end]);
    let start = word.end - rest.len();
    start..start + cut.trim_end_matches('_').len()
}

/// Whether two letters of a script without spaces begin the term, not counting their marks.
pub(crate) fn has_unspaced_pair(term: &str) -> bool {
    let letters = term.chars().filter(|&c| c.is_ascii() || !is_combining_mark(c));
    letters.take_while(|&c| unspaced(c).is_some()).nth(1).is_some()
}

/// The punctuation, symbols and emoji in the text between two words. Those that begin the names of
/// other terms take their full-width forms, which no normalised text holds.
pub(crate) fn signs(gap: &str) -> impl Iterator<Item = char> {
    let is_blank = |c: char| c.is_whitespace() || c.is_control();
    let is_sign = move |&c: &char| !(is_blank(c) || c.is_alphanumeric() || is_combining_mark(c));
    gap.chars().filter(is_sign).map(|c| match c {
        '[' => '［',
        '#' => '＃',
        _ => c,
    })
}

/// For a letter of a script without spaces, the length of that script's longest n-grams.
fn unspaced(c: char) -> Option<usize> {
    let longest = match c {
        // The iteration mark and its neighbours, kana, Bopomofo, Han and Yi.
        '\u{3005}'..='\u{3007}'
        | '\u{3040}'..='\u{312f}'
        | '\u{31f0}'..='\u{31ff}'
        | '\u{3400}'..='\u{a48f}'
        | '\u{f900}'..='\u{faff}'
        | '\u{20000}'..='\u{3ffff}' => 2,
        // Thai and Lao, Myanmar, Khmer, Tai Le and New Tai Lue, Tai Tham, Tai Viet.
        '\u{e00}'..='\u{eff}'
        | '\u{1000}'..='\u{109f}'
        | '\u{1780}'..='\u{17ff}'
        | '\u{1950}'..='\u{19df}'
        | '\u{1a20}'..='\u{1aaf}'
        | '\u{aa60}'..='\u{aadf}' => 3,
        _ => return None,
    };
    // The tables of Unicode are slow, and these are nearly all the letters that occur.
    let is_usual = matches!(c, '\u{e01}'..='\u{e30}' | '\u{e32}' | '\u{e40}'..='\u{e46}' | '\u{4e00}'..='\u{9fff}');
    (is_usual || (!is_combining_mark(c) && c.is_alphabetic())).then_some(longest)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn agree(text: &str) {
        let (mut fast, mut general) = (Vec::new(), Vec::new());
        segment(text, |word, kind| fast.push((word, kind)));
        unicode(text, 0..text.len(), &mut |word, kind| general.push((word, kind)));
        assert_eq!(fast, general, "{text:?}");
    }

    /// No rule looks at more than three characters, and these are one of each class.
    #[test]
    fn ascii_equals_unicode_on_every_short_text() {
        let classes = b"a1_.':,\" \n";
        for n in 0..100_000 {
            let digits = format!("{n:05}");
            agree(
                &digits.bytes().map(|d| classes[usize::from(d - b'0')] as char).collect::<String>(),
            );
        }
        for c in (0..128u8).map(|byte| byte.to_ascii_lowercase() as char) {
            agree(&format!("a{c}a 1{c}1 a{c}1 {c}"));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn ascii_equals_unicode(
            plain in "([\\x00-@\\[-\\x7f]|[ab12_.,;:']{1,4}|x{60}){0,40}",
            mixed in "[ab1_.,' \n\u{301}\u{93e}éकא東カกั]{0,40}",
        ) {
            agree(&plain);
            agree(&mixed);
        }
    }
}
