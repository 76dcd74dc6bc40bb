use mercer::{Model, Result};
use mercer_args::Report;

use crate::log::Log;
use crate::outputs::Outputs;
use crate::page::Destination;

pub fn run(args: Report, log: &Log) -> Result<()> {
    let files = args.source(None)?;
    let inputs = files.iter().flat_map(|source| source.paths()).chain([args.model.as_path()]);
    let mut outputs = Outputs::new(inputs.chain(args.naming.path()));
    let destination = Destination::open(&mut outputs, "-o", &args.output, args.svg.as_deref())?;
    let model = Model::load(&args.model)?;
    let database = args.naming.open()?;
    let source = args.source(Some(&model))?;
    let name = args.model.file_name().unwrap_or_default().to_string_lossy();
    let page = if model.lineages().is_some() {
        super::lineages::refuse(&[("--database", database.is_some())])?;
        let data = source.map(|own| own.for_model(&model).read_labelled(log)).transpose()?;
        mercer::report::of_lineages(&name, &model, data.as_ref(), args.confidence.get(), log)?
    } else {
        args.confidence.refuse()?;
        let review = source.map(|source| model.review(&source, log)).transpose()?;
        mercer::report::of_model(&name, &model, review.as_ref(), database.as_ref(), log)?
    };
    let saved = destination.fill(&mut outputs, page, log)?;
    outputs.commit()?;
    log.clear();
    log.note(saved);
    Ok(())
}
