//! From flags to the library's settings.

use mercer::select::Metric;
use mercer::{ClassWeights, Engine, Result, Solver, Source, Strategy, Trainer};

use crate::{Fitting, Formulation, Multiclass, Training, usage};

impl Fitting {
    /// The records to read, and how to train on them.
    pub fn prepare(&self, metric: Option<Metric>) -> Result<(Source, Trainer)> {
        let Self { input, kernel, training, validation, subset, reading, .. } = self;
        let source = training.problem.weigh(kernel.apply(input.source(reading, subset.seed)?));
        let (source, folding) = validation.apply(subset.apply(source), subset.seed)?;
        let trainer = training.problem.apply(kernel.trainer(reading.encoding)?)?;
        let trainer = self.positive_label.iter().fold(trainer, Trainer::positive_label);
        let trainer = trainer.solver(training.solver()?).folding(subset.groups.fold(folding));
        let trainer = trainer.probability(validation.probability);
        let trainer = validation.cut.into_iter().fold(trainer, Trainer::cut);
        let trainer = metric.into_iter().fold(trainer, Trainer::metric);
        let trainer =
            validation.target_precision.into_iter().fold(trainer, Trainer::target_precision);
        // A flag that does not apply should not have to wait for the input.
        trainer.formulation()?;
        Ok((source, trainer))
    }
}

impl Formulation {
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
        let trainer = self.loss.into_iter().fold(trainer, Trainer::loss);
        let trainer = trainer.hard_margin(self.hard_margin).bias(!self.no_bias);
        let trainer =
            class_weights(&self.class_weight)?.into_iter().fold(trainer, Trainer::class_weights);
        let trainer = trainer.solver(self.solver());
        Ok(match self.multiclass {
            Some(Multiclass::Ovo) => trainer.multiclass(Strategy::OneVsOne),
            Some(Multiclass::Ovr) => trainer.multiclass(Strategy::OneVsRest),
            None => trainer,
        })
    }
}

impl Training {
    fn solver(&self) -> Result<Solver> {
        let engine = match self.solver {
            crate::Solver::Auto => Engine::Auto,
            crate::Solver::Smo => Engine::Smo,
            crate::Solver::Block => Engine::Block,
            crate::Solver::MatrixFree => Engine::MatrixFree,
            crate::Solver::Coordinate => Engine::Coordinate,
        };
        let keeps_no_rows = matches!(engine, Engine::MatrixFree | Engine::Coordinate);
        if keeps_no_rows && self.no_shrinking {
            return Err(usage(
                "--no-shrinking does not apply to --solver matrix-free or coordinate",
            ));
        }
        if keeps_no_rows && self.cache_policy.is_some() {
            return Err(usage(
                "--cache-policy does not apply to --solver matrix-free or coordinate, which keep no rows",
            ));
        }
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
        let fault =
            || format!("--class-weight takes NAME=WEIGHT, or `balanced` alone, not `{flag}`");
        named.extend(pairs.or_else(|| Some(vec![pair(flag)?])).ok_or_else(|| usage(fault()))?);
    }
    Ok(Some(ClassWeights::Named(named)))
}
