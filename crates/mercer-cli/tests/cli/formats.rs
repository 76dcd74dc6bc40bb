//! Files that resemble another format, or are in one that is not read.

use serde_json::json;

use crate::sandbox::{Sandbox, TWO_FILES, assert_close};

/// A measurement from 0 to 10 that follows no pattern.
fn measurement(row: usize, column: usize) -> f64 {
    ((row * 31 + column * 7 + 1) as f64).powi(2).sin().abs() * 10.0
}

fn class(row: usize) -> &'static str {
    ["low", "high"][row % 2]
}

#[test]
fn a_json_array_is_the_table_of_its_objects() {
    let sandbox = Sandbox::new();
    let rows = || (0..20).map(|row| (measurement(row, 0), measurement(row, 1), class(row)));
    let lines: String = rows().map(|(a, b, label)| format!("{a},{b},{label}\n")).collect();
    sandbox.write("csv", format!("a,b,label\n{lines}"));
    let array = json!(Vec::from_iter(rows().map(|(a, b, y)| json!({"a": a, "b": b, "label": y}))));
    sandbox.objective("csv");
    let expected = sandbox.ok("predict m csv").numbers("score");
    for text in [format!("{array}"), format!("{array:#}")] {
        sandbox.write("json", text);
        sandbox.objective("json");
        assert_close(&sandbox.ok("predict m json").numbers("score"), &expected, 1e-5);
        assert_eq!(sandbox.ok("eval m json").out, sandbox.ok("eval m csv").out);
    }
}

#[test]
fn a_square_of_measurements_is_vectors() {
    let sandbox = Sandbox::new();
    let line = |row| Vec::from_iter((0..12).map(|at| measurement(row, at).to_string())).join(",");
    sandbox.write("square", Vec::from_iter((0..12).map(line)).join("\n"));
    sandbox.write("y", Vec::from_iter((0..12).map(class)).join("\n"));
    let objective = |kernel| sandbox.objective(&format!("square --labels y -C 1 {kernel}"));
    assert_eq!(objective(""), objective("--kernel rbf"));
    assert!(sandbox.pipe("gram square --check", b"").out.contains("asymmetric"));

    // Distances are not bounded by their diagonal, but these are symmetric but for one slip.
    let entry = |i: usize, j: usize| if (i, j) == (3, 0) { 5 } else { i.abs_diff(j) }.to_string();
    let line = |i| Vec::from_iter((0..12).map(|j| entry(i, j))).join(",");
    sandbox.write("slip", Vec::from_iter((0..12).map(line)).join("\n"));
    sandbox.fails(1, "train slip --labels y -o n", &["symmetric"]);
}

#[test]
fn some_rows_of_a_precomputed_kernel_give_the_model_of_their_vectors() {
    let sandbox = Sandbox::new();
    let point = |row: usize| [0, 1].map(|at| measurement(row, at) / 10.0 + (row % 2) as f64 / 2.0);
    let vector = |row: usize| format!("{} 1:{} 2:{}\n", row % 2, point(row)[0], point(row)[1]);
    let products = |row: usize| {
        let product = |at| point(row)[0] * point(at)[0] + point(row)[1] * point(at)[1];
        let entries: String = (0..10).map(|at| format!(" {}:{}", at + 1, product(at))).collect();
        format!("{} 0:{}{entries}\n", row % 2, row + 1)
    };
    let some = [7, 0, 4, 3, 8, 5];
    sandbox.write("some.x", some.map(vector).concat());
    sandbox.write("some.k", some.map(products).concat());
    sandbox.write("all.x", String::from_iter((0..12).map(vector)));
    sandbox.write("all.k", String::from_iter((0..12).map(products)));
    sandbox.objective("some.x --kernel linear -C 1");
    let expected = sandbox.ok("predict m all.x").numbers("score");
    sandbox.objective("some.k --kernel precomputed -C 1");
    assert_close(&sandbox.ok("predict m all.k").numbers("score"), &expected, 1e-5);
    sandbox.ok("cv some.k --kernel precomputed --folds 3").says(&["6 of the 10 rows"]);
    for kernel in ["", "--kernel precomputed"] {
        assert!(sandbox.ok(&format!("gram some.k --check {kernel}")).out.contains("passes"));
    }
    sandbox.fails(2, "train some.k -o n", &["--kernel precomputed"]);
}

#[test]
fn a_format_that_is_not_read_is_named_wherever_it_is_given() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    sandbox.write("family", "# STOCKHOLM 1.0\na ACGTAC.T\nb ACGTACGT\n//\n");
    sandbox.write("frame", b"PAR1\x15\x04\x15\0");
    for (file, name) in [("family", "Stockholm"), ("frame", "Parquet")] {
        for line in [
            "train FILE -o n",
            "train FILE --label-column y -o n",
            "train pos.fa --labels FILE -o n",
            "predict m FILE",
            "eval m FILE",
            "scan m FILE",
        ] {
            sandbox.fails(1, &line.replace("FILE", file), &[file, name, "save it as"]);
        }
    }
}
