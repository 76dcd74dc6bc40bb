use mercer::{Kind, Model, Result};
use mercer_args::{Explain, usage};

use crate::log::Log;
use crate::outputs::Outputs;

pub fn run(args: Explain, log: &Log) -> Result<()> {
    let source = args.reading.apply(args.cutting.source(&args.input, args.top));
    let mut outputs = Outputs::new(source.paths().chain([args.model.as_path()]));
    let mut output = outputs.open("-o", args.output.as_deref(), args.letters.formats())?;
    log.make_way_for(&output);
    let model = Model::load(&args.model)?;
    if model.kind() == Kind::Sequences {
        return super::letters::run(&args, &model, &source, outputs, output, log);
    }
    if let Some(flag) = args.letters.given(output.format) {
        let kind = model.kind();
        return Err(usage(format!("{flag} is for sequences, but the model takes {kind}")));
    }
    let explainer = model.explainer()?.top(args.top.unwrap_or(10));
    let explainer = args.class.iter().try_fold(explainer, |all, name| all.class(name))?;
    let mut table = output.table(["id", "class", "score", "term", "contribution"]);
    explainer.explain_files(&source, log, |explanation| {
        if explanation.terms.is_empty() {
            table.text(explanation.id)?.text(explanation.class)?.number(explanation.score)?;
            table.missing("")?.number(0.0)?.end_row()?;
        }
        for one in &explanation.terms {
            table.text(explanation.id)?.text(explanation.class)?.number(explanation.score)?;
            table.text(&one.term)?.number(one.weight)?.end_row()?;
        }
        Ok(())
    })?;
    table.finish()?;
    output.commit()
}
