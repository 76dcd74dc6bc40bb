//! Each policy against a naive model of itself: one list, searched from end to end.

use std::rc::Rc;

use fastrand::Rng;
use mercer_cache::{Hint, Policy, PolicyKind, Record, RowCache, State};
use proptest::prelude::*;

use crate::traces::*;

const ROWS: usize = 40;

#[derive(Clone, Copy, Default)]
struct Row {
    requests: usize,
    /// Since it came in.
    hits: usize,
    used: usize,
    came: usize,
    /// For S3-FIFO.
    in_main: bool,
    credit: usize,
    hint: Hint,
}

struct Model {
    name: &'static str,
    held: Vec<usize>,
    rows: [Row; ROWS],
    ghosts: Vec<usize>,
    /// The problem and the row of each request.
    log: Vec<(usize, usize)>,
    now: usize,
    rng: Rng,
}

impl Model {
    fn tick(&mut self) -> usize {
        self.now += 1;
        self.now
    }

    fn least<K: Ord>(&self, key: impl Fn(&Row) -> K) -> usize {
        *self.held.iter().min_by_key(|&&row| key(&self.rows[row])).unwrap()
    }

    fn remove(&mut self, row: usize) {
        if let Some(place) = self.held.iter().position(|&other| other == row) {
            self.held.swap_remove(place);
        }
    }

    /// Returns whether it was a hit.
    fn request(&mut self, row: usize, slots: usize) -> bool {
        let used = self.tick();
        let Row { requests, hits, credit, .. } = self.rows[row];
        let (requests, hits, credit) = (requests + 1, hits + 1, 3.min(credit + 1));
        self.rows[row] = Row { requests, hits, credit, used, ..self.rows[row] };
        if self.held.contains(&row) || slots == 0 || self.name == "none" {
            return self.held.contains(&row);
        }
        if self.held.len() == slots {
            let Some(victim) = self.victim(row) else { return false };
            self.remove(victim);
        }
        self.held.push(row);
        let (came, in_main) = (self.tick(), self.ghosts.contains(&row));
        self.rows[row] = Row { hits: 0, credit: 0, came, in_main, ..self.rows[row] };
        self.ghosts.retain(|&ghost| ghost != row);
        self.ghosts.drain(..self.ghosts.len().saturating_sub((9 * self.held.len()).div_ceil(10)));
        false
    }

    fn victim(&mut self, newcomer: usize) -> Option<usize> {
        match self.name {
            "lru" => Some(self.least(|row| row.used)),
            "fifo" => Some(self.least(|row| row.came)),
            "random" => Some(self.held[self.rng.usize(..self.held.len())]),
            "lfu" => Some(self.least(|row| (row.hits, row.used))),
            "frequency" => Some(self.least(|row| (row.requests, row.used)))
                .filter(|&least| self.rows[least].requests < self.rows[newcomer].requests),
            "s3-fifo" => Some(self.s3_fifo()),
            "hinted" => self.hinted(),
            other => panic!("{other} has no model"),
        }
    }

    fn s3_fifo(&mut self) -> usize {
        loop {
            let small = self.held.iter().filter(|&&row| !self.rows[row].in_main).count();
            let from_main = 10 * small < self.held.len();
            let (oldest, came) =
                (self.least(|row| (row.in_main != from_main, row.came)), self.tick());
            let row = &mut self.rows[oldest];
            match (from_main, row.credit) {
                (true, 0) => return oldest,
                (true, credit) => *row = Row { credit: credit - 1, came, ..*row },
                (false, 0 | 1) => {
                    self.ghosts.push(oldest);
                    return oldest;
                }
                (false, _) => *row = Row { credit: 0, came, in_main: true, ..*row },
            }
        }
    }

