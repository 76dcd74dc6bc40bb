//! What the targets say of each kernel's weight.

use mercer_gram::{Error, Gram, Matrix, Monitor, Result, Subset, Targets, check_length};

use crate::columns::{centre, columns, sample, signs};
use crate::covariance::{Covariance, dot};
use crate::quadratic::Quadratic;

/// The most records that are used if some kernel has no product, as its whole matrix is then held.
const MOST_WITHOUT_PRODUCT: usize = 2000;
/// The weights have the covariance `4H⁻¹`: half of it from the targets, and half from the probe.
const VARIANCE: f64 = 4.0;
/// Equal shares count as much as evidence of so many squared standard errors.
const PRIOR: f64 = 9.0;
/// A kernel with a smaller share is not worth its cost.
const LEAST_SHARE: f64 = 0.03;

/// The likelihood of the weights of some kernels, as a quadratic around a first guess.
#[derive(Clone, Debug)]
pub struct Evidence {
    misfit: Quadratic,
    scales: Vec<f64>,
    are_open: Vec<bool>,
}

impl Evidence {
    /// The most records that are used. More would not give better machines.
    pub const MOST_RECORDS: usize = 8000;

    /// Weighs one or more matrices of the same records, on a [`sample`] of them.
    ///
    /// Copies of a record speak for whichever kernel is closest to the identity, so leave them out.
    pub fn new(grams: &[&dyn Gram], targets: &Targets, monitor: &dyn Monitor) -> Result<Self> {
        let Hearing { parts, columns, size } = Hearing::new(grams, targets)?;
        let covariance = Covariance::new(&Vec::from_iter(parts.iter().map(|part| &**part)))?;
        Self::of_columns(covariance, &columns, size, monitor)
    }

    /// With `u = V⁻¹y`, twice the log-likelihood has the gradient `uᵀKₜu − tr(V⁻¹Kₜ)`, and about the
    /// curvature `tr(V⁻¹KₛKₜV⁻¹)`. One probe of random signs gives the traces (Hutchinson 1989).
    fn of_columns(
        mut covariance: Covariance<'_>,
        columns: &[Vec<f64>],
        size: usize,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let mut signs = Vec::from_iter(signs(1).take(size));
        centre(&mut signs);
        let probe = covariance.products(&signs)?;
        let solved = covariance.solve(&probe, monitor)?;
        let noise = solved.len() - 1;
        let h =
            Vec::from_iter(solved.iter().map(|s| Vec::from_iter(solved.iter().map(|t| dot(s, t)))));

        // Newton's step from the guess `w₀` solves `Hw = Hw₀ + gradient`.
        let mut b = vec![0.0; h.len()];
        for column in columns {
            let column = covariance.products(column)?;
            let u = covariance.solve(&column, monitor)?;
            for (t, b) in b.iter_mut().enumerate() {
                let gradient = dot(&u[t], &u[noise]) - dot(&probe[t], &solved[noise]);
                *b += (dot(&h[t], &covariance.guess) + gradient) / columns.len() as f64;
            }
        }
        let Covariance { scales, .. } = covariance;
        let are_open = scales.iter().map(|&scale| scale > 0.0).collect();
        Ok(Self { misfit: Quadratic { h, b }, scales, are_open })
    }

    /// The same evidence, for a sum that leaves these kernels out.
    #[must_use]
    pub fn without(&self, kernels: &[usize]) -> Self {
        let is_open = |(kernel, &is_open): (usize, &bool)| is_open && !kernels.contains(&kernel);
        Self { are_open: self.are_open.iter().enumerate().map(is_open).collect(), ..self.clone() }
    }

    /// By how many standard errors the targets are explained worse without these kernels.
    pub fn need_of(&self, kernels: &[usize]) -> f64 {
        let misfit = |evidence: &Self| self.misfit.minimum(&evidence.are_open).1;
        ((misfit(&self.without(kernels)) - misfit(self)).max(0.0) / VARIANCE).sqrt()
    }

    /// Each kernel's share of the variance of the sum. The weaker the evidence, the closer the shares
    /// are to equal. A share under 3% becomes 0, and so does that of a constant kernel.
    pub fn shares(&self) -> Vec<f64> {
        let strength = self.need_of(&Vec::from_iter(0..self.scales.len())).powi(2);
        let estimate = to_shares(self.misfit.minimum(&self.are_open).0);
        let equal = to_shares(self.are_open.iter().map(|&is_open| f64::from(is_open)).collect());
        let mixed = estimate.iter().zip(equal).map(|(own, equal)| strength * own + PRIOR * equal);
        let mut shares = to_shares(mixed.collect());
        let least = shares.iter().copied().fold(0.0, f64::max).min(LEAST_SHARE);
        shares.iter_mut().filter(|share| **share < least).for_each(|share| *share = 0.0);
        to_shares(shares)
    }

    /// The weight of each kernel, whatever its own scale. In the feature space of the sum, the records
    /// lie at a mean square distance of 1 from their mean.
    pub fn weights(&self) -> Vec<f64> {
        self.shares().iter().zip(&self.scales).map(|(share, scale)| share * scale).collect()
    }
}

/// The matrices and the targets of the records that are heard.
pub(crate) struct Hearing<'a> {
    pub parts: Vec<Box<dyn Gram + 'a>>,
    pub columns: Vec<Vec<f64>>,
    pub size: usize,
}

impl<'a> Hearing<'a> {
    pub fn new(grams: &[&'a dyn Gram], targets: &Targets) -> Result<Self> {
        if grams.is_empty() || targets.records() == 0 {
            return Err(Error::Shape("weights need at least one kernel and one record".into()));
        }
        let has_products = grams.iter().all(|gram| gram.cost().product.is_some());
        let most = if has_products { Evidence::MOST_RECORDS } else { MOST_WITHOUT_PRODUCT };
        let (kept, mut parts) = (sample(targets, most), Vec::new());
        for &gram in grams {
            check_length("a row of a kernel", gram.size(), targets.records())?;
            parts.push(part_of(gram, &kept)?);
        }
        Ok(Self { parts, columns: columns(&targets.select(&kept)?), size: kept.len() })
    }
}

/// The matrix of the records `kept`, in the form that multiplies fastest.
fn part_of<'a>(gram: &'a dyn Gram, kept: &[usize]) -> Result<Box<dyn Gram + 'a>> {
    let restricted = if kept.len() < gram.size() { gram.restrict(kept)? } else { None };
    let part = match restricted {
        Some(restricted) => restricted,
        None => Box::new(Subset::new(gram, kept.to_vec())?),
    };
    Ok(if part.cost().product.is_some() { part } else { Box::new(Matrix::from_gram(&part)?) })
}

/// Scales numbers that are not negative to a sum of 1, unless all are 0.
fn to_shares(mut values: Vec<f64>) -> Vec<f64> {
    let total = values.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    values.iter_mut().for_each(|value| *value /= total);
    values
}
