//! What is chosen by held-out scores: the weights of rare classes, the cut, probabilities and a
//! threshold.

use mercer_data::messages::some_classes;
use mercer_gram::Gram;
use mercer_gram::setting::{PROBABILITY, TARGET_PRECISION};
use mercer_multiclass::{Calibration, Platt, Rule, Strategy, probability};
use mercer_select::{CrossValidation, Cut, Folds, GramSource, OutOfFold, Point};
use mercer_solver::NuSvc;

use super::Splits;
use super::rare::Rare;
use crate::train::{Choices, ClassWeights, Job};
use crate::{Error, Formulation, Monitor, Result, Silent, Task};

/// So many held-out records of a rare class, or under a one-class cut, are enough to choose by.
const ENOUGH: f64 = 250.0;
/// Heavier weights must find the rare classes so many times better.
const WORTH_WEIGHING: f64 = 1.02;
/// The slope of a sigmoid for which there is no evidence.
const NEARLY_FLAT: f64 = 1e-6;

impl Choices {
    /// Held-out decision values as the model would give them.
    pub fn apply(&self, held: OutOfFold) -> Result<OutOfFold> {
        self.calibrated(held.with_cut(self.cut))
    }

    fn calibrated(&self, held: OutOfFold) -> Result<OutOfFold> {
        Ok(self.calibration.iter().try_fold(held, OutOfFold::with_calibration)?)
    }
}

