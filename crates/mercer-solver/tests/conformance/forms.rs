//! The formulations. Truth is their primal problems, and the theorems about ν and the perceptron.

use mercer_gram::{Matrix, Silent};
use mercer_solver::cache::PolicyKind;
use mercer_solver::{
    Formulation, HardMargin, Loss, NuSvc, NuSvr, OneClass, Perceptron, Solution, Solver, Svc, Svr,
    Task,
};

use crate::fixtures::*;

/// Far tighter than usual, so that the optimum is what is compared.
fn solvers() -> impl Iterator<Item = Solver> {
    ENGINES.into_iter().map(|engine| Solver::new().engine(engine).tolerance(1e-7))
}

fn targets(x: &[Point]) -> Vec<f64> {
    x.iter().map(|x| (3.0 * x[0]).sin() + x[1] + 0.3 * (99.0 * x[2]).sin()).collect()
}

fn signs(labels: &[bool]) -> Vec<f64> {
    labels.iter().map(|&y| if y { 1.0 } else { -1.0 }).collect()
}

/// The points, without those near a plane that parts them.
fn separable(n: usize, seed: u64) -> (Vec<Point>, Vec<bool>) {
    let side = |x: &Point| x[0] + 0.5 * x[1] - 0.2;
    let far = points(n, seed).0.into_iter().filter(|x| side(x).abs() > 0.05);
    far.map(|x| (x, side(&x) > 0.0)).unzip()
}

/// Each sample's decision value, and `‖w‖²`, from the coefficients alone.
fn evaluate(gram: &Computed, beta: &[f64], bias: f64) -> (Vec<f64>, f64) {
    let inner = |row: &[f64]| row.iter().zip(beta).map(|(k, beta)| k * beta).sum::<f64>();
    let sums = Vec::from_iter(gram.entries.chunks(gram.size).map(inner));
    (sums.iter().map(|sum| sum + bias).collect(), inner(&sums))
}

fn values(gram: &Computed, solution: &Solution) -> (Vec<f64>, f64) {
    assert!(solution.converged());
    evaluate(gram, solution.coefficients(), solution.bias())
}

#[track_caller]
fn assert_same_values(gram: &Computed, a: &Solution, b: &Solution) {
    for (a, b) in values(gram, a).0.into_iter().zip(values(gram, b).0) {
        assert!((a - b).abs() < 1e-4, "{a} is not {b}");
    }
}

/// At most a share ν have slack, and at least that share are support vectors.
#[track_caller]
fn assert_bounded_by(nu: f64, solution: &Solution, slacks: impl Iterator<Item = f64>) {
    let share = nu * solution.coefficients().len() as f64;
    let errors = slacks.filter(|&slack| slack > 1e-5).count();
    let support = solution.support_vectors().count();
    assert!(errors > 0 && errors as f64 <= share && share <= support as f64, "{errors} {support}");
}

#[test]
fn the_primal_objective_meets_the_dual_with_and_without_a_bias() {
    let (x, labels) = points(90, 21);
    let (y, targets, lambda) = (signs(&labels), targets(&x), 0.002);
    let c = 1.0 / (2.0 * lambda * 90.0);
    for kernel in [rbf, dot] {
        let gram = Computed::new(&x, kernel);
        for (solver, bias) in solvers().flat_map(|solver| [(solver, true), (solver, false)]) {
            let svc = Svc::new().lambda(lambda).bias(bias).solver(solver).fit(&gram, &labels);
            let svr = Svr::new().c(c).epsilon(0.2).bias(bias).solver(solver).fit(&gram, &targets);
            let (svc, svr) = (svc.unwrap(), svr.unwrap());
            assert_eq!([svc.bias() != 0.0, svr.bias() != 0.0], [bias; 2]);

            let (f, norm) = values(&gram, &svc);
            let loss: f64 = f.iter().zip(&y).map(|(f, y)| (1.0 - y * f).max(0.0)).sum();
            assert_close(lambda * norm + loss / 90.0, -2.0 * lambda * svc.objective());
            let (f, norm) = values(&gram, &svr);
            let errors = f.iter().zip(&targets).map(|(f, y)| ((y - f).abs() - 0.2).max(0.0));
            assert_close(norm / 2.0 + c * errors.sum::<f64>(), -svr.objective());
        }
    }
}

