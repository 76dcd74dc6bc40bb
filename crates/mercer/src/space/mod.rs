//! Each kind of record as a kernel's samples.
//!
//! A [`Space`] is a kernel, some samples, and the [`Encoder`] that makes more of them from new
//! records. In training the samples are all the records; in a model, the support vectors.

mod nodes;
mod precomputed;
mod sequences;
mod strings;
mod terms;
mod vectors;

use std::borrow::{Borrow, Cow};
use std::sync::Arc;

use mercer_gram::{Event, Expansion, Gram, Monitor};
use mercer_kernels::{Cross, Predictor, Samples};

pub(crate) use nodes::Nodes;
pub(crate) use precomputed::Precomputed;
pub(crate) use sequences::Letters;
pub(crate) use strings::Strings;
pub(crate) use terms::Terms;
pub(crate) use vectors::{Affine, Coding, Fitted, Points};

use crate::data::Content;
use crate::kernel::{Built, Choice};
use crate::text_options::View;
use crate::{Dataset, Error, KernelSpec, Kind, Result, classes};

/// All that was fitted to the training records to make samples of them.
pub(crate) trait Encoder: Send + Sync + Sized {
    type Samples: Samples + ToOwned<Owned: Send + Sync> + ?Sized + 'static;
    const KIND: Kind;

    /// `None` if the records are of another kind.
    fn encode<'d>(
        &self,
        data: &'d Dataset,
        monitor: &dyn Monitor,
    ) -> Result<Option<Cow<'d, Self::Samples>>>;

    /// Drops all samples but these.
    fn keep(self, samples: Owned<Self>, kept: &[usize]) -> Result<(Self, Owned<Self>)>;

    /// Judges whole files by their first records, as a last batch may be one odd record.
    fn check_files(&self, _data: &Dataset, _monitor: &dyn Monitor) -> Result<()> {
        Ok(())
    }

    /// Warns of samples whose scores will mean little.
    fn check_samples(&self, _samples: &Self::Samples, _monitor: &dyn Monitor) -> Result<()> {
        Ok(())
    }
}

type Owned<E> = <<E as Encoder>::Samples as ToOwned>::Owned;

pub(crate) struct Space<E: Encoder> {
    pub encoder: E,
    pub built: Built<E::Samples>,
    pub samples: Owned<E>,
}

/// A space of any kind.
pub(crate) enum Basis {
    Sequences(Space<Letters>),
    Terms(Space<Terms>),
    Strings(Space<Strings>),
    Nodes(Space<Nodes>),
    Vectors(Space<Arc<Coding>>),
    Precomputed(Precomputed),
}

impl Basis {
    /// The space of all the records, with every value that `choice` leaves open taken from them.
    pub fn fit(choice: &Choice, data: &Dataset, monitor: &dyn Monitor) -> Result<Self> {
        choice.check(data.kind())?;
        let basis = match &data.content {
            Content::Sequences(all) => {
                Self::Sequences(Letters::fit(choice, all, &data.origins, monitor)?)
            }
            Content::Vectors(all) => Self::Vectors(Space::fit(choice, all, monitor)?),
            Content::Documents(all) => {
                let (spec, all) = (choice.spec_or("linear")?, all.iter().collect::<Vec<_>>());
                match spec.view()? {
                    View::Terms => {
                        let labels = classes::for_terms(data, choice.task.unwrap_or_default())?;
                        Self::Terms(Terms::fit(choice, &spec, &all, labels.as_deref(), monitor)?)
                    }
                    _ => Self::Strings(Strings::fit(choice, &spec, &all, monitor)?),
                }
            }
            Content::Nodes => Self::Nodes(Nodes::fit(choice, data, monitor)?),
            Content::KernelValues { width, .. } => {
                Self::Precomputed(Precomputed::fit(choice, data, *width)?)
            }
        };
        monitor.report(Event::Note(&format!("kernel: {}", basis.space().spec())))?;
        Ok(basis)
    }

