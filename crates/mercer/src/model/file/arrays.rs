//! How a model file holds bulk data.

use mercer_data::{Texts, Vectors};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use sprs::CsMat;

use crate::{Error, Result};

/// Little-endian `u64`s in one byte string.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Integers(ByteBuf);

impl Integers {
    pub fn new(values: &[usize]) -> Self {
        values.iter().map(|&value| value as u64).collect()
    }

    fn push(&mut self, value: u64) {
        self.0.extend(value.to_le_bytes());
    }

    pub fn values(&self) -> Result<impl ExactSizeIterator<Item = u64>> {
        Ok(words(&self.0)?.iter().map(|&word| u64::from_le_bytes(word)))
    }

    pub fn below(&self, end: usize) -> Result<Vec<usize>> {
        let values: Vec<usize> = self.values()?.map(saturate).collect();
        require(values.iter().all(|&value| value < end), "indices")?;
        Ok(values)
    }

    /// The lengths of parts that make `total` in all.
    pub fn lengths(&self, total: usize) -> Result<Vec<usize>> {
        let lengths = self.below(total + 1)?;
        let sum = lengths.iter().try_fold(0_usize, |sum, &length| sum.checked_add(length));
        require(sum == Some(total), "lengths")?;
        Ok(lengths)
    }
}

impl FromIterator<u64> for Integers {
    fn from_iter<I: IntoIterator<Item = u64>>(values: I) -> Self {
        Self(ByteBuf::from(values.into_iter().flat_map(u64::to_le_bytes).collect::<Vec<_>>()))
    }
}

/// Little-endian finite `f64`s in one byte string.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Floats(ByteBuf);

impl Floats {
    pub fn new(values: &[f64]) -> Self {
        values.iter().copied().collect()
    }

    pub fn values(&self) -> Result<Vec<f64>> {
        let values = Vec::from_iter(words(&self.0)?.iter().map(|&word| f64::from_le_bytes(word)));
        require(values.iter().all(|value| value.is_finite()), "numbers")?;
        Ok(values)
    }
}

impl FromIterator<f64> for Floats {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Self(ByteBuf::from(Vec::from_iter(values.into_iter().flat_map(f64::to_le_bytes))))
    }
}

/// Byte strings, end to end.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct ByteStrings {
    lengths: Integers,
    bytes: ByteBuf,
}

impl ByteStrings {
    pub fn new<'a>(strings: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut all = Self::default();
        for string in strings {
            all.lengths.push(string.len() as u64);
            all.bytes.extend_from_slice(string);
        }
        all
    }

    pub fn values(&self) -> Result<impl Iterator<Item = &[u8]>> {
        let (lengths, mut rest) = (self.lengths.lengths(self.bytes.len())?, &self.bytes[..]);
        Ok(lengths.into_iter().filter_map(move |length| rest.split_off(..length)))
    }

    pub fn of_texts<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        Self::new(texts.map(str::as_bytes))
    }

    pub fn texts(&self) -> Result<Texts> {
        self.values()?.map(str::from_utf8).collect::<Result<_, _>>().map_err(|_| misfit("texts"))
    }
}

/// Rows of `(index, value)` pairs, end to end.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct SparseRows {
    lengths: Integers,
    indices: Integers,
    values: Floats,
}

impl SparseRows {
    pub fn new(rows: impl Iterator<Item = impl ExactSizeIterator<Item = (u64, f64)>>) -> Self {
        Self::with_room(0, rows)
    }

    /// Makes room for so many pairs first. A list that grows step by step leaves each of its earlier
    /// sizes in memory.
    pub fn with_room(
        pairs: usize,
        rows: impl Iterator<Item = impl ExactSizeIterator<Item = (u64, f64)>>,
    ) -> Self {
        let mut all = Self::default();
        all.indices.0.reserve_exact(8 * pairs);
        all.values.0.reserve_exact(8 * pairs);
        for row in rows {
            all.lengths.push(row.len() as u64);
            for (index, value) in row {
                all.indices.push(index);
                all.values.0.extend(value.to_le_bytes());
            }
        }
        all
    }

    pub fn values(&self) -> Result<Vectors> {
        let (indices, values) = (self.indices.values()?, self.values.values()?);
        require(indices.len() == values.len(), "sparse rows")?;
        let lengths = self.lengths.lengths(values.len())?;
        let (mut pairs, mut rows) = (indices.zip(values), Vectors::default());
        lengths.into_iter().for_each(|length| rows.push(pairs.by_ref().take(length)));
        Ok(rows)
    }

    /// The rows as a matrix of so many columns.
    pub fn matrix(&self, width: usize) -> Result<CsMat<f64>> {
        let (indices, values) = (self.indices.below(width)?, self.values.values()?);
        let mut starts = vec![0];
        for length in self.lengths.lengths(values.len())? {
            starts.push(starts[starts.len() - 1] + length);
        }
        CsMat::try_new((starts.len() - 1, width), starts, indices, values)
            .map_err(|_| misfit("sparse rows"))
    }
}

pub(super) fn words<const N: usize>(bytes: &[u8]) -> Result<&[[u8; N]]> {
    let (words, rest) = bytes.as_chunks();
    require(rest.is_empty(), "arrays")?;
    Ok(words)
}

pub(super) fn saturate(value: u64) -> usize {
    usize::try_from(value).unwrap_or(usize::MAX)
}

pub(super) fn require(holds: bool, what: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(misfit(what)) }
}

pub(super) fn misfit(what: &str) -> Error {
    Error::data(format!("its {what} are not valid"))
}
