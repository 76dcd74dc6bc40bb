//! A trained model that owns all its parts.

use std::ops::Deref;

use mercer_gram::{Error, Expansion, Result, Silent};
use mercer_seq::Sequences;
use ndarray::{Array2, ArrayBase, Axis, Data, Ix2};
use serde::{Deserialize, Deserializer, Serialize, de};
use sprs::{CsMat, CsMatBase};

use crate::kernel::{check_support, compress};
use crate::text::Symbols;
use crate::vector::{Element, Vectors};
use crate::{Kernel, Predictor, Samples};

/// A kernel, its support vectors and their coefficients: all that prediction needs, saved as one.
///
/// `S` is [`Sequences`], [`Symbols`], an [`Array2`], a [`CsMat`], or a slice such as a graph's nodes.
/// The [crate's front page](crate) has an example.
#[derive(Debug, Serialize)]
pub struct Machine<K, S: ?Sized> {
    kernel: K,
    support: Box<S>,
    expansion: Expansion,
}

impl<K: Kernel<S>, S: Samples + ?Sized> Machine<K, S> {
    /// Copies the support vectors out of the `training` samples. `support_vectors` gives the index
    /// and the coefficient of each, as a solution does, in the order that `expansion` has them.
    pub fn new(
        kernel: K,
        training: &(impl CopyRows<Owned = S> + ?Sized),
        support_vectors: impl IntoIterator<Item = (usize, f64)>,
        expansion: Expansion,
    ) -> Result<Self> {
        let rows = Vec::from_iter(support_vectors.into_iter().map(|(i, _)| i));
        if let Some(i) = rows.iter().find(|&&i| i >= training.count()) {
            return Err(Error::Shape(format!("no sample {i} among {}", training.count())));
        }
        Self::checked(kernel, training.copy_rows(&rows)?, expansion)
    }

    /// For each sample in turn, one decision value for each output.
    ///
    /// Each call copies `x` and makes a [`predictor`](Self::predictor). For many batches, keep one.
    pub fn decision_values(&self, x: &(impl CopyRows<Owned = S> + ?Sized)) -> Result<Vec<f64>> {
        let x = x.copy_rows(&Vec::from_iter(0..x.count()))?;
        self.predictor()?.decision_values(&x, &Silent)
    }

    /// Prepares to score batches of samples in place, with a monitor.
    pub fn predictor(&self) -> Result<Predictor<'_, S>> {
        Predictor::new(&self.kernel, &self.support, &self.expansion)
    }

    fn checked(kernel: K, support: Box<S>, expansion: Expansion) -> Result<Self> {
        check_support(&*support, &expansion)?;
        Ok(Self { kernel, support, expansion })
    }
}

impl<'de, K: Kernel<S> + Deserialize<'de>, S: Samples + ?Sized> Deserialize<'de> for Machine<K, S>
where
    Box<S>: Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Saved<K, B> {
            kernel: K,
            support: B,
            expansion: Expansion,
        }
        let Saved { kernel, support, expansion } = Saved::deserialize(from)?;
        Self::checked(kernel, support, expansion).map_err(de::Error::custom)
    }
}

/// Samples that a [`Machine`] can copy: owned collections, and views of arrays and matrices.
pub trait CopyRows: Samples {
    /// The type of the copy.
    type Owned: ?Sized;

    /// The samples at these indices, which must be below the [`count`](Samples::count).
    fn copy_rows(&self, rows: &[usize]) -> Result<Box<Self::Owned>>;
}

impl CopyRows for Sequences {
    type Owned = Self;

    fn copy_rows(&self, rows: &[usize]) -> Result<Box<Self>> {
        self.select(rows).map(Box::new)
    }
}

impl CopyRows for Symbols {
    type Owned = Self;

    fn copy_rows(&self, rows: &[usize]) -> Result<Box<Self>> {
        self.select(rows).map(Box::new)
    }
}

impl<T: Clone + Sync> CopyRows for [T] {
    type Owned = Self;

    fn copy_rows(&self, rows: &[usize]) -> Result<Box<Self>> {
        Ok(rows.iter().map(|&i| self[i].clone()).collect())
    }
}

impl<D: Data<Elem: Element> + Sync> CopyRows for ArrayBase<D, Ix2> {
    type Owned = Array2<D::Elem>;

    fn copy_rows(&self, rows: &[usize]) -> Result<Box<Self::Owned>> {
        Ok(Box::new(self.select(Axis(0), rows)))
    }
}

impl<I, V> CopyRows for CsMatBase<f64, usize, I, I, V>
where
    I: Deref<Target = [usize]> + Sync,
    V: Deref<Target = [f64]> + Sync,
{
    type Owned = CsMat<f64>;

    fn copy_rows(&self, rows: &[usize]) -> Result<Box<CsMat<f64>>> {
        self.check_layout()?;
        let (starts, columns, values) = compress(rows.iter().map(|&i| self.nonzeros(i)));
        Ok(Box::new(CsMat::new((rows.len(), self.cols()), starts, columns, values)))
    }
}
