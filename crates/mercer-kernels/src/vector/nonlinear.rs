//! The polynomial, Gaussian, Laplacian, chi-squared and sigmoid kernels.

use mercer_gram::{Error, Gram, Monitor, Result};
use serde::{Deserialize, Serialize};

use super::Vectors;
use super::blocks::Blocks;
use super::checks::{check_features, check_histograms};
use super::formula::{Argument, Formula, Recipe};
use super::packed::Packed;
use super::parameters::{self, exponent, finite, positive};
use super::scale::inverse_mean_distance;
use crate::{Cross, Kernel};

/// Compares vectors by the products of up to `degree` of their features.
///
/// `k(x, z) = (γ x·z + coef0)^degree`
///
/// `degree` is at least 1, `gamma` is positive (1 unless set) and `coef0` is finite (0 unless set).
/// A negative `coef0` can make the kernel indefinite. Small cases have an explicit
/// [`feature_map`](Self::feature_map). An entry takes time in proportion to a row's non-zero
/// values, and the Gram matrix holds at most one copy of them. Boser, Guyon and Vapnik 1992, "A
/// training algorithm for optimal margin classifiers".
///
/// ```
/// use mercer_kernels::{gram_array, vector::Polynomial};
///
/// let x = ndarray::array![[1.0, 2.0], [3.0, 4.0]];
/// let kernel = Polynomial::new(2)?.coef0(1.0)?;
/// let gram = gram_array(&kernel, &x)?;
/// assert_eq!(gram[[0, 1]], 144.0); // (1·3 + 2·4 + 1)²
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Polynomial {
    kind: kind::Polynomial,
    #[serde(deserialize_with = "parameters::degree")]
    pub(super) degree: u32,
    #[serde(deserialize_with = "parameters::gamma")]
    pub(super) gamma: f64,
    #[serde(deserialize_with = "parameters::coef0")]
    pub(super) coef0: f64,
    integers: bool,
}

impl Polynomial {
    /// The kernel `(x·z)^degree`.
    pub fn new(degree: u32) -> Result<Self> {
        let degree = exponent("degree", degree)?;
        Ok(Self { kind: Default::default(), degree, gamma: 1.0, coef0: 0.0, integers: true })
    }

    /// Sets the factor of the dot product. [`scale_gamma`](super::scale_gamma) suggests one.
    pub fn gamma(self, gamma: f64) -> Result<Self> {
        Ok(Self { gamma: positive("gamma", gamma)?, ..self })
    }

    /// Sets the constant term, which brings in the products of fewer than `degree` features.
    pub fn coef0(self, coef0: f64) -> Result<Self> {
        Ok(Self { coef0: finite("coef0", coef0)?, ..self })
    }

    fn formula(self) -> Formula {
        Formula::Polynomial { degree: self.degree, gamma: self.gamma, coef0: self.coef0 }
    }
}

/// The Gaussian radial basis function: near points are alike. The first choice for a table.
///
/// `k(x, z) = exp(−γ‖x − z‖²)`, where `γ = 1/(2σ²)`
///
/// `gamma` and `sigma` are positive. An entry takes time in proportion to a row's non-zero values,
/// and the Gram matrix holds at most one copy of them. Distances keep their accuracy however far
/// the points are from the origin. Boser, Guyon and Vapnik 1992, "A training algorithm for optimal
/// margin classifiers".
///
/// ```
/// use mercer_kernels::{gram_array, vector::Rbf};
///
/// let x = ndarray::array![[1.0, 2.0], [3.0, 4.0]];
/// let gram = gram_array(&Rbf::from_sigma(2.0)?, &x)?;
/// assert!((gram[[0, 1]] - f64::exp(-1.0)).abs() < 1e-15); // (2² + 2²) / (2·2²)
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rbf {
    kind: kind::Rbf,
    #[serde(deserialize_with = "parameters::gamma")]
    gamma: f64,
    integers: bool,
}

impl Rbf {
    /// The kernel with this `γ`. [`scale_gamma`](super::scale_gamma) suggests one.
    pub fn new(gamma: f64) -> Result<Self> {
        Ok(Self { kind: Default::default(), gamma: positive("gamma", gamma)?, integers: true })
    }

    /// The kernel with this width `σ`.
    pub fn from_sigma(sigma: f64) -> Result<Self> {
        Self::new(0.5 / positive("sigma", sigma)?.powi(2)).map_err(|_| {
            Error::parameter("sigma", format!("must be from about 1e-154 to 1e154, not {sigma:e}"))
        })
    }

    pub(super) fn formula(self) -> Formula {
        Formula::Decay { distance: Argument::SquaredDistance, gamma: self.gamma }
    }

    /// The matrix of a copy of `x`, for vectors that are made on the way.
    pub(crate) fn owning_gram(self, x: &impl Vectors) -> Result<Box<dyn Gram>> {
        Ok(Box::new(Blocks::new(self.formula(), Packed::new(x)?.0)))
    }
}

/// Like [`Rbf`], but one feature that differs by much does not outweigh the rest.
///
/// `k(x, z) = exp(−γ‖x − z‖₁)`
///
/// `gamma` is positive. An entry takes time in proportion to the features, and the Gram matrix
/// holds at most one copy of the values. Chapelle, Haffner and Vapnik 1999, "Support vector
/// machines for histogram-based image classification".
///
/// ```
/// use mercer_kernels::{gram_array, vector::Laplacian};
///
/// let x = ndarray::array![[1.0, 2.0], [4.0, 1.0]];
/// let gram = gram_array(&Laplacian::new(0.25)?, &x)?;
/// assert!((gram[[0, 1]] - f64::exp(-1.0)).abs() < 1e-15); // 0.25·(3 + 1)
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Laplacian {
    kind: kind::Laplacian,
    #[serde(deserialize_with = "parameters::gamma")]
    gamma: f64,
    integers: bool,
}

