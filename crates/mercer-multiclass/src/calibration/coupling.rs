//! From the probabilities within pairs of classes to one for each class: the second method of Wu,
//! Lin and Weng (2004).
//!
//! With `rᵢⱼ` the probability of `i` against `j`, it minimises `pᵀQp = Σᵢ<ⱼ (rⱼᵢ pᵢ − rᵢⱼ pⱼ)²`
//! subject to `Σp = 1`. At the minimum `Qp` is a multiple of the vector of ones, `e`. So `p` is a
//! multiple of the solution of `(Q + eeᵀ) x = e`, whose matrix is positive definite.

/// No pair is taken to be more certain than this, which keeps every class's probability above zero.
const LEAST_IN_A_PAIR: f64 = 1e-7;
/// The residual at which conjugate gradients stop, and so the least probability that means anything.
const ACCURACY: f64 = 1e-13;

/// Writes a positive multiple of each class's probability to `x`. `pairs` holds the probability of
/// the later class in the pairs (0,1), (0,2), …, (1,2), ….
pub(super) fn couple(pairs: &[f64], x: &mut [f64]) {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let classes = x.len();
    let (mut residual, mut direction) = (vec![1.0; classes], vec![1.0; classes]);
    let (mut product, mut square) = (vec![0.0; classes], classes as f64);
    x.fill(0.0);
    for _ in 0..10 * classes {
        multiply(pairs, &direction, &mut product);
        let length = square / dot(&direction, &product);
        x.iter_mut().zip(&direction).for_each(|(x, d)| *x += length * d);
        residual.iter_mut().zip(&product).for_each(|(r, q)| *r -= length * q);
        let before = std::mem::replace(&mut square, dot(&residual, &residual));
        if square.sqrt() < ACCURACY {
            break;
        }
        direction.iter_mut().zip(&residual).for_each(|(d, r)| *d = r + square / before * *d);
    }
    x.iter_mut().for_each(|x| *x = x.max(ACCURACY));
}

/// `(Q + eeᵀ) v`.
fn multiply(pairs: &[f64], v: &[f64], out: &mut [f64]) {
    out.fill(v.iter().sum());
    let mut pairs = pairs.iter();
    for i in 0..v.len() {
        for (j, later) in (i + 1..v.len()).zip(&mut pairs) {
            let later = later.clamp(LEAST_IN_A_PAIR, 1.0 - LEAST_IN_A_PAIR);
            let gap = later * v[i] - (1.0 - later) * v[j];
            out[i] += later * gap;
            out[j] -= (1.0 - later) * gap;
        }
    }
}
