//! `alignment`: the sum over all local alignments, or the best one alone.

use mercer_kernels::string::{self, AlignmentKernel};
use mercer_seq::Substitution;

use crate::kernel::substitution::BuiltIn;
use crate::kernel::{MatrixFile, NamedKernel, SequenceKernel, StringOptions, Word, keys};
use crate::{Alphabet, Error, Result};

keys!(Alignment {
    alignments: Alignments,
    score: BuiltIn,
    matrix: MatrixFile,
    reward: f64,
    penalty: f64,
    open: f64,
    extend: f64,
    beta: f64,
    ..options: StringOptions
});

#[derive(Clone, Copy, Debug, PartialEq)]
enum Alignments {
    All,
    Best,
}

impl Word for Alignments {
    const WORDS: &[(&str, Self)] = &[("all", Self::All), ("best", Self::Best)];
}

impl Alignment {
    /// The scores, and the `open`, `extend` and `beta` that suit them. Those of bases are blastn's.
    fn fit_scores(&mut self, alphabet: &Alphabet) -> Result<(Substitution, [f64; 3])> {
        const FOR_BLOSUM: [f64; 3] = [11.0, 1.0, 0.35];
        if let Some(scores) = self.matrix.scores()? {
            return Ok((scores, FOR_BLOSUM));
        }
        let has_reward = self.reward.peek().or(self.penalty.peek()).is_some();
        if self.score.peek().is_none() && (has_reward || !alphabet.is_protein()) {
            let (reward, penalty) = (self.reward.or(2.0), self.penalty.or(-3.0));
            if !(reward > 0.0 && penalty <= 0.0 && (reward - penalty).is_finite()) {
                return Err(Error::usage(format!(
                    "kernel alignment: reward must be above zero and penalty zero or below, as in \
                     reward=2,penalty=-3, not {reward} and {penalty}"
                )));
            }
            return Ok((Substitution::matches(alphabet, reward, penalty)?, [7.0, 2.0, 0.6]));
        }
        let BuiltIn(name) = self.score.or(BuiltIn("blosum62"));
        if alphabet.is_nucleic() {
            return Err(Error::usage(format!(
                "kernel alignment: score={name} compares amino acids, but the alphabet is \
                 {alphabet}; use reward=2,penalty=-3 or matrix=FILE"
            )));
        }
        Ok((Substitution::named(name)?, FOR_BLOSUM))
    }

    pub(super) fn fit(&mut self, alphabet: &Alphabet) -> Result<AlignmentKernel> {
        let (scores, [open, extend, beta]) = self.fit_scores(alphabet)?;
        let scores =
            string::Alignment::new(scores).gaps(self.open.or(open), self.extend.or(extend));
        let definition = match self.alignments.or(Alignments::All) {
            Alignments::All => scores.beta(self.beta.or(beta)),
            Alignments::Best => scores.best(),
        };
        let builder = AlignmentKernel::builder(alphabet.clone(), definition);
        let kernel = self.options.apply(builder).build()?;
        self.options.record(alphabet, kernel.is_normalized(), kernel.strands());
        Ok(kernel)
    }
}

impl NamedKernel for Alignment {
    fn fit_sequences(&mut self, alphabet: &Alphabet) -> Result<SequenceKernel> {
        Ok(SequenceKernel::Other(Box::new(self.fit(alphabet)?)))
    }

    fn subject(&self) -> &'static str {
        "alignments"
    }

    fn aligner(&self, alphabet: &Alphabet) -> Option<AlignmentKernel> {
        self.clone().fit(alphabet).ok()
    }

    fn matrix(&self) -> Option<&MatrixFile> {
        self.matrix.peek()
    }

    fn set_matrix(&mut self, scores: Substitution) {
        self.matrix.fill(scores);
    }
}
