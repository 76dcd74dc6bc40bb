//! What the kernels whose features are not words of one length have in common.

use mercer_gram::{Expansion, Gram, Monitor, Result, WarningKind};
use rayon::prelude::*;

use super::rbf::finish;
use super::routes::Weights;
use super::{Sequences, StringKernel};
use crate::kernel::{Corner, about_columns, check_rows, check_support, warn};
use crate::{Cross, Folded};

/// For each support vector, its coefficient in each output that has it.
pub(super) type Terms = [Vec<(usize, f64)>];

/// A kernel on encoded sequences, before the options that all string kernels share.
pub(super) trait Method: Clone + Send + Sync + 'static {
    /// What a sequence must hold to have a feature.
    const FEATURE: &'static str;

    /// The word kernel that holds the options and reads the letters.
    fn options(&self) -> &StringKernel;

    fn has_features(&self, codes: &[u8]) -> bool;

    fn self_kernel(&self, codes: &[u8]) -> f64;

    fn matrix(&self, sequences: &[Vec<u8>]) -> Result<Box<dyn Gram>>;

    /// The folded model, if it fits `budget` bytes.
    fn weights(
        &self,
        support: &[Vec<u8>],
        terms: &Terms,
        outputs: usize,
        budget: u64,
    ) -> Option<Box<dyn Weights>>;

    /// Encodes the user's sequences and warns of those that are not read whole.
    fn read(
        &self,
        x: &Sequences,
        length: Option<usize>,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Vec<u8>>> {
        let codes = self.options().encode(x);
        self.options().check_lengths(&codes, length)?;
        self.options().warn_of_letters(x, &codes, "words", monitor)?;
        let message =
            format!("a sequence without {} has no features and scores the bias", Self::FEATURE);
        warn(monitor, (WarningKind::NoFeatures, message), x.len(), &|i| {
            !self.has_features(&codes[i])
        })?;
        Ok(codes)
    }

    /// What a sequence's feature vector is multiplied by.
    fn scale(&self, codes: &[u8]) -> f64 {
        match self.options().normalize.then(|| self.self_kernel(codes)) {
            None => 1.0,
            Some(own) if own > 0.0 => own.sqrt().recip(),
            Some(_) => 0.0,
        }
    }
}

pub(super) fn gram(
    method: &impl Method,
    x: &Sequences,
    monitor: &dyn Monitor,
) -> Result<Box<dyn Gram>> {
    let StringKernel { normalize, rbf, .. } = *method.options();
    finish(method.matrix(&method.read(x, None, monitor)?)?, normalize, rbf)
}

pub(super) fn cross(
    method: &impl Method,
    x: &Sequences,
    y: &Sequences,
    monitor: &dyn Monitor,
) -> Result<Box<dyn Cross>> {
    let options = method.options();
    let columns = options.encode(y);
    options.check_lengths(&columns, None).map_err(about_columns(0))?;
    let mut codes = method.read(x, columns.first().map(Vec::len), monitor)?;
    codes.extend(columns);
    let gram = finish(method.matrix(&codes)?, options.normalize, options.rbf)?;
    Ok(Box::new(Corner::new(gram, x.len())))
}

pub(super) fn fold(
    method: &impl Method,
    support: &Sequences,
    expansion: &Expansion,
    budget: u64,
) -> Result<Option<Box<dyn Folded<Sequences>>>> {
    check_support(support, expansion)?;
    if method.options().rbf.is_some() || support.is_empty() {
        return Ok(None);
    }
    let codes = method.options().encode(support);
    method.options().check_lengths(&codes, None)?;
    let scales: Vec<f64> = codes.par_iter().map(|codes| method.scale(codes)).collect();
    let mut terms = vec![Vec::new(); codes.len()];
    for (number, output) in expansion.outputs().enumerate() {
        for (&i, beta) in output.indices.iter().zip(output.coefficients) {
            terms[i].push((number, beta * scales[i]));
        }
    }
    let (outputs, length) = (expansion.outputs().len(), codes[0].len());
    let weights = method.weights(&codes, &terms, outputs, budget);
    Ok(weights
        .map(|weights| Box::new(Model { method: method.clone(), weights, outputs, length }) as _))
}

struct Model<M> {
    method: M,
    weights: Box<dyn Weights>,
    outputs: usize,
    /// That of the first support vector.
    length: usize,
}

impl<M: Method> Folded<Sequences> for Model<M> {
    fn sums(&self, x: &Sequences, monitor: &dyn Monitor, out: &mut [f64]) -> Result<()> {
        check_rows(&(0..x.len()), x.len(), self.outputs, out)?;
        let codes = self.method.read(x, Some(self.length), monitor)?;
        let samples = out.par_chunks_mut(self.outputs.max(1)).zip(&codes);
        samples.for_each_init(Vec::new, |scratch, (out, codes)| {
            self.weights.sums(codes, scratch, out);
            let scale = self.method.scale(codes);
            out.iter_mut().for_each(|sum| *sum *= scale);
        });
        Ok(())
    }
}

/// Gives a [`Method`] the public face of a string kernel.
macro_rules! string_kernel {
    ($kernel:ty) => {
        impl $kernel {
            /// The alphabet.
            pub fn alphabet(&self) -> &$crate::string::Alphabet {
                self.options().alphabet()
            }

            /// Whether it reads one strand or both.
            pub fn strands(&self) -> $crate::string::Strands {
                self.options().strands()
            }

            /// Whether it divides by `√(K(x,x)·K(y,y))`.
            pub fn is_normalized(&self) -> bool {
                self.options().is_normalized()
            }

            /// The explicit feature map of `x`.
            pub fn features(&self, x: &Sequences, monitor: &dyn Monitor) -> Result<Features> {
                let (map, codes) = (self.map()?, self.read(x, None, monitor)?);
                map.into_features(&codes, &codes, monitor)
            }

            /// The features of `x` in the columns that [`features`](Self::features) gives
            /// `reference`. Other features are dropped, after normalising.
            pub fn features_against(
                &self,
                x: &Sequences,
                reference: &Sequences,
                monitor: &dyn Monitor,
            ) -> Result<Features> {
                let map = self.map()?;
                let codes = self.read(x, reference.get(0).map(<[u8]>::len), monitor)?;
                map.into_features(&codes, &self.options().encode(reference), monitor)
            }
        }

        impl $crate::Kernel<Sequences> for $kernel {
            fn gram<'a>(
                &'a self,
                x: &'a Sequences,
                monitor: &dyn Monitor,
            ) -> Result<Box<dyn Gram + 'a>> {
                $crate::string::method::gram(self, x, monitor)
            }

            fn cross<'a>(
                &'a self,
                x: &'a Sequences,
                y: &'a Sequences,
                monitor: &dyn Monitor,
            ) -> Result<Box<dyn $crate::Cross + 'a>> {
                $crate::string::method::cross(self, x, y, monitor)
            }

            fn fold(
                &self,
                support: &Sequences,
                expansion: &mercer_gram::Expansion,
                budget: u64,
            ) -> Result<Option<Box<dyn $crate::Folded<Sequences>>>> {
                $crate::string::method::fold(self, support, expansion, budget)
            }
        }
    };
}

pub(super) use string_kernel;
