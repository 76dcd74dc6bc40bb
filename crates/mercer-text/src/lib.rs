#![doc = include_str!("../README.md")]
//!
//! A [`Vectorizer`] holds the settings. Fitting it gives a [`Pipeline`], which knows the
//! vocabulary and turns any documents into [`Features`]: a row each, and a column for each term.
//!
//! To cross-validate, read the documents once with [`Vectorizer::count`], and fit the [`Counts`]
//! on the training rows of each fold.
//!
//! # From a document to a row
//!
//! 1. **Normalise:** NFKC and case folding. Invisible characters such as the soft hyphen are
//!    removed, and `’` becomes `'`.
//! 2. **Split into words** at the boundaries of Unicode's UAX 29. A word starts at its first
//!    letter or digit, loses trailing underscores, and is cut to [`MAX_WORD`] characters.
//! 3. **Drop stop words and stem** the others, if a [`Language`] is given, and treat [`Numbers`].
//! 4. **Count terms**, of the kinds below.
//! 5. **Keep** those in enough training documents, and then, if asked, the most informative.
//! 6. **Weigh** each by its [`TermFrequency`] times ln(N/df), and scale the row to unit length.
//!
//! That is the plain [`Recipe`]. The rich one, [`Vectorizer::of`]`(Recipe::Rich)`, suits classifiers better.
//!
//! | term | its name |
//! |---|---|
//! | a word | `oil` |
//! | a number, by its shape | `#,###` |
//! | a word n-gram, which passes over punctuation and stop words | `crude oil` |
//! | 1 or 2 adjacent characters of Chinese or Japanese | `東京` |
//! | 1 to 3 adjacent letters of Thai, Lao, Khmer, Burmese or a Tai script, with their marks | `น้ำ` |
//! | a character n-gram of [`Vectorizer::characters`] | `[e oi]` |
//!
//! No two kinds share a name. The scripts without spaces need no setting: their n-grams stand in
//! for words, and take no part in word n-grams.
//!
//! Memory is linear in the size of the documents, and so is time, apart from sorting the distinct
//! terms. Work runs on rayon's current pool, and no result depends on the number of threads.

mod analysis;
mod counts;
mod error;
mod fit;
mod gain;
mod language;
mod normalize;
mod options;
mod pipeline;
mod reader;
mod rich;
mod segment;
mod stop_list;
mod strings;
mod vectorizer;

pub use counts::Counts;
pub use error::{Error, Result};
pub use gain::Labels;
pub use language::Language;
pub use options::{Ngrams, Numbers, Recipe, TermFrequency};
pub use pipeline::{Features, Pipeline};
pub use segment::MAX_WORD;
pub use sprs;
pub use vectorizer::Vectorizer;
