//! What training, cross-validation and search all start from.

use std::collections::HashMap;

use mercer_data::Content;
use mercer_data::messages::short;
use mercer_gram::Targets;
use mercer_gram::setting::{
    CUT, KERNEL, METRIC, MULTICLASS, NEGATIVE, POSITIVE, POSITIVE_LABEL, SAMPLE_WEIGHTS, SCALE,
    TARGET_PRECISION, TASK, TOP_TERMS,
};
use mercer_gram::statistics::mean;
use mercer_multiclass::{Multiclass, Subproblems};
use mercer_select::Metric;

use super::classes::{check_weights, classes_of};
use super::defaults::{settle_auto, settle_fields};
use super::one_class::sides_of;
use super::regression::{Unit, numbers_of};
use super::{DIGITS, Trainer, misfit};
use crate::encode::Scaling;
use crate::kernel::KernelSettings;
use crate::{
    Dataset, Error, Formulation, Kind, Labels, Loss, Monitor, Result, Solver, Strategy, Task,
};

/// A feature beyond this has not been scaled.
const UNSCALED: f64 = 1e4;
/// With more classes, one-vs-one lost 4 to 13 points on a matrix whose mean entry is under this share
/// of the largest.
const FEW_CLASSES: usize = 4;
const NEARLY_DIAGONAL: f64 = 0.3;
/// With more classes, their pairs take nearly all the time of a prediction. On normal clouds under
/// `rbf`, one-vs-rest was up to three points less accurate, and with fewer features than these up to nine.
const MOST_PAIRED: usize = 500;
const FEW_FEATURES: usize = 8;

/// Records and settings that have been checked against each other.
pub(crate) struct Job<'a> {
    pub trainer: &'a Trainer,
    pub data: &'a Dataset,
    /// The classes, or the numbers. A one-class machine has two classes.
    pub labels: Labels,
    pub targets: Targets,
    /// The trainer's, with what the data decide of them.
    pub kernel: KernelSettings,
    pub formulation: Formulation,
    pub solver: Solver,
    /// The parameters that were taken from the standard deviation of the targets, or of their first column.
    pub rescaled: Vec<&'static str>,
    pub class_weights: Vec<f64>,
    pub strategy: Strategy,
    pub metric: Metric,
}

impl<'a> Job<'a> {
    pub fn new(trainer: &'a Trainer, data: &'a Dataset, monitor: &dyn Monitor) -> Result<Self> {
        trainer.kernel.check(data)?;
        let mut formulation = trainer.formulation()?;
        if formulation == Formulation::HardMargin && data.weights().is_some() {
            return Err(misfit(SAMPLE_WEIGHTS, "", formulation));
        }
        if let Some(p) = trainer.cv.target_precision.filter(|&p| !(p > 0.0 && p <= 1.0)) {
            return Err(Error::usage(format!(
                "{TARGET_PRECISION} must be above 0 and at most 1, such as 0.95, not {p}"
            )));
        }
        let labels = Self::read_labels(trainer, data, monitor)?;
        let strategy = strategy(trainer, data, &labels)?;
        if formulation.task() == Task::Svc && trainer.problem.loss.is_none() {
            // With the hinge, one-vs-rest would fall further behind the pairs that it replaces.
            let loss =
                match trainer.strategy.is_none() && has_too_many_pairs(trainer, data, &labels) {
                    true => Loss::Squared,
                    false => trainer.kernel.usual_loss(data),
                };
            formulation = formulation.with_loss(loss).unwrap_or(formulation);
        }
        let has_no_outliers = formulation.task() == Task::OneClass && labels.counts()[0] == 0;
        let targets = match has_no_outliers {
            true => Targets::inliers(data.len()),
            false => targets_of(&labels, data, trainer.strategy)?,
        };
        let (mut kernel, values) = (settle_scaling(trainer, data, monitor)?, targets.numbers());
        let (mut solver, mut rescaled) = (trainer.solver, Vec::new());
        if let Some(values) = values {
            let units = || targets.columns().map(|values| Unit::new(values, data));
            for unit in units()
                .filter(|_| !trainer.is_lenient && trainer.problem.of_first_column.is_empty())
            {
                unit.check(unit.fill(formulation, &trainer.problem).0)?;
            }
            (formulation, rescaled) = Unit::new(values, data).fill(formulation, &trainer.problem);
            rescaled.extend(&trainer.problem.of_first_column);
            if let Some(least) = units().map(|unit| unit.tolerance()).reduce(f64::min)
                && !trainer.problem.has_penalty()
            {
                solver = solver.or_tolerance(least);
            }
        }
        let (metric, all) = (trainer.cv.metric, Metric::all_for(&targets));
        if trainer.cv.cut.is_some() && (labels.classes().len() > 2 || labels.is_multi_label()) {
            return Err(Error::usage(format!("{CUT} applies only to two classes, or to one")));
        }
        if let Some(metric) = metric.filter(|metric| !all.contains(metric)) {
            let names = all.iter().map(Metric::to_string).collect::<Vec<_>>().join(", ");
            let what = if values.is_some() { "regression" } else { "these classes" };
            return Err(Error::usage(format!(
                "{} does not apply to {what}; use one of {names}",
                METRIC.to(metric)
            )));
        }
        let mut factor = 1.0;
        if kernel.spec.is_none()
            && let Some((spec, own)) = settle_auto(
                kernel.alphabet.as_ref(),
                data,
                (formulation.task(), &targets),
                monitor,
            )?
        {
            (kernel.spec, factor) = (Some(spec), own);
        }
        if kernel.spec.is_none() {
            kernel.of_fields = settle_fields(&kernel, data, (formulation.task(), &targets))?;
        }
        if let Some(unit) = formulation.get("C").filter(|_| !trainer.problem.has_penalty()) {
            factor = if data.kind() == Kind::Nodes { kernel.c_for_nodes(data)? } else { factor };
            formulation =
                formulation.with("C", short(unit * factor, DIGITS)).unwrap_or(formulation);
        }
        Ok(Self {
            formulation,
            class_weights: match &trainer.class_weights {
                Some(given) if values.is_none() => given.resolve(&labels, data.weights())?,
                _ if values.is_some() => vec![1.0; labels.classes().len().max(2)],
                _ => vec![1.0; labels.classes().len()],
            },
            strategy,
            metric: metric.unwrap_or_else(|| Metric::default_for(&targets)),
            kernel,
            solver,
            rescaled,
            trainer,
            data,
            labels,
            targets,
        })
    }

