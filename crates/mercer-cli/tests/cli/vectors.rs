//! LIBSVM rows, and precomputed matrices.

use serde_json::json;

use crate::sandbox::{Sandbox, TWO_FILES, assert_close};

#[test]
fn the_widest_margin_is_found() {
    let sandbox = Sandbox::new();
    // The classes reach y = 1 and y = −1, so that w = (0, 1) and b = 0.
    let rows = "+1 1:-2.1 2:1.7\n+1 1:0.9 2:1\n1 1:-0.2 2:1.3\n1.0 1:0.5 2:2.1\n\
                -1 1:0.2 2:-1.4\n-1 1:-1 2:-3.1\n-1 2:-1 1:-0.2 # unsorted\n-1.0 qid:3 1:2 2:-1\n";
    sandbox.write("points", rows);
    let model = sandbox.train("points --kernel linear -C 1000 --tolerance 1e-8");
    assert_eq!(model["classes"], json!(["-1", "+1"]));
    let support = sandbox.ok("inspect m --support-vectors");
    assert_eq!(support.column("id"), ["2", "7", "8"]);
    assert_close(&support.numbers("alpha"), &[0.5, 0.25, 0.25], 1e-5);
    assert_close(&sandbox.pipe("predict m -", b"1:5 2:3\n").numbers("score"), &[3.0], 1e-5);
    assert_eq!(
        sandbox.pipe("eval m - --json", b"1.00 2:3\n-1e0 2:-3\n").json()["confusion"],
        json!([[1, 0], [0, 1]])
    );
    assert_eq!(
        sandbox.train("points --positive-label -1.0 --class-weight 1=2")["class_weights"],
        json!([2.0, 1.0])
    );
}

#[test]
fn huge_indices_and_unseen_features_count_in_a_distance() {
    let sandbox = Sandbox::new();
    sandbox.write("train", "a 0:1\nb 18446744073709551615:1\n");
    sandbox.train("train --kernel rbf:gamma=0.5");
    // Both α are at C = 1 and the bias is 0, so the score is K(x, b) − K(x, a).
    let run = sandbox.pipe(
        "predict m -",
        b"? 18446744073709551615:1\n? 5:3 9:4 18446744073709551615:1\n? 7:1\n",
    );
    let near = 1.0 - (-1.0_f64).exp();
    assert_close(&run.numbers("score"), &[near, near * (-12.5_f64).exp(), 0.0], 1e-9);
    run.says(&["share no feature", "`3` (standard input, line 3)"]);
}

#[test]
fn gamma_scale_counts_features_that_never_occur() {
    let sandbox = Sandbox::new();
    // Two rows of four: a mean of ½ and a variance of ¾.
    sandbox.write("train", "0 1:2\n1 4:2\n");
    assert_eq!(sandbox.train("train")["kernel"], format!("rbf:gamma={}", 1.0 / 3.0));
}

#[test]
fn unscaled_rows_end_soundly_or_with_advice() {
    let sandbox = Sandbox::new();
    sandbox.write("rows", "0 1:1 2:99999\n1 1:2 2:99999\n");
    for solver in ["auto", "block"] {
        let train = format!("train rows --solver {solver} --kernel poly:gamma=1");
        sandbox.ok(&format!("{train},degree=2 -o m")).says(&["warning: feature 2", "scale"]);
        assert_close(&sandbox.ok("predict m rows").numbers("score"), &[-1.0, 1.0], 1e-2);
        sandbox.fails(1, &format!("{train},degree=200 -o x"), &["scale"]);
    }
}

#[test]
fn bad_rows_are_named() {
    let sandbox = Sandbox::new();
    let cases = [("1:3 2:1", "no label"), ("1 1:1 1:2", "twice"), ("1 1:nan", "finite")];
    for (row, words) in cases {
        sandbox.write("rows", format!("0 1:1\n{row}\n"));
        sandbox.fails(1, "train rows -o m", &["rows, line 2", words]);
    }
    sandbox.write("rows", "0.31 1:1\n0.72 1:2\n1.9 1:3\n");
    sandbox.fails(1, "train rows -o m", &["look like measurements"]);
}

