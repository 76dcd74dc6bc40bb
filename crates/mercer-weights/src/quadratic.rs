//! A small quadratic, and its minimum where the kernels' weights are not negative.

use crate::covariance::dot;

const MOST_SWEEPS: usize = 100_000;
/// The weights are shares of a variance of 1.
const TOLERANCE: f64 = 1e-8;

/// `wᵀHw − 2bᵀw`. The last variable is the noise, which may have either sign.
#[derive(Clone, Debug)]
pub struct Quadratic {
    pub h: Vec<Vec<f64>>,
    pub b: Vec<f64>,
}

impl Quadratic {
    /// The best weights of the kernels that `are_open`, with 0 for the others, and the value there.
    pub fn minimum(&self, are_open: &[bool]) -> (Vec<f64>, f64) {
        let (Self { h, b }, mut w) = (self, vec![0.0; self.b.len()]);
        let moves = |&at: &usize| are_open.get(at) != Some(&false) && h[at][at] > 0.0;
        for _ in 0..MOST_SWEEPS {
            let mut largest = 0.0_f64;
            for at in (0..w.len()).filter(moves) {
                let best = w[at] + (b[at] - dot(&h[at], &w)) / h[at][at];
                let best = if at < are_open.len() { best.max(0.0) } else { best };
                largest = largest.max((best - w[at]).abs());
                w[at] = best;
            }
            if largest <= TOLERANCE {
                break;
            }
        }
        // At the minimum, each variable is 0 or has `(Hw)ᵢ = bᵢ`.
        let value = -dot(b, &w);
        w.pop();
        (w, value)
    }
}
