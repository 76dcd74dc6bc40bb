//! Sorts sites into groups that look alike, and aligns each group.
//!
//! A group starts from the heaviest word that is left. It then takes, in turns, the sites that its
//! matrix explains and the matrix that those sites give. A site, a column and the whole group are
//! each kept only if they shorten the description of the sites' letters (Rissanen 1978), so there
//! is no threshold to set.

use std::ops::Range;

/// How many letters on each side of a word a motif can reach.
pub const FLANK: usize = 10;
/// The fewest sites of a motif.
const FEWEST: usize = 5;
/// The search ends after so many seeds in a row have come to nothing.
const FAILURES: usize = 12;
const ROUNDS: usize = 12;
/// The probability that a seed gives to each of its own letters.
const SEED_TRUST: f64 = 0.7;
/// Two motifs are one if, at some shift and on some strand, they are this alike.
const SAME: f64 = 0.7;

/// A word that speaks for the class.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// Where it starts in the text.
    pub start: usize,
    pub weight: f64,
}

/// Sequences end to end, and the sites in them.
pub struct Sites {
    /// Each letter's place in the alphabet, or the alphabet's size for any other. [`Sites::margin`]
    /// such codes stand before, between and after the sequences.
    pub text: Vec<u8>,
    /// From the heaviest down.
    pub sites: Vec<Site>,
    /// The length of a word.
    pub length: usize,
    pub both_strands: bool,
    /// The frequency of each letter.
    pub background: Vec<f64>,
}

/// Aligned sites.
#[derive(Clone, Debug)]
pub struct Group {
    /// For each column, the probability of each letter.
    pub columns: Vec<Vec<f64>>,
    pub sites: usize,
    /// The sum of their weights.
    pub weight: f64,
}

/// Where a site lies under a matrix that is a word and both flanks wide.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Placed {
    /// The first letter under the matrix, on the text as it stands.
    first: usize,
    reversed: bool,
}

/// The columns of a matrix that tell something, each with the log-odds of each code.
type Odds = Vec<(usize, Vec<f32>)>;

/// Sites under a matrix.
struct Fit {
    members: Vec<(Site, Placed)>,
    /// The columns from the first that tells something to the last.
    span: Range<usize>,
    /// The nats that it saves.
    saving: f64,
}

impl Sites {
    /// How far from its word a site's letters may be read.
    pub fn margin(length: usize) -> usize {
        FLANK + Self::slack(length)
    }

    /// How far a site may slide under a matrix, to either side.
    fn slack(length: usize) -> usize {
        length / 2 + 2
    }

    /// The groups, from the heaviest down.
    pub fn groups<E>(&self, mut check: impl FnMut() -> Result<(), E>) -> Result<Vec<Group>, E> {
        let (mut left, mut seeds) = (self.sites.clone(), self.sites.clone());
        let (mut groups, mut failures) = (Vec::<Group>::new(), 0);
        while let Some(&seed) = seeds.first().filter(|_| failures < FAILURES) {
            check()?;
            let fit = self.grow(seed, &left);
            let mut covered = vec![false; self.text.len()];
            for (site, placed) in &fit.members {
                covered[site.start..][..self.length].fill(true);
                fit.span.clone().for_each(|column| covered[self.place(*placed, column)] = true);
            }
            let is_free = |site: &Site| !covered[site.start + self.length / 2];
            seeds.remove(0);
            seeds.retain(is_free);
            failures += 1;
            if fit.saving <= 0.0 || fit.members.len() < FEWEST {
                continue;
            }
            left.retain(is_free);
            let (sites, weight) =
                (fit.members.len(), fit.members.iter().map(|(site, _)| site.weight).sum());
            let share = |own: f64| if weight > 0.0 { own * sites as f64 / weight } else { 1.0 };
            let counts = self.count(&fit.members, share);
            let columns = counts[fit.span].iter().map(|counts| self.estimate(counts)).collect();
            groups.push(Group { columns, sites, weight });
            failures = 0;
        }
        groups.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let mut distinct = Vec::<Group>::new();
        for group in groups {
            if distinct.iter().all(|other| self.likeness(other, &group) < SAME) {
                distinct.push(group);
            }
        }
        Ok(distinct)
    }

