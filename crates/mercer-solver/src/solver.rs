//! The settings of a solver, and the ways in.

use std::fmt;
use std::str::FromStr;

use fearless_simd::Level;
use mercer_cache::PolicyKind;
use mercer_gram::{Error, Event, Gram, Monitor, Result, check_positive, fits_in_memory};

use crate::{Problem, Solution, batch};

/// The default, in bytes.
const CACHE_SIZE: u64 = 500_000_000;

/// A method of solving. On a convex problem, all give the same objective and scores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// The engine that [`Gram::cost`] says is fastest. If it is slow or stalls, another takes over.
    #[default]
    Auto,
    /// Sequential minimal optimisation on cached rows. It works on any symmetric matrix.
    Smo,
    /// `smo` on working sets of hundreds of variables, whose entries are computed in large blocks:
    /// the fastest for thousands of vectors. It works on any symmetric matrix.
    Block,
    /// Projected gradient steps that need only products `K·v`, from [`Gram::operator`].
    MatrixFree,
    /// Dual coordinate descent on the explicit vectors of [`Gram::feature_rows`]: the fastest for text.
    /// If it is slow, another takes over.
    Coordinate,
}

impl Engine {
    const ALL: [Self; 5] = [Self::Auto, Self::Smo, Self::Block, Self::MatrixFree, Self::Coordinate];

    fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Smo => "smo",
            Self::Block => "block",
            Self::MatrixFree => "matrix-free",
            Self::Coordinate => "coordinate",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|engine| engine.name() == name).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::parameter("the solver", format!("must be one of {names}, not `{name}`"))
        })
    }
}

/// How to solve a [`Problem`]. The settings are checked when solving starts.
///
/// The result never depends on the number of threads. Rows and products are in single precision
/// while that is safe; when rounding errors near the tolerance, the solver goes on in double.
#[derive(Clone, Copy, Debug)]
pub struct Solver {
    pub(crate) engine: Engine,
    pub(crate) tolerance: f64,
    has_own_tolerance: bool,
    pub(crate) cache_size: u64,
    pub(crate) cache_policy: Option<PolicyKind>,
    pub(crate) shrinking: bool,
    pub(crate) max_iterations: Option<u64>,
    pub(crate) level: Level,
}

impl Default for Solver {
    fn default() -> Self {
        Self {
            engine: Engine::Auto,
            tolerance: 1e-3,
            has_own_tolerance: false,
            cache_size: CACHE_SIZE,
            cache_policy: None,
            shrinking: true,
            max_iterations: None,
            level: Level::new(),
        }
    }
}

