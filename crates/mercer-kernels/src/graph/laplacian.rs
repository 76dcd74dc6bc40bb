//! The sparse Laplacian, and one step of the Chebyshev recurrence in it.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::Graph;

/// The nodes in a task.
const TASK: usize = 2048;
/// The steps of power iteration that tighten the bound on the eigenvalues.
const REFINEMENTS: usize = 8;

/// `L = D − A`, scaled so that its eigenvalues are from 0 to 4.
///
/// Rows are in order of falling degree, so that each loop over neighbours is as long as the last,
/// and the rows that are read most often are together.
#[derive(Debug)]
pub struct Laplacian {
    /// The row of each node.
    rows: Vec<u32>,
    starts: Vec<usize>,
    neighbours: Vec<u32>,
    weights: Vec<f64>,
    /// At least the largest eigenvalue before scaling. It is infinite if the weights are huge.
    pub bound: f64,
}

/// `W` vectors `tⱼ = Tⱼ(I − L/2)·v`, side by side.
///
/// They advance by their differences, `dⱼ₊₁ = dⱼ − L·tⱼ` (Reinsch's form). The three-term recurrence
/// would lose digits at the small eigenvalues, which are those that diffusion keeps.
pub struct Recurrence<const W: usize> {
    pub current: Vec<[f64; W]>,
    previous: Vec<[f64; W]>,
    differences: Vec<[f64; W]>,
    started: bool,
}

impl<const W: usize> Recurrence<W> {
    pub fn new(start: Vec<[f64; W]>) -> Self {
        let (previous, differences) = (vec![[0.0; W]; start.len()], vec![[0.0; W]; start.len()]);
        Self { current: start, previous, differences, started: false }
    }

    /// Goes from `tⱼ` to `tⱼ₊₁`, and gives `⟨tⱼ₊₁, tⱼ⟩` and `⟨tⱼ₊₁, tⱼ₊₁⟩`.
    pub fn advance(&mut self, level: Level, laplacian: &Laplacian) -> [[f64; W]; 2] {
        let share = if std::mem::replace(&mut self.started, true) { 1.0 } else { 0.5 };
        let from = &self.current[..];
        let tasks = self.previous.par_chunks_mut(TASK).zip(self.differences.par_chunks_mut(TASK));
        let parts = tasks.enumerate().map(|(task, (to, differences))| {
            dispatch!(level, _simd => laplacian.step(task * TASK, share, from, differences, to))
        });
        let mut products = [[0.0; W]; 2];
        for part in parts.collect::<Vec<_>>() {
            let sums = products.as_flattened_mut().iter_mut();
            sums.zip(part.as_flattened()).for_each(|(sum, term)| *sum += term);
        }
        std::mem::swap(&mut self.current, &mut self.previous);
        products
    }
}

impl Laplacian {
    pub fn new(graph: &Graph) -> Self {
        let mut degrees = vec![0; graph.nodes()];
        graph.edges().for_each(|(u, v, _)| [u, v].into_iter().for_each(|node| degrees[node] += 1));
        let mut order: Vec<usize> = (0..graph.nodes()).collect();
        order.sort_by_key(|&node| std::cmp::Reverse(degrees[node]));
        let (mut rows, mut starts) = (vec![0; graph.nodes()], vec![0]);
        for (row, &node) in order.iter().enumerate() {
            rows[node] = row as u32;
            starts.push(starts[row] + degrees[node]);
        }

        let entries = 2 * graph.edges().len();
        let (mut neighbours, mut weights) = (vec![0; entries], vec![0.0; entries]);
        let (heaviest, mut next) =
            (graph.edges().fold(0.0, |most, e| e.2.max(most)), starts.clone());
        for (u, v, weight) in graph.edges() {
            for (row, other) in [(rows[u] as usize, rows[v]), (rows[v] as usize, rows[u])] {
                (neighbours[next[row]], weights[next[row]]) = (other, weight / heaviest);
                next[row] += 1;
            }
        }
        let mut laplacian = Self { rows, starts, neighbours, weights, bound: 0.0 };
        let bound = laplacian.largest_eigenvalue();
        laplacian.weights.iter_mut().for_each(|weight| *weight *= 4.0 / bound);
        Self { bound: bound * heaviest, ..laplacian }
    }

