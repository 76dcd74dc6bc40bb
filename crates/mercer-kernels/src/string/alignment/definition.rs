//! The parameters of the local-alignment kernel, and the scores that they give to an alphabet.

use mercer_gram::{Error, Result, check_positive};
use mercer_seq::{Alphabet, Substitution};
use serde::{Deserialize, Serialize};

use crate::kernel::check_range;

/// The largest score or cost of a gap. Single precision adds whole scores of this size exactly.
const LARGEST: f64 = 1000.0;
/// The largest [`Scoring::steepness`]: a few such steps fill the range of double precision.
const STEEPEST: f64 = 100.0;

/// The local-alignment kernel, for sequences that share a distant ancestor.
///
/// A local alignment pairs some letters of `x` with some of `y`, in order. Its score is the sum of the
/// pairs' entries in a substitution matrix, less `open + (n − 1)·extend` for each gap of `n` letters.
/// The kernel is `K(x,y) = ln(1 + Σ exp(β·score))` over all local alignments, or with
/// [`best`](Self::best) the highest score, which is Smith and Waterman's (1981). Both can be slightly
/// indefinite.
///
/// `β` is positive, scores and costs are at most 1000 in size, and `β` times the highest score plus the
/// higher cost is at most 100. A pair takes time in the product of its lengths, and memory in their sum.
///
/// Saigo, Vert, Ueda and Akutsu (2004), "Protein homology detection using string alignment kernels".
///
/// ```
/// # use mercer_kernels::{gram_array, string::*};
/// let alignment = Alignment::new(Substitution::named("blosum62")?);
/// let kernel = AlignmentKernel::builder(Alphabet::protein(), alignment).normalize(false).build()?;
/// let gram = gram_array(&kernel, &["W"].into_iter().collect())?;
/// assert!((gram[[0, 0]] - (1.0 + f64::exp(0.35 * 11.0)).ln()).abs() < 1e-6); // W with W scores 11
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Alignment {
    matrix: Substitution,
    open: f64,
    extend: f64,
    /// `None` for the best alignment alone.
    beta: Option<f64>,
}

impl Alignment {
    /// The sum over all alignments, with `β = 0.35` and gaps of 11 and 1, which suit BLOSUM62.
    pub fn new(matrix: Substitution) -> Self {
        Self { matrix, open: 11.0, extend: 1.0, beta: Some(0.35) }
    }

    /// Sets the cost of a gap's first letter, and that of each further one.
    pub fn gaps(self, open: f64, extend: f64) -> Self {
        Self { open, extend, ..self }
    }

    /// Sums over all alignments with this `β`. The larger it is, the more the best one rules.
    pub fn beta(self, beta: f64) -> Self {
        Self { beta: Some(beta), ..self }
    }

    /// Takes the score of the best alignment alone.
    pub fn best(self) -> Self {
        Self { beta: None, ..self }
    }

    /// Checks the parameters.
    pub(super) fn scoring(&self, alphabet: &Alphabet, strands: usize) -> Result<Scoring> {
        let (known, size) = (self.matrix.among(alphabet)?, alphabet.size());
        for &score in &known {
            check_range("every score", score, -LARGEST..=LARGEST)?;
        }
        if known.iter().step_by(size + 1).any(|&own| own <= 0.0) {
            let reason = "must score each letter above zero against itself: \
                          it must hold similarities, not distances";
            return Err(Error::parameter("matrix", reason));
        }
        // The complement of a base has the opposite code.
        if strands == 2 && !known.iter().eq(known.iter().rev()) {
            let reason =
                "must be 1, as the matrix scores some bases and their complements differently";
            return Err(Error::parameter("strands", reason));
        }
        let mean = known.iter().sum::<f64>() / known.len() as f64;
        let rows = known.chunks(size).flat_map(|row| row.iter().copied().chain([mean]));
        let scoring = Scoring {
            scores: rows.chain(vec![mean; size + 1]).collect(),
            letters: size + 1,
            open: check_range("open", self.open, 0.0..=LARGEST)?,
            extend: check_range("extend", self.extend, 0.0..=LARGEST)?,
            beta: self.beta,
        };
        let Some(beta) = self.beta else { return Ok(scoring) };
        check_positive("beta", beta)?;
        if scoring.steepness() > STEEPEST {
            let most = beta * STEEPEST / scoring.steepness();
            let reason = format!(
                "must be at most {:.3} with these scores and gaps, not {beta}; past that only the \
                 best alignment counts, so take it alone",
                (most * 1000.0).floor() / 1000.0
            );
            return Err(Error::parameter("beta", reason));
        }
        Ok(scoring)
    }
}

/// An [`Alignment`] in the codes of an alphabet.
#[derive(Clone, Debug)]
pub(super) struct Scoring {
    /// A row and a column for each code. The last stands for any other letter, and has the mean score.
    pub scores: Vec<f64>,
    pub letters: usize,
    pub open: f64,
    pub extend: f64,
    pub beta: Option<f64>,
}

impl Scoring {
    /// About the most by which the logarithms of the sums in neighbouring cells differ.
    pub fn steepness(&self) -> f64 {
        let highest = self.scores.iter().copied().fold(0.0, f64::max);
        self.beta.unwrap_or(0.0) * (highest + self.open.max(self.extend))
    }

    /// What a step with this score does to an alignment: a factor in the sum, or a term in the best.
    pub fn weight(&self, score: f64) -> f64 {
        self.beta.map_or(score, |beta| (beta * score).exp())
    }
}
