//! What `gamma=scale` is the inverse of.

use mercer_gram::Error;
use mercer_kernels::Samples;
use mercer_kernels::vector::{Chi2, Laplacian, Vectors};

use crate::Result;

#[derive(Clone, Copy)]
pub(crate) enum Spread {
    /// `features × variance`
    Variance,
    /// The mean distance of `laplacian`.
    Manhattan,
    /// The mean distance of `chi2`.
    ChiSquared,
}

impl Spread {
    /// The value of `gamma=scale` for the `rows` of `x`, or for all of them.
    pub fn gamma(
        self,
        x: &impl Vectors,
        rows: Option<&[usize]>,
        by_variance: impl FnOnce() -> Result<f64>,
    ) -> Result<f64> {
        let picked = Picked { x, rows };
        let gamma = match self {
            Self::Variance => return by_variance(),
            Self::Manhattan => Laplacian::scale_gamma(&picked),
            Self::ChiSquared => Chi2::scale_gamma(&picked),
        };
        Ok(gamma.map_err(|error| match error {
            Error::Sample { index, reason, .. } => Error::sample(picked.row(index), reason),
            other => other,
        })?)
    }
}

struct Picked<'a, S> {
    x: &'a S,
    rows: Option<&'a [usize]>,
}

impl<S> Picked<'_, S> {
    fn row(&self, i: usize) -> usize {
        self.rows.map_or(i, |rows| rows[i])
    }
}

impl<S: Vectors> Samples for Picked<'_, S> {
    fn count(&self) -> usize {
        self.rows.map_or(self.x.count(), <[usize]>::len)
    }
}

impl<S: Vectors> Vectors for Picked<'_, S> {
    const SPARSE: bool = S::SPARSE;

    fn features(&self) -> usize {
        self.x.features()
    }

    fn nonzeros(&self, i: usize) -> impl Iterator<Item = (usize, f64)> {
        self.x.nonzeros(self.row(i))
    }
}
