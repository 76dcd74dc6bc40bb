//! What each change of one letter does to a score, in time linear in the length.
//!
//! A change takes the words `L` that cover the letter out of `x`, and puts the words `G` in. The sum
//! of the words' weights changes by those of `G` less those of `L`. The self-kernel changes by
//! `2K(x, G) − 2K(x, L) + K(G − L, G − L)`, and the last of these is
//! `2K(G, G) + 2K(L, L) − K(G + L, G + L)`.

use std::ops::Range;

use mercer_gram::{Expansion, Gram, Result};

use super::comparison::Similarity;
use super::method::Method;
use super::routes::{Demand, WordGram};
use super::words::{UNKNOWN, Weights};
use super::{Sequences, StringKernel};
use crate::kernel::check_support;
use crate::normalize::unit_scale;

/// Up to this length, the self-kernel of each changed sequence is quicker to compute anew.
const SHORT: usize = 200;

/// Saturation mutagenesis of `Σᵢ βᵢ·K(supportᵢ, x)`, without scoring each changed sequence anew.
///
/// ```
/// # use mercer_kernels::string::*;
/// let kernel = StringKernel::builder(Alphabet::rna(), Spectrum::new(2)).normalize(false).build()?;
/// let support = ["AC"].into_iter().collect();
/// let mutagenesis = Mutagenesis::new(&kernel, &support, &[1.0], 1 << 20)?.unwrap();
/// let (_, changes) = mutagenesis.of(b"AG")?;
/// assert_eq!(changes[4..], [0.0, 1.0, 0.0, 0.0]); // a C in second place makes AC
/// # Ok::<(), mercer_kernels::Error>(())
/// ```
pub struct Mutagenesis {
    kernel: StringKernel,
    weights: Box<dyn Weights>,
}

impl Mutagenesis {
    /// Takes the support vectors and the coefficient `β` of each. `None` unless the kernel counts
    /// mismatches, wherever the words lie, and has a primal form within `budget` bytes.
    pub fn new(
        kernel: &StringKernel,
        support: &Sequences,
        coefficients: &[f64],
        budget: u64,
    ) -> Result<Option<Self>> {
        let mut expansion = Expansion::new(coefficients.len());
        expansion.push(coefficients.iter().copied().enumerate(), 0.0)?;
        check_support(support, &expansion)?;
        // Under a profile with a negative entry, a few words could have a negative self-kernel.
        let similarity = &kernel.comparison.similarity;
        let counts = matches!(similarity, Similarity::Hamming(c) if c.iter().all(|&c| c >= 0.0));
        if !counts || !kernel.comparison.ignores_place() || kernel.options.rbf.is_some() {
            return Ok(None);
        }
        let weights = kernel.weights(&kernel.options.encode_all(support), &expansion, budget)?;
        Ok(weights.map(|weights| Self { kernel: kernel.clone(), weights }))
    }

    /// A sequence's sum, and for each of its letters in turn, how that changes if each letter of the
    /// alphabet is put there.
    pub fn of(&self, typed: &[u8]) -> Result<(f64, Vec<f64>)> {
        let (options, reach) = (&self.kernel.options, self.kernel.word_length() - 1);
        let (codes, letters) = (options.encode(typed), options.alphabet.size());
        let (mut edits, mut at) = (Vec::new(), 0_usize);
        for (position, letter) in typed.chunks(1).enumerate() {
            // A gap has no code, so a letter in its place is an insertion.
            let site = at..at + options.encode(letter).len();
            let others = (0..letters as u8).filter(|&code| codes[site.clone()] != [code]);
            edits.extend(others.map(|code| Edit {
                place: position * letters + usize::from(code),
                site: site.clone(),
                code,
            }));
            at = site.end;
        }
        let mut scratch = Vec::new();
        let mut sum = |codes: &[u8]| {
            let mut sum = [0.0];
            self.weights.sums(codes, &mut scratch, &mut sum);
            sum[0]
        };
        let (whole, scales) = (sum(&codes), self.scales(&codes, &edits)?);
        let mut changes = vec![0.0; typed.len() * letters];
        for (edit, scale) in edits.iter().zip(&scales[1..]) {
            let (lost, gained) = edit.around(&codes, reach);
            changes[edit.place] = (whole + sum(&gained) - sum(lost)) * scale - whole * scales[0];
        }
        Ok((whole * scales[0], changes))
    }

    /// What the sequence's feature vector is multiplied by, and then after each edit.
    fn scales(&self, codes: &[u8], edits: &[Edit]) -> Result<Vec<f64>> {
        let (kernel, mut pieces) = (&self.kernel, vec![codes.to_vec()]);
        if !kernel.options.normalize {
            return Ok(vec![1.0; 1 + edits.len()]);
        } else if codes.len() <= SHORT {
            pieces.extend(edits.iter().map(|edit| edit.around(codes, SHORT).1));
            return kernel.scales(&pieces);
        }
        let mut joined = Vec::new();
        for (lost, gained) in edits.iter().map(|edit| edit.around(codes, kernel.word_length() - 1))
        {
            joined.push([lost, &[UNKNOWN], &gained].concat());
            pieces.extend([lost.to_vec(), gained]);
        }
        let (joined, own) = (kernel.self_kernels(&joined)?, kernel.self_kernels(&pieces)?);
        let (others, mut with_whole) =
            (Vec::from_iter(1..pieces.len()), vec![0.0; 2 * edits.len()]);
        WordGram::new(&kernel.comparison, pieces, Vec::new(), Demand::Corner { height: 1 }).block(
            &[0],
            &others,
            &mut with_whole,
        )?;
        let pairs = with_whole.as_chunks().0.iter().zip(own[1..].as_chunks().0).zip(joined);
        let edited = pairs.map(|(([with_lost, with_gained], [lost, gained]), joined)| {
            own[0] + 2.0 * (with_gained - with_lost + lost + gained) - joined
        });
        Ok(own[..1].iter().copied().chain(edited).map(unit_scale).collect())
    }
}

/// Puts a code in place of those at a site.
struct Edit {
    /// Where its change stands among the results.
    place: usize,
    site: Range<usize>,
    code: u8,
}

impl Edit {
    /// The codes up to so far from the site, before the edit and after it.
    fn around<'a>(&self, codes: &'a [u8], reach: usize) -> (&'a [u8], Vec<u8>) {
        let Range { start, end } = self.site;
        let (first, last) = (start.saturating_sub(reach), codes.len().min(end + reach));
        (&codes[first..last], [&codes[first..start], &[self.code], &codes[end..last]].concat())
    }
}
