//! The languages, with their codes and stemmers.

use std::fmt;
use std::str::FromStr;

use rust_stemmers::{Algorithm, Stemmer};

use crate::{Error, Result};

macro_rules! languages {
    (stemmed: $($stemmed:ident $stemmed_code:literal)*; others: $($other:ident $code:literal)*) => {
        /// The language of the documents. It decides the stemmer and the stop list, and for Turkish
        /// the folding of `I` and `İ`. Words are found alike in all, so [`Language::None`] serves
        /// any language that is not listed, and mixtures.
        ///
        /// It is parsed from its English name or ISO 639-1 code in any letter case, with or without
        /// a region (`pt-BR`), and displayed as its name in lower case.
        ///
        /// The stemmers are Snowball's. The stop lists come from the crate `stop-words`: NLTK's
        /// where it has one, else that of Stopwords ISO, less the negations and question words.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Language {
            /// No stemmer and no stop list.
            None,
            $(#[doc = concat!("`", $stemmed_code, "`, with a stemmer.")] $stemmed,)*
            $(#[doc = concat!("`", $code, "`, without a stemmer.")] $other,)*
        }

        impl Language {
            /// Every language.
            pub const ALL: &[Self] = &[Self::None, $(Self::$stemmed,)* $(Self::$other,)*];

            /// The ISO 639-1 code, or `none`.
            pub fn code(self) -> &'static str {
                match self {
                    Self::None => "none",
                    $(Self::$stemmed => $stemmed_code,)*
                    $(Self::$other => $code,)*
                }
            }

            /// Whether its words can be stemmed.
            pub fn has_stemmer(self) -> bool {
                self.stemmer().is_some()
            }

            pub(crate) fn stemmer(self) -> Option<Stemmer> {
                match self {
                    $(Self::$stemmed => Some(Stemmer::create(Algorithm::$stemmed)),)*
                    _ => None,
                }
            }
        }
    };
}

languages! {
    stemmed: Arabic "ar" Danish "da" Dutch "nl" English "en" Finnish "fi" French "fr" German "de"
        Greek "el" Hungarian "hu" Italian "it" Norwegian "no" Portuguese "pt" Romanian "ro"
        Russian "ru" Spanish "es" Swedish "sv" Tamil "ta" Turkish "tr";
    others: Bengali "bn" Bulgarian "bg" Burmese "my" Catalan "ca" Chinese "zh" Croatian "hr"
        Czech "cs" Gujarati "gu" Hebrew "he" Hindi "hi" Indonesian "id" Japanese "ja" Khmer "km"
        Korean "ko" Lao "lo" Marathi "mr" Nepali "ne" Persian "fa" Polish "pl" Slovak "sk"
        Swahili "sw" Telugu "te" Thai "th" Ukrainian "uk" Urdu "ur" Vietnamese "vi"
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_ascii_lowercase())
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let given = text.trim().to_ascii_lowercase();
        let code = given.split_once(['-', '_']).map_or(&*given, |(code, _region)| code);
        // Bokmål and Nynorsk have codes of their own.
        let code = if matches!(code, "nb" | "nn") { "no" } else { code };
        let found = Self::ALL.iter().find(|l| l.code() == code || l.to_string() == given);
        found.copied().ok_or_else(|| {
            let mut names: Vec<String> = Self::ALL[1..].iter().map(Self::to_string).collect();
            names.sort();
            let names = names.join(", ");
            let expected =
                format!("none, which suits any language, or the name or code of one of {names}");
            Error::setting("the language", text, expected)
        })
    }
}
