//! Sequences are samples as they are.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use mercer_gram::Monitor;
use mercer_kernels::string::{Alphabet, Sequences};

use super::{Encoder, Space};
use crate::data::Origins;
use crate::kernel::{Built, Choice, default_for};
use crate::{Dataset, Kind, Result, alphabets};

pub(crate) struct Letters {
    pub alphabet: Alphabet,
    /// The usual lengths in training.
    pub lengths: RangeInclusive<usize>,
}

impl Letters {
    pub fn fit(
        choice: &Choice,
        all: &Sequences,
        origins: &Origins,
        monitor: &dyn Monitor,
    ) -> Result<Space<Self>> {
        let alphabet = alphabets::choose(choice.alphabet.as_ref(), all, origins, monitor)?;
        let spec = choice.spec_or(default_for(&alphabet))?.with_files_read()?;
        let built = Built::sequences(&spec, &alphabet)?;
        let encoder = Self { alphabet, lengths: alphabets::usual_lengths(all) };
        Ok(Space { encoder, built, samples: all.clone() })
    }
}

impl Encoder for Letters {
    type Samples = Sequences;
    const KIND: Kind = Kind::Sequences;

    fn encode<'d>(&self, data: &'d Dataset, _: &dyn Monitor) -> Result<Option<Cow<'d, Sequences>>> {
        Ok(data.sequences().map(Cow::Borrowed))
    }

    fn keep(self, samples: Sequences, kept: &[usize]) -> Result<(Self, Sequences)> {
        Ok((self, samples.select(kept)?))
    }

    fn check_files(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<()> {
        let check = |x| alphabets::check_like(&self.alphabet, x, &data.origins, monitor);
        data.sequences().map_or(Ok(()), check)
    }

    fn check_samples(&self, samples: &Sequences, monitor: &dyn Monitor) -> Result<()> {
        alphabets::check_lengths(&self.lengths, samples, monitor)
    }
}
