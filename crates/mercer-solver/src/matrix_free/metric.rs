//! The metric `M = σI + UUᵀ`: the best step under it, and what it learns from each product.

use mercer_gram::Result;
use mercer_gram::statistics::sort_down;
use nalgebra::{DMatrix, DVector};

use super::factor::{PANEL, panel_bytes};
use super::part::{Part, each};
use super::step::Polyline;
use crate::line::line_search;
use crate::problem::SUM_TOLERANCE;
use crate::report::ProgressThrottle;

/// The most that `σ` is divided by in a step.
const FALL: f64 = 10.0;

/// The metric's state beside `A`, which the parts hold. `A` has a column of ones for each fixed
/// sum, and then the columns of `U`.
#[derive(Clone)]
pub(super) struct Metric {
    sigma: f64,
    /// The number of fixed sums.
    sums: usize,
    /// The most columns of `A`.
    capacity: usize,
    /// The lower triangle of `A_FᵀA_F`, over the free variables `F`.
    h: DMatrix<f64>,
    /// The multipliers of the fixed sums. For C-SVC that is the bias.
    b: DVector<f64>,
}

/// What is known of a step `d` before its product.
pub(super) struct Direction {
    /// `gᵀd`.
    pub slope: f64,
    /// `dᵀd`.
    pub square: f64,
    /// `Uᵀd`, after a zero for each fixed sum.
    pub t: DVector<f64>,
    /// `dᵀ(K − UUᵀ)d` and `dᵀd` over the variables whose step was refined.
    pub refined: (f64, f64),
}

/// A variable's place in some columns, given its number and its row.
type Place<'a> = &'a (dyn Fn(usize, usize) -> usize + Sync);

/// What a product showed of `K − UUᵀ`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Curvature {
    Convex,
    /// `K` is indefinite, and the metric has started again.
    Indefinite,
}

impl Metric {
    pub fn new(sigma: f64, sums: usize, capacity: usize) -> Self {
        let (h, b) = (DMatrix::zeros(sums, sums), DVector::zeros(sums));
        Self { sigma, sums, capacity, h, b }
    }

    /// The most bytes that it takes for so many variables.
    pub fn bytes(&self, variables: usize) -> u64 {
        panel_bytes(variables) * (self.capacity / PANEL) as u64
    }

    /// Whether it has learnt nothing yet.
    pub fn is_empty(&self) -> bool {
        self.h.nrows() == self.sums
    }

    /// Gives an empty `U` its first columns, if there is room for them.
    pub fn start_with(&mut self, parts: &mut [Part], columns: &[Vec<f32>], place: Place<'_>) {
        let count = columns.len();
        if count == 0 || self.sums + count >= self.capacity {
            return;
        }
        let nanoseconds = parts.iter().map(|part| part.rows.len() * count).sum();
        each(parts, nanoseconds, |Part { factor, variables, rows, .. }| {
            let places = variables.iter().zip(&*rows).map(|(&i, &row)| place(i, row));
            let places = Vec::from_iter(places);
            for column in columns {
                factor.push(places.iter().map(|&at| column[at].into()));
            }
        });
        parts.iter_mut().for_each(Part::forget_counted);
        self.h = DMatrix::zeros(self.sums + count, self.sums + count);
    }

    /// Goes on with the multipliers of a descent that has got further.
    pub fn take_multipliers(&mut self, further: &Self) {
        self.b.copy_from(&further.b);
    }

    /// Leaves in the parts the `d` that minimises `gᵀd + ½ dᵀMd` in the box, with the sums kept.
    pub fn step(
        &mut self,
        parts: &mut [Part],
        floor: f64,
        progress: &ProgressThrottle,
    ) -> Result<Option<Direction>> {
        self.sigma = self.sigma.max(floor);
        for _ in 0..20 {
            if let Some(direction) = self.newton(parts, progress)? {
                return Ok(Some(direction));
            }
            self.sigma *= 10.0; // A larger σ smooths the dual.
        }
        Ok(None)
    }

