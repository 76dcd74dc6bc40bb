//! Importances as sequence logos.

use std::io::Write;

use mercer::{Alphabet, Error, Importances, Mode, Result};
use mercer_report::{Logo, Plot};

use super::Sink;
use crate::log::Log;
use crate::outputs::Target;

const MOST: usize = 20;

pub struct Logos {
    alphabet: Alphabet,
    mode: Mode,
    plots: Vec<Plot>,
    output: Target,
}

impl Logos {
    pub fn new(alphabet: Alphabet, mode: Mode, output: Target) -> Self {
        Self { alphabet, mode, plots: Vec::new(), output }
    }

    /// The picture's title, and the label of its axis.
    fn words(&self) -> (&'static str, &'static str) {
        match self.mode {
            Mode::Observed => ("What each letter adds to the score", "Importance"),
            Mode::Hypothetical => ("What each letter would add to the score", "Importance"),
            _ => ("How the score changes when each letter is put in", "Change"),
        }
    }
}

impl Sink for Logos {
    fn add(&mut self, one: &Importances<'_>) -> Result<()> {
        if self.plots.len() == MOST {
            return Err(Error::Data(format!(
                "one picture holds up to {MOST} logos; give fewer records, or another format"
            )));
        }
        let title = format!("{}: class {}, score {:.3}", one.id, one.class, one.score);
        let logo =
            Logo::new(title, self.words().1, self.alphabet.letters(), one.values.iter().copied());
        self.plots.push(logo.draw());
        Ok(())
    }

    fn finish(mut self: Box<Self>, _: &Log) -> Result<()> {
        let picture = Plot::panels(self.words().0, 1, self.plots).to_svg();
        self.output.write_all(picture.as_bytes())?;
        self.output.commit()
    }
}
