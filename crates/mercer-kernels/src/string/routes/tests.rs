//! Every route, forced, against a double loop over pairs of words. The planner would give small
//! inputs only a few of them.

use std::sync::Arc;

use mercer_gram::{Gram, Precision};

use super::plan::{Index, OwnRoute, OwnRoutes, Rows};
use super::{Hadamard, WordGram, blanks, direct, halves, primal, self_kernels};
use crate::simd::tests::noise;
use crate::string::Definition;
use crate::string::comparison::{Comparison, Similarity, shift_weight};
use crate::string::words::{UNKNOWN, strands};
use crate::string::{Alphabet, Filter, Gkm, Mismatch, Score, Spectrum, Substitution, Window};

const POSTINGS: [Rows; 2] =
    [Rows::Postings { column_from: usize::MAX }, Rows::Postings { column_from: 3 }];

fn by_pairs(comparison: &Comparison, x: &[u8], y: &[u8]) -> f64 {
    let Comparison { letters, length, shift, right_strands, .. } = *comparison;
    let w = |u: &[u8], v: &[u8]| -> f64 {
        let pairs = u.iter().zip(v).map(|(&a, &b)| (usize::from(a), usize::from(b)));
        match &comparison.similarity {
            Similarity::Hamming(c) => *c.get(pairs.filter(|(a, b)| a != b).count()).unwrap_or(&0.0),
            Similarity::Product(s) => pairs.map(|(a, b)| s[a * letters + b]).product(),
            Similarity::Markers(all) => all.iter().map(|m| (m.count(u) * m.count(v)) as f64).sum(),
        }
    };
    let words = |codes: &[u8]| {
        let (mut words, n) = (Vec::new(), codes.windows(length).len());
        for (side, strand) in strands(codes, right_strands).enumerate() {
            for (i, word) in strand.windows(length).enumerate() {
                let times =
                    comparison.centre.as_ref().map_or(1, |c| c.weight([i, n - 1 - i][side], n));
                if !word.contains(&UNKNOWN) {
                    words.push((i, word.to_vec(), f64::from(times)));
                }
            }
        }
        words
    };
    let weight = |distance| shift.map_or(1.0, |shift| shift_weight(distance, shift).max(0.0));
    let (x, y) = (words(x), words(y));
    let terms = x.iter().flat_map(|(i, u, a)| {
        y.iter().map(move |(j, v, b)| a * b * weight(i.abs_diff(*j)) * w(u, v))
    });
    terms.sum::<f64>() / right_strands as f64
}

/// Ten mutated copies of one sequence, so that long words match too. One has no word.
fn family(letters: usize) -> Vec<Vec<u8>> {
    let ancestor: Vec<u8> = noise(48, letters as u64).collect();
    let mut dice = noise(480, 200);
    let mut mutate = |&code: &u8| match dice.next().unwrap() {
        0..2 => UNKNOWN,
        roll @ 2..20 => roll % letters as u8,
        _ => code,
    };
    let mut family: Vec<Vec<u8>> =
        (0..10).map(|_| ancestor.iter().map(&mut mutate).collect()).collect();
    family[3].fill(UNKNOWN);
    if letters == 4 {
        let reversed = strands(&family[1], 2).nth(1).unwrap().into_owned();
        family[1] = reversed;
    }
    family
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    let scale = expected.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
    assert!(scale > 0.0 && found.len() == expected.len(), "{what}");
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= tolerance * scale, "{what}: {found}, not {expected}");
    }
}

