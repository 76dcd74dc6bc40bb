//! How one class's score changes with each letter of a sequence.

use mercer_kernels::string::Mutagenesis;
use mercer_seq::Sequences;
use rayon::prelude::*;

use super::class_score::ClassScore;
use super::term_scorer::{BUDGET, TermScorer};
use crate::kernel::SequenceKernel;
use crate::{Alphabet, Event, Monitor, Result};

/// The terms of a kernel, ready for mutagenesis.
pub(super) struct Mutator<'a> {
    alphabet: &'a Alphabet,
    /// The terms that look only at the words that a change touches.
    local: Vec<Mutagenesis>,
    /// The others, which score each changed sequence anew.
    whole: TermScorer<'static>,
}

impl<'a> Mutator<'a> {
    pub fn new(score: &ClassScore<'a>) -> Result<Self> {
        let (mut local, mut others) = (Vec::new(), Vec::new());
        for (place, (weight, term)) in score.fitted.terms()?.into_iter().enumerate() {
            let quick = match term {
                SequenceKernel::Words(own) => Mutagenesis::new(
                    &own,
                    &score.support,
                    &score.coefficients_times(weight),
                    BUDGET,
                )?,
                _ => None,
            };
            match quick {
                Some(quick) => local.push(quick),
                None => others.push(place),
            }
        }
        let whole = score.scorer(&|place| others.contains(&place))?;
        Ok(Self { alphabet: score.alphabet(), local, whole })
    }

    /// The change for each letter of the alphabet at each position of each sequence, and each
    /// sequence's score less the bias.
    pub fn values(&self, x: &Sequences, monitor: &dyn Monitor) -> Result<(Vec<f64>, Vec<f64>)> {
        let (size, mut sums) = (self.alphabet.size(), self.whole.values(x)?);
        let mut values = vec![0.0; x.total_letters() * size];
        let mut rest = &mut values[..];
        let outs = Vec::from_iter(x.iter().flat_map(|own| rest.split_off_mut(..own.len() * size)));
        let mut all = Vec::from_iter(x.iter().zip(outs).zip(&mut sums));
        let batch = 4 * rayon::current_num_threads();
        for (done, some) in (0..).step_by(batch).zip(all.chunks_mut(batch)) {
            let progress = Event::progress("explaining", done as f64 / x.len() as f64);
            some.par_iter_mut().try_for_each(|((sequence, out), sum)| {
                monitor.report(progress)?;
                if !self.whole.terms.is_empty() {
                    self.score_anew((sequence, **sum), out, &|| Ok(monitor.report(progress)?))?;
                }
                for term in &self.local {
                    let (own, changes) = term.of(sequence)?;
                    out.iter_mut().zip(changes).for_each(|(out, change)| *out += change);
                    **sum += own;
                }
                Result::<()>::Ok(())
            })?;
        }
        Ok((values, sums))
    }

    fn score_anew(
        &self,
        (sequence, before): (&[u8], f64),
        out: &mut [f64],
        tick: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        let (alphabet, letters) = (self.alphabet, self.alphabet.letters().as_bytes());
        let edit = |at: usize| (at / letters.len(), letters[at % letters.len()]);
        let changes =
            |&at: &usize| alphabet.code(sequence[edit(at).0]) != alphabet.code(edit(at).1);
        let edits = Vec::from_iter((0..out.len()).filter(changes));
        for edits in edits.chunks(self.whole.batch().div_ceil(sequence.len().max(1))) {
            tick()?;
            let edited = edits.iter().map(|&at| {
                let (mut edited, (position, letter)) = (sequence.to_vec(), edit(at));
                edited[position] = letter;
                edited
            });
            for (&at, after) in edits.iter().zip(self.whole.values(&edited.collect())?) {
                out[at] = after - before;
            }
        }
        Ok(())
    }
}
