//! A kernel together with its samples: in training all the records, and in a model the support vectors.

use std::borrow::Cow;
use std::sync::Arc;

use mercer_gram::{Expansion, Gram, Monitor, Silent};
use mercer_kernels::{Cross, Kernel, KernelSum, Predictor, Samples};

use super::{KernelSpec, SequenceKernel, Term};
use crate::encode::{Encoded, Encoder, Letters};
use crate::{Dataset, Error, Kind, Result};

/// Takes decision values: for some whole records, one for each output.
pub(crate) type Sink<'s> = &'s mut dyn FnMut(&[f64]) -> Result<()>;

/// Borrows a square matrix.
pub(super) type OnGram<'v> = &'v mut dyn FnMut(&dyn Gram) -> Result<()>;

/// Borrows the matrix between new records and samples.
pub(super) type OnCross<'v> = &'v mut dyn FnMut(&dyn Cross) -> Result<()>;

/// Scores a batch of records, given whether it is the start of a file.
pub(crate) type Scorer<'a> =
    Box<dyn Fn(&Dataset, bool, &dyn Monitor, Sink<'_>) -> Result<()> + Send + Sync + 'a>;

/// All the decision values of a batch.
pub(crate) fn decision_values(
    scorer: &Scorer<'_>,
    data: &Dataset,
    starts_file: bool,
    monitor: &dyn Monitor,
) -> Result<Vec<f64>> {
    let mut all = Vec::new();
    scorer(data, starts_file, monitor, &mut |values| {
        all.extend_from_slice(values);
        Ok(())
    })?;
    Ok(all)
}

/// What a fitted kernel does, whatever its samples are.
pub(crate) trait AnyFitted: Sync {
    fn kind(&self) -> Kind;

    /// The kernel, with the value of every key.
    fn spec(&self) -> &KernelSpec;

    /// The number of samples.
    fn size(&self) -> usize;

    /// The matrix of the samples, which were made of `data`.
    fn gram<'a>(&'a self, data: &'a Dataset, monitor: &dyn Monitor) -> Result<Box<dyn Gram + 'a>>;

    /// Lends the matrix of `new` records among themselves, or else that of the samples.
    fn lend_gram(&self, new: Option<&Dataset>, visit: OnGram<'_>) -> Result<()>;

    /// Lends the matrix with a row for each new record and a column for each sample.
    fn lend_cross(&self, new: &Dataset, monitor: &dyn Monitor, visit: OnCross<'_>) -> Result<()>;

    fn scorer<'a>(&'a self, expansion: &'a Expansion) -> Result<Scorer<'a>>;
}

/// A kernel, its samples, and the encoder that makes more of them from new records.
pub(crate) struct Fitted<E: Encoder> {
    pub spec: KernelSpec,
    pub kernel: Arc<dyn Kernel<E::Samples>>,
    pub encoder: Arc<E>,
    pub samples: Arc<E::Samples>,
}

impl<E: Encoder> Fitted<E> {
    /// Fits each term of `spec`, and sums them.
    pub fn new(
        spec: &KernelSpec,
        (encoder, samples): Encoded<E>,
        fit: impl Fn(&mut Term) -> Result<Box<dyn Kernel<E::Samples>>>,
    ) -> Result<Self> {
        let (spec, mut terms) = spec.fit(fit)?;
        let kernel = match terms[..] {
            [(1.0, _)] => terms.remove(0).1,
            _ => Box::new(KernelSum::new(terms)?),
        };
        Ok(Self { spec, kernel: kernel.into(), encoder, samples })
    }

    pub fn select(&self, kept: &[usize]) -> Result<Self> {
        let (encoder, samples) = self.encoder.select(&self.samples, kept)?;
        Ok(Self { spec: self.spec.clone(), kernel: self.kernel.clone(), encoder, samples })
    }

    /// New records as samples.
    pub fn encode<'d>(
        &self,
        data: &'d Dataset,
        starts_file: bool,
        monitor: &dyn Monitor,
    ) -> Result<Cow<'d, E::Samples>> {
        if starts_file {
            self.encoder.check_files(data, monitor)?;
        }
        self.encoder.encode(data, monitor)?.ok_or_else(|| wrong_kind(data, E::KIND))
    }
}

impl<E: Encoder> AnyFitted for Fitted<E> {
    fn kind(&self) -> Kind {
        E::KIND
    }

    fn spec(&self) -> &KernelSpec {
        &self.spec
    }

    fn size(&self) -> usize {
        self.samples.count()
    }

    fn gram<'a>(&'a self, _: &'a Dataset, monitor: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        Ok(self.kernel.gram(&self.samples, monitor)?)
    }

    fn lend_gram(&self, new: Option<&Dataset>, visit: OnGram<'_>) -> Result<()> {
        let new = new.map(|data| self.encode(data, false, &Silent)).transpose()?;
        visit(&*self.kernel.gram(new.as_deref().unwrap_or(&self.samples), &Silent)?)
    }

    fn lend_cross(&self, new: &Dataset, monitor: &dyn Monitor, visit: OnCross<'_>) -> Result<()> {
        let x = self.encode(new, true, monitor)?;
        visit(&*self.kernel.cross(&x, &self.samples, monitor)?)
    }

    fn scorer<'a>(&'a self, expansion: &'a Expansion) -> Result<Scorer<'a>> {
        let predictor = Predictor::new(&*self.kernel, &self.samples, expansion)?;
        Ok(Box::new(move |data, starts_file, monitor, sink| {
            let x = self.encode(data, starts_file, monitor)?;
            self.encoder.check_samples(&x, monitor)?;
            predictor.for_each_chunk(&x, monitor, sink)
        }))
    }
}

impl Fitted<Letters> {
    /// Each term with its weight.
    pub fn terms(&self) -> Result<Vec<(f64, SequenceKernel)>> {
        Ok(self.spec.fit(|term| term.fit_sequences(&self.encoder.alphabet))?.1)
    }
}

pub(super) fn wrong_kind(data: &Dataset, expected: Kind) -> Error {
    let (file, found) = (data.origins().parts()[0].0, data.kind());
    Error::data(format!("{file} holds {found}, but the model was trained on {expected}"))
}
