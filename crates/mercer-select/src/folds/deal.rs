//! Dealing records to folds so that each fold has its share of each class.

use std::cmp::Reverse;

use mercer_gram::Targets;
use mercer_gram::random::{draw, uniform};

/// Deals `units`, each a record or a whole group, to folds, and returns each fold's records.
///
/// Large units go first, and then those with rare labels. Each goes to the fold that has the least
/// share of its labels so far, and of those to the smallest. For single records of one class each,
/// that is exact: a class's counts differ by at most one between folds, and so do the folds' sizes.
///
/// Groups of distinct sizes would always be dealt alike, so `vary` blurs their sizes. A unit is
/// shuffled by its place among the `members`, so that they are dealt as they would be on their own.
pub(super) fn deal(
    targets: &Targets,
    members: &[usize],
    units: &[&[usize]],
    folds: usize,
    seed: u64,
    vary: bool,
) -> Vec<Vec<usize>> {
    let totals = targets.counts(members);
    let strata = |unit: &[usize]| {
        let mut strata: Vec<usize> = unit.iter().flat_map(|&i| targets.strata(i)).collect();
        strata.sort_unstable_by_key(|&stratum| (totals[stratum], stratum));
        strata
    };
    let mut units = units.to_vec();
    units.sort_by_cached_key(|unit| {
        let place = members.partition_point(|&record| record < unit[0]);
        let blur = if vary { uniform(!seed, place) * (unit.len() - 1) as f64 } else { 0.0 };
        let rarest = strata(unit)[0];
        (Reverse(unit.len() + (2.0 * blur) as usize), totals[rarest], rarest, draw(seed, place))
    });

    let mut dealt = vec![Vec::new(); folds];
    // For each stratum that has been met, its records in each fold.
    let mut counts = vec![Vec::new(); totals.len()];
    for unit in units {
        let (strata, mut shares) = (strata(unit), vec![0.0; folds]);
        for same in strata.chunk_by(|a, b| a == b) {
            counts[same[0]].resize(folds, 0_u32);
            let weight = same.len() as f64 / totals[same[0]] as f64;
            shares.iter_mut().zip(&counts[same[0]]).for_each(|(s, &n)| *s += weight * f64::from(n));
        }
        let emptier = |best: usize, fold: usize| {
            let key = |fold: usize| (shares[fold], Vec::len(&dealt[fold]));
            if key(fold) < key(best) { fold } else { best }
        };
        let fold = (1..folds).fold(0, emptier);
        strata.into_iter().for_each(|stratum| counts[stratum][fold] += 1);
        dealt[fold].extend_from_slice(unit);
    }
    dealt.iter_mut().for_each(|records| records.sort_unstable());
    dealt
}
