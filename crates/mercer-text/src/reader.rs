//! Counts the spellings in one document after another. A spelling is a term before stemming.

use crate::analysis::Analysis;
use crate::normalize::{collapse, normalize};
use crate::segment::{Kind, segment};
use crate::strings::Interner;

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
        Self { analysis, stop_words: count, counter, text: String::new() }
    }

    pub fn read(&mut self, document: &str) -> Vec<Entry> {
        normalize(document, self.analysis.language, &mut self.text);
        if !self.analysis.word_ngrams.lengths().is_empty() {
            self.words();
        }
        if !self.analysis.char_ngrams.lengths().is_empty() {
            self.characters();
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
        let Self { analysis, stop_words, counter, text } = self;
        let lengths = analysis.word_ngrams.lengths();
        let (mut words, mut letters, mut shape) = (Vec::new(), Vec::new(), String::new());
        segment(text, |word, kind| match kind {
            Kind::Word => {
                let (elided, rest) = analysis.split_elision(&text[word]);
                for word in elided.into_iter().chain(analysis.spelling(rest, &mut shape)) {
                    let id = counter.spellings.intern(word);
                    if id < *stop_words {
                        continue;
                    }
                    if lengths.start == 1 {
                        counter.add(id);
                    }
                    if lengths.end > 2 {
                        slide(&mut words, id, lengths.end - 1);
                        counter.add_endings(&words, lengths.start.max(2), " ");
                    }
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
        });
    }

    fn characters(&mut self) {
        let lengths = self.analysis.char_ngrams.lengths();
        let (text, counter) = (collapse(&self.text), &mut self.counter);
        for (start, _) in text.char_indices() {
            counter.name.clear();
            counter.name.push('[');
            for (length, c) in (1..lengths.end).zip(text[start..].chars()) {
                counter.name.push(c);
                if length >= lengths.start {
                    counter.name.push(']');
                    counter.add_name();
                    counter.name.pop();
                }
            }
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

    fn add_name(&mut self) {
        let id = self.spellings.intern(&self.name);
        self.add(id);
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
            self.add_name();
        }
    }
}

/// Appends `id`, and keeps the last `width` items.
fn slide(window: &mut Vec<u32>, id: u32, width: usize) {
    window.push(id);
    window.drain(..window.len().saturating_sub(width));
}
