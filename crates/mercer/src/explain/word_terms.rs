//! The terms of a kernel that compare words wherever they lie, as weights on the longest words.
//!
//! A word of `k` letters lies in `l − k + 1` words of `l`, so each of those gets that part of its
//! weight. Summed along a sequence, the long words then count each short word once. Normalising a
//! sequence shrinks each term by another factor, so a short term is also scaled to keep the
//! proportion to the longest that it has in the support vectors.

use mercer_kernels::string::{Strands, StringKernel};
use mercer_seq::Sequences;

use super::class_score::ClassScore;
use super::term_scorer::TermScorer;
use super::vocabulary::Vocabulary;
use crate::encode::Letters;
use crate::kernel::{Fitted, SequenceKernel};
use crate::{Error, Model, Monitor, Result};

/// So many support vectors show how normalising shrinks a term.
const SAMPLE: usize = 64;

pub(super) struct WordTerms {
    /// The longest words.
    pub vocabulary: Vocabulary,
    terms: Vec<WordTerm>,
}

struct WordTerm {
    /// Its place among the terms of the kernel.
    place: usize,
    weight: f64,
    kernel: Box<StringKernel>,
    /// What the score of each of its words is multiplied by, in a longest word that holds it.
    part: f64,
}

/// Is shown a text's number, a factor, and a value for each output.
type Add<'v> = &'v mut dyn FnMut(usize, f64, &[f64]);

impl WordTerms {
    pub fn new(model: &Model) -> Result<Self> {
        let (length, fitted) = (word_length(model)?, model.on_sequences()?);
        let mut terms = free_terms(fitted);
        let is_longest = |term: &WordTerm| term.kernel.word_length() == length;
        if let Some(longest) = terms.iter().find(|term| is_longest(term))
            && !terms.iter().all(is_longest)
        {
            let step = fitted.samples.len().div_ceil(SAMPLE).max(1);
            let sample = fitted.samples.iter().step_by(step).collect();
            let dilution = longest.kernel.dilution(&sample)?;
            for term in terms.iter_mut().filter(|term| !is_longest(term)) {
                let places = length + 1 - term.kernel.word_length();
                term.part = dilution / term.kernel.dilution(&sample)? / places as f64;
            }
        }
        let both_strands = terms.iter().all(|term| term.kernel.strands() == Strands::Two);
        let vocabulary = Vocabulary::new(&fitted.encoder.alphabet, length, both_strands);
        Ok(Self { vocabulary, terms })
    }

    /// Whether the kernel's term at this place is one of them.
    pub fn holds(&self, place: usize) -> bool {
        self.terms.iter().any(|term| term.place == place)
    }

    /// Each word's weight, if every term gives its own in one transform.
    pub fn quick_table(&self, score: &ClassScore<'_>) -> Result<Option<Vec<f64>>> {
        let Vocabulary { letters, length, .. } = &self.vocabulary;
        let mut total = None::<Vec<f64>>;
        if !self.vocabulary.fits_a_table() {
            return Ok(None);
        }
        for WordTerm { weight, kernel, part, .. } in &self.terms {
            let coefficients = score.coefficients_times(weight * part);
            let Some(own) = kernel.word_scores(&score.support, &coefficients)? else {
                return Ok(None);
            };
            let table = lengthen(own, letters.len(), length - kernel.word_length());
            match &mut total {
                Some(total) => total.iter_mut().zip(table).for_each(|(sum, x)| *sum += x),
                None => total = Some(table),
            }
        }
        Ok(total)
    }

    /// Shows `add` the parts of each text's summed weights, without the bias. Words that hold an
    /// unknown letter count for nothing.
    pub fn sums(
        &self,
        scorer: &TermScorer<'_>,
        texts: &[&[u8]],
        monitor: &dyn Monitor,
        add: Add<'_>,
    ) -> Result<()> {
        let (length, outputs) = (self.vocabulary.length, scorer.biases().len());
        let summands = scorer.terms.iter().filter(|summand| self.holds(summand.place));
        for (term, summand) in self.terms.iter().zip(summands) {
            let (own, mut words, mut owners) =
                (term.kernel.word_length(), Sequences::new(), vec![]);
            for (number, text) in texts.iter().enumerate() {
                for run in self.vocabulary.runs(text) {
                    for (at, word) in run.windows(own).enumerate() {
                        let holders =
                            at.min(run.len() - length) + 1 - (at + own).saturating_sub(length);
                        words.push(word);
                        owners.push((number, term.part * holders as f64));
                    }
                }
            }
            let mut owners = owners.into_iter();
            scorer.sums(summand, &words, monitor, &mut |sums| {
                let words = sums.chunks(outputs).zip(&mut owners);
                words.for_each(|(sums, (text, factor))| add(text, factor, sums));
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// For each word with `more` letters than a table's, the sum of the entries of the words within it.
fn lengthen(table: Vec<f64>, letters: usize, more: usize) -> Vec<f64> {
    let longer = |shorter: &[f64]| {
        let mut longer = table.repeat(shorter.len() * letters / table.len());
        for (entries, start) in longer.chunks_exact_mut(letters).zip(shorter) {
            entries.iter_mut().for_each(|end| *end += start);
        }
        longer
    };
    (0..more)
        .fold(None, |last: Option<Vec<_>>, _| Some(longer(last.as_ref().unwrap_or(&table))))
        .unwrap_or(table)
}

fn free_terms(fitted: &Fitted<Letters>) -> Vec<WordTerm> {
    let terms = fitted.terms().into_iter().flatten().zip(fitted.spec.kernels()).enumerate();
    let free = terms.filter_map(|(place, ((weight, term), named))| match term {
        SequenceKernel::Words(kernel) if named.has_free_words() => {
            Some(WordTerm { place, weight, kernel, part: 1.0 })
        }
        _ => None,
    });
    free.collect()
}

/// The length of a model's longest words, among the terms that compare words wherever they lie.
pub(super) fn word_length(model: &Model) -> Result<usize> {
    let terms = model.on_sequences().map(free_terms).unwrap_or_default();
    terms.iter().map(|term| term.kernel.word_length()).max().ok_or_else(|| {
        Error::usage(format!(
            "kernel {} has no words to weigh; that takes `gkm`, `spectrum`, `mismatch` or \
             `window`, on sequences",
            model.kernel()
        ))
    })
}

/// What to say of the weights of words, if the kernel has other terms too.
pub(super) fn remark(model: &Model) -> Option<String> {
    let words = free_terms(model.on_sequences().ok()?);
    let terms = model.kernel().terms.iter().enumerate();
    let others = terms.filter(|one| words.iter().all(|term| term.place != one.0));
    let mut names = Vec::from_iter(others.map(|(_, term)| format!("`{}`", term.name)));
    names.dedup();
    (!words.is_empty() && !names.is_empty()).then(|| {
        let names = names.join(" and ");
        format!("the weights of words cover the kernel's word terms, and leave out {names}")
    })
}
