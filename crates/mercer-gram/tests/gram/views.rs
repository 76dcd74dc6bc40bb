//! Subsets, sums and normalised views, over a matrix with an operator and over one without.

use mercer_gram::{Cost, Error, Gram, Matrix, Normalized, Subset, Sum};

use crate::conformance::{Points, assert_shape_error, check};

fn both_kinds(points: &Points) -> [Box<dyn Gram>; 2] {
    [Box::new(points.clone()), Box::new(Matrix::from_gram(points).unwrap())]
}

fn cosine(points: &Points, i: usize, j: usize) -> f64 {
    let lengths = (points.entry(i, i) * points.entry(j, j)).sqrt();
    if lengths == 0.0 { 0.0 } else { points.entry(i, j) / lengths }
}

#[test]
fn a_subset_reorders_and_repeats() {
    let (points, keep) = (Points::five(), [3, 0, 3, 4]);
    for inner in both_kinds(&points) {
        let subset = Subset::new(&inner, keep.to_vec()).unwrap();
        check(&subset, 4, |i, j| points.entry(keep[i], keep[j]));
        assert_eq!(subset.cost(), inner.cost());
        assert_shape_error(Subset::new(&inner, vec![5]));
    }
}

#[test]
fn normalising_gives_cosines_and_keeps_a_row_of_zeros() {
    let points = Points::five();
    for inner in both_kinds(&points) {
        check(&Normalized::new(inner).unwrap(), 5, |i, j| cosine(&points, i, j));
    }
}

#[test]
fn a_self_kernel_with_no_root_names_its_sample() {
    let negative = Matrix::new(2, vec![1.0, 0.0, 0.0, -1.0]).unwrap();
    assert!(matches!(Normalized::new(negative), Err(Error::Sample { index: 1, .. })));
    for bad in [f64::NAN, 1e200] {
        let points = Points { points: vec![[1.0, 0.0], [bad, 0.0]], product: 0.0 };
        assert!(matches!(Normalized::new(points), Err(Error::Sample { index: 1, .. })));
    }
}

#[test]
fn a_sum_weighs_its_terms_and_has_an_operator_if_all_do() {
    let (first, mut second) = (Points::five(), Points::five());
    second.points.rotate_left(1);
    for (term, has_operator) in both_kinds(&second).iter().zip([true, false]) {
        let sum = Sum::new([(2.0, &first as &dyn Gram), (0.25, term)]).unwrap();
        check(&sum, 5, |i, j| 2.0 * first.entry(i, j) + 0.25 * second.entry(i, j));
        assert_eq!(sum.cost().product.is_some(), has_operator);
    }
}

#[test]
fn a_sum_costs_what_its_terms_do() {
    let points = Points { product: 3.0, ..Points::five() };
    let expected = Cost::per_entry(2.0).with_row(4.0).with_batch(4).with_product(6.0);
    assert_eq!(Sum::new([(1.0, &points), (5.0, &points)]).unwrap().cost(), expected);
}

#[test]
fn a_sum_needs_terms_of_one_size_and_positive_weights() {
    let (five, one) = (Points::five(), Points { points: vec![[1.0, 1.0]], product: 0.0 });
    assert_shape_error(Sum::<Points>::new([]));
    assert_shape_error(Sum::new([(1.0, &five), (1.0, &one)]));
    for weight in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(
            Sum::new([(weight, &five)]),
            Err(Error::Parameter { name: "weight", .. })
        ));
    }
}

#[test]
fn views_nest() {
    let (points, keep) = (Points::five(), [4, 2, 1, 0]);
    let cosines = Normalized::new(&points).unwrap();
    let sum = Sum::new([(1.0, &points as &dyn Gram), (3.0, &cosines)]).unwrap();
    let entry = |i, j| points.entry(i, j) + 3.0 * cosine(&points, i, j);
    check(&Subset::new(sum, keep.to_vec()).unwrap(), 4, |i, j| entry(keep[i], keep[j]));

    let repackable = Subset::new(cosines, keep.to_vec()).unwrap();
    check(&repackable, 4, |i, j| cosine(&points, keep[i], keep[j]));
    assert!(repackable.restrict(&[0]).unwrap().is_some());
}
