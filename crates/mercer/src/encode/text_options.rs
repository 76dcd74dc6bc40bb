//! What a user has said about how documents are read.

use std::fmt::Display;

use mercer_gram::setting::{
    CHAR_NGRAMS, IDF, LANGUAGE, MIN_DF, NGRAMS, NUMBERS, RECIPE, STEM, STOP_WORDS, TF, TOP_TERMS,
};
use mercer_text::{Language, Ngrams, Numbers, Recipe, TermFrequency, Vectorizer};

use crate::{Error, Result, Setting};

/// Declares each option once: its field, which is named as the [`Vectorizer`]'s setter is, its
/// setting, and the first [`View`] that has it.
macro_rules! options {
    ($($(#[$doc:meta])* $field:ident: $type:ty, $setting:ident, $view:ident;)*) => {
        /// How documents are turned into terms. What is `None` has the default of the [`Recipe`],
        /// except that the kernel `diffusion` takes raw counts with no idf.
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
            $($(#[$doc])* pub $field: Option<$type>,)*
        }

        impl TextOptions {
            pub(crate) fn given(&self) -> impl Iterator<Item = (Setting, View)> {
                [$(self.$field.map(|_| ($setting, View::$view))),*].into_iter().flatten()
            }

            /// The options that are set, with their values.
            pub(crate) fn values(&self) -> impl Iterator<Item = (Setting, String)> {
                [$(self.$field.map(|value| ($setting, value.to_string()))),*].into_iter().flatten()
            }

            /// Sets the option of this name, if there is one.
            pub(crate) fn set(&mut self, name: &str, text: &str) -> Option<Result<()>> {
                let refuse = |reason: String| Error::usage(format!("{name}={text}: {reason}"));
                $(if name == $setting.name() {
                    let value = text.parse::<$type>().map_err(|error| refuse(error.to_string()));
                    return Some(value.map(|value| self.$field = Some(value)));
                })*
                None
            }

            fn apply(&self, mut vectorizer: Vectorizer) -> Vectorizer {
                $(if let Some(value) = self.$field {
                    vectorizer = vectorizer.$field(value.into());
                })*
                vectorizer
            }
        }
    };
}

options! {
    /// The language of the stemmer and the stop list.
    language: Language, LANGUAGE, Words;
    /// Whether words are reduced to their stems.
    stem: bool, STEM, Words;
    /// Whether stop words are left out.
    drop_stop_words: bool, STOP_WORDS, Words;
    /// What becomes of numbers.
    numbers: Numbers, NUMBERS, Words;
    /// Which terms there are, and how they are weighed. The default is the rich recipe for the
    /// linear kernel, unless n-grams, `top_terms`, `term_frequency` or `idf` are set; else the plain one.
    recipe: Recipe, RECIPE, Terms;
    /// The lengths of word n-grams.
    word_ngrams: Ngrams, NGRAMS, Terms;
    /// The lengths of character n-grams, which are counted beside the words.
    char_ngrams: Ngrams, CHAR_NGRAMS, Terms;
    /// The fewest training documents that must hold a term.
    min_df: usize, MIN_DF, Terms;
    /// How many terms to keep, by information gain.
    top_terms: usize, TOP_TERMS, Terms;
    /// What repeats of a term weigh.
    term_frequency: TermFrequency, TF, Terms;
    /// Whether a term that is in df of N training documents is multiplied by ln(N/df).
    idf: bool, IDF, Terms;
}

/// What a kernel sees of a document. Each has all the options of the one before.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum View {
    Characters,
    Words,
    Terms,
}

impl TextOptions {
    pub(crate) fn has(name: &str) -> bool {
        Self::default().set(name, "").is_some()
    }

    /// Whether they say which terms there are, or what those weigh.
    pub(crate) fn spells_terms(&self) -> bool {
        self.given().any(|(own, _)| [NGRAMS, CHAR_NGRAMS, TOP_TERMS, TF, IDF].contains(&own))
    }

    /// The `usual` settings with these options, for a `kernel` that has this view.
    pub(crate) fn vectorizer(
        &self,
        usual: Vectorizer,
        kernel: impl Display,
        view: View,
    ) -> Result<Vectorizer> {
        if let Some((setting, _)) = self.given().find(|&(_, needs)| needs > view) {
            return Err(Error::usage(format!(
                "{setting} does not apply to kernel {kernel}, which reads a document as a string of {}",
                if view == View::Words { "words" } else { "characters" }
            )));
        }
        let vectorizer = self.apply(usual);
        vectorizer.check()?;
        let language = vectorizer.get_language();
        let has_stop_list = !language.stop_list().is_empty();
        let lacks = [
            (self.stem.is_some() && !language.has_stemmer(), STEM, "stemmer"),
            (self.drop_stop_words.is_some() && !has_stop_list, STOP_WORDS, "stop list"),
        ];
        if let Some((_, setting, what)) = lacks.into_iter().find(|&(lacks, ..)| lacks) {
            return Err(Error::usage(format!(
                "{setting} does not apply, as the language `{language}` has no {what}; name another with {LANGUAGE}"
            )));
        }
        Ok(vectorizer)
    }
}

/// The settings that count in a view, for the log.
pub(crate) fn describe_text(vectorizer: &Vectorizer, view: View) -> String {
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
        say(vectorizer.get_recipe() == Recipe::Rich, "rich recipe".into());
        say(true, format!("n-grams {words}"));
        say(characters != Ngrams::NONE, format!("character n-grams {characters}"));
        say(true, format!("min df {}", vectorizer.get_min_df()));
        say(vectorizer.get_top_terms().is_some(), "chosen by information gain".into());
        say(true, format!("tf {}", vectorizer.get_term_frequency()));
        say(vectorizer.get_idf(), "idf".into());
    }
    parts.join(", ")
}
