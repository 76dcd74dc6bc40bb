//! Opening a file: decompression, then decoding.

use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::str::FromStr;

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::compression::{Stream, decompress, read_up_to};
use crate::error::{quote, read_error};
use crate::lines::Lines;
use crate::{Error, Format, Result, UnknownName};

/// How much of a file is looked at to tell its format.
const HEAD_LENGTH: u64 = 1 << 16;

/// A text encoding, parsed from a name such as `latin1`, `windows-1252` or `utf-16le`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Default for Encoding {
    /// UTF-8.
    fn default() -> Self {
        Self(UTF_8)
    }
}

impl FromStr for Encoding {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        let find = |name: &str| encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        let unknown = || UnknownName {
            what: "encoding",
            name: name.to_owned(),
            choices: "utf-8, latin1, windows-1252, macintosh, shift_jis or utf-16le".to_owned(),
        };
        find(name).or_else(|| find(&name.replace('-', ""))).map(Self).ok_or_else(unknown)
    }
}

/// An open file or stream, plain or compressed with gzip, bgzip, zstd, bzip2 or xz.
///
/// The content alone decides how it is read. Nothing is read twice, so pipes work.
pub struct Input {
    name: String,
    /// The first bytes, after decompression.
    pub(crate) head: Vec<u8>,
    rest: Stream,
    encoding: Encoding,
    pub(crate) format: Option<Format>,
    /// The array of an `.npz` file, or the sheet of a workbook, that its path names.
    pub(crate) member: Option<String>,
}

