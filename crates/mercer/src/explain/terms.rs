//! Which terms make a class's score.
//!
//! Everything here is a difference of two scores: that of a vector, and that of the same vector with
//! one term's weight moved to a spare column, which no support vector uses. The move keeps the
//! vector's length. For the linear kernel the difference is `wⱼxⱼ`.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use mercer_gram::Expansion;
use mercer_gram::setting::KERNEL;
use mercer_kernels::Predictor;
use mercer_kernels::vector::Vectors as _;
use sprs::{CsMat, CsVecView};

use crate::encode::{Encoder, Points, sparse_matrix};
use crate::kernel::{Fitted, FittedKernel, Sink, Summed, Weights};
use crate::predict::each_batch;
use crate::warnings::WarningCollector;
use crate::{Dataset, Error, Event, Model, Monitor, Predictions, Result, Silent, Source};

/// The most entries of altered vectors, and the most scores, that are held at once.
const CHUNK: usize = 1 << 21;
/// Unless the kernel is linear, explaining takes time in the square of a record's distinct terms.
const MOST_TERMS: usize = 20_000;

/// Tells which terms of documents, or which features of vectors, make a [`Model`]'s scores.
///
/// A class's score is its decision value. Of two classes the negative one has minus the decision
/// value, and in one-vs-one a class has the mean over its pairs.
///
/// ```
/// use mercer::{Dataset, Silent, Trainer};
///
/// let texts = ["Wheat prices", "Wheat output", "Crude prices", "Crude output"];
/// let data = Dataset::from_documents(texts).with_labels(["grain", "grain", "oil", "oil"])?;
/// let model = Trainer::new().fit(&data, &Silent)?;
/// let strongest = model.explainer()?.top(1).class("oil")?.weights(&Silent)?;
/// assert_eq!(strongest[0].term, "crude");
/// # Ok::<(), mercer::Error>(())
/// ```
pub struct Explainer<'a> {
    model: &'a Model,
    predictor: AnyPredictor<'a>,
    /// The number of columns that are terms. After them come unknown features, and the spare.
    terms: usize,
    /// The name of each feature of vectors, and the factor that takes its weight to its own unit.
    features: Vec<(String, f64)>,
    is_scaled: bool,
    top: usize,
    class: Option<usize>,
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

/// What one term adds to one class's score.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TermWeight<'a> {
    /// The class.
    pub class: &'a str,
    /// A term in its commonest spelling, a word of a sequence, a feature's number, a table's column,
    /// or a category as in `island=Dream`.
    pub term: Cow<'a, str>,
    /// Above zero if the term speaks for the class.
    pub weight: f64,
}

/// Why one record has its score for one class.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation<'a> {
    /// The record's id.
    pub id: &'a str,
    /// The class.
    pub class: &'a str,
    /// The class's score.
    pub score: f64,
    /// The terms that count most, for or against, the strongest first.
    pub terms: Vec<TermWeight<'a>>,
}

