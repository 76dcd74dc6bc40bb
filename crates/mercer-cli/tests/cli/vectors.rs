//! LIBSVM rows, and precomputed matrices.

use serde_json::json;

use crate::desk::{Desk, TWO_FILES, assert_close};

#[test]
fn the_widest_margin_is_found() {
    let desk = Desk::new();
    // The classes reach y = 1 and y = −1, so that w = (0, 1) and b = 0.
    let rows = "+1 1:-2.1 2:1.7\n+1 1:0.9 2:1\n1 1:-0.2 2:1.3\n1.0 1:0.5 2:2.1\n\
                -1 1:0.2 2:-1.4\n-1 1:-1 2:-3.1\n-1 2:-1 1:-0.2 # unsorted\n-1.0 qid:3 1:2 2:-1\n";
    desk.write("points", rows);
    let model = desk.train("points --kernel linear -C 1000 --tolerance 1e-8");
    assert_eq!(model["classes"], json!(["-1", "+1"]));
    let support = desk.ok("inspect m --support-vectors");
    assert_eq!(support.column("id"), ["2", "7", "8"]);
    assert_close(&support.numbers("alpha"), &[0.5, 0.25, 0.25], 1e-5);
    assert_close(&desk.pipe("predict m -", b"1:5 2:3\n").numbers("score"), &[3.0], 1e-5);
    assert_eq!(
        desk.pipe("eval m - --json", b"1.00 2:3\n-1e0 2:-3\n").json()["confusion"],
        json!([[1, 0], [0, 1]])
    );
    assert_eq!(
        desk.train("points --positive-label -1.0 --class-weight 1=2")["class_weights"],
        json!([2.0, 1.0])
    );
}

#[test]
fn huge_indices_and_unseen_features_count_in_a_distance() {
    let desk = Desk::new();
    desk.write("train", "a 0:1\nb 18446744073709551615:1\n");
    desk.train("train --kernel rbf:gamma=0.5");
    // Both α are at C = 1 and the bias is 0, so the score is K(x, b) − K(x, a).
    let run = desk.pipe(
        "predict m -",
        b"? 18446744073709551615:1\n? 5:3 9:4 18446744073709551615:1\n? 7:1\n",
    );
    let near = 1.0 - (-1.0_f64).exp();
    assert_close(&run.numbers("score"), &[near, near * (-12.5_f64).exp(), 0.0], 1e-9);
    run.says(&["share no feature", "`3` (standard input, line 3)"]);
}

#[test]
fn gamma_scale_counts_features_that_never_occur() {
    let desk = Desk::new();
    // Two rows of four: a mean of ½ and a variance of ¾.
    desk.write("train", "0 1:2\n1 4:2\n");
    assert_eq!(desk.train("train")["kernel"], format!("rbf:gamma={}", 1.0 / 3.0));
}

#[test]
fn unscaled_rows_end_soundly_or_with_advice() {
    let desk = Desk::new();
    desk.write("rows", "0 1:1 2:99999\n1 1:2 2:99999\n");
    for solver in ["auto", "block"] {
        let train = format!("train rows --solver {solver} --kernel poly:gamma=1");
        desk.ok(&format!("{train},degree=2 -o m")).says(&["warning: feature 2", "scale"]);
        assert_close(&desk.ok("predict m rows").numbers("score"), &[-1.0, 1.0], 1e-2);
        desk.fails(1, &format!("{train},degree=200 -o x"), &["scale"]);
    }
}

#[test]
fn bad_rows_are_named() {
    let desk = Desk::new();
    let cases = [("1:3 2:1", "no label"), ("1 1:1 1:2", "twice"), ("1 1:nan", "finite")];
    for (row, words) in cases {
        desk.write("rows", format!("0 1:1\n{row}\n"));
        desk.fails(1, "train rows -o m", &["rows, line 2", words]);
    }
    desk.write("rows", "0.31 1:1\n0.72 1:2\n1.9 1:3\n");
    desk.fails(1, "train rows -o m", &["look like measurements"]);
}

