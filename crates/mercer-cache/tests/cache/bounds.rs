//! Belady's bound against trying everything, and the miss curve against replay.

use std::collections::BTreeMap;

use mercer_cache::{PolicyKind, Record, State, Trace};
use proptest::prelude::*;

use crate::traces::*;

/// The least cost over all the choices that a policy could make. A cache is a set of bits.
fn best(trace: &Trace, budget: u64, cost: fn(usize) -> u64) -> u64 {
    let (mut costs, mut length, mut bytes) = (BTreeMap::from([(0_u8, 0)]), 0, 0);
    for &record in trace.records() {
        match record {
            Record::Clear { length: new, entry_bytes } => (length, bytes) = (new, entry_bytes),
            Record::Shorten { length: new } => length = new,
            _ => {}
        }
        for (held, sum) in std::mem::take(&mut costs) {
            let mut reach = |held: u8, sum: u64| {
                if held.count_ones() as usize <= slots(budget, length, bytes) {
                    costs.entry(held).and_modify(|least| *least = sum.min(*least)).or_insert(sum);
                }
            };
            match record {
                Record::Clear { .. } => reach(0, sum),
                Record::Hint { row, hint } if hint.state == State::Shrunk => {
                    reach(held & !(1 << row), sum)
                }
                // The one left out may be any row, the newcomer, or none.
                Record::Request { row, .. } if held & 1 << row == 0 => (0..8)
                    .for_each(|out| reach((held | 1 << row) & !(1 << out), sum + cost(length))),
                _ => reach(held, sum),
            }
        }
    }
    costs.into_values().min().unwrap()
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn the_bound_is_the_best_of_all_choices(trace in trace(7, 80), budget in budget(5)) {
        let bound = trace.bound(budget).unwrap();
        prop_assert_eq!(bound.misses, best(&trace, budget, |_| 1));
        prop_assert_eq!(bound.entries, best(&trace, budget, |length| length as u64));
    }

    #[test]
    fn no_policy_beats_the_bound_or_the_budget(trace in trace(40, 600), budget in budget(40)) {
        let bound = trace.bound(budget).unwrap();
        for policy in PolicyKind::ALL {
            let found = trace.replay(policy.make(), budget).unwrap();
            prop_assert!(found.misses >= bound.misses && found.entries >= bound.entries);
            prop_assert!(found.peak_bytes <= budget);
        }
    }

    #[test]
    fn the_miss_curve_is_lru_at_every_budget(trace in trace(40, 600), budget in budget(40)) {
        let curve = trace.miss_curve();
        let lru = |budget| trace.replay(PolicyKind::LRU.make(), budget).unwrap();
        for budget in [budget, 2 * budget, curve.enough(), trace.least_budget()] {
            let found = lru(budget);
            prop_assert_eq!((curve.misses(budget), curve.entries(budget)), (found.misses, found.entries));
        }
        let fewest = lru(u64::MAX).misses;
        prop_assert_eq!(lru(curve.enough()).misses, fewest);
        prop_assert!(curve.enough() == trace.least_budget() || lru(curve.enough() - 1).misses > fewest);
    }
}
