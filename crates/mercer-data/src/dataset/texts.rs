//! Many short strings in one allocation.

use std::fmt::{Display, Write};
use std::ops::Index;

#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Texts {
    text: String,
    ends: Vec<usize>,
}

impl Texts {
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }

    pub fn push_display(&mut self, value: impl Display) {
        write!(self.text, "{value}").expect("a string takes any text");
        self.ends.push(self.text.len());
    }

    /// Keeps the first so many.
    pub(crate) fn truncate(&mut self, count: usize) {
        self.ends.truncate(count);
        self.text.truncate(self.ends.last().copied().unwrap_or(0));
    }

    /// The texts at `places`. An empty list stays empty.
    pub(super) fn select(&self, places: &[usize]) -> Self {
        places.iter().filter(|&&place| place < self.len()).map(|&place| &self[place]).collect()
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| &self[index])
    }
}

impl Index<usize> for Texts {
    type Output = str;

    fn index(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[index]]
    }
}

impl<S: AsRef<str>> FromIterator<S> for Texts {
    fn from_iter<I: IntoIterator<Item = S>>(items: I) -> Self {
        let mut texts = Self::default();
        items.into_iter().for_each(|text| texts.push(text.as_ref()));
        texts
    }
}
