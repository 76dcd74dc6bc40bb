//! A quick search for the proteins that are worth aligning.
//!
//! The score of the best alignment without gaps fits a byte, and a cell takes one addition and one
//! maximum. HMMER's first filter is of this kind (Eddy 2011, "Accelerated profile HMM searches").

use fearless_simd::{Level, prelude::*};
use mercer_gram::statistics::sort_down;
use mercer_gram::{Event, Monitor, Result};
use mercer_seq::{Alphabet, GAPS, Sequences, Substitution};
use rustc_hash::FxHashSet;

use super::definition::Alignment;
use super::lanes::profile;
use crate::parallel::tasks;
use crate::simd::dispatch;

/// The letters of the lanes in one sweep.
const STRIP: usize = 8;
/// The queries of a task, which share the work of laying out the lanes.
const TASK: usize = 64;
/// Karlin and Altschul's λ for BLOSUM62: chance scores grow by 1/λ with the logarithm of a length.
const LAMBDA: f32 = 0.3176;

/// For each protein of `x`, the places in `among` of the `count` that are likeliest to be its
/// relatives, the likeliest first.
///
/// They are those whose best alignment without gaps, under BLOSUM62, stands highest above chance. That
/// takes about a tenth of the time of the [`Alignment`] kernel.
///
/// ```
/// # use mercer_kernels::{gram::Silent, string::*};
/// let known: Sequences = ["GSSGSSG", "MKWVTFISLL"].into_iter().collect();
/// let new: Sequences = ["MRWITFLSLI"].into_iter().collect();
/// assert_eq!(closest_proteins(&new, &known, 1, &Silent)?, [[1]]);
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
pub fn closest_proteins(
    x: &Sequences,
    among: &Sequences,
    count: usize,
    monitor: &dyn Monitor,
) -> Result<Vec<Vec<usize>>> {
    let screen = Screen::new(among)?;
    by_tasks(x.len(), monitor, &|some| {
        Ok(screen.closest(&Vec::from_iter(some.iter().map(|&i| &x[i])), count))
    })
}

/// What `work` finds for each of `count` queries, when it is given a task's worth at a time.
pub(super) fn by_tasks<T: Send>(
    count: usize,
    monitor: &dyn Monitor,
    work: &(dyn Fn(&[usize]) -> Result<Vec<T>> + Sync),
) -> Result<Vec<T>> {
    let mut all = Vec::with_capacity(count);
    for batch in Vec::from_iter(0..count).chunks(2 * TASK * rayon::current_num_threads()) {
        monitor.report(Event::progress("finding relatives", batch[0] as f64 / count as f64))?;
        for found in tasks(batch.chunks(TASK)).map(work) {
            all.extend(found?);
        }
    }
    Ok(all)
}

pub(super) struct Screen {
    scores: Vec<i8>,
    letters: usize,
    targets: Vec<Vec<u8>>,
    /// The targets by length, so that those in the lanes of one vector end about together.
    order: Vec<usize>,
}

impl Screen {
    pub fn new(targets: &Sequences) -> Result<Self> {
        let blosum = Alignment::new(Substitution::named("blosum62")?);
        let scoring = blosum.scoring(&Alphabet::protein(), 1)?;
        let (targets, mut order) = (encode(targets.iter()), Vec::from_iter(0..targets.len()));
        sort_down(&mut order, |&at| targets[at].len() as f64);
        let scores = scoring.scores.iter().map(|score| score.round() as i8).collect();
        Ok(Self { scores, letters: scoring.letters, targets, order })
    }

    pub fn closest(&self, queries: &[&[u8]], count: usize) -> Vec<Vec<usize>> {
        let queries = encode(queries.iter().copied());
        let chance = |own: &Vec<u8>| (own.len() as f32).ln_1p() / LAMBDA;
        let chance = Vec::from_iter(self.targets.iter().map(chance));
        let best = |(query, scores): (&Vec<u8>, Vec<u8>)| {
            // Close relatives all have the highest score, and rank by the words that they share.
            let own = FxHashSet::from_iter(words(query));
            let shared = |at: usize| words(&self.targets[at]).filter(|word| own.contains(word));
            let rank = |(at, score): (usize, u8)| match score {
                u8::MAX => (f32::from(score) + shared(at).count() as f32, at),
                _ => (f32::from(score) - chance[at], at),
            };
            let mut ranked = Vec::from_iter(scores.into_iter().enumerate().map(rank));
            if count < ranked.len() {
                ranked
                    .select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
                ranked.truncate(count);
            }
            sort_down(&mut ranked, |one| one.0);
            ranked.iter().map(|one| one.1).collect()
        };
        queries.iter().zip(self.run(Level::new(), &queries)).map(best).collect()
    }