impl Solver {
    /// The defaults: [`Engine::Auto`], a tolerance of 0.001, 500 MB, and shrinking.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the engine.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// The largest violation of the optimality conditions that counts as solved, as in LIBSVM.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, has_own_tolerance: true, ..self }
    }

    /// Sets the [`tolerance`](Self::tolerance), unless one has been set.
    #[must_use]
    pub fn or_tolerance(self, tolerance: f64) -> Self {
        if self.has_own_tolerance { self } else { self.tolerance(tolerance) }
    }

    /// The [`tolerance`](Self::tolerance) that is set.
    pub fn get_tolerance(&self) -> f64 {
        self.tolerance
    }

    /// The bytes for kernel rows and for the matrix-free engine's metric, over all threads.
    #[must_use]
    pub fn cache_size(self, bytes: u64) -> Self {
        Self { cache_size: bytes, ..self }
    }

    /// What [`cache_size`](Self::cache_size) was set to.
    pub fn get_cache_size(&self) -> u64 {
        self.cache_size
    }

    /// Puts all the rows of `smo` or `block` under one policy, as [`observe`](Self::observe) studies it.
    ///
    /// Rows are then computed only on demand, and each thread has a cache of its own. Without this,
    /// `smo` uses LRU, computes ahead where batches are cheaper, and lets problems share whole rows.
    /// The solution is the same. It makes [`Engine::Auto`] choose `smo`, and is an error with the
    /// engines that keep no rows.
    #[must_use]
    pub fn cache_policy(self, policy: PolicyKind) -> Self {
        Self { cache_policy: Some(policy), ..self }
    }

    /// Whether `smo` and `block` set aside the variables that have settled on a bound.
    ///
    /// Turning it off makes [`Engine::Auto`] choose one of them, and is an error with the others.
    #[must_use]
    pub fn shrinking(self, shrinking: bool) -> Self {
        Self { shrinking, ..self }
    }

    /// The most steps for an engine on one problem. By default `smo` may take ten million, or a
    /// hundred for each variable if that is more; `block` five hundred for each; and `matrix-free`
    /// 5,000. `coordinate` hands over.
    #[must_use]
    pub fn max_iterations(self, steps: u64) -> Self {
        Self { max_iterations: Some(steps), ..self }
    }

    /// Solves one problem. The monitor hears progress, a note on the work done, and a warning if
    /// the tolerance was not reached.
    pub fn solve(
        &self,
        gram: &dyn Gram,
        problem: &Problem,
        monitor: &dyn Monitor,
    ) -> Result<Solution> {
        let mut one = self.solve_each(gram, 1, |_| Ok(problem.clone()), |_, all| all, monitor)?;
        Ok(one.swap_remove(0))
    }

    /// Solves `count` problems on one Gram matrix, in parallel and within one cache size. They
    /// share its rows, and the monitor hears one note and at most one warning.
    ///
    /// `problem` makes the problem with a given index, and may be asked twice. `keep` takes from
    /// each solution what is to be returned, so that a million of them need not be held at once.
    pub fn solve_each<T: Send>(
        &self,
        gram: &dyn Gram,
        count: usize,
        problem: impl Fn(usize) -> Result<Problem> + Sync,
        keep: impl Fn(usize, Solution) -> T + Sync,
        monitor: &dyn Monitor,
    ) -> Result<Vec<T>> {
        self.solve_chains(gram, count, 1, problem, keep, monitor)
    }

    /// [`solve_each`](Self::solve_each), where each `length` problems in a row are a chain: the
    /// same problem at rising values of `C`.
    ///
    /// Chains run in parallel. Within one, a problem starts from the solution before it, and
    /// `matrix-free` keeps what it has learnt of the matrix. That saves time, and leaves the optimum
    /// of a convex problem as it is. A problem with other rows or groups starts afresh.
    pub fn solve_chains<T: Send>(
        &self,
        gram: &dyn Gram,
        count: usize,
        length: usize,
        problem: impl Fn(usize) -> Result<Problem> + Sync,
        keep: impl Fn(usize, Solution) -> T + Sync,
        monitor: &dyn Monitor,
    ) -> Result<Vec<T>> {
        check_positive("the tolerance", self.tolerance)?;
        if count == 0 {
            return Ok(Vec::new());
        }
        check_positive("the length of a chain", length as f64)?;
        let left =
            self.cache_size(self.usable_cache(gram, monitor)?.saturating_sub(gram.cost().cached));
        batch::solve(&left, gram, count, length.min(count), &problem, &keep, monitor)
    }

    /// The cache size, halved until memory has room for it and a half as much again.
    fn usable_cache(&self, gram: &dyn Gram, monitor: &dyn Monitor) -> Result<u64> {
        let whole = (gram.size() as u64).saturating_pow(2).saturating_mul(8);
        let mut bytes = self.cache_size;
        while bytes > CACHE_SIZE && !fits_in_memory(bytes.min(whole).saturating_mul(3) / 2) {
            bytes = CACHE_SIZE.max(bytes / 2);
        }
        if bytes < self.cache_size {
            let note = format!("the cache is cut to {} MB, to fit in memory", bytes / 1_000_000);
            monitor.report(Event::Note(&note))?;
        }
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use mercer_gram::{Matrix, Operator, Precision};

    use super::*;
    use crate::Svc;

    /// A matrix that is not read in place, and has an operator.
    struct Computed<'a>(&'a Matrix<'a>);

    impl Gram for Computed<'_> {
        fn size(&self) -> usize {
            self.0.size()
        }

        fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
            self.0.block(rows, cols, out)
        }

        fn operator(&self, _: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
            Ok(Some(Box::new(Computed(self.0))))
        }
    }

    impl Operator for Computed<'_> {
        fn apply(&mut self, v: &[f64], out: &mut [f64]) -> Result<()> {
            for (out, row) in out.iter_mut().zip(self.0.entries().chunks(v.len())) {
                *out = row.iter().zip(v).map(|(k, v)| k * v).sum();
            }
            Ok(())
        }
    }

    #[test]
    fn the_portable_instruction_set_gives_the_same_solution() -> Result<()> {
        let mut rng = fastrand::Rng::with_seed(1);
        let (x, labels): (Vec<f64>, Vec<bool>) = (0..203).map(|_| (rng.f64(), rng.bool())).unzip();
        let entries = x.iter().flat_map(|a| x.iter().map(move |b| (-9.0 * (a - b).abs()).exp()));
        let matrix = Matrix::new(x.len(), entries.collect::<Vec<_>>())?;
        let fit = |engine, gram: &dyn Gram| {
            [Level::new(), Level::baseline()].map(|level| {
                let solver = Solver { level, ..Solver::new().engine(engine).tolerance(1e-6) };
                Svc::new().c(10.0).solver(solver).fit(gram, &labels).unwrap()
            })
        };
        for gram in [&matrix as &dyn Gram, &Computed(&matrix)] {
            let [best, portable] = fit(Engine::Smo, gram);
            assert_eq!(best.coefficients(), portable.coefficients());
        }
        // Multiply-adds are fused on some instruction sets, so the steps differ by rounding.
        let [best, portable] = fit(Engine::MatrixFree, &Computed(&matrix));
        assert!(best.converged() && portable.converged());
        assert!((best.objective() / portable.objective() - 1.0).abs() < 1e-9);
        Ok(())
    }
}
