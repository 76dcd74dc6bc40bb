//! The cache changes what is computed, and never the solution.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use mercer_cache::{Policy, PolicyKind, Record, State};
use mercer_gram::{Cost, Gram, Result, Silent};
use mercer_solver::{Engine, Solver};

use crate::fixtures::*;

const N: usize = 120;
/// In rows of `N` entries. The least is two rows of a regression.
const BUDGETS: [u64; 3] = [4 * 4 * N as u64, 15 * 4 * N as u64, 1 << 30];

/// Evicts the newest row.
#[derive(Default)]
struct Newest(Vec<usize>);

impl Policy for Newest {
    fn victim(&mut self, _: usize) -> Option<usize> {
        self.0.last().copied()
    }

    fn inserted(&mut self, row: usize) {
        self.0.push(row);
    }

    fn removed(&mut self, row: usize) {
        self.0.retain(|&other| other != row);
    }
}

fn policies() -> impl Iterator<Item = PolicyKind> {
    let own = PolicyKind::new("newest", || Box::new(Newest::default()));
    PolicyKind::ALL.iter().copied().chain([own])
}

/// Problems of every shape. Some that follow each other have the same columns.
fn batch() -> (Computed, [Spec; 7]) {
    let (x, labels) = points(N, 5);
    let mut gram = Computed::new(&x, rbf);
    gram.cost = gram.cost.with_batch(3);
    (gram, Spec::shapes(&x, &labels).map(|(_, spec)| spec))
}

#[test]
fn no_policy_or_budget_changes_a_bit_of_the_solution() {
    let (gram, specs) = batch();
    for (count, shrinking) in [(1, true), (specs.len(), true), (specs.len(), false)] {
        let solve = |solver: Solver| {
            let keep = |_, all: mercer_solver::Solution| (all.coefficients().to_vec(), all.bias());
            let problem = |index: usize| Ok(specs[index].problem());
            solver.shrinking(shrinking).solve_each(&gram, count, problem, keep, &Silent).unwrap()
        };
        let expected = solve(Solver::new().engine(Engine::Smo));
        for (policy, budget) in policies().flat_map(|p| BUDGETS.map(|budget| (p, budget))) {
            let found = solve(Solver::new().cache_policy(policy).cache_size(budget));
            assert!(found == expected, "{policy} with {budget} bytes");
        }
    }
}

#[test]
fn a_replay_counts_what_the_live_run_does() {
    let (gram, specs) = batch();
    let problem = |index: usize| Ok(specs[index].problem());
    // The tight tolerance takes the solver on to double precision.
    let runs = [(7, true, 1e-3), (7, false, 1e-3), (2, true, 1e-6)];
    let by_smo = runs.map(|run| (Engine::Smo, run));
    let by_block = runs[..2].iter().map(|&run| (Engine::Block, run));
    for (engine, (count, shrinking, tolerance)) in by_smo.into_iter().chain(by_block) {
        let solver = Solver::new().engine(engine).shrinking(shrinking).tolerance(tolerance);
        let (first, trace) = solver.record(&gram, count, problem, &Silent).unwrap();
        let has = |wanted: fn(&Record) -> bool| trace.records().iter().any(wanted);
        assert_eq!(has(|record| matches!(record, Record::Shorten { .. })), shrinking);
        assert_eq!(has(|r| matches!(r, Record::Clear { entry_bytes: 8, .. })), tolerance < 1e-3);
        for (policy, budget) in policies().flat_map(|p| BUDGETS.map(|budget| (p, budget))) {
            let solver = solver.cache_policy(policy).cache_size(budget);
            let live = solver.observe(&gram, count, problem, &Silent).unwrap();
            assert_eq!(trace.replay(policy.make(), budget).unwrap(), live.statistics, "{policy}");
            assert_eq!(live.objective, first.objective);
            assert!(live.statistics.peak_bytes <= budget);
            assert!(live.statistics.entries >= trace.bound(budget).unwrap().entries);
        }
        let other = solver.cache_policy(PolicyKind::HINTED).cache_size(BUDGETS[0]);
        assert!(other.record(&gram, count, problem, &Silent).unwrap().1 == trace);
    }
}

/// Counts the entries of the rows that it is asked for.
struct Counting(Computed, AtomicU64);

impl Gram for Counting {
    fn size(&self) -> usize {
        self.0.size
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        self.0.block(rows, cols, out)
    }

    fn block_f32(&self, rows: &[usize], cols: &[usize], out: &mut [f32]) -> Result<()> {
        self.1.fetch_add(out.len() as u64, Relaxed);
        self.0.block_f32(rows, cols, out)
    }

    fn cost(&self) -> Cost {
        self.0.cost
    }
}

#[test]
fn the_entries_counted_are_those_that_the_kernel_computed() {
    let (gram, specs) = batch();
    let gram = Counting(gram, AtomicU64::new(0));
    for policy in policies() {
        let solver = Solver::new().cache_policy(policy).cache_size(BUDGETS[1]);
        let seen = solver.observe(&gram, 1, |_| Ok(specs[0].problem()), &Silent).unwrap();
        assert_eq!(seen.statistics.entries, gram.1.swap(0, Relaxed), "{policy}");
    }
}

#[test]
fn whole_rows_serve_the_next_problem() {
    let (gram, specs) = batch();
    let solver = Solver::new().shrinking(false);
    let [once, twice] = [1, 2].map(|count| {
        solver.observe(&gram, count, |_| Ok(specs[0].problem()), &Silent).unwrap().statistics
    });
    assert_eq!((twice.misses, twice.hits), (once.misses, 2 * once.hits + once.misses));
}

#[test]
fn the_last_hint_of_a_variable_is_where_it_ended() {
    let (gram, specs) = batch();
    let (solver, problem) = (Solver::new().shrinking(false), specs[0].problem());
    let (_, trace) = solver.record(&gram, 1, |_| Ok(problem.clone()), &Silent).unwrap();
    let mut states = [State::Zero; N];
    for record in trace.records() {
        match *record {
            Record::Hint { row, hint } => states[row] = hint.state,
            Record::Request { row, hint } => {
                assert_eq!(hint.state, states[row]);
                assert!(hint.violation >= 0.0);
            }
            _ => {}
        }
    }
    let solution = solver.solve(&gram, &problem, &Silent).unwrap();
    let ended = solution.coefficients().iter().map(|beta| match beta.abs() {
        0.0 => State::Zero,
        1.0 => State::Bound,
        _ => State::Free,
    });
    assert_eq!(states[..], ended.collect::<Vec<_>>());
}

#[test]
fn a_policy_needs_rows_that_are_computed() {
    let (gram, specs) = batch();
    let (solver, problem) = (Solver::new().cache_policy(PolicyKind::FIFO), specs[0].problem());
    for engine in [Engine::MatrixFree, Engine::Coordinate] {
        let error = solver.engine(engine).solve(&gram, &problem, &Silent).unwrap_err();
        assert!(error.to_string().contains("applies only to the solvers smo and block"), "{error}");
    }
    let error = solver.observe(&gram.matrix(), 1, |_| Ok(problem.clone()), &Silent).unwrap_err();
    assert!(error.to_string().contains("needs no cache"), "{error}");
}
