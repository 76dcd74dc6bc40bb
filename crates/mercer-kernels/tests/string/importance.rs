//! Importances against a loop over all pairs of words, and the scores of words against prediction.

use mercer_gram::{Expansion, Silent};
use mercer_kernels::Predictor;
use mercer_kernels::string::*;

use crate::definitions::{self, WordScore};

pub const BETAS: [f64; 3] = [0.7, -1.1, 0.25];
pub const DNA: [&str; 4] = [
    "TTGACTCAGCAAATNGCTGAGTCATAG",
    "ATGACTCATCTTTAGAGGCTGATTCAC",
    "CCGTGACGCAGCATAAGAGGGGGCATC",
    "ATGACTCAGCTAAGNTGCTGAGTCAGA",
];
pub const PROTEIN: [&str; 4] =
    ["MKVLAAGIWKKLXAKVLAG", "MKVIAAGLWRKLYAKVLAA", "GGWKKLAMKVYAGIWWPAK", "MKVLAAGIWKRLXAKVLAG"];

/// A kernel as its definition has it.
struct Twin {
    kernel: StringKernel,
    score: WordScore,
    /// Whether only the matching positions of two words share their term.
    by_matches: bool,
    /// The weight of the words at two positions, among so many, the second on one strand or the other.
    weight: fn(usize, usize, usize, bool) -> f64,
}

fn anywhere(_: usize, _: usize, _: usize, _: bool) -> f64 {
    1.0
}

pub fn sums(kernel: &StringKernel, support: &[&str], betas: &[f64], x: &Sequences) -> Vec<f64> {
    let mut expansion = Expansion::new(betas.len());
    expansion.push(betas.iter().copied().enumerate(), 0.0).unwrap();
    let support = support.iter().collect();
    let predictor = Predictor::with_budget(kernel, &support, &expansion, 0).unwrap();
    predictor.decision_values(x, &Silent).unwrap()
}

pub fn reverse_complement(text: &[u8]) -> Vec<u8> {
    let pair = |c: &u8| b"ACGT".iter().position(|own| own == c).map_or(b'N', |at| b"TGCA"[at]);
    text.iter().rev().map(pair).collect()
}

#[track_caller]
pub fn assert_close(found: &[f64], wanted: &[f64]) {
    let scale = wanted.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
    assert!(scale > 0.0 && found.len() == wanted.len());
    let close = found.iter().zip(wanted).all(|(a, b)| (a - b).abs() <= 1e-9 * scale);
    assert!(close, "{found:?}\nis not\n{wanted:?}");
}

impl Twin {
    fn new(builder: StringKernelBuilder, score: WordScore, by_matches: bool) -> Self {
        Self {
            kernel: builder.normalize(false).build().unwrap(),
            score,
            by_matches,
            weight: anywhere,
        }
    }

    /// The hypothetical importances of `x` to `K(x, y)`.
    fn against(&self, x: &[u8], y: &[u8]) -> Vec<f64> {
        let (letters, length) =
            (self.kernel.alphabet().letters().as_bytes(), self.kernel.word_length());
        let strands = if self.kernel.strands() == Strands::Two { 2 } else { 1 };
        let words = |text: &[u8]| -> Vec<(usize, Vec<u8>)> {
            let all = text.windows(length).map(<[u8]>::to_vec).enumerate();
            all.filter(|(_, word)| word.iter().all(|c| letters.contains(c))).collect()
        };
        let (mut rows, count) = (vec![0.0; x.len() * letters.len()], x.len() + 1 - length);
        for (flipped, y) in [y.to_vec(), reverse_complement(y)].iter().enumerate().take(strands) {
            for ((i, u), (j, v)) in
                words(x).iter().flat_map(|u| words(y).into_iter().map(move |v| (u, v)))
            {
                for at in 0..length * letters.len() {
                    let (mut u, offset) = (u.clone(), at / letters.len());
                    u[offset] = letters[at % letters.len()];
                    let mut term = (self.score)(&u, &v);
                    if strands == 2 {
                        term = term.midpoint((self.score)(
                            &reverse_complement(&u),
                            &reverse_complement(&v),
                        ));
                    }
                    let matches = u.iter().zip(&v).filter(|(a, b)| a == b).count();
                    let share = match self.by_matches && matches > 0 {
                        true => f64::from(u[offset] == v[offset]) / matches as f64,
                        false => 1.0 / length as f64,
                    };
                    let weight = (self.weight)(*i, j, count, flipped == 1);
                    rows[i * letters.len() + at] += weight * term * share;
                }
            }
        }
        rows
    }

