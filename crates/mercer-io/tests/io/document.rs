use std::fs;

use mercer_io::json::{self, Field};
use mercer_io::{Folder, Result, document};

use crate::{assert_error, input, saved_forms};

#[test]
fn a_file_is_one_document() {
    for text in ["a\n\nb", "\u{feff}\r\n a\r\n\r\nb\r\n"] {
        assert_eq!(document::read(input(text)).unwrap(), "a\n\nb");
    }
    assert_eq!(document::read(input("")).unwrap(), "");
    assert_error(document::read(input(b"a\ncaf\xe9")), Some(2), "⟦encoding⟧");
    assert!(input(b"\x89PNG\0").is_binary() && input("%PDF-1.4").is_binary());
    assert!(saved_forms("a\n").iter().all(|bytes| !input(bytes).is_binary()));
}

fn labelled(bytes: impl AsRef<[u8]>) -> Result<Vec<String>> {
    let (mut reader, mut record) = (document::Reader::labelled(input(bytes)), Default::default());
    let mut all = Vec::new();
    while reader.read(&mut record)? {
        all.push(format!("{}|{}", record.labels().join(","), record.text()));
    }
    Ok(all)
}

#[test]
fn labels_stand_anywhere_in_a_line() {
    for bytes in saved_forms("__label__a\t__label__b c d\ne__label__f __label__g\n#h\n__label__i\n")
    {
        assert_eq!(labelled(bytes).unwrap(), ["a,b|c d", "g|e__label__f", "|#h", "i|"]);
    }
    assert_error(labelled("__label__a b\n__label__ c\n"), Some(2), "__label__NAME");
}

#[test]
fn json_values_become_text() {
    for bytes in saved_forms("{\"a\": \"\\u00e9\", \"b\": [1, true], \"c\": null, \"d\": {}}\n") {
        let (mut reader, mut record) =
            (json::Reader::new(input(bytes)).unwrap(), Default::default());
        assert_eq!(reader.keys(), ["a", "b", "c", "d"]);
        assert!(reader.read(&mut record).unwrap());
        assert_eq!(record.get("A"), Some(Field::One("é".into())));
        assert_eq!(record.get("b"), Some(Field::List(vec!["1".into(), "true".into()])));
        assert_eq!(record.get("c"), Some(Field::One("".into())));
        assert_eq!((record.get("d"), record.get("e")), (Some(Field::Nested), None));
        assert!(!reader.read(&mut record).unwrap());
    }
    assert_error(json::Reader::new(input("{}\n\n{\"a\": ")), Some(3), "one whole object");
}

/// The line and the value of `a` of each object.
fn objects(bytes: impl AsRef<[u8]>) -> Result<Vec<(u64, String)>> {
    let (mut reader, mut record) = (json::Reader::new(input(bytes))?, Default::default());
    reader.seek_keys(["late"])?;
    let mut all = Vec::new();
    while reader.read(&mut record)? {
        let Some(Field::One(text)) = record.get("a") else { panic!("{record:?}") };
        all.push((record.line(), text.into_owned()));
    }
    Ok(all)
}

#[test]
fn an_array_holds_the_records_that_serde_wrote() {
    let texts = Vec::from_iter((0..150).map(|at| format!("}}],\"é\n{{[{at}\\")));
    let object = |text| serde_json::json!({"a": text, "b": [{"c": []}]});
    let array = Vec::from_iter(texts.iter().map(object));
    for text in [serde_json::to_string(&array), serde_json::to_string_pretty(&array)] {
        for bytes in saved_forms(&text.unwrap()) {
            assert!(objects(bytes).unwrap().iter().map(|(_, text)| text).eq(&texts));
        }
    }
    let joined = objects("[{\"a\": 1}, {\n\"a\": 2},\n{\"a\": 3}][]\n[{\"a\": 4}]").unwrap();
    assert_eq!(joined, [(1, "1"), (1, "2"), (3, "3"), (4, "4")].map(|(line, a)| (line, a.into())));
}

#[test]
fn a_damaged_array_is_named() {
    for (rest, line, words) in [
        ("{\"a\": 2}\n", 2, "not closed"),
        ("{\"a\":\n", 2, "not closed"),
        ("{\"a\": \"cut\n}]", 2, "parsing a string"),
        ("{\n\"a\": NaN}]", 3, "write null"),
        ("7]", 2, "`7]` is no object"),
        ("{\"a\": 2}]\n{}", 3, "follows the array"),
    ] {
        assert_error(objects(format!("[{{\"a\": 1}},\n{rest}")), Some(line), words);
    }
}

#[test]
#[cfg(unix)]
fn a_folder_is_listed_in_order_without_hidden_files_or_loops() {
    let outer = tempfile::tempdir().unwrap();
    let root = outer.path().join("root");
    for name in ["b/z", "b/c/y", "a/x", "a/.x", ".git/x", "a/Thumbs.db", "../beside"] {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), "").unwrap();
    }
    for (target, link) in [("../..", "a/up"), ("absent", "a/broken"), ("../a/x", "b/link")] {
        std::os::unix::fs::symlink(target, root.join(link)).unwrap();
    }
    let folder = Folder::list(&root).unwrap();
    let files: Vec<_> = folder.files().iter().map(|(path, _)| path.clone()).collect();
    assert_eq!(files, ["a/x", "b/c/y", "b/link", "b/z"].map(|name| root.join(name)));
    assert_eq!(folder.subfolders(), ["a", "b"].map(|name| root.join(name)));
    assert_eq!(folder.skipped(), ["a/broken", "a/up"].map(|name| root.join(name)));
}
