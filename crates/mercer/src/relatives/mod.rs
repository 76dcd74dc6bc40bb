//! Records that give each other away: copies, and sequences that overlap.

mod identity;
mod overlaps;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use mercer_data::messages::short;
use mercer_data::{Content, Dataset, Vectors};
use mercer_seq::Sequences;
use rayon::prelude::*;

use self::identity::{link_similar, root};
use self::overlaps::Coder;
use crate::encode::Fold;
use crate::{Monitor, Result};

/// Equal rows are no copies where independent columns would give most rows more often than this.
const BY_CHANCE: f64 = 5.5;
/// A text that more than one record in so many has is a stock phrase, which makes them no copies.
const COMMONEST: usize = 20;

pub(crate) struct Relatives {
    /// For each record, the first of its copies.
    firsts: Vec<usize>,
    /// Pairs of such first records.
    overlaps: Vec<(usize, usize)>,
    /// The identity from which proteins count as copies, if that has joined any.
    pub identity: Option<f64>,
}

impl Relatives {
    /// `None` if no record has a relative.
    pub fn find(data: &Dataset) -> Option<Self> {
        let letters = data.sequences().and_then(Coder::of);
        let (hashes, mut seen) = (hashes(data, letters.as_ref()), HashMap::new());
        let first = |(record, hash)| *seen.entry(hash).or_insert(record);
        let firsts = Vec::from_iter(hashes.into_iter().enumerate().map(first));

        let pairs = letters.iter().zip(data.sequences()).flat_map(|(own, all)| own.overlaps(all));
        let mut overlaps = Vec::from_iter(pairs.map(|(a, b)| (firsts[a], firsts[b])));
        overlaps.retain(|(a, b)| a != b);
        let has_copies = seen.len() < data.len()
            && !matches!(data.content(), Content::Vectors(rows) if recur_by_chance(rows, seen.len()));
        (has_copies || !overlaps.is_empty()).then_some(Self { firsts, overlaps, identity: None })
    }

    /// Those that `find` finds in the records or, if they have several fields, in any text or sequence.
    pub fn in_any_field(
        data: &Dataset,
        find: impl Fn(&Dataset) -> Result<Option<Self>>,
    ) -> Result<Option<Self>> {
        if data.fields().is_empty() {
            return find(data);
        }
        let alone =
            || Self { firsts: (0..data.len()).collect(), overlaps: Vec::new(), identity: None };
        let mut all = Self::find(data).unwrap_or_else(alone);
        for (place, field) in data.fields().iter().enumerate() {
            let records = telling(&field.content);
            if records.is_empty() {
                continue;
            }
            let Some(own) = find(&data.with_fields(&[place]).select(&records)?)? else { continue };
            let pairs = own.firsts.into_iter().enumerate().chain(own.overlaps);
            let pairs = pairs.map(|(a, b)| (all.firsts[records[a]], all.firsts[records[b]]));
            all.overlaps.extend(pairs.filter(|(a, b)| a != b));
            all.identity = all.identity.or(own.identity);
        }
        Ok((!all.are_within(&Vec::from_iter(0..data.len()))).then_some(all))
    }

    /// [`find`](Self::find) for proteins, where those of this `identity` count as copies. If that makes most of
    /// them one group, as it does the variants of one protein, no folds could be made of the groups.
    pub fn among_proteins(
        (data, all): (&Dataset, &Sequences),
        identity: f64,
        monitor: &dyn Monitor,
    ) -> Result<Option<Self>> {
        let (exact, alone) = (Self::find(data), Vec::from_iter(0..data.len()));
        let mut parents = exact.as_ref().map_or(&alone, |exact| &exact.firsts).clone();
        let before = parents.clone();
        link_similar(all, identity, &mut parents, monitor)?;
        let firsts = Vec::from_iter(alone.iter().map(|&record| root(&mut parents, record)));
        let mut sizes = vec![0; data.len()];
        firsts.iter().for_each(|&first| sizes[first] += 1);
        if firsts == before {
            return Ok(exact);
        }
        if sizes.iter().any(|size| 2 * size > data.len()) {
            monitor.warn(&format!(
                "over half of the records are joined by {}% identity, too many for one fold, so the \
                 held-out scores hold only for further variants of the same protein",
                short(100.0 * identity, 4)
            ))?;
            return Ok(exact);
        }
        let overlaps = exact.iter().flat_map(|exact| &exact.overlaps);
        let overlaps = overlaps.map(|&(a, b)| (firsts[a], firsts[b])).collect();
        Ok(Some(Self { firsts, overlaps, identity: Some(identity) }))
    }

    /// Joins each record's group to those of its copies, and then to those of the sequences that it
    /// overlaps, unless a joined group would have more than `most` records: one limit for each of
    /// the two steps. A joined group has the least of its numbers.
    pub fn join(&self, groups: &[usize], most: [usize; 2]) -> Vec<usize> {
        let (mut parents, mut sizes) = (Vec::from_iter(0..groups.len()), vec![0; groups.len()]);
        groups.iter().for_each(|&group| sizes[group] += 1);
        let copies = self.firsts.iter().copied().enumerate().map(|pair| (pair, most[0]));
        for ((a, b), most) in copies.chain(self.overlaps.iter().map(|&pair| (pair, most[1]))) {
            let [a, b] = [a, b].map(|record| root(&mut parents, groups[record]));
            if a != b && sizes[a] + sizes[b] <= most {
                (parents[a.max(b)], sizes[a.min(b)]) = (a.min(b), sizes[a] + sizes[b]);
            }
        }
        groups.iter().map(|&group| root(&mut parents, group)).collect()
    }

