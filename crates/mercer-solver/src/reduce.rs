//! Nearly the same decision functions from fewer support vectors.

use mercer_gram::statistics::sort_down;
use mercer_gram::{Error, Event, Expansion, Gram, Monitor, Result, check_length};
use nalgebra::{DMatrix, DMatrixView, DVector};

/// A vector with less than this share of its squared length outside the span adds only rounding.
const DEPENDENT: f64 = 1e-8;
/// The most vectors that are chosen from one block of rows.
const BATCH: usize = 32;
/// The most numbers in the factor and the residuals: 8 GiB.
const LIMIT: usize = 1 << 30;

/// An [`Expansion`] projected onto the span of some of its support vectors.
///
/// They are chosen greedily: next comes the one that brings the weight vectors `w` nearest to the
/// full ones. This is reduced-set selection (Schölkopf et al. 1999) by orthogonal matching pursuit,
/// on a pivoted Cholesky factor. It takes `n·m²` operations and `8·n·m` bytes to keep `m` of `n`.
/// The smoother the kernel, the fewer vectors suffice.
///
/// ```
/// use mercer_gram::{Expansion, Matrix, Silent};
/// use mercer_solver::ReducedSet;
///
/// // The linear kernel of the points 1 and 2 on a line, and f(x) = 4·(1·x) + 3·(2·x) + 7.
/// let gram = Matrix::new(2, vec![1.0, 2.0, 2.0, 4.0])?;
/// let mut full = Expansion::new(2);
/// full.push([(0, 4.0), (1, 3.0)], 7.0)?;
/// let reduced = ReducedSet::fit(&gram, &full, 1, &Silent)?;
/// assert_eq!(reduced.kept(), [0]);
/// assert_eq!(reduced.expansion().outputs().next().unwrap().coefficients, [10.0]);
/// # Ok::<(), mercer_gram::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ReducedSet {
    kept: Vec<usize>,
    expansion: Expansion,
    full_values: Vec<f64>,
    reduced_values: Vec<f64>,
}

impl ReducedSet {
    /// Keeps `size` vectors, or fewer if they span the rest. `gram` is the matrix of the support
    /// vectors of `full`.
    pub fn fit(
        gram: &dyn Gram,
        full: &Expansion,
        size: usize,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let (n, outputs) = (gram.size(), full.outputs().len());
        check_length("the list of support vectors", full.support_vectors(), n)?;
        if !(1..=n).contains(&size) {
            let reason = format!("must be from 1 to the {n} support vectors, not {size}");
            return Err(Error::parameter("the number of vectors", reason));
        }
        let most = (LIMIT / n).saturating_sub(outputs.saturating_mul(3));
        if most == 0 {
            return Err(Error::Limit(format!(
                "reducing {outputs} subproblems on {n} support vectors takes over 8 GiB: train \
                 one-vs-rest, or on fewer classes"
            )));
        }
        if size > most {
            return Err(Error::Limit(format!(
                "keeping {size} of {n} support vectors takes over 8 GiB: keep at most {most}"
            )));
        }

        let sums = sums(gram, full, monitor)?;
        let mut pursuit = Pursuit::new(gram, sums.clone(), size)?;
        while pursuit.kept.len() < size && pursuit.choose_batch(gram, size)? {
            monitor.report(Event::progress("reducing", pursuit.kept.len() as f64 / size as f64))?;
        }

        let coefficients = pursuit.coefficients()?;
        let mut kept = pursuit.kept.clone();
        kept.sort_unstable();
        let places: Vec<_> = pursuit.kept.iter().map(|i| kept.partition_point(|j| j < i)).collect();
        let mut expansion = Expansion::new(kept.len());
        for (output, column) in full.outputs().zip(coefficients.column_iter()) {
            let mut terms: Vec<_> = places.iter().copied().zip(column.iter().copied()).collect();
            terms.sort_unstable_by_key(|term| term.0);
            expansion.push(terms, output.bias)?;
        }
        let with_biases = |sums: DMatrix<f64>| -> Vec<f64> {
            let biases = full.outputs().map(|output| output.bias).cycle();
            sums.transpose().iter().zip(biases).map(|(sum, bias)| sum + bias).collect()
        };
        let reduced_values = with_biases(&sums - pursuit.residuals);
        Ok(Self { kept, expansion, full_values: with_biases(sums), reduced_values })
    }

    /// The places of the vectors that are kept, in rising order.
    pub fn kept(&self) -> &[usize] {
        &self.kept
    }

    /// The decision functions over those vectors. The biases are as they were.
    pub fn expansion(&self) -> &Expansion {
        &self.expansion
    }

    /// The full expansion's decision values for each of its support vectors, end to end.
    pub fn full_values(&self) -> &[f64] {
        &self.full_values
    }

    /// The reduced one's, for the same vectors.
    pub fn reduced_values(&self) -> &[f64] {
        &self.reduced_values
    }
}

