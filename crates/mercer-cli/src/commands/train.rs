//! `mercer train`.

use mercer::io::Output;
use mercer::{Error, Model, Result};

use crate::args::{Fitting, Train};
use crate::log::Log;
use crate::outputs::create_model;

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
    let output = create_model(&args.output, source.paths().chain(kernel.files()))?;

    let data = source.read(log)?;
    let (tolerance, threads) = (training.problem.tolerance, rayon::current_num_threads());
    let cache_size = training.cache_size.display().si();
    log.note(format_args!("tolerance: {tolerance}, cache size: {cache_size}, threads: {threads}"));
    save(&trainer.fit(&data, log)?, output, log)
}

pub(super) fn save(model: &Model, mut output: Output, log: &Log) -> Result<()> {
    model.write(&mut output)?;
    let name = output.name().to_owned();
    output.commit()?;
    let support = model.expansion().support_vectors();
    let objective = model.training().map(|own| format!(", objective {:.6}", own.objective));
    log.note(format_args!(
        "saved {name}: {support} support vectors{}",
        objective.unwrap_or_default()
    ));
    Ok(())
}
