//! Multiclass fits against separate two-class fits, and the decision rule against worked cases.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use mercer_gram::{Cost, Event, Gram, Matrix, Operator, Precision, Silent, Subset, Targets};
use mercer_multiclass::{Error, Fit, Multiclass, Rule, Strategy};
use mercer_solver::{Engine, Solver, Svc};

const STRATEGIES: [Strategy; 2] = [Strategy::OneVsOne, Strategy::OneVsRest];

/// Overlapping clusters around a circle, under the RBF kernel.
fn clusters(n: usize, classes: usize) -> (Matrix<'static>, Vec<usize>) {
    let mut rng = fastrand::Rng::with_seed(1);
    let labels: Vec<usize> = (0..n).map(|i| i % classes).collect();
    let point = |&label: &usize| {
        let (sin, cos) = (label as f64 / classes as f64 * std::f64::consts::TAU).sin_cos();
        [2.0 * sin + 2.0 * rng.f64(), 2.0 * cos + 2.0 * rng.f64()]
    };
    let x: Vec<[f64; 2]> = labels.iter().map(point).collect();
    let rbf = |a: &[f64; 2], b: &[f64; 2]| (-(a[0] - b[0]).powi(2) - (a[1] - b[1]).powi(2)).exp();
    let entries: Vec<f64> = x.iter().flat_map(|a| x.iter().map(|b| rbf(a, b))).collect();
    (Matrix::new(n, entries).unwrap(), labels)
}

/// A matrix that acts as a costly kernel does, and counts what is asked of it.
struct Computed<'a> {
    matrix: Matrix<'a>,
    rows: AtomicUsize,
    restrictions: AtomicUsize,
}

impl<'a> Computed<'a> {
    fn new(matrix: Matrix<'a>) -> Self {
        Self { matrix, rows: AtomicUsize::new(0), restrictions: AtomicUsize::new(0) }
    }
}

impl Gram for Computed<'_> {
    fn size(&self) -> usize {
        self.matrix.size()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> mercer_gram::Result<()> {
        self.rows.fetch_add(rows.len(), Relaxed);
        self.matrix.block(rows, cols, out)
    }

    fn diagonal(&self, out: &mut [f64]) -> mercer_gram::Result<()> {
        self.matrix.diagonal(out)
    }

    fn restrict(&self, keep: &[usize]) -> mercer_gram::Result<Option<Box<dyn Gram + '_>>> {
        self.restrictions.fetch_add(1, Relaxed);
        let subset = Subset::new(&self.matrix, keep.to_vec())?;
        Ok(Some(Box::new(Computed::new(Matrix::from_gram(&subset)?))))
    }

    fn operator(&self, _: Precision) -> mercer_gram::Result<Option<Box<dyn Operator + '_>>> {
        Ok(Some(Box::new(Dense(self.matrix.entries()))))
    }

    fn cost(&self) -> Cost {
        Cost::per_entry(1e-8).with_row(1e-5).with_batch(8).with_product(1e-3)
    }
}

struct Dense<'a>(&'a [f64]);

impl Operator for Dense<'_> {
    fn apply(&mut self, v: &[f64], out: &mut [f64]) -> mercer_gram::Result<()> {
        for (out, row) in out.iter_mut().zip(self.0.chunks(v.len())) {
            *out = row.iter().zip(v).map(|(k, v)| k * v).sum();
        }
        Ok(())
    }
}

fn decision_values(fit: &Fit, row: &[f64]) -> Vec<f64> {
    let kernel_values: Vec<f64> = fit.support_vectors().iter().map(|&i| row[i]).collect();
    let mut values = vec![0.0; fit.rule().outputs()];
    fit.expansion().evaluate(&kernel_values, &mut values).unwrap();
    values
}

