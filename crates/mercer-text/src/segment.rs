//! Splits normalised text into words, by Unicode Standard Annex 29.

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
        /// The longest n-gram that it ends. Ideographs say more than letters, so theirs are shorter.
        longest: usize,
        /// Whether it directly follows another such letter.
        joined: bool,
    },
}

/// Visits the words of `text` in order. Each starts with a letter or digit, and has no white space.
pub(crate) fn segment(text: &str, mut visit: impl FnMut(&str, Kind)) {
    if text.is_ascii() {
        return ascii(text, &mut visit);
    }
    for piece in text.split_ascii_whitespace() {
        if piece.is_ascii() { ascii(piece, &mut visit) } else { unicode(piece, &mut visit) }
    }
}

/// What [`unicode`] does, for the few rules that ASCII can meet.
fn ascii(text: &str, visit: &mut impl FnMut(&str, Kind)) {
    let bytes = text.as_bytes();
    let is_word = |byte: u8| byte.is_ascii_alphanumeric();
    let mut at = 0;
    while let Some(gap) = bytes[at..].iter().position(|&byte| is_word(byte)) {
        let start = at + gap;
        at = start;
        loop {
            at += bytes[at..].iter().take_while(|&&byte| is_word(byte) || byte == b'_').count();
            match bytes[at - 1..] {
                // Rules WB6 and WB7 keep `don't` whole, and WB11 and WB12 `1,000.5`.
                [b'a'..=b'z', b'.' | b'\'' | b':', b'a'..=b'z', ..]
                | [b'0'..=b'9', b'.' | b'\'' | b',' | b';', b'0'..=b'9', ..] => at += 1,
                _ => break,
            }
        }
        visit(tidy(&text[start..at]), Kind::Word);
    }
}

fn unicode(text: &str, visit: &mut dyn FnMut(&str, Kind)) {
    let mut word_start = 0;
    let mut letters = text.char_indices().peekable();
    while let Some((start, letter)) = letters.next() {
        let Some(longest) = unspaced(letter) else { continue };
        while letters.next_if(|&(_, c)| is_combining_mark(c)).is_some() {}
        let end = letters.peek().map_or(text.len(), |&(at, _)| at);
        let joined = start == word_start && start > 0;
        spaced(&text[word_start..start], visit);
        visit(tidy(&text[start..end]), Kind::Unspaced { longest, joined });
        word_start = end;
    }
    spaced(&text[word_start..], visit);
}

fn spaced(text: &str, visit: &mut dyn FnMut(&str, Kind)) {
    for piece in text.split_word_bounds() {
        // Underscores join words, and marks cling even to punctuation.
        let word = piece.trim_start_matches(|c: char| !c.is_alphanumeric() || is_combining_mark(c));
        if !word.is_empty() {
            visit(tidy(word), Kind::Word);
        }
    }
}

#[inline]
fn tidy(mut word: &str) -> &str {
    if word.len() > MAX_WORD {
        word = word.char_indices().nth(MAX_WORD).map_or(word, |(end, _)| &word[..end]);
    }
    if word.as_bytes().ends_with(b"_") { word.trim_end_matches('_') } else { word }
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
    (c.is_alphabetic() && !is_combining_mark(c)).then_some(longest)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn agree(text: &str) {
        let (mut fast, mut general) = (Vec::new(), Vec::new());
        segment(text, |word, kind| fast.push((word.to_owned(), kind)));
        unicode(text, &mut |word, kind| general.push((word.to_owned(), kind)));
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
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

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
