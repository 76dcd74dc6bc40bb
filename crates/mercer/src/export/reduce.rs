//! Nearly the same model from fewer support vectors.

use mercer_solver::ReducedSet;

use crate::kernel::{FittedKernel, Summed, decision_values};
use crate::predict::each_batch;
use crate::{Error, Kind, Model, Monitor, Predictions, Result, Silent, Source};

/// A model with fewer support vectors, from [`Model::reduce`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Reduction<'a> {
    /// The smaller model.
    pub model: Model,
    /// How it agrees with the full model on that model's support vectors. They lie nearest the
    /// boundary, so new records mostly agree better. Weights are compared on none.
    pub agreement: Agreement,
    full: &'a Model,
}

/// How far a reduced model says what the full one does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agreement {
    /// The number of records that were compared.
    pub records: usize,
    /// The share of them that get the same labels. A regression has none.
    pub same_labels: Option<f64>,
    /// The root mean square of the differences between the decision values.
    pub rms_difference: f64,
    /// The largest of those differences.
    pub largest_difference: f64,
}

impl<'a> Reduction<'a> {
    pub(super) fn new(model: &'a Model, vectors: usize, monitor: &dyn Monitor) -> Result<Self> {
        if model.kind() == Kind::KernelValues {
            return Err(Error::usage(
                "a model of a precomputed matrix cannot be reduced, as it does not hold the kernel's \
                 values among its support vectors",
            ));
        }
        if model.lineages().is_some() {
            return Err(Error::usage(
                "a model of lineages cannot be reduced, as its confidences rest on every reference",
            ));
        }
        if model.kind() == Kind::Fields && model.is_summed() {
            return Err(Error::usage(
                "a model with a text among its columns cannot be reduced, as it holds no documents",
            ));
        }
        if let Some(summed) = model.kernel.summed(&model.expansion)? {
            return Self::by_summing(model, summed, monitor);
        }
        let mut found = None;
        model.kernel.lend_gram(None, &mut |gram| {
            if gram.cost().product.is_some() {
                monitor.note(
                    "this kernel mostly predicts from summed weights, so fewer vectors make a smaller \
                     file but hardly a faster model",
                )?;
            }
            found = Some(ReducedSet::fit(gram, &model.expansion, vectors, monitor)?);
            Ok(())
        })?;
        let set = found.expect("the matrix was lent");
        let kept = set.kept();
        let (kernel, expansion) = (model.kernel.select(kept)?, set.expansion().clone());
        let ids = kept.iter().map(|&at| &model.ids[at]).collect();
        let labels = kept.iter().filter_map(|&at| model.labels.get(at).copied()).collect();
        let smaller = Model {
            calibration: model.calibration.clone(),
            threshold: model.threshold,
            roles: model.roles.clone(),
            ..Model::new(
                kernel,
                expansion,
                model.task,
                model.rule,
                model.classes.clone(),
                ids,
                labels,
            )
        };
        let mut sums = Sums::default();
        sums.add(model, set.full_values(), set.reduced_values())?;
        Ok(Reduction { model: smaller, agreement: sums.agreement(model)?, full: model })
    }

    /// A linear model of documents needs none of them. One from format 1 still has them.
    fn by_summing(full: &'a Model, summed: Summed, monitor: &dyn Monitor) -> Result<Self> {
        monitor.note(match full.is_summed() {
            true => "there is nothing to reduce: the model holds weights, and no documents",
            false => "the documents are summed into weights, which give the same scores",
        })?;
        let model = Model {
            kernel: FittedKernel::Summed(summed),
            expansion: full.expansion.clone(),
            calibration: full.calibration.clone(),
            classes: full.classes.clone(),
            ids: full.ids.clone(),
            labels: full.labels.clone(),
            slacks: full.slacks.clone(),
            iterations: None,
            training: full.training.clone(),
            roles: full.roles.clone(),
            estimator: None,
            lineages: None,
            ..*full
        };
        let agreement = Agreement {
            records: 0,
            same_labels: (!full.task.is_regression()).then_some(1.0),
            rms_difference: 0.0,
            largest_difference: 0.0,
        };
        Ok(Self { model, agreement, full })
    }

    /// How the two models agree on the records in files, which need no labels.
    pub fn agreement_on(&self, source: &Source, monitor: &dyn Monitor) -> Result<Agreement> {
        let (full, reduced, mut sums) =
            (self.full.scorer()?, self.model.scorer()?, Sums::default());
        each_batch(self.full, source, monitor, &mut |data, starts_file, monitor| {
            let before = decision_values(&full, data, starts_file, monitor)?;
            sums.add(self.full, &before, &decision_values(&reduced, data, false, &Silent)?)
        })?;
        sums.agreement(self.full)
    }
}

#[derive(Default)]
struct Sums {
    records: usize,
    same: usize,
    squares: f64,
    largest: f64,
}

impl Sums {
    /// Takes both models' decision values for some records. They share the rule that labels them.
    fn add(&mut self, model: &Model, full: &[f64], reduced: &[f64]) -> Result<()> {
        for (a, b) in full.iter().zip(reduced) {
            self.squares += (a - b).powi(2);
            self.largest = self.largest.max((a - b).abs());
        }
        if !self.squares.is_finite() {
            return Err(Error::data("the kernel overflows on these records; scale the data"));
        }
        let labels = |values: &[f64]| -> Result<Vec<_>> {
            let mut predictions = Predictions::new(model, None);
            values.chunks(model.rule.outputs()).try_for_each(|own| predictions.push(own))?;
            let mut labels: Vec<_> = predictions.iter().map(|one| one.places()).collect();
            labels.iter_mut().for_each(|places| places.sort_unstable());
            Ok(labels)
        };
        let (full, reduced) = (labels(full)?, labels(reduced)?);
        self.records += full.len();
        self.same += full.iter().zip(&reduced).filter(|(a, b)| a == b).count();
        Ok(())
    }

    fn agreement(&self, model: &Model) -> Result<Agreement> {
        if self.records == 0 {
            return Err(Error::data("there are no records on which to compare the models"));
        }
        let records = self.records as f64;
        Ok(Agreement {
            records: self.records,
            same_labels: (!model.task.is_regression()).then_some(self.same as f64 / records),
            rms_difference: (self.squares / records / model.rule.outputs() as f64).sqrt(),
            largest_difference: self.largest,
        })
    }
}