    /// Whether all relatives are in one group with each other.
    pub fn are_within(&self, groups: &[usize]) -> bool {
        let copies = self.firsts.iter().copied().enumerate();
        copies.chain(self.overlaps.iter().copied()).all(|(a, b)| groups[a] == groups[b])
    }

    /// For each record, whether it is one of these or a relative of one.
    pub fn of(&self, records: &[usize]) -> Vec<bool> {
        let mut given = vec![false; self.firsts.len()];
        records.iter().for_each(|&record| given[self.firsts[record]] = true);
        let mut near = given.clone();
        for &(a, b) in &self.overlaps {
            near[a] |= given[b];
            near[b] |= given[a];
        }
        self.firsts.iter().map(|&first| near[first]).collect()
    }
}

/// The records that have a telling value in a text or a sequence: one that is there, and that few share.
fn telling(content: &Content) -> Vec<usize> {
    let cells: Vec<&[u8]> = match content {
        Content::Sequences(all) => all.iter().collect(),
        Content::Documents(all) => all.iter().map(str::as_bytes).collect(),
        _ => Vec::new(),
    };
    let (mut counts, most) = (HashMap::<_, usize>::new(), (cells.len() / COMMONEST).max(4));
    cells.iter().for_each(|cell| *counts.entry(cell).or_default() += 1);
    (0..cells.len()).filter(|&at| !cells[at].is_empty() && counts[&cells[at]] <= most).collect()
}

/// Places among the fold's rows: one for each different record that has a weight. They are shuffled
/// by their content, so that what is drawn from them does not depend on the order of a file.
pub(crate) fn distinct(fold: &Fold<'_>) -> Result<Arc<[usize]>> {
    let Fold { data, rows, shared, own, .. } = fold;
    own.get("distinct", || {
        let all = || Ok(Arc::new(hashes(data, data.sequences().and_then(Coder::of).as_ref())));
        let (hashes, mut places) = (shared.get("hashes", all)?, Vec::from_iter(0..rows.len()));
        places.retain(|&place| data.weights().is_none_or(|weights| weights[rows[place]] > 0.0));
        places.sort_by_key(|&place| hashes[rows[place]]);
        places.dedup_by_key(|place| hashes[rows[*place]]);
        Ok(places.into())
    })
}

fn hashes(data: &Dataset, letters: Option<&Coder>) -> Vec<u64> {
    (0..data.len())
        .into_par_iter()
        .map(|record| hash(data, data.content(), record, letters))
        .collect()
}

/// What a record shares only with its copies. Letter case, spacing and the strand do not count.
fn hash(data: &Dataset, content: &Content, record: usize, letters: Option<&Coder>) -> u64 {
    let bytes = match content {
        Content::Fields(all) => all
            .iter()
            .flat_map(|own| hash(data, &own.content, record, None).to_le_bytes())
            .collect(),
        Content::Sequences(all) => letters
            .map_or_else(|| all[record].to_ascii_uppercase(), |own| own.least_strand(&all[record])),
        Content::Documents(all) => {
            Vec::from_iter(all[record].split_whitespace()).join(" ").to_lowercase().into()
        }
        Content::Nodes => data.origins().ids[record].into(),
        Content::Vectors(all) => {
            Vec::from_iter(cells(all, record).flat_map(|cell| cell.map(u64::to_le_bytes))).concat()
        }
        Content::KernelValues { width, entries } => {
            entries[record * width..][..*width].iter().flat_map(|k| k.to_le_bytes()).collect()
        }
    };
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    hasher.finish()
}

/// The feature and the bits of each value that is not zero.
fn cells(rows: &Vectors, row: usize) -> impl Iterator<Item = [u64; 2]> {
    let given = rows.row(row).filter(|&(_, value)| value != 0.0);
    given.map(|(feature, value)| [feature, value.to_bits()])
}

/// Whether the columns take so few values that the rows must recur, as in a table of a few
/// categories. New rows will then equal those of training too.
fn recur_by_chance(rows: &Vectors, distinct: usize) -> bool {
    if 2 * distinct > rows.len() {
        return false;
    }
    let (mut values, mut given) = (HashMap::<_, f64>::new(), HashMap::<_, f64>::new());
    for cell in (0..rows.len()).flat_map(|row| cells(rows, row)) {
        *values.entry(cell).or_default() += 1.0;
        *given.entry(cell[0]).or_default() += 1.0;
    }
    let total = rows.len() as f64;
    // A column that is never zero gets any share of zeros, as each row takes that out again.
    let zeros = |feature: &u64| (total - given[feature]).max(1.0);
    let all_zero: f64 = given.keys().map(|feature| (zeros(feature) / total).ln()).sum();
    let is_expected = |&row: &usize| {
        let own = cells(rows, row).map(|cell| (values[&cell] / zeros(&cell[0])).ln());
        total * (all_zero + own.sum::<f64>()).exp() > BY_CHANCE
    };
    2 * (0..rows.len()).filter(is_expected).count() > rows.len()
}
