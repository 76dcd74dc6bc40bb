//! The primal form: for each position, a trie of the words that have a weight there.

use super::definition::{Degree, displaced};
use crate::kernel::Terms;
use crate::parallel::tasks;
use crate::string::options::StringOptions;
use crate::string::words::{UNKNOWN, Weights, strands};

pub struct Tries {
    d: usize,
    letters: usize,
    positions: Vec<Position>,
}

struct Position {
    /// For each node and letter, the child, or 0. Node 0 is the empty word.
    children: Vec<u32>,
    /// For each node and output.
    weights: Vec<f64>,
}

/// The letters of the longest word that starts at `position`.
fn word(codes: &[u8], position: usize, d: usize) -> impl Iterator<Item = usize> {
    codes[position..].iter().take(d).take_while(|&&code| code != UNKNOWN).map(|&code| code.into())
}

impl Tries {
    /// `None` if they might take more than `budget` bytes. There is at least one support vector.
    pub fn new(
        degree: Degree,
        options: &StringOptions,
        support: &[Vec<u8>],
        terms: &Terms,
        outputs: usize,
        budget: u64,
    ) -> Option<Self> {
        let (length, letters, sides) = (support[0].len(), options.alphabet.size(), options.strands);
        let Degree { d, shift } = degree.within(length);
        let words = (support.len() * sides * (2 * shift + 1)) as f64;
        let nodes: f64 = (0..=d).map(|k| words.min((letters as f64).powi(k as i32))).sum();
        let bytes = nodes * (length.max(1) * (4 * letters + 8 * outputs)) as f64;
        if bytes >= budget as f64 || nodes >= f64::from(u32::MAX) {
            return None;
        }

        let betas: Vec<f64> = (1..=d).map(|k| degree.beta(k)).collect();
        let all = support.iter().zip(terms);
        let all: Vec<_> =
            all.flat_map(|(codes, terms)| strands(codes, sides).map(move |x| (x, terms))).collect();
        let at = |position: usize| {
            let (mut children, mut weights) = (vec![0; letters], vec![0.0; outputs]);
            for (codes, terms) in &all {
                for start in position.saturating_sub(shift)..length.min(position + shift + 1) {
                    let (weight, mut node) = (displaced(start.abs_diff(position)), 0);
                    for (letter, beta) in word(codes, start, d).zip(&betas) {
                        let edge = node * letters + letter;
                        if children[edge] == 0 {
                            children[edge] = (children.len() / letters) as u32;
                            children.resize(children.len() + letters, 0);
                            weights.resize(weights.len() + outputs, 0.0);
                        }
                        node = children[edge] as usize;
                        for (output, x) in *terms {
                            weights[node * outputs + output] += beta * weight * x;
                        }
                    }
                }
            }
            children.shrink_to_fit();
            weights.shrink_to_fit();
            Position { children, weights }
        };
        Some(Self { d, letters, positions: tasks(0..length).map(at) })
    }
}

impl Weights for Tries {
    fn sums(&self, codes: &[u8], _: &mut Vec<u32>, out: &mut [f64]) {
        out.fill(0.0);
        for (position, Position { children, weights }) in self.positions.iter().enumerate() {
            let mut node = 0;
            for letter in word(codes, position, self.d) {
                node = children[node * self.letters + letter] as usize;
                if node == 0 {
                    break;
                }
                let weights = &weights[node * out.len()..];
                out.iter_mut().zip(weights).for_each(|(out, weight)| *out += weight);
            }
        }
    }
}
