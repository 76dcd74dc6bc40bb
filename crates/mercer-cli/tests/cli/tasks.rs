//! Regression, one class, ν, the hard margin, λ and no bias, through every command.

use serde_json::json;

use crate::sandbox::{Sandbox, TWO_FILES, assert_close, bases, fasta};

const WORKED_CASE: &str = "+1 1:-2.1 2:1.7\n+1 1:0.9 2:1\n+1 1:-0.2 2:1.3\n+1 1:0.5 2:2.1\n\
                           -1 1:0.2 2:-1.4\n-1 1:-1 2:-3.1\n-1 1:-0.2 2:-1\n-1 1:2 2:-1\n";
const SVR: &str = "gc.fa --label-from header --task svr --kernel spectrum:k=1,normalize=false";

/// `gc.fa` holds forty sequences, each with its count of G and C.
fn sandbox() -> (Sandbox, Vec<f64>) {
    let sandbox = Sandbox::new();
    let all = Vec::from_iter((0..40).map(|i| bases(&format!("gc{i}"), 30)));
    let counts = Vec::from_iter(all.iter().map(|one| one.matches(['G', 'C']).count() as f64));
    let records = (0..40).map(|i| format!(">s{i} {}\n{}\n", counts[i], all[i]));
    sandbox.write("gc.fa", records.collect::<String>());
    (sandbox, counts)
}

#[test]
fn the_worked_case_has_three_support_vectors() {
    let sandbox = Sandbox::new();
    sandbox.write("points", WORKED_CASE);
    for solver in ["auto", "smo", "block", "matrix-free", "coordinate"] {
        let options = format!("points --kernel linear --hard-margin --solver {solver}");
        let model = sandbox.train(&format!("{options} --tolerance 1e-8"));
        let figures = ["margin", "bias", "objective"].map(|key| model[key].as_f64().unwrap());
        assert_close(&figures, &[1.0, 0.0, -0.5], 1e-6);
        let support = sandbox.ok("inspect m --support-vectors");
        assert_eq!(support.column("id"), ["2", "7", "8"], "{solver}");
        assert_close(&support.numbers("alpha"), &[0.5, 0.25, 0.25], 1e-6);
        assert_close(&sandbox.pipe("predict m -", b"1:5 2:3\n").numbers("score"), &[3.0], 1e-6);
    }
}

#[test]
fn a_hard_margin_says_when_no_plane_separates() {
    let sandbox = Sandbox::new();
    for command in ["train -o x", "cv"] {
        let line = format!("{command} data/heart_scale --kernel linear --hard-margin");
        sandbox.fails(1, &line, &["no plane separates", "-C"]);
    }
    sandbox.write("three", "a 1:-9\nb 1:0\nc 1:1\nb 1:2\n");
    sandbox.fails(
        1,
        "train three --kernel linear --hard-margin -o x",
        &["`c` against `b`: no plane"],
    );
    let model = sandbox.train("data/heart_scale --kernel rbf:gamma=1 --hard-margin");
    assert_eq!(model["at_bound"], 0);
    assert_eq!(sandbox.ok("eval m data/heart_scale --json").json()["accuracy"], 1.0);
}

#[test]
fn lambda_is_a_c_and_no_bias_is_a_bias_of_zero() {
    let sandbox = Sandbox::new();
    let by_c = sandbox.objective(&format!("{TWO_FILES} -C {}", 1.0 / (2.0 * 0.1 * 24.0)));
    assert_close(&[sandbox.objective(&format!("{TWO_FILES} --lambda 0.1"))], &[by_c], 1e-9);
    let model = sandbox.train(&format!("{TWO_FILES} --no-bias"));
    assert_eq!((&model["bias"], &model["no_bias"]), (&json!(0.0), &json!(true)));
}

#[test]
fn a_regression_goes_through_every_command() {
    let (sandbox, counts) = sandbox();
    let model = sandbox.train(&format!("{SVR} --epsilon 0.01"));
    assert_eq!((&model["task"], &model["epsilon"]), (&json!("svr"), &json!(0.01)));
    let predicted = sandbox.ok("predict m gc.fa");
    assert_eq!(predicted.header(), ["id", "value"]);
    let values = predicted.numbers("value");
    assert_close(&values, &counts, 0.012);
    let squares: f64 = values.iter().zip(&counts).map(|(a, b)| (a - b).powi(2)).sum();
    let figures = sandbox.ok("eval m gc.fa --label-from header --json").json();
    assert_close(&[figures["rmse"].as_f64().unwrap()], &[(squares / 40.0).sqrt()], 1e-6);

    sandbox.ok("report m gc.fa --label-from header -o model.html");
    assert!(sandbox.text("model.html").contains("Predicted against true"));
    let tuned =
        sandbox.ok(&format!("tune {SVR} --grid C=0.0001,1 --json --report tune.html")).json();
    assert_eq!((&tuned["metric"], &tuned["best"]["c"]), (&json!("rmse"), &json!(1.0)));
    for solver in ["smo", "block"] {
        sandbox.ok(&format!("cache-bench {SVR} --solver {solver} --repeats 1"));
    }
    sandbox.fails(2, "predict m gc.fa --threshold 1", &["--threshold", "regression"]);
}

