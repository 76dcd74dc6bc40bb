//! An estimator's parameters as a trainer.

use mercer::{
    Alphabet, ClassWeights, Dataset, Folding, KernelSpec, Monitor, Result, Silent, Solver, Source,
    TextOptions, Trainer, Tuner,
};
use pyo3::prelude::*;

use crate::job::{Job, parse, spell};
use crate::model::Model;
use crate::records::Records;

/// `mercer._settings.Settings`.
#[derive(FromPyObject)]
pub struct Settings {
    task: Option<String>,
    kernel: Option<String>,
    alphabet: Option<String>,
    scale: Option<String>,
    text: Text,
    c: Option<f64>,
    nu: Option<f64>,
    epsilon: Option<f64>,
    loss: Option<String>,
    bias: bool,
    balanced: bool,
    class_weights: Option<Vec<(String, f64)>>,
    multiclass: Option<String>,
    cut: Option<f64>,
    tolerance: Option<f64>,
    cache_bytes: u64,
    shrinking: bool,
    max_iterations: Option<u64>,
    probability: bool,
    target_precision: Option<f64>,
    metric: Option<String>,
    folds: Folds,
    lenient: bool,
}

/// `mercer._settings.Folds`.
#[derive(FromPyObject)]
struct Folds {
    count: Option<usize>,
    leave_one_out: bool,
    given: bool,
    repeats: usize,
    seed: u64,
    identity: Option<f64>,
    ungrouped: bool,
}

impl Folds {
    fn folding(&self) -> Folding {
        let folding = match self.count {
            Some(count) => Folding::count(count),
            None if self.leave_one_out => Folding::leave_one_out(),
            None if self.given => Folding::given(),
            None => Folding::new(),
        };
        let folding = self.identity.into_iter().fold(folding, Folding::identity);
        let folding = folding.repeats(self.repeats).seed(self.seed);
        if self.ungrouped { folding.ungrouped() } else { folding }
    }
}

#[derive(FromPyObject)]
struct Text {
    recipe: Option<String>,
    language: Option<String>,
    stem: Option<bool>,
    drop_stop_words: Option<bool>,
    numbers: Option<String>,
    word_ngrams: Option<String>,
    char_ngrams: Option<String>,
    min_df: Option<usize>,
    top_terms: Option<usize>,
    term_frequency: Option<String>,
    idf: Option<bool>,
}

impl Settings {
    /// The records, read for this task, kernel and alphabet; and the trainer.
    pub fn prepare(&self, records: Records, monitor: &dyn Monitor) -> Result<(Dataset, Trainer)> {
        let (trainer, task) = (self.trainer()?, parse(&self.task)?.unwrap_or_default());
        let kinds = parse::<KernelSpec>(&self.kernel)?.map(|spec| spec.kinds());
        let alphabet = parse::<Alphabet>(&self.alphabet)?;
        let purpose = |source: Source| {
            let source = alphabet.iter().cloned().fold(source.task(task), Source::alphabet);
            kinds.iter().fold(source, |source, kinds| source.for_kinds(kinds))
        };
        Ok((records.read(&purpose, monitor)?, trainer))
    }

    fn trainer(&self) -> Result<Trainer> {
        let solver = Solver::new().cache_size(self.cache_bytes);
        let solver = self.tolerance.into_iter().fold(solver, Solver::tolerance);
        let solver = self.max_iterations.into_iter().fold(solver, Solver::max_iterations);
        let mut trainer = Trainer::new()
            .text(self.text.options()?)
            .solver(solver.shrinking(self.shrinking))
            .probability(self.probability)
            .folding(self.folds.folding())
            .bias(self.bias)
            .lenient(self.lenient);
        trainer = parse(&self.task)?.into_iter().fold(trainer, Trainer::task);
        trainer = parse(&self.kernel)?.into_iter().fold(trainer, Trainer::kernel);
        trainer = parse(&self.alphabet)?.into_iter().fold(trainer, Trainer::alphabet);
        trainer = parse(&self.multiclass)?.into_iter().fold(trainer, Trainer::multiclass);
        trainer = parse(&self.loss)?.into_iter().fold(trainer, Trainer::loss);
        trainer = parse(&self.scale)?.into_iter().fold(trainer, Trainer::scale);
        trainer = parse(&self.metric)?.into_iter().fold(trainer, Trainer::metric);
        trainer = self.target_precision.into_iter().fold(trainer, Trainer::target_precision);
        trainer = self.nu.into_iter().fold(trainer, Trainer::nu);
        trainer = self.epsilon.into_iter().fold(trainer, Trainer::epsilon);
        trainer = self.cut.into_iter().fold(trainer, Trainer::cut);
        if self.balanced {
            trainer = trainer.class_weights(ClassWeights::Balanced);
        } else if let Some(named) = &self.class_weights {
            trainer = trainer.class_weights(ClassWeights::Named(named.clone()));
        }
        Ok(match self.c {
            Some(f64::INFINITY) => trainer.hard_margin(true),
            c => c.into_iter().fold(trainer, Trainer::c),
        })
    }
}

