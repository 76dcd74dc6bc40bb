//! `mercer explain`.

use mercer::io::tsv;
use mercer::{Model, Result, Source};

use crate::args::Explain;
use crate::log::Log;
use crate::settings::create;

const COLUMNS: [&str; 5] = ["id", "class", "score", "term", "contribution"];

pub fn run(args: Explain, log: &Log) -> Result<()> {
    let source = args.reading.apply(Source::files(&args.input));
    let mut output = create(args.output.as_deref(), source.paths().chain([args.model.as_path()]))?;
    log.make_way_for(&output);
    let model = Model::load(&args.model)?;
    let mut explainer = model.explainer()?.top(args.top);
    if let Some(name) = &args.class {
        explainer = explainer.class(name)?;
    }

    // The header waits for the first results, so that a refusal prints no table.
    let (mut table, mut header) = (tsv::Writer::new(&mut output), Some(COLUMNS));
    explainer.explain_files(&source, log, |explanation| {
        header.take().map_or(Ok(()), |names| table.row(names))?;
        if explanation.terms.is_empty() {
            table.text(explanation.id)?.text(explanation.class)?.number(explanation.score)?;
            table.row(["", "0"])?;
        }
        for one in &explanation.terms {
            table.text(explanation.id)?.text(explanation.class)?.number(explanation.score)?;
            table.text(&one.term)?.number(one.weight)?.end_row()?;
        }
        Ok(())
    })?;
    header.map_or(Ok(()), |names| table.row(names))?;
    Ok(output.commit()?)
}
