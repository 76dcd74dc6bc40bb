//! Solving: one problem or a batch, by the engines that the plan chooses.

use std::cell::RefCell;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mercer_gram::{Event, Gram, Monitor, Result, Silent, check_positive, fits_in_memory};
use rayon::prelude::*;

use crate::chain::Chain;
use crate::context::Context;
use crate::operators::Operators;
use crate::plan::Plan;
use crate::report::{ProgressThrottle, Stop, Summary, Work};
use crate::ridge::Ridged;
use crate::rows::{RowSource, Sharing, WorkerCache, first_precision, lock};
use crate::settings::CACHE_SIZE;
use crate::sketch::Sketch;
use crate::{Engine, Problem, Solution, Solver, block, coordinate, matrix_free, smo};

const STAGE: &str = "solving";

impl Solver {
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
        let kept = Mutex::new(Vec::with_capacity(count));
        let keep = |index, solution| {
            let value = keep(index, solution);
            lock(&kept).push((index, value));
        };
        solve_batch(&left, gram, count, length.min(count), &problem, &keep, monitor)?;
        let mut kept = std::mem::take(&mut *lock(&kept));
        kept.sort_unstable_by_key(|&(index, _)| index);
        Ok(kept.into_iter().map(|(_, value)| value).collect())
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
            monitor.note(&note)?;
        }
        Ok(bytes)
    }
}

/// Solves chains of `length` problems in parallel, and gives each solution to `keep`.
fn solve_batch(
    solver: &Solver,
    gram: &dyn Gram,
    count: usize,
    length: usize,
    problem: &(dyn Fn(usize) -> Result<Problem> + Sync),
    keep: &(dyn Fn(usize, Solution) + Sync),
    monitor: &dyn Monitor,
) -> Result<()> {
    let plan @ Plan { by_rows, budget, .. } =
        Plan::new(solver, gram, count, problem)?.for_at_most(count.div_ceil(length));
    let by_products = plan.engine == Engine::MatrixFree && plan.coordinate.is_none();
    let light = if by_products { RowSource::without_diagonal(gram)? } else { None };
    let source = light.map_or_else(|| RowSource::new(gram, plan.sharing, monitor), Ok)?;
    monitor.report(Event::progress(STAGE, 0.0))?;

    // A fixed number of workers draw from one queue, which bounds the memory in use.
    let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let report = |within: f64| {
        let fraction = if count == 1 { within } else { done.load(Relaxed) as f64 / count as f64 };
        monitor.report(Event::progress(STAGE, fraction))
    };
    // A chain's own metric already serves all its problems.
    let sketch = (plan.sketches && length == 1).then(|| {
        let largest = source.diagonal.iter().fold(0.0, |most, entry| entry.abs().max(most));
        rayon::scope(|_| Sketch::new(gram, first_precision(largest), &|| report(0.0)))
    });
    let sketch = sketch.transpose()?;
    let sketch = sketch.as_ref();
    let work = || {
        let mut summary = Summary::default();
        let (progress, mut operators) = (&ProgressThrottle::new(&report), Operators::new(gram));
        let store = &RefCell::new(WorkerCache::new(solver, by_rows, budget, None));
        loop {
            let first = next.fetch_add(length, Relaxed);
            if first >= count {
                return Ok(summary);
            }
            let (mut chain, end) = (Chain::default(), count.min(first + length));
            for index in first..end {
                store.borrow_mut().cache.begin(index)?;
                let (source, problem) = (&source, &problem(index)?);
                let context = Context { solver, source, problem, progress, store, budget, sketch };
                let solution = context.read_out(index, &mut |context| {
                    let dual = context.solve(&plan, &mut operators, &mut chain)?;
                    if index + 1 < end {
                        chain.extend(context.problem.clone(), &dual);
                    }
                    Ok(dual)
                })?;
                summary = summary
                    .join(Summary::of(solution.work, solution.stop, solution.violation), false);
                keep(index, solution);
                done.fetch_add(1, Relaxed);
                progress.tick()?;
            }
        }
    };
    let worker = |_| work().inspect_err(|_| next.store(count, Relaxed));
    // Inside the pool, the many short parallel loops of one problem need not wake a sleeping caller.
    let shares: Vec<_> = rayon::scope(|_| {
        (0..plan.workers).into_par_iter().with_max_len(1).map(worker).collect::<Result<_>>()
    })?;
    let shared = Work { products: sketch.map_or(0, |own| own.rank() as u64), ..Work::default() };
    let shared = Summary::of(shared, Stop::Converged, 0.0);
    let summary = shares.into_iter().fold(shared, |all, one| all.join(one, true));
    monitor.report(Event::progress(STAGE, 1.0))?;
    let untried = plan.patience.is_none() && source.cost.product.is_some();
    summary.send(count, solver.tolerance, untried, &source.describe(), monitor)
}

