//! Every engine finds the optimum, however it is asked.

use mercer_gram::{Cost, Silent};
use mercer_solver::{Engine, Solution, Solver, Svc};

use crate::fixtures::*;

fn solver(engine: Engine) -> Solver {
    Solver::new().engine(engine)
}

fn scores(solution: &Solution, labels: &[bool]) -> Vec<f64> {
    let with_labels = solution.gradient().iter().zip(labels);
    with_labels.map(|(g, &y)| g + if y { 1.0 } else { -1.0 } + solution.bias()).collect()
}

#[track_caller]
fn assert_same_scores(a: &[f64], b: &[f64]) {
    let worst = a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    assert!(worst < 10.0 * TOLERANCE, "scores differ by {worst}");
}

#[test]
fn engines_agree_on_every_shape_of_problem() {
    for (n, seed) in [(21, 1), (150, 2), (403, 3)] {
        let (x, labels) = points(n, seed);
        for kernel in [rbf, dot] {
            let gram = Computed::new(&x, kernel);
            for (name, spec) in Spec::shapes(&x, &labels) {
                println!("{name}, n = {n}");
                let objective = |solver| spec.solve(solver, &gram).objective();
                let best = objective(solver(Engine::Smo).tolerance(1e-6));
                for solver in [
                    solver(Engine::Smo),
                    solver(Engine::Block),
                    solver(Engine::MatrixFree),
                    solver(Engine::Coordinate),
                    Solver::new().shrinking(false),
                ] {
                    spec.solve(solver, &gram);
                    assert_close(objective(solver.tolerance(1e-5)), best);
                }
                let in_place =
                    Solver::new().tolerance(1e-5).solve(&gram.matrix(), &spec.problem(), &Silent);
                assert_close(in_place.unwrap().objective(), best);
            }
        }
    }
}

#[test]
fn coordinate_finishes_every_shape_of_problem_by_itself() {
    let (x, labels) = points(150, 2);
    let gram = Computed::new(&x, rbf);
    for (name, spec) in Spec::shapes(&x, &labels) {
        let solution = spec.solve(solver(Engine::Coordinate), &gram);
        assert_eq!(solution.engine(), Engine::Coordinate, "{name}");
    }
}

#[test]
fn row_order_does_not_matter() {
    let (mut x, mut labels) = points(200, 4);
    let fit = |engine, x: &[Point], labels: &[bool]| {
        scores(&Spec::svc(labels, 3.0).solve(solver(engine), &Computed::new(x, rbf)), labels)
    };
    let mut expected = fit(Engine::Smo, &x, &labels);
    x.reverse();
    labels.reverse();
    expected.reverse();
    for engine in ENGINES {
        assert_same_scores(&fit(engine, &x, &labels), &expected);
    }
}

#[test]
fn thread_count_does_not_matter() {
    for (engine, n) in
        [(Engine::Smo, 2000), (Engine::MatrixFree, 45_000), (Engine::Coordinate, 17_000)]
    {
        let (x, labels) = points(n, 5);
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| Svc::new().solver(solver(engine)).fit(&Linear(&x), &labels).unwrap())
        });
        Spec::svc(&labels, 1.0).check(&mut Linear(&x), n, &one);
        assert_eq!(one.coefficients(), three.coefficients());
        assert_eq!(one.bias(), three.bias());
    }
}

#[test]
fn cache_size_and_batches_do_not_change_smo() {
    let (x, labels) = points(300, 6);
    let mut gram = Computed::new(&x, rbf);
    let spec = Spec::svc(&labels, 10.0);
    let expected = spec.solve(solver(Engine::Smo), &gram);
    for batch in [1, 24] {
        gram.cost = gram.cost.with_batch(batch);
        for rows in [2, 3, 9, 50, 1000] {
            let solution = spec.solve(solver(Engine::Smo).cache_size(rows * 300 * 4), &gram);
            assert_eq!(solution.coefficients(), expected.coefficients());
        }
    }
}

#[test]
fn matrix_free_converges_with_the_smallest_metric() {
    let (x, labels) = points(300, 7);
    let small = solver(Engine::MatrixFree).cache_size(25_000);
    let solution = Spec::svc(&labels, 10.0).solve(small, &Computed::new(&x, rbf));
    assert!(solution.products() > 16, "the metric was never full");
}

#[test]
fn a_warm_start_saves_work_and_need_not_be_feasible() {
    let (x, labels) = points(250, 8);
    let gram = Computed::new(&x, rbf);
    for engine in ENGINES {
        let svc = Svc::new().c(5.0).solver(solver(engine));
        let cold = svc.solver(solver(engine).tolerance(1e-4)).fit(&gram, &labels).unwrap();
        let warm = svc.warm_start(cold.coefficients()).fit(&gram, &labels).unwrap();
        assert!(warm.iterations() + warm.products() <= 1);
        assert_close(warm.objective(), cold.objective());

        let wild: Vec<f64> = x.iter().map(|x| 20.0 * x[2] + 3.0).collect();
        let far = svc.warm_start(&wild).fit(&gram, &labels).unwrap();
        assert_close(far.objective(), cold.objective());
    }
}

