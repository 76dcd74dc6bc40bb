//! The records of a command that can do without them.

use mercer::{Model, Result, Source};

use super::folds::Subset;
use super::input::{Labelled, Reading};
use crate::flags::usage;

/// The labelled records, if any are given. If not, the flags that would apply to them are refused.
pub fn optional_source(
    model: Option<&Model>,
    input: &Labelled,
    subset: &Subset,
    reading: &Reading,
) -> Result<Option<Source>> {
    if !input.input.is_empty() || !input.positive.is_empty() {
        subset.groups.refuse_if_idle()?;
        return Ok(Some(subset.apply(input.source_for(model, reading, subset.seed)?)));
    }
    let flags = [
        ("--label-column", !input.label_column.is_empty()),
        ("--label-separator", input.label_separator.is_some()),
        ("--keep-label", !input.keep_label.is_empty()),
        ("--labels", input.labels.is_some()),
        ("--id-pattern", input.id_pattern.is_some()),
        ("--label-from", input.label_from.is_some()),
        ("--label-pattern", input.label_pattern.is_some()),
        ("--lineage", input.lineage),
        ("--primers", input.primers.is_some()),
        ("--genome", input.pooling.peaks.cutting.genome.is_some()),
        ("--groups", subset.groups.groups.is_some()),
        ("--only", !subset.groups.only.is_empty()),
        ("--exclude", !subset.groups.exclude.is_empty()),
        ("--sample", subset.sample.is_some()),
        ("--format", reading.format.is_some()),
        ("--text-column", !reading.text_column.is_empty()),
        ("--sequence-column", reading.sequence_column.is_some()),
        ("--id-column", reading.id_column.is_some()),
        ("--ignore-column", !reading.ignore_column.is_empty()),
        ("--categorical-column", !reading.categorical_column.is_empty()),
        ("--keep-column", !reading.keep_column.is_empty()),
        ("--keep-totals", reading.keep_totals),
        ("--encoding", reading.encoding.is_some()),
    ];
    match flags.into_iter().find(|&(_, is_given)| is_given) {
        Some((flag, _)) => Err(usage(format!("{flag} applies only with an INPUT"))),
        None => Ok(None),
    }
}