impl Input {
    /// Opens a file, or standard input for the path `-`. A path such as `mnist.npz:x_test` or
    /// `parts.xlsx:2024` names one array of an `.npz` file, or one sheet of a workbook.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Self::new("standard input", io::stdin());
        }
        let name = path.display().to_string();
        if let Some((file, member)) = split_member(path) {
            let input = Self::open(file)?;
            if !input.is_zip() {
                let fault = format!(
                    "there is no {} in it, as only a workbook or an .npz file has parts",
                    quote(member)
                );
                return Err(Error::in_file(file, fault + "; give the file alone"));
            }
            return Ok(Self { name, member: Some(member.to_owned()), ..input });
        }
        let file = File::open(path).map_err(|error| Error::io(&name, "cannot open", &error))?;
        Self::new(name, file)
    }

    /// The file that [`open`](Self::open) reads for a path, which may also name a part of it.
    pub fn file_of(path: &Path) -> &Path {
        split_member(path).map_or(path, |(file, _)| Path::new(file))
    }

    /// Reads from any stream, which errors will call `name`.
    pub fn new(name: impl Into<String>, reader: impl Read + Send + 'static) -> Result<Self> {
        let name = name.into();
        let mut rest = decompress(&name, Box::new(reader))?;
        let head = read_up_to(&name, &mut rest, HEAD_LENGTH)?;
        Ok(Self { name, head, rest, encoding: Encoding::default(), format: None, member: None })
    }

    /// Sets the encoding of text that has no byte-order mark. The default is UTF-8.
    #[must_use]
    pub fn with_encoding(self, encoding: Encoding) -> Self {
        Self { encoding, ..self }
    }

    /// Sets the format, instead of telling it from the content.
    #[must_use]
    pub fn with_format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// The name that errors give the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is an `.npy`, `.npz` or IDX file, which [`array::Reader`](crate::array::Reader) reads.
    pub fn is_array(&self) -> bool {
        self.is_npy() || self.is_npz() || self.idx_header().is_some()
    }

    /// Whether the first 64 kB show that this is not text, but an image, a PDF or the like.
    pub fn is_binary(&self) -> bool {
        self.foreign("").is_some() || self.head_text().contains('\0')
    }

    /// The text of the first 64 kB as an input of its own, on which to try a reader. Invalid bytes
    /// are replaced.
    pub fn preview(&self) -> Self {
        let mut text = self.head_text().replace('\0', "\u{fffd}");
        if self.head.len() as u64 == HEAD_LENGTH {
            text.truncate(text.rfind(['\n', '\r']).unwrap_or(text.len()));
        }
        let (name, head, rest) = (self.name.clone(), text.into_bytes(), Box::new(io::empty()));
        Self { name, head, rest, encoding: Encoding::default(), format: self.format, member: None }
    }

    /// All the text as UTF-8, for a reader outside this crate. Invalid UTF-8 passes as it is.
    pub fn into_text(self) -> impl Read {
        let encoding = self.encoding;
        decode(self.into_bytes(), encoding)
    }

    pub(crate) fn head_text(&self) -> String {
        let mut text = Vec::new();
        // Reading from memory cannot fail.
        let _ = decode(&self.head[..], self.encoding).read_to_end(&mut text);
        String::from_utf8(text)
            .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned())
    }

    pub(crate) fn is_zip(&self) -> bool {
        self.head.starts_with(b"PK\x03\x04")
    }

    pub(crate) fn is_npy(&self) -> bool {
        self.head.starts_with(b"\x93NUMPY")
    }

    /// Whether it is a zip archive whose first entry's name, at byte 30, ends in `.npy`.
    pub(crate) fn is_npz(&self) -> bool {
        let Some(&[low, high]) = self.head.get(26..28) else { return false };
        let name = self.head.get(30..30 + usize::from(u16::from_le_bytes([low, high])));
        self.is_zip() && name.is_some_and(|name| name.ends_with(b".npy"))
    }

    /// An IDX file's type of values, in NumPy's terms, and its number of axes.
    pub(crate) fn idx_header(&self) -> Option<(&'static str, usize)> {
        let [0, 0, code, axes @ 1..=32, ..] = self.head[..] else { return None };
        let description = match code {
            0x08 => ">u1",
            0x09 => ">i1",
            0x0b => ">i2",
            0x0c => ">i4",
            0x0d => ">f4",
            0x0e => ">f8",
            _ => return None,
        };
        Some((description, axes.into()))
    }

    /// All the bytes, or `None` if there are more than `limit`.
    pub(crate) fn read_all(self, limit: u64) -> Result<Option<Vec<u8>>> {
        let (name, mut bytes) = (self.name.clone(), Vec::new());
        let mut stream = self.into_bytes().take(limit + 1);
        stream.read_to_end(&mut bytes).map_err(|error| read_error(&name, &error))?;
        Ok((bytes.len() as u64 <= limit).then_some(bytes))
    }

    pub(crate) fn into_bytes(self) -> Stream {
        Box::new(Cursor::new(self.head).chain(self.rest))
    }

    /// The lines. Reading the first fails if the format is [foreign](Self::refuse_foreign).
    pub(crate) fn into_lines(self) -> Lines {
        let (name, encoding) = (self.name.clone(), self.encoding);
        let refusal = self.refuse_foreign().err();
        let marked = encoding_rs::Encoding::for_bom(&self.head).map(|(marked, _)| marked);
        let actual = marked.unwrap_or(encoding.0);
        Lines::new(name, Box::new(decode(self.into_bytes(), encoding)), actual, refusal)
    }
}

/// The file and its part, in a path such as `mnist.npz:x_test`.
fn split_member(path: &Path) -> Option<(&str, &str)> {
    let (file, member) = path.to_str()?.rsplit_once(':')?;
    (!path.exists() && Path::new(file).is_file()).then_some((file, member))
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").field("name", &self.name).finish_non_exhaustive()
    }
}

/// UTF-8 passes through untouched, so that [`Lines`] can name the line of an invalid byte.
fn decode<R: Read>(bytes: R, Encoding(encoding): Encoding) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding((encoding != UTF_8).then_some(encoding))
        .utf8_passthru(encoding == UTF_8)
        .bom_override(true)
        .strip_bom(true)
        .build(bytes)
}