impl Job<'_> {
    /// The rare classes among these records. A user who gives C, weights or a cut gets LIBSVM's
    /// problem, in which no class counts as rare.
    fn rare(&self, records: &[usize]) -> Option<Rare> {
        let is_open = matches!(self.formulation, Formulation::Svc { .. })
            && !self.trainer.problem.has_penalty()
            && self.trainer.class_weights.is_none()
            && self.trainer.cv.cut.is_none();
        // The rich recipe already weighs most the terms that tell of a rare class. Where classes
        // vie for a record, further weights find it no better.
        let is_served =
            self.kernel.is_rich(self.data) && !self.is_pair() && !self.labels.is_multi_label();
        (is_open && !is_served).then(|| Rare::find(self, records))?
    }

    /// The rule for the cut of a model of these records. Probabilities or a threshold need none.
    pub fn cut(&self, records: &[usize]) -> Option<Cut> {
        match self.trainer.cv.cut {
            Some(cut) => Some(Cut::At(cut)),
            None if self.trainer.cv.is_needed() => None,
            None if self.formulation.task() == Task::OneClass => Some(Cut::Nu),
            None if self.is_pair() => self.rare(records)?.classes().next().map(Cut::BestF1),
            None => None,
        }
    }

    /// Whether the user has left something open that only held-out scores can settle.
    pub fn has_open_choices(&self) -> bool {
        let all = Vec::from_iter(0..self.data.len());
        self.rare(&all).is_some() || self.cut(&all) == Some(Cut::Nu)
    }

    /// The choices of a fit without cross-validation.
    pub fn given_choices(&self) -> Choices {
        Choices { cut: self.trainer.cv.cut.unwrap_or(0.0), ..Choices::default() }
    }

    /// The same with probabilities, where no held-out scores can tell them: they are the shares of
    /// the classes, and rise with the score only so far as to keep its order.
    pub fn base_rates(&self) -> Result<Choices> {
        let sizes = self.targets.sizes(self.data.weights()).0;
        let rule = Rule::new(self.strategy, sizes.len())?;
        let sigmoid = |output| {
            let (negative, positive) = rule.sides(output);
            let rest = || sizes.iter().sum::<f64>() - sizes[positive];
            let others = negative.map_or_else(rest, |class| sizes[class]);
            Platt::new(NEARLY_FLAT, ((sizes[positive] + 1.0) / (others + 1.0)).ln())
        };
        let sigmoids = (0..rule.outputs()).map(sigmoid).collect::<Result<_, _>>()?;
        Ok(Choices { calibration: Some(Calibration::new(rule, sigmoids)?), ..self.given_choices() })
    }

    /// The choices for a model of all the records, given their matrix.
    pub fn choose_for_all(
        &self,
        whole: &dyn Gram,
        folds: &Folds,
        monitor: &dyn Monitor,
    ) -> Result<Choices> {
        let (mut choices, held) =
            self.with_source(whole, monitor, |source| self.choose(source, folds, monitor))?;
        self.complete(&mut choices, held, monitor)?;
        Ok(choices)
    }

    /// The choices for a model of the records that `folds` split, short of a target precision. Gives
    /// their held-out decision values too, less the cut.
    pub fn choose(
        &self,
        source: &dyn GramSource,
        folds: &Folds,
        monitor: &dyn Monitor,
    ) -> Result<(Choices, OutOfFold)> {
        let (weights, held) = self.weigh(source, folds, monitor)?.unzip();
        let point = Point::new(self.formulation);
        let run =
            |folds: &Folds| self.weighted(weights.as_deref(), monitor).run(source, folds, &point);
        let held = match (held, self.formulation.get("nu")) {
            _ if self.trainer.cv.is_needed() => run(folds)?,
            (Some(held), _) => held,
            (None, nu) => {
                let is_inlier = |record| f64::from(self.labels.of(record) == [1]);
                run(&enough(folds, |record| nu.unwrap_or(1.0) * is_inlier(record)))?
            }
        };
        let cut =
            self.cut(folds.members()).map_or(Ok(0.0), |cut| cut.fit(&held, self.formulation))?;
        let held = held.with_cut(cut);
        Ok((Choices { weights, cut, calibration: self.calibrate(&held)?, threshold: None }, held))
    }

    /// The class weights that find the rare classes best, if there are such classes.
    pub fn weigh(
        &self,
        source: &dyn GramSource,
        folds: &Folds,
        monitor: &dyn Monitor,
    ) -> Result<Option<(Vec<f64>, OutOfFold)>> {
        let Some(rare) = self.rare(folds.members()) else { return Ok(None) };
        let names =
            Vec::from_iter(rare.classes().map(|class| self.labels.classes()[class].clone()));
        monitor.note(&format!("trying weights for the rare {}", some_classes(&names)))?;
        let folds = enough(folds, |record| {
            let own = rare.classes().filter(|class| self.labels.of(record).contains(class));
            own.count() as f64 / names.len() as f64
        });
        let (mut best, mut to_beat) = (None, -1.0);
        for weights in rare.weights(self) {
            let point = Point::new(self.formulation);
            let held = self.weighted(Some(&weights), monitor).run(source, &folds, &point)?;
            let found = rare.found(self, &held)?;
            if found > to_beat {
                (best, to_beat) = (Some((weights, held)), WORTH_WEIGHING * found);
            }
            if to_beat >= 1.0 {
                break;
            }
        }
        Ok(best)
    }

    /// Fits probabilities, if they were asked for.
    pub fn calibrate(&self, held: &OutOfFold) -> Result<Option<Calibration>> {
        Ok(self.trainer.cv.probability.then(|| held.calibrate()).transpose()?)
    }

    /// Gives calibrated scores the threshold that reaches the target precision, if there is one.
    pub fn reach_precision(&self, held: OutOfFold, monitor: &dyn Monitor) -> Result<OutOfFold> {
        let cv = &self.trainer.cv;
        let Some(target) = cv.target_precision else { return Ok(held) };
        let found = held.ranking()?.threshold_for_precision(target);
        let found = found.map_err(|error| match error {
            mercer_select::Error::Precision { .. } => {
                let by_votes = self.strategy == Strategy::OneVsOne && !self.is_pair();
                let advice = match by_votes && !cv.probability {
                    true => format!("add {PROBABILITY}, as votes are too coarse"),
                    false => "find a better model".into(),
                };
                Error::data(format!("{error}; lower {TARGET_PRECISION}, or {advice}"))
            }
            other => other.into(),
        })?;
        let mut note = format!("threshold: {:.6}", found.value);
        if cv.probability {
            note += &format!(" (probability {:.4})", probability(found.value));
        }
        let counts = found.counts;
        note += &format!(
            ", fitted to the held-out scores, of which {} pass it and {} of those are right",
            counts.predicted, counts.correct
        );
        monitor.note(&note)?;
        Ok(held.with_threshold(found.value))
    }

    /// Adds the threshold for the target precision, if there is one, to the `choices` that were
    /// fitted to `held`. Gives the scores as the model would.
    pub fn complete(
        &self,
        choices: &mut Choices,
        held: OutOfFold,
        monitor: &dyn Monitor,
    ) -> Result<OutOfFold> {
        let held = self.reach_precision(choices.calibrated(held)?, monitor)?;
        choices.threshold = held.threshold();
        Ok(held)
    }

    /// The largest ν that ν-SVC can take on all the records, in each fold, and in the folds that
    /// `inner` makes within each.
    pub fn largest_nu(&self, folds: Option<&Folds>, inner: Option<&Splits<'_>>) -> Result<f64> {
        let mut largest = self.subproblems(&self.class_weights)?.largest_nu();
        let Some(folds) = folds else { return Ok(largest) };
        let settings = self.weighted(None, &Silent);
        if let Some(splits) = inner {
            for fold in 0..folds.count() {
                largest = largest.min(settings.largest_nu(&splits.within(folds.training(fold))?)?);
            }
        }
        Ok(largest.min(settings.largest_nu(folds)?))
    }

    /// Refuses a ν above the [largest](Self::largest_nu).
    pub fn check_nu(&self, folds: Option<&Folds>, inner: Option<&Splits<'_>>) -> Result<()> {
        let Formulation::NuSvc { nu, .. } = self.formulation else { return Ok(()) };
        Ok(NuSvc::check_feasible(nu, self.largest_nu(folds, inner)?)?)
    }

    /// The settings of cross-validation, with the class weights that were `chosen`, if any.
    pub fn weighted<'s>(
        &'s self,
        chosen: Option<&'s [f64]>,
        monitor: &'s dyn Monitor,
    ) -> CrossValidation<'s> {
        let settings = CrossValidation::new(&self.targets).strategy(self.strategy);
        let settings = settings.solver(self.solver).monitor(monitor);
        let settings = match self.trainer.class_weights {
            _ if self.targets.columns().len() > 1 => settings.rescale(&self.rescaled),
            _ if self.targets.numbers().is_some() => settings,
            Some(ClassWeights::Balanced) => settings.balanced(),
            _ => settings.class_weights(&self.class_weights),
        };
        let settings =
            self.data.weights().map_or(settings, |weights| settings.sample_weights(weights));
        chosen.into_iter().fold(settings, CrossValidation::class_weights)
    }
}

/// The first folds whose held-out records come to [`ENOUGH`], by what each is `worth`; or all.
fn enough(folds: &Folds, worth: impl Fn(usize) -> f64) -> Folds {
    let mut sum = 0.0;
    let last = (0..folds.per_repeat()).find(|&fold| {
        sum += folds.held_out(fold).iter().map(|&record| worth(record)).sum::<f64>();
        sum >= ENOUGH
    });
    last.map_or_else(|| folds.clone(), |last| folds.part(0..last + 1))
}
