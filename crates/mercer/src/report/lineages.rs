//! The pages of a model of lineages, and of its cross-validation.

use mercer_gram::statistics::sort_down;
use mercer_lineage::{Evaluation, RankCounts, Taxonomy};
use mercer_report::{Chart, Plot, Report, Section, Table};

use super::figures::{count, share};
use super::fit;
use crate::predict::lineages_of;
use crate::{Dataset, LineageValidation, Model, Monitor, Result};

/// How many of the lowest ranks get a plot of their calibration.
const PLOTTED: usize = 2;
/// How many wrong calls are listed.
const MISTAKES: usize = 20;
const SHARES: [&str; 4] = ["right", "wrong", "unassigned", "novel but named"];

/// The page of a model of lineages and, given records with theirs, of its calls at this `confidence`.
pub fn of_lineages(
    name: &str,
    model: &Model,
    data: Option<&Dataset>,
    confidence: f64,
    monitor: &dyn Monitor,
) -> Result<Report> {
    let (assigner, mut report) = (model.assigner()?, Report::new(name));
    let (tree, references) = (assigner.taxonomy(), count(assigner.taxonomy().ends().len()));
    let mut subtitle =
        format!("{} taxa, learnt from {references} references", count(tree.taxa().len()));
    if let Some(data) = data {
        subtitle += &format!(", and judged on {}", count(data.len()));
        let whose =
            "These figures are for the input; if the model was trained on it, they flatter.";
        let evaluation = assigner.evaluate(data, confidence, monitor)?;
        report = show(report, data, &Vec::from_iter(0..data.len()), &evaluation, whose)?;
    }
    let report = report.subtitle(subtitle).headline("References", references).section(taxa(tree));
    let primers = model.lineages().and_then(|own| own.primers.as_ref());
    Ok(primers
        .iter()
        .fold(fit::settings(report, model), |all, own| all.setting("Primers", own.to_string())))
}

/// The page of a cross-validation on the lineages of these records.
pub fn of_lineage_validation(data: &Dataset, validation: &LineageValidation) -> Result<Report> {
    let (records, folds) = (count(data.len()), validation.folds.per_repeat());
    let report = Report::new("Cross-validation")
        .subtitle(format!("Lineages: {records} sequences, in {folds} folds."));
    let held_out = Vec::from_iter(validation.held_out().map(|(record, _)| record));
    let whose = "Each record is assigned by a model that was trained without it.";
    show(report, data, &held_out, &validation.evaluation, whose)
}

/// `records` has the place in `data` of each of the evaluation's outcomes.
fn show(
    mut report: Report,
    data: &Dataset,
    records: &[usize],
    evaluation: &Evaluation,
    whose: &str,
) -> Result<Report> {
    let ranks = Vec::from_iter(evaluation.ranks.iter().filter(|own| own.known + own.novel > 0));
    if let Some(lowest) = ranks.iter().rfind(|own| own.known > 0) {
        for (what, value) in SHARES.iter().zip(lowest.shares()).filter(|own| own.1.is_some()) {
            report =
                report.headline(format!("{}: {what}", capitalised(&lowest.rank)), share(value));
        }
    }
    let headers = ["Rank", "Known", "Right", "Wrong", "Unassigned", "Novel", "Novel but named"];
    let row = |table: Table, own: &&RankCounts| {
        let [right, wrong, unassigned, named] = own.shares().map(share);
        table.row([
            own.rank.clone(),
            count(own.known),
            right,
            wrong,
            unassigned,
            count(own.novel),
            named,
        ])
    };
    let title = format!("At a confidence of {}", evaluation.confidence);
    let guide = format!(
        "{whose} Right, wrong and unassigned are shares of the records whose taxon the model knows. \
         A novel taxon is one that it lacks, so any name for it is wrong."
    );
    let by_rank =
        Section::new("Each rank", guide).table(ranks.iter().fold(Table::new(title, headers), row));

    let guide = "Of the calls that state some confidence, that share should be right. Novel taxa \
                 count too, so an input with many of them falls below the line.";
    let plots = ranks[ranks.len().saturating_sub(PLOTTED)..].iter().map(|own| calibration(own));
    let confidences = plots.fold(Section::new("Confidences", guide), Section::plot);
    Ok(report.section(by_rank).section(confidences).section(mistakes(data, records, evaluation)?))
}

fn calibration(rank: &RankCounts) -> Plot {
    let plot = Chart::calibration(rank.claims.iter().copied()).draw();
    plot.titled(format!("Calibration: {}", rank.rank))
}

fn mistakes(data: &Dataset, records: &[usize], evaluation: &Evaluation) -> Result<Section> {
    let (ids, truths) = (Vec::from_iter(data.ids()), Vec::from_iter(lineages_of(data)?.firsts()));
    let outcomes = evaluation.outcomes.iter().zip(records);
    let mut wrong =
        Vec::from_iter(outcomes.filter_map(|(own, &record)| Some((own.mistake?, own, record))));
    sort_down(&mut wrong, |own| own.1.confidence);
    let mut table = Table::new(
        "The surest wrong calls",
        ["Record", "Wrong from", "Given", "True", "Confidence"],
    );
    for &(rank, outcome, record) in wrong.iter().take(MISTAKES) {
        let (given, truth) = (outcome.label.as_deref().unwrap_or_default(), truths[record]);
        let shared = given.split(';').zip(truth.split(';')).take_while(|(a, b)| a == b).count();
        let rest = |lineage: &str| Vec::from_iter(lineage.split(';').skip(shared)).join("; ");
        let (rank, confidence) = (&evaluation.ranks[rank].rank, share(Some(outcome.confidence)));
        table = table.row([ids[record], rank, &rest(given), &rest(truth), &confidence]);
    }
    let guide = "Records to check by hand: a sure mistake is often a mislabelled record or reference. \
                 The lineages are shown from where they part.";
    Ok((!wrong.is_empty())
        .then_some(table)
        .into_iter()
        .fold(Section::new("Mistakes", guide), Section::table))
}

fn taxa(tree: &Taxonomy) -> Section {
    let sizes = |rank: usize| {
        let taxa = (0..tree.taxa().len()).filter(move |&own| tree.taxa()[own].rank == rank);
        taxa.map(|own| (own, tree.members(own).len()))
    };
    let mut table =
        Table::new("Taxa of each rank", ["Rank", "Taxa", "With one reference", "References"]);
    for (rank, name) in tree.ranks().iter().enumerate() {
        let alone = sizes(rank).filter(|own| own.1 == 1).count();
        let counts = [sizes(rank).count(), alone, sizes(rank).map(|own| own.1).sum()];
        table = table.row([name.clone()].into_iter().chain(counts.map(count)));
    }
    let guide =
        "A read can be given only these taxa. One with few references is harder to be sure of.";
    Section::new("The reference", guide).table(table)
}

fn capitalised(name: &str) -> String {
    super::sentence(name).trim_end_matches('.').to_owned()
}
