//! What the rest of the crate may ask of a named kernel. Nothing asks for its name.

use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::sync::Arc;

use mercer_kernels::graph::{Graph, GraphKernel};
use mercer_kernels::string::{
    AlignmentKernel, DegreeKernel, Explainable, Features, GappyKernel, KnownNeighbours, Strands,
    StringKernel,
};
use mercer_kernels::text::TextKernel;
use mercer_kernels::vector::{Polynomial, Rbf};
use mercer_kernels::{Kernel, Landmarks};
use mercer_seq::{Alphabet, Sequences, Substitution};
use sprs::CsMat;

use super::{Keys, Scale, Spread};
use crate::encode::{Points, View};
use crate::{Error, Kind, Monitor, Result};

/// A kernel that the command line and the model file know, with its typed [`Keys`].
///
/// It is fitted by the one `fit_` method for its kind of samples: in training, in each fold, and when a
/// model is loaded. That gives each key that it uses a value.
pub(crate) trait NamedKernel: Keys + CloneKernel + Debug + Send + Sync {
    fn fit_sequences(&mut self, _alphabet: &Alphabet) -> Result<SequenceKernel> {
        Err(misfit())
    }

    /// The same, for a kernel that is to be approximated through these landmarks.
    fn fit_to_landmarks(&mut self, alphabet: &Alphabet, _: &Sequences) -> Result<SequenceKernel> {
        self.fit_sequences(alphabet)
    }

    /// That approximation. `known` is for a kernel that [finds neighbours](Self::finds_neighbours).
    fn approximate(
        &mut self,
        alphabet: &Alphabet,
        landmarks: Arc<Sequences>,
        _known: KnownNeighbours,
    ) -> Result<SequenceKernel> {
        let exact = self.fit_to_landmarks(alphabet, &landmarks)?.into_kernel();
        Ok(SequenceKernel::Other(Box::new(Landmarks::new(exact, landmarks)?)))
    }

    /// Whether it compares a sequence only with the landmarks that are close to it. Every class then
    /// needs some, and a model keeps the neighbours of its support vectors.
    fn finds_neighbours(&self) -> bool {
        false
    }

    /// The default of `landmarks`, if the kernel always has some.
    fn usual_landmarks(&self) -> Option<usize> {
        None
    }

    /// On a document's characters or words. `letters` counts the different ones in training.
    fn fit_strings(&mut self, _letters: &dyn Fn() -> Result<usize>) -> Result<TextKernel> {
        Err(misfit())
    }

    /// On coded rows, or on the terms of documents.
    fn fit_vectors(&mut self, _scale: Scale<'_>) -> Result<Box<dyn VectorKernel>> {
        Err(misfit())
    }

    fn fit_nodes(&mut self, _graph: &Graph) -> Result<GraphKernel> {
        Err(misfit())
    }

    /// Whether fitting takes anything from the training records. If not, all folds share one matrix.
    fn learns(&self, _kind: Kind) -> bool {
        false
    }

    /// The key that matters most, with the values that a search tries first.
    fn main_key(&self, _records: &Searched<'_>) -> Result<Option<KeyRange>> {
        Ok(None)
    }

    /// What it sees of a document.
    fn view(&self) -> View {
        View::Terms
    }

    fn values(&self) -> VectorValues {
        VectorValues::Any
    }

    /// The word length, if it has been fitted as the normalised spectrum kernel on both strands.
    fn plain_spectrum(&self) -> Option<usize> {
        None
    }

    /// Whether it compares sequences position by position.
    fn is_positional(&self) -> bool {
        false
    }

    /// What it sees of a sequence, for the summary of a sum.
    fn subject(&self) -> &'static str {
        "words anywhere"
    }

    /// Whether a word counts the same wherever it lies, if it compares words.
    fn has_free_words(&self) -> bool {
        true
    }

    /// Why it cannot do without a bias, if it cannot.
    fn need_of_bias(&self) -> Option<&'static str> {
        None
    }

    /// The closed form of a fitted kernel, where other code has a use for it.
    fn formula(&self) -> Option<Formula> {
        None
    }

    /// The fitted kernel as a LIBSVM model names it, if LIBSVM has it.
    fn in_libsvm(&self) -> Option<LibsvmKernel> {
        None
    }

    /// What writes out its alignments, if it aligns sequences.
    fn aligner(&self, _alphabet: &Alphabet) -> Option<AlignmentKernel> {
        None
    }

    /// The substitution matrix that it takes from a file.
    fn matrix(&self) -> Option<&MatrixFile> {
        None
    }

    /// Gives it that matrix, so that the file need not be read.
    fn set_matrix(&mut self, _scores: Substitution) {}
}

