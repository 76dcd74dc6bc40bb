//! One set of squared distances for the Gaussian kernels of every width.

use fearless_simd::Level;
use mercer_gram::{Cost, Event, Gram, Monitor, Result, check_block};

use super::formula::{Argument, Formula, Recipe};
use super::{Rbf, Vectors};
use crate::parallel::{TASK_SECONDS, fill_rows};

/// The rows that are computed and stored together.
const BAND: usize = 64;
/// Estimated seconds to read a distance, and the least that one must cost to be worth storing.
const SECONDS: (f64, f64) = (2e-9, 1e-8);

/// The squared distances among some vectors, computed once for a search over `gamma`.
///
/// They take about `4n²` bytes. Each [`gram`](Self::gram) equals that of [`Rbf`] to the last bit.
///
/// ```
/// use mercer_gram::{Matrix, Silent};
/// use mercer_kernels::vector::{Distances, Rbf};
///
/// let x = ndarray::Array2::from_shape_fn((2, 4096), |(i, j)| (i + j) as f64);
/// let distances = Distances::within(1 << 20, &x, &Silent)?.unwrap();
/// let gram = Matrix::from_gram(&distances.gram(Rbf::new(1.0 / 4096.0)?))?;
/// assert!((gram.entries()[1] - f64::exp(-1.0)).abs() < 1e-15); // 4096 · 1² / 4096
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Distances {
    size: usize,
    /// The upper triangle: each band's rows, from the column of its first row on.
    bands: Vec<Vec<f64>>,
}

impl Distances {
    /// `None` if they would take more than `bytes`, or if the vectors are so short or sparse that
    /// computing a distance again is about as quick as reading it.
    pub fn within(bytes: u64, x: &impl Vectors, monitor: &dyn Monitor) -> Result<Option<Self>> {
        if storage(x.count()) > bytes {
            return Ok(None);
        }
        let squared = Recipe::new(Formula::Plain(Argument::SquaredDistance), true);
        Self::store(&*squared.gram(x.slices()?)?, monitor)
    }

    /// The Gram matrix of one kernel. It counts the distances against a solver's cache size.
    pub fn gram(&self, kernel: Rbf) -> impl Gram + '_ {
        Gaussian { distances: self, kernel }
    }

    fn store(squared: &dyn Gram, monitor: &dyn Monitor) -> Result<Option<Self>> {
        if squared.cost().entry < SECONDS.1 {
            return Ok(None);
        }
        let size = squared.size();
        let all = Vec::from_iter(0..size);
        let band = |rows: &[usize]| {
            let cols = &all[rows[0]..];
            let fraction = 1.0 - (cols.len() as f64 / size as f64).powi(2);
            monitor.report(Event::progress("computing distances", fraction))?;
            let mut band = vec![0.0; rows.len() * cols.len()];
            squared.block(rows, cols, &mut band)?;
            Ok(band)
        };
        Ok(Some(Self { size, bands: all.chunks(BAND).map(band).collect::<Result<_>>()? }))
    }

    #[inline(always)]
    fn between(&self, i: usize, j: usize) -> f64 {
        let (row, column) = (i.min(j), i.max(j));
        let first = row / BAND * BAND;
        self.bands[row / BAND][(row - first) * (self.size - first) + column - first]
    }
}

/// The most bytes that the bands take.
fn storage(size: usize) -> u64 {
    (size as u64).saturating_mul(4 * (size + BAND) as u64)
}

struct Gaussian<'a> {
    distances: &'a Distances,
    kernel: Rbf,
}

impl Gram for Gaussian<'_> {
    fn size(&self) -> usize {
        self.distances.size
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        check_block(self.size(), rows, cols, out.len())?;
        let (level, width) = (Level::new(), cols.len().max(1));
        let task = ((TASK_SECONDS / self.cost().entry) as usize).div_ceil(width);
        fill_rows(out, width, task, |r, out| {
            let i = rows[r];
            out.iter_mut().zip(cols).for_each(|(out, &j)| *out = self.distances.between(i, j));
            self.kernel.formula().apply(level, out);
        });
        Ok(())
    }

    fn cost(&self) -> Cost {
        Cost::per_entry(SECONDS.0 + self.kernel.formula().seconds())
            .with_cached(storage(self.size()))
    }
}
