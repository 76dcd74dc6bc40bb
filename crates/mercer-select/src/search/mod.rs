//! Grid and random search.

mod axis;
mod grid;
mod noise;
mod trial;

use std::sync::Arc;

use mercer_solver::Formulation;

pub use self::axis::Axis;
use self::grid::Grid;
use self::noise::FoldFigures;
pub use self::trial::{Trial, Tuning};
use crate::validation::{Relay, Schedule};
use crate::{
    CrossValidation, Cut, Error, Folds, GramSource, Metric, OutOfFold, Point, Ranking, Result,
    Summary,
};

/// The most points that a search may start with.
const MOST_POINTS: usize = 100_000;
/// The most times that a grid grows.
const ROUNDS: usize = 4;
/// A kernel whose best merit is so far behind another's will not catch up in a wider grid, whose
/// ill-suited points are often the slowest of all.
const FAR_BEHIND: f64 = 0.05;
/// Points are tried together while their decision values fit in so many bytes.
const BYTES_AT_ONCE: u64 = 500_000_000;

/// A search for the best `C`, kernel and kernel parameters.
///
/// Where a kernel's best point is at the end of an [`Axis`] that may grow, and beats its neighbour
/// by more than 0.0005, the grid grows there, up to four times. Of equal points, that with the
/// smaller `C` wins, then the earlier kernel, then the earlier trial. A point that fails is
/// recorded, and the search goes on. To judge the search itself, run it in a
/// [`nest`](OutOfFold::nest).
#[derive(Clone, Debug)]
#[must_use]
pub struct Search<'a> {
    settings: CrossValidation<'a>,
    formulation: Formulation,
    axes: Vec<Axis>,
    kernels: Vec<Vec<Axis>>,
    metric: Metric,
    mind_labels: bool,
    will_calibrate: bool,
    cut: Option<Cut>,
    start: Option<Point>,
    random: Option<(usize, u64)>,
}

impl<'a> Search<'a> {
    /// A search of C-SVC along `c`, an axis named `C`.
    pub fn svc(settings: CrossValidation<'a>, c: Axis) -> Self {
        Self::new(settings, Formulation::svc(1.0), [c])
    }

    /// A search in any formulation, along `axes` that are named after its
    /// [parameters](Formulation::parameters). Those that have no axis keep their values.
    /// It goes by the targets' [default metric](Metric::default_for).
    pub fn new(
        settings: CrossValidation<'a>,
        formulation: Formulation,
        axes: impl IntoIterator<Item = Axis>,
    ) -> Self {
        let (axes, metric) = (axes.into_iter().collect(), Metric::default_for(settings.targets));
        Self {
            settings,
            formulation,
            axes,
            kernels: Vec::new(),
            metric,
            mind_labels: false,
            will_calibrate: false,
            cut: None,
            start: None,
            random: None,
        }
    }

    /// Adds a kernel, with an axis for each parameter to vary. The source knows it by its place
    /// among them. Without any, there is one kernel and no such axis.
    pub fn kernel(mut self, axes: impl IntoIterator<Item = Axis>) -> Self {
        self.kernels.push(axes.into_iter().collect());
        self
    }

    /// Sets the metric that decides.
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// Whether a point must also predict classes well. A metric of ranking, such as AUROC, ignores where zero
    /// lies, and may prefer a model that gives every record one class.
    ///
    /// Where a point's F1 is more than 0.05 under its break-even, a tenth of the excess then counts
    /// against it. Leave this off if probabilities or a threshold will be fitted.
    pub fn mind_labels(self, mind_labels: bool) -> Self {
        Self { mind_labels, ..self }
    }

    /// Says that probabilities or a threshold will be fitted, so that a winner whose scores all have
    /// one sign needs no warning.
    #[doc(hidden)]
    pub fn will_calibrate(self, will_calibrate: bool) -> Self {
        Self { will_calibrate, ..self }
    }

    /// Judges each point at the cut that this rule gives it.
    pub fn cut(self, cut: Cut) -> Self {
        Self { cut: Some(cut), ..self }
    }

    /// Tries this point too, and lets it win unless another is better by more than the noise of the
    /// folds. If the search [minds labels](Self::mind_labels), that one must also label no worse.
    pub fn start(self, point: Point) -> Self {
        Self { start: Some(point), ..self }
    }

    /// Tries only so many distinct points of each kernel's grid, which may then be very fine. It
    /// does not grow.
    pub fn random(self, points: usize, seed: u64) -> Self {
        Self { random: Some((points, seed)), ..self }
    }

