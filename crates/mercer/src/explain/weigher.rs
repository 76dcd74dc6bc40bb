//! What each term of a document, or each feature of a vector, adds to a score.
//!
//! Everything here is a difference of two scores: that of a vector, and that of the same vector with
//! one term's weight moved to a spare column, which no support vector uses. The move keeps the
//! vector's length. For the linear kernel the difference is `wⱼxⱼ`.
//!
//! A table's cell is never absent, so under other kernels it is set against its column's usual cells.

use std::borrow::Cow;
use std::ops::Range;

use mercer_gram::Expansion;
use mercer_gram::setting::KERNEL;
use mercer_gram::statistics::{deviation, mean, sort_up, spread};
use mercer_kernels::vector::Vectors as _;
use mercer_kernels::{Predictor, Samples};
use sprs::{CsMat, CsVecView};

use crate::encode::{Coding, Encoder, Points, sparse_matrix};
use crate::kernel::{Fitted, FittedKernel, Sink, Summed, Weights};
use crate::model::TYPICAL;
use crate::{Dataset, Error, Event, Model, Monitor, Result, Silent};

/// The most entries of altered vectors, and the most scores, that are held at once.
const CHUNK: usize = 1 << 21;
/// Unless the kernel is linear, explaining takes time in the square of a record's distinct terms.
const MOST_TERMS: usize = 20_000;
/// Fewer support vectors tell how much a column counts if all would take more products than this.
const MOST_PRODUCTS: usize = 1 << 32;
const FEWEST_TYPICAL: usize = 30;
/// So many quantiles stand for a column.
const QUANTILES: usize = 8;

/// The kernel of a model, or of one of its fields, on terms or on vectors.
pub(super) struct Weigher<'a> {
    model: &'a Model,
    kernel: &'a FittedKernel,
    predictor: AnyPredictor<'a>,
    /// The number of columns that are terms. After them come unknown features, and the spare.
    terms: usize,
    /// The name of each feature of vectors, and the factor that takes its weight to its own unit.
    pub features: Vec<(String, f64)>,
    /// The columns of a table, unless the kernel is linear.
    columns: Vec<Column>,
}

/// A number or a category, as some features.
struct Column {
    features: Range<usize>,
    /// Its entries at evenly spaced ranks among the support vectors.
    quantiles: Vec<Vec<(usize, f64)>>,
}

impl Column {
    fn all(fitted: &Fitted<Coding>) -> Result<Vec<Self>> {
        let (x, mut start) = (typical(fitted, TYPICAL)?, 0);
        let column = |input| {
            let features = start..start + fitted.encoder.categories(input).map_or(1, <[_]>::len);
            start = features.end;
            let cell = |row: CsVecView<'_, f64>| {
                Vec::from_iter(features.clone().filter_map(|at| Some((at, *row.get(at)?))))
            };
            let mut cells = Vec::from_iter(x.outer_iterator().map(cell));
            sort_up(&mut cells, |cell| cell.first().map_or(0.0, |&(at, x)| (at + 1) as f64 * x));
            let ranks = spread(cells.len() / (2 * QUANTILES)..cells.len(), QUANTILES);
            Self { features, quantiles: ranks.map(|rank| cells[rank].clone()).collect() }
        };
        Ok((0..fitted.encoder.inputs.len()).map(column).collect())
    }
}

/// At most so many of the support vectors.
fn typical(fitted: &Fitted<Coding>, most: usize) -> Result<CsMat<f64>> {
    let some = fitted.select(&Vec::from_iter(spread(0..fitted.samples.count(), most)))?;
    Ok(some.samples.to_matrix(fitted.encoder.width()))
}

enum AnyPredictor<'a> {
    Terms(Predictor<'a, CsMat<f64>>),
    Summed(&'a Weights, &'a Expansion),
    Vectors(Predictor<'a, Points>),
}

impl AnyPredictor<'_> {
    fn for_each_chunk(&self, x: &CsMat<f64>, monitor: &dyn Monitor, sink: Sink<'_>) -> Result<()> {
        match self {
            Self::Terms(predictor) => predictor.for_each_chunk(x, monitor, sink),
            Self::Summed(weights, expansion) => weights.score(x, expansion, sink),
            Self::Vectors(predictor) => predictor.for_each_chunk(&Points::from(x), monitor, sink),
        }
    }
}

