//! `mercer explain`.

use mercer::io::tsv;
use mercer::{Error, Kind, Model, Result};

use crate::args::Explain;
use crate::log::Log;
use crate::outputs::create;

const COLUMNS: [&str; 5] = ["id", "class", "score", "term", "contribution"];

pub fn run(args: Explain, log: &Log) -> Result<()> {
    let source = args.reading.apply(args.cutting.source(&args.input, args.top));
    let mut output = create(args.output.as_deref(), source.paths().chain([args.model.as_path()]))?;
    log.make_way_for(&output);
    let model = Model::load(&args.model)?;
    if model.kind() == Kind::Sequences {
        return super::letters::run(&args, &model, &source, output, log);
    }
    if let Some(flag) = args.letters.given(args.output.as_deref()) {
        let kind = model.kind();
        return Err(Error::Usage(format!("{flag} is for sequences, but the model takes {kind}")));
    }
    let mut explainer = model.explainer()?.top(args.top.unwrap_or(10));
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
