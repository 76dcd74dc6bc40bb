//! Explicit feature vectors, and when `auto` uses them.

use mercer_gram::{Cost, FeatureRows, Gram, Operator, Precision, Result, Silent, Subset};
use mercer_solver::{Engine, Solver, Svc};

use crate::fixtures::*;

/// Sparse vectors under the linear kernel.
pub struct Vectors {
    pub dimension: usize,
    pub rows: Vec<Vec<(usize, f64)>>,
}

impl Vectors {
    /// Vectors with these dot products, by Cholesky's method with pivoting. Zeros make them too
    /// wide for the matrix-free metric to start from, so that it has to learn.
    pub fn factor(entries: &[f64], n: usize) -> Self {
        let mut rows: Vec<Vec<f64>> = vec![Vec::new(); n];
        let mut left: Vec<f64> = (0..n).map(|i| entries[i * n + i]).collect();
        let least = 1e-14 * left.iter().copied().fold(0.0, f64::max);
        for _ in 0..n {
            let pivot = (0..n).max_by(|&i, &j| left[i].total_cmp(&left[j])).unwrap();
            if left[pivot] <= least {
                break;
            }
            let (along, length) = (rows[pivot].clone(), left[pivot].sqrt());
            for (i, row) in rows.iter_mut().enumerate() {
                let known: f64 = row.iter().zip(&along).map(|(a, b)| a * b).sum();
                let value = (entries[pivot * n + i] - known) / length;
                left[i] -= value * value;
                row.push(value);
            }
        }
        let rows = rows.into_iter().map(|row| row.into_iter().enumerate().collect()).collect();
        Self { dimension: n.max(512), rows }
    }

    /// Twenty words each, of which the first few tend to tell the label.
    fn documents(n: usize, seed: u64) -> (Self, Vec<bool>) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut document = |_| {
            let label = rng.f64() < 0.1;
            let word = |k: usize| {
                let topical = k < 4 && label == (rng.f64() < 0.9);
                (100 * k + if topical { rng.usize(..5) } else { rng.usize(..100) }, 0.4 * rng.f64())
            };
            ((0..20).map(word).collect(), label)
        };
        let (rows, labels) = (0..n).map(&mut document).unzip();
        (Self { dimension: 2000, rows }, labels)
    }
}

impl FeatureRows for Vectors {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn dot(&self, i: usize, w: &[f64]) -> f64 {
        self.rows[i].iter().map(|&(k, value)| w[k] * value).sum()
    }

    fn add_to(&self, i: usize, factor: f64, w: &mut [f64]) {
        self.rows[i].iter().for_each(|&(k, value)| w[k] += factor * value);
    }
}

impl Gram for Vectors {
    fn size(&self) -> usize {
        self.rows.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        for (&i, out) in rows.iter().zip(out.chunks_mut(cols.len().max(1))) {
            let mut w = vec![0.0; self.dimension];
            self.add_to(i, 1.0, &mut w);
            out.iter_mut().zip(cols).for_each(|(out, &j)| *out = self.dot(j, &w));
        }
        Ok(())
    }

    fn operator(&self, _: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        Ok(Some(Box::new(self)))
    }

    fn feature_rows(&self) -> Option<Box<dyn FeatureRows + '_>> {
        Some(Box::new(self))
    }

    fn cost(&self) -> Cost {
        Cost::per_entry(2e-8).with_product(4e-8 * self.size() as f64)
    }
}

impl Operator for &Vectors {
    fn apply(&mut self, v: &[f64], out: &mut [f64]) -> Result<()> {
        let mut w = vec![0.0; self.dimension];
        v.iter().enumerate().for_each(|(i, &v)| self.add_to(i, v, &mut w));
        out.iter_mut().enumerate().for_each(|(i, out)| *out = self.dot(i, &w));
        Ok(())
    }
}

#[test]
fn auto_solves_text_by_coordinate_at_any_c() {
    let (x, labels) = Vectors::documents(1500, 1);
    for c in [1e-7, 1e-3, 0.1, 1.0, 10.0] {
        let spec = Spec::svc(&labels, c);
        let solve = |solver: Solver| {
            let solution = solver.solve(&x, &spec.problem(), &Silent).unwrap();
            spec.check(&mut &x, x.size(), &solution);
            solution
        };
        assert_eq!(solve(Solver::new()).engine(), Engine::Coordinate, "C = {c}");
        let [auto, smo] = [Engine::Auto, Engine::Smo]
            .map(|engine| solve(Solver::new().engine(engine).tolerance(1e-5)).objective());
        assert_close(auto, smo);
    }
}

#[test]
fn a_subset_has_the_features_of_its_samples() {
    let (x, labels) = Vectors::documents(600, 2);
    let keep: Vec<usize> = (0..600).rev().step_by(2).collect();
    let labels: Vec<bool> = keep.iter().map(|&i| labels[i]).collect();
    let subset = Subset::new(&x, keep).unwrap();
    let [coordinate, smo] = [Engine::Coordinate, Engine::Smo]
        .map(|engine| Svc::new().solver(Solver::new().engine(engine)).fit(&subset, &labels));
    assert_close(coordinate.unwrap().objective(), smo.unwrap().objective());
}

#[test]
fn a_slow_coordinate_hands_over_or_warns() {
    let (mut x, labels) = Vectors::documents(1500, 3);
    for (i, row) in x.rows.iter_mut().enumerate() {
        row[19] = (1999, 100.0 * (i as f64).sin());
    }
    let log = Log::default();
    let solution = Svc::new().monitor(&log).fit(&x, &labels).unwrap();
    Spec::svc(&labels, 1.0).check(&mut &x, x.size(), &solution);
    assert_eq!(solution.engine(), Engine::MatrixFree);
    let note = only(&log.notes);
    assert!(note.contains("by coordinate") && note.contains("over to matrix-free"), "{note}");

    let (log, solver) = (Log::default(), Solver::new().engine(Engine::Coordinate));
    let svc = Svc::new().solver(solver.max_iterations(10_000)).monitor(&log);
    let solution = svc.fit(&x, &labels).unwrap();
    assert!(!solution.converged() && solution.coefficients().iter().sum::<f64>().abs() < 1e-9);
    assert!(only(&log.warnings).message.contains("limit of steps"));
}

#[test]
fn coordinate_needs_features() {
    let gram = Computed::new(&[1.0, 2.0], |x: &f64, y| x * y);
    let svc = Svc::new().solver(Solver::new().engine(Engine::Coordinate));
    let error = svc.fit(&gram.matrix(), &[false, true]).unwrap_err();
    assert!(error.to_string().contains("explicit feature vectors"), "{error}");
}
