//! The references that are held out to fit the confidences, and the reads that are made of them.

use std::collections::BTreeSet;
use std::ops::Range;

use mercer_gram::random::{Random, draw, some_of};
use mercer_seq::{GAPS, Sequences};

use crate::Taxonomy;

const FOLDS: usize = 5;
/// So many reads of each length are enough. A large reference gives them in fewer folds.
const READS: usize = 4000;
/// The least share of reads that are novel at the rank where most lineages end.
const NOVEL_SHARE: f64 = 0.1;
/// For so many reads there is one that is related to no reference, and a fold has at least two.
const READS_FOR_A_DECOY: usize = 20;

pub(crate) struct Fold {
    /// The references that its SVMs do not see, in rising order.
    pub held_out: Vec<usize>,
    /// Those among them that serve as reads.
    sources: Vec<usize>,
}

/// Where a held-out read comes from.
pub(crate) struct Origin {
    pub fold: usize,
    /// The place of its length among those that were asked for.
    pub length: usize,
    /// The taxon at which its lineage ends, unless it is a decoy.
    pub taxon: Option<usize>,
}

/// Each taxon's members are dealt to the folds in turn, so a taxon of one member is novel in its
/// fold. If those are few, each fold also holds out some other taxa whole.
pub(crate) fn split(taxonomy: &Taxonomy, seed: u64) -> Vec<Fold> {
    let (ends, total) = (taxonomy.ends(), taxonomy.ends().len());
    let mut order = Vec::from_iter(0..total);
    order.sort_by_key(|&reference| (ends[reference], draw(seed, reference)));
    let rank = taxonomy.usual_rank();
    let lowest = (0..taxonomy.taxa().len()).filter(|&own| taxonomy.taxa()[own].rank == rank);
    let mut lowest = Vec::from_iter(lowest.map(|own| taxonomy.members(own)));
    let wanted = (NOVEL_SHARE * lowest.iter().map(Range::len).sum::<usize>() as f64) as usize;
    let wanted = wanted.saturating_sub(lowest.extract_if(.., |own| own.len() == 1).count());
    Random::new(seed, b"novel").shuffle(&mut lowest);

    let count = (FOLDS * READS).div_ceil(total).min(FOLDS);
    let fold = |number: usize| {
        let dealt = Vec::from_iter(order.iter().copied().skip(number).step_by(FOLDS));
        let sources = some_of(dealt.len(), READS / count).into_iter().map(|at| dealt[at]).collect();
        let mut room = wanted;
        let fits =
            |own: &mut Range<usize>| room.checked_sub(own.len()).map(|left| room = left).is_some();
        let held_out = BTreeSet::from_iter(lowest.extract_if(.., fits).flatten().chain(dealt));
        Fold { held_out: held_out.into_iter().collect(), sources }
    };
    (0..count).map(fold).collect()
}

/// The folds' references whole, and then a random piece of each for every further length. A decoy
/// is such a read with its letters shuffled.
pub(crate) fn reads(
    folds: &[Fold],
    (taxonomy, references): (&Taxonomy, &Sequences),
    lengths: &[usize],
    seed: u64,
) -> (Sequences, Vec<Origin>) {
    let (mut reads, mut origins) = (Sequences::new(), Vec::new());
    let mut random = Random::new(seed, b"reads");
    for (fold, Fold { sources, .. }) in folds.iter().enumerate() {
        let decoys = &sources[..sources.len().min(2.max(sources.len() / READS_FOR_A_DECOY))];
        let real = sources.iter().map(|&source| (source, Some(taxonomy.ends()[source])));
        for (source, taxon) in real.chain(decoys.iter().map(|&source| (source, None))) {
            let mut whole = references[source].to_vec();
            if taxon.is_none() {
                random.shuffle(&mut whole);
            }
            reads.push(&whole);
            whole.retain(|letter| !GAPS.contains(letter));
            for &length in &lengths[1..] {
                let length = length.min(whole.len());
                reads.push(&whole[random.below(whole.len() - length + 1)..][..length]);
            }
            origins.extend((0..lengths.len()).map(|length| Origin { fold, length, taxon }));
        }
    }
    (reads, origins)
}
