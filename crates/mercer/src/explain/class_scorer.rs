//! Several classes' scores and word weights, for sequences that are near copies of each other.

use std::borrow::Cow;
use std::fmt;

use mercer_gram::ProgressOnly;
use mercer_kernels::string::NearCopies;
use mercer_seq::Sequences;
use rayon::prelude::*;

use super::class_score::ClassScore;
use super::term_scorer::{Summand, TermScorer};
use super::word_terms::WordTerms;
use super::word_weights::WordWeights;
use crate::encode::Letters;
use crate::kernel::{Fitted, NamedKernel, SequenceKernel};
use crate::{Dataset, Error, Model, Monitor, Predictions, Result, Silent};

/// So many support vectors show what an entry of the kernel costs.
const SAMPLE: usize = 8;

/// Scores sequences for several classes at once, which share each self-kernel and each entry of the
/// kernel. Each term of a sum goes its own quickest way. Without a primal form, a sequence that is a [near copy](NearCopies)
/// of the one before costs only the words in which it differs.
pub struct ClassScorer<'a> {
    model: &'a Model,
    fitted: &'a Fitted<Letters>,
    classes: Vec<usize>,
    scorer: TermScorer<'a>,
    words: Option<WordTerms>,
    /// The weights of words, if there is one class and they stand in a table.
    table: Option<WordWeights<'a>>,
}

impl<'a> ClassScorer<'a> {
    /// Takes places in [`Model::classes`]. It can take as long as scoring thousands of sequences.
    pub fn new(model: &'a Model, classes: Vec<usize>) -> Result<Self> {
        let fitted = model.on_sequences()?;
        let (support, expansion) =
            (Cow::Borrowed(&*fitted.samples), Cow::Borrowed(&model.expansion));
        let scorer = TermScorer::new(fitted, &|_| true, support, expansion)?;
        let words = model.word_length().map(|_| WordTerms::new(model)).transpose()?;
        Ok(Self { model, fitted, classes, scorer, words, table: None })
    }

    /// Prepares for many [`word_sums`](Self::word_sums).
    pub fn with_word_table(mut self) -> Result<Self> {
        if let [class] = self.classes[..]
            && self.has_tables()
            && self.weighed_words().is_some()
        {
            let weights = WordWeights::new(self.model, Some(&self.model.classes[class]))?;
            self.table = Some(weights).filter(WordWeights::is_table);
        }
        Ok(self)
    }

    /// The terms on words say too little of a positional model to stand for it.
    fn weighed_words(&self) -> Option<&WordTerms> {
        self.words.as_ref().filter(|_| !self.model.is_positional())
    }

    /// The model.
    pub fn model(&self) -> &'a Model {
        self.model
    }

    /// Whether letters count the same wherever they lie in a sequence.
    pub fn ignores_place(&self) -> bool {
        !self.model.is_positional()
            && self.model.kernel().kernels().all(NamedKernel::has_free_words)
    }

    /// Whether tables stand in for the support vectors, in each term that counts words or other
    /// patterns.
    pub fn has_tables(&self) -> bool {
        let mut terms = self.fitted.terms().into_iter().flatten().zip(&self.scorer.terms);
        self.words.as_ref().is_none_or(|words| words.vocabulary.fits_a_table())
            && terms
                .all(|((_, term), own)| own.is_primal() || matches!(term, SequenceKernel::Other(_)))
    }

    /// For each record in turn, the [score](crate::Prediction::scores) of each class. The monitor
    /// hears only the progress.
    pub fn scores(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Vec<f64>> {
        let x = self.fitted.encode(data, true, &Silent)?;
        let mut predictions = Predictions::new(self.model, None);
        self.scorer
            .for_each_chunk(&x, &ProgressOnly(monitor), &mut |values| {
                predictions.extend(values, data)
            })
            .map_err(|error| error.in_terms_of(data))?;
        let scores = predictions.iter().map(|one| self.classes.iter().map(move |&c| one.scores[c]));
        Ok(scores.flatten().collect())
    }

    /// For each text in turn and each class, the summed [weights](WordWeights) of its words. Those
    /// that hold an unknown letter count for nothing. `None` if the model has no such weights.
    pub fn word_sums(&self, texts: &[&[u8]], monitor: &dyn Monitor) -> Result<Option<Vec<f64>>> {
        let Some(words) = self.weighed_words() else { return Ok(None) };
        if let Some(table) = &self.table {
            let sums = texts.par_chunks(1 << 11).map(|texts| table.sums(texts));
            return Ok(Some(sums.collect::<Result<Vec<_>>>()?.concat()));
        }
        let shares = self.classes.iter().map(|&class| ClassScore::shares_of(self.model, class));
        let shares: Vec<_> = shares.collect();
        let mut sums = vec![0.0; texts.len() * shares.len()];
        let add = &mut |text: usize, factor: f64, values: &[f64]| {
            for (sum, shares) in sums[text * shares.len()..].iter_mut().zip(&shares) {
                *sum += factor * shares.iter().map(|&(at, share)| share * values[at]).sum::<f64>();
            }
        };
        words.sums(&self.scorer, texts, &ProgressOnly(monitor), add)?;
        let (vocabulary, biases) = (&words.vocabulary, self.scorer.biases());
        for (number, text) in texts.iter().enumerate() {
            let counts = vocabulary.runs(text).map(|run| run.len() + 1 - vocabulary.length);
            add(number, counts.sum::<usize>() as f64, &biases);
        }
        Ok(Some(sums))
    }

    /// The seconds that the [`scores`](Self::scores) of these sequences take on one core, by a count
    /// of operations. It is the same on every machine.
    pub fn seconds(&self, x: &Sequences) -> Result<f64> {
        let (support, outputs) = (&*self.fitted.samples, self.model.rule.outputs());
        let sample: Sequences = support.iter().take(SAMPLE).collect();
        // The sequences, counted in units of a support vector's length.
        let size = (x.total_letters() * sample.len()) as f64 / sample.total_letters().max(1) as f64;
        let seconds = |((_, term), own): (_, &Summand)| -> Result<f64> {
            let entry = || Ok::<_, Error>(size * own.kernel.gram(&sample, &Silent)?.cost().entry);
            Ok(match (term, own.is_primal()) {
                (SequenceKernel::Words(kernel), false) => {
                    NearCopies(*kernel).cross_seconds(x, support)
                }
                (SequenceKernel::Words(kernel), true) => {
                    let self_kernels = entry()? / 2.0;
                    self_kernels + NearCopies(*kernel).primal_seconds(x, support, outputs)
                }
                (_, false) => entry()? * support.len() as f64,
                (_, true) => entry()? * (1 + outputs) as f64,
            })
        };
        self.fitted.terms()?.into_iter().zip(&self.scorer.terms).map(seconds).sum()
    }
}

impl fmt::Debug for ClassScorer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClassScorer")
            .field("model", self.model)
            .field("classes", &self.classes)
            .finish_non_exhaustive()
    }
}
