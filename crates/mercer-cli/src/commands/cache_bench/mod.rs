mod page;
mod summary;

use std::io::Write;

use mercer::cache::TraceWriter;
use mercer::io::Input;
use mercer::{CacheStudy, Engine, Result};
use mercer_args::{CacheBench, RowSolver, Shrinking};

use self::summary::Summary;
use crate::log::Log;
use crate::outputs::{Format, Outputs, summary_formats};

pub fn run(args: CacheBench, log: &Log) -> Result<()> {
    let trainer = args.problem.apply(args.kernel.trainer(args.reading.encoding)?)?;
    let source = args.kernel.apply(args.input.source(&args.reading, args.subset.seed)?);
    let source = args.subset.apply(args.problem.weigh(source));
    args.subset.groups.refuse_if_idle()?;
    let inputs = source.paths().chain(args.kernel.files()).chain(args.replay.as_deref());
    let mut outputs = Outputs::new(inputs);
    let output = outputs.open("-o", args.output.as_deref(), summary_formats(args.json))?;
    let record = outputs.open_if_named("--record", args.record.as_deref(), &[Format::Csv])?;
    let report = outputs.open_if_named("--report", args.report.as_deref(), &[Format::Html])?;

    let findings = match &args.replay {
        Some(path) => study(&args).replay(Input::open(path)?, log)?,
        None => study(&args).run(&trainer, &source.read(log)?, log)?,
    };
    let summary = Summary::new(&findings);
    if let Some(file) = record {
        outputs.fill(file, |out| {
            let mut writer = TraceWriter::new(out)?;
            Ok(findings.traces().iter().try_for_each(|trace| writer.write(trace))?)
        })?;
    }
    if let Some(file) = report {
        let page = page::draw(&findings, &summary)?;
        outputs.fill(file, |out| Ok(out.write_all(page.to_html().as_bytes())?))?;
    }
    log.clear();
    if output.format == Format::Csv {
        // One table has no place for a sentence.
        log.note(format_args!("recommendation: {}", summary.recommendation.text));
    }
    outputs.fill(output, |out| out.summary(&summary, |out| summary.write_table(out)))?;
    outputs.commit()
}

fn study(args: &CacheBench) -> CacheStudy {
    let engine = match args.solver {
        RowSolver::Smo => Engine::Smo,
        RowSolver::Block => Engine::Block,
    };
    let mut study = CacheStudy::new().engine(engine).budgets(args.cache_size.iter().copied());
    if !args.cache_policy.is_empty() {
        study = study.policies(args.cache_policy.iter().copied());
    }
    study = args.repeats.into_iter().fold(study, CacheStudy::repeats);
    match args.shrinking {
        Shrinking::On => study.shrinking(true),
        Shrinking::Off => study.shrinking(false),
        Shrinking::Both => study,
    }
}
