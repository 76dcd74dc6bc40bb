//! What is chosen by held-out scores: the weights of rare classes, the cut, probabilities and a
//! threshold.

use mercer_gram::{Event, Gram, Monitor};
use mercer_multiclass::{Calibration, Strategy, probability};
use mercer_select::{CrossValidation, Cut, Folds, GramSource, OutOfFold, Point};
use mercer_solver::{Formulation, Task};

use super::Job;
use super::rare::Rare;
use crate::words::some_classes;
use crate::{Error, KernelSpec, Result};

/// So many held-out records of a rare class, or under a one-class cut, are enough to choose by.
const ENOUGH: f64 = 250.0;
/// Heavier weights must find the rare classes so many times better.
const WORTH_WEIGHING: f64 = 1.02;

/// What a model does with its decision values.
#[derive(Clone, Debug, Default)]
pub(crate) struct Finish {
    pub calibration: Option<Calibration>,
    pub threshold: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Choices {
    /// The class weights, if the user left them open and some class is rare.
    pub weights: Option<Vec<f64>>,
    /// What is taken off the bias.
    pub cut: f64,
    pub finish: Finish,
}

impl Choices {
    pub fn apply(&self, held: OutOfFold) -> Result<OutOfFold> {
        self.finish.apply(held.with_cut(self.cut))
    }
}

impl Finish {
    fn apply(&self, held: OutOfFold) -> Result<OutOfFold> {
        let held = self.calibration.iter().try_fold(held, OutOfFold::with_calibration)?;
        Ok(self.threshold.into_iter().fold(held, OutOfFold::with_threshold))
    }
}

impl Job<'_> {
    /// A C, weights or a cut that the user gives mean LIBSVM's problem, whatever is rare.
    fn rare(&self, records: &[usize]) -> Option<Rare> {
        let is_open = matches!(self.formulation, Formulation::Svc { .. })
            && !self.trainer.form.has_penalty()
            && self.trainer.class_weights.is_none()
            && self.trainer.judging.cut.is_none();
        is_open.then(|| Rare::find(self, records))?
    }

    /// The rule for the cut of a model of these records. Probabilities or a threshold need none.
    pub(super) fn cut(&self, records: &[usize]) -> Option<Cut> {
        match self.trainer.judging.cut {
            Some(cut) => Some(Cut::At(cut)),
            None if self.trainer.judging.is_needed() => None,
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

    /// What holds where nothing is cross-validated.
    pub fn given_choices(&self) -> Choices {
        Choices { cut: self.trainer.judging.cut.unwrap_or(0.0), ..Choices::default() }
    }

    /// The settings of cross-validation, with the `weights` that were chosen.
    pub(super) fn weighted<'s>(
        &'s self,
        weights: Option<&'s [f64]>,
        monitor: &'s dyn Monitor,
    ) -> CrossValidation<'s> {
        weights.into_iter().fold(self.settings(monitor), CrossValidation::class_weights)
    }

    /// The choices for a model of all the records, given its kernel and their matrix.
    pub fn choose_for_all(
        &self,
        whole: (&KernelSpec, &dyn Gram),
        folds: &Folds,
        monitor: &dyn Monitor,
    ) -> Result<Choices> {
        let (mut choices, held) =
            self.with_source(whole, monitor, |source| self.choose(source, folds, monitor))?;
        self.complete(&mut choices.finish, held, monitor)?;
        Ok(choices)
    }

    /// The choices for a model of the records that `folds` split, short of a target precision. Gives
    /// their held-out decision values too, less the cut.
    pub(super) fn choose(
        &self,
        source: &dyn GramSource,
        folds: &Folds,
        monitor: &dyn Monitor,
    ) -> Result<(Choices, OutOfFold)> {
        let (weights, held) = self.weigh(source, folds, monitor)?.unzip();
        let run = |folds: &Folds| {
            self.weighted(weights.as_deref(), monitor).run(
                source,
                folds,
                &Point::new(self.formulation),
            )
        };
        let held = match (held, self.formulation.get("nu")) {
            _ if self.trainer.judging.is_needed() => run(folds)?,
            (Some(held), _) => held,
            (None, nu) => {
                let is_inlier = |record| f64::from(self.labels.of(record) == [1]);
                run(&enough(folds, |record| nu.unwrap_or(1.0) * is_inlier(record)))?
            }
        };
        let cut =
            self.cut(folds.members()).map_or(Ok(0.0), |cut| cut.fit(&held, self.formulation))?;
        let held = held.with_cut(cut);
        Ok((Choices { weights, cut, finish: self.calibrate(&held)? }, held))
    }

    /// The class weights that find the rare classes best, if there are such classes.
    pub(super) fn weigh(
        &self,
        source: &dyn GramSource,
        folds: &Folds,
        monitor: &dyn Monitor,
    ) -> Result<Option<(Vec<f64>, OutOfFold)>> {
        let Some(rare) = self.rare(folds.members()) else { return Ok(None) };
        let names =
            Vec::from_iter(rare.classes().map(|class| self.labels.classes()[class].clone()));
        monitor.report(Event::Note(&format!(
            "trying weights for the rare {}",
            some_classes(&names)
        )))?;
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
    pub(super) fn calibrate(&self, held: &OutOfFold) -> Result<Finish> {
        let calibration = self.trainer.judging.probability.then(|| held.calibrate()).transpose()?;
        Ok(Finish { calibration, threshold: None })
    }

    /// The threshold that reaches the target precision on finished scores, if there is a target.
    pub(super) fn reach_precision(
        &self,
        held: &OutOfFold,
        monitor: &dyn Monitor,
    ) -> Result<Option<f64>> {
        let judging = &self.trainer.judging;
        let Some(target) = judging.target_precision else { return Ok(None) };
        let found =
            held.ranking()?.threshold_for_precision(target).map_err(|error| match error {
                mercer_select::Error::Precision { .. } => {
                    let by_votes = self.strategy == Strategy::OneVsOne && !self.is_pair();
                    let advice = match by_votes && !judging.probability {
                        true => "add --probability, as votes are too coarse",
                        false => "find a better model",
                    };
                    Error::data(format!("{error}; lower --target-precision, or {advice}"))
                }
                other => other.into(),
            })?;
        let mut note = format!("threshold: {:.6}", found.value);
        if judging.probability {
            note += &format!(" (probability {:.4})", probability(found.value));
        }
        let counts = found.counts;
        note += &format!(
            ", fitted to the held-out scores, of which {} pass it and {} of those are right",
            counts.predicted, counts.correct
        );
        monitor.report(Event::Note(&note))?;
        Ok(Some(found.value))
    }

    /// Adds the threshold for the target precision, if there is one, to what was fitted to `held`.
    /// Gives the finished scores.
    pub(super) fn complete(
        &self,
        finish: &mut Finish,
        held: OutOfFold,
        monitor: &dyn Monitor,
    ) -> Result<OutOfFold> {
        let held = finish.apply(held)?;
        finish.threshold = self.reach_precision(&held, monitor)?;
        Ok(finish.threshold.into_iter().fold(held, OutOfFold::with_threshold))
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
