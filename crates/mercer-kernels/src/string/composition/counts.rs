//! What a sequence's statistics are made from. The counts follow a change of one letter in constant
//! time, so that mutagenesis need not count each mutant anew.

use std::ops::Range;

use mercer_seq::{Alphabet, UNKNOWN};

/// The lengths of the words whose repeats are counted.
pub const WORDS: [usize; 5] = [3, 4, 5, 6, 8];
/// The distances at which a letter may recur. Each range is one statistic.
pub const LAGS: [(usize, usize); 4] = [(2, 2), (3, 3), (4, 4), (5, 12)];
/// A sequence is counted anew if it differs from the last in more than one of so many letters.
const FEW: usize = 64;

pub struct Counts<'a> {
    is_nucleic: bool,
    /// The code of each byte.
    table: [u8; 256],
    /// The sequence as it was typed.
    typed: &'a [u8],
    /// The places in it of the letters outside the alphabet, which are dropped.
    dropped: Vec<usize>,
    pub codes: Vec<u8>,
    /// The rest is only for nucleic alphabets. These are the last eight letters at each position.
    words: Vec<u16>,
    pub dinucleotides: [usize; 16],
    /// For each length in [`WORDS`], how often each word occurs.
    seen: [Vec<u32>; WORDS.len()],
    /// For each length in [`WORDS`], the pairs of equal words.
    pub equal_words: [u64; WORDS.len()],
    /// For each range in [`LAGS`], the pairs of equal letters.
    pub equal_letters: [usize; LAGS.len()],
}

impl<'a> Counts<'a> {
    pub fn new(alphabet: &Alphabet) -> Self {
        let seen = WORDS.map(|k| vec![0; usize::from(alphabet.is_nucleic()) << (2 * k)]);
        let (typed, dropped, codes, words, dinucleotides, equal_words, equal_letters) =
            Default::default();
        Self {
            is_nucleic: alphabet.is_nucleic(),
            table: alphabet.codes(),
            typed,
            dropped,
            codes,
            words,
            dinucleotides,
            seen,
            equal_words,
            equal_letters,
        }
    }

    /// Makes them the counts of this sequence.
    pub fn follow(&mut self, typed: &'a [u8]) {
        match self.changes(typed) {
            Some(changes) => changes.into_iter().for_each(|(at, code)| self.set(at, code)),
            None => self.count(typed),
        }
        self.typed = typed;
    }

    /// The place and the new code of each letter that differs, if that is all and they are few.
    fn changes(&self, typed: &[u8]) -> Option<Vec<(usize, u8)>> {
        let (codes, mut changes) = (&self.table, Vec::new());
        let blocks = (0..).step_by(FEW).zip(self.typed.chunks(FEW).zip(typed.chunks(FEW)));
        (typed.len() == self.typed.len() && self.is_nucleic).then_some(())?;
        for (first, (old, new)) in blocks.filter(|(_, (old, new))| old != new) {
            for (at, (_, &new)) in (first..).zip(old.iter().zip(new)).filter(|(_, (a, b))| a != b) {
                let (code, before) =
                    (codes[usize::from(new)], self.dropped.binary_search(&at).err()?);
                (code != UNKNOWN && changes.len() < typed.len() / FEW).then_some(())?;
                changes.push((at - before, code));
            }
        }
        Some(changes)
    }

    fn count(&mut self, typed: &[u8]) {
        self.codes.clear();
        self.codes.extend(typed.iter().map(|&letter| self.table[usize::from(letter)]));
        self.dropped.clear();
        if self.codes.contains(&UNKNOWN) {
            self.dropped.extend((0..typed.len()).filter(|&at| self.codes[at] == UNKNOWN));
            self.codes.retain(|&code| code != UNKNOWN);
        }
        if !self.is_nucleic {
            return;
        }
        for seen in &mut self.seen {
            let mask = seen.len() - 1;
            match seen.len() < 16 * self.words.len() {
                true => seen.fill(0),
                false => self.words.iter().for_each(|&word| seen[usize::from(word) & mask] = 0),
            }
        }
        let mut word = 0;
        self.words.clear();
        self.words.extend(self.codes.iter().map(|&code| {
            word = word << 2 | u16::from(code);
            word
        }));
        (self.dinucleotides, self.equal_words) = Default::default();
        self.add_words(0..self.words.len());
        let with_lag = |lag| equal_letters(&self.codes, self.codes.get(lag..).unwrap_or_default());
        self.equal_letters = LAGS.map(|(first, last)| (first..=last).map(with_lag).sum());
    }

