//! The kernels as their papers define them: on letters, by enumeration, with no shared code.

use std::collections::HashMap;

use mercer_kernels::string::Filter;

/// The similarity of two words.
pub type WordScore = Box<dyn Fn(&[u8], &[u8]) -> f64>;

fn hamming(u: &[u8], v: &[u8]) -> usize {
    u.iter().zip(v).filter(|(a, b)| a != b).count()
}

pub fn all_words(letters: &[u8], length: usize) -> Vec<Vec<u8>> {
    (0..length).fold(vec![vec![]], |words, _| {
        words
            .iter()
            .flat_map(|word| letters.iter().map(move |&c| [&word[..], &[c]].concat()))
            .collect()
    })
}

/// Works out a function of distance on one pair of words at each distance.
fn by_distance(letters: &[u8], length: usize, score: impl Fn(&[u8], &[u8]) -> f64) -> WordScore {
    let at = |h| [vec![letters[1]; h], vec![letters[0]; length - h]].concat();
    let values: HashMap<usize, f64> = (0..=length).map(|h| (h, score(&at(0), &at(h)))).collect();
    Box::new(move |u, v| values[&hamming(u, v)])
}

pub fn spectrum() -> WordScore {
    Box::new(|u, v| f64::from(u == v))
}

pub fn mismatch(letters: &[u8], k: usize, m: usize) -> WordScore {
    let words = all_words(letters, k);
    by_distance(letters, k, |u, v| {
        words.iter().filter(|z| hamming(u, z) <= m && hamming(v, z) <= m).count() as f64
    })
}

pub fn gkm(letters: &[u8], l: usize, k: usize, d: usize, filter: Filter) -> WordScore {
    let subsets = |keep: &dyn Fn(usize) -> bool| -> Vec<u32> {
        (0..1u32 << l).filter(|set| keep(set.count_ones() as usize)).collect()
    };
    let (gapped, short) = (subsets(&|size| size == k), subsets(&|size| size <= k));
    let shared = |u: &[u8], v: &[u8]| {
        gapped.iter().filter(|&set| (0..l).all(|t| set >> t & 1 == 0 || u[t] == v[t])).count()
            as f64
    };
    // The projection onto the functions of at most k letters: at each position, the mean over
    // letters or the departure from it.
    let mean = 1.0 / letters.len() as f64;
    let g = by_distance(letters, l, |u, v| {
        let factor =
            |set: u32, t| if set >> t & 1 == 0 { mean } else { f64::from(u[t] == v[t]) - mean };
        short.iter().map(|&set| (0..l).map(|t| factor(set, t)).product::<f64>()).sum()
    });
    let at = |h| [vec![letters[1]; h], vec![letters[0]; l - h]].concat();
    let cut = (0..=l).find(|&h| g(&at(0), &at(h)) < 1e-14).unwrap_or(l + 1);
    let truncated = |u: &[u8], v: &[u8]| if hamming(u, v) < cut { g(u, v) } else { 0.0 };
    by_distance(letters, l, |u, v| match filter {
        _ if hamming(u, v) > d => 0.0,
        Filter::None => shared(u, v),
        Filter::Full => g(u, v),
        _ => all_words(letters, l).iter().map(|z| truncated(u, z) * truncated(v, z)).sum(),
    })
}

pub fn matches(power: f64) -> WordScore {
    Box::new(move |u, v| (1.0 - hamming(u, v) as f64 / u.len() as f64).powf(power))
}

pub fn product(letter: impl Fn(u8, u8) -> f64 + 'static) -> WordScore {
    Box::new(move |u, v| u.iter().zip(v).map(|(&a, &b)| letter(a, b)).product())
}

pub fn transitions(transition: f64, transversion: f64) -> WordScore {
    product(move |a, b| match (a == b, b"AG".contains(&a) == b"AG".contains(&b)) {
        (true, _) => 1.0,
        (false, true) => transition,
        (false, false) => transversion,
    })
}

/// Each marker is a list of the letters that each of its positions allows.
pub fn markers(markers: &'static [&[&str]]) -> WordScore {
    let count = |marker: &[&str], word: &[u8]| {
        let fits =
            |part: &&[u8]| marker.iter().zip(*part).all(|(set, c)| set.as_bytes().contains(c));
        word.windows(marker.len()).filter(fits).count()
    };
    Box::new(move |u, v| markers.iter().map(|m| (count(m, u) * count(m, v)) as f64).sum())
}

/// The words of a strand that hold only valid letters, each with its position.
fn words(strand: &[u8], length: usize) -> impl Iterator<Item = (usize, &[u8])> {
    strand.windows(length).enumerate().filter(|(_, word)| !word.contains(&b'?'))
}

