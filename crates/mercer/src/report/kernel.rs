//! What the kernel sees, and what the model makes of it.

use std::collections::{BTreeMap, HashSet};

use mercer_gram::statistics::sort_down;
use mercer_gram::{Gram, part_of};
use mercer_report::{Bars, GramImage, Plot, Section};

use super::figures::{count, featured, sentence};
use crate::{Kind, Model, Monitor, Result, Review, TermWeight};

/// How many words or terms are shown for a class.
const TOP: usize = 10;
/// The most records in the image of the Gram matrix, and the most classes that they come from.
const MOST_RECORDS: usize = 240;
const MOST_CLASSES: usize = 20;
/// The image has fewer records if its estimated time is more than this.
const SECONDS: f64 = 0.5;

/// The strongest words or terms, and the Gram matrix.
pub fn section(
    model: &Model,
    review: Option<&Review<'_>>,
    monitor: &dyn Monitor,
) -> Result<Section> {
    let (mut plots, mut guide) = (strongest(model, monitor)?, String::new());
    if !plots.is_empty() {
        guide += "A weight is what the word, term or feature adds to the score, all on its own. ";
        guide.extend(model.remark_on_words().map(|remark| sentence(&remark) + " "));
    }
    if let Some(plot) = columns(model, monitor)? {
        plots.insert(0, plot);
        guide.insert_str(
            0,
            "A column counts by how far it usually moves the score of a support vector. ",
        );
    }
    let (labels, whose) = match review {
        Some(review) if !model.task().is_regression() => {
            (review.truths().collect(), "records of the input")
        }
        None if model.task().is_classification() => {
            (model.given_labels(), "support vectors (the hardest records)")
        }
        _ => (Vec::new(), ""),
    };
    // A precomputed model does not know how alike any records are, nor a summed one its own.
    let has_records = review.is_some() || !model.is_summed();
    let (all, mut classes, mut entries) = (model.classes().len(), Vec::new(), Vec::new());
    let is_enough = sample(all, &labels, MOST_RECORDS).nth(1).is_some();
    if is_enough && model.kind() != Kind::KernelValues && has_records {
        model.kernel.lend_gram(review.map(|review| &review.data), &mut |gram| {
            (classes, entries) = corner(gram, &|most| sample(all, &labels, most).unzip())?;
            Ok(())
        })?;
        let (records, shown) = (classes.len(), classes.iter().collect::<HashSet<_>>().len());
        let image = GramImage::new(&entries, &classes, model.classes()).draw();
        let part = format!(", from {shown} of {} classes", count(all));
        let part = if shown < all { part.as_str() } else { "" };
        plots.push(image.note(format!("{records} {whose}{part}.")));
        guide += "In the Gram matrix, bright squares on the diagonal are classes whose records \
                  are alike. A model can be good without them, if a few features decide.";
    }
    Ok(plots.into_iter().fold(Section::new("What the model goes by", guide), Section::plot))
}

/// The classes and the matrix of as many records as are quick to compare. `sample` gives the classes
/// and the places of at most so many.
fn corner(
    gram: &dyn Gram,
    sample: &dyn Fn(usize) -> (Vec<usize>, Vec<usize>),
) -> Result<(Vec<usize>, Vec<f64>)> {
    let mut most = MOST_RECORDS;
    loop {
        let (classes, records) = sample(most);
        let few = part_of(gram, records)?;
        let (size, places) = (few.size(), Vec::from_iter(0..few.size()));
        if few.cost().block(size, size) <= SECONDS || most / 2 < MOST_CLASSES {
            let mut entries = vec![0.0; size * size];
            few.block(&places, &places, &mut entries)?;
            return Ok((classes, entries));
        }
        most /= 2;
    }
}

/// How much each column counts, on average over the classes.
fn columns(model: &Model, monitor: &dyn Monitor) -> Result<Option<Plot>> {
    if !matches!(model.kind(), Kind::Vectors | Kind::Fields) {
        return Ok(None);
    }
    let mut sums = BTreeMap::<_, f64>::new();
    for one in model.explainer()?.columns(monitor)? {
        *sums.entry(one.term).or_default() += one.weight / model.classes().len() as f64;
    }
    let mut bars = Vec::from_iter(sums.iter().map(|(name, &size)| (name.as_ref(), size)));
    sort_down(&mut bars, |own| own.1);
    bars.truncate(2 * TOP);
    let draw = || Bars::new("How much each column counts", "Effect on the score", bars).draw();
    Ok((!sums.is_empty()).then(draw))
}

fn strongest(model: &Model, monitor: &dyn Monitor) -> Result<Vec<Plot>> {
    let (classes, is_pair) = (model.classes(), model.multiclass().is_none());
    let featured = if is_pair { vec![0, 1] } else { featured(model) };
    let names = featured.iter().map(|&class| classes[class].as_str());
    let (noun, mut weights): (_, Vec<TermWeight<'_>>) = match model.kind() {
        Kind::Sequences if model.word_length().is_some() => {
            let lists = names.clone().map(|name| model.top_words(name, TOP));
            ("words", lists.collect::<Result<Vec<_>>>()?.concat())
        }
        // With another kernel, a feature's worth depends on all the others.
        Kind::Vectors if !model.kernel().is_linear() => return Ok(Vec::new()),
        kind => match model.explainer() {
            Ok(explainer) => {
                let noun = if kind == Kind::Vectors { "features" } else { "terms" };
                (noun, explainer.scaled().top(TOP).terms(monitor)?)
            }
            Err(error) if error.is_usage() => return Ok(Vec::new()),
            Err(error) => return Err(error),
        },
    };
    weights.retain(|one| one.weight > 0.0);
    if weights.is_empty() && model.kind() == Kind::Fields {
        return Ok(Vec::new());
    } else if is_pair {
        let sign = |one: &TermWeight<'_>| if one.class == classes[1] { 1.0 } else { -1.0 };
        let bars = weights.iter().map(|one| (one.term.as_ref(), sign(one) * one.weight));
        let bars = Bars::new(format!("Top {noun}"), "Weight", bars);
        return Ok(vec![bars.sides(&classes[0], &classes[1]).draw()]);
    }
    let panel = |(rank, name): (usize, &str)| {
        let own = weights.iter().filter(|one| one.class == name);
        let bars = own.map(|one| (one.term.as_ref(), one.weight));
        let plot = Bars::new(format!("Top {noun}: {name}"), "Weight", bars).draw();
        match rank + 1 == featured.len() && featured.len() < classes.len() {
            true => plot.note("Only the largest classes are shown; `mercer weights` lists all."),
            false => plot,
        }
    };
    Ok(names.enumerate().map(panel).collect())
}

/// At `most` pairs of class and record, shared evenly among the largest classes and spread evenly
/// over the records of each. Records with several labels or none are passed over.
fn sample(
    classes: usize,
    labels: &[Vec<usize>],
    most: usize,
) -> impl Iterator<Item = (usize, usize)> {
    let mut groups: Vec<_> = (0..classes).map(|class| (class, Vec::new())).collect();
    for (record, own) in labels.iter().enumerate() {
        if let [class] = own[..]
            && class < classes
        {
            groups[class].1.push(record);
        }
    }
    groups.retain(|(_, members)| !members.is_empty());
    sort_down(&mut groups, |(_, members)| members.len() as f64);
    groups.truncate(MOST_CLASSES);
    let share = most / groups.len().max(1);
    groups.into_iter().flat_map(move |(class, members)| {
        let count = share.min(members.len());
        (0..count).map(move |i| (class, members[i * members.len() / count]))
    })
}
