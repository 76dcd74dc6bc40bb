//! How much each letter of a sequence adds to its score.
//!
//! A score is a sum over pairs of patterns, one from the sequence and one from a support vector. Each
//! pair's term is shared among the letters of the pattern. Each kernel does that as a [`Sharing`]:
//! pair by pair, or for all patterns at once in [`Tables`].

mod close;
mod pairs;
mod sweep;
mod tables;
mod words;

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use mercer_gram::{Event, Monitor, Result, Silent, check_length};

use super::Sequences;
use super::comparison::Comparison;
use super::method::{self, Method};
use super::words::UNKNOWN;
use crate::parallel::tasks;
use sweep::Sweep;

/// A kernel that has [importances](Importance): [`StringKernel`](super::StringKernel),
/// [`DegreeKernel`](super::DegreeKernel) or [`GappyKernel`](super::GappyKernel).
pub trait Explainable {
    #[doc(hidden)]
    fn importance(&self, support: &Sequences, coefficients: &[f64]) -> Result<Importance>;
}

/// How a kernel shares its terms with some support vectors among the letters of a sequence. That
/// sequence is not normalised, and has a row of hypothetical importances for each letter.
pub(super) trait Sharing: Send + Sync {
    /// The tables for these coefficients, if explaining so many letters repays them.
    fn tables(&self, coefficients: &[f64], letters: usize) -> Option<Box<dyn Tables>>;

    /// Does what [`Tables::add`] does, by comparing the sequence with the support vectors.
    fn add(&self, coefficients: &[f64], codes: &[u8], only_own: bool, rows: &mut [f64]);
}

/// What stands in for the support vectors and their coefficients.
pub(super) trait Tables: Send + Sync {
    /// Adds to the rows. With `only_own`, just the values of the letters that are there need be right.
    fn add(&self, codes: &[u8], only_own: bool, rows: &mut [f64]);

    /// A quicker way for many sequences.
    fn sweep(&self) -> Option<Sweep<'_>> {
        None
    }
}

/// The importance of each letter to the sum `Σᵢ βᵢ·K(supportᵢ, x)`.
///
/// Where words are compared by counting mismatches, what two words add is shared equally among the
/// positions at which they match. Under a substitution matrix or markers it is shared equally among
/// all their positions. So is a word of the weighted degree kernel, and a gappy pair, whose gap gets
/// nothing. If the kernel is wrapped in an RBF, what a support vector adds beyond `βᵢ·exp(−γ)` is
/// shared in the same proportions as its inner kernel.
///
/// While a table of all words has at most 2²⁴ entries, a letter costs one look-up for each word that
/// covers it and each letter of the alphabet. Else, and under an RBF, each sequence is compared with
/// the support vectors. Shrikumar, Prakash and Kundaje, *GkmExplain: fast and accurate
/// interpretation of nonlinear gapped k-mer SVMs*, 2019.
///
/// ```
/// # use mercer_gram::Silent;
/// # use mercer_kernels::string::*;
/// let kernel = StringKernel::builder(Alphabet::rna(), Spectrum::new(2)).normalize(false).build()?;
/// let mut importance = Importance::new(&kernel, &["AC"].into_iter().collect(), &[1.0])?;
/// let values = importance.hypothetical(&["AG"].into_iter().collect(), &Silent)?;
/// assert_eq!(values[4..], [0.0, 0.5, 0.0, 0.0]); // a C in second place would be half of AC
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
pub struct Importance {
    /// The kernel inside the RBF, if there is one.
    kernel: Box<dyn Method>,
    gamma: Option<f64>,
    support: Sequences,
    coefficients: Vec<f64>,
    sharing: Box<dyn Sharing>,
    tables: Option<Box<dyn Tables>>,
    /// How many letters it has been asked to explain so far.
    letters: usize,
}

