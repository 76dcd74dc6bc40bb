//! Which words of sequences make a class's score.

use std::borrow::Cow;

use mercer_gram::{Expansion, Silent};
use mercer_kernels::Predictor;
use mercer_kernels::string::{Alphabet, Sequences};

use crate::kernel::Term;
use crate::space::Basis;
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
            let is_aligned = term.values.get("pairs").is_some_and(|pairs| pairs == "aligned");
            let key = match term.entry.name {
                _ if is_aligned || term.values.contains_key("markers") => return None,
                "gkm" => "l",
                "spectrum" | "mismatch" | "window" => "k",
                _ => return None,
            };
            term.values.get(key)?.parse().ok()
        };
        self.alphabet()?;
        self.kernel().terms.iter().try_fold(0, |longest, term| Some(length(term)?.max(longest)))
    }

    /// The `top` words that speak most for a class, from the highest weight down. A word's weight
    /// is the class's score for that word alone, less the bias.
    ///
    /// The words tried are those of the class's heaviest support vectors, up to 262,144 letters.
    /// If the kernel reads both strands, a word also stands for its reverse complement.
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
        let (Basis::Sequences(space), Some(length)) = (&self.basis, self.word_length()) else {
            return Err(Error::usage(format!(
                "kernel {} has no words to weigh; that takes `gkm`, `spectrum`, `mismatch` or \
                 `window`, on sequences",
                self.kernel()
            )));
        };
        let class = self.find_class(class)?;
        let (places, coefficients): (Vec<_>, Vec<_>) = self.terms_of(class).into_iter().unzip();
        let support = space.samples.select(&places)?;
        let mut expansion = Expansion::new(places.len());
        expansion.push(coefficients.iter().copied().enumerate(), 0.0)?;
        let predictor = Predictor::new(&space.built.kernel, &support, &expansion)?;

        let mut own: Vec<_> = support.iter().zip(coefficients).filter(|one| one.1 > 0.0).collect();
        own.sort_by(|a, b| b.1.total_cmp(&a.1));
        let budget = match predictor.is_folded() {
            true => LETTERS,
            false => (PAIRS / support.total_letters().max(1)).clamp(2 * length, LETTERS),
        };
        // A space is in no alphabet, so no word spans two sequences.
        let text = own.iter().flat_map(|(sequence, _)| sequence.iter().chain(b" ")).take(budget);
        let has_two = |term: &Term| term.values.get("strands").is_some_and(|count| count == "2");
        let both_strands = self.kernel().terms.iter().all(has_two);
        let words = distinct_words(text, length, &space.encoder.alphabet, both_strands);

        let weights = predictor.decision_values(&words, &Silent)?;
        let mut ranked: Vec<_> = words.iter().zip(weights).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let named = ranked.into_iter().take(top).map(|(word, weight)| {
            let term = Cow::from(String::from_utf8_lossy(word).into_owned());
            TermWeight { class: &self.classes[class], term, weight }
        });
        Ok(named.collect())
    }

    /// The support vectors and coefficients of a class's score: the mean of the subproblems that
    /// are for or against it.
    fn terms_of(&self, class: usize) -> Vec<(usize, f64)> {
        let (mut sums, mut count) = (vec![0.0; self.ids.len()], 0.0);
        let is_pair = self.multiclass().is_none();
        for (problem, output) in self.expansion.outputs().enumerate() {
            let sign = match self.rule.sides(problem) {
                (_, positive) if positive == class => 1.0,
                (negative, _) if is_pair || negative == Some(class) => -1.0,
                _ => continue,
            };
            count += 1.0;
            output.indices.iter().zip(output.coefficients).for_each(|(&i, b)| sums[i] += sign * b);
        }
        let terms = sums.into_iter().enumerate().filter(|&(_, sum)| sum != 0.0);
        terms.map(|(place, sum)| (place, sum / count)).collect()
    }
}

/// The words that lie wholly in the alphabet, sorted. Of two strands, the earlier spelling is kept.
fn distinct_words<'t>(
    text: impl Iterator<Item = &'t u8>,
    length: usize,
    alphabet: &Alphabet,
    both_strands: bool,
) -> Sequences {
    let letters = alphabet.letters().as_bytes();
    let place = |letter: u8| letters.iter().position(|&own| own == letter);
    let code = |&letter: &u8| match letter.to_ascii_uppercase() {
        b'T' | b'U' if alphabet.is_nucleic() => Some(3),
        upper => place(letter).or_else(|| place(upper)),
    };
    let codes: Vec<Option<usize>> = text.map(code).collect();
    let spell = |word: &[Option<usize>]| -> Option<Vec<u8>> {
        let forward: Vec<u8> = word.iter().map(|&c| Some(letters[c?])).collect::<Option<_>>()?;
        let reverse = || word.iter().rev().flatten().map(|&c| letters[3 - c]).collect();
        Some(if both_strands { forward.min(reverse()) } else { forward })
    };
    let mut words: Vec<_> = codes.windows(length).filter_map(spell).collect();
    words.sort_unstable();
    words.dedup();
    words.into_iter().collect()
}