    fn grow(&self, seed: Site, sites: &[Site]) -> Fit {
        let trusted = |(offset, &code): (usize, &u8)| {
            let mut column: Vec<f64> =
                self.background.iter().map(|p| p * (1.0 - SEED_TRUST)).collect();
            column[usize::from(code)] += SEED_TRUST;
            (FLANK + offset, self.log_odds(&column))
        };
        let mut odds: Odds =
            self.text[seed.start..][..self.length].iter().enumerate().map(trusted).collect();
        let ways = (2 * Self::slack(self.length) + 1) * (1 + usize::from(self.both_strands));
        let (placing, all) = ((ways as f64).ln(), sites.len() as f64 + 1.0);
        let mut fit = Fit { members: Vec::new(), span: 0..0, saving: 0.0 };
        for round in 0..ROUNDS {
            let mut scored = self.place_all(sites, &odds);
            let share = fit.members.len().max(2 * FEWEST) as f64;
            let bar = placing + (all / share - 1.0).max(1.0).ln();
            if round == 0 {
                // A short word cannot clear the bar alone, so all its copies are let in, or else
                // its closest sites.
                scored.sort_by(|a, b| b.0.total_cmp(&a.0));
                let copies = scored.first().map_or(bar, |best| f64::from(best.0) - 1e-3);
                let clear = scored.partition_point(|one| f64::from(one.0) > bar.min(copies));
                scored.truncate(clear.max(2 * FEWEST));
            } else {
                scored.retain(|one| f64::from(one.0) > bar);
            }
            // Two words of one occurrence count once.
            scored.sort_by_key(|one| one.2.first);
            scored.dedup_by_key(|one| one.2.first);
            let members: Vec<_> =
                scored.into_iter().map(|(_, site, placed)| (site, placed)).collect();
            if members.iter().map(|one| one.1).eq(fit.members.iter().map(|one| one.1)) {
                break;
            }

            let counts = self.count(&members, |_| 1.0);
            let savings: Vec<f64> = counts.iter().map(|counts| self.saving(counts)).collect();
            let span = best_span(&savings);
            let telling = span.clone().filter(|&column| savings[column] > 0.0);
            odds = telling
                .clone()
                .map(|at| (at, self.log_odds(&self.estimate(&counts[at]))))
                .collect();
            let taken = members.len() as f64;
            let naming = -taken * (taken / all).ln() - (all - taken) * (1.0 - taken / all).ln();
            let saving = telling.map(|at| savings[at]).sum::<f64>() - taken * placing - naming;
            fit = Fit { members, span, saving };
        }
        fit
    }

    /// Each site with its best score, and the place that gives it.
    fn place_all(&self, sites: &[Site], odds: &Odds) -> Vec<(f32, Site, Placed)> {
        let (slack, last) = (Self::slack(self.length), self.length + 2 * FLANK - 1);
        // A row for every byte spares the inner loop its bounds check.
        let table = |reversed: bool| -> Vec<(usize, [f32; 256])> {
            let row = |(column, odds): &(usize, Vec<f32>)| {
                let mut row = [0.0; 256];
                row[..odds.len()].copy_from_slice(odds);
                if reversed {
                    row[..odds.len()].reverse();
                }
                (if reversed { last - column } else { *column }, row)
            };
            odds.iter().map(row).collect()
        };
        let tables: Vec<_> =
            [false, true].into_iter().take(1 + usize::from(self.both_strands)).map(table).collect();
        let mut scores = vec![0.0; 2 * slack + 1];
        let best = |&site: &Site| {
            let first = site.start - FLANK - slack;
            let mut best = (f32::NEG_INFINITY, site, Placed { first, reversed: false });
            for (strand, table) in tables.iter().enumerate() {
                scores.fill(0.0);
                for (column, row) in table {
                    let codes = &self.text[first + column..];
                    scores
                        .iter_mut()
                        .zip(codes)
                        .for_each(|(sum, &code)| *sum += row[usize::from(code)]);
                }
                for (shift, &score) in scores.iter().enumerate() {
                    if score > best.0 {
                        best =
                            (score, site, Placed { first: first + shift, reversed: strand == 1 });
                    }
                }
            }
            best
        };
        sites.iter().map(best).collect()
    }

