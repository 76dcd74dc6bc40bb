//! The formats of samples, and telling them apart by content.

use std::fmt;
use std::str::FromStr;

use crate::error::quote;
use crate::lines::{NOT_TEXT, is_comment};
use crate::{Error, Input, Result, UnknownName, document, libsvm, number, table};

macro_rules! formats {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// The format of a file of samples.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Format {
            $($(#[$doc])* $variant,)*
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that [`str::parse`] takes.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

formats! {
    /// Sequences under `>` headers.
    Fasta = "fasta",
    /// Sequences under `@` headers, with qualities.
    Fastq = "fastq",
    /// One sequence a line.
    List = "list",
    /// A label and `index:value` pairs on each line.
    Libsvm = "libsvm",
    /// Bare rows of numbers, or NumPy's `.npy`.
    Matrix = "matrix",
    /// NumPy's `.npz` or, as in MNIST, IDX.
    Array = "array",
    /// Rows of cells between commas, tabs or semicolons, or an `.xlsx` workbook.
    Table = "table",
    /// A JSON object on each line.
    JsonLines = "jsonl",
    /// One document a line, with its labels as words like `__label__spam`.
    FastText = "fasttext",
    /// One document a line. It is never told from the content.
    Lines = "lines",
    /// One document. It is never told from the content.
    Text = "text",
}

impl Format {
    /// Whether [`sequence::Reader`](crate::sequence::Reader) reads it.
    pub(crate) fn holds_sequences(self) -> bool {
        matches!(self, Self::Fasta | Self::Fastq | Self::List)
    }

    /// Later lines count too: a first line may be a stray title, or a LIBSVM row with only a label.
    pub(crate) fn detect(input: &Input) -> Result<Option<Self>> {
        let (file, head) = (input.name(), input.head_text());
        let lines = || {
            let lines = head.split(['\n', '\r']).map(str::trim);
            lines.filter(|line| !line.is_empty() && !line.starts_with(';') && !is_comment(line))
        };
        let Some(first) = lines().next() else { return Ok(None) };
        let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"');
        let is_numeric = |line: &str| {
            let mut cells = line.split(is_separator).filter(|cell| !cell.is_empty()).peekable();
            cells.peek().is_some() && cells.all(|cell| number::parse(cell).is_ok())
        };
        let has_features =
            |line: &str| line.split_whitespace().take(3).any(|word| libsvm::pair(word).is_some());
        // Prose in a table has its `>` quotations, and times of day that look like features.
        let is_table = || {
            let is_row = |line: &&str| {
                let mut words = line.split('#').next().unwrap_or(line).split_whitespace().skip(1);
                has_features(line) && !is_dated(line) && words.all(|word| word.contains(':'))
            };
            let is_bare = |line: &&str| is_numeric(line) || is_row(line);
            !lines().all(|line| is_bare(&line))
                && 2 * lines().filter(is_row).count() < lines().count()
                && table::Reader::new(input.preview()).is_ok_and(|table| table.is_regular())
        };
        let most = |test: &dyn Fn(&str) -> bool| {
            2 * lines().filter(|line| test(line)).count() > lines().count()
        };
        let is_mark = |word: &str| word.starts_with(document::LABEL_MARK);
        let is_marked = |line: &str| line.split_whitespace().any(is_mark);
        let format = if first.contains('\0') {
            return Err(Error::in_file(file, NOT_TEXT));
        } else if is_json(&head) || most(&is_json) {
            Self::JsonLines
        } else if is_mark(first) || most(&is_marked) {
            Self::FastText
        } else if first.starts_with('>') {
            Self::Fasta
        } else if first.starts_with('@') && lines().any(|line| line.starts_with('+')) {
            Self::Fastq
        } else if is_table() {
            Self::Table
        } else if most(&is_prose) {
            return Err(unknown(file, first));
        } else if first.starts_with('@') {
            Self::Fastq
        } else if lines().any(|line| line.starts_with('>')) {
            Self::Fasta
        } else if lines().any(has_features) {
            Self::Libsvm
        } else if lines().any(is_numeric) {
            Self::Matrix
        } else if !first.contains(is_separator) {
            Self::List
        } else {
            return Err(unknown(file, first));
        };
        Ok(Some(format))
    }
}

fn unknown(file: &str, first: &str) -> Error {
    let message = format!(
        "cannot tell the format from {}; give FASTA, FASTQ, one sequence a line, LIBSVM rows, a \
         table or JSON lines, or name the format, as with --format lines for one document a line",
        quote(first)
    );
    Error::in_file(file, message)
}

/// Whether a line's first word ends in a date, so that what follows is a time and no feature.
fn is_dated(line: &str) -> bool {
    let cell = line.split_whitespace().next().and_then(|word| word.rsplit([',', ';', '"']).next());
    cell.is_some_and(|cell| table::is_quantity(cell) && !table::is_number(cell))
}

/// Whether a line has several words, and is neither a header nor a comment on a row.
fn is_prose(line: &str) -> bool {
    let words = line.split_whitespace().take_while(|word| !word.starts_with(['#', '>']));
    words.filter(|word| word.chars().all(char::is_alphabetic)).nth(2).is_some()
}

/// Whether the text opens an object. One that is indented or in an array counts, so that the reader
/// can say what is wrong with it.
fn is_json(text: &str) -> bool {
    let text = text.trim_start();
    let text = text.strip_prefix('[').unwrap_or(text).trim_start();
    text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        if ["csv", "tsv", "xlsx"].iter().any(|table| table.eq_ignore_ascii_case(name)) {
            return Ok(Self::Table);
        }
        if ["idx", "npy", "npz"].iter().any(|array| array.eq_ignore_ascii_case(name)) {
            return Ok(Self::Array);
        }
        let formats = || Self::ALL.iter().copied();
        let unknown = || UnknownName {
            what: "format",
            name: name.to_owned(),
            choices: formats().map(Self::name).collect::<Vec<_>>().join(", "),
        };
        formats().find(|format| format.name().eq_ignore_ascii_case(name)).ok_or_else(unknown)
    }
}
