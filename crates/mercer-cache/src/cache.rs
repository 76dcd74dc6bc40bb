//! The cache: it keeps the budget and the counts, and leaves every choice to its policy.

use std::fmt;

use mercer_gram::{Error, Result};

use crate::rows::Set;
use crate::{Hint, Policy, Record, Request, State, Trace};

/// A solver's step reads this many rows at once, whether or not the cache keeps them.
pub(crate) const WORKING_ROWS: u64 = 2;

/// Rows of one length, each under the index of its sample.
///
/// `R` is whatever stands for a row: a shared pointer in a solver, nothing at all in a replay. The
/// budget covers the rows' entries, and room for the two rows that a solver is working on.
///
/// ```
/// use mercer_cache::{Hint, PolicyKind, RowCache};
///
/// let mut cache = RowCache::new(PolicyKind::LRU.make(), 48);
/// cache.clear(3, 4)?; // rows of three entries of four bytes: two to work on, and two to keep
/// cache.offer(0, [1.0_f32, 0.5, 0.0])?;
/// cache.offer(1, [0.5, 1.0, 0.2])?;
/// assert_eq!(cache.request(0, Hint::default())?, Some(&[1.0, 0.5, 0.0]));
/// cache.offer(2, [0.0, 0.2, 1.0])?; // row 1 has waited longest, and leaves
/// assert_eq!(cache.request(1, Hint::default())?, None);
/// assert_eq!(cache.statistics().hit_rate(), Some(0.5));
/// # Ok::<(), mercer_gram::Error>(())
/// ```
pub struct RowCache<R> {
    policy: Box<dyn Policy>,
    uses_hints: bool,
    budget: u64,
    length: usize,
    entry_bytes: usize,
    /// How many rows may be kept.
    slots: usize,
    held: Set,
    /// In the order of `held`.
    rows: Vec<R>,
    known: Set,
    problem: usize,
    statistics: Statistics,
    trace: Option<Trace>,
}

/// What a [`RowCache`] has done since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Requests that found their row.
    pub hits: u64,
    /// Requests that did not, so that the row had to be computed.
    pub misses: u64,
    /// The entries of the rows that were missed.
    pub entries: u64,
    /// The most bytes in use at once, with the room for two working rows.
    pub peak_bytes: u64,
}

impl Statistics {
    /// The share of requests that were hits, if there were any requests.
    pub fn hit_rate(&self) -> Option<f64> {
        let requests = self.hits + self.misses;
        (requests > 0).then(|| self.hits as f64 / requests as f64)
    }
}

impl<R> RowCache<R> {
    /// A cache of `budget` bytes. It keeps nothing until [`clear`](Self::clear) gives it a length.
    pub fn new(policy: Box<dyn Policy>, budget: u64) -> Self {
        Self {
            uses_hints: policy.uses_hints(),
            policy,
            budget,
            length: 0,
            entry_bytes: 0,
            slots: 0,
            held: Set::default(),
            rows: Vec::new(),
            known: Set::default(),
            problem: 0,
            statistics: Statistics::default(),
            trace: None,
        }
    }

    /// Adds to `trace` all that the cache is told from now on.
    #[must_use]
    pub fn recording(self, trace: Trace) -> Self {
        Self { trace: Some(trace), ..self }
    }

    /// The trace, if the cache was [`recording`](Self::recording).
    pub fn into_trace(self) -> Option<Trace> {
        self.trace
    }

    /// Drops every row, and changes the budget. [`clear`](Self::clear) must follow.
    pub fn resize(&mut self, budget: u64) {
        self.drop_all();
        (self.budget, self.slots) = (budget, 0);
    }

    /// Says which binary problem the next requests belong to. The rows stay.
    pub fn begin(&mut self, problem: usize) -> Result<()> {
        if std::mem::replace(&mut self.problem, problem) == problem {
            return Ok(());
        }
        self.record(Record::Problem { problem })
    }

    /// Drops every row, and prepares for rows of `length` entries of `entry_bytes` each.
    ///
    /// A budget under two such rows is an error.
    pub fn clear(&mut self, length: usize, entry_bytes: usize) -> Result<()> {
        self.record(Record::Clear { length, entry_bytes })?;
        self.drop_all();
        (self.length, self.entry_bytes) = (length, entry_bytes);
        self.count_slots()
    }

    /// Shortens each row to `length` entries with `cut`, as a solver does that sets columns aside.
    pub fn shorten(&mut self, length: usize, cut: impl FnMut(&mut R)) -> Result<()> {
        if length > self.length {
            let now = self.length;
            return Err(Error::Shape(format!("rows of {now} cannot be shortened to {length}")));
        }
        self.record(Record::Shorten { length })?;
        self.rows.iter_mut().for_each(cut);
        self.length = length;
        self.count_slots()
    }

