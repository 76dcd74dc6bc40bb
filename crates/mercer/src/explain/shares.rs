//! One class's score, shared among the letters of sequences.

use std::ops::{ControlFlow, Range};

use mercer_kernels::string::Importance;
use mercer_seq::Sequences;

use super::class_score::ClassScore;
use super::term_scorer::TermScorer;
use crate::kernel::SequenceKernel;
use crate::{Alphabet, Event, Monitor, Result};

/// Some terms of a kernel, ready to explain.
pub(super) struct Shares<'a> {
    alphabet: &'a Alphabet,
    /// The terms that are sums over patterns of letters.
    exact: Vec<Importance>,
    /// The others. What they add to a score is spread evenly over the known letters.
    spread: TermScorer<'static>,
}

/// Which letters of the alphabet get a value at a position.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rows {
    Observed,
    Hypothetical,
}

impl<'a> Shares<'a> {
    /// Takes the terms whose places are `wanted`.
    pub fn new(score: &ClassScore<'a>, wanted: &dyn Fn(usize) -> bool) -> Result<Self> {
        let (mut exact, mut others) = (Vec::new(), Vec::new());
        let terms = score.fitted.terms()?.into_iter().enumerate();
        for (place, (weight, term)) in terms.filter(|one| wanted(one.0)) {
            let (support, betas) = (&score.support, &score.coefficients_times(weight));
            match term {
                SequenceKernel::Words(own) => exact.push(Importance::new(&*own, support, betas)?),
                SequenceKernel::Mapped(own) => exact.push(Importance::new(&*own, support, betas)?),
                SequenceKernel::Other(_) => others.push(place),
            }
        }
        let spread = score.scorer(&|place| others.contains(&place))?;
        Ok(Self { alphabet: score.alphabet(), exact, spread })
    }

    /// Gives the errors and the warnings that predicting would.
    pub fn check(&self, x: &Sequences, monitor: &dyn Monitor) -> Result<()> {
        Ok(self.exact.iter().try_for_each(|term| term.check(x, monitor))?)
    }

    /// Whether more sequences cost only look-ups.
    pub fn has_tables(&self) -> bool {
        self.exact.iter().all(Importance::has_tables) && self.spread.is_primal()
    }

    /// For each letter of each sequence a value for each letter of the alphabet, and each sequence's
    /// score less the bias.
    pub fn values(
        &mut self,
        x: &Sequences,
        rows: Rows,
        monitor: &dyn Monitor,
    ) -> Result<(Vec<f64>, Vec<f64>)> {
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
        Ok((total, sums))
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