fn check(comparison: &Comparison, index: Option<Index>, ways: &[Rows]) {
    let what = format!("{comparison:?} by {index:?}");
    let sequences = family(comparison.letters);
    let (rows, cols) = ([4, 0, 9, 3, 1, 2, 5, 6, 7, 4], [8, 1, 3, 4]);
    let entry = |i: usize, j: usize| by_pairs(comparison, &sequences[i], &sequences[j]);
    let block: Vec<f64> = rows.iter().flat_map(|&i| cols.map(|j| entry(i, j))).collect();
    for &way in ways {
        let gram = WordGram::by_route(comparison, sequences.clone(), index, way);
        let (mut double, mut single, mut alone) = ([0.0; 40], [0.0; 40], [0.0]);
        gram.block(&rows, &cols, &mut double).unwrap();
        gram.block_f32(&rows[..2], &cols, &mut single[..8]).unwrap();
        gram.block(&[0], &[1], &mut alone).unwrap();
        assert_close(&double, &block, 1e-12, &what);
        assert_close(&single.map(f64::from)[..8], &block[..8], 1e-6, &what);
        assert_eq!(alone[0], double[5], "{what}: an entry depends on its block");
    }

    let diagonal: Vec<f64> = (0..10).map(|i| entry(i, i)).collect();
    assert_close(&self_kernels(comparison, &sequences).unwrap(), &diagonal, 1e-12, &what);
    let Some(index) = index else {
        let direct: Vec<f64> =
            sequences.iter().map(|x| direct::self_kernel(comparison, x)).collect();
        let crowd = [&sequences[..]; 7].concat();
        let among_many = self_kernels(comparison, &crowd).unwrap();
        assert_eq!(among_many[..10], self_kernels(comparison, &sequences).unwrap(), "{what}");
        return assert_close(&direct, &diagonal, 1e-12, &what);
    };
    if index == Index::SeenWords {
        let counted: Vec<f64> =
            sequences.iter().map(|x| blanks::self_kernel(comparison, x)).collect();
        assert_close(&counted, &diagonal, 1e-12, &what);
    }

    // The last sequence has no weight, so that the primal form need not have seen it.
    let v = [0.5, -1.0, 0.0, 2.0, 0.25, -0.75, 1.5, 0.0, -2.0, 0.0];
    let product: Vec<f64> = (0..10).map(|i| (0..10).map(|j| v[j] * entry(i, j)).sum()).collect();
    let gram = WordGram::by_route(comparison, sequences.clone(), Some(index), Rows::Table);
    for (precision, tolerance) in [(Precision::Double, 1e-12), (Precision::Single, 1e-6)] {
        let mut out = [0.0; 20];
        gram.operator(precision).unwrap().unwrap().apply(&v.repeat(2), &mut out).unwrap();
        assert_close(&out, &product.repeat(2), tolerance, &what);
    }
    let outputs = [vec![0.0; 9], v[..9].to_vec()];
    let weights = primal(index, comparison, &sequences[..9], outputs.into_iter()).unwrap();
    let mut sums = [1.0; 20];
    for (codes, out) in sequences.iter().zip(sums.chunks_mut(2)) {
        weights.sums(codes, &mut Vec::new(), out);
    }
    assert_close(&sums, &product.iter().flat_map(|&x| [0.0, x]).collect::<Vec<_>>(), 1e-12, &what);
}

fn on_each_strand(definition: &(impl Definition + Clone)) -> [Comparison; 2] {
    let one = definition.clone().into_any().define(&Alphabet::dna()).unwrap();
    [one.clone(), one.on_both_strands()]
}

#[test]
fn the_transform_serves_every_length_on_either_strand() {
    for l in 7..=11 {
        for comparison in on_each_strand(&Gkm::new(l, l - 4)) {
            check(&comparison, Some(Index::Hadamard), &[Rows::Table]);
        }
    }
}

#[test]
fn the_largest_transforms_give_products() {
    for l in [12, 13] {
        let [_, comparison] = on_each_strand(&Gkm::new(l, 7));
        let sequences = family(4);
        let expected: Vec<f64> =
            sequences.iter().map(|x| by_pairs(&comparison, x, &sequences[0])).collect();
        let gram = WordGram::by_route(&comparison, sequences, Some(Index::Hadamard), Rows::Table);
        let (mut v, mut out) = ([0.0; 10], [0.0; 10]);
        v[0] = 1.0;
        gram.operator(Precision::Single).unwrap().unwrap().apply(&v, &mut out).unwrap();
        assert_close(&out, &expected, 1e-6, "long words");
    }
}

