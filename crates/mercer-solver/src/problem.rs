//! The quadratic programme that every formulation is an adapter onto.

use mercer_gram::statistics::mean;
use mercer_gram::{Error, Result, check_length};

/// A sum is taken to be met within this share of its terms' size.
pub(crate) const SUM_TOLERANCE: f64 = 1e-12;
/// Under a squared loss, a cost below this share of the largest counts as none. Its ridge would
/// drown all the other entries in rounding errors.
const NEGLIGIBLE_COST: f64 = 1e-9;

/// Minimise `½ βᵀKβ + pᵀβ` subject to `lo ≤ β ≤ hi`, with `Σβ` fixed over 0, 1 or 2 groups.
///
/// C-SVC has `β = y∘α`, `p = −y` and one sum. Regression has two variables for each row of `K`,
/// ν forms have two sums, and forms without a bias have none. A variable with `lo = hi = 0` is
/// held out: it has no effect, and its score can be read from the gradient.
///
/// ```
/// use mercer_gram::{Matrix, Silent};
/// use mercer_solver::{Problem, Solver};
///
/// // A one-class machine: the point of the convex hull that is nearest to the origin.
/// let gram = Matrix::new(2, vec![1.0, 0.0, 0.0, 3.0])?;
/// let problem = Problem::new(vec![0.0; 2], vec![0.0; 2], vec![1.0; 2])?.with_sum(1.0)?;
/// let solution = Solver::new().solve(&gram, &problem, &Silent)?;
/// assert_eq!(solution.coefficients(), [0.75, 0.25]);
/// # Ok::<(), mercer_gram::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Problem {
    pub(crate) p: Vec<f64>,
    pub(crate) lo: Vec<f64>,
    pub(crate) hi: Vec<f64>,
    /// One total for each equality.
    pub(crate) totals: Vec<f64>,
    in_second_group: Option<Vec<bool>>,
    pub(crate) rows: Option<Vec<usize>>,
    start: Option<Vec<f64>>,
    pub(crate) readout: Readout,
    /// What a squared loss adds to each variable's entry on the diagonal of `K`.
    pub(crate) ridge: Option<Vec<f64>>,
}

impl Problem {
    /// A problem with no fixed sum, whose variable `i` belongs to row `i` of the Gram matrix.
    ///
    /// All values must be finite, and `lo ≤ hi`.
    pub fn new(p: Vec<f64>, lo: Vec<f64>, hi: Vec<f64>) -> Result<Self> {
        for (name, values) in [("p", &p), ("lo", &lo), ("hi", &hi)] {
            check_finite(name, values, p.len())?;
        }
        if let Some((i, (lo, hi))) = lo.iter().zip(&hi).enumerate().find(|(_, (lo, hi))| lo > hi) {
            let reason = format!("must not exceed hi, but is {lo} against {hi} at index {i}");
            return Err(Error::parameter("lo", reason));
        }
        let (totals, in_second_group, rows, start, ridge) = Default::default();
        Ok(Self { p, lo, hi, totals, in_second_group, rows, start, readout: Readout::Plain, ridge })
    }

    /// Fixes the sum of all the variables.
    pub fn with_sum(self, total: f64) -> Result<Self> {
        Self { totals: vec![total], in_second_group: None, ..self }.check_totals()
    }

    /// Splits the variables into two groups, and fixes the sum of each.
    pub fn with_two_sums(self, in_second_group: Vec<bool>, totals: [f64; 2]) -> Result<Self> {
        check_length("the list of groups", in_second_group.len(), self.len())?;
        Self { totals: totals.into(), in_second_group: Some(in_second_group), ..self }
            .check_totals()
    }

    /// Gives each variable's row of the Gram matrix. Rows may repeat or be left out.
    pub fn with_rows(self, rows: Vec<usize>) -> Result<Self> {
        check_length("the list of rows", rows.len(), self.len())?;
        Ok(Self { rows: Some(rows), ..self })
    }

    /// Starts the search from `beta`, which is first moved inside the bounds and onto the sums.
    pub fn with_start(self, beta: Vec<f64>) -> Result<Self> {
        check_finite("the warm start", &beta, self.len())?;
        Ok(Self { start: Some(beta), ..self })
    }

