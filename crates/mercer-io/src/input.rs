//! Opening a file: decompression, then decoding.

use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::str::FromStr;

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::lines::Lines;
use crate::{Error, Format, Result, UnknownName, array, bgzf};

pub(crate) type Stream = Box<dyn Read + Send>;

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

/// An open file or stream, plain or compressed with gzip, bgzip, zstd or bzip2.
///
/// The content alone decides how it is read. Nothing is read twice, so pipes work.
pub struct Input {
    name: String,
    head: Vec<u8>,
    rest: Stream,
    encoding: Encoding,
    format: Option<Format>,
    /// The array of an `.npz` file that its path names.
    member: Option<String>,
}

impl Input {
    /// Opens a file, or standard input for the path `-`. A path such as `mnist.npz:x_test` names
    /// one array of an `.npz` file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Self::new("standard input", io::stdin());
        }
        let name = path.display().to_string();
        if let Some((file, member)) = split_member(path) {
            let member = Some(member.to_owned());
            return Self::open(file).map(|input| Self { member, ..input });
        }
        let file = File::open(path).map_err(|error| Error::io(&name, "cannot open", &error))?;
        Self::new(name, file)
    }

    /// The file that [`open`](Self::open) reads for a path, which may also name an array in it.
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
    pub fn with_encoding(mut self, encoding: Encoding) -> Self {
        self.encoding = encoding;
        self
    }

    /// Sets the format, instead of telling it from the content.
    #[must_use]
    pub fn with_format(mut self, format: Format) -> Self {
        self.format = Some(format);
        self
    }

    /// The name that errors give the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The format that was set, or else that of the first 64 kB. `None` means that they hold only
    /// blank lines and comments; every reader takes such a file, and finds no records.
    pub fn format(&self) -> Result<Option<Format>> {
        if self.format.is_some() {
            return Ok(self.format);
        }
        if self.is_npy() {
            return Ok(Some(Format::Matrix));
        }
        if self.is_array() {
            return Ok(Some(Format::Array));
        }
        if self.is_zip() {
            return Ok(Some(Format::Table));
        }
        Format::detect(self)
    }

    /// Whether it is an `.npy`, `.npz` or IDX file, which [`array::Reader`] reads.
    pub fn is_array(&self) -> bool {
        self.is_npy() || array::is_npz(&self.head) || array::is_idx(&self.head)
    }

    /// Whether the first 64 kB show that this is not text, but an image, a PDF or the like.
    pub fn is_binary(&self) -> bool {
        self.head.starts_with(b"%PDF-") || self.head_text().contains('\0')
    }

    /// The text of the first 64 kB as an input of its own, on which to try a reader. Invalid bytes
    /// are replaced.
    pub fn preview(&self) -> Self {
        let mut text = self.head_text().replace('\0', "\u{fffd}");
        if self.head.len() as u64 == HEAD_LENGTH {
            text.truncate(text.rfind(['\n', '\r']).unwrap_or(text.len()));
        }
        let (name, rest) = (self.name.clone(), Box::new(io::empty()));
        Self {
            name,
            head: text.into_bytes(),
            rest,
            encoding: Encoding::default(),
            format: None,
            member: None,
        }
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
        String::from_utf8_lossy(&text).into_owned()
    }

    pub(crate) fn member(&self) -> Option<&str> {
        self.member.as_deref()
    }

    pub(crate) fn is_zip(&self) -> bool {
        self.head.starts_with(b"PK\x03\x04")
    }

    /// The first bytes, after decompression.
    pub(crate) fn head(&self) -> &[u8] {
        &self.head
    }

    pub(crate) fn is_npy(&self) -> bool {
        self.head.starts_with(b"\x93NUMPY")
    }

    pub(crate) fn into_bytes(self) -> Stream {
        Box::new(Cursor::new(self.head).chain(self.rest))
    }

    pub(crate) fn into_lines(self) -> Lines {
        let (name, encoding) = (self.name.clone(), self.encoding);
        let marked = encoding_rs::Encoding::for_bom(&self.head).map(|(marked, _)| marked);
        let actual = marked.unwrap_or(encoding.0);
        Lines::new(name, Box::new(decode(self.into_bytes(), encoding)), actual)
    }
}

/// The file and the array of a path such as `mnist.npz:x_test`.
fn split_member(path: &Path) -> Option<(&str, &str)> {
    let (file, member) = path.to_str()?.rsplit_once(':')?;
    (file.to_lowercase().ends_with(".npz") && !path.exists()).then_some((file, member))
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").field("name", &self.name).finish_non_exhaustive()
    }
}

fn decompress(name: &str, mut stream: Stream) -> Result<Stream> {
    // niffler refuses fewer than five bytes, and takes the amino acids `BZ` for bzip2's `BZh`.
    let magic = read_up_to(name, &mut stream, 5)?;
    let plain = magic.len() < 5 || (magic.starts_with(b"BZ") && magic[2] != b'h');
    let is_gzip = magic.starts_with(b"\x1f\x8b");
    let stream = Box::new(Cursor::new(magic).chain(stream));
    if is_gzip {
        return Ok(Box::new(bgzf::Decoder::new(stream)));
    } else if plain {
        return Ok(stream);
    }
    match niffler::send::get_reader(stream) {
        Ok((stream, _)) => Ok(stream),
        Err(niffler::Error::FeatureDisabled) => {
            Err(Error::in_file(name, "xz archives are not read; unpack it with `xz -d`"))
        }
        Err(error) => Err(Error::in_file(name, format!("cannot read: {error}"))),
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

fn read_up_to(name: &str, stream: &mut Stream, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length as usize);
    stream.take(length).read_to_end(&mut bytes).map_err(|error| read_error(name, &error))?;
    Ok(bytes)
}

/// An error that does not come from the operating system comes from a decompressor.
pub(crate) fn read_error(name: &str, error: &io::Error) -> Error {
    match error.raw_os_error() {
        Some(_) => Error::io(name, "cannot read", error),
        None => Error::in_file(
            name,
            format!("the file is cut short or damaged ({error}); copy or download it again"),
        ),
    }
}