impl<'a> Weigher<'a> {
    pub fn new(model: &'a Model, kernel: &'a FittedKernel) -> Result<Self> {
        let (predictor, terms, features) = match kernel {
            FittedKernel::Terms(Fitted { kernel, samples, .. }) => {
                let predictor = Predictor::new(&**kernel, samples, &model.expansion)?;
                (AnyPredictor::Terms(predictor), samples.cols(), Vec::new())
            }
            FittedKernel::Summed(Summed { weights, .. }) => {
                (AnyPredictor::Summed(weights, &model.expansion), weights.shares.rows(), Vec::new())
            }
            FittedKernel::Vectors(Fitted { encoder, kernel, samples, .. }) => {
                let predictor = Predictor::new(&**kernel, samples, &model.expansion)?;
                let factors = encoder.columns().map(|(input, _)| encoder.maps[input].factor);
                let features = encoder.names().zip(factors).collect();
                (AnyPredictor::Vectors(predictor), encoder.width(), features)
            }
            _ => {
                return Err(Error::usage(format!(
                    "kernel {} has no terms to weigh; that takes a kernel such as `linear` or \
                     `rbf`, on documents or vectors",
                    kernel.spec()
                )));
            }
        };
        let columns = match kernel {
            FittedKernel::Vectors(own) if own.encoder.schema.is_some() && !own.spec.is_linear() => {
                Column::all(own)?
            }
            _ => Vec::new(),
        };
        Ok(Self { model, kernel, predictor, terms, features, columns })
    }

    pub fn is_linear(&self) -> bool {
        self.kernel.spec().is_linear()
    }