#[test]
fn a_precomputed_matrix_gives_the_model_of_its_kernel() {
    let sandbox = Sandbox::new();
    sandbox.objective(TWO_FILES);
    let expected = sandbox.ok("predict m three.fa").numbers("score");

    let classes = [["1"; 12], ["0"; 12]].concat();
    sandbox.write("list", classes.join("\n"));
    sandbox.write(
        "table",
        (1..=24).rev().map(|row| format!("{row},{}\n", classes[row - 1])).collect::<String>(),
    );
    for ending in ["tsv", "npy"] {
        sandbox.ok(&format!("gram pos.fa neg.fa --kernel spectrum:k=4 -o train.{ending}"));
        sandbox.ok(&format!(
            "gram three.fa --against pos.fa --against neg.fa --kernel spectrum:k=4 -o test.{ending}"
        ));
    }
    let numbered = |name: &str| -> Vec<String> {
        let row = |(row, line): (usize, &str)| {
            let cells =
                (1..).zip(line.split('\t')).map(|(column, cell)| format!(" {column}:{cell}"));
            format!("{} 0:{}{}\n", classes[row], row + 1, cells.collect::<String>())
        };
        sandbox.text(name).lines().enumerate().map(row).collect()
    };
    sandbox.write("train.svm", numbered("train.tsv").into_iter().rev().collect::<String>());
    sandbox.write("test.svm", numbered("test.tsv").concat());

    for train in ["train.tsv --labels list", "train.npy --labels table", "train.svm"] {
        sandbox.objective(&format!("{train} --kernel precomputed"));
        for test in ["test.tsv", "test.npy", "test.svm"] {
            assert_close(
                &sandbox.ok(&format!("predict m {test}")).numbers("score"),
                &expected,
                1e-5,
            );
        }
        assert_eq!(sandbox.ok(&format!("eval m {train} --json")).json()["accuracy"], 1.0);
    }
    sandbox.write("two.svm", numbered("test.tsv")[..2].concat());
    let model = mercer::Model::load(sandbox.path("m")).unwrap();
    let two = mercer::Source::files([sandbox.path("two.svm")])
        .for_model(&model)
        .read(&mercer::Silent)
        .unwrap();
    let predictions = model.classifier().unwrap().predict(&two, &mercer::Silent).unwrap();
    assert_close(
        &predictions.iter().map(|one| one.score).collect::<Vec<_>>(),
        &expected[..2],
        1e-5,
    );
    sandbox.fails(2, "train test.svm -o x", &["--kernel precomputed"]);
}

#[test]
fn a_matrix_of_the_wrong_shape_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("list", "a\nb\n");
    for (name, matrix) in
        [("good", "2 1\n1 2\n"), ("wide", "2 1 0\n1 2 0\n"), ("skew", "2 1\n0 2\n")]
    {
        sandbox.write(name, matrix);
    }
    sandbox.fails(2, "train good -o m", &["--labels"]);
    sandbox.fails(
        1,
        "train wide --labels list --kernel precomputed -o m",
        &["2 rows and 3 columns"],
    );
    sandbox.fails(1, "train skew --labels list -o m", &["skew, line 2", "symmetric"]);
    sandbox.train("good --labels list");
    sandbox.fails(1, "predict m wide", &["wide has 3 columns", "2 records"]);
}

#[test]
fn a_large_c_converges_by_default() {
    let sandbox = Sandbox::new();
    for c in ["1e4", "1e5", "1e6"] {
        let model = sandbox.train(&format!("data/heart_scale --kernel linear -C {c}"));
        assert_eq!(model["converged"], true, "C = {c}");
    }
}

#[test]
fn laplacian_and_chi2_scale_by_their_own_mean_distance() {
    let sandbox = Sandbox::new();
    sandbox.write("train", "0 1:1 3:2\n1 1:3 2:1\n");
    sandbox.write("test", "0 1:1 3:2 7:1 8:1\n");
    for (kernel, mean) in [("laplacian", 5.0_f64), ("chi2", 4.0)] {
        let found = sandbox.ok(&format!("gram test --against train --kernel {kernel}")).matrix();
        assert_close(&found[0], &[(-2.0 / mean).exp(), (-1.0 - 2.0 / mean).exp()], 1e-12);
    }
    sandbox.write("signed", "0 1:1\n1 1:-3\n");
    sandbox.fails(1, "train signed --kernel chi2 -o m", &["line 2", "negative"]);
}

#[test]
fn labels_under_an_index_from_zero_are_not_shifted() {
    let sandbox = Sandbox::new();
    sandbox.write("x", "0 1:1\n0 1:2\n0 1:5\n0 1:6\n");
    sandbox.write("y.csv", ",0\n0,low\n1,low\n2,high\n3,high\n");
    sandbox.train("x --labels y.csv");
    assert_eq!(sandbox.ok("predict m x").column("label"), ["low", "low", "high", "high"]);
    sandbox.append("y.csv", "4,high\n");
    sandbox.fails(1, "train x --labels y.csv -o m", &["both 0 and 4"]);
}

#[test]
fn rows_that_may_be_one_feature_off_get_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("x", "1 1:1 2:0.5\n-1 1:0.2 2:1\n");
    sandbox.train("x");
    sandbox.write("zero", "1 0:1 1:0.5\n");
    sandbox.ok("predict m zero -q").says(&["count from 0"]);
    sandbox.write("wide.csv", "1,1,0.5\n-1,0.2,1\n");
    sandbox.ok("predict m wide.csv -q").says(&["3 values", "--label-column"]);
    assert_eq!(sandbox.ok("predict m x -q").log, "");
}

#[test]
fn over_five_hundred_classes_are_split_one_against_the_rest_unless_the_problem_is_given() {
    let sandbox = Sandbox::new();
    let row = |i: usize| {
        let bits = (0..9).map(|bit| format!(" {}:{}", bit + 1, (i % 501) >> bit & 1));
        format!("c{}{}\n", i % 501, String::from_iter(bits))
    };
    sandbox.write("bits.svm", (0..1002).map(row).collect::<String>());
    sandbox.ok("train bits.svm -C 1 -o m").says(&["one-vs-one"]);
    sandbox.ok("train bits.svm -o m").says(&["one-vs-rest", "--loss squared"]);
    assert_eq!(sandbox.ok("eval m bits.svm --json").json()["accuracy"], 1.0);
}