/// `Kβ`, with a column for each output.
fn sums(gram: &dyn Gram, full: &Expansion, monitor: &dyn Monitor) -> Result<DMatrix<f64>> {
    let (n, outputs) = (gram.size(), full.outputs().len());
    let all: Vec<usize> = (0..n).collect();
    let mut sums = DMatrix::zeros(n, outputs);
    let progress = |done: usize, of| Event::progress("scoring", done as f64 / of as f64);
    if gram.cost().product.is_some() {
        let columns = sums.as_mut_slice().chunks_mut(n);
        for (done, (output, column)) in full.outputs().zip(columns).enumerate() {
            gram.accumulate(output.indices, output.coefficients, &all, column)?;
            monitor.report(progress(done + 1, outputs))?;
        }
        return Ok(sums);
    }
    let (mut block, mut values) = (vec![0.0; 2 * BATCH * n], vec![0.0; outputs]);
    for rows in all.chunks(2 * BATCH) {
        gram.block(rows, &all, &mut block[..rows.len() * n])?;
        for (&i, row) in rows.iter().zip(block.chunks(n)) {
            full.evaluate(row, &mut values)?;
            for (o, (value, output)) in values.iter().zip(full.outputs()).enumerate() {
                sums[(i, o)] = value - output.bias;
            }
        }
        monitor.report(progress(rows[0] + rows.len(), n))?;
    }
    Ok(sums)
}

/// An orthonormal basis of the kept vectors, which grows.
struct Pursuit {
    kept: Vec<usize>,
    /// Each support vector's coordinates in the basis.
    factor: DMatrix<f64>,
    /// Each weight vector's coordinates.
    weights: DMatrix<f64>,
    /// The product of each support vector with the part of each weight vector outside the span.
    residuals: DMatrix<f64>,
    /// The squared length of each support vector outside the span, and the least that counts.
    outside: Vec<(f64, f64)>,
}

impl Pursuit {
    fn new(gram: &dyn Gram, residuals: DMatrix<f64>, size: usize) -> Result<Self> {
        let mut diagonal = vec![0.0; gram.size()];
        gram.diagonal(&mut diagonal)?;
        Ok(Self {
            kept: Vec::new(),
            factor: DMatrix::zeros(gram.size(), size),
            weights: DMatrix::zeros(size, residuals.ncols()),
            residuals,
            outside: diagonal.into_iter().map(|k| (k, DEPENDENT * k.abs())).collect(),
        })
    }

    /// How far keeping vector `i` would lower the sum of `‖w − w′‖²`, if it is outside the span.
    fn gain(&self, i: usize) -> Option<f64> {
        let (outside, least) = self.outside[i];
        (outside > least).then(|| self.residuals.row(i).norm_squared() / outside)
    }

    /// Computes the rows of the most promising vectors, and keeps up to half of those. False if no
    /// vector is left outside the span.
    fn choose_batch(&mut self, gram: &dyn Gram, size: usize) -> Result<bool> {
        let (n, old) = (gram.size(), self.kept.len());
        // Each of the first choices changes all the gains, so they are made one at a time.
        let wanted = (old / 8).clamp(1, BATCH).min(size - old);
        let mut gains: Vec<_> = (0..n).filter_map(|i| Some((i, self.gain(i)?))).collect();
        sort_down(&mut gains, |gain| gain.1);
        let candidates: Vec<usize> = gains.iter().take(2 * wanted).map(|gain| gain.0).collect();
        if candidates.is_empty() {
            return Ok(false);
        }

        let mut rows = DMatrix::zeros(n, candidates.len());
        gram.block(&candidates, &(0..n).collect::<Vec<_>>(), rows.as_mut_slice())?;
        let known = self.factor.columns(0, old);
        rows.gemm(-1.0, &known, &known.select_rows(&candidates).transpose(), 1.0);
        for _ in 0..wanted {
            let gains =
                candidates.iter().enumerate().filter_map(|(c, &i)| Some((c, self.gain(i)?)));
            let Some((best, _)) = gains.min_by(|a, b| b.1.total_cmp(&a.1)) else { break };
            let (i, mut row) = (candidates[best], rows.column(best).into_owned());
            let new: DMatrixView<'_, f64> = self.factor.columns(old, self.kept.len() - old);
            row.gemv(-1.0, &new, &new.row(i).transpose(), 1.0);
            self.keep(i, row);
        }
        Ok(true)
    }

    /// `row` holds each vector's product with the part of vector `i` outside the span.
    fn keep(&mut self, i: usize, row: DVector<f64>) {
        let length = self.outside[i].0.sqrt();
        let (column, weights) = (row / length, self.residuals.row(i) / length);
        self.residuals.ger(-1.0, &column, &weights.transpose(), 1.0);
        self.outside.iter_mut().zip(&column).for_each(|(outside, x)| outside.0 -= x * x);
        self.outside[i].0 = 0.0;
        self.factor.set_column(self.kept.len(), &column);
        self.weights.set_row(self.kept.len(), &weights);
        self.kept.push(i);
    }

    /// The weight vectors as sums of the kept vectors.
    fn coefficients(&self) -> Result<DMatrix<f64>> {
        let size = self.kept.len();
        let triangle = self.factor.columns(0, size).select_rows(&self.kept);
        let solved = triangle.tr_solve_lower_triangular(&self.weights.rows(0, size));
        solved.filter(|_| size > 0).ok_or_else(|| {
            Error::Limit("no support vector has a length above zero under this kernel".into())
        })
    }
}
