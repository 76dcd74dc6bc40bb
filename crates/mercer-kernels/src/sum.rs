//! A weighted sum of kernels.

use std::ops::Range;

use mercer_gram::{Expansion, Gram, Monitor, Result, Sum, check_weights, weighted_sum};

use crate::kernel::MaybePrimal;
use crate::{Cross, Kernel, Primal, Samples};

/// `Σₜ weightₜ · kₜ(x, y)`. It has an operator, or a primal form, if every term has one.
pub struct KernelSum<S: Samples + ?Sized> {
    terms: Vec<(f64, Box<dyn Kernel<S>>)>,
}

impl<S: Samples + ?Sized> KernelSum<S> {
    /// Sums one or more `(weight, kernel)` terms. Weights must be positive.
    pub fn new(terms: impl IntoIterator<Item = (f64, Box<dyn Kernel<S>>)>) -> Result<Self> {
        let terms: Vec<_> = terms.into_iter().collect();
        check_weights(&terms)?;
        Ok(Self { terms })
    }

    fn map<'a, T>(
        &'a self,
        make: impl Fn(&'a dyn Kernel<S>) -> Result<T>,
    ) -> Result<Vec<(f64, T)>> {
        self.terms.iter().map(|(weight, kernel)| Ok((*weight, make(kernel.as_ref())?))).collect()
    }
}

impl<S: Samples + ?Sized + 'static> Kernel<S> for KernelSum<S> {
    fn gram<'a>(&'a self, x: &'a S, monitor: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        Ok(Box::new(Sum::new(self.map(|kernel| kernel.gram(x, monitor))?)?))
    }

    fn cross<'a>(
        &'a self,
        x: &'a S,
        y: &'a S,
        monitor: &dyn Monitor,
    ) -> Result<Box<dyn Cross + 'a>> {
        Ok(Box::new(Terms(self.map(|kernel| kernel.cross(x, y, monitor))?)))
    }

    fn primal(&self, support: &S, expansion: &Expansion, budget: u64) -> MaybePrimal<S> {
        let share = budget / self.terms.len() as u64;
        let terms = self.map(|kernel| kernel.primal(support, expansion, share))?;
        let terms: Option<_> = terms.into_iter().map(|(w, primal)| Some((w, primal?))).collect();
        Ok(terms.map(|terms| Box::new(Terms(terms)) as _))
    }
}

struct Terms<T>(Vec<(f64, T)>);

impl<T> Terms<T> {
    fn total(&self, out: &mut [f64], term: impl Fn(&T, &mut [f64]) -> Result<()>) -> Result<()> {
        weighted_sum(self.0.iter().map(|(weight, part)| (*weight, part)), out, term)
    }
}

impl Cross for Terms<Box<dyn Cross + '_>> {
    fn rows(&self, rows: Range<usize>, out: &mut [f64]) -> Result<()> {
        self.total(out, |cross, values| cross.rows(rows.clone(), values))
    }
}

impl<S: Samples + ?Sized> Primal<S> for Terms<Box<dyn Primal<S>>> {
    fn sums(&self, x: &S, monitor: &dyn Monitor, out: &mut [f64]) -> Result<()> {
        self.total(out, |primal, values| primal.sums(x, monitor, values))
    }
}