/// The problems are solved in one chain, whose rows or cache must not carry one's ridge to the next.
#[test]
fn a_squared_loss_meets_its_dual_and_pulls_in_proportion_to_slack() {
    let (x, labels) = points(90, 27);
    let (y, targets, gram) = (signs(&labels), targets(&x), Computed::new(&x, rbf));
    let weights = Vec::from_iter((0..90).map(|i| [1.0, 0.0, 3.0, 1e-30][i % 4]));
    let cached = Solver::new().cache_policy(PolicyKind::LRU).tolerance(1e-7);
    for solver in solvers().chain([cached]) {
        for (task, y, bias) in
            [(Task::Svc, &y, true), (Task::Svc, &y, false), (Task::Svr, &targets, true)]
        {
            let form = Formulation::new(task).with_loss(Loss::Squared).unwrap();
            let (form, cs) = (if bias { form } else { form.without_bias().unwrap() }, [0.1, 5.0]);
            let problem = |k: usize| form.with("C", cs[k]).unwrap().problem(y, &weights);
            let all = solver.solve_chains(&gram, 2, 2, problem, |_, all| all, &Silent).unwrap();
            for (c, solution) in cs.into_iter().zip(all) {
                let ((f, norm), mut loss) = (values(&gram, &solution), 0.0);
                for i in 0..90 {
                    let error = if task == Task::Svc {
                        1.0 - y[i] * f[i]
                    } else {
                        (y[i] - f[i]).abs() - 0.1
                    };
                    let (cost, slack) = (c * weights[i], error.max(0.0));
                    loss += cost * slack * slack;
                    assert!((solution.coefficients()[i].abs() - 2.0 * cost * slack).abs() < 1e-4);
                    assert!((solution.gradient()[i] + y[i] + solution.bias() - f[i]).abs() < 1e-5);
                }
                assert_close(norm / 2.0 + loss, -solution.objective());
            }
        }
    }
}

#[test]
fn nu_bounds_the_errors_and_gives_the_function_of_some_c_or_epsilon() {
    let (x, labels) = points(90, 22);
    let (gram, y, targets, nu) = (Computed::new(&x, rbf), signs(&labels), targets(&x), 0.45);
    for solver in solvers() {
        let fit = NuSvc::new(nu).solver(solver).fit(&gram, &labels).unwrap();
        let f = values(&gram, &fit).0;
        assert_bounded_by(nu, &fit, f.iter().zip(&y).map(|(f, y)| 1.0 - y * f));
        let c = fit.coefficients().iter().copied().fold(0.0, f64::max);
        let twin = Svc::new().c(c).solver(solver).fit(&gram, &labels);
        assert_same_values(&gram, &fit, &twin.unwrap());

        let fit = NuSvr::new(nu).solver(solver).fit(&gram, &targets).unwrap();
        let (f, epsilon) = (values(&gram, &fit).0, fit.epsilon().unwrap());
        assert_bounded_by(nu, &fit, f.iter().zip(&targets).map(|(f, y)| (y - f).abs() - epsilon));
        let twin = Svr::new().epsilon(epsilon).solver(solver).fit(&gram, &targets);
        assert_same_values(&gram, &fit, &twin.unwrap());

        let fit = OneClass::new(nu).solver(solver).fit(&gram).unwrap();
        let (f, norm) = values(&gram, &fit);
        assert_bounded_by(nu, &fit, f.iter().map(|f| -f));
        let loss: f64 = f.iter().map(|f| (-f).max(0.0)).sum();
        assert_close(norm / 2.0 + loss + nu * 90.0 * fit.bias(), -fit.objective());
    }
}

#[test]
fn a_hard_margin_is_the_limit_of_a_soft_one_at_any_scale() {
    let (x, labels) = separable(80, 23);
    for scale in [1e-6, 1.0, 1e6] {
        let gram = Computed::new(&x, |x, z| scale * dot(x, z));
        let exact = solvers().next().unwrap();
        let soft = Svc::new().c(1e5 / scale).solver(exact).fit(&gram, &labels).unwrap();
        for solver in solvers() {
            let hard = HardMargin::new().solver(solver).fit(&gram, &labels).unwrap();
            assert_same_values(&gram, &hard, &soft);
            assert_close(hard.objective() * scale, soft.objective() * scale);
        }
    }
}

