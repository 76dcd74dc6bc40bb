//! Labels that are missing, or spelt in several ways.

use serde_json::json;

use super::{K4, reheaded, table};
use crate::desk::{Desk, assert_close};

const COUNT: usize = 24;

fn is_known(row: &usize) -> bool {
    row % 5 != 3
}

fn lines(rows: impl Iterator<Item = usize>, line: impl Fn(usize) -> String) -> String {
    rows.map(|row| line(row) + "\n").collect()
}

/// The class of a row, or `mark` if it is not known.
fn label(row: usize, mark: &str) -> String {
    if is_known(&row) { (row % 2).to_string() } else { mark.into() }
}

fn x(row: usize) -> usize {
    row * 7 % 11 + row % 2 * 4
}

#[test]
fn a_record_with_no_label_is_left_out_in_every_format() {
    let desk = Desk::new();
    let known = || (0..COUNT).filter(is_known);
    let options = "--scale none --kernel rbf:gamma=0.1";
    desk.write("in", lines(known(), |row| format!("{} 1:{}", row % 2, x(row))));
    desk.write("w", lines(known(), |row| (1 + row % 3).to_string()));
    let expected = desk.objective(&format!("in {options} --sample-weights w"));

    // What other tables say of a record that is left out does not matter.
    desk.write(
        "w",
        lines(0..COUNT, |row| if is_known(&row) { (1 + row % 3).to_string() } else { "NA".into() }),
    );
    let csv = |mark| {
        "x,label\n".to_owned() + &lines(0..COUNT, |row| format!("{},{}", x(row), label(row, mark)))
    };
    let json = |row| {
        if is_known(&row) {
            json!({"x": x(row), "label": row % 2})
        } else if row < 10 {
            json!({"x": 1, "label": null})
        } else {
            json!({"x": 1})
        }
    };
    desk.write("y", "class\n".to_owned() + &lines(0..COUNT, |row| label(row, "")));
    desk.write("keyed", lines(0..COUNT, |row| format!("{row},{}", label(row, "?"))));
    let bare = lines(0..COUNT, |row| x(row).to_string());
    for (content, route) in [
        (csv(""), ""),
        (csv("NA"), ""),
        (csv("None"), ""),
        (csv("#REF!"), ""),
        (lines(0..COUNT, |row| json(row).to_string()), ""),
        (lines(0..COUNT, |row| format!("{} 1:{}", label(row, ""), x(row))), ""),
        (bare.clone(), "--labels y"),
        (bare, "--labels keyed"),
    ] {
        desk.write("in", &content);
        let options = format!("in {route} {options} --sample-weights w");
        let run = desk.ok(&format!("train {options} -q -o m"));
        assert_eq!(
            run.says(&["5 of the 24 records have no label"]).log.matches("warning").count(),
            1
        );
        assert_close(&[desk.objective(&options)], &[expected], 1e-6);
    }
}

#[test]
fn ids_and_folds_stay_with_their_records() {
    let desk = Desk::new();
    desk.write(
        "in",
        "x,label\n".to_owned() + &lines(0..COUNT, |row| format!("{},{}", x(row), label(row, ""))),
    );
    let fold = |row: usize| 1 + row / 2 % 3;
    desk.write("folds", lines(0..COUNT, |row| fold(row).to_string()));
    let held = desk.ok("cv in --folds folds --predictions held.tsv");
    let held = crate::desk::Run { out: desk.text("held.tsv"), ..held };
    let known = || (0..COUNT).filter(is_known);
    assert!(held.numbers("id").into_iter().eq(known().map(|row| (row + 1) as f64)));
    assert!(held.numbers("fold").into_iter().eq(known().map(|row| fold(row) as f64)));
}

#[test]
fn a_record_with_no_label_needs_no_group() {
    let desk = Desk::new();
    let site = |row: usize| if is_known(&row) { ["n", "s", "e"][row % 3] } else { "" };
    let row = |row| format!("{},{},{}", x(row), site(row), label(row, ""));
    desk.write("in", "x,site,label\n".to_owned() + &lines(0..COUNT, row));
    assert_eq!(desk.train("in --groups site --exclude n")["records"], 13);
}

#[test]
fn a_kernel_matrix_loses_the_row_and_the_column() {
    let desk = Desk::new();
    desk.write("in", lines(0..COUNT, |row| format!("{} {}", x(row), row % 3)));
    desk.write("y", lines(0..COUNT, |row| label(row, "NA")));
    let kernel = "--scale none --kernel rbf:gamma=0.1";
    desk.ok(&format!("gram in {kernel} -o k.npy"));
    let expected = desk.objective(&format!("in --labels y {kernel}"));
    let scores = desk.ok("predict m in").numbers("score");
    assert_close(&[desk.objective("k.npy --labels y")], &[expected], 1e-5);
    assert_close(&desk.ok("predict m k.npy").numbers("score"), &scores, 1e-4);
}

