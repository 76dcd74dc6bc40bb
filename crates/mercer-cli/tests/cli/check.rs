//! `gram --check`.

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_close};

#[track_caller]
fn refuted(sandbox: &Sandbox, options: &str, verdict: &str) -> Value {
    let run = sandbox.pipe(&format!("gram {options} --check --json"), b"");
    assert_eq!(run.code, Some(1), "{}", run.log);
    let check = run.says(&[verdict]).json();
    assert_eq!((&check["passes"], &check["verdict"]), (&false.into(), &verdict.into()));
    check
}

fn ends(check: &Value) -> [f64; 2] {
    ["smallest_eigenvalue", "largest_eigenvalue"].map(|key| check[key].as_f64().unwrap())
}

#[test]
fn kernels_pass_on_every_kind_of_input() {
    let sandbox = Sandbox::new();
    sandbox.write("edges.tsv", "a\tb\nb\tc\n");
    sandbox.write("nodes.txt", "a\nb\nc\n");
    sandbox.write(
        "news.jsonl",
        "{\"text\":\"wheat up\"}\n{\"text\":\"oil up\"}\n{\"text\":\"oil\"}\n",
    );
    sandbox.ok("gram three.fa --kernel mismatch -o own.npy");
    for options in [
        "three.fa",
        "own.npy",
        "data/heart_scale",
        "news.jsonl",
        "news.jsonl --kernel subsequence:k=2",
        "nodes.txt --graph edges.tsv",
    ] {
        let out = sandbox.ok(&format!("gram {options} --check")).out;
        assert!(out.contains("symmetric\ttrue") && out.contains("message\tpasses"), "{out}");
    }
}

#[test]
fn a_sigmoid_kernel_is_caught() {
    let sandbox = Sandbox::new();
    // The matrix is tanh of [[1, 2], [2, 4]].
    sandbox.write("line", "1 1:1\n-1 1:2\n");
    let [a, b, d] = [1.0, 2.0, 4.0].map(f64::tanh);
    let (centre, radius) = (a.midpoint(d), b.hypot((a - d) / 2.0));
    let check = refuted(&sandbox, "line --kernel sigmoid:gamma=1", "indefinite");
    assert_close(&ends(&check), &[centre - radius, centre + radius], 1e-9);
    refuted(&sandbox, "data/heart_scale --kernel sigmoid", "indefinite");
}

#[test]
fn a_hand_made_matrix_is_caught_in_each_format() {
    let sandbox = Sandbox::new();
    // Two things that are like a third, and unlike each other.
    sandbox.write("own.tsv", "1\t1\t0\n1\t1\t1\n0\t1\t1\n");
    sandbox.write("own.svm", "1 0:1 1:1 2:1 3:0\n1 0:2 1:1 2:1 3:1\n2 0:3 1:0 2:1 3:1\n");
    for options in ["own.tsv", "own.svm", "own.svm --kernel precomputed"] {
        let check = refuted(&sandbox, options, "indefinite");
        assert_close(&ends(&check), &[1.0 - 2f64.sqrt(), 1.0 + 2f64.sqrt()], 1e-12);
        assert_eq!(check["symmetric"], true);
    }
}

#[test]
fn an_asymmetric_matrix_gets_a_verdict_and_a_wrong_shape_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("own.tsv", "1\t0.5\n0.25\t1\n");
    sandbox.write("own.svm", "1 0:1 1:1 2:0.5\n2 0:2 1:0.25 2:1\n");
    for options in ["own.tsv", "own.svm", "own.svm --kernel precomputed"] {
        let check = refuted(&sandbox, options, "asymmetric");
        assert_eq!((&check["symmetric"], &check["asymmetry"]), (&false.into(), &0.25.into()));
    }
    sandbox.write("wide.tsv", "1\t0\t0\n0\t1\t0\n");
    sandbox.fails(1, "gram wide.tsv --check", &["2 rows", "3 columns"]);
    sandbox.fails(2, "gram pos.fa --json", &["--check"]);
    sandbox.fails(2, "gram pos.fa --check --against neg.fa", &["--against"]);
}
