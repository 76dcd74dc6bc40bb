//! A collection of sequences.

use std::ops::{Index, Range};

use mercer_gram::{Error, Result};
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Sequences as they were typed, in one buffer. A kernel's alphabet gives them meaning.
#[derive(Clone, Debug, Default, Eq)]
pub struct Sequences {
    letters: Vec<u8>,
    spans: Vec<Range<usize>>,
    /// The sum of the spans' lengths.
    total: usize,
}

impl Sequences {
    /// No sequences.
    pub fn new() -> Self {
        Self::default()
    }

    /// The windows of `width` letters that begin at `starts`, which count from 0.
    ///
    /// They share their letters. Where neighbours overlap, a string kernel's predictor also shares
    /// its work on them, which changes their scores only by rounding.
    pub fn windows(letters: &[u8], width: usize, starts: &[usize]) -> Result<Self> {
        let length = letters.len();
        let span = |&start: &usize| match start.saturating_add(width) {
            end if end <= length => Ok(start..end),
            end => Err(Error::Shape(format!("no window {start}..{end} in {length} letters"))),
        };
        let spans = starts.iter().map(span).collect::<Result<_>>()?;
        Ok(Self { letters: letters.into(), spans, total: width * starts.len() })
    }

    /// Adds a sequence.
    pub fn push(&mut self, sequence: &[u8]) {
        let start = self.letters.len();
        self.letters.extend_from_slice(sequence);
        self.spans.push(start..self.letters.len());
        self.total += sequence.len();
    }

    /// Makes room to grow to so many times the size, if that can be had. Room that is never used
    /// takes no memory, whereas growing later holds the letters twice.
    #[doc(hidden)]
    pub fn expect(&mut self, times: f64) {
        _ = self.letters.try_reserve_exact((self.letters.len() as f64 * (times - 1.0)) as usize);
    }

    /// The number of sequences.
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Whether there are no sequences.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// The sum of the sequences' lengths.
    pub fn total_letters(&self) -> usize {
        self.total
    }

    /// The sequence at `index`, if there is one.
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        (index < self.len()).then(|| &self[index])
    }

    /// The sequences, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        (0..self.len()).map(|i| &self[i])
    }

    /// A copy of the sequences at `indices`, such as a model's support vectors.
    pub fn select(&self, indices: &[usize]) -> Result<Self> {
        let missing = |i| Error::Shape(format!("no sequence {i} among {}", self.len()));
        indices.iter().map(|&i| self.get(i).ok_or_else(|| missing(i))).collect()
    }

    /// The buffer, and where each sequence lies in it, if there are fewer letters in the buffer than
    /// in the sequences.
    #[doc(hidden)]
    pub fn shared(&self) -> Option<(&[u8], &[Range<usize>])> {
        (self.letters.len() < self.total).then_some((&self.letters, &self.spans))
    }

    /// How often each byte occurs.
    pub(crate) fn histogram(&self) -> [u64; 256] {
        let count = |spans: &[Range<usize>]| {
            let mut counts = [0; 256];
            for letters in spans.iter().map(|span| &self.letters[span.clone()]) {
                letters.iter().for_each(|&letter| counts[usize::from(letter)] += 1);
            }
            counts
        };
        let add = |a: [u64; 256], b: [u64; 256]| std::array::from_fn(|i| a[i] + b[i]);
        self.spans.par_chunks(1 << 10).map(count).reduce(|| [0; 256], add)
    }
}

impl Index<usize> for Sequences {
    type Output = [u8];

    fn index(&self, index: usize) -> &[u8] {
        &self.letters[self.spans[index].clone()]
    }
}

impl PartialEq for Sequences {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<T: AsRef<[u8]>> Extend<T> for Sequences {
    fn extend<I: IntoIterator<Item = T>>(&mut self, sequences: I) {
        sequences.into_iter().for_each(|sequence| self.push(sequence.as_ref()));
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Sequences {
    fn from_iter<I: IntoIterator<Item = T>>(sequences: I) -> Self {
        let mut all = Self::new();
        all.extend(sequences);
        all
    }
}

/// A list of strings, in which each character stands for one byte.
impl Serialize for Sequences {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = |letters: &[u8]| String::from_iter(letters.iter().copied().map(char::from));
        serializer.collect_seq(self.iter().map(text))
    }
}

impl<'de> Deserialize<'de> for Sequences {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = |text: &String| text.chars().map(u8::try_from).collect::<Result<Vec<_>, _>>();
        let all: Result<_, _> = Vec::deserialize(deserializer)?.iter().map(bytes).collect();
        all.map_err(serde::de::Error::custom)
    }
}
