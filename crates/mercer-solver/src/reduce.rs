//! Nearly the same decision functions from fewer support vectors.

use mercer_gram::statistics::sort_down;
use mercer_gram::{Error, Event, Expansion, Gram, Monitor, Result, check_length};
use nalgebra::DMatrix;

use crate::lanes::pick;

/// A vector with less than this share of its squared length outside the span adds only rounding.
const DEPENDENT: f64 = 1e-8;
/// The most vectors that are chosen before their rows are computed, and the candidates for each.
const BATCH: usize = 128;
const CANDIDATES: usize = 4;
/// The rows that are scored at once.
const ROWS: usize = 64;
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
    let has_product = gram.cost().product.is_some();
    if has_product || outputs == 1 {
        let (columns, height) =
            (sums.as_mut_slice().chunks_mut(n), if has_product { n } else { 4 * ROWS });
        for (done, (output, column)) in full.outputs().zip(columns).enumerate() {
            let terms = output.indices.chunks(height).zip(output.coefficients.chunks(height));
            for (part, (rows, coefficients)) in terms.enumerate() {
                gram.accumulate(rows, coefficients, &all, column)?;
                monitor.report(progress(done * n + part * height + rows.len(), outputs * n))?;
            }
        }
        return Ok(sums);
    }
    let (mut block, mut values) = (vec![0.0; ROWS * n], vec![0.0; outputs]);
    for rows in all.chunks(ROWS) {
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

/// How far keeping vector `i` would lower the sum of `‖w − w′‖²`, if it is outside the span.
fn gain(residuals: &DMatrix<f64>, outside: &[(f64, f64)], i: usize) -> Option<f64> {
    let (outside, least) = outside[i];
    (outside > least).then(|| residuals.row(i).norm_squared() / outside)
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

    /// Chooses among the most promising vectors, and then computes the rows of those alone. False if
    /// no vector is left outside the span.
    fn choose_batch(&mut self, gram: &dyn Gram, size: usize) -> Result<bool> {
        let (n, old) = (gram.size(), self.kept.len());
        // Each of the first choices changes all the gains, so they are made one at a time.
        let wanted = (old / 8).clamp(1, BATCH).min(size - old);
        let with_gain = |i: usize| Some((i, gain(&self.residuals, &self.outside, i)?));
        let mut gains = Vec::from_iter((0..n).filter_map(with_gain));
        sort_down(&mut gains, |gain| gain.1);
        let candidates = Vec::from_iter(gains.iter().take(CANDIDATES * wanted).map(|gain| gain.0));
        if candidates.is_empty() {
            return Ok(false);
        }
        let (chosen, triangle) = self.choose(gram, &candidates, wanted)?;
        let identity = DMatrix::identity(chosen.len(), chosen.len());
        let inverse = triangle.solve_lower_triangular(&identity).unwrap_or(identity);

        let mut rows = DMatrix::zeros(n, chosen.len());
        gram.block(&chosen, &Vec::from_iter(0..n), rows.as_mut_slice())?;
        let (known, mut new) = self.factor.columns_range_pair_mut(..old, old..old + chosen.len());
        rows.gemm(-1.0, &known, &known.select_rows(&chosen).transpose(), 1.0);
        new.gemm(1.0, &rows, &inverse.transpose(), 0.0);
        let weights = inverse * self.residuals.select_rows(&chosen);
        self.residuals.gemm(-1.0, &new, &weights, 1.0);
        self.weights.rows_mut(old, chosen.len()).copy_from(&weights);
        for column in new.column_iter() {
            self.outside.iter_mut().zip(&column).for_each(|(outside, x)| outside.0 -= x * x);
        }
        chosen.iter().for_each(|&i| self.outside[i].0 = 0.0);
        self.kept.extend(chosen);
        Ok(true)
    }

    /// Takes up to so many candidates, the best first. Also gives their coordinates in the basis
    /// vectors that they add.
    fn choose(
        &self,
        gram: &dyn Gram,
        candidates: &[usize],
        wanted: usize,
    ) -> Result<(Vec<usize>, DMatrix<f64>)> {
        let count = candidates.len();
        let mut products = DMatrix::zeros(count, count);
        gram.block(candidates, candidates, products.as_mut_slice())?;
        let known = self.factor.columns(0, self.kept.len()).select_rows(candidates);
        products.gemm(-1.0, &known, &known.transpose(), 1.0);
        let (mut residuals, mut outside) =
            (self.residuals.select_rows(candidates), pick(&self.outside, candidates));
        let (mut chosen, mut basis) = (Vec::new(), DMatrix::zeros(count, wanted));
        while chosen.len() < wanted {
            let gains = (0..count).filter_map(|c| Some((c, gain(&residuals, &outside, c)?)));
            let Some((best, _)) = gains.min_by(|a, b| b.1.total_cmp(&a.1)) else { break };
            let (length, new) = (outside[best].0.sqrt(), basis.columns(0, chosen.len()));
            let column = (products.column(best) - new * new.row(best).transpose()) / length;
            residuals.ger(-1.0 / length, &column, &residuals.row(best).transpose(), 1.0);
            outside.iter_mut().zip(&column).for_each(|(outside, x)| outside.0 -= x * x);
            outside[best].0 = 0.0;
            basis.set_column(chosen.len(), &column);
            chosen.push(best);
        }
        Ok((pick(candidates, &chosen), basis.columns(0, chosen.len()).select_rows(&chosen)))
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
