//! Documents as strings of characters or of words.

use std::borrow::Cow;
use std::collections::HashMap;

use mercer_gram::{Event, Monitor};
use mercer_kernels::text::Symbols;
use mercer_text::Vectorizer;

use super::{Encoder, Space};
use crate::data::Texts;
use crate::kernel::{Built, Choice};
use crate::text_options::{View, describe};
use crate::{Dataset, KernelSpec, Kind, Result};

pub(crate) struct Strings {
    pub vectorizer: Vectorizer,
    view: View,
    /// The number of each word in the samples.
    lexicon: HashMap<String, u32>,
}

impl Strings {
    pub fn fit(
        choice: &Choice,
        spec: &KernelSpec,
        documents: &[&str],
        monitor: &dyn Monitor,
    ) -> Result<Space<Self>> {
        let view = spec.view()?;
        let vectorizer = choice.text.vectorizer(spec, view)?;
        let texts = normalized(&vectorizer, view, documents);
        let space = Self::of_normalized(vectorizer, spec, texts.iter().map(String::as_str))?;
        monitor.report(Event::Note(&format!("text: {}", space.encoder.describe())))?;
        Ok(space)
    }

    /// The space of texts that [`normalized`] or [`spell`](Self::spell) made.
    pub fn of_normalized<'t>(
        vectorizer: Vectorizer,
        spec: &KernelSpec,
        texts: impl Iterator<Item = &'t str>,
    ) -> Result<Space<Self>> {
        let mut encoder = Self { vectorizer, view: spec.view()?, lexicon: HashMap::new() };
        let (samples, new_words) = encoder.number(texts);
        encoder.lexicon = new_words.into_iter().map(|(word, id)| (word.to_owned(), id)).collect();
        Ok(Space { built: Built::symbols(spec, &samples)?, encoder, samples })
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
        describe(&self.vectorizer, self.view)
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

    fn encode<'d>(&self, data: &'d Dataset, _: &dyn Monitor) -> Result<Option<Cow<'d, Symbols>>> {
        Ok(data.documents().map(|documents| {
            let texts = normalized(&self.vectorizer, self.view, &documents.collect::<Vec<_>>());
            Cow::Owned(self.number(texts.iter().map(String::as_str)).0)
        }))
    }

    fn keep(self, samples: Symbols, kept: &[usize]) -> Result<(Self, Symbols)> {
        Ok((self, samples.select(kept)?))
    }
}

/// Each document's characters, or its words with spaces between them.
fn normalized(vectorizer: &Vectorizer, view: View, documents: &[&str]) -> Vec<String> {
    match view {
        View::Characters => vectorizer.characters(documents),
        _ => vectorizer.words(documents).into_iter().map(|words| words.join(" ")).collect(),
    }
}
