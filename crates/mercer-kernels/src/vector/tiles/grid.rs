//! Vectors whose values are small multiples of one step, such as indicators and pixels.
//!
//! Their sums are whole numbers, so they are exact. Two levels pack into bits, and 256 into bytes.

use fearless_simd::{Level, prelude::*};

use super::micro::Tile;
use super::real::{Real, Tables, vector_bytes, word_seconds};
use super::sweep::{Evaluate, VectorForm};
use super::words::{Encoded, Fit, Packing, Panel, Summary};
use super::x86;
use crate::simd::dispatch;
use crate::vector::Vectors as _;
use crate::vector::formula::{Argument, Formula};
use crate::vector::view::{Survey, View};

/// The most features for which a sum of products of bytes stays below 2³¹.
const WIDEST: usize = 33_000;
/// How far a value may lie from a multiple of the step, as a share of itself, to count as
/// [`Fit::Exact`] and as [`Fit::Single`]: it and the step have each been rounded.
const SLACK: (f64, f64) = (4.0 * f64::EPSILON, 1.01 * f32::EPSILON as f64);

pub(super) struct Grid {
    level: Level,
    formula: Formula,
    features: usize,
    pub packing: Packing,
    /// The worst fit of the rows that it was found for.
    pub fit: Fit,
    step: f64,
    /// The multiple of the step that is stored as level 0.
    lowest: f64,
    tables: Option<Box<Tables>>,
}

impl Grid {
    /// The coarsest grid that holds `x`, and `x` on it, if an entry takes at most `seconds`.
    pub fn find(
        level: Level,
        formula: Formula,
        (x, survey): (&View<'_>, Survey),
        seconds: f64,
    ) -> Option<(Self, Encoded<u32>)> {
        let (least, most) = survey.range;
        let top = most.max(-least);
        // Distances do not change when every value is shifted, but dot products do.
        if x.width > WIDEST || top < 1e-100 || (least < 0.0 && formula.argument() == Argument::Dot)
        {
            return None;
        }
        let refine = |steps: u32, i: usize| {
            x.nonzeros(i).try_fold(steps, |steps, (_, value)| {
                (steps..256).step_by(steps as usize).find(|&steps| {
                    let step = top / f64::from(steps);
                    miss(value, step, nearest(value, step.recip())) <= SLACK.1 * value.abs()
                })
            })
        };
        let mut steps = x.sample(16).try_fold(1, refine)?;
        loop {
            let grid = Self::new(level, formula, x.width, top / f64::from(steps), survey.range)?;
            if grid.seconds() > seconds {
                return None;
            }
            let encoded = grid.encode_all(x);
            let Some(unfit) = encoded.summaries.iter().position(|row| row.fit == Fit::Unfit) else {
                let fit = encoded.summaries.iter().map(|row| row.fit).max()?;
                return Some((Self { fit, ..grid }, encoded));
            };
            steps = refine(steps, unfit).filter(|&finer| finer > steps)?;
        }
    }

    fn new(
        level: Level,
        formula: Formula,
        features: usize,
        step: f64,
        (least, most): (f64, f64),
    ) -> Option<Self> {
        let lowest = (least / step).round();
        let packing = match (most / step).round() - lowest {
            ..=1.0 => Packing::Bits,
            ..=255.0 if formula.argument().is_euclidean() => x86::packing(level)?,
            _ => return None,
        };
        let (fit, tables) = (Fit::Exact, None);
        let mut grid = Self { level, formula, features, packing, fit, step, lowest, tables };
        if let (Packing::Bits, Formula::Decay { gamma, .. }, ..1024) = (packing, formula, features)
        {
            grid.tables = Some(Box::new(Tables::new(gamma * grid.unit())));
        }
        Some(grid)
    }

    /// Estimated seconds for the argument of one entry.
    pub fn seconds(&self) -> f64 {
        let operations = match (self.packing, vector_bytes(self.level)) {
            (Packing::Bits, 64) => 1.5,
            (Packing::Bits, 32) => 13.0,
            (Packing::Bits, _) => 5.0,
            _ => 1.0,
        };
        operations * self.width() as f64 * word_seconds(self.level)
    }

    /// The argument of a sum of 1.
    fn unit(&self) -> f64 {
        self.step * if self.formula.argument().is_euclidean() { self.step } else { 1.0 }
    }

    /// Writes the level of each value.
    #[inline(always)]
    fn levels(&self, values: &[f64], levels: &mut [u8]) -> Fit {
        let highest = self.lowest + if self.packing == Packing::Bits { 1.0 } else { 255.0 };
        let (inverse, mut inexact, mut unfit) = (self.step.recip(), false, false);
        for (level, &value) in levels.iter_mut().zip(values) {
            let multiple = nearest(value, inverse);
            let miss = miss(value, self.step, multiple);
            inexact |= miss > SLACK.0 * value.abs();
            unfit |=
                (miss > SLACK.1 * value.abs()) | (multiple < self.lowest) | (multiple > highest);
            *level = (multiple + (ROUND - self.lowest)).to_bits() as u8;
        }
        match (unfit, inexact) {
            (true, _) => Fit::Unfit,
            (_, true) => Fit::Single,
            _ => Fit::Exact,
        }
    }

    /// Packs `levels`, which zeros have filled to a multiple of 32.
    #[inline(always)]
    fn pack(&self, levels: &[u8], words: &mut [u32]) -> Summary<u32> {
        /// Multiplying by this gathers the lowest bit of each byte in the highest byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        match self.packing {
            Packing::Bits => {
                let bytes = bytemuck::cast_slice_mut::<u32, u8>(words).iter_mut();
                for (byte, &eight) in bytes.zip(levels.as_chunks().0) {
                    *byte = (u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56) as u8;
                }
                return Summary::default();
            }
            Packing::Bytes => {
                let bytes = bytemuck::cast_slice_mut::<u32, u8>(words);
                bytes.copy_from_slice(&levels[..bytes.len()]);
            }
            Packing::Pairs => {
                let halves = bytemuck::cast_slice_mut::<u32, u16>(words).iter_mut();
                halves.zip(levels).for_each(|(half, &level)| *half = level.into());
            }
        }
        let (mut sum, mut norm) = (0_u32, 0_u32);
        for level in levels.iter().map(|&level| u32::from(level)) {
            (sum, norm) = (sum.wrapping_add(level), norm.wrapping_add(level.wrapping_mul(level)));
        }
        let norm = if self.formula.argument() == Argument::Dot { 0 } else { norm };
        // A panel holds each byte less 128, so a dot product lacks 128 times the other row's sum.
        let lacking = if self.packing == Packing::Bytes { 128 * sum } else { 0 };
        let in_place = norm.wrapping_add(lacking.wrapping_mul(self.factor()));
        Summary { in_panel: norm, in_place, ..Summary::default() }
    }

