//! Errors that say where a file is wrong, and what to do about it.

use std::{fmt, io};

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be read or written. It prints as `FILE, line N: cause; what to do`.
#[derive(Debug)]
pub struct Error {
    file: String,
    line: Option<u64>,
    message: String,
    io_kind: Option<io::ErrorKind>,
}

impl Error {
    /// A fault of a file as a whole.
    pub fn in_file(file: &str, message: impl Into<String>) -> Self {
        Self { file: file.to_owned(), line: None, message: message.into(), io_kind: None }
    }

    /// A fault on one line, counted from 1.
    pub fn at_line(file: &str, line: u64, message: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::in_file(file, message) }
    }

    pub(crate) fn io(file: &str, action: &str, error: &io::Error) -> Self {
        Self { io_kind: Some(error.kind()), ..Self::in_file(file, format!("{action}: {error}")) }
    }

    /// The file's name.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// The kind of a failure to read or write, such as [`io::ErrorKind::BrokenPipe`].
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.io_kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

impl std::error::Error for Error {}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::new(error.io_kind.unwrap_or(io::ErrorKind::InvalidData), error)
    }
}

/// A name that is not that of a [`Format`](crate::Format) or an [`Encoding`](crate::Encoding).
#[derive(Debug, thiserror::Error)]
#[error("unknown {what} {}; try {choices}", quote(.name))]
pub struct UnknownName {
    pub(crate) what: &'static str,
    pub(crate) name: String,
    pub(crate) choices: String,
}

/// A user's text as a message shows it: quoted, cut short, with control characters made visible.
pub(crate) fn quote(text: &str) -> String {
    let mut characters = text.chars();
    let mut quoted = String::from("`");
    for character in characters.by_ref().take(60) {
        match character {
            '"' | '\'' | '\\' => quoted.push(character),
            _ => quoted.extend(character.escape_debug()),
        }
    }
    quoted + if characters.next().is_some() { "…`" } else { "`" }
}
