//! The statistics of one sequence. Saved models depend on them, so they must never change.

use std::array::from_fn;

use mercer_seq::Alphabet;

use super::counts::{Counts, LAGS, WORDS};

pub fn count(alphabet: &Alphabet) -> usize {
    if alphabet.is_nucleic() { 3 + 10 + WORDS.len() + LAGS.len() } else { alphabet.size() }
}

/// The counts are of one or more letters of the alphabet.
pub fn write(alphabet: &Alphabet, all: &Counts<'_>, out: &mut [f64]) {
    let (codes, counts) = (&all.codes, all.dinucleotides);
    let length = codes.len() as f64;
    if !alphabet.is_nucleic() {
        out.fill(0.0);
        codes.iter().for_each(|&code| out[usize::from(code)] += 1.0);
        return out.iter_mut().for_each(|count| *count = (*count / length).sqrt());
    }
    let pairs = counts.map(|count| count as f64 / (length - 1.0).max(1.0));
    let letters: [f64; 4] = from_fn(|letter| {
        let after_first: usize = counts[letter..].iter().step_by(4).sum();
        (after_first + usize::from(usize::from(codes[0]) == letter)) as f64 / length
    });

    let [a, c, g, t] = letters;
    let complement = |pair: usize| 15 - (pair % 4 * 4 + pair / 4);
    let dinucleotides = (0..16).filter(|&pair| pair <= complement(pair));
    let shares = dinucleotides.map(|pair| ((pairs[pair] + pairs[complement(pair)]) / 2.0).sqrt());
    let chances = chances_of_equal_words(&letters, &pairs);
    let repeats = WORDS.into_iter().zip(all.equal_words).map(|(k, equal)| {
        let count = (codes.len() + 1).saturating_sub(k) as f64;
        let expected = chances[k] * count * (count - 1.0) / 2.0;
        ((1.0 + equal as f64) / (1.0 + expected)).ln()
    });
    let by_chance: f64 = letters.iter().map(|share| share * share).sum();
    let lags = LAGS.into_iter().zip(all.equal_letters).map(|((first, last), equal)| {
        let compared: usize = (first..=last).map(|lag| codes.len().saturating_sub(lag)).sum();
        if compared == 0 { 0.0 } else { equal as f64 / compared as f64 - by_chance }
    });
    let all = [c + g, (a - t).abs(), (c - g).abs()].into_iter().chain(shares).chain(repeats);
    out.iter_mut().zip(all.chain(lags)).for_each(|(out, value)| *out = value);
}

/// For each length from 2, the chance that two words are equal, if each letter depends on the last alone.
fn chances_of_equal_words(letters: &[f64; 4], pairs: &[f64; 16]) -> [f64; 9] {
    let steps: [f64; 16] = from_fn(|pair| (pairs[pair] / letters[pair / 4].max(1e-300)).powi(2));
    // The chance that two words are equal and end in each letter.
    let mut ending = letters.map(|share| share * share);
    from_fn(|length| {
        if length >= 2 {
            ending = from_fn(|next| (0..4).map(|last| ending[last] * steps[4 * last + next]).sum());
        }
        ending.iter().sum()
    })
}
