//! The local-alignment kernel, against a list of every alignment and against the aligner of `bio`.

use bio::alignment::pairwise::Aligner;
use bio::scores::blosum62;
use mercer_gram::{Silent, WarningKind};
use mercer_kernels::string::*;
use mercer_kernels::{Error, Kernel};
use mercer_seq::reverse_complement;
use proptest::prelude::*;

use crate::conformance::conforms;
use crate::invariants::{check_entries, config, entries, finished, random, warnings};

fn blosum() -> Alignment {
    Alignment::new(Substitution::named("blosum62").unwrap())
}

fn on_proteins(alignment: Alignment) -> AlignmentKernel {
    AlignmentKernel::builder(Alphabet::protein(), alignment).normalize(false).build().unwrap()
}

fn protein(seed: u64, length: usize) -> Vec<u8> {
    random(seed, 20).take(length).map(|at| b"ACDEFGHIKLMNPQRSTVWY"[at]).collect()
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 2e-6 * expected.max(1.0), "{found} is not {expected}");
}

/// The score of every local alignment: of each way to choose equally many letters of `x` and of `y`.
fn scores(x: &[u8], y: &[u8], pair: &dyn Fn(u8, u8) -> f64, [open, extend]: [f64; 2]) -> Vec<f64> {
    let choices = |own: &[u8]| {
        let places = |bits: u32| Vec::from_iter((0..own.len()).filter(|at| bits >> at & 1 == 1));
        Vec::from_iter((1..1 << own.len()).map(places))
    };
    let gaps = |places: &[usize]| -> f64 {
        let lengths = places.windows(2).map(|two| two[1] - two[0] - 1).filter(|&n| n > 0);
        lengths.map(|n| open + (n - 1) as f64 * extend).sum()
    };
    let (of_y, mut all) = (choices(y), Vec::new());
    for a in choices(x) {
        for b in of_y.iter().filter(|b| b.len() == a.len()) {
            let pairs: f64 = a.iter().zip(b).map(|(&i, &j)| pair(x[i], y[j])).sum();
            all.push(pairs - gaps(&a) - gaps(b));
        }
    }
    all
}

/// Checks the kernel on some texts against the scores of their alignments.
fn check(
    alignment: Alignment,
    (alphabet, strands): (Alphabet, Strands),
    beta: Option<f64>,
    texts: &[String],
    scores: impl Fn(&[u8], &[u8]) -> Vec<f64>,
) {
    let alignment = beta.into_iter().fold(alignment.best(), Alignment::beta);
    let builder = || AlignmentKernel::builder(alphabet.clone(), alignment.clone()).strands(strands);
    let [x, support, new] = [texts, &texts[..2], &texts[1..]].map(Sequences::from_iter);
    let raw = entries(&builder().normalize(false).build().unwrap(), &x);
    for (at, &found) in raw.iter().enumerate() {
        let all = scores(&x[at / x.len()], &x[at % x.len()]).into_iter();
        let expected = match beta {
            Some(beta) => all.map(|score| (beta * score).exp()).sum::<f64>().ln_1p(),
            None => all.fold(0.0, f64::max),
        };
        assert_near(found, expected);
    }
    let raw = Vec::from_iter(raw.chunks(x.len()).map(Vec::from));
    conforms(&builder().build().unwrap(), [&x, &support, &new], &finished(&raw, true, None));
    check_entries(&builder().build().unwrap(), &x);
}

/// None is the best alignment alone. The steep ones are beyond single precision.
fn beta() -> impl Strategy<Value = Option<f64>> {
    prop::option::weighted(0.7, prop_oneof![0.05..0.7, 0.7..4.0])
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn over_proteins(
        texts in prop::collection::vec("[AKRWC]{0,6}", 3..20),
        beta in beta(), open in 0.0..12.0, extend in 0.0..3.0,
    ) {
        let (alignment, kind) = (blosum().gaps(open, extend), (Alphabet::protein(), Strands::One));
        check(alignment, kind, beta, &texts, |x, y| {
            scores(x, y, &|a, b| blosum62(a, b).into(), [open, extend])
        });
    }

    #[test]
    fn over_dna(
        texts in prop::collection::vec("[ACGT][ACGTN]{0,6}", 3..8),
        beta in beta(), open in 0.0..5.0, both: bool,
    ) {
        let alignment = Alignment::new(Substitution::matches(&Alphabet::dna(), 2.0, -3.0).unwrap());
        let kind = (Alphabet::dna(), if both { Strands::Two } else { Strands::One });
        let pair = |a, b| if a == b'N' || b == b'N' { -1.75 } else if a == b { 2.0 } else { -3.0 };
        check(alignment.gaps(open, 2.0), kind, beta, &texts, |x, y| {
            let strands = &[y.to_vec(), reverse_complement(y)][..1 + usize::from(both)];
            strands.iter().flat_map(|y| scores(x, y, &pair, [open, 2.0])).collect()
        });
    }
}

