//! Labels that are missing, or spelt in several ways.

use serde_json::json;

use super::{K4, reheaded, table};
use crate::sandbox::{Sandbox, assert_close};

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
    let sandbox = Sandbox::new();
    let known = || (0..COUNT).filter(is_known);
    let options = "--scale none --kernel rbf:gamma=0.1";
    sandbox.write("in", lines(known(), |row| format!("{} 1:{}", row % 2, x(row))));
    sandbox.write("w", lines(known(), |row| (1 + row % 3).to_string()));
    let expected = sandbox.objective(&format!("in {options} --sample-weights w"));

    // What other tables say of a record that is left out does not matter.
    sandbox.write(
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
    sandbox.write("y", "class\n".to_owned() + &lines(0..COUNT, |row| label(row, "")));
    sandbox.write("keyed", lines(0..COUNT, |row| format!("{row},{}", label(row, "?"))));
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
        sandbox.write("in", &content);
        let options = format!("in {route} {options} --sample-weights w");
        let run = sandbox.ok(&format!("train {options} -q -o m"));
        assert_eq!(
            run.says(&["5 of the 24 records have no label"]).log.matches("warning").count(),
            1
        );
        assert_close(&[sandbox.objective(&options)], &[expected], 1e-6);
    }
}

#[test]
fn ids_and_folds_stay_with_their_records() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in",
        "x,label\n".to_owned() + &lines(0..COUNT, |row| format!("{},{}", x(row), label(row, ""))),
    );
    let fold = |row: usize| 1 + row / 2 % 3;
    sandbox.write("folds", lines(0..COUNT, |row| fold(row).to_string()));
    let held = sandbox.ok("cv in --folds folds --predictions held.tsv");
    let held = crate::sandbox::Run { out: sandbox.text("held.tsv"), ..held };
    let known = || (0..COUNT).filter(is_known);
    assert!(held.numbers("id").into_iter().eq(known().map(|row| (row + 1) as f64)));
    assert!(held.numbers("fold").into_iter().eq(known().map(|row| fold(row) as f64)));
}

#[test]
fn a_record_with_no_label_needs_no_group() {
    let sandbox = Sandbox::new();
    let site = |row: usize| if is_known(&row) { ["n", "s", "e"][row % 3] } else { "" };
    let row = |row| format!("{},{},{}", x(row), site(row), label(row, ""));
    sandbox.write("in", "x,site,label\n".to_owned() + &lines(0..COUNT, row));
    assert_eq!(sandbox.train("in --groups site --exclude n")["records"], 13);
}

#[test]
fn a_kernel_matrix_loses_the_row_and_the_column() {
    let sandbox = Sandbox::new();
    sandbox.write("in", lines(0..COUNT, |row| format!("{} {}", x(row), row % 3)));
    sandbox.write("y", lines(0..COUNT, |row| label(row, "NA")));
    let kernel = "--scale none --kernel rbf:gamma=0.1";
    sandbox.ok(&format!("gram in {kernel} -o k.npy"));
    let expected = sandbox.objective(&format!("in --labels y {kernel}"));
    let scores = sandbox.ok("predict m in").numbers("score");
    assert_close(&[sandbox.objective("k.npy --labels y")], &[expected], 1e-5);
    assert_close(&sandbox.ok("predict m k.npy").numbers("score"), &scores, 1e-4);
}

#[test]
fn a_sequence_with_no_label_is_left_out_on_every_route() {
    let sandbox = Sandbox::new();
    let with = |mark: &str| {
        reheaded(&sandbox, |id, class| {
            if id == "g2" { format!("{id}{mark}") } else { format!("{id} g__{class};") }
        })
    };
    sandbox.write("bare.fa", with(""));
    sandbox.write("rank.fa", with(" g__;"));
    sandbox.write("blank.tsv", table(&sandbox).replace("g2\tgata", "g2\t"));
    sandbox.write("short.tsv", table(&sandbox).replace("g2\tgata\n", ""));
    for (route, place) in [
        ("bare.fa --label-from header", "bare.fa, line 3"),
        ("rank.fa --label-pattern g__([^;]+)", "rank.fa, line 3"),
        ("rank.fa --label-pattern (g__[^;]*)", "rank.fa, line 3"),
        ("three.fa --labels blank.tsv", "`g2` in blank.tsv"),
        ("three.fa --labels short.tsv", "`g2` in short.tsv"),
    ] {
        sandbox.ok(&format!("train {route} {K4} -o m")).says(&[
            "1 of the 24",
            place,
            "23 records in 3 classes",
        ]);
    }
    sandbox.fails(
        1,
        "train rank.fa --label-pattern s__(.+) -o n",
        &["finds no label in any header"],
    );
}

#[test]
fn na_is_a_class_on_request_and_then_for_the_model() {
    let sandbox = Sandbox::new();
    sandbox.write("labels.tsv", table(&sandbox).replace("ebox", "NA"));
    let options = format!("three.fa --labels labels.tsv {K4}");
    sandbox.ok(&format!("train {options} -o m")).says(&["8 of the 24", "--keep-label NA"]);
    assert_eq!(
        sandbox.train(&format!("{options} --keep-label NA"))["classes"],
        json!(["NA", "ap1", "gata"])
    );
    assert_eq!(sandbox.ok("eval m three.fa --labels labels.tsv --json").json()["records"], 24);
    sandbox.write("labels.tsv", table(&sandbox).replace("ebox", "Na").replace("ap1", "None"));
    assert_eq!(sandbox.train(&options)["classes"], json!(["Na", "None", "gata"]));
}

#[test]
fn spellings_of_a_class_are_one_and_codes_are_not() {
    let sandbox = Sandbox::new();
    for (labels, classes) in [
        (["1", "1.0", "+1", "0", "0.0", "0"], json!(["0", "1"])),
        (["True", "True", "true", "false", "FALSE", "false"], json!(["false", "True"])),
        (["thé", "the\u{301}", "thé", "x", "x", "x"], json!(["thé", "x"])),
        (["A", "a", "A", "a", "A", "a"], json!(["A", "a"])),
        (["1.1", "1.10", "1.1", "7", "007", "7"], json!(["1.1", "1.10", "007", "7"])),
    ] {
        sandbox.write(
            "in",
            "x,label\n".to_owned()
                + &lines(0..COUNT, |row| format!("{},{}", x(row), labels[row % 6])),
        );
        assert_eq!(sandbox.train("in --task svc")["classes"], classes);
        let run = sandbox.ok("eval m in --json -q");
        assert_eq!((&run.json()["records"], run.log.as_str()), (&json!(COUNT), ""));
    }
}

#[test]
fn eval_leaves_out_the_records_that_have_no_label() {
    let sandbox = Sandbox::new();
    for (options, classes) in
        [("", ["a", "b"]), ("--task svr", ["1", "5"]), ("--label-separator +", ["a+b", "b"])]
    {
        let class = |row: usize| if is_known(&row) { classes[row % 2] } else { "NA" };
        let line = |row| format!("{},{}", x(row), class(row));
        sandbox.write("known", "x,label\n".to_owned() + &lines((0..COUNT).filter(is_known), line));
        sandbox.write("all", "x,label\n".to_owned() + &lines(0..COUNT, line));
        sandbox.write("y", lines(0..COUNT, |row| class(row).to_owned()));
        sandbox.train(&format!("known {options}"));
        let expected = sandbox.ok("eval m known --json").json();
        for input in ["all", "all --labels y"] {
            let run = sandbox.ok(&format!("eval m {input} --json"));
            assert_eq!(run.says(&["5 of the 24 records have no label"]).json(), expected);
        }
    }
}
