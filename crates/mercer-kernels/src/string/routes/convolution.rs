//! `W` on a table of all words over four letters, where `W[u][v] = c[hamming(u, v)]`.
//!
//! With two bits a letter, `W` is a convolution over XOR, so the Walsh–Hadamard transform
//! diagonalises it. The eigenvalue at a frequency with `j` non-zero base-4 digits is
//! `λ[j] = Σₘ c[m]·Pₘ(j)`, with `P` the Krawtchouk polynomials.
//!
//! **Half the table.** A word of odd length on two strands is stored once, on the strand whose middle
//! base is A or C. Let `a` be the bases before the middle and `b` those of the reverse complement, so
//! that changing strand swaps them. The word lies in row `a`, in the half of that row for its middle
//! base, at column `a ^ b`. The transform at row `ξ` and column `ζ` is then the usual one at the
//! frequencies `(ξ ^ ζ, ζ)`, and the other strand lies at column `ζ ^ ξ` of the same row. With
//! `j = digits(ζ) + digits(ζ ^ ξ)` and `s` the sum of the halves, `W` acts on each half `t` as
//!
//! ```text
//! t[ζ] ← λ[j+1]·t[ζ] + (λ[j] − λ[j+1])/4 · (s[ζ] + s[ζ ^ ξ]).
//! ```
//!
//! A word of even length has no middle base. It is stored as it was read, in the same row and column,
//! and `t[ζ] ← λ[j]·(t[ζ] + t[ζ ^ ξ])` adds the other strand.
//!
//! **Three passes.** Rows form slabs that fit in the second-level cache. The first pass fills and
//! transforms each slab. The second transforms across slabs, applies `λ`, and transforms back. The
//! third transforms each slab back and reads it.

use std::marker::PhantomData;

use fearless_simd::Level;
use memmap2::MmapMut;
use mercer_gram::{Error, Result};

use crate::parallel::tasks;
use crate::simd::Float;
use crate::string::comparison::Comparison;
use crate::string::counting::krawtchouk;
use crate::string::simd::walsh::{self, digits};
use crate::string::words::runs;

/// The word lengths that it serves. Shorter ones have better ways; longer ones need a gigabyte.
pub const LENGTHS: std::ops::RangeInclusive<usize> = 7..=13;

/// Entries between rows and between slabs, which keep a column's entries in different cache sets.
const PAD: usize = 16;
const HUGE_PAGE: usize = 2 << 20;

/// Where each word lies in the table.
#[derive(Clone, Copy, Debug)]
pub struct TableLayout {
    length: usize,
    has_both_strands: bool,
    /// Whether a word and its reverse complement share one place.
    halved: bool,
    row_digits: usize,
    column_digits: usize,
}

impl TableLayout {
    pub fn new(comparison: &Comparison) -> Self {
        let length = comparison.length;
        let has_both_strands = comparison.right_strands == 2;
        let halved = has_both_strands && length % 2 == 1;
        let column_digits = if halved { length / 2 } else { (length / 2).max(4) };
        let row_digits = length - column_digits - usize::from(halved);
        Self { length, has_both_strands, halved, row_digits, column_digits }
    }

    pub fn rows(self) -> usize {
        1 << (2 * self.row_digits)
    }

    /// The number of slabs, and of rows in each.
    pub fn slabs(self) -> usize {
        1 << self.row_digits
    }

    pub fn entries(self) -> usize {
        self.rows() * self.row_size()
    }

    fn columns(self) -> usize {
        1 << (2 * self.column_digits)
    }

    fn row_size(self) -> usize {
        self.columns() << usize::from(self.halved)
    }

    /// Where a row starts in [`WordTable::entries`].
    #[inline]
    pub fn row_start(self, row: usize) -> usize {
        row * (self.row_size() + PAD) + (row >> self.row_digits) * PAD
    }

