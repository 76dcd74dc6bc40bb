//! What comes before the values of an `.npy` or IDX file.

use std::io::{self, BufReader, Read, Write};

use super::element::Element;
use crate::compression::Stream;
use crate::error::read_error;
use crate::{Error, Input, Result};

/// The most bytes in the header of an `.npy` file. NumPy itself reads at most 10,000.
const MAX_HEADER: u32 = 1 << 20;

/// The product of the axes and the size of a value is known not to overflow.
pub(super) struct Header {
    pub shape: Vec<usize>,
    pub element: Element,
    pub is_fortran: bool,
}

impl Header {
    /// The header, and the values after it.
    pub fn read(input: Input) -> Result<(Self, BufReader<Stream>)> {
        let (name, idx) = (input.name().to_owned(), input.idx_header());
        if idx.is_none() && !input.is_npy() {
            return Err(Error::in_file(&name, "this is no .npy, .npz or IDX file"));
        }
        let damaged = || Error::in_file(&name, "the header is damaged; save the array again");
        let mut stream = BufReader::with_capacity(1 << 16, input.into_bytes());
        let mut next = |length: usize| {
            let mut bytes = vec![0; length];
            stream.read_exact(&mut bytes).map(|()| bytes).map_err(|error| read_error(&name, &error))
        };
        let (description, shape, is_fortran) = match idx {
            Some((description, axes)) => {
                let words = next(4 + 4 * axes)?;
                let shape =
                    words.as_chunks().0[1..].iter().map(|&w| u32::from_be_bytes(w) as usize);
                (description.to_owned(), shape.collect(), false)
            }
            None => {
                // The version says how many bytes state the header's length.
                let length = match next(8)?[6..] {
                    [1, 0] => next(2)?,
                    [2 | 3, 0] => next(4)?,
                    _ => return Err(damaged()),
                };
                let length = length.iter().rfold(0, |high, &low| high << 8 | u32::from(low));
                if length > MAX_HEADER {
                    return Err(damaged());
                }
                parse_npy(&String::from_utf8_lossy(&next(length as usize)?)).ok_or_else(damaged)?
            }
        };
        let element = Element::parse(description.trim_matches('\'')).ok_or_else(|| {
            let advice = "save it with `.astype(float)`, or labels with `.astype(str)`";
            Error::in_file(&name, format!("the array holds {description:.200}; {advice}"))
        })?;
        let size = shape.iter().try_fold(element.size, |size, &axis| size.checked_mul(axis.max(1)));
        size.ok_or_else(damaged)?;
        Ok((Self { shape, element, is_fortran }, stream))
    }
}

/// The values of `{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }`, in any order.
fn parse_npy(header: &str) -> Option<(String, Vec<usize>, bool)> {
    let header = header.trim().strip_prefix('{')?.strip_suffix('}')?;
    let header = header.replace('"', "'").replace(char::is_whitespace, "") + ",";
    let after = |key: &str| Some(header.split_once(&format!("'{key}':"))?.1);
    // The fields of a structured array are a list, which is kept for the message.
    let description = after("descr")?;
    let is_list = description.starts_with('[');
    let end = if is_list { description.rfind(']')? + 1 } else { description.find(',')? };
    let (axes, _) = after("shape")?.strip_prefix(['(', '['])?.split_once([')', ']'])?;
    // Python 2 writes a long integer as `3L`.
    let length = |axis: &str| axis.strip_suffix('L').unwrap_or(axis).parse().ok();
    let shape = axes.split_terminator(',').map(length).collect::<Option<_>>()?;
    let is_fortran = after("fortran_order")?.split_once(',')?.0.to_lowercase().parse().ok()?;
    Some((description[..end].to_owned(), shape, is_fortran))
}

/// Writes a header of version 1.0, padded so that the values begin at a multiple of 64.
/// The array has two or three axes, and `kind` is NumPy's name for the type of its values.
pub(crate) fn write_npy_header(
    out: &mut impl Write,
    kind: &str,
    shape: &[usize],
) -> io::Result<()> {
    let shape = shape.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
    let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({shape})}}");
    out.write_all(b"\x93NUMPY\x01\x00")?;
    out.write_all(&118_u16.to_le_bytes())?;
    writeln!(out, "{header:117}")
}