#[test]
fn held_out_values_are_those_of_training_without_the_fold() {
    let (sandbox, _) = sandbox();
    let lines = Vec::from_iter(sandbox.text("gc.fa").lines().map(|line| format!("{line}\n")));
    sandbox.write("rest.fa", lines[20..].concat());
    sandbox.write("held.fa", lines[..20].concat());
    let folds = (0..40).map(|i| format!("s{i}\t{}\n", if i < 10 { "a" } else { "train" }));
    sandbox.write("folds", folds.collect::<String>());
    let options = "--label-from header --kernel spectrum:k=3 --tolerance 1e-8 --task";
    for (task, column) in [
        ("svr --lambda 0.01", "value"),
        ("svr --no-bias", "value"),
        ("nu-svr --nu 0.37 -C 20", "value"),
        ("one-class --nu 0.37", "score"),
    ] {
        sandbox.ok(&format!("cv gc.fa {options} {task} --folds folds --predictions p"));
        let mut held = sandbox.ok(&format!("train rest.fa {options} {task} -o m"));
        held.out = sandbox.text("p");
        assert_close(&held.numbers(column), &sandbox.ok("predict m held.fa").numbers(column), 1e-5);
    }
}

#[test]
fn documents_and_nodes_take_every_task() {
    let sandbox = Sandbox::new();
    let moods = [("awful dull", 1.0), ("plain fair", 3.0), ("superb lovely", 5.0)];
    let row =
        |i: usize| format!("{} {},{}\n", moods[i % 3].0, ["film", "play"][i % 2], moods[i % 3].1);
    let rows = (0..30).map(row);
    sandbox.write("reviews.csv", format!("text,stars\n{}", rows.collect::<String>()));
    let stars = Vec::from_iter((0..30).map(|i| moods[i % 3].1));
    sandbox.write("path", (1..30).map(|i| format!("n{} n{i}\n", i - 1)).collect::<String>());
    let places = (0..30).map(|i| format!("n{i},{}\n", f64::from(i) / 10.0));
    sandbox.write("nodes.csv", format!("node,label\n{}", places.collect::<String>()));
    for task in ["svr", "nu-svr"] {
        sandbox.train(&format!("reviews.csv --task {task} -C 10"));
        assert_close(&sandbox.ok("predict m reviews.csv").numbers("value"), &stars, 0.11);
        let figures = sandbox.ok(&format!("cv nodes.csv --graph path --task {task} --json")).json();
        assert!(figures["pearson"].as_f64().unwrap() > 0.8, "{figures}");
    }
    sandbox.train("reviews.csv --label-column stars --task one-class --positive-label 5 --no-idf");
    assert_eq!(sandbox.ok("eval m reviews.csv --json").json()["auroc"], 1.0);
    sandbox.train("reviews.csv --label-column stars --task nu-svc");
    assert_eq!(sandbox.ok("eval m reviews.csv --json").json()["accuracy"], 1.0);
}

#[test]
fn one_class_goes_through_every_command() {
    let sandbox = Sandbox::new();
    let alone = sandbox.train("pos.fa --task one-class --nu 0.3 --kernel spectrum:k=4");
    assert_eq!(alone["classes"], json!(["outlier", "inlier"]));
    assert_eq!(sandbox.ok("predict m neg.fa").column("label"), ["outlier"; 12]);
    let sides = "--positive pos.fa --negative neg.fa";
    assert_eq!(sandbox.ok(&format!("eval m {sides} --json")).json()["auroc"], 1.0);
    for (input, has_curves) in [(sides, true), ("pos.fa", false)] {
        sandbox.ok(&format!("report m {input} -o page.html"));
        assert_eq!(sandbox.text("page.html").contains("ROC curve"), has_curves);
    }

    // Known outliers judge the model, but never shape it.
    let options = format!("{TWO_FILES} --task one-class");
    assert_eq!(sandbox.train(&format!("{options} --nu 0.3"))["objective"], alone["objective"]);
    assert_eq!(sandbox.ok(&format!("cv {options} --json")).json()["auroc"], 1.0);
    sandbox.ok(&format!("tune {options} -o m --report tune.html"));
    sandbox.ok(&format!("cache-bench {options}"));
    sandbox.fails(2, "tune pos.fa --task one-class", &["outliers", "--negative"]);
}