#[test]
fn the_best_alignment_is_that_of_smith_and_waterman() {
    let ancestor = protein(0, 150);
    let relative = |seed: usize| {
        let (cut, own) = (40 + 3 * seed, protein(seed as u64, seed));
        [&ancestor[seed..cut], &own, &ancestor[cut + seed % 7..]].concat()
    };
    let strangers = (20..30).map(|seed| protein(seed as u64, 5 * seed));
    let x = Sequences::from_iter((1..12).map(relative).chain(strangers));
    for (open, extend) in [(11, 1), (4, 2)] {
        let kernel = on_proteins(blosum().gaps(open.into(), extend.into()).best());
        let mut aligner = Aligner::new(-open, -extend, blosum62);
        for (at, found) in entries(&kernel, &x).into_iter().enumerate().step_by(3) {
            assert_eq!(found, f64::from(aligner.local(&x[at / x.len()], &x[at % x.len()]).score));
        }
    }
}

/// Saigo's recurrences, on logarithms.
fn in_logarithms(x: &[u8], y: &[u8], beta: f64) -> f64 {
    let add = |a: f64, b: f64| a.max(b) + (a.min(b) - a.max(b)).exp().ln_1p();
    let (none, open, extend) = ([-1e30; 3], -11.0 * beta, -beta);
    let (mut before, mut total) = (vec![none; y.len() + 1], 0.0);
    for &a in x {
        let mut row = vec![none];
        for (j, &b) in y.iter().enumerate() {
            let (above, left) = (before[j + 1], row[j]);
            let paired = beta * f64::from(blosum62(a, b)) + before[j].into_iter().fold(0.0, add);
            let in_x = add(open + above[0], extend + above[1]);
            row.push([paired, in_x, add(open + add(left[0], left[1]), extend + left[2])]);
            total = add(total, paired);
        }
        before = row;
    }
    total
}

#[test]
fn sums_far_beyond_double_precision_do_not_overflow() {
    // The second pair has a strong alignment, and far from it a stronger one.
    let (short, long) = (protein(1, 200), protein(2, 450));
    let x = Sequences::from_iter([[&short[..], &long].concat(), [&long[..], &short].concat()]);
    for beta in [0.35, 4.0] {
        let found = entries(&on_proteins(blosum().beta(beta)), &x);
        assert!(found[1] > f64::MAX.ln());
        assert_near(found[0], in_logarithms(&x[0], &x[0], beta));
        assert_near(found[1], in_logarithms(&x[0], &x[1], beta));
    }
}

