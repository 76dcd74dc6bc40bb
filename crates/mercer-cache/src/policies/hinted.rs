//! Eviction by the solver's hints.

use fastrand::Rng;

use crate::rows::{ByRow, Set};
use crate::{Hint, Policy};

pub(super) struct Hinted {
    held: Set,
    rng: Rng,
    violations: ByRow<f32>,
}

impl Hinted {
    pub fn new() -> Self {
        Self { held: Set::default(), rng: Rng::with_seed(0), violations: ByRow::default() }
    }
}

impl Policy for Hinted {
    fn victim(&mut self, _: usize) -> Option<usize> {
        let drawn = (0..16).filter_map(|_| self.rng.choice(self.held.rows()).copied());
        drawn.min_by(|&a, &b| self.violations[a].total_cmp(&self.violations[b]))
    }

    fn inserted(&mut self, row: usize) {
        self.held.insert(row);
    }

    fn removed(&mut self, row: usize) {
        self.held.remove(row);
    }

    fn hint(&mut self, row: usize, hint: Hint) {
        self.violations[row] = hint.violation;
    }
}
