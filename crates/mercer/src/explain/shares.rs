//! One class's score, shared among the letters of sequences.

use std::ops::{ControlFlow, Range};

use mercer_gram::statistics::sort_down;
use mercer_kernels::string::Importance;
use mercer_seq::Sequences;

use super::class_score::ClassScore;
use super::homologues::{AlignedTerm, Homologue};
use super::term_scorer::TermScorer;
use crate::kernel::SequenceKernel;
use crate::{Alphabet, Event, Monitor, Result};

/// Some terms of a kernel, ready to explain.
pub(super) struct Shares<'a> {
    alphabet: &'a Alphabet,
    /// The terms that are sums over patterns of letters.
    exact: Vec<Importance>,
    /// The terms that align. What their homologues leave is spread as that of the others is.
    aligned: Vec<AlignedTerm<'a>>,
    /// The others. What they add to a score is spread evenly over the known letters.
    spread: TermScorer<'static>,
}

pub(super) type Shared = (Vec<f64>, Vec<f64>, Vec<Vec<Homologue>>);

/// Which letters of the alphabet get a value at a position.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rows {
    Observed,
    Hypothetical,
}

impl<'a> Shares<'a> {
    /// Takes the terms whose places are `wanted`.
    pub fn new(score: &ClassScore<'a>, wanted: &dyn Fn(usize) -> bool) -> Result<Self> {
        let (mut exact, mut aligned, mut others) = (Vec::new(), Vec::new(), Vec::new());
        let terms = score.fitted.terms()?.into_iter().enumerate();
        for (place, (weight, term)) in terms.filter(|one| wanted(one.0)) {
            let (support, betas) = (&score.support, &score.coefficients_times(weight));
            match term {
                SequenceKernel::Words(own) => exact.push(Importance::new(&*own, support, betas)?),
                SequenceKernel::Mapped(own) => exact.push(Importance::new(&*own, support, betas)?),
                SequenceKernel::Other(own) => {
                    match score.fitted.spec.terms[place].kernel.aligner(score.alphabet()) {
                        Some(aligner) => {
                            aligned.push(AlignedTerm::new(score, weight, own, aligner))
                        }
                        None => others.push(place),
                    }
                }
            }
        }
        let spread = score.scorer(&|place| others.contains(&place))?;
        Ok(Self { alphabet: score.alphabet(), exact, aligned, spread })
    }

    /// Gives the errors and the warnings that predicting would.
    pub fn check(&self, x: &Sequences, monitor: &dyn Monitor) -> Result<()> {
        self.aligned.iter().try_for_each(|term| term.check(x, monitor))?;
        Ok(self.exact.iter().try_for_each(|term| term.check(x, monitor))?)
    }

    /// Whether more sequences cost only look-ups.
    pub fn has_tables(&self) -> bool {
        self.exact.iter().all(Importance::has_tables) && self.spread.is_primal()
    }

    /// For each letter of each sequence a value for each letter of the alphabet, each sequence's
    /// score less the bias, and its homologues.
    pub fn values(&mut self, x: &Sequences, rows: Rows, monitor: &dyn Monitor) -> Result<Shared> {
        let (size, count) = (self.alphabet.size(), self.exact.len());
        let (mut total, mut sums) = (None::<Vec<f64>>, vec![0.0; x.len()]);
        let add = |sums: &mut [f64], more: &[f64]| {
            sums.iter_mut().zip(more).for_each(|(sum, value)| *sum += value);
        };
        for (number, term) in self.exact.iter_mut().enumerate() {
            let part = part(monitor, number..number + 1, count);
            let values = match rows {
                Rows::Observed => term.observed(x, &part)?,
                Rows::Hypothetical => term.hypothetical(x, &part)?,
            };
            add(&mut sums, &term.sums(x, &values));
            match &mut total {
                Some(total) => add(total, &values),
                None => total = Some(values),
            }
        }
        let mut total = total.unwrap_or_else(|| vec![0.0; x.total_letters() * size]);
        if !self.spread.terms.is_empty() {
            let rest = self.spread.values(x)?;
            self.spread_evenly(x, &rest, rows, &mut total);
            add(&mut sums, &rest);
        }
        let homologues = self.align(x, rows, (&mut total, &mut sums), monitor)?;
        Ok((total, sums, homologues))
    }

    /// Adds the values and the sums of the terms that align.
    fn align(
        &self,
        x: &Sequences,
        rows: Rows,
        (values, sums): (&mut [f64], &mut [f64]),
        monitor: &dyn Monitor,
    ) -> Result<Vec<Vec<Homologue>>> {
        let (codes, size) = (self.alphabet.codes(), self.alphabet.size());
        let mut all = vec![Vec::new(); x.len()];
        for term in &self.aligned {
            let (mut rests, mut first) = (Vec::new(), 0);
            for (i, (sum, homologues)) in term.trace(x, monitor)?.into_iter().enumerate() {
                let mut add = |at: usize, letter: usize, value: f64| {
                    if rows != Rows::Observed || letter == usize::from(codes[usize::from(x[i][at])])
                    {
                        values[(first + at) * size + letter] += value;
                    }
                };
                let placed = homologues.iter().map(|own| term.share(own, &x[i], &mut add));
                rests.push(sum - placed.sum::<f64>());
                sums[i] += sum;
                first += x[i].len();
                all[i].extend(homologues);
                sort_down(&mut all[i], |own| own.contribution.abs());
            }
            self.spread_evenly(x, &rests, rows, values);
        }
        Ok(all)
    }

    fn spread_evenly(&self, x: &Sequences, sums: &[f64], rows: Rows, values: &mut [f64]) {
        let (codes, size) = (self.alphabet.codes(), self.alphabet.size());
        let mut all = values.chunks_exact_mut(size);
        for (sequence, sum) in x.iter().zip(sums) {
            let codes = sequence.iter().map(|&letter| usize::from(codes[usize::from(letter)]));
            let share = sum / codes.clone().filter(|&code| code < size).count() as f64;
            for (code, row) in codes.zip(&mut all).filter(|one| one.0 < size) {
                let letters = if rows == Rows::Observed { code..code + 1 } else { 0..size };
                row[letters].iter_mut().for_each(|value| *value += share);
            }
        }
    }
}

/// Hears only the progress of a job that makes these of `all` steps.
pub(super) fn part(monitor: &dyn Monitor, steps: Range<usize>, all: usize) -> impl Monitor {
    move |event: &Event<'_>| match event {
        Event::Progress(progress) => {
            let done = steps.start as f64 + progress.fraction * steps.len() as f64;
            monitor.event(&Event::progress("explaining", done / all as f64))
        }
        _ => ControlFlow::Continue(()),
    }
}
