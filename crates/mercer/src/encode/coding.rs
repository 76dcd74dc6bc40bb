//! Imputation, scaling and one-hot coding, as fitted to the training rows.

use std::sync::Arc;

use mercer_data::{FeatureIndex, RowKind, TableSchema, Values, Vectors};
use mercer_gram::setting::SCALE;

use super::Scaling;
use crate::{Error, Result};

/// Sparse rows may be filled in whole while that makes no more values than this.
const FILLED: usize = 1 << 24;

/// Turns rows as they were read into the vectors that a kernel compares.
///
/// Each input is a feature of the rows. It makes one column of the vectors or, if it is
/// categorical, one for each category.
#[derive(Clone, Debug)]
pub(crate) struct Coding {
    pub inputs: FeatureIndex,
    /// Whether the training rows were dense, so that no row may have other features.
    pub is_dense: bool,
    pub schema: Option<Arc<TableSchema>>,
    pub scaling: Scaling,
    /// One for each input.
    pub maps: Vec<Affine>,
}

/// `(x − shift) × factor`, with `fill` for an `x` that is missing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Affine {
    pub fill: f64,
    pub shift: f64,
    pub factor: f64,
}

/// A coding, and what else was learnt with it.
#[derive(Clone)]
pub(crate) struct FittedCoding {
    pub coding: Arc<Coding>,
    /// `features × variance` of the coded training rows, or `None` if all their entries are equal.
    spread: Option<f64>,
    pub missing: usize,
    /// The number of inputs that were not shifted, so that they stay sparse.
    pub unshifted: usize,
}

impl Affine {
    pub const IDENTITY: Self = Self { fill: 0.0, shift: 0.0, factor: 1.0 };

    #[inline]
    pub fn apply(&self, value: f64) -> f64 {
        (if value.is_nan() { self.fill } else { value } - self.shift) * self.factor
    }
}

impl Coding {
    /// Takes these features as they are.
    pub fn plain(inputs: FeatureIndex) -> Self {
        let maps = vec![Affine::IDENTITY; inputs.len()];
        Self { inputs, is_dense: false, schema: None, scaling: Scaling::None, maps }
    }

    /// Whether it takes LIBSVM rows as they are.
    pub fn is_plain(&self) -> bool {
        !self.is_dense && self.scaling == Scaling::None
    }

    /// Learns from `rows` alone.
    pub fn learn(scaling: Scaling, vectors: &Vectors, rows: &[usize]) -> Result<FittedCoding> {
        let (inputs, is_dense, n) = (vectors.columns(), vectors.width().is_some(), rows.len());
        let summaries = Summary::all(vectors, &inputs, rows);
        let is_images = matches!(vectors.row_kind, RowKind::Images);
        let peak = is_images.then(|| summaries.iter().map(Summary::magnitude).fold(0.0, f64::max));
        let may_fill = vectors.len().saturating_mul(inputs.len()) <= FILLED;
        let mut schema = vectors.schema().map(|own| TableSchema::clone(own));

        let (mut maps, mut moments) = (Vec::new(), Vec::new());
        let (mut missing, mut unshifted) = (0, 0);
        for (input, own) in summaries.iter().enumerate() {
            let names = schema.as_mut().and_then(|all| all.variables[input].categories.as_mut());
            if let Some(names) = names {
                let shares = keep_categories(names, vectors, input, rows);
                moments.extend(shares.into_iter().map(|p| (p, p * (1.0 - p))));
                maps.push(Affine::IDENTITY);
                continue;
            }
            let (mut shift, divisor) = match scaling {
                Scaling::Standard => (own.mean, own.unit() * own.variance.sqrt()),
                Scaling::MinMax => (own.low, own.high - own.low),
                Scaling::Max => (0.0, peak.unwrap_or(own.magnitude())),
                Scaling::None => (0.0, 1.0),
            };
            if shift != 0.0 && !(is_dense || may_fill || 2 * own.count >= n) {
                (shift, unshifted) = (0.0, unshifted + 1);
            }
            // Nothing is known of a column that is missing in every row, so it must not count.
            let factor = match divisor {
                _ if is_dense && own.count == 0 => 0.0,
                0.0 => 1.0,
                _ => divisor.recip(),
            };
            if !(divisor.is_finite() && factor.is_finite()) {
                let title = Self::title_in(schema.as_ref(), &inputs, input);
                return Err(Error::data(format!(
                    "{title} runs from {:e} to {:e}, which is too extreme to scale; change its unit",
                    own.low, own.high
                )));
            }
            let map = Affine { fill: own.mean, shift, factor };
            let variance = match scaling {
                _ if own.variance == 0.0 => 0.0,
                Scaling::Standard => 1.0,
                _ => own.variance * (own.unit() * factor).powi(2),
            };
            moments.push((map.apply(own.mean), variance));
            missing += if is_dense { n - own.count } else { 0 };
            maps.push(map);
        }

        // Sparse rows are as wide as the features that these rows have.
        let mut features = moments.len() as u64;
        if !is_dense {
            let occurs = || summaries.iter().map(|own| own.count > 0);
            moments = moments.into_iter().zip(occurs()).filter(|x| x.1).map(|x| x.0).collect();
            let own = inputs.features().iter().zip(occurs()).filter(|x| x.1).map(|x| *x.0);
            features = FeatureIndex::new(own.collect()).span().max(vectors.least_span);
        }
        let coding =
            Arc::new(Self { inputs, is_dense, schema: schema.map(Arc::new), scaling, maps });
        Ok(FittedCoding { coding, spread: spread(&moments, features), missing, unshifted })
    }

