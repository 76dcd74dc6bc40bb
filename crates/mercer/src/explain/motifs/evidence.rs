//! How much each word of a class's heaviest support vectors speaks for that class.

use mercer_kernels::string::Strands;
use mercer_seq::Sequences;

use super::text::Text;
use crate::explain::class_score::ClassScore;
use crate::explain::shares::{Rows, Shares};
use crate::explain::vocabulary::Vocabulary;
use crate::explain::word_terms::word_length;
use crate::kernel::SequenceKernel;
use crate::{Model, Monitor, Result, WordWeights};

/// The most letters that are searched: with a table of words, with tables of importances, and
/// without tables.
const WITH_WORDS: usize = 1 << 24;
const WITH_IMPORTANCES: usize = 1 << 21;
const WITHOUT: usize = 1 << 17;
/// If the kernel has no words of its own, they are as short as spells so many: 8 bases, or 4 amino
/// acids.
const WORDS: f64 = 6e4;

pub struct Evidence {
    pub vocabulary: Vocabulary,
    /// The sequences without their gaps, with a margin of spaces around each.
    pub text: Vec<u8>,
    pub sequences: usize,
    /// The weight of the word that starts at each letter, or NaN if it holds an unknown one.
    pub along: Vec<f64>,
}

/// A term in which motifs are sought.
struct Searched {
    place: usize,
    strands: Strands,
    has_word_weights: bool,
}

fn searched(model: &Model) -> Vec<Searched> {
    let terms = model.on_sequences().and_then(|fitted| fitted.terms()).unwrap_or_default();
    let terms = terms.into_iter().zip(model.kernel().kernels()).enumerate();
    let one = terms.filter_map(|(place, ((_, term), named))| {
        let (strands, has_word_weights) = match term {
            SequenceKernel::Words(kernel) if named.has_free_words() => (kernel.strands(), true),
            SequenceKernel::Mapped(kernel) => (kernel.strands(), false),
            _ => (named.aligner(model.alphabet()?)?.strands(), false),
        };
        Some(Searched { place, strands, has_word_weights })
    });
    one.collect()
}

pub fn has_motifs(model: &Model) -> bool {
    !searched(model).is_empty()
}

impl Evidence {
    /// A word has its [weight](WordWeights). If the kernel also counts other patterns, such as words
    /// at their places, it has the summed importances of its letters instead.
    pub fn new(
        model: &Model,
        class: Option<&str>,
        score: &ClassScore<'_>,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let terms = searched(model);
        if terms.iter().all(|term| term.has_word_weights) {
            let weights = WordWeights::new(model, class)?;
            let most = if weights.is_table() { WITH_WORDS } else { WITHOUT };
            let mut evidence = Self::unweighed(score, weights.vocabulary().clone(), most);
            evidence.along = weights.along(&evidence.text, monitor)?;
            return Ok(evidence);
        }
        let usual = WORDS.log(score.alphabet().size().max(2) as f64).ceil() as usize;
        let length = word_length(model).unwrap_or(usual);
        let both_strands = terms.iter().all(|term| term.strands == Strands::Two);
        let vocabulary = Vocabulary::new(score.alphabet(), length, both_strands);
        let mut shares = Shares::new(score, &|place| terms.iter().any(|own| own.place == place))?;

        let (mut heaviest, mut importances) = (score.heaviest(), Vec::new());
        let margin = vec![f64::NAN; Text::margin(length)];
        importances.extend(&margin);
        while importances.len() < if shares.has_tables() { WITH_IMPORTANCES } else { WITHOUT } {
            let mut x = Sequences::new();
            while let Some(next) = (x.total_letters() < WITHOUT).then(|| heaviest.next()).flatten()
            {
                x.push(next);
            }
            if x.is_empty() {
                break;
            }
            let values = shares.values(&x, Rows::Observed, monitor)?.0;
            let mut rows = values.chunks(vocabulary.letters.len());
            for sequence in x.iter() {
                let letters =
                    sequence.iter().zip(&mut rows).filter(|one| !vocabulary.is_gap(*one.0));
                let own =
                    |(&letter, row): (_, &[f64])| vocabulary.code(letter).map(|code| row[code]);
                importances.extend(letters.map(|one| own(one).unwrap_or(f64::NAN)));
                importances.extend(&margin);
            }
        }
        let along = importances.windows(length).map(|word| word.iter().sum()).collect();
        Ok(Self { along, ..Self::unweighed(score, vocabulary, importances.len()) })
    }

    fn unweighed(score: &ClassScore<'_>, vocabulary: Vocabulary, most: usize) -> Self {
        // A space is in no alphabet.
        let margin = vec![b' '; Text::margin(vocabulary.length)];
        let (mut text, mut sequences) = (margin.clone(), 0);
        for sequence in score.heaviest() {
            let room = most.saturating_sub(text.len());
            if room == 0 {
                break;
            }
            text.extend(vocabulary.without_gaps(sequence).take(room).chain(margin.iter().copied()));
            sequences += 1;
        }
        Self { vocabulary, text, sequences, along: Vec::new() }
    }
}
