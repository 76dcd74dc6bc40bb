//! The optimality (KKT) conditions, checked in `f64` and apart from the solver.

use mercer::{Dataset, Exporter, Model};

use crate::common::*;

/// Ten times the solver's tolerance, which leaves it room to work in single precision.
const LARGEST_VIOLATION: f64 = 1e-2;

/// How many rows of the explicit Gram matrix confirm the model's scores.
const ROWS: usize = 40;

/// Checks a two-class model of sequences on its training records, whose ids must differ.
#[track_caller]
pub fn assert_optimal(model: &Model, data: &Dataset) {
    let (labels, c) = (data.labels().unwrap(), model.training().unwrap().c().unwrap());
    let sign =
        |class: &usize| if labels.classes()[*class] == model.classes()[1] { 1.0 } else { -1.0 };
    let y: Vec<f64> = labels.indices().unwrap().iter().map(sign).collect();
    let mut beta = vec![0.0; data.len()];
    for support in model.support_vectors() {
        let i = data.ids().position(|id| id == support.id).unwrap();
        assert!(0.0 < support.alpha && support.alpha <= c, "{support:?}");
        beta[i] = y[i] * support.alpha;
    }
    assert_near("Σβ", beta.iter().sum(), 0.0, 1e-8 * c);

    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let bias = bias(model);
    let sums: Vec<f64> = scores(model, data).iter().map(|score| score - bias).collect();
    let step = data.len().div_ceil(ROWS);
    let some = Dataset::from_sequences(data.sequences().unwrap().iter().step_by(step));
    let rows = matrix(&Exporter::new().kernel(model.kernel().clone()), &some, Some(data));
    let by_rows: Vec<f64> = rows.iter().map(|row| dot(row, &beta)).collect();
    let by_model: Vec<f64> = sums.iter().copied().step_by(step).collect();
    assert_all_near("Kβ", &by_model, &by_rows, 1e-4);
    assert_objective(model, dot(&beta, &sums) / 2.0 - dot(&beta, &y));

    // No β that can rise may have a lower gradient than one that can fall.
    let (mut lowest, mut highest) = (f64::INFINITY, f64::NEG_INFINITY);
    for i in 0..beta.len() {
        let gradient = sums[i] - y[i];
        if beta[i] < (c * y[i]).max(0.0) {
            lowest = lowest.min(gradient);
        }
        if beta[i] > (c * y[i]).min(0.0) {
            highest = highest.max(gradient);
        }
    }
    assert_near("the KKT violation", (highest - lowest).max(0.0), 0.0, LARGEST_VIOLATION);
    let outside = (highest + bias).max(-bias - lowest).max(0.0);
    assert_near("the bias's distance from its range", outside, 0.0, LARGEST_VIOLATION);
}
