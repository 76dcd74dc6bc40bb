//! Tells the format of an input from its content.

use mercer_gram::setting::FORMAT;

use crate::error::quote;
use crate::lines::{is_comment, not_text};
use crate::{Error, Format, Input, Result, document, libsvm, number, table};

impl Input {
    /// The format that was set, or else that of the first 64 kB. `None` means that they hold only
    /// blank lines and comments; every reader takes such a file, and finds no records.
    pub fn format(&self) -> Result<Option<Format>> {
        self.refuse_foreign()?;
        match self.format {
            None if self.is_npy() => Ok(Some(Format::Matrix)),
            None if self.is_array() => Ok(Some(Format::Array)),
            None if self.is_zip() => Ok(Some(Format::Table)),
            None => self.text_format(),
            set => Ok(set),
        }
    }

    pub(crate) fn is_vcf(&self) -> bool {
        self.head_text().trim_start().trim_start_matches('"').starts_with("##fileformat=VCF")
    }

    /// Later lines count too: a first line may be a stray title, or a LIBSVM row with only a label.
    fn text_format(&self) -> Result<Option<Format>> {
        let (file, head) = (self.name(), self.head_text());
        let all = head.split('\n').flat_map(|line| line.split('\r')).map(str::trim);
        let counts = |line: &&str| !line.is_empty() && !line.starts_with(';') && !is_comment(line);
        let all = Vec::from_iter(all.filter(counts));
        let lines = || all.iter().copied();
        let Some(first) = lines().next() else { return Ok(None) };
        let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"');
        let is_numeric = |line: &str| {
            let mut cells = line.split(is_separator).filter(|cell| !cell.is_empty()).peekable();
            cells.peek().is_some() && cells.all(|cell| number::parse(cell).is_ok())
        };
        // Prose in a table has its `>` quotations, and times of day that look like features.
        let is_table = || {
            let is_bare = |line: &str| is_numeric(line) || is_row(line);
            !lines().all(is_bare)
                && 2 * lines().filter(|line| is_row(line)).count() < all.len()
                && table::Reader::new(self.preview()).is_ok_and(|table| table.is_regular())
        };
        let most =
            |test: &dyn Fn(&str) -> bool| 2 * lines().filter(|line| test(line)).count() > all.len();
        let is_mark = |word: &str| word.starts_with(document::LABEL_MARK);
        let is_marked = |line: &str| line.split_whitespace().any(is_mark);
        let format = if first.contains('\0') {
            return Err(Error::in_file(file, not_text()));
        } else if is_json(&head) || most(&is_json) {
            Format::JsonLines
        } else if is_mark(first) || (head.contains(document::LABEL_MARK) && most(&is_marked)) {
            Format::FastText
        } else if first.starts_with('>') {
            Format::Fasta
        } else if first.starts_with('@') && lines().any(|line| line.starts_with('+')) {
            Format::Fastq
        } else if is_table() {
            Format::Table
        } else if most(&is_prose) {
            return Err(unknown(file, first));
        } else if first.starts_with('@') {
            Format::Fastq
        } else if lines().any(|line| line.starts_with('>')) {
            Format::Fasta
        } else if lines().any(has_features) {
            Format::Libsvm
        } else if lines().any(is_numeric) {
            Format::Matrix
        } else if !first.contains(is_separator) {
            Format::List
        } else {
            return Err(unknown(file, first));
        };
        Ok(Some(format))
    }
}

fn unknown(file: &str, first: &str) -> Error {
    let message = format!(
        "cannot tell the format from {}; give FASTA, FASTQ, one sequence a line, LIBSVM rows, a \
         table or JSON lines, or name the format, as with {} for one document a line",
        quote(first),
        FORMAT.to("lines")
    );
    Error::in_file(file, message)
}

/// Whether a word like `3:1` is the first or second after the label.
fn has_features(line: &str) -> bool {
    libsvm::split_label(line, &mut String::new()).take(2).any(|word| libsvm::pair(word).is_some())
}

/// Whether a line is a LIBSVM row, if a damaged one, and not cells of which one is a time of day.
fn is_row(line: &str) -> bool {
    let mut label = String::new();
    let words = Vec::from_iter(libsvm::split_label(line, &mut label));
    let last_cell = label.rsplit([',', ';', '"']).next().unwrap_or_default();
    let is_dated = table::is_quantity(last_cell) && !table::is_number(last_cell);
    let is_cell = label.ends_with([',', ';']) && words.len() == 1;
    // A feature has one colon, and at most a decimal comma.
    let is_feature = |word: &&str| {
        word.matches(':').count() >= word.matches([',', ';']).count().max(1)
            && word.split([',', ';']).all(|part| part.matches(':').count() < 2)
    };
    has_features(line) && !is_dated && !is_cell && words.iter().all(is_feature)
}

/// Whether a line has several words, and is neither a header nor a comment on a row.
fn is_prose(line: &str) -> bool {
    let words = line.split_whitespace().take_while(|word| !word.starts_with(['#', '>']));
    words.filter(|word| word.chars().all(char::is_alphabetic)).nth(2).is_some()
}

/// Whether the text opens an object, or an array of them. An object on several lines counts, so
/// that the reader can say what is wrong with it.
fn is_json(text: &str) -> bool {
    let text = text.trim_start();
    let text = text.strip_prefix('[').unwrap_or(text).trim_start();
    text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
}
