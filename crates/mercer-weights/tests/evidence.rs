//! Targets that are drawn with known weights, and what the evidence makes of them.

use mercer_weights::gram::random::uniform;
use mercer_weights::gram::{Gram, Matrix, Silent, Targets};
use mercer_weights::{Evidence, sample};

const RECORDS: usize = 1500;
/// Each kernel is 1 where two records leave the same remainder by one of these.
const DIVISORS: [usize; 3] = [293, 307, 311];

fn kernel(divisor: usize, scale: f64) -> Matrix<'static> {
    let entry = |at: usize| scale * f64::from(at / RECORDS % divisor == at % RECORDS % divisor);
    Matrix::new(RECORDS, Vec::from_iter((0..RECORDS * RECORDS).map(entry))).unwrap()
}

/// Numbers whose covariance is the sum of the kernels by these `shares`, and a little noise.
fn numbers(shares: [f64; 3], seed: u64) -> Vec<f64> {
    let effect = |source: u64, place: usize| uniform(4 * seed + source, place) - 0.5;
    let number = |record: usize| {
        let terms = (0..).zip(DIVISORS).zip(shares);
        let terms = terms.map(|((at, divisor), share)| share.sqrt() * effect(at, record % divisor));
        terms.sum::<f64>() + 0.5 * effect(3, record)
    };
    (0..RECORDS).map(number).collect()
}

fn signs(numbers: &[f64]) -> Vec<usize> {
    numbers.iter().map(|&number| usize::from(number > 0.0)).collect()
}

fn evidence(scales: [f64; 3], targets: &Targets) -> Evidence {
    let kernels = [0, 1, 2].map(|at| kernel(DIVISORS[at], scales[at]));
    Evidence::new(&kernels.each_ref().map(|own| own as &dyn Gram), targets, &Silent).unwrap()
}

#[track_caller]
fn assert_near(found: &[f64], expected: [f64; 3], tolerance: f64) {
    let is_near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near, "{found:?} is not {expected:?}");
}

#[test]
fn the_shares_approach_those_that_drew_the_targets_of_any_kind() {
    let shares = [0.7, 0.3, 0.0];
    let (a, b) = (numbers(shares, 1), numbers(shares, 2));
    let four = Vec::from_iter(signs(&a).iter().zip(signs(&b)).map(|(a, b)| 2 * a + b));
    let sets = four.iter().map(|class| Vec::from_iter((0..2).filter(|bit| class >> bit & 1 == 1)));
    for targets in [
        Targets::values(&a),
        Targets::value_columns(&[&a, &b]),
        Targets::classes(&signs(&a), 2),
        Targets::classes(&four, 4),
        Targets::label_sets(sets, 2),
    ] {
        let evidence = evidence([1.0; 3], &targets.unwrap());
        // The one step goes about seven tenths of the way from equal shares.
        assert_near(&evidence.shares(), shares.map(|own| 0.7 * own + 0.3 / 3.0), 0.06);
        assert!(evidence.need_of(&[1]) > 2.0 * evidence.need_of(&[2]));
    }
}

#[test]
fn shuffled_targets_need_no_kernel() {
    for seed in 0..4 {
        let noise = Targets::classes(&signs(&numbers([0.0; 3], seed)), 2).unwrap();
        let evidence = evidence([1.0; 3], &noise);
        assert!(evidence.need_of(&[0, 1, 2]) < 3.0);
        assert_near(&evidence.shares(), [1.0 / 3.0; 3], 0.25);
    }
}

#[test]
fn the_sum_does_not_depend_on_the_scales_of_its_terms() {
    let targets = Targets::values(&numbers([0.5, 0.3, 0.2], 1)).unwrap();
    let plain = evidence([1.0; 3], &targets).weights();
    let scaled = evidence([1e3, 1.0, 1e-3], &targets).weights();
    assert_near(&plain, [scaled[0] * 1e3, scaled[1], scaled[2] * 1e-3], 1e-4);
}

#[test]
fn a_kernel_that_is_constant_or_left_out_has_no_weight() {
    let targets = Targets::values(&numbers([0.5, 0.3, 0.2], 1)).unwrap();
    assert_eq!(evidence([1.0, 0.0, 1.0], &targets).without(&[0]).shares(), [0.0, 0.0, 1.0]);
}

#[test]
fn a_sample_hears_a_rare_class() {
    let classes = Vec::from_iter((0..1000).map(|record| usize::from(record % 100 == 0)));
    let drawn = sample(&Targets::classes(&classes, 2).unwrap(), 50);
    assert_eq!((drawn.len(), drawn.iter().map(|&record| classes[record]).sum()), (50, 10));
}

#[test]
fn kernels_of_other_records_are_refused() {
    let targets = Targets::classes(&[0, 1], 2).unwrap();
    assert!(Evidence::new(&[&kernel(2, 1.0)], &targets, &Silent).is_err());
    assert!(Evidence::new(&[], &targets, &Silent).is_err());
}

#[test]
fn a_kernel_is_needed_if_it_drew_the_targets_however_few_directions_it_has() {
    let needed = |divisors: [usize; 3], values: Vec<f64>| {
        let kernels = divisors.map(|divisor| kernel(divisor, 1.0));
        let grams = kernels.each_ref().map(|own| own as &dyn Gram);
        mercer_weights::needed(&grams, &Targets::values(&values).unwrap(), &Silent).unwrap()
    };
    let plain = numbers([0.7, 0.0, 0.0], 1);
    let with_parity =
        (0..RECORDS).map(|record| plain[record] + 0.1 * (record % 2) as f64).collect();
    assert_eq!(needed([DIVISORS[0], DIVISORS[1], 2], with_parity), [0, 2]);
    assert_eq!(needed([DIVISORS[0], DIVISORS[1], 2], plain), [0]);
    assert_eq!(needed(DIVISORS, numbers([0.0, 0.5, 0.5], 2)), [1, 2]);
}
