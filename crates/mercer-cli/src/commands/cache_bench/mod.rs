//! `mercer cache-bench`.

mod page;
mod summary;

use std::io::Write;
use std::path::{Path, PathBuf};

use mercer::cache::TraceWriter;
use mercer::io::{Input, Output};
use mercer::{CacheStudy, Engine, Error, Result};

use self::summary::Summary;
use super::write_json;
use crate::args::{CacheBench, RowSolver, Shrinking};
use crate::log::Log;
use crate::outputs::{create, is_same_place};

pub fn run(args: CacheBench, log: &Log) -> Result<()> {
    let trainer = args.problem.apply(args.kernel.trainer(args.reading.encoding)?)?;
    let source = args.kernel.apply(args.reading.apply(args.input.seeded_source(args.subset.seed)?));
    let source = args.subset.apply(args.problem.weigh(source));
    args.subset.groups.refuse_if_idle()?;
    check_distinct(&args)?;
    let inputs: Vec<&Path> =
        source.paths().chain(args.kernel.files()).chain(args.replay.as_deref()).collect();
    let open = |path: Option<&Path>| create(path, inputs.iter().copied());
    let extra = |path: &Option<PathBuf>| -> Result<Option<Output>> {
        path.as_deref().map(|path| open(Some(path))).transpose()
    };
    let (mut output, record, report) =
        (open(args.output.as_deref())?, extra(&args.record)?, extra(&args.report)?);

    let findings = match &args.replay {
        Some(path) => study(&args).replay(Input::open(path)?, log)?,
        None => study(&args).run(&trainer, &source.read(log)?, log)?,
    };
    let summary = Summary::new(&findings);
    if let Some(mut file) = record {
        let mut writer = TraceWriter::new(&mut file)?;
        findings.traces().iter().try_for_each(|trace| writer.write(trace))?;
        drop(writer);
        file.commit()?;
    }
    if let Some(mut file) = report {
        file.write_all(page::draw(&findings, &summary)?.to_html().as_bytes())?;
        file.commit()?;
    }
    log.clear();
    match args.json {
        true => write_json(&mut output, &summary)?,
        false => summary.write_table(&mut output)?,
    }
    Ok(output.commit()?)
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

fn check_distinct(args: &CacheBench) -> Result<()> {
    let table = args.output.as_deref().or(Some(Path::new("-")));
    let paths = [table, args.record.as_deref(), args.report.as_deref()];
    let is_taken = |at, path| paths[..at].iter().flatten().any(|other| is_same_place(path, other));
    match (1..paths.len()).find_map(|at| paths[at].filter(|path| is_taken(at, path))) {
        Some(path) => Err(Error::Usage(format!(
            "two outputs would go to {}; give -o, --record and --report a file each",
            path.display()
        ))),
        None => Ok(()),
    }
}
