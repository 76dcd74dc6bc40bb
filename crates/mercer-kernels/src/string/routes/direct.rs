//! Entries by comparing every pair of words. It needs no table, so it works for any word length.

use fearless_simd::Level;

use crate::parallel::{fill, tasks};
use crate::string::centre::PositionWeights;
use crate::string::comparison::{Comparison, Similarity, shift_weight};
use crate::string::simd::hamming::{Relation, Strand, count_pairs};
use crate::string::simd::own::{GROUP, LONGEST, OwnPairs};
use crate::string::simd::product::{Profile, sum_pairs};
use crate::string::simd::sliced::{PANEL, Panel};
use crate::string::simd::tally::DISTANCES;
use crate::string::words::{UNKNOWN, runs, strands};

/// Writes `K[rows][cols]`. There is at least one column.
pub fn block(
    comparison: &Comparison,
    sequences: &[Vec<u8>],
    rows: &[usize],
    cols: &[usize],
    out: &mut [f64],
) {
    tasks(out.chunks_mut(cols.len()).zip(rows)).for_each(|(out, &i)| {
        let row = Prepared::new(comparison, &sequences[i]);
        fill(out, 16, |c, out| *out = row.against(&sequences[cols[c]], false));
    });
}

/// [`block`] for a Hamming profile under which few pairs of words are close.
pub fn sliced_block(
    comparison: &Comparison,
    sequences: &[Vec<u8>],
    rows: &[usize],
    cols: &[usize],
    out: &mut [f64],
) {
    let Comparison { letters, length, right_strands, .. } = *comparison;
    let profile = comparison.profile();
    // Columns in groups that fill one panel, unless a single sequence needs several.
    let (mut starts, mut room) = (Vec::new(), 0);
    for (at, size) in cols.iter().map(|&j| sequences[j].len().max(1)).enumerate() {
        if size > room {
            starts.push(at);
            room = PANEL;
        }
        room = room.saturating_sub(size);
    }
    starts.push(cols.len());
    let cover = |ends: &[usize]| {
        let members = cols[ends[0]..ends[1]].iter().map(|&j| &sequences[j][..]);
        let members = members.map(|codes| (codes, comparison.word_weights(codes, 0)));
        (ends[0]..ends[1], Panel::cover(members, letters, length))
    };
    let groups = tasks(starts.windows(2)).map(cover);

    let share = rows.len().div_ceil(rayon::current_num_threads()).min(32);
    tasks(out.chunks_mut(share * cols.len()).zip(rows.chunks(share))).for_each(|(out, rows)| {
        for (members, panels) in &groups {
            for (&i, out) in rows.iter().zip(out.chunks_mut(cols.len())) {
                let mut counts = vec![0; members.len() * profile.len()];
                for (number, strand) in strands(&sequences[i], right_strands).enumerate() {
                    let weights = comparison.word_weights(&sequences[i], number);
                    let mut weights = PositionWeights::new(&weights);
                    for (_, run) in runs(&strand, length) {
                        let run = (run, weights.several(run.len() + 1 - length));
                        for panel in panels {
                            panel.count_pairs(Level::new(), run, profile.len(), &mut counts);
                        }
                    }
                }
                let entries = out[members.clone()].iter_mut().zip(counts.chunks(profile.len()));
                entries.for_each(|(out, counts)| *out = weigh(counts, profile));
            }
        }
    });
}

/// The kernel of so many pairs of words at each distance.
pub fn weigh(counts: &[u64], profile: &[f64]) -> f64 {
    counts.iter().zip(profile).map(|(&count, c)| count as f64 * c).sum()
}

pub fn self_kernel(comparison: &Comparison, codes: &[u8]) -> f64 {
    Prepared::new(comparison, codes).against(codes, true)
}

/// Whether [`grouped_self_kernels`] takes this kernel.
pub fn has_groups(comparison: &Comparison) -> bool {
    let Comparison { letters, length, .. } = *comparison;
    let is_short = matches!(&comparison.similarity, Similarity::Hamming(c) if c.len() <= DISTANCES);
    is_short && comparison.ignores_place() && letters == 4 && length <= LONGEST
}

/// [`self_kernel`], to the last bit, of those of the `chosen` sequences that are quicker in groups.
pub fn grouped_self_kernels(
    comparison: &Comparison,
    sequences: &[Vec<u8>],
    mut chosen: Vec<usize>,
) -> Vec<(usize, f64)> {
    /// A group takes as long as about so many of its longest sequence would take alone.
    const BREAK_EVEN: usize = 80;
    let Comparison { length, left_strands, right_strands, .. } = *comparison;
    if !has_groups(comparison) {
        return Vec::new();
    }
    let profile = comparison.profile();
    chosen.sort_unstable_by_key(|&i| sequences[i].len());
    let pairs = |&i: &usize| (sequences[i].len() as f64).powi(2);
    let pays = |group: &&[usize]| {
        group.iter().map(pairs).sum::<f64>() > BREAK_EVEN as f64 * pairs(&group[group.len() - 1])
    };
    let values = |group: &[usize]| {
        let members = Vec::from_iter(group.iter().map(|&i| &sequences[i][..]));
        let counts =
            OwnPairs { length, both_strands: right_strands == 2 }.of_each(Level::new(), &members);
        let value = |counts| comparison.factor() * (left_strands as f64 * weigh(counts, profile));
        Vec::from_iter(group.iter().zip(&counts).map(|(&i, counts)| (i, value(&counts[..]))))
    };
    let groups = Vec::from_iter(chosen.chunks(GROUP).filter(pays));
    tasks(groups).with_max_len(1).map(values).concat()
}

