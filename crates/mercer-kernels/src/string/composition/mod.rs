//! The composition kernel.

mod counts;
mod statistics;

use mercer_gram::statistics::{deviation, mean};
use mercer_gram::{Error, Gram, Monitor, Result, WarningKind, check_positive};
use mercer_seq::UNKNOWN;
use ndarray::Array2;
use rayon::prelude::*;

use self::counts::Counts;
use super::{Alphabet, Sequences};
use crate::kernel::{Corner, samples_where};
use crate::vector::Rbf;
use crate::{Cross, Kernel};

/// A statistic counts as at most so many standard deviations from its mean.
const CLIP: f64 = 4.0;
/// A sequence with no letter lies this far from the others, where the kernel is 0.
const FAR: f64 = 1e3;

/// Compares what two sequences are made of. It adds to a kernel on words what no sum over words can
/// say: that a middling share of G and C is typical, or that a sequence repeats itself.
///
/// `k(x, y) = exp(−gamma · mean of (s(x) − s(y))²)`, over statistics `s` that are standardised on
/// some reference sequences. For DNA and RNA they are the same on either strand:
///
/// - the share of G and C, the two skews, and the roots of the shares of the ten dinucleotides;
/// - how often words of 3, 4, 5, 6 and 8 letters recur, beside what those shares would give;
/// - how often a letter recurs after 2, 3, 4, and 5 to 12 places, beside chance.
///
/// For other alphabets they are the roots of the letters' shares. Letters outside the alphabet are
/// dropped. `gamma` is positive. A sequence takes time in its length, and an entry constant time.
/// It has no product, but is so smooth that a hundred [`Landmarks`](crate::Landmarks) serve.
///
/// ```
/// # use mercer_kernels::{gram_array, string::*};
/// let sequences: Sequences = ["AAAB", "ABBB"].into_iter().collect();
/// let kernel = Composition::new(Alphabet::from_letters("AB")?, &sequences, 0.25)?;
/// // In each letter's share, the two lie one deviation either side of their mean.
/// assert!((gram_array(&kernel, &sequences)?[[0, 1]] - f64::exp(-0.25 * 4.0)).abs() < 1e-12);
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Composition {
    alphabet: Alphabet,
    /// Each statistic's mean, and 1 over its deviation, or 0 if it does not vary.
    scaling: Vec<(f64, f64)>,
    rbf: Rbf,
}

impl Composition {
    /// The kernel whose statistics are standardised on `reference`: one or more training sequences.
    pub fn new(alphabet: Alphabet, reference: &Sequences, gamma: f64) -> Result<Self> {
        check_positive("gamma", gamma)?;
        if reference.is_empty() {
            return Err(Error::parameter("the reference", "must hold a sequence"));
        }
        let scale = |column: ndarray::ArrayView1<'_, f64>| {
            let known = Vec::from_iter(column.iter().copied().filter(|value| !value.is_nan()));
            let factor = deviation(&known, None).filter(|&own| own > 1e-9).map_or(0.0, f64::recip);
            (mean(known.into_iter()).unwrap_or(0.0), factor)
        };
        let all = measure(&alphabet, &Vec::from_iter(reference.iter()));
        let scaling = Vec::from_iter(all.columns().into_iter().map(scale));
        Ok(Self { rbf: Rbf::new(gamma / scaling.len() as f64)?, alphabet, scaling })
    }

    fn warn_of_empty(&self, x: &Sequences, monitor: &dyn Monitor) -> Result<()> {
        let codes = self.alphabet.codes();
        let is_empty = |i: usize| x[i].iter().all(|&letter| codes[usize::from(letter)] == UNKNOWN);
        let message = "a sequence without a valid letter has no features and scores the bias";
        monitor.warn_of(samples_where(x.len(), &is_empty), WarningKind::NoFeatures, message)
    }

    fn matrix(&self, sequences: &[&[u8]]) -> Result<Box<dyn Gram>> {
        let mut all = measure(&self.alphabet, sequences);
        for mut row in all.outer_iter_mut() {
            for (value, (mean, factor)) in row.iter_mut().zip(&self.scaling) {
                *value = if value.is_nan() {
                    FAR
                } else {
                    ((*value - mean) * factor).clamp(-CLIP, CLIP)
                };
            }
        }
        self.rbf.owning_gram(&all)
    }
}

/// A row of statistics for each sequence. They are NaN if it has no letter.
fn measure(alphabet: &Alphabet, sequences: &[&[u8]]) -> Array2<f64> {
    let width = statistics::count(alphabet);
    let mut all = Array2::from_elem((sequences.len(), width), f64::NAN);
    let rows = all.as_slice_mut().unwrap_or_default().par_chunks_mut(width).zip(sequences);
    rows.with_min_len(256).for_each_init(
        || Counts::new(alphabet),
        |counts, (out, typed)| {
            counts.follow(typed);
            if !counts.codes.is_empty() {
                statistics::write(alphabet, counts, out);
            }
        },
    );
    all
}

impl Kernel<Sequences> for Composition {
    fn gram<'a>(&'a self, x: &'a Sequences, monitor: &dyn Monitor) -> Result<Box<dyn Gram + 'a>> {
        self.warn_of_empty(x, monitor)?;
        self.matrix(&Vec::from_iter(x.iter()))
    }

    fn cross<'a>(
        &'a self,
        x: &'a Sequences,
        y: &'a Sequences,
        monitor: &dyn Monitor,
    ) -> Result<Box<dyn Cross + 'a>> {
        self.warn_of_empty(x, monitor)?;
        Ok(Corner::boxed(self.matrix(&Vec::from_iter(x.iter().chain(y.iter())))?, x.len()))
    }
}
