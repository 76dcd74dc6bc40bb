use std::io::{Cursor, Write};

use mercer_io::Result;
use mercer_io::table::{Hints, Locale, Reader, Row, is_missing, is_quantity};
use proptest::prelude::*;

use crate::{assert_error, input, saved_forms, seeded};

/// The header, or `-`, and then the rows, with `|` between cells.
pub fn read(bytes: impl AsRef<[u8]>, names: &[&str]) -> Result<Vec<String>> {
    let hints = Hints::new().names(names.iter().copied()).usual_names(["text", "label"]);
    let mut reader = Reader::with_hints(input(bytes), &hints)?;
    let join = |row: &Row| row.cells().collect::<Vec<_>>().join("|");
    let (mut rows, mut row) = (vec![reader.header().map_or("-".into(), join)], Row::default());
    while reader.read(&mut row)? {
        rows.push(join(&row));
    }
    Ok(rows)
}

#[test]
fn every_dialect_gives_the_same_cells() {
    for text in [
        "text,label\n\"a, \"\"b\"\"; c\",x\nd,y\n",
        "text;label\n\"a, \"\"b\"\"; c\";x\n;\nd;y\ntext;label\n",
        "text\tlabel\na, \"b\"; c\tx\nd\ty\n",
        "\"text\"\t\"label\"\n\"a, \\\"b\\\"; c\"\t\"x\"\n\"d\"\t\"y\"\n",
        "\"Run\" 7\nby,me\n,\ntext , label\n \"a, \"\"b\"\"; c\" , x\nd, y\n",
        "sep=;\ntext;label\n\"a, \"\"b\"\"; c\";x\nd;y\n",
    ] {
        for bytes in saved_forms(text) {
            assert_eq!(read(bytes, &[]).unwrap(), ["text|label", "a, \"b\"; c|x", "d|y"], "{text}");
        }
    }
}

#[test]
fn stray_quotes_in_tsv_swallow_no_rows() {
    let rows = ["x|\"open", "y|plain", "x|5 feet 3\"", "y|\"Hi\" I said"];
    let text = rows.join("\n").replace('|', "\t");
    assert_eq!(read(&text, &[]).unwrap()[1..], rows);
    let late = "x\tsome words\n".repeat(600) + &text;
    assert_eq!(read(late, &[]).unwrap()[601..], rows);
    assert_eq!(read("text\tlabel\n\"a\n\nb\"\tx\n", &[]).unwrap()[1..], ["a\n\nb|x"]);
}

#[test]
fn the_header_is_found() {
    for (text, names, expected) in [
        ("by,me\nBODY,stars\nhi,5\n", &["body"][..], &["BODY|stars", "hi|5"][..]),
        (",text,label\n0,a,x\n", &[], &["|text|label", "0|a|x"]),
        ("text label\n", &[], &["-", "text label"]),
        ("text,label\n1,a,x\n2,b,y\n", &[], &["|text|label", "1|a|x", "2|b|y"]),
        ("v1,v2\nx,a\nx,b\n", &[], &["v1|v2", "x|a", "x|b"]),
        ("Mail\nx,a\ny,b\nx,c\n", &[], &["-", "x|a", "y|b", "x|c"]),
        ("text,a\nimage,b\ntext,c\n", &[], &["-", "text|a", "image|b", "text|c"]),
        ("x,a\ny,text\nx,c\n", &[], &["-", "x|a", "y|text", "x|c"]),
        ("text\na, b\n\"c\nd\"\n", &[], &["text", "a, b", "c\nd"]),
    ] {
        assert_eq!(read(text, names).unwrap(), expected);
    }
}

#[test]
fn a_broken_row_is_named() {
    let start = "text,label\n\"a\nb\",x\n";
    assert_error(read(format!("{start}c, d,y\n"), &[]), Some(4), "has 3 cells");
    assert_error(read(format!("{start}c\n"), &[]), Some(4), "has 1 cell,");
    assert_error(read(format!("{start}\"c,y\nd,x\n"), &[]), Some(4), "close the quote");
    assert_error(read(format!("{start}\"c,y\n\"d\",x\n"), &[]), Some(4), "close the quote");
    assert_error(read(b"text,label\ncaf\xe9,x\n", &[]), Some(2), "⟦encoding⟧");
}

fn workbook(rows: &str) -> Vec<u8> {
    book(&[("Mail", "visible", rows)])
}