impl Laplacian {
    /// The kernel with this `γ`.
    pub fn new(gamma: f64) -> Result<Self> {
        Ok(Self { kind: Default::default(), gamma: positive("gamma", gamma)?, integers: true })
    }

    /// A `γ` that suits `x`: the inverse of the mean distance among up to 128 evenly spaced rows.
    pub fn scale_gamma(x: &impl Vectors) -> Result<f64> {
        inverse_mean_distance(x, Argument::Manhattan)
    }

    fn formula(self) -> Formula {
        Formula::Decay { distance: Argument::Manhattan, gamma: self.gamma }
    }
}

/// Compares histograms or counts: a difference weighs more in a bin that holds little.
///
/// `k(x, z) = exp(−γ Σ (xᵢ − zᵢ)² / (xᵢ + zᵢ))`, where a bin that is empty in both adds nothing
///
/// `gamma` is positive, and no value may be negative. An entry takes time in proportion to the
/// features, and the Gram matrix holds at most one copy of the values. Zhang, Marszałek, Lazebnik
/// and Schmid 2007, "Local features and kernels for classification of texture and object
/// categories".
///
/// ```
/// use mercer_kernels::{gram_array, vector::Chi2};
///
/// let x = ndarray::array![[1.0, 0.0, 0.0], [3.0, 1.0, 0.0]];
/// let gram = gram_array(&Chi2::new(0.5)?, &x)?;
/// assert!((gram[[0, 1]] - f64::exp(-1.0)).abs() < 1e-15); // 0.5·(2²/4 + 1²/1)
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chi2 {
    kind: kind::Chi2,
    #[serde(deserialize_with = "parameters::gamma")]
    gamma: f64,
    integers: bool,
}

impl Chi2 {
    /// The kernel with this `γ`.
    pub fn new(gamma: f64) -> Result<Self> {
        Ok(Self { kind: Default::default(), gamma: positive("gamma", gamma)?, integers: true })
    }

    /// A `γ` that suits `x`: the inverse of the mean distance among up to 128 evenly spaced rows.
    pub fn scale_gamma(x: &impl Vectors) -> Result<f64> {
        check_histograms(x)?;
        inverse_mean_distance(x, Argument::ChiSquared)
    }

    fn formula(self) -> Formula {
        Formula::Decay { distance: Argument::ChiSquared, gamma: self.gamma }
    }
}

/// Makes an SVM look like a neural network with one hidden layer.
///
/// `k(x, z) = tanh(γ x·z + coef0)`
///
/// `gamma` is positive and `coef0` is finite (0 unless set). The kernel is not positive
/// semidefinite in general, so two solvers may stop at different local optima. An entry takes time
/// in proportion to a row's non-zero values, and the Gram matrix holds at most one copy of them.
/// Vapnik 1995, "The Nature of Statistical Learning Theory".
///
/// ```
/// use mercer_kernels::{gram_array, vector::Sigmoid};
///
/// let x = ndarray::array![[1.0, 2.0], [3.0, 4.0]];
/// let kernel = Sigmoid::new(0.5)?.coef0(-5.5)?;
/// let gram = gram_array(&kernel, &x)?;
/// assert_eq!(gram[[0, 1]], 0.0); // tanh(0.5·11 − 5.5)
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sigmoid {
    kind: kind::Sigmoid,
    #[serde(deserialize_with = "parameters::gamma")]
    gamma: f64,
    #[serde(deserialize_with = "parameters::coef0")]
    coef0: f64,
    integers: bool,
}

impl Sigmoid {
    /// The kernel `tanh(γ x·z)`. [`scale_gamma`](super::scale_gamma) suggests a `γ`.
    pub fn new(gamma: f64) -> Result<Self> {
        let gamma = positive("gamma", gamma)?;
        Ok(Self { kind: Default::default(), gamma, coef0: 0.0, integers: true })
    }

    /// Sets the constant term.
    pub fn coef0(self, coef0: f64) -> Result<Self> {
        Ok(Self { coef0: finite("coef0", coef0)?, ..self })
    }

    fn formula(self) -> Formula {
        Formula::Sigmoid { gamma: self.gamma, coef0: self.coef0 }
    }
}

macro_rules! kernel_from_formula {
    ($($kernel:ident),*) => {
        /// A tag for each kernel. It has one value, so a saved kernel cannot load as another.
        mod kind {$(
            #[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
            #[serde(rename_all = "lowercase")]
            pub enum $kernel { #[default] $kernel }
        )*}

        $(impl $kernel {
            /// Whether values that are small multiples of one step, such as indicators and pixels,
            /// may be held as bits or bytes. They may, unless this is set to false to measure what
            /// that gains: the kernel's values are the same either way, up to rounding.
            #[must_use]
            pub fn integer_forms(self, allowed: bool) -> Self {
                Self { integers: allowed, ..self }
            }

            fn recipe(self) -> Recipe {
                Recipe::new(self.formula(), self.integers)
            }
        }

        impl<S: Vectors> Kernel<S> for $kernel {
            fn gram<'a>(&'a self, x: &'a S, _: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
                self.recipe().gram(x.slices()?)
            }

            fn cross<'a>(
                &'a self,
                x: &'a S,
                y: &'a S,
                _: &dyn Monitor,
            ) -> Result<Box<dyn Cross + 'a>> {
                check_features(x, y.features())?;
                self.recipe().cross(x.slices()?, y.slices()?)
            }
        })*
    };
}

kernel_from_formula!(Polynomial, Rbf, Laplacian, Chi2, Sigmoid);