#[test]
fn known_outliers_move_a_boundary_that_hugs_the_training_records() {
    let sandbox = Sandbox::new();
    let options = "data/protein/train.fa.gz --label-from header --kernel spectrum:k=4 \
                   --task one-class --nu 0.1 --positive-label Pkinase";
    let eval = || sandbox.ok("eval m data/protein/test.fa.gz --label-from header --json").json();
    sandbox.train(&format!("{options} --cut 0"));
    assert_eq!(eval()["per_class"]["Pkinase"]["recall"], 0.0);
    for finish in ["--target-precision 0.95", "--probability"] {
        sandbox.train(&format!("{options} {finish}"));
        assert!(eval()["f1"].as_f64().unwrap() > 0.85, "{finish}: {}", eval());
        sandbox.fails(2, &format!("train pos.fa --task one-class {finish} -o x"), &["outliers"]);
    }
}

#[test]
fn an_infeasible_nu_is_named_with_the_largest_that_works() {
    let sandbox = Sandbox::new();
    sandbox.write("six", "0 1:0\n0 1:1\n0 1:2\n0 1:3\n1 1:7\n1 1:8\n");
    let options = "six --task nu-svc --kernel linear";
    sandbox.fails(2, &format!("train {options} --nu 0.7 -o m"), &["infeasible", "is 0.6666"]);
    sandbox.train(&format!("{options} --nu 0.6666"));
    sandbox.train(&format!("{options} --nu 0.9 --class-weight balanced"));

    // A fold of these leaves one record against three.
    sandbox.write("folds", "1,a\n2,b\n3,train\n4,train\n5,a\n6,b\n");
    let line = format!("train {options} --probability --folds folds -o x --nu");
    sandbox.fails(2, &format!("{line} 0.6"), &["infeasible", "is 0.5."]);
    sandbox.ok(&format!("{line} 0.5"));
}

#[test]
fn nu_is_tuned_within_what_every_subproblem_allows() {
    let sandbox = Sandbox::new();
    sandbox.append("three.fa", &fasta("x", "gata", "AGATAAG", 30));
    let options = "three.fa --label-from header --kernel spectrum:k=4 --task nu-svc";
    for scheme in ["ovo", "ovr"] {
        let tuned = sandbox.ok(&format!("tune {options} --multiclass {scheme} --json")).json();
        assert!(tuned["trials"].as_array().unwrap().iter().all(|one| one["error"].is_null()));
        assert_eq!(tuned["best"]["mean"], 1.0);
    }
}

#[test]
fn settings_that_do_not_apply_are_refused() {
    let sandbox = Sandbox::new();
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
        sandbox.fails(2, &format!("train {TWO_FILES} {options} -o m"), &[words]);
    }
    sandbox.fails(
        2,
        "train pos.fa neg.fa --kernel gkm:filter=full --no-bias -o m",
        &["filter=full"],
    );
}

#[test]
fn values_that_cannot_be_learnt_are_named() {
    let (sandbox, _) = sandbox();
    let clean = sandbox.text("gc.fa");
    for (label, words) in [("high", "needs a number"), ("1,500", "could be"), ("inf", "number")] {
        sandbox.write("gc.fa", format!("{clean}>odd {label}\nACGT\n"));
        sandbox.fails(1, &format!("train {SVR} -o m"), &["gc.fa, line 81", words]);
    }
    sandbox.write("rows", "3 1:1\n3 1:2\n");
    sandbox.fails(1, "train rows --task svr -o m", &["every value is 3"]);
    sandbox.write("rows", "0.001 1:1\n0.002 1:2\n0.004 1:3\n");
    sandbox.fails(2, "train rows --task svr --epsilon 0.1 -o m", &["--epsilon 0.0001"]);
    sandbox.fails(1, "train rows -o m", &["--task svr"]);
}

#[test]
fn one_class_refuses_records_that_surround_the_origin() {
    let sandbox = Sandbox::new();
    let line = "train data/heart_scale --task one-class --scale standard -q -o m";
    sandbox.fails(1, &format!("{line} --kernel linear"), &["surround the origin"]);
    assert!(!sandbox.ok(line).log.contains("origin"));
}
