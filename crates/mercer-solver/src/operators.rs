//! Products with a Gram matrix, in either precision.

use mercer_gram::{Error, Gram, Operator, Precision, Result};

/// A Gram matrix's operator and its vectors, made when first needed and kept for the next problem.
pub(crate) struct Operators<'a> {
    pub gram: &'a dyn Gram,
    current: Option<(Precision, Box<dyn Operator + 'a>)>,
    v: Vec<f64>,
    product: Vec<f64>,
}

impl<'a> Operators<'a> {
    pub fn new(gram: &'a dyn Gram) -> Self {
        Self { gram, current: None, v: Vec::new(), product: Vec::new() }
    }

    /// Frees the operator's memory until the next product.
    pub fn release(&mut self) {
        self.current = None;
    }

    /// `K·v`, where `v` is the sum of these `(row, value)` terms.
    pub fn apply(
        &mut self,
        precision: Precision,
        terms: impl Iterator<Item = (usize, f64)>,
    ) -> Result<&[f64]> {
        self.v.clear();
        self.v.resize(self.gram.size(), 0.0);
        self.product.resize(self.gram.size(), 0.0);
        terms.for_each(|(row, value)| self.v[row] += value);
        let mut operator = match self.current.take().filter(|(its, _)| *its == precision) {
            Some((_, operator)) => operator,
            None => self.gram.operator(precision)?.ok_or_else(no_operator)?,
        };
        operator.apply(&self.v, &mut self.product)?;
        self.current = Some((precision, operator));
        Ok(&self.product)
    }
}

fn no_operator() -> Error {
    let reason = "cannot be matrix-free, for this kernel has no fast product with a vector: \
                  use smo or auto";
    Error::parameter("the solver", reason)
}
