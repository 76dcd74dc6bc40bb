//! LRU's misses at every budget, from one pass over a trace (Mattson, Gecsei, Slutz and Traiger 1970).
//!
//! Whatever its budget, LRU holds the top of one stack: the rows in order of last use. A request
//! hits if the budget has covered the row's depth ever since its last use. Depth and row length
//! fall only when the solver shrinks, so it is enough to look then, and at the request itself.

use crate::cache::WORKING_ROWS;
use crate::rows::{ByRow, Set};
use crate::{Record, State, Trace};

/// What LRU computes at each budget. It is exact, also where shrinking shortens the rows.
#[derive(Clone, Debug)]
pub struct MissCurve {
    /// Rising budgets, each with the rows and the entries that it misses. The first is zero.
    steps: Vec<(u64, u64, u64)>,
    least: u64,
}

impl MissCurve {
    /// The rows that LRU computes with this budget.
    pub fn misses(&self, budget: u64) -> u64 {
        self.step(budget).1
    }

    /// The entries of those rows.
    pub fn entries(&self, budget: u64) -> u64 {
        self.step(budget).2
    }

    /// The least budget with which LRU, and so any policy, computes as little as it can.
    pub fn enough(&self) -> u64 {
        self.step(u64::MAX).0.max(self.least)
    }

    fn step(&self, budget: u64) -> (u64, u64, u64) {
        self.steps[self.steps.partition_point(|step| step.0 <= budget) - 1]
    }
}

impl Trace {
    /// LRU's misses at every budget. A request takes logarithmic time.
    pub fn miss_curve(&self) -> MissCurve {
        let mut stack = Stack { marks: vec![0; self.requests() + 1], ..Stack::default() };
        let (mut length, mut entry_bytes, mut entries) = (0, 0, 0);
        // For each request that can hit, the least budget for that, and the row's length.
        let mut reuses = Vec::new();
        for record in self.records() {
            let row_bytes = length * entry_bytes;
            match *record {
                Record::Clear { length: new, entry_bytes: bytes } => {
                    stack.clear();
                    (length, entry_bytes) = (new as u64, bytes as u64);
                }
                Record::Shorten { length: new } => {
                    stack.settle(row_bytes);
                    length = new as u64;
                }
                Record::Hint { row, hint } if hint.state == State::Shrunk => {
                    stack.settle(row_bytes);
                    stack.remove(row);
                }
                Record::Request { row, .. } => {
                    reuses.extend(stack.need(row, row_bytes).map(|need| (need, length)));
                    stack.push(row);
                    entries += length;
                }
                _ => {}
            }
        }
        reuses.sort_unstable();
        let mut misses = self.requests() as u64;
        let mut steps = vec![(0, misses, entries)];
        for equal in reuses.chunk_by(|a, b| a.0 == b.0) {
            misses -= equal.len() as u64;
            entries -= equal.iter().map(|&(_, length)| length).sum::<u64>();
            steps.push((equal[0].0, misses, entries));
        }
        MissCurve { steps, least: self.least_budget() }
    }
}

/// Rows in order of last use.
#[derive(Default)]
struct Stack {
    rows: Set,
    last_use: ByRow<usize>,
    /// The budget that it took to keep a row from its last use to the last shrinking.
    needed: ByRow<u64>,
    /// A Fenwick tree over time, with a 1 at each row's last use.
    marks: Vec<i32>,
    now: usize,
    settled: usize,
}

impl Stack {
    /// The least budget that still holds a row.
    fn need(&self, row: usize, row_bytes: u64) -> Option<u64> {
        self.rows.place(row)?;
        let (mut time, mut older) = (self.last_use[row] - 1, 0);
        while time > 0 {
            older += self.marks[time] as usize;
            time &= time - 1;
        }
        let depth = (self.rows.rows().len() - older) as u64;
        Some(self.needed[row].max((depth + WORKING_ROWS) * row_bytes))
    }

    /// Records the budget that each row needs, before shrinking lowers it.
    fn settle(&mut self, row_bytes: u64) {
        if std::mem::replace(&mut self.settled, self.now) < self.now {
            for &row in self.rows.rows() {
                self.needed[row] = self.need(row, row_bytes).unwrap_or(0);
            }
        }
    }

    fn push(&mut self, row: usize) {
        self.remove(row);
        self.now += 1;
        self.rows.insert(row);
        (self.last_use[row], self.needed[row]) = (self.now, 0);
        self.mark(self.now, 1);
    }

    fn remove(&mut self, row: usize) {
        if self.rows.remove(row).is_some() {
            self.mark(self.last_use[row], -1);
        }
    }

    fn clear(&mut self) {
        while let Some(&row) = self.rows.rows().last() {
            self.remove(row);
        }
    }

    fn mark(&mut self, mut time: usize, change: i32) {
        while let Some(mark) = self.marks.get_mut(time) {
            *mark += change;
            time += 1 << time.trailing_zeros();
        }
    }
}