impl<'a> Explainer<'a> {
    pub(super) fn new(model: &'a Model) -> Result<Self> {
        let (predictor, terms, features) = match &model.kernel {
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
                    model.kernel()
                )));
            }
        };
        let (is_scaled, top, class) = (false, usize::MAX, None);
        Ok(Self { model, predictor, terms, features, is_scaled, top, class })
    }

    /// Lists only so many terms for each class, instead of all.
    #[must_use]
    pub fn top(self, top: usize) -> Self {
        Self { top, ..self }
    }

    /// Gives [`weights`](Self::weights) for the features as they were scaled, which makes them
    /// comparable, instead of in their own units.
    #[must_use]
    pub fn scaled(self) -> Self {
        Self { is_scaled: true, ..self }
    }

    /// Speaks only of this class.
    pub fn class(self, name: &str) -> Result<Self> {
        Ok(Self { class: Some(self.model.find_class(name)?), ..self })
    }

    /// For each class in turn, the terms by what they add to its score as a record's only term,
    /// from the highest down. With the linear kernel, these are the coefficients `w`, for each
    /// feature in its own unit; the monitor then hears the intercepts that go with them.
    pub fn weights(&self, monitor: &dyn Monitor) -> Result<Vec<TermWeight<'a>>> {
        let classes = self.class.map_or(0..self.model.classes.len(), |only| only..only + 1);
        let is_linear = self.is_linear();
        let units = if is_linear && !self.is_scaled { &self.features[..] } else { &[] };
        // Each class's list, and a weight that the last of its top terms is known to have.
        let mut lists = vec![(Vec::new(), f64::NEG_INFINITY); classes.len()];
        self.each_weight(monitor, |term, class, weight| {
            let weight = weight * units.get(term).map_or(1.0, |own| own.1);
            let Some((list, least)) = lists.get_mut(class.wrapping_sub(classes.start)) else {
                return;
            };
            if weight != 0.0 && weight > *least {
                list.push((term, weight));
                if list.len() / 2 > self.top {
                    self.rank(list, |weight| weight);
                    *least = list.last().map_or(f64::INFINITY, |last| last.1);
                }
            }
        })?;
        if is_linear {
            self.note_intercepts(classes.clone(), monitor)?;
        }
        let named = classes.zip(lists).flat_map(|(class, (mut list, _))| {
            self.rank(&mut list, |weight| weight);
            self.name(class, list)
        });
        Ok(named.collect())
    }

    /// Shows `visit` each term in turn, with each class and what the term adds to its score. Weights
    /// of zero may be left out.
    fn each_weight(
        &self,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(usize, usize, f64),
    ) -> Result<()> {
        if let AnyPredictor::Summed(weights, _) = self.predictor
            && self.outputs_are_classes()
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
    fn note_intercepts(&self, classes: Range<usize>, monitor: &dyn Monitor) -> Result<()> {
        let Some(Fitted { encoder, .. }) = self.model.on_vectors() else { return Ok(()) };
        if self.is_scaled || encoder.is_plain() {
            return Ok(());
        }
        let zeros = encoder.columns().map(|(input, _)| encoder.maps[input].apply(0.0));
        let scores = self.scores([zeros.enumerate().collect()])?;
        let all = classes.map(|at| format!("`{}` {}", self.model.classes[at], scores[at]));
        let all = all.collect::<Vec<_>>().join(", ");
        let note = format!("weights are for the columns' own units, with the intercepts {all}");
        Ok(monitor.note(&note)?)
    }

    /// Shows `visit` why each record gets each of its labels; or, if it gets none, why the best
    /// falls short.
    pub fn explain(
        &self,
        data: &Dataset,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&Explanation<'_>) -> Result<()>,
    ) -> Result<()> {
        WarningCollector::run(data, monitor, |collector| {
            self.explain_batch(data, collector, &mut visit)
        })
    }

    /// [`explain`](Self::explain) for files of any size, which it reads in batches.
    pub fn explain_files(
        &self,
        source: &Source,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&Explanation<'_>) -> Result<()>,
    ) -> Result<()> {
        each_batch(self.model, source, monitor, &mut |data, _, monitor| {
            self.explain_batch(data, monitor, &mut visit)
        })
    }

    fn explain_batch(
        &self,
        data: &Dataset,
        monitor: &dyn Monitor,
        visit: &mut dyn FnMut(&Explanation<'_>) -> Result<()>,
    ) -> Result<()> {
        let x = match &self.model.kernel {
            FittedKernel::Terms(fitted) => fitted.encode(data, true, monitor)?,
            FittedKernel::Summed(summed) => summed.fitted.encode(data, true, monitor)?,
            FittedKernel::Vectors(fitted) => {
                let points = fitted.encode(data, true, monitor)?;
                fitted.encoder.check_samples(&points, monitor)?;
                Cow::Owned(points.to_matrix(points.features()))
            }
            _ => unreachable!("only these have an explainer"),
        };
        let mut values = Vec::new();
        self.predictor.for_each_chunk(&x, monitor, &mut |some| {
            values.extend_from_slice(some);
            Ok(())
        })?;
        let mut predictions = Predictions::new(self.model, None);
        predictions.extend(&values, data)?;
        let outputs = values.chunks(self.model.rule.outputs());
        let records = x.outer_iterator().zip(outputs).zip(predictions.iter());
        for (record, ((row, values), prediction)) in records.enumerate() {
            monitor.report(Event::progress("explaining", record as f64 / data.len() as f64))?;
            let mut scores = Vec::new();
            self.by_class(values, &mut scores);
            let classes = prediction.to_explain(self.class, &scores);
            if row.nnz() > MOST_TERMS && !self.is_linear() {
                return Err(data.error(record, format!(
                    "has {} distinct terms, but with this kernel the limit is {MOST_TERMS}; explain \
                     a part of it, or train with {}", row.nnz(), KERNEL.to("linear"))).into());
            }
            let lists = self.contributions(row, &scores, &classes)?;
            for (&class, mut list) in classes.iter().zip(lists) {
                self.rank(&mut list, f64::abs);
                let (id, terms) = (&data.origins().ids[record], self.name(class, list).collect());
                let (class, score) = (&self.model.classes[class], scores[class]);
                visit(&Explanation { id, class, score, terms })?;
            }
        }
        Ok(())
    }

    /// For each of `classes`, what each term of `row` adds to its score.
    fn contributions(
        &self,
        row: CsVecView<'_, f64>,
        whole: &[f64],
        classes: &[usize],
    ) -> Result<Vec<Vec<(usize, f64)>>> {
        let entries: Vec<_> = row.iter().map(|(term, &value)| (term, value)).collect();
        let known = &entries[..entries.partition_point(|&(term, _)| term < self.terms)];
        // A linear score is a sum, so each term can be scored alone.
        let (base, sign, length) = match self.is_linear() {
            true => (self.scores([Vec::new()])?, 1.0, 1),
            false => (whole.to_vec(), -1.0, entries.len()),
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

    /// For each row in turn, a score for each class.
    fn scores(&self, rows: impl IntoIterator<Item = Vec<(usize, f64)>>) -> Result<Vec<f64>> {
        let (x, mut scores) = (sparse_matrix(rows, self.terms), Vec::new());
        self.predictor.for_each_chunk(&x, &Silent, &mut |values| {
            let records = values.chunks(self.model.rule.outputs());
            records.for_each(|one| self.by_class(one, &mut scores));
            Ok(())
        })?;
        Ok(scores)
    }

    /// Appends each class's mean over the decision values that are for or against it.
    fn by_class(&self, values: &[f64], out: &mut Vec<f64>) {
        let rule = self.model.rule;
        if self.outputs_are_classes() {
            return out.extend_from_slice(values);
        }
        let start = out.len();
        out.resize(start + rule.classes(), 0.0);
        for (output, value) in values.iter().enumerate() {
            let (negative, positive) = rule.sides(output);
            let share = value / (rule.classes() - 1) as f64;
            out[start + positive] += share;
            out[start + negative.unwrap_or(0)] -= share;
        }
    }

    fn outputs_are_classes(&self) -> bool {
        let rule = self.model.rule;
        rule.outputs() == rule.classes() && rule.sides(0).0.is_none()
    }

    fn rank(&self, list: &mut Vec<(usize, f64)>, key: fn(f64) -> f64) {
        list.sort_unstable_by(|a, b| key(b.1).total_cmp(&key(a.1)).then(a.0.cmp(&b.0)));
        list.truncate(self.top);
    }

    fn name(&self, class: usize, list: Vec<(usize, f64)>) -> impl Iterator<Item = TermWeight<'a>> {
        let model = self.model;
        list.into_iter().map(move |(term, weight)| {
            let term = match model.kernel.terms() {
                Some(fitted) => Cow::from(&fitted.encoder.0.spellings()[term]),
                None => Cow::from(self.features[term].0.clone()),
            };
            TermWeight { class: &model.classes[class], term, weight }
        })
    }

    fn is_linear(&self) -> bool {
        self.model.kernel().is_linear()
    }
}

impl fmt::Debug for Explainer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Explainer").field("model", self.model).finish_non_exhaustive()
    }
}
