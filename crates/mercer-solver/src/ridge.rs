//! The matrix `K + D` of a problem with a squared loss.
//!
//! In the dual, squaring the loss adds `Dᵢᵢ = 1/(2Cᵢ)` to the diagonal and lifts the upper bounds
//! (Cortes and Vapnik 1995). The engines are given that matrix, and know nothing of the loss.

use mercer_gram::{Cost, FeatureRows, Gram, Operator, Precision, Result, Subset, check_product};

use crate::Problem;
use crate::rows::RowSource;

/// It has a row for each variable of the problem.
pub(crate) struct Ridged<'a> {
    source: &'a RowSource<'a>,
    problem: &'a Problem,
    plain: Subset<&'a dyn Gram>,
    ridge: &'a [f64],
}

impl<'a> Ridged<'a> {
    pub fn new(source: &'a RowSource<'a>, problem: &'a Problem, ridge: &'a [f64]) -> Result<Self> {
        let rows = (0..problem.len()).map(|i| problem.row(i)).collect();
        Ok(Self { source, problem, plain: Subset::new(source.gram, rows)?, ridge })
    }

    fn samples(&self, variables: &[usize]) -> Vec<usize> {
        variables.iter().map(|&i| self.problem.row(i)).collect()
    }

    /// Shows `add` the places of a block that lie on the diagonal, each with its ridge.
    fn on_diagonal(&self, rows: &[usize], cols: &[usize], mut add: impl FnMut(usize, f64)) {
        for (r, &i) in rows.iter().enumerate() {
            let own = cols.iter().enumerate().filter(|&(_, &j)| i == j);
            own.for_each(|(c, _)| add(r * cols.len() + c, self.ridge[i]));
        }
    }
}

impl Gram for Ridged<'_> {
    fn size(&self) -> usize {
        self.ridge.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        self.plain.block(rows, cols, out)?;
        self.on_diagonal(rows, cols, |at, ridge| out[at] += ridge);
        Ok(())
    }

    /// Reads the rows that the problems of a batch share.
    fn block_f32(&self, rows: &[usize], cols: &[usize], out: &mut [f32]) -> Result<()> {
        self.source.block_f32(&self.samples(rows), &self.samples(cols), out)?;
        self.on_diagonal(rows, cols, |at, ridge| out[at] += ridge as f32);
        Ok(())
    }

    fn accumulate(
        &self,
        rows: &[usize],
        coefficients: &[f64],
        cols: &[usize],
        out: &mut [f64],
    ) -> Result<()> {
        self.plain.accumulate(rows, coefficients, cols, out)?;
        let mut own = vec![0.0; self.size()];
        rows.iter().zip(coefficients).for_each(|(&i, c)| own[i] += c * self.ridge[i]);
        out.iter_mut().zip(cols).for_each(|(out, &j)| *out += own[j]);
        Ok(())
    }

    fn diagonal(&self, out: &mut [f64]) -> Result<()> {
        if self.source.has_diagonal {
            (0..).zip(&mut *out).for_each(|(i, k)| *k = self.source.diagonal[self.problem.row(i)]);
        } else {
            self.plain.diagonal(out)?;
        }
        out.iter_mut().zip(self.ridge).for_each(|(out, ridge)| *out += ridge);
        Ok(())
    }

    fn operator(&self, precision: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        Ok(self.plain.operator(precision)?.map(|plain| Box::new(Product(plain, self.ridge)) as _))
    }

    fn feature_rows(&self) -> Option<Box<dyn FeatureRows + '_>> {
        let plain = self.source.gram.feature_rows()?;
        let own = |(i, ridge): (usize, &f64)| (self.problem.row(i), ridge.sqrt());
        Some(Box::new(Extended { plain, own: self.ridge.iter().enumerate().map(own).collect() }))
    }

    fn cost(&self) -> Cost {
        self.source.cost
    }
}

struct Product<'a>(Box<dyn Operator + 'a>, &'a [f64]);

impl Operator for Product<'_> {
    fn apply(&mut self, v: &[f64], out: &mut [f64]) -> Result<()> {
        self.0.apply(v, out)?;
        for (v, out) in check_product(self.1.len(), v, out)? {
            out.iter_mut().zip(v).zip(self.1).for_each(|((out, v), ridge)| *out += ridge * v);
        }
        Ok(())
    }
}

/// Each vector gets a feature that no other has, whose value is the root of its ridge. These
/// features come first.
struct Extended<'a> {
    plain: Box<dyn FeatureRows + 'a>,
    /// Each variable's sample, and that value.
    own: Vec<(usize, f64)>,
}

impl FeatureRows for Extended<'_> {
    fn dimension(&self) -> usize {
        self.own.len() + self.plain.dimension()
    }

    fn dot(&self, i: usize, w: &[f64]) -> f64 {
        let (sample, value) = self.own[i];
        value * w[i] + self.plain.dot(sample, &w[self.own.len()..])
    }

    fn add_to(&self, i: usize, factor: f64, w: &mut [f64]) {
        let (sample, value) = self.own[i];
        w[i] += factor * value;
        self.plain.add_to(sample, factor, &mut w[self.own.len()..]);
    }
}