#[test]
fn each_output_is_a_two_class_fit() {
    for classes in [2, 3, 5] {
        let (matrix, labels) = clusters(150, classes);
        let own: Vec<f64> = (0..150).map(|i| f64::from(i % 7) / 2.0).collect();
        let by_class = &[1.0, 3.0, 0.5, 2.0, 1.0][..classes];
        let pairs = (0..classes).flat_map(|a| (a + 1..classes).map(move |b| (Some(a), b)));
        let rests = (usize::from(classes == 2)..classes).map(|class| (None, class));

        for (strategy, sides) in
            STRATEGIES.into_iter().zip([pairs.collect::<Vec<_>>(), rests.collect()])
        {
            let separate = |&(negative, positive): &(Option<usize>, usize)| {
                let takes_part = |label| label == positive || negative.is_none_or(|it| it == label);
                let weight = |(&label, own): (&usize, _)| {
                    f64::from(takes_part(label)) * own * by_class[label]
                };
                let weights: Vec<f64> =
                    labels.iter().zip(own.iter().copied()).map(weight).collect();
                let signs: Vec<bool> = labels.iter().map(|&label| label == positive).collect();
                Svc::new().c(2.0).sample_weights(&weights).fit(&matrix, &signs).unwrap()
            };
            let expected: Vec<_> = sides.iter().map(separate).collect();
            let objective: f64 = expected.iter().map(|solution| solution.objective()).sum();

            for engine in [Engine::Smo, Engine::MatrixFree] {
                let settings =
                    Multiclass::new(strategy).c(2.0).solver(Solver::new().engine(engine));
                let settings = settings.class_weights(by_class).sample_weights(&own);
                let fit = settings.fit(&Computed::new(matrix.clone()), &labels, classes).unwrap();
                assert!(fit.converged() && (fit.objective() / objective - 1.0).abs() < 1e-5);
                assert!(
                    fit.support_vectors().is_sorted()
                        && fit.support_vectors().iter().all(|&i| own[i] > 0.0)
                );
                for row in matrix.entries().chunks(150) {
                    let values = decision_values(&fit, row);
                    assert_eq!(values.len(), expected.len());
                    for (value, solution) in values.iter().zip(&expected) {
                        let sum: f64 =
                            solution.support_vectors().map(|(i, beta)| beta * row[i]).sum();
                        assert!((value - sum - solution.bias()).abs() < 1e-2);
                    }
                }
            }
        }
    }
}

#[test]
fn slacks_follow_from_the_decision_values() {
    let (matrix, labels) = clusters(90, 6);
    for strategy in STRATEGIES {
        let fit = Multiclass::new(strategy).fit(&matrix, &labels, 6).unwrap();
        let mut slacks = fit.slacks().iter();
        for (k, output) in fit.expansion().outputs().enumerate() {
            for i in output.indices.iter().map(|&place| fit.support_vectors()[place]) {
                let y = if labels[i] == fit.rule().sides(k).1 { 1.0 } else { -1.0 };
                let value = decision_values(&fit, &matrix.entries()[90 * i..])[k];
                assert!((slacks.next().unwrap() - (1.0 - y * value).max(0.0)).abs() < 1e-9);
            }
        }
        assert!(slacks.next().is_none() && fit.slacks().iter().any(|&slack| slack > 1.0));
    }
}

#[test]
fn memory_and_threads_do_not_change_the_fit() {
    let (matrix, labels) = clusters(300, 12);
    let gram = Computed::new(matrix);
    for strategy in STRATEGIES {
        let fit = |threads, engine, bytes| {
            let settings =
                Multiclass::new(strategy).solver(Solver::new().engine(engine).cache_size(bytes));
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| settings.fit(&gram, &labels, 12)).unwrap().into_expansion()
        };
        let expected = fit(1, Engine::Smo, 1 << 30);
        for bytes in [2400, 20_000, 350_000, 1 << 30] {
            assert_eq!(fit(3, Engine::Smo, bytes), expected);
        }
        assert_eq!(fit(3, Engine::MatrixFree, 400_000), fit(1, Engine::MatrixFree, 400_000));
    }
}

#[test]
fn subproblems_compute_each_row_once() {
    let (matrix, labels) = clusters(300, 30);
    for strategy in STRATEGIES {
        let gram = Computed::new(matrix.clone());
        Multiclass::new(strategy).fit(&gram, &labels, 30).unwrap();
        assert_eq!(gram.rows.into_inner(), 300);
    }
}