    /// Whether [`learn`](Self::learn) depends on which rows it learns from.
    pub fn is_learnt(scaling: Scaling, vectors: &Vectors) -> bool {
        let has_categories = (vectors.schema())
            .is_some_and(|schema| schema.variables.iter().any(|one| one.categories.is_some()));
        match (scaling, &vectors.row_kind, vectors.values()) {
            (Scaling::None, _, Values::Bytes(_)) => has_categories,
            (Scaling::None, _, Values::Floats(all)) => {
                has_categories || all.iter().any(|value| value.is_nan())
            }
            // If most images have a white pixel, every fold divides by 255.
            (Scaling::Max, RowKind::Images, Values::Bytes(all)) => {
                let is_white = |&row: &usize| all[vectors.range(row)].contains(&u8::MAX);
                2 * (0..vectors.len()).filter(is_white).count() <= vectors.len()
            }
            _ => true,
        }
    }

    pub fn categories(&self, input: usize) -> Option<&[String]> {
        self.schema.as_ref()?.variables[input].categories.as_deref()
    }

    /// For each column of the vectors, its input and, if that is categorical, its category.
    pub fn columns(&self) -> impl Iterator<Item = (usize, Option<&str>)> {
        (0..self.inputs.len()).flat_map(|input| {
            let names = self.categories(input);
            let count = names.map_or(1, <[String]>::len);
            (0..count).map(move |at| (input, names.map(|names| names[at].as_str())))
        })
    }

    /// The number of columns of the vectors.
    pub fn width(&self) -> usize {
        self.columns().count()
    }

    /// Each column's name: a feature's number, a table's `mass`, or `island=Dream`.
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.columns().map(|(input, category)| match (&self.schema, category) {
            (None, _) => self.inputs.features()[input].to_string(),
            (Some(schema), None) => schema.variables[input].name.clone(),
            (Some(schema), Some(name)) => format!("{}={name}", schema.variables[input].name),
        })
    }

    /// An input, as a message names it.
    pub fn title(&self, input: usize) -> String {
        Self::title_in(self.schema.as_deref(), &self.inputs, input)
    }

    fn title_in(schema: Option<&TableSchema>, inputs: &FeatureIndex, input: usize) -> String {
        let numbered = || format!("feature {}", inputs.features()[input]);
        schema.map_or_else(numbered, |schema| schema.title(input))
    }

    pub fn describe(&self) -> String {
        let (inputs, width) = (self.inputs.len(), self.width());
        let mut text = format!("{width}");
        if width != inputs {
            text += &format!(", from {inputs} columns");
        }
        text += &format!("; {}", SCALE.to(self.scaling));
        if let (Scaling::Max, [first, rest @ ..]) = (self.scaling, &self.maps[..])
            && rest.iter().all(|map| map.factor == first.factor)
        {
            text += &format!(", which divides by {}", first.factor.recip() as f32);
        }
        text
    }
}

impl FittedCoding {
    /// The value of `gamma=scale`, as [`scale_gamma`](mercer_kernels::vector::scale_gamma) would
    /// find it from the coded training rows.
    pub fn gamma(&self) -> Result<f64> {
        match self.spread.map_or(1.0, f64::recip) {
            gamma if gamma.is_finite() && gamma > 0.0 => Ok(gamma),
            _ => Err(Error::data(format!(
                "gamma cannot be set from values this extreme, which overflow the kernel: scale \
                 the features to about [-1, 1], as {} does",
                SCALE.to("standard")
            ))),
        }
    }
}

