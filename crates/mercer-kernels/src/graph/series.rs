//! `exp(−βL)` as a Chebyshev series.
//!
//! With the eigenvalues of `L` from 0 to `b`, let `Y = I − 2L/b` and `z = βb/2`. Then
//! `exp(−βL) = e^−z (I₀(z) + 2 Σ Iⱼ(z) Tⱼ(Y))`, where `Iⱼ` is the modified Bessel function. The
//! coefficients are positive and sum to 1, and about `8√z` of them count.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::Level;
use mercer_gram::{Cost, Error, Result};

use super::Graph;
use super::lanes::{LANES, Lanes, Wide};
use super::laplacian::Laplacian;
use super::recurrence::Recurrence;
use crate::parallel::tasks;

/// The most that the terms left out may add to an entry.
const TAIL: f64 = 1e-15;
/// The largest `βb`. The series then has 18,000 terms.
const MAX_RANGE: f64 = 1e7;
/// On a graph with more nodes, threads share each step instead of holding vectors of their own.
const SMALL: usize = 1 << 14;

/// Some nodes, each with a coefficient.
pub type SparseVector = Vec<(usize, f64)>;

#[derive(Debug)]
pub struct Series {
    laplacian: Laplacian,
    coefficients: Vec<f64>,
    /// The bits of each node's self-kernel, or zero until it is needed. It is at least `1/nodes`.
    diagonal: Vec<AtomicU64>,
}

/// The coefficients for `z`, from the ratios `Iⱼ/Iⱼ₋₁`, which are stable from the top down.
fn coefficients(z: f64) -> Vec<f64> {
    let mut values = vec![1.0; 40 + (12.0 * z.sqrt()) as usize];
    let mut ratio = 0.0;
    for j in (1..values.len()).rev() {
        ratio = z / (2.0 * j as f64 + z * ratio);
        values[j] = ratio;
    }
    values[1] *= 2.0;
    (1..values.len()).for_each(|j| values[j] *= values[j - 1]);
    let (total, mut tail) = (values.iter().rev().sum::<f64>(), 0.0);
    while let Some(last) = values.pop_if(|last| tail + *last < TAIL * total) {
        tail += last;
    }
    values.into_iter().map(|value| value / total).collect()
}

impl Series {
    pub fn new(graph: &Graph, beta: f64) -> Result<Self> {
        let laplacian = Laplacian::new(graph);
        let range = beta * laplacian.bound;
        if range > MAX_RANGE {
            let reason = format!(
                "times the graph's largest eigenvalue (about {:.1e} here) must be at most \
                 {MAX_RANGE:e}, not {range:.1e}: lower it, or scale the edges' weights down",
                laplacian.bound
            );
            return Err(Error::parameter("beta", reason));
        }
        let diagonal = (0..graph.nodes()).map(|_| AtomicU64::new(0)).collect();
        Ok(Self { laplacian, coefficients: coefficients(range / 2.0), diagonal })
    }

    pub fn nodes(&self) -> usize {
        self.laplacian.nodes()
    }

    pub fn cost(&self) -> Cost {
        let terms = 1e-9 * self.coefficients.len() as f64;
        let product = terms * (self.laplacian.entries() + 3 * self.nodes()) as f64;
        let rows = Cost::per_entry(0.3 * terms).with_row(0.5 * product).with_batch(LANES);
        rows.with_product(product).with_diagonal(0.25 * product)
    }

    /// The fewest groups of vectors in a task. On a large graph one task takes them all.
    fn least_share(&self) -> usize {
        if self.nodes() > SMALL { usize::MAX } else { 1 }
    }

    /// Writes the product with each sparse vector in turn, at the nodes `targets`.
    pub fn apply(&self, vectors: &[SparseVector], targets: &[usize], out: &mut [f64]) {
        let rows: Vec<usize> = targets.iter().map(|&node| self.laplacian.row(node)).collect();
        let groups = vectors.chunks(LANES).zip(out.chunks_mut(LANES * rows.len().max(1)));
        tasks(groups).with_min_len(self.least_share()).for_each(|(vectors, out)| {
            match vectors.len() {
                1 => self.sum::<f64>(vectors, &rows, out),
                _ => self.sum::<Wide>(vectors, &rows, out),
            }
        });
    }

    fn start<T: Lanes>(&self, vectors: &[SparseVector]) -> Recurrence<T> {
        let mut start = vec![T::default(); self.nodes()];
        for (lane, terms) in vectors.iter().enumerate() {
            terms.iter().for_each(|&(node, value)| {
                start[self.laplacian.row(node)].values_mut()[lane] += value
            });
        }
        Recurrence::new(start)
    }

    fn sum<T: Lanes>(&self, vectors: &[SparseVector], rows: &[usize], out: &mut [f64]) {
        let (mut recurrence, mut sums) = (self.start::<T>(vectors), vec![T::default(); rows.len()]);
        for (j, coefficient) in self.coefficients.iter().enumerate() {
            if j > 0 {
                recurrence.advance(Level::new(), &self.laplacian);
            }
            for (sums, &row) in sums.iter_mut().zip(rows) {
                let terms = sums.values_mut().iter_mut().zip(recurrence.current[row].values());
                terms.for_each(|(sum, term)| *sum += coefficient * term);
            }
        }
        for (lane, out) in out.chunks_mut(rows.len()).enumerate() {
            out.iter_mut().zip(&sums).for_each(|(out, sums)| *out = sums.values()[lane]);
        }
    }

    /// These nodes' self-kernels. Each takes half as long as a row, and is remembered.
    pub fn diagonal(&self, nodes: &[usize]) -> Vec<f64> {
        let known = |node: usize| f64::from_bits(self.diagonal[node].load(Relaxed));
        let mut missing: Vec<usize> =
            nodes.iter().copied().filter(|&node| known(node) == 0.0).collect();
        missing.sort_unstable();
        missing.dedup();
        tasks(missing.chunks(LANES)).with_min_len(self.least_share()).for_each(|nodes| {
            for (&node, value) in nodes.iter().zip(self.self_kernels(nodes)) {
                self.diagonal[node].store(value.to_bits(), Relaxed);
            }
        });
        nodes.iter().map(|&node| known(node)).collect()
    }

    /// How many self-kernels take about a second.
    pub fn diagonal_slice(&self) -> usize {
        ((1.0 / self.cost().diagonal) as usize).clamp(LANES, 1 << 20).next_multiple_of(LANES)
    }

    /// One step gives two terms, since `T₂ⱼ₋₁ = 2TⱼTⱼ₋₁ − T₁` and `T₂ⱼ = 2Tⱼ² − T₀`.
    fn self_kernels(&self, nodes: &[usize]) -> [f64; LANES] {
        let units: Vec<SparseVector> = nodes.iter().map(|&node| vec![(node, 1.0)]).collect();
        let mut recurrence = self.start::<Wide>(&units);
        let (mut sums, mut first) = ([self.coefficients[0]; LANES], None);
        for pair in self.coefficients[1..].chunks(2) {
            let [Wide(mixed), Wide(squares)] = recurrence.advance(Level::new(), &self.laplacian);
            let (first, even) = (*first.get_or_insert(mixed), pair.get(1).unwrap_or(&0.0));
            for (l, sum) in sums.iter_mut().enumerate() {
                *sum += pair[0] * (2.0 * mixed[l] - first[l]) + even * (2.0 * squares[l] - 1.0);
            }
        }
        sums
    }
}
