//! The weights of a linear model of documents, in a model file.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use sprs::CsMatI;

use super::arrays::{Floats, Integers, misfit, require, words};
use crate::Result;
use crate::kernel::Weights;

/// The terms' rows, end to end.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredWeights {
    lengths: Integers,
    /// Little-endian `u32`s: how many outputs lie between each entry's and that of the one before.
    /// Most are zero, so that they take little room.
    gaps: ByteBuf,
    /// Little-endian `f32`s.
    shares: ByteBuf,
    units: Floats,
}

impl StoredWeights {
    pub fn new(Weights { shares, units }: &Weights) -> Self {
        let mut gaps = Vec::with_capacity(4 * shares.nnz());
        for row in shares.outer_iterator() {
            let mut next = 0;
            for &output in row.indices() {
                gaps.extend((output - std::mem::replace(&mut next, output + 1)).to_le_bytes());
            }
        }
        Self {
            lengths: shares.outer_iterator().map(|row| row.nnz() as u64).collect(),
            gaps: gaps.into(),
            shares: Vec::from_iter(shares.data().iter().flat_map(|own| own.to_le_bytes())).into(),
            units: Floats::new(units),
        }
    }

    pub fn into_weights(self, terms: usize, outputs: usize) -> Result<Weights> {
        let shares =
            Vec::from_iter(words(&self.shares)?.iter().map(|&own| f32::from_le_bytes(own)));
        let (gaps, units) = (words(&self.gaps)?, self.units.values()?);
        let fits = gaps.len() == shares.len() && units.len() == outputs;
        require(fits && shares.iter().all(|share| share.abs() <= 1.0), "weights")?;
        let (mut starts, mut columns) = (vec![0], Vec::with_capacity(gaps.len()));
        for length in self.lengths.lengths(gaps.len())? {
            let mut next = 0_u32;
            for &gap in &gaps[columns.len()..][..length] {
                let output = next.saturating_add(u32::from_le_bytes(gap));
                columns.push(output);
                next = output.saturating_add(1);
            }
            starts.push(columns.len());
        }
        let shares = CsMatI::try_new((terms, outputs), starts, columns, shares);
        Ok(Weights { shares: shares.map_err(|_| misfit("weights"))?, units })
    }
}
