//! Documents that have been read, with nothing fitted yet.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::analysis::{Analysis, is_word};
use crate::reader::{Entry, Reader};
use crate::strings::{Interner, Strings};
use crate::vectorizer::borrow;
use crate::{Error, Result, Vectorizer};

/// The bytes that a thread reads between two reports of progress, and the fewest that are worth
/// a thread.
const STRIDE: usize = 1 << 16;

type Progress<'a> = dyn Fn(f64) -> ControlFlow<()> + Sync + 'a;

/// How often each document holds each term, from [`Vectorizer::count`].
///
/// Nothing here is learnt from the documents, so held-out ones may be counted with the rest:
/// [`Counts::fit`] gives the pipeline that the training documents would give alone.
///
/// ```
/// use mercer_text::{Labels, Vectorizer};
///
/// let counts = Vectorizer::new().count(&["red wine", "white wine", "red rose"])?;
/// let pipeline = counts.fit(&[0, 1], Labels::None)?;
/// assert_eq!(pipeline.terms(), ["red", "white", "wine"]);
/// assert_eq!(pipeline.weigh(&counts)?.matrix().shape(), (3, 3));
/// # Ok::<(), mercer_text::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Counts {
    pub(crate) vectorizer: Vectorizer,
    /// In sorted order. Some, such as the stop words, are in no row.
    pub(crate) terms: Strings,
    /// Sorted by term, and then as strings.
    pub(crate) spellings: Strings,
    /// The term of each spelling.
    pub(crate) term_of: Vec<u32>,
    /// Each is sorted by spelling, so that the entries of a term are adjacent.
    pub(crate) rows: Vec<Vec<Entry>>,
    /// The same with the entries of each term as one, if any term has several spellings.
    pub(crate) merged: Option<Vec<Vec<Entry>>>,
}

/// What one thread has read: its own numbering of spellings, and rows with their places.
type Share = (Interner, Vec<(usize, Vec<Entry>)>);

impl Vectorizer {
    /// Reads the documents, and fits nothing.
    pub fn count(&self, documents: &[impl AsRef<str> + Sync]) -> Result<Counts> {
        self.count_with(documents, &|_| ControlFlow::Continue(()))
    }

    /// As [`Vectorizer::count`]. Between documents, and from any thread, `progress` hears the
    /// share that has been read; `Break` stops the work with [`Error::Cancelled`].
    pub fn count_with(
        &self,
        documents: &[impl AsRef<str> + Sync],
        progress: &(dyn Fn(f64) -> ControlFlow<()> + Sync),
    ) -> Result<Counts> {
        self.check()?;
        Counts::new(self, &borrow(documents), progress)
    }
}

impl Counts {
    fn new(given: &Vectorizer, documents: &[&str], progress: &Progress) -> Result<Self> {
        let vectorizer = Vectorizer { analysis: given.analysis.resolved(), ..given.clone() };
        let shares = read(&vectorizer.analysis, documents, progress)?;

        let (mut all, mut parts) = (Interner::default(), Vec::new());
        for (spellings, rows) in shares {
            let count = spellings.strings.len();
            let ids: Vec<u32> = if parts.is_empty() {
                all = spellings;
                (0..count as u32).collect()
            } else {
                spellings.strings.iter().map(|spelling| all.intern(spelling)).collect()
            };
            u32::try_from(count.max(all.strings.len())).map_err(|_| Error::TooManyTerms)?;
            parts.push((ids, rows));
        }

        let rows = vec![Vec::new(); documents.len()];
        let (terms, spellings, term_of) = Default::default();
        let mut counts = Self { vectorizer, terms, spellings, term_of, rows, merged: None };
        let ranks = counts.adopt(&all);
        for (ids, mut rows) in parts {
            rows.par_iter_mut().for_each(|(_, row)| {
                for entry in row.iter_mut() {
                    entry.spelling = ranks[ids[entry.spelling as usize] as usize];
                }
                row.sort_unstable_by_key(|entry| entry.spelling);
            });
            for (place, row) in rows {
                counts.rows[place] = row;
            }
        }
        if counts.terms.len() < counts.spellings.len() {
            counts.merged = Some(counts.rows.par_iter().map(|row| counts.merge(row)).collect());
        }
        Ok(counts)
    }

