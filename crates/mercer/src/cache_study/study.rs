//! What a study tries, the counts that replay gives, and the times of real runs.

use std::time::Instant;

use mercer_cache::{PolicyKind, RowCache, Trace, TraceError, TraceReader};
use mercer_gram::Gram;
use mercer_io::Input;
use mercer_multiclass::Subproblems;

use super::{CacheFindings, Times, Trial};
use crate::train::Job;
use crate::warnings::WarningCollector;
use crate::{
    Dataset, Engine, Error, Event, Monitor, Result, Solver, Trainer, Warning, WarningKind,
};

const DEFAULT_SHARES: [f64; 3] = [0.01, 0.05, 0.2];
/// No budget that Mercer chooses is larger.
const LARGEST_DEFAULT: u64 = 2_000_000_000;

/// The size of a cache.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Budget {
    /// So many bytes.
    Bytes(u64),
    /// This share of the whole Gram matrix in single precision, such as 0.05.
    Share(f64),
}

impl Budget {
    /// The bytes, for a Gram matrix of so many samples.
    pub fn bytes(self, samples: usize) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes,
            Self::Share(share) => (share * 4.0 * (samples as f64).powi(2)).round() as u64,
        }
    }
}

/// Crosses cache policies, budgets, and shrinking on and off.
///
/// It records the row requests of an engine once with shrinking and once without, and replays them
/// for the counts. Then it trains again for the times, and checks that each run counts the same.
///
/// ```
/// use mercer::cache::PolicyKind;
/// use mercer::{Budget, CacheStudy, Dataset, Silent, Trainer};
///
/// let sequences = ["TTGACTCATT", "CTGACTCAGG", "GGGCCCGGCC", "CCGGGGCGCG"];
/// let data = Dataset::from_sequences(sequences).with_labels(["bound", "bound", "free", "free"])?;
/// let trainer = Trainer::new().kernel("spectrum:k=2".parse()?).c(10.0);
/// let study = CacheStudy::new().policies([PolicyKind::LRU]).budgets([Budget::Share(2.0)]);
/// let findings = study.run(&trainer, &data, &Silent)?;
/// assert!(findings.trials().iter().all(|trial| trial.statistics.misses <= 4));
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct CacheStudy {
    policies: Vec<PolicyKind>,
    budgets: Vec<Budget>,
    engine: Engine,
    shrinking: Option<bool>,
    repeats: Option<usize>,
}

impl Default for CacheStudy {
    fn default() -> Self {
        Self {
            policies: PolicyKind::ALL.into(),
            budgets: Vec::new(),
            engine: Engine::Smo,
            shrinking: None,
            repeats: None,
        }
    }
}

impl CacheStudy {
    /// All of Mercer's policies, with shrinking and without.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the policies, which may be your own.
    pub fn policies(mut self, policies: impl IntoIterator<Item = PolicyKind>) -> Self {
        self.policies.clear();
        for policy in policies {
            if !self.policies.contains(&policy) {
                self.policies.push(policy);
            }
        }
        self
    }

    /// Sets the budgets. The default is 1, 5 and 20% of the Gram matrix, and as much as it takes
    /// to evict no row that is needed again; but at least two rows, and at most 2 GB.
    pub fn budgets(self, budgets: impl IntoIterator<Item = Budget>) -> Self {
        Self { budgets: budgets.into_iter().collect(), ..self }
    }

    /// Sets the engine whose requests are studied: [`Engine::Smo`], the default, or [`Engine::Block`].
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Studies only runs with shrinking, or only those without.
    pub fn shrinking(self, shrinking: bool) -> Self {
        Self { shrinking: Some(shrinking), ..self }
    }

