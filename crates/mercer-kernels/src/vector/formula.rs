//! All that sets one vector kernel apart from another.

use fearless_simd::Level;

use super::math;
use crate::simd::dispatch;

/// What a [`Formula`] is a function of: a sum with one term for each feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Argument {
    Dot,
    SquaredDistance,
    Manhattan,
    ChiSquared,
}

impl Argument {
    /// One feature's term.
    #[inline(always)]
    pub fn term(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Dot => a * b,
            Self::SquaredDistance => (a - b) * (a - b),
            Self::Manhattan => (a - b).abs(),
            Self::ChiSquared => (a - b) * (a - b) / (a + b).max(f64::MIN_POSITIVE),
        }
    }

    /// Whether it follows from a dot product and two norms.
    pub fn is_euclidean(self) -> bool {
        matches!(self, Self::Dot | Self::SquaredDistance)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Formula {
    /// The argument itself.
    Plain(Argument),
    /// `exp(−gamma·distance)`
    Decay { distance: Argument, gamma: f64 },
    /// `(gamma·dot + coef0)^degree`
    Polynomial { degree: u32, gamma: f64, coef0: f64 },
    /// `tanh(gamma·dot + coef0)`
    Sigmoid { gamma: f64, coef0: f64 },
    /// `exp(−angle²/t)`, for points on the unit sphere.
    Diffusion { t: f64 },
}

impl Formula {
    pub const LINEAR: Self = Self::Plain(Argument::Dot);

    pub fn argument(self) -> Argument {
        match self {
            Self::Plain(argument) | Self::Decay { distance: argument, .. } => argument,
            Self::Polynomial { .. } | Self::Sigmoid { .. } => Argument::Dot,
            Self::Diffusion { .. } => Argument::SquaredDistance,
        }
    }

    /// Estimated seconds for each value in [`apply`](Self::apply).
    pub fn seconds(self) -> f64 {
        match self {
            Self::Plain(_) => 0.0,
            Self::Polynomial { .. } => 3e-10,
            Self::Decay { .. } => 4e-10,
            Self::Sigmoid { .. } => 8e-10,
            Self::Diffusion { .. } => 2e-9,
        }
    }

    /// By how much an error in the argument can move a value, as a share of the largest value.
    /// `largest` is the largest `‖x‖²`.
    pub fn slope(self, largest: f64) -> f64 {
        match self {
            Self::Plain(_) => largest.recip(),
            Self::Decay { gamma, .. } | Self::Sigmoid { gamma, .. } => gamma,
            Self::Polynomial { degree, .. } => f64::from(degree) / largest,
            Self::Diffusion { t } => 2.0 / t,
        }
    }

    /// The largest size of a value among vectors with `‖x‖² ≤ norm`.
    pub fn bound(self, norm: f64) -> f64 {
        let mut ends = if self.argument() == Argument::Dot { [norm, -norm] } else { [0.0; 2] };
        self.apply(Level::baseline(), &mut ends);
        ends[0].abs().max(ends[1].abs())
    }

    /// Turns arguments into kernel values, each by itself.
    pub fn apply(self, level: Level, values: &mut [f64]) {
        dispatch!(level, simd => match self {
            Self::Plain(_) => {}
            Self::Decay { gamma, .. } => math::decay(simd, gamma, values),
            Self::Polynomial { degree, gamma, coef0 } => {
                values.iter_mut().for_each(|dot| *dot = gamma * *dot + coef0);
                math::raise(values, degree);
            }
            Self::Sigmoid { gamma, coef0 } => {
                values.iter_mut().for_each(|dot| *dot = gamma * *dot + coef0);
                math::tanh(simd, values);
            }
            Self::Diffusion { t } => {
                for value in values.iter_mut() {
                    *value = math::squared_angle(*value) / t;
                }
                math::decay(simd, 1.0, values);
            }
        });
    }
}

/// A formula, and what may be used to compute it.
#[derive(Clone, Copy)]
pub(super) struct Recipe {
    pub formula: Formula,
    /// Whether vectors may be stored as bits or bytes.
    pub integers: bool,
    pub level: Level,
}

impl Recipe {
    pub fn new(formula: Formula, integers: bool) -> Self {
        Self { formula, integers, level: Level::new() }
    }
}
