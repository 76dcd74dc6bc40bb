//! A collection of strings of numbers.

use std::ops::Index;

use mercer_gram::{Error, Result};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::Samples;

/// Strings of symbols. A symbol is any `u32`, and kernels ask only whether two are equal.
///
/// Collect it from `&str` for Unicode characters, as they stand, or from `Vec<u32>` or `&[u32]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Symbols {
    strings: Vec<Box<[u32]>>,
}

impl Symbols {
    /// No strings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a string, such as the numbers of a document's words.
    pub fn push(&mut self, symbols: impl IntoIterator<Item = u32>) {
        self.strings.push(symbols.into_iter().collect());
    }

    /// Adds a text, with a symbol for each Unicode character.
    pub fn push_str(&mut self, text: &str) {
        self.push(text.chars().map(u32::from));
    }

    /// The number of strings.
    pub fn len(&self) -> usize {
        self.strings.len()
    }

    /// Whether there are no strings.
    pub fn is_empty(&self) -> bool {
        self.strings.is_empty()
    }

    /// The number of different symbols in all the strings.
    pub fn distinct(&self) -> usize {
        self.iter().flatten().copied().collect::<FxHashSet<u32>>().len()
    }

    /// The strings, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        self.strings.iter().map(AsRef::as_ref)
    }

    /// A copy of the strings at `indices`, such as a model's support vectors.
    pub fn select(&self, indices: &[usize]) -> Result<Self> {
        let missing = |i| Error::Shape(format!("no string {i} among {}", self.len()));
        let string = |&i: &usize| self.strings.get(i).map(|s| &**s).ok_or_else(|| missing(i));
        indices.iter().map(string).collect()
    }
}

impl Index<usize> for Symbols {
    type Output = [u32];

    fn index(&self, index: usize) -> &[u32] {
        &self.strings[index]
    }
}

impl<'a> FromIterator<&'a str> for Symbols {
    fn from_iter<I: IntoIterator<Item = &'a str>>(texts: I) -> Self {
        texts.into_iter().map(|text| Vec::from_iter(text.chars().map(u32::from))).collect()
    }
}

impl<'a> FromIterator<&'a [u32]> for Symbols {
    fn from_iter<I: IntoIterator<Item = &'a [u32]>>(strings: I) -> Self {
        Self { strings: strings.into_iter().map(Into::into).collect() }
    }
}

impl FromIterator<Vec<u32>> for Symbols {
    fn from_iter<I: IntoIterator<Item = Vec<u32>>>(strings: I) -> Self {
        Self { strings: strings.into_iter().map(Into::into).collect() }
    }
}

impl Samples for Symbols {
    fn count(&self) -> usize {
        self.len()
    }
}
