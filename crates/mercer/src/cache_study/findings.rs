//! What a cache study found, and what follows from it.

use std::time::Duration;

use mercer_cache::{PolicyKind, Statistics, Trace};

use crate::{Engine, KernelSpec};

/// A cost within this factor of the least is as good, so that the smaller cache wins.
const AS_GOOD: f64 = 1.05;

/// The results of a [`CacheStudy`](crate::CacheStudy).
#[derive(Clone, Debug)]
pub struct CacheFindings {
    pub(super) traces: Vec<Trace>,
    pub(super) enough: Vec<u64>,
    pub(super) trials: Vec<Trial>,
    pub(super) kernel: Option<KernelSpec>,
    pub(super) engine: Option<Engine>,
    pub(super) plain: Times,
}

/// One policy at one budget.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// Whether the solver was allowed to shrink.
    pub shrinking: bool,
    /// The size of the cache, in bytes.
    pub budget: u64,
    /// The policy.
    pub policy: PolicyKind,
    /// Its counts.
    pub statistics: Statistics,
    /// The counts of Belady's rule at this budget.
    pub bound: Statistics,
    /// The entries that LRU computes at this budget.
    pub lru_entries: u64,
    /// The wall times of solving.
    pub times: Times,
    /// The time of the replay, which is the cache's and the policy's work and nothing else.
    pub replay_seconds: f64,
}

/// The wall times of repeated runs.
#[derive(Clone, Debug, Default)]
pub struct Times(Vec<f64>);

/// What to train with.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Recommendation<'a> {
    /// Of the trials within 5% of the quickest, the one that takes least memory. If none was timed,
    /// the entries that were computed stand in for time.
    pub trial: &'a Trial,
    /// The bytes that it needs, which may be less than its budget.
    pub cache_size: u64,
    /// Whether the [plain run](CacheFindings::plain) was more than 5% quicker.
    pub plain_is_quicker: bool,
}

impl CacheFindings {
    /// The recorded runs: with shrinking, without, or both.
    pub fn traces(&self) -> &[Trace] {
        &self.traces
    }

    /// For each trace, the least budget at which LRU evicts no row that is needed again.
    pub fn enough(&self) -> &[u64] {
        &self.enough
    }

    /// By trace, then by rising budget, then by policy. There is at least one.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// The kernel, unless the traces came from a file.
    pub fn kernel(&self) -> Option<&KernelSpec> {
        self.kernel.as_ref()
    }

    /// The engine that was studied, unless the traces came from a file.
    pub fn engine(&self) -> Option<Engine> {
        self.engine
    }

    /// The times of solving as the trainer would, with whatever engine it chooses.
    pub fn plain(&self) -> &Times {
        &self.plain
    }

    /// The policy and the memory to train with.
    pub fn recommendation(&self) -> Recommendation<'_> {
        let is_timed = self.trials.iter().any(|trial| trial.times.median().is_some());
        // Counts leave out the work of undoing shrinking, so a run without it wins only if it must.
        let cost = |trial: &Trial| match trial.times.median() {
            Some(seconds) => seconds,
            None if is_timed => f64::INFINITY,
            None => trial.statistics.entries as f64,
        };
        let least = self.trials.iter().map(cost).fold(f64::INFINITY, f64::min);
        let good = self.trials.iter().filter(|trial| cost(trial) <= AS_GOOD * least);
        let thrift = |trial: &&Trial| {
            let Trial { statistics, budget, .. } = **trial;
            let keeps_rows = statistics.hits > 0;
            (keeps_rows.then_some(budget), statistics.entries, statistics.peak_bytes)
        };
        let best = good.min_by_key(thrift).expect("the cheapest trial is good");
        // A policy that computes no less than no cache, or than LRU, was quicker only by chance.
        let as_good = |policy| {
            self.trials.iter().find(|other| {
                (other.policy, other.shrinking, other.budget)
                    == (policy, best.shrinking, best.budget)
                    && other.statistics.entries <= best.statistics.entries
            })
        };
        let trial = as_good(PolicyKind::NONE).or(as_good(PolicyKind::LRU)).unwrap_or(best);
        let plain_is_quicker =
            self.plain.median().is_some_and(|plain| AS_GOOD * plain < cost(best));
        Recommendation { trial, cache_size: trial.statistics.peak_bytes, plain_is_quicker }
    }
}

