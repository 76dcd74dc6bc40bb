//! Policies that count requests. A request takes amortised logarithmic time.

use std::collections::BTreeMap;

use crate::rows::ByRow;
use crate::{Policy, Request};

/// A row's requests, and the time of its last.
type Rank = (u64, u64);

/// The rows in a cache, by rank.
///
/// A rank only rises while its row is held. So a hit leaves the row filed under its old rank, and
/// it is filed again when it comes to the front.
#[derive(Default)]
struct Ranking {
    now: u64,
    ranks: ByRow<Rank>,
    filed: ByRow<Rank>,
    order: BTreeMap<Rank, usize>,
}

impl Ranking {
    fn count(&self, row: usize) -> u64 {
        self.ranks[row].0
    }

    fn set_count(&mut self, row: usize, count: u64) {
        self.now += 1;
        self.ranks[row] = (count, self.now);
    }

    fn insert(&mut self, row: usize, count: u64) {
        self.set_count(row, count);
        self.file(row);
    }

    fn file(&mut self, row: usize) {
        self.filed[row] = self.ranks[row];
        self.order.insert(self.ranks[row], row);
    }

    fn remove(&mut self, row: usize) {
        self.order.remove(&self.filed[row]);
    }

    fn least(&mut self) -> Option<usize> {
        loop {
            let (&filed, &row) = self.order.first_key_value()?;
            if filed == self.ranks[row] {
                return Some(row);
            }
            self.order.pop_first();
            self.file(row);
        }
    }
}

/// Counts a row's requests from when it comes in.
#[derive(Default)]
pub(super) struct Lfu(Ranking);

impl Policy for Lfu {
    fn request(&mut self, request: &Request) {
        self.0.set_count(request.row, self.0.count(request.row) + 1);
    }

    fn victim(&mut self, _: usize) -> Option<usize> {
        self.0.least()
    }

    fn inserted(&mut self, row: usize) {
        self.0.insert(row, 1);
    }

    fn removed(&mut self, row: usize) {
        self.0.remove(row);
    }

    fn uses_hints(&self) -> bool {
        false
    }
}

/// Counts all of a row's requests, held or not, over all the problems.
#[derive(Default)]
pub(super) struct Frequency(Ranking);

impl Policy for Frequency {
    fn request(&mut self, request: &Request) {
        self.0.set_count(request.row, self.0.count(request.row) + 1);
    }

    fn victim(&mut self, newcomer: usize) -> Option<usize> {
        self.0.least().filter(|&least| self.0.count(newcomer) > self.0.count(least))
    }

    fn inserted(&mut self, row: usize) {
        self.0.insert(row, self.0.count(row));
    }

    fn removed(&mut self, row: usize) {
        self.0.remove(row);
    }

    fn uses_hints(&self) -> bool {
        false
    }
}