    /// Asks for a row. After a miss, compute it and [`offer`](Self::offer) it.
    #[inline]
    pub fn request(&mut self, row: usize, hint: Hint) -> Result<Option<&R>> {
        self.record(Record::Request { row, hint })?;
        if self.is_listening() {
            self.policy.hint(row, hint);
        }
        let place = self.held.place(row);
        self.policy.request(&Request { row, hit: place.is_some(), problem: self.problem });
        if place.is_some() {
            self.statistics.hits += 1;
        } else {
            self.known.insert(row);
            self.statistics.misses += 1;
            self.statistics.entries += self.length as u64;
        }
        Ok(place.map(|place| &self.rows[place]))
    }

    /// Keeps a row that it does not hold, if the policy lets it in.
    ///
    /// A policy whose victim is not in the cache is an error.
    pub fn offer(&mut self, row: usize, entries: R) -> Result<()> {
        self.known.insert(row);
        if self.slots == 0 || self.holds(row) || !self.policy.admits(row) {
            return Ok(());
        }
        if self.rows.len() == self.slots {
            let Some(victim) = self.policy.victim(row) else { return Ok(()) };
            if !self.remove(victim) {
                let reason = format!("chose to evict row {victim}, which is not in the cache");
                return Err(Error::parameter("the cache policy", reason));
            }
        }
        self.held.insert(row);
        self.rows.push(entries);
        self.policy.inserted(row);
        self.note_peak();
        Ok(())
    }

    /// Tells the policy the state of a row that it [`knows`](Self::knows). [`State::Shrunk`] drops the row.
    #[inline]
    pub fn hint(&mut self, row: usize, hint: Hint) -> Result<()> {
        if !self.knows(row) {
            return Ok(());
        }
        self.record(Record::Hint { row, hint })?;
        if hint.state == State::Shrunk {
            self.policy.hint(row, hint);
            self.known.remove(row);
            self.remove(row);
        } else if self.is_listening() {
            self.policy.hint(row, hint);
        }
        Ok(())
    }

    /// Whether hints other than [`State::Shrunk`] would be heard or recorded.
    #[inline]
    pub fn wants_hints(&self) -> bool {
        self.trace.is_some() || self.is_listening()
    }

    /// Whether a row is here. This counts no request.
    #[inline]
    pub fn holds(&self, row: usize) -> bool {
        self.peek(row).is_some()
    }

    /// The row, if it is here. This counts no request.
    #[inline]
    pub fn peek(&self, row: usize) -> Option<&R> {
        self.held.place(row).map(|place| &self.rows[place])
    }

    /// Whether a row has been requested or offered since the cache was cleared, and not shrunk.
    #[inline]
    pub fn knows(&self, row: usize) -> bool {
        self.known.place(row).is_some()
    }

    /// The requests so far, and the peak of memory.
    pub fn statistics(&self) -> Statistics {
        self.statistics
    }

    #[inline]
    fn is_listening(&self) -> bool {
        self.uses_hints && self.slots < self.length
    }

    #[inline]
    fn record(&mut self, record: Record) -> Result<()> {
        self.trace.as_mut().map_or(Ok(()), |trace| trace.push(record))
    }

    fn remove(&mut self, row: usize) -> bool {
        let Some(place) = self.held.remove(row) else { return false };
        self.rows.swap_remove(place);
        self.policy.removed(row);
        true
    }

    fn drop_all(&mut self) {
        self.held.rows().iter().for_each(|&row| self.policy.removed(row));
        self.held.clear();
        self.rows.clear();
        self.known.clear();
    }

    fn row_bytes(&self) -> u64 {
        (self.length as u64).saturating_mul(self.entry_bytes as u64)
    }

    fn count_slots(&mut self) -> Result<()> {
        self.slots = 0;
        let working = self.row_bytes().saturating_mul(WORKING_ROWS);
        let spare = self.budget.checked_sub(working).ok_or_else(|| {
            let rows = format!("two rows of the Gram matrix, which take {working} bytes");
            Error::parameter("the cache size", format!("must hold {rows}, not {}", self.budget))
        })?;
        let slots = spare.checked_div(self.row_bytes()).and_then(|slots| slots.try_into().ok());
        self.slots = slots.unwrap_or(usize::MAX);
        self.note_peak();
        Ok(())
    }

    fn note_peak(&mut self) {
        let bytes = (self.rows.len() as u64 + WORKING_ROWS) * self.row_bytes();
        self.statistics.peak_bytes = self.statistics.peak_bytes.max(bytes);
    }
}

impl<R> fmt::Debug for RowCache<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RowCache")
            .field("rows", &self.rows.len())
            .field("length", &self.length)
            .field("budget", &self.budget)
            .finish_non_exhaustive()
    }
}
