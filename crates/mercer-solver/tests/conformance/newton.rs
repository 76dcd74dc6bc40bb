//! The Newton steps of `matrix-free`, on features and on samples.

use mercer_gram::{Cost, FeatureRows, Gram, Operator, Precision, Result};
use mercer_solver::{Engine, Solution, Solver};

use crate::fixtures::*;
use crate::vectors::Vectors;

/// Vectors that show their columns, or else hide that they have features at all.
struct Stored {
    vectors: Vectors,
    rows: Option<Vec<(Vec<u32>, Vec<f64>)>>,
}

impl Stored {
    fn sparse(vectors: Vectors) -> Self {
        let split = |row: &Vec<(usize, f64)>| row.iter().map(|&(k, x)| (k as u32, x)).unzip();
        Self { rows: Some(vectors.rows.iter().map(split).collect()), vectors }
    }
}

impl Gram for Stored {
    fn size(&self) -> usize {
        self.vectors.size()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        self.vectors.block(rows, cols, out)
    }

    fn operator(&self, precision: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        self.vectors.operator(precision)
    }

    fn feature_rows(&self) -> Option<Box<dyn FeatureRows + '_>> {
        self.rows.as_ref().map(|_| Box::new(self) as _)
    }

    fn cost(&self) -> Cost {
        self.vectors.cost()
    }
}

impl FeatureRows for Stored {
    fn dimension(&self) -> usize {
        self.vectors.dimension
    }

    fn dot(&self, i: usize, w: &[f64]) -> f64 {
        self.vectors.dot(i, w)
    }

    fn add_to(&self, i: usize, factor: f64, w: &mut [f64]) {
        self.vectors.add_to(i, factor, w);
    }

    fn sparse_row(&self, i: usize) -> Option<(&[u32], &[f64])> {
        self.rows.as_ref().map(|rows| (&rows[i].0[..], &rows[i].1[..]))
    }
}

/// The points, times `scale`, and about a third of further features of noise.
fn with_noise(x: &[Point], dimension: usize, scale: f64) -> Vectors {
    let mut rng = fastrand::Rng::with_seed(1);
    let row = |x: &Point| {
        let noise = (4..dimension).map(|k| (k, 3.0 * rng.f64() - 0.5)).filter(|own| own.1 < 0.5);
        x.iter().copied().enumerate().chain(noise).map(|(k, value)| (k, scale * value)).collect()
    };
    Vectors { dimension, rows: x.iter().map(row).collect() }
}

/// Solves and checks, and says whether Newton's steps were taken.
fn solve(spec: &Spec, solver: Solver, gram: &dyn Gram) -> (Solution, bool) {
    let log = Log::default();
    let solution = solver.engine(Engine::MatrixFree).solve(gram, &spec.problem(), &log).unwrap();
    spec.check(&mut *gram.operator(Precision::Double).unwrap().unwrap(), gram.size(), &solution);
    (solution, only(&log.notes).contains("Newton steps"))
}

#[test]
fn few_features_take_few_products_in_every_shape_and_at_any_c() {
    let (x, labels) = points(300, 1);
    let (dense, sparse) = (with_noise(&x, 40, 1.0), Stored::sparse(with_noise(&x, 40, 1.0)));
    let apart = Vec::from_iter(x.iter().map(|x| x[0] > x[1]));
    let extremes = [
        ("tiny C", Spec::svc(&labels, 1e-7)),
        ("huge C", Spec::svc(&labels, 1e6)),
        ("hard margin", Spec::svc(&apart, 1e8)),
    ];
    for (name, spec) in Spec::shapes(&x, &labels).into_iter().chain(extremes) {
        let solver = Solver::new().tolerance(1e-5).max_iterations(150);
        let [one, other] = [&dense as &dyn Gram, &sparse].map(|gram| solve(&spec, solver, gram));
        assert!(one.1 && other.1, "{name}");
        assert_close(one.0.objective(), other.0.objective());
    }
}

#[test]
fn a_singular_matrix_with_no_features_turns_to_newton_steps() {
    let (x, labels) = points(300, 2);
    let [known, vectors] = [(); 2].map(|()| with_noise(&x, 60, 20.0));
    let hidden = Stored { vectors, rows: None };
    for (name, spec) in Spec::shapes(&x, &labels).into_iter().take(4) {
        // The metric cannot hold the rank, and the equations can be factored only near the end.
        let (solution, by_newton) = solve(&spec, Solver::new().cache_size(42_000), &hidden);
        assert!(by_newton, "{name}");
        assert_close(solution.objective(), solve(&spec, Solver::new(), &known).0.objective());
    }
}
