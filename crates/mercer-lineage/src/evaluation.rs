//! Calls against the true lineages, rank by rank.

use std::collections::HashMap;

use mercer_data::lineage::ranks;

use crate::{Call, Taxonomy};

/// What became of the records that have a name at one rank.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RankCounts {
    /// The name of the rank.
    pub rank: String,
    /// The records whose taxon the model knows.
    pub known: usize,
    /// Those of them that were given it.
    pub right: usize,
    /// Those of them that were given another.
    pub wrong: usize,
    /// The records whose taxon the model lacks.
    pub novel: usize,
    /// Those of them that were given a name all the same.
    pub named: usize,
    /// For each record's likeliest taxon, however unsure, whether it is right and its confidence.
    pub claims: Vec<(bool, f64)>,
}

impl RankCounts {
    /// The shares of the known records that are right, wrong and unassigned, and that of the novel
    /// ones that are named.
    pub fn shares(&self) -> [Option<f64>; 4] {
        let share = |part: usize, whole: usize| (whole > 0).then(|| part as f64 / whole as f64);
        let &Self { known, right, wrong, novel, named, .. } = self;
        [
            share(right, known),
            share(wrong, known),
            share(known - right - wrong, known),
            share(named, novel),
        ]
    }
}

/// What one record was called.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// Its lineage down to the last rank that reaches the confidence, if any does.
    pub label: Option<String>,
    /// The confidence of that.
    pub confidence: f64,
    /// The highest rank at which it has a wrong name, if there is one.
    pub mistake: Option<usize>,
}

/// How well lineages were assigned. Taxa go by their names, whatever marks they have.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// The confidence that a rank had to reach.
    pub confidence: f64,
    /// From the highest down.
    pub ranks: Vec<RankCounts>,
    /// In the order in which the records were added.
    pub outcomes: Vec<Outcome>,
}

impl Evaluation {
    /// No records yet.
    pub fn new(confidence: f64) -> Self {
        Self { confidence, ranks: Vec::new(), outcomes: Vec::new() }
    }

    /// Adds records, each with its true lineage and the call of a model that has this taxonomy.
    pub fn add<'a>(
        &mut self,
        taxonomy: &Taxonomy,
        records: impl Iterator<Item = (&'a str, &'a Call)>,
    ) {
        let further = taxonomy.ranks().iter().skip(self.ranks.len());
        self.ranks
            .extend(further.map(|rank| RankCounts { rank: rank.clone(), ..RankCounts::default() }));
        let (taxa, marks) = (taxonomy.taxa(), taxonomy.marks());
        let keys = taxa
            .iter()
            .map(|own| (own.parent, own.rank, ranks(&own.lineage).last().unwrap_or_default().1));
        let places: HashMap<_, usize> = keys.zip(0..).collect();
        let fill = taxonomy.gap_filler();
        for (lineage, call) in records {
            let lineage = &*fill(lineage);
            let (mut parent, mut is_known, mut mistake) = (None, true, None);
            for (rank, name) in marks.place(lineage).filter(|(_, name)| !name.is_empty()) {
                let Some(counts) = self.ranks.get_mut(rank) else { break };
                let truth = places.get(&(parent, rank, name)).copied().filter(|_| is_known);
                (parent, is_known) = (truth, truth.is_some());
                let claim = call.taxa.iter().find(|own| taxa[own.0].rank == rank);
                let claim = claim.map(|&(taxon, confidence)| (Some(taxon) == truth, confidence));
                counts.claims.extend(claim);
                let given = claim.filter(|own| own.1 >= self.confidence).map(|own| own.0);
                *if is_known { &mut counts.known } else { &mut counts.novel } += 1;
                match given {
                    Some(true) => counts.right += 1,
                    Some(false) if is_known => counts.wrong += 1,
                    Some(false) => counts.named += 1,
                    None => {}
                }
                mistake = mistake.or((given == Some(false)).then_some(rank));
            }
            let (taxon, confidence) = call.at(self.confidence);
            let label = taxonomy.lineage(taxon).map(str::to_owned);
            self.outcomes.push(Outcome { label, confidence, mistake });
        }
    }
}
