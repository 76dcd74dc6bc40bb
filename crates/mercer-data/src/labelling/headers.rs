//! Where the id ends in a sequence's header, and where the class begins.

use std::collections::HashMap;

use mercer_gram::Monitor;
use mercer_gram::setting::LABEL_PATTERN;
use mercer_io::sequence::Record;

use crate::messages::excerpt;
use crate::{Labels, Result, Texts};

/// Takes classes from headers.
#[derive(Default)]
pub(crate) struct Headers {
    /// Whether the file's headers are lineages with no id, as DADA2's are. Its first one tells.
    are_lineages: Option<bool>,
    count: usize,
    /// The places of those that hold only an id.
    bare: Vec<usize>,
    /// First words that have no digit, each with its count and a header that begins with it.
    words: HashMap<String, (usize, String)>,
}

/// More different first words than this are ids.
const MOST_WORDS: usize = 10_000;

impl Headers {
    pub fn begin_file(&mut self) {
        self.are_lineages = None;
    }

    /// All that follows the id, or the id if nothing follows. The name of a taxon may hold spaces, so
    /// a lineage is kept whole.
    pub fn class<'a>(&mut self, record: &'a Record) -> &'a str {
        let (header, id, rest) = (record.header(), record.id(), record.description());
        self.count += 1;
        let is_lineage = || {
            let has_ranks = matches!(id.as_bytes(), [b'a'..=b'z', b'_', b'_', ..]);
            let is_all_taxa = rest.is_empty()
                || header.matches(';').count() > 1
                || !(id.contains(char::is_numeric) || id.ends_with(';'));
            has_ranks || (id.contains(';') && !id.contains('=') && is_all_taxa)
        };
        if *self.are_lineages.get_or_insert_with(is_lineage) {
            return header;
        }
        // SINTAX has `id;tax=d:Bacteria,g:Bacillus;`.
        if let Some(start) = id.find(";tax=") {
            let text = &header[start + ";tax=".len()..];
            let (lineage, after) = text.split_once(';').unwrap_or((text, ""));
            if !after.contains(char::is_whitespace) {
                return lineage;
            }
        }
        if rest.is_empty() {
            self.bare.push(self.count - 1);
            return id;
        }
        if let Some((count, _)) = self.words.get_mut(id) {
            *count += 1;
        } else if self.words.len() < MOST_WORDS && !id.contains(char::is_numeric) {
            self.words.insert(id.to_owned(), (1, header.to_owned()));
        }
        rest
    }

    /// Among headers that name a class after the id, a bare id that is no other record's class has
    /// lost its label. These are the places of such ids among the classes.
    pub fn lone_ids(&self, labels: &Labels) -> Vec<usize> {
        let counts = labels.counts();
        let classes = self.bare.iter().flat_map(|&record| labels.of(record));
        let lone = Vec::from_iter(classes.copied().filter(|&class| counts[class] == 1));
        let described = self.count - self.bare.len();
        let are_ids =
            described >= self.bare.len() || (described > 1 && lone.len() == self.bare.len());
        if are_ids { lone } else { Vec::new() }
    }

    /// Warns if the first words recur as classes do, like the genus in `Bacillus subtilis`.
    pub fn warn_of_no_ids(&self, monitor: &dyn Monitor) -> Result<()> {
        let count: usize = self.words.values().map(|(count, _)| count).sum();
        let are_shared = self.words.len() > 1 && 3 * self.words.len() <= count;
        let example = self.words.values().max().filter(|_| are_shared && 2 * count > self.count);
        let Some((_, header)) = example else { return Ok(()) };
        Ok(monitor.warn(&format!(
            "the first word of a header such as `{}` is taken for its id, but many records share \
             it; if it is part of the class, give {}",
            excerpt(header),
            LABEL_PATTERN.to("(.*)")
        ))?)
    }
}

/// The first id, from the place `first` on, that different headers share. Each of `headers` is that of
/// one such record, or empty if it is just the id.
pub(crate) fn shared_id<'a>(ids: &'a Texts, first: usize, headers: &Texts) -> Option<&'a str> {
    let mut seen = HashMap::with_capacity(headers.len());
    let described = headers.iter().zip(first..).filter(|(header, _)| !header.is_empty());
    let mut pairs = described.map(|(header, record)| (&ids[record], header));
    pairs.find(|&(id, header)| *seen.entry(id).or_insert(header) != header).map(|(id, _)| id)
}
