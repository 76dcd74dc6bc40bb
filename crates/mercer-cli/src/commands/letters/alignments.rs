//! The training sequences that decide a score, as a table of alignments.

use mercer::Result;

use super::explanation::Explanation;
use crate::outputs::Target;

const COLUMNS: [&str; 13] = [
    "id",
    "class",
    "score",
    "homologue",
    "homologue_class",
    "contribution",
    "identity",
    "start",
    "end",
    "homologue_start",
    "homologue_end",
    "aligned",
    "homologue_aligned",
];

/// Writes a row for each of a record's `top` homologues. Places count from 1 and include the end, and
/// on the other strand they fall, as BLAST's do.
pub fn write(explain: Explanation, top: usize, mut output: Target) -> Result<()> {
    let mut table = output.table(COLUMNS);
    explain(&mut |one| {
        for homologue in one.homologues.iter().take(top) {
            let alignment = &homologue.alignment;
            table.text(one.id)?.text(one.class)?.number(one.score)?.text(&homologue.id)?;
            match &homologue.class {
                Some(class) => table.text(class)?,
                None => table.missing("NA")?,
            };
            table.single(homologue.contribution as f32)?.single(alignment.identity() as f32)?;
            let [own, mut other] = alignment.spans.clone().map(|span| [span.start + 1, span.end]);
            if alignment.is_reversed {
                other.reverse();
            }
            for place in own.into_iter().chain(other) {
                table.number(place as f64)?;
            }
            table.text(&alignment.rows[0])?.text(&alignment.rows[1])?.end_row()?;
        }
        Ok(())
    })?;
    table.finish()?;
    output.commit()
}
