//! The envelope of a model file: gzip around three CBOR items, a mark, a version and the body.

use std::io::{self, BufReader, ErrorKind, Read, Write};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{ModelFault, Result};

/// The CBOR text "mercer model".
const MARK: &[u8] = b"\x6cmercer model";
const GZIP_MARK: &[u8] = b"\x1f\x8b";

/// The newest version.
const VERSION: u64 = 2;

/// The most bytes that a model may unpack to.
const LIMIT: u64 = 8 << 30;

/// Members are compressed in parallel. Their size is fixed, so that the bytes of the file do not
/// depend on the number of threads.
const MEMBER: usize = 1 << 18;
/// So many bytes of a member show whether it is worth compressing.
const PROBE: usize = 1 << 12;
/// So many members are held at once.
const HELD: usize = 16;

pub(super) fn write(version: u64, body: &impl Serialize, writer: impl Write) -> io::Result<()> {
    let mut members = Members { plain: MARK.to_vec(), written: 0, writer };
    encode(&version, &mut members)?;
    encode(body, &mut members)?;
    members.compress()
}

fn encode(item: &impl Serialize, writer: &mut dyn Write) -> io::Result<()> {
    ciborium::into_writer(item, writer).map_err(|error| match error {
        ciborium::ser::Error::Io(error) => error,
        error => io::Error::other(error),
    })
}

/// Cuts a stream into gzip members.
struct Members<W> {
    plain: Vec<u8>,
    written: u64,
    writer: W,
}

impl<W: Write> Members<W> {
    /// Writes out what it holds.
    fn compress(&mut self) -> io::Result<()> {
        self.written += self.plain.len() as u64;
        if self.written > LIMIT {
            return Err(io::Error::other(ModelFault::TooLarge));
        }
        let members = self.plain.par_chunks(MEMBER).map(member).collect::<io::Result<Vec<_>>>()?;
        self.plain.clear();
        members.iter().try_for_each(|bytes| self.writer.write_all(bytes))
    }
}

impl<W: Write> Write for Members<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.plain.len() == HELD * MEMBER {
            self.compress()?;
        }
        self.plain.write(&bytes[..bytes.len().min(HELD * MEMBER - self.plain.len())])
    }

    /// A member ends only when it is full, or at the end of the file.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn member(plain: &[u8]) -> io::Result<Vec<u8>> {
    // Coefficients hardly shrink, and are quicker to write and to read as they are.
    let probe = &plain[plain.len() / 2..][..PROBE.min(plain.len() / 2)];
    let is_dense = plain.len() == MEMBER && gzip(probe, Compression::fast())?.len() > PROBE * 3 / 4;
    gzip(plain, if is_dense { Compression::none() } else { Compression::fast() })
}

fn gzip(bytes: &[u8], level: Compression) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::with_capacity(bytes.len()), level);
    encoder.write_all(bytes)?;
    encoder.finish()
}

/// Whether the first bytes of a file show that it is something else.
pub(super) fn is_foreign(head: &[u8]) -> bool {
    let marks = expect(GZIP_MARK, head).and_then(|()| expect(MARK, MultiGzDecoder::new(head)));
    matches!(marks, Err(ModelFault::NotAModel))
}

/// Memory grows with the bytes that really arrive, never with a length that the file claims.
pub(super) fn read<T: DeserializeOwned>(mut reader: impl Read) -> Result<T, ModelFault> {
    expect(GZIP_MARK, &mut reader)?;
    let mut plain = BufReader::new(MultiGzDecoder::new(GZIP_MARK.chain(reader))).take(LIMIT + 1);
    expect(MARK, &mut plain)?;
    let version: u64 = item(&mut plain)?;
    if version > VERSION {
        return Err(ModelFault::Newer(version, VERSION));
    }
    let body = item(&mut plain);
    if plain.limit() == 0 {
        return Err(ModelFault::TooLarge);
    }
    let body = body?;
    // The last checksum is verified only at the end of the stream.
    match plain.read(&mut [0]).map_err(fault)? {
        0 => Ok(body),
        _ => Err(ModelFault::Damaged("more data follows its end".into())),
    }
}

fn expect(mark: &[u8], reader: impl Read) -> Result<(), ModelFault> {
    let mut found = Vec::new();
    reader.take(mark.len() as u64).read_to_end(&mut found).map_err(fault)?;
    match found {
        _ if found == mark => Ok(()),
        _ if mark.starts_with(&found) => Err(ModelFault::CutOff),
        _ => Err(ModelFault::NotAModel),
    }
}

fn item<T: DeserializeOwned>(reader: impl Read) -> Result<T, ModelFault> {
    ciborium::from_reader(reader).map_err(|error| match error {
        ciborium::de::Error::Io(error) => fault(error),
        ciborium::de::Error::Semantic(_, reason) => ModelFault::Damaged(reason),
        _ => ModelFault::Damaged("its content cannot be decoded".into()),
    })
}

fn fault(error: io::Error) -> ModelFault {
    match error.kind() {
        ErrorKind::UnexpectedEof => ModelFault::CutOff,
        ErrorKind::InvalidInput | ErrorKind::InvalidData => ModelFault::Damaged(error.to_string()),
        _ => ModelFault::Unreadable(error),
    }
}
