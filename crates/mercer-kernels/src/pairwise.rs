//! A closure as a kernel.

use std::ops::Range;

use mercer_gram::{Error, Gram, Monitor, Result, check_block};
use rayon::prelude::*;

use crate::kernel::check_rows;
use crate::{Cross, Kernel};

/// A kernel of your own: any symmetric function of two samples, called from all threads.
///
/// ```
/// use mercer_gram::{Matrix, Silent};
/// use mercer_kernels::{Kernel, Pairwise};
///
/// let kernel = Pairwise::new(|a: &f64, b: &f64| a.min(*b));
/// let gram = kernel.gram(&[1.0, 3.0], &Silent)?;
/// assert_eq!(Matrix::from_gram(&gram)?.entries(), [1.0, 1.0, 1.0, 3.0]);
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Pairwise<F>(F);

impl<F> Pairwise<F> {
    /// Wraps the function. A value that is not finite becomes an error when it is computed.
    pub fn new(function: F) -> Self {
        Self(function)
    }
}

impl<T: Sync, F: Fn(&T, &T) -> f64 + Send + Sync> Kernel<[T]> for Pairwise<F> {
    fn gram<'a>(&'a self, x: &'a [T], _: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        Ok(Box::new(Pairs { function: &self.0, x, y: x }))
    }

    fn cross<'a>(&'a self, x: &'a [T], y: &'a [T], _: &dyn Monitor) -> Result<Box<dyn Cross + 'a>> {
        Ok(Box::new(Pairs { function: &self.0, x, y }))
    }
}

struct Pairs<'a, T, F> {
    function: &'a F,
    x: &'a [T],
    y: &'a [T],
}

impl<T: Sync, F: Fn(&T, &T) -> f64 + Sync> Pairs<'_, T, F> {
    /// Fills each entry from the pair of samples that `pair` gives for its place.
    fn fill(&self, out: &mut [f64], pair: impl Fn(usize) -> (usize, usize) + Sync) -> Result<()> {
        out.par_iter_mut().enumerate().with_min_len(64).try_for_each(|(at, out)| {
            let (i, j) = pair(at);
            *out = (self.function)(&self.x[i], &self.y[j]);
            if out.is_finite() {
                return Ok(());
            }
            Err(Error::sample(i, format!("has the kernel value {out} with the one at index {j}")))
        })
    }
}

impl<T: Sync, F: Fn(&T, &T) -> f64 + Sync> Gram for Pairs<'_, T, F> {
    fn size(&self) -> usize {
        self.x.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        check_block(self.size(), rows, cols, out.len())?;
        self.fill(out, |at| (rows[at / cols.len()], cols[at % cols.len()]))
    }
}

impl<T: Sync, F: Fn(&T, &T) -> f64 + Sync> Cross for Pairs<'_, T, F> {
    fn rows(&self, rows: Range<usize>, out: &mut [f64]) -> Result<()> {
        check_rows(&rows, self.x.len(), self.y.len(), out)?;
        self.fill(out, |at| (rows.start + at / self.y.len(), at % self.y.len()))
    }
}
