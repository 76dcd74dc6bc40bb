//! The settings, and the characters and words that string kernels read.

use rayon::prelude::*;

use crate::analysis::Analysis;
use crate::normalize::{collapse, normalize};
use crate::segment::{Kind, segment};
use crate::{Error, Language, Ngrams, Numbers, Recipe, Result, TermFrequency};

/// How documents become vectors. The [crate's page](crate) gives the steps.
///
/// ```
/// use mercer_text::{Labels, Language, TermFrequency, Vectorizer};
///
/// let vectorizer = Vectorizer::new()
///     .language(Language::German)
///     .word_ngrams("1-2".parse()?)
///     .term_frequency(TermFrequency::Binary);
/// let (pipeline, _) = vectorizer.fit_transform(&["Die großen Häuser"], Labels::None)?;
/// assert_eq!(pipeline.terms(), ["gross", "gross haus", "haus"]);
/// assert_eq!(pipeline.spellings(), ["grossen", "grossen häuser", "häuser"]);
/// # Ok::<(), mercer_text::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Vectorizer {
    pub(crate) analysis: Analysis,
    pub(crate) min_df: usize,
    pub(crate) top_terms: Option<usize>,
    pub(crate) term_frequency: TermFrequency,
    pub(crate) idf: bool,
    pub(crate) unit_length: bool,
}

impl Default for Vectorizer {
    fn default() -> Self {
        Self {
            analysis: Analysis {
                recipe: Recipe::Plain,
                language: Language::None,
                stem: true,
                drop_stop_words: true,
                stop_list: None,
                telling_elisions: true,
                numbers: Numbers::Shape,
                word_ngrams: Ngrams::SINGLE,
                char_ngrams: Ngrams::NONE,
            },
            min_df: 1,
            top_terms: None,
            term_frequency: TermFrequency::Log,
            idf: true,
            unit_length: true,
        }
    }
}