    pub fn nodes(&self) -> usize {
        self.rows.len()
    }

    /// The entries off the diagonal.
    pub fn entries(&self) -> usize {
        self.neighbours.len()
    }

    pub fn row(&self, node: usize) -> usize {
        self.rows[node] as usize
    }

    fn span(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }

    /// An upper bound. No eigenvalue of `D − A` is above the largest of `D + A`, and for any positive
    /// `x` that is at most the largest ratio of `(D + A)·x` to `x` (Collatz and Wielandt).
    fn largest_eigenvalue(&self) -> f64 {
        let (mut x, mut bound) = (vec![1.0; self.nodes()], f64::INFINITY);
        for _ in 0..REFINEMENTS {
            let term = |row: usize, at: usize| {
                self.weights[at] * (x[row] + x[self.neighbours[at] as usize])
            };
            let sum = |row| self.span(row).map(|at| term(row, at)).sum();
            let y: Vec<f64> = (0..self.nodes()).map(sum).collect();
            bound = bound.min(y.iter().zip(&x).fold(0.0, |most, (y, x)| (y / x).max(most)));
            x = y.into_iter().map(|y| (y / bound).max(1e-100)).collect();
        }
        bound
    }

    /// Advances the rows from `first` on. With no fused operations, each lane rounds as one vector
    /// alone would, on every machine.
    #[inline(always)]
    fn step<const W: usize>(
        &self,
        first: usize,
        share: f64,
        from: &[[f64; W]],
        differences: &mut [[f64; W]],
        to: &mut [[f64; W]],
    ) -> [[f64; W]; 2] {
        let (mut mixed, mut squares) = ([0.0; W], [0.0; W]);
        for ((row, to), differences) in (first..).zip(to).zip(differences) {
            let (own, span, mut flow) = (from[row], self.span(row), [0.0; W]);
            for (&other, &weight) in self.neighbours[span.clone()].iter().zip(&self.weights[span]) {
                let other = from[other as usize];
                flow = lanes(|l| flow[l] + weight * (other[l] - own[l]));
            }
            let old = *differences;
            let difference: [f64; W] = lanes(|l| old[l] + share * flow[l]);
            let next = lanes(|l| own[l] + difference[l]);
            (*differences, *to) = (difference, next);
            mixed = lanes(|l| mixed[l] + next[l] * own[l]);
            squares = lanes(|l| squares[l] + next[l] * next[l]);
        }
        [mixed, squares]
    }
}

/// `std::array::from_fn`, but sure to be compiled for the caller's SIMD level.
#[inline(always)]
fn lanes<const W: usize>(value: impl Fn(usize) -> f64) -> [f64; W] {
    let mut values = [0.0; W];
    for (lane, place) in values.iter_mut().enumerate() {
        *place = value(lane);
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::string::simd::{levels, noise};

    #[test]
    fn every_level_and_lane_rounds_like_one_portable_vector() {
        let ends: Vec<usize> = noise(400, 50).map(usize::from).collect();
        let edges = ends.chunks(2).map(|ends| (ends[0], ends[1], 0.1 + ends[0] as f64));
        let laplacian = Laplacian::new(&Graph::new(50, edges).unwrap());
        let start = |row: usize, lane: usize| ((row * 8 + lane) as f64).sin();
        for level in levels() {
            let mut wide = Recurrence::<8>::new((0..50).map(|r| lanes(|l| start(r, l))).collect());
            let mut alone = Recurrence::new((0..50).map(|row| [start(row, 5)]).collect());
            for _ in 0..10 {
                let products = wide.advance(level, &laplacian).map(|lanes| [lanes[5]]);
                assert_eq!(products, alone.advance(Level::baseline(), &laplacian));
            }
            assert!(wide.current.iter().map(|lanes| [lanes[5]]).eq(alone.current));
        }
    }
}
