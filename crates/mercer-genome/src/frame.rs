//! The window that a model sees around a variant, or in a scan.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mercer::io::WeightTable;
use mercer::seq::UNKNOWN;
use mercer::setting::WIDTH;
use mercer::{Alphabet, Error, Event, Model, Monitor, Result, Warning, WarningKind};

const WIDEST: usize = 1 << 20;

#[derive(Clone, Debug)]
pub struct Frame {
    pub alphabet: Alphabet,
    pub is_positional: bool,
    /// The length of the model's words, or 1 if they have no weights.
    pub word: usize,
    pub width: usize,
    /// The usual length in training. A table of weights has none.
    trained: Option<usize>,
    codes: [u8; 256],
    has_doubted: Arc<AtomicBool>,
}

impl Frame {
    pub fn of_model(model: &Model) -> Result<Self> {
        let (Some(alphabet), Some(width)) = (model.alphabet(), model.sequence_length()) else {
            let kind = model.kind();
            return Err(Error::Usage(format!("this takes a model of sequences, not of {kind}")));
        };
        let is_positional = model.is_positional();
        let word = model.word_length().filter(|_| !is_positional).unwrap_or(1);
        let (codes, alphabet) = (alphabet.codes(), alphabet.clone());
        Ok(Self {
            alphabet,
            is_positional,
            word,
            width,
            trained: Some(width),
            codes,
            has_doubted: Arc::default(),
        })
    }

    /// It holds just the words that cover the variant.
    pub fn of_table(table: &WeightTable) -> Self {
        let is_dna = table.letters() == Alphabet::dna().letters();
        let alphabet = if is_dna { Alphabet::dna() } else { Alphabet::protein() };
        let (codes, word) = (alphabet.codes(), table.length());
        Self {
            alphabet,
            is_positional: false,
            word,
            width: 2 * word - 1,
            trained: None,
            codes,
            has_doubted: Arc::default(),
        }
    }

    pub fn set_width(&mut self, width: usize) -> Result<()> {
        self.check(width).map(|()| self.width = width)
    }

    /// Refuses a width that the model cannot score.
    pub fn check(&self, width: usize) -> Result<()> {
        let least = self.word;
        let refusal = match self.trained {
            None => format!("{WIDTH} does not apply to a table of word weights"),
            Some(length) if self.is_positional && width != length => {
                format!("the model compares position by position, so {WIDTH} must be {length}")
            }
            _ if !(least..=WIDEST).contains(&width) => {
                format!(
                    "{WIDTH} must be from {least}, the length of the model's words, to {WIDEST}"
                )
            }
            _ => return Ok(()),
        };
        Err(Error::Usage(refusal))
    }

    /// How many bases the window has before and after a REF of this length.
    pub fn flanks(&self, reference: usize) -> (usize, usize) {
        let spare = self.width.saturating_sub(reference);
        let least = if self.trained.is_some() { self.width / 4 } else { self.width / 2 };
        let right = if self.is_positional { self.width } else { (spare / 2).max(least) };
        (spare.div_ceil(2).max(least), right)
    }

    pub fn knows(&self, letter: u8) -> bool {
        self.codes[usize::from(letter)] != UNKNOWN
    }

    /// Warns, once, of windows that are under half or over twice as long as those of training.
    pub fn doubt(&self, width: usize, monitor: &dyn Monitor) -> Result<()> {
        let unlike = self.trained.filter(|length| !(length / 2..=2 * length).contains(&width));
        let Some(length) = unlike.filter(|_| !self.has_doubted.swap(true, Ordering::Relaxed))
        else {
            return Ok(());
        };
        let message = format!(
            "the model was trained on lengths of about {length}; sequences of {width} get less \
             reliable scores"
        );
        Ok(monitor.report(Event::Warning(&Warning::new(WarningKind::UnlikeTraining, message)))?)
    }
}
