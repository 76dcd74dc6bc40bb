//! The points of one kernel.

use std::collections::BTreeSet;

use super::{Axis, Trial};
use crate::random::draw;
use crate::{Candidate, Point, Value};

/// An end that beats the value beside it by no more than this is on a plateau.
const PLATEAU: f64 = 5e-4;

/// The axis of `C`, and then the kernel's own.
#[derive(Clone, Debug)]
pub(super) struct Grid {
    pub kernel: usize,
    pub axes: Vec<Axis>,
}

impl Grid {
    pub fn size(&self) -> usize {
        self.axes.iter().fold(1, |size, axis| size.saturating_mul(axis.values.len()))
    }

    /// `C` varies fastest, so that the points of a candidate are neighbours.
    pub fn point(&self, mut index: usize) -> Point {
        let mut values = self.axes.iter().map(|axis| {
            let value = axis.values[index % axis.values.len()].clone();
            index /= axis.values.len();
            (axis.name().to_owned(), value)
        });
        let c = values.next().and_then(|(_, c)| c.number()).unwrap_or(f64::NAN);
        Point { c, candidate: Candidate { kernel: self.kernel, values: values.collect() } }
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
            let (mut beside, value) = (best.point.clone(), coordinate(&best.point, place));
            let inside = axis.inside(&value)?;
            match place.checked_sub(1) {
                None => beside.c = inside.number()?,
                Some(place) => beside.candidate.values[place].1 = inside.clone(),
            }
            let neighbour = trials.iter().find(|trial| trial.point == beside)?;
            let gain = best.estimate()? - neighbour.estimate().unwrap_or(f64::NEG_INFINITY);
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
        let is_new =
            |point: &Point| added.iter().any(|(place, new)| coordinate(point, *place) == *new);
        (0..self.size()).map(|index| self.point(index)).filter(is_new).collect()
    }
}

fn coordinate(point: &Point, axis: usize) -> Value {
    axis.checked_sub(1)
        .map_or(Value::Number(point.c), |place| point.candidate.values[place].1.clone())
}
