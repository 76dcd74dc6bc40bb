//! The spectrum and mismatch kernels over large alphabets, against their definitions.

use mercer_gram::{Expansion, Silent, WarningKind};
use mercer_kernels::string::Mismatch;
use mercer_kernels::text::{Subsequence, Symbols, TextKernel};
use mercer_kernels::{Error, Kernel, Predictor};
use proptest::prelude::*;

use crate::conformance::conforms;
use crate::invariants::{check_invariants, config, finished, random, warnings};

/// Those of them that share a low byte, or two, would be confused by any narrower code.
const LETTERS: [char; 4] = ['a', 'š', '\u{10061}', '京'];

fn distance(u: &[u32], v: &[u32]) -> usize {
    u.iter().zip(v).filter(|(a, b)| a != b).count()
}

fn check(kernel: &TextKernel, x: &Symbols, rbf: Option<f64>, raw: &dyn Fn(&[u32], &[u32]) -> f64) {
    let raw: Vec<Vec<f64>> = x.iter().map(|a| x.iter().map(|b| raw(a, b)).collect()).collect();
    let (support, new) = (x.select(&[0, 1]).unwrap(), x.iter().skip(1).collect());
    let expected = finished(&raw, kernel.is_normalized(), rbf);
    conforms(kernel, [x, &support, &new], &expected);
    if rbf.is_none() {
        check_invariants(kernel, x);
    }
}

/// The sum, over pairs of words, of a profile by their distance.
fn by_distance(k: usize, profile: &[f64]) -> impl Fn(&[u32], &[u32]) -> f64 {
    move |a, b| {
        let pairs = a.windows(k).flat_map(|u| b.windows(k).map(move |v| distance(u, v)));
        pairs.filter_map(|distance| profile.get(distance)).sum()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn mismatch_counts_the_neighbours_of_every_possible_word(
        texts in prop::collection::vec(prop::collection::vec(0..4usize, 0..25), 3..7),
        k in 1..6usize, m in 0..4usize, normalize: bool, rbf in prop::option::weighted(0.15, 0.1..3.0),
    ) {
        let m = m % k;
        let builder = TextKernel::mismatch(Mismatch::new(k).mismatches(m), LETTERS.len());
        let builder = builder.normalize(normalize || rbf.is_some());
        let kernel = rbf.into_iter().fold(builder, |builder, gamma| builder.rbf(gamma)).build().unwrap();
        let mut x = Symbols::new();
        texts.iter().for_each(|text| x.push_str(&text.iter().map(|&at| LETTERS[at]).collect::<String>()));

        let word = |number: usize| (0..k).map(|at| LETTERS[number >> (2 * at) & 3].into()).collect();
        let all: Vec<Vec<u32>> = (0..1 << (2 * k)).map(word).collect();
        let near = |text: &[u32], z: &[u32]| text.windows(k).filter(|u| distance(u, z) <= m).count();
        check(&kernel, &x, rbf, &|a, b| all.iter().map(|z| (near(a, z) * near(b, z)) as f64).sum());
    }
}

#[test]
fn long_words_of_thousands_of_letters_are_exact() {
    // Copies of one text, each with a few letters changed.
    let copy = |seed: u64| -> Vec<u32> {
        let letters = random(99, 5000).zip(random(seed, 150_000)).take(300);
        letters
            .map(|(kept, other)| 0x4e00 + if other < 5000 { other } else { kept } as u32)
            .collect()
    };
    let x: Symbols = (0..5).map(copy).collect();
    for k in [3, 30, 64] {
        check(&TextKernel::spectrum(k).build().unwrap(), &x, None, &by_distance(k, &[1.0]));
    }
    let mismatch = TextKernel::mismatch(Mismatch::new(12), 5000).build().unwrap();
    check(&mismatch, &x, None, &by_distance(12, &[1.0 + 12.0 * 4999.0, 5000.0, 2.0]));
}

#[test]
fn a_primal_score_does_not_depend_on_a_large_batch() {
    let text = |seed, length| random(seed, 9).take(length).map(|x| x as u32).collect::<Vec<_>>();
    let (support, kernel) =
        (Symbols::from_iter([text(0, 50), text(1, 50)]), TextKernel::spectrum(3));
    let (kernel, mut expansion) = (kernel.build().unwrap(), Expansion::new(2));
    expansion.push([(0, 1.0), (1, -0.5)], 0.25).unwrap();
    let predictor = Predictor::new(&kernel, &support, &expansion).unwrap();
    assert!(predictor.is_primal());
    let x: Symbols = (2..7).map(|seed| text(seed, 200_000)).collect();
    let alone = |i| predictor.decision_values(&x.select(&[i]).unwrap(), &Silent).unwrap()[0];
    assert_eq!(predictor.decision_values(&x, &Silent).unwrap(), [0, 1, 2, 3, 4].map(alone));
}

#[test]
fn short_strings_are_named_and_score_the_bias() {
    let (support, x) = (Symbols::from_iter(["abcd", "a"]), Symbols::from_iter(["", "abc", "ab"]));
    let mut expansion = Expansion::new(2);
    expansion.push([(0, 1.0), (1, -1.0)], 0.25).unwrap();
    let subsequence = TextKernel::subsequence(Subsequence::new(3));
    for builder in [TextKernel::spectrum(3), TextKernel::mismatch(Mismatch::new(3), 4), subsequence]
    {
        let kernel = builder.build().unwrap();
        let heard = warnings(|monitor| {
            let predictor = Predictor::new(&kernel, &support, &expansion).unwrap();
            let values = predictor.decision_values(&x, monitor).unwrap();
            assert!(values[0] == 0.25 && values[1] > 0.25 && values[2] == 0.25, "{values:?}");
        });
        assert_eq!(heard, [(WarningKind::NoFeatures, vec![0, 2])]);
        assert_eq!(kernel.gram(&Symbols::new(), &Silent).unwrap().size(), 0);
        check(&kernel, &Symbols::from_iter(["", "a", "ab"]), None, &|_, _| 0.0);
    }
}

#[test]
fn parameters_out_of_range_are_named() {
    let bad = [
        (TextKernel::spectrum(0), "k"),
        (TextKernel::spectrum(65), "k"),
        (TextKernel::spectrum(3).normalize(false).rbf(1.0), "rbf"),
        (TextKernel::mismatch(Mismatch::new(3), 1), "letters"),
        (TextKernel::mismatch(Mismatch::new(40).mismatches(9), 90), "m"),
    ];
    for (builder, blamed) in bad {
        assert!(matches!(builder.build(), Err(Error::Parameter { name, .. }) if name == blamed));
    }
}
