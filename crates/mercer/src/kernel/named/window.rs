//! `window`: words compared letter by letter, under a score for each pair of letters.

use mercer_kernels::string::{self, Score};
use mercer_seq::Substitution;

use crate::kernel::{MatrixFile, NamedKernel, SequenceKernel, StringOptions, Value, Word, keys};
use crate::{Alphabet, Error, Result};

keys!(Window {
   k: usize,
   score: Scoring,
   matrix: MatrixFile,
   beta: f64,
   power: f64,
   transition: f64,
   transversion: f64,
   markers: String,
   pairs: Pairs,
   shift: usize,
   ..options: StringOptions
});

#[derive(Clone, Copy, Debug, PartialEq)]
enum Pairs {
    All,
    Aligned,
}

impl Word for Pairs {
    const WORDS: &[(&str, Self)] = &[("all", Self::All), ("aligned", Self::Aligned)];
}

#[derive(Clone, Copy, Debug)]
enum Scoring {
    Matches,
    Transitions,
    /// A [built-in](Substitution::named) matrix.
    Protein(&'static str),
}

impl Value for Scoring {
    fn parse(text: &str) -> Result<Self, String> {
        let proteins = Substitution::names().into_iter().map(Self::Protein);
        let all = Vec::from_iter([Self::Matches, Self::Transitions].into_iter().chain(proteins));
        let found = all.iter().copied().find(|own| own.spell().eq_ignore_ascii_case(text));
        let names = Vec::from_iter(all.iter().map(Self::spell));
        found.ok_or_else(|| format!("one of {}", names.join(", ")))
    }

    fn spell(&self) -> String {
        match *self {
            Self::Matches => "matches".into(),
            Self::Transitions => "transitions".into(),
            Self::Protein(name) => name.into(),
        }
    }
}

impl Window {
    fn fit_score(&mut self, alphabet: &Alphabet) -> Result<Score> {
        if let Some(markers) = self.markers.get() {
            return Ok(Score::markers(markers.split('/')));
        }
        if let Some(scores) = self.matrix.scores()? {
            return Ok(Score::substitution(scores, self.beta.or(0.25)));
        }
        let usual = match alphabet {
            _ if alphabet.is_nucleic() => Scoring::Transitions,
            _ if alphabet.is_protein() => Scoring::Protein("blosum62"),
            _ => Scoring::Matches,
        };
        Ok(match self.score.or(usual) {
            Scoring::Matches => Score::matches(self.power.or(1.0)),
            Scoring::Transitions => {
                Score::transitions(self.transition.or(0.4), self.transversion.or(0.1))
            }
            Scoring::Protein(name) if alphabet.is_nucleic() => {
                return Err(Error::usage(format!(
                    "kernel window: score={name} compares amino acids, but the alphabet is \
                     {alphabet}; use score=transitions, score=matches or matrix=FILE"
                )));
            }
            Scoring::Protein(name) => {
                Score::substitution(Substitution::named(name)?, self.beta.or(0.25))
            }
        })
    }
}

impl NamedKernel for Window {
    fn fit_sequences(&mut self, alphabet: &Alphabet) -> Result<SequenceKernel> {
        let k = self.k.or(if alphabet.is_nucleic() { 8 } else { 4 });
        let mut window = string::Window::new(k, self.fit_score(alphabet)?);
        if self.pairs.or(Pairs::All) == Pairs::Aligned {
            window = window.aligned(self.shift.or(0));
        }
        self.options.words(alphabet, window)
    }

    fn is_positional(&self) -> bool {
        self.pairs.peek() == Some(&Pairs::Aligned)
    }

    fn has_free_words(&self) -> bool {
        !self.is_positional() && self.markers.peek().is_none()
    }

    fn matrix(&self) -> Option<&MatrixFile> {
        self.matrix.peek()
    }

    fn set_matrix(&mut self, scores: Substitution) {
        self.matrix.fill(scores);
    }
}
