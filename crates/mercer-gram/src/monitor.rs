//! Progress, warnings and cancelling. Mercer's libraries never print: they tell a [`Monitor`].

use std::fmt;
use std::ops::ControlFlow;

use crate::{Error, Result};

/// Hears what a long computation is doing, from any thread. A closure of an [`Event`] is one.
pub trait Monitor: Sync {
    /// Takes one event. `Break` stops the computation with [`Error::Cancelled`].
    fn event(&self, event: &Event<'_>) -> ControlFlow<()>;

    /// Sends an event, and turns a request to stop into an error.
    fn report(&self, event: Event<'_>) -> Result<()> {
        self.event(&event).continue_value().ok_or(Error::Cancelled)
    }

    /// [Reports](Self::report) a line for the log.
    fn note(&self, note: &str) -> Result<()> {
        self.report(Event::Note(note))
    }

    /// [Reports](Self::report) a warning of no particular kind.
    fn warn(&self, message: &str) -> Result<()> {
        self.report(Event::Warning(&Warning::new(WarningKind::Other, message)))
    }

    /// [Reports](Self::report) a warning about these samples, if there are any.
    fn warn_of(&self, samples: Vec<usize>, kind: WarningKind, message: &str) -> Result<()> {
        let warning = Warning::new(kind, message).with_samples(samples);
        if warning.samples.is_empty() { Ok(()) } else { self.report(Event::Warning(&warning)) }
    }
}

impl<F: Fn(&Event<'_>) -> ControlFlow<()> + Sync> Monitor for F {
    fn event(&self, event: &Event<'_>) -> ControlFlow<()> {
        self(event)
    }
}

/// The monitor that ignores everything.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl Monitor for Silent {
    fn event(&self, _: &Event<'_>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// A monitor that passes on only the progress.
pub struct ProgressOnly<'a>(pub &'a dyn Monitor);

impl Monitor for ProgressOnly<'_> {
    fn event(&self, event: &Event<'_>) -> ControlFlow<()> {
        match event {
            Event::Progress(_) => self.0.event(event),
            _ => ControlFlow::Continue(()),
        }
    }
}

/// Something that a [`Monitor`] hears.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A stage has advanced.
    Progress(Progress<'a>),
    /// A choice or a figure for the log.
    Note(&'a str),
    /// Something that the user should know before trusting the result.
    Warning(&'a Warning),
}

/// How far a stage has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// A few words for the stage, such as "solving".
    pub stage: &'a str,
    /// The share that is done, from 0 to 1. It may be an estimate.
    pub fraction: f64,
}

impl<'a> Event<'a> {
    /// An [`Event::Progress`].
    pub fn progress(stage: &'a str, fraction: f64) -> Self {
        Self::Progress(Progress { stage, fraction })
    }
}

/// A doubt about the input or the result.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Warning {
    /// What it is about, for programs.
    pub kind: WarningKind,
    /// The cause and what to do, for people. Where `samples` are given, it holds no count and no
    /// index, so that the warnings of several batches can be joined and the samples named.
    pub message: String,
    /// The places of the samples that it concerns, in rising order; empty if it concerns none.
    pub samples: Vec<usize>,
}

/// The subject of a [`Warning`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// Sequences hold letters outside the alphabet.
    UnknownLetters,
    /// Samples have the zero feature vector, so that they score the bias.
    NoFeatures,
    /// The solver stopped before it reached the tolerance.
    NotConverged,
    /// The input is unlike the data that the model was trained on.
    UnlikeTraining,
    /// Anything else.
    Other,
}

impl Warning {
    /// A warning that concerns no sample in particular.
    pub fn new(kind: WarningKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), samples: Vec::new() }
    }

    /// Names the samples that it concerns.
    #[must_use]
    pub fn with_samples(self, samples: Vec<usize>) -> Self {
        Self { samples, ..self }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.samples[..] {
            [] => f.write_str(&self.message),
            [only] => write!(f, "{} (the sample at index {only})", self.message),
            [first, ..] => {
                let count = self.samples.len();
                write!(f, "{} ({count} samples, the first at index {first})", self.message)
            }
        }
    }
}
