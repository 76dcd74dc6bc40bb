//! Which forms suit some vectors.

use fearless_simd::Level;
use mercer_gram::Expansion;

use super::floats::{Floats, Method};
use super::grid::Grid;
use super::real::word_seconds;
use super::sweep::{Side, Sweep, VectorForm};
use super::words::{Encoded, Fit, Summary};
use crate::vector::formula::{Argument, Formula, Recipe};
use crate::vector::math::sum_of_terms;
use crate::vector::view::{Survey, View};

/// Rows are sparse when fewer than one value in this many is not zero.
const SPARSE_RATIO: usize = 4;
/// The most features of sparse rows in a panel, where they take their full width.
const WIDEST_SPARSE: usize = 4096;
/// Terms that zeros do not cancel are summed over whole rows, down to one value in this many.
const EMPTIEST: usize = 64;

/// Single precision is used while it moves no value by much more than this many times 2⁻²⁴.
pub(super) const ROUNDINGS: f64 = 16.0;
/// A distance from a dot product errs by about this many roundings of the larger `‖x‖²`.
const DOT_ROUNDINGS: f64 = 4.0;
/// The error of a formula whose argument is exact.
const FORMULA_ROUNDINGS: f64 = 2.0;

/// Scores may be computed in single precision from so many support vectors on.
const LARGE_MODEL: usize = 1024;
/// The most that single precision may move a score, if the kernel values' errors are independent.
const SCORE_ERROR: f64 = 1e-3;

/// The forms for some vectors.
pub(in crate::vector) struct Plan {
    pub(super) level: Level,
    pub(super) formula: Formula,
    survey: Survey,
    /// Estimated seconds for the argument of one entry, in `f32`.
    seconds: f64,
    /// The mean of a sample of the rows.
    centre: Vec<f64>,
    pub(super) double: Floats<f64>,
    pub(super) grid: Option<Kept<Grid>>,
}

/// Vectors in a form, with the estimated seconds for one entry.
pub(super) struct Kept<F: VectorForm> {
    pub form: F,
    pub encoded: Encoded<F::Word>,
    pub seconds: f64,
}

impl<F: VectorForm> Kept<F> {
    /// The kernel between some `rows` and these vectors, which encode `y`.
    pub fn sweep<'a>(&'a self, rows: Side<'a, F::Word>, y: &'a View<'a>) -> Sweep<'a, F> {
        let cols = Side { x: y, encoded: Some(&self.encoded) };
        Sweep { form: &self.form, rows, cols, seconds: self.seconds }
    }
}

/// Vectors in `f32`.
pub(super) struct Single {
    pub kept: Kept<Floats<f32>>,
    /// The largest `‖x‖²`, as they are stored.
    norm: f64,
    /// Whether they are whole numbers, which makes each argument exact.
    is_exact: bool,
}

impl Single {
    /// The worst error of a kernel value.
    pub fn roundings(&self) -> f64 {
        if self.is_exact { FORMULA_ROUNDINGS } else { ROUNDINGS }
    }

    /// Whether that bound also holds between these vectors and row `i` of others in the same form.
    pub fn takes(&self, x: &Encoded<f32>, i: usize) -> bool {
        let words = x.row(i);
        let beyond = x.summaries[i].beyond;
        f64::from(beyond) + sum_of_terms(words, words, |a, b| a * b) <= 1.5 * self.norm
            && (!self.is_exact || (beyond == 0.0 && are_whole(words)))
    }
}

impl Plan {
    /// `None` if the rows are too wide and empty for tiles, or if the kernel is the linear one.
    pub fn new(recipe: Recipe, x: &View<'_>, survey: Survey) -> Option<Self> {
        let Recipe { formula, integers, level } = recipe;
        let (argument, entries) = (formula.argument(), x.count.saturating_mul(x.width));
        let is_sparse = entries > SPARSE_RATIO * survey.nonzeros;
        let is_empty = !argument.is_euclidean() && entries > EMPTIEST * survey.nonzeros;
        let is_too_wide = is_sparse && x.width > WIDEST_SPARSE;
        if formula == Formula::LINEAR || entries == 0 || is_empty || is_too_wide {
            return None;
        }
        let (centre, spread) = centre_and_spread(x);
        // Far from the origin, every distance from a dot product would have to be summed again.
        let is_far = argument == Argument::SquaredDistance
            && centre.iter().map(|c| c * c).sum::<f64>() > 100.0 * spread;
        let (method, operations) = match argument {
            Argument::Manhattan => (Method::Terms, 1.5 * x.width as f64),
            Argument::ChiSquared => (Method::Terms, 8.0 * x.width as f64),
            _ if is_sparse && !is_far => {
                (Method::SparseDots, 4.0 + 2.0 * survey.nonzeros as f64 / x.count as f64)
            }
            _ => (Method::Terms, x.width as f64),
        };
        let seconds = operations * word_seconds(level);
        let double = Floats::new(level, formula, method, vec![0.0; x.width]);
        let mut plan = Self { level, formula, survey, seconds, centre, double, grid: None };
        // A grid may be a little slower, as it serves double precision too.
        let grid = integers.then(|| Grid::find(level, formula, (x, survey), 1.5 * seconds));
        plan.grid = grid.flatten().and_then(|(form, encoded)| {
            let seconds = form.seconds() + plan.formula_seconds();
            let is_faithful =
                form.fit == Fit::Exact || plan.term_roundings(survey.largest) <= ROUNDINGS;
            is_faithful.then_some(Kept { form, encoded, seconds })
        });
        Some(plan)
    }