/// A setter and a getter for each setting.
macro_rules! settings {
    ($($(#[$doc:meta])* $set:ident, $get:ident: $type:ty = $($field:ident).+;)*) => {$(
        $(#[$doc])*
        pub fn $set(mut self, $set: $type) -> Self {
            self.$($field).+ = $set;
            self
        }

        #[doc = concat!("The setting of [`Vectorizer::", stringify!($set), "`].")]
        pub fn $get(&self) -> $type {
            self.$($field).+
        }
    )*};
}

impl Vectorizer {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The default settings of a recipe. Those of [`Vectorizer::new`] are the plain one's.
    pub fn of(recipe: Recipe) -> Self {
        let all = Self::new().recipe(recipe);
        match recipe {
            Recipe::Plain => all,
            Recipe::Rich => all.word_ngrams(Ngrams::UP_TO_PAIRS).char_ngrams(Ngrams::FOUR),
        }
    }

    settings! {
        /// The recipe, without the lengths of n-grams that [`Vectorizer::of`] gives it.
        recipe, get_recipe: Recipe = analysis.recipe;
        /// The language of the stemmer and the stop list. The default, [`Language::None`], has
        /// neither, so that it suits any text.
        language, get_language: Language = analysis.language;
        /// Whether to reduce words to their stems, if the language has a stemmer. On by default.
        stem, get_stem: bool = analysis.stem;
        /// Whether to leave out the words of the stop list. On by default.
        drop_stop_words, get_drop_stop_words: bool = analysis.drop_stop_words;
        /// What becomes of numbers. [`Numbers::Shape`] by default.
        numbers, get_numbers: Numbers = analysis.numbers;
        /// The lengths of word n-grams. Single words by default.
        word_ngrams, get_word_ngrams: Ngrams = analysis.word_ngrams;
        /// The lengths of character n-grams, which are counted beside the words. None by default.
        char_ngrams, get_char_ngrams: Ngrams = analysis.char_ngrams;
        /// The fewest training documents that must hold a term, at least 1. 1 by default.
        min_df, get_min_df: usize = min_df;
        /// Keeps only so many terms, at least 1: those of highest information gain, as
        /// [`Labels`](crate::Labels) defines it, and the first in order among equals. All are kept by
        /// default.
        top_terms, get_top_terms: Option<usize> = top_terms;
        /// Whether the French `n'` and `qu'` count as words, where other elided words are dropped.
        /// On by default.
        telling_elisions, get_telling_elisions: bool = analysis.telling_elisions;
        /// What repeats of a term weigh. [`TermFrequency::Log`] by default.
        term_frequency, get_term_frequency: TermFrequency = term_frequency;
        /// Whether to multiply by ln(N/df), for a term in df of N training documents. On by
        /// default.
        idf, get_idf: bool = idf;
        /// Whether to scale each row that is not empty to a Euclidean length of 1. On by default.
        unit_length, get_unit_length: bool = unit_length;
    }

    /// A stop list in place of the language's. Its words are normalised as documents are, and
    /// matched before stemming.
    pub fn stop_list(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.analysis.stop_list = Some(words.into_iter().map(Into::into).collect());
        self
    }

    /// The stop list in use, which is empty if stop words are kept.
    pub fn get_stop_list(&self) -> Vec<String> {
        self.analysis.stop_list().into_iter().map(String::from).collect()
    }

    /// Refuses settings that could leave no term. Counting does this first.
    pub fn check(&self) -> Result<()> {
        if self.min_df == 0 {
            Err(Error::setting("the minimum document frequency", "0", "1 or more"))
        } else if self.top_terms == Some(0) {
            Err(Error::setting("the number of top terms", "0", "1 or more"))
        } else if [self.analysis.word_ngrams, self.analysis.char_ngrams] == [Ngrams::NONE; 2] {
            let expected = "a length, or one for character n-grams";
            Err(Error::setting("the length of word n-grams", "none", expected))
        } else {
            Ok(())
        }
    }

    /// Each document normalised, with one space for each run of white space and none at its ends:
    /// the input of a string kernel over characters.
    ///
    /// ```
    /// let texts = mercer_text::Vectorizer::new().characters(&[" Ｔhe ﬁrst\r\nStraße! "]);
    /// assert_eq!(texts, ["the first strasse!"]);
    /// ```
    pub fn characters(&self, documents: &[impl AsRef<str> + Sync]) -> Vec<String> {
        characters(self.analysis.language, &borrow(documents))
    }

    /// Each document's words in order, under the settings for stems, stop words and numbers: the
    /// input of a string kernel over words. In a script without spaces, each letter is a word.
    ///
    /// ```
    /// use mercer_text::{Language, Vectorizer};
    ///
    /// let vectorizer = Vectorizer::new().language(Language::English);
    /// let words = vectorizer.words(&["Prices fell 2.5% in 東京"]);
    /// assert_eq!(words, [["price", "fell", "#.#", "東", "京"]]);
    /// ```
    pub fn words(&self, documents: &[impl AsRef<str> + Sync]) -> Vec<Vec<String>> {
        words(&self.analysis, &borrow(documents))
    }
}

pub(crate) fn borrow(documents: &[impl AsRef<str>]) -> Vec<&str> {
    documents.iter().map(AsRef::as_ref).collect()
}

fn characters(language: Language, documents: &[&str]) -> Vec<String> {
    let read = |text: &mut String, document: &&str| {
        normalize(document, language, text);
        collapse(text)
    };
    documents.par_iter().map_init(String::new, read).collect()
}

fn words(analysis: &Analysis, documents: &[&str]) -> Vec<Vec<String>> {
    let stop_words = analysis.stop_words();
    // The distinct words that a thread has met, and their stems; a stop word has none.
    let start = || (stop_words.clone(), vec![None; stop_words.strings.len()]);
    let sequences = documents.par_iter().map_init(start, |(met, stems), document| {
        let (mut text, mut shape, mut words) = (String::new(), String::new(), Vec::new());
        normalize(document, analysis.language, &mut text);
        segment(&text, |word, kind| {
            let word = &text[word];
            if kind != Kind::Word {
                return words.push(word.to_owned());
            }
            let (elided, rest) = analysis.split_elision(word);
            for word in elided.into_iter().chain(analysis.spelling(rest, &mut shape)) {
                let id = met.intern(word) as usize;
                if id == stems.len() {
                    stems.push(Some(analysis.stem(word).into_owned()));
                }
                words.extend(stems[id].clone());
            }
        });
        words
    });
    sequences.collect()
}
