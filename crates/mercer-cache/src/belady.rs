//! The best that any policy can do, from knowing the future (Belady 1966).

use std::collections::BTreeSet;

use mercer_gram::Result;

use crate::rows::ByRow;
use crate::{Policy, Record, Request, State, Statistics, Trace};

const NEVER: usize = usize::MAX;

impl Trace {
    /// Replays Belady's rule: of the rows held and the newcomer, the one that is needed last goes.
    ///
    /// No policy misses fewer rows. Nor does any compute fewer entries: the rule misses fewest in
    /// every beginning of the trace, and between two clearings rows only get shorter.
    pub fn bound(&self, budget: u64) -> Result<Statistics> {
        self.replay(Box::new(Belady { future: self.future(), ..Belady::default() }), budget)
    }

    /// For each request, last first: when its row is next asked for, if it can be kept until then.
    fn future(&self) -> Vec<usize> {
        let (mut future, mut next, mut clearing) = (Vec::new(), ByRow::default(), NEVER);
        for (time, record) in self.records().iter().enumerate().rev() {
            match *record {
                Record::Clear { .. } => clearing = time,
                Record::Hint { row, hint } if hint.state == State::Shrunk => next[row] = None,
                Record::Request { row, .. } => {
                    let then: Option<usize> = Option::replace(&mut next[row], time);
                    future.push(then.filter(|&then| then < clearing).unwrap_or(NEVER));
                }
                _ => {}
            }
        }
        future
    }
}

#[derive(Default)]
struct Belady {
    future: Vec<usize>,
    next: ByRow<usize>,
    /// The rows held, by their next request.
    order: BTreeSet<(usize, usize)>,
}

impl Policy for Belady {
    fn request(&mut self, &Request { row, hit, .. }: &Request) {
        let before = std::mem::replace(&mut self.next[row], self.future.pop().unwrap_or(NEVER));
        if hit {
            self.order.remove(&(before, row));
            self.inserted(row);
        }
    }

    fn admits(&mut self, row: usize) -> bool {
        self.next[row] != NEVER
    }

    fn victim(&mut self, newcomer: usize) -> Option<usize> {
        self.order.last().filter(|(next, _)| *next > self.next[newcomer]).map(|&(_, row)| row)
    }

    fn inserted(&mut self, row: usize) {
        self.order.insert((self.next[row], row));
    }

    fn removed(&mut self, row: usize) {
        self.order.remove(&(self.next[row], row));
    }

    fn uses_hints(&self) -> bool {
        false
    }
}
