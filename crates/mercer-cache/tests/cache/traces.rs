//! Random traces.

use mercer_cache::{Hint, Record, State, Trace};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub const LENGTH: usize = 100;
pub const ROW_BYTES: u64 = 4 * LENGTH as u64;

pub fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// A trace over so many rows, of which the first are the most wanted, with all kinds of record.
pub fn trace(rows: usize, records: usize) -> impl Strategy<Value = Trace> {
    (any::<u64>(), 0..records).prop_map(move |(seed, records)| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut trace = Trace::new(LENGTH, rng.bool()).unwrap();
        let (mut length, mut problem) = (LENGTH, 0);
        trace.push(Record::Clear { length, entry_bytes: 4 }).unwrap();
        for _ in 0..records {
            let state = rng.choice([State::Free, State::Zero, State::Bound]).unwrap();
            let hint = Hint::new(state, 2.0 * rng.f64() - 1.0);
            let row = (rows as f64 * rng.f64().powf(1.5)) as usize;
            let record = match rng.usize(..records + 60) {
                0 => {
                    let entry_bytes = rng.choice([4, 8]).unwrap();
                    length = ROW_BYTES as usize / entry_bytes;
                    Record::Clear { length, entry_bytes }
                }
                1 => {
                    problem += 1;
                    trace.push(Record::Problem { problem }).unwrap();
                    Record::Request { row, hint }
                }
                2..8 => {
                    length = (length - length / 5).max(LENGTH / 2);
                    Record::Shorten { length }
                }
                8..16 => Record::Hint { row, hint: Hint::SHRUNK },
                other if other % 4 == 0 => Record::Hint { row, hint },
                _ => Record::Request { row, hint },
            };
            trace.push(record).unwrap();
        }
        trace
    })
}

/// From two rows to room for a third of `rows`, and not always a whole number of them.
pub fn budget(rows: u64) -> impl Strategy<Value = u64> {
    (20..30 + 3 * rows).prop_map(|tenths| tenths * ROW_BYTES / 10)
}

/// The rows that a budget keeps, besides the two that the solver works on.
pub fn slots(budget: u64, length: usize, entry_bytes: usize) -> usize {
    budget as usize / (length * entry_bytes) - 2
}
