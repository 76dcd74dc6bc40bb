//! Counting words by Hamming distance.
//!
//! A *profile* is a function of the distance between two words, listed from distance 0; it is zero
//! past its end.

/// `C(n, k)`, exact below 2⁵³.
pub(crate) fn binomial(n: usize, k: usize) -> f64 {
    if k > n {
        return 0.0;
    }
    (0..k.min(n - k)).fold(1.0, |product, i| (product * (n - i) as f64 / (i + 1) as f64).round())
}

/// The Krawtchouk polynomial `P_m(j) = Σₕ (−1)ʰ (letters − 1)^(m−h) C(j, h) C(length − j, m − h)`.
///
/// It is the eigenvalue, at a frequency with `j` non-zero digits, of "the words at distance `m`".
pub(super) fn krawtchouk(letters: usize, length: usize, m: usize, j: usize) -> f64 {
    let term = |h: usize| {
        let sign = if h.is_multiple_of(2) { 1.0 } else { -1.0 };
        let others = ((letters - 1) as f64).powi((m - h) as i32);
        sign * others * binomial(j, h) * binomial(length - j, m - h)
    };
    (0..=m).map(term).sum()
}

/// The profile `c[h] = Σ_z g[hamming(u, z)]·g[hamming(v, z)]` over all words `z`, for `h ≤ limit`.
pub(super) fn self_convolution(letters: usize, length: usize, g: &[f64], limit: usize) -> Vec<f64> {
    let at = |distance: usize| g.get(distance).copied().unwrap_or(0.0);
    let ways = |places, chosen, choices: usize| {
        binomial(places, chosen) * (choices as f64).powi(chosen as i32)
    };
    // Where u and v agree, z leaves both in `apart` places. Where they differ, z leaves both in
    // `third` places, follows v in `with_v`, and follows u in the rest.
    let value = |h: usize| {
        let mut sum = 0.0;
        for apart in 0..=(length - h).min(g.len()) {
            for third in 0..=h.min(g.len()) {
                let both = ways(length - h, apart, letters - 1) * ways(h, third, letters - 2);
                for with_v in 0..=(h - third).min(g.len()) {
                    let weight = at(apart + third + with_v) * at(apart + h - with_v);
                    sum += both * binomial(h - third, with_v) * weight;
                }
            }
        }
        sum
    };
    (0..=limit.min(length)).map(value).collect()
}

/// Writes a profile as a weighted sum of exact-match kernels on words with positions blanked.
///
/// Gives each number of blanks whose weight is not zero, with that weight. Two words at distance
/// `h` match under `C(length − h, j − h)` of the ways to blank `j` positions, so the weights follow
/// from the largest distance down.
pub(crate) fn blank_weights(length: usize, profile: &[f64]) -> Vec<(usize, f64)> {
    let mut weights: Vec<(usize, f64)> = Vec::new();
    for (h, &value) in profile.iter().enumerate().rev() {
        let covered = weights.iter().map(|&(j, weight)| weight * binomial(length - h, j - h));
        let (weight, scale) = covered.fold((value, value.abs()), |(w, s), c| (w - c, s + c.abs()));
        if weight.abs() > 1e-13 * scale {
            weights.push((h, weight));
        }
    }
    weights
}

/// How many words over four letters differ from one in fewer than `distances` places.
pub(super) fn words_within(length: usize, distances: usize) -> f64 {
    (0..distances).map(|h| binomial(length, h) * 3_f64.powi(h as i32)).sum()
}

/// The chance that two words differ in fewer than `distances` places, if two letters match with the
/// chance `same`.
pub(super) fn chance_within(length: usize, same: f64, distances: usize) -> f64 {
    let at = |h| binomial(length, h) * (1.0 - same).powi(h as i32) * same.powi((length - h) as i32);
    (0..distances).map(at).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn protein_mismatch_is_a_sum_of_sixteen_exact_kernels() {
        let profile = self_convolution(20, 5, &[1.0, 1.0], 2);
        assert_eq!(profile, [96.0, 20.0, 2.0]);
        assert_eq!(blank_weights(5, &profile), [(2, 2.0), (1, 12.0), (0, 16.0)]);
    }

    #[test]
    fn the_share_of_matches_needs_only_single_letters() {
        let profile: Vec<f64> = (0..10).map(|h| f64::from(10 - h) / 10.0).collect();
        assert_eq!(blank_weights(10, &profile), [(9, 0.1)]);
    }
}
