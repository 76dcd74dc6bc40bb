//! What a term that aligns adds to a score, traced to support vectors and to their best alignments.

use mercer_gram::statistics::{sort_down, sort_up};
use mercer_kernels::Kernel;
use mercer_kernels::string::{AlignmentKernel, LocalAlignment};
use mercer_seq::Sequences;
use rayon::prelude::*;

use super::class_score::ClassScore;
use crate::{Event, Model, Monitor, Result, Silent};

/// So many support vectors are traced for each sequence. The rest each add little more than noise.
const TRACED: usize = 32;
/// The sequences whose kernel values are held at once.
const BATCH: usize = 64;

/// A training sequence that has a say in a score, and how it aligns with the sequence that is scored.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Homologue {
    /// Its id.
    pub id: String,
    /// Its class. `None` if records have several labels.
    pub class: Option<String>,
    /// Its coefficient, times what its kernel value has over that of the median support vector.
    pub contribution: f64,
    /// The best local alignment, in which the training sequence is the second.
    pub alignment: LocalAlignment,
}

pub(super) struct AlignedTerm<'a> {
    model: &'a Model,
    kernel: Box<dyn Kernel<Sequences>>,
    aligner: AlignmentKernel,
    support: Sequences,
    places: Vec<usize>,
    coefficients: Vec<f64>,
}

impl<'a> AlignedTerm<'a> {
    pub fn new(
        score: &ClassScore<'a>,
        weight: f64,
        kernel: Box<dyn Kernel<Sequences>>,
        aligner: AlignmentKernel,
    ) -> Self {
        let (support, places) = (score.support.clone(), score.places.clone());
        let coefficients = score.coefficients_times(weight);
        Self { model: score.model, kernel, aligner, support, places, coefficients }
    }

    /// Gives the errors and the warnings that predicting would.
    pub fn check(&self, x: &Sequences, monitor: &dyn Monitor) -> Result<()> {
        Ok(self.aligner.check(x, monitor)?)
    }

    /// For each sequence, what the term adds to its score, and the support vectors that matter most.
    pub fn trace(
        &self,
        x: &Sequences,
        monitor: &dyn Monitor,
    ) -> Result<Vec<(f64, Vec<Homologue>)>> {
        let (cross, width) = (self.kernel.cross(x, &self.support, &Silent)?, self.support.len());
        let mut all = Vec::with_capacity(x.len());
        for first in (0..x.len()).step_by(BATCH) {
            monitor.report(Event::progress("explaining", first as f64 / x.len() as f64))?;
            let rows = first..x.len().min(first + BATCH);
            let mut block = vec![0.0; rows.len() * width];
            cross.rows(rows.clone(), &mut block)?;
            all.par_extend(rows.into_par_iter().map(|i| {
                let row = &block[(i - first) * width..][..width];
                let sum: f64 = row.iter().zip(&self.coefficients).map(|(k, beta)| k * beta).sum();
                (sum, self.homologues(&x[i], row))
            }));
        }
        Ok(all)
    }

    /// Any two sequences align a little. The coefficients of a classifier sum to zero, so that cancels.
    fn homologues(&self, sequence: &[u8], row: &[f64]) -> Vec<Homologue> {
        let mut sorted = row.to_vec();
        sort_up(&mut sorted, |&value| value);
        let Some(&median) = sorted.get(sorted.len().saturating_sub(1) / 2) else {
            return Vec::new();
        };
        let above = (0..row.len()).filter(|&at| row[at] > median);
        let mut all =
            Vec::from_iter(above.map(|at| (at, self.coefficients[at] * (row[at] - median))));
        sort_down(&mut all, |one| one.1.abs());
        let Model { ids, labels, classes, .. } = self.model;
        let homologue = |&(at, contribution): &(usize, f64)| {
            Some(Homologue {
                id: ids[self.places[at]].into(),
                class: labels.get(self.places[at]).map(|&class| classes[class].clone()),
                contribution,
                alignment: self.aligner.align(sequence, &self.support[at])?,
            })
        };
        all.iter().take(TRACED).filter_map(homologue).collect()
    }

    /// Shares a homologue's contribution among the pairs of its alignment, by their scores. `add` is
    /// shown a position, a letter of the alphabet, and what that letter would get there. Gives the
    /// amount that was placed, which is none if no known letter scores.
    pub fn share(
        &self,
        homologue: &Homologue,
        sequence: &[u8],
        mut add: impl FnMut(usize, usize, f64),
    ) -> f64 {
        let pairs = self.aligner.pair_scores(&homologue.alignment);
        let observed = |&(at, scores): &(usize, &[f64])| {
            Some(scores[usize::from(self.aligner.alphabet().code(sequence[at])?)])
        };
        let total: f64 = pairs.iter().filter_map(observed).sum();
        if total <= 0.0 {
            return 0.0;
        }
        for (at, scores) in pairs.iter().filter(|pair| observed(pair).is_some()) {
            for (letter, score) in scores.iter().enumerate() {
                add(*at, letter, homologue.contribution * score / total);
            }
        }
        homologue.contribution
    }
}
