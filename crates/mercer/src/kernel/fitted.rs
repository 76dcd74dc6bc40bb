//! A fitted kernel of any kind.

use std::ops::Deref;

use mercer_gram::Expansion;

use super::samples::AnyFitted;
use super::{Fields, Fitted, KernelSpec, MatrixColumns, Scale, Summed};
use crate::encode::{Coding, Encoded, Letters, Nodes, Strings, Terms};
use crate::{Dataset, Result};

/// All that was learnt from the training records, short of the solution. A model keeps it.
pub(crate) enum FittedKernel {
    Sequences(Fitted<Letters>),
    Terms(Fitted<Terms>),
    Summed(Summed),
    Strings(Fitted<Strings>),
    Nodes(Fitted<Nodes>),
    Vectors(Fitted<Coding>),
    Precomputed(MatrixColumns),
    Fields(Fields<Self>),
}

impl FittedKernel {
    pub fn on_sequences(spec: &KernelSpec, encoded: Encoded<Letters>) -> Result<Self> {
        let alphabet = encoded.0.alphabet.clone();
        Fitted::new(spec, encoded, |term| Ok(term.fit_sequences(&alphabet)?.into_kernel()))
            .map(Self::Sequences)
    }

    pub fn on_terms(spec: &KernelSpec, x: Encoded<Terms>, scale: Scale<'_>) -> Result<Self> {
        Fitted::on_terms(spec, x, scale).map(Self::Terms)
    }

    /// `rows` are the samples whose different letters a kernel may count.
    pub fn on_strings(spec: &KernelSpec, x: Encoded<Strings>, rows: &[usize]) -> Result<Self> {
        let samples = x.1.clone();
        let letters = || Ok(samples.select(rows)?.distinct());
        Fitted::<Strings>::new(spec, x, |term| Ok(Box::new(term.kernel.fit_strings(&letters)?)))
            .map(Self::Strings)
    }

    pub fn on_nodes(spec: &KernelSpec, x: Encoded<Nodes>) -> Result<Self> {
        let network = x.0.0.clone();
        Fitted::<Nodes>::new(spec, x, |term| Ok(Box::new(term.kernel.fit_nodes(network.graph())?)))
            .map(Self::Nodes)
    }

    pub fn on_vectors(spec: &KernelSpec, x: Encoded<Coding>, scale: Scale<'_>) -> Result<Self> {
        Ok(Self::Vectors(Fitted::<Coding>::new(spec, x, |term| {
            Ok(term.kernel.fit_vectors(scale)?)
        })?))
    }

    /// What a model keeps: only these samples, which are the support vectors of the expansion, or
    /// else their weights. `some` of them show what each field usually adds.
    pub fn for_model(
        &self,
        (support, expansion): (&[usize], &Expansion),
        some: &dyn Fn() -> Result<Dataset>,
    ) -> Result<Self> {
        match self {
            Self::Terms(fitted) if fitted.spec.is_linear() => {
                Summed::new(fitted, support, expansion).map(Self::Summed)
            }
            Self::Fields(fields) => {
                let mut kept = fields.map(|own| own.for_model((support, expansion), some))?;
                let records = some()?;
                for field in &mut kept.all {
                    field.usual = field.moments(&records, expansion)?;
                }
                Ok(Self::Fields(kept))
            }
            _ => self.select(support),
        }
    }

    /// A model's kernel as weights, if it is a linear one of documents.
    pub fn summed(&self, expansion: &Expansion) -> Result<Option<Summed>> {
        match self {
            Self::Terms(fitted) if fitted.spec.is_linear() => {
                Summed::new(fitted, &Vec::from_iter(0..self.size()), expansion).map(Some)
            }
            Self::Summed(summed) => Ok(Some(summed.clone())),
            _ => Ok(None),
        }
    }

    /// The kernel of each field, or else itself.
    pub fn parts(&self) -> Vec<&Self> {
        let Self::Fields(fields) = self else { return vec![self] };
        fields.all.iter().map(|field| &field.kernel).collect()
    }

    /// What turns documents into vectors of terms, if it takes those.
    pub fn terms(&self) -> Option<&Fitted<Terms>> {
        match self {
            Self::Terms(fitted) => Some(fitted),
            Self::Summed(summed) => Some(&summed.fitted),
            _ => None,
        }
    }

    /// The same kernel with only these samples.
    pub fn select(&self, kept: &[usize]) -> Result<Self> {
        Ok(match self {
            Self::Sequences(fitted) => Self::Sequences(fitted.select(kept)?),
            Self::Terms(fitted) => Self::Terms(fitted.select(kept)?),
            Self::Summed(_) => return Err(Summed::has_no_documents()),
            Self::Strings(fitted) => Self::Strings(fitted.select(kept)?),
            Self::Nodes(fitted) => Self::Nodes(fitted.select(kept)?),
            Self::Vectors(fitted) => Self::Vectors(fitted.select(kept)?),
            Self::Precomputed(columns) => Self::Precomputed(columns.select(kept)),
            Self::Fields(fields) => Self::Fields(fields.map(|own| own.select(kept))?),
        })
    }
}

impl Fitted<Terms> {
    pub fn on_terms(spec: &KernelSpec, x: Encoded<Terms>, scale: Scale<'_>) -> Result<Self> {
        Self::new(spec, x, |term| Ok(term.kernel.fit_vectors(scale)?))
    }
}

impl Deref for FittedKernel {
    type Target = dyn AnyFitted;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Sequences(fitted) => fitted,
            Self::Terms(fitted) => fitted,
            Self::Summed(summed) => summed,
            Self::Strings(fitted) => fitted,
            Self::Nodes(fitted) => fitted,
            Self::Vectors(fitted) => fitted,
            Self::Precomputed(columns) => columns,
            Self::Fields(fields) => fields,
        }
    }
}
