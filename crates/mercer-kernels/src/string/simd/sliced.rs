//! The close pairs between one sequence's words and those of many others, 512 pairs at a time.
//!
//! The others are laid end to end and cut into 512 stripes, one for each bit of a vector. For each
//! letter and each step along the stripes, a vector says which stripes hold that letter. The number
//! of matches is a binary counter with one vector for each digit, which goes up as a matching letter
//! enters the words and down as one leaves. It starts so high that its top digit means "close".
//! Close pairs are then counted one by one, so this is for kernels where they are rare.

use fearless_simd::{Level, prelude::*, u64x8};

use crate::simd::{dispatch, ones};
use crate::string::centre::PositionWeights;
use crate::string::words::{UNKNOWN, runs};

const STRIPES: usize = 512;
/// The most words in a stripe.
const STEPS: usize = 64;
/// How many lanes with close pairs are listed without a branch.
const AT_ONCE: usize = 6;
/// The most letters in a panel, and the most sequences that can share panels.
pub const PANEL: usize = STRIPES * STEPS;

/// One bit for each stripe.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Bits([u64; 8]);

impl Bits {
    fn set(&mut self, stripe: usize) {
        self.0[stripe / 64] |= 1 << (stripe % 64);
    }
}

/// The words that start in up to [`PANEL`] neighbouring places.
pub struct Panel {
    length: usize,
    steps: usize,
    /// For each letter, and each step from the first word's start to the last one's end. It is padded
    /// to a power of two, so that a mask can stand in for bounds checks.
    holds: Vec<Bits>,
    /// For each step, where a word starts.
    starts: Vec<Bits>,
    /// For each step and stripe, the sequence that the word is in.
    owners: Vec<[u16; STRIPES]>,
    /// Likewise, the word's weight.
    weights: Vec<[u8; STRIPES]>,
}

impl Panel {
    /// The panels for at most [`PANEL`] sequences, each with its words' weights if it has any.
    pub fn cover<'a>(
        sequences: impl Iterator<Item = (&'a [u8], Option<Vec<u8>>)>,
        letters: usize,
        length: usize,
    ) -> Vec<Self> {
        let (mut codes, mut owners) = (Vec::new(), Vec::new());
        for ((sequence, weights), owner) in sequences.zip(0..) {
            let mut weights = PositionWeights::new(&weights);
            for (_, run) in runs(sequence, length) {
                codes.extend_from_slice(run);
                owners.resize_with(codes.len() + 1 - length, || Some((owner, weights.one())));
                owners.resize(codes.len(), None);
            }
        }
        let panels = owners.chunks(PANEL).enumerate();
        panels.map(|(i, owners)| Self::new(&codes[i * PANEL..], owners, letters, length)).collect()
    }

    fn new(codes: &[u8], owners: &[Option<(u16, u8)>], letters: usize, length: usize) -> Self {
        let steps = owners.len().div_ceil(STRIPES);
        let span = steps + length - 1;
        let mut panel = Self {
            length,
            steps,
            holds: vec![Bits::default(); (letters * span).next_power_of_two()],
            starts: vec![Bits::default(); steps],
            owners: vec![[0; STRIPES]; steps],
            weights: vec![[0; STRIPES]; steps],
        };
        for (stripe, owners) in owners.chunks(steps).enumerate() {
            for (step, &code) in codes[stripe * steps..].iter().take(span).enumerate() {
                panel.holds[usize::from(code) * span + step].set(stripe);
            }
            for (step, owner) in owners.iter().enumerate() {
                if let Some((owner, weight)) = *owner {
                    panel.starts[step].set(stripe);
                    panel.owners[step][stripe] = owner;
                    panel.weights[step][stripe] = weight;
                }
            }
        }
        panel
    }

    /// Adds to `counts[sequence · distances + h]` its pairs at each distance `h < distances` with the
    /// words of `x`. `x` is a run: it holds a word, and no unknown letter. If its words have
    /// weights, a pair counts as the product of its two.
    pub fn count_pairs(
        &self,
        level: Level,
        x: (&[u8], Option<&[u8]>),
        distances: usize,
        counts: &mut [u64],
    ) {
        assert!(!x.0.contains(&UNKNOWN));
        let matches = self.length + 1 - distances;
        dispatch!(level, simd => match matches.max(distances) {
            ..=8 => self.walk::<_, 4>(simd, x, distances, counts),
            9..=16 => self.walk::<_, 5>(simd, x, distances, counts),
            _ => self.walk::<_, 8>(simd, x, distances, counts),
        });
    }

