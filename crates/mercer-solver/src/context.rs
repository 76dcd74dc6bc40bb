//! What every engine is given.

use std::cell::RefCell;

use mercer_gram::Precision;

use crate::report::ProgressThrottle;
use crate::rows::{Entry, RowSource, WorkerCache, first_precision};
use crate::sketch::Sketch;
use crate::{Problem, Solver};

/// All that an engine needs for one problem.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub solver: &'a Solver,
    pub source: &'a RowSource<'a>,
    pub problem: &'a Problem,
    pub progress: &'a ProgressThrottle<'a>,
    pub store: &'a RefCell<WorkerCache>,
    /// The bytes for this worker's own rows.
    pub budget: u64,
    /// What `matrix-free` has learnt of the matrix for all the problems.
    pub sketch: Option<&'a Sketch>,
}

impl Context<'_> {
    /// The largest self-kernel, which bounds every entry of a semidefinite matrix.
    pub fn largest_entry(&self) -> f64 {
        let diagonal = (0..self.problem.len()).map(|i| self.source.diagonal[self.problem.row(i)]);
        diagonal.fold(0.0, |largest, entry| entry.abs().max(largest))
    }

    /// Whether `smo` and `block` start in single precision, given the `largest` kernel value.
    pub fn starts_in_single(&self, largest: f64) -> bool {
        f64::in_memory(self.source).is_none() && first_precision(largest) == Precision::Single
    }
}