    /// The records' labels, as the task takes them.
    fn read_labels(trainer: &Trainer, data: &Dataset, monitor: &dyn Monitor) -> Result<Labels> {
        if data.has_lineages() {
            return Err(Error::usage(
                "lineages can only be trained on and cross-validated, by a method of their own; \
                 to compare settings, cross-validate each",
            ));
        }
        let positive = trainer.positive_label.as_deref();
        match trainer.problem.task {
            Some(task) if task.is_regression() => {
                return numbers_of(data, trainer.is_lenient, monitor);
            }
            Some(Task::OneClass) if trainer.kernel.text.top_terms.is_some() => {
                let task = TASK.to("one-class");
                return Err(Error::usage(format!("{TOP_TERMS} does not apply to {task}")));
            }
            Some(Task::OneClass) => return sides_of(data, positive, monitor),
            Some(_) => {}
            None => data.labels().map_or(Ok(()), |own| own.to_classes().refuse_measurements())?,
        }
        let labels = classes_of(data, positive, trainer.is_lenient)?;
        monitor.note(&labels.describe())?;
        labels.warn_of_doubts(monitor)?;
        if !trainer.is_lenient {
            check_weights(&labels, data.weights())?;
        }
        Ok(labels)
    }

    /// Whether the folds must each train on two classes.
    pub fn has_classes(&self) -> bool {
        self.targets.numbers().is_none() && self.labels.counts()[0] > 0
    }

    /// Whether each record has one of two classes.
    pub fn is_pair(&self) -> bool {
        self.labels.classes().len() == 2
            && !self.labels.is_multi_label()
            && self.targets.numbers().is_none()
    }

    /// Refuses one class alone, if outliers are `needed`.
    pub fn check_outliers(&self, needed: bool) -> Result<()> {
        if needed && self.formulation.task() == Task::OneClass && !self.has_classes() {
            return Err(Error::usage(format!(
                "with one class, a search, probabilities and a threshold need known outliers; give \
                 some with {} {}, or name the class to learn with \
                 {POSITIVE_LABEL}",
                POSITIVE.to("FILE"),
                NEGATIVE.to("FILE")
            )));
        }
        Ok(())
    }

    /// The dual problems of a fit to all the records.
    pub fn subproblems(&self, class_weights: &[f64]) -> Result<Subproblems> {
        let unit = self.targets.deviation(self.data.weights()).unwrap_or(0.0);
        Ok(self.machine(class_weights).subproblems(&self.targets)?.rescale(&self.rescaled, unit))
    }

    /// The settings of a fit to all the records.
    pub fn machine<'s>(&'s self, class_weights: &'s [f64]) -> Multiclass<'s> {
        let machine = Multiclass::new(self.strategy).formulation(self.formulation);
        let machine = if self.targets.numbers().is_some() {
            machine
        } else {
            machine.class_weights(class_weights)
        };
        self.data.weights().map_or(machine, |weights| machine.sample_weights(weights))
    }
}