    /// Visits the row, and the place in it, of each word of a sequence.
    #[inline]
    pub fn for_each_place(self, codes: &[u8], mut visit: impl FnMut(usize, usize)) {
        let (top, low) = (2 * (self.length - 1), 2 * self.column_digits);
        let (whole, columns) = ((1 << (2 * self.length)) - 1, self.columns());
        for (_, run) in runs(codes, self.length) {
            let (mut forward, mut reverse) = (0, 0);
            let mut advance = |&code: &u8| {
                forward = (forward << 2 | usize::from(code)) & whole;
                reverse = reverse >> 2 | usize::from(code ^ 3) << top;
                (forward, reverse)
            };
            let (head, rest) = run.split_at(self.length - 1);
            head.iter().for_each(|code| _ = advance(code));
            if self.halved {
                for (forward, reverse) in rest.iter().map(advance) {
                    let other_strand = forward & (2 * columns) != 0;
                    let word = std::hint::select_unpredictable(other_strand, reverse, forward);
                    visit(word >> (low + 2), word & columns | (forward ^ reverse) >> (low + 2));
                }
            } else if self.has_both_strands {
                let words = rest.iter().map(advance);
                words.for_each(|(word, reverse)| visit(word >> low, (word ^ reverse) >> low));
            } else {
                let words = rest.iter().map(advance);
                words.for_each(|(word, _)| visit(word >> low, word & (columns - 1)));
            }
        }
    }
}

/// A value for each word.
pub struct WordTable<T> {
    layout: TableLayout,
    memory: MmapMut,
    bytes: std::ops::Range<usize>,
    entry: PhantomData<T>,
}

impl<T: Float> WordTable<T> {
    /// Large tables ask for huge pages: on small ones, every look-up would miss the TLB.
    pub fn new(layout: TableLayout) -> Result<Self> {
        let size = layout.row_start(layout.rows()) * size_of::<T>();
        let alignment = if size >= HUGE_PAGE / 2 { HUGE_PAGE } else { 64 };
        let memory = MmapMut::map_anon(size + alignment).map_err(|error| {
            Error::Limit(format!("no memory for a table of words of {size} bytes: {error}"))
        })?;
        #[cfg(target_os = "linux")]
        if alignment == HUGE_PAGE {
            _ = memory.advise(memmap2::Advice::HugePage); // only a hint
        }
        let start = memory.as_ptr().addr().wrapping_neg() % alignment;
        Ok(Self { layout, memory, bytes: start..start + size, entry: PhantomData })
    }

    pub fn entries(&self) -> &[T] {
        bytemuck::cast_slice(&self.memory[self.bytes.clone()])
    }

    /// The rows of each slab.
    fn slabs(&mut self) -> Vec<Vec<&mut [T]>> {
        let (size, slab) = (self.layout.row_size(), self.layout.row_start(self.layout.slabs()));
        let entries: &mut [T] = bytemuck::cast_slice_mut(&mut self.memory[self.bytes.clone()]);
        let slabs = entries.chunks_exact_mut(slab);
        slabs
            .map(|slab| slab.chunks_exact_mut(size + PAD).map(|row| &mut row[..size]).collect())
            .collect()
    }
}

/// The values that a table starts from.
pub trait Fill<T>: Sync {
    /// Adds them to the rows from `first` on.
    fn add_to(&self, first: usize, rows: &mut [&mut [T]]);

    /// Whether this row gets any. One sequence leaves most rows empty, and those need no transform.
    fn reaches(&self, row: usize) -> bool;
}

type Read<'a, T> = &'a (dyn Fn(&mut [f64], usize, &[&mut [T]]) + Sync);

/// The eigenvalues of `W`, laid out for [`walsh::scale`] or [`walsh::mix`].
pub struct Convolution<T> {
    layout: TableLayout,
    /// By the two lowest digits of the row, the digits counted so far, and the two lowest of the column.
    own: Vec<Vec<[T; 16]>>,
    shared: Vec<Vec<[T; 16]>>,
}