    /// The vectors on a grid, if that holds them to this precision.
    pub(super) fn grid(&self, precision: Fit) -> Option<&Kept<Grid>> {
        self.grid.as_ref().filter(|grid| grid.form.fit <= precision)
    }

    /// Estimated seconds to apply the formula in `f32`, and to use the value.
    fn formula_seconds(&self) -> f64 {
        let is_decay = matches!(self.formula, Formula::Decay { .. });
        12.0 * word_seconds(self.level) + if is_decay { 0.0 } else { self.formula.seconds() }
    }

    /// Estimated seconds for one entry of [`double`](Self::double).
    pub(super) fn double_seconds(&self) -> f64 {
        2.0 * self.seconds + self.formula.seconds() + 1e-10
    }

    /// Whether the numbers stay well inside the range of `f32`.
    pub(super) fn is_in_range(&self) -> bool {
        let largest = self.survey.largest;
        (1e-20..1e20).contains(&largest)
            && self.formula.slope(largest) < 1e25
            && self.formula.bound(largest) < 1e30
    }

    /// The error of a sum of terms, in roundings, among vectors with `‖x‖² ≤ norm`.
    fn term_roundings(&self, norm: f64) -> f64 {
        let slope = self.formula.slope(self.survey.largest);
        match self.formula.argument() {
            Argument::Dot => slope * norm,
            Argument::SquaredDistance => (slope * norm).sqrt(),
            Argument::Manhattan | Argument::ChiSquared => slope * norm.sqrt(),
        }
    }

    /// How many roundings of `f32` the kernel values of a model may err by.
    pub(super) fn allowed_roundings(&self, expansion: &Expansion) -> f64 {
        if expansion.support_vectors() < LARGE_MODEL || !self.is_in_range() {
            return 0.0;
        }
        let length = |betas| sum_of_terms(betas, betas, |a, b| a * b).sqrt();
        let longest = expansion.outputs().map(|o| length(o.coefficients)).fold(0.0, f64::max);
        SCORE_ERROR * f64::from(1 << 24) / (longest * self.formula.bound(self.survey.largest))
    }

    /// `x` in `f32`, unless that would cost too many digits or too much memory.
    pub(super) fn single(&self, x: &View<'_>) -> Option<Single> {
        let (argument, mut method) = (self.formula.argument(), self.double.method);
        let is_whole = method != Method::SparseDots;
        if !self.is_in_range()
            || (is_whole && x.count * x.width > SPARSE_RATIO * self.survey.nonzeros)
        {
            return None;
        }
        let is_centred =
            is_whole && matches!(argument, Argument::SquaredDistance | Argument::Manhattan);
        let centre = if is_centred { self.centre.clone() } else { vec![0.0; x.width] };
        if is_whole && argument.is_euclidean() {
            method = Method::Dots;
        }
        let mut form = Floats::<f32>::new(self.level, self.formula, method, centre);
        let mut encoded = form.encode_all(x);
        let norm = if is_centred { largest_norm(&encoded) } else { self.survey.largest };
        let is_distance = argument == Argument::SquaredDistance;
        let by_dots = DOT_ROUNDINGS * self.formula.slope(self.survey.largest) * norm;
        if method == Method::Dots && is_distance && by_dots > ROUNDINGS {
            form.method = Method::Terms;
            encoded.summaries.fill(Summary::default());
        }
        let is_exact = method == Method::SparseDots
            && is_distance
            && 8.0 * norm < f64::from(1 << 24)
            && are_whole(&encoded.words);
        let roundings = match method {
            _ if is_exact => FORMULA_ROUNDINGS,
            Method::SparseDots if is_distance => by_dots,
            _ => self.term_roundings(norm),
        };
        let seconds = self.seconds + self.formula_seconds();
        let kept = Kept { form, encoded, seconds };
        (roundings <= ROUNDINGS).then_some(Single { kept, norm, is_exact })
    }
}

fn are_whole(values: &[f32]) -> bool {
    values.iter().all(|&value| value as i32 as f32 == value)
}

/// The largest `‖x‖²` of whole rows.
fn largest_norm(x: &Encoded<f32>) -> f64 {
    let known = x.summaries.iter().map(|row| row.in_place).fold(0.0, f32::max);
    let norm = |row: &[f32]| row.iter().map(|value| value * value).sum();
    if known > 0.0 { known } else { x.words.chunks(x.width).map(norm).fold(0.0, f32::max) }.into()
}

/// The mean of a sample of the rows, and their mean squared distance from it.
fn centre_and_spread(x: &View<'_>) -> (Vec<f64>, f64) {
    const SAMPLE: usize = 128;
    let (mut centre, mut buffer) = (vec![0.0; x.width], vec![0.0; x.width]);
    let (share, mut spread) = (1.0 / x.sample(SAMPLE).len() as f64, 0.0);
    for i in x.sample(SAMPLE) {
        centre.iter_mut().zip(x.whole_row(i, &mut buffer)).for_each(|(c, v)| *c += share * v);
    }
    for i in x.sample(SAMPLE) {
        let pairs = centre.iter().zip(x.whole_row(i, &mut buffer));
        spread += share * pairs.map(|(c, v)| (c - v) * (c - v)).sum::<f64>();
    }
    (centre, spread)
}