    /// Maximises the step's dual over `z = (b, t)`, where `d = clip(x)` and `x = −(g + Az)/σ`.
    fn newton(
        &mut self,
        parts: &mut [Part],
        progress: &ProgressThrottle,
    ) -> Result<Option<Direction>> {
        let (sums, sigma, width) = (self.sums, self.sigma, self.h.nrows());
        let light: usize = parts.iter().map(|part| part.step.chosen.len()).sum();
        let heavy = light * self.row_time();
        let without_sums = |mut z: DVector<f64>| {
            z.rows_mut(0, sums).fill(0.0);
            z
        };
        // At the optimum of the whole problem, d and t = Uᵀd are zero.
        let mut z = self.b.clone().resize_vertically(width, 0.0);
        each(parts, light, |part| part.step.begin(*self.b.get(part.group).unwrap_or(&0.0), sigma));

        for _ in 0..30 {
            progress.tick()?;
            // Solve for b exactly, so that d is always feasible.
            let (mut shifts, mut feasible) = ([0.0; 2], true);
            for group in 0..sums {
                let (b, met) = shift(parts, group, light);
                (shifts[group], feasible) = (b, feasible && met);
                z[group] += sigma * shifts[group];
            }
            let (mut slope, mut square, mut projection) = (0.0, 0.0, DVector::zeros(width));
            let clip =
                |part: &mut Part| (part.step.clip(shifts[part.group]), part.project_step(sigma));
            for ([its_slope, its_square], its_projection) in each(parts, 3 * light, clip) {
                slope += its_slope;
                square += its_square;
                projection += DVector::from_vec(its_projection);
            }
            projection.sygemv(-sigma.recip(), &self.h, &z, 1.0);
            let (ascent, t) = (without_sums(&projection - &z), without_sums(projection));
            // The duality gap is ½‖Uᵀd − t‖². Stop at a hundredth of the predicted decrease.
            let decrease = 2.0 * slope + sigma * square + t.norm_squared();
            if feasible && ascent.norm_squared() <= 0.01 * decrease.abs() {
                self.b = z.rows(0, sums).into();
                return Ok(Some(Direction { slope, square, t, refined: (0.0, 0.0) }));
            }

            for change in each(parts, heavy, Part::recount).into_iter().flatten() {
                self.h += change.view((0, 0), (width, width));
            }
            let Some(dz) = self.solve(&ascent) else { break };
            let w = &dz / sigma;
            each(parts, heavy, |part| part.step.aim(&part.factor, w.as_slice()));
            // The dual's slope along dz needs no pass over U.
            let dt = without_sums(dz.clone());
            let length = line_search(ascent.dot(&dz), |length| {
                let probe: f64 = each(parts, light, |part| part.step.probe(length)).iter().sum();
                -sigma * probe - z.dot(&dt) - length * dt.norm_squared()
            });
            z += dz * length;
            each(parts, light, |part| part.step.follow(length));
        }
        Ok(None)
    }

    /// The Newton direction.
    fn solve(&self, ascent: &DVector<f64>) -> Option<DVector<f64>> {
        let mut matrix = &self.h / self.sigma;
        for k in 0..matrix.nrows() {
            // A sum with no free variable has no curvature in b: count one variable.
            let for_sum = f64::from(self.h[(k, k)] < 0.5) / self.sigma;
            matrix[(k, k)] += if k < self.sums { for_sum } else { 1.0 };
        }
        Some(matrix.cholesky()?.solve(ascent))
    }