    #[inline(always)]
    fn walk<S: Simd, const DIGITS: usize>(
        &self,
        simd: S,
        (x, weights): (&[u8], Option<&[u8]>),
        distances: usize,
        counts: &mut [u64],
    ) {
        let (length, words) = (self.length, x.len() + 1 - self.length);
        let span = self.steps + length - 1;
        let offsets: Vec<usize> =
            x.iter().zip(0..).map(|(&code, at)| usize::from(code) * span + at).collect();
        let (nothing, start) =
            (u64x8::splat(simd, 0), (1 << (DIGITS - 1)) - (length + 1 - distances));
        let mut seen = [[Bits::default(); DIGITS]; STEPS];

        let last = self.holds.len() - 1;
        let holds = &self.holds[..=last];
        let mut places = [0_u16; 8 * STEPS + AT_ONCE];
        let diagonals =
            (0..words).map(|word| (word, 0)).chain((1..self.steps).map(|step| (0, step)));
        for (word, first) in diagonals {
            let steps = (words - word).min(self.steps - first);
            let (offsets, shift) = (&offsets[word..], first.wrapping_sub(word));
            let holds = |offset: usize| &holds[offset.wrapping_add(shift) & last].0;
            let mut counter = [nothing; DIGITS];
            for (digit, bits) in counter.iter_mut().enumerate() {
                *bits = u64x8::splat(simd, if start >> digit & 1 == 1 { u64::MAX } else { 0 });
            }
            for offset in &offsets[..length - 1] {
                advance(&mut counter, u64x8::load_array_ref(simd, holds(*offset)), nothing);
            }
            let (entering, leaving) = (&offsets[length - 1..][..steps], &offsets[..steps]);
            let (seen, starts) = (&mut seen[..steps], &self.starts[first..][..steps]);
            let (mut left, mut lanes) = (nothing, [0_u8; STEPS]);
            for step in 0..steps {
                advance(&mut counter, u64x8::load_array_ref(simd, holds(entering[step])), left);
                left = u64x8::load_array_ref(simd, holds(leaving[step]));
                let close = counter[DIGITS - 1] & u64x8::load_array_ref(simd, &starts[step].0);
                for (seen, digit) in seen[step].iter_mut().zip(&counter[..DIGITS - 1]) {
                    digit.store_array(&mut seen.0);
                }
                close.store_array(&mut seen[step][DIGITS - 1].0);
                lanes[step % STEPS] = !close.simd_eq(0).to_bitmask() as u8;
            }

            for &place in list_lanes(&lanes, steps, &mut places) {
                let (step, lane) = (usize::from(place / 8), usize::from(place % 8));
                let (digits, owners) = (&seen[step], &self.owners[first + step]);
                for bit in ones(digits[DIGITS - 1].0[lane]) {
                    let digit = |d: usize| (digits[d].0[lane] >> bit & 1) << d;
                    let spare_matches = (0..DIGITS - 1).map(digit).sum::<u64>() as usize;
                    let stripe = lane * 64 + bit;
                    let weight = weights.map_or(1, |own| {
                        u64::from(own[word + step]) * u64::from(self.weights[first + step][stripe])
                    });
                    let owner = usize::from(owners[stripe]);
                    counts[(owner + 1) * distances - 1 - spare_matches] += weight;
                }
            }
        }
    }
}

/// Lists the bits that are set in the first `steps` bytes, each as `8·step + lane`.
///
/// It writes several places at a time, whether or not so many bits are set, because the processor
/// cannot predict the end of a loop that stops at the last bit.
#[inline(always)]
fn list_lanes<'a>(lanes: &[u8; STEPS], steps: usize, places: &'a mut [u16]) -> &'a [u16] {
    let mut count = 0;
    for (block, eight) in (0..).zip(&lanes.as_chunks().0[..steps.div_ceil(8)]) {
        let mut bits = u64::from_le_bytes(*eight);
        let end = count + bits.count_ones() as usize;
        loop {
            for place in &mut places[count..][..AT_ONCE] {
                *place = 64 * block + bits.trailing_zeros() as u16;
                bits &= bits.wrapping_sub(1);
            }
            count += AT_ONCE;
            if bits == 0 {
                break;
            }
        }
        count = end;
    }
    &places[..count]
}

/// Adds `up` to the counter of each stripe, and takes `down` away.
#[inline(always)]
pub(super) fn advance<S: Simd, V: SimdInt<S>, const DIGITS: usize>(
    counter: &mut [V; DIGITS],
    up: V,
    down: V,
) {
    let mut carry = up ^ down;
    for digit in counter {
        (*digit, carry) = (*digit ^ carry, carry & (*digit ^ down));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::tests::{levels, noise};

    #[test]
    fn every_level_counts_like_a_double_loop() {
        let with_unknowns = noise(900, 90).map(|c| if c == 0 { UNKNOWN } else { c % 2 }).collect();
        let others: [Vec<u8>; 4] =
            [with_unknowns, vec![], noise(PANEL + 99, 2).collect(), vec![1; 64]];
        let x: Vec<u8> = noise(70, 2).collect();
        for (length, distances) in [(1, 1), (8, 5), (11, 4), (14, 15), (20, 5), (64, 65)] {
            let mut expected = vec![0; others.len() * distances];
            for (counts, y) in expected.chunks_mut(distances).zip(&others) {
                for v in y.windows(length).filter(|v| !v.contains(&UNKNOWN)) {
                    let distance = |u: &[u8]| u.iter().zip(v).filter(|(a, b)| a != b).count();
                    x.windows(length)
                        .map(distance)
                        .filter(|&h| h < distances)
                        .for_each(|h| counts[h] += 1);
                }
            }
            let panels = Panel::cover(others.iter().map(|y| (&y[..], None)), 2, length);
            for level in levels() {
                let mut counts = vec![0; expected.len()];
                panels
                    .iter()
                    .for_each(|panel| panel.count_pairs(level, (&x, None), distances, &mut counts));
                assert_eq!(counts, expected, "length {length} at {level:?}");
            }
        }
    }
}
