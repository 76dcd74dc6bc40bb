//! Classifiers that find the nearest points of the two classes' convex hulls.
//!
//! The widest plane between two classes bisects the shortest line between their hulls (Bennett and
//! Bredensteiner 2000). A bound on each sample's share shrinks the hulls, which softens the margin
//! (Crisp and Burges 2000). Where the hulls meet that line has no length, and the solver says so.

use mercer_gram::{Error, Result};

use super::options::{FitOptions, check_both_classes, check_nu, fit_method, option_setters};
use crate::problem::{Problem, Readout, SUM_TOLERANCE};

/// The ν-support vector classifier (Schölkopf, Smola, Williamson and Bartlett 2000).
///
/// At most a share ν of the samples lie inside the margin, and at least that share are support
/// vectors. It minimises `½ βᵀKβ`, with each `|βᵢ|` at most its weight, and with half of ν times the
/// total weight on each class. As in LIBSVM, the solution is then scaled so that the margin is at ±1.
#[derive(Clone, Copy, Debug)]
pub struct NuSvc<'a> {
    nu: f64,
    options: FitOptions<'a>,
}

option_setters!(NuSvc);

impl NuSvc<'_> {
    /// Takes ν, which is above 0 and at most twice the smaller class's share of the weight.
    pub fn new(nu: f64) -> Self {
        Self { nu, options: FitOptions::default() }
    }

    /// The largest ν that two classes of these total weights allow.
    pub fn largest_nu([negative, positive]: [f64; 2]) -> f64 {
        2.0 * negative.min(positive) / (negative + positive)
    }

    /// Refuses a ν above the [largest](Self::largest_nu), which it names.
    #[doc(hidden)]
    pub fn check_feasible(nu: f64, largest: f64) -> Result<()> {
        let largest = largest * (1.0 + SUM_TOLERANCE);
        if nu <= largest {
            return Ok(());
        }
        // Rounded down to four digits, so that it works as it is printed.
        let unit = 10.0_f64.powi(3 - largest.log10().floor() as i32);
        let reason = format!(
            "= {nu} is infeasible, as the smaller side must hold half of that share of the weight; \
             the largest that works is {}. Lower nu, or balance the class weights",
            (largest * unit).floor() / unit
        );
        Err(Error::parameter("nu", reason))
    }

    fit_method!(labels: bool);

    /// The dual problem for these labels. `true` is the positive class.
    pub fn problem(&self, labels: &[bool]) -> Result<Problem> {
        check_nu(self.nu)?;
        let bounds = self.options.signed_bounds(labels, 1.0, [1.0; 2])?;
        check_both_classes(&bounds)?;
        let [negative, positive] = bounds.each_ref().map(|side| side.iter().sum::<f64>().abs());
        Self::check_feasible(self.nu, Self::largest_nu([negative, positive]))?;
        let half = (self.nu * (negative + positive) / 2.0).min(negative).min(positive);
        nearest_points(labels, bounds, half, Readout::Hulls { reduced: true })
    }
}

/// The classifier that allows no sample inside its margin (Boser, Guyon and Vapnik 1992).
///
/// Its solution is that of C-SVC with an infinite `C`. It is an error if no plane separates the
/// classes by a margin of 1/10,000 of the samples' distance from their centre. Of a sample's weight,
/// it matters only whether it is zero.
///
/// ```
/// use mercer_gram::Matrix;
/// use mercer_solver::HardMargin;
///
/// // The linear kernel of the points 1, 3 and 4 on a line.
/// let gram = Matrix::new(3, vec![1.0, 3.0, 4.0, 3.0, 9.0, 12.0, 4.0, 12.0, 16.0])?;
/// let solution = HardMargin::new().fit(&gram, &[false, true, true])?;
/// assert!((solution.bias() + 2.0).abs() < 1e-9); // f(x) = x − 2
/// assert!(HardMargin::new().fit(&gram, &[false, true, false]).is_err());
/// # Ok::<(), mercer_gram::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct HardMargin<'a> {
    options: FitOptions<'a>,
}

option_setters!(HardMargin);

impl HardMargin<'_> {
    /// The defaults: no weights, and [`Solver::new`](crate::Solver::new).
    pub fn new() -> Self {
        Self::default()
    }

    fit_method!(labels: bool);

    /// The dual problem for these labels. `true` is the positive class.
    pub fn problem(&self, labels: &[bool]) -> Result<Problem> {
        let mut bounds = self.options.signed_bounds(labels, 1.0, [1.0; 2])?;
        check_both_classes(&bounds)?;
        // A class's shares sum to 1, so none can reach a bound of 2.
        let movable = bounds.iter_mut().flatten().filter(|bound| **bound != 0.0);
        movable.for_each(|bound| *bound = 2.0_f64.copysign(*bound));
        nearest_points(labels, bounds, 1.0, Readout::Hulls { reduced: false })
    }
}

/// Minimise `½ βᵀKβ`, with `total` on each class.
fn nearest_points(
    labels: &[bool],
    [lo, hi]: [Vec<f64>; 2],
    total: f64,
    readout: Readout,
) -> Result<Problem> {
    let mut problem = Problem::new(vec![0.0; labels.len()], lo, hi)?;
    problem.readout = readout;
    problem.with_two_sums(labels.to_vec(), [-total, total])
}