    fn merge(&self, row: &[Entry]) -> Vec<Entry> {
        let term = |entry: &Entry| self.term_of[entry.spelling as usize];
        let add = |entries: &[Entry]| Entry {
            spelling: term(&entries[0]),
            count: entries.iter().fold(0, |sum, entry| entry.count.saturating_add(sum)),
        };
        row.chunk_by(|a, b| term(a) == term(b)).map(add).collect()
    }

    /// The number of documents.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no documents.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// A document's terms in rising order, with their counts.
    #[inline]
    pub(crate) fn row(&self, row: usize) -> impl Iterator<Item = (usize, u64)> {
        let entries = self.merged.as_ref().unwrap_or(&self.rows)[row].iter();
        entries.map(|entry| (entry.spelling as usize, entry.count.into()))
    }

    /// Takes in the spellings and their terms, and returns the new place of each spelling. Sorting
    /// makes the result independent of which thread read which document.
    fn adopt(&mut self, all: &Interner) -> Vec<u32> {
        let stemmed = stem_all(&self.vectorizer.analysis, all);
        let terms = stemmed.as_ref().unwrap_or(&all.strings);
        let names = |id: u32| (terms.get(id as usize), all.strings.get(id as usize));
        let mut order: Vec<(u64, u32)> = terms.iter().map(prefix).zip(0..).collect();
        order.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| names(a.1).cmp(&names(b.1))));

        let (mut ranks, mut last) = (vec![0; order.len()], None);
        for (rank, (_, id)) in order.into_iter().enumerate() {
            let (term, spelling) = names(id);
            if last.replace(term) != Some(term) {
                self.terms.push(term);
            }
            self.spellings.push(spelling);
            self.term_of.push(self.terms.len() as u32 - 1);
            ranks[id as usize] = rank as u32;
        }
        ranks
    }
}

/// Each thread takes the next unread document until none is left.
fn read(analysis: &Analysis, documents: &[&str], progress: &Progress) -> Result<Vec<Share>> {
    let total: usize = documents.iter().map(|document| document.len()).sum();
    let threads = rayon::current_num_threads().min(documents.len()).min(total / STRIDE).max(1);
    let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let stop_words = analysis.stop_words();
    let share = |_| {
        let mut reader = Reader::new(analysis, stop_words.clone());
        let (mut rows, mut unreported) = (Vec::new(), 0);
        loop {
            let place = next.fetch_add(1, Relaxed);
            let Some(document) = documents.get(place) else { break };
            rows.push((place, reader.read(document)));
            unreported += document.len();
            if unreported >= STRIDE {
                let bytes = done.fetch_add(unreported, Relaxed) + unreported;
                unreported = 0;
                if progress(bytes as f64 / total as f64).is_break() {
                    next.store(documents.len(), Relaxed);
                    return Err(Error::Cancelled);
                }
            }
        }
        Ok((reader.into_spellings(), rows))
    };
    let shares = (0..threads).into_par_iter().map(share).collect::<Result<_>>()?;
    progress(1.0).continue_value().map(|()| shares).ok_or(Error::Cancelled)
}

/// The term of each spelling, unless each is its own. Every distinct word is stemmed once.
fn stem_all(analysis: &Analysis, all: &Interner) -> Option<Strings> {
    if !(analysis.stem && analysis.language.has_stemmer()) {
        return None;
    }
    let stem = |id| match all.strings.get(id) {
        word if is_word(word) => analysis.stem(word),
        other => Cow::Borrowed(other),
    };
    let stems: Vec<Cow<'_, str>> = (0..all.strings.len()).into_par_iter().map(stem).collect();
    let (mut terms, mut name) = (Strings::default(), String::new());
    for stem in &stems {
        if is_word(stem) || stem.starts_with('[') {
            terms.push(stem);
            continue;
        }
        name.clear();
        for word in stem.split(' ') {
            name.push_str(all.find(word).map_or(word, |id| &stems[id as usize]));
            name.push(' ');
        }
        terms.push(name.trim_end());
    }
    Some(terms)
}

/// The first eight bytes as a number, which settles most comparisons.
fn prefix(term: &str) -> u64 {
    let mut bytes = [0; 8];
    bytes.iter_mut().zip(term.bytes()).for_each(|(to, from)| *to = from);
    u64::from_be_bytes(bytes)
}
