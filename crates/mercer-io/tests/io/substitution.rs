use mercer_io::{Result, SubstitutionMatrix};

use crate::{assert_error, input, saved_forms};

fn read(bytes: impl AsRef<[u8]>) -> Result<SubstitutionMatrix> {
    SubstitutionMatrix::read(input(bytes))
}

#[test]
fn any_layout_gives_the_same_scores() {
    for text in [
        "#  Matrix made by matblas\n   A  R  *\nA  4 -1 -4\nR -1 .5 -4\n* -4 -4  1\n",
        "My matrix\n,a,r,*\n*,-4,-4,1\na,4,-1,-4\n,,,\nr,-1,0.5,-4\n",
        ";A;R;*\nA;4;-1;-4\nR;-1;0,5;-4\n*;-4;-4;1\n",
    ] {
        for bytes in saved_forms(text) {
            let matrix = read(bytes).unwrap();
            assert_eq!(matrix.letters(), b"AR*");
            assert_eq!(matrix.scores(), [4.0, -1.0, -4.0, -1.0, 0.5, -4.0, -4.0, -4.0, 1.0]);
        }
    }
}

#[test]
fn faults_are_named() {
    assert_error(read(""), None, "no line of letters");
    assert_error(read("A a\n"), Some(1), "two columns");
    assert_error(read("A C\nA 1 0\n"), None, "`C` has no row");
    assert_error(read("A C\nA 1 0\nA 1 0\n"), Some(3), "one row");
    assert_error(read("A C\nA 1\n"), Some(2), "give all 2");
    assert_error(read("A C\nA 1 x\n"), Some(2), "`x`");
    assert_error(read("A C\nA 1 0\nC 2 1\n"), None, "C against A scores 2");
}