    fn check(&self, texts: [&str; 4]) {
        let (support, x) = (&texts[..3], texts[3]);
        let mut wanted = vec![0.0; x.len() * self.kernel.alphabet().letters().len()];
        for (y, beta) in support.iter().zip(BETAS) {
            let rows = self.against(x.as_bytes(), y.as_bytes());
            wanted.iter_mut().zip(rows).for_each(|(sum, value)| *sum += beta * value);
        }
        let mut importance =
            Importance::new(&self.kernel, &support.iter().collect(), &BETAS).unwrap();
        // One sequence does not repay tables, and many do.
        for copies in [1, 200] {
            let found =
                importance.hypothetical(&vec![x; copies].iter().collect(), &Silent).unwrap();
            assert_close(&found[..wanted.len()], &wanted);
        }
        let x = [x].iter().collect();
        let total = importance.observed(&x, &Silent).unwrap().iter().sum();
        assert_close(&[total], &sums(&self.kernel, support, &BETAS, &x));
    }
}

pub fn dna(definition: impl Definition) -> StringKernelBuilder {
    StringKernel::builder(Alphabet::dna(), definition)
}

fn protein(definition: impl Definition) -> StringKernelBuilder {
    StringKernel::builder(Alphabet::protein(), definition)
}

#[test]
fn matching_positions_share_what_two_words_add() {
    Twin::new(dna(Spectrum::new(6)), definitions::spectrum(), true).check(DNA);
    for (l, k, d, filter) in
        [(7, 4, 3, Filter::Truncated), (4, 2, 4, Filter::Full), (14, 6, 8, Filter::None)]
    {
        let (gkm, score) = (
            Gkm::new(l, k).max_mismatches(d).filter(filter),
            definitions::gkm(b"ACGT", l, k, d, filter),
        );
        Twin::new(dna(gkm), score, true).check(DNA);
    }
    let score = definitions::mismatch(Alphabet::protein().letters().as_bytes(), 3, 1);
    Twin::new(protein(Mismatch::new(3)), score, true).check(PROTEIN);
    let window = Window::new(3, Score::matches(2.0));
    Twin::new(protein(window), definitions::matches(2.0), true).check(PROTEIN);
}

#[test]
fn all_positions_share_under_a_matrix_or_markers() {
    for k in [7, 13] {
        let window = Window::new(k, Score::transitions(0.4, 0.1));
        Twin::new(dna(window), definitions::transitions(0.4, 0.1), false).check(DNA);
    }
    let score = definitions::markers(&[&["A", "G"], &["T", "AT", "ACGT"]]);
    Twin::new(dna(Window::new(6, Score::markers(["AG", "TWN"]))), score, false).check(DNA);
}

#[test]
fn words_keep_the_weight_of_their_place() {
    let near = |i: usize, j, _, _| (1.0 - i.abs_diff(j) as f64 / 3.0).max(0.0);
    let cases = [
        (Score::matches(3.0), definitions::matches(3.0), true),
        (Score::transitions(0.4, 0.1), definitions::transitions(0.4, 0.1), false),
        (Score::markers(["AG"]), definitions::markers(&[&["A", "G"]]), false),
    ];
    for (score, twin, by_matches) in cases {
        Twin { weight: near, ..Twin::new(dna(Window::new(5, score).aligned(2)), twin, by_matches) }
            .check(DNA);
    }
    let central = |i, j: usize, count: usize, flipped| {
        let weight =
            |at| ((9.0 * (-((count / 2).abs_diff(at) as f64) / 4.0).exp2()).floor() + 1.0).min(9.0);
        weight(i) * weight(if flipped { count - 1 - j } else { j })
    };
    let gkm = Gkm::new(6, 4).filter(Filter::None).centre_weighted(4.0, 9);
    let score = definitions::gkm(b"ACGT", 6, 4, 2, Filter::None);
    Twin { weight: central, ..Twin::new(dna(gkm), score, true) }.check(DNA);
}

#[test]
fn an_rbf_shares_each_support_vectors_rise_as_its_inner_kernel() {
    for texts in [DNA, PROTEIN] {
        let builder = || if texts == DNA { dna(Gkm::new(8, 5)) } else { protein(Mismatch::new(2)) };
        let (inner, wrapped) = (builder().build().unwrap(), builder().rbf(2.0).build().unwrap());
        let (support, x) = (&texts[..3], [texts[3]].iter().collect());
        let slope = |(y, beta)| {
            let cosine = sums(&inner, &[y], &[1.0], &x)[0];
            beta * (sums(&wrapped, &[y], &[1.0], &x)[0] - (-2f64).exp()) / cosine
        };
        let slopes: Vec<f64> = support.iter().copied().zip(BETAS).map(slope).collect();
        let of = |kernel, betas| Importance::new(kernel, &support.iter().collect(), betas).unwrap();
        let found = of(&wrapped, &BETAS).hypothetical(&x, &Silent).unwrap();
        assert_close(&found, &of(&inner, &slopes).hypothetical(&x, &Silent).unwrap());

        let total = of(&wrapped, &BETAS).observed(&x, &Silent).unwrap().iter().sum();
        let ends = sums(&wrapped, support, &BETAS, &[texts[3], ""].iter().collect());
        assert_close(&[total], &[ends[0] - ends[1]]);
    }
}

