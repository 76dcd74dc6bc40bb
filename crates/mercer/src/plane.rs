//! A model of two features, as points that can be drawn.

use std::sync::Arc;

use mercer_gram::{Monitor, Silent};
use mercer_kernels::Samples;
use mercer_kernels::vector::Vectors as _;

use crate::data::{Content, Form, Origins, Values, Vectors};
use crate::space::{Basis, Coding, Points, Space};
use crate::{Dataset, Model, Result};

/// The plane of a [`Model`] whose support vectors have just two features, in their own units.
#[derive(Clone, Debug)]
pub struct Plane<'a> {
    model: &'a Model,
    coding: &'a Coding,
    support_vectors: Vec<([f64; 2], usize)>,
}

impl Model {
    /// Its plane, if it has two features that are numbers, and gives each record one class.
    pub fn plane(&self) -> Option<Plane<'_>> {
        let Basis::Vectors(Space { encoder: coding, samples, .. }) = &self.basis else {
            return None;
        };
        let is_axis = |input| coding.categories(input).is_none() && coding.maps[input].factor > 0.0;
        if coding.inputs.len() != 2
            || !(0..2).all(is_axis)
            || self.is_multi_label()
            || self.task.is_regression()
        {
            return None;
        }
        let support_vectors = places(coding, samples).zip(self.labels.iter().copied()).collect();
        Some(Plane { model: self, coding, support_vectors })
    }
}

impl Plane<'_> {
    /// The names of the two features: those of a table's columns, or such as `Feature 1`.
    pub fn features(&self) -> [String; 2] {
        [0, 1].map(|axis| match &self.coding.schema {
            Some(schema) if schema.has_header => schema.variables[axis].name.clone(),
            Some(schema) => format!("Column {}", schema.variables[axis].name),
            None => format!("Feature {}", self.coding.inputs.features()[axis]),
        })
    }

    /// Each support vector, with its place in [`Model::classes`].
    pub fn support_vectors(&self) -> &[([f64; 2], usize)] {
        &self.support_vectors
    }

    /// Where each record lies; nothing, unless they are vectors that the model takes.
    pub fn points(&self, data: &Dataset) -> Vec<[f64; 2]> {
        let Basis::Vectors(space) = &self.model.basis else { return Vec::new() };
        let points = space.encode(data, false, &Silent);
        points.map_or(Vec::new(), |points| places(self.coding, &points).collect())
    }

    /// For each place in turn, the decision value of each subproblem.
    pub fn decision_values(&self, places: &[[f64; 2]], monitor: &dyn Monitor) -> Result<Vec<f64>> {
        let (scorer, mut all) = (self.model.scorer()?, vec![]);
        scorer(&self.records(places), false, monitor, &mut |values| {
            all.extend_from_slice(values);
            Ok(())
        })?;
        Ok(all)
    }

    /// The class that each place is given, if any.
    pub fn classes(
        &self,
        places: &[[f64; 2]],
        monitor: &dyn Monitor,
    ) -> Result<Vec<Option<usize>>> {
        let predictions = self.model.classifier()?.predict(&self.records(places), monitor)?;
        Ok(predictions.iter().map(|prediction| prediction.class).collect())
    }

    fn records(&self, places: &[[f64; 2]]) -> Dataset {
        let (features, mut rows) = (self.coding.inputs.features(), Vectors::default());
        if self.coding.is_dense {
            rows = Vectors::dense(Form::Plain, 2, Values::Floats(places.concat().into()));
        } else {
            places.iter().for_each(|&place| rows.push(features.iter().copied().zip(place)));
        }
        Dataset::new(Content::Vectors(Arc::new(rows)), Origins::numbered(places.len()))
    }
}

fn places(coding: &Coding, points: &Points) -> impl Iterator<Item = [f64; 2]> {
    (0..points.count()).map(|row| {
        let mut coded = [0.0; 2];
        points.nonzeros(row).filter(|pair| pair.0 < 2).for_each(|(axis, x)| coded[axis] = x);
        [0, 1].map(|axis| coded[axis] / coding.maps[axis].factor + coding.maps[axis].shift)
    })
}
