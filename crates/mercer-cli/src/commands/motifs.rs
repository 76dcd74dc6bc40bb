use std::io::Write;

use mercer::data::messages::short;
use mercer::io::meme;
use mercer::report::motif_logo;
use mercer::{Among, Event, Model, Monitor, Motif, Motifs, Result, Review, Silent};
use mercer_args::{MotifChoice, usage};
use mercer_report::Plot;

use super::checks::note_the_class;
use crate::log::Log;
use crate::outputs::{Format, Target, create};

const NO_MOTIFS: &str = "none is commoner in its class than chance would make it. The model may \
                         have learnt nothing (see `mercer cv`), or have too few records";
/// The most logos in one picture.
const MOST_LOGOS: usize = 200;
/// The most matches that a row lists after the best.
const OTHER_MATCHES: usize = 4;
const COLUMNS: &str = "motif class consensus match match_id match_p_value match_q_value other_matches \
                       positive_share negative_share p_value positives negatives counted_in repeat \
                       sites weight";

pub fn run(args: mercer_args::Motifs, log: &Log) -> Result<()> {
    let files = args.source(None)?;
    let inputs = files.iter().flat_map(|source| source.paths()).chain([args.model.as_path()]);
    let inputs = inputs.chain(args.choice.naming.path());
    let mut output = create(args.output.as_deref(), args.formats(), inputs)?;
    let model = Model::load(&args.model)?;
    let letters = letters(&model)?;
    if output.format == Format::Meme && !meme::ALPHABETS.contains(&letters) {
        return Err(usage(format!(
            "a MEME file holds DNA, RNA or protein, not the letters {letters}; use --to svg"
        )));
    }
    let review = args.source(Some(&model))?.map(|source| model.review(&source, log)).transpose()?;
    let all = find(&model, &args.choice, review.as_ref(), log)?;
    if review.is_none() {
        log.note(
            "support vectors understate strong motifs and hide weak ones; give labelled records to \
             count in those",
        );
    }
    if model.is_positional() {
        log.note(
            "position matters to this model; `mercer weights -o FILE.svg` draws what counts where",
        );
    }
    match output.format {
        Format::Meme => write_meme(&all, letters, &mut output)?,
        Format::Svg => write_logos(&all, letters, &mut output)?,
        _ => write_table(&all, &mut output)?,
    }
    output.commit()
}

/// The letters of a model that may have motifs.
pub(super) fn letters(model: &Model) -> Result<&str> {
    model.alphabet().map(|alphabet| alphabet.letters()).ok_or_else(|| {
        let kind = model.kind();
        usage(format!(
            "motifs are found in sequences, but the model takes {kind}; try `mercer weights`"
        ))
    })
}

/// The motifs of each class that is wanted, which the log lists.
pub(super) fn find(
    model: &Model,
    choice: &MotifChoice,
    review: Option<&Review<'_>>,
    log: &Log,
) -> Result<Vec<Motifs>> {
    let database = choice.naming.open()?;
    let classes: Vec<Option<&str>> = match (&choice.class, model.multiclass()) {
        (None, Some(_)) => model.classes().iter().map(|class| Some(class.as_str())).collect(),
        (class, _) => vec![class.as_deref()],
    };
    note_the_class(model, choice.class.is_some(), log);
    let (mut all, monitor) =
        (Vec::new(), if classes.len() == 1 { log as &dyn Monitor } else { &Silent });
    for (done, &class) in classes.iter().enumerate() {
        log.report(Event::progress("finding motifs", done as f64 / classes.len() as f64))?;
        let mut found = model.motifs(class, monitor)?;
        review.map(|review| model.count_motifs(&mut found, review, monitor)).transpose()?;
        found.motifs.truncate(choice.most);
        database.as_ref().map(|database| found.name(database)).transpose()?;
        all.push(found);
    }
    all.iter().for_each(|found| list(found, all.len() > 1, review.is_some(), log));
    if each(&all).next().is_none() {
        log.warn(format_args!("no motifs were found: {NO_MOTIFS}"));
    }
    Ok(all)
}