    fn hinted(&mut self) -> Option<usize> {
        let worth = |row: usize| {
            let (problem, _) = self.log.iter().rfind(|request| request.1 == row).unwrap();
            let wait = 1 + self.log.iter().rev().position(|request| request.1 == row).unwrap();
            let requests = self.log.iter().filter(|&&request| request == (*problem, row)).count();
            self.rows[row].hint.violation + ((wait * requests) as f32).log2().floor() / 32.0
        };
        let drawn = (0..32).map(|_| self.held[self.rng.usize(..self.held.len())]);
        drawn.map(|row| (worth(row), row)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|least| least.1)
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn each_policy_holds_the_rows_that_its_model_does(trace in trace(ROWS, 600), budget in budget(40)) {
        for kind in PolicyKind::ALL {
            // Each row in the cache shares this, so its count is the number of rows that exist.
            let token = Rc::new(());
            let mut cache = RowCache::new(kind.make(), budget);
            let (rows, rng) = ([Row::default(); ROWS], Rng::with_seed(0));
            let mut model = Model { name: kind.name(), held: vec![], rows, ghosts: vec![], log: vec![], now: 0, rng };
            let (mut length, mut bytes, mut expected) = (0, 0, (0, 0, 0, 0));
            let mut problem = 0;
            for &record in trace.records() {
                match record {
                    Record::Clear { length: new, entry_bytes } => {
                        (length, bytes) = (new, entry_bytes);
                        cache.clear(length, bytes).unwrap();
                        model.held.clone().into_iter().for_each(|row| model.remove(row));
                    }
                    Record::Shorten { length: new } => {
                        length = new;
                        cache.shorten(length, |_| {}).unwrap();
                    }
                    Record::Hint { row, hint } => {
                        cache.hint(row, hint).unwrap();
                        if hint.state == State::Shrunk {
                            model.remove(row);
                        } else if slots(budget, length, bytes) < length {
                            model.rows[row].hint = hint;
                        }
                    }
                    Record::Request { row, hint } => {
                        if slots(budget, length, bytes) < length {
                            model.rows[row].hint = hint;
                        }
                        model.log.push((problem, row));
                        let hit = model.request(row, slots(budget, length, bytes));
                        let found = cache.request(row, hint).unwrap().map(|&(row, _)| row);
                        prop_assert_eq!(found, hit.then_some(row), "{}", kind);
                        if hit {
                            expected.0 += 1;
                        } else {
                            cache.offer(row, (row, token.clone())).unwrap();
                            (expected.1, expected.2) = (expected.1 + 1, expected.2 + length as u64);
                        }
                    }
                    Record::Problem { problem: next } => {
                        problem = next;
                        cache.begin(problem).unwrap();
                    }
                    _ => unreachable!(),
                }
                prop_assert!(model.held.iter().all(|&row| cache.holds(row)), "{}", kind);
                prop_assert_eq!(Rc::strong_count(&token) - 1, model.held.len());
                expected.3 = (((model.held.len() + 2) * length * bytes) as u64).max(expected.3);
            }
            let found = cache.statistics();
            prop_assert_eq!((found.hits, found.misses, found.entries, found.peak_bytes), expected);
            prop_assert!(found.peak_bytes <= budget);
        }
    }
}

#[test]
fn the_budget_must_hold_two_rows_and_has_64_bits() {
    let clear =
        |budget| RowCache::<()>::new(PolicyKind::LRU.make(), budget).clear(1_000_000_000, 4);
    let error = clear(7_999_999_999).unwrap_err().to_string();
    assert!(error.contains("two rows") && error.contains("8000000000 bytes"), "{error}");
    assert!(clear(8_000_000_000).is_ok());
}

#[test]
fn policies_are_found_by_name() {
    for &kind in PolicyKind::ALL {
        assert_eq!(kind.to_string().to_uppercase().parse::<PolicyKind>().unwrap(), kind);
    }
    let error = "mru".parse::<PolicyKind>().unwrap_err().to_string();
    assert!(error.contains("none, lru, fifo") && error.ends_with("not `mru`"), "{error}");
}

#[test]
fn a_victim_that_is_not_held_is_an_error() {
    struct Wrong;
    impl Policy for Wrong {
        fn victim(&mut self, _: usize) -> Option<usize> {
            Some(usize::MAX)
        }
        fn inserted(&mut self, _: usize) {}
        fn removed(&mut self, _: usize) {}
    }
    let mut cache = RowCache::new(Box::new(Wrong), 12);
    cache.clear(1, 4).unwrap();
    cache.offer(0, ()).unwrap();
    assert!(cache.offer(1, ()).unwrap_err().to_string().contains("not in the cache"));
}
