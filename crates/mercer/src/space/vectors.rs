//! Vectors are packed into the columns that occur.

use std::borrow::Cow;

use mercer_gram::{Event, Monitor, Warning, WarningKind};
use mercer_kernels::vector::scale_gamma;
use sprs::CsMat;

use super::{Encoder, Space};
use crate::data::{Columns, Content, Vectors};
use crate::kernel::{Built, Choice};
use crate::{Dataset, Kind, Result};

impl Columns {
    pub fn fit(choice: &Choice, all: &Vectors) -> Result<Space<Self>> {
        let (encoder, samples) = Self::of(all);
        let scale = || Ok(scale_gamma(&samples, encoder.span())?);
        let built = Built::vectors(&choice.spec_or("rbf")?, &scale)?;
        Ok(Space { encoder, built, samples })
    }

    /// The columns that occur, and the vectors packed into them.
    pub fn of(vectors: &Vectors) -> (Self, CsMat<f64>) {
        let columns = vectors.columns();
        let packed = vectors.pack(&columns);
        (columns, packed)
    }

    /// A row that [`of`](Self::of) packed, by its features' own numbers.
    pub fn unpack(
        &self,
        packed: &CsMat<f64>,
        row: usize,
    ) -> impl ExactSizeIterator<Item = (u64, f64)> {
        let entries = packed.indptr().outer_inds_sz(row);
        entries.map(move |at| (self.0[packed.indices()[at]], packed.data()[at]))
    }
}

impl Encoder for Columns {
    type Samples = CsMat<f64>;
    const KIND: Kind = Kind::Vectors;

    fn encode<'d>(
        &self,
        data: &'d Dataset,
        _: &dyn Monitor,
    ) -> Result<Option<Cow<'d, CsMat<f64>>>> {
        let Content::Vectors(vectors) = &data.content else { return Ok(None) };
        Ok(Some(Cow::Owned(vectors.pack(self))))
    }

    fn keep(self, samples: CsMat<f64>, kept: &[usize]) -> Result<(Self, CsMat<f64>)> {
        let mut support = Vectors::default();
        kept.iter().for_each(|&row| support.push(self.unpack(&samples, row)));
        Ok(Self::of(&support))
    }

    /// The last column holds the features that the model does not have.
    fn check_samples(&self, x: &CsMat<f64>, monitor: &dyn Monitor) -> Result<()> {
        let rows = x.outer_iterator().enumerate();
        let foreign: Vec<_> =
            rows.filter(|(_, row)| row.indices() == [x.cols() - 1]).map(|(i, _)| i).collect();
        if foreign.is_empty() {
            return Ok(());
        }
        let message = "rows that share no feature with the model's support vectors get scores that \
                       mean little";
        let warning = Warning::new(WarningKind::UnlikeTraining, message).with_samples(foreign);
        Ok(monitor.report(Event::Warning(&warning))?)
    }
}
