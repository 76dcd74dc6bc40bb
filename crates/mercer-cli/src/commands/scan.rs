use std::num::NonZeroUsize;

use mercer::{Model, Result};
use mercer_args::Scan;
use mercer_genome::Scanner;

use super::checks::note_the_class;
use crate::log::Log;
use crate::outputs::{Format, create};

pub fn run(args: Scan, log: &Log) -> Result<()> {
    let formats = [Format::BedGraph, Format::Csv, Format::Json, Format::JsonLines];
    let mut output = create(args.output.as_deref(), &formats, [&*args.model, &*args.fasta])?;
    log.make_way_for(&output);
    let model = Model::load(&args.model)?;
    let [width, step] = [args.width, args.step].map(|given| given.map(NonZeroUsize::get));
    let scanner = Scanner::new(&model, args.class.as_deref())?;
    let scanner = width.into_iter().try_fold(scanner, Scanner::with_width)?;
    let scanner = step.into_iter().try_fold(scanner, Scanner::with_step)?;
    let scanner = args.only.iter().map(|name| name.trim()).fold(scanner, Scanner::only);
    let scanner = args.exclude.iter().map(|name| name.trim()).fold(scanner, Scanner::exclude);

    note_the_class(&model, args.class.is_some(), log);
    let mut track = output.table(["chrom", "start", "end", "score"]);
    let encoding = args.encoding.unwrap_or_default();
    scanner.scan_file(&args.fasta, encoding, log, |name, bases, score| {
        track.text(name)?.number(bases.start as f64)?.number(bases.end as f64)?;
        Ok(track.number(score)?.end_row()?)
    })?;
    track.finish()?;
    output.commit()
}
