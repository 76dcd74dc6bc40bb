//! Decision functions over shared support vectors.

use mercer_gram::{Error, Expansion};

use crate::conformance::assert_shape_error;

fn three_outputs() -> Expansion {
    let mut expansion = Expansion::new(3);
    expansion.push([(2, 1.0), (0, -2.0)], 0.5).unwrap();
    expansion.push([], -1.0).unwrap();
    expansion.push([(1, 3.0)], 0.0).unwrap();
    expansion
}

#[test]
fn each_output_sums_its_own_terms_and_bias() {
    let expansion = three_outputs();
    let mut values = [f64::NAN; 3];
    expansion.evaluate(&[1.0, 10.0, 100.0], &mut values).unwrap();
    assert_eq!(values, [98.5, -1.0, 30.0]);

    let first = expansion.outputs().next().unwrap();
    assert_eq!(
        (first.indices, first.coefficients, first.bias),
        (&[2, 0][..], &[1.0, -2.0][..], 0.5)
    );
    assert_eq!((expansion.outputs().len(), expansion.support_vectors()), (3, 3));
}

#[test]
fn a_refused_output_leaves_no_trace() {
    let mut expansion = three_outputs();
    assert_shape_error(expansion.push([(0, 1.0), (3, 1.0)], 0.0));
    assert!(matches!(expansion.push([(0, f64::NAN)], 0.0), Err(Error::Parameter { .. })));
    assert!(matches!(expansion.push([(0, 1.0)], f64::INFINITY), Err(Error::Parameter { .. })));
    assert_eq!(expansion, three_outputs());
}

#[test]
fn lengths_must_fit() {
    assert_shape_error(three_outputs().evaluate(&[0.0; 2], &mut [0.0; 3]));
    assert_shape_error(three_outputs().evaluate(&[0.0; 3], &mut [0.0; 4]));
}
