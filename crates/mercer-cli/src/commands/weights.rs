use mercer::{Event, Kind, Model, Monitor, Result};
use mercer_args::{WeightFormat, Weights, usage};

use crate::log::Log;
use crate::outputs::{Format, Target, create};

pub fn run(args: Weights, log: &Log) -> Result<()> {
    let formats = if args.to.is_some() { &[Format::Tsv] } else { Format::TABLES };
    let mut output = create(args.output.as_deref(), formats, [args.model.as_path()])?;
    let model = Model::load(&args.model)?;
    if args.to == Some(WeightFormat::Deltasvm) {
        return delta_svm(&args, &model, output, log);
    }
    let top = args.top.unwrap_or(20);
    let weights = if model.kind() == Kind::Sequences {
        let classes = args.class.as_ref().map_or(model.classes(), std::slice::from_ref);
        let mut all = Vec::new();
        for (done, class) in classes.iter().enumerate() {
            log.report(Event::progress("weighing", done as f64 / classes.len() as f64))?;
            all.extend(model.top_words(class, top)?);
        }
        all
    } else {
        let explainer = model.explainer()?.top(top);
        args.class.iter().try_fold(explainer, |only, name| only.class(name))?.weights(log)?
    };
    log.clear();

    let mut table = output.table(["class", "term", "weight"]);
    for one in weights {
        table.text(one.class)?.text(&one.term)?.number(one.weight)?.end_row()?;
    }
    table.finish()?;
    output.commit()
}

fn delta_svm(args: &Weights, model: &Model, mut output: Target, log: &Log) -> Result<()> {
    if args.top.is_some_and(|top| top != usize::MAX) {
        return Err(usage("--top does not apply: deltaSVM's table holds every word"));
    }
    log.make_way_for(&output);
    // The script of deltaSVM drops the first line.
    let mut table = output.table(["#word", "weight"]);
    model
        .word_weights(args.class.as_deref())?
        .for_each(log, |word, weight| Ok(table.text(word)?.single(weight as f32)?.end_row()?))?;
    table.finish()?;
    output.commit()
}