    /// Cross-validates each point on the same folds. The monitor hears of points that failed, of a
    /// winner at the edge of the grid, and of one that predicts a single class.
    pub fn run(&self, source: &dyn GramSource, folds: &Folds) -> Result<Tuning> {
        let (settings, monitor) = (&self.settings, self.settings.monitor);
        let schedule = Schedule { settings, source, folds, relay: &Relay::new(monitor) };
        let mut grids = self.grids()?;
        let at_once = (BYTES_AT_ONCE / self.settings.check(folds)?.max(1)).max(1) as usize;
        let (count, seed) = self.random.unwrap_or((usize::MAX, 0));
        let mut points: Vec<Point> =
            grids.iter().flat_map(|grid| grid.points(count, seed)).collect();
        if let Some(start) = &self.start {
            // The starting point is tried first, together with the points that share its matrix.
            points.retain(|point| point != start);
            points.insert(0, start.clone());
            points.sort_by_key(|point| point.candidate != start.candidate);
        }
        let (mut trials, mut best) = (Vec::new(), None);
        for round in 0.. {
            let stage = if round == 0 { "searching" } else { "widening the search" };
            schedule.relay.begin(stage.into(), points.len() * folds.count())?;
            for points in points.chunks(at_once) {
                self.try_points(schedule, points, &mut trials, &mut best)?;
            }
            if round == ROUNDS || self.random.is_some() {
                break;
            }
            points.clear();
            let leading = trials.iter().filter_map(Trial::merit).reduce(f64::max);
            let is_near = |own: &&Trial| own.merit() >= leading.map(|merit| merit - FAR_BEHIND);
            for grid in &mut grids {
                let own = trials.iter().filter(|trial| grid.holds(&trial.point));
                let best =
                    own.fold(None, |best, one| if one.beats(best) { Some(one) } else { best });
                if let Some(best) = best.filter(is_near) {
                    points.extend(grid.grow(best, &trials));
                }
            }
            if points.is_empty() {
                break;
            }
        }
        let Some((best, out_of_fold)) = best else { return Err(self.no_winner(trials)) };
        let axes = grids.iter().map(|grid| grid.axes.clone()).collect();
        let (metric, has_start) = (self.metric, self.start.is_some());
        let tuning = Tuning { metric, axes, trials, best, has_start, out_of_fold };
        self.review(&tuning, &grids)?;
        Ok(tuning)
    }

    /// Only the winner's decision values are kept.
    fn try_points(
        &self,
        schedule: Schedule<'_>,
        points: &[Point],
        trials: &mut Vec<Trial>,
        best: &mut Option<(usize, OutOfFold)>,
    ) -> Result<()> {
        for (point, outcome) in points.iter().zip(schedule.each(points)?) {
            schedule.relay.check_cancelled()?;
            let held = match outcome {
                Ok(values) => self.settings.assemble(schedule.folds, values)?,
                Err(cause) => {
                    trials.push(self.trial(point, Err(cause)));
                    continue;
                }
            };
            let cut = self.cut.map_or(Ok(0.0), |cut| cut.fit(&held, point.formulation))?;
            let held = held.with_cut(cut);
            let summary = held.summary(self.metric)?;
            let trial = Trial {
                cut,
                converged: held.converged(),
                penalty: self.penalty(&held)?,
                labelling: self.labelling(&held)?,
                fold_figures: FoldFigures::new(&held, self.metric, schedule.folds.per_repeat())?,
                ..self.trial(point, Ok(summary))
            };
            let start = trials.first().filter(|_| self.start.is_some());
            if start.is_none_or(|start| trial.clearly_beats(start))
                && trial.beats(best.as_ref().map(|&(place, _)| &trials[place]))
            {
                *best = Some((trials.len(), held));
            }
            trials.push(trial);
        }
        Ok(())
    }

    /// A trial of which only the outcome is known.
    fn trial(&self, point: &Point, outcome: Result<Summary, Arc<mercer_gram::Error>>) -> Trial {
        let deviation = self.settings.targets.deviation(self.settings.sample_weights);
        let scale = match self.metric.is_error() {
            true => -deviation.filter(|&own| own > 0.0).map_or(1.0, f64::recip),
            false => 1.0,
        };
        let (cut, converged, penalty, fold_figures, labelling) = Default::default();
        let point = point.clone();
        Trial { point, outcome, cut, converged, penalty, scale, fold_figures, labelling }
    }

    fn labelling(&self, held: &OutOfFold) -> Result<Option<f64>> {
        Ok(match self.settings.targets {
            _ if !self.mind_labels || self.start.is_none() => None,
            targets if targets.has_classes() => held.confusion()?.mcc(),
            targets if targets.is_multi_label() => held.label_metrics()?.micro_f1(),
            _ => None,
        })
    }

    fn penalty(&self, held: &OutOfFold) -> Result<f64> {
        let targets = self.settings.targets;
        let lag = |best: Option<f64>, f1: Option<f64>| best.zip(f1).map_or(0.0, |(a, b)| a - b);
        let lag = match self.mind_labels {
            true if targets.is_binary() => {
                // The small class may be the negative one.
                let turned =
                    held.predictions().map(|one| (targets.of(one.record) == [0], -one.score));
                let confusion = held.confusion()?;
                let negative =
                    lag(Ranking::new(turned)?.break_even(), confusion.per_class()[0].f1());
                lag(held.ranking()?.break_even(), confusion.per_class()[1].f1()).max(negative)
            }
            true if targets.is_multi_label() => {
                let labels = held.label_metrics()?;
                lag(labels.break_even(), labels.micro_f1())
            }
            _ => 0.0,
        };
        Ok((lag - 0.05).max(0.0) / 10.0)
    }

