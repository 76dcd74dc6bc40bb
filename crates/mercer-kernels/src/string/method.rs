//! From letters to a Gram matrix, a primal form or features, for kernels that count patterns.

use mercer_gram::{Expansion, Gram, Monitor, Result, WarningKind};
use mercer_seq::Sequences;
use rayon::prelude::*;

use super::comparison::Comparison;
use super::features::{FeatureMap, Features};
use super::options::StringOptions;
use super::routes::Demand;
use super::sliding::Windows;
use super::words::Weights;
use crate::kernel::{Corner, MaybePrimal, about_columns, check_rows, check_support, samples_where};
use crate::normalize::{finish, unit_scale};
use crate::{Cross, Primal};

/// A primal form, or `None` if it would be too large.
pub(super) type MaybeWeights = Result<Option<Box<dyn Weights>>>;

/// A kernel on encoded sequences, before the options that all string kernels share.
pub(super) trait Method: Send + Sync {
    fn options(&self) -> &StringOptions;

    /// How it compares words, if its features are words of one length.
    fn comparison(&self) -> Option<&Comparison> {
        None
    }

    /// What a sequence must hold to have a feature, for a warning.
    fn least_feature(&self) -> String;

    fn has_features(&self, codes: &[u8]) -> bool;

    fn feature_map(&self) -> Result<FeatureMap>;

    fn self_kernels(&self, sequences: &[Vec<u8>]) -> Result<Vec<f64>>;

    fn matrix(&self, sequences: Vec<Vec<u8>>, demand: Demand) -> Result<Box<dyn Gram + '_>>;

    /// The primal form of one or more support vectors, if it fits `budget` bytes.
    fn weights(&self, support: &[Vec<u8>], expansion: &Expansion, budget: u64) -> MaybeWeights;

    /// Encodes the user's sequences and warns of those that are not read whole.
    fn read(
        &self,
        x: &Sequences,
        length: Option<usize>,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Vec<u8>>> {
        let codes = self.options().encode_all(x);
        self.options().check_lengths(&codes, length)?;
        self.options().warn_of_letters(x, &codes, "words", monitor)?;
        let least = self.least_feature();
        let message = format!("a sequence without {least} has no features and scores the bias");
        let featureless = samples_where(x.len(), &|i| !self.has_features(&codes[i]));
        monitor.warn_of(featureless, WarningKind::NoFeatures, &message)?;
        Ok(codes)
    }

    /// What each sequence's feature vector is multiplied by.
    fn scales(&self, sequences: &[Vec<u8>]) -> Result<Vec<f64>> {
        if !self.options().normalize {
            return Ok(vec![1.0; sequences.len()]);
        }
        Ok(self.self_kernels(sequences)?.into_iter().map(unit_scale).collect())
    }
}

pub(super) fn cross<'a>(
    method: &'a dyn Method,
    (x, y): (&Sequences, &Sequences),
    monitor: &dyn Monitor,
) -> Result<Box<dyn Cross + 'a>> {
    let (options, height) = (method.options(), x.len());
    let columns = options.encode_all(y);
    options.check_lengths(&columns, None).map_err(about_columns(0))?;
    let mut codes = method.read(x, columns.first().map(Vec::len), monitor)?;
    codes.extend(columns);
    let gram = method.matrix(codes, Demand::Corner { height });
    let gram = gram.and_then(|gram| finish(gram, options.normalize, options.rbf));
    Ok(Corner::boxed(gram.map_err(about_columns(height))?, height))
}

/// The features of `x`, in the columns of `reference` or else in its own.
pub(super) fn features(
    method: &dyn Method,
    x: &Sequences,
    reference: Option<&Sequences>,
    monitor: &dyn Monitor,
) -> Result<Features> {
    let map = method.feature_map()?;
    let codes = method.read(x, reference.and_then(|all| all.get(0)).map(<[u8]>::len), monitor)?;
    let reference = reference.map(|reference| method.options().encode_all(reference));
    map.into_features(&codes, reference.as_ref().unwrap_or(&codes), monitor)
}

pub(super) fn primal(
    method: Box<dyn Method>,
    support: &Sequences,
    expansion: &Expansion,
    budget: u64,
) -> MaybePrimal<Sequences> {
    check_support(support, expansion)?;
    if method.options().rbf.is_some() || support.is_empty() {
        return Ok(None);
    }
    let codes = method.options().encode_all(support);
    method.options().check_lengths(&codes, None)?;
    let (outputs, length) = (expansion.outputs().len(), codes[0].len());
    let weights = method.weights(&codes, expansion, budget)?;
    Ok(weights.map(|weights| Box::new(StringPrimal { method, weights, outputs, length }) as _))
}

struct StringPrimal {
    method: Box<dyn Method>,
    weights: Box<dyn Weights>,
    outputs: usize,
    /// The length of the first support vector.
    length: usize,
}

impl Primal<Sequences> for StringPrimal {
    fn sums(&self, x: &Sequences, monitor: &dyn Monitor, out: &mut [f64]) -> Result<()> {
        let Self { method, weights, outputs, length } = self;
        check_rows(&(0..x.len()), x.len(), *outputs, out)?;
        if let Some(comparison) = method.comparison()
            && let Some(windows) = Windows::new(method.options(), comparison, x)
        {
            return windows.sums(weights.as_ref(), *outputs, out);
        }
        let codes = method.read(x, Some(*length), monitor)?;
        let samples = out.par_chunks_mut(1.max(*outputs)).zip(&codes).zip(method.scales(&codes)?);
        samples.for_each_init(Vec::new, |scratch, ((out, codes), scale)| {
            weights.sums(codes, scratch, out);
            out.iter_mut().for_each(|sum| *sum *= scale);
        });
        Ok(())
    }
}

/// Makes a [`Method`] a [`Kernel`](crate::Kernel) with explicit features.
macro_rules! kernel_from_method {
    ($kernel:ty) => {
        impl $kernel {
            /// The explicit feature map of `x`, or an error if the kernel has none: see [`Features`].
            pub fn features(&self, x: &Sequences, monitor: &dyn Monitor) -> Result<Features> {
                method::features(self, x, None, monitor)
            }

            /// The features of `x` in the columns that [`features`](Self::features) gives
            /// `reference`, so that test rows fit training rows. Other features are dropped, after
            /// normalising.
            pub fn features_against(
                &self,
                x: &Sequences,
                reference: &Sequences,
                monitor: &dyn Monitor,
            ) -> Result<Features> {
                method::features(self, x, Some(reference), monitor)
            }
        }

        impl $crate::Kernel<Sequences> for $kernel {
            fn gram<'a>(
                &'a self,
                x: &'a Sequences,
                monitor: &dyn Monitor,
            ) -> Result<Box<dyn Gram + 'a>> {
                let gram = self.matrix(self.read(x, None, monitor)?, Demand::Square)?;
                $crate::normalize::finish(gram, self.options.normalize, self.options.rbf)
            }

            fn cross<'a>(
                &'a self,
                x: &'a Sequences,
                y: &'a Sequences,
                monitor: &dyn Monitor,
            ) -> Result<Box<dyn $crate::Cross + 'a>> {
                method::cross(self, (x, y), monitor)
            }

            fn primal(
                &self,
                support: &Sequences,
                expansion: &Expansion,
                budget: u64,
            ) -> $crate::kernel::MaybePrimal<Sequences> {
                method::primal(Box::new(self.clone()), support, expansion, budget)
            }
        }
    };
}

pub(super) use kernel_from_method;
