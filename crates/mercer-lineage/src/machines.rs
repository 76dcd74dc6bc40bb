//! An SVM for each taxon, in a time that grows as the number of references.
//!
//! Nearly all the support vectors of a taxon against the rest are its members and their nearest
//! neighbours, so each SVM is trained on those alone. The neighbours are sought within a block: the
//! members of some consecutive taxa, and a sample of each taxon above them.

use std::collections::BTreeSet;
use std::ops::Range;

use mercer_gram::statistics::spread;
use mercer_gram::{Error, Event, Matrix, Monitor, Result, Silent};
use mercer_seq::Sequences;
use mercer_solver::{Formulation, Solver};
use rayon::prelude::*;

use crate::Taxonomy;
use crate::folds::Fold;
use crate::similarity::{References, Similarity};

/// About the most references in a block, whose whole Gram matrix is held.
const BLOCK: usize = 5000;
/// The most members that stand for a taxon. They are evenly spaced in the order of the tree, so that
/// each part of the taxon gets its share.
const MEMBERS: usize = 300;
/// So many of those look for the nearest other references.
const SCOUTS: usize = 40;
/// An SVM gets so many more of those than it has members, and as many again from all over the block.
const OTHERS: usize = 100;

/// A taxon's decision function. It is zero in a fold that holds all its members out.
#[derive(Default)]
pub(crate) struct Machine {
    /// Each support vector's place among the references, its coefficient and its slack.
    pub terms: Vec<(usize, f64, f64)>,
    pub bias: f64,
    pub objective: f64,
    pub has_stalled: bool,
}

pub(crate) struct Training<'a> {
    pub taxonomy: &'a Taxonomy,
    pub references: &'a Sequences,
    pub folds: &'a [Fold],
    pub similarity: Similarity<'a>,
    pub formulation: Formulation,
    pub solver: Solver,
}

/// Some references in rising order, and their Gram matrix.
struct Block {
    references: Vec<usize>,
    rows: Vec<Vec<f32>>,
}

impl Training<'_> {
    /// For each taxon, its SVM on all the references and then that of each fold.
    pub fn run(&self, monitor: &dyn Monitor) -> Result<Vec<Vec<Machine>>> {
        let (count, mut all) = (self.taxonomy.taxa().len(), Vec::new());
        while all.len() < count {
            let progress = Event::progress("solving", all.len() as f64 / count as f64);
            let (taxa, references) = self.next_block(all.len());
            // The kernel's warnings would come again for each block.
            let block = self.block(references, &|_: &Event<'_>| monitor.event(&progress))?;
            let fit = |taxon| monitor.report(progress).and_then(|()| self.fit(taxon, &block));
            all.extend(taxa.into_par_iter().map(fit).collect::<Result<Vec<_>>>()?);
        }
        Ok(all)
    }

    /// The taxa from `first` on that fit in a block, and its references.
    fn next_block(&self, first: usize) -> (Range<usize>, Vec<usize>) {
        let (tree, mut end) = (self.taxonomy, first + 1);
        let mut references = BTreeSet::from_iter(spread(0..self.references.len(), MEMBERS));
        references.extend(tree.upwards(first).flat_map(|own| spread(tree.members(own), MEMBERS)));
        while end < tree.taxa().len() && references.len() < BLOCK {
            references.extend(spread(tree.members(end), MEMBERS));
            end += 1;
        }
        (first..end, references.into_iter().collect())
    }

    fn block(&self, references: Vec<usize>, monitor: &dyn Monitor) -> Result<Block> {
        let sequences = self.references.select(&references)?;
        let ready = References::new(&sequences, self.similarity)?;
        let rows = ready.map_rows(&sequences, monitor, |_, row| row.to_vec())?;
        let is_unit = |value: f32| value == 0.0 || (value - 1.0).abs() < 0.01;
        if !rows.iter().enumerate().all(|(at, row)| is_unit(row[at])) {
            let reason =
                "of lineages must be normalised, and the weights of a sum must add up to 1";
            return Err(Error::parameter("the kernel", reason));
        }
        Ok(Block { references, rows })
    }

    /// The places in the block of a taxon's members, and of the references that it is learnt against.
    fn sides(&self, taxon: usize, block: &Block) -> [Vec<usize>; 2] {
        let place = |reference| block.references.partition_point(|&own| own < reference);
        let places = |range: Range<usize>| place(range.start)..place(range.end);
        let members = places(self.taxonomy.members(taxon));
        let mut alike = vec![0.0_f32; block.references.len()];
        for scout in spread(members.clone(), SCOUTS) {
            alike.iter_mut().zip(&block.rows[scout]).for_each(|(best, &own)| *best = best.max(own));
        }
        let others = self.taxonomy.upwards(taxon).flat_map(|own| self.taxonomy.siblings(own));
        let mut others = Vec::from_iter(others.flat_map(places));
        let members = Vec::from_iter(spread(members, MEMBERS));
        let background = Vec::from_iter(spread(0..others.len(), OTHERS).map(|at| others[at]));
        let nearest = members.len() + OTHERS;
        if nearest < others.len() {
            others.select_nth_unstable_by(nearest, |&a, &b| {
                alike[b].total_cmp(&alike[a]).then(a.cmp(&b))
            });
            others.truncate(nearest);
        }
        others.extend(background);
        others.sort_unstable();
        others.dedup();
        [members, others]
    }

    fn fit(&self, taxon: usize, block: &Block) -> Result<Vec<Machine>> {
        let [members, others] = self.sides(taxon, block);
        let signs = [vec![1.0; members.len()], vec![-1.0; others.len()]].concat();
        let places = [&members[..], &others].concat();
        let mut entries = Vec::with_capacity(places.len().pow(2));
        for row in places.iter().map(|&place| &block.rows[place]) {
            entries.extend(places.iter().map(|&column| f64::from(row[column])));
        }
        let gram = Matrix::new(places.len(), entries)?;
        let references = Vec::from_iter(places.iter().map(|&place| block.references[place]));

        let fit = |held_out: &[usize]| {
            let weight = |reference| f64::from(held_out.binary_search(reference).is_err());
            let weights = Vec::from_iter(references.iter().map(weight));
            self.solve(&gram, &references, &signs, &weights)
        };
        [&[][..]]
            .into_iter()
            .chain(self.folds.iter().map(|own| &own.held_out[..]))
            .map(fit)
            .collect()
    }

    /// A taxon that has no other to be told from, such as the only domain, is told from what is like
    /// nothing. Its plane through the origin is stretched so that the origin scores −1.
    fn solve(
        &self,
        gram: &Matrix<'_>,
        references: &[usize],
        signs: &[f64],
        weights: &[f64],
    ) -> Result<Machine> {
        let has = |side| signs.iter().zip(weights).any(|own| own == (&side, &1.0));
        let (formulation, stretch) = match self.formulation.without_bias() {
            _ if !has(1.0) => return Ok(Machine::default()),
            Some(through_origin) if !has(-1.0) => (through_origin, 2.0),
            _ => (self.formulation, 1.0),
        };
        let solution = self.solver.solve(gram, &formulation.problem(signs, weights)?, &Silent)?;
        let (gradient, bias) = (solution.gradient(), solution.bias());
        let term = |(at, beta): (usize, f64)| {
            let slack = (0.0 - signs[at] * (gradient[at] + bias)).max(0.0);
            (references[at], stretch * beta, stretch * slack)
        };
        Ok(Machine {
            terms: solution.support_vectors().map(term).collect(),
            bias: stretch * (bias - 1.0) + 1.0,
            objective: solution.objective(),
            has_stalled: !solution.converged(),
        })
    }
}
