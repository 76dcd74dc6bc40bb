//! Which terms, or which columns, make a class's score.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use mercer_gram::statistics::sort_down;

use super::weigher::{Weigher, by_class, sizes_by_class};
use crate::kernel::{Field, FittedKernel, allowing_gaps, decision_values};
use crate::predict::each_batch;
use crate::warnings::WarningCollector;
use crate::{Dataset, Event, Kind, Model, Monitor, Predictions, Result, Source};

/// Finding how much each column counts takes time in the square of their number.
const MOST_FEATURES: usize = 300;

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
    /// The kernel on terms or vectors. Of several fields, that of the numbers and categories.
    weigher: Option<Weigher<'a>>,
    /// The fields of text and of sequences, each of which is one column.
    columns: Vec<&'a Field<FittedKernel>>,
    is_scaled: bool,
    top: usize,
    class: Option<usize>,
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
        let (mut kernel, mut columns) = (Some(&model.kernel), Vec::new());
        if let FittedKernel::Fields(fields) = &model.kernel {
            kernel = model.kernel.parts().into_iter().find(|own| own.kind() == Kind::Vectors);
            columns.extend(fields.all.iter().filter(|own| own.kernel.kind() != Kind::Vectors));
        }
        let weigher = kernel.map(|kernel| Weigher::new(model, kernel)).transpose()?;
        Ok(Self { model, weigher, columns, is_scaled: false, top: usize::MAX, class: None })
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
    ///
    /// A column has no one weight in a table with another kernel, or with several kinds of column.
    /// Those give their [`columns`](Self::columns), and then the terms of each text, as `notes: late`.
    pub fn weights(&self, monitor: &dyn Monitor) -> Result<Vec<TermWeight<'a>>> {
        let mut all = self.columns(monitor)?;
        if all.is_empty() || self.model.kind() == Kind::Fields {
            all.extend(self.terms(monitor)?);
        }
        Ok(all)
    }

    /// For each class in turn, how much each column counts: the standard deviation of what it adds to
    /// the scores of the support vectors, from the largest down. There are none unless the model has
    /// several kinds of column, or a table of up to 300 features and a kernel that is not linear.
    pub fn columns(&self, monitor: &dyn Monitor) -> Result<Vec<TermWeight<'a>>> {
        let model = self.model;
        let has_no_weights =
            |own: &&Weigher<'_>| !own.is_linear() && own.features.len() <= MOST_FEATURES;
        let weigher =
            self.weigher.as_ref().filter(|own| has_no_weights(own) || model.kind() == Kind::Fields);
        let mut columns = weigher.map_or(Ok(Vec::new()), |own| own.column_sizes(monitor))?;
        for field in &self.columns {
            let sizes = Vec::from_iter(field.usual.iter().map(|[_, size]| *size));
            columns.push((&field.name, sizes_by_class(model, &sizes)));
        }
        let of_class = |class: usize| {
            let sizes = columns.iter().map(|(name, sizes)| (Cow::from(*name), sizes[class]));
            self.ranked(class, sizes.collect(), |size| size)
        };
        Ok(self.classes().flat_map(of_class).collect())
    }

    /// The weights of the terms or features. Of several fields, those of the texts.
    pub(crate) fn terms(&self, monitor: &dyn Monitor) -> Result<Vec<TermWeight<'a>>> {
        if let Some(weigher) = self.weigher.as_ref().filter(|_| self.model.kind() != Kind::Fields) {
            return self.terms_of(weigher, monitor);
        }
        let mut all = Vec::new();
        for Field { name, kernel, .. } in
            self.columns.iter().filter(|own| own.kernel.terms().is_some())
        {
            let own = self.terms_of(&Weigher::new(self.model, kernel)?, monitor)?.into_iter();
            all.extend(
                own.map(|one| TermWeight { term: format!("{name}: {}", one.term).into(), ..one }),
            );
        }
        Ok(all)
    }

    fn terms_of(
        &self,
        weigher: &Weigher<'a>,
        monitor: &dyn Monitor,
    ) -> Result<Vec<TermWeight<'a>>> {
        let (classes, has_units) = (self.classes(), weigher.is_linear() && !self.is_scaled);
        let units = if has_units { &weigher.features[..] } else { &[] };
        let trim = |list: &mut Vec<(usize, f64)>| {
            list.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            list.truncate(self.top);
        };
        // Each class's list, and a weight that the last of its top terms is known to have.
        let mut lists = vec![(Vec::new(), f64::NEG_INFINITY); classes.len()];
        weigher.each_weight(monitor, |term, class, weight| {
            let weight = weight * units.get(term).map_or(1.0, |own| own.1);
            let Some((list, least)) = lists.get_mut(class.wrapping_sub(classes.start)) else {
                return;
            };
            if weight != 0.0 && weight > *least {
                list.push((term, weight));
                if list.len() / 2 > self.top {
                    trim(list);
                    *least = list.last().map_or(f64::INFINITY, |last| last.1);
                }
            }
        })?;
        if has_units {
            weigher.note_intercepts(classes.clone(), monitor)?;
        }
        let named = classes.zip(lists).flat_map(|(class, (mut list, _))| {
            trim(&mut list);
            let list = list.into_iter().map(|(term, weight)| (weigher.name(term), weight));
            self.ranked(class, list.collect(), |weight| weight)
        });
        Ok(named.collect())
    }

    /// Shows `visit` why each record gets each of its labels; or, if it gets none, why the best
    /// falls short. A column of text or of sequences among several counts as one term, which adds the
    /// distance of its part of the score from what is usual.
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
        let (model, gaps) = (self.model, allowing_gaps(monitor));
        let (features, outputs) = (data.field(""), model.rule.outputs());
        let encode = |own: &Weigher<'_>| own.encode(features.as_ref().unwrap_or(data), monitor);
        let x = self.weigher.as_ref().map(encode).transpose()?;
        let biases = model.expansion.outputs().map(|output| output.bias);
        let mut values = match self.weigher.as_ref().zip(x.as_ref()) {
            Some((weigher, x)) => weigher.values(x, monitor)?,
            None => Vec::from_iter(biases.clone()).repeat(data.len()),
        };
        let mut unusual = Vec::new();
        for field in &self.columns {
            let scorer = field.kernel.scorer(&model.expansion)?;
            let mut own = decision_values(&scorer, &field.of(data)?, true, &gaps)?;
            let constants = biases.clone().zip(&field.usual).cycle();
            for ((value, own), (bias, [mean, _])) in values.iter_mut().zip(&mut own).zip(constants)
            {
                (*value, *own) = (*value + *own - bias, *own - mean);
            }
            unusual.push(own);
        }

        let mut predictions = Predictions::new(model, None);
        predictions.extend(&values, data)?;
        for (record, prediction) in predictions.iter().enumerate() {
            monitor.report(Event::progress("explaining", record as f64 / data.len() as f64))?;
            let scores_in = |values: &[f64]| {
                let mut scores = Vec::new();
                by_class(model, &values[record * outputs..][..outputs], &mut scores);
                scores
            };
            let (scores, columns) = (scores_in(&values), unusual.iter().map(|own| scores_in(own)));
            let (classes, columns) =
                (prediction.to_explain(self.class, &scores), Vec::from_iter(columns));
            let mut lists = vec![Vec::new(); classes.len()];
            if let Some((weigher, row)) =
                self.weigher.as_ref().zip(x.as_ref().and_then(|x| x.outer_view(record)))
            {
                for (list, own) in lists.iter_mut().zip(weigher.contributions(row, &classes)?) {
                    list.extend(own.into_iter().map(|(term, added)| (weigher.name(term), added)));
                }
            }
            for (&class, mut list) in classes.iter().zip(lists) {
                let names = self.columns.iter().map(|field| Cow::from(&field.name));
                list.extend(names.zip(columns.iter().map(|own| own[class])));
                let (id, terms) = (&data.origins().ids[record], self.ranked(class, list, f64::abs));
                visit(&Explanation {
                    id,
                    class: &model.classes[class],
                    score: scores[class],
                    terms,
                })?;
            }
        }
        Ok(())
    }

    fn classes(&self) -> Range<usize> {
        self.class.map_or(0..self.model.classes.len(), |only| only..only + 1)
    }

    /// The top of a list, by this key of the weights.
    fn ranked(
        &self,
        class: usize,
        mut list: Vec<(Cow<'a, str>, f64)>,
        key: fn(f64) -> f64,
    ) -> Vec<TermWeight<'a>> {
        sort_down(&mut list, |own| key(own.1));
        let (class, list) = (&self.model.classes[class], list.into_iter().take(self.top));
        list.map(|(term, weight)| TermWeight { class, term, weight }).collect()
    }
}

impl fmt::Debug for Explainer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Explainer").field("model", self.model).finish_non_exhaustive()
    }
}