#[test]
fn hulls_that_meet_are_reported() {
    let (mut x, mut labels) = points(80, 24);
    let linear = Computed::new(&x, dot);
    x.push(x[0]);
    labels.push(!labels[0]);
    let with_twins = Computed::new(&x, rbf);
    for engine in ENGINES {
        let solver = Solver::new().engine(engine);
        for gram in [&linear, &with_twins] {
            let error = HardMargin::new().solver(solver).fit(gram, &labels[..gram.size]);
            let error = error.unwrap_err().to_string();
            assert!(error.contains("no plane separates") && error.contains("meet"), "{error}");
        }
        let error = NuSvc::new(0.02).solver(solver).fit(&linear, &labels[..80]).unwrap_err();
        assert!(error.to_string().contains("raise nu"), "{error}");
    }
}

#[test]
fn regression_does_not_depend_on_the_units_of_the_targets() {
    let x = points(80, 25).0;
    let (gram, targets) = (Computed::new(&x, rbf), targets(&x));
    for engine in ENGINES {
        let fit = |unit: f64, origin: f64| {
            let moved = Vec::from_iter(targets.iter().map(|y| origin + unit * y));
            let svr = Svr::new().c(unit).epsilon(0.1 * unit).solver(Solver::new().engine(engine));
            let f = values(&gram, &svr.fit(&gram, &moved).unwrap()).0;
            Vec::from_iter(f.into_iter().map(|f| (f - origin) / unit))
        };
        let plain = fit(1.0, 0.0);
        for (unit, origin) in [(1e-9, 0.0), (1e6, 0.0), (1.0, 1e9)] {
            for (a, b) in fit(unit, origin).iter().zip(&plain) {
                assert!((a - b).abs() < 10.0 * TOLERANCE, "{engine}, {unit}: {a} is not {b}");
            }
        }
    }
}

#[test]
fn weights_equal_duplicates_in_every_formulation() {
    let (x, labels) = points(60, 26);
    let weights = Vec::from_iter((0..60).map(|i| f64::from(i % 3)));
    let copies = Vec::from_iter((0..60).flat_map(|i| std::iter::repeat_n(i, i % 3)));
    let gram = Computed::new(&x, rbf);
    let many = Computed::new(&copies, |&i, &j| rbf(&x[i], &x[j]));
    let by_lambda = Formulation::new(Task::Svc).with("lambda", 0.01).unwrap();
    let others = [Task::NuSvc, Task::Svr, Task::NuSvr, Task::OneClass].map(Formulation::new);
    for form in others.into_iter().chain([by_lambda, Formulation::HardMargin]) {
        let y = if form.task().is_regression() { targets(&x) } else { signs(&labels) };
        let solve = |gram: &Computed, y: &[f64], weights: &[f64]| {
            let (solver, problem) = (solvers().next().unwrap(), form.problem(y, weights).unwrap());
            values(gram, &solver.solve(gram, &problem, &Silent).unwrap()).0
        };
        let weighted = solve(&gram, &y, &weights);
        let y = Vec::from_iter(copies.iter().map(|&i| y[i]));
        for (f, &i) in solve(&many, &y, &vec![1.0; y.len()]).iter().zip(&copies) {
            assert!((f - weighted[i]).abs() < 1e-4, "{form}: {f} is not {}", weighted[i]);
        }
    }
}

#[test]
fn the_perceptron_keeps_to_its_mistake_bound_but_has_a_narrower_margin() {
    let (x, labels) = separable(120, 27);
    let (gram, y) = (Computed::new(&x, dot), signs(&labels));
    let fit = Perceptron::new().fit(&gram, &labels, &Silent).unwrap();
    let (f, norm) = evaluate(&gram, &fit.coefficients, fit.bias);
    let least = f.iter().zip(&y).map(|(f, y)| y * f).fold(f64::INFINITY, f64::min);
    assert!(fit.converged && least > 0.0);

    let widest = HardMargin::new().fit(&gram, &labels).unwrap();
    let its_norm = values(&gram, &widest).1;
    assert!(least / norm.sqrt() < 1.0 / its_norm.sqrt());
    // Novikoff's bound, with the bias as the weight of a constant feature.
    let radius = x.iter().map(|x| dot(x, x) + 1.0).fold(0.0, f64::max);
    assert!(fit.mistakes as f64 <= radius * (its_norm + widest.bias().powi(2)));

    let twins = Matrix::new(2, vec![1.0; 4]).unwrap();
    let stuck = Perceptron::new().max_epochs(7).fit(&twins, &[true, false], &Silent).unwrap();
    assert_eq!((stuck.converged, stuck.mistakes), (false, 14));
}
