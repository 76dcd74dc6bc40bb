//! Data, Gram matrices and problems, with an independent check of a solution.

use std::ops::ControlFlow;
use std::sync::{Mutex, OnceLock};

use mercer_gram::{
    Cost, Event, FeatureRows, Gram, Matrix, Monitor, Operator, Precision, Result, Silent, Warning,
    check_product,
};
use mercer_solver::{Engine, Problem, Solution, Solver};

use crate::vectors::Vectors;

pub const ENGINES: [Engine; 4] =
    [Engine::Smo, Engine::Block, Engine::MatrixFree, Engine::Coordinate];
pub const TOLERANCE: f64 = 1e-3;

pub type Point = [f64; 4];

/// Points in a cube, with a curved boundary and some wrong labels.
pub fn points(n: usize, seed: u64) -> (Vec<Point>, Vec<bool>) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut sample = |_| {
        let x: Point = std::array::from_fn(|_| 2.0 * rng.f64() - 1.0);
        (x, x[0] + x[1] * x[1] + 0.6 * rng.f64() > 0.7)
    };
    (0..n).map(&mut sample).unzip()
}

pub fn dot(x: &Point, y: &Point) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

pub fn rbf(x: &Point, y: &Point) -> f64 {
    (-x.iter().zip(y).map(|(x, y)| (x - y).powi(2)).sum::<f64>()).exp()
}

/// A matrix that acts as a kernel does: it is not read in place, and its operator rounds.
pub struct Computed {
    pub entries: Vec<f64>,
    pub size: usize,
    pub cost: Cost,
    factor: OnceLock<Vectors>,
}

impl Computed {
    pub fn new<T>(samples: &[T], kernel: impl Fn(&T, &T) -> f64) -> Self {
        let entries = samples.iter().flat_map(|x| samples.iter().map(|y| kernel(x, y))).collect();
        let cost = Cost::per_entry(1e-6).with_product(1e-6);
        Self { entries, size: samples.len(), cost, factor: OnceLock::new() }
    }

    pub fn with_features(self, features: Vectors) -> Self {
        Self { factor: features.into(), ..self }
    }

    pub fn matrix(&self) -> Matrix<'_> {
        Matrix::new(self.size, &self.entries).unwrap()
    }
}

impl Gram for Computed {
    fn size(&self) -> usize {
        self.size
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        let entries =
            rows.iter().flat_map(|i| cols.iter().map(move |j| self.entries[i * self.size + j]));
        out.iter_mut().zip(entries).for_each(|(out, entry)| *out = entry);
        Ok(())
    }

    fn operator(&self, precision: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        Ok(self.cost.product.map(|_| Box::new(Dense(self, precision)) as _))
    }

    fn feature_rows(&self) -> Option<Box<dyn FeatureRows + '_>> {
        Some(Box::new(self.factor.get_or_init(|| Vectors::factor(&self.entries, self.size))))
    }

    fn cost(&self) -> Cost {
        self.cost
    }
}

pub struct Dense<'a>(pub &'a Computed, pub Precision);

impl Operator for Dense<'_> {
    fn apply(&mut self, v: &[f64], out: &mut [f64]) -> Result<()> {
        let round = |k: f64| if self.1 == Precision::Single { f64::from(k as f32) } else { k };
        for (v, out) in check_product(self.0.size, v, out)? {
            for (out, row) in out.iter_mut().zip(self.0.entries.chunks(v.len())) {
                *out = row.iter().zip(v).map(|(&k, v)| round(k) * v).sum();
            }
        }
        Ok(())
    }
}

/// The linear kernel, whose product is fast at any size.
pub struct Linear<'a>(pub &'a [Point]);

impl Gram for Linear<'_> {
    fn size(&self) -> usize {
        self.0.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        let entries =
            rows.iter().flat_map(|&i| cols.iter().map(move |&j| dot(&self.0[i], &self.0[j])));
        out.iter_mut().zip(entries).for_each(|(out, entry)| *out = entry);
        Ok(())
    }

    fn operator(&self, _: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        Ok(Some(Box::new(Linear(self.0))))
    }

    fn feature_rows(&self) -> Option<Box<dyn FeatureRows + '_>> {
        let rows = self.0.iter().map(|x| x.iter().copied().enumerate().collect()).collect();
        Some(Box::new(Vectors { dimension: 4, rows }))
    }

    fn cost(&self) -> Cost {
        Cost::per_entry(2e-9).with_product(4e-9 * self.0.len() as f64)
    }
}

impl Operator for Linear<'_> {
    fn apply(&mut self, v: &[f64], out: &mut [f64]) -> Result<()> {
        let w = std::array::from_fn(|k| self.0.iter().zip(v).map(|(x, v)| x[k] * v).sum());
        out.iter_mut().zip(self.0).for_each(|(out, x)| *out = dot(x, &w));
        Ok(())
    }
}

/// A problem whose parts the tests can read.
#[derive(Clone)]
pub struct Spec {
    pub p: Vec<f64>,
    pub lo: Vec<f64>,
    pub hi: Vec<f64>,
    pub rows: Vec<usize>,
    pub second: Vec<bool>,
    pub totals: Vec<f64>,
}

