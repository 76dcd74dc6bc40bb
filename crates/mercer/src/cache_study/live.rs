//! Recording and timing real runs.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use mercer_cache::{PolicyKind, RowCache};
use mercer_gram::{Event, Gram, Monitor, Warning, WarningKind};
use mercer_multiclass::Subproblems;
use mercer_solver::{Engine, Solver};

use super::{CacheFindings, CacheStudy, Trial};
use crate::selection::Job;
use crate::space::Basis;
use crate::tally::Tally;
use crate::{Dataset, Error, Result, Trainer};

/// Unless repeats are asked for: the most rounds, and when no more optional runs are started.
const ROUNDS: usize = 3;
const PATIENCE: Duration = Duration::from_secs(60);

/// What is trained, again and again.
struct Work<'a> {
    gram: &'a dyn Gram,
    problems: &'a Subproblems,
    solver: Solver,
}

impl CacheStudy {
    /// Studies the training of `data`. Of the trainer's solver, the engine and the cache's settings
    /// count only in the [plain run](CacheFindings::plain).
    pub fn run(
        &self,
        trainer: &Trainer,
        data: &Dataset,
        monitor: &dyn Monitor,
    ) -> Result<CacheFindings> {
        if !matches!(self.engine, Engine::Smo | Engine::Block) {
            return Err(Error::usage(format!(
                "a cache study needs smo or block, not {}",
                self.engine
            )));
        }
        let job = Job::new(trainer, data, monitor)?;
        job.check_nu(None, None)?;
        Tally::run(data, monitor, |tally| {
            let basis = Basis::fit(&job.choice, data, tally)?;
            let gram = trainer.gram(&job, &basis, tally)?;
            let work = Work { gram: &gram, problems: &job.subproblems()?, solver: job.solver };
            let findings = self.measure(&work, monitor)?;
            let (kernel, engine) = (Some(basis.space().spec().clone()), Some(self.engine));
            Ok(CacheFindings { kernel, engine, ..findings })
        })
    }

    fn measure(&self, work: &Work<'_>, monitor: &dyn Monitor) -> Result<CacheFindings> {
        let (count, problem) = (work.problems.rule().outputs(), |at| work.problems.problem(at));
        // A budget that is too small should not have to wait for a run.
        let length = work.problems.rows(0).map_or(work.gram.size(), |rows| rows.len());
        for budget in &self.budgets {
            let bytes = budget.bytes(work.gram.size());
            RowCache::<()>::new(PolicyKind::NONE.make(), bytes).clear(length, size_of::<f32>())?;
        }
        let (mut traces, mut objectives) = (Vec::new(), [0.0; 2]);
        for shrinking in self.modes() {
            let solver =
                work.solver.engine(self.engine).shrinking(shrinking).cache_policy(PolicyKind::LRU);
            let (seen, trace) = solver.record(work.gram, count, problem, monitor)?;
            let (mode, requests) = (if shrinking { "with" } else { "without" }, trace.requests());
            let note =
                format!("{mode} shrinking: {requests} requests, objective {:.6}", seen.objective);
            monitor.report(Event::Note(&note))?;
            if !seen.converged {
                let message = format!(
                    "{mode} shrinking, {} did not converge, so the figures are those of an \
                     unfinished run; scale the data, lower C or raise the tolerance",
                    self.engine
                );
                monitor
                    .report(Event::Warning(&Warning::new(WarningKind::NotConverged, message)))?;
            }
            objectives[usize::from(shrinking)] = seen.objective;
            traces.push(trace);
        }
        let mut findings = self.count(traces, monitor)?;
        self.time(work, objectives, &mut findings, monitor)?;
        Ok(findings)
    }

    /// Goes round the trials, so that a change in the machine's load falls on all of them.
    fn time(
        &self,
        work: &Work<'_>,
        objectives: [f64; 2],
        findings: &mut CacheFindings,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        let (count, problem) = (work.problems.rule().outputs(), |at| work.problems.problem(at));
        let CacheFindings { trials, plain, .. } = findings;
        let (order, needed) = schedule(trials);
        let (rounds, began) = (self.repeats.unwrap_or(ROUNDS), Instant::now());
        for round in 0..rounds {
            for (place, &at) in order.iter().enumerate() {
                let is_optional = self.repeats.is_none() && (round > 0 || place >= needed);
                if is_optional && began.elapsed() > PATIENCE {
                    let note =
                        "stopped timing after a minute; --repeats N times every trial N times";
                    return Ok(monitor.report(Event::Note(note))?);
                }
                let done = (round as f64 + place as f64 / order.len() as f64) / rounds as f64;
                let hushed = |_: &Event<'_>| -> ControlFlow<()> {
                    monitor.event(&Event::progress("timing", done))
                };
                if place == 0 {
                    let start = Instant::now();
                    work.solver.solve_each(work.gram, count, problem, |_, _| (), &hushed)?;
                    plain.add(start.elapsed());
                }
                let Trial { shrinking, budget, policy, statistics, .. } = trials[at];
                let solver = work
                    .solver
                    .engine(self.engine)
                    .shrinking(shrinking)
                    .cache_policy(policy)
                    .cache_size(budget);
                let start = Instant::now();
                let live = solver.observe(work.gram, count, problem, &hushed)?;
                let elapsed = start.elapsed();
                if (live.statistics, live.objective)
                    != (statistics, objectives[usize::from(shrinking)])
                {
                    return Err(Error::data(format!(
                        "with the policy {policy} and {budget} bytes, training did not repeat the \
                         recorded run: the policy or the kernel is not deterministic"
                    )));
                }
                let same = trials[at].clone();
                let alike = trials.iter_mut().filter(|trial| is_same_run(trial, &same));
                alike.for_each(|trial| trial.times.add(elapsed));
            }
        }
        Ok(())
    }
}

/// Without a cache, the budget makes no difference.
fn is_same_run(a: &Trial, b: &Trial) -> bool {
    (a.shrinking, a.policy) == (b.shrinking, b.policy)
        && (a.budget == b.budget || a.policy == PolicyKind::NONE)
}

/// The trials to run, and how many at the front are needed for a recommendation.
fn schedule(trials: &[Trial]) -> (Vec<usize>, usize) {
    let is_needed = |&at: &usize| {
        let Trial { shrinking, budget, policy, .. } = trials[at];
        let rivals =
            trials.iter().filter(|other| (other.shrinking, other.budget) == (shrinking, budget));
        let best = rivals.min_by_key(|other| other.statistics.entries).map(|best| best.policy);
        [Some(PolicyKind::NONE), Some(PolicyKind::LRU), best].contains(&Some(policy))
    };
    let is_first = |&at: &usize| !trials[..at].iter().any(|other| is_same_run(other, &trials[at]));
    let (needed, rest): (Vec<_>, Vec<_>) = (0..trials.len()).filter(is_first).partition(is_needed);
    ([&needed[..], &rest].concat(), needed.len())
}
