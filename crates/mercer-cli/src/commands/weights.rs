use std::io::Write;

use mercer::report::position_logos;
use mercer::{Event, Kind, Model, Monitor, Result, Silent};
use mercer_args::{WeightFormat, Weights, usage};
use mercer_report::Plot;

use crate::log::Log;
use crate::outputs::{Format, Target, create};

pub fn run(args: Weights, log: &Log) -> Result<()> {
    let formats = match args.to {
        None => &[Format::TABLES, &[Format::Svg]].concat()[..],
        Some(WeightFormat::Svg) => &[Format::Svg],
        Some(_) => &[Format::Tsv],
    };
    let mut output = create(args.output.as_deref(), formats, [args.model.as_path()])?;
    let model = Model::load(&args.model)?;
    if args.to == Some(WeightFormat::Deltasvm) {
        return delta_svm(&args, &model, output, log);
    }
    if output.format == Format::Svg {
        return logos(&args, &model, output, log);
    }
    let top = args.top.unwrap_or(20);
    let weights = if model.kind() == Kind::Sequences {
        let classes = args.class.as_ref().map_or(model.classes(), std::slice::from_ref);
        let mut all = Vec::new();
        for (done, class) in classes.iter().enumerate() {
            log.report(Event::progress("weighing", done as f64 / classes.len() as f64))?;
            if model.is_positional() {
                all.extend(model.top_positions(class, top, &Silent)?);
            }
            if model.word_length().is_some() || !model.is_positional() {
                all.extend(model.top_words(class, top)?);
            }
        }
        model.remark_on_words().into_iter().for_each(|remark| log.note(remark));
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

fn logos(args: &Weights, model: &Model, mut output: Target, log: &Log) -> Result<()> {
    if args.top.is_some() {
        return Err(usage("--top does not apply: a logo holds every position"));
    }
    let logos = position_logos(model, args.class.as_deref(), log)?;
    let mut plot = Plot::panels("What counts where", 1, logos.clone())
        .note("A letter above the line speaks for the class there, and one under it against.");
    if args.class.is_none() && model.multiclass().is_some() && logos.len() < model.classes().len() {
        plot = plot.note("Not all classes are shown; choose with --class.");
    }
    log.clear();
    output.write_all(plot.to_svg().as_bytes())?;
    output.commit()
}

fn delta_svm(args: &Weights, model: &Model, mut output: Target, log: &Log) -> Result<()> {
    if args.top.is_some_and(|top| top != usize::MAX) {
        return Err(usage("--top does not apply: deltaSVM's table holds every word"));
    }
    let weights = model.word_weights(args.class.as_deref())?;
    log.make_way_for(&output);
    // The script of deltaSVM drops the first line.
    let mut table = output.table(["#word", "weight"]);
    weights
        .for_each(log, |word, weight| Ok(table.text(word)?.single(weight as f32)?.end_row()?))?;
    table.finish()?;
    output.commit()
}
