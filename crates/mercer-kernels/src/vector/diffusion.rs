//! The information diffusion kernel on term frequencies.

use mercer_gram::{Gram, Monitor, Result};

use super::Vectors;
use super::blocks::{Recipe, blame_other_side};
use super::formula::Formula;
use super::nonlinear::positive;
use super::vectors::{check_features, check_not_negative, squared_norms};
use super::view::{Layout, View};
use crate::{Cross, Kernel};

/// Compares documents as distributions over their terms: heat flowing on the multinomial simplex.
///
/// `k(x, z) = exp(−arccos²(Σ √(pᵢ qᵢ)) / t)`, where `p = x / Σx` and `q = z / Σz`
///
/// `t` is positive, and no value may be negative. A row of zeros counts as a distribution over a
/// term of its own, which only other such rows share. The kernel is not positive semidefinite for
/// every `t`.
///
/// An entry takes time in proportion to a row's non-zero values, and the Gram matrix holds one copy
/// of them.
///
/// Lafferty and Lebanon 2002, "Information diffusion kernels".
///
/// ```
/// use mercer_gram::{Matrix, Silent};
/// use mercer_kernels::{Kernel, vector::Diffusion};
///
/// let x = ndarray::array![[3.0, 0.0], [5.0, 5.0]];
/// let gram = Matrix::from_gram(&Diffusion::new(1.0)?.gram(&x, &Silent)?)?;
/// let angle = std::f64::consts::FRAC_PI_4; // arccos √(1·½)
/// assert!((gram.entries()[1] - f64::exp(-angle * angle)).abs() < 1e-15);
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Diffusion {
    t: f64,
}

impl Diffusion {
    /// The kernel after the time `t`. A longer time makes documents more alike.
    pub fn new(t: f64) -> Result<Self> {
        Ok(Self { t: positive("t", t)? })
    }

    /// `√p` and `√q` lie on the unit sphere, and the arccosine is the angle between them.
    fn recipe(self) -> Recipe {
        Recipe::new(Formula::Diffusion { t: self.t }, false)
    }
}

impl<S: Vectors> Kernel<S> for Diffusion {
    fn gram<'a>(&'a self, x: &'a S, _: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        self.recipe().gram(on_the_sphere(x)?)
    }

    fn cross<'a>(&'a self, x: &'a S, y: &'a S, _: &dyn Monitor) -> Result<Box<dyn Cross + 'a>> {
        check_features(x, y.features())?;
        let (x, y) = (on_the_sphere(x)?, on_the_sphere(y).map_err(blame_other_side)?);
        self.recipe().cross(x, y)
    }
}

/// Each row's `√p`, after a first column that marks the rows of zeros.
fn on_the_sphere(x: &impl Vectors) -> Result<View<'static>> {
    squared_norms(x)?;
    check_not_negative(
        x,
        "the diffusion kernel takes counts or frequencies, which are not negative",
    )?;
    let (mut starts, mut columns, mut roots) = (vec![0], Vec::new(), Vec::new());
    for i in 0..x.count() {
        let sum: f64 = x.nonzeros(i).map(|(_, value)| value).sum();
        let row = x.nonzeros(i).map(|(column, value)| (column + 1, (value / sum).sqrt()));
        for (column, root) in row.chain((sum == 0.0).then_some((0, 1.0))) {
            columns.push(column);
            roots.push(root);
        }
        starts.push(roots.len());
    }
    let layout =
        Layout::Sparse { starts: starts.into(), columns: columns.into(), values: roots.into() };
    Ok(View { count: x.count(), width: x.features().saturating_add(1), layout })
}
