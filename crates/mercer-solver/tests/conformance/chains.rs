//! A chain reaches the optimum of each of its problems, with less work.

use mercer_gram::{Cost, Precision, Silent};
use mercer_solver::{Engine, Solution, Solver};

use crate::fixtures::*;

/// Solves chains of `length`, and checks each solution.
fn solve(solver: Solver, gram: &Computed, specs: &[Spec], length: usize) -> Vec<Solution> {
    let problem = |k: usize| Ok(specs[k].problem());
    let all = solver.solve_chains(gram, specs.len(), length, problem, |_, all| all, &Silent);
    let (all, mut exact) = (all.unwrap(), Dense(gram, Precision::Double));
    specs.iter().zip(&all).for_each(|(spec, one)| spec.check(&mut exact, gram.size, one));
    all
}

/// Each of three folds at each `C`.
fn folds(labels: &[bool], cs: &[f64]) -> Vec<Spec> {
    let hold_out = |fold: usize, c: f64| {
        let mut spec = Spec::svc(labels, c);
        (fold..labels.len()).step_by(3).for_each(|i| (spec.lo[i], spec.hi[i]) = (0.0, 0.0));
        spec
    };
    (0..3).flat_map(|fold| cs.iter().map(move |&c| hold_out(fold, c))).collect()
}

#[test]
fn rising_values_of_c_take_less_work_than_apart() {
    let (x, labels) = points(300, 21);
    let (gram, specs) = (Computed::new(&x, rbf), folds(&labels, &[0.01, 0.03, 0.1, 0.3, 1.0]));
    for engine in [Engine::Smo, Engine::Block, Engine::MatrixFree] {
        let [apart, chained] =
            [1, 5].map(|n| solve(Solver::new().engine(engine), &gram, &specs, n));
        let work =
            |all: &[Solution]| all.iter().map(|s| s.iterations() + s.products()).sum::<u64>();
        assert!(work(&chained) < work(&apart), "{engine}");
        apart.iter().zip(&chained).for_each(|(a, b)| assert_close(a.objective(), b.objective()));
    }
}

#[test]
fn any_problems_may_follow_one_another() {
    let (x, labels) = points(90, 22);
    let mut specs = folds(&labels, &[1.0, 1.0, 1000.0, 0.0, 0.1, 5.0, 0.01]);
    specs.extend(Spec::shapes(&x, &labels).into_iter().flat_map(|(_, spec)| [spec.clone(), spec]));
    for engine in ENGINES {
        solve(Solver::new().engine(engine), &Computed::new(&x, rbf), &specs, 30);
    }
    let none = |_| Ok(specs[0].problem());
    assert!(Solver::new().solve_chains(&Linear(&x), 1, 0, none, |_, _| (), &Silent).is_err());
}

#[test]
fn neither_threads_nor_shared_rows_change_a_chain() {
    let (x, labels) = points(200, 23);
    let (mut gram, specs) = (Computed::new(&x, rbf), folds(&labels, &[0.1, 3.0, 100.0]));
    let run = |gram: &Computed, threads: usize, bytes: u64| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let all = pool.install(|| solve(Solver::new().cache_size(bytes), gram, &specs, 3));
        Vec::from_iter(all.iter().map(|one| (one.engine(), one.gradient().to_vec())))
    };
    gram.cost = Cost::per_entry(1e-3).with_product(1e-6);
    let by_products = run(&gram, 1, 1 << 24);
    assert_eq!(by_products[0].0, Engine::MatrixFree);
    assert!(by_products == run(&gram, 3, 1 << 24));
    gram.cost = Cost::per_entry(1e-6);
    let by_rows = run(&gram, 1, 1 << 24);
    assert!(by_rows == run(&gram, 3, 1 << 24) && by_rows == run(&gram, 2, 40_000));
}

#[test]
fn what_a_matrix_has_cached_counts_against_the_cache_size() {
    let (x, labels) = points(100, 24);
    let (mut gram, spec) = (Computed::new(&x, rbf), Spec::svc(&labels, 1.0));
    for (cached, whole) in [(0, true), (70_000, false)] {
        gram.cost = Cost::per_entry(1e-6).with_cached(cached);
        let (log, solver) = (Log::default(), Solver::new().cache_size(100_000));
        solver.solve_each(&gram, 9, |_| Ok(spec.problem()), |_, _| (), &log).unwrap();
        assert_eq!(only(&log.notes).contains("the whole Gram matrix"), whole);
    }
}
