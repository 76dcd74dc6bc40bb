//! The importances of the weighted degree and gappy pair kernels, against lists of their patterns.

use mercer_gram::{Expansion, Silent};
use mercer_kernels::string::*;
use mercer_kernels::{Kernel, Predictor};

use crate::importance::{BETAS, DNA, PROTEIN, assert_close, reverse_complement};

/// Two patterns that count if they are spelt alike: the positions of each, and their weight.
type Match = (Vec<usize>, Vec<usize>, f64);

fn degree_matches(length: usize, d: usize, shift: usize) -> Vec<Match> {
    let mut all = Vec::new();
    for k in 1..=d.min(length) {
        let starts = (0..=length - k).flat_map(|i| (0..=length - k).map(move |j| (i, j)));
        for (i, j) in starts.filter(|(i, j)| i.abs_diff(*j) <= shift) {
            let near = if i == j { 1.0 } else { 0.5 / (i.abs_diff(j) + 1) as f64 };
            let beta = (2 * (d + 1 - k)) as f64 / (d * (d + 1)) as f64;
            all.push(((i..i + k).collect(), (j..j + k).collect(), near * beta));
        }
    }
    all
}

fn gappy_matches(length: usize, k: usize, m: usize) -> Vec<Match> {
    let mut all = Vec::new();
    for gap in 0..=m {
        let pair = |i: usize| Vec::from_iter((i..i + k).chain(i + k + gap..i + 2 * k + gap));
        let starts = 0..=length - 2 * k - gap;
        all.extend(
            starts.clone().flat_map(|i| starts.clone().map(move |j| (pair(i), pair(j), 1.0))),
        );
    }
    all
}

/// The hypothetical importances of the last text, with the others as support vectors.
fn by_definition(texts: [&str; 4], letters: &str, strands: Strands, all: &[Match]) -> Vec<f64> {
    let (x, letters) = (texts[3].as_bytes(), letters.as_bytes());
    let mut rows = vec![0.0; x.len() * letters.len()];
    for (y, beta) in texts.iter().zip(BETAS) {
        let both = [y.as_bytes().to_vec(), reverse_complement(y.as_bytes())];
        for y in both.iter().take(if strands == Strands::Two { 2 } else { 1 }) {
            for (here, there, weight) in all {
                let pairs = here.iter().zip(there);
                let is_known = |(&i, &j)| [&x[i], &y[j]].iter().all(|one| letters.contains(one));
                for (&at, &from) in pairs.clone().filter(|_| pairs.clone().all(is_known)) {
                    if pairs.clone().all(|(&i, &j)| i == at || x[i] == y[j]) {
                        let letter = letters.iter().position(|&one| one == y[from]).unwrap();
                        rows[at * letters.len() + letter] += beta * weight / here.len() as f64;
                    }
                }
            }
        }
    }
    rows
}

fn check_shares(kernel: &impl Explainable, texts: [&str; 4], wanted: &[f64]) {
    // One sequence does not repay tables, and several do.
    for copies in [1, 5] {
        let mut importance = Importance::new(kernel, &texts[..3].iter().collect(), &BETAS).unwrap();
        let found = importance.hypothetical(&vec![texts[3]; copies].iter().collect(), &Silent);
        assert_close(&found.unwrap()[..wanted.len()], wanted);
    }
}

fn check_sums(kernel: &(impl Explainable + Kernel<Sequences>), texts: [&str; 4]) {
    let (support, mut expansion) = (texts[..3].iter().collect(), Expansion::new(3));
    expansion.push(BETAS.into_iter().enumerate(), 0.0).unwrap();
    let predictor = Predictor::with_budget(kernel, &support, &expansion, 0).unwrap();
    for x in [&texts[3..], &texts].map(Sequences::from_iter) {
        let mut importance = Importance::new(kernel, &support, &BETAS).unwrap();
        for values in [Importance::observed, Importance::hypothetical] {
            let values = values(&mut importance, &x, &Silent).unwrap();
            assert_close(
                &importance.sums(&x, &values),
                &predictor.decision_values(&x, &Silent).unwrap(),
            );
        }
    }
}

fn cases() -> [(Alphabet, [&'static str; 4], Strands); 3] {
    [
        (Alphabet::dna(), DNA, Strands::One),
        (Alphabet::dna(), DNA, Strands::Two),
        (Alphabet::protein(), PROTEIN, Strands::One),
    ]
}

#[test]
fn the_letters_of_an_aligned_word_share_it_equally() {
    for (alphabet, texts, strands) in cases() {
        for (d, shift) in [(1, 0), (4, 0), (6, 3), (30, 40)] {
            let builder = || {
                DegreeKernel::builder(alphabet.clone(), Degree::new(d).shift(shift))
                    .strands(strands)
            };
            let all = degree_matches(texts[0].len(), d, shift);
            let wanted = by_definition(texts, alphabet.letters(), strands, &all);
            check_shares(&builder().normalize(false).build().unwrap(), texts, &wanted);
            check_sums(&builder().build().unwrap(), texts);
            check_sums(&builder().rbf(2.0).build().unwrap(), texts);
        }
    }
}

#[test]
fn the_letters_of_a_gappy_pair_share_it_equally() {
    for (alphabet, texts, strands) in cases() {
        for (k, m) in [(1, 0), (1, 4), (3, 5)] {
            let builder = || {
                GappyKernel::builder(alphabet.clone(), Gappy::new(k).max_gap(m)).strands(strands)
            };
            let all = gappy_matches(texts[0].len(), k, m);
            let wanted = by_definition(texts, alphabet.letters(), strands, &all);
            check_shares(&builder().normalize(false).build().unwrap(), texts, &wanted);
            check_sums(&builder().build().unwrap(), texts);
            check_sums(&builder().rbf(2.0).build().unwrap(), texts);
        }
    }
}
