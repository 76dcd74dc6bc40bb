//! The points of one kernel.

use std::collections::BTreeSet;

use mercer_gram::random::draw;
use mercer_solver::Formulation;

use super::{Axis, Trial};
use crate::{Point, Value};

/// An end that beats the value beside it by no more than this is on a plateau.
const PLATEAU: f64 = 5e-4;

/// The formulation's axes, and then the kernel's own.
#[derive(Clone, Debug)]
pub(super) struct Grid {
    pub kernel: usize,
    pub formulation: Formulation,
    pub axes: Vec<Axis>,
}

impl Grid {
    pub fn size(&self) -> usize {
        self.axes.iter().fold(1, |size, axis| size.saturating_mul(axis.values.len()))
    }

    /// The first axis varies fastest, so that the points of a candidate are neighbours.
    pub fn point(&self, mut index: usize) -> Point {
        let mut point = Point::new(self.formulation);
        point.candidate.kernel = self.kernel;
        for axis in &self.axes {
            set(&mut point, axis.name(), &axis.values[index % axis.values.len()]);
            index /= axis.values.len();
        }
        point
    }

    /// Whether a point is of its kernel, and has a value for each of its axes.
    pub fn holds(&self, point: &Point) -> bool {
        point.candidate.kernel == self.kernel
            && self.axes.iter().all(|axis| point.get(axis.name()).is_some())
    }

    /// All the points, or `count` distinct ones at random, in order.
    pub fn points(&self, count: usize, seed: u64) -> Vec<Point> {
        let (size, seed) = (self.size(), draw(seed, self.kernel));
        // Floyd's sampling: one draw for each point, however nearly they fill the grid.
        let mut chosen = BTreeSet::new();
        for last in size.saturating_sub(count)..size {
            if !chosen.insert((draw(seed, last) % (last as u64 + 1)) as usize) {
                chosen.insert(last);
            }
        }
        chosen.into_iter().map(|index| self.point(index)).collect()
    }

    /// The axes on which `best` is at an end and clearly better than its neighbour, with its values.
    pub fn edges(&self, best: &Trial, trials: &[Trial]) -> Vec<(usize, Value)> {
        let edge = |(place, axis): (usize, &Axis)| {
            let (mut beside, value) = (best.point.clone(), best.point.get(axis.name())?);
            set(&mut beside, axis.name(), axis.inside(&value)?);
            let neighbour = trials.iter().find(|trial| trial.point == beside)?;
            let gain = best.merit()? - neighbour.merit().unwrap_or(f64::NEG_INFINITY);
            (gain > PLATEAU).then_some((place, value))
        };
        self.axes.iter().enumerate().filter_map(edge).collect()
    }

    /// Adds a value past each of the [`edges`](Self::edges) where it may, and returns the new points.
    pub fn grow(&mut self, best: &Trial, trials: &[Trial]) -> Vec<Point> {
        let mut added = Vec::new();
        for (place, end) in self.edges(best, trials) {
            if let Some(next) = self.axes[place].beyond(&end) {
                self.axes[place].push(next);
                added.push((place, Value::Number(next)));
            }
        }
        let is_new = |point: &Point| {
            added.iter().any(|(at, new)| point.get(self.axes[*at].name()).as_ref() == Some(new))
        };
        (0..self.size()).map(|index| self.point(index)).filter(is_new).collect()
    }
}

/// Gives a value to the formulation if it has such a parameter, and else to the candidate.
fn set(point: &mut Point, name: &str, value: &Value) {
    let values = &mut point.candidate.values;
    if let Some(changed) = value.number().and_then(|value| point.formulation.with(name, value)) {
        point.formulation = changed;
    } else if let Some((_, old)) = values.iter_mut().find(|(own, _)| own == name) {
        *old = value.clone();
    } else {
        values.push((name.to_owned(), value.clone()));
    }
}
