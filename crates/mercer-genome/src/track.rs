//! Scores windows by one class of one model, for variants and for scans.

use std::sync::atomic::{AtomicBool, Ordering};

use mercer::gram::ProgressOnly;
use mercer::seq::UNKNOWN;
use mercer::setting::WIDTH;
use mercer::{
    Alphabet, Classifier, Dataset, Error, Event, Model, Monitor, Result, Warning, WarningKind,
};

#[derive(Debug)]
pub struct Track<'a> {
    pub alphabet: &'a Alphabet,
    /// For each byte, whether it is a letter of the alphabet.
    pub letters: [bool; 256],
    pub is_positional: bool,
    /// The length of the model's words, or 1 if it has none.
    pub word: usize,
    /// The length of the windows.
    pub width: usize,
    /// The usual length in training.
    length: usize,
    classifier: Classifier<'a>,
    /// A place in the model's classes, if one was named.
    class: Option<usize>,
    has_warned: AtomicBool,
}

impl<'a> Track<'a> {
    pub fn new(model: &'a Model, class: Option<&str>) -> Result<Self> {
        let (Some(alphabet), Some(length)) = (model.alphabet(), model.sequence_length()) else {
            let kind = model.kind();
            return Err(Error::Usage(format!("this takes a model of sequences, not of {kind}")));
        };
        let only = model.class_or_only(class)?;
        Ok(Self {
            alphabet,
            letters: alphabet.codes().map(|code| code != UNKNOWN),
            is_positional: model.is_positional(),
            word: model.word_length().unwrap_or(1),
            width: length,
            length,
            classifier: model.classifier()?,
            class: class.map(|_| only),
            has_warned: AtomicBool::new(false),
        })
    }

    /// Refuses a width that the model cannot score.
    pub fn check_width(&self) -> Result<()> {
        let (width, least) = (self.width, self.word);
        if self.is_positional && width != self.length {
            return Err(Error::Usage(format!(
                "the model compares position by position, so {WIDTH} must be {}",
                self.length
            )));
        }
        if !(least..=1 << 20).contains(&width) {
            return Err(Error::Usage(format!(
                "{WIDTH} must be from {least}, the length of the model's words, to {}",
                1 << 20
            )));
        }
        Ok(())
    }

    /// Warns, once, of windows that are under half or over twice as long as those of training.
    pub fn doubt_width(&self, width: usize, monitor: &dyn Monitor) -> Result<()> {
        let is_usual = (self.length / 2..=2 * self.length).contains(&width);
        if is_usual || self.has_warned.swap(true, Ordering::Relaxed) {
            return Ok(());
        }
        let message = format!(
            "the model was trained on lengths of about {}; sequences of {width} get less reliable \
             scores",
            self.length
        );
        Ok(monitor.report(Event::Warning(&Warning::new(WarningKind::UnlikeTraining, message)))?)
    }

    /// What `predict` gives. Its warnings are dropped, as they would come again with each batch.
    pub fn scores(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Vec<f64>> {
        let predictions = self.classifier.predict(data, &ProgressOnly(monitor))?;
        let score = |one: mercer::Prediction<'_>| self.class.map_or(one.score, |c| one.scores[c]);
        Ok(predictions.iter().map(score).collect())
    }
}
