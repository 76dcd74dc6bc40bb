//! `mercer train`.

use mercer::{Error, Model, Result};

use crate::args::{Fitting, Train};
use crate::log::Log;
use crate::outputs::{Format, Outputs, Target};

pub fn run(args: Train, log: &Log) -> Result<()> {
    let Fitting { kernel, training, judging, subset, .. } = &args.fitting;
    if !judging.probability && judging.target_precision.is_none() {
        subset.groups.refuse_if_idle()?;
        if judging.folds.is_some() || judging.repeats.is_some() {
            return Err(Error::Usage(
                "--folds and --repeats apply only with --probability or --target-precision; to \
                 measure by cross-validation, use `mercer cv`"
                    .into(),
            ));
        }
    }
    let (source, trainer) = args.fitting.prepare(None)?;
    let mut outputs = Outputs::new(source.paths().chain(kernel.files()));
    let file = outputs.open("-o", Some(&args.output), &[Format::Model])?;

    let data = source.read(log)?;
    let (tolerance, threads) = (training.problem.tolerance, rayon::current_num_threads());
    let cache_size = training.cache_size.display().si();
    log.note(format_args!("tolerance: {tolerance}, cache size: {cache_size}, threads: {threads}"));
    let saved = fill(&mut outputs, file, &trainer.fit(&data, log)?)?;
    outputs.commit()?;
    log.note(saved);
    Ok(())
}

/// Writes a model, and gives what to log once the outputs are committed.
pub(super) fn fill(outputs: &mut Outputs, file: Target, model: &Model) -> Result<String> {
    let name = file.name().to_owned();
    outputs.fill(file, |out| model.write(out))?;
    let support = model.expansion().support_vectors();
    let objective = model.training().map(|own| format!(", objective {:.6}", own.objective));
    Ok(format!("saved {name}: {support} support vectors{}", objective.unwrap_or_default()))
}
