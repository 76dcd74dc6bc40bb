//! Imputation, scaling and one-hot coding, as fitted to the training rows.

use std::sync::Arc;

use super::summary::Summary;
use crate::data::{Columns, Form, Schema, Values, Vectors};
use crate::kernel::Choice;
use crate::{Error, KernelSpec, Result, Scaling};

/// Sparse rows may be filled in whole while that makes no more values than this.
const FILLED: usize = 1 << 24;

/// Turns rows as they were read into the vectors that a kernel compares.
///
/// Each input is a feature of the rows. It makes one column of the vectors or, if it is
/// categorical, one for each category.
#[derive(Clone, Debug)]
pub(crate) struct Coding {
    pub inputs: Columns,
    /// Whether the training rows were dense, so that no row may have other features.
    pub is_dense: bool,
    pub schema: Option<Arc<Schema>>,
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
pub(crate) struct Fitted {
    pub coding: Coding,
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

impl Choice {
    /// What was asked for, or else what suits the rows and the kernel.
    pub fn scaling_for(&self, vectors: &Vectors, spec: Option<&KernelSpec>) -> Scaling {
        let terms = spec.iter().flat_map(|spec| &spec.terms);
        let takes_counts = terms.into_iter().any(|t| matches!(t.entry.name, "chi2" | "diffusion"));
        self.scaling.unwrap_or(match vectors.form {
            Form::Plain => Scaling::None,
            Form::Array | Form::Table(_) if !takes_counts => Scaling::Standard,
            _ => Scaling::Max,
        })
    }
}

impl Coding {
    /// Takes these features as they are.
    pub fn plain(inputs: Columns) -> Self {
        let maps = vec![Affine::IDENTITY; inputs.len()];
        Self { inputs, is_dense: false, schema: None, scaling: Scaling::None, maps }
    }

    /// Whether it takes LIBSVM rows as they are.
    pub fn is_plain(&self) -> bool {
        !self.is_dense && self.scaling == Scaling::None
    }

    /// Learns from `rows` alone.
    pub fn fit(scaling: Scaling, vectors: &Vectors, rows: &[usize]) -> Result<Fitted> {
        let (inputs, is_dense, n) = (vectors.columns(), vectors.width().is_some(), rows.len());
        let summaries = Summary::all(vectors, &inputs, rows);
        let is_images = matches!(vectors.form, Form::Images);
        let peak = is_images.then(|| summaries.iter().map(Summary::magnitude).fold(0.0, f64::max));
        let may_fill = vectors.len().saturating_mul(inputs.len()) <= FILLED;
        let mut schema = vectors.schema().map(|own| Schema::clone(own));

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
            features = Columns::new(own.collect()).span().max(vectors.least_span);
        }
        let coding = Self { inputs, is_dense, schema: schema.map(Arc::new), scaling, maps };
        Ok(Fitted { coding, spread: spread(&moments, features), missing, unshifted })
    }

    /// Whether [`fit`](Self::fit) depends on which rows it learns from.
    pub fn is_learnt(scaling: Scaling, vectors: &Vectors) -> bool {
        let has_categories = (vectors.schema())
            .is_some_and(|schema| schema.variables.iter().any(|one| one.categories.is_some()));
        match (scaling, &vectors.form, vectors.values()) {
            (Scaling::None, _, Values::Bytes(_)) => has_categories,
            (Scaling::None, _, Values::Floats(all)) => {
                has_categories || all.iter().any(|value| value.is_nan())
            }
            // If most images have a white pixel, every fold divides by 255.
            (Scaling::Max, Form::Images, Values::Bytes(all)) => {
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

    fn title_in(schema: Option<&Schema>, inputs: &Columns, input: usize) -> String {
        let numbered = || format!("feature {}", inputs.features()[input]);
        schema.map_or_else(numbered, |schema| schema.title(input))
    }

    pub fn describe(&self) -> String {
        let (inputs, width) = (self.inputs.len(), self.width());
        let mut text = format!("{width}");
        if width != inputs {
            text += &format!(", from {inputs} columns");
        }
        text += &format!("; --scale {}", self.scaling);
        if let (Scaling::Max, [first, rest @ ..]) = (self.scaling, &self.maps[..])
            && rest.iter().all(|map| map.factor == first.factor)
        {
            text += &format!(", which divides by {}", first.factor.recip() as f32);
        }
        text
    }
}

impl Fitted {
    /// The value of `gamma=scale`, as [`scale_gamma`](mercer_kernels::vector::scale_gamma) would
    /// find it from the coded training rows.
    pub fn gamma(&self) -> Result<f64> {
        match self.spread.map_or(1.0, f64::recip) {
            gamma if gamma.is_finite() && gamma > 0.0 => Ok(gamma),
            _ => Err(Error::data(
                "gamma cannot be set from values this extreme, which overflow the kernel: scale \
                 the features to about [-1, 1], as --scale standard does",
            )),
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
