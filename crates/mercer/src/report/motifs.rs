//! A model's motifs as logos.

use mercer_report::{Logo, Plot, Section, Table};

use super::figures::{count, featured};
use crate::{Model, Monitor, Motif, Result};

/// How many motifs are shown, of one class and of each of several.
const TOP: [usize; 2] = [6, 2];

pub fn section(model: &Model, monitor: &dyn Monitor) -> Result<Section> {
    let guide = "The words that the model weighs highest, aligned with the letters around them in \
                 the support vectors. The taller a stack, the more its sites agree. Chance would \
                 give at most E motifs that are as much commoner in their class. The command \
                 “mercer motifs” writes them all as a MEME file.";
    let mut section = Section::new("Motifs", guide);
    let (Some(alphabet), Some(_)) = (model.alphabet(), model.word_length()) else {
        return Ok(section);
    };
    let name = |class: usize| Some(model.classes()[class].as_str());
    let classes = match model.multiclass() {
        Some(_) => featured(model).into_iter().map(name).collect(),
        None => vec![None],
    };
    let mut lacking = Vec::new();
    for class in classes {
        let motifs = model.motifs(class, monitor)?.motifs;
        if motifs.is_empty() {
            let own = class.or(model.classes().last().map(String::as_str)).unwrap_or_default();
            lacking.push([own, "None is commoner in this class than chance would make it."]);
        }
        for (rank, motif) in (1..).zip(&motifs).take(TOP[usize::from(class.is_some())]) {
            let name =
                class.map_or(format!("Motif {rank}"), |class| format!("Motif {rank} of {class}"));
            section = section.plot(logo(&name, alphabet.letters(), motif));
        }
    }
    if !lacking.is_empty() {
        let table = Table::new("No motifs were found", ["Class", "Reason"]);
        section = section.table(lacking.into_iter().fold(table, Table::row));
    }
    Ok(section)
}

/// A motif's logo, with its sites and its E-value in the title.
pub fn logo(name: &str, letters: &str, motif: &Motif) -> Plot {
    let title = format!("{name}: {} sites, E = {:.0e}", count(motif.sites), motif.e_value);
    Logo::of_probabilities(title, letters, &motif.probabilities).draw()
}
