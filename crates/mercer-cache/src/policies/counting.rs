//! Policies that count requests. A request takes amortised logarithmic time.

use std::collections::BTreeMap;

use crate::rows::ByRow;
use crate::{Policy, Request};

/// The number of a row's requests, and the time of the last one.
type Rank = (u64, u64);

/// Evicts the row of the least rank.
///
/// A rank only rises while its row is held. So a hit leaves the row filed under its old rank, and
/// it is filed again when it comes to the front.
#[derive(Default)]
pub(super) struct Counting {
    /// Whether a row's count restarts when it comes in, as in LFU. If not, all its requests count,
    /// over all the problems, and a newcomer must have more than the row that it evicts.
    restarts: bool,
    now: u64,
    ranks: ByRow<Rank>,
    filed: ByRow<Rank>,
    order: BTreeMap<Rank, usize>,
}

impl Counting {
    pub fn since_arrival() -> Self {
        Self { restarts: true, ..Self::default() }
    }

    fn set_count(&mut self, row: usize, count: u64) {
        self.now += 1;
        self.ranks[row] = (count, self.now);
    }

    fn file(&mut self, row: usize) {
        self.filed[row] = self.ranks[row];
        self.order.insert(self.ranks[row], row);
    }
}

impl Policy for Counting {
    fn request(&mut self, request: &Request) {
        self.set_count(request.row, self.ranks[request.row].0 + 1);
    }

    fn victim(&mut self, newcomer: usize) -> Option<usize> {
        loop {
            let (&filed, &row) = self.order.first_key_value()?;
            if filed == self.ranks[row] {
                return (self.restarts || self.ranks[newcomer].0 > filed.0).then_some(row);
            }
            self.order.pop_first();
            self.file(row);
        }
    }

    fn inserted(&mut self, row: usize) {
        self.set_count(row, if self.restarts { 1 } else { self.ranks[row].0 });
        self.file(row);
    }

    fn removed(&mut self, row: usize) {
        self.order.remove(&self.filed[row]);
    }

    fn uses_hints(&self) -> bool {
        false
    }
}
