//! The composition kernel against its definition, and landmarks against Nyström's formula.

use std::sync::Arc;

use mercer_gram::{Expansion, Precision, Silent};
use mercer_kernels::string::*;
use mercer_kernels::{Kernel, Landmarks, Predictor};
use mercer_seq::reverse_complement;
use nalgebra::{DMatrix, DVector};

use crate::conformance::conforms;
use crate::invariants::{check_invariants, entries, random};

/// Sequences of unlike lengths and compositions, the first of them repeats of a short unit.
fn dna(count: usize) -> Vec<Vec<u8>> {
    let one = |seed: usize| {
        let letters = &b"ACGTAACGCTTG"[..4 + seed % 9];
        let drawn = random(seed as u64 + 1, letters.len()).map(|at| letters[at]);
        let unit = Vec::from_iter(drawn.take(5 + 7 * seed));
        Vec::from_iter(unit.into_iter().cycle().take(40 + 3 * seed))
    };
    (0..count).map(one).collect()
}

fn statistics(own: &[u8]) -> Vec<f64> {
    let share = |word: &[u8]| {
        let words = own.windows(word.len());
        words.clone().filter(|&other| other == word).count() as f64 / words.len() as f64
    };
    let words = |length: usize| {
        let spell = move |n: usize| (0..length).map(|at| b"ACGT"[n >> (2 * at) & 3]).collect();
        (0..1 << (2 * length)).map::<Vec<u8>, _>(spell)
    };
    let [a, c, g, t] = [b"A", b"C", b"G", b"T"].map(|letter| share(letter));
    let mut all = vec![c + g, (a - t).abs(), (c - g).abs()];
    let pairs = words(2).map(|pair| (reverse_complement(&pair), pair)).filter(|(a, b)| a <= b);
    all.extend(pairs.map(|(a, b)| ((share(&a) + share(&b)) / 2.0).sqrt()));

    let steps = words(2).map(|pair| (share(&pair) / share(&pair[..1]).max(1e-9), pair));
    let steps =
        std::collections::HashMap::<_, _>::from_iter(steps.map(|(step, pair)| (pair, step)));
    for k in [3, 4, 5, 6, 8] {
        let first = |word: &[u8]| [a, c, g, t][b"ACGT".iter().position(|&l| l == word[0]).unwrap()];
        let chance = |word: Vec<u8>| word.windows(2).fold(first(&word), |p, pair| p * steps[pair]);
        let of_equal: f64 = words(k).map(|word| chance(word).powi(2)).sum();
        let held = Vec::from_iter(own.windows(k));
        let pairs = (0..held.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
        let equal = pairs.clone().filter(|&(i, j)| held[i] == held[j]).count() as f64;
        all.push(((1.0 + equal) / (1.0 + of_equal * pairs.count() as f64)).ln());
    }
    for lags in [2..=2, 3..=3, 4..=4, 5..=12] {
        let pairs = Vec::from_iter(lags.flat_map(|lag| own.iter().zip(&own[lag..])));
        let equal = pairs.iter().filter(|(a, b)| a == b).count() as f64 / pairs.len() as f64;
        all.push(equal - (a * a + c * c + g * g + t * t));
    }
    all
}

fn composition(x: &Sequences) -> Composition {
    Composition::new(Alphabet::dna(), x, 0.25).unwrap()
}

#[test]
fn composition_follows_its_definition() {
    let texts = dna(5);
    let mut all = DMatrix::from_iterator(22, 5, texts.iter().flat_map(|own| statistics(own)));
    for mut statistic in all.row_iter_mut() {
        statistic /= statistic.variance().sqrt();
    }
    let entry = |i, j| (-0.25 * (all.column(i) - all.column(j)).norm_squared() / 22.0).exp();
    let expected = Vec::from_iter((0..5).map(|i| Vec::from_iter((0..5).map(|j| entry(i, j)))));
    let [x, support, new] = [&texts[..], &texts[..2], &texts[1..]].map(Sequences::from_iter);
    conforms(&composition(&x), [&x, &support, &new], &expected);
    check_invariants(&composition(&x), &x);
}

#[test]
fn composition_is_the_same_on_either_strand() {
    let texts = dna(20);
    let kernel = composition(&Sequences::from_iter(&texts));
    for own in texts {
        let both = Sequences::from_iter([reverse_complement(&own), own]);
        assert!(entries(&kernel, &both)[1] > 1.0 - 1e-9);
    }
}

#[test]
fn landmarks_give_nystroms_matrix_by_every_route() {
    let (texts, count) = (dna(30), 12);
    let (x, landmarks) = (Sequences::from_iter(&texts), Sequences::from_iter(&texts[..count]));
    let exact = DMatrix::from_row_slice(30, 30, &entries(&composition(&x), &x));
    let inverse = exact.view((0, 0), (count, count)).try_inverse().unwrap();
    let expected = exact.columns(0, count) * inverse * exact.rows(0, count);
    assert!((&expected - &exact).amax() > 1e-3);
    let assert_near = |found: &[f64], expected: &[f64]| {
        assert_eq!(found.len(), expected.len());
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5));
    };

    let kernel = Landmarks::new(composition(&x), Arc::new(landmarks)).unwrap();
    assert_near(&entries(&kernel, &x), expected.as_slice());
    check_invariants(&kernel, &x);

    let v = DVector::from_fn(30, |i, _| (i as f64).sin());
    let (gram, mut product) = (kernel.gram(&x, &Silent).unwrap(), [0.0; 30]);
    gram.operator(Precision::Double).unwrap().unwrap().apply(v.as_slice(), &mut product).unwrap();
    assert_near(&product, (&expected * &v).as_slice());

    let mut expansion = Expansion::new(30);
    expansion.push(v.iter().copied().enumerate(), 0.0).unwrap();
    for budget in [0, 1 << 20] {
        let predictor = Predictor::with_budget(&kernel, &x, &expansion, budget).unwrap();
        assert_eq!(predictor.is_primal(), budget > 0);
        assert_near(&predictor.decision_values(&x, &Silent).unwrap(), &product);
    }
}