    /// Turns the dual of the loss `Σ Cᵢξᵢ`, whose bounds are 0 and `±Cᵢ`, into that of `Σ Cᵢξᵢ²`.
    ///
    /// The optimum costs no more than the function 0 does, which bounds each `Cᵢξᵢ²`, and so each
    /// `|βᵢ| = 2Cᵢξᵢ`. The new bounds are twice as wide as that, and are never reached.
    pub(crate) fn squared(mut self) -> Self {
        let Self { p, lo, hi, .. } = &self;
        let cost = |i: usize| (hi[i] * p[i].min(0.0).powi(2)) - lo[i] * p[i].max(0.0).powi(2);
        let (of_zero, least) =
            ((0..p.len()).map(cost).sum::<f64>(), NEGLIGIBLE_COST * self.widest());
        let mut ridge = vec![0.0; self.len()];
        for ((lo, hi), ridge) in self.lo.iter_mut().zip(&mut self.hi).zip(&mut ridge) {
            let (c, mut bound) = (*hi - *lo, 0.0);
            if c > least {
                (*ridge, bound) = (0.5 / c, (4.0 * c.sqrt() * of_zero.sqrt()).min(f64::MAX));
            }
            (*lo, *hi) = if *hi > 0.0 { (0.0, bound) } else { (0.0 - bound, 0.0) };
        }
        Self { ridge: Some(ridge), ..self }
    }

    /// The same problem on a matrix that has a row for each variable, and holds the ridge.
    pub(crate) fn on_ridged(&self) -> Self {
        Self { rows: None, ridge: None, ..self.clone() }
    }

    /// The problem whose β and gradient are `factor` times as large.
    pub(crate) fn scaled(&self, factor: f64) -> Self {
        let mut scaled = self.clone();
        let Self { p, lo, hi, totals, start, .. } = &mut scaled;
        [p, lo, hi, totals].into_iter().chain(start).flatten().for_each(|value| *value *= factor);
        scaled
    }

    pub(crate) fn len(&self) -> usize {
        self.p.len()
    }

    pub(crate) fn row(&self, variable: usize) -> usize {
        self.rows.as_ref().map_or(variable, |rows| rows[variable])
    }

    /// Whether both problems have the same rows, groups and loss.
    pub(crate) fn has_variables_of(&self, other: &Self) -> bool {
        (self.len(), self.totals.len()) == (other.len(), other.totals.len())
            && self.ridge.is_some() == other.ridge.is_some()
            && (&self.rows, &self.in_second_group) == (&other.rows, &other.in_second_group)
    }

    /// The greatest distance between a variable's bounds.
    pub(crate) fn widest(&self) -> f64 {
        self.hi.iter().zip(&self.lo).map(|(hi, lo)| hi - lo).fold(0.0, f64::max)
    }

    /// Whether a variable lies strictly between its bounds at this value.
    pub(crate) fn is_free(&self, variable: usize, beta: f64) -> bool {
        self.lo[variable] < beta && beta < self.hi[variable]
    }

    pub(crate) fn has_fixed_sum(&self) -> bool {
        !self.totals.is_empty()
    }

    /// The number of groups. Without a fixed sum, all the variables count as one group.
    pub(crate) fn groups(&self) -> usize {
        self.totals.len().max(1)
    }

    pub(crate) fn group(&self, variable: usize) -> usize {
        self.in_second_group.as_ref().map_or(0, |is| is[variable].into())
    }

    pub(crate) fn members(&self, group: usize) -> impl Iterator<Item = usize> + Clone {
        let second = self.in_second_group.as_deref();
        (0..self.len()).filter(move |&i| usize::from(second.is_some_and(|is| is[i])) == group)
    }

    pub(crate) fn check_rows(&self, size: usize) -> Result<()> {
        match &self.rows {
            Some(rows) => rows.iter().find(|&&row| row >= size).map_or(Ok(()), |row| {
                Err(Error::Shape(format!("row {row} is out of range for {size} samples")))
            }),
            None if self.len() == size => Ok(()),
            None => Err(Error::Shape(format!(
                "the problem has {} variables, but the Gram matrix has {size} samples",
                self.len()
            ))),
        }
    }

    fn check_totals(self) -> Result<Self> {
        for (group, &total) in self.totals.iter().enumerate() {
            let sum = |bounds: &[f64]| self.members(group).map(|i| bounds[i]).sum::<f64>();
            let (least, most) = (sum(&self.lo), sum(&self.hi));
            let slack = SUM_TOLERANCE * total.abs();
            if !(total.is_finite() && (least - slack..=most + slack).contains(&total)) {
                let reason = format!("must be from {least} to {most} in these bounds, not {total}");
                return Err(Error::parameter("the sum", reason));
            }
        }
        Ok(self)
    }

