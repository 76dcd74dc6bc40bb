//! The Chebyshev recurrence in the Laplacian.

use fearless_simd::{Level, Simd};

use super::lanes::Lanes;
use super::laplacian::Laplacian;
use crate::parallel::tasks;
use crate::simd::dispatch;

/// The nodes in a task.
const TASK: usize = 2048;

/// The vectors `tⱼ = Tⱼ(I − L/2)·v`, for one `v` in each lane.
///
/// They advance by their differences, `dⱼ₊₁ = dⱼ − L·tⱼ` (Reinsch's form). The three-term recurrence
/// would lose digits at the small eigenvalues, which are those that diffusion keeps.
pub struct Recurrence<T> {
    pub current: Vec<T>,
    spare: Vec<T>,
    differences: Vec<T>,
    started: bool,
}

impl<T: Lanes> Recurrence<T> {
    pub fn new(start: Vec<T>) -> Self {
        let zeros = vec![T::default(); start.len()];
        Self { current: start, spare: zeros.clone(), differences: zeros, started: false }
    }

    /// Goes from `tⱼ` to `tⱼ₊₁`, and gives `⟨tⱼ₊₁, tⱼ⟩` and `⟨tⱼ₊₁, tⱼ₊₁⟩`.
    pub fn advance(&mut self, level: Level, laplacian: &Laplacian) -> [T; 2] {
        let share = if std::mem::replace(&mut self.started, true) { 1.0 } else { 0.5 };
        let step = Step { laplacian, share, from: &self.current };
        let stretches = self.spare.chunks_mut(TASK).zip(self.differences.chunks_mut(TASK));
        let parts = tasks(stretches.enumerate()).map(|(task, (to, differences))| {
            dispatch!(level, simd => step.take(simd, task * TASK, differences, to))
        });
        let mut products = [T::default(); 2];
        for part in parts {
            let sums = products.iter_mut().flat_map(T::values_mut);
            sums.zip(part.iter().flat_map(T::values)).for_each(|(sum, term)| *sum += term);
        }
        std::mem::swap(&mut self.current, &mut self.spare);
        products
    }
}

struct Step<'a, T> {
    laplacian: &'a Laplacian,
    /// The first step is half as long as the others.
    share: f64,
    from: &'a [T],
}

impl<T: Lanes> Step<'_, T> {
    /// Advances the rows from `first` on. With no fused operations, each lane rounds as one vector
    /// alone would, on every machine.
    #[inline(always)]
    fn take<S: Simd>(&self, simd: S, first: usize, differences: &mut [T], to: &mut [T]) -> [T; 2] {
        let zero = T::default().load(simd);
        let (mut mixed, mut squares) = (zero, zero);
        for ((row, to), stored) in (first..).zip(to).zip(differences) {
            let own = self.from[row].load(simd);
            let difference =
                stored.load(simd) + self.laplacian.flow(simd, row, self.from) * self.share;
            let next = own + difference;
            (*stored, *to) = (T::store::<S>(difference), T::store::<S>(next));
            (mixed, squares) = (mixed + next * own, squares + next * next);
        }
        [T::store::<S>(mixed), T::store::<S>(squares)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Graph;
    use crate::graph::lanes::Wide;
    use crate::simd::tests::{levels, noise};

    #[test]
    fn every_level_and_lane_rounds_like_one_portable_vector() {
        let ends: Vec<usize> = noise(400, 50).map(usize::from).collect();
        let start = |row: usize| Wide(std::array::from_fn(|lane| ((row * 8 + lane) as f64).sin()));
        for (level, slope) in levels().into_iter().flat_map(|level| [(level, 0.0), (level, 0.3)]) {
            let edges = ends.chunks(2).map(|ends| (ends[0], ends[1], 1.0 + slope * ends[0] as f64));
            let laplacian = Laplacian::new(&Graph::new(50, edges).unwrap());
            let mut wide = Recurrence::new((0..50).map(start).collect());
            let mut alone = Recurrence::new((0..50).map(|row| start(row).0[5]).collect());
            for _ in 0..10 {
                let products = wide.advance(level, &laplacian).map(|lanes| lanes.0[5]);
                assert_eq!(products, alone.advance(Level::baseline(), &laplacian));
            }
            assert!(wide.current.iter().map(|lanes| lanes.0[5]).eq(alone.current));
        }
    }
}