impl Trial {
    /// How many more entries were computed than by Belady's rule: 0.25 is a quarter more.
    pub fn over_bound(&self) -> f64 {
        let extra = self.statistics.entries.saturating_sub(self.bound.entries);
        extra as f64 / self.bound.entries.max(1) as f64
    }

    /// The share of the gap in entries between LRU and the bound that the policy closes. It is
    /// negative if LRU is better, and `None` if LRU meets the bound.
    pub fn gap_closed(&self) -> Option<f64> {
        let gap = self.lru_entries.checked_sub(self.bound.entries).filter(|&gap| gap > 0)?;
        Some((self.lru_entries as f64 - self.statistics.entries as f64) / gap as f64)
    }

    /// The time of the replay as a share of the time of solving.
    pub fn bookkeeping(&self) -> Option<f64> {
        Some(self.replay_seconds / self.times.median()?)
    }
}

impl Times {
    /// The seconds of each run, rising.
    pub fn seconds(&self) -> &[f64] {
        &self.0
    }

    /// Their median, if there was a run.
    pub fn median(&self) -> Option<f64> {
        let last = self.0.len().checked_sub(1)?;
        Some(self.0[last / 2].midpoint(self.0[last.div_ceil(2)]))
    }

    pub(super) fn add(&mut self, time: Duration) {
        self.0.push(time.as_secs_f64());
        self.0.sort_by(f64::total_cmp);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trial(policy: PolicyKind, budget: u64, entries: u64, seconds: &[f64]) -> Trial {
        let mut statistics = Statistics::default();
        let keeps_rows = policy != PolicyKind::NONE;
        (statistics.hits, statistics.entries) = (u64::from(keeps_rows), entries);
        statistics.peak_bytes = if keeps_rows { budget } else { 8 };
        let (bound, times) = (statistics, Times(seconds.into()));
        Trial {
            shrinking: true,
            budget,
            policy,
            statistics,
            bound,
            lru_entries: 0,
            times,
            replay_seconds: 0.0,
        }
    }

    fn advise(trials: &[Trial], plain: &[f64]) -> (&'static str, u64, bool) {
        let (traces, plain) = (vec![Trace::new(1, true).unwrap()], Times(plain.into()));
        let all = CacheFindings {
            traces,
            enough: vec![0],
            trials: trials.into(),
            kernel: None,
            engine: None,
            plain,
        };
        let advice = all.recommendation();
        (advice.trial.policy.name(), advice.cache_size, advice.plain_is_quicker)
    }

    #[test]
    fn the_smallest_cache_that_is_nearly_as_good_wins() {
        let [none, lru, lfu] = [PolicyKind::NONE, PolicyKind::LRU, PolicyKind::LFU];
        let timed = |without: f64| {
            [
                trial(none, 100, 900, &[without]),
                trial(lru, 100, 500, &[2.0]),
                trial(lfu, 100, 400, &[0.5, 1.04, 9.0]),
                trial(lru, 200, 300, &[1.0]),
                trial(lfu, 200, 300, &[]),
            ]
        };
        assert_eq!(advise(&timed(3.0), &[1.0]), ("lfu", 100, false));
        assert_eq!(advise(&timed(3.0), &[0.9]), ("lfu", 100, true));
        assert_eq!(advise(&timed(1.04), &[1.0]), ("none", 8, false));
        let lucky = [trial(lru, 100, 500, &[2.0]), trial(lfu, 100, 500, &[1.0])];
        assert_eq!(advise(&lucky, &[]), ("lru", 100, false));
        let counted = timed(0.0).map(|trial| Trial { times: Times::default(), ..trial });
        assert_eq!(advise(&counted, &[]), ("lru", 200, false));
    }
}
