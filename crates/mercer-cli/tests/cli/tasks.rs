//! Regression, one class, ν, the hard margin, λ and no bias, through every command.

use serde_json::json;

use crate::desk::{Desk, TWO_FILES, assert_close, bases, fasta};

const WORKED_CASE: &str = "+1 1:-2.1 2:1.7\n+1 1:0.9 2:1\n+1 1:-0.2 2:1.3\n+1 1:0.5 2:2.1\n\
                           -1 1:0.2 2:-1.4\n-1 1:-1 2:-3.1\n-1 1:-0.2 2:-1\n-1 1:2 2:-1\n";
const SVR: &str = "gc.fa --label-from header --task svr --kernel spectrum:k=1,normalize=false";

/// `gc.fa` holds forty sequences, each with its count of G and C.
fn desk() -> (Desk, Vec<f64>) {
    let desk = Desk::new();
    let all = Vec::from_iter((0..40).map(|i| bases(&format!("gc{i}"), 30)));
    let counts = Vec::from_iter(all.iter().map(|one| one.matches(['G', 'C']).count() as f64));
    let records = (0..40).map(|i| format!(">s{i} {}\n{}\n", counts[i], all[i]));
    desk.write("gc.fa", records.collect::<String>());
    (desk, counts)
}

#[test]
fn the_worked_case_has_three_support_vectors() {
    let desk = Desk::new();
    desk.write("points", WORKED_CASE);
    for solver in ["auto", "smo", "block", "matrix-free", "coordinate"] {
        let options = format!("points --kernel linear --hard-margin --solver {solver}");
        let model = desk.train(&format!("{options} --tolerance 1e-8"));
        let figures = ["margin", "bias", "objective"].map(|key| model[key].as_f64().unwrap());
        assert_close(&figures, &[1.0, 0.0, -0.5], 1e-6);
        let support = desk.ok("inspect m --support-vectors");
        assert_eq!(support.column("id"), ["2", "7", "8"], "{solver}");
        assert_close(&support.numbers("alpha"), &[0.5, 0.25, 0.25], 1e-6);
        assert_close(&desk.pipe("predict m -", b"1:5 2:3\n").numbers("score"), &[3.0], 1e-6);
    }
}

#[test]
fn a_hard_margin_says_when_no_plane_separates() {
    let desk = Desk::new();
    for command in ["train -o x", "cv"] {
        let line = format!("{command} data/heart_scale --kernel linear --hard-margin");
        desk.fails(1, &line, &["no plane separates", "-C"]);
    }
    desk.write("three", "a 1:-9\nb 1:0\nc 1:1\nb 1:2\n");
    desk.fails(1, "train three --kernel linear --hard-margin -o x", &["`c` against `b`: no plane"]);
    let model = desk.train("data/heart_scale --kernel rbf:gamma=1 --hard-margin");
    assert_eq!(model["at_bound"], 0);
    assert_eq!(desk.ok("eval m data/heart_scale --json").json()["accuracy"], 1.0);
}

#[test]
fn lambda_is_a_c_and_no_bias_is_a_bias_of_zero() {
    let desk = Desk::new();
    let by_c = desk.objective(&format!("{TWO_FILES} -C {}", 1.0 / (2.0 * 0.1 * 24.0)));
    assert_close(&[desk.objective(&format!("{TWO_FILES} --lambda 0.1"))], &[by_c], 1e-9);
    let model = desk.train(&format!("{TWO_FILES} --no-bias"));
    assert_eq!((&model["bias"], &model["no_bias"]), (&json!(0.0), &json!(true)));
}

#[test]
fn a_regression_goes_through_every_command() {
    let (desk, counts) = desk();
    let model = desk.train(&format!("{SVR} --epsilon 0.01"));
    assert_eq!((&model["task"], &model["epsilon"]), (&json!("svr"), &json!(0.01)));
    let predicted = desk.ok("predict m gc.fa");
    assert_eq!(predicted.header(), ["id", "value"]);
    let values = predicted.numbers("value");
    assert_close(&values, &counts, 0.012);
    let squares: f64 = values.iter().zip(&counts).map(|(a, b)| (a - b).powi(2)).sum();
    let figures = desk.ok("eval m gc.fa --label-from header --json").json();
    assert_close(&[figures["rmse"].as_f64().unwrap()], &[(squares / 40.0).sqrt()], 1e-6);

    desk.ok("report m gc.fa --label-from header -o model.html");
    assert!(desk.text("model.html").contains("Predicted against true"));
    let tuned = desk.ok(&format!("tune {SVR} --grid C=0.0001,1 --json --report tune.html")).json();
    assert_eq!((&tuned["metric"], &tuned["best"]["c"]), (&json!("rmse"), &json!(1.0)));
    for solver in ["smo", "block"] {
        desk.ok(&format!("cache-bench {SVR} --solver {solver} --repeats 1"));
    }
    desk.fails(2, "predict m gc.fa --threshold 1", &["--threshold", "regression"]);
}

