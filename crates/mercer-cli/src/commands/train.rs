//! `mercer train`.

use mercer::Result;

use crate::args::Train;
use crate::log::Log;
use crate::settings::create;

pub fn run(args: Train, log: &Log) -> Result<()> {
    let trainer = args.trainer()?;
    let mut source = args.kernel.apply(args.reading.apply(args.input.source()?));
    if let Some(table) = &args.training.sample_weights {
        source = source.weights_from_table(table);
    }
    let mut output = create(Some(&args.output), source.paths().chain(args.kernel.files()))?;

    let data = source.read(log)?;
    let (tolerance, threads) = (args.training.tolerance, rayon::current_num_threads());
    let cache_size = args.training.cache_size.display().si();
    log.note(format_args!("tolerance: {tolerance}, cache size: {cache_size}, threads: {threads}"));
    let model = trainer.fit(&data, log)?;

    model.write(&mut output)?;
    let name = output.name().to_owned();
    output.commit()?;
    let (support, objective) = (model.expansion().support_vectors(), model.training().objective);
    log.note(format_args!("saved {name}: {support} support vectors, objective {objective:.6}"));
    Ok(())
}
