//! What the kernel sees, and what the model makes of it.

use std::collections::HashSet;

use mercer::{Kind, Model, Plane, Result, Review, Silent, Task, TermWeight};
use mercer_report::{Bars, Boundary, GramImage, Plot, Section};

use super::figures::{count, featured};
use crate::log::Log;

/// How many words or terms are shown for a class.
const TOP: usize = 10;

/// The strongest words or terms, and the Gram matrix.
pub fn section(model: &Model, review: Option<&Review<'_>>, log: &Log) -> Result<Section> {
    let (mut plots, mut guide) = (strongest(model, log)?, String::new());
    if !plots.is_empty() {
        guide += "A weight is what the word, term or feature adds to the score, all on its own. ";
    }
    let (sample, whose) = match review {
        _ if !model.task().is_classification() && review.is_none() => (None, ""),
        Some(_) if model.task().is_regression() => (None, ""),
        Some(review) => (review.similarity()?, "records of the input"),
        None => (model.similarity()?, "support vectors (the hardest records)"),
    };
    if let Some(sample) = sample {
        let shown = sample.classes.iter().collect::<HashSet<_>>().len();
        let (records, all) = (sample.classes.len(), model.classes().len());
        let image = GramImage::new(&sample.entries, &sample.classes, model.classes()).draw();
        let part = format!(", from {shown} of {} classes", count(all));
        let part = if shown < all { part.as_str() } else { "" };
        plots.push(image.note(format!("{records} {whose}{part}.")));
        guide += "In the Gram matrix, bright squares on the diagonal are classes whose records \
                  are alike. A model can be good without them, if a few features decide.";
    }
    Ok(plots.into_iter().fold(Section::new("What the model goes by", guide), Section::plot))
}

fn strongest(model: &Model, log: &Log) -> Result<Vec<Plot>> {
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
                (noun, explainer.scaled().top(TOP).weights(log)?)
            }
            Err(error) if error.is_usage() => return Ok(Vec::new()),
            Err(error) => return Err(error),
        },
    };
    weights.retain(|one| one.weight > 0.0);
    if is_pair {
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

/// For a model of two features.
pub fn boundary(model: &Model, review: Option<&Review<'_>>) -> Result<Section> {
    let guide = match model.multiclass() {
        None if model.task() != Task::OneClass && !has_margins(model) => {
            "The classes part on the solid line, which a cut has moved from the middle of the \
             margin. The ringed points are the support vectors."
        }
        None if model.task() == Task::OneClass => {
            "The decision value is 0 on the solid line, and what lies beyond it is an outlier. Only \
             the ringed points, the support vectors, hold it in place."
        }
        None => {
            "The decision value is 0 on the solid line and ±1 on the dashed margins. Only the \
             ringed points, the support vectors, hold them in place."
        }
        Some(_) => "Each region is given one class. The ringed points are the support vectors.",
    };
    let mut section = Section::new("The boundary", guide);
    let Some(plane) = model.plane() else { return Ok(section) };
    let key = |(point, class): &([f64; 2], usize)| (point.map(f64::to_bits), *class);
    let support: HashSet<_> = plane.support_vectors().iter().map(key).collect();
    let mut unseen = support.clone();
    if let Some(review) = review {
        let points = plane.points(&review.data).into_iter().zip(review.truths());
        let points = points.filter_map(|(at, own)| Some((at, *own.first()?)));
        let points: Vec<_> = points.filter(|&(_, class)| class < model.classes().len()).collect();
        let rings: Vec<_> =
            (0..points.len()).filter(|&i| support.contains(&key(&points[i]))).collect();
        rings.iter().for_each(|&i| _ = unseen.remove(&key(&points[i])));
        let boundary = Boundary::new(model.classes(), points).support_vectors(rings);
        section = section.plot(draw(model, &plane, boundary)?.titled("Boundary and input"));
    }
    if !unseen.is_empty() {
        let points = plane.support_vectors().iter().copied();
        let boundary = Boundary::new(model.classes(), points.clone());
        let plot = draw(model, &plane, boundary.support_vectors(0..points.len()))?;
        section = section.plot(plot.titled("Boundary and support vectors"));
    }
    Ok(section)
}

/// Whether the margins lie at the scores ±1.
fn has_margins(model: &Model) -> bool {
    model.training().is_none_or(|own| own.cut == 0.0)
}

fn draw(model: &Model, plane: &Plane<'_>, boundary: Boundary) -> Result<Plot> {
    let [x, y] = plane.features();
    let boundary =
        boundary.features(x, y).margins(model.task().is_classification() && has_margins(model));
    let grid = boundary.grid();
    if model.multiclass().is_none() {
        let plot = boundary.draw(&plane.decision_values(&grid, &Silent)?);
        return Ok(match model.calibration().is_some() || model.threshold().is_some() {
            true => plot.note("The model's calibration or threshold moves this line."),
            false => plot,
        });
    }
    let none = model.classes().len();
    let regions = plane.classes(&grid, &Silent)?.into_iter().map(|class| class.unwrap_or(none));
    Ok(boundary.draw_regions(&regions.collect::<Vec<_>>()))
}
