//! The values that settings take. Each is parsed from the text that it displays.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::{Error, Result};

/// Which terms a document has, and how they are weighed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Recipe {
    /// `plain`: words, by tf × ln(N/df). Runs of characters reach from one word into the next.
    Plain,
    /// `rich`: words, pairs of words, and runs of 4 characters.
    ///
    /// - Punctuation and emoji are words, and word n-grams may start with `<s>` or end with `</s>`,
    ///   the ends of the document.
    /// - A run of characters stays within what white space sets apart, with a space on each side.
    /// - Of the terms that only one document holds, all but the words are dropped.
    /// - The idf is 1 + ln(N/df), and each of the three kinds of term gets a set share of the length.
    /// - Given labels, a term is multiplied by the root of the Kullback–Leibler divergence of its
    ///   documents' classes from those of all the documents.
    Rich,
}

/// What a term weighs, before idf, in a document that holds it n times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TermFrequency {
    /// `binary`: 1.
    Binary,
    /// `raw`: n.
    Raw,
    /// `log`: 1 + ln n.
    Log,
}

impl TermFrequency {
    pub(crate) fn weight(self, count: u64) -> f64 {
        match (self, count) {
            (Self::Binary, _) | (_, 1) => 1.0,
            (Self::Raw, _) => count as f64,
            (Self::Log, _) => 1.0 + (count as f64).ln(),
        }
    }
}

/// What becomes of a word with digits and no letter, such as `1987` or `3.5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Numbers {
    /// `keep`: it is a word like any other.
    Keep,
    /// `shape`: each digit becomes `#`, so that all years are one term, and all prices a few.
    Shape,
    /// `drop`: it is left out, like a stop word.
    Drop,
}

macro_rules! names {
    ($type:ty, $setting:literal, $($variant:ident $name:literal)*) => {
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self { $(Self::$variant => $name,)* })
            }
        }

        impl FromStr for $type {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                match text.trim().to_ascii_lowercase().as_str() {
                    $($name => Ok(Self::$variant),)*
                    _ => {
                        let expected = format!("one of {}", [$($name),*].join(", "));
                        Err(Error::setting($setting, text, expected))
                    }
                }
            }
        }
    };
}

names!(Recipe, "the recipe", Plain "plain" Rich "rich");
names!(TermFrequency, "the term frequency", Binary "binary" Raw "raw" Log "log");
names!(Numbers, "the treatment of numbers", Keep "keep" Shape "shape" Drop "drop");

/// The lengths of n-grams: `1-2` for single items and pairs, `3` for triples alone, or `none`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ngrams {
    start: usize,
    end: usize,
}

impl Ngrams {
    /// No n-grams of this kind.
    pub const NONE: Self = Self { start: 0, end: 0 };
    /// Single items.
    pub const SINGLE: Self = Self { start: 1, end: 2 };
    pub(crate) const UP_TO_PAIRS: Self = Self { start: 1, end: 3 };
    pub(crate) const FOUR: Self = Self { start: 4, end: 5 };
    /// The greatest length.
    pub const MAX: usize = 10;

    /// All lengths from `shortest` to `longest`, both included, between 1 and [`Ngrams::MAX`].
    pub fn new(shortest: usize, longest: usize) -> Result<Self> {
        if 1 <= shortest && shortest <= longest && longest <= Self::MAX {
            Ok(Self { start: shortest, end: longest + 1 })
        } else {
            Err(Self::refusal(&format!("{shortest}-{longest}")))
        }
    }

    /// The lengths, in rising order.
    pub fn lengths(self) -> Range<usize> {
        self.start..self.end
    }

    fn refusal(text: &str) -> Error {
        let expected = format!("a length from 1 to {}, a range such as 1-2, or none", Self::MAX);
        Error::setting("the length of n-grams", text, expected)
    }
}

impl fmt::Display for Ngrams {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lengths().len() {
            0 => f.write_str("none"),
            1 => write!(f, "{}", self.start),
            _ => write!(f, "{}-{}", self.start, self.end - 1),
        }
    }
}

impl FromStr for Ngrams {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.trim().eq_ignore_ascii_case("none") {
            return Ok(Self::NONE);
        }
        let (shortest, longest) = text.split_once(['-', ',']).unwrap_or((text, text));
        let length = |part: &str| part.trim().parse().ok();
        let lengths = length(shortest).zip(length(longest));
        lengths.and_then(|(a, b)| Self::new(a, b).ok()).ok_or_else(|| Self::refusal(text))
    }
}
