//! One score of one model, as variants and scans use it.

use std::sync::atomic::{AtomicBool, Ordering};

use mercer::{
    Alphabet, Classifier, Dataset, Error, Event, Model, Monitor, Result, Warning, WarningKind,
};

use crate::messages::{quote, some_names};

#[derive(Debug)]
pub struct Track<'a> {
    pub model: &'a Model,
    pub alphabet: &'a Alphabet,
    /// The usual length in training.
    pub length: usize,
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
        let classes = || some_names(model.classes().iter().map(String::as_str));
        let class = match class {
            Some(name) => {
                Some(model.classes().iter().position(|own| own == name).ok_or_else(|| {
                    Error::Usage(format!(
                        "the model has no class {}, but {}",
                        quote(name),
                        classes()
                    ))
                })?)
            }
            None if model.multiclass().is_none() => None,
            None => {
                return Err(Error::Usage(format!(
                    "the model has a score for each class; choose one of {} with --class",
                    classes()
                )));
            }
        };
        Ok(Self { model, alphabet, length, class, has_warned: AtomicBool::new(false) })
    }

    /// For each byte, whether it is a letter of the alphabet.
    pub fn letters(&self) -> [bool; 256] {
        let also = if self.alphabet.is_nucleic() { "TU" } else { "" };
        let is_known = |letter| self.alphabet.letters().contains(letter) || also.contains(letter);
        let letter = |byte: usize| char::from(byte as u8);
        std::array::from_fn(|b| is_known(letter(b)) || is_known(letter(b).to_ascii_uppercase()))
    }

    /// Refuses windows that the model cannot score.
    pub fn check_width(&self, width: usize) -> Result<()> {
        let least = self.model.word_length().unwrap_or(1);
        if self.model.is_positional() && width != self.length {
            return Err(Error::Usage(format!(
                "the model compares position by position, so --width must be {}",
                self.length
            )));
        }
        if !(least..=1 << 20).contains(&width) {
            return Err(Error::Usage(format!(
                "--width must be from {least}, the length of the model's words, to {}",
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
    pub fn scores(
        &self,
        classifier: &Classifier<'_>,
        data: &Dataset,
        monitor: &dyn Monitor,
    ) -> Result<Vec<f64>> {
        let progress = |event: &Event<'_>| match event {
            Event::Progress(_) => monitor.event(event),
            _ => std::ops::ControlFlow::Continue(()),
        };
        let predictions = classifier.predict(data, &progress)?;
        let score = |one: mercer::Prediction<'_>| self.class.map_or(one.score, |c| one.scores[c]);
        Ok(predictions.iter().map(score).collect())
    }
}