    /// Calls `advance` on each part, which leaves `q = K·d` there, and takes in `q` and `dᵀq`.
    pub fn learn(
        &mut self,
        parts: &mut [Part],
        Direction { square, t, refined, .. }: &Direction,
        dq: f64,
        advance: impl Fn(&mut Part) + Sync,
    ) -> Curvature {
        let light: usize = parts.iter().map(|part| part.rows.len()).sum();
        // What U misses is the residual r = (K − UUᵀ)d, and this is dᵀr.
        let curvature = dq - t.norm_squared();
        if curvature < -1e-3 * (dq.abs() + self.sigma * square) {
            // UUᵀ has overshot K, and would block good steps.
            self.sigma = dq.abs() / square;
            self.h = DMatrix::zeros(self.sums, self.sums);
            each(parts, light, |part| {
                advance(part);
                part.factor.truncate(self.sums);
                part.forget_counted();
            });
            return Curvature::Indefinite;
        }
        // The Barzilai–Borwein value, falling gently enough for Newton's method to follow. It is
        // for the variables that rely on σ, unless rounding hides their share.
        if square - refined.1 > 1e-4 * square {
            let value = (curvature - refined.0) / (square - refined.1);
            self.sigma = value.max(self.sigma / FALL);
        }
        if curvature <= 1e-6 * dq.abs() {
            each(parts, light, &advance); // The rank of K is exhausted.
            return Curvature::Convex;
        }

        // Appending r/√(dᵀr) makes UUᵀ agree with K on d: a Nyström column for no further product.
        let halving = (self.h.nrows() == self.capacity).then(|| self.stiffest_half());
        let rows = each(parts, light * self.row_time(), |part| {
            advance(part);
            part.subtract_known(t.as_slice());
            if let Some(map) = &halving {
                part.factor.transform(map);
                part.forget_counted();
            }
            part.append_residual(curvature.sqrt().recip())
        });
        if let Some(map) = halving {
            self.h = DMatrix::zeros(map.ncols(), map.ncols());
        }
        let last = self.h.nrows();
        self.h.resize_mut(last + 1, last + 1, 0.0);
        for row in rows {
            self.h.row_mut(last).iter_mut().zip(row).for_each(|(sum, entry)| *sum += entry);
        }
        Curvature::Convex
    }

    /// The map that rotates `U` and keeps the half that is stiffest on the free variables. `UUᵀ`
    /// stays below `K`.
    fn stiffest_half(&self) -> DMatrix<f64> {
        let (sums, rank) = (self.sums, self.h.nrows() - self.sums);
        let mut map = DMatrix::identity(sums + rank, sums + rank / 2);
        let on_free = self.h.view((sums, sums), (rank, rank)).into_owned();
        // Should the iteration fail, the oldest columns stay.
        if let Some(eigen) = on_free.try_symmetric_eigen(f64::EPSILON, 100 * rank) {
            let mut order: Vec<usize> = (0..rank).collect();
            sort_down(&mut order, |&i| eigen.eigenvalues[i]);
            let stiffest = eigen.eigenvectors.select_columns(&order[..rank / 2]);
            map.view_mut((sums, sums), stiffest.shape()).copy_from(&stiffest);
        }
        map
    }

    /// About the nanoseconds for one row of `A` in a pass.
    fn row_time(&self) -> usize {
        2 + 2 * self.h.nrows().div_ceil(PANEL)
    }
}

/// The `b` with `Σ clip(x − b) = 0` over a group: Newton's method, kept in a bracket.
///
/// Also says whether the sum was met. Where `x` is huge, no `b` may be fine enough.
fn shift(parts: &mut [Part], group: usize, nanoseconds: usize) -> (f64, bool) {
    let (mut b, mut left, mut right) = (0.0, f64::NEG_INFINITY, f64::INFINITY);
    for _ in 0..200 {
        let pieces =
            each(parts, nanoseconds, |part| (part.group == group).then(|| part.step.polyline(b)));
        let Some(line) = pieces.into_iter().flatten().reduce(Polyline::join) else {
            return (b, true);
        };
        (left, right) = if line.sum > 0.0 { (b, right) } else { (left, b) };
        (left, right) = (left.max(line.ends[0]), right.min(line.ends[1]));
        let guess = b + line.sum / line.free;
        let next = if left < guess && guess < right { guess } else { left.midpoint(right) };
        if line.sum.abs() <= SUM_TOLERANCE * line.size || guess == b || next == b {
            return (b, line.sum.abs() <= 1e3 * SUM_TOLERANCE * line.size);
        }
        b = next;
    }
    (b, false)
}
