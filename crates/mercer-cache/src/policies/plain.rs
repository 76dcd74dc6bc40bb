//! Policies that count nothing. Every call takes constant time.

use fastrand::Rng;

use crate::rows::{Queue, Set};
use crate::{Policy, Request};

pub(super) struct Nothing;

impl Policy for Nothing {
    fn admits(&mut self, _: usize) -> bool {
        false
    }

    fn victim(&mut self, _: usize) -> Option<usize> {
        None
    }

    fn inserted(&mut self, _: usize) {}

    fn removed(&mut self, _: usize) {}

    fn uses_hints(&self) -> bool {
        false
    }
}

/// LRU if a hit renews a row, and FIFO if not.
#[derive(Default)]
pub(super) struct Oldest {
    pub queue: Queue,
    pub renews: bool,
}

impl Policy for Oldest {
    fn request(&mut self, request: &Request) {
        if self.renews && request.hit {
            self.queue.push(request.row);
        }
    }

    fn victim(&mut self, _: usize) -> Option<usize> {
        self.queue.oldest()
    }

    fn inserted(&mut self, row: usize) {
        self.queue.push(row);
    }

    fn removed(&mut self, row: usize) {
        self.queue.remove(row);
    }

    fn uses_hints(&self) -> bool {
        false
    }
}

pub(super) struct Random {
    held: Set,
    rng: Rng,
}

impl Random {
    pub fn new() -> Self {
        Self { held: Set::default(), rng: Rng::with_seed(0) }
    }
}

impl Policy for Random {
    fn victim(&mut self, _: usize) -> Option<usize> {
        self.rng.choice(self.held.rows()).copied()
    }

    fn inserted(&mut self, row: usize) {
        self.held.insert(row);
    }

    fn removed(&mut self, row: usize) {
        self.held.remove(row);
    }

    fn uses_hints(&self) -> bool {
        false
    }
}
