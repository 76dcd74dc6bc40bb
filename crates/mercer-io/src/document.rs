//! Documents in plain text: a whole file, or one a line.
//!
//! ```
//! use mercer_io::{Input, document};
//!
//! let input = Input::new("news", &b"__label__grain __label__ship Wheat sails\n"[..])?;
//! let (mut reader, mut record) = (document::Reader::labelled(input), document::Record::default());
//! assert!(reader.read(&mut record)?);
//! assert_eq!(record.text(), "Wheat sails");
//! assert_eq!(record.labels(), ["grain", "ship"]);
//! # Ok::<(), mercer_io::Error>(())
//! ```

use std::collections::HashSet;

use crate::lines::{Lines, not_text};
use crate::{Error, Format, Input, MAX_LENGTH, Result};

pub(crate) const LABEL_MARK: &str = "__label__";

/// Reads a whole file as one document, with `\n` between its lines and no space at either end.
pub fn read(input: Input) -> Result<String> {
    let input = input.with_format(Format::Text);
    if input.is_binary() {
        input.refuse_foreign()?;
        return Err(Error::in_file(input.name(), not_text()));
    }
    let mut lines = input.into_lines();
    let mut text = String::new();
    while lines.advance()? {
        let line = if text.is_empty() { lines.line().trim_start() } else { lines.line() };
        if text.len() + line.len() > MAX_LENGTH {
            return Err(lines.error("the document is over the limit of 1 GiB; split it"));
        }
        text.push_str(line);
        if !text.is_empty() {
            text.push('\n');
        }
    }
    text.truncate(text.trim_end().len());
    Ok(text)
}

/// The document on one line. Reading into the same record again reuses its memory.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Record {
    text: String,
    labels: Vec<String>,
    line: u64,
}

impl Record {
    /// The line without its labels. It may be empty.
    pub fn text(&self) -> &str {
        self.text.trim()
    }

    /// The labels, without `__label__`.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// The line, from 1.
    pub fn line(&self) -> u64 {
        self.line
    }
}

/// A streaming reader of one document a line. Blank lines are skipped.
#[derive(Debug)]
pub struct Reader {
    lines: Lines,
    labelled: bool,
    /// Whether a comma parts the labels from the text, as in `__label__spam,Win a prize`.
    has_commas: bool,
}

impl Reader {
    /// Takes each line as it is.
    pub fn new(input: Input) -> Self {
        Self { lines: input.into_lines(), labelled: false, has_commas: false }
    }

    /// Takes words that begin with `__label__` for labels wherever they stand, as fastText does. A
    /// comma after a label is no part of it.
    pub fn labelled(input: Input) -> Self {
        Self { labelled: true, has_commas: has_commas(&input.head_text()), ..Self::new(input) }
    }

    /// Reads the next document into `record`. False at the end of the file.
    pub fn read(&mut self, record: &mut Record) -> Result<bool> {
        if !self.lines.advance_to_text()? {
            return Ok(false);
        }
        record.text.clear();
        record.labels.clear();
        record.line = self.lines.number();
        let mut rest = self.lines.line();
        while self.labelled
            && let Some((before, after)) = rest.split_once(LABEL_MARK)
        {
            record.text.push_str(before);
            if record.text.ends_with(|c: char| !c.is_whitespace()) {
                record.text.push_str(LABEL_MARK);
                rest = after;
                continue;
            }
            let (label, after) = self.split_label(after);
            if label.is_empty() || label.contains(LABEL_MARK) {
                return Err(self.lines.error("write each label as `__label__NAME`, then a space"));
            }
            record.labels.push(label.to_owned());
            rest = after;
        }
        record.text.push_str(rest);
        Ok(true)
    }

    /// The label at the start of `text`, and what follows its end.
    fn split_label<'a>(&self, text: &'a str) -> (&'a str, &'a str) {
        let is_end = |c: char| c.is_whitespace() || (c == ',' && self.has_commas);
        let (word, after) = text.split_once(is_end).unwrap_or((text, ""));
        let (word, after) = match word.find(LABEL_MARK) {
            Some(at) if word[..at].ends_with([',', ';']) => text.split_at(at),
            _ => (word, after),
        };
        match after.trim_start().starts_with(LABEL_MARK) {
            true => (word.trim_end_matches([',', ';']), after),
            false => (word.trim_end_matches(','), after),
        }
    }
}

/// Whether each line's last label has a comma in it, and what follows varies as text does. A label
/// such as `Paris,France` has no such variety, and in `grain,ship` another label follows.
fn has_commas(head: &str) -> bool {
    // The last line may be cut short.
    let lines = head.rsplit_once(['\n', '\r']).map_or(head, |(whole, _)| whole).split(['\n', '\r']);
    let words = lines.filter_map(|line| line.rsplit_once(LABEL_MARK)?.1.split_whitespace().next());
    let pairs: Option<HashSet<_>> = words.map(|word| word.split_once(',')).collect();
    let Some(pairs) = pairs else { return false };
    let labels: HashSet<_> = pairs.iter().map(|(label, _)| label).collect();
    let texts = pairs.iter().filter(|(_, next)| !labels.contains(next));
    !labels.is_empty() && texts.count() >= 2 * labels.len()
}