#[test]
fn only_a_sequence_without_a_known_letter_is_named() {
    let x = Sequences::from_iter(["MKXVL*", "XX", "W", ""]);
    let heard = warnings(|monitor| drop(on_proteins(blosum()).gram(&x, monitor).unwrap()));
    assert_eq!(heard, [(WarningKind::NoFeatures, vec![1, 3])]);
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let x = Sequences::from_iter([protein(0, 9), protein(0, AlignmentKernel::LONGEST + 1)]);
    assert!(matches!(on_proteins(blosum()).gram(&x, &Silent), Err(Error::Sample { index: 1, .. })));

    let distances = Substitution::matches(&Alphabet::dna(), 0.0, 1.0).unwrap();
    let rich_a = (0..16).map(|at| if at == 0 { 5.0 } else { f64::from(at % 5 == 0) }).collect();
    for (alphabet, alignment, blamed) in [
        (Alphabet::protein(), blosum().beta(0.0), "beta"),
        (Alphabet::protein(), blosum().beta(5.0), "beta"),
        (Alphabet::protein(), blosum().gaps(-11.0, 1.0), "open"),
        (Alphabet::protein(), blosum().gaps(11.0, f64::NAN), "extend"),
        (Alphabet::dna(), Alignment::new(distances), "matrix"),
        (Alphabet::dna(), Alignment::new(Substitution::new("ACGT", rich_a).unwrap()), "strands"),
    ] {
        let refusal = AlignmentKernel::builder(alphabet, alignment).build().err();
        assert!(matches!(refusal, Some(Error::Parameter { name, .. }) if name == blamed));
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_alignment_that_is_shown_has_the_best_score(
        texts in prop::collection::vec("[ACGTacgt-]{0,60}", 2),
        open in 0..8_i32, extend in 0..4_i32,
    ) {
        let scores = Substitution::matches(&Alphabet::dna(), 2.0, -3.0).unwrap();
        let alignment = Alignment::new(scores).gaps(open.into(), extend.into()).best();
        let kernel = AlignmentKernel::builder(Alphabet::dna(), alignment).normalize(false);
        let (kernel, x) = (kernel.build().unwrap(), Sequences::from_iter(&texts));
        let (best, found) = (entries(&kernel, &x)[1], kernel.align(&x[0], &x[1]));
        assert_eq!(found.as_ref().map_or(0.0, |found| found.score), best);
        let Some(found) = found else { return Ok(()) };

        let (mut score, mut before) = (0, (b'A', b'A'));
        for column in found.rows[0].bytes().zip(found.rows[1].bytes()) {
            score += match (before, column) {
                ((b'-', _), (b'-', _)) | ((_, b'-'), (_, b'-')) => -extend,
                (_, (b'-', _) | (_, b'-')) => -open,
                (_, (a, b)) => if a == b { 2 } else { -3 },
            };
            before = column;
        }
        assert_eq!(f64::from(score), best);
        for (side, text) in texts.iter().enumerate() {
            let span = text[found.spans[side].clone()].to_uppercase().replace('-', "").into_bytes();
            let span = if side == 1 && found.is_reversed { reverse_complement(&span) } else { span };
            assert_eq!(found.rows[side].replace('-', "").into_bytes(), span);
        }
    }
}

/// Each letter of a protein, or at one place in `every` another.
fn mutant(ancestor: &[u8], seed: u64, every: usize) -> Vec<u8> {
    let others = protein(seed, ancestor.len()).into_iter().zip(random(seed + 999, every));
    ancestor
        .iter()
        .zip(others)
        .map(|(&own, (other, lot))| if lot == 0 { other } else { own })
        .collect()
}

#[test]
fn neighbours_are_the_landmarks_that_align_best() {
    let member = |at: u64| mutant(&protein(at % 5, 60 + 9 * (at % 5) as usize), 100 + at, 3);
    let (all, k) = (Vec::from_iter((0..32).map(member)), 4);
    let alignment = AlignmentKernel::builder(Alphabet::protein(), blosum()).build().unwrap();
    let weights = |row: &[f64]| {
        let mut sorted = row[..25].to_vec();
        sorted.sort_by(|a, b| b.total_cmp(a));
        Vec::from_iter(row[..25].iter().map(|value| (value - sorted[k]).clamp(0.0, 0.3)))
    };
    let exact = entries(&alignment, &Sequences::from_iter(&all));
    let rows = Vec::from_iter(exact.chunks(all.len()).skip(22).map(weights));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum();
    let raw = Vec::from_iter(rows.iter().map(|a| rows.iter().map(|b| dot(a, b)).collect()));

    let kernel = NeighbourKernel::new(alignment, k, Sequences::from_iter(&all[..25]).into());
    let [x, support, new] = [&all[22..], &all[22..24], &all[23..]].map(Sequences::from_iter);
    conforms(&kernel.unwrap(), [&x, &support, &new], &finished(&raw, true, None));
}

#[test]
fn of_close_relatives_the_closest_is_found() {
    let ancestor = protein(0, 300);
    let among = Sequences::from_iter((1..40).map(|seed| mutant(&ancestor, seed, 6)));
    let x = Sequences::from_iter([20, 7].map(|at| mutant(&among[at], 77, 30)));
    assert_eq!(closest_proteins(&x, &among, 1, &Silent).unwrap(), [[20], [7]]);
}
