//! Sequences from FASTA, FASTQ and plain lists.

use std::fmt::Write;

use mercer_gram::setting::{ALPHABET, FORMAT};

use crate::error::quote;
use crate::lines::Lines;
use crate::{Error, Format, Input, MAX_LENGTH, Result};

/// One sequence. Reading into the same record again reuses its memory.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Record {
    header: String,
    id_length: usize,
    sequence: Vec<u8>,
    line: u64,
}

impl Record {
    /// A record that was made from something on this line of a file, or on none if it is 0.
    pub fn new(header: &str, sequence: Vec<u8>, line: u64) -> Self {
        let mut record = Self::default();
        record.begin(header, line, line);
        Self { sequence, ..record }
    }

    /// The header's first word. A record without one is named by its place in the file, from 1.
    pub fn id(&self) -> &str {
        &self.header[..self.id_length]
    }

    /// All that follows the id, trimmed. It may be empty.
    pub fn description(&self) -> &str {
        self.header[self.id_length..].trim_start()
    }

    /// The id and the description, as typed.
    pub fn header(&self) -> &str {
        &self.header
    }

    /// Letters, gaps and `*` as typed, without spaces or position numbers. It may be empty.
    pub fn sequence(&self) -> &[u8] {
        &self.sequence
    }

    /// The line on which the record begins, from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    fn begin(&mut self, header: &str, place: u64, line: u64) {
        self.header.clear();
        self.header.push_str(header.trim());
        if self.header.is_empty() {
            // Writing to a string cannot fail.
            let _ = write!(self.header, "{place}");
        }
        self.id_length = self.header.find(char::is_whitespace).unwrap_or(self.header.len());
        self.sequence.clear();
        self.line = line;
    }
}

/// A streaming reader of sequences.
///
/// A sequence holds ASCII letters, the gaps `-` and `.`, and `*`, `?` and `~`. Any other character
/// is far more often a sign of a damaged file than a letter, so it is an error unless
/// [`with_letters`](Self::with_letters) admits it.
#[derive(Debug)]
pub struct Reader {
    lines: Lines,
    format: Format,
    is_letter: [bool; 256],
    /// Where the next FASTA header starts in the current line, once its `>` has been met.
    next_header: Option<usize>,
    records: u64,
}

impl Reader {
    /// Fails if the input is not FASTA, FASTQ or a list of sequences.
    pub fn new(input: Input) -> Result<Self> {
        let format = input.format()?.unwrap_or(Format::Fasta);
        if !matches!(format, Format::Fasta | Format::Fastq | Format::List) {
            let message = format!(
                "expected sequences, but the format is {format}; give FASTA, FASTQ or one \
                 sequence a line, or name the format with {FORMAT}"
            );
            return Err(Error::in_file(input.name(), message));
        }
        let is_letter = std::array::from_fn(|byte| is_letter(byte as u8));
        Ok(Self { lines: input.into_lines(), format, is_letter, next_header: None, records: 0 })
    }

    /// Admits the printable ASCII characters of a user's alphabet. Digits or a `;` among them are
    /// then letters, not position numbers or the start of a comment.
    #[must_use]
    pub fn with_letters(mut self, letters: &[u8]) -> Self {
        for &letter in letters.iter().filter(|letter| letter.is_ascii_graphic()) {
            self.is_letter[usize::from(letter)] = true;
        }
        self
    }

    /// The name that errors give the file.
    pub fn name(&self) -> &str {
        self.lines.name()
    }

    /// The format being read.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Reads the next sequence into `record`. False at the end of the file.
    pub fn read(&mut self, record: &mut Record) -> Result<bool> {
        let found = match self.format {
            Format::Fastq => self.read_fastq(record),
            Format::List => self.read_list(record),
            _ => self.read_fasta(record),
        }?;
        self.records += u64::from(found);
        Ok(found)
    }

    fn read_fasta(&mut self, record: &mut Record) -> Result<bool> {
        let start = match self.next_header.take() {
            Some(start) => start,
            None if self.advance_to_record()? => self.header_start('>')?,
            None => return Ok(false),
        };
        record.begin(&self.lines.line()[start..], self.records + 1, self.lines.number());
        while self.next_header.is_none() && self.lines.advance()? {
            let line = self.lines.line();
            self.next_header = if line.starts_with('>') {
                Some(1)
            } else if self.all_letters(line) {
                self.append(record, line)?;
                None
            } else {
                self.append_untidy(record, line)?
            };
        }
        Ok(true)
    }

    /// Takes the letters from among spaces, position numbers and comments. Returns where a header
    /// starts, which in mid-line happens when files were joined without a final newline.
    fn append_untidy(&self, record: &mut Record, line: &str) -> Result<Option<usize>> {
        let is_mark = |&(at, mark): &(usize, &str)| {
            !self.all_letters(mark) && (mark != "#" || line[..at].trim().is_empty())
        };
        let mark = line.match_indices(['>', ';', '#']).find(is_mark);
        let letters = &line[..mark.map_or(line.len(), |(at, _)| at)];
        let is_number = |word: &str| {
            word.bytes().all(|byte| byte.is_ascii_digit() && !self.is_letter[usize::from(byte)])
        };
        for word in letters.split(|c: char| c.is_whitespace() || c == '\u{feff}') {
            if self.all_letters(word) {
                self.append(record, word)?;
            } else if !is_number(word) {
                return Err(self.stray(word, "if this line is a header, begin it with `>`"));
            }
        }
        Ok(mark.and_then(|(at, mark)| (mark == ">").then_some(at + 1)))
    }

