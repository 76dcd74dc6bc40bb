//! Which words of sequences make a class's score.

use std::borrow::Cow;

use crate::class_score::ClassScore;
use crate::kernel::Term;
use crate::vocabulary::Vocabulary;
use crate::{Error, Model, Result, TermWeight};

/// The most letters that words are taken from, for one class.
const LETTERS: usize = 1 << 18;
/// Without a folded table, the most pairs of a word and a support vector's letter.
const PAIRS: usize = 1 << 30;

impl Model {
    /// The length of the words that [`top_words`](Self::top_words) scores. `None` unless the kernel
    /// compares the words of sequences wherever they lie.
    pub fn word_length(&self) -> Option<usize> {
        let length = |term: &Term| -> Option<usize> {
            let key = term.entry.length_key()?;
            let is_anywhere = !term.is_aligned() && !term.values.contains_key("markers");
            term.values.get(key).filter(|_| is_anywhere)?.parse().ok()
        };
        self.alphabet()?;
        self.kernel().terms.iter().try_fold(0, |longest, term| Some(length(term)?.max(longest)))
    }

    /// The `top` words that speak most for a class, from the highest weight down. A word's weight
    /// is the class's score for that word alone, less the bias.
    ///
    /// All words are tried if the kernel has a quick table of them. Else they are those of the
    /// class's heaviest support vectors, up to 262,144 letters. If the kernel reads both strands,
    /// a word also stands for its reverse complement.
    ///
    /// ```
    /// use mercer::{Dataset, Silent, Trainer};
    ///
    /// let sequences = ["MWWWA", "KWWWL", "MPPPA", "KPPPL"];
    /// let data = Dataset::from_sequences(sequences).with_labels(["w", "w", "p", "p"])?;
    /// let model = Trainer::new().kernel("spectrum:k=3".parse()?).fit(&data, &Silent)?;
    /// assert_eq!(model.top_words("w", 1)?[0].term, "WWW");
    /// # Ok::<(), mercer::Error>(())
    /// ```
    pub fn top_words(&self, class: &str, top: usize) -> Result<Vec<TermWeight<'_>>> {
        let length = self.word_length().ok_or_else(|| self.has_no_words())?;
        let class = self.find_class(class)?;
        let score = self.class_score(class)?;
        let vocabulary = Vocabulary::new(self, score.alphabet(), length);
        let ranked = match vocabulary.quick_table(&score)? {
            Some(table) => {
                let strongest = vocabulary.strongest(&table, top).into_iter();
                strongest.map(|word| (vocabulary.spell(word), table[word])).collect()
            }
            None => strongest_in_support(&score.folded()?, &vocabulary, top)?,
        };
        let named = ranked.into_iter().map(|(word, weight)| {
            let term = Cow::from(String::from_utf8_lossy(&word).into_owned());
            TermWeight { class: &self.classes[class], term, weight }
        });
        Ok(named.collect())
    }

    pub(crate) fn has_no_words(&self) -> Error {
        Error::usage(format!(
            "kernel {} has no words to weigh; that takes `gkm`, `spectrum`, `mismatch` or \
             `window`, on sequences",
            self.kernel()
        ))
    }
}

/// The `top` words of the heaviest support vectors, with their weights.
fn strongest_in_support(
    score: &ClassScore<'_>,
    vocabulary: &Vocabulary,
    top: usize,
) -> Result<Vec<(Vec<u8>, f64)>> {
    let budget = match score.is_folded() {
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

    let weights = score.sums(&words.iter().collect())?;
    let mut ranked: Vec<_> = words.into_iter().zip(weights).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked.truncate(top);
    Ok(ranked)
}
