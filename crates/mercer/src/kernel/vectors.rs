//! The keys of the kernels on vectors.

use mercer_kernels::Kernel;
use mercer_kernels::vector::{Chi2, Diffusion, Laplacian, Linear, Polynomial, Rbf, Sigmoid};
use sprs::CsMat;

use super::Spread;
use super::keys::Keys;
use crate::Result;
use crate::space::Points;

pub(super) type VectorKernel = Box<dyn OnVectors>;

/// A kernel on the terms of documents, and on coded rows.
pub(super) trait OnVectors: Kernel<CsMat<f64>> + Kernel<Points> {}

impl<K: Kernel<CsMat<f64>> + Kernel<Points>> OnVectors for K {}

/// Computes the value of `gamma=scale`.
pub(super) type Scale<'a> = &'a dyn Fn(Spread) -> Result<f64>;

pub(super) fn linear(_: &mut Keys<'_>, _: Scale<'_>) -> Result<VectorKernel> {
    Ok(Box::new(Linear::new()))
}

pub(super) fn poly(keys: &mut Keys<'_>, scale: Scale<'_>) -> Result<VectorKernel> {
    Ok(Box::new(polynomial(keys, scale)?))
}

pub(super) fn polynomial(keys: &mut Keys<'_>, scale: Scale<'_>) -> Result<Polynomial> {
    let poly =
        Polynomial::new(keys.get("degree", 3)?)?.gamma(gamma(keys, scale, Spread::Variance)?)?;
    Ok(poly.coef0(keys.get("coef0", 0.0)?)?)
}

pub(super) fn rbf(keys: &mut Keys<'_>, scale: Scale<'_>) -> Result<VectorKernel> {
    Ok(Box::new(match keys.optional("sigma")? {
        Some(sigma) => Rbf::from_sigma(sigma)?,
        None => Rbf::new(gamma(keys, scale, Spread::Variance)?)?,
    }))
}

pub(super) fn laplacian(keys: &mut Keys<'_>, scale: Scale<'_>) -> Result<VectorKernel> {
    Ok(Box::new(Laplacian::new(gamma(keys, scale, Spread::Manhattan)?)?))
}

pub(super) fn chi2(keys: &mut Keys<'_>, scale: Scale<'_>) -> Result<VectorKernel> {
    Ok(Box::new(Chi2::new(gamma(keys, scale, Spread::ChiSquared)?)?))
}

pub(super) fn sigmoid(keys: &mut Keys<'_>, scale: Scale<'_>) -> Result<VectorKernel> {
    Ok(Box::new(
        Sigmoid::new(gamma(keys, scale, Spread::Variance)?)?.coef0(keys.get("coef0", 0.0)?)?,
    ))
}

pub(super) fn diffusion(keys: &mut Keys<'_>, _: Scale<'_>) -> Result<VectorKernel> {
    Ok(Box::new(Diffusion::new(keys.get("t", 1.0)?)?))
}

fn gamma(keys: &mut Keys<'_>, scale: Scale<'_>, spread: Spread) -> Result<f64> {
    let given = keys.peek("gamma").is_some_and(|gamma| !gamma.eq_ignore_ascii_case("scale"));
    if given && let Some(gamma) = keys.optional("gamma")? {
        return Ok(gamma);
    }
    let gamma = scale(spread)?;
    keys.record("gamma", gamma);
    Ok(gamma)
}