#[test]
fn weights_equal_duplicated_rows() {
    let (x, labels) = points(120, 9);
    let weights: Vec<f64> = (0..120).map(|i| f64::from(i % 3)).collect();
    let copies =
        |i: usize| std::iter::repeat_n((x[i], labels[i]), i % 3 * if labels[i] { 2 } else { 1 });
    let (many, many_labels): (Vec<_>, Vec<_>) = (0..120).flat_map(copies).unzip();
    for engine in ENGINES {
        let svc = Svc::new().solver(solver(engine));
        let weighted = svc.class_weights([1.0, 2.0]).sample_weights(&weights);
        let weighted = weighted.fit(&Computed::new(&x, rbf), &labels).unwrap();
        let repeated = svc.fit(&Computed::new(&many, rbf), &many_labels).unwrap();
        assert_close(weighted.objective(), repeated.objective());
        // Samples of weight zero get their scores too.
        let score =
            |x| repeated.support_vectors().map(|(i, beta)| beta * rbf(&many[i], x)).sum::<f64>();
        let expected: Vec<f64> = x.iter().map(|x| score(x) + repeated.bias()).collect();
        assert_same_scores(&scores(&weighted, &labels), &expected);
    }
}

#[test]
fn indefinite_matrices_reach_a_stationary_point() {
    let (x, labels) = points(200, 10);
    let sigmoid = |x: &Point, y: &Point| (2.0 * dot(x, y) - 1.0).tanh();
    let ripples = |x: &Point, y: &Point| (40.0 * dot(x, y)).sin() + f64::from(x == y);
    for kernel in [sigmoid as fn(&Point, &Point) -> f64, ripples] {
        let gram = Computed::new(&x, kernel);
        for engine in [Engine::Smo, Engine::Auto] {
            for (_, spec) in Spec::shapes(&x, &labels) {
                spec.solve(solver(engine), &gram);
            }
        }
    }
}

#[test]
fn single_precision_is_not_trusted_on_unscaled_data() {
    let (mut x, labels) = points(60, 11);
    x.iter_mut().for_each(|x| x[3] += 300.0);
    let linear = Computed::new(&x, dot);
    let smooth = Computed::new(&x, |x, y| rbf(x, y).powf(0.02));
    for (gram, c) in [(&linear, 10.0), (&smooth, 100_000.0)] {
        for engine in ENGINES {
            Spec::svc(&labels, c).solve(solver(engine), gram);
        }
    }
}

#[test]
fn a_batch_on_shared_rows_is_right_with_a_few_large_coefficients() {
    // Twins with opposite labels go to the bound, and the other coefficients stay small.
    let (mut x, mut labels) = points(80, 18);
    (x[0], labels[0]) = (x[1].map(|value| value + 2e-4), !labels[1]);
    let mut gram = Computed::new(&x, |x, y| rbf(x, y).powi(4));
    gram.cost = Cost::per_entry(1e-6);
    let (spec, log) = (Spec::svc(&labels, 1e6), Log::default());
    let solve = |bytes, log: &Log| {
        let solver = Solver::new().cache_size(bytes);
        solver.solve_each(&gram, 9, |_| Ok(spec.problem()), |_, all| all, log).unwrap().remove(0)
    };
    let solution = solve(1 << 20, &log);
    assert!(only(&log.notes).contains("double precision; they shared the whole"));
    assert_eq!(solve(2000, &Log::default()).coefficients(), solution.coefficients());
    for ((row, p), g) in gram.entries.chunks(80).zip(&spec.p).zip(solution.gradient()) {
        let exact: f64 = solution.support_vectors().map(|(i, beta)| beta * row[i]).sum();
        assert!((exact + p - g).abs() < TOLERANCE / 16.0);
    }
    assert!(solution.converged());
}

#[test]
fn a_huge_c_on_unscaled_data_is_solved_or_reported() {
    let (mut x, labels) = points(40, 12);
    x.iter_mut().for_each(|x| x[3] *= 1000.0);
    let (gram, spec) = (Computed::new(&x, dot), Spec::svc(&labels, 100_000.0));
    for engine in ENGINES {
        let (log, solver) = (Log::default(), solver(engine).max_iterations(200_000));
        let solution = solver.solve(&gram, &spec.problem(), &log).unwrap();
        if solution.converged() {
            spec.check(&mut Linear(&x), x.len(), &solution);
        } else {
            assert!(only(&log.warnings).message.contains("did not converge"));
        }
    }
}

