//! An expansion by support vector, so that each kernel value serves all its outputs at once.

use fearless_simd::Level;
use mercer_gram::Expansion;

use super::real::Real;
use crate::simd::dispatch;

/// The sums that are held in registers at once.
const RUN: usize = 32;

pub(super) struct Terms {
    pub outputs: usize,
    starts: Vec<usize>,
    /// Each support vector's outputs and coefficients, end to end.
    terms: Vec<(usize, f64)>,
}

impl Terms {
    pub fn new(expansion: &Expansion) -> Self {
        let mut starts = vec![0; expansion.support_vectors() + 1];
        expansion.outputs().flat_map(|output| output.indices).for_each(|&i| starts[i + 1] += 1);
        (1..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
        let (mut terms, mut next) = (vec![(0, 0.0); starts[starts.len() - 1]], starts.clone());
        for (o, output) in expansion.outputs().enumerate() {
            for (&i, &coefficient) in output.indices.iter().zip(output.coefficients) {
                terms[next[i]] = (o, coefficient);
                next[i] += 1;
            }
        }
        Self { outputs: expansion.outputs().len(), starts, terms }
    }

    /// Adds a tile of the support vectors from `first` on to `sums`, which has `lanes` for each output.
    pub fn add<T: Real>(
        &self,
        level: Level,
        first: usize,
        (tile, lanes): (&[T], usize),
        sums: &mut [f64],
    ) {
        let rows = tile.chunks_exact(lanes).zip(self.starts[first..].windows(2));
        if self.outputs == 1 && lanes.is_multiple_of(RUN) {
            // The same sums in the same order, but in registers.
            let runs = (0..).step_by(RUN).zip(sums[..lanes].as_chunks_mut::<RUN>().0);
            return dispatch!(level, _ => for (lane, run) in runs {
                let mut sums = *run;
                for (values, ends) in rows.clone() {
                    for &(_, coefficient) in &self.terms[ends[0]..ends[1]] {
                        add_multiple(&mut sums, coefficient, &values[lane..][..RUN]);
                    }
                }
                *run = sums;
            });
        }
        dispatch!(level, _ => for (values, ends) in rows {
            for &(output, coefficient) in &self.terms[ends[0]..ends[1]] {
                add_multiple(&mut sums[output * lanes..][..lanes], coefficient, values);
            }
        });
    }
}

#[inline(always)]
fn add_multiple<T: Real>(sums: &mut [f64], factor: f64, values: &[T]) {
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum += factor * value.into();
    }
}
