//! Solving in order to watch the row cache.

use std::cell::{Cell, RefCell};

use mercer_cache::{PolicyKind, Statistics, Trace};
use mercer_gram::{Error, Event, Gram, Monitor, Result, check_positive};

use crate::chain::Chain;
use crate::context::Context;
use crate::operators::Operators;
use crate::plan::Plan;
use crate::report::ProgressThrottle;
use crate::rows::{RowSource, WorkerCache};
use crate::{Problem, Solver};

/// What the cache did in [`Solver::observe`] or [`Solver::record`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Observation {
    /// The counts, over all the problems.
    pub statistics: Statistics,
    /// The sum of their objectives. No policy or budget changes it.
    pub objective: f64,
    /// Whether all of them reached the tolerance.
    pub converged: bool,
}

impl Solver {
    /// Solves `count` problems one after another, through one cache with the
    /// [policy](Self::cache_policy) and the [size](Self::cache_size) that are set. The engine is
    /// `smo`, unless `block` was chosen.
    ///
    /// A matrix that is [in memory](Gram::as_slice) is an error, as it needs no cache.
    pub fn observe(
        &self,
        gram: &dyn Gram,
        count: usize,
        problem: impl Fn(usize) -> Result<Problem> + Sync,
        monitor: &dyn Monitor,
    ) -> Result<Observation> {
        Ok(self.in_turn(gram, count, &problem, None, monitor)?.0)
    }

    /// [`observe`](Self::observe), and also returns all that the cache was told. The trace is the
    /// same under every policy and size, and replays to the counts that they would have had.
    pub fn record(
        &self,
        gram: &dyn Gram,
        count: usize,
        problem: impl Fn(usize) -> Result<Problem> + Sync,
        monitor: &dyn Monitor,
    ) -> Result<(Observation, Trace)> {
        let empty = Trace::new(gram.size(), self.shrinking)?;
        let (seen, trace) = self.in_turn(gram, count, &problem, Some(empty.clone()), monitor)?;
        Ok((seen, trace.unwrap_or(empty)))
    }

    fn in_turn(
        &self,
        gram: &dyn Gram,
        count: usize,
        problem: &(dyn Fn(usize) -> Result<Problem> + Sync),
        trace: Option<Trace>,
        monitor: &dyn Monitor,
    ) -> Result<(Observation, Option<Trace>)> {
        check_positive("the tolerance", self.tolerance)?;
        if gram.as_slice().is_some() {
            let reason =
                "is already in memory, so it needs no cache; study a kernel that is computed";
            return Err(Error::parameter("a precomputed Gram matrix", reason));
        }
        if count == 0 {
            return Err(Error::parameter("the number of problems", "must be at least 1"));
        }
        let solver = &self.cache_policy(self.cache_policy.unwrap_or(PolicyKind::LRU));
        let (plan, budget) = (Plan::new(solver, gram, count, problem)?, self.cache_size);
        let source = &RowSource::new(gram, plan.sharing, monitor)?;
        // Inside the pool, the many short parallel loops of a kernel need not wake a sleeping caller.
        rayon::scope(|_| {
            let done = Cell::new(0.0);
            let report = |within: f64| {
                monitor.report(Event::progress("solving", (done.get() + within) / count as f64))
            };
            let store = RefCell::new(WorkerCache::new(solver, plan.by_rows, budget, trace));
            let (mut objective, mut converged) = (0.0, true);
            for index in 0..count {
                store.borrow_mut().cache.begin(index)?;
                let (problem, progress) = (&problem(index)?, &ProgressThrottle::new(&report));
                let (store, sketch) = (&store, None);
                let context = Context { solver, source, problem, progress, store, budget, sketch };
                let solution = context.read_out(index, &mut |context| {
                    context.solve(&plan, &mut Operators::new(gram), &mut Chain::default())
                })?;
                objective += solution.objective();
                converged &= solution.converged();
                done.set(done.get() + 1.0);
                report(0.0)?;
            }
            let cache = store.into_inner().cache;
            let seen = Observation { statistics: cache.statistics(), objective, converged };
            Ok((seen, cache.into_trace()))
        })
    }
}
