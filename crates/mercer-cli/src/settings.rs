//! From flags to the library's settings.

use mercer::select::Metric;
use mercer::{ClassWeights, Engine, Error, Model, Result, Solver, Source, Strategy, Trainer};

use crate::args;
use crate::log::Log;

impl args::Fitting {
    /// The records to read, and how to train on them.
    pub fn prepare(&self, metric: Option<Metric>) -> Result<(Source, Trainer)> {
        let source =
            self.kernel.apply(self.reading.apply(self.input.seeded_source(self.subset.seed)?));
        let source = self.training.problem.weigh(source);
        let (source, folding) = self.judging.apply(self.subset.apply(source), self.subset.seed)?;
        let trainer = self.trainer()?.folding(self.subset.groups.fold(folding));
        let trainer = trainer.probability(self.judging.probability);
        let trainer = self.judging.cut.into_iter().fold(trainer, Trainer::cut);
        let trainer = metric.into_iter().fold(trainer, Trainer::metric);
        let precision = self.judging.target_precision;
        let trainer = precision.into_iter().fold(trainer, Trainer::target_precision);
        // A flag that does not apply should not have to wait for the input.
        trainer.formulation()?;
        Ok((source, trainer))
    }

    fn trainer(&self) -> Result<Trainer> {
        let training = &self.training;
        let trainer = training.problem.apply(self.kernel.trainer(self.reading.encoding)?)?;
        let trainer = self.positive_label.iter().fold(trainer, Trainer::positive_label);
        Ok(trainer.solver(training.solver()?))
    }
}

impl args::Formulation {
    pub fn weigh(&self, source: Source) -> Source {
        let source = source.task(self.task.unwrap_or_default());
        self.sample_weights.iter().fold(source, Source::weights_from_table)
    }

    pub fn solver(&self) -> Solver {
        self.tolerance.into_iter().fold(Solver::new(), Solver::tolerance)
    }

    pub fn apply(&self, trainer: Trainer) -> Result<Trainer> {
        let trainer = self.c.into_iter().fold(trainer, Trainer::c);
        let trainer = self.task.into_iter().fold(trainer, Trainer::task);
        let trainer = self.lambda.into_iter().fold(trainer, Trainer::lambda);
        let trainer = self.nu.into_iter().fold(trainer, Trainer::nu);
        let trainer = self.epsilon.into_iter().fold(trainer, Trainer::epsilon);
        let trainer = trainer.hard_margin(self.hard_margin).bias(!self.no_bias);
        let trainer =
            class_weights(&self.class_weight)?.into_iter().fold(trainer, Trainer::class_weights);
        let trainer = trainer.solver(self.solver());
        Ok(match self.multiclass {
            Some(args::Multiclass::Ovo) => trainer.multiclass(Strategy::OneVsOne),
            Some(args::Multiclass::Ovr) => trainer.multiclass(Strategy::OneVsRest),
            None => trainer,
        })
    }
}

impl args::Training {
    fn solver(&self) -> Result<Solver> {
        let engine = match self.solver {
            args::Solver::Auto => Engine::Auto,
            args::Solver::Smo => Engine::Smo,
            args::Solver::Block => Engine::Block,
            args::Solver::MatrixFree | args::Solver::Coordinate if self.no_shrinking => {
                return Err(Error::Usage(
                    "--no-shrinking does not apply to --solver matrix-free or coordinate".into(),
                ));
            }
            args::Solver::MatrixFree | args::Solver::Coordinate if self.cache_policy.is_some() => {
                let message = "--cache-policy does not apply to --solver matrix-free or \
                               coordinate, which keep no rows";
                return Err(Error::Usage(message.into()));
            }
            args::Solver::MatrixFree => Engine::MatrixFree,
            args::Solver::Coordinate => Engine::Coordinate,
        };
        let solver = self.problem.solver().engine(engine);
        let solver = self.cache_policy.into_iter().fold(solver, Solver::cache_policy);
        Ok(solver.cache_size(self.cache_size.as_u64()).shrinking(!self.no_shrinking))
    }
}

fn class_weights(flags: &[String]) -> Result<Option<ClassWeights>> {
    fn pair(text: &str) -> Option<(String, f64)> {
        let (name, weight) = text.rsplit_once('=')?;
        Some((name.trim().to_owned(), weight.trim().parse().ok()?))
    }
    match flags {
        [] => return Ok(None),
        [only] if only == "balanced" => return Ok(Some(ClassWeights::Balanced)),
        _ => {}
    }
    let mut named = Vec::new();
    for flag in flags {
        // A comma parts two pairs, unless it is in a class's name.
        let pairs: Option<Vec<_>> = flag.split(',').map(pair).collect();
        named.extend(pairs.or_else(|| Some(vec![pair(flag)?])).ok_or_else(|| {
            Error::Usage(format!(
                "--class-weight takes NAME=WEIGHT, or `balanced` alone, not `{flag}`"
            ))
        })?);
    }
    Ok(Some(ClassWeights::Named(named)))
}

/// Refuses the first of these flags that is given, if the model is a regression.
pub fn refuse_for_regression(model: &Model, flags: &[(&str, bool)]) -> Result<()> {
    match flags.iter().find(|&&(_, is_given)| is_given && model.task().is_regression()) {
        Some((flag, _)) => {
            Err(Error::Usage(format!("{flag} does not apply to a regression model")))
        }
        None => Ok(()),
    }
}

/// Says which of two classes the results speak for, if the user has neither chosen nor named it so.
pub fn note_the_class(model: &Model, is_chosen: bool, log: &Log) {
    if let [other, own] = model.classes()
        && !is_chosen
        && model.multiclass().is_none()
        && own != "positive"
    {
        let (own, other) = (own.escape_debug(), other.escape_debug());
        log.note(format_args!("this is for the class `{own}`; --class can choose `{other}`"));
    }
}
