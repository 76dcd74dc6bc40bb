//! The cache against a naive model of itself.

use mercer_cache::RowCache;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const KEYS: usize = 8;

#[derive(Clone, Debug)]
enum Call {
    Get(usize),
    Insert(usize, Vec<u32>),
    /// Drops this row, and the last entry of every other.
    Rewrite(usize),
}

fn call() -> impl Strategy<Value = Call> {
    prop_oneof![
        4 => (0..KEYS).prop_map(Call::Get),
        4 => (0..KEYS, prop::collection::vec(any::<u32>(), 0..12)).prop_map(|(key, row)| Call::Insert(key, row)),
        1 => (0..KEYS).prop_map(Call::Rewrite),
    ]
}

fn bytes(rows: &[(usize, Vec<u32>)]) -> u64 {
    rows.iter().map(|(_, row)| 4 * row.len() as u64).sum()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn behaves_like_a_list_in_order_of_use(budget in 32..150_u64, calls in prop::collection::vec(call(), 0..100)) {
        let mut cache = RowCache::new(budget, 4).unwrap();
        let mut oldest_first: Vec<(usize, Vec<u32>)> = Vec::new();
        let (mut hits, mut misses, mut peak) = (0, 0, 0);
        for call in calls {
            match call {
                Call::Get(key) => {
                    let place = oldest_first.iter().position(|(other, _)| *other == key);
                    let found = place.map(|place| oldest_first.remove(place));
                    prop_assert_eq!(cache.get(key), found.as_ref().map(|(_, row)| &row[..]));
                    if found.is_some() { hits += 1 } else { misses += 1 }
                    oldest_first.extend(found);
                }
                Call::Insert(key, row) => {
                    cache.insert(key, row.clone());
                    oldest_first.retain(|(other, _)| *other != key);
                    if 4 * row.len() as u64 <= budget {
                        oldest_first.push((key, row));
                    }
                    while bytes(&oldest_first) > budget {
                        oldest_first.remove(0);
                    }
                }
                Call::Rewrite(dropped) => {
                    cache.rewrite(|key, row| (key != dropped).then(|| row[..row.len().saturating_sub(1)].to_vec()));
                    oldest_first.retain(|(key, _)| *key != dropped);
                    oldest_first.iter_mut().for_each(|(_, row)| _ = row.pop());
                }
            }
            for key in 0..KEYS {
                let expected = oldest_first.iter().find(|(other, _)| *other == key);
                prop_assert_eq!(cache.peek(key), expected.map(|(_, row)| &row[..]));
            }
            peak = bytes(&oldest_first).max(peak);
            let statistics = cache.statistics();
            prop_assert_eq!((statistics.hits, statistics.misses, statistics.peak_bytes), (hits, misses, peak));
        }
    }
}

#[test]
fn the_budget_must_hold_two_rows_and_has_64_bits() {
    let error = RowCache::<f32>::new(7_999_999_999, 1_000_000_000).unwrap_err().to_string();
    assert!(error.contains("two rows") && error.contains("8000000000 bytes"), "{error}");
    assert!(RowCache::<f32>::new(8_000_000_000, 1_000_000_000).is_ok());
}
