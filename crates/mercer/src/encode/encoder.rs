//! What every encoder does.

use std::borrow::Cow;
use std::sync::Arc;

use mercer_kernels::Samples;

use crate::{Dataset, Kind, Monitor, Result};

/// Turns records into a kernel's samples, by what it learnt from the training records.
pub(crate) trait Encoder: Send + Sync + Sized {
    type Samples: Samples + Send + ToOwned + ?Sized + 'static;
    const KIND: Kind;

    fn encode<'d>(self: &Arc<Self>, data: &'d Dataset, monitor: &dyn Monitor) -> Sampled<'d, Self>;

    /// Only these of the samples, with the encoder that goes with them.
    fn select(self: &Arc<Self>, samples: &Self::Samples, kept: &[usize]) -> Result<Encoded<Self>>;

    /// Judges whole files by their first records, as a last batch may be one odd record.
    fn check_files(&self, _data: &Dataset, _monitor: &dyn Monitor) -> Result<()> {
        Ok(())
    }

    /// Warns of samples whose scores will mean little.
    fn check_samples(&self, _samples: &Self::Samples, _monitor: &dyn Monitor) -> Result<()> {
        Ok(())
    }
}

/// The samples of new records, or `None` if the records are of another kind.
pub(super) type Sampled<'d, E> = Result<Option<Cow<'d, <E as Encoder>::Samples>>>;

/// An encoder, and the samples that it made.
pub(crate) type Encoded<E> = (Arc<E>, Arc<<E as Encoder>::Samples>);
