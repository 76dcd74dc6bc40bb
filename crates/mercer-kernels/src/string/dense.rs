//! A value for every possible word, in alphabetical order, and `W` on such a table.

use fearless_simd::Level;
use mercer_gram::Result;

use super::comparison::{Comparison, Similarity};
use super::counting::krawtchouk;
use super::simd::axes::Axes;
use super::simd::walsh;
use super::support::Support;
use super::words::for_each_number;
use super::{Sequences, StringKernel};
use crate::normalize::unit_scale;
use crate::parallel::{fill, strips, tasks};

/// The most words in a table, which then takes 128 MiB: DNA words of 12 letters, or protein of 5.
const MAX_WORDS: usize = 1 << 24;
/// The entries that one task transforms, which fit in the second-level cache.
const TASK: usize = 1 << 16;

impl StringKernel {
    /// `Σᵢ coefficients[i]·K(support[i], w)` for every word `w`, read as a sequence of its own. The
    /// words are in alphabetical order.
    ///
    /// `None` if there are over 2²⁴ words, or if the kernel is positional, wrapped in an RBF, or
    /// counts markers. A [`Predictor`](crate::Predictor) then gives the same, more slowly.
    ///
    /// ```
    /// # use mercer_kernels::string::*;
    /// let kernel = StringKernel::builder(Alphabet::rna(), Spectrum::new(1)).normalize(false).build()?;
    /// let support: Sequences = ["AAC", "CU"].into_iter().collect();
    /// assert_eq!(kernel.word_scores(&support, &[1.0, -1.0])?, Some(vec![2.0, 0.0, 0.0, -1.0]));
    /// # Ok::<(), mercer_kernels::Error>(())
    /// ```
    pub fn word_scores(
        &self,
        support: &Sequences,
        coefficients: &[f64],
    ) -> Result<Option<Vec<f64>>> {
        let comparison = &self.comparison;
        if self.options.rbf.is_some() || comparison.left_strands > 1 {
            return Ok(None);
        }
        let Some(dense) = Dense::new(comparison) else { return Ok(None) };
        let counts = dense.counts(&Support::new(self, support, coefficients)?, coefficients);
        let mut scores = dense.weigh(counts);
        if self.options.normalize {
            dense.normalize(&mut scores);
        } else if let Some(centre) = &comparison.centre {
            scores.iter_mut().for_each(|score| *score *= f64::from(centre.weight(0, 1)));
        }
        Ok(Some(scores))
    }
}

/// The tables of one comparison.
#[derive(Clone, Copy)]
pub(super) struct Dense<'a> {
    comparison: &'a Comparison,
    pub words: usize,
}

impl<'a> Dense<'a> {
    /// `None` if the table would be too large, or if the comparison is not of words wherever they lie.
    pub fn new(comparison: &'a Comparison) -> Option<Self> {
        let words = comparison.letters.checked_pow(comparison.length as u32)?;
        let has_markers = matches!(comparison.similarity, Similarity::Markers(_));
        let suits = words <= MAX_WORDS && comparison.shift.is_none() && !has_markers;
        suits.then_some(Self { comparison, words })
    }

    /// `Φᵀβ`: the sum, for each word, of the coefficients of the sequences that hold it.
    pub fn counts(self, support: &Support, coefficients: &[f64]) -> Vec<f64> {
        let Comparison { letters, length, .. } = *self.comparison;
        let mut table = vec![0.0; self.words];
        for (strand, coefficient) in support.weighed(coefficients) {
            for_each_number(strand.codes(), length, letters, |start, word| {
                table[word] += coefficient * strand.weight(start);
            });
        }
        table
    }

    /// `W` times a table.
    pub fn weigh(self, table: Vec<f64>) -> Vec<f64> {
        match &self.comparison.similarity {
            Similarity::Hamming(profile) => {
                let [weighed] = self.convolve(table, [profile]);
                weighed
            }
            Similarity::Product(matrix) => self.along_axes(matrix, table, &mut Vec::new()),
            Similarity::Markers(_) => unreachable!("markers have no table of words"),
        }
    }

