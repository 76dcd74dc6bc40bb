//! The boundary of a model that has two features.

use std::collections::HashSet;
use std::sync::Arc;

use mercer_data::{Content, Dataset, Origins, RowKind, Values, Vectors};
use mercer_kernels::Samples;
use mercer_kernels::vector::Vectors as _;
use mercer_report::{Boundary, Plot, Section};

use crate::encode::{Coding, Points};
use crate::kernel::decision_values;
use crate::{Model, Result, Review, Silent, Task};

pub fn section(model: &Model, review: Option<&Review<'_>>) -> Result<Section> {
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
    let Some(fitted) = model.on_vectors().filter(|own| is_plane(model, &own.encoder)) else {
        return Ok(section);
    };
    let coding = &*fitted.encoder;
    let vectors = Vec::from_iter(places(coding, &fitted.samples).zip(model.labels.iter().copied()));
    let key = |(point, class): &([f64; 2], usize)| (point.map(f64::to_bits), *class);
    let support: HashSet<_> = vectors.iter().map(key).collect();
    let mut unseen = support.clone();
    if let Some(review) = review {
        let x = fitted.encode(&review.data, false, &Silent);
        let points = x.iter().flat_map(|x| places(coding, x)).zip(review.truths());
        let points = points.filter_map(|(at, own)| Some((at, *own.first()?)));
        let points: Vec<_> = points.filter(|&(_, class)| class < model.classes().len()).collect();
        let rings: Vec<_> =
            (0..points.len()).filter(|&i| support.contains(&key(&points[i]))).collect();
        rings.iter().for_each(|&i| _ = unseen.remove(&key(&points[i])));
        let boundary = Boundary::new(model.classes(), points).support_vectors(rings);
        section = section.plot(draw(model, coding, boundary)?.titled("Boundary and input"));
    }
    if !unseen.is_empty() {
        let points = vectors.iter().copied();
        let boundary = Boundary::new(model.classes(), points.clone());
        let plot = draw(model, coding, boundary.support_vectors(0..points.len()))?;
        section = section.plot(plot.titled("Boundary and support vectors"));
    }
    Ok(section)
}

/// Whether the model has just two features, both numbers, and gives each record one class.
fn is_plane(model: &Model, coding: &Coding) -> bool {
    let is_axis = |input| coding.categories(input).is_none() && coding.maps[input].factor > 0.0;
    let gives_one_class = !model.is_multi_label() && !model.task.is_regression();
    coding.inputs.len() == 2 && (0..2).all(is_axis) && gives_one_class
}

/// Whether the margins lie at the scores ±1.
fn has_margins(model: &Model) -> bool {
    model.training().is_none_or(|own| own.cut == 0.0)
}

fn draw(model: &Model, coding: &Coding, boundary: Boundary) -> Result<Plot> {
    let [x, y] = [0, 1].map(|axis| match &coding.schema {
        Some(schema) if schema.has_header => schema.variables[axis].name.clone(),
        Some(schema) => format!("Column {}", schema.variables[axis].name),
        None => format!("Feature {}", coding.inputs.features()[axis]),
    });
    let boundary =
        boundary.features(x, y).margins(model.task().is_classification() && has_margins(model));
    let grid = records(coding, &boundary.grid());
    if model.multiclass().is_none() {
        let plot = boundary.draw(&decision_values(&model.scorer()?, &grid, false, &Silent)?);
        return Ok(match model.calibration().is_some() || model.threshold().is_some() {
            true => plot.note("The model's calibration or threshold moves this line."),
            false => plot,
        });
    }
    let predictions = model.classifier()?.predict(&grid, &Silent)?;
    let regions = predictions.iter().map(|one| one.class.unwrap_or(model.classes().len()));
    Ok(boundary.draw_regions(&regions.collect::<Vec<_>>()))
}

/// A record for each place in the plane.
fn records(coding: &Coding, places: &[[f64; 2]]) -> Dataset {
    let (features, mut rows) = (coding.inputs.features(), Vectors::default());
    if coding.is_dense {
        rows = Vectors::dense(RowKind::Plain, 2, Values::Floats(places.concat().into()));
    } else {
        places.iter().for_each(|&place| rows.push(features.iter().copied().zip(place)));
    }
    Dataset::new(Content::Vectors(Arc::new(rows)), Origins::numbered(places.len()))
}

/// Where each point lies, in the features' own units.
fn places(coding: &Coding, points: &Points) -> impl Iterator<Item = [f64; 2]> {
    (0..points.count()).map(|row| {
        let mut coded = [0.0; 2];
        points.nonzeros(row).filter(|pair| pair.0 < 2).for_each(|(axis, x)| coded[axis] = x);
        [0, 1].map(|axis| coded[axis] / coding.maps[axis].factor + coding.maps[axis].shift)
    })
}