    fn read_fastq(&mut self, record: &mut Record) -> Result<bool> {
        if !self.advance_to_record()? {
            return Ok(false);
        }
        let start = self.header_start('@')?;
        record.begin(&self.lines.line()[start..], self.records + 1, self.lines.number());
        loop {
            self.advance_within(record)?;
            let line = self.lines.line().trim();
            if line.starts_with('+') {
                break;
            } else if !self.all_letters(line) {
                return Err(self.stray(line, "a FASTQ sequence ends at a line that begins `+`"));
            }
            self.append(record, line)?;
        }
        // Qualities may be wrapped and may begin with `@`: only their count shows where they end.
        let mut qualities = 0;
        while qualities < record.sequence.len() {
            self.advance_within(record)?;
            qualities += self.lines.line().trim().len();
        }
        if qualities > record.sequence.len() {
            let message = format!(
                "{} does not have one quality for each of its {} letters; mend or remove the \
                 record, and if files were joined, put a newline between them",
                quote(record.id()),
                record.sequence.len()
            );
            return Err(Error::at_line(self.name(), record.line, message));
        }
        Ok(true)
    }

    fn read_list(&mut self, record: &mut Record) -> Result<bool> {
        while self.advance_to_record()? {
            let line = self.lines.line().trim();
            if self.records == 0 && is_heading(line) {
                continue;
            }
            // Dropping spaces and digits here would read an id or a label as sequence.
            if !self.all_letters(line) {
                let advice = format!(
                    "a list holds one sequence a line and nothing else, so put ids and labels in \
                     FASTA headers, or give {} for documents",
                    FORMAT.to("lines")
                );
                return Err(self.stray(line, &advice));
            }
            record.begin("", self.records + 1, self.lines.number());
            self.append(record, line)?;
            return Ok(true);
        }
        Ok(false)
    }

    /// Moves past blank lines and comments. False at the end of the file.
    fn advance_to_record(&mut self) -> Result<bool> {
        self.lines.advance_to(|line| match line.trim_start().bytes().next() {
            Some(first @ (b';' | b'#')) => self.is_letter[usize::from(first)],
            first => first.is_some(),
        })
    }

    fn advance_within(&mut self, record: &Record) -> Result<()> {
        if self.lines.advance()? {
            return Ok(());
        }
        Err(self.lines.error(format!(
            "the file ends inside the record {}; copy it again, or remove that record",
            quote(record.id())
        )))
    }

    fn header_start(&self, mark: char) -> Result<usize> {
        let line = self.lines.line();
        match line.trim_start().strip_prefix(mark) {
            Some(header) => Ok(line.len() - header.len()),
            None => Err(self.lines.error(format!(
                "expected a header that begins with `{mark}`, not {}; add the header, or remove \
                 the line",
                quote(line)
            ))),
        }
    }

    fn all_letters(&self, text: &str) -> bool {
        // The first test has no branch and no look-up, so it is vectorised.
        text.bytes().fold(true, |all, byte| all & byte.is_ascii_alphabetic())
            || text.bytes().all(|byte| self.is_letter[usize::from(byte)])
    }

    fn append(&self, record: &mut Record, letters: &str) -> Result<()> {
        if record.sequence.len() + letters.len() > MAX_LENGTH {
            return Err(self.lines.error(format!(
                "{} is longer than the limit of {MAX_LENGTH} letters; split it",
                quote(record.id())
            )));
        }
        record.sequence.extend_from_slice(letters.as_bytes());
        Ok(())
    }

    /// The error for the first character of `text` that is no letter.
    fn stray(&self, text: &str, advice: &str) -> Error {
        let at = text.bytes().position(|byte| !self.is_letter[usize::from(byte)]).unwrap_or(0);
        let stray: String = text[at..].chars().take(1).collect();
        self.lines.error(format!(
            "{} in {} is not a sequence letter; {advice}; other letters need {ALPHABET}",
            quote(&stray),
            quote(self.lines.line())
        ))
    }
}

/// Whether any sequence may hold this character, whatever its alphabet.
#[doc(hidden)]
pub fn is_letter(byte: u8) -> bool {
    matches!(byte, b'A'..=b'Z' | b'a'..=b'z' | b'-' | b'.' | b'*' | b'?' | b'~')
}

/// Whether a line names a list's column. In capitals, most of these names could be peptides.
fn is_heading(line: &str) -> bool {
    const NAMES: [&str; 8] =
        ["seq", "peptide", "protein", "epitope", "kmer", "oligo", "dna", "rna"];
    let word = line.strip_suffix(['s', 'S']).unwrap_or(line);
    let is = |name: &str| word.eq_ignore_ascii_case(name);
    is("sequence") || (NAMES.into_iter().any(is) && line.bytes().any(|c| c.is_ascii_lowercase()))
}