    /// Drops all samples but these.
    pub fn keep(self, kept: &[usize]) -> Result<Self> {
        Ok(match self {
            Self::Sequences(space) => Self::Sequences(space.keep(kept)?),
            Self::Terms(space) => Self::Terms(space.keep(kept)?),
            Self::Strings(space) => Self::Strings(space.keep(kept)?),
            Self::Nodes(space) => Self::Nodes(space.keep(kept)?),
            Self::Vectors(space) => Self::Vectors(space.keep(kept)?),

            Self::Precomputed(space) => Self::Precomputed(space.keep(kept)),
        })
    }

    pub fn space(&self) -> &dyn AnySpace {
        match self {
            Self::Sequences(space) => space,
            Self::Terms(space) => space,
            Self::Strings(space) => space,
            Self::Nodes(space) => space,
            Self::Vectors(space) => space,

            Self::Precomputed(space) => space,
        }
    }
}

/// Takes decision values: for some whole records, one for each output.
pub(crate) type Sink<'s> = &'s mut dyn FnMut(&[f64]) -> Result<()>;

/// Scores a batch of records, given whether it is the start of a file.
pub(crate) type Scorer<'a> =
    Box<dyn Fn(&Dataset, bool, &dyn Monitor, Sink<'_>) -> Result<()> + Send + Sync + 'a>;

/// What can be done in a space, whatever its samples are.
pub(crate) trait AnySpace: Sync {
    fn kind(&self) -> Kind;

    fn spec(&self) -> &KernelSpec;

    /// The number of samples.
    fn size(&self) -> usize;

    /// The matrix of the samples, which were fitted to `data`.
    fn gram<'a>(&'a self, data: &'a Dataset, monitor: &dyn Monitor) -> Result<Box<dyn Gram + 'a>>;

    /// Lends the matrix with a row for each new record and a column for each sample.
    fn cross(
        &self,
        data: &Dataset,
        monitor: &dyn Monitor,
        visit: &mut dyn FnMut(&dyn Cross) -> Result<()>,
    ) -> Result<()>;

    fn scorer<'a>(&'a self, expansion: &'a Expansion) -> Result<Scorer<'a>>;
}

impl<E: Encoder> Space<E> {
    fn keep(self, kept: &[usize]) -> Result<Self> {
        let (encoder, samples) = self.encoder.keep(self.samples, kept)?;
        Ok(Self { encoder, samples, built: self.built })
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

impl<E: Encoder> AnySpace for Space<E> {
    fn kind(&self) -> Kind {
        E::KIND
    }

    fn spec(&self) -> &KernelSpec {
        &self.built.spec
    }

    fn size(&self) -> usize {
        self.samples.borrow().count()
    }

    fn gram<'a>(&'a self, _: &'a Dataset, monitor: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        Ok(self.built.kernel.gram(self.samples.borrow(), monitor)?)
    }

    fn cross(
        &self,
        data: &Dataset,
        monitor: &dyn Monitor,
        visit: &mut dyn FnMut(&dyn Cross) -> Result<()>,
    ) -> Result<()> {
        let x = self.encode(data, true, monitor)?;
        visit(self.built.kernel.cross(&x, self.samples.borrow(), monitor)?.as_ref())
    }

    fn scorer<'a>(&'a self, expansion: &'a Expansion) -> Result<Scorer<'a>> {
        let predictor = Predictor::new(&self.built.kernel, self.samples.borrow(), expansion)?;
        Ok(Box::new(move |data, starts_file, monitor, sink| {
            let x = self.encode(data, starts_file, monitor)?;
            self.encoder.check_samples(&x, monitor)?;
            predictor.for_each_chunk(&x, monitor, sink)
        }))
    }
}

fn wrong_kind(data: &Dataset, expected: Kind) -> Error {
    let (file, found) = (data.origins.parts()[0].0, data.kind());
    Error::data(format!("{file} holds {found}, but the model was trained on {expected}"))
}
