//! A linear model of documents as weights on their terms. It holds none of the documents.

use std::sync::Arc;

use mercer_gram::{Expansion, Gram, Monitor};
use rayon::prelude::*;
use sprs::{CsMat, CsMatI};

use super::samples::{AnyFitted, OnCross, OnGram};
use super::{Fitted, KernelSpec, Scorer, Sink, Term};
use crate::encode::Terms;
use crate::{Dataset, Error, Kind, Result};

/// The most decision values that are held at once.
const MOST_VALUES: usize = 1 << 20;

/// `w = Σᵢ βᵢ xᵢ` for each output of an expansion.
#[derive(Clone)]
pub(crate) struct Weights {
    /// A row for each term and a column for each output, in shares of that output's unit.
    pub shares: CsMatI<f32, u32, usize>,
    /// Each output's largest weight. In a regression it may be beyond single precision.
    pub units: Vec<f64>,
}

impl Weights {
    /// Of the kernel `factor·x·z`, whose support vectors are these rows.
    fn new((x, support): (&CsMat<f64>, &[usize]), expansion: &Expansion, factor: f64) -> Self {
        let outputs = Vec::from_iter(expansion.outputs());
        let zeros = || vec![0.0; x.cols()];
        let sums = outputs.par_iter().map_init(zeros, |w, output| {
            let rows = output.indices.iter().filter_map(|&row| x.outer_view(support[row]));
            for (row, beta) in rows.zip(output.coefficients) {
                row.iter().for_each(|(term, value)| w[term] += beta * value);
            }
            let met = (0..).zip(w).filter(|(_, weight)| **weight != 0.0);
            let (terms, own): (Vec<u32>, Vec<f64>) =
                met.map(|(term, weight)| (term, std::mem::take(weight))).unzip();
            let unit = own.iter().fold(0.0, |most, weight| weight.abs().max(most));
            (terms, Vec::from_iter(own.iter().map(|weight| (weight / unit) as f32)), factor * unit)
        });
        let (mut starts, mut terms, mut shares, mut units) = (vec![0], vec![], vec![], vec![]);
        for (own_terms, own_shares, unit) in sums.collect::<Vec<_>>() {
            terms.extend(own_terms);
            shares.extend(own_shares);
            starts.push(terms.len());
            units.push(unit);
        }
        let shape = (x.cols(), units.len());
        Self { shares: CsMatI::new_csc(shape, starts, terms, shares).into_csr(), units }
    }

    /// The outputs in which a term counts, each with its weight there.
    pub fn of_term(&self, term: usize) -> impl Iterator<Item = (usize, f64)> {
        let (outputs, shares) = self.row(term);
        let weight = |(&output, &share): (&u32, &f32)| {
            (output as usize, f64::from(share) * self.units[output as usize])
        };
        outputs.iter().zip(shares).map(weight)
    }

    fn row(&self, term: usize) -> (&[u32], &[f32]) {
        self.shares.outer_view(term).map(|row| row.into_raw_storage()).unwrap_or_default()
    }

    /// Shows `sink` the decision values of the rows of `x`, with the biases of `expansion`.
    pub fn score(&self, x: &CsMat<f64>, expansion: &Expansion, sink: Sink<'_>) -> Result<()> {
        let biases = Vec::from_iter(expansion.outputs().map(|output| output.bias));
        let height = (MOST_VALUES / biases.len()).max(1);
        for first in (0..x.rows()).step_by(height) {
            let mut values = vec![0.0; height.min(x.rows() - first) * biases.len()];
            values.par_chunks_mut(biases.len()).enumerate().for_each(|(row, values)| {
                for (term, value) in x.outer_view(first + row).iter().flat_map(|row| row.iter()) {
                    let (outputs, shares) = self.row(term);
                    let products = shares.iter().map(|&share| f64::from(share) * value);
                    // A common term counts in every output.
                    match outputs.len() == values.len() {
                        true => values.iter_mut().zip(products).for_each(|(sum, own)| *sum += own),
                        false => outputs
                            .iter()
                            .zip(products)
                            .for_each(|(&at, own)| values[at as usize] += own),
                    }
                }
                for ((value, unit), bias) in values.iter_mut().zip(&self.units).zip(&biases) {
                    *value = *value * unit + bias;
                }
            });
            sink(&values)?;
        }
        Ok(())
    }
}

/// The linear kernel on terms, with weights in place of its support vectors.
#[derive(Clone)]
pub(crate) struct Summed {
    /// It has no samples.
    pub fitted: Arc<Fitted<Terms>>,
    pub weights: Arc<Weights>,
    /// The number of support vectors that were summed.
    pub size: usize,
}

impl Summed {
    /// The kernel must be linear, and these of its samples the support vectors of the expansion.
    pub fn new(fitted: &Fitted<Terms>, support: &[usize], expansion: &Expansion) -> Result<Self> {
        let factor = fitted.spec.terms.iter().map(Term::weight).sum();
        let weights = Weights::new((&fitted.samples, support), expansion, factor).into();
        Ok(Self { fitted: fitted.select(&[])?.into(), weights, size: support.len() })
    }

    pub fn has_no_documents() -> Error {
        Error::usage("a linear model of text holds weights, and none of its training documents")
    }
}

impl AnyFitted for Summed {
    fn kind(&self) -> Kind {
        Kind::Documents
    }

    fn spec(&self) -> &KernelSpec {
        &self.fitted.spec
    }

    fn size(&self) -> usize {
        self.size
    }

    fn gram<'a>(&'a self, _: &'a Dataset, _: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        Err(Self::has_no_documents())
    }

    fn lend_gram(&self, new: Option<&Dataset>, visit: OnGram<'_>) -> Result<()> {
        self.fitted.lend_gram(Some(new.ok_or_else(Self::has_no_documents)?), visit)
    }

    fn lend_cross(&self, _: &Dataset, _: &dyn Monitor, _: OnCross<'_>) -> Result<()> {
        Err(Self::has_no_documents())
    }

    fn scorer<'a>(&'a self, expansion: &'a Expansion) -> Result<Scorer<'a>> {
        Ok(Box::new(move |data, starts_file, monitor, sink| {
            self.weights.score(&*self.fitted.encode(data, starts_file, monitor)?, expansion, sink)
        }))
    }
}
