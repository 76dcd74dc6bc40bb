//! What Newton's method needs of the weight vector `w`, however that is held.

use mercer_gram::Result;

use crate::report::Work;

/// The curvature that is added for a bias, as a share of the least that one free variable gives it.
/// With no free variable there would be none.
const DAMPING: f64 = 1e-3;

/// A variable that may move in a proximal step.
pub(super) struct Member {
    pub variable: usize,
    pub group: usize,
    pub lo: f64,
    pub hi: f64,
    /// Its value before it is clipped to the bounds.
    pub x: f64,
    pub beta: f64,
    /// The change in its score along the Newton direction.
    pub change: f64,
}

impl Member {
    pub fn is_free(&self) -> bool {
        (self.lo < self.x) & (self.x < self.hi)
    }

    /// The nearest value inside the bounds.
    pub fn clip(&self, x: f64) -> f64 {
        let raised = if x > self.lo { x } else { self.lo };
        if raised < self.hi { raised } else { self.hi }
    }
}

/// Newton's equations `(D + A_FᵀA_F/σ)·(dw, db) = (r, errors)`. A row of `A` is a feature vector and
/// a one for its group, `F` is the free variables, and `D` is 1 for `w` and `damping` for a bias.
#[derive(Clone, Copy)]
pub(super) struct System {
    pub sigma: f64,
    /// The largest kernel value, or 1 if all are zero.
    pub scale: f64,
    /// How far each fixed sum is above its total.
    pub errors: [f64; 2],
}

impl System {
    pub fn damping(&self) -> f64 {
        DAMPING / (self.sigma + self.scale)
    }
}

/// A solution of a [`System`].
pub(super) struct Direction {
    pub db: [f64; 2],
    /// `r·dw`.
    pub slope: f64,
    /// `dw·dw`.
    pub square: f64,
}

/// The vectors `w` and `r = Σ βᵢxᵢ − w`, which start at zero.
pub(super) trait Space {
    /// Sets `w = Σ βᵢxᵢ` afresh, so that `r` is zero.
    fn restart(&mut self, beta: &[f64], work: &mut Work) -> Result<()>;

    /// Writes `xᵢ·w + pᵢ` for every variable.
    fn gradient(&self, out: &mut [f64]);

    /// Follows these changes of variables, and returns `r·r`.
    fn shift(&mut self, changes: &[(usize, f64)], work: &mut Work) -> Result<f64>;

    /// Finds `dw`, and gives each member its `xᵢ·dw`. `None` if the kernel is indefinite.
    fn aim(
        &mut self,
        members: &mut [Member],
        system: System,
        work: &mut Work,
    ) -> Result<Option<Direction>>;

    /// Adds `length·dw` to `w`.
    fn follow(&mut self, length: f64);
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `out += factor·x`
pub(super) fn add(out: &mut [f64], factor: f64, x: &[f64]) {
    out.iter_mut().zip(x).for_each(|(out, x)| *out += factor * x);
}
