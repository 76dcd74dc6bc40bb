//! What comes before the values of an `.npy` or IDX file.

use std::io::{BufReader, Read};

use npyz::{NpyHeader, Order};

use super::Element;
use crate::input::{Stream, read_error};
use crate::{Error, Input, Result};

/// The product of the axes and the size of a value is known not to overflow.
pub(super) struct Header {
    pub shape: Vec<usize>,
    pub element: Element,
    pub is_fortran: bool,
}

impl Header {
    /// The header, and the values after it.
    pub fn read(input: Input) -> Result<(Self, BufReader<Stream>)> {
        let name = input.name().to_owned();
        let damaged = || Error::in_file(&name, "the header is damaged; save the array again");
        let cut = |error| read_error(&name, &error);
        let idx = idx(input.head());
        if idx.is_none() && !input.is_npy() {
            return Err(Error::in_file(&name, "this is no .npy, .npz or IDX file"));
        }
        if idx.is_none() && promised_bytes(input.head()).is_none() {
            return Err(damaged());
        }
        let mut stream = BufReader::with_capacity(1 << 16, input.into_bytes());
        let (shape, description, is_fortran) = match idx {
            Some((description, axes)) => {
                let mut words = vec![[0; 4]; 1 + axes];
                stream.read_exact(words.as_flattened_mut()).map_err(cut)?;
                let shape = words[1..].iter().map(|&word| u32::from_be_bytes(word).into());
                (shape.collect(), description.to_owned(), false)
            }
            None => {
                let header = NpyHeader::from_reader(&mut stream).map_err(cut)?;
                (header.shape().to_vec(), header.dtype().descr(), header.order() == Order::Fortran)
            }
        };
        let element = Element::parse(description.trim_matches('\'')).ok_or_else(|| {
            let advice = "save it with `.astype(float)`, or labels with `.astype(str)`";
            Error::in_file(&name, format!("the array holds {description}; {advice}"))
        })?;
        let shape: Option<Vec<_>> = shape.into_iter().map(|n| usize::try_from(n).ok()).collect();
        let shape = shape.ok_or_else(damaged)?;
        let size = shape.iter().try_fold(element.size, |size, &axis| size.checked_mul(axis.max(1)));
        size.ok_or_else(damaged)?;
        Ok((Self { shape, element, is_fortran }, stream))
    }
}

pub(crate) fn is_idx(head: &[u8]) -> bool {
    idx(head).is_some()
}

/// IDX begins with two zeros, a code for the type, and the number of axes. All is big-endian.
fn idx(head: &[u8]) -> Option<(&'static str, usize)> {
    let &[0, 0, code, axes @ 1..=32, ..] = head else { return None };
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

/// The product of the header's numbers, which are the shape and the size of a value. npyz
/// multiplies them with no check for overflow.
fn promised_bytes(head: &[u8]) -> Option<u64> {
    let header = head.iter().skip_while(|&&byte| byte != b'{').take_while(|&&byte| byte != b'}');
    let header: String = header.map(|&byte| char::from(byte)).collect();
    let numbers = header.split(|c: char| !c.is_ascii_digit()).filter_map(|text| text.parse().ok());
    numbers.filter(|&number| number > 0).try_fold(1, u64::checked_mul)
}
