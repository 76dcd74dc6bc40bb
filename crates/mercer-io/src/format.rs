//! The formats of samples, and telling them apart by content.

use std::fmt;
use std::str::FromStr;

use crate::error::quote;
use crate::lines::NOT_TEXT;
use crate::{Error, Result, UnknownName, libsvm, number};

/// The format of a file of samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Sequences under `>` headers.
    Fasta,
    /// Sequences under `@` headers, with qualities.
    Fastq,
    /// One sequence a line.
    List,
    /// A label and `index:value` pairs on each line.
    Libsvm,
    /// Bare rows of numbers, or NumPy's `.npy`.
    Matrix,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[Self::Fasta, Self::Fastq, Self::List, Self::Libsvm, Self::Matrix];

    /// The name that [`str::parse`] takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fasta => "fasta",
            Self::Fastq => "fastq",
            Self::List => "list",
            Self::Libsvm => "libsvm",
            Self::Matrix => "matrix",
        }
    }

    /// Whether [`sequence::Reader`](crate::sequence::Reader) reads it.
    pub fn holds_sequences(self) -> bool {
        matches!(self, Self::Fasta | Self::Fastq | Self::List)
    }

    /// Later lines count too: a first line may be a stray title, or a LIBSVM row with only a label.
    pub(crate) fn detect(file: &str, head: &str) -> Result<Option<Self>> {
        let lines = || {
            let lines = head.split(['\n', '\r']).map(str::trim);
            lines.filter(|line| !line.is_empty() && !line.starts_with(['#', ';']))
        };
        let Some(first) = lines().next() else { return Ok(None) };
        let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"');
        let is_numeric = |line: &str| {
            let mut cells = line.split(is_separator).filter(|cell| !cell.is_empty()).peekable();
            cells.peek().is_some() && cells.all(|cell| number::parse(cell).is_ok())
        };
        let has_features =
            |line: &str| line.split_whitespace().take(3).any(|word| libsvm::pair(word).is_some());
        let format = if first.contains('\0') {
            return Err(Error::in_file(file, NOT_TEXT));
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
            let message = format!(
                "cannot tell the format from {}; give FASTA, FASTQ, one sequence a line, LIBSVM \
                 rows or a bare matrix, or name the format with --format",
                quote(first)
            );
            return Err(Error::in_file(file, message));
        };
        Ok(Some(format))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        let formats = || Self::ALL.iter().copied();
        let unknown = || UnknownName {
            what: "format",
            name: name.to_owned(),
            choices: formats().map(Self::name).collect::<Vec<_>>().join(", "),
        };
        formats().find(|format| format.name().eq_ignore_ascii_case(name)).ok_or_else(unknown)
    }
}