#[test]
fn gaps_keep_their_rows_and_change_nothing() {
    let kernel = dna(Spectrum::new(3)).build().unwrap();
    let mut importance = Importance::new(&kernel, &DNA[..3].iter().collect(), &BETAS).unwrap();
    let found =
        importance.hypothetical(&["TGACT", "", "-TG--ACT-"].iter().collect(), &Silent).unwrap();
    let (plain, gapped) = found.split_at(20);
    let gap = [0.0; 4];
    assert_close(gapped, &[&gap, &plain[..8], &gap, &gap, &plain[8..], &gap].concat());
}

#[test]
fn a_words_score_is_that_of_the_word_as_a_sequence() {
    let centred = || dna(Gkm::new(4, 3).centre_weighted(4.0, 9));
    let blosum = Score::substitution(Substitution::named("blosum62").unwrap(), 0.25);
    let cases = [
        (dna(Spectrum::new(4)), DNA),
        (dna(Gkm::new(5, 2)), DNA),
        (dna(Gkm::new(6, 3)), DNA),
        (dna(Mismatch::new(4)).strands(Strands::One), DNA),
        (dna(Window::new(3, Score::transitions(0.4, 0.1))), DNA),
        (centred(), DNA),
        (centred().normalize(false), DNA),
        (protein(Mismatch::new(2)), PROTEIN),
        (protein(Window::new(2, blosum)), PROTEIN),
    ];
    for (builder, texts) in cases {
        let (kernel, support) = (builder.build().unwrap(), &texts[..3]);
        let words =
            definitions::all_words(kernel.alphabet().letters().as_bytes(), kernel.word_length());
        let found = kernel.word_scores(&support.iter().collect(), &BETAS).unwrap().unwrap();
        assert_close(&found, &sums(&kernel, support, &BETAS, &words.iter().collect()));
    }
}

#[test]
fn an_index_of_many_support_vectors_gives_the_sum_of_what_each_gives_alone() {
    let mut dice = (0..).map(|at| mercer_gram::random::draw(1, at) as usize % 32);
    let mut mutant = |i: usize| -> Vec<u8> {
        let letter = |own| *b"ACGT".get(dice.next().unwrap()).unwrap_or(&own);
        DNA[i % 4].repeat(8).bytes().map(letter).collect()
    };
    let support = Vec::from_iter((0..150).map(&mut mutant));
    let (betas, x) = (BETAS.repeat(50), DNA.iter().collect());
    for gkm in [Gkm::new(13, 9), Gkm::new(16, 12).centre_weighted(4.0, 9)] {
        let kernel = dna(gkm).build().unwrap();
        for values in [Importance::observed, Importance::hypothetical] {
            let of = |range: std::ops::Range<usize>| {
                let (own, betas) = (support[range.clone()].iter().collect(), &betas[range]);
                values(&mut Importance::new(&kernel, &own, betas).unwrap(), &x, &Silent).unwrap()
            };
            let add = |a: Vec<f64>, b| a.iter().zip(b).map(|(a, b)| a + b).collect();
            let alone = (0..support.len()).map(|i| of(i..i + 1)).reduce(add).unwrap();
            assert_close(&of(0..support.len()), &alone);
        }
    }
}

#[test]
fn a_sweep_through_large_tables_gives_what_pairs_of_words_give() {
    let kernels = [
        dna(Gkm::new(7, 4).centre_weighted(4.0, 9)),
        dna(Gkm::new(10, 6)),
        dna(Window::new(9, Score::transitions(0.4, 0.1))),
    ];
    let few = [DNA[3], "", "TGA-CTCAGCAA-T", "ACG", DNA[0], ""];
    // Enough letters for several sweeps, the last of which is cut within one sequence.
    let long = DNA[3].repeat(20_000);
    let many: Sequences = few.iter().cycle().take(12_000).copied().chain([&long[..]]).collect();
    for builder in kernels {
        let kernel = builder.normalize(false).build().unwrap();
        let new = || Importance::new(&kernel, &DNA[..3].iter().collect(), &BETAS).unwrap();
        for values in [Importance::observed, Importance::hypothetical] {
            let wanted = values(&mut new(), &few.iter().collect(), &Silent).unwrap();
            let found = values(&mut new(), &many, &Silent).unwrap();
            let (short, long) = found.split_at(2000 * wanted.len());
            short.chunks(wanted.len()).for_each(|own| assert_close(own, &wanted));
            let repeats: Vec<_> = long.chunks(4 * DNA[3].len()).skip(1).take(4000).collect();
            let last = long.chunks(4 * DNA[3].len()).skip(11_000).take(8999);
            repeats.iter().copied().chain(last).for_each(|own| assert_close(own, repeats[0]));
        }
    }
}
