use mercer_io::matrix::{Reader, Writer};
use mercer_io::{Format, Result};
use proptest::num::f64::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
use proptest::prelude::*;

use crate::{assert_error, input, saved_forms, seeded};

/// The number of rows and of columns, and the values.
pub fn read(bytes: impl AsRef<[u8]>) -> Result<(usize, usize, Vec<f64>)> {
    let (mut reader, mut row) = (Reader::new(input(bytes))?, Vec::new());
    let (mut rows, mut columns, mut values) = (0, 0, Vec::new());
    while reader.read(&mut row)? {
        (rows, columns) = (rows + 1, row.len());
        values.extend(&row);
    }
    Ok((rows, columns, values))
}

/// A file as `numpy.save` writes it.
fn npy(dtype: &str, fortran: &str, shape: &str, values: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{dtype}', 'fortran_order': {fortran}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\x00v\x00", format!("{header:117}\n").as_bytes(), values].concat()
}

#[test]
fn any_separator_gives_the_same_matrix() {
    for text in [
        "1\t0.5\t-2\n3\t4\t1e-3\n",
        "1\t0,5\t-2\n3\t4\t0,001\n",
        "1, 0.5, -2,\n,,,\n3, 4, 1E-3,\n",
        "1;0,5;-2\n;;\n3;4;0,001\n",
        "\"1\",\"0.5\",\"-2\"\n\"3\",\"4\",\"0.001\"\n",
        "# saved by NumPy\n  1   .5  -2\n +3   4.  1e-3\n",
    ] {
        for bytes in saved_forms(text) {
            let matrix = read(bytes).unwrap();
            assert_eq!((matrix.0, matrix.1), (2, 3));
            assert_eq!(matrix.2, [1.0, 0.5, -2.0, 3.0, 4.0, 0.001]);
        }
    }
}

#[test]
fn bad_text_is_named() {
    assert_error(read("1,2\n\n3\n"), Some(3), "the first has 2");
    assert_error(read("1,2,3\n4,,6\n"), Some(2), "column 2, a number is missing");
    assert_error(read("1\t2\n\t3\t4\n"), Some(2), "column 1");
    assert_error(read("a\tb\n1\t2\n"), Some(1), "header");
    assert_error(read("1,2\n#DIV/0!,4\n"), Some(2), "`#DIV/0!`");
    assert_error(read("1,2\n#N/A,4\n"), Some(2), "`#N/A`");
    assert_error(read("1 NaN\n"), Some(1), "`NaN`");
    assert_error(read("1\t1,234\n"), Some(1), "could be 1.234 or 1234");
}

#[test]
fn rows_stream_with_their_lines() {
    let mut reader = Reader::new(input("\n1 2\nbad\n")).unwrap();
    let mut row = vec![9.0];
    assert!(reader.read(&mut row).unwrap());
    assert_eq!((row, reader.line()), (vec![1.0, 2.0], Some(2)));
}

#[test]
fn npy_types_and_orders_give_the_same_matrix() {
    let by_row = [1_i8, 2, 3, 4, 5, -6];
    let by_column = [1_i8, 4, 2, 5, 3, -6];
    for (fortran, values) in [("False", by_row), ("True", by_column)] {
        for (dtype, bytes) in [
            ("<f8", values.map(|v| f64::from(v).to_le_bytes()).concat()),
            (">f8", values.map(|v| f64::from(v).to_be_bytes()).concat()),
            ("<f4", values.map(|v| f32::from(v).to_le_bytes()).concat()),
            ("<i8", values.map(|v| i64::from(v).to_le_bytes()).concat()),
            ("<i4", values.map(|v| i32::from(v).to_le_bytes()).concat()),
            ("|i1", values.map(i8::to_le_bytes).concat()),
        ] {
            let file = npy(dtype, fortran, "(2, 3)", &bytes);
            assert_eq!(input(&file).format().unwrap(), Some(Format::Matrix));
            let matrix = read(&file).unwrap();
            assert_eq!((matrix.0, &matrix.2[..]), (2, &by_row.map(f64::from)[..]));
            assert_error(read(&file[..file.len() - 1]), None, "cut short");
        }
    }
}

#[test]
fn bad_npy_is_named() {
    assert_error(read(npy("<f8", "False", "(1,)", &[0; 8])), None, "shape [1]");
    assert_error(read(npy("<c16", "False", "(1, 1)", &[0; 16])), None, "astype");
    assert_error(read(npy("<f4", "False", "(1, 1)", &[255; 4])), None, "row 1, column 1 is NaN");
    assert_error(read(npy("<f8", "True", "(1000000, 1000000)", &[0; 8])), None, "cut short");
    assert_error(read(npy("<f8", "True", "(9999999999, 9999999999)", &[0; 8])), None, "damaged");
    assert_error(read(b"\x93NUMPY\x01\x00v\x00{"), None, "cut short");
}

#[test]
fn an_npy_writer_keeps_to_its_shape() {
    let mut writer = Writer::npy(Vec::new(), 1, 2).unwrap();
    assert!(writer.write(&[1.0]).is_err());
    writer.write(&[1.0, 2.0]).unwrap();
    assert!(writer.write(&[1.0, 2.0]).is_err());
    assert_eq!(writer.finish().unwrap().len(), 128 + 16);
    assert!(Writer::npy(Vec::new(), 1, 2).unwrap().finish().is_err());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn doubles_come_back_bit_for_bit(
        values in prop::collection::vec(POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO, 12),
        columns in 1..=4_usize,
    ) {
        let bits = |values: &[f64]| values.iter().map(|value| value.to_bits()).collect::<Vec<_>>();
        for mut writer in [Writer::text(vec![], mercer_io::OutputFormat::Tsv), Writer::npy(vec![], 12 / columns, columns).unwrap()] {
            values.chunks(columns).try_for_each(|row| writer.write(row)).unwrap();
            let matrix = read(writer.finish().unwrap()).unwrap();
            prop_assert_eq!((matrix.1, bits(&matrix.2[..])), (columns, bits(&values)));
        }
    }
}
