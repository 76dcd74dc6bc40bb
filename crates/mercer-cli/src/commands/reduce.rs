use std::io;

use mercer::gram::ProgressOnly;
use mercer::{Model, Reduction, Result, Source};
use mercer_args::Reduce;
use serde::Serialize;

use crate::log::Log;
use crate::outputs::{Format, Outputs, Tables, summary_formats};

/// The share of records on which a reduced model should give the full one's labels.
const CLOSE: f64 = 0.95;

pub fn run(args: Reduce, log: &Log) -> Result<()> {
    let source = args.reading.apply(Source::files(&args.input));
    let mut outputs = Outputs::new(source.paths().chain([args.model.as_path()]));
    let screen = outputs.open("-o", None, summary_formats(args.json))?;
    let file = outputs.open("-o", Some(&args.output), &[Format::Model])?;
    let full = Model::load(&args.model)?;
    let reduction = match args.vectors {
        Some(vectors) => full.reduce(vectors.get(), log)?,
        None => reduce_until_close(&full, log)?,
    };
    let (compared_on, agreement) = match args.input.is_empty() {
        true => ("support_vectors", reduction.agreement),
        false => ("input", reduction.agreement_on(&source, log)?),
    };
    if !args.input.is_empty() && agreement.same_labels.is_some_and(|share| share < CLOSE) {
        let message = "the two models label over 5% of the input differently; keep more --vectors";
        log.warn(message);
    }
    let saved = super::train::fill(&mut outputs, file, &reduction.model)?;

    let summary = Summary {
        full_support_vectors: full.expansion().support_vectors(),
        support_vectors: reduction.model.expansion().support_vectors(),
        compared_on,
        records: agreement.records,
        agreement: agreement.same_labels,
        rms_difference: agreement.rms_difference,
        largest_difference: agreement.largest_difference,
    };
    log.clear();
    outputs.fill(screen, |out| out.summary(&summary, |out| summary.write_table(out)))?;
    outputs.commit()?;
    log.note(saved);
    Ok(())
}

/// Keeps a tenth of the support vectors, and doubles that until the models agree on them.
fn reduce_until_close<'a>(full: &'a Model, log: &Log) -> Result<Reduction<'a>> {
    let all = full.expansion().support_vectors();
    let mut vectors = all.div_ceil(10);
    let mut reduction = full.reduce(vectors, log)?;
    while vectors < all
        && let Some(share) = reduction.agreement.same_labels.filter(|&share| share < CLOSE)
    {
        let (percent, more) = (100.0 * share, all.min(2 * vectors));
        log.note(format_args!(
            "--vectors {vectors} agrees on {percent:.1}% of the support vectors; trying --vectors {more}"
        ));
        // The first round has given the notes.
        (vectors, reduction) = (more, full.reduce(more, &ProgressOnly(log))?);
    }
    Ok(reduction)
}

#[derive(Serialize)]
struct Summary {
    full_support_vectors: usize,
    support_vectors: usize,
    compared_on: &'static str,
    records: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    agreement: Option<f64>,
    rms_difference: f64,
    largest_difference: f64,
}

impl Summary {
    fn write_table(&self, mut table: Tables) -> io::Result<()> {
        table.row(["property", "value"])?;
        table.row(["full_support_vectors", &self.full_support_vectors.to_string()])?;
        table.row(["support_vectors", &self.support_vectors.to_string()])?;
        table.row(["compared_on", self.compared_on])?;
        table.row(["records", &self.records.to_string()])?;
        if let Some(share) = self.agreement {
            table.text("agreement")?.rounded(share, 4)?.end_row()?;
        }
        table.text("rms_difference")?.rounded(self.rms_difference, 4)?.end_row()?;
        table.text("largest_difference")?.rounded(self.largest_difference, 4)?.end_row()
    }
}
