//! What a cache asks of a policy, and what it tells it.

/// Decides which rows a [`RowCache`](crate::RowCache) keeps. A row is named by its sample's index.
///
/// On a miss the calls are [`request`](Self::request); [`admits`](Self::admits); if the cache is
/// full, [`victim`](Self::victim) and [`removed`](Self::removed); and [`inserted`](Self::inserted).
/// All the rows in a cache have one length, so one victim makes room. The cache keeps the budget,
/// and the solver holds on to the rows that it is using: any row may be evicted at any time.
///
/// A policy that reads no clock and seeds its random numbers counts the same live and in replay.
pub trait Policy: Send {
    /// Hears every request, hit or miss.
    fn request(&mut self, _request: &Request) {}

    /// Whether a row that has just been computed may enter at all.
    fn admits(&mut self, _row: usize) -> bool {
        true
    }

    /// The row that leaves a full cache for `newcomer`, or `None` to turn the newcomer away.
    fn victim(&mut self, newcomer: usize) -> Option<usize>;

    /// A row has entered.
    fn inserted(&mut self, row: usize);

    /// A row has left: it was the victim, its variable was shrunk, or the cache was cleared.
    fn removed(&mut self, row: usize);

    /// News of a row's variable: just before each request, after the step, and now and then for
    /// every row that has been requested since the cache was cleared, held or not.
    ///
    /// While the cache has room for a row for each column, only [`State::Shrunk`] is told.
    fn hint(&mut self, _row: usize, _hint: Hint) {}

    /// A policy that ignores [`hint`](Self::hint) can spare the solver the work.
    fn uses_hints(&self) -> bool {
        true
    }
}

/// The solver asks for a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The index of the row's sample.
    pub row: usize,
    /// Whether the cache holds it.
    pub hit: bool,
    /// The binary problem that is being solved, from zero.
    pub problem: usize,
}

/// What the solver knows of a row's variable.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Hint {
    /// Where the variable is.
    pub state: State,
    /// How far it violates the optimality conditions, as a share of the largest violation.
    ///
    /// The solver moves a variable at 1 next. A free one is at 0.5 or more. Below zero, it is
    /// pressed against its bound.
    pub violation: f32,
}

impl Hint {
    /// The hint for a variable that has been set aside.
    pub const SHRUNK: Self = Self { state: State::Shrunk, violation: -1.0 };

    /// Keeps `violation` between −1 and 1, and to the three decimals that a trace shows.
    #[inline]
    pub fn new(state: State, violation: f64) -> Self {
        let thousandths = (violation.clamp(-1.0, 1.0) * 1000.0 + 1000.5) as i32 - 1000;
        Self { state, violation: thousandths as f32 / 1000.0 }
    }
}

/// Where a variable is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// Between its bounds.
    Free,
    /// At the bound zero: its sample is not a support vector.
    #[default]
    Zero,
    /// At another bound, such as `C`.
    Bound,
    /// Set aside by shrinking. Its row leaves the cache.
    Shrunk,
}
