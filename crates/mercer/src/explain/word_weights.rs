//! The weight of every word, as deltaSVM defines it, and the words that weigh most.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use mercer_gram::statistics::sort_down;
use mercer_seq::Sequences;

use super::TermWeight;
use super::class_score::ClassScore;
use super::term_scorer::TermScorer;
use super::vocabulary::Vocabulary;
use super::word_terms::{WordTerms, remark};
use crate::{Error, Event, Model, Monitor, Result, Silent};

/// The most words that are listed: DNA words of 14 letters.
const MOST_LISTED: usize = 1 << 28;
/// The most letters that the top words are taken from, for one class.
const LETTERS: usize = 1 << 18;
/// Without a table, the most pairs of a word and a support vector's letter.
const PAIRS: usize = 1 << 30;

/// The decision value of each word as a sequence of its own, bias included. These are the weights
/// of deltaSVM (Lee et al., *A method to predict the impact of regulatory variants from DNA
/// sequence*, 2015).
///
/// In a sum of kernels, the words are the longest, and the weights cover the terms on words alone.
/// A shorter word's weight is shared among the long words that hold it, so that their sum along a
/// sequence counts it once.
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
    terms: WordTerms,
    score: ClassScore<'a>,
    weigher: Weigher,
    remark: Option<String>,
}

/// What gives the weights, without the bias.
enum Weigher {
    Table(Vec<f64>),
    Scorer(TermScorer<'static>),
}

impl<'a> WordWeights<'a> {
    pub(crate) fn new(model: &'a Model, class: Option<&str>) -> Result<Self> {
        let weights = Self::without_slow_table(model, class)?;
        let (vocabulary, mut table) = (weights.vocabulary(), Vec::new());
        let (Weigher::Scorer(scorer), Some(size)) = (&weights.weigher, vocabulary.size()) else {
            return Ok(weights);
        };
        if !(vocabulary.fits_a_table() && scorer.is_primal()) {
            return Ok(weights);
        }
        for first in (0..size).step_by(weights.batch()) {
            let words =
                (first..size.min(first + weights.batch())).map(|word| vocabulary.spell(word));
            table.extend(weights.scored(scorer, &words.collect())?);
        }
        Ok(Self { weigher: Weigher::Table(table), ..weights })
    }

    /// It has a table only if that comes from one transform for each term.
    fn without_slow_table(model: &'a Model, class: Option<&str>) -> Result<Self> {
        let terms = WordTerms::new(model)?;
        let score = ClassScore::new(model, model.class_or_only(class)?)?;
        let weigher = match terms.quick_table(&score)? {
            Some(table) => Weigher::Table(table),
            None => Weigher::Scorer(score.scorer(&|place| terms.holds(place))?),
        };
        Ok(Self { terms, score, weigher, remark: remark(model) })
    }

    pub(super) fn vocabulary(&self) -> &Vocabulary {
        &self.terms.vocabulary
    }

    /// How many words to weigh at once.
    fn batch(&self) -> usize {
        match &self.weigher {
            Weigher::Table(_) => 1 << 16,
            Weigher::Scorer(scorer) => scorer.batch() / self.length(),
        }
    }

    /// The weights of some words, without the bias.
    fn scored(&self, scorer: &TermScorer<'_>, words: &Sequences) -> Result<Vec<f64>> {
        let (words, mut weights) = (Vec::from_iter(words.iter()), vec![0.0; words.len()]);
        let add = &mut |word: usize, factor: f64, sums: &[f64]| weights[word] += factor * sums[0];
        self.terms.sums(scorer, &words, &Silent, add)?;
        Ok(weights)
    }

    /// The number of letters in a word.
    pub fn length(&self) -> usize {
        self.vocabulary().length
    }

    /// The constant that every weight includes.
    pub fn bias(&self) -> f64 {
        self.score.bias
    }

    /// Whether the weights stand in a table, so that each costs one look-up.
    #[doc(hidden)]
    pub fn is_table(&self) -> bool {
        matches!(self.weigher, Weigher::Table(_))
    }