/// Where the records say which labels are learnt against them, that holds, unless the user asks for
/// each label against all the rest.
fn targets_of(labels: &Labels, data: &Dataset, strategy: Option<Strategy>) -> Result<Targets> {
    let (targets, against) = (labels.targets().clone(), &data.origins().against);
    if against.is_empty() || !labels.is_multi_label() || strategy == Some(Strategy::OneVsRest) {
        return Ok(targets);
    }
    let places: HashMap<_, _> = labels.classes().iter().zip(0..).collect();
    let set = |names: &Vec<String>| {
        Vec::from_iter(names.iter().filter_map(|own| places.get(own).copied()))
    };
    Ok(targets.with_counterexamples(against.iter().map(set))?)
}

/// Whether vectors are too slow one-vs-one. It is never so for a kernel or a problem of the user's own,
/// which one-vs-rest may not suit at all.
fn has_too_many_pairs(trainer: &Trainer, data: &Dataset, labels: &Labels) -> bool {
    let (problem, Content::Vectors(all)) = (&trainer.problem, data.content()) else { return false };
    let is_svc = problem.task.unwrap_or_default() == Task::Svc && !problem.hard_margin;
    let is_open = is_svc && trainer.kernel.spec.is_none() && !problem.has_penalty();
    let are_many = !labels.is_multi_label() && labels.classes().len() > MOST_PAIRED;
    is_open && are_many && all.columns().len() >= FEW_FEATURES
}

fn strategy(trainer: &Trainer, data: &Dataset, labels: &Labels) -> Result<Strategy> {
    match (trainer.strategy, data.kind()) {
        (Some(Strategy::OneVsOne), _) if labels.is_multi_label() => Err(Error::usage(format!(
            "{} does not apply, as some records have several labels or none",
            MULTICLASS.to("ovo")
        ))),
        _ if labels.is_multi_label() => Ok(Strategy::MultiLabel),
        (Some(strategy), _) => Ok(strategy),
        (None, _) if labels.classes().len() > FEW_CLASSES && is_nearly_diagonal(data) => {
            Ok(Strategy::OneVsRest)
        }
        (None, _) if has_too_many_pairs(trainer, data, labels) => Ok(Strategy::OneVsRest),
        (None, Kind::Vectors | Kind::KernelValues) => Ok(Strategy::OneVsOne),
        (None, Kind::Sequences | Kind::Documents | Kind::Nodes | Kind::Fields) => {
            Ok(Strategy::OneVsRest)
        }
    }
}

/// Whether the records are rows of a matrix in which most entries are far below the largest, as those
/// of string kernels are. A new record is then unlike both of most pairs of classes, whose biases
/// decide the votes.
fn is_nearly_diagonal(data: &Dataset) -> bool {
    let Content::KernelValues { width, entries } = data.content() else { return false };
    let share = |row: &[f64]| {
        let sizes = || row.iter().map(|entry| entry.abs());
        mean(sizes()).map(|mean| mean / sizes().fold(f64::MIN_POSITIVE, f64::max))
    };
    mean(entries.chunks((*width).max(1)).filter_map(share)).is_some_and(|all| all < NEARLY_DIAGONAL)
}

/// The trainer's kernel settings, with rows standardised that plainly need it. A kernel or a C that
/// the user gives is meant for the rows as they are.
fn settle_scaling(
    trainer: &Trainer,
    data: &Dataset,
    monitor: &dyn Monitor,
) -> Result<KernelSettings> {
    let mut kernel = trainer.kernel.clone();
    let Content::Vectors(vectors) = data.content() else { return Ok(kernel) };
    if kernel.spec.is_none() && vectors.len() > 1 && vectors.are_numbered() {
        return Err(Error::usage(format!(
            "every row begins with 0:row, as in a precomputed kernel; if it is one, give {}, and if not, {}",
            KERNEL.to("precomputed"),
            KERNEL.to("rbf")
        )));
    }
    if kernel.scaling_for(vectors) == Scaling::None
        && let Some((feature, value)) = vectors.beyond(UNSCALED)
    {
        let title = vectors.schema().map(|schema| schema.title(feature as usize - 1));
        let title = title.unwrap_or_else(|| format!("feature {feature}"));
        let fact = format!("{title} has the value {value}; large features drown the others");
        if kernel.scaling.is_none() && kernel.spec.is_none() && !trainer.problem.has_penalty() {
            kernel.scaling = Some(Scaling::Standard);
            monitor.note(&format!("{fact}, so all are standardised"))?;
        } else {
            monitor.warn(&format!(
                "{fact} and can stall the solver or overflow the kernel, so scale each to about \
                 [-1, 1], as {} does",
                SCALE.to("standard")
            ))?;
        }
    }
    Ok(kernel)
}
