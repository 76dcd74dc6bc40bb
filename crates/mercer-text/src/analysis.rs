//! The settings that decide which terms a document holds, and what they do to one word.

use std::borrow::Cow;

use crate::normalize::normalize;
use crate::strings::Interner;
use crate::{Language, Ngrams, Numbers, Recipe};

/// All that must be known before a document is read.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Analysis {
    pub recipe: Recipe,
    pub language: Language,
    pub stem: bool,
    pub drop_stop_words: bool,
    /// A list in place of the language's.
    pub stop_list: Option<Vec<String>>,
    /// Whether an elided word that negates or asks is a word of its own.
    pub telling_elisions: bool,
    pub numbers: Numbers,
    pub word_ngrams: Ngrams,
    pub char_ngrams: Ngrams,
}

impl Analysis {
    /// The words that are dropped, as they were given.
    pub fn stop_list(&self) -> Vec<&str> {
        match &self.stop_list {
            _ if !self.drop_stop_words => Vec::new(),
            Some(words) => words.iter().map(String::as_str).collect(),
            None => self.language.stop_list().to_vec(),
        }
    }

    /// The same analysis, which no longer depends on the language's stop list.
    pub fn resolved(&self) -> Self {
        let stop_list = Some(self.stop_list().into_iter().map(String::from).collect());
        Self { stop_list, ..self.clone() }
    }

    /// The stop words, normalised as documents are. An entry that could be taken for an n-gram
    /// matches no word, and is left out.
    pub fn stop_words(&self) -> Interner {
        let (mut words, mut word) = (Interner::default(), String::new());
        for given in self.stop_list() {
            normalize(given.trim(), self.language, &mut word);
            if is_word(&word) {
                words.intern(&word);
            }
        }
        words
    }

    /// `word` as it is counted, written into `shape` if it is a number; `None` if that is dropped.
    #[inline]
    pub fn spelling<'a>(&self, word: &'a str, shape: &'a mut String) -> Option<&'a str> {
        if self.numbers == Numbers::Keep || word.chars().any(char::is_alphabetic) {
            return Some(word);
        }
        (self.numbers == Numbers::Shape).then(|| {
            shape.clear();
            shape.extend(word.chars().map(|c| if c.is_numeric() { '#' } else { c }));
            shape.as_str()
        })
    }

    /// Parts an elided word from the next, as Unicode keeps `l'économie` whole, which no stemmer or
    /// stop list knows. The elided word is given only if it negates or asks, and the stop list
    /// then decides on it.
    #[inline]
    pub fn split_elision<'a>(&self, word: &'a str) -> (Option<&'a str>, &'a str) {
        let (elided, telling) = match self.language {
            _ if !self.stem && !self.drop_stop_words => return (None, word),
            Language::French => ("c d j l m n s t qu jusqu lorsqu puisqu quoiqu", "n qu"),
            Language::Italian => ("c d l m s t v all dall dell nell sull coll un quell quest", ""),
            Language::Catalan => ("d l m n s t", ""),
            _ => return (None, word),
        };
        let has = |words: &str, word: &str| words.split_whitespace().any(|one| one == word);
        match word.split_once('\'') {
            Some((first, rest)) if !rest.is_empty() && has(elided, first) => {
                ((self.telling_elisions && has(telling, first)).then_some(first), rest)
            }
            _ => (None, word),
        }
    }

    /// The stem of a word, which is never empty.
    pub fn stem<'a>(&self, word: &'a str) -> Cow<'a, str> {
        let stem = self.language.stemmer().filter(|_| self.stem).map(|stemmer| stemmer.stem(word));
        stem.filter(|stem| !stem.is_empty()).unwrap_or(Cow::Borrowed(word))
    }
}

/// Whether a term is one word: neither an n-gram nor the shape of a number.
pub(crate) fn is_word(term: &str) -> bool {
    !term.starts_with(['[', '#']) && !term.bytes().any(|byte| byte == b' ')
}