fn list(found: &Motifs, is_one_of_several: bool, has_input: bool, log: &Log) {
    let class = found.class.escape_debug();
    let Some(first) = found.motifs.first().map(|motif| motif.enrichment) else {
        return if is_one_of_several {
            log.note(format_args!("{class}: no motif"))
        };
    };
    if has_input && first.among == Among::SupportVectors {
        log.warn(format_args!(
            "the input needs records both of `{class}` and not, to count its motifs"
        ));
    }
    let (positives, negatives, among) = (first.positives, first.negatives, first.among);
    log.note(format_args!("counted in {positives} positive and {negatives} negative {among}:"));
    for motif in &found.motifs {
        let name = motif.name().map(|name| format!(" {}", name.escape_debug())).unwrap_or_default();
        let repeat = if motif.is_repeat { ", a simple repeat," } else { "" };
        let Motif { id, consensus, enrichment, .. } = motif;
        log.note(format_args!("{}{name}: {consensus}{repeat} {enrichment}", id.escape_debug()));
    }
}

fn each(all: &[Motifs]) -> impl Iterator<Item = &Motif> {
    all.iter().flat_map(|found| &found.motifs)
}

fn write_meme(all: &[Motifs], letters: &str, output: &mut Target) -> Result<()> {
    let mean = |letter: usize| {
        all.iter().map(|one| one.background[letter]).sum::<f64>() / all.len() as f64
    };
    let background: Vec<f64> = (0..letters.len()).map(mean).collect();
    let strands = if all[0].both_strands { meme::Strands::Both } else { meme::Strands::Forward };
    let mut file = meme::Writer::new(output, letters, strands, &background)?;
    for motif in each(all) {
        let (id, name) = (&motif.id, motif.name().unwrap_or(&motif.consensus));
        file.motif(id, name, motif.sites, &motif.probabilities, motif.e_value)?;
        if motif.name().is_some() {
            file.comment(&format!("{id} matches {}", motif.describe_matches()))?;
        }
        if motif.is_repeat {
            file.comment(&format!("{id} is a simple repeat"))?;
        }
    }
    Ok(())
}

fn write_logos(all: &[Motifs], letters: &str, output: &mut Target) -> Result<()> {
    let logos = each(all).take(MOST_LOGOS).map(|motif| motif_logo(&motif.id, letters, motif));
    let plot = Plot::panels("Motifs", 2, logos);
    let plot = match each(all).count() {
        0 => plot.note(format!("No motifs were found: {NO_MOTIFS}.")),
        1..=MOST_LOGOS => plot,
        count => plot.note(format!("The first {MOST_LOGOS} of {count}; choose with --class.")),
    };
    Ok(output.write_all(plot.to_svg().as_bytes())?)
}

fn write_table(all: &[Motifs], output: &mut Target) -> Result<()> {
    let mut table = output.table(COLUMNS.split(' '));
    for found in all {
        for motif @ Motif { enrichment: own, .. } in &found.motifs {
            table.text(&motif.id)?.text(&found.class)?.text(&motif.consensus)?;
            match motif.name().zip(motif.matches.first()) {
                Some((name, best)) => table.text(name)?.text(&best.id)?,
                None => table.missing("")?.missing("")?,
            };
            table.optional(motif.matches.first().map(|best| short(best.p_value, 3)))?;
            table.optional(motif.matches.first().map(|best| short(best.q_value, 3)))?;
            let others = motif.matches.iter().skip(1).take(OTHER_MATCHES);
            table.list(&Vec::from_iter(others.map(|one| one.name.as_str())), ",")?;
            table.rounded(own.positive_share, 4)?.rounded(own.negative_share, 4)?;
            table
                .number(short(own.p_value, 3))?
                .number(own.positives as f64)?
                .number(own.negatives as f64)?;
            table.text(&own.among.to_string())?.text(if motif.is_repeat { "yes" } else { "no" })?;
            table.number(motif.sites as f64)?.single(motif.weight as f32)?.end_row()?;
        }
    }
    Ok(table.finish().map(drop)?)
}
