//! Regression.
//!
//! A sample has two variables: one pulls the function up to its target, and one pulls it down. The
//! [`Solution`](crate::Solution) holds their sum.

use mercer_gram::{Error, Result};

use super::options::{FitOptions, Penalty, check_nu, check_weighted};
use super::options::{fit_method, option_setters, penalty_setters};
use crate::Loss;
use crate::problem::{Problem, Readout};

/// ε-support vector regression (Vapnik 1995).
///
/// It minimises `½‖w‖² + Σᵢ Cᵢ·max(0, |yᵢ − f(xᵢ)| − ε)`, where `Cᵢ` is `c` times the weight of
/// sample `i`. The dual is `½ βᵀKβ − yᵀβ + ε·Σ|βᵢ|`, with `|βᵢ| ≤ Cᵢ` and `Σβ = 0`.
///
/// ```
/// use mercer_gram::Matrix;
/// use mercer_solver::Svr;
///
/// // The linear kernel of the points 0 and 2 on a line. The flattest line that passes within 1 of
/// // the targets 0 and 6 is f(x) = 2x + 1.
/// let gram = Matrix::new(2, vec![0.0, 0.0, 0.0, 4.0])?;
/// let solution = Svr::new().c(10.0).epsilon(1.0).fit(&gram, &[0.0, 6.0])?;
/// assert_eq!((solution.coefficients(), solution.bias()), (&[-1.0, 1.0][..], 1.0));
/// # Ok::<(), mercer_gram::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Svr<'a> {
    pub(super) penalty: Penalty,
    loss: Loss,
    epsilon: f64,
    bias: bool,
    options: FitOptions<'a>,
}

option_setters!(Svr);

impl Default for Svr<'_> {
    fn default() -> Self {
        let (penalty, options) = (Penalty::C(1.0), FitOptions::default());
        Self { penalty, loss: Loss::Hinge, epsilon: 0.1, bias: true, options }
    }
}

impl Svr<'_> {
    /// LIBSVM's defaults: `C = 1` and `ε = 0.1`.
    pub fn new() -> Self {
        Self::default()
    }

    penalty_setters!();

    /// The largest error that costs nothing, in the targets' units.
    #[must_use]
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon, ..self }
    }

    /// What slack costs. The default is [`Loss::Hinge`].
    #[must_use]
    pub fn loss(self, loss: Loss) -> Self {
        Self { loss, ..self }
    }

    /// Without a bias the function is zero at the origin, and `Σβ` is free.
    #[must_use]
    pub fn bias(self, bias: bool) -> Self {
        Self { bias, ..self }
    }

    fit_method!(targets: f64);

    /// The dual problem for these targets.
    pub fn problem(&self, targets: &[f64]) -> Result<Problem> {
        if !(0.0..f64::INFINITY).contains(&self.epsilon) {
            let reason = format!("must be finite and not negative, not {}", self.epsilon);
            return Err(Error::parameter("epsilon", reason));
        }
        let problem = self.loss.apply(tube(&self.options, targets, self.penalty, self.epsilon)?);
        if self.bias { problem.with_sum(0.0) } else { Ok(problem) }
    }
}

/// ν-support vector regression (Schölkopf, Smola, Williamson and Bartlett 2000).
///
/// It finds its own [ε](crate::Solution::epsilon), such that at most a share ν of the samples lie outside
/// the tube and at least that share are support vectors. The dual is that of [`Svr`] with `Σ|βᵢ|`
/// fixed at `ν·ΣCᵢ`, which is LIBSVM's scale.
#[derive(Clone, Copy, Debug)]
pub struct NuSvr<'a> {
    nu: f64,
    pub(super) penalty: Penalty,
    options: FitOptions<'a>,
}

option_setters!(NuSvr);

impl NuSvr<'_> {
    /// Takes ν, which is above 0 and at most 1. `C` is 1.
    pub fn new(nu: f64) -> Self {
        Self { nu, penalty: Penalty::C(1.0), options: FitOptions::default() }
    }

    penalty_setters!();

    fit_method!(targets: f64);

    /// The dual problem for these targets.
    pub fn problem(&self, targets: &[f64]) -> Result<Problem> {
        check_nu(self.nu)?;
        let (problem, n) = (tube(&self.options, targets, self.penalty, 0.0)?, targets.len());
        let half = self.nu * problem.hi.iter().sum::<f64>() / 2.0;
        problem.with_two_sums((0..2 * n).map(|i| i >= n).collect(), [half, -half])
    }
}

/// The variables that pull up, and then those that pull down.
fn tube(
    options: &FitOptions<'_>,
    targets: &[f64],
    penalty: Penalty,
    epsilon: f64,
) -> Result<Problem> {
    if let Some(i) = targets.iter().position(|target| !target.is_finite()) {
        return Err(Error::sample(i, format!("has the target {}: it must be finite", targets[i])));
    }
    let n = targets.len();
    let c = penalty.resolve(|| Ok(options.bounds(n, |_| 1.0)?.iter().sum()))?;
    let (sizes, zeros) = (options.bounds(n, |_| c)?, vec![0.0; n]);
    check_weighted("sample", &sizes)?;
    let p = [epsilon, -epsilon].into_iter().flat_map(|edge| targets.iter().map(move |y| edge - y));
    let lo = zeros.iter().copied().chain(sizes.iter().map(|size| -size)).collect();
    let mut problem = Problem::new(p.collect(), lo, [sizes, zeros].concat())?;
    problem.readout = Readout::Tube { epsilon };
    problem.with_rows((0..n).chain(0..n).collect())
}