impl Spec {
    pub fn svc(labels: &[bool], c: f64) -> Self {
        let by_label =
            |no: f64, yes: f64| labels.iter().map(|&y| if y { yes } else { no }).collect();
        Self {
            p: by_label(1.0, -1.0),
            lo: by_label(-c, 0.0),
            hi: by_label(0.0, c),
            rows: (0..labels.len()).collect(),
            second: vec![false; labels.len()],
            totals: vec![0.0],
        }
    }

    /// One problem of each shape that a formulation can have.
    pub fn shapes(x: &[Point], labels: &[bool]) -> [(&'static str, Self); 7] {
        let (n, svc) = (x.len(), Self::svc(labels, 1.0));
        let (zeros, mass) = (vec![0.0; n], 0.2 * n as f64);
        let regression = Self {
            p: [0.1, -0.1]
                .iter()
                .flat_map(|tube| x.iter().map(move |x| tube - (3.0 * x[0]).sin() - x[1]))
                .collect(),
            rows: (0..n).chain(0..n).collect(),
            ..Self::svc(&[vec![true; n], vec![false; n]].concat(), 2.0)
        };
        let nu = Self {
            p: zeros.clone(),
            second: labels.to_vec(),
            totals: vec![-mass, mass],
            ..svc.clone()
        };
        let one_class = Self { p: zeros, totals: vec![mass], ..Self::svc(&vec![true; n], 1.0) };
        let rows: Vec<usize> = (0..n).rev().step_by(3).collect();
        let subset = Self::svc(&rows.iter().map(|&i| labels[i]).collect::<Vec<_>>(), 1.0);
        [
            ("C = 1", svc.clone()),
            ("C = 100", Self::svc(labels, 100.0)),
            ("no bias", Self { totals: Vec::new(), ..svc }),
            ("regression", regression),
            ("nu", nu),
            ("one class", one_class),
            ("subset", Self { rows, ..subset }),
        ]
    }

    pub fn problem(&self) -> Problem {
        let problem = Problem::new(self.p.clone(), self.lo.clone(), self.hi.clone()).unwrap();
        let problem = match self.totals[..] {
            [] => Ok(problem),
            [total] => problem.with_sum(total),
            _ => problem.with_two_sums(self.second.clone(), [self.totals[0], self.totals[1]]),
        };
        problem.unwrap().with_rows(self.rows.clone()).unwrap()
    }

    /// Solves, and checks the solution.
    pub fn solve(&self, solver: Solver, gram: &Computed) -> Solution {
        let solution = solver.solve(gram, &self.problem(), &Silent).unwrap();
        self.check(&mut Dense(gram, Precision::Double), gram.size, &solution);
        solution
    }

    /// Asserts that a solution is feasible, and optimal with the multipliers that it gives.
    pub fn check(&self, exact: &mut dyn Operator, size: usize, solution: &Solution) {
        assert!(solution.converged(), "violation {}", solution.violation());
        let (beta, all) = (solution.coefficients(), 0..self.p.len());
        let (mut v, mut product) = (vec![0.0; size], vec![0.0; size]);
        all.clone().for_each(|i| v[self.rows[i]] += beta[i]);
        exact.apply(&v, &mut product).unwrap();

        let mut objective = 0.0;
        for i in all.clone() {
            assert!((self.lo[i]..=self.hi[i]).contains(&beta[i]));
            let gradient = product[self.rows[i]] + self.p[i];
            assert!((gradient - solution.gradient()[i]).abs() < 10.0 * TOLERANCE);
            let slope =
                gradient + solution.multipliers().get(usize::from(self.second[i])).unwrap_or(&0.0);
            assert!(beta[i] == self.hi[i] || slope > -5.0 * TOLERANCE, "{i} should rise: {slope}");
            assert!(beta[i] == self.lo[i] || slope < 5.0 * TOLERANCE, "{i} should fall: {slope}");
            objective += beta[i] * (gradient + self.p[i]) / 2.0;
        }
        assert_close(objective, solution.objective());
        assert_eq!(solution.multipliers().len(), self.totals.len());
        for (group, total) in self.totals.iter().enumerate() {
            let members = all.clone().filter(|&i| usize::from(self.second[i]) == group);
            let size: f64 = members.clone().map(|i| beta[i].abs()).sum();
            assert!((members.map(|i| beta[i]).sum::<f64>() - total).abs() <= 1e-9 * size);
        }
    }
}

#[track_caller]
pub fn assert_close(a: f64, b: f64) {
    assert!((a - b).abs() <= 1e-5 * a.abs().max(1.0), "{a} is not {b}");
}

/// A monitor that keeps what it hears.
#[derive(Default)]
pub struct Log {
    pub fractions: Mutex<Vec<f64>>,
    pub notes: Mutex<Vec<String>>,
    pub warnings: Mutex<Vec<Warning>>,
}

impl Monitor for Log {
    fn event(&self, event: &Event<'_>) -> ControlFlow<()> {
        match *event {
            Event::Progress(progress) => self.fractions.lock().unwrap().push(progress.fraction),
            Event::Note(note) => self.notes.lock().unwrap().push(note.into()),
            Event::Warning(warning) => self.warnings.lock().unwrap().push(warning.clone()),
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

/// The only entry of a log's list.
#[track_caller]
pub fn only<T: Clone + std::fmt::Debug>(list: &Mutex<Vec<T>>) -> T {
    let list = list.lock().unwrap();
    assert_eq!(list.len(), 1, "{list:?}");
    list[0].clone()
}
