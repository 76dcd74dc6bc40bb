//! The sparse Laplacian.

use std::ops::Range;

use fearless_simd::Simd;

use super::Graph;
use super::lanes::Lanes;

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
    /// Whether there are edges, all of one weight, so that a product need not read the weights.
    is_uniform: bool,
    /// At least the largest eigenvalue before scaling. It is infinite if the weights are huge.
    pub bound: f64,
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
        let is_uniform = entries > 0 && weights.iter().all(|&weight| weight == 1.0);
        let mut laplacian = Self { rows, starts, neighbours, weights, is_uniform, bound: 0.0 };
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

    /// One row of `−L·t`. It is exactly zero where `t` is constant.
    #[inline(always)]
    pub fn flow<S: Simd, T: Lanes>(&self, simd: S, row: usize, t: &[T]) -> T::Vector<S> {
        let (own, mut flow) = (t[row].load(simd), T::default().load(simd));
        let neighbours = &self.neighbours[self.span(row)];
        if self.is_uniform {
            for &other in neighbours {
                flow = flow + (t[other as usize].load(simd) - own);
            }
            return flow * self.weights[0];
        }
        for (&other, &weight) in neighbours.iter().zip(&self.weights[self.span(row)]) {
            flow = flow + (t[other as usize].load(simd) - own) * weight;
        }
        flow
    }
}
