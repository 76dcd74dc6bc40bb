//! What `predict`, `eval` and `cv` write of lineages.

use std::io;

use mercer::lineage::{Evaluation, Outcome};
use mercer::{Dataset, LineageValidation, Model, Result, Source};
use mercer_args::{LineageFormat, Predict, usage};
use serde::Serialize;

use super::figures::{UNASSIGNED, as_map, write_figures};
use crate::log::Log;
use crate::outputs::{Tables, Target};

/// The decimals of a confidence.
const DECIMALS: usize = 4;

/// Refuses the first of these flags that is given.
pub fn refuse(flags: &[(&str, bool)]) -> Result<()> {
    flags
        .iter()
        .find(|flag| flag.1)
        .map_or(Ok(()), |(flag, _)| Err(usage(format!("{flag} does not apply to lineages"))))
}

pub fn predict(
    model: &Model,
    source: &Source,
    args: &Predict,
    out: &mut Target,
    log: &Log,
) -> Result<()> {
    let (columns, unassigned) = match args.to {
        Some(LineageFormat::Qiime) => (["Feature ID", "Taxon", "Confidence"], "Unassigned"),
        None => (["id", "label", "confidence"], UNASSIGNED),
    };
    let (assigner, mut table) = (model.assigner()?, out.table(columns));
    assigner.assign_files(source, log, |batch, calls| {
        for (id, call) in batch.ids().zip(calls) {
            let (taxon, confidence) = call.at(args.confidence.get());
            table.text(id)?.text(assigner.taxonomy().lineage(taxon).unwrap_or(unassigned))?;
            table.rounded(confidence, DECIMALS)?.end_row()?;
        }
        Ok(())
    })?;
    Ok(table.finish().map(drop)?)
}

#[derive(Serialize)]
struct Summary<'a> {
    records: usize,
    confidence: f64,
    #[serde(serialize_with = "as_map")]
    ranks: Vec<(&'a str, Rank)>,
}

#[derive(Serialize)]
struct Rank {
    known: usize,
    right: Option<f64>,
    wrong: Option<f64>,
    unassigned: Option<f64>,
    novel: usize,
    novel_named: Option<f64>,
}

/// A row for each rank.
pub fn write_evaluation(out: &mut Target, evaluation: &Evaluation) -> Result<()> {
    let ranks = evaluation.ranks.iter().map(|own| {
        let [right, wrong, unassigned, novel_named] = own.shares();
        let (known, novel) = (own.known, own.novel);
        (own.rank.as_str(), Rank { known, right, wrong, unassigned, novel, novel_named })
    });
    let (records, confidence) = (evaluation.outcomes.len(), evaluation.confidence);
    let summary = Summary { records, confidence, ranks: ranks.collect() };
    out.summary(&summary, |table| summary.write_table(table))
}

impl Summary<'_> {
    fn write_table(&self, mut table: Tables) -> io::Result<()> {
        table.row(["rank", "known", "right", "wrong", "unassigned", "novel", "novel_named"])?;
        for (name, own) in &self.ranks {
            table.text(name)?.number(own.known as f64)?;
            write_figures(&mut table, "", [own.right, own.wrong, own.unassigned])?;
            write_figures(table.number(own.novel as f64)?, "", [own.novel_named])?;
            table.end_row()?;
        }
        Ok(())
    }
}

/// A row for each time that a record was held out, in the order of the records.
pub fn write_held_out(
    out: &mut Target,
    data: &Dataset,
    validation: &LineageValidation,
) -> Result<()> {
    let mut rows = Vec::from_iter(validation.held_out().zip(&validation.evaluation.outcomes));
    rows.sort_by_key(|row| row.0);
    let truths = Vec::from_iter(data.labels().into_iter().flat_map(|labels| labels.firsts()));
    let (ids, per_repeat) = (Vec::from_iter(data.ids()), validation.folds.per_repeat());
    let is_repeated = validation.folds.count() > per_repeat;
    let columns = ["id", "label", "confidence", "truth", "fold", "repeat"];
    let mut table = out.table(&columns[..5 + usize::from(is_repeated)]);
    for ((record, fold), Outcome { label, confidence, .. }) in rows {
        table.text(ids[record])?.text(label.as_deref().unwrap_or(UNASSIGNED))?;
        table
            .rounded(*confidence, DECIMALS)?
            .text(truths[record])?
            .number((fold % per_repeat + 1) as f64)?;
        if is_repeated {
            table.number((fold / per_repeat + 1) as f64)?;
        }
        table.end_row()?;
    }
    Ok(table.finish().map(drop)?)
}
