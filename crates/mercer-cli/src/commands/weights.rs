//! `mercer weights`.

use mercer::io::tsv;
use mercer::{Event, Kind, Model, Monitor, Result};

use crate::args::Weights;
use crate::log::Log;
use crate::settings::create;

pub fn run(args: Weights, log: &Log) -> Result<()> {
    let mut output = create(args.output.as_deref(), [args.model.as_path()])?;
    let model = Model::load(&args.model)?;
    let weights = if model.kind() == Kind::Sequences {
        let classes = args.class.as_ref().map_or(model.classes(), std::slice::from_ref);
        let mut all = Vec::new();
        for (done, class) in classes.iter().enumerate() {
            log.report(Event::progress("weighing", done as f64 / classes.len() as f64))?;
            all.extend(model.top_words(class, args.top)?);
        }
        all
    } else {
        let explainer = model.explainer()?.top(args.top);
        args.class.iter().try_fold(explainer, |only, name| only.class(name))?.weights(log)?
    };
    log.clear();

    let mut table = tsv::Writer::new(&mut output);
    table.row(["class", "term", "weight"])?;
    for one in weights {
        table.text(one.class)?.text(&one.term)?.number(one.weight)?.end_row()?;
    }
    Ok(output.commit()?)
}
