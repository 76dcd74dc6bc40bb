//! The subsequence kernel, against a list of every subsequence.

use std::collections::BTreeMap;

use mercer_gram::{Silent, WarningKind};
use mercer_kernels::string::{Alphabet, Sequences, Strands, SubsequenceKernel};
use mercer_kernels::text::{Subsequence, Symbols, TextKernel};
use mercer_kernels::{Error, Kernel};
use proptest::prelude::*;

use crate::conformance::conforms;
use crate::invariants::{check_invariants, config, entries, finished, random, warnings};

type Features = BTreeMap<Vec<u32>, f64>;

/// Adds `weight·λ^span` for each choice of `k` places, none of them unknown.
fn add_features(string: &[Option<u32>], k: usize, lambda: f64, weight: f64, to: &mut Features) {
    for chosen in (0..1_u32 << string.len()).filter(|chosen| chosen.count_ones() as usize == k) {
        let places = (0..string.len()).filter(|at| chosen >> at & 1 == 1);
        if let Some(subsequence) = places.map(|at| string[at]).collect() {
            let span = chosen.ilog2() + 1 - chosen.trailing_zeros();
            *to.entry(subsequence).or_default() += weight * lambda.powi(span as i32);
        }
    }
}

fn products(features: &[Features]) -> Vec<Vec<f64>> {
    let dot =
        |a: &Features, b: &Features| a.iter().map(|(u, x)| x * b.get(u).unwrap_or(&0.0)).sum();
    features.iter().map(|a| features.iter().map(|b| dot(a, b)).collect()).collect()
}

fn lambda() -> impl Strategy<Value = f64> {
    prop_oneof![4 => 0.05..1.0, 1 => Just(1.0), 1 => Just(1e-6)]
}

fn on_text(k: usize, lambda: f64, normalize: bool) -> TextKernel {
    TextKernel::subsequence(Subsequence::new(k).lambda(lambda))
        .normalize(normalize)
        .build()
        .unwrap()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn over_symbols(
        strings in prop::collection::vec(
            prop::collection::vec(prop_oneof![9 => 0..2u32, 1 => Just(u32::MAX), 1 => 2..9u32], 0..14),
            3..12,
        ),
        k in prop_oneof![1..6usize, 6..12usize], lambda in lambda(), normalize: bool,
        rbf in prop::option::weighted(0.15, 0.1..3.0),
    ) {
        // Raw entries at the tiny λ are below the range of `f32`, whose blocks are checked too.
        let normalize = normalize || rbf.is_some() || lambda < 0.05;
        let builder = TextKernel::subsequence(Subsequence::new(k).lambda(lambda)).normalize(normalize);
        let kernel = rbf.into_iter().fold(builder, |builder, gamma| builder.rbf(gamma)).build().unwrap();
        let mut features = vec![Features::new(); strings.len()];
        for (string, to) in strings.iter().zip(&mut features) {
            add_features(&string.iter().copied().map(Some).collect::<Vec<_>>(), k, lambda, 1.0, to);
        }
        let [x, support, new] = [&strings[..], &strings[..2], &strings[1..]]
            .map(|part| part.iter().cloned().collect::<Symbols>());
        conforms(&kernel, [&x, &support, &new], &finished(&products(&features), normalize, rbf));
        if rbf.is_none() {
            check_invariants(&kernel, &x);
        }
    }

    #[test]
    fn over_dna(
        texts in prop::collection::vec("[AACCGGTTacgtUN-]{0,12}", 3..10),
        k in 1..6usize, lambda in 0.05..1.0, [normalize, both, unknown]: [bool; 3],
    ) {
        let builder = SubsequenceKernel::builder(Alphabet::dna(), Subsequence::new(k).lambda(lambda));
        let builder = if both { builder } else { builder.strands(Strands::One) }.normalize(normalize);
        let kernel = if unknown { builder.unknown(b'A') } else { builder }.build().unwrap();
        let mut features = vec![Features::new(); texts.len()];
        for (text, to) in texts.iter().zip(&mut features) {
            let letters = text.to_uppercase().replace('-', "").replace('U', "T");
            let code = |letter| "ACGT".find(letter).map(|at| at as u32).or(unknown.then_some(0));
            let forward: Vec<_> = letters.chars().map(code).collect();
            let reverse: Vec<_> = forward.iter().rev().map(|code| code.map(|code| 3 - code)).collect();
            let strands = &[forward, reverse][..1 + usize::from(both)];
            let weight = (strands.len() as f64).sqrt().recip();
            strands.iter().for_each(|strand| add_features(strand, k, lambda, weight, to));
        }
        let [x, support, new] = [&texts[..], &texts[..2], &texts[1..]].map(Sequences::from_iter);
        conforms(&kernel, [&x, &support, &new], &finished(&products(&features), normalize, None));
        check_invariants(&kernel, &x);
    }
}

