//! Training: the tree, its SVMs and the confidences.

use mercer_data::messages::counted;
use mercer_gram::{Error, Event, Expansion, Monitor, ProgressOnly, Result, check_length};
use mercer_gram::{Warning, WarningKind};
use mercer_seq::Sequences;
use mercer_solver::{Formulation, Solver};
use rayon::prelude::*;

use crate::assigner::SHORTEST_READ;
use crate::confidence::{self, Calibration};
use crate::evidence::Judge;
use crate::folds::{self, Fold};
use crate::machines::{Machine, Training};
use crate::similarity::{References, length};
use crate::{Lineages, Similarity, Taxonomy};

/// The settings of training.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Learner<'a> {
    similarity: Similarity<'a>,
    formulation: Formulation,
    solver: Solver,
    seed: u64,
}

/// What training gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The tree and the confidences.
    pub lineages: Lineages,
    /// The place of each of the tree's references among the training records.
    pub references: Vec<usize>,
    /// Each taxon's decision function, over all the references.
    pub expansion: Expansion,
    /// The slack of each of its terms.
    pub slacks: Vec<f64>,
    /// The sum of the dual objectives.
    pub objective: f64,
    /// Whether each SVM reached the tolerance.
    pub converged: bool,
}

impl<'a> Learner<'a> {
    /// The default C. It is large, as most taxa are a few references against all the rest.
    pub const C: f64 = 10.0;

    /// The defaults.
    pub fn new(similarity: Similarity<'a>) -> Self {
        Self { similarity, formulation: Formulation::svc(Self::C), solver: Solver::new(), seed: 0 }
    }

    /// Sets what each taxon's SVM solves.
    pub fn formulation(self, formulation: Formulation) -> Self {
        Self { formulation, ..self }
    }

    /// Sets the engine and the tolerance.
    pub fn solver(self, solver: Solver) -> Self {
        Self { solver, ..self }
    }

    /// Sets the seed of the folds, and of the reads that are cut from them.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Trains on sequences and their lineages, which have `;` between their ranks.
    pub fn fit(
        &self,
        sequences: &Sequences,
        lineages: &[&str],
        monitor: &dyn Monitor,
    ) -> Result<Fit> {
        check_length("the list of lineages", lineages.len(), sequences.len())?;
        let (taxonomy, records) = Taxonomy::learn(lineages)?;
        let size = |rank| taxonomy.taxa().iter().filter(|taxon| taxon.rank == rank).count();
        let sizes =
            taxonomy.ranks().iter().zip(0..).map(|(name, at)| format!("{name} {}", size(at)));
        let (total, sizes) =
            (counted(records.len(), "reference"), Vec::from_iter(sizes).join(", "));
        monitor.note(&format!("{total}; taxa of each rank: {sizes}"))?;
        if (0..taxonomy.ranks().len()).all(|rank| size(rank) < 2) {
            let only = &taxonomy.taxa()[taxonomy.taxa().len() - 1].lineage;
            return Err(Error::Shape(format!(
                "there is only one lineage, `{only}`, but training needs at least two"
            )));
        }

        let (references, folds) =
            (&sequences.select(&records)?, &folds::split(&taxonomy, self.seed));
        let &Self { similarity, formulation, solver, .. } = self;
        let training =
            Training { taxonomy: &taxonomy, references, folds, similarity, formulation, solver };
        let machines = training.run(monitor)?;
        let calibration = self.calibrate((&taxonomy, references), folds, &machines, monitor)?;
        let whole = machines.iter().map(|own| &own[0]);
        let converged = !whole.clone().any(|own| own.has_stalled);
        if !converged {
            let message = "the solver stopped before it reached the tolerance for some taxa";
            monitor.report(Event::Warning(&Warning::new(WarningKind::NotConverged, message)))?;
        }
        Ok(Fit {
            expansion: expansion(records.len(), whole.clone())?,
            slacks: whole.clone().flat_map(|own| &own.terms).map(|term| term.2).collect(),
            objective: whole.map(|own| own.objective).sum(),
            lineages: Lineages { taxonomy, calibration, primers: None },
            references: records,
            converged,
        })
    }

    /// Fits the confidences to the calls that each fold's SVMs make of the reads that it holds out.
    fn calibrate(
        &self,
        (taxonomy, sequences): (&Taxonomy, &Sequences),
        folds: &[Fold],
        machines: &[Vec<Machine>],
        monitor: &dyn Monitor,
    ) -> Result<Calibration> {
        let references = References::new(sequences, self.similarity)?;
        let half = |&own: &usize| {
            Some(own / 2).filter(|&half| self.similarity.has_fragments && half >= SHORTEST_READ)
        };
        let lengths = Vec::from_iter(std::iter::successors(Some(references.median.max(1)), half));
        let of_fold = |fold| expansion(sequences.len(), machines.iter().map(|own| &own[fold]));
        let expansions = (1..=folds.len()).map(of_fold).collect::<Result<Vec<_>>>()?;
        let judges = folds
            .iter()
            .zip(&expansions)
            .map(|(fold, own)| Judge::new(taxonomy, own, &fold.held_out));
        let judges = Vec::from_iter(judges);

        let (reads, origins) = folds::reads(folds, (taxonomy, sequences), &lengths, self.seed);
        let calls = references.map_rows(&reads, &ProgressOnly(monitor), |read, row| {
            let fold = origins[read].fold;
            folds[fold].held_out.iter().for_each(|&reference| row[reference] = 0.0);
            references.allow_for_length(length(&reads[read]), row);
            judges[fold].judge(row)
        })?;

        let ranks = taxonomy.ranks().len();
        let mut cases = vec![Vec::new(); lengths.len() * ranks];
        for (origin, call) in origins.iter().zip(calls) {
            // A decoy need fail only at the top rank, since confidence never rises. Further down,
            // decoys would make the real reads with little evidence seem worse than they are.
            let depth = if origin.taxon.is_some() { ranks } else { 1 };
            for (taxon, evidence) in call.into_iter().take(depth) {
                let is_right = origin.taxon.is_some_and(|own| taxonomy.is_within(own, taxon));
                // A lineage that stops above the taxon says neither yes nor no.
                if is_right || !origin.taxon.is_some_and(|own| taxonomy.is_within(taxon, own)) {
                    cases[origin.length * ranks + taxonomy.taxa()[taxon].rank]
                        .push((evidence, is_right));
                }
            }
        }
        Calibration::new(lengths, cases.par_iter().map(|own| confidence::fit(own)).collect(), ranks)
    }
}

fn expansion<'m>(
    references: usize,
    machines: impl Iterator<Item = &'m Machine>,
) -> Result<Expansion> {
    let mut all = Expansion::new(references);
    for machine in machines {
        all.push(
            machine.terms.iter().map(|&(reference, beta, _)| (reference, beta)),
            machine.bias,
        )?;
    }
    Ok(all)
}
