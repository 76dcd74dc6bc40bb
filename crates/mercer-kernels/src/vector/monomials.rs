//! The explicit feature map of the polynomial kernel.

use mercer_gram::{Error, Result, check_length};
use sprs::CsMat;

use super::checks::{check_features, overflow, squared_norms};
use super::{Polynomial, Vectors};

const HIGHEST_DEGREE: usize = 32;
const MOST_COLUMNS: usize = 1 << 20;
/// The most values in a matrix of features, at 16 bytes each.
const MOST_VALUES: usize = 1 << 26;

/// Maps vectors to the weighted products of their features, whose dot product is a [`Polynomial`]
/// kernel. It is for small cases: there is a column for every product of `degree` features, or of
/// up to so many if `coef0` is positive, and the limit is 2²⁰ columns.
///
/// ```
/// use mercer_kernels::vector::Polynomial;
///
/// let map = Polynomial::new(2)?.feature_map(2)?;
/// assert_eq!(map.names(&["x", "y"])?, ["x^2", "x*y", "y^2"]);
/// let features = map.transform(&ndarray::array![[1.0, 3.0]])?;
/// assert_eq!(features.data(), [1.0, 3.0 * f64::sqrt(2.0), 9.0]);
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Monomials {
    kernel: Polynomial,
    features: usize,
    /// The factors are `√coef0`, unless that is zero, and then each feature times `√γ`.
    constants: usize,
    /// `counts[r][n]` is the number of products of `r` factors out of `n`, with repeats.
    counts: Vec<Vec<usize>>,
}

/// The first factors of a monomial, in rising order.
#[derive(Clone, Copy)]
struct Prefix {
    length: usize,
    last: usize,
    /// How many of the factors are the last one.
    repeats: usize,
    /// The first column that starts with them.
    column: usize,
    product: f64,
    /// In how many ways they can be ordered.
    orders: f64,
}

impl Polynomial {
    /// The explicit map of vectors of so many features. `coef0` must not be negative.
    pub fn feature_map(self, features: usize) -> Result<Monomials> {
        if self.coef0 < 0.0 {
            return Err(Error::parameter("coef0", "must not be negative in a feature map"));
        }
        let (degree, constants) = (self.degree as usize, usize::from(self.coef0 > 0.0));
        let too_large = || {
            Error::Limit(format!(
                "degree {degree} on {features} features is past the limits of a feature map, \
                 {MOST_COLUMNS} columns and degree {HIGHEST_DEGREE}: lower the degree"
            ))
        };
        if degree > HIGHEST_DEGREE || features > MOST_COLUMNS {
            return Err(too_large());
        }
        let mut counts = vec![vec![1; constants + features + 1]];
        for r in 0..degree {
            let mut longer = counts[r].clone();
            longer[0] = 0;
            (1..longer.len()).for_each(|n| longer[n] += longer[n - 1]);
            if longer[constants + features] > MOST_COLUMNS {
                return Err(too_large());
            }
            counts.push(longer);
        }
        Ok(Monomials { kernel: self, features, constants, counts })
    }
}

impl Monomials {
    fn dimension(&self) -> usize {
        self.count(self.constants + self.features)
    }

    /// Each column's name, such as `1` or `x^2*y`, from those of the features. Low degrees come first.
    pub fn names(&self, features: &[impl AsRef<str>]) -> Result<Vec<String>> {
        check_length("the list of names", features.len(), self.features)?;
        let power = |same: &[usize]| {
            let name = features[same[0].checked_sub(self.constants)?].as_ref();
            Some(if same.len() == 1 { name.to_owned() } else { format!("{name}^{}", same.len()) })
        };
        let (mut factors, mut names) = (vec![0; self.kernel.degree as usize], Vec::new());
        for _ in 0..self.dimension() {
            let powers = Vec::from_iter(factors.chunk_by(|a, b| a == b).filter_map(power));
            names.push(if powers.is_empty() { "1".to_owned() } else { powers.join("*") });
            let can_rise = |&factor: &usize| factor + 1 < self.constants + self.features;
            if let Some(at) = factors.iter().rposition(can_rise) {
                let next = factors[at] + 1;
                factors[at..].fill(next);
            }
        }
        Ok(names)
    }

