//! Sigmoids against scikit-learn 1.9.1, coupling against SciPy's SLSQP, and the known faults.

use super::*;

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

fn identity(strategy: Strategy, classes: usize) -> Calibration {
    let rule = Rule::new(strategy, classes).unwrap();
    Calibration::new(rule, vec![Platt::new(1.0, 0.0).unwrap(); rule.outputs()]).unwrap()
}

/// Also checks that the class is the most probable one.
fn probabilities(calibration: &Calibration, values: &[f64]) -> Vec<f64> {
    let mut scores = vec![0.0; calibration.rule().classes()];
    let decision = calibration.decide(values, &mut scores).unwrap();
    assert_eq!(decision.score, scores[decision.best]);
    assert!(scores.iter().all(|&score| score <= decision.score));
    scores.into_iter().map(probability).collect()
}

#[test]
fn sigmoids_are_scikit_learns_at_any_scale() {
    let fit = |scale: f64, weights: i32| {
        let record = |i: i32| {
            let positive = i * i % 7 < 2;
            let value = f64::from(i * 37 % 23 + 6 * i32::from(positive)) / 5.0 - 2.0;
            (positive, scale * value, f64::from(1 + i % weights))
        };
        let sigmoid = Platt::fit((0..300).map(record)).unwrap();
        [sigmoid.slope() * scale, sigmoid.intercept()]
    };
    for scale in [1e-9, 1.0, 1e12] {
        assert_close(&fit(scale, 1), &[0.6437500145, -0.8079265455], 1e-6);
        assert_close(&fit(scale, 3), &[0.6500344990, -0.8139980315], 1e-6);
    }
}

#[test]
fn a_few_rows_give_a_rising_sigmoid_or_a_refusal() {
    let fit = |values: [f64; 4]| Platt::fit((0..4).map(|i| (i >= 2, values[i], 1.0)));
    assert!(fit([-1.0, 0.1, 0.0, 1.0]).unwrap().slope() > 0.0);
    for values in [[1.0, 0.5, -0.5, -1.0], [0.3; 4], [-1.0, 1.0, -1.0, 1.0]] {
        assert!(matches!(fit(values), Err(Error::NotRising)), "{values:?}");
    }
    assert!(fit([-1.0, f64::NAN, 0.0, 1.0]).unwrap_err().to_string().contains("index 1"));
    assert!([0.0, -1.0, f64::INFINITY].iter().all(|&slope| Platt::new(slope, 0.0).is_err()));
    assert!(Calibration::new(Rule::new(Strategy::OneVsOne, 3).unwrap(), Vec::new()).is_err());
}

#[test]
fn coupling_finds_the_constrained_minimum() {
    let values = [0.9, 0.2, 0.6, 0.05, 0.7, 0.99].map(|p: f64| (p / (1.0 - p)).ln());
    let expected = [0.15237653035, 0.30273574870, 0.02875062698, 0.51613709396];
    assert_close(&probabilities(&identity(Strategy::OneVsOne, 4), &values), &expected, 1e-7);

    // Pairs that come from one distribution give it back.
    let shares: Vec<f64> = (1..=60).map(|i| f64::from(i) / 1830.0).collect();
    let pairs = (0..60).flat_map(|i| (i + 1..60).map(move |j| (i, j)));
    let values: Vec<f64> = pairs.map(|(i, j)| (shares[j] / shares[i]).ln()).collect();
    assert_close(&probabilities(&identity(Strategy::OneVsOne, 60), &values), &shares, 1e-11);
}

#[test]
fn classes_share_one_probability_and_labels_do_not() {
    let values = [0.0, 3.0_f64.ln(), f64::NEG_INFINITY];
    let of = |strategy| probabilities(&identity(strategy, 3), &values);
    assert_close(&of(Strategy::OneVsRest), &[0.4, 0.6, 0.0], 1e-12);
    assert_close(&of(Strategy::MultiLabel), &[0.5, 0.75, 0.0], 1e-12);

    let mut rng = fastrand::Rng::with_seed(1);
    for strategy in [Strategy::OneVsOne, Strategy::OneVsRest] {
        for (classes, scale) in [(2, 1.0), (3, 0.0), (5, 3.0), (5, 40.0), (9, 1e4)] {
            let calibration = identity(strategy, classes);
            for _ in 0..50 {
                let values = calibration.sigmoids().iter().map(|_| scale * (rng.f64() - 0.7));
                let shares = probabilities(&calibration, &values.collect::<Vec<_>>());
                assert_close(&[shares.iter().sum()], &[1.0], 1e-9);
            }
        }
    }
}

#[test]
fn each_subproblem_learns_from_its_own_records() {
    let mut rng = fastrand::Rng::with_seed(2);
    let labels: Vec<usize> = (0..90).map(|i| i % 3).collect();
    let sets: Vec<_> = labels.iter().map(|&label| vec![label]).collect();
    for strategy in [Strategy::OneVsOne, Strategy::OneVsRest, Strategy::MultiLabel] {
        let rule = Rule::new(strategy, 3).unwrap();
        let value = |k: usize| f64::from(labels[k / 3] == rule.sides(k % 3).1) + 2.0 * rng.f64();
        let values: Vec<f64> = (0..270).map(value).collect();
        let calibration = Calibration::fit(rule, &labels, &values, None).unwrap();
        for (output, found) in calibration.sigmoids().iter().enumerate() {
            let (negative, positive) = rule.sides(output);
            let records = labels.iter().zip(values.chunks(3)).map(|(&label, values)| {
                let takes_part = label == positive || negative.is_none_or(|class| class == label);
                (label == positive, values[output], f64::from(takes_part))
            });
            let own = Platt::fit(records).unwrap();
            assert_close(
                &[found.slope(), found.intercept()],
                &[own.slope(), own.intercept()],
                1e-9,
            );
        }
        let of_sets = Calibration::fit_sets(rule, &sets, &values, None);
        assert_eq!(of_sets.ok(), rule.is_multi_label().then_some(calibration));

        // A class whose weight is zero keeps its column.
        let weights: Vec<f64> = labels.iter().map(|&label| f64::from(label != 1)).collect();
        let calibration = Calibration::fit(rule, &labels, &values, Some(&weights)).unwrap();
        assert!(probabilities(&calibration, &values[..3]).iter().all(|&p| 0.0 < p && p < 1.0));
    }
    let rule = Rule::new(Strategy::OneVsRest, 2).unwrap();
    let result = Calibration::fit(rule, &[0, 1], &[-1.0, 1.0], Some(&[1.0, 0.0]));
    assert!(matches!(result, Err(Error::EmptyClass { class: 1 })));
}
