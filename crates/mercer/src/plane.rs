//! A model of two features, as points that can be drawn.

use mercer_gram::Monitor;

use crate::data::{Content, Origins, Vectors};
use crate::space::Basis;
use crate::{Dataset, Model, Result};

/// The plane of a [`Model`] whose support vectors have just two features.
#[derive(Clone, Debug)]
pub struct Plane<'a> {
    model: &'a Model,
    features: [u64; 2],
    support_vectors: Vec<([f64; 2], usize)>,
}

impl Model {
    /// Its plane, if it has two features and gives each record one class.
    pub fn plane(&self) -> Option<Plane<'_>> {
        let Basis::Vectors(space) = &self.basis else { return None };
        let features = space.encoder.0[..]
            .try_into()
            .ok()
            .filter(|_| !self.is_multi_label() && !self.task.is_regression())?;
        let place = |row| point(features, space.encoder.unpack(&space.samples, row));
        let support_vectors =
            self.labels.iter().enumerate().map(|(row, &class)| (place(row), class)).collect();
        Some(Plane { model: self, features, support_vectors })
    }
}

impl Plane<'_> {
    /// The numbers of the two features.
    pub fn features(&self) -> [u64; 2] {
        self.features
    }

    /// Each support vector, with its place in [`Model::classes`].
    pub fn support_vectors(&self) -> &[([f64; 2], usize)] {
        &self.support_vectors
    }

    /// Where each record lies; nothing, unless they are vectors.
    pub fn points(&self, data: &Dataset) -> Vec<[f64; 2]> {
        let Content::Vectors(rows) = &data.content else { return Vec::new() };
        (0..rows.len()).map(|row| point(self.features, rows.row(row))).collect()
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
        let mut rows = Vectors::default();
        places.iter().for_each(|&place| rows.push(self.features.into_iter().zip(place)));
        Dataset::new(Content::Vectors(rows), Origins::numbered(places.len()))
    }
}

fn point(features: [u64; 2], row: impl Iterator<Item = (u64, f64)>) -> [f64; 2] {
    let mut point = [0.0; 2];
    for (feature, value) in row {
        if let Some(axis) = features.iter().position(|&own| own == feature) {
            point[axis] = value;
        }
    }
    point
}