#[test]
fn a_sequence_with_no_label_is_left_out_on_every_route() {
    let desk = Desk::new();
    let with = |mark: &str| {
        reheaded(&desk, |id, class| {
            if id == "g2" { format!("{id}{mark}") } else { format!("{id} g__{class};") }
        })
    };
    desk.write("bare.fa", with(""));
    desk.write("rank.fa", with(" g__;"));
    desk.write("blank.tsv", table(&desk).replace("g2\tgata", "g2\t"));
    desk.write("short.tsv", table(&desk).replace("g2\tgata\n", ""));
    for (route, place) in [
        ("bare.fa --label-from header", "bare.fa, line 3"),
        ("rank.fa --label-pattern g__([^;]+)", "rank.fa, line 3"),
        ("rank.fa --label-pattern (g__[^;]*)", "rank.fa, line 3"),
        ("three.fa --labels blank.tsv", "`g2` in blank.tsv"),
        ("three.fa --labels short.tsv", "`g2` in short.tsv"),
    ] {
        desk.ok(&format!("train {route} {K4} -o m")).says(&[
            "1 of the 24",
            place,
            "23 records in 3 classes",
        ]);
    }
    desk.fails(1, "train rank.fa --label-pattern s__(.+) -o n", &["finds no label in any header"]);
}

#[test]
fn na_is_a_class_on_request_and_then_for_the_model() {
    let desk = Desk::new();
    desk.write("labels.tsv", table(&desk).replace("ebox", "NA"));
    let options = format!("three.fa --labels labels.tsv {K4}");
    desk.ok(&format!("train {options} -o m")).says(&["8 of the 24", "--keep-label NA"]);
    assert_eq!(
        desk.train(&format!("{options} --keep-label NA"))["classes"],
        json!(["NA", "ap1", "gata"])
    );
    assert_eq!(desk.ok("eval m three.fa --labels labels.tsv --json").json()["records"], 24);
    desk.write("labels.tsv", table(&desk).replace("ebox", "Na").replace("ap1", "None"));
    assert_eq!(desk.train(&options)["classes"], json!(["Na", "None", "gata"]));
}

#[test]
fn spellings_of_a_class_are_one_and_codes_are_not() {
    let desk = Desk::new();
    for (labels, classes) in [
        (["1", "1.0", "+1", "0", "0.0", "0"], json!(["0", "1"])),
        (["True", "True", "true", "false", "FALSE", "false"], json!(["false", "True"])),
        (["thé", "the\u{301}", "thé", "x", "x", "x"], json!(["thé", "x"])),
        (["A", "a", "A", "a", "A", "a"], json!(["A", "a"])),
        (["1.1", "1.10", "1.1", "7", "007", "7"], json!(["1.1", "1.10", "007", "7"])),
    ] {
        desk.write(
            "in",
            "x,label\n".to_owned()
                + &lines(0..COUNT, |row| format!("{},{}", x(row), labels[row % 6])),
        );
        assert_eq!(desk.train("in --task svc")["classes"], classes);
        let run = desk.ok("eval m in --json -q");
        assert_eq!((&run.json()["records"], run.log.as_str()), (&json!(COUNT), ""));
    }
}

#[test]
fn eval_leaves_out_the_records_that_have_no_label() {
    let desk = Desk::new();
    for (options, classes) in
        [("", ["a", "b"]), ("--task svr", ["1", "5"]), ("--label-separator +", ["a+b", "b"])]
    {
        let class = |row: usize| if is_known(&row) { classes[row % 2] } else { "NA" };
        let line = |row| format!("{},{}", x(row), class(row));
        desk.write("known", "x,label\n".to_owned() + &lines((0..COUNT).filter(is_known), line));
        desk.write("all", "x,label\n".to_owned() + &lines(0..COUNT, line));
        desk.write("y", lines(0..COUNT, |row| class(row).to_owned()));
        desk.train(&format!("known {options}"));
        let expected = desk.ok("eval m known --json").json();
        for input in ["all", "all --labels y"] {
            let run = desk.ok(&format!("eval m {input} --json"));
            assert_eq!(run.says(&["5 of the 24 records have no label"]).json(), expected);
        }
    }
}
