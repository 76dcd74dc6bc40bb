//! The statistics of one sequence. Saved models depend on them, so they must never change.

use std::array::from_fn;

use mercer_seq::Alphabet;

/// The lengths of the words whose repeats are counted.
const WORDS: [usize; 5] = [3, 4, 5, 6, 8];
/// The distances at which a letter may recur. Each range is one statistic.
const LAGS: [(usize, usize); 4] = [(2, 2), (3, 3), (4, 4), (5, 12)];

/// Scratch space for counting.
pub struct Statistics {
    /// For each length in [`WORDS`], a count for each word, all 0 between sequences. Only nucleic
    /// alphabets have them.
    seen: Option<[Vec<u32>; WORDS.len()]>,
    /// The last eight letters at each position.
    words: Vec<u16>,
}

impl Statistics {
    pub fn count(alphabet: &Alphabet) -> usize {
        if alphabet.is_nucleic() { 3 + 10 + WORDS.len() + LAGS.len() } else { alphabet.size() }
    }

    pub fn new(alphabet: &Alphabet) -> Self {
        let seen = alphabet.is_nucleic().then(|| WORDS.map(|k| vec![0; 1 << (2 * k)]));
        Self { seen, words: Vec::new() }
    }

    /// `codes` are one or more letters of the alphabet.
    pub fn write(&mut self, codes: &[u8], out: &mut [f64]) {
        let length = codes.len() as f64;
        let Some(seen) = &mut self.seen else {
            out.fill(0.0);
            codes.iter().for_each(|&code| out[usize::from(code)] += 1.0);
            return out.iter_mut().for_each(|count| *count = (*count / length).sqrt());
        };
        let mut word = 0;
        self.words.clear();
        self.words.extend(codes.iter().map(|&code| {
            word = word << 2 | u16::from(code);
            word
        }));
        let mut counts = [0_usize; 16];
        self.words[1..].iter().for_each(|&word| counts[usize::from(word & 15)] += 1);
        let pairs = counts.map(|count| count as f64 / (length - 1.0).max(1.0));
        let letters: [f64; 4] = from_fn(|letter| {
            let after_first: usize = counts[letter..].iter().step_by(4).sum();
            (after_first + usize::from(usize::from(codes[0]) == letter)) as f64 / length
        });

        let [a, c, g, t] = letters;
        let complement = |pair: usize| 15 - (pair % 4 * 4 + pair / 4);
        let dinucleotides = (0..16).filter(|&pair| pair <= complement(pair));
        let shares =
            dinucleotides.map(|pair| ((pairs[pair] + pairs[complement(pair)]) / 2.0).sqrt());
        let chances = chances_of_equal_words(&letters, &pairs);
        let repeats = WORDS.iter().zip(seen).map(|(&k, seen)| {
            let words = self.words.get(k - 1..).unwrap_or_default();
            let count = words.len() as f64;
            let expected = chances[k] * count * (count - 1.0) / 2.0;
            ((1.0 + equal_pairs(words, seen)) / (1.0 + expected)).ln()
        });
        let by_chance: f64 = letters.iter().map(|share| share * share).sum();
        let lags = LAGS.map(|(first, last)| {
            let lags = (first..=last).filter(|&lag| lag < codes.len());
            let compared: usize = lags.clone().map(|lag| codes.len() - lag).sum();
            let equal: usize = lags.map(|lag| equal_letters(codes, &codes[lag..])).sum();
            if compared == 0 { 0.0 } else { equal as f64 / compared as f64 - by_chance }
        });
        let all = [c + g, (a - t).abs(), (c - g).abs()].into_iter().chain(shares).chain(repeats);
        out.iter_mut().zip(all.chain(lags)).for_each(|(out, value)| *out = value);
    }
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

/// The pairs of equal words. Of each word, only as many last letters count as `seen` has room for.
fn equal_pairs(words: &[u16], seen: &mut [u32]) -> f64 {
    let (mask, mut pairs) = (seen.len() - 1, 0_u64);
    for &word in words {
        let count = &mut seen[usize::from(word) & mask];
        pairs += u64::from(*count);
        *count += 1;
    }
    match seen.len() < 16 * words.len() {
        true => seen.fill(0),
        false => words.iter().for_each(|&word| seen[usize::from(word) & mask] = 0),
    }
    pairs as f64
}

fn equal_letters(a: &[u8], b: &[u8]) -> usize {
    // Counts that fit a byte are summed many at a time.
    let run = |(a, b): (&[u8], &[u8])| {
        a.iter().zip(b).map(|(a, b)| u8::from(a == b)).fold(0, u8::wrapping_add)
    };
    a.chunks(224).zip(b.chunks(224)).map(|runs| usize::from(run(runs))).sum()
}
