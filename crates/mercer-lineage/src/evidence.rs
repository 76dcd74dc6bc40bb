//! From a read's similarity to each reference, to its likeliest lineage and what speaks for it.

use std::collections::BTreeMap;

use mercer_gram::{Expansion, Output};

use crate::Taxonomy;

/// A reference that is this much less alike than the nearest has no say.
const REACH: f32 = 0.2;
/// The most lineages that the SVMs choose among.
const CANDIDATES: usize = 16;
/// What a unit of similarity is worth in that choice, in units of the mean decision value.
const NEARNESS: f64 = 3.0;
/// It is added to each distance before the logarithm. One changed base in 250 makes about as much.
const LEAST_DISTANCE: f64 = 0.04;

/// What speaks for a taxon, in the order that [`Weights`](crate::Weights) states.
pub(crate) type Evidence = [f64; TERMS];
pub(crate) const TERMS: usize = 8;

/// A taxonomy with an SVM and a size for each taxon.
pub(crate) struct Judge<'a> {
    taxonomy: &'a Taxonomy,
    machines: Vec<Output<'a>>,
    sizes: Vec<usize>,
}

/// The near references whose lineage ends at one taxon.
#[derive(Clone, Copy)]
struct Candidate {
    taxon: usize,
    nearest: f32,
    weight: f32,
}

impl<'a> Judge<'a> {
    /// The references that are `held_out`, in rising order, do not count toward a taxon's size.
    pub fn new(taxonomy: &'a Taxonomy, expansion: &'a Expansion, held_out: &[usize]) -> Self {
        let seen_before = |end: usize| end - held_out.partition_point(|&own| own < end);
        let members = (0..taxonomy.taxa().len()).map(|taxon| taxonomy.members(taxon));
        let sizes = members.map(|own| seen_before(own.end) - seen_before(own.start)).collect();
        Self { taxonomy, machines: expansion.outputs().collect(), sizes }
    }

    /// The taxa of the likeliest lineage, from the top down. None if no reference is at all alike.
    pub fn judge(&self, row: &[f32]) -> Vec<(usize, Evidence)> {
        let (tree, candidates) = (self.taxonomy, self.candidates(row));
        let nearest = &candidates[..candidates.len().min(CANDIDATES)];
        let scores = self.scores(nearest, row);
        let Some(end) = self.choose(nearest, &scores) else { return Vec::new() };

        let closeness = |alike: f32| -(f64::from(1.0 - alike).max(0.0) + LEAST_DISTANCE).ln();
        let total: f32 = candidates.iter().map(|own| own.weight).sum();
        let (path, mut outsider) = (Vec::from_iter(tree.upwards(end)), 0.0);
        let weigh = |taxon: usize| {
            let (rank, members) = (tree.taxa()[taxon].rank, tree.members(taxon));
            let rivals =
                scores.iter().filter(|&(&own, _)| own != taxon && tree.taxa()[own].rank == rank);
            let margin = scores[&taxon] - rivals.clone().map(|own| *own.1).fold(-1.0, f64::max);
            let inside = candidates.iter().filter(|own| {
                own.taxon >= taxon && members.contains(&tree.members(own.taxon).start)
            });
            let near = closeness(inside.clone().map(|own| own.nearest).fold(0.0, f32::max));
            let siblings = tree.siblings(taxon).map(|own| largest(&row[own]));
            outsider = siblings.into_iter().fold(outsider, f32::max);
            let evidence = [
                1.0,
                scores[&taxon],
                margin,
                near,
                near - closeness(outsider),
                f64::from(inside.map(|own| own.weight).sum::<f32>() / total),
                (self.sizes[taxon] as f64).ln(),
                (rivals.count() as f64).ln_1p(),
            ];
            (taxon, evidence)
        };
        path.into_iter().rev().map(weigh).collect()
    }

    /// The decision value of each taxon in the candidates' lineages.
    fn scores(&self, candidates: &[Candidate], row: &[f32]) -> BTreeMap<usize, f64> {
        let mut scores = BTreeMap::new();
        for taxon in candidates.iter().flat_map(|own| self.taxonomy.upwards(own.taxon)) {
            let Output { indices, coefficients, bias, .. } = self.machines[taxon];
            let terms =
                indices.iter().zip(coefficients).map(|(&at, beta)| beta * f64::from(row[at]));
            scores.entry(taxon).or_insert_with(|| terms.sum::<f64>() + bias);
        }
        scores
    }

    /// The nearest first. A reference's weight falls from 1 to 0 over the reach.
    fn candidates(&self, row: &[f32]) -> Vec<Candidate> {
        let (best, mut all) = (largest(row), Vec::<Candidate>::new());
        let floor = (best - REACH).max(0.0);
        for (&alike, &taxon) in row.iter().zip(self.taxonomy.ends()).filter(|own| *own.0 > floor) {
            let weight = ((alike - floor) / (best - floor)).powi(5);
            match all.last_mut().filter(|last| last.taxon == taxon) {
                Some(own) => {
                    (own.nearest, own.weight) = (own.nearest.max(alike), own.weight + weight)
                }
                None => all.push(Candidate { taxon, nearest: alike, weight }),
            }
        }
        all.sort_by(|a, b| b.nearest.total_cmp(&a.nearest).then(b.weight.total_cmp(&a.weight)));
        all
    }

    /// The best candidate. If its lineage stops early, the best of those that go on from there.
    fn choose(&self, candidates: &[Candidate], scores: &BTreeMap<usize, f64>) -> Option<usize> {
        let tree = self.taxonomy;
        let merit = |own: &Candidate| {
            let path = tree.upwards(own.taxon);
            let mean = path.clone().map(|taxon| scores[&taxon]).sum::<f64>() / path.count() as f64;
            (own.taxon, mean + NEARNESS * f64::from(own.nearest))
        };
        let mut merits = Vec::from_iter(candidates.iter().map(merit));
        merits.sort_by(|a, b| b.1.total_cmp(&a.1));
        let taxa = merits.into_iter().map(|(taxon, _)| taxon);
        taxa.reduce(|best, next| if tree.is_within(next, best) { next } else { best })
    }
}

/// The largest value, or 0. Separate lanes let the compiler use SIMD.
fn largest(values: &[f32]) -> f32 {
    let larger = |a: f32, b: f32| if b > a { b } else { a };
    let ((chunks, rest), mut lanes) = (values.as_chunks::<16>(), [0.0; 16]);
    for chunk in chunks {
        lanes.iter_mut().zip(chunk).for_each(|(lane, &value)| *lane = larger(*lane, value));
    }
    lanes.iter().chain(rest).copied().fold(0.0, larger)
}
