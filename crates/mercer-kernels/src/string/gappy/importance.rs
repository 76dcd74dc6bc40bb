//! Importances: what a shared pair adds goes to the letters of its two words in equal parts.

use mercer_gram::Result;
use rustc_hash::FxHashMap;

use super::GappyKernel;
use super::counts::PairCounter;
use crate::string::Sequences;
use crate::string::importance::{Explainable, Importance, Sharing, Tables};
use crate::string::method::Method;
use crate::string::words::strands;

impl Explainable for GappyKernel {
    fn importance(&self, support: &Sequences, coefficients: &[f64]) -> Result<Importance> {
        let codes = self.options.encode_all(support);
        let sharing = Support { counter: self.counter(), scales: self.scales(&codes)?, codes };
        let mut inner = self.clone();
        let gamma = inner.options.rbf.take();
        Ok(Importance::of((Box::new(inner), gamma), Box::new(sharing), support, coefficients))
    }
}

struct Support {
    counter: PairCounter,
    codes: Vec<Vec<u8>>,
    /// What each one's feature vector is multiplied by.
    scales: Vec<f64>,
}

/// What each letter of a pair gets, by the pair's key. It holds both strands, if they count.
struct Shares {
    counter: PairCounter,
    shares: FxHashMap<u64, f64>,
}

impl Support {
    fn shares(&self, coefficients: &[f64]) -> Shares {
        let (counter, mut shares) = (self.counter, FxHashMap::default());
        for ((codes, scale), beta) in self.codes.iter().zip(&self.scales).zip(coefficients) {
            let share = beta * scale / (2 * counter.gappy.k) as f64;
            for strand in strands(codes, counter.strands) {
                let add = |key| *shares.entry(key).or_default() += share;
                counter.gappy.for_each(&strand, counter.letters, add);
            }
        }
        Shares { counter, shares }
    }
}

/// Nothing is quicker than the table, even for one sequence.
impl Sharing for Support {
    fn tables(&self, coefficients: &[f64], _: usize) -> Option<Box<dyn Tables>> {
        Some(Box::new(self.shares(coefficients)))
    }

    fn add(&self, coefficients: &[f64], codes: &[u8], _: bool, rows: &mut [f64]) {
        self.shares(coefficients).add(codes, false, rows);
    }
}

impl Tables for Shares {
    fn add(&self, codes: &[u8], only_own: bool, rows: &mut [f64]) {
        let PairCounter { gappy, letters, .. } = self.counter;
        gappy.for_each_placed(codes, letters, |start, key| {
            for (offset, unit) in gappy.letters_of(key, letters) {
                let own = usize::from(codes[start + offset]);
                for letter in if only_own { own..own + 1 } else { 0..letters } {
                    let share = self.shares.get(&(key - own as u64 * unit + letter as u64 * unit));
                    rows[(start + offset) * letters + letter] += share.unwrap_or(&0.0);
                }
            }
        });
    }
}
