//! Cutting pairs of strings down to the symbols that both hold.
//!
//! The others can only lengthen a gap. Over words, that leaves a small share of each document.

use std::ops::Range;

use fearless_simd::Level;
use rustc_hash::FxHashMap;

use super::lanes::{Pair, Programme, Step};
use crate::string::words::number;

/// The number of a place that matches nothing.
const NOTHING: u32 = 0;
/// In `holders`, a symbol that no strand has been seen to hold.
const NOBODY: usize = usize::MAX;

/// The strands of each sample in turn, with their symbols numbered from 1.
pub struct Strings {
    pub(super) strands: usize,
    pub(super) all: Vec<Vec<u32>>,
    numbers: FxHashMap<u32, u32>,
}

impl Strings {
    /// No samples yet. Each will have this many strands.
    pub fn new(strands: usize) -> Self {
        Self { strands, all: Vec::new(), numbers: FxHashMap::default() }
    }

    /// Adds a strand. `None` takes a place, but matches nothing.
    pub fn push(&mut self, symbols: impl Iterator<Item = Option<u32>>) {
        let mut from_one = |symbol| number(&mut self.numbers, symbol) + 1;
        let strand = symbols.map(|symbol| symbol.map_or(NOTHING, &mut from_one)).collect();
        self.all.push(strand);
    }
}

/// Pairs that wait to be compared, and one thread's scratch space.
pub struct Batch<'a> {
    strings: &'a Strings,
    k: usize,
    /// For each side and symbol, the last strand that was seen to hold it.
    holders: [Vec<usize>; 2],
    /// The strand whose symbols are all stamped on the first side.
    stamped: usize,
    steps: Vec<Step>,
    /// The place of each pair's result, and its two stretches of `steps`, the longer first.
    waiting: Vec<(usize, [Range<usize>; 2])>,
}

impl<'a> Batch<'a> {
    pub fn new(strings: &'a Strings, k: usize) -> Self {
        let holders = std::array::from_fn(|_| vec![NOBODY; strings.numbers.len() + 1]);
        Self { strings, k, holders, stamped: NOBODY, steps: Vec::new(), waiting: Vec::new() }
    }

    /// Writes the kernel of each pair of samples, without the factor `λ^2k`.
    pub fn compare(
        &mut self,
        programme: &Programme,
        samples: impl Iterator<Item = (usize, usize)>,
        out: &mut [f64],
    ) {
        self.gather(samples);
        self.waiting.sort_unstable_by_key(|(at, [long, short])| (long.len() + short.len(), *at));
        let pair =
            |(_, sides): &(usize, [Range<usize>; 2])| sides.clone().map(|at| &self.steps[at]);
        let pairs: Vec<Pair<'_>> = self.waiting.iter().map(pair).collect();
        out.fill(0.0);
        for ((at, _), sum) in self.waiting.iter().zip(programme.run(Level::new(), &pairs)) {
            out[*at] += sum;
        }
    }

    /// The cells of the dynamic programme for these pairs of samples.
    pub fn cells(&mut self, samples: impl Iterator<Item = (usize, usize)>) -> f64 {
        self.gather(samples);
        self.waiting.iter().map(|(_, [long, short])| (long.len() * short.len()) as f64).sum()
    }

    fn gather(&mut self, samples: impl Iterator<Item = (usize, usize)>) {
        self.steps.clear();
        self.waiting.clear();
        let strands = self.strings.strands;
        for (at, (i, j)) in samples.enumerate() {
            self.push(at, i * strands, j * strands);
            // The later sample is always the one reversed, so that K(i,j) rounds as K(j,i) does.
            if strands == 2 {
                self.push(at, i.min(j) * strands, i.max(j) * strands + 1);
            }
        }
    }

    fn push(&mut self, at: usize, x: usize, y: usize) {
        let (all, [in_x, in_y]) = (&self.strings.all, &mut self.holders);
        if self.stamped != x {
            stamp(in_x, &all[x], x);
            self.stamped = x;
        }
        let of_y = keep_shared(&all[y], in_x, x, &mut self.steps);
        if of_y.len() < self.k {
            return self.steps.truncate(of_y.start);
        }
        self.steps[of_y.clone()].iter().for_each(|step| in_y[step.symbol as usize] = y);
        let of_x = keep_shared(&all[x], in_y, y, &mut self.steps);
        // The order does not depend on which was the row, so the matrix is symmetric to the last bit.
        if of_x.len() >= self.k {
            let x_first = (of_x.len(), x) > (of_y.len(), y);
            self.waiting.push((at, if x_first { [of_x, of_y] } else { [of_y, of_x] }));
        }
    }
}

fn stamp(holders: &mut [usize], symbols: &[u32], strand: usize) {
    symbols.iter().for_each(|&symbol| holders[symbol as usize] = strand);
    holders[NOTHING as usize] = NOBODY;
}

/// Adds the symbols that the strand `other` holds to `steps`, and says where they are.
fn keep_shared(
    symbols: &[u32],
    holders: &[usize],
    other: usize,
    steps: &mut Vec<Step>,
) -> Range<usize> {
    let start = steps.len();
    steps.resize(start + symbols.len(), Step::default());
    let mut end = start;
    // Writing every symbol takes no branch that could be mispredicted.
    for (&symbol, place) in symbols.iter().zip(0..) {
        steps[end] = Step { symbol, place };
        end += usize::from(holders[symbol as usize] == other);
    }
    steps.truncate(end);
    start..end
}
