//! The best local alignment itself, to show to a reader.

use std::ops::Range;

use mercer_seq::{GAPS, reverse_complement};

use super::AlignmentKernel;
use super::definition::Scoring;

/// The most cells of a pair. Each takes a byte.
const MOST_CELLS: usize = 1 << 28;

/// What a cell notes of its best alignments. Its pair of letters begins one.
const BEGINS: u8 = 1;
/// The best that reaches it ends in a gap in `y`. The same for `x`, among those that do not.
const IN_GAP_Y: u8 = 2;
const IN_GAP_X: u8 = 4;
/// The gap that leaves it has begun earlier.
const EXTENDS_Y: u8 = 8;
const EXTENDS_X: u8 = 16;

/// The best local alignment of two sequences, `x` and `y`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LocalAlignment {
    /// Smith and Waterman's score.
    pub score: f64,
    /// The letters of `x` that it spans, and those of `y`, as they were typed.
    pub spans: [Range<usize>; 2],
    /// Whether it is with the reverse complement of `y`.
    pub is_reversed: bool,
    /// Those letters in upper case, with `-` opposite each one that has no partner.
    pub rows: [String; 2],
    /// The place in `x` of each letter that has a partner, and the partner's code in the alphabet.
    partners: Vec<(usize, u8)>,
}

impl LocalAlignment {
    /// The share of its columns that hold the same letter twice.
    pub fn identity(&self) -> f64 {
        let columns = self.rows[0].bytes().zip(self.rows[1].bytes());
        columns.filter(|(a, b)| a == b).count() as f64 / self.rows[0].len() as f64
    }
}

impl AlignmentKernel {
    /// The best local alignment under the kernel's scores. `None` if none scores above zero, or if the
    /// product of the lengths is over 2²⁸.
    ///
    /// ```
    /// # use mercer_kernels::string::*;
    /// let alignment = Alignment::new(Substitution::named("blosum62")?).gaps(8.0, 8.0);
    /// let kernel = AlignmentKernel::builder(Alphabet::protein(), alignment).build()?;
    /// let best = kernel.align(b"HEAGAWGHEE", b"PAWHEAE").unwrap();
    /// assert_eq!(best.rows, ["AWGHE", "AW-HE"]);
    /// assert_eq!((best.score, best.spans), (20.0, [4..9, 1..5]));
    /// # Ok::<(), mercer_kernels::Error>(())
    /// ```
    pub fn align(&self, x: &[u8], y: &[u8]) -> Option<LocalAlignment> {
        let (own, other) = (self.strands_of(x).swap_remove(0), self.strands_of(y));
        let on_strand = |strand: usize| Some((self.scoring.trace(&own, &other[strand])?, strand));
        let better = |a: ((f64, _), _), b: ((f64, _), _)| if b.0.0 > a.0.0 { b } else { a };
        let ((score, pairs), strand) = (0..other.len()).filter_map(on_strand).reduce(better)?;

        let (in_x, mut in_y, is_reversed) = (self.places(x), self.places(y), strand == 1);
        let letters = |typed: &[u8], places: &[usize]| {
            Vec::from_iter(places.iter().map(|&at| typed[at].to_ascii_uppercase()))
        };
        let (x, mut y) = (letters(x, &in_x), letters(y, &in_y));
        if is_reversed {
            y = reverse_complement(&y);
            in_y.reverse();
        }
        let (first, last) = (pairs[0], pairs[pairs.len() - 1]);
        let (mut rows, mut next) = ([Vec::new(), Vec::new()], first);
        for &(i, j) in &pairs {
            let (only_x, only_y) = (&x[next.0..i], &y[next.1..j]);
            rows[0].extend([only_x, &b"-".repeat(only_y.len()), &[x[i]]].concat());
            rows[1].extend([&b"-".repeat(only_x.len()), only_y, &[y[j]]].concat());
            next = (i + 1, j + 1);
        }
        let span = |a: usize, b: usize| a.min(b)..a.max(b) + 1;
        Some(LocalAlignment {
            score,
            spans: [span(in_x[first.0], in_x[last.0]), span(in_y[first.1], in_y[last.1])],
            is_reversed,
            rows: rows.map(|row| String::from_utf8_lossy(&row).into()),
            partners: pairs.iter().map(|&(i, j)| (in_x[i], other[strand][j])).collect(),
        })
    }

    /// For each letter of `x` that has a partner in one of this kernel's alignments: its place, and the
    /// score of each letter of the alphabet against that partner.
    pub fn pair_scores(&self, alignment: &LocalAlignment) -> Vec<(usize, &[f64])> {
        let Scoring { scores, letters, .. } = &self.scoring;
        let row = |code: u8| &scores[usize::from(code) * letters..][..letters - 1];
        alignment.partners.iter().map(|&(at, code)| (at, row(code))).collect()
    }

    /// Where the letters are that are no gaps.
    fn places(&self, typed: &[u8]) -> Vec<usize> {
        let is_gap = |letter| GAPS.contains(&letter) && self.alphabet().code(letter).is_none();
        (0..typed.len()).filter(|&at| !is_gap(typed[at])).collect()
    }
}

impl Scoring {
    /// The best score, and the places of the pairs that have it. This is the programme of
    /// [`lanes`](super::lanes) for one pair, with a note of each choice.
    fn trace(&self, x: &[u8], y: &[u8]) -> Option<(f64, Vec<(usize, usize)>)> {
        let mut notes = vec![0; x.len().checked_mul(y.len()).filter(|&all| all <= MOST_CELLS)?];
        let (mut above, mut best) = (vec![(0.0, f64::NEG_INFINITY); x.len()], (0.0, None));
        for (j, (&b, notes)) in y.iter().zip(notes.chunks_mut(x.len().max(1))).enumerate() {
            let scores = &self.scores[usize::from(b) * self.letters..];
            let (mut diagonal, mut gap_x) = (0.0, f64::NEG_INFINITY);
            for (i, ((&a, note), (reach, gap_y))) in x.iter().zip(notes).zip(&mut above).enumerate()
            {
                let mut choose = |usual: f64, other: f64, flag: u8| {
                    *note |= flag * u8::from(other > usual);
                    if other > usual { other } else { usual }
                };
                let paired = scores[usize::from(a)] + diagonal;
                let either = choose(paired, gap_x - self.open, IN_GAP_X);
                let begins = diagonal == 0.0;
                diagonal = std::mem::replace(reach, choose(either, *gap_y - self.open, IN_GAP_Y));
                diagonal = diagonal.max(0.0);
                gap_x = choose(paired, gap_x - self.extend, EXTENDS_X);
                *gap_y = choose(either, *gap_y - self.extend, EXTENDS_Y);
                *note |= BEGINS * u8::from(begins);
                if paired > best.0 {
                    best = (paired, Some((i, j)));
                }
            }
        }
        let has = |i: usize, j: usize, flag: u8| notes[j * x.len() + i] & flag != 0;
        let before = |&(i, j): &(usize, usize)| {
            let (mut i, mut j) = (!has(i, j, BEGINS)).then(|| (i - 1, j - 1))?;
            if has(i, j, IN_GAP_Y) {
                j = (0..j).rfind(|&j| !has(i, j, EXTENDS_Y))?;
            }
            if has(i, j, IN_GAP_X) {
                i = (0..i).rfind(|&i| !has(i, j, EXTENDS_X))?;
            }
            Some((i, j))
        };
        let mut pairs = Vec::from_iter(std::iter::successors(Some(best.1?), before));
        pairs.reverse();
        Some((best.0, pairs))
    }
}