/// The `kernel_type` in a LIBSVM model, and the parameters there.
pub(crate) type LibsvmKernel = (&'static str, Vec<(&'static str, f64)>);

fn misfit() -> Error {
    mercer_gram::Error::parameter("it", "does not take these records").into()
}

pub(crate) trait CloneKernel {
    fn boxed(&self) -> Box<dyn NamedKernel>;
}

impl<K: NamedKernel + Clone + 'static> CloneKernel for K {
    fn boxed(&self) -> Box<dyn NamedKernel> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn NamedKernel> {
    fn clone(&self) -> Self {
        (**self).boxed()
    }
}

/// A kernel on sequences, by what else it offers.
pub(crate) enum SequenceKernel {
    /// It compares words of one length.
    Words(Box<StringKernel>),
    Mapped(Box<dyn Mapped>),
    Other(Box<dyn Kernel<Sequences>>),
}

impl SequenceKernel {
    pub fn into_kernel(self) -> Box<dyn Kernel<Sequences>> {
        match self {
            Self::Words(kernel) => kernel,
            Self::Mapped(kernel) => kernel,
            Self::Other(kernel) => kernel,
        }
    }
}

/// A kernel that counts patterns of letters. It has importances, and may have an explicit feature map.
pub(crate) trait Mapped: Kernel<Sequences> + Explainable {
    fn strands(&self) -> Strands;

    /// The features of `x`, in the columns of `reference`, or else in its own.
    fn map(
        &self,
        x: &Sequences,
        reference: Option<&Sequences>,
        monitor: &dyn Monitor,
    ) -> Result<Features>;
}

macro_rules! mapped {
    ($($kernel:ty),*) => {$(
        impl Mapped for $kernel {
            fn strands(&self) -> Strands {
                self.strands()
            }

            fn map(
                &self,
                x: &Sequences,
                reference: Option<&Sequences>,
                monitor: &dyn Monitor,
            ) -> Result<Features> {
                Ok(match reference {
                    Some(reference) => self.features_against(x, reference, monitor)?,
                    None => self.features(x, monitor)?,
                })
            }
        }
    )*};
}

mapped!(StringKernel, DegreeKernel, GappyKernel);

/// A kernel on the terms of documents, and on coded rows.
pub(crate) trait VectorKernel: Kernel<CsMat<f64>> + Kernel<Points> {}

impl<K: Kernel<CsMat<f64>> + Kernel<Points>> VectorKernel for K {}

/// The values that a kernel on vectors takes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum VectorValues {
    Any,
    NotNegative,
    /// Counts of terms, with no other weight.
    Counts,
}

pub(crate) enum Formula {
    Linear,
    Polynomial(Polynomial),
    Gaussian(Rbf),
}

/// The value of `matrix=`.
#[derive(Clone, Debug)]
pub(crate) struct MatrixFile {
    pub path: String,
    /// Its content, once it is read.
    pub scores: Option<Substitution>,
}

/// The records of a search.
pub(crate) struct Searched<'a> {
    pub kind: Kind,
    pub is_nucleic: bool,
    pub scale: Scale<'a>,
}

/// Values of a key, and how a search goes on beyond them.
pub(crate) struct KeyRange {
    pub key: &'static str,
    pub values: Vec<f64>,
    pub growth: Growth,
    pub bounds: RangeInclusive<f64>,
}

impl Searched<'_> {
    /// Values of `gamma` around the power of two that is nearest to `gamma=scale`.
    pub fn gammas(&self, spread: Spread) -> Result<Option<KeyRange>> {
        if self.kind != Kind::Vectors {
            return Ok(None);
        }
        let middle = (self.scale)(spread)?.log2().round().exp2();
        let values = [middle / 4.0, middle, middle * 4.0];
        Ok(Some(KeyRange::ratios("gamma", &values, middle / 1024.0..=middle * 1024.0)))
    }
}

pub(crate) enum Growth {
    Step(f64),
    Factor(f64),
}

impl KeyRange {
    /// Whole numbers, from `first` and `second` on in such steps.
    pub fn steps(key: &'static str, [first, second]: [u8; 2], bounds: RangeInclusive<u8>) -> Self {
        let bounds = f64::from(*bounds.start())..=f64::from(*bounds.end());
        let growth = Growth::Step((second - first).into());
        Self { key, values: vec![first.into(), second.into()], growth, bounds }
    }

    /// Numbers in equal ratios.
    pub fn ratios(key: &'static str, values: &[f64], bounds: RangeInclusive<f64>) -> Self {
        Self { key, values: values.into(), growth: Growth::Factor(values[1] / values[0]), bounds }
    }
}
