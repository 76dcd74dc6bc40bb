//! Points in the plane, their kernels, and a monitor that listens.

use std::ops::ControlFlow;
use std::sync::Mutex;

use mercer_gram::{
    Cost, Error, Event, Gram, Matrix, Monitor, Operator, Precision, Result, Warning,
};
use mercer_select::{Candidate, GramSource};

pub type Points = Vec<[f64; 2]>;

/// Overlapping clouds on a circle, of which the first is twice the size of the others.
pub fn clouds(records: usize, classes: usize) -> (Points, Vec<usize>) {
    let mut rng = fastrand::Rng::with_seed(7);
    let record = |i: usize| {
        let class = i % (classes + 1) % classes;
        let (sin, cos) = (std::f64::consts::TAU * class as f64 / classes as f64).sin_cos();
        ([cos, sin].map(|centre| centre + 1.5 * (rng.f64() - rng.f64())), class)
    };
    (0..records).map(record).unzip()
}

pub fn matrix(x: &[[f64; 2]], kernel: impl Fn([f64; 2], [f64; 2]) -> f64) -> Matrix<'static> {
    let entries = x.iter().flat_map(|&a| x.iter().map(move |&b| (a, b)));
    Matrix::new(x.len(), entries.map(|(a, b)| kernel(a, b)).collect::<Vec<_>>()).unwrap()
}

pub fn rbf(x: &[[f64; 2]], gamma: f64) -> Matrix<'static> {
    matrix(x, |a, b| (-gamma * ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2))).exp())
}

pub fn dot(a: [f64; 2], b: [f64; 2]) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

/// Entries that are not read in place, perhaps with an operator.
#[derive(Clone, Copy)]
pub struct Computed<'a>(pub &'a [f64], pub bool);

impl Gram for Computed<'_> {
    fn size(&self) -> usize {
        self.0.len().isqrt()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        let n = self.size();
        let entries = rows.iter().flat_map(|i| cols.iter().map(move |j| self.0[i * n + j]));
        out.iter_mut().zip(entries).for_each(|(out, entry)| *out = entry);
        Ok(())
    }

    fn operator(&self, _: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        Ok(self.1.then(|| Box::new(*self) as _))
    }

    fn cost(&self) -> Cost {
        if self.1 { Cost::per_entry(1.0).with_product(1e-9) } else { Cost::per_entry(1e-7) }
    }
}

impl Operator for Computed<'_> {
    fn apply(&mut self, v: &[f64], out: &mut [f64]) -> Result<()> {
        for (out, row) in out.iter_mut().zip(self.0.chunks(v.len())) {
            *out = row.iter().zip(v).map(|(k, v)| k * v).sum();
        }
        Ok(())
    }
}

/// RBF kernels. If it is `fitted`, `gamma` is over the mean square of the training records.
pub struct Source<'a> {
    pub x: &'a [[f64; 2]],
    pub fitted: bool,
    /// The training records and the number of candidates of each visit.
    pub visits: Mutex<Vec<(Vec<usize>, usize)>>,
}

impl<'a> Source<'a> {
    pub fn new(x: &'a [[f64; 2]], fitted: bool) -> Self {
        Self { x, fitted, visits: Mutex::default() }
    }

    pub fn gram(&self, train: &[usize], gamma: f64) -> Matrix<'static> {
        let square =
            train.iter().map(|&i| dot(self.x[i], self.x[i])).sum::<f64>() / train.len() as f64;
        rbf(self.x, if self.fitted { gamma / square } else { gamma })
    }
}

impl GramSource for Source<'_> {
    fn visit(
        &self,
        train: &[usize],
        candidates: &[&Candidate],
        lend: &mut dyn FnMut(usize, &dyn Gram) -> Result<()>,
    ) -> Result<()> {
        self.visits.lock().unwrap().push((train.to_vec(), candidates.len()));
        for (place, candidate) in candidates.iter().enumerate() {
            let gamma = candidate.get("gamma").and_then(|gamma| gamma.number()).unwrap_or(1.0);
            if gamma < 0.0 {
                return Err(Error::parameter("gamma", "must be above zero"));
            }
            lend(place, &self.gram(train, gamma))?;
        }
        Ok(())
    }

    fn is_fitted(&self, _: &Candidate) -> bool {
        self.fitted
    }
}

#[derive(Default)]
pub struct Listener(Mutex<Vec<Warning>>);

impl Listener {
    pub fn take(&self) -> Vec<Warning> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl Monitor for Listener {
    fn event(&self, event: &Event<'_>) -> ControlFlow<()> {
        if let Event::Warning(warning) = event {
            self.0.lock().unwrap().push((*warning).clone());
        }
        ControlFlow::Continue(())
    }
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, impl std::error::Error>, words: &str) {
    let message = result.err().expect("it must be refused").to_string();
    assert!(message.contains(words), "`{message}` lacks `{words}`");
}