/// The strands of one sequence, in the form that its comparison with many others needs.
struct Prepared<'a> {
    comparison: &'a Comparison,
    strands: PreparedStrands<'a>,
}

enum PreparedStrands<'a> {
    Hamming(Vec<Strand>, &'a [f64]),
    Product(Vec<Profile>),
    Aligned(Vec<Vec<u8>>, usize),
}

impl<'a> Prepared<'a> {
    fn new(comparison: &'a Comparison, codes: &[u8]) -> Self {
        let Comparison { letters, length, right_strands, .. } = *comparison;
        let strands = strands(codes, right_strands);
        let strands = match (&comparison.similarity, comparison.shift) {
            (_, Some(shift)) => PreparedStrands::Aligned(strands.map(Into::into).collect(), shift),
            (Similarity::Hamming(profile), None) => {
                PreparedStrands::Hamming(Strand::all(comparison, codes, right_strands), profile)
            }
            (Similarity::Product(matrix), None) => PreparedStrands::Product(
                strands.map(|y| Profile::new(&y, matrix, letters, length)).collect(),
            ),
            (Similarity::Markers(_), None) => unreachable!("markers always have a table"),
        };
        Self { comparison, strands }
    }

    /// The kernel with another sequence, or with `itself`.
    fn against(&self, codes: &[u8], itself: bool) -> f64 {
        let (level, length) = (Level::new(), self.comparison.length);
        let with_strand = |x: &[u8]| -> f64 {
            match &self.strands {
                PreparedStrands::Hamming(ys, profile) => {
                    let mut counts = [0; 65];
                    let counts = &mut counts[..profile.len()];
                    let weights = self.comparison.word_weights(x, 0);
                    let mut weights = PositionWeights::new(&weights);
                    for (_, run) in runs(x, length) {
                        let weights = weights.several(run.len() + 1 - length);
                        let relations = match itself && run.len() == x.len() {
                            true => [Relation::Same, Relation::ReverseComplement],
                            false => [Relation::Unrelated; 2],
                        };
                        for (y, relation) in ys.iter().zip(relations) {
                            count_pairs(level, (run, weights), y, relation, counts);
                        }
                    }
                    weigh(counts, profile)
                }
                PreparedStrands::Product(ys) => {
                    let with_run = |run| ys.iter().map(|y| sum_pairs(level, run, y)).sum::<f64>();
                    runs(x, length).map(|(_, run)| with_run(run)).fold(0.0, |sum, part| sum + part)
                }
                PreparedStrands::Aligned(ys, shift) => {
                    ys.iter().map(|y| self.aligned(x, y, *shift)).sum()
                }
            }
        };
        let strands = strands(codes, self.comparison.left_strands);
        self.comparison.factor() * strands.map(|x| with_strand(&x)).sum::<f64>()
    }

    /// The weighted sum over the pairs of words that start at most `shift` apart.
    fn aligned(&self, x: &[u8], y: &[u8], shift: usize) -> f64 {
        let mut sum = self.diagonal(x, y);
        for distance in 1..=shift.min(x.len().saturating_sub(self.comparison.length)) {
            let both = self.diagonal(&x[distance..], y) + self.diagonal(x, &y[distance..]);
            sum += shift_weight(distance, shift) * both;
        }
        sum
    }

    /// `Σᵢ W[xᵢ][yᵢ]`, over the words that start at the same place.
    fn diagonal(&self, x: &[u8], y: &[u8]) -> f64 {
        let Comparison { letters, length, .. } = *self.comparison;
        let pairs =
            x.iter().zip(y).map(|(&a, &b)| (a != UNKNOWN && b != UNKNOWN).then_some((a, b)));
        let total = |values: &mut dyn Iterator<Item = f64>| values.fold(0.0, |sum, x| sum + x);
        match &self.comparison.similarity {
            Similarity::Hamming(profile) => {
                // An unknown letter counts as more mismatches than any profile reaches.
                let mut sum = 0;
                let sums = pairs.map(|pair| {
                    sum += pair.map_or(length + 1, |(a, b)| usize::from(a != b));
                    sum
                });
                let sums: Vec<usize> = std::iter::once(0).chain(sums).collect();
                let distances = sums.iter().skip(length).zip(&sums).map(|(end, start)| end - start);
                total(&mut distances.filter_map(|distance| profile.get(distance).copied()))
            }
            Similarity::Product(matrix) => {
                let entry = |(a, b): (u8, u8)| matrix[usize::from(a) * letters + usize::from(b)];
                let entries: Vec<f64> = pairs.map(|pair| pair.map_or(0.0, entry)).collect();
                total(&mut entries.windows(length).map(|word| word.iter().product()))
            }
            Similarity::Markers(markers) => {
                let windows = x.windows(length).zip(y.windows(length));
                let valid = windows.filter(|(u, v)| !u.contains(&UNKNOWN) && !v.contains(&UNKNOWN));
                let score = |(u, v)| markers.iter().map(|m| m.count(u) * m.count(v)).sum::<usize>();
                total(&mut valid.map(|pair| score(pair) as f64))
            }
        }
    }
}