    /// The weight of the word that starts at each position of a sequence, or NaN if that word holds
    /// a letter outside the alphabet. Case is ignored.
    ///
    /// Without a table each call takes some time to set up, so join short sequences with a letter
    /// such as `N` between them. The monitor then hears the progress.
    pub fn along(&self, sequence: &[u8], monitor: &dyn Monitor) -> Result<Vec<f64>> {
        let table = match &self.weigher {
            Weigher::Table(table) => table,
            Weigher::Scorer(scorer) => return self.score_along(scorer, sequence, monitor),
        };
        let Vocabulary { letters, length, .. } = self.vocabulary();
        let (letters, leading) = (letters.len(), table.len() / letters.len());
        let code = |letter| self.vocabulary().code(letter);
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

    /// The summed weights of each text's words.
    pub(super) fn sums(&self, texts: &[&[u8]]) -> Result<Vec<f64>> {
        // No word spans a space, and the last spaces give every letter a weight or a NaN.
        let mut joined = texts.join(&b' ');
        joined.resize(joined.len() + self.length(), b' ');
        let mut all = self.along(&joined, &Silent)?.into_iter();
        let sum = |text: &&[u8]| all.by_ref().take(text.len() + 1).filter(|w| !w.is_nan()).sum();
        Ok(texts.iter().map(sum).collect())
    }

    fn score_along(
        &self,
        scorer: &TermScorer<'_>,
        sequence: &[u8],
        monitor: &dyn Monitor,
    ) -> Result<Vec<f64>> {
        let (length, mut weights) = (self.length(), Vec::new());
        let count = (sequence.len() + 1).saturating_sub(length);
        while weights.len() < count {
            monitor.report(Event::progress("weighing", weights.len() as f64 / count as f64))?;
            let (mut places, mut distinct) = (HashMap::new(), Sequences::new());
            let mut place = |word: &[u8]| {
                let entry = places.entry(self.vocabulary().canonical(word)?);
                Some(*entry.or_insert_with_key(|word| {
                    distinct.push(word);
                    distinct.len() - 1
                }))
            };
            let words = sequence[weights.len()..].windows(length).take(self.batch());
            let places: Vec<Option<usize>> = words.map(&mut place).collect();
            let sums = self.scored(scorer, &distinct)?;
            let weight =
                |place: &Option<usize>| place.map_or(f64::NAN, |at| sums[at] + self.bias());
            weights.extend(places.iter().map(weight));
        }
        Ok(weights)
    }

    /// Shows `visit` every word with its weight, in alphabetical order. If the kernel reads both
    /// strands, only the earlier of a word and its reverse complement is shown. It refuses more
    /// than 2²⁸ words. The monitor hears if the kernel has terms that the weights leave out.
    pub fn for_each(
        &self,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&str, f64) -> Result<()>,
    ) -> Result<()> {
        let (vocabulary, length) = (self.vocabulary(), self.length());
        let size = vocabulary.size().filter(|&size| size <= MOST_LISTED).ok_or_else(|| {
            Error::usage(format!(
                "there are {}^{length} words, too many to list; list the strongest, or train with \
                 shorter words",
                vocabulary.letters.len()
            ))
        })?;
        self.remark.iter().try_for_each(|remark| monitor.note(remark))?;
        let step = self.batch();
        for first in (0..size).step_by(step) {
            monitor.report(Event::progress("weighing", first as f64 / size as f64))?;
            let words =
                (first..size.min(first + step)).filter(|&word| vocabulary.is_canonical(word));
            let spelt: Sequences = words.clone().map(|word| vocabulary.spell(word)).collect();
            let sums = match &self.weigher {
                Weigher::Table(table) => words.map(|word| table[word]).collect(),
                Weigher::Scorer(scorer) => self.scored(scorer, &spelt)?,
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

pub(super) fn top_words<'a>(
    model: &'a Model,
    class: &str,
    top: usize,
) -> Result<Vec<TermWeight<'a>>> {
    let weights = WordWeights::without_slow_table(model, Some(class))?;
    let (class, vocabulary) = (model.find_class(class)?, weights.vocabulary());
    let ranked = match &weights.weigher {
        Weigher::Table(table) => {
            let strongest = vocabulary.strongest(table, top).into_iter();
            strongest.map(|word| (vocabulary.spell(word), table[word])).collect()
        }
        Weigher::Scorer(scorer) => strongest_in_support(&weights, scorer, top)?,
    };
    let named = ranked.into_iter().map(|(word, weight)| {
        let term = Cow::from(String::from_utf8_lossy(&word).into_owned());
        TermWeight { class: &model.classes[class], term, weight }
    });
    Ok(named.collect())
}

/// The `top` words of the heaviest support vectors, with their weights.
fn strongest_in_support(
    weights: &WordWeights<'_>,
    scorer: &TermScorer<'_>,
    top: usize,
) -> Result<Vec<(Vec<u8>, f64)>> {
    let (score, vocabulary) = (&weights.score, weights.vocabulary());
    let budget = match scorer.is_primal() {
        true => LETTERS,
        false => {
            (PAIRS / score.support.total_letters().max(1)).clamp(2 * vocabulary.length, LETTERS)
        }
    };
    // A space is in no alphabet, so no word spans two sequences.
    let text = score.heaviest().flat_map(|sequence| sequence.iter().chain(b" ")).take(budget);
    let text: Vec<u8> = text.copied().collect();
    let mut words: Vec<_> =
        text.windows(vocabulary.length).filter_map(|word| vocabulary.canonical(word)).collect();
    words.sort_unstable();
    words.dedup();

    let weights = weights.scored(scorer, &words.iter().collect())?;
    let mut ranked: Vec<_> = words.into_iter().zip(weights).collect();
    sort_down(&mut ranked, |word| word.1);
    ranked.truncate(top);
    Ok(ranked)
}