#[test]
fn pairs_under_matrix_free_are_restricted() {
    let (matrix, labels) = clusters(80, 4);
    let (gram, solver) = (Computed::new(matrix), Solver::new().engine(Engine::MatrixFree));
    Multiclass::new(Strategy::OneVsOne).solver(solver).fit(&gram, &labels, 4).unwrap();
    assert_eq!((gram.restrictions.into_inner(), gram.rows.into_inner()), (6, 0));
}

#[test]
fn there_is_one_note_and_one_warning() {
    let (matrix, labels) = clusters(100, 5);
    let heard = Mutex::new(Vec::new());
    let monitor = |event: &Event<'_>| {
        match event {
            Event::Note(note) => heard.lock().unwrap().push(note.to_string()),
            Event::Warning(warning) => heard.lock().unwrap().push(warning.to_string()),
            _ => {}
        }
        ControlFlow::Continue(())
    };
    let settings = Multiclass::new(Strategy::OneVsOne).solver(Solver::new().max_iterations(2));
    assert!(!settings.monitor(&monitor).fit(&matrix, &labels, 5).unwrap().converged());
    let [note, warning] = heard.into_inner().unwrap().try_into().unwrap();
    assert!(note.contains("10 subproblems by smo: 20 iterations"), "{note}");
    assert!(warning.contains("in 10 of 10 subproblems"), "{warning}");
}

