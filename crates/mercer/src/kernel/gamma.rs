//! The key `gamma`, and its default `scale`, which is the inverse of the spread of the data.

use mercer_kernels::Samples;
use mercer_kernels::vector::{Chi2, Laplacian, Vectors};

use super::Value;
use super::keys::Key;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Gamma {
    Scale,
    Given(f64),
}

impl Value for Gamma {
    fn parse(text: &str) -> Result<Self, String> {
        let is_scale = text.eq_ignore_ascii_case("scale");
        if is_scale { Ok(Self::Scale) } else { f64::parse(text).map(Self::Given) }
    }

    fn spell(&self) -> String {
        if let Self::Given(gamma) = self { gamma.spell() } else { "scale".into() }
    }
}

impl Key<Gamma> {
    /// `None` while it is still to be taken from the data.
    pub fn number(&self) -> Option<f64> {
        if let Some(&Gamma::Given(gamma)) = self.peek() { Some(gamma) } else { None }
    }

    pub fn fit(&mut self, scale: Scale<'_>, spread: Spread) -> Result<f64> {
        let gamma = self.number().map_or_else(|| scale(spread), Ok)?;
        self.set(Gamma::Given(gamma));
        Ok(gamma)
    }
}

/// Computes the value of `gamma=scale` from the training records.
pub(crate) type Scale<'a> = &'a dyn Fn(Spread) -> Result<f64>;

/// The [`Scale`] of a kernel that was fitted before, and has no training records.
pub(crate) fn no_scale(_: Spread) -> Result<f64> {
    Err(Error::data("gamma is missing"))
}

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
    /// The value of `gamma=scale` for the `rows` of `x`.
    pub fn gamma(
        self,
        x: &impl Vectors,
        rows: &[usize],
        by_variance: impl FnOnce() -> Result<f64>,
    ) -> Result<f64> {
        let picked = Picked { x, rows };
        let gamma = match self {
            Self::Variance => return by_variance(),
            Self::Manhattan => Laplacian::scale_gamma(&picked),
            Self::ChiSquared => Chi2::scale_gamma(&picked),
        };
        Ok(gamma.map_err(|error| match error {
            mercer_gram::Error::Sample { index, reason, .. } => {
                mercer_gram::Error::sample(rows[index], reason)
            }
            other => other,
        })?)
    }
}

struct Picked<'a, S> {
    x: &'a S,
    rows: &'a [usize],
}

impl<S: Vectors> Samples for Picked<'_, S> {
    fn count(&self) -> usize {
        self.rows.len()
    }
}

impl<S: Vectors> Vectors for Picked<'_, S> {
    const SPARSE: bool = S::SPARSE;

    fn features(&self) -> usize {
        self.x.features()
    }

    fn nonzeros(&self, i: usize) -> impl Iterator<Item = (usize, f64)> {
        self.x.nonzeros(self.rows[i])
    }
}
