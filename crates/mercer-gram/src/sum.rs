//! A weighted sum of Gram matrices.

use crate::{Cost, Error, Gram, Operator, Precision, Result, check_length, check_positive};

/// `Σₜ weightₜ · Kₜ` over matrices of the same samples. It has an operator if every term has one.
#[derive(Clone, Debug)]
pub struct Sum<G> {
    terms: Vec<(f64, G)>,
}

impl<G: Gram> Sum<G> {
    /// Sums one or more `(weight, matrix)` terms. Weights must be positive.
    pub fn new(terms: impl IntoIterator<Item = (f64, G)>) -> Result<Self> {
        let terms: Vec<_> = terms.into_iter().collect();
        check_weights(&terms)?;
        for (_, gram) in &terms {
            check_length("a row of a term of the sum", gram.size(), terms[0].1.size())?;
        }
        Ok(Self { terms })
    }

    fn parts(&self) -> impl Iterator<Item = (f64, &G)> {
        self.terms.iter().map(|(weight, gram)| (*weight, gram))
    }
}

/// Checks that a sum has terms, and that their weights are positive.
#[doc(hidden)]
pub fn check_weights<T>(terms: &[(f64, T)]) -> Result<()> {
    if terms.is_empty() {
        return Err(Error::Shape("a sum needs at least one term".into()));
    }
    terms.iter().try_for_each(|&(weight, _)| check_positive("weight", weight))
}

/// Sets `out` to the weighted sum of what `compute` writes for each term.
#[doc(hidden)]
pub fn weighted_sum<T>(
    terms: impl Iterator<Item = (f64, T)>,
    out: &mut [f64],
    compute: impl Fn(T, &mut [f64]) -> Result<()>,
) -> Result<()> {
    let mut part = vec![0.0; out.len()];
    out.fill(0.0);
    for (weight, term) in terms {
        compute(term, &mut part)?;
        out.iter_mut().zip(&part).for_each(|(out, part)| *out += weight * part);
    }
    Ok(())
}

impl<G: Gram> Gram for Sum<G> {
    fn size(&self) -> usize {
        self.terms[0].1.size()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        weighted_sum(self.parts(), out, |gram, part| gram.block(rows, cols, part))
    }

    fn accumulate(
        &self,
        rows: &[usize],
        coefficients: &[f64],
        cols: &[usize],
        out: &mut [f64],
    ) -> Result<()> {
        self.parts().try_for_each(|(weight, gram)| {
            let weighted: Vec<f64> = coefficients.iter().map(|c| weight * c).collect();
            gram.accumulate(rows, &weighted, cols, out)
        })
    }

    fn accumulate_f32(
        &self,
        rows: &[usize],
        coefficients: &[f64],
        cols: &[usize],
        out: &mut [f64],
    ) -> Result<()> {
        self.parts().try_for_each(|(weight, gram)| {
            let weighted: Vec<f64> = coefficients.iter().map(|c| weight * c).collect();
            gram.accumulate_f32(rows, &weighted, cols, out)
        })
    }

    fn diagonal(&self, out: &mut [f64]) -> Result<()> {
        weighted_sum(self.parts(), out, G::diagonal)
    }

    fn restrict(&self, keep: &[usize]) -> Result<Option<Box<dyn Gram + '_>>> {
        let mut terms = Vec::new();
        for (weight, gram) in self.parts() {
            let Some(part) = gram.restrict(keep)? else { return Ok(None) };
            terms.push((weight, part));
        }
        Ok(Some(Box::new(Sum { terms })))
    }

    fn operator(&self, precision: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        let mut terms = Vec::new();
        for (weight, gram) in self.parts() {
            let Some(operator) = gram.operator(precision)? else { return Ok(None) };
            terms.push((weight, operator));
        }
        Ok(Some(Box::new(Summed(terms))))
    }

    fn low_rank_part(&self) -> Vec<Vec<f32>> {
        let of_term = |(weight, gram): (f64, &G)| {
            let mut columns = gram.low_rank_part();
            columns.iter_mut().flatten().for_each(|entry| *entry *= weight.sqrt() as f32);
            columns
        };
        self.parts().flat_map(of_term).collect()
    }

    fn cost(&self) -> Cost {
        let costs = self.parts().map(|(_, gram)| gram.cost());
        costs.fold(Cost::per_entry(0.0).with_product(0.0).with_restrict(0.0), |sum, term| Cost {
            entry: sum.entry + term.entry,
            row: sum.row + term.row,
            diagonal: sum.diagonal + term.diagonal,
            cached: sum.cached + term.cached,
            batch: sum.batch.max(term.batch),
            product: sum.product.zip(term.product).map(|(a, b)| a + b),
            restrict: sum.restrict.zip(term.restrict).map(|(a, b)| a + b),
        })
    }
}

struct Summed<'a>(Vec<(f64, Box<dyn Operator + 'a>)>);

impl Operator for Summed<'_> {
    fn apply(&mut self, v: &[f64], out: &mut [f64]) -> Result<()> {
        let terms = self.0.iter_mut().map(|(weight, operator)| (*weight, operator));
        weighted_sum(terms, out, |operator, part| operator.apply(v, part))
    }
}
