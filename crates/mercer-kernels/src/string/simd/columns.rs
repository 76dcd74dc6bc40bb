//! Sums of chosen columns of small counts.

use fearless_simd::{Level, prelude::*, u8x64};

use crate::simd::dispatch;

/// How many counts of a column are summed at once.
pub const TILE: usize = 128;

/// A stretch of one column.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Tile(pub [u8; TILE]);

impl Default for Tile {
    fn default() -> Self {
        Self([0; TILE])
    }
}

/// Columns to sum, in runs whose sums fit in a byte.
#[derive(Clone, Default)]
pub struct Selection {
    columns: Vec<u32>,
    run_starts: Vec<usize>,
    room: u8,
}

impl Selection {
    /// Adds a column whose counts are at most `largest`, which is not zero.
    pub fn push(&mut self, column: u32, largest: u8) {
        if largest > self.room {
            self.run_starts.push(self.columns.len());
            self.room = u8::MAX;
        }
        self.room -= largest;
        self.columns.push(column);
    }

    /// Adds one stretch of the chosen columns to `sums`.
    pub fn add(&self, level: Level, tiles: &[Tile], sums: &mut [u64; TILE]) {
        dispatch!(level, simd => self.add_with(simd, tiles, sums));
    }

    #[inline(always)]
    fn add_with<S: Simd>(&self, simd: S, tiles: &[Tile], sums: &mut [u64; TILE]) {
        let mut end = self.columns.len();
        // The sums of 256 runs fit in two bytes.
        for starts in self.run_starts.rchunks(256) {
            let mut totals = [0_u16; TILE];
            for &start in starts.iter().rev() {
                let (mut low, mut high) = (u8x64::splat(simd, 0), u8x64::splat(simd, 0));
                for &column in &self.columns[start..end] {
                    let counts = &tiles[column as usize].0;
                    low += u8x64::from_slice(simd, &counts[..64]);
                    high += u8x64::from_slice(simd, &counts[64..]);
                }
                let run = [low.to_array(), high.to_array()];
                let pairs = totals.iter_mut().zip(run.as_flattened());
                pairs.for_each(|(total, &x)| *total += u16::from(x));
                end = start;
            }
            sums.iter_mut().zip(totals).for_each(|(sum, total)| *sum += u64::from(total));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::tests::{levels, noise};

    #[test]
    fn every_level_sums_without_overflow() {
        let largest = [1, 3, 100, 255];
        let tiles = largest.map(|most| Tile(std::array::from_fn(|i| most - i as u8 % most)));
        let (mut selection, mut expected) = (Selection::default(), [7; TILE]);
        for column in noise(3000, 4).map(usize::from) {
            selection.push(column as u32, largest[column]);
            expected.iter_mut().zip(tiles[column].0).for_each(|(sum, x)| *sum += u64::from(x));
        }
        for level in levels() {
            let mut sums = [7; TILE];
            selection.add(level, &tiles, &mut sums);
            assert_eq!(sums, expected);
        }
    }
}