impl Context<'_> {
    /// Under `auto`, a slow `coordinate`, `smo` or `block` hands over to `matrix-free`, and a stalled
    /// `matrix-free` to `smo` or `block`, which then runs to the end. Each engine goes on from the
    /// β of the one before.
    pub fn solve(
        self,
        plan: &Plan,
        operators: &mut Operators<'_>,
        chain: &mut Chain,
    ) -> Result<Solution> {
        self.problem.check_rows(self.source.gram.size())?;
        if let Some(ridge) = &self.problem.ridge {
            return self.solve_ridged(ridge, plan, chain);
        }
        let ((mut beta, mut known), mut work) = (chain.start(self.problem), Work::default());
        let by_rows = if plan.by_rows == Engine::Block { block::solve } else { smo::solve };
        if let Some(reads) = plan.coordinate {
            let outcome = coordinate::solve(self, reads, beta, &mut work)?;
            if outcome.stop != Stop::Stalled {
                return Solution::new(self.problem, outcome, work);
            }
            (beta, work.unfinished_fits) = (outcome.beta, 1);
        }
        if let (Engine::Smo | Engine::Block, Some(patience)) = (plan.engine, plan.patience) {
            let outcome = by_rows(self, patience, beta, known.take(), &mut work)?;
            if !matches!(outcome.stop, Stop::Stalled | Stop::Iterations) {
                return Solution::new(self.problem, outcome, work);
            }
            (beta, work.slow_fits) = (outcome.beta, 1);
        }
        if plan.engine == Engine::MatrixFree || work.slow_fits > 0 {
            let (learned, patience) = (&mut chain.learned, plan.before_newton);
            let outcome = matrix_free::solve(self, operators, learned, patience, beta, &mut work)?;
            if outcome.stop == Stop::Stalled || plan.engine == plan.by_rows {
                chain.learned = None; // Rows need the memory.
            }
            if outcome.stop != Stop::Stalled || self.solver.engine == Engine::MatrixFree {
                return Solution::new(self.problem, outcome, work);
            }
            (beta, work.stalled_fits) = (outcome.beta, 1);
        }
        let (source, lacking) = (self.source, !self.source.has_diagonal);
        let full =
            lacking.then(|| RowSource::new(source.gram, source.sharing, &Silent)).transpose()?;
        let context = Context { source: full.as_ref().unwrap_or(source), ..self };
        let outcome = by_rows(context, f64::INFINITY, beta, known, &mut work)?;
        Solution::new(self.problem, outcome, work)
    }

    /// Solves on the problem's own matrix, `K + D`. Of an earlier problem only β is of use.
    fn solve_ridged(self, ridge: &[f64], plan: &Plan, chain: &mut Chain) -> Result<Solution> {
        let Self { solver, source, problem, progress, store, budget, .. } = self;
        let gram = &Ridged::new(source, problem, ridge)?;
        let source = &RowSource::new(gram, Sharing::Alone, &Silent)?;
        let problem = &problem.on_ridged().with_start(chain.start(problem).0)?;
        store.borrow_mut().forget_rows();
        let context = Context { solver, source, problem, progress, store, budget, sketch: None };
        let plan = &Plan { before_newton: u64::MAX, ..*plan }; // The ridge gives it full rank.
        let mut solution = context.solve(plan, &mut Operators::new(gram), &mut Chain::default())?;
        store.borrow_mut().forget_rows();
        let terms = solution.gradient.iter_mut().zip(&solution.beta).zip(ridge);
        terms.for_each(|((gradient, beta), ridge)| *gradient -= ridge * beta);
        Ok(solution)
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;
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