    fn grids(&self) -> Result<Vec<Grid>> {
        self.metric.check(self.settings.targets)?;
        if self.metric == Metric::Coverage {
            let reason = "cannot be coverage in a search, where every record gets a class";
            return Err(Error::parameter("the metric", reason));
        }
        let refuse = |reason: String| Err(Error::parameter("the grid", reason));
        let has = |axis: &&Axis| self.formulation.get(axis.name()).is_some();
        if let Some(axis) = self.axes.iter().find(|axis| !has(axis)) {
            let names = Vec::from_iter(self.formulation.parameters().map(|(name, _)| name));
            let (names, name) = (names.join("` or `"), axis.name());
            return refuse(format!("must begin with the axis `{names}`, not `{name}`"));
        }
        let (mut grids, mut total) = (Vec::new(), 0_usize);
        for kernel in 0..self.kernels.len().max(1) {
            let own = self.kernels.get(kernel).into_iter().flatten();
            let axes = self.axes.iter().chain(own).cloned().collect();
            let grid = Grid { kernel, formulation: self.formulation, axes };
            for (place, axis) in grid.axes.iter().enumerate() {
                axis.check()?;
                if grid.axes[..place].iter().any(|earlier| earlier.name() == axis.name()) {
                    return refuse(format!("has two axes for `{}`", axis.name()));
                }
            }
            if grid.size() == usize::MAX {
                return refuse("has too many points to count: give fewer values".into());
            }
            total = total.saturating_add(grid.size().min(self.random.map_or(usize::MAX, |r| r.0)));
            grids.push(grid);
        }
        if !(1..=MOST_POINTS).contains(&total) {
            return refuse(format!("must have from 1 to {MOST_POINTS} points to try, not {total}"));
        }
        Ok(grids)
    }

    fn no_winner(&self, trials: Vec<Trial>) -> Error {
        if trials.iter().all(|trial| trial.outcome.is_err())
            && let Some(Trial { point, outcome: Err(cause), .. }) = trials.into_iter().next()
        {
            return Error::Search { point, cause };
        }
        let cause = match self.settings.targets.numbers() {
            Some(_) => "the held-out values or their predictions are all equal",
            None => "the held-out records lack a class",
        };
        Error::parameter("the metric", format!("{} is undefined, as {cause}", self.metric))
    }

    fn review(&self, tuning: &Tuning, grids: &[Grid]) -> Result<()> {
        let (best, trials, monitor) = (tuning.best(), tuning.trials(), self.settings.monitor);
        let mut note =
            format!("tried {} point{}", trials.len(), if trials.len() == 1 { "" } else { "s" });
        let mut ahead = trials.iter().filter(|trial| trial.merit() > best.merit());
        if tuning.start().is_some_and(|start| start.point == best.point) {
            note += "; none is better than the starting point by more than the noise of the folds";
        } else if ahead.any(|trial| trial.penalty > best.penalty) {
            note +=
                "; some that rank the records better were passed over, as they label them badly";
        }
        monitor.note(&note)?;
        let mut failed = trials.iter().filter_map(|t| Some((&t.point, t.outcome.as_ref().err()?)));
        if let Some((point, cause)) = failed.next() {
            let (count, all) = (1 + failed.count(), trials.len());
            let message = format!("{count} of {all} points failed, the first at {point}: {cause}");
            monitor.warn(&message)?;
        }
        let grid = &grids[best.point.candidate.kernel];
        for (place, end) in grid.edges(best, trials) {
            let axis = &grid.axes[place];
            // Of two values, the better is always at an end. The bounds of C only save time, while
            // those of other keys may be all that is valid.
            let has_room = axis.beyond(&end).is_some() || axis.name() == "C";
            if if axis.grows() { has_room } else { axis.values.len() > 2 } {
                let name = axis.name();
                let message = format!(
                    "the best {name}, {end}, is at the edge of the grid: try values beyond it"
                );
                // A growing axis has already been widened as far as pays, so its edge is only a note.
                match axis.grows() {
                    true => monitor.note(&message)?,
                    false => monitor.warn(&message)?,
                }
            }
        }
        if self.settings.targets.is_binary()
            && !self.will_calibrate
            && tuning.out_of_fold.confusion()?.per_class().iter().any(|class| class.predicted == 0)
        {
            let has_weights = self.formulation.task().is_classification();
            monitor.warn(&format!(
                "the winner gives every held-out record the same class: {}fit probabilities or a \
                 threshold, or search by macro_f1",
                if has_weights { "balance the class weights, " } else { "" }
            ))?;
        }
        Ok(())
    }
}
