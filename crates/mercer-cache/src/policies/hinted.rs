//! Eviction by the solver's hints. Every call takes constant time.
//!
//! The solver moves the worst violators next, so a row's violation says how soon it is needed. Two
//! things add a little. A step settles its two variables, so the row that was just used is the one
//! that is needed last, which is the opposite of what LRU assumes. And a row that has come back
//! often is likely to come back again. A row is worth
//!
//! ```text
//! violation + ⌊log₂(requests since its last use × its requests in this problem)⌋ / 32
//! ```
//!
//! Worths change all the time, so they are not kept in order: the least of a few rows drawn by lot
//! goes.

use fastrand::Rng;

use crate::rows::{ByRow, Set};
use crate::{Hint, Policy, Request};

const DRAWS: usize = 32;
/// What a doubling of a row's wait, or of its requests, is worth in violation.
const DOUBLING: f32 = 1.0 / 32.0;

pub(super) struct Hinted {
    held: Set,
    rows: ByRow<Row>,
    now: u64,
    rng: Rng,
}

#[derive(Default)]
struct Row {
    violation: f32,
    requests: u32,
    last_use: u64,
    problem: usize,
}

impl Hinted {
    pub fn new() -> Self {
        Self { held: Set::default(), rows: ByRow::default(), now: 0, rng: Rng::with_seed(0) }
    }
}

impl Policy for Hinted {
    fn request(&mut self, request: &Request) {
        self.now += 1;
        let row = &mut self.rows[request.row];
        let before = if row.problem == request.problem { row.requests } else { 0 };
        (row.requests, row.last_use, row.problem) =
            (before.saturating_add(1), self.now, request.problem);
    }

    fn victim(&mut self, _: usize) -> Option<usize> {
        let mut least = (f32::INFINITY, None);
        for _ in 0..DRAWS {
            let drawn = *self.rng.choice(self.held.rows())?;
            let Row { violation, requests, last_use, .. } = self.rows[drawn];
            let history = (self.now + 1 - last_use).saturating_mul(requests.into());
            let worth = violation + DOUBLING * (history | 1).ilog2() as f32;
            least = if worth < least.0 { (worth, Some(drawn)) } else { least };
        }
        least.1
    }

    fn inserted(&mut self, row: usize) {
        self.held.insert(row);
    }

    fn removed(&mut self, row: usize) {
        self.held.remove(row);
    }

    fn hint(&mut self, row: usize, hint: Hint) {
        self.rows[row].violation = hint.violation;
    }
}
