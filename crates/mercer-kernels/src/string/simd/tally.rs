//! How many pairs of words lie at each small distance, for each bit of a vector.
//!
//! The counts are binary numbers with one vector for each digit. Pairs wait until a tree of
//! carry-save adders can take many at once, as in Harley and Seal's population count.

use fearless_simd::prelude::*;

/// Pairs are counted at the distances below this.
pub const DISTANCES: usize = 4;
/// How many pairs are added up together: eight at a time, and then the eight carries.
pub const WAITING: usize = 64;

/// The pairs at each distance.
pub type Counts = [u64; DISTANCES];

pub struct Tally<S: Simd> {
    simd: S,
    /// For each waiting pair, the lowest digit of its distance, the second, and whether it is far.
    pub waiting: [[S::u8s; WAITING]; 3],
    pub filled: usize,
    /// The digits of four counts: the pairs at distance 0 to 3, 1 or 3, 0 or 1, and 1.
    digits: [Vec<S::u8s>; DISTANCES],
}

impl<S: Simd> Tally<S> {
    /// For counts up to `most`.
    #[inline(always)]
    pub fn new(simd: S, most: usize) -> Self {
        let nothing = S::u8s::splat(simd, 0);
        let digits = [(); DISTANCES].map(|()| vec![nothing; (most | 64).ilog2() as usize + 1]);
        Self { simd, waiting: [[nothing; WAITING]; 3], filled: 0, digits }
    }

    /// Adds each waiting pair to the digit `lowest`.
    #[inline(always)]
    pub fn add_up(&mut self, lowest: usize) {
        let (nothing, filled) = (S::u8s::splat(self.simd, 0), std::mem::take(&mut self.filled));
        self.waiting[2][filled..].fill(!nothing);
        let [ones, twos, far] = self.waiting.each_ref().map(|bits| bits.as_chunks::<8>().0);
        let [close, odd, near, one] =
            self.digits.each_mut().map(|digits| digits[lowest..].split_at_mut(3));
        let mut carries = [[nothing; 8]; DISTANCES];
        for (at, ((ones, twos), far)) in ones.iter().zip(twos).zip(far).enumerate() {
            carries[0][at] = add_eight(
                close.0,
                #[inline(always)]
                |k| !far[k],
            );
            carries[1][at] = add_eight(
                odd.0,
                #[inline(always)]
                |k| !far[k] & ones[k],
            );
            let mut beyond = !nothing;
            for k in 0..8 {
                beyond &= far[k] | twos[k];
            }
            // Outside repeats, hardly any two words are this near.
            if beyond.simd_eq(u8::MAX).any_false() {
                carries[2][at] = add_eight(
                    near.0,
                    #[inline(always)]
                    |k| !(far[k] | twos[k]),
                );
                carries[3][at] = add_eight(
                    one.0,
                    #[inline(always)]
                    |k| !(far[k] | twos[k]) & ones[k],
                );
            }
        }
        for (digits, carries) in [close.1, odd.1, near.1, one.1].into_iter().zip(&carries) {
            let mut carry = add_eight(
                digits,
                #[inline(always)]
                |k| carries[k],
            );
            for digit in &mut digits[3..] {
                (*digit, carry) = (*digit ^ carry, *digit & carry);
            }
        }
    }

    /// Reads the counts that have been added up, and starts again. Those of bit `b` of byte `i` come
    /// at `b` times the bytes of a vector, plus `i`.
    #[inline(always)]
    pub fn take(&mut self, counts: &mut [Counts]) {
        let nothing = S::u8s::splat(self.simd, 0);
        counts.fill([0; DISTANCES]);
        for (class, digits) in self.digits.iter_mut().enumerate() {
            for (byte, digits) in digits.chunks(8).enumerate() {
                let mut any = nothing;
                for &digit in digits {
                    any |= digit;
                }
                if any.simd_eq(0).all_true() {
                    continue;
                }
                for (bit, counts) in (0_u32..).zip(counts.chunks_exact_mut(S::u8s::LEN)) {
                    let mut values = nothing;
                    for &digit in digits.iter().rev() {
                        values = values + values + (digit >> bit & 1);
                    }
                    for (counts, &value) in counts.iter_mut().zip(values.as_slice()) {
                        counts[class] += u64::from(value) << (8 * byte);
                    }
                }
            }
            digits.fill(nothing);
        }
        for counts in counts {
            let [close, odd, near, one] = *counts;
            *counts = [near - one, one, close + one - near - odd, odd - one];
        }
    }
}

/// Adds eight bits to the first three digits, and returns the carry.
#[inline(always)]
fn add_eight<S: Simd, V: SimdInt<S>>(digits: &mut [V], bits: impl Fn(usize) -> V) -> V {
    let (mut ones, mut twos, mut fours) = (digits[0], digits[1], digits[2]);
    let mut halves = [fours; 2];
    for (half, first) in halves.iter_mut().zip([0, 4]) {
        let a = add_two(&mut ones, bits(first), bits(first + 1));
        let b = add_two(&mut ones, bits(first + 2), bits(first + 3));
        *half = add_two(&mut twos, a, b);
    }
    let carry = add_two(&mut fours, halves[0], halves[1]);
    (digits[0], digits[1], digits[2]) = (ones, twos, fours);
    carry
}

#[inline(always)]
fn add_two<S: Simd, V: SimdInt<S>>(digit: &mut V, a: V, b: V) -> V {
    let carry = a & b | *digit & (a ^ b);
    *digit ^= a ^ b;
    carry
}