#[test]
fn a_part_picked_from_an_index_multiplies_as_its_own_index_does() {
    let codes: Vec<u8> = noise(13_000 * 12, 4).collect();
    let mut sequences = Vec::from_iter(codes.chunks(12).map(<[u8]>::to_vec));
    sequences.iter_mut().step_by(5).for_each(|codes| codes[9] = UNKNOWN);
    let product = |index: Arc<Hadamard>, size: usize| {
        let (v, mut out) = (Vec::from_iter(noise(size, 9).map(f64::from)), vec![0.0; size]);
        index.operator::<f64>().unwrap().apply(&v, &mut out).unwrap();
        out
    };
    let [_, halved] = on_each_strand(&Gkm::new(7, 5));
    let [_, weighted] = on_each_strand(&Gkm::new(8, 5).centre_weighted(2.0, 9));
    for comparison in [halved, weighted] {
        let (mut index, mut sequences) =
            (Arc::new(Hadamard::new(&comparison, &sequences)), sequences.clone());
        // Out of order and with copies; then a part of that part, which leaves chunks out.
        let mixed = (0..13_000).rev().filter(|i| i % 3 > 0 || i % 2 > 0).chain([7, 7, 9000]);
        for keep in [Vec::from_iter(mixed), (0..900).chain(10_000..10_500).collect()] {
            sequences = keep.iter().map(|&i| sequences[i].clone()).collect();
            index = index.pick(&keep, &sequences).into();
            let expected = product(Hadamard::new(&comparison, &sequences).into(), keep.len());
            assert_close(&product(index.clone(), keep.len()), &expected, 1e-12, "a part");
        }
    }
}

#[test]
fn hamming_profiles_agree_on_every_route() {
    let mut comparisons = vec![Mismatch::new(3).define(&Alphabet::protein()).unwrap()];
    comparisons.extend(on_each_strand(&Spectrum::new(1)));
    comparisons.extend(on_each_strand(&Gkm::new(6, 3).filter(Filter::Full)));
    comparisons.extend(on_each_strand(&Window::new(4, Score::matches(1.5))));
    for comparison in &comparisons {
        check(comparison, None, &[Rows::Direct, Rows::Sliced]);
        for index in [Index::AllWords, Index::SeenWords] {
            check(comparison, Some(index), &[Rows::Table, POSTINGS[0], POSTINGS[1]]);
        }
    }
}

#[test]
fn centre_weights_agree_on_every_route() {
    for l in [7, 8] {
        for comparison in &on_each_strand(&Gkm::new(l, l - 2).centre_weighted(4.5, 255)) {
            check(comparison, None, &[Rows::Direct, Rows::Sliced]);
            for index in [Index::Hadamard, Index::AllWords, Index::SeenWords] {
                check(comparison, Some(index), &[Rows::Table]);
            }
        }
    }
}

#[test]
fn long_words_are_indexed_as_they_occur() {
    let mut comparisons = vec![Mismatch::new(15).define(&Alphabet::protein()).unwrap()];
    comparisons.extend(on_each_strand(&Mismatch::new(33)));
    for comparison in &comparisons {
        check(comparison, None, &[Rows::Direct, Rows::Sliced]);
        check(comparison, Some(Index::SeenWords), &POSTINGS);
    }
}

#[test]
fn halves_find_each_close_pair_once() {
    for (l, d) in [(8, 0), (8, 4), (9, 1), (11, 3), (12, 2), (14, 4), (15, 5), (16, 3)] {
        let gkm = Gkm::new(l, l - d).filter(Filter::None).max_mismatches(d);
        for gkm in [gkm, gkm.centre_weighted(4.5, 255)] {
            for comparison in &on_each_strand(&gkm) {
                check(comparison, None, &[Rows::Halves { first: 0 }, Rows::Halves { first: 1 }]);
            }
        }
    }
}

#[test]
fn halves_number_more_sequences_than_an_entry_can() {
    let [_, comparison] = on_each_strand(&Gkm::new(16, 12).centre_weighted(4.5, 255));
    let (sequences, cols) = (vec![family(4); 60].concat(), Vec::from_iter(0..600));
    let [by_halves, direct] = [Rows::Halves { first: 0 }, Rows::Direct].map(|way| {
        let (gram, mut row) =
            (WordGram::by_route(&comparison, sequences.clone(), None, way), [0.0; 600]);
        gram.block(&[2], &cols, &mut row).unwrap();
        row
    });
    assert_close(&by_halves, &direct, 1e-12, "three chunks");
}

#[test]
fn words_that_are_not_kept_give_the_same_products() {
    let [_, comparison] = on_each_strand(&Gkm::new(8, 5));
    let gram = || WordGram::by_route(&comparison, family(4), Some(Index::Hadamard), Rows::Table);
    let product = |gram: &dyn Gram| {
        let (mut operator, mut out) =
            (gram.operator(Precision::Double).unwrap().unwrap(), [0.0; 10]);
        operator.apply(&[0.5, -1.0, 0.0, 2.0, 0.25, -0.75, 1.5, 0.0, -2.0, 1.0], &mut out).unwrap();
        out
    };
    let (expected, sparing) = (product(&gram()), gram().keeping_no_words());
    assert!(expected[0] != 0.0 && product(&sparing) == expected);
    let _in_use = sparing.operator(Precision::Single).unwrap();
    assert_eq!(product(&sparing), expected);
}