    /// A row for each of `x`. The features of a sparse row past the map's own are left out.
    pub fn transform(&self, x: &impl Vectors) -> Result<CsMat<f64>> {
        check_features(x, self.features)?;
        squared_norms(x)?;
        let factors = |i| {
            let known = x.nonzeros(i).filter(|&(column, _)| column < self.features);
            let scale = self.kernel.gamma.sqrt();
            let own = known.map(move |(column, value)| (self.constants + column, scale * value));
            (0..self.constants).map(|factor| (factor, self.kernel.coef0.sqrt())).chain(own)
        };
        let size: usize = (0..x.count()).map(|i| self.count(factors(i).count())).sum();
        if size > MOST_VALUES {
            return Err(Error::Limit(format!(
                "the features would have {size} values, and the limit is {MOST_VALUES}: lower the \
                 degree, or take fewer records at a time"
            )));
        }
        let (mut starts, mut out) = (vec![0], (Vec::with_capacity(size), Vec::with_capacity(size)));
        let empty = Prefix { length: 0, last: 0, repeats: 0, column: 0, product: 1.0, orders: 1.0 };
        for i in 0..x.count() {
            self.complete(empty, &Vec::from_iter(factors(i)), &mut out);
            if !out.1[starts[i]..].iter().all(|value| value.is_finite()) {
                return Err(overflow(i));
            }
            starts.push(out.1.len());
        }
        CsMat::try_new((x.count(), self.dimension()), starts, out.0, out.1)
            .map_err(|(.., error)| Error::Shape(error.to_string()))
    }

    /// The number of monomials in so many factors.
    fn count(&self, factors: usize) -> usize {
        self.counts[self.kernel.degree as usize][factors]
    }

    /// Appends the column and value of each monomial that goes on from `prefix` with `factors`.
    fn complete(&self, prefix: Prefix, factors: &[(usize, f64)], out: &mut (Vec<usize>, Vec<f64>)) {
        let left = self.kernel.degree as usize - prefix.length;
        if left == 0 {
            return out.extend([(prefix.column, prefix.orders.sqrt() * prefix.product)]);
        }
        let from = |factor: usize| self.counts[left][self.constants + self.features - factor];
        for (at, &(factor, value)) in factors.iter().enumerate() {
            let length = prefix.length + 1;
            let repeats = if factor == prefix.last { prefix.repeats + 1 } else { 1 };
            let longer = Prefix {
                length,
                last: factor,
                repeats,
                column: prefix.column + from(prefix.last).saturating_sub(from(factor)),
                product: prefix.product * value,
                orders: prefix.orders * length as f64 / repeats as f64,
            };
            self.complete(longer, &factors[at..], out);
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn dot_products_of_the_features_are_the_kernel() {
        let x =
            array![[1.5, 0.0, -2.0, 0.3], [0.0, 0.7, 1.0, -1.0], [0.0; 4], [2.0, 1.0, 0.5, 3.0]];
        for (degree, coef0) in (1..6).flat_map(|degree| [(degree, 0.0), (degree, 1.7)]) {
            let kernel = Polynomial::new(degree).unwrap().gamma(0.4).unwrap().coef0(coef0).unwrap();
            let features = kernel.feature_map(4).unwrap().transform(&x).unwrap().to_dense();
            let expected = x.dot(&x.t()).mapv(|dot| (0.4 * dot + coef0).powi(degree as i32));
            let errors = features.dot(&features.t()) - expected;
            assert!(errors.iter().all(|error| error.abs() < 1e-9), "{degree}, {coef0}");
        }
    }

    #[test]
    fn names_are_in_the_order_of_the_columns() {
        let map = Polynomial::new(2).unwrap().coef0(1.0).unwrap().feature_map(2).unwrap();
        assert_eq!(map.names(&["x", "y"]).unwrap(), ["1", "x", "y", "x^2", "x*y", "y^2"]);
        let features = map.transform(&array![[0.0, 3.0]]).unwrap();
        assert_eq!(features.indices(), [0, 2, 5]);
        assert_eq!(features.data(), [1.0, 3.0 * f64::sqrt(2.0), 9.0]);
    }

    #[test]
    fn what_has_no_map_or_too_large_a_one_is_refused() {
        let cubic = Polynomial::new(3).unwrap();
        assert!(cubic.coef0(-1.0).unwrap().feature_map(2).is_err());
        assert!(matches!(cubic.feature_map(784), Err(Error::Limit(_))));
        assert!(matches!(Polynomial::new(1 << 30).unwrap().feature_map(1), Err(Error::Limit(_))));
        let map = cubic.feature_map(100).unwrap();
        assert!(matches!(
            map.transform(&ndarray::Array2::<f64>::ones((400, 100))),
            Err(Error::Limit(_))
        ));
        assert!(matches!(map.transform(&array![[1.0]]), Err(Error::Shape(_))));
        let huge = cubic.feature_map(1).unwrap().transform(&array![[1.0], [1e120]]);
        assert!(matches!(huge, Err(Error::Sample { index: 1, .. })));
    }
}
