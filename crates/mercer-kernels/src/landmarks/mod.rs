//! Any kernel, approximated through a few samples.

mod factors;

use std::sync::Arc;

use mercer_gram::statistics::sort_down;
use mercer_gram::{Event, Expansion, Gram, Matrix, Monitor, Result, Silent, check_memory};
use nalgebra::DMatrix;
use ndarray::Array2;

use self::factors::Factors;
use crate::kernel::{Corner, MaybePrimal, about_columns, check_range, check_rows, check_support};
use crate::parallel::tasks;
use crate::{Cross, Kernel, Predictor, Primal, Samples};

/// Directions whose eigenvalue is below this share of the largest would magnify rounding errors.
const LEAST_EIGENVALUE: f64 = 1e-9;
/// The samples of one task, and those between two reports of progress.
const TASK: usize = 128;
const BATCH: usize = 64 * TASK;

/// Gives any kernel a product and a primal form, at the price of being approximate.
///
/// `k̃(x, y) = k(x, Z) k(Z, Z)⁻¹ k(Z, y)`, where `Z` are the landmarks: from 1 to 2,000 samples, usually
/// drawn from the training set. It is exact where `x` or `y` is a landmark, and close everywhere if
/// the kernel is smooth. Negative eigenvalues of `k(Z, Z)` are left out.
///
/// Each sample costs one kernel value and four bytes for each landmark, and a product two steps for
/// each of those. Williams and Seeger 2001, "Using the Nyström method to speed up kernel machines".
///
/// ```
/// use mercer_kernels::{Landmarks, gram_array, ndarray::array, vector::Linear};
///
/// let kernel = Landmarks::new(Linear::new(), array![[2.0, 0.0]].into())?;
/// let gram = gram_array(&kernel, &array![[1.0, 2.0], [3.0, 4.0]])?;
/// assert_eq!(gram[[0, 1]], 1.0 * 3.0); // the one landmark sees only the first feature
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
pub struct Landmarks<S: Samples + ?Sized> {
    /// By a matrix `W` with `WWᵀ = k(Z, Z)⁻¹`, which gives rows whose dot products are `k̃`.
    features: Projection<S>,
}

/// The map from `x` to `k(x, Z)·matrix`.
struct Projection<S: Samples + ?Sized> {
    kernel: Arc<dyn Kernel<S>>,
    landmarks: Arc<S>,
    matrix: Array2<f64>,
}

impl<S: Samples + Send + ?Sized> Landmarks<S> {
    /// Refuses none, and more than 2,000: setting them up takes time in the cube of their number.
    pub fn check_count(count: usize) -> Result<usize> {
        check_range("landmarks", count, 1..=2000)
    }

    /// Approximates `kernel` through these samples.
    pub fn new(kernel: impl Kernel<S> + 'static, landmarks: Arc<S>) -> Result<Self> {
        let count = Self::check_count(landmarks.count())?;
        let gram = kernel.gram(&landmarks, &Silent).and_then(|gram| Matrix::from_gram(&gram));
        let among =
            DMatrix::from_row_slice(count, count, gram.map_err(about_columns(0))?.entries());
        let matrix = whitening(among);
        Ok(Self { features: Projection { kernel: Arc::new(kernel), landmarks, matrix } })
    }

    fn rank(&self) -> usize {
        self.features.matrix.ncols()
    }

    /// The features of each sample, end to end.
    fn rows(&self, x: &S, monitor: &dyn Monitor) -> Result<Vec<f32>> {
        let what = format_args!("{} samples against the landmarks", x.count());
        check_memory(4 * x.count() as u64 * self.rank() as u64, what, "use fewer landmarks")?;
        let mut rows = vec![0.0; x.count() * self.rank()];
        self.features.apply(x, monitor, &mut rows, |sum| sum as f32)?;
        Ok(rows)
    }
}