/// Keeps the categories that `rows` have, sorted, and gives each one's share of them.
fn keep_categories(
    names: &mut Vec<String>,
    vectors: &Vectors,
    input: usize,
    rows: &[usize],
) -> Vec<f64> {
    let mut counts = vec![0_usize; names.len() + 1];
    for &row in rows {
        counts[vectors.values().get(vectors.range(row).start + input) as usize] += 1;
    }
    let mut kept: Vec<_> = names.drain(..).zip(&counts[1..]).collect();
    kept.retain(|(name, count)| **count > 0 && !name.is_empty());
    kept.sort_unstable();
    let shares = kept.iter().map(|(_, count)| **count as f64 / rows.len() as f64).collect();
    names.extend(kept.into_iter().map(|(name, _)| name));
    shares
}

/// `features × variance` over all entries, from the mean and the variance of each column. The
/// features that have none are zero.
fn spread(moments: &[(f64, f64)], features: u64) -> Option<f64> {
    let zeros = (features - moments.len() as u64) as f64;
    let first = moments.first()?.0;
    if moments.iter().all(|&own| own == (first, 0.0)) && (zeros == 0.0 || first == 0.0) {
        return None;
    }
    let all = moments.iter().map(|(mean, _)| mean).sum::<f64>() / features as f64;
    let squares = moments.iter().map(|(mean, variance)| variance + (mean - all).powi(2));
    Some(squares.sum::<f64>() + zeros * all * all)
}

/// The values of one feature. A sparse row that lacks it counts as 0.
#[derive(Clone, Copy)]
struct Summary {
    /// The number of rows that store a value, which is not missing.
    pub count: usize,
    pub low: f64,
    pub high: f64,
    pub mean: f64,
    /// In units of [`unit`](Self::unit), with the mean in place of each missing value.
    pub variance: f64,
}

impl Summary {
    /// The summary of each of `columns`, over `rows`.
    pub fn all(vectors: &Vectors, columns: &FeatureIndex, rows: &[usize]) -> Vec<Self> {
        let (low, high, n) = (f64::INFINITY, f64::NEG_INFINITY, rows.len());
        let mut all = vec![Self { count: 0, low, high, mean: 0.0, variance: 0.0 }; columns.len()];
        visit(vectors, columns, rows, &mut all, |own, value| {
            own.count += 1;
            own.low = if value < own.low { value } else { own.low };
            own.high = if value > own.high { value } else { own.high };
            own.mean += value;
        });
        let zeros = |own: &Self| if vectors.width().is_none() { n - own.count } else { 0 };
        for own in &mut all {
            if zeros(own) > 0 || own.count == 0 {
                (own.low, own.high) = (own.low.min(0.0), own.high.max(0.0));
            }
            own.mean = (own.mean / (own.count + zeros(own)).max(1) as f64).clamp(own.low, own.high);
        }

        let mut sums: Vec<_> = all.iter().map(|own| (own.mean, own.unit().recip(), 0.0)).collect();
        visit(vectors, columns, rows, &mut sums, |(mean, factor, sum), value| {
            *sum += ((value - *mean) * *factor).powi(2);
        });
        for (own, (mean, factor, sum)) in all.iter_mut().zip(sums) {
            let of_zeros = (zeros(own) as f64 * mean * factor) * (mean * factor);
            own.variance = (sum + of_zeros) / n.max(1) as f64;
        }
        all
    }

    /// A power of two near the range, in which squares neither overflow nor vanish.
    pub fn unit(&self) -> f64 {
        let range = self.high - self.low;
        if range > 0.0 { range.log2().floor().clamp(-1000.0, 1000.0).exp2() } else { 1.0 }
    }

    pub fn magnitude(&self) -> f64 {
        self.high.max(-self.low)
    }
}

/// Shows each value that is not missing to its column's state.
fn visit<T>(
    vectors: &Vectors,
    columns: &FeatureIndex,
    rows: &[usize],
    states: &mut [T],
    see: impl Fn(&mut T, f64),
) {
    for &row in rows {
        match (vectors.width(), vectors.values()) {
            (Some(_), Values::Bytes(all)) => {
                let pairs = states.iter_mut().zip(&all[vectors.range(row)]);
                pairs.for_each(|(state, &value)| see(state, value.into()));
            }
            (Some(_), Values::Floats(all)) => {
                let pairs = states.iter_mut().zip(&all[vectors.range(row)]);
                pairs.filter(|pair| !pair.1.is_nan()).for_each(|(state, &value)| see(state, value));
            }
            (None, _) => {
                let pairs = vectors.row(row).filter_map(|(at, x)| Some((columns.find(at)?, x)));
                pairs.for_each(|(column, value)| see(&mut states[column], value));
            }
        }
    }
}
