//! An estimator's parameters as a trainer.

use mercer::{
    ClassWeights, Dataset, Folding, Result, Scaling, Silent, Solver, TextOptions, Trainer, Tuner,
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
    text: Text,
    c: Option<f64>,
    nu: Option<f64>,
    epsilon: Option<f64>,
    loss: Option<String>,
    bias: bool,
    balanced: bool,
    weighed: bool,
    multiclass: Option<String>,
    cut: Option<f64>,
    tolerance: Option<f64>,
    cache_bytes: u64,
    shrinking: bool,
    max_iterations: Option<u64>,
    probability: bool,
    seed: u64,
    lenient: bool,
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
    pub fn trainer(&self, records: &Dataset) -> Result<Trainer> {
        let solver = Solver::new().cache_size(self.cache_bytes);
        let solver = self.tolerance.into_iter().fold(solver, Solver::tolerance);
        let solver = self.max_iterations.into_iter().fold(solver, Solver::max_iterations);
        let mut trainer = Trainer::new()
            .text(self.text.options()?)
            .solver(solver.shrinking(self.shrinking))
            .probability(self.probability)
            .folding(Folding::new().seed(self.seed))
            .bias(self.bias)
            .lenient(self.lenient);
        trainer = parse(&self.task)?.into_iter().fold(trainer, Trainer::task);
        trainer = parse(&self.kernel)?.into_iter().fold(trainer, Trainer::kernel);
        trainer = parse(&self.alphabet)?.into_iter().fold(trainer, Trainer::alphabet);
        trainer = parse(&self.multiclass)?.into_iter().fold(trainer, Trainer::multiclass);
        trainer = parse(&self.loss)?.into_iter().fold(trainer, Trainer::loss);
        trainer = self.nu.into_iter().fold(trainer, Trainer::nu);
        trainer = self.epsilon.into_iter().fold(trainer, Trainer::epsilon);
        trainer = self.cut.into_iter().fold(trainer, Trainer::cut);
        if self.balanced {
            trainer = trainer.class_weights(ClassWeights::Balanced);
        } else if self.weighed {
            trainer = trainer.class_weights(ClassWeights::Equal);
        }
        if records.kind() == mercer::Kind::Vectors {
            trainer = trainer.scale(Scaling::None);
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
        let data = records.dataset(None, monitor)?;
        Ok(settings.trainer(&data)?.fit(&data, monitor)?.into())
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
    groups: Option<Vec<String>>,
    job: Job,
) -> PyResult<Option<Vec<usize>>> {
    job.run(py, |monitor| {
        let data = groups.iter().try_fold(records.dataset(None, monitor)?, Dataset::with_groups)?;
        let (trainer, folding) = (settings.trainer(&data)?, Folding::count(count));
        let split = |folding| trainer.clone().folding(folding).folds(&data, &Silent);
        let folds = split(folding);
        if groups.is_none() && folds.as_ref().ok() == split(folding.ungrouped()).as_ref().ok() {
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

/// Cross-validates each value of C or nu on the records' own folds, or with no values what training
/// would choose. Gives the metric's name too.
#[pyfunction]
pub fn search(
    py: Python<'_>,
    records: Records,
    settings: Settings,
    key: &str,
    values: Vec<f64>,
    metric: Option<String>,
    job: Job,
) -> PyResult<(String, Vec<Trial>)> {
    job.run(py, |monitor| {
        let data = records.dataset(None, monitor)?;
        let trainer = settings.trainer(&data)?.folding(Folding::given());
        let trainer = parse(&metric)?.into_iter().fold(trainer, Trainer::metric);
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
