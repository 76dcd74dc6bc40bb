//! The polynomial, Gaussian and sigmoid kernels.

use mercer_gram::{Error, Gram, Monitor, Result};

use super::blocks::{self, Argument, Formula};
use super::{Vectors, math};
use crate::{Cross, Kernel};

/// Compares vectors by the products of up to `degree` of their features.
///
/// `k(x, z) = (γ x·z + coef0)^degree`
///
/// `degree` is at least 1, `gamma` is positive (1 unless set) and `coef0` is finite (0 unless set).
/// A negative `coef0` can make the kernel indefinite.
///
/// An entry takes time in proportion to a row's non-zero values, and the Gram matrix holds one copy
/// of them.
///
/// Boser, Guyon and Vapnik 1992, "A training algorithm for optimal margin classifiers".
///
/// ```
/// use mercer_gram::{Matrix, Silent};
/// use mercer_kernels::{Kernel, vector::Polynomial};
///
/// let x = ndarray::array![[1.0, 2.0], [3.0, 4.0]];
/// let kernel = Polynomial::new(2)?.coef0(1.0)?;
/// let gram = Matrix::from_gram(&kernel.gram(&x, &Silent)?)?;
/// assert_eq!(gram.entries()[1], 144.0); // (1·3 + 2·4 + 1)²
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Polynomial {
    degree: u32,
    gamma: f64,
    coef0: f64,
}

impl Polynomial {
    /// The kernel `(x·z)^degree`.
    pub fn new(degree: u32) -> Result<Self> {
        let Ok(1..) = i32::try_from(degree) else {
            let reason = format!("must be from 1 to {}, not {degree}", i32::MAX);
            return Err(Error::parameter("degree", reason));
        };
        Ok(Self { degree, gamma: 1.0, coef0: 0.0 })
    }

    /// Sets the factor of the dot product. [`scale_gamma`](super::scale_gamma) suggests one.
    pub fn gamma(self, gamma: f64) -> Result<Self> {
        Ok(Self { gamma: positive("gamma", gamma)?, ..self })
    }

    /// Sets the constant term, which brings in the products of fewer than `degree` features.
    pub fn coef0(self, coef0: f64) -> Result<Self> {
        Ok(Self { coef0: finite("coef0", coef0)?, ..self })
    }
}

impl Formula for Polynomial {
    const ARGUMENT: Argument = Argument::Dot;
    const SECONDS: f64 = 1e-9;

    #[inline(always)]
    fn apply(&self, dots: &mut [f64]) {
        dots.iter_mut().for_each(|dot| *dot = self.gamma * *dot + self.coef0);
        math::raise(dots, self.degree);
    }
}

/// The Gaussian radial basis function: near points are alike. The first choice for a table.
///
/// `k(x, z) = exp(−γ‖x − z‖²)`, where `γ = 1/(2σ²)`
///
/// `gamma` and `sigma` are positive.
///
/// An entry takes time in proportion to a row's non-zero values, and the Gram matrix holds one copy
/// of them. Distances keep their accuracy however far the points are from the origin.
///
/// Boser, Guyon and Vapnik 1992, "A training algorithm for optimal margin classifiers".
///
/// ```
/// use mercer_gram::{Matrix, Silent};
/// use mercer_kernels::{Kernel, vector::Rbf};
///
/// let x = ndarray::array![[1.0, 2.0], [3.0, 4.0]];
/// let gram = Matrix::from_gram(&Rbf::from_sigma(2.0)?.gram(&x, &Silent)?)?;
/// assert_eq!(gram.entries()[1], f64::exp(-1.0)); // (2² + 2²) / (2·2²)
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rbf {
    gamma: f64,
}

impl Rbf {
    /// The kernel with this `γ`. [`scale_gamma`](super::scale_gamma) suggests one.
    pub fn new(gamma: f64) -> Result<Self> {
        Ok(Self { gamma: positive("gamma", gamma)? })
    }

    /// The kernel with this width `σ`.
    pub fn from_sigma(sigma: f64) -> Result<Self> {
        Self::new(0.5 / positive("sigma", sigma)?.powi(2)).map_err(|_| {
            Error::parameter("sigma", format!("must be from about 1e-154 to 1e154, not {sigma:e}"))
        })
    }
}

impl Formula for Rbf {
    const ARGUMENT: Argument = Argument::SquaredDistance;
    const SECONDS: f64 = 1.5e-9;

    #[inline(always)]
    fn apply(&self, squared_distances: &mut [f64]) {
        for value in squared_distances {
            *value = math::exp(-self.gamma * *value);
        }
    }
}

/// Makes an SVM look like a neural network with one hidden layer.
///
/// `k(x, z) = tanh(γ x·z + coef0)`
///
/// `gamma` is positive and `coef0` is finite (0 unless set). The kernel is not positive
/// semidefinite in general, so two solvers may stop at different local optima.
///
/// An entry takes time in proportion to a row's non-zero values, and the Gram matrix holds one copy
/// of them.
///
/// Vapnik 1995, "The Nature of Statistical Learning Theory".
///
/// ```
/// use mercer_gram::{Matrix, Silent};
/// use mercer_kernels::{Kernel, vector::Sigmoid};
///
/// let x = ndarray::array![[1.0, 2.0], [3.0, 4.0]];
/// let kernel = Sigmoid::new(0.5)?.coef0(-5.5)?;
/// let gram = Matrix::from_gram(&kernel.gram(&x, &Silent)?)?;
/// assert_eq!(gram.entries()[1], 0.0); // tanh(0.5·11 − 5.5)
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sigmoid {
    gamma: f64,
    coef0: f64,
}

impl Sigmoid {
    /// The kernel `tanh(γ x·z)`. [`scale_gamma`](super::scale_gamma) suggests a `γ`.
    pub fn new(gamma: f64) -> Result<Self> {
        Ok(Self { gamma: positive("gamma", gamma)?, coef0: 0.0 })
    }

    /// Sets the constant term.
    pub fn coef0(self, coef0: f64) -> Result<Self> {
        Ok(Self { coef0: finite("coef0", coef0)?, ..self })
    }
}

impl Formula for Sigmoid {
    const ARGUMENT: Argument = Argument::Dot;
    const SECONDS: f64 = 2e-8;

    fn apply(&self, dots: &mut [f64]) {
        dots.iter_mut().for_each(|dot| *dot = (self.gamma * *dot + self.coef0).tanh());
    }
}

macro_rules! kernel_from_formula {
    ($($kernel:ty),*) => {$(
        impl<S: Vectors> Kernel<S> for $kernel {
            fn gram<'a>(&'a self, x: &'a S, _: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
                blocks::gram(*self, x)
            }

            fn cross<'a>(
                &'a self,
                x: &'a S,
                y: &'a S,
                _: &dyn Monitor,
            ) -> Result<Box<dyn Cross + 'a>> {
                blocks::cross::<S>(*self, x, y)
            }
        }
    )*};
}

kernel_from_formula!(Polynomial, Rbf, Sigmoid);

fn finite(name: &'static str, value: f64) -> Result<f64> {
    if value.is_finite() {
        return Ok(value);
    }
    Err(Error::parameter(name, format!("must be finite, not {value}")))
}

pub(super) fn positive(name: &'static str, value: f64) -> Result<f64> {
    if finite(name, value)? > 0.0 {
        return Ok(value);
    }
    Err(Error::parameter(name, format!("must be positive, not {value}")))
}