impl Text {
    fn options(&self) -> Result<TextOptions> {
        let mut options = TextOptions::default();
        options.recipe = parse(&self.recipe)?;
        options.language = parse(&self.language)?;
        options.stem = self.stem;
        options.drop_stop_words = self.drop_stop_words;
        options.numbers = parse(&self.numbers)?;
        options.word_ngrams = parse(&self.word_ngrams)?;
        options.char_ngrams = parse(&self.char_ngrams)?;
        options.min_df = self.min_df;
        options.top_terms = self.top_terms;
        options.term_frequency = parse(&self.term_frequency)?;
        options.idf = self.idf;
        Ok(options)
    }
}

#[pyfunction]
pub fn train(py: Python<'_>, records: Records, settings: Settings, job: Job) -> PyResult<Model> {
    job.run(py, |monitor| {
        let (data, trainer) = settings.prepare(records, monitor)?;
        Ok(trainer.fit(&data, monitor)?.into())
    })
}

/// Each record's fold of `count`, if some records have to share one: those of a group, copies, and
/// overlapping sequences.
#[pyfunction]
pub fn grouped_folds(
    py: Python<'_>,
    records: Records,
    settings: Settings,
    count: usize,
    job: Job,
) -> PyResult<Option<Vec<usize>>> {
    job.run(py, |monitor| {
        let (has_groups, folding) = (records.groups.is_some(), Folding::count(count));
        let (data, trainer) = settings.prepare(records, monitor)?;
        let split = |folding| trainer.clone().folding(folding).folds(&data, &Silent);
        let folds = split(folding);
        if !has_groups && folds.as_ref().ok() == split(folding.ungrouped()).as_ref().ok() {
            return Ok(None);
        }
        let (folds, mut own) = (folds?, vec![0; data.len()]);
        (0..count).for_each(|fold| folds.held_out(fold).iter().for_each(|&at| own[at] = fold));
        Ok(Some(own))
    })
}

/// One value of the parameter that was searched.
#[derive(IntoPyObject)]
pub struct Trial {
    value: Option<f64>,
    folds: Vec<Option<f64>>,
    score: Option<f64>,
    merit: Option<f64>,
    failure: Option<String>,
}

/// Cross-validates each value of C or nu, or with no values what training would choose.
/// Gives the metric's name too.
#[pyfunction]
pub fn search(
    py: Python<'_>,
    records: Records,
    settings: Settings,
    key: &str,
    values: Vec<f64>,
    job: Job,
) -> PyResult<(String, Vec<Trial>)> {
    job.run(py, |monitor| {
        let (data, trainer) = settings.prepare(records, monitor)?;
        let values = Vec::from_iter(values.iter().map(f64::to_string)).join(",");
        let tuner = match values.is_empty() {
            true => Tuner::new(trainer).only_start(),
            false => Tuner::new(trainer).grid(format!("{key}={values}").parse()?),
        };
        let tuned = tuner.search(&data, monitor)?;
        let trials = tuned.tuning().trials().iter().map(|trial| Trial {
            value: trial.point.formulation.get(key).filter(|_| !values.is_empty()),
            folds: trial.outcome.as_ref().map_or(Vec::new(), |summary| summary.folds.clone()),
            score: trial.estimate(),
            merit: trial.merit(),
            failure: trial.outcome.as_ref().err().map(spell),
        });
        Ok((tuned.tuning().metric().to_string(), trials.collect()))
    })
}
