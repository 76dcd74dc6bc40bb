//! Runs the engines on each of a batch of problems.

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mercer_gram::{Event, Gram, Monitor, Result, Silent};
use rayon::prelude::*;

use crate::chain::Chain;
use crate::matrix_free::Operators;
use crate::plan::Plan;
use crate::report::{Pulse, Stop, Summary, Work};
use crate::smo::Store;
use crate::source::Source;
use crate::{Engine, Problem, Solution, Solver, block, coordinate, matrix_free, smo};

const STAGE: &str = "solving";

/// All that an engine needs for one problem.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub solver: &'a Solver,
    pub source: &'a Source<'a>,
    pub problem: &'a Problem,
    pub pulse: &'a Pulse<'a>,
    pub store: &'a RefCell<Store>,
}

impl Task<'_> {
    /// The largest self-kernel, which bounds every entry of a semidefinite matrix.
    pub fn largest_entry(&self) -> f64 {
        let diagonal = (0..self.problem.len()).map(|i| self.source.diagonal[self.problem.row(i)]);
        diagonal.fold(0.0, |largest, entry| entry.abs().max(largest))
    }

    /// Under `auto`, a slow `coordinate`, `smo` or `block` hands over to `matrix-free`, and a stalled
    /// `matrix-free` to `smo` or `block`, which then has the last word. Each goes on from the
    /// other's β.
    pub fn solve(
        self,
        plan: &Plan,
        operators: &mut Operators<'_>,
        chain: &mut Chain,
    ) -> Result<Solution> {
        self.problem.check_rows(self.source.gram.size())?;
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
            let outcome = by_rows(self, plan.budget, patience, beta, known.take(), &mut work)?;
            if !matches!(outcome.stop, Stop::Stalled | Stop::Iterations) {
                return Solution::new(self.problem, outcome, work);
            }
            (beta, work.slow_fits) = (outcome.beta, 1);
        }
        if plan.engine == Engine::MatrixFree || work.slow_fits > 0 {
            let outcome = matrix_free::solve(self, operators, &mut chain.learned, beta, &mut work)?;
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
            lacking.then(|| Source::new(source.gram, source.sharing, &Silent)).transpose()?;
        let task = Task { source: full.as_ref().unwrap_or(source), ..self };
        let outcome = by_rows(task, plan.budget, f64::INFINITY, beta, known, &mut work)?;
        Solution::new(self.problem, outcome, work)
    }
}

/// Each `length` problems in a row are a chain.
pub(crate) fn solve<T: Send>(
    solver: &Solver,
    gram: &dyn Gram,
    count: usize,
    length: usize,
    problem: &(dyn Fn(usize) -> Result<Problem> + Sync),
    keep: &(dyn Fn(usize, Solution) -> T + Sync),
    monitor: &dyn Monitor,
) -> Result<Vec<T>> {
    let plan = Plan::new(solver, gram, count, problem)?.for_at_most(count.div_ceil(length));
    let by_products = plan.engine == Engine::MatrixFree && plan.coordinate.is_none();
    let light = if by_products { Source::without_diagonal(gram)? } else { None };
    let source = light.map_or_else(|| Source::new(gram, plan.sharing, monitor), Ok)?;
    monitor.report(Event::progress(STAGE, 0.0))?;

    // A fixed number of workers draw from one queue, which bounds the memory in use.
    let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let report = |within: f64| {
        let fraction = if count == 1 { within } else { done.load(Relaxed) as f64 / count as f64 };
        monitor.report(Event::progress(STAGE, fraction))
    };
    let work = || {
        let (mut kept, mut summary) = (Vec::new(), Summary::default());
        let (pulse, mut operators) = (Pulse::new(&report), Operators::new(gram));
        let store = RefCell::new(Store::new(solver.cache_policy, &plan, None));
        loop {
            let first = next.fetch_add(length, Relaxed);
            if first >= count {
                return Ok((kept, summary));
            }
            let (mut chain, end) = (Chain::default(), count.min(first + length));
            for index in first..end {
                store.borrow_mut().cache.begin(index)?;
                let (source, problem) = (&source, problem(index)?);
                let task = Task { solver, source, problem: &problem, pulse: &pulse, store: &store };
                let solution = task.read_out(index, |task| {
                    let dual = task.solve(&plan, &mut operators, &mut chain)?;
                    if index + 1 < end {
                        chain.extend(task.problem.clone(), &dual);
                    }
                    Ok(dual)
                })?;
                summary = summary.join(Summary::of(&solution), false);
                kept.push((index, keep(index, solution)));
                done.fetch_add(1, Relaxed);
                pulse.beat()?;
            }
        }
    };
    let worker = |_| work().inspect_err(|_| next.store(count, Relaxed));
    // Inside the pool, the many short parallel loops of one problem need not wake a sleeping caller.
    let shares: Vec<_> = rayon::scope(|_| {
        (0..plan.workers).into_par_iter().with_max_len(1).map(worker).collect::<Result<_>>()
    })?;

    let (mut kept, mut summary) = (Vec::with_capacity(count), Summary::default());
    for (share, its_summary) in shares {
        kept.extend(share);
        summary = summary.join(its_summary, true);
    }
    kept.sort_by_key(|&(index, _)| index);
    monitor.report(Event::progress(STAGE, 1.0))?;
    let untried = plan.patience.is_none() && source.cost.product.is_some();
    summary.send(count, solver.tolerance, untried, &source.describe(), monitor)?;
    Ok(kept.into_iter().map(|(_, kept)| kept).collect())
}
