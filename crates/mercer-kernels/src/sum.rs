//! A weighted sum of kernels.

use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, PoisonError};

use mercer_gram::{Event, Expansion, Gram, Monitor, Result, Silent, Sum, Warning, WarningKind};
use mercer_gram::{check_weights, weighted_sum};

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
        monitor: &dyn Monitor,
        make: impl Fn(&'a dyn Kernel<S>, &dyn Monitor) -> Result<T>,
    ) -> Result<Vec<(f64, T)>> {
        InAllTerms::run(monitor, self.terms.len(), |monitor| {
            let each = self.terms.iter().map(|(weight, own)| Ok((*weight, make(&**own, monitor)?)));
            each.collect()
        })
    }
}

/// Holds back the warnings of samples without features, as one term may find what another does not.
struct InAllTerms<'a> {
    outer: &'a dyn Monitor,
    held: Mutex<Vec<Warning>>,
}

impl InAllTerms<'_> {
    /// Runs `job`, and then warns of the samples that all of so many terms have warned of.
    fn run<T>(
        outer: &dyn Monitor,
        terms: usize,
        job: impl FnOnce(&dyn Monitor) -> Result<T>,
    ) -> Result<T> {
        let monitor = InAllTerms { outer, held: Mutex::default() };
        let result = job(&monitor)?;
        let held = monitor.held.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some(fewest) = held.iter().min_by_key(|own| own.samples.len()) {
            let is_in_all = |sample: &usize| {
                held.iter().filter(|own| own.samples.binary_search(sample).is_ok()).count() == terms
            };
            let samples = fewest.samples.iter().copied().filter(is_in_all).collect();
            outer.warn_of(samples, WarningKind::NoFeatures, &fewest.message)?;
        }
        Ok(result)
    }
}

impl Monitor for InAllTerms<'_> {
    fn event(&self, event: &Event<'_>) -> ControlFlow<()> {
        match *event {
            Event::Warning(warning) if warning.kind == WarningKind::NoFeatures => {
                self.held.lock().unwrap_or_else(PoisonError::into_inner).push(warning.clone());
                ControlFlow::Continue(())
            }
            _ => self.outer.event(event),
        }
    }
}

impl<S: Samples + ?Sized + 'static> Kernel<S> for KernelSum<S> {
    fn gram<'a>(&'a self, x: &'a S, monitor: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        Ok(Box::new(Sum::new(self.map(monitor, |kernel, monitor| kernel.gram(x, monitor))?)?))
    }

    fn cross<'a>(
        &'a self,
        x: &'a S,
        y: &'a S,
        monitor: &dyn Monitor,
    ) -> Result<Box<dyn Cross + 'a>> {
        Ok(Box::new(Terms(self.map(monitor, |kernel, monitor| kernel.cross(x, y, monitor))?)))
    }

    fn primal(&self, support: &S, expansion: &Expansion, budget: u64) -> MaybePrimal<S> {
        let share = budget / self.terms.len() as u64;
        let terms = self.map(&Silent, |kernel, _| kernel.primal(support, expansion, share))?;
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
        InAllTerms::run(monitor, self.0.len(), |monitor| {
            self.total(out, |primal, values| primal.sums(x, monitor, values))
        })
    }
}
