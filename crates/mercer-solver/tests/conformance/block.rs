//! `block` on problems of many working sets, with rows that are cheap and rows that are costly.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mercer_cache::PolicyKind;
use mercer_gram::{Cost, Error, Event, Gram, Precision, Result, Silent};
use mercer_solver::{Engine, Solution, Solver, Svc};

use crate::fixtures::*;

/// Seconds for an entry.
const CHEAP: f64 = 1e-10;
const COSTLY: f64 = 1e-8;

fn block() -> Solver {
    Solver::new().engine(Engine::Block)
}

fn gram_at(x: &[Point], kernel: fn(&Point, &Point) -> f64, seconds: f64) -> Computed {
    let mut gram = Computed::new(x, kernel);
    gram.cost = Cost::per_entry(seconds);
    gram
}

/// The number before some words of the note.
fn figure(note: &str, words: &str) -> f64 {
    let before = &note[..note.find(words).unwrap_or_else(|| panic!("{note}"))];
    before.split_whitespace().last().unwrap().parse().unwrap()
}

#[test]
fn every_shape_of_problem_is_solved_in_many_rounds() {
    let (x, labels) = points(700, 31);
    let mut gram = gram_at(&x, rbf, CHEAP);
    for (name, spec) in Spec::shapes(&x, &labels) {
        let best = spec.solve(Solver::new().engine(Engine::Smo).tolerance(1e-5), &gram);
        for (seconds, shrinking) in [(CHEAP, true), (COSTLY, true), (COSTLY, false)] {
            gram.cost = Cost::per_entry(seconds);
            // With this little memory, even the smallest shape is more than one working set.
            let solver = block().cache_size(600_000).shrinking(shrinking).tolerance(1e-4);
            let log = Log::default();
            let solution = solver.solve(&gram, &spec.problem(), &log).unwrap();
            spec.check(&mut Dense(&gram, Precision::Double), x.len(), &solution);
            assert_close(solution.objective(), best.objective());
            let note = only(&log.notes);
            assert!(figure(&note, "rounds") >= 3.0, "{name}: {note}");
            assert_eq!(note.contains("hit rate"), seconds == COSTLY, "{name}: {note}");
        }
    }
}

#[test]
fn neither_threads_nor_what_is_cached_change_a_bit() {
    let (x, labels) = points(400, 32);
    let gram = gram_at(&x, rbf, COSTLY);
    let specs = Spec::shapes(&x, &labels).map(|(_, spec)| spec);
    let solve = |solver: Solver, threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (problem, keep) =
            (|k: usize| Ok(specs[k].problem()), |_, all: Solution| all.gradient().to_vec());
        pool.install(|| solver.solve_each(&gram, specs.len(), problem, keep, &Silent).unwrap())
    };
    // Three threads have a third of the memory each.
    for bytes in [100_000, 2_000_000] {
        assert!(solve(block().cache_size(bytes), 1) == solve(block().cache_size(bytes), 3));
    }
    let uncached = solve(block().cache_policy(PolicyKind::NONE), 1);
    for (policy, bytes) in [(PolicyKind::LRU, 30_000), (PolicyKind::HINTED, 200_000)] {
        assert!(solve(block().cache_policy(policy).cache_size(bytes), 2) == uncached, "{policy}");
    }
}

#[test]
fn problems_share_costly_rows() {
    let (x, labels) = points(500, 33);
    let (gram, spec) = (gram_at(&x, rbf, 1e-6), Spec::svc(&labels, 1.0));
    for (bytes, shared) in [(3_000_000, "shared the whole"), (1_000_000, "of rows, hit rate")] {
        let (log, solver) = (Log::default(), block().cache_size(bytes));
        let all = solver.solve_each(&gram, 20, |_| Ok(spec.problem()), |_, all| all, &log).unwrap();
        spec.check(&mut Dense(&gram, Precision::Double), x.len(), &all[19]);
        assert!(only(&log.notes).contains(shared), "{}", only(&log.notes));
    }
}

/// A kernel that is computed on demand, rounds as a fast one does, and notes its largest block.
struct OnDemand<'a> {
    x: &'a [Point],
    kernel: fn(&Point, &Point) -> f64,
    seconds: f64,
    largest: AtomicUsize,
}

impl<'a> OnDemand<'a> {
    fn new(x: &'a [Point], kernel: fn(&Point, &Point) -> f64, seconds: f64) -> Self {
        Self { x, kernel, seconds, largest: AtomicUsize::new(0) }
    }
}

impl Gram for OnDemand<'_> {
    fn size(&self) -> usize {
        self.x.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        let pairs = rows.iter().flat_map(|&i| cols.iter().map(move |&j| (i, j)));
        out.iter_mut()
            .zip(pairs)
            .for_each(|(out, (i, j))| *out = (self.kernel)(&self.x[i], &self.x[j]));
        Ok(())
    }

    fn block_f32(&self, rows: &[usize], cols: &[usize], out: &mut [f32]) -> Result<()> {
        self.largest.fetch_max(size_of_val(out), Relaxed);
        mercer_gram::rounded_block(self, rows, cols, out)
    }

    fn accumulate_f32(
        &self,
        rows: &[usize],
        factors: &[f64],
        cols: &[usize],
        out: &mut [f64],
    ) -> Result<()> {
        for (&j, out) in cols.iter().zip(out) {
            let term = |(&i, &factor): (&usize, &f64)| {
                factor as f32 * (self.kernel)(&self.x[i], &self.x[j]) as f32
            };
            *out += f64::from(rows.iter().zip(factors).map(term).sum::<f32>());
        }
        Ok(())
    }

    fn cost(&self) -> Cost {
        Cost::per_entry(self.seconds)
    }
}

