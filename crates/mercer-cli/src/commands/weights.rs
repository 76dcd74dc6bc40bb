//! `mercer weights`.

use mercer::io::tsv;
use mercer::{Model, Result};

use crate::args::Weights;
use crate::log::Log;
use crate::settings::create;

pub fn run(args: Weights, log: &Log) -> Result<()> {
    let mut output = create(args.output.as_deref(), [args.model.as_path()])?;
    let model = Model::load(&args.model)?;
    let mut explainer = model.explainer()?.top(args.top);
    if let Some(name) = &args.class {
        explainer = explainer.class(name)?;
    }
    let weights = explainer.weights(log)?;
    log.clear();

    let mut table = tsv::Writer::new(&mut output);
    table.row(["class", "term", "weight"])?;
    for one in weights {
        table.text(one.class)?.text(&one.term)?.number(one.weight)?.end_row()?;
    }
    Ok(output.commit()?)
}
