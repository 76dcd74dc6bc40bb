//! The weight of every word, as deltaSVM defines it.

use std::collections::HashMap;
use std::fmt;

use mercer_gram::{Event, Monitor};
use mercer_kernels::string::Sequences;

use crate::class_score::ClassScore;
use crate::vocabulary::Vocabulary;
use crate::{Error, Model, Result};

/// The most words in a table, which then takes 128 MiB.
const MOST_IN_TABLE: usize = 1 << 24;
/// The most words that are listed: DNA words of 14 letters.
const MOST_LISTED: usize = 1 << 28;

/// The decision value of each word as a sequence of its own, bias included. These are the weights
/// of deltaSVM (Lee et al., *A method to predict the impact of regulatory variants from DNA
/// sequence*, 2015).
///
/// Up to 2²⁴ words, which is DNA of 12 letters or protein of 5, they stand in a table. Longer words,
/// and those of a kernel that is wrapped in an RBF, are scored when they are asked for.
///
/// ```
/// use mercer::{Dataset, Silent, Trainer};
///
/// let sequences = ["TTGACTCATT", "CTGACTCAGG", "GGGCCCGGCC", "CCGGGGCGCG"];
/// let data = Dataset::from_sequences(sequences).with_labels(["site", "site", "none", "none"])?;
/// let model = Trainer::new().kernel("spectrum:k=4".parse()?).fit(&data, &Silent)?;
/// let weights = model.word_weights(None)?.along(b"GACTNGGCC", &Silent)?;
/// assert!(weights[0] > weights[5] && weights[1].is_nan());
/// # Ok::<(), mercer::Error>(())
/// ```
pub struct WordWeights<'a> {
    pub(crate) score: ClassScore<'a>,
    pub(crate) vocabulary: Vocabulary,
    /// Without the bias.
    table: Option<Vec<f64>>,
}

impl Model {
    /// The weights of words for a class's score. With no class, a model that has only one score
    /// gives that: of two classes, the positive one's. The kernel must have a
    /// [`word_length`](Self::word_length).
    pub fn word_weights(&self, class: Option<&str>) -> Result<WordWeights<'_>> {
        let length = self.word_length().ok_or_else(|| self.has_no_words())?;
        let score = self.class_score(self.class_or_only(class)?)?;
        let vocabulary = Vocabulary::new(self, score.alphabet(), length);
        if let table @ Some(_) = vocabulary.quick_table(&score)? {
            return Ok(WordWeights { score, vocabulary, table });
        }
        let (score, mut table) = (score.folded()?, None);
        if let Some(size) = vocabulary.size().filter(|&n| n <= MOST_IN_TABLE && score.is_folded()) {
            let (table, step) = (table.insert(Vec::with_capacity(size)), score.batch() / length);
            for first in (0..size).step_by(step) {
                let words = (first..size.min(first + step)).map(|word| vocabulary.spell(word));
                table.extend(score.sums(&words.collect())?);
            }
        }
        Ok(WordWeights { score, vocabulary, table })
    }
}

impl WordWeights<'_> {
    /// The number of letters in a word.
    pub fn length(&self) -> usize {
        self.vocabulary.length
    }

    /// The constant that every weight includes.
    pub fn bias(&self) -> f64 {
        self.score.bias
    }

    /// Whether the weights stand in a table, so that each costs one look-up.
    #[doc(hidden)]
    pub fn is_table(&self) -> bool {
        self.table.is_some()
    }

    /// The weight of the word that starts at each position of a sequence, or NaN if that word holds
    /// a letter outside the alphabet. Case is ignored.
    ///
    /// Without a table each call takes some time to set up, so join short sequences with a letter
    /// such as `N` between them. The monitor then hears the progress.
    pub fn along(&self, sequence: &[u8], monitor: &dyn Monitor) -> Result<Vec<f64>> {
        let Some(table) = &self.table else { return self.score_along(sequence, monitor) };
        let Vocabulary { letters, length, .. } = &self.vocabulary;
        let (letters, leading) = (letters.len(), table.len() / letters.len());
        let code = |letter| self.vocabulary.code(letter);
        let mut weights = Vec::with_capacity(sequence.len());
        // Numbering a stretch of words first lets their look-ups overlap.
        let mut words = Vec::with_capacity(sequence.len().min(1 << 12));
        let (mut word, mut valid_from) = (0, 0);
        for (end, &letter) in sequence.iter().enumerate() {
            word = word * letters + code(letter).unwrap_or(0);
            if code(letter).is_none() {
                valid_from = end + 1;
            }
            let Some(start) = (end + 1).checked_sub(*length) else { continue };
            words.push(if start < valid_from { usize::MAX } else { word });
            word -= code(sequence[start]).unwrap_or(0) * leading;
            if words.len() == 1 << 12 || end + 1 == sequence.len() {
                let weight = |word| table.get(word).unwrap_or(&f64::NAN) + self.score.bias;
                weights.extend(words.drain(..).map(weight));
            }
        }
        Ok(weights)
    }

    fn score_along(&self, sequence: &[u8], monitor: &dyn Monitor) -> Result<Vec<f64>> {
        let (length, mut weights) = (self.length(), Vec::new());
        let count = (sequence.len() + 1).saturating_sub(length);
        while weights.len() < count {
            monitor.report(Event::progress("weighing", weights.len() as f64 / count as f64))?;
            let (mut places, mut distinct) = (HashMap::new(), Sequences::new());
            let mut place = |word: &[u8]| {
                let entry = places.entry(self.vocabulary.canonical(word)?);
                Some(*entry.or_insert_with_key(|word| {
                    distinct.push(word);
                    distinct.len() - 1
                }))
            };
            let words = sequence[weights.len()..].windows(length).take(self.score.batch() / length);
            let places: Vec<Option<usize>> = words.map(&mut place).collect();
            let sums = self.score.sums(&distinct)?;
            let weight =
                |place: &Option<usize>| place.map_or(f64::NAN, |at| sums[at] + self.bias());
            weights.extend(places.iter().map(weight));
        }
        Ok(weights)
    }

    /// Shows `visit` every word with its weight, in alphabetical order. If the kernel reads both
    /// strands, only the earlier of a word and its reverse complement is shown. It refuses more
    /// than 2²⁸ words.
    pub fn for_each(
        &self,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&str, f64) -> Result<()>,
    ) -> Result<()> {
        let (vocabulary, length) = (&self.vocabulary, self.length());
        let size = vocabulary.size().filter(|&size| size <= MOST_LISTED).ok_or_else(|| {
            Error::usage(format!(
                "there are {}^{length} words, too many to list; list the strongest, or train with \
                 shorter words",
                vocabulary.letters.len()
            ))
        })?;
        let step = self.score.batch() / length;
        for first in (0..size).step_by(step) {
            monitor.report(Event::progress("weighing", first as f64 / size as f64))?;
            let words =
                (first..size.min(first + step)).filter(|&word| vocabulary.is_canonical(word));
            let spelt: Sequences = words.clone().map(|word| vocabulary.spell(word)).collect();
            let sums = match &self.table {
                Some(table) => words.map(|word| table[word]).collect(),
                None => self.score.sums(&spelt)?,
            };
            for (word, sum) in spelt.iter().zip(sums) {
                visit(&String::from_utf8_lossy(word), sum + self.bias())?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for WordWeights<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WordWeights")
            .field("length", &self.length())
            .field("is_table", &self.is_table())
            .finish_non_exhaustive()
    }
}
