//! Choosing a working set, and solving it.

use std::cmp::Ordering;

use fearless_simd::{Level, dispatch};

use crate::batch::Task;
use crate::lanes::Lanes;
use crate::smo::{Active, Ends};

/// The positions that are compared at once, for a mask of those that are worth a look.
const PIECE: usize = 64;
/// The largest share of a set that comes from the last one.
const KEPT: f64 = 0.5;

/// Chooses up to `side` positions, the newest first: the worst violators from both ends of each
/// group, and then those of the `last` set that are still free, up to half.
pub(super) fn choose(
    level: Level,
    active: &Active,
    ends: &Ends,
    last: &[usize],
    side: usize,
) -> Vec<usize> {
    if active.len() <= side {
        return (0..active.len()).collect();
    }
    let is_free = |&position: &usize| active.is_free(position);
    let kept: Vec<usize> =
        last.iter().copied().filter(is_free).take((side as f64 * KEPT) as usize).collect();
    let mut taken = vec![false; active.len()];
    kept.iter().for_each(|&position| taken[position] = true);

    let (wanted, mut queues) = (side - kept.len(), Vec::new());
    for (group, range) in ends.ranges().into_iter().enumerate() {
        let all = active.positions(group);
        for (sign, bounds, limit) in
            [(1.0, &active.up, range.down), (-1.0, &active.down, -range.up)]
        {
            let mut least = Least { found: Vec::new(), count: wanted, limit };
            let pieces =
                active.gradient[all.clone()].chunks(PIECE).zip(bounds[all.clone()].chunks(PIECE));
            dispatch!(level, _ => {
                for (first, (gradient, bounds)) in all.clone().step_by(PIECE).zip(pieces) {
                    let value = |(g, bound): (&f64, &f64)| sign * (g + bound);
                    let values = gradient.iter().zip(bounds).map(value).enumerate();
                    let mut below = values.fold(0, |all, (at, it)| all | u64::from(it < least.limit) << at);
                    while below != 0 {
                        let at = below.trailing_zeros() as usize;
                        below &= below - 1;
                        if !taken[first + at] {
                            least.see(value((&gradient[at], &bounds[at])), first + at);
                        }
                    }
                }
            });
            queues.push(least.in_order());
        }
    }
    let mut chosen = Vec::with_capacity(side);
    let in_turn = (0..wanted).flat_map(|rank| queues.iter().filter_map(move |it| it.get(rank)));
    for &(_, position) in in_turn {
        if chosen.len() < wanted && !std::mem::replace(&mut taken[position], true) {
            chosen.push(position);
        }
    }
    chosen.extend(kept);
    chosen
}

/// The `count` least of the values that it sees, with their positions.
struct Least {
    found: Vec<(f64, usize)>,
    count: usize,
    /// Only a value below this can be one of them.
    limit: f64,
}

impl Least {
    #[inline]
    fn see(&mut self, value: f64, position: usize) {
        self.found.push((value, position));
        if self.found.len() == 2 * self.count {
            self.cut();
        }
    }

    fn cut(&mut self) {
        if self.found.len() > self.count {
            self.limit = self.found.select_nth_unstable_by(self.count - 1, Self::order).1.0;
            self.found.truncate(self.count);
        }
    }

    fn in_order(mut self) -> Vec<(f64, usize)> {
        self.cut();
        self.found.sort_unstable_by(Self::order);
        self.found
    }

    fn order(a: &(f64, usize), b: &(f64, usize)) -> Ordering {
        a.0.total_cmp(&b.0)
    }
}

/// Takes up to `allowed` of `smo`'s steps on a set whose `square` block is at hand, until its
/// violation is within `goal`. Returns their number.
pub(super) fn solve<T: Lanes>(
    task: Task,
    set: &mut Active,
    square: &[T],
    beta: &mut [f64],
    goal: f64,
    allowed: u64,
) -> u64 {
    let (side, problem) = (set.len(), task.problem);
    let (row, nothing) = (|i: usize| &square[i * side..][..side], vec![T::default(); side]);
    // Rounded like the other entries, the diagonal gives twins a curvature of exactly zero.
    set.diagonal = (0..side).map(|i| row(i)[i].into()).collect();
    let mut step = |set: &mut Active, ends: &Ends, group: usize| {
        if ends.fixed_sum {
            let i = ends.rising(group);
            let (j, wanted) = set.partner(task, group, i, row(i))?;
            let step = set.move_pair(problem, beta, [i, j], wanted)?;
            Some(set.update(task, [row(i), row(j)], step))
        } else {
            let (i, wanted) = set.steepest(ends)?;
            let step = set.move_one(problem, beta, i, wanted)?;
            Some(set.update(task, [row(i), &nothing], step))
        }
    };
    let (mut ends, mut steps) = (set.ends(task), 0);
    while let (group, violation) = ends.worst()
        && violation > goal
        && steps < allowed
        && let Some(next) = step(set, &ends, group)
    {
        (ends, steps) = (next, steps + 1);
    }
    steps
}