    fn set(&mut self, at: usize, code: u8) {
        let (old, ends) = (self.codes[at], at..self.codes.len().min(at + 8));
        self.remove_words(ends.clone());
        for (word, shift) in self.words[ends.clone()].iter_mut().zip((0..).step_by(2)) {
            *word ^= u16::from(old ^ code) << shift;
        }
        self.add_words(ends);
        for (equal, (first, last)) in self.equal_letters.iter_mut().zip(LAGS) {
            let places = (first..=last).flat_map(|lag| [at.wrapping_sub(lag), at + lag]);
            for &other in places.filter_map(|place| self.codes.get(place)) {
                *equal = *equal + usize::from(other == code) - usize::from(other == old);
            }
        }
        self.codes[at] = code;
    }

    /// Counts the words that end at these positions.
    fn add_words(&mut self, ends: Range<usize>) {
        last_letters(&self.words, &ends, 2).for_each(|pair| self.dinucleotides[pair] += 1);
        for ((k, seen), equal) in WORDS.into_iter().zip(&mut self.seen).zip(&mut self.equal_words) {
            *equal = last_letters(&self.words, &ends, k).fold(*equal, |equal, word| {
                seen[word] += 1;
                equal + u64::from(seen[word] - 1)
            });
        }
    }

    fn remove_words(&mut self, ends: Range<usize>) {
        last_letters(&self.words, &ends, 2).for_each(|pair| self.dinucleotides[pair] -= 1);
        for ((k, seen), equal) in WORDS.into_iter().zip(&mut self.seen).zip(&mut self.equal_words) {
            for word in last_letters(&self.words, &ends, k) {
                seen[word] -= 1;
                *equal -= u64::from(seen[word]);
            }
        }
    }
}

/// The words of `k` letters that end at these positions.
fn last_letters(words: &[u16], ends: &Range<usize>, k: usize) -> impl Iterator<Item = usize> {
    let words = words.get(ends.start.max(k - 1)..ends.end).unwrap_or_default();
    words.iter().map(move |&word| usize::from(word) & ((1 << (2 * k)) - 1))
}

fn equal_letters(a: &[u8], b: &[u8]) -> usize {
    // Counts that fit a byte are summed many at a time.
    let run = |(a, b): (&[u8], &[u8])| {
        a.iter().zip(b).map(|(a, b)| u8::from(a == b)).fold(0, u8::wrapping_add)
    };
    a.chunks(224).zip(b.chunks(224)).map(|runs| usize::from(run(runs))).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::tests::noise;

    #[test]
    fn following_changes_gives_what_counting_anew_does() {
        let first = Vec::from_iter(noise(300, 41).map(|roll| b"ACGTacgt"[usize::from(roll % 8)]));
        let first = [&first[..100], b"NN-", &first[100..]].concat();
        let mutant = |(at, letter)| [&first[..at], &[letter], &first[at + 1..]].concat();
        let edits = (0..first.len()).flat_map(|at| b"AtN".map(|letter| (at, letter)));
        let (alphabet, mutants) = (Alphabet::dna(), Vec::from_iter(edits.map(mutant)));
        let (mut counts, mut followed) = (Counts::new(&alphabet), 0);
        for mutant in &mutants {
            followed += usize::from(counts.changes(mutant).is_some());
            counts.follow(mutant);
            let mut anew = Counts::new(&alphabet);
            anew.follow(mutant);
            let all = |own: &Counts| (own.dinucleotides, own.equal_words, own.equal_letters);
            assert_eq!((all(&counts), &counts.codes), (all(&anew), &anew.codes));
        }
        assert!(followed > 250, "{followed}");
    }
}
