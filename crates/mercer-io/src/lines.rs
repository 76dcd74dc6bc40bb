//! Numbered lines of valid text, whatever ends them.

use std::io::{BufRead, BufReader, ErrorKind};
use std::{fmt, mem};

use encoding_rs::{Encoding, UTF_8};
use mercer_gram::setting::ENCODING;

use crate::compression::Stream;
use crate::error::read_error;
use crate::missing::is_error;
use crate::{Error, MAX_LENGTH, Result};

pub(crate) fn not_text() -> String {
    format!(
        "this is not plain text; save it as text, or if it is UTF-16 without a byte-order mark, give {}",
        ENCODING.to("utf-16le")
    )
}

/// A cursor over the lines of a file, which end in LF, CRLF or CR.
pub(crate) struct Lines {
    name: String,
    stream: BufReader<Stream>,
    encoding: &'static Encoding,
    line: String,
    number: u64,
    after_carriage_return: bool,
    is_ended: bool,
    /// Why not even the first line is read.
    refusal: Option<Box<Error>>,
}

impl Lines {
    /// `stream` holds UTF-8, decoded from `encoding`.
    pub fn new(
        name: String,
        stream: Stream,
        encoding: &'static Encoding,
        refusal: Option<Error>,
    ) -> Self {
        let refusal = refusal.map(Box::new);
        let stream = BufReader::with_capacity(1 << 16, stream);
        let (line, after_carriage_return) = (String::new(), false);
        Self {
            name,
            stream,
            encoding,
            line,
            number: 0,
            after_carriage_return,
            is_ended: true,
            refusal,
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The current line, without its ending.
    pub fn line(&self) -> &str {
        // Files joined with `cat` keep their byte-order marks.
        self.line.strip_prefix('\u{feff}').unwrap_or(&self.line)
    }

    pub fn number(&self) -> u64 {
        self.number
    }

    /// Whether the current line has an ending, which the last of a file may lack.
    pub fn is_ended(&self) -> bool {
        self.is_ended
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::at_line(&self.name, self.number, message)
    }

    /// Moves to the next line that is neither blank nor a `#` comment. False at the end.
    pub fn advance_to_data(&mut self) -> Result<bool> {
        self.advance_to(|line| !line.trim_start().is_empty() && !is_comment(line))
    }

    /// Moves to the next line that is not blank. False at the end.
    pub fn advance_to_text(&mut self) -> Result<bool> {
        self.advance_to(|line| !line.trim_start().is_empty())
    }

    pub fn advance_to(&mut self, is_wanted: impl Fn(&str) -> bool) -> Result<bool> {
        while self.advance()? {
            if is_wanted(self.line()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Moves to the next line. False at the end.
    pub fn advance(&mut self) -> Result<bool> {
        self.refusal.take().map_or(Ok(()), |error| Err(*error))?;
        let mut bytes = mem::take(&mut self.line).into_bytes();
        bytes.clear();
        self.number += 1;
        self.is_ended = self.read_line(&mut bytes)?;
        if !self.is_ended && bytes.is_empty() {
            self.number -= 1;
            return Ok(false);
        }
        match String::from_utf8(bytes) {
            // A decoder puts U+FFFD where it met invalid bytes.
            Ok(line) if self.encoding == UTF_8 || !line.contains('\u{fffd}') => self.line = line,
            _ => {
                let (name, example) = (self.encoding.name(), ENCODING.to("windows-1252"));
                let advice = format!("name the file's encoding with {ENCODING}, such as {example}");
                return Err(self.error(format!("this is not valid {name}; {advice}")));
            }
        }
        Ok(true)
    }

    /// Appends the bytes before the next line ending, and tells whether there was one.
    fn read_line(&mut self, bytes: &mut Vec<u8>) -> Result<bool> {
        loop {
            let buffer = match self.stream.fill_buf() {
                Ok([]) => return Ok(false),
                Ok(buffer) => buffer,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => return Err(read_error(&self.name, &error)),
            };
            if mem::take(&mut self.after_carriage_return) && buffer[0] == b'\n' {
                self.stream.consume(1);
                continue;
            }
            let length = memchr::memchr3(b'\n', b'\r', 0, buffer).unwrap_or(buffer.len());
            if bytes.len() + length > MAX_LENGTH {
                return Err(self.error("the line is longer than the limit of 1 GiB; split it"));
            }
            bytes.extend_from_slice(&buffer[..length]);
            match buffer.get(length).copied() {
                None => self.stream.consume(length),
                Some(0) => return Err(self.error(not_text())),
                Some(ending) => {
                    self.after_carriage_return = ending == b'\r';
                    self.stream.consume(length + 1);
                    return Ok(true);
                }
            }
        }
    }
}

/// A row that begins with a spreadsheet's error, such as `#N/A` or `#DIV/0!`, is no comment.
pub(crate) fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with('#') && !line.split(['\t', ';', ',', ' ']).take(1).any(is_error)
}

impl fmt::Debug for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, line {}", self.name, self.number)
    }
}
