//! A model's motifs as logos, with their names and their enrichment.

use mercer_report::{Logo, Plot, Section, Table};

use super::figures::{count, shown_classes};
use crate::explain::chance;
use crate::{Enrichment, Model, Monitor, Motif, MotifDatabase, Result, Review};

/// How many motifs are shown, of one class and of each of several.
const TOP: [usize; 2] = [6, 2];

const GUIDE: &str = "The words that the model weighs highest, aligned with the letters around them \
    in the support vectors. The taller a stack, the more its sites agree. Positives are the records \
    of the motif's class, and p is the chance that it would be so much commoner in them if the class \
    meant nothing. Support vectors lack the clearest records, so they understate a strong motif. The \
    command “mercer motifs” writes all the motifs.";

pub fn section(
    model: &Model,
    review: Option<&Review<'_>>,
    database: Option<&MotifDatabase>,
    monitor: &dyn Monitor,
) -> Result<Section> {
    let mut section = Section::new("Motifs", GUIDE);
    let Some(alphabet) = model.alphabet().filter(|_| model.has_motifs()) else {
        if database.is_some() {
            monitor.warn("the database is not used, as only a kernel on words has motifs")?;
        }
        return Ok(section);
    };
    let (mut shown, mut lacking) = (Vec::new(), Vec::new());
    for class in shown_classes(model) {
        let mut found = model.motifs(class, monitor)?;
        review.map(|review| model.count_motifs(&mut found, review, monitor)).transpose()?;
        found.motifs.truncate(TOP[usize::from(class.is_some())]);
        database.map(|database| found.name(database)).transpose()?;
        if found.motifs.is_empty() {
            lacking.push(found.class);
        }
        for (rank, motif) in (1..).zip(found.motifs) {
            let title =
                class.map_or(format!("Motif {rank}"), |class| format!("Motif {rank} of {class}"));
            section = section.plot(logo(&title, alphabet.letters(), &motif));
            shown.push((title, motif));
        }
    }
    if !shown.is_empty() {
        section = section.table(table(&shown, database.is_some()));
    }
    if !lacking.is_empty() {
        let reason = "None is commoner in this class than chance would make it.";
        let table = Table::new("No motifs were found", ["Class", "Reason"]);
        section =
            section.table(lacking.iter().map(|class| [class, reason]).fold(table, Table::row));
    }
    Ok(section)
}

fn table(motifs: &[(String, Motif)], are_named: bool) -> Table {
    let headers =
        ["Motif", "Consensus", "Positives", "Negatives", "p", "Counted in", "Best matches"];
    let columns = headers.len() - usize::from(!are_named);
    let row = |(title, motif): &(String, Motif)| {
        let Enrichment { among, positives, negatives, p_value, .. } = motif.enrichment;
        let shares = [motif.enrichment.positive_share, motif.enrichment.negative_share];
        let [own, others] = shares.map(|share| format!("{:.1}%", 100.0 * share));
        let consensus =
            motif.consensus.clone() + if motif.is_repeat { " (simple repeat)" } else { "" };
        let counted = format!("{} + {} {among}", count(positives), count(negatives));
        let matches = motif.name().map_or("none".into(), |_| motif.describe_matches());
        let cells = [title.clone(), consensus, own, others, chance(p_value), counted, matches];
        cells.into_iter().take(columns)
    };
    motifs.iter().map(row).fold(Table::new("Enrichment", &headers[..columns]), Table::row)
}

/// A motif's logo, with its name in the title, and its enrichment and its matches under it.
pub fn logo(title: &str, letters: &str, motif: &Motif) -> Plot {
    let (sites, enrichment) = (format!("{} sites", count(motif.sites)), &motif.enrichment);
    let facts = [motif.name(), motif.is_repeat.then_some("simple repeat"), Some(&sites)];
    let title = format!("{title}: {}", Vec::from_iter(facts.into_iter().flatten()).join(", "));
    let plot = Logo::of_probabilities(title, letters, &motif.probabilities).draw();
    let plot = plot.note(format!("Among {}, it is {enrichment}.", enrichment.among));
    motif
        .name()
        .map(|_| format!("It matches {}.", motif.describe_matches()))
        .into_iter()
        .fold(plot, Plot::note)
}