    /// For each query, its score with each target, up to 255.
    fn run(&self, level: Level, queries: &[Vec<u8>]) -> Vec<Vec<u8>> {
        let mut all = vec![vec![0; self.targets.len()]; queries.len()];
        dispatch!(level, simd => self.run_with(simd, queries, &mut all));
        all
    }

    #[inline(always)]
    fn run_with<S: Simd>(&self, simd: S, queries: &[Vec<u8>], all: &mut [Vec<u8>]) {
        // The least byte stands for zero, so a sum that saturates starts a new alignment.
        let (zero, mut above) = (S::i8s::splat(simd, i8::MIN), Vec::new());
        for places in self.order.chunks(S::i8s::LEN) {
            let lanes = Vec::from_iter(places.iter().map(|&at| &self.targets[at][..]));
            let profile = profile::<S, _, STRIP>(zero, &self.scores, self.letters, &lanes);
            for (query, out) in queries.iter().zip(&mut *all) {
                above.clear();
                above.resize(query.len(), zero);
                let mut best = [zero; 2];
                for strip in profile.chunks_exact(self.letters) {
                    let mut diagonals = [zero; STRIP];
                    for (&letter, stored) in query.iter().zip(&mut above) {
                        let (weights, mut cell) = (&strip[usize::from(letter)], *stored);
                        for (place, diagonal) in diagonals.iter_mut().enumerate() {
                            cell = std::mem::replace(diagonal, cell).saturating_add(weights[place]);
                            best[place % 2] = best[place % 2].max(cell);
                        }
                        *stored = cell;
                    }
                }
                for (&at, score) in places.iter().zip(best[0].max(best[1]).as_slice()) {
                    out[at] = score.abs_diff(i8::MIN);
                }
            }
        }
    }
}

fn encode<'a>(proteins: impl Iterator<Item = &'a [u8]>) -> Vec<Vec<u8>> {
    let alphabet = Alphabet::protein();
    let codes = alphabet.codes().map(|code| code.min(alphabet.size() as u8));
    let code = |letter: &u8| (!GAPS.contains(letter)).then(|| codes[usize::from(*letter)]);
    proteins.map(|own| own.iter().filter_map(code).collect()).collect()
}

fn words(codes: &[u8]) -> impl Iterator<Item = u32> {
    codes.array_windows().map(|&word| u32::from_le_bytes(word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::tests::{levels, noise};

    #[test]
    fn every_level_finds_the_best_stretch_of_any_diagonal() {
        let protein = |length| Vec::from_iter(noise(length, 21).map(|at| b'C' + at));
        let screen = Screen::new(&(0..70).map(protein).collect()).unwrap();
        let query = &screen.targets[67];
        let best = |target: &Vec<u8>| {
            let stretch = |(i, j): (usize, usize)| {
                let pairs = query[i..].iter().zip(&target[j..]);
                let score = |(&a, &b)| screen.scores[usize::from(a) * 21 + usize::from(b)];
                let add = |sum: &mut i32, score: i8| {
                    *sum += i32::from(score);
                    Some(*sum)
                };
                pairs.map(score).scan(0, add).max()
            };
            let starts = (0..query.len()).flat_map(|i| (0..target.len()).map(move |j| (i, j)));
            starts.filter_map(stretch).fold(0, i32::max).min(255) as u8
        };
        let expected = Vec::from_iter(screen.targets.iter().map(best));
        assert_eq!(expected[67], 255);
        for level in levels() {
            assert_eq!(screen.run(level, std::slice::from_ref(query))[0], expected);
        }
    }
}
