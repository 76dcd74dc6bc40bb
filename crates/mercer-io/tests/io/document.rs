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
    assert_error(json::Reader::new(input("[{\"a\": 1}]")), Some(1), "jq -c '.[]'");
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