    /// Where in the text a column of the matrix lies.
    fn place(&self, placed: Placed, column: usize) -> usize {
        placed.first + if placed.reversed { self.length + 2 * FLANK - 1 - column } else { column }
    }

    /// The letters in each column, where `share` tells from its weight how much a site counts.
    fn count(&self, members: &[(Site, Placed)], share: impl Fn(f64) -> f64) -> Vec<Vec<f64>> {
        let letters = self.background.len();
        let mut counts = vec![vec![0.0; letters]; self.length + 2 * FLANK];
        for &(site, placed) in members {
            for (column, counts) in counts.iter_mut().enumerate() {
                let code = usize::from(self.text[self.place(placed, column)]);
                if code < letters {
                    counts[if placed.reversed { letters - 1 - code } else { code }] +=
                        share(site.weight);
                }
            }
        }
        counts
    }

    /// Probabilities from counts, with one more site that is spread like the background.
    fn estimate(&self, counts: &[f64]) -> Vec<f64> {
        let total = counts.iter().sum::<f64>() + 1.0;
        counts.iter().zip(&self.background).map(|(count, p)| (count + p) / total).collect()
    }

    fn log_odds(&self, column: &[f64]) -> Vec<f32> {
        column.iter().zip(&self.background).map(|(own, p)| (own / p).ln() as f32).collect()
    }

    /// The nats by which a column's letters are cheaper than under the background, when each is
    /// coded by the [`estimate`](Self::estimate) from those before it.
    fn saving(&self, counts: &[f64]) -> f64 {
        let rising = |from: f64, count: f64| {
            (0..count as usize).map(|i| (from + i as f64).ln()).sum::<f64>()
        };
        let letters = counts.iter().zip(&self.background);
        letters.map(|(&n, &p)| rising(p, n) - n * p.ln()).sum::<f64>()
            - rising(1.0, counts.iter().sum())
    }

    /// The highest cosine, over shifts and strands, between the departures from the background of
    /// the weaker motif and of the part of the other that lies under it.
    fn likeness(&self, a: &Group, b: &Group) -> f64 {
        let letters = self.background.len();
        let departures = |group: &Group| -> Vec<f64> {
            let all = group.columns.iter().flatten().zip(self.background.iter().cycle());
            all.map(|(own, p)| own - p).collect()
        };
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let (a, b) = (departures(a), departures(b));
        let (mut weak, strong) = if dot(&a, &a) < dot(&b, &b) { (a, b) } else { (b, a) };
        let padded = [vec![0.0; weak.len()], strong, vec![0.0; weak.len()]].concat();
        let mut best: f64 = 0.0;
        for _ in 0..=usize::from(self.both_strands) {
            for under in padded.windows(weak.len()).step_by(letters) {
                best = best.max(dot(&weak, under) / (dot(&weak, &weak) * dot(under, under)).sqrt());
            }
            weak.reverse();
        }
        best
    }
}

/// The run of values with the highest sum.
fn best_span(values: &[f64]) -> Range<usize> {
    let (mut best, mut start, mut sum) = ((0.0, 0..0), 0, 0.0);
    for (at, value) in values.iter().enumerate() {
        if sum <= 0.0 {
            (start, sum) = (at, 0.0);
        }
        sum += value;
        if sum > best.0 {
            best = (sum, start..at + 1);
        }
    }
    best.1
}
