use mercer_io::tsv::Writer;
use proptest::prelude::*;

use crate::seeded;

fn row(cells: &[&str]) -> String {
    let mut writer = Writer::new(Vec::new());
    writer.row(cells).unwrap();
    String::from_utf8(writer.into_inner()).unwrap()
}

#[test]
fn formulas_stay_text() {
    let cells = ["=1+1", "+A1", "-1-1", "@SUM(A1)", " =1", "-inf"];
    assert_eq!(row(&cells), "'=1+1\t'+A1\t'-1-1\t'@SUM(A1)\t' =1\t'-inf\n");
    assert_eq!(row(&["\"=1\"", "\t=1"]), "\"\"\"=1\"\"\"\t\\t=1\n");
}

#[test]
fn ordinary_labels_are_untouched() {
    let cells = ["-1", "+1", "-2.5e-3", "+", "-", "", "a=b", "5'UTR", "é \"x\""];
    assert_eq!(row(&cells), cells.join("\t") + "\n");
}

#[test]
fn numbers_are_exact_or_rounded() {
    let mut writer = Writer::new(Vec::new());
    writer.number(-3.0).unwrap().number(1e-300).unwrap().rounded(2.0 / 3.0, 3).unwrap();
    assert_eq!(writer.into_inner(), b"-3\t1e-300\t0.667");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_text_breaks_the_table(text in "[\t\r\n\"'=a ]{0,8}") {
        let table = row(&[&text, "x"]) + &row(&["y", &text]);
        prop_assert_eq!(table.split(['\t', '\r', '\n']).count(), 5);
        let mut builder = csv::ReaderBuilder::new();
        let reader = builder.delimiter(b'\t').has_headers(false).from_reader(table.as_bytes());
        let rows: Vec<_> = reader.into_records().map(Result::unwrap).collect();
        prop_assert_eq!((rows.len(), &rows[0][1], &rows[1][0]), (2, "x", "y"));
    }
}
