//! The precomputed matrix.

use mercer_gram::{Error, Gram, Matrix, Result};

use crate::conformance::{assert_shape_error, check};

const ENTRIES: [f64; 9] = [4.0, 0.1, -1.0, 0.1, 9.0, 3.0, -1.0, 3.0, 1e-3];

#[test]
fn borrowed_entries_are_read_in_place() {
    let entries = ENTRIES;
    let matrix = Matrix::new(3, &entries[..]).unwrap();
    check(&matrix, 3, |i, j| entries[3 * i + j]);
    assert!(std::ptr::eq(Box::new(&matrix).as_slice().unwrap(), &entries[..]));
}

#[test]
fn an_array_of_any_layout_is_a_matrix() {
    let array = ndarray::Array2::from_shape_vec((3, 3), ENTRIES.to_vec()).unwrap();
    for view in [array.view(), array.t()] {
        check(&Matrix::try_from(view).unwrap(), 3, |i, j| ENTRIES[3 * i + j]);
    }
    assert_shape_error(Matrix::try_from(array.view().split_at(ndarray::Axis(0), 2).0));
}

#[test]
fn the_entries_must_fill_a_square() {
    assert_shape_error(Matrix::new(2, &ENTRIES[..]));
    assert_shape_error(Matrix::new(usize::MAX, &ENTRIES[..]));
    assert_eq!(Matrix::new(0, Vec::new()).unwrap().size(), 0);
}

#[test]
fn a_bad_entry_names_its_row_and_column() {
    for (value, cause) in [(f64::NAN, "NaN"), (f64::INFINITY, "inf"), (3.5, "symmetric")] {
        let mut entries = ENTRIES;
        entries[7] = value;
        let Err(Error::Sample { index: 2, reason, .. }) = Matrix::new(3, &entries[..]) else {
            panic!("{value} was not blamed on the last row");
        };
        assert!(reason.contains(cause) && reason.contains("column 2"), "{reason}");
    }
}

#[test]
fn symmetry_is_judged_at_the_scale_of_the_matrix() {
    for scale in [1e-20, 1.0, 1e20] {
        let matrix =
            |other: f64| Matrix::new(2, [1.0, 0.333333, other, 1.0].map(|v| v * scale).to_vec());
        assert!(matrix(0.333334).is_ok());
        assert!(matrix(0.34).is_err());
    }
}

#[test]
fn a_matrix_too_large_to_hold_is_refused() {
    struct Huge;
    impl Gram for Huge {
        fn size(&self) -> usize {
            usize::MAX / 2
        }
        fn block(&self, _: &[usize], _: &[usize], _: &mut [f64]) -> Result<()> {
            unreachable!("nothing should be computed")
        }
    }
    assert!(matches!(Matrix::from_gram(&Huge), Err(Error::Limit(_))));
}
