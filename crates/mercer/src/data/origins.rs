//! Where each record came from, for messages and output.

use std::fmt::{Display, Write};
use std::ops::{Index, Range};

use crate::source::Layout;
use crate::words::excerpt;

/// Many short strings in one allocation.
#[derive(Clone, Debug, Default)]
pub(crate) struct Texts {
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
    pub fn truncate(&mut self, count: usize) {
        self.ends.truncate(count);
        self.text.truncate(self.ends.last().copied().unwrap_or(0));
    }

    pub fn len(&self) -> usize {
        self.ends.len()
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

#[derive(Clone, Debug, Default)]
pub(crate) struct Origins {
    pub ids: Texts,
    /// The line on which each record starts, or 0 if it has none.
    pub lines: Vec<u64>,
    /// Each file's name, and the records that came from it.
    pub files: Vec<(String, Range<usize>)>,
    /// The columns that were read from the first file.
    pub layout: Layout,
    /// Each record's group and its fold, or none at all.
    pub groups: Texts,
    pub folds: Texts,
    /// What [`places`](Self::places) gives, once records have been left out.
    pub chosen: Option<(usize, Vec<usize>)>,
}

impl Origins {
    pub fn numbered(count: usize) -> Self {
        let mut ids = Texts::default();
        (1..=count).for_each(|number| ids.push_display(number));
        Self { ids, lines: vec![0; count], ..Self::default() }
    }

    /// Such as `` `seq7` (a.fa, line 13) ``.
    pub fn describe(&self, index: usize) -> String {
        let id = excerpt(&self.ids[index]);
        let file = self.files.iter().find(|(_, records)| records.contains(&index));
        match (file, self.lines[index]) {
            (None, _) => format!("`{id}`"),
            (Some((file, _)), 0) => format!("`{id}` ({file})"),
            (Some((file, _)), line) => format!("`{id}` ({file}, line {line})"),
        }
    }

    /// The records of each file, or all as one part if they came from memory.
    pub fn parts(&self) -> Vec<(&str, Range<usize>)> {
        if self.files.is_empty() {
            return vec![("the input", 0..self.ids.len())];
        }
        self.files.iter().map(|(name, records)| (name.as_str(), records.clone())).collect()
    }
}
