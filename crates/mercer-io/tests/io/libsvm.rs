use mercer_io::Result;
use mercer_io::libsvm::{Reader, Record, Writer};

use crate::{assert_error, input, saved_forms};

type Row = (String, Vec<(u64, f64)>);

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Row>> {
    let (mut reader, mut record, mut rows) = (Reader::new(input(bytes)), Record::default(), vec![]);
    while reader.read(&mut record)? {
        rows.push((record.label().to_owned(), record.features().to_vec()));
    }
    Ok(rows)
}

#[test]
fn every_kind_of_row_is_read() {
    let text =
        "# top\n+1 3:1e-2 0:5\n1.0\tqid:4\t18446744073709551615:-1 # 9:9\n1,3\n 2:1\nGO:7 1:0\n";
    let expected = [
        ("+1", vec![(0, 5.0), (3, 0.01)]),
        ("1.0", vec![(u64::MAX, -1.0)]),
        ("1,3", vec![]),
        ("", vec![(2, 1.0)]),
        ("GO:7", vec![(1, 0.0)]),
    ];
    let expected = expected.map(|(label, features)| (label.to_owned(), features));
    for bytes in saved_forms(text) {
        assert_eq!(read(bytes).unwrap(), expected);
    }
}

#[test]
fn spaces_may_stand_around_the_commas_between_labels() {
    let plain = read("1,2,3 4:1\nGO:7,b\n1,2 5:1\n").unwrap();
    assert_eq!(read("1, 2,  3 4:1\nGO:7, b\n1 , 2 5:1\n").unwrap(), plain);
}

#[test]
fn bad_rows_are_named() {
    for (row, words) in [
        ("1 2:1 1:1 2:3", "index 2 appears twice"),
        ("1 1:nan", "`nan` is not a finite number"),
        ("1 1:1e999", "not a finite number"),
        ("1 1:0,5", "`0,5`"),
        ("1 1:", "missing"),
        ("1 -1:2", "`-1:2` is not"),
        ("-1:2 3:4", "`-1:2` is not"),
        ("1 0.5 0.7", "`0.5` is not"),
        ("1 18446744073709551616:1", "is not `index:value`"),
        ("1,1:0.5,2:3", "between spaces"),
    ] {
        assert_error(read(format!("1 1:1\n\n{row}\n")), Some(3), words);
    }
}

#[test]
fn gram_rows_are_put_in_the_order_of_the_columns() {
    let mut reader = Reader::new(input("b 0:2 1:0.5 2:3\na 0:1 1:2 2:0.5\n"));
    let gram = reader.read_gram().unwrap();
    assert_eq!(gram.labels, ["a", "b"]);
    assert_eq!(gram.entries, [2.0, 0.5, 0.5, 3.0]);
    let some = Reader::new(input("c 0:3 1:7 2:8 3:9\na 0:1 1:1 2:2 3:7\n")).read_gram().unwrap();
    assert_eq!((some.numbers, some.width), (vec![1, 3], 3));
    assert_eq!(some.entries, [1.0, 2.0, 7.0, 7.0, 8.0, 9.0]);

    let mut record = Record::default();
    assert!(Reader::new(input("a 0:? 1:4 2:0\n")).read_gram_row(&mut record).unwrap());
    assert_eq!(record.features(), [(1, 4.0), (2, 0.0)]);
}

#[test]
fn bad_gram_files_are_named() {
    let gram = |text: &str| Reader::new(input(text)).read_gram();
    assert_error(gram("a 1:1\n"), Some(1), "`0:row`");
    assert_error(gram("a 0:1 2:1\n"), Some(1), "column 1 is missing");
    for number in ["0", "3", "1.5"] {
        assert_error(gram(&format!("a 0:{number} 1:1 2:0\n")), Some(1), "no column of its own");
    }
    assert_error(gram("a 0:2 1:1 2:0\nb 0:1 1:0\n"), Some(2), "1 columns, but the first has 2");
    assert_error(gram("a 0:1 1:1 2:0\nb 0:1 1:0 2:1\n"), Some(2), "appears twice");
}

#[test]
fn rows_are_written_in_full_precision() {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes);
    writer.write("-1", [(1, 2.0), (7, 0.1 + 0.2)]).unwrap();
    writer.write("a b\n#1:2", []).unwrap();
    assert_eq!(bytes, b"-1 1:2 7:0.30000000000000004\na_b__1_2\n");
}