#[test]
fn held_out_values_are_those_of_training_without_the_fold() {
    let (desk, _) = desk();
    let lines = Vec::from_iter(desk.text("gc.fa").lines().map(|line| format!("{line}\n")));
    desk.write("rest.fa", lines[20..].concat());
    desk.write("held.fa", lines[..20].concat());
    let folds = (0..40).map(|i| format!("s{i}\t{}\n", if i < 10 { "a" } else { "train" }));
    desk.write("folds", folds.collect::<String>());
    let options = "--label-from header --kernel spectrum:k=3 --tolerance 1e-8 --task";
    for (task, column) in [
        ("svr --lambda 0.01", "value"),
        ("svr --no-bias", "value"),
        ("nu-svr --nu 0.37 -C 20", "value"),
        ("one-class --nu 0.37", "score"),
    ] {
        desk.ok(&format!("cv gc.fa {options} {task} --folds folds --predictions p"));
        let mut held = desk.ok(&format!("train rest.fa {options} {task} -o m"));
        held.out = desk.text("p");
        assert_close(&held.numbers(column), &desk.ok("predict m held.fa").numbers(column), 1e-5);
    }
}

#[test]
fn documents_and_nodes_take_every_task() {
    let desk = Desk::new();
    let moods = [("awful dull", 1.0), ("plain fair", 3.0), ("superb lovely", 5.0)];
    let row =
        |i: usize| format!("{} {},{}\n", moods[i % 3].0, ["film", "play"][i % 2], moods[i % 3].1);
    let rows = (0..30).map(row);
    desk.write("reviews.csv", format!("text,stars\n{}", rows.collect::<String>()));
    let stars = Vec::from_iter((0..30).map(|i| moods[i % 3].1));
    desk.write("path", (1..30).map(|i| format!("n{} n{i}\n", i - 1)).collect::<String>());
    let places = (0..30).map(|i| format!("n{i},{}\n", f64::from(i) / 10.0));
    desk.write("nodes.csv", format!("node,label\n{}", places.collect::<String>()));
    for task in ["svr", "nu-svr"] {
        desk.train(&format!("reviews.csv --task {task} -C 10"));
        assert_close(&desk.ok("predict m reviews.csv").numbers("value"), &stars, 0.11);
        let figures = desk.ok(&format!("cv nodes.csv --graph path --task {task} --json")).json();
        assert!(figures["pearson"].as_f64().unwrap() > 0.8, "{figures}");
    }
    desk.train("reviews.csv --label-column stars --task one-class --positive-label 5 --no-idf");
    assert_eq!(desk.ok("eval m reviews.csv --json").json()["auroc"], 1.0);
    desk.train("reviews.csv --label-column stars --task nu-svc");
    assert_eq!(desk.ok("eval m reviews.csv --json").json()["accuracy"], 1.0);
}

#[test]
fn one_class_goes_through_every_command() {
    let desk = Desk::new();
    let alone = desk.train("pos.fa --task one-class --nu 0.3 --kernel spectrum:k=4");
    assert_eq!(alone["classes"], json!(["outlier", "inlier"]));
    assert_eq!(desk.ok("predict m neg.fa").column("label"), ["outlier"; 12]);
    let sides = "--positive pos.fa --negative neg.fa";
    assert_eq!(desk.ok(&format!("eval m {sides} --json")).json()["auroc"], 1.0);
    for (input, has_curves) in [(sides, true), ("pos.fa", false)] {
        desk.ok(&format!("report m {input} -o page.html"));
        assert_eq!(desk.text("page.html").contains("ROC curve"), has_curves);
    }

    // Known outliers judge the model, but never shape it.
    let options = format!("{TWO_FILES} --task one-class");
    assert_eq!(desk.train(&format!("{options} --nu 0.3"))["objective"], alone["objective"]);
    assert_eq!(desk.ok(&format!("cv {options} --json")).json()["auroc"], 1.0);
    desk.ok(&format!("tune {options} -o m --report tune.html"));
    desk.ok(&format!("cache-bench {options}"));
    desk.fails(2, "tune pos.fa --task one-class", &["outliers", "--negative"]);
}

