//! Which of many packed words lie at some Hamming distances from one word.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;

/// The entries that may be read past a list's end, and written past that of its result.
pub const SLACK: usize = 16;

/// Writes `entry ^ word` for those of the first `count` entries whose distance from `word` is one of
/// `distances`, and says how many they are. A word has the bits `mask`. With `more`, these are
/// replaced by the distance plus that.
#[inline(always)]
pub fn sift<S: Simd>(
    simd: S,
    (entries, count): (&[u32], usize),
    (word, mask): (u32, u32),
    (distances, more): (RangeInclusive<u32>, Option<u32>),
    out: &mut [u32],
) -> usize {
    let (lanes, (least, most)) = (S::u32s::LEN, distances.into_inner());
    let (mut place, mut found) = (S::u32s::from_fn(simd, |lane| lane as u32), 0);
    for entries in entries[..count.next_multiple_of(lanes)].chunks_exact(lanes) {
        let differences = S::u32s::from_slice(simd, entries) ^ word;
        let distances = ((differences | differences >> 1) & (mask & 0x5555_5555)).count_ones();
        let is_kept = (distances - least).simd_le(most - least) & place.simd_lt(count as u32);
        let results = match more {
            Some(more) => differences & !mask | (distances + more),
            None => differences,
        };
        results.compress(is_kept).store_slice(&mut out[found..][..lanes]);
        found += is_kept.to_bitmask().count_ones() as usize;
        place += lanes as u32;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::super::walsh::digits;
    use super::*;
    use crate::simd::dispatch;
    use crate::simd::tests::{levels, noise};

    #[test]
    fn every_level_keeps_what_a_plain_loop_does() {
        let entries = Vec::from_iter(noise(116, 256).zip(0..).map(|(a, b)| b << 8 | u32::from(a)));
        for (count, distances) in [(0, 0..=4), (1, 0..=4), (32, 0..=2), (99, 2..=3), (100, 4..=9)] {
            let kept = |entry: &u32| {
                let distance = digits((entry ^ 27) as usize % 256) as u32;
                distances.contains(&distance).then_some(entry >> 8 << 8 | (distance + 3))
            };
            let expected = Vec::from_iter(entries[..count].iter().filter_map(kept));
            for level in levels() {
                let (mut out, distances) = ([0; 116], distances.clone());
                let found = dispatch!(level, simd => {
                    sift(simd, (&entries, count), (27, 255), (distances, Some(3)), &mut out)
                });
                assert_eq!(out[..found], expected, "{level:?}");
            }
        }
    }
}