/// From the name, the state and the rows of each sheet.
fn book(sheets: &[(&str, &str, &str)]) -> Vec<u8> {
    let relation = |id: &str, kind: &str, target: &str| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationship Id="{id}" Type="{kind}" Target="{target}"/>"#)
    };
    let (mut parts, mut list, mut links) = (Vec::new(), String::new(), String::new());
    for (at, (name, state, rows)) in sheets.iter().enumerate() {
        list += &format!(r#"<sheet name="{name}" state="{state}" r:id="r{at}"/>"#);
        links += &relation(&format!("r{at}"), "worksheet", &format!("worksheets/{at}.xml"));
        let xml = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
        parts.push((format!("xl/worksheets/{at}.xml"), xml));
    }
    let main = relation("r", "officeDocument", "xl/workbook.xml");
    parts.extend([
        ("_rels/.rels".into(), format!("<Relationships>{main}</Relationships>")),
        ("xl/workbook.xml".into(), format!("<workbook><sheets>{list}</sheets></workbook>")),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
    ]);
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_is_a_table() {
    let text =
        |at: &str, text: &str| format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let number = r#"<c r="C9"><v>1</v></c>"#.to_owned();
    let cells =
        [text("A1", "Run 7"), text("B3", "Text"), text("C3", "Label"), text("B9", "hi"), number];
    let mut bytes = workbook(&format!("<row>{}</row>", cells.concat()));
    assert_eq!(read(&bytes, &[]).unwrap(), ["|Text|Label", "|hi|1"]);
    assert_error(read(&bytes[..bytes.len() - 30], &[]), None, "no sound .xlsx");
    // The unpacked size is 24 bytes into an entry of the central directory.
    let entry = bytes.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    bytes[entry + 27] = 0x7f;
    assert_error(read(&bytes, &[]), None, "limit of 1 GiB");
}

#[test]
fn a_path_chooses_a_sheet_and_the_others_are_named() {
    let [one, two, three] =
        [1, 2, 3].map(|value| format!(r#"<row><c r="A1"><v>{value}</v></c></row>"#));
    let sheets = [
        ("Blank", "visible", ""),
        ("May", "visible", &one),
        ("Late June", "visible", &two),
        ("Old", "hidden", &three),
    ];
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("book"), book(&sheets)).unwrap();
    std::fs::write(folder.path().join("plain"), "1,2\n").unwrap();
    let open = |name: &str| mercer_io::Input::open(folder.path().join(name)).and_then(Reader::new);
    for (name, cell, log) in [
        (
            "book",
            "1",
            "sheet `May` (not `Late June`; to choose, add `:Late June` to the file's name)",
        ),
        ("book:late june", "2", "sheet `Late June`"),
        ("book:Old", "3", "sheet `Old`"),
    ] {
        let reader = open(name).unwrap();
        assert_eq!(reader.sample().next().unwrap().cell(0), cell);
        assert_eq!(reader.sheets().unwrap().to_string(), log);
    }
    for (name, words) in
        [("book:July", "its sheets: `Blank`, `May`"), ("plain:May", "no `May` in it")]
    {
        assert!(open(name).unwrap_err().to_string().contains(words));
    }
}

#[test]
fn a_workbooks_number_has_no_locale() {
    let cells = r#"<c r="A1"><v>1.125</v></c><c r="B1" t="inlineStr"><is><t>1,2</t></is></c>
                   <c r="C1" t="e"><v>#DIV/0!</v></c>"#;
    let reader = Reader::new(input(workbook(&format!("<row>{cells}</row>")))).unwrap();
    let (notation, row) = (reader.locale().notation(&[], None), reader.sample().next().unwrap());
    assert_eq!(notation.read_typed(row.cell(0), || row.is_number(0)), Ok(1.125));
    assert!(notation.read("1.125").is_err() && is_missing(row.cell(2)));
}

#[test]
fn a_cell_that_has_one_reading_needs_no_other() {
    for (cell, value) in [
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("12,34,567", 1_234_567.0),
        ("0,125", 0.125),
        ("−3", -3.0),
        ("3.5-", -3.5),
        ("-$1,200", -1200.0),
        ("$ (4.50)", -4.5),
        ("$ -", 0.0),
        ("R$ 7,5", 7.5),
        ("12,5 %", 0.125),
        ("1970-01-03 06:00:00-06", 2.5),
        ("Feb 1, 1970", 31.0),
        ("13/01/1970", 12.0),
    ] {
        assert_eq!(Locale::default().notation(&[cell], None).read(cell), Ok(value), "{cell}");
    }
    for cell in
        ["1,2,3", "1.2.10", "$", "$$", "CAD1", "10-19", "5 kg", "12:30", "2023-02-30", "1.5.24"]
    {
        assert!(!is_quantity(cell), "{cell}");
    }
    assert!(!["#1", "#FF0000", "#yes!", "#?"].into_iter().any(is_missing));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn what_the_csv_crate_writes_is_read_back(
        texts in prop::collection::vec("[a,;\"\n\\\\é ]{0,8}", 1..6),
        separator in prop::sample::select(&b",;\t"[..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["text", "label"]).unwrap();
        texts.iter().for_each(|text| writer.write_record([text, "x"]).unwrap());
        let expected: Vec<_> = texts.iter().map(|text| format!("{}|x", text.trim())).collect();
        prop_assert_eq!(&read(writer.into_inner().unwrap(), &[]).unwrap()[1..], expected);
    }
}