#[test]
fn a_precomputed_matrix_gives_the_model_of_its_kernel() {
    let desk = Desk::new();
    desk.objective(TWO_FILES);
    let expected = desk.ok("predict m three.fa").numbers("score");

    let classes = [["1"; 12], ["0"; 12]].concat();
    desk.write("list", classes.join("\n"));
    desk.write(
        "table",
        (1..=24).rev().map(|row| format!("{row},{}\n", classes[row - 1])).collect::<String>(),
    );
    for ending in ["tsv", "npy"] {
        desk.ok(&format!("gram pos.fa neg.fa --kernel spectrum:k=4 -o train.{ending}"));
        desk.ok(&format!(
            "gram three.fa --against pos.fa --against neg.fa --kernel spectrum:k=4 -o test.{ending}"
        ));
    }
    let numbered = |name: &str| -> Vec<String> {
        let row = |(row, line): (usize, &str)| {
            let cells =
                (1..).zip(line.split('\t')).map(|(column, cell)| format!(" {column}:{cell}"));
            format!("{} 0:{}{}\n", classes[row], row + 1, cells.collect::<String>())
        };
        desk.text(name).lines().enumerate().map(row).collect()
    };
    desk.write("train.svm", numbered("train.tsv").into_iter().rev().collect::<String>());
    desk.write("test.svm", numbered("test.tsv").concat());

    for train in ["train.tsv --labels list", "train.npy --labels table", "train.svm"] {
        desk.objective(&format!("{train} --kernel precomputed"));
        for test in ["test.tsv", "test.npy", "test.svm"] {
            assert_close(&desk.ok(&format!("predict m {test}")).numbers("score"), &expected, 1e-5);
        }
        assert_eq!(desk.ok(&format!("eval m {train} --json")).json()["accuracy"], 1.0);
    }
    desk.write("two.svm", numbered("test.tsv")[..2].concat());
    let model = mercer::Model::load(desk.path("m")).unwrap();
    let two = mercer::Source::files([desk.path("two.svm")])
        .for_model(&model)
        .read(&mercer::Silent)
        .unwrap();
    let predictions = model.classifier().unwrap().predict(&two, &mercer::Silent).unwrap();
    assert_close(
        &predictions.iter().map(|one| one.score).collect::<Vec<_>>(),
        &expected[..2],
        1e-5,
    );
    desk.fails(2, "train test.svm -o x", &["--kernel precomputed"]);
}

#[test]
fn a_matrix_of_the_wrong_shape_is_refused() {
    let desk = Desk::new();
    desk.write("list", "a\nb\n");
    for (name, matrix) in
        [("good", "2 1\n1 2\n"), ("wide", "2 1 0\n1 2 0\n"), ("skew", "2 1\n0 2\n")]
    {
        desk.write(name, matrix);
    }
    desk.fails(2, "train good -o m", &["--labels"]);
    desk.fails(1, "train wide --labels list --kernel precomputed -o m", &["2 rows and 3 columns"]);
    desk.fails(1, "train skew --labels list -o m", &["skew, line 2", "symmetric"]);
    desk.train("good --labels list");
    desk.fails(1, "predict m wide", &["wide has 3 columns", "2 records"]);
}

#[test]
fn a_large_c_converges_by_default() {
    let desk = Desk::new();
    for c in ["1e4", "1e5", "1e6"] {
        let model = desk.train(&format!("data/heart_scale --kernel linear -C {c}"));
        assert_eq!(model["converged"], true, "C = {c}");
    }
}

#[test]
fn laplacian_and_chi2_scale_by_their_own_mean_distance() {
    let desk = Desk::new();
    desk.write("train", "0 1:1 3:2\n1 1:3 2:1\n");
    desk.write("test", "0 1:1 3:2 7:1 8:1\n");
    for (kernel, mean) in [("laplacian", 5.0_f64), ("chi2", 4.0)] {
        let found = desk.ok(&format!("gram test --against train --kernel {kernel}")).matrix();
        assert_close(&found[0], &[(-2.0 / mean).exp(), (-1.0 - 2.0 / mean).exp()], 1e-12);
    }
    desk.write("signed", "0 1:1\n1 1:-3\n");
    desk.fails(1, "train signed --kernel chi2 -o m", &["line 2", "negative"]);
}

#[test]
fn labels_under_an_index_from_zero_are_not_shifted() {
    let desk = Desk::new();
    desk.write("x", "0 1:1\n0 1:2\n0 1:5\n0 1:6\n");
    desk.write("y.csv", ",0\n0,low\n1,low\n2,high\n3,high\n");
    desk.train("x --labels y.csv");
    assert_eq!(desk.ok("predict m x").column("label"), ["low", "low", "high", "high"]);
    desk.append("y.csv", "4,high\n");
    desk.fails(1, "train x --labels y.csv -o m", &["both 0 and 4"]);
}

#[test]
fn rows_that_may_be_one_feature_off_get_a_warning() {
    let desk = Desk::new();
    desk.write("x", "1 1:1 2:0.5\n-1 1:0.2 2:1\n");
    desk.train("x");
    desk.write("zero", "1 0:1 1:0.5\n");
    desk.ok("predict m zero -q").says(&["count from 0"]);
    desk.write("wide.csv", "1,1,0.5\n-1,0.2,1\n");
    desk.ok("predict m wide.csv -q").says(&["3 values", "--label-column"]);
    assert_eq!(desk.ok("predict m x -q").log, "");
}
