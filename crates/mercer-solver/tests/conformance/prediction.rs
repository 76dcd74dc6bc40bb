//! A solution predicts, and its expansion can be saved and loaded.

use mercer_gram::{Expansion, Matrix};
use mercer_solver::{Solution, Svc, Svr};

use crate::fixtures::*;

const SAVED: &str =
    r#"{"support_vectors":2,"outputs":[{"indices":[0,1],"coefficients":[-0.5,0.5],"bias":-2.0}]}"#;

/// The linear kernel of the points 1, 3 and 4 on a line, which gives f(x) = x − 2.
fn on_a_line() -> Solution {
    let gram = Matrix::new(3, vec![1.0, 3.0, 4.0, 3.0, 9.0, 12.0, 4.0, 12.0, 16.0]).unwrap();
    Svc::new().c(10.0).fit(&gram, &[false, true, true]).unwrap()
}

#[test]
fn the_solution_and_its_expansion_give_the_values_of_the_gradient() {
    let (x, labels) = points(60, 1);
    let gram = Computed::new(&x, rbf);
    let targets = Vec::from_iter(labels.iter().map(|&y| if y { 1.0 } else { -1.0 }));
    let classifier = Svc::new().fit(&gram, labels.iter()).unwrap();
    for solution in [classifier, Svr::new().fit(&gram, &targets).unwrap()] {
        let expansion = solution.expansion().unwrap();
        assert!(expansion.support_vectors() < x.len());
        for (i, row) in gram.entries.chunks(x.len()).enumerate() {
            let value = solution.decision_value(row).unwrap();
            assert_close(value, solution.gradient()[i] + targets[i] + solution.bias());
            let support = Vec::from_iter(solution.support_vectors().map(|(j, _)| row[j]));
            let mut same = [0.0];
            expansion.evaluate(&support, &mut same).unwrap();
            assert_eq!(same, [value]);
        }
        assert!(solution.decision_value(&[0.0; 59]).is_err());
    }
}

#[test]
fn an_expansion_is_saved_and_loaded() {
    let expansion = on_a_line().expansion().unwrap();
    assert_eq!(serde_json::to_string(&expansion).unwrap(), SAVED);
    assert_eq!(serde_json::from_str::<Expansion>(SAVED).unwrap(), expansion);
}

#[test]
fn a_damaged_expansion_is_refused() {
    for (sound, damaged, reason) in [
        ("[0,1]", "[0,2]", "index 2 is out of range"),
        (":2,", ":0,", "out of range for 0"),
        ("[0,1]", "[0]", "coefficients has 2 entries, but needs 1"),
        ("[-0.5,0.5]", "[]", "coefficients has 0 entries, but needs 2"),
        ("-2.0", "null", "expected f64"),
        ("bias", "bios", "missing field `bias`"),
    ] {
        let error = serde_json::from_str::<Expansion>(&SAVED.replace(sound, damaged)).unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
    }
}
