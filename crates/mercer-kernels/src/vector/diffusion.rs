//! The information diffusion kernel on term frequencies.

use mercer_gram::{Gram, Monitor, Result};
use serde::{Deserialize, Serialize};

use super::Vectors;
use super::checks::{blame_other_side, check_features, check_not_negative, squared_norms};
use super::formula::{Formula, Recipe};
use super::parameters::{self, positive};
use super::view::View;
use crate::{Cross, Kernel};

/// Compares documents as distributions over their terms: heat flowing on the multinomial simplex.
///
/// `k(x, z) = exp(−arccos²(Σ √(pᵢ qᵢ)) / t)`, where `p = x / Σx` and `q = z / Σz`
///
/// `t` is positive, and no value may be negative. A row of zeros counts as a distribution over a
/// term of its own, which only other such rows share. The kernel is not positive semidefinite for
/// every `t`. An entry takes time in proportion to a row's non-zero values, and the Gram matrix
/// holds one copy of them. Lafferty and Lebanon 2002, "Information diffusion kernels".
///
/// ```
/// use mercer_kernels::{gram_array, vector::Diffusion};
///
/// let x = ndarray::array![[3.0, 0.0], [5.0, 5.0]];
/// let gram = gram_array(&Diffusion::new(1.0)?, &x)?;
/// let angle = std::f64::consts::FRAC_PI_4; // arccos √(1·½)
/// assert!((gram[[0, 1]] - f64::exp(-angle * angle)).abs() < 1e-15);
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diffusion {
    #[serde(deserialize_with = "parameters::t")]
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
    let advice = "the diffusion kernel takes counts or frequencies, which are not negative";
    check_not_negative(x, advice)?;
    let roots = |i| {
        let sum: f64 = x.nonzeros(i).map(|(_, value)| value).sum();
        let row = x.nonzeros(i).map(move |(column, value)| (column + 1, (value / sum).sqrt()));
        row.chain((sum == 0.0).then_some((0, 1.0)))
    };
    Ok(View::of_rows(x.features().saturating_add(1), (0..x.count()).map(roots)))
}