/// One strand of a sequence, with `?` for each letter that is in no word.
pub struct Strand {
    letters: Vec<u8>,
    is_reverse: bool,
}

/// A kernel on one strand of each sequence.
pub type StrandScore = Box<dyn Fn(&Strand, &Strand) -> f64>;

/// The sum of `score` over pairs of words, weighed by how far apart they are, or by where they are.
pub fn word_sum(
    length: usize,
    score: WordScore,
    shift: Option<usize>,
    centre: Option<(f64, usize)>,
) -> StrandScore {
    let weight = move |strand: &Strand, at: usize| {
        let Some((half_life, peak)) = centre else { return 1.0 };
        let n = strand.letters.len() + 1 - length;
        let i = if strand.is_reverse { n - 1 - at } else { at };
        let decay = 2f64.powf(-((n / 2).abs_diff(i) as f64) / half_life);
        ((peak as f64 * decay).floor() + 1.0).min(peak as f64)
    };
    Box::new(move |x, y| {
        let mut sum = 0.0;
        for (i, u) in words(&x.letters, length) {
            for (j, v) in words(&y.letters, length) {
                let apart = |shift| i.abs_diff(j) as f64 / (shift as f64 + 1.0);
                let near = (1.0 - shift.map_or(0.0, apart)).max(0.0);
                sum += near * weight(x, i) * weight(y, j) * score(u, v);
            }
        }
        sum
    })
}

pub fn degree(d: usize, shift: usize) -> StrandScore {
    Box::new(move |x, y| {
        let mut sum = 0.0;
        for k in 1..=d {
            let beta = 2.0 * (d - k + 1) as f64 / (d * (d + 1)) as f64;
            let shared = |x: &Strand, y: &Strand, s: usize| {
                let is_in_y = |(i, u): &(usize, &[u8])| y.letters.get(i + s..i + s + k) == Some(u);
                words(&x.letters, k).filter(is_in_y).count() as f64
            };
            for s in 0..=shift {
                sum += beta * (shared(x, y, s) + shared(y, x, s)) / (2.0 * (s + 1) as f64);
            }
        }
        sum
    })
}

pub fn gappy(k: usize, m: usize) -> StrandScore {
    let pairs = move |strand: &Strand| {
        let mut pairs = Vec::new();
        for (i, u) in words(&strand.letters, k) {
            for (j, v) in
                words(&strand.letters, k).filter(|&(j, _)| (i + k..=i + k + m).contains(&j))
            {
                pairs.push(([u, v].concat(), j - i));
            }
        }
        pairs
    };
    Box::new(move |x, y| {
        let others = pairs(y);
        pairs(x).iter().map(|a| others.iter().filter(|b| a == *b).count() as f64).sum()
    })
}

/// A kernel with all its options.
pub struct Reference {
    pub letters: Vec<u8>,
    pub score: StrandScore,
    pub positional: bool,
    pub both_strands: bool,
    pub normalize: bool,
    pub unknown: Option<u8>,
    pub rbf: Option<f64>,
}

impl Reference {
    fn strands(&self, text: &str) -> Vec<Strand> {
        let nucleic = self.letters == b"ACGT";
        let read = |c: u8| match c.to_ascii_uppercase() {
            b'-' => self.positional.then_some(b'?'),
            b'U' if nucleic => Some(b'T'),
            c if self.letters.contains(&c) => Some(c),
            _ => Some(self.unknown.unwrap_or(b'?')),
        };
        let mut strands = vec![text.bytes().filter_map(read).collect::<Vec<u8>>()];
        if self.both_strands {
            let pair =
                |c: &u8| b"ACGT".iter().position(|own| own == c).map_or(b'?', |at| b"TGCA"[at]);
            strands.push(strands[0].iter().rev().map(pair).collect());
        }
        let strands = strands.into_iter().zip([false, true]);
        strands.map(|(letters, is_reverse)| Strand { letters, is_reverse }).collect()
    }

    pub fn raw(&self, x: &str, y: &str) -> f64 {
        let (xs, ys) = (self.strands(x), self.strands(y));
        let sum: f64 = xs.iter().flat_map(|x| ys.iter().map(|y| (self.score)(x, y))).sum();
        if self.both_strands { sum / 2.0 } else { sum }
    }

    pub fn value(&self, x: &str, y: &str) -> f64 {
        let mut value = self.raw(x, y);
        if self.normalize {
            let norms = (self.raw(x, x) * self.raw(y, y)).sqrt();
            value = if norms > 0.0 { value / norms } else { 0.0 };
        }
        self.rbf.map_or(value, |gamma| (gamma * (value - 1.0)).exp())
    }
}
