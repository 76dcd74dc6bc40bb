use mercer::{Model, Result};
use mercer_args::{Fitting, Train, usage};

use crate::log::Log;
use crate::outputs::{Format, Outputs, Target};

pub fn run(args: Train, log: &Log) -> Result<()> {
    let Fitting { kernel, training, validation, subset, .. } = &args.fitting;
    let (source, trainer) = args.fitting.prepare(None)?;
    let mut outputs = Outputs::new(source.paths().chain(kernel.files()));
    let file = outputs.open("-o", Some(&args.output), &[Format::Model])?;

    let data = source.read(log)?;
    let names_folds = validation.folds.is_some() || validation.repeats.is_some();
    if (names_folds || subset.groups.groups.is_some()) && !trainer.cross_validates(&data)? {
        subset.groups.refuse_if_idle()?;
        if names_folds {
            return Err(usage(
                "--folds and --repeats apply only where training cross-validates, as with \
                 --probability or --target-precision; to measure by cross-validation, use `mercer cv`",
            ));
        }
    }
    let (cache_size, threads) = (training.cache_size.display().si(), rayon::current_num_threads());
    log.note(format_args!("cache size: {cache_size}, threads: {threads}"));
    let model = trainer.fit(&data, log)?;
    drop(data); // Writing the model needs its memory.
    let saved = fill(&mut outputs, file, &model)?;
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