#[test]
fn long_strings_with_long_gaps_equal_their_pairs_of_symbols() {
    // Mostly symbols of a string's own, so that the gaps pass the length at which they count as zero.
    let string = |seed: u32| -> Vec<u32> {
        let symbols = random(seed.into(), 400).take(1500).map(|x| x as u32);
        symbols.map(|x| if x < 12 { x % 3 } else { 3 + seed }).collect()
    };
    let x: Symbols = (0..3).map(string).collect();
    for lambda in [0.1, 0.9, 1.0_f64] {
        let powers: Vec<f64> = (0..=1500).map(|span| lambda.powi(span)).collect();
        let mut features = [[[0.0; 6]; 6]; 3];
        for (string, pairs) in x.iter().zip(&mut features) {
            for (i, j) in (0..string.len()).flat_map(|j| (0..j).map(move |i| (i, j))) {
                pairs[string[i] as usize][string[j] as usize] += powers[j - i + 1];
            }
        }
        for (at, found) in entries(&on_text(2, lambda, false), &x).into_iter().enumerate() {
            let (a, b) = (features[at / 3].as_flattened(), features[at % 3].as_flattened());
            let expected: f64 = a.iter().zip(b).map(|(a, b)| a * b).sum();
            assert!((found / expected - 1.0).abs() < 1e-10, "{found} is not {expected}");
        }
    }
}

#[test]
fn extreme_parameters_neither_overflow_nor_underflow() {
    let same: Symbols = [vec![7; 600]].into_iter().collect();
    let choices = (0..20).fold(1.0, |product, i| product * f64::from(600 - i) / f64::from(i + 1));
    assert!(
        (entries(&on_text(20, 1.0, false), &same)[0] / (choices * choices) - 1.0).abs() < 1e-11
    );

    // As λ falls, only subsequences without gaps count.
    let x: Symbols = (0..3)
        .map(|seed| random(seed, 2).take(900).map(|x| x as u32).collect::<Vec<_>>())
        .collect();
    let spectrum = entries(&TextKernel::spectrum(12).build().unwrap(), &x);
    for (found, expected) in entries(&on_text(12, 1e-30, true), &x).into_iter().zip(spectrum) {
        assert!(expected > 0.0 && (found - expected).abs() < 1e-12, "{found} is not {expected}");
    }
}

#[test]
fn short_and_unknown_sequences_are_named() {
    let kernel = SubsequenceKernel::builder(Alphabet::dna(), Subsequence::new(3)).build().unwrap();
    let x = Sequences::from_iter(["ANCNG", "AC", "ACGT", "ANNC"]);
    let expected =
        [(WarningKind::UnknownLetters, vec![0, 3]), (WarningKind::NoFeatures, vec![1, 3])];
    assert_eq!(warnings(|monitor| drop(kernel.cross(&x, &x, monitor).unwrap())), expected);
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let (kernel, long) = (on_text(5, 0.5, true), "a".repeat(20_001));
    let (x, fine) = (Symbols::from_iter(["short", &long]), Symbols::from_iter(["short"]));
    assert!(matches!(kernel.gram(&x, &Silent), Err(Error::Sample { index: 1, .. })));
    assert!(matches!(kernel.cross(&x, &fine, &Silent), Err(Error::Sample { index: 1, .. })));
    assert!(matches!(kernel.cross(&fine, &x, &Silent), Err(Error::Shape(_))));
    let on_dna = SubsequenceKernel::builder(Alphabet::dna(), Subsequence::new(5)).build().unwrap();
    assert!(matches!(
        on_dna.gram(&Sequences::from_iter([long]), &Silent),
        Err(Error::Sample { index: 0, .. })
    ));

    let bad = [
        (0, 0.5, "k"),
        (21, 0.5, "k"),
        (5, 0.0, "lambda"),
        (5, 1.1, "lambda"),
        (5, f64::NAN, "lambda"),
        (20, 1e-9, "lambda"),
    ];
    for (k, lambda, blamed) in bad {
        let subsequence = Subsequence::new(k).lambda(lambda);
        let on_text = TextKernel::subsequence(subsequence).normalize(false).build().err();
        let on_dna =
            SubsequenceKernel::builder(Alphabet::dna(), subsequence).normalize(false).build().err();
        for refusal in [on_text, on_dna] {
            assert!(matches!(refusal, Some(Error::Parameter { name, .. }) if name == blamed));
        }
    }
}