impl Importance {
    /// Takes the support vectors and the coefficient `β` of each.
    pub fn new(
        kernel: &(impl Explainable + ?Sized),
        support: &Sequences,
        coefficients: &[f64],
    ) -> Result<Self> {
        check_length("the list of coefficients", coefficients.len(), support.len())?;
        kernel.importance(support, coefficients)
    }

    /// Takes the kernel inside the RBF, and that RBF's `γ`.
    pub(super) fn of(
        (kernel, gamma): (Box<dyn Method>, Option<f64>),
        sharing: Box<dyn Sharing>,
        support: &Sequences,
        coefficients: &[f64],
    ) -> Self {
        let (support, coefficients) = (support.clone(), coefficients.to_vec());
        Self { kernel, gamma, support, coefficients, sharing, tables: None, letters: 0 }
    }

    /// For each letter of each sequence in turn, a value for each letter of the alphabet: the
    /// importance that it would have there, if the sequence's norm stayed as it is. A gap, or a
    /// letter that is in no word, has zeros.
    ///
    /// Tables are built once they repay their cost, and kept for later calls.
    pub fn hypothetical(&mut self, x: &Sequences, monitor: &dyn Monitor) -> Result<Vec<f64>> {
        self.values(x, false, monitor)
    }

    /// The same, with zeros for all but the letters that are there. A sequence's values add up to
    /// its sum, less that of an empty sequence.
    pub fn observed(&mut self, x: &Sequences, monitor: &dyn Monitor) -> Result<Vec<f64>> {
        self.values(x, true, monitor)
    }

    /// Whether it has built tables, so that the time for a sequence no longer grows with the number
    /// of support vectors.
    pub fn has_tables(&self) -> bool {
        self.tables.is_some()
    }

    /// Gives the errors and the warnings that [`observed`](Self::observed) would, without its work.
    pub fn check(&self, x: &Sequences, monitor: &dyn Monitor) -> Result<()> {
        self.read(x, monitor).map(drop)
    }

    /// Each sequence's sum `Σᵢ βᵢ·K(supportᵢ, x)`, from its observed or hypothetical importances.
    pub fn sums(&self, x: &Sequences, values: &[f64]) -> Vec<f64> {
        let code = |letter: usize| self.kernel.options().encode(&[letter as u8]).pop();
        let codes: [usize; 256] = std::array::from_fn(|at| code(at).unwrap_or(UNKNOWN).into());
        let total: f64 = self.coefficients.iter().sum();
        let empty = self.gamma.map_or(0.0, |gamma| total * (-gamma).exp());
        let mut rows = values.chunks_exact(self.kernel.options().alphabet.size());
        let sum = |sequence: &[u8]| {
            let own = sequence.iter().zip(&mut rows);
            let own = own.filter_map(|(&letter, row)| row.get(codes[usize::from(letter)]));
            own.fold(empty, |sum, value| sum + value)
        };
        x.iter().map(sum).collect()
    }

    fn read(&self, x: &Sequences, monitor: &dyn Monitor) -> Result<Vec<Vec<u8>>> {
        self.kernel.read(x, self.support.get(0).map(<[u8]>::len), monitor)
    }

