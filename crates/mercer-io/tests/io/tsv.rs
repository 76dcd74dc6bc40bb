use mercer_io::OutputFormat;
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

#[test]
fn a_table_without_rows_is_still_whole() {
    let empty =
        |format| Writer::with_format(Vec::new(), format).header(["a", "b"]).finish().unwrap();
    let all = Vec::from_iter(OutputFormat::TABLES.iter().copied().map(empty));
    assert_eq!(all, [&b"a\tb\n"[..], b"a,b\n", b"[]\n", b""]);
}

#[test]
fn json_has_numbers_lists_and_null() {
    let mut table = Writer::with_format(Vec::new(), OutputFormat::Json).header(["id", "x", "\"y"]);
    let prefix = table.prefix(|row| row.text("7").map(drop)).unwrap();
    table.begin_with(&prefix).unwrap().number(7.0).unwrap().optional(None).unwrap();
    table.end_row().unwrap();
    table.begin_with(&prefix).unwrap().number(f64::NAN).unwrap().list(&["a,b", "c"], ";").unwrap();
    table.end_row().unwrap();
    let expected = serde_json::json!([
        {"id": "7", "x": 7, "\"y": null},
        {"id": "7", "x": null, "\"y": ["a,b", "c"]},
    ]);
    let found: serde_json::Value = serde_json::from_slice(&table.finish().unwrap()).unwrap();
    assert_eq!(found, expected);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn csv_gives_back_any_text_but_a_formula(text in "[\t\r\n\",;=é ]{0,8}") {
        let mut table = Writer::with_format(Vec::new(), OutputFormat::Csv).header([&text, "x"]);
        table.row(["y", &text]).unwrap();
        let (bytes, mut builder) = (table.finish().unwrap(), csv::ReaderBuilder::new());
        let reader = builder.has_headers(false).from_reader(&bytes[..]);
        let rows: Vec<_> = reader.into_records().map(Result::unwrap).collect();
        let is_formula = text.trim_start().strip_prefix('=').is_some_and(|rest| !rest.is_empty());
        let cell = if is_formula { format!("'{text}") } else { text };
        prop_assert_eq!(rows, [vec![&*cell, "x"], vec!["y", &cell]]);
    }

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
