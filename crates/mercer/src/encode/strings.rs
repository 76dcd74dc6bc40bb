//! Documents as strings of characters or of words.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use mercer_data::Texts;
use mercer_kernels::text::Symbols;
use mercer_text::Vectorizer;

use super::encoder::Sampled;
use super::text_options::describe_text;
use super::{Encoded, Encoder, Fold, View};
use crate::{Dataset, Kind, Monitor, Result};

pub(crate) struct Strings {
    pub vectorizer: Vectorizer,
    pub view: View,
    /// The number of each word in the samples.
    lexicon: HashMap<String, u32>,
}

impl Strings {
    /// Numbering the words learns nothing, so all folds share it.
    pub fn fit(
        vectorizer: Vectorizer,
        view: View,
        documents: &Texts,
        fold: &Fold<'_>,
        monitor: &dyn Monitor,
    ) -> Result<Encoded<Self>> {
        monitor.note(&format!("text: {}", describe_text(&vectorizer, view)))?;
        fold.shared.get(view, || {
            let texts = normalized(&vectorizer, view, &Vec::from_iter(documents.iter()));
            Ok(Self::of_normalized(vectorizer, view, texts.iter().map(String::as_str)))
        })
    }

    /// The samples of texts that [`normalized`] or [`spell`](Self::spell) made.
    pub fn of_normalized<'t>(
        vectorizer: Vectorizer,
        view: View,
        texts: impl Iterator<Item = &'t str>,
    ) -> Encoded<Self> {
        let mut encoder = Self { vectorizer, view, lexicon: HashMap::new() };
        let (samples, new_words) = encoder.number(texts);
        encoder.lexicon = new_words.into_iter().map(|(word, id)| (word.to_owned(), id)).collect();
        (encoder.into(), samples.into())
    }

    /// Samples as normalised text again.
    pub fn spell(&self, samples: &Symbols) -> Texts {
        let mut words = vec![""; self.lexicon.len()];
        self.lexicon.iter().for_each(|(word, &id)| words[id as usize] = word);
        let spell = |string: &[u32]| -> String {
            match self.view {
                View::Characters => string.iter().filter_map(|&c| char::from_u32(c)).collect(),
                _ => string.iter().map(|&id| words[id as usize]).collect::<Vec<_>>().join(" "),
            }
        };
        samples.iter().map(spell).collect()
    }

    pub fn describe(&self) -> String {
        describe_text(&self.vectorizer, self.view)
    }

    /// Words that are not in the lexicon get the next numbers, which are also returned.
    fn number<'t>(&self, texts: impl Iterator<Item = &'t str>) -> (Symbols, HashMap<&'t str, u32>) {
        let (mut symbols, mut new_words) = (Symbols::new(), HashMap::new());
        for text in texts {
            if self.view == View::Characters {
                symbols.push_str(text);
                continue;
            }
            symbols.push(text.split(' ').filter(|word| !word.is_empty()).map(|word| {
                let next = (self.lexicon.len() + new_words.len()) as u32;
                let known = self.lexicon.get(word).copied();
                known.unwrap_or_else(|| *new_words.entry(word).or_insert(next))
            }));
        }
        (symbols, new_words)
    }
}

impl Encoder for Strings {
    type Samples = Symbols;
    const KIND: Kind = Kind::Documents;

    fn encode<'d>(self: &Arc<Self>, data: &'d Dataset, _: &dyn Monitor) -> Sampled<'d, Self> {
        Ok(data.documents().map(|documents| {
            let texts = normalized(&self.vectorizer, self.view, &documents.collect::<Vec<_>>());
            Cow::Owned(self.number(texts.iter().map(String::as_str)).0)
        }))
    }

    fn select(self: &Arc<Self>, samples: &Symbols, kept: &[usize]) -> Result<Encoded<Self>> {
        Ok((self.clone(), samples.select(kept)?.into()))
    }
}

/// Each document's characters, or its words with spaces between them.
fn normalized(vectorizer: &Vectorizer, view: View, documents: &[&str]) -> Vec<String> {
    match view {
        View::Characters => vectorizer.characters(documents),
        _ => vectorizer.words(documents).into_iter().map(|words| words.join(" ")).collect(),
    }
}