impl<T: Float> Convolution<T> {
    pub fn new(layout: TableLayout, profile: &[f64]) -> Self {
        let length = layout.length;
        // The two transforms multiply by the number of entries that they span.
        let span = (layout.rows() * layout.columns()) as f64;
        let eigenvalue = |j: usize| {
            let terms = profile.iter().enumerate().map(|(m, c)| c * krawtchouk(4, length, m, j));
            terms.sum::<f64>() / span
        };
        let lambda: Vec<f64> = (0..=length).map(eigenvalue).collect();
        let factors = |rows: usize, counted: usize, factor: &dyn Fn(usize, usize) -> f64| {
            let block =
                |xi, j| std::array::from_fn(|low| T::from_f64(factor(j + digits(low), low ^ xi)));
            (0..rows).map(|xi| (0..=counted).map(|j| block(xi, j)).collect()).collect()
        };
        if !layout.has_both_strands {
            let own = factors(1, length - 2, &|j, _| lambda[j]);
            return Self { layout, own, shared: Vec::new() };
        }
        let by_digits = |factor: &dyn Fn(usize) -> f64| {
            factors(16, 2 * layout.column_digits - 4, &|j, other| factor(j + digits(other)))
        };
        let (own, shared) = match layout.halved {
            true => {
                (by_digits(&|j| lambda[j + 1]), by_digits(&|j| (lambda[j] - lambda[j + 1]) / 4.0))
            }
            false => (by_digits(&|_| 0.0), by_digits(&|j| lambda[j])),
        };
        Self { layout, own, shared }
    }

    /// Replaces the table by `W` times the values that `fill` adds to an empty one.
    ///
    /// `fill` and `read` get a row's number and `together` rows from there on, while these are in cache.
    /// `read` also gets one of `parts`, each of which takes a fixed share of the rows, in order.
    pub fn apply(
        &self,
        table: &mut WordTable<T>,
        together: usize,
        fill: &dyn Fill<T>,
        parts: &mut [Vec<f64>],
        read: Read<'_, T>,
    ) {
        let (level, count, columns) = (Level::new(), self.layout.slabs(), self.layout.columns());
        let (next_row, next_slab) = (self.layout.row_start(1), self.layout.row_start(count));
        let next = self.layout.row_start(together);
        // Slabs hold very different numbers of words, so each is a task of its own.
        let slabs = table.slabs().into_iter().enumerate();
        tasks(slabs).with_max_len(1).for_each(|(slab, mut rows)| {
            for (first, rows) in (slab * count..).step_by(together).zip(rows.chunks_mut(together)) {
                rows.iter_mut().for_each(|row| row.fill(T::zeroed()));
                fill.add_to(first, rows);
                for (_, row) in (first..).zip(rows).filter(|own| fill.reaches(own.0)) {
                    walsh::along(level, row, columns, next);
                }
            }
            walsh::across(level, &mut rows);
        });

        let mut slabs: Vec<_> = table.slabs().into_iter().map(Vec::into_iter).collect();
        let next_of_each = |_| slabs.iter_mut().flat_map(Iterator::next).collect();
        let crossways: Vec<Vec<&mut [T]>> = (0..count).map(next_of_each).collect();
        tasks(crossways.into_iter().enumerate()).with_max_len(1).for_each(|(r, mut rows)| {
            walsh::across(level, &mut rows);
            for (slab, row) in rows.iter_mut().enumerate() {
                let xi = slab * count + r;
                if self.layout.has_both_strands {
                    let factors = [&self.own, &self.shared].map(|all| &all[xi % 16][..]);
                    walsh::mix(level, row, (xi, columns), factors, next_row);
                } else {
                    walsh::scale(level, row, &self.own[0][digits(xi)..], next_row);
                }
            }
            walsh::across(level, &mut rows);
        });

        let share = count.div_ceil(parts.len());
        let mut slabs = table.slabs();
        let shares = slabs.chunks_mut(share).zip(parts).enumerate();
        tasks(shares).with_max_len(1).for_each(|(p, (slabs, part))| {
            for (slab, rows) in (p * share..).zip(slabs) {
                walsh::across(level, rows);
                for (first, rows) in
                    (slab * count..).step_by(together).zip(rows.chunks_mut(together))
                {
                    rows.iter_mut().for_each(|row| walsh::along(level, row, columns, next_slab));
                    read(part, first, rows);
                }
            }
        });
    }
}
