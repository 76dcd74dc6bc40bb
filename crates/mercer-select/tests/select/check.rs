//! The Mercer check.

use mercer_gram::{Gram, Matrix, Silent};
use mercer_select::{MercerCheck, Verdict};

use crate::fixtures::{Computed, assert_refused, clouds, dot, matrix, rbf};

fn check(gram: &dyn Gram) -> MercerCheck {
    MercerCheck::of(gram, &Silent).unwrap()
}

#[test]
fn a_sigmoid_fails_and_rounding_does_not() {
    for size in [60, 520] {
        let (x, _) = clouds(size, 3);
        let sigmoid = check(&matrix(&x, |a, b| (0.1 * dot(a, b)).tanh()));
        assert_eq!((sigmoid.verdict, sigmoid.exact), (Verdict::Indefinite, size == 60));
        assert!(sigmoid.to_string().starts_with("not a kernel") && !sigmoid.passes());

        for gram in [rbf(&x, 0.1), matrix(&x, |a, b| 1e150 * dot(a, b)), matrix(&x, |_, _| 0.0)] {
            assert_eq!(check(&gram).verdict, Verdict::Semidefinite, "{:?}", check(&gram));
        }
        let roundings: [fn(f64) -> f64; 2] = [|k| f64::from(k as f32), |k| (k * 1e5).round() / 1e5];
        for round in roundings {
            let found = check(&matrix(&x, |a, b| round(1.0 + 0.01 * dot(a, b))));
            assert_eq!(found.verdict, Verdict::WithinRounding, "{found:?}");
        }
    }
}

/// The eigenvalues of a tridiagonal Toeplitz matrix are `a + 2b·cos(kπ/(n + 1))`.
#[test]
fn eigenvalues_equal_a_closed_form() {
    for (n, tolerance) in [(40_usize, 1e-12), (510, 1e-4)] {
        let entry = |k: usize| [1.0, 0.6, 0.0][(k / n).abs_diff(k % n).min(2)];
        let gram = Matrix::new(n, Vec::from_iter((0..n * n).map(entry))).unwrap();
        let reach = 1.2 * (std::f64::consts::PI / (n + 1) as f64).cos();
        for gram in
            [&gram as &dyn Gram, &Computed(gram.entries(), false), &Computed(gram.entries(), true)]
        {
            let found = check(gram);
            assert!((found.smallest_eigenvalue - (1.0 - reach)).abs() < tolerance, "{found:?}");
            assert!((found.largest_eigenvalue - (1.0 + reach)).abs() < tolerance, "{found:?}");
            assert_eq!((found.verdict, found.examined), (Verdict::Indefinite, n));
        }
    }
}

#[test]
fn one_edited_entry_of_a_large_matrix_is_found() {
    let mut entries = rbf(&clouds(600, 3).0, 20.0).entries().to_vec();
    entries[600 * 7 + 300] += 0.05;
    assert_eq!(check(&Computed(&entries, false)).verdict, Verdict::Asymmetric);
    entries[600 * 300 + 7] += 0.05;
    assert_eq!(check(&Computed(&entries, true)).verdict, Verdict::Indefinite);
    entries[5] = f64::NAN;
    assert_refused(MercerCheck::of(&Computed(&entries, false), &Silent), "not finite");
    assert_refused(MercerCheck::of(&Computed(&[], false), &Silent), "no samples");
}
