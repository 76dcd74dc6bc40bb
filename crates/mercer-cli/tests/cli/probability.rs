//! `--probability` and `--target-precision`.

use crate::cv::held_out;
use crate::sandbox::{Sandbox, TWO_FILES, assert_close};

const THREE: &str = "three.fa --label-from header --kernel spectrum:k=4";
const TEXT: &str = "data/text/train.jsonl.gz --sample 120";

#[test]
fn label_score_and_probability_agree() {
    let sandbox = Sandbox::new();
    for (options, classes) in [
        (TWO_FILES.to_owned(), &["negative", "positive"][..]),
        (THREE.to_owned(), &["ap1", "ebox", "gata"]),
        (format!("{THREE} --multiclass ovo"), &["ap1", "ebox", "gata"]),
    ] {
        sandbox.ok(&format!("train {options} --probability -o m"));
        let run = sandbox.ok("predict m three.fa neg.fa --all-probabilities");
        assert_eq!(run.header()[..4], ["id", "label", "score", "probability"]);
        let odds = run.numbers("score").into_iter().map(|score| 1.0 / (1.0 + (-score).exp()));
        assert_close(&run.numbers("probability"), &odds.collect::<Vec<_>>(), 1e-9);
        let columns: Vec<_> = classes.iter().map(|class| run.numbers(class)).collect();
        for (row, label) in run.column("label").into_iter().enumerate() {
            let best =
                (0..classes.len()).max_by(|&a, &b| columns[a][row].total_cmp(&columns[b][row]));
            assert_eq!(label, classes[best.unwrap()]);
            assert_close(&[columns.iter().map(|column| column[row]).sum()], &[1.0], 1e-6);
        }
    }
    sandbox.train(TWO_FILES);
    sandbox.fails(2, "predict m pos.fa --all-probabilities", &["--probability"]);
}

#[test]
fn probabilities_from_few_rows_rise_with_the_score_or_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("six", "0 1:-3\n0 1:-2\n0 1:-1\n1 1:1\n1 1:2\n1 1:3\n");
    sandbox.ok("train six --kernel linear --probability -o m");
    assert!(sandbox.ok("predict m six").numbers("probability").is_sorted_by(|a, b| a < b));
    // Each row's nearest neighbours are of the other class.
    sandbox.write("mixed", "0 1:1\n1 1:2\n0 1:3\n1 1:4\n0 1:5\n1 1:6\n");
    let line = "train mixed --kernel rbf:gamma=1 --probability --folds loo -o x";
    sandbox.fails(1, line, &["no probabilities can be fitted"]);
    sandbox.write("two", "0 1:-1\n1 1:1\n");
    sandbox.fails(1, "train two --probability -o x", &["more records"]);
}

#[test]
fn a_class_without_weight_is_named() {
    let sandbox = Sandbox::new();
    let rows = (1..=8).map(|i| format!("a{i}\t1\ne{i}\t0\ng{i}\t1\n"));
    sandbox.write("weights", rows.collect::<String>());
    for command in ["train", "cv", "tune"] {
        let line = format!("{command} {THREE} --sample-weights weights --probability -o x");
        sandbox.fails(1, &line, &["`ebox` has the weight zero"]);
    }
}

#[test]
fn the_threshold_reaches_its_precision_and_is_kept() {
    let sandbox = Sandbox::new();
    let options = format!("{TEXT} --probability --target-precision 0.97");
    let held = held_out(&sandbox, &format!("cv {options}"));
    let calls = held.column("label").into_iter().zip(held.column("truth"));
    let right: Vec<_> = calls.filter(|call| call.0 != "unassigned").map(|(a, b)| a == b).collect();
    assert!(right.iter().filter(|&&right| right).count() as f64 >= 0.97 * right.len() as f64);
    assert!((40..120).contains(&right.len()), "{}", right.len());

    sandbox.ok(&format!("train {options} -o m"));
    let json = sandbox.ok("eval m data/text/test.jsonl.gz --json").json();
    let run = sandbox.ok("predict m data/text/test.jsonl.gz");
    let threshold = json["threshold"].as_f64().unwrap();
    let given: Vec<_> = run.column("label").iter().map(|&label| label != "unassigned").collect();
    assert!(run.numbers("score").iter().map(|&s| s >= threshold).eq(given.iter().copied()));
    let coverage = given.iter().filter(|&&given| given).count() as f64 / given.len() as f64;
    assert!(coverage < 1.0);
    assert_close(&[json["coverage"].as_f64().unwrap()], &[coverage], 1e-12);
    let all = sandbox.ok("eval m data/text/test.jsonl.gz --threshold -99 --json").json();
    assert_eq!(all["coverage"], 1.0);

    // A search fits both to its winner's held-out scores.
    sandbox.ok(&format!("tune {options} --kernel linear -C 1 -o tuned"));
    let tuned = sandbox.ok("predict tuned data/text/test.jsonl.gz");
    assert_eq!(tuned.column("label"), run.column("label"));
    assert_close(&tuned.numbers("score"), &run.numbers("score"), 1e-6);
}

#[test]
fn a_precision_out_of_reach_is_refused() {
    let sandbox = Sandbox::new();
    // At each place, a quarter or three quarters of the rows are positive.
    sandbox.write("v", "1 1:1\n1 1:1\n1 1:1\n0 1:1\n0 1:-1\n0 1:-1\n0 1:-1\n1 1:-1\n".repeat(5));
    let line = "train v --kernel linear --folds loo -o m --target-precision";
    sandbox.fails(1, &format!("{line} 0.99"), &["precision of 0.99", "the best is 0.", "lower"]);
    sandbox.fails(2, &format!("{line} 95"), &["such as 0.95"]);
}

#[test]
fn weights_and_explanations_stay_on_decision_values() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("train {TEXT} -o plain"));
    sandbox.ok(&format!("train {TEXT} --probability -o m"));
    assert_eq!(sandbox.ok("weights m").out, sandbox.ok("weights plain").out);
    let class = sandbox.ok("weights m").column("class")[0].to_owned();
    let explain =
        |model| sandbox.ok(&format!("explain {model} models/text.jsonl --class {class}")).out;
    assert_eq!(explain("m"), explain("plain"));
}
