//! Weights that fall off from the middle of a sequence.

use std::sync::Arc;

use mercer_gram::{Error, Result};

use super::words::runs;
use crate::kernel::check_range;

/// The longest half-life, in letters. It bounds the table of weights.
const MAX_HALF_LIFE: f64 = 1e5;

/// Word `i` of `n` weighs `min(peak, ⌊peak·2^(−|⌊n/2⌋ − i| / half_life)⌋ + 1)`, and keeps that weight
/// on the other strand.
#[derive(Clone, Debug)]
pub(super) struct Centre {
    /// The weight at each distance from the middle, for as long as it is above 1.
    by_distance: Arc<[u8]>,
}

impl Centre {
    pub fn new(half_life: f64, peak: usize) -> Result<Self> {
        if !(half_life > 0.0 && half_life <= MAX_HALF_LIFE) {
            let reason = format!("must be above 0 and at most {MAX_HALF_LIFE}, not {half_life}");
            return Err(Error::parameter("centre", reason));
        }
        let peak = check_range("peak", peak, 1..=255)? as u8;
        let weight = |distance: u32| {
            let decayed = f64::from(peak) * (-f64::from(distance) / half_life).exp2();
            (decayed as u8).saturating_add(1).min(peak)
        };
        Ok(Self { by_distance: (0..).map(weight).take_while(|&weight| weight > 1).collect() })
    }

    /// The weight of the word at `position`, among `positions` on the forward strand.
    pub fn weight(&self, position: usize, positions: usize) -> u8 {
        self.by_distance.get(position.abs_diff(positions / 2)).map_or(1, |&weight| weight)
    }

    /// The weight of each valid word of a sequence, in the order in which `strand` (0 or 1) has them.
    pub fn weights(&self, codes: &[u8], length: usize, strand: usize) -> Vec<u8> {
        let positions = (codes.len() + 1).saturating_sub(length);
        let mut weights = Vec::with_capacity(positions);
        for (start, run) in runs(codes, length) {
            let starts = start..start + run.len() + 1 - length;
            weights.extend(starts.map(|position| self.weight(position, positions)));
        }
        if strand == 1 {
            weights.reverse();
        }
        weights
    }
}

/// The weights of a strand's words, which are read in order. With no weights, each word weighs 1.
pub struct PositionWeights<'a>(Option<&'a [u8]>);

impl<'a> PositionWeights<'a> {
    pub fn new(weights: &'a Option<Vec<u8>>) -> Self {
        Self(weights.as_deref())
    }

    /// The weight of the next word.
    #[inline]
    pub fn one(&mut self) -> u8 {
        self.several(1).map_or(1, |weights| weights[0])
    }

    /// The weights of the next `count` words.
    #[inline]
    pub fn several(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.as_mut()?.split_off(..count)
    }
}
