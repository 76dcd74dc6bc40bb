//! `matrix-free` on a matrix that it can cut down to the variables that still move.

use std::sync::Mutex;

use mercer_gram::{Cost, Gram, Operator, Precision, Result, Silent};
use mercer_solver::{Engine, Solver};

use crate::fixtures::*;

/// Says that its products are slow and that cutting it down is free. It notes each cut's depth.
struct Cuttable<'a> {
    gram: Computed,
    depth: usize,
    cuts: &'a Mutex<Vec<usize>>,
}

impl Gram for Cuttable<'_> {
    fn size(&self) -> usize {
        self.gram.size
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        self.gram.block(rows, cols, out)
    }

    fn operator(&self, precision: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        self.gram.operator(precision)
    }

    fn restrict(&self, keep: &[usize]) -> Result<Option<Box<dyn Gram + '_>>> {
        self.cuts.lock().unwrap().push(self.depth);
        let gram = Computed::new(keep, |i, j| self.gram.entries[i * self.size() + j]);
        Ok(Some(Box::new(Self { gram, depth: self.depth + 1, ..*self })))
    }

    fn cost(&self) -> Cost {
        Cost::per_entry(1.0).with_product(1.0).with_restrict(0.0)
    }
}

#[test]
fn shrinking_leaves_the_optimum_of_every_shape_of_problem() {
    let (mut nested, mut repeated) = (false, false);
    for (n, seed) in [(150, 2), (403, 3)] {
        let (x, labels) = points(n, seed);
        for kernel in [rbf, dot] {
            let plain = Computed::new(&x, kernel);
            for (name, spec) in Spec::shapes(&x, &labels) {
                let cuts = Mutex::default();
                let gram = Cuttable { gram: Computed::new(&x, kernel), depth: 0, cuts: &cuts };
                let solver = Solver::new().engine(Engine::MatrixFree).tolerance(1e-5);
                let solution = solver.solve(&gram, &spec.problem(), &Silent).unwrap();
                let best = spec.solve(Solver::new().engine(Engine::Smo).tolerance(1e-6), &plain);
                assert!(solution.converged(), "{name}");
                assert_close(solution.objective(), best.objective());
                // The gradients of the variables that were set aside are up to date too.
                let gradients = solution.gradient().iter().zip(best.gradient());
                assert!(gradients.into_iter().all(|(a, b)| (a - b).abs() < TOLERANCE), "{name}");

                let mut cuts = cuts.lock().unwrap().clone();
                println!("{name}, n = {n}: cuts at the depths {cuts:?}");
                nested |= cuts.contains(&1) && name != "subset";
                let count = cuts.len();
                cuts.sort_unstable();
                cuts.dedup();
                repeated |= cuts.len() < count;
            }
        }
    }
    assert!(nested, "no inner descent shrank in turn");
    assert!(repeated, "no variable came loose after it was set aside");
}