#[test]
fn sums_in_single_precision_are_not_trusted_at_a_huge_c_or_on_unscaled_columns() {
    let (x, labels) = points(150, 34);
    let unscaled: Vec<Point> = x.iter().map(|&[a, b, c, d]| [a, b, c, d + 300.0]).collect();
    let smooth: fn(&Point, &Point) -> f64 = |x, y| rbf(x, y).powf(0.02);
    for (x, kernel, c) in [(&x, smooth, 100_000.0), (&unscaled, dot, 10.0)] {
        let (spec, exact) = (Spec::svc(&labels, c), Computed::new(x, kernel));
        for seconds in [CHEAP, COSTLY] {
            let (gram, log) = (OnDemand::new(x, kernel, seconds), Log::default());
            let solution = block().solve(&gram, &spec.problem(), &log).unwrap();
            spec.check(&mut Dense(&exact, Precision::Double), x.len(), &solution);
            assert!(only(&log.notes).contains("double precision"));
        }
    }
}

#[test]
fn two_hundred_thousand_rows_train_inside_the_cache_size() {
    let (x, _) = points(200_000, 35);
    let x: Vec<Point> = x.iter().map(|&[a, b, c, d]| [a + a.signum(), b, c, d]).collect();
    let labels: Vec<bool> = x.iter().map(|x| x[0] > 0.0).collect();
    let (gram, log) = (OnDemand::new(&x, dot, COSTLY), Log::default());
    let svc = Svc::new().solver(Solver::new().cache_size(50_000_000)).monitor(&log);
    let solution = svc.fit(&gram, &labels).unwrap();
    Spec::svc(&labels, 1.0).check(&mut Linear(&x), x.len(), &solution);
    assert_eq!(solution.engine(), Engine::Block);
    let rows = figure(&only(&log.notes), "MB of cached rows");
    assert!(rows + gram.largest.into_inner() as f64 / 1e6 < 50.0);
}

#[test]
fn a_cache_above_two_gigabytes_keeps_rows() {
    let (x, labels) = points(600, 36);
    let gram = gram_at(&x, rbf, COSTLY);
    for engine in [Engine::Smo, Engine::Block] {
        let [usual, huge] = [500_000_000, 1 << 32].map(|bytes| {
            let (log, solver) = (Log::default(), Solver::new().engine(engine).cache_size(bytes));
            Svc::new().c(10.0).solver(solver).monitor(&log).fit(&gram, &labels).unwrap();
            only(&log.notes)
        });
        assert!(
            usual == huge && huge.contains("B of cached rows") && !huge.contains("rate 0.0%"),
            "{huge}"
        );
    }
}

#[test]
fn auto_takes_block_for_many_quick_entries() {
    let (x, labels) = points(2500, 37);
    for (n, seconds, engine) in
        [(2500, CHEAP, Engine::Block), (200, CHEAP, Engine::Smo), (2500, 1e-5, Engine::Smo)]
    {
        let gram = OnDemand::new(&x[..n], dot, seconds);
        assert_eq!(Svc::new().c(0.1).fit(&gram, &labels[..n]).unwrap().engine(), engine);
    }
}

#[test]
fn tiles_are_shared_only_if_they_are_costly_and_in_many_problems() {
    let (x, labels) = points(600, 39);
    let spec = Spec::svc(&labels, 0.1);
    for (seconds, count, engine, shared) in [
        (CHEAP, 12, Engine::Block, false),
        (COSTLY, 2, Engine::Block, false),
        (COSTLY, 12, Engine::Smo, true),
    ] {
        let (mut gram, log) = (gram_at(&x, rbf, seconds), Log::default());
        gram.cost = gram.cost.with_batch(64);
        let (problem, keep) = (|_| Ok(spec.problem()), |_, all: Solution| all);
        let all = Solver::new().solve_each(&gram, count, problem, keep, &log).unwrap();
        spec.check(&mut Dense(&gram, Precision::Double), x.len(), &all[count - 1]);
        assert_eq!((all[0].engine(), only(&log.notes).contains("shared")), (engine, shared));
    }
}

#[test]
fn a_monitor_cancels_between_rounds() {
    let (mut x, labels) = points(5000, 38);
    x.iter_mut().for_each(|x| x[3] *= 1e4);
    let events = AtomicUsize::new(0);
    let monitor = |_: &Event<'_>| match events.fetch_add(1, Relaxed) {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    };
    let svc = Svc::new().c(100.0).solver(block().max_iterations(u64::MAX)).monitor(&monitor);
    assert!(matches!(svc.fit(&Linear(&x), &labels), Err(Error::Cancelled)));
}