    fn values(&mut self, x: &Sequences, only_own: bool, monitor: &dyn Monitor) -> Result<Vec<f64>> {
        let codes = self.read(x, monitor)?;
        let scales = self.kernel.scales(&codes)?;
        if self.gamma.is_none() && self.tables.is_none() {
            self.letters += x.total_letters();
            self.tables = self.sharing.tables(&self.coefficients, self.letters);
        }
        let cross = self.gamma.map(|_| method::cross(&*self.kernel, (x, &self.support), &Silent));
        let cross = cross.transpose()?;

        let letters = self.kernel.options().alphabet.size();
        let mut values = vec![0.0; x.total_letters() * letters];
        let sweep = self.tables.as_ref().and_then(|own| own.sweep());
        if let Some(sweep) = sweep {
            tasks(groups(x, &codes, values.as_chunks_mut().0)).try_for_each(|(own, rows)| {
                sweep.add(&own, only_own, rows);
                monitor.report(Event::progress("explaining", 0.0))
            })?;
        }
        let mut rest = &mut values[..];
        let outs: Vec<_> =
            x.iter().flat_map(|own| rest.split_off_mut(..own.len() * letters)).collect();
        let (done, factor) =
            (AtomicUsize::new(0), self.kernel.comparison().map_or(1.0, Comparison::factor));
        tasks(outs.into_iter().enumerate()).try_for_each(|(i, out)| {
            let rows = &mut out[..codes[i].len() * letters];
            let add = |tables: Option<&dyn Tables>, betas: &[f64], rows: &mut [f64]| match tables {
                Some(tables) => tables.add(&codes[i], only_own, rows),
                None => self.sharing.add(betas, &codes[i], only_own, rows),
            };
            if let (Some(gamma), Some(cross)) = (self.gamma, &cross) {
                let mut cosines = vec![0.0; self.coefficients.len()];
                cross.rows(i..i + 1, &mut cosines)?;
                let terms = self.coefficients.iter().zip(cosines);
                let own: Vec<f64> =
                    terms.map(|(beta, cosine)| beta * slope(gamma, cosine)).collect();
                let tables = self.sharing.tables(&own, codes[i].len());
                add(tables.as_deref(), &own, rows);
            } else if sweep.is_none() {
                add(self.tables.as_deref(), &self.coefficients, rows);
            }
            let scale = scales[i] * factor;
            for (row, &own) in rows.chunks_exact_mut(letters).zip(&codes[i]) {
                for (value, letter) in row.iter_mut().zip(0..UNKNOWN) {
                    *value = if only_own && letter != own { 0.0 } else { *value * scale + 0.0 };
                }
            }
            self.restore_gaps(&x[i], codes[i].len(), out);
            let done = done.fetch_add(1, Ordering::Relaxed);
            monitor.report(Event::progress("explaining", done as f64 / x.len() as f64))
        })?;
        Ok(values)
    }

    /// Moves the first `kept` rows to the places of their letters, among which gaps were dropped.
    fn restore_gaps(&self, typed: &[u8], mut kept: usize, out: &mut [f64]) {
        let letters = self.kernel.options().alphabet.size();
        for (place, &letter) in typed.iter().enumerate().rev() {
            if kept == place + 1 {
                break;
            }
            if self.kernel.options().encode(&[letter]).is_empty() {
                out[place * letters..][..letters].fill(0.0);
            } else {
                kept -= 1;
                out.copy_within(kept * letters..(kept + 1) * letters, place * letters);
            }
        }
    }
}

/// The sequences of one sweep: each one's codes and first row, and the rows of them all.
type Group<'a> = (Vec<(&'a [u8], usize)>, &'a mut [[f64; 4]]);

/// Cuts the sequences into as many groups as they need sweeps.
fn groups<'a>(x: &Sequences, codes: &'a [Vec<u8>], mut rows: &'a mut [[f64; 4]]) -> Vec<Group<'a>> {
    let (mut groups, mut own, mut letters) = (Vec::new(), Vec::new(), 0);
    for (typed, codes) in x.iter().zip(codes) {
        own.push((&codes[..], letters));
        letters += typed.len();
        if letters >= sweep::LETTERS || letters == rows.len() {
            let taken;
            (taken, rows) = rows.split_at_mut(std::mem::take(&mut letters));
            groups.push((std::mem::take(&mut own), taken));
        }
    }
    groups
}

/// The rise of `exp(gamma·(K − 1))` from `K = 0` to `K = cosine`, for each unit of `K`.
fn slope(gamma: f64, cosine: f64) -> f64 {
    if cosine == 0.0 {
        return gamma * (-gamma).exp();
    }
    (gamma * (cosine.max(0.0) - 1.0)).exp() * -(-gamma * cosine.abs()).exp_m1() / cosine.abs()
}

impl fmt::Debug for Importance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Importance").field("options", self.kernel.options()).finish_non_exhaustive()
    }
}