#[test]
fn bad_classes_are_refused() {
    let (matrix, labels) = clusters(6, 3);
    let settings = Multiclass::new(Strategy::OneVsRest);
    let empty = |settings: Multiclass, classes| match settings.fit(&matrix, &labels, classes) {
        Err(Error::EmptyClass { class, .. }) => class,
        other => panic!("{other:?}"),
    };
    assert_eq!(empty(settings.sample_weights(&[1.0, 0.0, 1.0, 1.0, 0.0, 1.0]), 3), 1);
    assert_eq!(empty(settings.class_weights(&[1.0, 1.0, 0.0]), 3), 2);
    assert_eq!(empty(settings, 1000), 3);
    for (result, cause) in [
        (settings.fit(&matrix, &labels, 2), "index 2 has class 2"),
        (settings.fit(&matrix, &labels, usize::MAX), "number of classes must be at most"),
        (settings.fit(&matrix, &[0; 6], 1), "at least 2"),
        (settings.fit(&matrix, &labels[1..], 3), "labels has 5 entries"),
        (settings.c(0.0).fit(&matrix, &labels, 3), "C must be positive"),
        (settings.class_weights(&[1.0, -1.0, 1.0]).fit(&matrix, &labels, 3), "class weight"),
        (settings.sample_weights(&[f64::NAN; 6]).fit(&matrix, &labels, 3), "weight NaN"),
        (Multiclass::new(Strategy::OneVsOne).fit(&matrix, &labels, 5001), "use one-vs-rest"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_rule_scores_classes_and_breaks_ties_by_order() {
    let decide = |strategy, classes, values: &[f64]| {
        let mut scores = vec![f64::NAN; classes];
        let decision = Rule::new(strategy, classes).unwrap().decide(values, &mut scores).unwrap();
        assert_eq!(decision.score, scores[decision.best]);
        (scores, decision.best, decision.runner_up, decision.margin)
    };
    for strategy in STRATEGIES {
        assert_eq!(decide(strategy, 2, &[0.5]), (vec![-0.5, 0.5], 1, 0, 1.0));
        assert_eq!(decide(strategy, 2, &[0.0]), (vec![0.0, 0.0], 0, 1, 0.0));
    }
    let values = [-1.0, 0.25, -0.5, 0.75];
    assert_eq!(decide(Strategy::OneVsRest, 4, &values), (values.to_vec(), 3, 1, 0.5));
    // 2 beats everyone, 0 beats 1 and 3, and 3 beats 1.
    let values = [-1.0, 1.0, -1.0, 1.0, 1.0, -1.0];
    assert_eq!(decide(Strategy::OneVsOne, 4, &values), (vec![2.0, 0.0, 3.0, 1.0], 2, 0, 1.0));
    // A cycle: however clear the wins, each class has one vote.
    assert_eq!(decide(Strategy::OneVsOne, 3, &[9.0, -0.1, 0.1]), (vec![1.0; 3], 0, 1, 0.0));
    assert!(Rule::new(Strategy::OneVsOne, 4).unwrap().decide(&[0.0; 4], &mut [0.0; 4]).is_err());
}

#[test]
fn each_label_is_a_two_class_fit_or_a_constant() {
    let (matrix, classes) = clusters(120, 4);
    let own: Vec<f64> = (0..120).map(|i| f64::from(i % 5) / 2.0).collect();
    // Labels 0 and 1 overlap, every sample has 2, and none has 3.
    let sets_of_class = [vec![2, 0], vec![0, 1, 2, 0], vec![1, 2], vec![2]];
    for labels in 1..=4 {
        let set = |&class: &usize| sets_of_class[class].iter().copied().filter(|&it| it < labels);
        let sets: Vec<Vec<usize>> = classes.iter().map(|class| set(class).collect()).collect();
        let by_label = &[3.0, 0.5, 2.0, 2.0][..labels];
        for engine in [Engine::Smo, Engine::MatrixFree] {
            let settings =
                Multiclass::new(Strategy::MultiLabel).solver(Solver::new().engine(engine));
            let settings = settings.class_weights(by_label).sample_weights(&own);
            let fit = settings
                .fit_targets(
                    &Computed::new(matrix.clone()),
                    &Targets::label_sets(&sets, labels).unwrap(),
                )
                .unwrap();
            assert!(fit.converged() && fit.rule().is_multi_label());
            let name = fit.rule().strategy().to_string();
            assert_eq!(Rule::new(name.parse().unwrap(), labels).unwrap(), fit.rule());

            for (label, &weight) in by_label.iter().enumerate() {
                let signs: Vec<bool> = sets.iter().map(|set| set.contains(&label)).collect();
                let svc = Svc::new().class_weights([1.0, weight]).sample_weights(&own);
                let separate = svc.fit(&matrix, &signs);
                for (i, row) in matrix.entries().chunks(120).enumerate() {
                    let (values, mut scores) = (decision_values(&fit, row), vec![0.0; labels]);
                    fit.rule().decide(&values, &mut scores).unwrap();
                    let y = if signs[i] { 1.0 } else { -1.0 };
                    let expected =
                        separate.as_ref().map_or(y, |it| it.gradient()[i] + y + it.bias());
                    assert!((scores[label] - expected).abs() < 1e-2);
                }
                assert_eq!(separate.is_ok(), label < 2);
            }
        }
    }
    assert!(Targets::label_sets([[0, 2]], 2).unwrap_err().to_string().contains("has class 2"));
    let sets = Targets::label_sets([[0, 1]], 2).unwrap();
    let refusal = Multiclass::new(Strategy::OneVsRest).subproblems(&sets).unwrap_err();
    assert!(refusal.to_string().contains("must be multi-label"));
}

#[test]
fn held_out_values_are_those_of_a_fit_without_the_samples() {
    let (matrix, labels) = clusters(60, 4);
    let held_out = [41, 2, 7, 20];
    let weights: Vec<f64> = (0..60).map(|i| f64::from(!held_out.contains(&i))).collect();
    for strategy in [Strategy::OneVsOne, Strategy::OneVsRest, Strategy::MultiLabel] {
        let settings = Multiclass::new(strategy);
        let fit = settings.c(3.0).sample_weights(&weights).fit(&matrix, &labels, 4).unwrap();
        let fold = settings
            .subproblems(&Targets::classes(&labels, 4).unwrap())
            .unwrap()
            .hold_out(&held_out)
            .unwrap()
            .formulation(mercer_solver::Formulation::svc(3.0));
        for output in 0..fold.rule().outputs() {
            let solution = Solver::new().solve(&matrix, &fold.problem(output).unwrap(), &Silent);
            let values = fold.held_out_values(output, &solution.unwrap());
            assert_eq!(values.len(), held_out.len());
            for (value, i) in values.iter().zip(held_out) {
                let expected = decision_values(&fit, &matrix.entries()[60 * i..])[output];
                assert!((value - expected).abs() < 1e-2);
            }
        }
        assert!(fold.hold_out(&[60]).is_err());
    }
}