#[test]
fn known_outliers_move_a_boundary_that_hugs_the_training_records() {
    let desk = Desk::new();
    let options = "data/protein/train.fa.gz --label-from header --kernel spectrum:k=4 \
                   --task one-class --nu 0.1 --positive-label Pkinase";
    let eval = || desk.ok("eval m data/protein/test.fa.gz --label-from header --json").json();
    desk.train(&format!("{options} --cut 0"));
    assert_eq!(eval()["per_class"]["Pkinase"]["recall"], 0.0);
    for finish in ["--target-precision 0.95", "--probability"] {
        desk.train(&format!("{options} {finish}"));
        assert!(eval()["f1"].as_f64().unwrap() > 0.85, "{finish}: {}", eval());
        desk.fails(2, &format!("train pos.fa --task one-class {finish} -o x"), &["outliers"]);
    }
}

#[test]
fn an_infeasible_nu_is_named_with_the_largest_that_works() {
    let desk = Desk::new();
    desk.write("six", "0 1:0\n0 1:1\n0 1:2\n0 1:3\n1 1:7\n1 1:8\n");
    let options = "six --task nu-svc --kernel linear";
    desk.fails(2, &format!("train {options} --nu 0.7 -o m"), &["infeasible", "is 0.6666"]);
    desk.train(&format!("{options} --nu 0.6666"));
    desk.train(&format!("{options} --nu 0.9 --class-weight balanced"));

    // A fold of these leaves one record against three.
    desk.write("folds", "1,a\n2,b\n3,train\n4,train\n5,a\n6,b\n");
    let line = format!("train {options} --probability --folds folds -o x --nu");
    desk.fails(2, &format!("{line} 0.6"), &["infeasible", "is 0.5."]);
    desk.ok(&format!("{line} 0.5"));
}

#[test]
fn nu_is_tuned_within_what_every_subproblem_allows() {
    let desk = Desk::new();
    desk.append("three.fa", &fasta("x", "gata", "AGATAAG", 30));
    let options = "three.fa --label-from header --kernel spectrum:k=4 --task nu-svc";
    for scheme in ["ovo", "ovr"] {
        let tuned = desk.ok(&format!("tune {options} --multiclass {scheme} --json")).json();
        assert!(tuned["trials"].as_array().unwrap().iter().all(|one| one["error"].is_null()));
        assert_eq!(tuned["best"]["mean"], 1.0);
    }
}

#[test]
fn settings_that_do_not_apply_are_refused() {
    let desk = Desk::new();
    for (options, words) in [
        ("--nu 0.2", "--nu does not apply"),
        ("--epsilon 0.2", "--task svr"),
        ("--task nu-svc -C 2", "-C does not apply"),
        ("--task svr --probability", "--probability"),
        ("--task nu-svc --no-bias", "--no-bias"),
        ("--hard-margin -C 2", "--hard-margin"),
        ("--lambda 1 -C 2", "--lambda"),
        ("--task nu-svc --nu 1.5", "at most 1"),
        ("--task svr", "a number for each record"),
    ] {
        desk.fails(2, &format!("train {TWO_FILES} {options} -o m"), &[words]);
    }
    desk.fails(2, "train pos.fa neg.fa --kernel gkm:filter=full --no-bias -o m", &["filter=full"]);
}

#[test]
fn values_that_cannot_be_learnt_are_named() {
    let (desk, _) = desk();
    let clean = desk.text("gc.fa");
    for (label, words) in [("high", "needs a number"), ("1,500", "could be"), ("inf", "number")] {
        desk.write("gc.fa", format!("{clean}>odd {label}\nACGT\n"));
        desk.fails(1, &format!("train {SVR} -o m"), &["gc.fa, line 81", words]);
    }
    desk.write("rows", "3 1:1\n3 1:2\n");
    desk.fails(1, "train rows --task svr -o m", &["every value is 3"]);
    desk.write("rows", "0.001 1:1\n0.002 1:2\n0.004 1:3\n");
    desk.fails(2, "train rows --task svr --epsilon 0.1 -o m", &["--epsilon 0.0001"]);
    desk.fails(1, "train rows -o m", &["--task svr"]);
}

#[test]
fn one_class_refuses_records_that_surround_the_origin() {
    let desk = Desk::new();
    let line = "train data/heart_scale --task one-class --scale standard -q -o m";
    desk.fails(1, &format!("{line} --kernel linear"), &["surround the origin"]);
    assert!(!desk.ok(line).log.contains("origin"));
}
