//! Reduced sets, against the definition of a projection.

use mercer_gram::{Expansion, Gram, Silent};
use mercer_solver::{ReducedSet, Svc};

use crate::fixtures::{Computed, dot, points, rbf};

/// Two decision functions over all the points.
fn trained(gram: &Computed, labels: &[bool]) -> Expansion {
    let mut expansion = Expansion::new(labels.len());
    for c in [0.5, 20.0] {
        let solution = Svc::new().c(c).fit(&gram.matrix(), labels).unwrap();
        expansion.push(solution.support_vectors(), solution.bias()).unwrap();
    }
    expansion
}

fn values(gram: &Computed, expansion: &Expansion, columns: &[usize]) -> Vec<f64> {
    let of = |row: &[f64]| {
        let mut values = [0.0; 2];
        let row: Vec<_> = columns.iter().map(|&j| row[j]).collect();
        expansion.evaluate(&row, &mut values).unwrap();
        values
    };
    gram.entries.chunks(gram.size).flat_map(of).collect()
}

fn largest_difference(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

#[test]
fn the_part_that_is_lost_is_orthogonal_to_each_kept_vector_and_shrinks() {
    let (x, labels) = points(300, 1);
    let gram = Computed::new(&x, rbf);
    let full = trained(&gram, &labels);
    let truth = values(&gram, &full, &(0..300).collect::<Vec<_>>());
    let errors = [3, 30, 150].map(|size| {
        let reduced = ReducedSet::fit(&gram.matrix(), &full, size, &Silent).unwrap();
        assert_eq!(reduced.kept().len(), size);
        let found = values(&gram, reduced.expansion(), reduced.kept());
        for &i in reduced.kept() {
            assert!(largest_difference(&found[2 * i..][..2], &truth[2 * i..][..2]) < 1e-7);
        }
        assert!(largest_difference(reduced.full_values(), &truth) < 1e-9);
        assert!(largest_difference(reduced.reduced_values(), &found) < 1e-7);
        largest_difference(&found, &truth)
    });
    assert!(errors[1] < errors[0] && errors[2] < errors[1] / 2.0, "{errors:?}");
}

#[test]
fn a_linear_model_needs_as_many_vectors_as_there_are_features() {
    let (x, labels) = points(100, 2);
    let gram = Computed::new(&x, dot);
    let full = trained(&gram, &labels);
    let reduced = ReducedSet::fit(&gram, &full, 50, &Silent).unwrap();
    assert_eq!(reduced.kept().len(), 4);
    let truth = values(&gram, &full, &(0..gram.size()).collect::<Vec<_>>());
    assert!(largest_difference(&values(&gram, reduced.expansion(), reduced.kept()), &truth) < 1e-8);
}

#[test]
fn a_size_out_of_range_and_a_kernel_of_zeros_are_refused() {
    let (x, labels) = points(10, 3);
    let gram = Computed::new(&x, rbf);
    let full = trained(&gram, &labels);
    for size in [0, 11] {
        let error = ReducedSet::fit(&gram, &full, size, &Silent).unwrap_err();
        assert!(error.to_string().contains("from 1 to the 10"), "{error}");
    }
    let zeros = Computed::new(&x, |_, _| 0.0);
    assert!(ReducedSet::fit(&zeros, &full, 2, &Silent).is_err());
}