#[test]
fn postings_hold_counts_past_a_byte() {
    let comparison = Spectrum::new(2).define(&Alphabet::protein()).unwrap();
    let sequences = vec![vec![0; 256], vec![0; 601], vec![0; 4]];
    for way in POSTINGS {
        let gram = WordGram::by_route(&comparison, sequences.clone(), Some(Index::SeenWords), way);
        let mut row = [0.0; 3];
        gram.block(&[1], &[0, 1, 2], &mut row).unwrap();
        assert_eq!(row, [600.0 * 255.0, 600.0 * 600.0, 600.0 * 3.0]);
    }
}

#[test]
fn windows_agree_on_every_route() {
    // A is like C, but T is not like G, so the two strands differ.
    let scores = [2, 1, -1, -1, 1, 2, -1, -1, -1, -1, 2, -3, -1, -1, -3, 1].map(f64::from);
    let lopsided = Score::substitution(Substitution::new("ACGT", scores.into()).unwrap(), 0.5);
    let markers = Score::markers(["RG", "TNA", "C"]);
    for score in [Score::matches(2.0), Score::transitions(0.4, 0.1), lopsided, markers] {
        let all = Window::new(4, score);
        for window in [all.clone().aligned(0), all.clone().aligned(3), all.clone().aligned(99), all]
        {
            for comparison in &on_each_strand(&window) {
                check(comparison, Some(Index::AllWords), &[Rows::Table]);
                if comparison.shift.is_some()
                    || !matches!(comparison.similarity, Similarity::Markers(_))
                {
                    check(comparison, None, &[Rows::Direct]);
                }
            }
        }
    }
}

#[test]
fn long_sequences_avoid_the_quadratic_self_kernel() {
    let route = |[_, both]: [Comparison; 2], letters| {
        OwnRoutes::new(&both).plan(letters).map(|own| own.route)
    };
    assert_eq!(route(on_each_strand(&Gkm::default()), 200), Some(OwnRoute::Direct));
    let [_, gkm] = on_each_strand(&Gkm::default());
    let patience = OwnRoutes::new(&gkm).plan(10_000).unwrap().patience.unwrap();
    assert!(halves::own::self_kernel(&gkm, &Vec::from_iter(noise(10_000, 4)), patience).is_some());
    assert_eq!(halves::own::self_kernel(&gkm, &[0; 10_000], patience), None);
    assert_eq!(
        route(on_each_strand(&Gkm::default()), 5_000_000),
        Some(OwnRoute::Row(Index::Hadamard))
    );
    assert_eq!(route(on_each_strand(&Spectrum::new(31)), 5_000_000), Some(OwnRoute::Counting));
    assert_eq!(route(on_each_strand(&Gkm::new(40, 20).max_mismatches(12)), 50_000_000), None);
}

#[test]
fn halves_give_the_self_kernel_of_a_long_sequence_to_the_last_bit() {
    let mut long = [family(4).concat(), noise(700, 4).collect(), vec![0; 600]].concat();
    long.extend([0, 3].repeat(100));
    for (length, mismatches) in [(8, 0), (9, 1), (10, 2), (11, 3), (12, 3), (15, 3)] {
        for comparison in on_each_strand(&Gkm::new(length, 5).max_mismatches(mismatches)) {
            assert!(halves::own::cost(&comparison).is_some());
            let expected = direct::self_kernel(&comparison, &long);
            let found = halves::own::self_kernel(&comparison, &long, f64::INFINITY);
            assert_eq!(found, Some(expected), "{comparison:?}");
        }
    }
}

#[test]
fn the_default_kernel_takes_its_self_kernels_in_groups() {
    let comparison = Gkm::default().define(&Alphabet::dna()).unwrap().on_both_strands();
    let crowd = [&family(4)[..]; 12].concat();
    let grouped = direct::grouped_self_kernels(&comparison, &crowd, (0..crowd.len()).collect());
    assert_eq!(grouped.len(), crowd.len());
    for (i, value) in grouped {
        assert_eq!(value, direct::self_kernel(&comparison, &crowd[i]));
    }
}
