//! gzip, and the marker that ends a whole file of bgzip (SAM specification, 4.1.2).
//!
//! bgzip writes a gzip member for each block, so a file that is cut between two blocks is still
//! sound gzip. Only the lack of the empty block at its end shows that.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

/// The empty block.
pub(crate) const END: &[u8; 28] =
    b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0";

/// Unpacks every member of a gzip stream, and fails if the last is a block of bgzip that holds data.
pub(crate) struct Decoder<R>(MultiGzDecoder<R>);

impl<R: Read> Decoder<R> {
    pub fn new(stream: R) -> Self {
        Self(MultiGzDecoder::new(stream))
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        let has_ended = count == 0 && !buffer.is_empty();
        // The field `BC` states a block's size, less one.
        match self.0.header().and_then(|last| last.extra()) {
            Some(&[b'B', b'C', 2, 0, low, high]) if has_ended && [low, high] != END[16..18] => {
                Err(no_end())
            }
            _ => Ok(count),
        }
    }
}

pub(crate) fn no_end() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "it lacks bgzip's end-of-file marker")
}