/// A matrix `W` with `WWᵀ = among⁻¹`. Where no direction is left out, Cholesky's factor gives one
/// for less work than the eigenvectors do.
fn whitening(among: DMatrix<f64>) -> Array2<f64> {
    let (count, least) = (among.nrows(), LEAST_EIGENVALUE * among.trace());
    let identity = DMatrix::identity(count, count);
    let inverse =
        among.clone().cholesky().and_then(|own| own.l().solve_lower_triangular(&identity));
    // The inverse's squared norm is the sum of 1 over each eigenvalue.
    if let Some(inverse) = inverse.filter(|own| least * own.norm_squared() < 1.0) {
        return Array2::from_shape_fn((count, count), |(row, at)| inverse[(at, row)]);
    }
    let eigen = among.symmetric_eigen();
    let (values, vectors) = (&eigen.eigenvalues, &eigen.eigenvectors);
    let least = LEAST_EIGENVALUE * values.amax();
    let mut kept = Vec::from_iter((0..count).filter(|&at| values[at] > least));
    sort_down(&mut kept, |&at| values[at]);
    let entry = |(row, at): (usize, usize)| vectors[(row, kept[at])] / values[kept[at]].sqrt();
    Array2::from_shape_fn((count, kept.len()), entry)
}

impl<S: Samples + Send + ?Sized + 'static> Kernel<S> for Landmarks<S> {
    fn gram<'a>(&'a self, x: &'a S, monitor: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        Ok(Box::new(Factors::new(x.count(), self.rank(), self.rows(x, monitor)?)))
    }

    fn cross<'a>(
        &'a self,
        x: &'a S,
        y: &'a S,
        monitor: &dyn Monitor,
    ) -> Result<Box<dyn Cross + 'a>> {
        let mut rows = self.rows(x, monitor)?;
        rows.extend(self.rows(y, &Silent).map_err(about_columns(0))?);
        let both = Factors::new(x.count() + y.count(), self.rank(), rows);
        Ok(Corner::boxed(Box::new(both), x.count()))
    }

    /// Each output becomes a sum over the landmarks.
    fn primal(&self, support: &S, expansion: &Expansion, budget: u64) -> MaybePrimal<S> {
        check_support(support, expansion)?;
        let Projection { kernel, landmarks, matrix } = &self.features;
        let outputs = expansion.outputs().len();
        if 8 * (outputs * matrix.nrows()) as u64 > budget {
            return Ok(None);
        }
        let values = Predictor::with_budget(&**kernel, support, expansion, 0)?
            .decision_values(landmarks, &Silent)?;
        let biases = Vec::from_iter(expansion.outputs().map(|output| output.bias));
        let sum = |(at, output): (usize, usize)| values[at * outputs + output] - biases[output];
        let weights = matrix.t().dot(&Array2::from_shape_fn((matrix.nrows(), outputs), sum));
        let (kernel, landmarks) = (kernel.clone(), landmarks.clone());
        Ok(Some(Box::new(Projection { kernel, landmarks, matrix: matrix.dot(&weights) })))
    }
}

impl<S: Samples + Send + ?Sized> Projection<S> {
    /// Writes the image of each sample in turn.
    fn apply<T: Send>(
        &self,
        x: &S,
        monitor: &dyn Monitor,
        out: &mut [T],
        round: impl Fn(f64) -> T + Sync,
    ) -> Result<()> {
        let cross = self.kernel.cross(x, &self.landmarks, monitor)?;
        let (count, width) = (self.matrix.nrows(), self.matrix.ncols().max(1));
        for (first, out) in (0..).step_by(BATCH).zip(out.chunks_mut(BATCH * width)) {
            monitor.report(Event::progress("landmarks", first as f64 / x.count() as f64))?;
            tasks(out.chunks_mut(TASK * width).enumerate()).try_for_each(|(task, out)| {
                let (first, height) = (first + task * TASK, out.len() / width);
                let mut block = Array2::zeros((height, count));
                cross.rows(first..first + height, block.as_slice_mut().unwrap_or_default())?;
                let images = block.dot(&self.matrix);
                out.iter_mut().zip(&images).for_each(|(out, &sum)| *out = round(sum));
                Ok(())
            })?;
        }
        Ok(())
    }
}

impl<S: Samples + Send + ?Sized> Primal<S> for Projection<S> {
    fn sums(&self, x: &S, monitor: &dyn Monitor, out: &mut [f64]) -> Result<()> {
        check_rows(&(0..x.count()), x.count(), self.matrix.ncols(), out)?;
        self.apply(x, monitor, out, |sum| sum)
    }
}
