//! What a user has said about how documents are read.

use mercer_text::{Language, Ngrams, Numbers, TermFrequency, Vectorizer};

use crate::{Error, KernelSpec, Result};

/// How documents are turned into terms. What is `None` has the default of a [`Vectorizer`], except
/// that the kernel `diffusion` takes raw counts with no idf.
///
/// An option that is set but does not apply to the kernel is an error.
///
/// ```
/// let mut options = mercer::TextOptions::default();
/// options.language = Some("de".parse()?);
/// options.word_ngrams = Some("1-2".parse()?);
/// let trainer = mercer::Trainer::new().text(options);
/// # Ok::<(), mercer::text::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TextOptions {
    /// The language of the stemmer and the stop list.
    pub language: Option<Language>,
    /// Whether words are reduced to their stems.
    pub stem: Option<bool>,
    /// Whether stop words are left out.
    pub drop_stop_words: Option<bool>,
    /// What becomes of numbers.
    pub numbers: Option<Numbers>,
    /// The lengths of word n-grams.
    pub word_ngrams: Option<Ngrams>,
    /// The lengths of character n-grams, which are counted beside the words.
    pub char_ngrams: Option<Ngrams>,
    /// The fewest training documents that must hold a term.
    pub min_df: Option<usize>,
    /// How many terms to keep, by information gain.
    pub top_terms: Option<usize>,
    /// What repeats of a term weigh.
    pub term_frequency: Option<TermFrequency>,
    /// Whether a term that is in df of N training documents is multiplied by ln(N/df).
    pub idf: Option<bool>,
}

/// What a kernel sees of a document. Each has all the options of the one before.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum View {
    Characters,
    Words,
    Terms,
}

impl TextOptions {
    /// The flag of each option that is set, with the first view that has it.
    pub(crate) fn given(&self) -> impl Iterator<Item = (&'static str, View)> {
        let options = [
            (self.language.is_some(), "--language", View::Words),
            (self.stem.is_some(), "--no-stemming", View::Words),
            (self.drop_stop_words.is_some(), "--stop-words", View::Words),
            (self.numbers.is_some(), "--numbers", View::Words),
            (self.word_ngrams.is_some(), "--ngrams", View::Terms),
            (self.char_ngrams.is_some(), "--char-ngrams", View::Terms),
            (self.min_df.is_some(), "--min-df", View::Terms),
            (self.top_terms.is_some(), "--top-terms", View::Terms),
            (self.term_frequency.is_some(), "--tf", View::Terms),
            (self.idf.is_some(), "--no-idf", View::Terms),
        ];
        options.into_iter().filter_map(|(is_set, flag, view)| is_set.then_some((flag, view)))
    }

    pub(crate) fn vectorizer(&self, spec: &KernelSpec, view: View) -> Result<Vectorizer> {
        if let Some((flag, _)) = self.given().find(|&(_, needs)| needs > view) {
            return Err(Error::usage(format!(
                "{flag} does not apply to kernel {spec}, which reads a document as a string of {}",
                if view == View::Words { "words" } else { "characters" }
            )));
        }
        let usual = match spec.is("diffusion") {
            true => Vectorizer::new().term_frequency(TermFrequency::Raw).idf(false),
            false => Vectorizer::new(),
        };
        let vectorizer = Vectorizer::new()
            .language(self.language.unwrap_or(usual.get_language()))
            .stem(self.stem.unwrap_or(usual.get_stem()))
            .drop_stop_words(self.drop_stop_words.unwrap_or(usual.get_drop_stop_words()))
            .numbers(self.numbers.unwrap_or(usual.get_numbers()))
            .word_ngrams(self.word_ngrams.unwrap_or(usual.get_word_ngrams()))
            .char_ngrams(self.char_ngrams.unwrap_or(usual.get_char_ngrams()))
            .min_df(self.min_df.unwrap_or(usual.get_min_df()))
            .top_terms(self.top_terms)
            .term_frequency(self.term_frequency.unwrap_or(usual.get_term_frequency()))
            .idf(self.idf.unwrap_or(usual.get_idf()));
        vectorizer.check()?;
        let language = vectorizer.get_language();
        let lacks = [
            (self.stem.is_some() && !language.has_stemmer(), "--no-stemming", "stemmer"),
            (
                self.drop_stop_words.is_some() && language.stop_list().is_empty(),
                "--stop-words",
                "stop list",
            ),
        ];
        if let Some((_, flag, what)) = lacks.into_iter().find(|&(lacks, ..)| lacks) {
            return Err(Error::usage(format!(
                "{flag} does not apply, as the language `{language}` has no {what}; name another with --language"
            )));
        }
        Ok(vectorizer)
    }
}

/// The settings that count in a view, for the log.
pub(crate) fn describe(vectorizer: &Vectorizer, view: View) -> String {
    if view == View::Characters {
        return "characters".into();
    }
    let language = vectorizer.get_language();
    let mut parts = vec![format!("language {language}")];
    let mut say = |holds: bool, part: String| parts.extend(holds.then_some(part));
    say(vectorizer.get_stem() && language.has_stemmer(), "stems".into());
    let stop_words = vectorizer.get_stop_list().len();
    say(stop_words > 0, format!("{stop_words} stop words dropped"));
    say(true, format!("numbers {}", vectorizer.get_numbers()));
    if view == View::Terms {
        let (words, characters) = (vectorizer.get_word_ngrams(), vectorizer.get_char_ngrams());
        say(true, format!("n-grams {words}"));
        say(characters != Ngrams::NONE, format!("character n-grams {characters}"));
        say(true, format!("min df {}", vectorizer.get_min_df()));
        say(vectorizer.get_top_terms().is_some(), "chosen by information gain".into());
        say(true, format!("tf {}", vectorizer.get_term_frequency()));
        say(vectorizer.get_idf(), "idf".into());
    }
    parts.join(", ")
}
