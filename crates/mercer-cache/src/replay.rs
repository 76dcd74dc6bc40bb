//! Replays a trace against a policy and a budget.

use mercer_gram::Result;

use crate::cache::WORKING_ROWS;
use crate::{Policy, Record, RowCache, Statistics, Trace};

impl Trace {
    /// The bytes of two of the longest rows, without which the solver cannot work.
    pub fn least_budget(&self) -> u64 {
        WORKING_ROWS * self.longest
    }

    /// What a live run with this policy and budget would count.
    pub fn replay(&self, policy: Box<dyn Policy>, budget: u64) -> Result<Statistics> {
        let mut cache = RowCache::new(policy, budget);
        for record in self.records() {
            match *record {
                Record::Problem { problem } => cache.begin(problem)?,
                Record::Clear { length, entry_bytes } => cache.clear(length, entry_bytes)?,
                Record::Shorten { length } => cache.shorten(length, |()| {})?,
                Record::Hint { row, hint } => cache.hint(row, hint)?,
                Record::Request { row, hint } => {
                    if cache.request(row, hint)?.is_none() {
                        cache.offer(row, ())?;
                    }
                }
            }
        }
        Ok(cache.statistics())
    }
}
