//! Which cache policy, and how much memory, a problem needs.

mod findings;
mod live;

use std::time::Instant;

use mercer_cache::{PolicyKind, Trace, TraceError, TraceReader};
use mercer_gram::{Event, Monitor};
use mercer_io::Input;
use mercer_solver::Engine;

pub use self::findings::{CacheFindings, Recommendation, Times, Trial};
use crate::{Error, Result};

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
    /// By default `none`, `lru` and each budget's best by count are timed once. The others follow,
    /// and then two more rounds, until a minute has passed.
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
        Ok(CacheFindings {
            traces,
            enough,
            trials,
            kernel: None,
            engine: None,
            plain: Times::default(),
        })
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