    pub fn name(&self, term: usize) -> Cow<'a, str> {
        match self.kernel.terms() {
            Some(fitted) => Cow::from(&fitted.encoder.0.spellings()[term]),
            None => Cow::from(self.features[term].0.clone()),
        }
    }

    /// Shows `visit` each term in turn, with each class and what the term adds to its score. Weights
    /// of zero may be left out.
    pub fn each_weight(
        &self,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(usize, usize, f64),
    ) -> Result<()> {
        if let AnyPredictor::Summed(weights, _) = self.predictor
            && outputs_are_classes(self.model)
        {
            for term in 0..self.terms {
                weights.of_term(term).for_each(|(class, weight)| visit(term, class, weight));
            }
            return Ok(());
        }
        let base = self.scores([vec![(self.terms, 1.0)]])?;
        let step = (CHUNK / base.len()).clamp(1, 1 << 12);
        for first in (0..self.terms).step_by(step) {
            monitor.report(Event::progress("weighing", first as f64 / self.terms as f64))?;
            let terms = first..self.terms.min(first + step);
            let scores = self.scores(terms.clone().map(|term| vec![(term, 1.0)]))?;
            for (term, scores) in terms.zip(scores.chunks(base.len())) {
                (0..base.len()).for_each(|class| visit(term, class, scores[class] - base[class]));
            }
        }
        Ok(())
    }

    /// The model's bias is for scaled features. In their own units it is the score of all zeros.
    pub fn note_intercepts(&self, classes: Range<usize>, monitor: &dyn Monitor) -> Result<()> {
        let FittedKernel::Vectors(Fitted { encoder, .. }) = self.kernel else { return Ok(()) };
        if encoder.is_plain() {
            return Ok(());
        }
        let zeros = encoder.columns().map(|(input, _)| encoder.maps[input].apply(0.0));
        let scores = self.scores([zeros.enumerate().collect()])?;
        let all = classes.map(|at| format!("`{}` {}", self.model.classes[at], scores[at]));
        let all = all.collect::<Vec<_>>().join(", ");
        let note = format!("weights are for the columns' own units, with the intercepts {all}");
        Ok(monitor.note(&note)?)
    }

    /// The records as rows.
    pub fn encode<'d>(
        &self,
        data: &'d Dataset,
        monitor: &dyn Monitor,
    ) -> Result<Cow<'d, CsMat<f64>>> {
        let x = match self.kernel {
            FittedKernel::Terms(fitted) => fitted.encode(data, true, monitor)?,
            FittedKernel::Summed(summed) => summed.fitted.encode(data, true, monitor)?,
            FittedKernel::Vectors(fitted) => {
                let points = fitted.encode(data, true, monitor)?;
                fitted.encoder.check_samples(&points, monitor)?;
                Cow::Owned(points.to_matrix(points.features()))
            }
            _ => unreachable!("only these have an explainer"),
        };
        let longest = x.outer_iterator().map(|row| row.nnz()).zip(0..).max();
        match longest.filter(|&(terms, _)| terms > MOST_TERMS && !self.is_linear()) {
            Some((terms, record)) => {
                let reason = format!(
                    "has {terms} distinct terms, but with this kernel the limit is {MOST_TERMS}; \
                     explain a part of it, or train with {}",
                    KERNEL.to("linear")
                );
                Err(data.error(record, reason).into())
            }
            None => Ok(x),
        }
    }

    /// The decision values of each row in turn.
    pub fn values(&self, x: &CsMat<f64>, monitor: &dyn Monitor) -> Result<Vec<f64>> {
        let mut values = Vec::new();
        self.predictor.for_each_chunk(x, monitor, &mut |some| {
            values.extend_from_slice(some);
            Ok(())
        })?;
        Ok(values)
    }

    /// For each column of a table, and for each class: the standard deviation of what the column
    /// adds to the scores of the support vectors. None if the records are no rows of a table.
    pub fn column_sizes(&self, monitor: &dyn Monitor) -> Result<Vec<(&'a str, Vec<f64>)>> {
        let FittedKernel::Vectors(fitted) = self.kernel else { return Ok(Vec::new()) };
        let Some(schema) = &fitted.encoder.schema else { return Ok(Vec::new()) };
        let (count, classes) =
            (fitted.samples.count(), Vec::from_iter(0..self.model.classes.len()));
        let each = count * self.terms * schema.variables.len() * QUANTILES;
        let x = typical(fitted, (MOST_PRODUCTS / each.max(1)).clamp(FEWEST_TYPICAL, TYPICAL))?;
        let inputs = Vec::from_iter(fitted.encoder.columns().map(|(input, _)| input));

        let mut added = vec![vec![vec![0.0; x.rows()]; classes.len()]; schema.variables.len()];
        for (record, row) in x.outer_iterator().enumerate() {
            monitor.report(Event::progress("weighing", record as f64 / x.rows() as f64))?;
            for (class, list) in self.contributions(row, &classes)?.into_iter().enumerate() {
                list.into_iter().for_each(|(term, own)| added[inputs[term]][class][record] += own);
            }
        }
        let sizes = |classes: Vec<Vec<f64>>| {
            Vec::from_iter(classes.iter().map(|own| deviation(own, None).unwrap_or(0.0)))
        };
        Ok(schema
            .variables
            .iter()
            .map(|own| own.name.as_str())
            .zip(added.into_iter().map(sizes))
            .collect())
    }

    /// For each of `classes`, what each term of `row` adds to its score.
    pub fn contributions(
        &self,
        row: CsVecView<'_, f64>,
        classes: &[usize],
    ) -> Result<Vec<Vec<(usize, f64)>>> {
        let entries: Vec<_> = row.iter().map(|(term, &value)| (term, value)).collect();
        if !self.columns.is_empty() {
            return self.against_quantiles(&entries, classes);
        }
        let known = &entries[..entries.partition_point(|&(term, _)| term < self.terms)];
        // A linear score is a sum, so each term can be scored alone.
        let (base, sign, length) = match self.is_linear() {
            true => (self.scores([Vec::new()])?, 1.0, 1),
            false => (self.scores([entries.clone()])?, -1.0, entries.len()),
        };
        let altered = |&(term, value): &(usize, f64)| match self.is_linear() {
            true => vec![(term, value)],
            false => {
                let others = entries.iter().copied().filter(|other| other.0 != term);
                others.chain([(row.dim(), value)]).collect()
            }
        };
        let mut lists = vec![Vec::new(); classes.len()];
        for terms in known.chunks((CHUNK / length.max(base.len())).max(1)) {
            let scores = self.scores(terms.iter().map(altered))?;
            for (&(term, _), scores) in terms.iter().zip(scores.chunks(base.len())) {
                for (list, &class) in lists.iter_mut().zip(classes) {
                    list.push((term, sign * (scores[class] - base[class]) + 0.0));
                }
            }
        }
        Ok(lists)
    }

    /// The row's score, less its mean score with a column's quantiles in place of its own cell.
    fn against_quantiles(
        &self,
        entries: &[(usize, f64)],
        classes: &[usize],
    ) -> Result<Vec<Vec<(usize, f64)>>> {
        let (own, mut lists) = (self.scores([entries.to_vec()])?, vec![Vec::new(); classes.len()]);
        let around = |Column { features, .. }: &Column| {
            [features.start, features.end].map(|end| entries.partition_point(|entry| entry.0 < end))
        };
        for columns in
            self.columns.chunks((CHUNK / QUANTILES / entries.len().max(own.len())).max(1))
        {
            let rows = columns.iter().flat_map(|column| {
                let [start, end] = around(column);
                column
                    .quantiles
                    .iter()
                    .map(move |cell| [&entries[..start], cell, &entries[end..]].concat())
            });
            let scores = self.scores(rows)?;
            let mut rest = scores.chunks(own.len());
            for column in columns {
                let altered = Vec::from_iter(rest.by_ref().take(column.quantiles.len()));
                // A category goes by the one that the row has. A missing one has no name.
                let term = match around(column) {
                    [start, end] if start < end => entries[start].0,
                    _ if column.features.len() == 1 => column.features.start,
                    _ => continue,
                };
                for (list, &class) in lists.iter_mut().zip(classes) {
                    let usual = mean(altered.iter().map(|scores| scores[class]));
                    list.push((term, own[class] - usual.unwrap_or(own[class])));
                }
            }
        }
        Ok(lists)
    }

    /// For each row in turn, a score for each class.
    fn scores(&self, rows: impl IntoIterator<Item = Vec<(usize, f64)>>) -> Result<Vec<f64>> {
        let (x, mut scores) = (sparse_matrix(rows, self.terms), Vec::new());
        self.predictor.for_each_chunk(&x, &Silent, &mut |values| {
            let records = values.chunks(self.model.rule.outputs());
            records.for_each(|one| by_class(self.model, one, &mut scores));
            Ok(())
        })?;
        Ok(scores)
    }
}

/// Appends each class's mean over the decision values that are for or against it.
pub(super) fn by_class(model: &Model, values: &[f64], out: &mut Vec<f64>) {
    means_by_class(model, values, -1.0, out);
}

/// The same for sizes, which count alike on both sides.
pub(super) fn sizes_by_class(model: &Model, sizes: &[f64]) -> Vec<f64> {
    let mut out = Vec::new();
    means_by_class(model, sizes, 1.0, &mut out);
    out
}

fn means_by_class(model: &Model, values: &[f64], against: f64, out: &mut Vec<f64>) {
    let rule = model.rule;
    if outputs_are_classes(model) {
        return out.extend_from_slice(values);
    }
    let start = out.len();
    out.resize(start + rule.classes(), 0.0);
    for (output, value) in values.iter().enumerate() {
        let (negative, positive) = rule.sides(output);
        let share = value / (rule.classes() - 1) as f64;
        out[start + positive] += share;
        out[start + negative.unwrap_or(0)] += against * share;
    }
}

fn outputs_are_classes(model: &Model) -> bool {
    let rule = model.rule;
    rule.outputs() == rule.classes() && rule.sides(0).0.is_none()
}