    /// The warm start or zero, made feasible.
    pub(crate) fn feasible_start(&self) -> Vec<f64> {
        let wanted = |i: usize| self.start.as_ref().map_or(0.0, |start| start[i]);
        let clip = |i: usize| wanted(i).clamp(self.lo[i], self.hi[i]);
        let mut beta: Vec<f64> = (0..self.len()).map(clip).collect();
        self.meet_sums(&mut beta);
        beta
    }

    /// Brings `beta` onto the fixed sums by moving few variables, so that it stays sparse. The free
    /// ones move first.
    pub(crate) fn meet_sums(&self, beta: &mut [f64]) {
        for (group, total) in self.totals.iter().enumerate() {
            let members = self.members(group);
            let mut excess = members.clone().map(|i| beta[i]).sum::<f64>() - total;
            let size = members.clone().map(|i| beta[i].abs()).sum::<f64>().max(total.abs());
            for (move_bounded, move_zeros) in [(false, false), (true, false), (true, true)] {
                for i in members.clone() {
                    if excess.abs() <= SUM_TOLERANCE * size {
                        break;
                    }
                    if (move_bounded || self.is_free(i, beta[i])) && (move_zeros || beta[i] != 0.0)
                    {
                        let moved = (beta[i] - excess).clamp(self.lo[i], self.hi[i]);
                        excess += moved - beta[i];
                        beta[i] = moved;
                    }
                }
            }
        }
    }
}

/// What a problem's variables stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Readout {
    /// The variables are the coefficients.
    Plain,
    /// They are the coefficients of the line between two convex hulls, at an arbitrary scale.
    Hulls { reduced: bool },
    /// Each half has one variable for each sample, whose coefficient is the sum of its two.
    Tube { epsilon: f64 },
}

/// The two gradients that LIBSVM's stopping test compares, over one group of variables.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Extremes {
    /// The least gradient among the variables that can rise.
    pub up: f64,
    /// The greatest gradient among the variables that can fall.
    pub down: f64,
}

impl Extremes {
    pub const NONE: Self = Self { up: f64::INFINITY, down: f64::NEG_INFINITY };

    pub fn of(problem: &Problem, group: usize, beta: &[f64], gradient: &[f64]) -> Self {
        problem.members(group).fold(Self::NONE, |all, i| {
            let up = if beta[i] < problem.hi[i] { gradient[i] } else { f64::INFINITY };
            let down = if beta[i] > problem.lo[i] { gradient[i] } else { f64::NEG_INFINITY };
            all.join(Self { up, down })
        })
    }

    pub fn join(self, other: Self) -> Self {
        Self { up: self.up.min(other.up), down: self.down.max(other.down) }
    }

    /// The steepest feasible slope. Under a fixed sum one variable falls as another rises;
    /// otherwise one moves alone.
    pub fn violation(self, fixed_sum: bool) -> f64 {
        if fixed_sum { self.down - self.up } else { self.down.max(-self.up) }.max(0.0)
    }

    /// The Lagrange multiplier of a fixed sum, given the gradients of the free variables.
    pub fn multiplier(self, free: impl Iterator<Item = f64>) -> f64 {
        let ends = [self.up, self.down].into_iter().filter(|end| end.is_finite());
        0.0 - mean(free).or(mean(ends)).unwrap_or(0.0)
    }

    /// A range that holds the gradient that free variables will have at the optimum. A variable
    /// that is pressed against its bound by a gradient outside this range is likely to stay there.
    pub fn range(self, fixed_sum: bool) -> Self {
        if fixed_sum {
            return self;
        }
        let violation = self.violation(false);
        Self { up: -violation, down: violation }
    }
}

/// Collects labels or targets, of which there must be one for each of the `samples`.
pub(crate) fn per_sample<'t, T: Copy + 't>(
    name: &str,
    values: impl IntoIterator<Item = &'t T>,
    samples: usize,
) -> Result<Vec<T>> {
    let all = Vec::from_iter(values.into_iter().copied());
    check_length(&format!("the list of {name}"), all.len(), samples).map(|()| all)
}

fn check_finite(name: &'static str, values: &[f64], length: usize) -> Result<()> {
    check_length(name, values.len(), length)?;
    let Some(i) = values.iter().position(|value| !value.is_finite()) else { return Ok(()) };
    Err(Error::parameter(name, format!("must be finite, but is {} at index {i}", values[i])))
}