    /// How often each trial is timed; 0 gives the counts alone.
    ///
    /// By default `none`, `lru` and each budget's best by count are timed once, and no others.
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats: Some(repeats), ..self }
    }

    /// The counts for the traces in a file, with no kernel work and no times.
    pub fn replay(&self, input: Input, monitor: &dyn Monitor) -> Result<CacheFindings> {
        let (name, mut traces) = (input.name().to_owned(), Vec::<Trace>::new());
        for trace in TraceReader::new(input.into_text()) {
            let trace = trace.map_err(|error| match error {
                TraceError::Damaged { line, reason, .. } => Error::at(&name, line, reason),
                other => Error::at(&name, 0, format!("cannot read the trace: {other}")),
            })?;
            let fits = |other: &Trace| {
                other.samples() == trace.samples() && other.shrinking() != trace.shrinking()
            };
            if !traces.iter().all(fits) {
                let reason = "holds runs that are not those of one problem, with and without \
                              shrinking; give each a file of its own";
                return Err(Error::at(&name, 0, reason.into()));
            }
            traces.push(trace);
        }
        traces.retain(|trace| self.modes().any(|mode| mode == trace.shrinking()));
        if traces.is_empty() {
            let mode = if self.shrinking == Some(true) { "with" } else { "without" };
            return Err(Error::usage(format!("{name} holds no run {mode} shrinking")));
        }
        self.count(traces, monitor)
    }

    fn modes(&self) -> impl Iterator<Item = bool> {
        [true, false].into_iter().filter(|&mode| self.shrinking.is_none_or(|only| only == mode))
    }

    /// Replays each trace against each budget and policy.
    fn count(&self, traces: Vec<Trace>, monitor: &dyn Monitor) -> Result<CacheFindings> {
        if self.policies.is_empty() {
            return Err(Error::usage("a cache study needs at least one policy"));
        }
        let (mut trials, mut enough) = (Vec::new(), Vec::new());
        for (run, trace) in traces.iter().enumerate() {
            let curve = trace.miss_curve();
            enough.push(curve.enough());
            let budgets = self.resolve(trace, curve.enough());
            for (place, &budget) in budgets.iter().enumerate() {
                let done = run as f64 + place as f64 / budgets.len() as f64;
                monitor.report(Event::progress("replaying", done / traces.len() as f64))?;
                let bound = trace.bound(budget)?;
                for &policy in &self.policies {
                    let start = Instant::now();
                    let statistics = trace.replay(policy.make(), budget)?;
                    trials.push(Trial {
                        replay_seconds: start.elapsed().as_secs_f64(),
                        shrinking: trace.shrinking(),
                        budget,
                        policy,
                        statistics,
                        bound,
                        lru_entries: curve.entries(budget),
                        times: Times::default(),
                    });
                }
            }
        }
        let plain = Times::default();
        Ok(CacheFindings { traces, enough, trials, kernel: None, engine: None, plain })
    }

    /// The budgets in bytes, rising.
    fn resolve(&self, trace: &Trace, enough: u64) -> Vec<u64> {
        let bytes = |budget: &Budget| budget.bytes(trace.samples());
        let mut all: Vec<u64> = self.budgets.iter().map(bytes).collect();
        if all.is_empty() {
            let shares = DEFAULT_SHARES.map(|share| bytes(&Budget::Share(share)));
            let limit = |budget: u64| budget.min(LARGEST_DEFAULT).max(trace.least_budget());
            all.extend(shares.into_iter().chain([enough]).map(limit));
        }
        all.sort_unstable();
        all.dedup();
        all
    }
}

/// What is trained, again and again.
struct Work<'a> {
    gram: &'a dyn Gram,
    problems: &'a Subproblems,
    solver: Solver,
}

/// Recording and timing real runs.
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
            let engine = self.engine;
            return Err(Error::usage(format!("a cache study needs smo or block, not {engine}")));
        }
        let job = Job::new(trainer, data, monitor)?;
        job.check_nu(None, None)?;
        WarningCollector::run(data, monitor, |collector| {
            let kernel = job.fit_kernel(collector)?;
            let gram = job.gram(&kernel, collector)?;
            let problems = &job.subproblems(&job.class_weights)?;
            let findings =
                self.measure(&Work { gram: &gram, problems, solver: job.solver }, monitor)?;
            let (kernel, engine) = (Some(kernel.spec().clone()), Some(self.engine));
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
            monitor.note(&note)?;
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
        let (order, rounds) = (schedule(trials, self.repeats.is_some()), self.repeats.unwrap_or(1));
        for round in 0..rounds {
            for (place, &at) in order.iter().enumerate() {
                let done = (round as f64 + place as f64 / order.len() as f64) / rounds as f64;
                let hushed = |_: &Event<'_>| monitor.event(&Event::progress("timing", done));
                if place == 0 {
                    let start = Instant::now();
                    work.solver.solve_each(work.gram, count, problem, |_, _| (), &hushed)?;
                    plain.add(start.elapsed());
                }
                let Trial { shrinking, budget, policy, statistics, .. } = trials[at];
                let solver = work.solver.engine(self.engine).shrinking(shrinking);
                let solver = solver.cache_policy(policy).cache_size(budget);
                let start = Instant::now();
                let live = solver.observe(work.gram, count, problem, &hushed)?;
                let elapsed = start.elapsed();
                let recorded = (statistics, objectives[usize::from(shrinking)]);
                if (live.statistics, live.objective) != recorded {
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

/// The trials to run: all, or those that a recommendation needs.
fn schedule(trials: &[Trial], all: bool) -> Vec<usize> {
    let is_needed = |&at: &usize| {
        let Trial { shrinking, budget, policy, .. } = trials[at];
        let rivals =
            trials.iter().filter(|other| (other.shrinking, other.budget) == (shrinking, budget));
        let best = rivals.min_by_key(|other| other.statistics.entries).map(|best| best.policy);
        [Some(PolicyKind::NONE), Some(PolicyKind::LRU), best].contains(&Some(policy))
    };
    let is_first = |&at: &usize| !trials[..at].iter().any(|other| is_same_run(other, &trials[at]));
    (0..trials.len()).filter(is_first).filter(|at| all || is_needed(at)).collect()
}
