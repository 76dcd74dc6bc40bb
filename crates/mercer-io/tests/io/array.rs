use std::io::{Cursor, Write};

use mercer_io::array::Reader;
use mercer_io::{Format, Input, Result};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::{assert_error, input, read_numbered};

fn npy(descr: &str, order: &str, shape: &str, values: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}}}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), values].concat()
}

fn idx(code: u8, shape: &[u32], values: &[u8]) -> Vec<u8> {
    let axes: Vec<_> = shape.iter().flat_map(|axis| axis.to_be_bytes()).collect();
    [&[0, 0, code, shape.len() as u8], &axes[..], values].concat()
}

fn npz(arrays: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in arrays {
        zip.start_file(format!("{name}.npy"), SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn rows(input: Input) -> Result<Vec<Vec<f64>>> {
    let (mut reader, mut row, mut all) = (Reader::new(input)?, Vec::new(), Vec::new());
    while reader.read(&mut row)? {
        all.push(row.clone());
    }
    Ok(all)
}

#[test]
fn every_type_in_either_byte_order() {
    let cases: [(&str, u8, &[u8], f64); 14] = [
        ("u1", 0x08, &[200], 200.0),
        ("i1", 0x09, &[0xfe], -2.0),
        ("b1", 0, &[1], 1.0),
        ("i2", 0x0b, &(-300_i16).to_be_bytes(), -300.0),
        ("u2", 0, &40_000_u16.to_be_bytes(), 4e4),
        ("i4", 0x0c, &(-70_000_i32).to_be_bytes(), -7e4),
        ("u4", 0, &3_000_000_000_u32.to_be_bytes(), 3e9),
        ("i8", 0, &(-5_000_000_000_i64).to_be_bytes(), -5e9),
        ("u8", 0, &10_u64.pow(19).to_be_bytes(), 1e19),
        ("f2", 0, &[0xc1, 0x00], -2.5),
        ("f2", 0, &[0x7b, 0xff], 65504.0),
        ("f2", 0, &[0x00, 0x01], 1.0 / 16_777_216.0),
        ("f4", 0x0d, &0.75_f32.to_be_bytes(), 0.75),
        ("f8", 0x0e, &0.1_f64.to_be_bytes(), 0.1),
    ];
    for (name, code, big, value) in cases {
        let little: Vec<u8> = big.iter().rev().copied().collect();
        let file = |order, bytes| npy(&format!("{order}{name}"), "False", "(1, 1)", bytes);
        let as_idx = (code > 0).then(|| idx(code, &[1, 1], big));
        for file in [file('>', big), file('<', &little)].into_iter().chain(as_idx) {
            assert_eq!(rows(input(file)).unwrap(), [[value]], "{name}");
        }
    }
}

#[test]
fn images_are_flattened_alike_in_every_form() {
    let c = Vec::from_iter(0..12);
    let fortran = [0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11];
    let plain = npy("|u1", "False", "(2, 2, 3)", &c);
    assert_eq!(input(idx(8, &[2, 2, 3], &c)).format().unwrap(), Some(Format::Array));
    for file in [
        idx(8, &[2, 2, 3], &c),
        npy("|u1", "True", "(2, 2, 3)", &fortran),
        npz(&[("arr_0", &plain)]),
        plain,
    ] {
        let expected = [[0.0, 1.0, 2.0, 3.0, 4.0, 5.0], [6.0, 7.0, 8.0, 9.0, 10.0, 11.0]];
        assert_eq!(rows(input(&file)).unwrap(), expected);
        for end in 4..file.len() {
            assert!(rows(input(&file[..end])).is_err(), "{end}");
        }
    }
}

#[test]
fn faults_are_named() {
    let fails = |file, words| assert_error(rows(input(file)), None, words);
    fails(idx(8, &[3], &[1, 2, 3]), "give them with ⟦labels⟧");
    fails(idx(8, &[1, 2], &[1, 2, 3]), "more data follows");
    fails(idx(8, &[u32::MAX, 1000], &[1]), "cut short");
    fails(idx(8, &[1, u32::MAX], &[1]), "limit of 1 GiB");
    fails(idx(8, &[u32::MAX; 3], &[1]), "header is damaged");
    fails(npy("<c8", "False", "(1, 1)", &[0; 8]), "astype(float)");
    fails(npy("<U1", "False", "(1, 1)", &[0; 4]), "holds text");
    fails(npy("<f4", "False", "(1, 1)", &f32::INFINITY.to_le_bytes()), "row 1, column 1 is inf");
}

#[test]
fn a_header_is_read_in_every_version_and_spelling() {
    let file = |version: u8, header: &str| {
        let length = (header.len() as u32).to_le_bytes();
        let length = &length[..if version == 1 { 2 } else { 4 }];
        input([b"\x93NUMPY", &[version, 0][..], length, header.as_bytes(), &[1, 2]].concat())
    };
    let usual = "{'descr': '|u1', 'fortran_order': False, 'shape': (1, 2), }  \n";
    let of_python_2 = &usual.replace("1, 2", "1L, 2L");
    for header in [usual, of_python_2, r#"{"shape":[1,2,],"fortran_order":True,"descr":"<u1"}"#] {
        for version in 1..=3 {
            assert_eq!(rows(file(version, header)).unwrap(), [[1.0, 2.0]]);
        }
    }
    assert_error(rows(file(4, usual)), None, "header is damaged");
    for (good, bad, words) in [
        ("1, 2", "1, -2", "header is damaged"),
        ("1, 2", "1, , 2", "header is damaged"),
        ("1, 2", "4294967296, 4294967296", "header is damaged"),
        ("False", "0", "header is damaged"),
        ("'shape'", "'size'", "header is damaged"),
        ("}", "", "header is damaged"),
        ("(1, 2)", "()", "has shape []"),
        ("|u1", "|O", "holds '|O'"),
        ("'|u1'", "[('shape', '<f8', (2,))]", "holds [('shape','<f8',(2,))]; save"),
    ] {
        assert_error(rows(file(1, &usual.replace(good, bad))), None, words);
    }
}

#[test]
fn labels_are_numbers_or_text() {
    let labels = |file| {
        let table = read_numbered(input(file), 2)?;
        Ok([table.text("1")?, table.text("2")?].join(" "))
    };
    let floats = [3.0_f64, -0.5].map(f64::to_le_bytes).concat();
    let letters = ['é', '\0', 'n', 'o'].map(|letter| u32::from(letter).to_le_bytes()).concat();
    assert_eq!(labels(idx(8, &[2], &[9, 0])).unwrap(), "9 0");
    assert_eq!(labels(npy("<f8", "False", "(2, 1)", &floats)).unwrap(), "3 -0.5");
    assert_eq!(labels(npy("<U2", "False", "(2,)", &letters)).unwrap(), "é no");
    assert_eq!(labels(npy("|S2", "False", "(2,)", b"a\0bc")).unwrap(), "a bc");
    assert_error(labels(idx(8, &[3], &[1, 2, 3])), None, "3 values for 2 samples");
    assert_error(labels(idx(8, &[2, 2], &[1, 0, 0, 1])), None, "argmax");
}

#[test]
fn an_array_among_several_is_plain_or_named() {
    let (x, y) =
        (npy("|u1", "False", "(2, 2)", &[1, 2, 3, 4]), npy("|u1", "False", "(2,)", &[7, 8]));
    let reader = Reader::new(input(npz(&[("y", &y), ("X", &x)]))).unwrap();
    assert_eq!(reader.labels(), Some(("y", &["7".to_owned(), "8".to_owned()][..])));
    assert_eq!(Reader::new(input(npz(&[("X", &x), ("ids", &y)]))).unwrap().labels(), None);

    let other = npy("|u1", "False", "(1, 2)", &[5, 6]);
    let both = npz(&[("x_train", &x), ("x_test", &other)]);
    assert_error(rows(input(&both)), None, "name one, as in in:x_train");
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.npz"), both).unwrap();
    let named = |name: &str| rows(Input::open(folder.path().join(name)).unwrap());
    assert_eq!(named("a.npz:x_test").unwrap(), [[5.0, 6.0]]);
    assert!(named("a.npz:x").unwrap_err().to_string().contains("`x_test` [1, 2]"));
}

#[test]
fn labels_belong_to_their_records_by_name() {
    let (x, y) = (npy("|u1", "False", "(2, 2)", &[1; 4]), npy("|u1", "False", "(2,)", &[7, 8]));
    let folder = tempfile::tempdir().unwrap();
    // The records are the first of the arrays of rows.
    for (rows, columns, expected) in [
        ("x_test x_train", "y_train", None),
        ("x_test", "y_train", None),
        ("x_test x", "y", None),
        ("x2 x1", "y1", None),
        ("arr_2 arr_0", "arr_1 arr_3", None),
        ("x", "year", None),
        ("x_test x_val", "y_val y_test", Some("y_test")),
        ("testX trainX", "trainY testY", Some("testY")),
        ("val_images test_images", "test_labels val_labels", Some("val_labels")),
        ("test_embeddings x_train", "y_train y_test", Some("y_test")),
        ("x2 x1", "y1 y2", Some("y2")),
        ("x_scaled x", "y ids", Some("y")),
        ("arr_0", "arr_1", Some("arr_1")),
    ] {
        let arrays = rows.split(' ').map(|name| (name, &x[..]));
        let arrays = Vec::from_iter(arrays.chain(columns.split(' ').map(|name| (name, &y[..]))));
        std::fs::write(folder.path().join("a.npz"), npz(&arrays)).unwrap();
        let path = folder.path().join(format!("a.npz:{}", arrays[0].0));
        let reader = Reader::new(Input::open(path).unwrap()).unwrap();
        assert_eq!(reader.labels().map(|(name, _)| name), expected, "{rows}; {columns}");
    }
}
