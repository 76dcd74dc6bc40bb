//! The little that a diagnosis needs to know of the Gram matrix.

use mercer_gram::random::{draw, some_of};
use mercer_gram::{Gram, Matrix, Operator, Precision};

use crate::{Error, Result};

/// The samples whose rows are looked at.
const SAMPLES: usize = 32;
/// The samples of a rough estimate.
const GLIMPSE: usize = 20;
/// A sample misses close neighbours, so an overlap below this needs a closer look.
const DOUBTFUL: f64 = 0.02;
/// The median of the square of a standard normal variable.
const MEDIAN_SQUARE: f64 = 0.455;

/// Two rough figures of a Gram matrix. They are taken at training, and stored with the model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GramProfile {
    variance: f64,
    overlap: f64,
}

impl GramProfile {
    /// Figures that were taken earlier.
    #[doc(hidden)]
    pub fn new(variance: f64, overlap: f64) -> Result<Self> {
        if [variance, overlap].iter().all(|figure| (0.0..f64::INFINITY).contains(figure)) {
            return Ok(Self { variance, overlap });
        }
        let reason = format!("must be finite and not negative, not {variance} and {overlap}");
        Err(Error::parameter("the profile of a Gram matrix", reason))
    }

    /// Looks only at the entries among 20 samples, unless those seem nearly diagonal: then it is
    /// [`of`](Self::of). It is rougher, but costs next to nothing beside a fit.
    pub fn estimate(gram: &dyn Gram) -> Result<Self> {
        let (size, cost) = (gram.size(), gram.cost());
        if size <= GLIMPSE {
            return Self::of(gram);
        }
        let (rows, mut block) = (some_of(size, GLIMPSE), vec![0.0; GLIMPSE * GLIMPSE]);
        // A string kernel's row may cost a whole product, however few columns are asked for.
        match gram.restrict(&rows)? {
            Some(few) => block = Matrix::from_gram(&*few)?.entries().to_vec(),
            None if cost.product.is_some_and(|one| 2.0 * one < cost.block(GLIMPSE, GLIMPSE)) => {
                return Self::of(gram);
            }
            None => gram.block(&rows, &rows, &mut block)?,
        }
        let Self { variance, overlap } = Self::of(&Matrix::new(GLIMPSE, block)?)?;
        match overlap * (size - 1) as f64 / (GLIMPSE - 1) as f64 {
            ..DOUBTFUL => Self::of(gram),
            overlap => Self::new(variance, overlap.min(f64::MAX)),
        }
    }

    /// Looks at 32 rows, or at two products and the diagonal where those are cheaper.
    pub fn of(gram: &dyn Gram) -> Result<Self> {
        let (size, rows) = (gram.size(), some_of(gram.size(), SAMPLES));
        let count = rows.len();
        if count < 2 {
            return Self::new(0.0, 0.0);
        }
        let cost = gram.cost();
        let by_products = cost.product.map(|one| 2.0 * one + size as f64 * cost.diagonal);
        if by_products.is_some_and(|seconds| count < size && seconds < cost.block(count, size))
            && let Some(mut operator) = gram.operator(Precision::Single)?
        {
            return Self::by_products(gram, &mut *operator);
        }
        // Whole rows: a few close neighbours are enough, and a sample of the columns misses them.
        let (all, mut block) = (Vec::from_iter(0..size), Vec::new());
        let (mut diagonal, mut masses, mut sum) = (0.0, Vec::new(), 0.0);
        for rows in rows.chunks(8) {
            block.resize(rows.len() * size, 0.0);
            gram.block(rows, &all, &mut block)?;
            for (row, &i) in block.chunks_mut(size).zip(rows) {
                let own = std::mem::take(&mut row[i]);
                (diagonal, sum) = (diagonal + own, sum + row.iter().sum::<f64>());
                // `max` turns the NaN of a row of zeros into 0.
                masses.push(row.iter().map(|k| k / own * k).sum::<f64>().abs().max(0.0));
            }
        }
        let mean = diagonal / count as f64;
        // Half the mean squared distance between two samples.
        let variance = mean - sum / (count * (size - 1)) as f64;
        let overlap = (median(masses) / mean).abs().max(0.0);
        Self::new(variance.max(0.0), overlap.min(f64::MAX))
    }

    /// A row's sum of squares has two parts. A product with ones gives that of its mean. What is left
    /// of its product with random signs is about normal, and has the other as its variance.
    fn by_products(gram: &dyn Gram, operator: &mut dyn Operator) -> Result<Self> {
        let size = gram.size();
        let signs: Vec<f64> =
            (0..size).map(|i| if draw(0, i) & 1 == 0 { 1.0 } else { -1.0 }).collect();
        let (mut diagonal, mut products) = (vec![0.0; size], vec![0.0; 2 * size]);
        gram.diagonal(&mut diagonal)?;
        operator.apply(&[vec![1.0; size], signs.clone()].concat(), &mut products)?;
        let (sums, signed) = products.split_at(size);
        let mean = diagonal.iter().sum::<f64>() / size as f64;
        let variance = mean - sums.iter().sum::<f64>() / (size as f64).powi(2);
        let (others, excess) = ((size - 1) as f64, signs.iter().sum::<f64>());
        let level = |i: usize| (sums[i] - diagonal[i]) / others;
        let rest = |i: usize| signed[i] - signs[i] * diagonal[i] - level(i) * (excess - signs[i]);
        let typical = |part: &dyn Fn(usize) -> f64| {
            let square = |i| (part(i) / diagonal[i] * (part(i) / mean)).abs().max(0.0);
            median((0..size).map(square).collect())
        };
        let overlap = others * typical(&level) + typical(&rest) / MEDIAN_SQUARE;
        Self::new(variance.max(0.0), overlap.min(f64::MAX))
    }

    /// The mean squared distance of a sample from the centre of them all, in feature space.
    pub fn variance(&self) -> f64 {
        self.variance
    }

    /// About the sum of a typical sample's squared cosines with all the others. It is zero for a
    /// diagonal matrix.
    pub fn overlap(&self) -> f64 {
        self.overlap
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