    /// What a dot product of bytes is multiplied by, modulo 2³².
    fn factor(&self) -> u32 {
        if self.formula.argument() == Argument::Dot { 1 } else { 2_u32.wrapping_neg() }
    }

    /// Writes a tile's arguments as whole numbers. Both precisions share this code.
    fn sums(&self, tile: Tile<'_, u32>, out: &mut [u32]) {
        match self.packing {
            Packing::Bits => dispatch!(self.level, simd => self.count_bits(simd, tile, out)),
            _ => x86::byte_dots(self.level, tile, self.factor(), out),
        }
    }

    #[inline(always)]
    fn count_bits<S: Simd>(&self, simd: S, tile: Tile<'_, u32>, out: &mut [u32]) {
        macro_rules! count {
            ($operator:tt) => {
                tile.reduce::<S, S::u32s>(
                    simd,
                    out,
                    #[inline(always)]
                    |sum, a, b| sum + (a $operator b).count_ones(),
                    #[inline(always)]
                    |sum, _| sum,
                )
            };
        }
        if self.formula.argument() == Argument::Dot { count!(&) } else { count!(^) }
    }
}

/// Adding this rounds to a whole number, and leaves that in the low bits.
const ROUND: f64 = (3_u64 << 51) as f64;

#[inline(always)]
fn nearest(value: f64, inverse_step: f64) -> f64 {
    (value * inverse_step + ROUND) - ROUND
}

#[inline(always)]
fn miss(value: f64, step: f64, multiple: f64) -> f64 {
    (value - multiple * step).abs()
}

impl VectorForm for Grid {
    type Word = u32;

    fn level(&self) -> Level {
        self.level
    }

    fn width(&self) -> usize {
        self.features.div_ceil(match self.packing {
            Packing::Bits => 32,
            Packing::Bytes => 4,
            Packing::Pairs => 2,
        })
    }

    fn encode(&self, x: &View<'_>, rows: &[usize]) -> Encoded<u32> {
        Encoded::whole(self.width(), rows, |rows, words, summaries| {
            let (mut buffer, mut listed) = (vec![0.0; self.features], vec![0; self.features]);
            let mut levels = vec![0; self.features.next_multiple_of(32)];
            let rows = rows.iter().zip(words.chunks_exact_mut(self.width())).zip(summaries);
            dispatch!(self.level, _ => for ((&i, words), summary) in rows {
                let beyond = x.beyond(i, self.features);
                let fit = if let Some((columns, values)) = x.sparse_row(i) {
                    let inside = values.len() - beyond.len();
                    let fit = self.levels(&values[..inside], &mut listed);
                    levels[..self.features].fill(-self.lowest as u8);
                    columns[..inside].iter().zip(&listed).for_each(|(&at, &level)| levels[at] = level);
                    fit
                } else {
                    self.levels(x.whole_row(i, &mut buffer), &mut levels)
                };
                let is_inside = beyond.iter().all(|&value| value == 0.0);
                *summary = self.pack(&levels, words);
                summary.fit = if is_inside { fit } else { Fit::Unfit };
            });
        })
    }

    fn finish_panel(&self, panel: &mut Panel<u32>) {
        if self.packing == Packing::Bytes {
            panel.words.iter_mut().for_each(|word| *word ^= 0x8080_8080);
        }
    }
}

impl<T: Real> Evaluate<T> for Grid {
    fn values(&self, tile: Tile<'_, u32>, sums: &mut [u32], out: &mut [T]) {
        self.sums(tile, sums);
        let (sums, out) = (&sums[..tile.size()], &mut out[..tile.size()]);
        if let Some(tables) = &self.tables
            && T::look_up(self.level, tables, sums, out)
        {
            return;
        }
        let unit = T::from_f64(self.unit());
        dispatch!(self.level, _ => for (out, &sum) in out.iter_mut().zip(sums) {
            *out = T::from_f64(sum.cast_signed().into()) * unit;
        });
        T::apply(self.formula, self.level, out);
    }
}