#[test]
fn degenerate_matrices_are_solved() {
    let (x, labels) = points(30, 13);
    for scale in [0.0, 1e-30, 1e30] {
        let identity = Computed::new(&x, |x, y| scale * f64::from(x == y));
        for engine in ENGINES {
            Spec::svc(&labels, 1.0).solve(solver(engine), &identity);
            Spec::svc(&labels, 1.0).solve(solver(engine), &Computed::new(&x, |_, _| 1.0));
        }
    }
}

#[test]
fn auto_follows_the_costs() {
    let (x, labels) = points(300, 14);
    let mut gram = Computed::new(&x, rbf);
    let spec = Spec::svc(&labels, 1.0);
    assert_eq!(spec.solve(Solver::new(), &gram).engine(), Engine::MatrixFree);
    assert_eq!(spec.solve(Solver::new().shrinking(false), &gram).engine(), Engine::Smo);
    assert_eq!(spec.solve(Solver::new().cache_size(5000), &gram).engine(), Engine::Smo);
    for cost in [Cost::per_entry(1e-6), Cost::per_entry(1e-9).with_product(1.0)] {
        gram.cost = cost;
        assert_eq!(spec.solve(Solver::new(), &gram).engine(), Engine::Smo);
    }
}

#[test]
fn auto_hands_over_when_matrix_free_gives_up() {
    let (x, labels) = points(300, 15);
    let gram = Computed::new(&x, rbf);
    let log = Log::default();
    let solver = Solver::new().max_iterations(3);
    let solution = Svc::new().solver(solver).monitor(&log).fit(&gram, &labels).unwrap();
    assert_eq!((solution.products(), solution.iterations()), (3, 3));
    assert!(only(&log.notes).contains("handed over to smo"));
    let alone =
        |engine| Svc::new().solver(solver.engine(engine)).fit(&gram, &labels).unwrap().objective();
    assert!(solution.objective() < alone(Engine::MatrixFree).min(alone(Engine::Smo)));
}

#[test]
fn auto_hands_a_slow_smo_over_early() {
    let (mut x, labels) = points(200, 16);
    x.iter_mut().for_each(|x| x[3] *= 10.0);
    let gram = Linear(&x);
    assert_eq!(Svc::new().c(0.1).fit(&gram, &labels).unwrap().products(), 0);

    let (log, svc) = (Log::default(), Svc::new().c(10_000.0));
    let solution = svc.monitor(&log).fit(&gram, &labels).unwrap();
    Spec::svc(&labels, 10_000.0).check(&mut Linear(&x), x.len(), &solution);
    assert_eq!(solution.engine(), Engine::MatrixFree);
    assert!((1..200_000).contains(&solution.iterations()));
    assert!(only(&log.notes).contains("handed over to matrix-free"));

    let (log, smo) = (Log::default(), solver(Engine::Smo).max_iterations(400_000));
    assert_eq!(svc.solver(smo).monitor(&log).fit(&gram, &labels).unwrap().products(), 0);
    assert!(only(&log.warnings).message.contains("try the solver matrix-free"));
}

#[test]
fn smo_has_the_last_word_if_matrix_free_stalls_too() {
    let (x, labels) = points(200, 17);
    let (log, solver) = (Log::default(), Solver::new().max_iterations(3));
    let solution = Svc::new().solver(solver).monitor(&log).fit(&Linear(&x), &labels).unwrap();
    assert_eq!((solution.iterations(), solution.products()), (3, 3));
    assert_eq!((solution.engine(), solution.converged()), (Engine::Smo, false));
    assert!(only(&log.notes).contains("handed back to smo"));
}

#[test]
fn matrix_free_does_without_a_diagonal_that_is_slow() {
    use mercer_gram::{Gram, Operator, Precision, Result};

    struct NoDiagonal(Computed);
    impl Gram for NoDiagonal {
        fn size(&self) -> usize {
            self.0.size
        }
        fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
            self.0.block(rows, cols, out)
        }
        fn diagonal(&self, _: &mut [f64]) -> Result<()> {
            panic!("the diagonal was read")
        }
        fn operator(&self, precision: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
            self.0.operator(precision)
        }
        fn cost(&self) -> Cost {
            self.0.cost.with_diagonal(1.0)
        }
    }

    let (x, labels) = points(200, 1);
    let gram = NoDiagonal(Computed::new(&x, rbf));
    let fit =
        |engine, gram: &dyn Gram| Svc::new().solver(solver(engine)).fit(gram, &labels).unwrap();
    let (without, with) = (fit(Engine::MatrixFree, &gram), fit(Engine::Smo, &gram.0));
    assert_same_scores(&scores(&without, &labels), &scores(&with, &labels));
}
