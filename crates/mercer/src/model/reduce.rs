//! Nearly the same model from fewer support vectors.

use std::borrow::Borrow;

use mercer_gram::{Event, Monitor, Silent};
use mercer_solver::ReducedSet;

use super::Model;
use super::support::Support;
use crate::classifier::drain;
use crate::space::{Basis, Encoder, Scorer, Space};
use crate::{Dataset, Error, Predictions, Result, Source};

/// A model with fewer support vectors, from [`Model::reduce`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Reduction<'a> {
    /// The smaller model.
    pub model: Model,
    /// How it agrees with the full model on that model's support vectors. They lie nearest the
    /// boundary, so new records mostly agree better.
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

impl Model {
    /// A model that rests on at most `vectors` of the support vectors, and so predicts faster.
    /// [`ReducedSet`] has the method. It has no [`training`](Self::training).
    ///
    /// ```
    /// use mercer::{Silent, Source, Trainer};
    ///
    /// # let heart = concat!(env!("CARGO_MANIFEST_DIR"), "/../../data/heart_scale");
    /// let full = Trainer::new().fit(&Source::files([heart]).read(&Silent)?, &Silent)?;
    /// let reduction = full.reduce(40, &Silent)?;
    /// assert_eq!(reduction.model.expansion().support_vectors(), 40);
    /// let agreement = reduction.agreement_on(&Source::files([heart]), &Silent)?;
    /// assert!(agreement.same_labels.unwrap() > 0.9);
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn reduce(&self, vectors: usize, monitor: &dyn Monitor) -> Result<Reduction<'_>> {
        let set = match &self.basis {
            Basis::Sequences(space) => self.project(space, vectors, monitor),
            Basis::Terms(space) => self.project(space, vectors, monitor),
            Basis::Strings(space) => self.project(space, vectors, monitor),
            Basis::Nodes(space) => self.project(space, vectors, monitor),
            Basis::Vectors(space) => self.project(space, vectors, monitor),
            Basis::Precomputed(_) => Err(Error::usage(
                "a model of a precomputed matrix cannot be reduced, as it does not hold the \
                 kernel's values among its support vectors",
            )),
        }?;
        let (kept, copy) = (set.kept(), Support::new(&self.basis));
        let model = Self {
            basis: copy.into_basis(self.kernel().clone())?.keep(kept)?,
            expansion: set.expansion().clone(),
            task: self.task,
            rule: self.rule,
            finish: self.finish.clone(),
            classes: self.classes.clone(),
            ids: kept.iter().map(|&at| &self.ids[at]).collect(),
            labels: kept.iter().filter_map(|&at| self.labels.get(at).copied()).collect(),
            slacks: Vec::new(),
            iterations: None,
            training: None,
            layout: self.layout.clone(),
        };
        let mut sums = Sums::default();
        sums.add(self, set.full_values(), set.reduced_values())?;
        Ok(Reduction { model, agreement: sums.agreement(self)?, full: self })
    }

    fn project<E: Encoder>(
        &self,
        space: &Space<E>,
        vectors: usize,
        monitor: &dyn Monitor,
    ) -> Result<ReducedSet> {
        // The kernel's warnings about these samples were given in training.
        let gram = space.built.kernel.gram(space.samples.borrow(), &Silent)?;
        if gram.cost().product.is_some() {
            monitor.report(Event::Note(
                "this kernel mostly predicts from summed weights, so fewer vectors make a smaller \
                 file but hardly a faster model",
            ))?;
        }
        Ok(ReducedSet::fit(&*gram, &self.expansion, vectors, monitor)?)
    }
}

impl Reduction<'_> {
    /// How the two models agree on the records in files, which need no labels.
    pub fn agreement_on(&self, source: &Source, monitor: &dyn Monitor) -> Result<Agreement> {
        let (full, reduced, mut sums) =
            (self.full.scorer()?, self.model.scorer()?, Sums::default());
        drain(self.full, source, monitor, &mut |data, starts_file, monitor| {
            let before = values(&full, data, starts_file, monitor)?;
            sums.add(self.full, &before, &values(&reduced, data, false, &Silent)?)
        })?;
        sums.agreement(self.full)
    }
}

fn values(
    scorer: &Scorer<'_>,
    data: &Dataset,
    starts_file: bool,
    monitor: &dyn Monitor,
) -> Result<Vec<f64>> {
    let mut all = Vec::new();
    scorer(data, starts_file, monitor, &mut |values| {
        all.extend_from_slice(values);
        Ok(())
    })?;
    Ok(all)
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