    /// The table times each of the matrices that depend on Hamming distance as these profiles say.
    ///
    /// Along one axis, such a matrix treats the constant vector in one way and all vectors at right
    /// angles to it in another. The reflection that swaps the first letter with the constant vector
    /// therefore diagonalises it, and an eigenvalue depends only on the number of other letters.
    /// For four letters the Walsh–Hadamard transform does the same, in place.
    pub fn convolve<const N: usize>(self, table: Vec<f64>, profiles: [&[f64]; N]) -> [Vec<f64>; N] {
        let Comparison { letters, length, .. } = *self.comparison;
        if profiles.iter().all(|profile| profile.iter().skip(1).all(|&c| c == 0.0)) {
            return profiles.map(|profile| table.iter().map(|x| x * profile[0]).collect());
        }
        let constant = (letters as f64).sqrt().recip();
        let normal = |letter: usize| f64::from(letter == 0) - constant;
        let entry = |a, b| f64::from(a == b) - normal(a) * normal(b) / (1.0 - constant);
        let reflection: Vec<_> =
            (0..letters * letters).map(|at| entry(at / letters, at % letters)).collect();

        let mut others = vec![0_u8];
        for _ in 0..length {
            let more: Vec<u8> = others.iter().map(|count| count + 1).collect();
            (1..letters).for_each(|_| others.extend_from_slice(&more));
        }
        let mut spare = Vec::new();
        let is_walsh = letters == 4 && length >= 3;
        let mut transform = |table| match is_walsh {
            true => hadamard(table),
            false => self.along_axes(&reflection, table, &mut spare),
        };
        let scale = if is_walsh { 1.0 / self.words as f64 } else { 1.0 };
        let mut spectrum = transform(table);
        std::array::from_fn(|n| {
            let eigenvalue = |j| -> f64 {
                let terms = profiles[n].iter().enumerate();
                terms.map(|(m, c)| scale * c * krawtchouk(letters, length, m, j)).sum()
            };
            let eigenvalues: Vec<f64> = (0..=length).map(eigenvalue).collect();
            let mut own = if n + 1 < N { spectrum.clone() } else { std::mem::take(&mut spectrum) };
            own.iter_mut().zip(&others).for_each(|(x, &j)| *x *= eigenvalues[usize::from(j)]);
            transform(own)
        })
    }

    fn along_axes(self, matrix: &[f64], mut table: Vec<f64>, spare: &mut Vec<f64>) -> Vec<f64> {
        let axes = Axes::new(matrix, self.comparison.letters);
        spare.resize(table.len(), 0.0);
        for _ in 0..self.comparison.length {
            axes.rotate(Level::new(), &table, spare);
            std::mem::swap(&mut table, spare);
        }
        table
    }

    /// Divides each word's entry by the root of its self-kernel.
    fn normalize(self, table: &mut [f64]) {
        let Comparison { letters, length, right_strands, .. } = *self.comparison;
        // A base meets the one that mirrors it in the reverse complement.
        let mirrored = move |word: usize, at: usize| {
            (word >> (2 * at) & 3, word >> (2 * (length - 1 - at)) & 3 ^ 3)
        };
        const MIN_LEN: usize = 1 << 14;
        match &self.comparison.similarity {
            Similarity::Hamming(profile) if right_strands == 1 => {
                fill(table, MIN_LEN, |_, entry| *entry *= unit_scale(profile[0]));
            }
            Similarity::Hamming(profile) => {
                let own = |h| profile[0] + profile.get(h).unwrap_or(&0.0);
                let scales: Vec<f64> = (0..=length).map(|h| unit_scale(own(h))).collect();
                fill(table, MIN_LEN, |word, entry| {
                    let pairs = (0..length / 2).map(|at| mirrored(word, at));
                    *entry *= scales[2 * pairs.filter(|(a, b)| a != b).count() + length % 2];
                });
            }
            Similarity::Product(matrix) => fill(table, MIN_LEN, |word, entry| {
                let codes = (0..length as u32).map(|at| word / letters.pow(at) % letters);
                let mut own: f64 = codes.map(|code| matrix[code * letters + code]).product();
                if right_strands == 2 {
                    let pairs = (0..length).map(|at| mirrored(word, at));
                    own += pairs.map(|(a, b)| matrix[a * letters + b]).product::<f64>();
                }
                *entry *= unit_scale(own);
            }),
            Similarity::Markers(_) => unreachable!("markers have no table of words"),
        }
    }
}

/// The Walsh–Hadamard transform of a power of two entries, at least 64.
fn hadamard(mut table: Vec<f64>) -> Vec<f64> {
    let (level, width) = (Level::new(), table.len().min(TASK));
    tasks(table.chunks_mut(width)).for_each(|row| walsh::along(level, row, width, 0));
    let run = width / (table.len() / width);
    tasks(strips(&mut table, width, run)).for_each(|mut strip| walsh::across(level, &mut strip));
    table
}
