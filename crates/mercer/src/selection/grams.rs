//! Each candidate's Gram matrix over all the records, with nothing fitted to a held-out one.

use mercer_gram::{Gram, Monitor, ProgressOnly, Task};
use mercer_kernels::vector::{Distances, Rbf};
use mercer_select::{Candidate, GramSource};

use super::{at_candidate, is_balanced};
use crate::Result;
use crate::encode::{Fold, Memo, Points};
use crate::kernel::{FittedKernel, Formula, KernelSettings};
use crate::train::Job;

/// The share of the cache size that distances may take, so that the solver can still hold the whole
/// Gram matrix.
const FOR_DISTANCES: f64 = 0.46;

/// Fits kernels to folds, just as training fits one to all the records.
pub(crate) struct Grams<'a> {
    job: &'a Job<'a>,
    /// With each kernel to try.
    kernels: Vec<KernelSettings>,
    memo: Memo,
    /// The log tells of what is fitted to all the records, not of each fold's.
    monitor: ProgressOnly<'a>,
}

impl<'a> Grams<'a> {
    pub fn new(job: &'a Job<'a>, kernels: Vec<KernelSettings>, monitor: &'a dyn Monitor) -> Self {
        Self { job, kernels, memo: Memo::default(), monitor: ProgressOnly(monitor) }
    }

    fn settings(&self, candidate: &Candidate) -> KernelSettings {
        at_candidate(&self.kernels[candidate.kernel], candidate)
    }

    fn lend_each(&self, train: &[usize], candidates: &[&Candidate], lend: Lend<'_>) -> Result<()> {
        let (Job { data, targets, trainer, formulation, .. }, monitor) = (self.job, &self.monitor);
        let is_learnt = |&i: &usize| formulation.task() != Task::OneClass || targets.of(i) == [1];
        let rows = train.iter().copied().filter(is_learnt).collect();
        let fold = Fold::new(data, targets, rows, &self.memo)?;
        let fit = |candidate: &&Candidate| {
            let kernel = self.settings(candidate).fit(&fold, monitor)?;
            trainer.problem.check_kernel(kernel.spec()).map(|()| kernel)
        };
        // A run of Gaussian kernels shares the distances between the records, if they fit in memory.
        let bytes = (FOR_DISTANCES * trainer.solver.get_cache_size() as f64) as u64;
        let (mut kernels, mut distances) =
            (candidates.iter().map(fit).enumerate().peekable(), None);
        while let Some((place, kernel)) = kernels.next() {
            let kernel = kernel?;
            let is_gaussian = |(_, next): &(_, Result<FittedKernel>)| {
                next.as_ref().is_ok_and(|next| gaussian(next).is_some())
            };
            match gaussian(&kernel) {
                Some((_, x)) if distances.is_none() && kernels.peek().is_some_and(is_gaussian) => {
                    distances = Some(Distances::within(bytes, x, monitor)?)
                }
                Some(_) => {}
                None => distances = None,
            }
            match (gaussian(&kernel), &distances) {
                (Some((rbf, _)), Some(Some(stored))) => lend(place, &stored.gram(rbf))?,
                _ => lend(place, &*kernel.gram(data, monitor)?)?,
            }
        }
        Ok(())
    }
}

type Lend<'l> = &'l mut dyn FnMut(usize, &dyn Gram) -> mercer_gram::Result<()>;

impl GramSource for Grams<'_> {
    fn visit(
        &self,
        train: &[usize],
        candidates: &[&Candidate],
        lend: Lend<'_>,
    ) -> mercer_gram::Result<()> {
        self.lend_each(train, candidates, lend)
            .map_err(|error| error.in_terms_of(self.job.data).into())
    }

    fn is_fitted(&self, candidate: &Candidate) -> bool {
        self.settings(candidate).learns(self.job.data)
    }

    fn is_balanced(&self, candidate: &Candidate) -> bool {
        is_balanced(candidate)
    }
}

impl Job<'_> {
    /// Lends the folds' matrices of the job's kernel. `whole` is that of the kernel fitted to all the
    /// records, which serves every fold if the kernel learns nothing.
    pub fn with_source<T>(
        &self,
        whole: &dyn Gram,
        monitor: &dyn Monitor,
        visit: impl FnOnce(&dyn GramSource) -> Result<T>,
    ) -> Result<T> {
        if !self.kernel.learns(self.data) {
            return visit(&whole);
        }
        monitor.note("what the kernel takes from the data is fitted again in each fold")?;
        visit(&Grams::new(self, vec![self.kernel.clone()], monitor))
    }
}

/// A plain Gaussian kernel on vectors, and those vectors.
fn gaussian(kernel: &FittedKernel) -> Option<(Rbf, &Points)> {
    match (kernel, kernel.spec().formula()?) {
        (FittedKernel::Vectors(fitted), (1.0, Formula::Gaussian(rbf))) => {
            Some((rbf, &fitted.samples))
        }
        _ => None,
    }
}
