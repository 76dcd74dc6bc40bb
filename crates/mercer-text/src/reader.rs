//! Counts the spellings in one document after another. A spelling is a term before stemming.

use crate::analysis::Analysis;
use crate::normalize::{collapse, normalize};
use crate::segment::{Kind, segment, signs};
use crate::strings::Interner;
use crate::{Ngrams, Recipe};

/// What stands before a document's first word, and after its last, in the rich recipe's n-grams.
const ENDS: [&str; 2] = ["<s>", "</s>"];
/// A piece of text with more bytes than this is not likely to come again.
const SHORT: usize = 32;

/// How often a document holds a spelling.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub spelling: u32,
    pub count: u32,
}

/// One thread's state, which grows with the distinct spellings and not with the tokens.
pub(crate) struct Reader<'a> {
    analysis: &'a Analysis,
    /// The stop words are the first spellings, so a word's number tells whether it is one.
    stop_words: u32,
    counter: SpellingCounter,
    text: String,
    /// The short pieces between spaces that have been met, and the runs of characters of each.
    pieces: (Interner, Vec<Box<[u32]>>),
}

#[derive(Default)]
struct SpellingCounter {
    spellings: Interner,
    /// For each spelling, its count in this document.
    counts: Vec<u32>,
    /// The spellings whose count is not zero.
    seen: Vec<u32>,
    name: String,
}

impl<'a> Reader<'a> {
    pub fn new(analysis: &'a Analysis, stop_words: Interner) -> Self {
        let count = stop_words.strings.len() as u32;
        let counter = SpellingCounter { spellings: stop_words, ..SpellingCounter::default() };
        Self {
            analysis,
            stop_words: count,
            counter,
            text: String::new(),
            pieces: Default::default(),
        }
    }

    pub fn read(&mut self, document: &str) -> Vec<Entry> {
        normalize(document, self.analysis.language, &mut self.text);
        if !self.analysis.word_ngrams.lengths().is_empty() {
            self.words();
        }
        match (self.analysis.char_ngrams, self.analysis.recipe) {
            (Ngrams::NONE, _) => {}
            (lengths, Recipe::Plain) => {
                self.counter.runs(&collapse(&self.text), lengths, |counter, id| counter.add(id));
            }
            (lengths, Recipe::Rich) => self.runs_within_words(lengths),
        }
        let SpellingCounter { counts, seen, .. } = &mut self.counter;
        let take = |id| Entry { spelling: id, count: std::mem::take(&mut counts[id as usize]) };
        seen.drain(..).map(take).collect()
    }

    /// All that was read, numbered as in the entries. It holds each word of each word n-gram.
    pub fn into_spellings(self) -> Interner {
        self.counter.spellings
    }

    fn words(&mut self) {
        let Self { analysis, stop_words, counter, text, .. } = self;
        let (lengths, is_rich) = (analysis.word_ngrams.lengths(), analysis.recipe == Recipe::Rich);
        let (mut words, mut letters, mut shape) = (Vec::new(), Vec::new(), String::new());
        let follow = |counter: &mut SpellingCounter, words: &mut Vec<u32>, id| {
            if lengths.end > 2 {
                slide(words, id, lengths.end - 1);
                counter.add_endings(words, lengths.start.max(2), " ");
            }
        };
        let count = |counter: &mut SpellingCounter, words: &mut Vec<u32>, word: &str| {
            let id = counter.spellings.intern(word);
            if id >= *stop_words {
                if lengths.start == 1 {
                    counter.add(id);
                }
                follow(counter, words, id);
            }
        };
        let count_signs = |counter: &mut SpellingCounter, words: &mut Vec<u32>, gap: &str| {
            if is_rich && gap != " " {
                signs(gap).for_each(|sign| count(counter, words, sign.encode_utf8(&mut [0; 4])));
            }
        };
        let ends = is_rich.then(|| ENDS.map(|end| counter.spellings.intern(end)));
        words.extend(ends.map(|[start, _]| start));
        let mut done = 0;
        segment(text, |word, kind| {
            count_signs(counter, &mut words, &text[done..word.start]);
            done = word.end;
            match kind {
                Kind::Word => {
                    let (elided, rest) = analysis.split_elision(&text[word]);
                    for word in elided.into_iter().chain(analysis.spelling(rest, &mut shape)) {
                        count(counter, &mut words, word);
                    }
                }
                Kind::Unspaced { longest, joined } => {
                    words.clear();
                    if !joined {
                        letters.clear();
                    }
                    let id = counter.spellings.intern(&text[word]);
                    counter.add(id);
                    slide(&mut letters, id, longest);
                    counter.add_endings(&letters, 2, "");
                }
            }
        });
        count_signs(counter, &mut words, &text[done..]);
        if let Some([_, end]) = ends.filter(|&[start, _]| words != [start]) {
            follow(counter, &mut words, end);
        }
    }

    /// Most pieces have come before, and their runs need not be looked up again.
    fn runs_within_words(&mut self, lengths: Ngrams) {
        let Self { counter, text, pieces: (pieces, runs), .. } = self;
        for piece in text.split_whitespace() {
            let padded = || [" ", piece, " "].concat();
            if piece.len() > SHORT {
                counter.runs(&padded(), lengths, |counter, id| counter.add(id));
                continue;
            }
            let place = pieces.intern(piece) as usize;
            if place == runs.len() {
                let mut ids = Vec::new();
                counter.runs(&padded(), lengths, |_, id| ids.push(id));
                runs.push(ids.into());
            }
            runs[place].iter().for_each(|&id| counter.add(id));
        }
    }
}

impl SpellingCounter {
    #[inline]
    fn add(&mut self, id: u32) {
        if id as usize >= self.counts.len() {
            self.counts.resize(self.spellings.strings.len(), 0);
        }
        let count = &mut self.counts[id as usize];
        if *count == 0 {
            self.seen.push(id);
        }
        *count = count.saturating_add(1);
    }

    /// Shows `visit` the number of each run of characters in `text`.
    fn runs(&mut self, text: &str, lengths: Ngrams, mut visit: impl FnMut(&mut Self, u32)) {
        let lengths = lengths.lengths();
        for (start, _) in text.char_indices() {
            self.name.clear();
            self.name.push('[');
            for (length, c) in (1..lengths.end).zip(text[start..].chars()) {
                self.name.push(c);
                if length >= lengths.start {
                    self.name.push(']');
                    let id = self.spellings.intern(&self.name);
                    visit(self, id);
                    self.name.pop();
                }
            }
        }
    }

    /// Adds the n-grams that end `window`, from `shortest` items up.
    fn add_endings(&mut self, window: &[u32], shortest: usize, separator: &str) {
        for length in shortest..=window.len() {
            self.name.clear();
            for &id in &window[window.len() - length..] {
                self.name.push_str(self.spellings.strings.get(id as usize));
                self.name.push_str(separator);
            }
            self.name.truncate(self.name.len() - separator.len());
            let id = self.spellings.intern(&self.name);
            self.add(id);
        }
    }
}

/// Appends `id`, and keeps the last `width` items.
fn slide(window: &mut Vec<u32>, id: u32, width: usize) {
    window.push(id);
    window.drain(..window.len().saturating_sub(width));
}
