//! What the figures of a fit may mean, in plain words.

use std::fmt;

use super::{GramProfile, MachineFigures};

/// A typical row with less [overlap](GramProfile::overlap) than this is nearly zero.
const DIAGONAL: f64 = 0.01;
/// A margin is tiny if `(radius / margin)²` is over this many times the number of records. At 1,
/// it is already as narrow as that which fits any labels on orthogonal points.
const TINY: f64 = 10.0;

/// A reason to doubt a fit. It prints as the cause, and what to try.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Concern {
    /// Records are similar only to themselves.
    NearDiagonal,
    /// In at least half of the subproblems, the margin is tiny beside the spread of the records.
    TinyMargin,
    /// In at least half of the subproblems, every record of a side is at its bound.
    ClassAtBound,
}

impl Concern {
    pub(super) fn find(machines: &[MachineFigures], profile: Option<GramProfile>) -> Vec<Self> {
        let total = |sides: [usize; 2]| sides[0] + sides[1];
        let is_common = |test: &dyn Fn(&MachineFigures) -> bool| {
            2 * machines.iter().filter(|machine| test(machine)).count() >= machines.len()
        };
        let is_tiny = |machine: &MachineFigures| {
            let ratio = profile.zip(machine.margin).map(|(gram, m)| gram.variance() / (m * m));
            ratio.is_some_and(|ratio| ratio > TINY * total(machine.records) as f64)
        };
        // Among many classes some have a record or two, which sit at the bound at any useful C.
        let least = if machines.len() > 1 { 5 } else { 1 };
        let is_full = |m: &MachineFigures| {
            (0..2).any(|s| m.at_bound[s] == m.records[s] && m.records[s] >= least)
        };
        let found = [
            (Self::NearDiagonal, profile.is_some_and(|gram| gram.overlap() < DIAGONAL)),
            (Self::TinyMargin, is_common(&is_tiny)),
            (Self::ClassAtBound, is_common(&is_full)),
        ];
        found.into_iter().filter_map(|(concern, holds)| holds.then_some(concern)).collect()
    }
}

impl fmt::Display for Concern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NearDiagonal => {
                "the Gram matrix is nearly diagonal: each record is like itself alone, so the model \
                 learns the training set by heart and gives new records much the same score. Try a \
                 smaller gamma or degree, shorter words or more mismatches, and scale the columns"
            }
            Self::TinyMargin => {
                "the margin is tiny beside the spread of the records, so small changes to a record \
                 can change its class. Try a smaller C, and scale the columns"
            }
            Self::ClassAtBound => {
                "C is so small that every record of a class is at the bound, so the model does \
                 little more than average that class, and may never predict it. Try a larger C, or \
                 balanced class weights"
            }
        })
    }
}
