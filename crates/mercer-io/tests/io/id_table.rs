use mercer_io::{IdTable, Result};

use crate::{assert_error, input, read_numbered, saved_forms};

fn read(bytes: impl AsRef<[u8]>) -> Result<IdTable> {
    IdTable::read(input(bytes), ["a", "b"])
}

#[test]
fn any_layout_gives_the_same_labels() {
    for text in [
        "a\tE. coli\nb\t-1\n",
        "ID,Label\nb,-1\nother,x\na, E. coli\nb,-1\n",
        "Run 7, a title; a long one\n;;\nid;label;\na;E. coli;\n;;\nb;-1;\n",
        "\"id\",\"label\"\n\"a\",\"E. coli\"\n\"b\",\"-1\"\n",
        "  a   E. coli\nb -1\n",
        ">a E. coli\n>b -1\n",
        "label\tid\nE. coli\ta\n-1\tb\n",
        ",id,label\n0,a,E. coli\n1,b,-1\n",
        ",id,label\n,a,E. coli\n,b,-1\n",
        "\"id\" \"label\"\n\"1\" \"a\" \"E. coli\"\n\"2\" \"b\" \"-1\"\n",
    ] {
        for bytes in saved_forms(text) {
            let table = read(bytes).unwrap();
            let labels = ["a", "b"].map(|id| table.text(id).unwrap());
            assert_eq!(labels, ["E. coli", "-1"], "{text}");
        }
    }
}

#[test]
fn labels_may_hold_other_separators() {
    for separator in ['\t', ' '] {
        let table = read(format!("a{separator}Bacteria; Bacilli, I\nb{separator}x\n")).unwrap();
        assert_eq!(table.text("a").unwrap(), "Bacteria; Bacilli, I");
    }
    let table = read("a,\"x, \"\"y\"\"\nz\"\n\nb,two\n").unwrap();
    assert_eq!(table.text("a").unwrap(), "x, \"y\"\nz");
    assert_error(table.number("b"), Some(4), "`b`");
}

#[test]
fn numbers_may_have_decimal_commas() {
    for text in ["a;0,5\nb;1,250\n", "a\t0,5\nb\t1,25\n", "a,\"0,5\"\nb,1.25\n", "a 5e-1\nb 1,25\n"]
    {
        let table = read(text).unwrap();
        assert_eq!(["a", "b"].map(|id| table.number(id).unwrap()), [0.5, 1.25], "{text}");
    }
    let table = read("a\t1,250\nb\tNA\n").unwrap();
    assert_error(table.number("a"), Some(1), "could be 1.250 or 1250");
    assert_error(table.number("b"), Some(2), "`NA`");
}

#[test]
fn faults_are_named() {
    assert_error(read("a,x\nb,y\n\na,z\n"), Some(4), "`a` is `z` here, but `x` on line 1");
    assert_error(read("a,x\nb,y,z\n"), Some(2), "3 cells");
    assert_error(read("a,x\nb,\n").unwrap().text("b"), Some(2), "`b` has no value");
    assert_error(read("").unwrap().text("a"), None, "empty");
}

#[test]
fn a_missing_id_shows_both_spellings() {
    let id = "sp|P04637|P53_HUMAN";
    let table = IdTable::read(input("id,family\nQ1,x\nQ2,x\nP04637,y\n"), [id]).unwrap();
    assert!(!table.contains(id));
    assert_error(table.text(id), None, "`sp|P04637|P53_HUMAN`: the table has ids like `P04637`");
}

#[test]
fn samples_without_ids_go_by_number_or_by_line() {
    for text in ["2\n1,5\n3\n", "weight,\n\"2\",\n,\n1.5,\n3,\n", "row,weight\n3,3\n1,2\n2,1.5\n"] {
        for bytes in saved_forms(text) {
            let table = read_numbered(input(bytes), 3).unwrap();
            assert_eq!(["1", "2", "3"].map(|id| table.number(id).unwrap()), [2.0, 1.5, 3.0]);
        }
    }
    let read = |text: &str| read_numbered(input(text), 3);
    assert_error(read("label,note\nx,ok\ny,ok\nx,ok\n"), Some(1), "no ids");
    assert_error(read("x\ny\n"), None, "2 lines for 3 samples");
    assert_error(read("a\tx\nb\ty\nc\tx\n"), Some(1), "no ids");
    assert_error(read("row,label\n1,x\n2,y\n").unwrap().text("3"), None, "no row for `3`");
}

#[test]
fn values_are_never_one_line_off() {
    let read = |words: &str| read_numbered(input(words.replace(' ', "\n")), 5);
    for words in ["+1 -1 +1 -1 -1 +1", "0,5 1 2 3 4 5", "x y x y y x"] {
        assert_error(read(words), Some(1), "6 values for 5 samples");
    }
    for words in ["weight 1 2 3 4", "label x y x y"] {
        assert_error(read(words), Some(1), "4 values for 5 samples");
    }
    for (words, first) in [("label z x y x y", "z"), ("z x y x w", "z"), ("3 1 2 1 2", "3")] {
        assert_eq!(read(words).unwrap().text("1").unwrap(), first);
    }
}

#[test]
fn an_empty_line_is_a_missing_value_where_the_count_needs_it() {
    let read = |words: &str| read_numbered(input(words.replace(' ', "\n")), 5);
    for words in ["x y  x y", "label x y  x y", "label x y \"\" x y"] {
        let table = read(words).unwrap();
        assert!(table.is_blank("3") && table.text("4").unwrap() == "x", "{words}");
    }
    assert_eq!(read("x y  x y y").unwrap().text("3").unwrap(), "x");
    assert_error(read("z x  y x w"), Some(1), "could be a header");
}
