//! `gram`, `features`, and what else is made for a later command to read.

use std::collections::HashMap;

use crate::sandbox::{Sandbox, TWO_FILES, assert_close};

const COUNTS: &str = "--kernel spectrum:k=2,strands=1,normalize=false";

fn sparse_rows(text: &str) -> Vec<HashMap<&str, f64>> {
    let pairs = |row| str::split(row, ' ').filter_map(|pair| pair.split_once(':'));
    text.lines()
        .map(|row| pairs(row).map(|(index, value)| (index, value.parse().unwrap())).collect())
        .collect()
}

#[test]
fn counts_of_words_by_hand() {
    let sandbox = Sandbox::new();
    sandbox.write("a.fa", ">1\nAAAC\n>2\nACAC\n");
    sandbox.write("b.fa", ">3\nCAAT\n");
    assert_eq!(sandbox.ok(&format!("gram a.fa {COUNTS}")).out, "5\t2\n2\t5\n");
    assert_eq!(sandbox.ok(&format!("gram b.fa --against a.fa {COUNTS}")).out, "2\t1\n");
    sandbox.ok(&format!("gram b.fa --against a.fa {COUNTS} -o k.npy"));
    let npy = sandbox.bytes("k.npy");
    assert!(
        npy.starts_with(b"\x93NUMPY")
            && npy.ends_with(&[2_f64.to_le_bytes(), 1_f64.to_le_bytes()].concat())
    );

    sandbox.ok(&format!("features --positive a.fa --negative b.fa {COUNTS} -o x.svm"));
    assert_eq!(sandbox.text("x.svm"), "1 1:2 2:1\n1 2:2 4:1\n-1 1:1 3:1 4:1\n");
    assert_eq!(sandbox.text("x.svm.names"), "column\tname\n1\tAA\n2\tAC\n3\tAT\n4\tCA\n");
    assert_eq!(sandbox.ok(&format!("features b.fa {COUNTS}")).out, "0 1:1 2:1 3:1\n");
}

#[test]
fn the_features_of_a_sum_give_its_matrix() {
    let sandbox = Sandbox::new();
    let kernel = "--kernel spectrum:k=3,weight=2+mismatch:k=4";
    let run = sandbox.ok(&format!("features pos.fa {kernel} --names names"));
    let rows = sparse_rows(&run.out);
    let dot = |a: &HashMap<_, f64>, b: &HashMap<_, f64>| {
        a.iter().map(|(i, v)| v * b.get(i).unwrap_or(&0.0)).sum()
    };
    let products: Vec<f64> = rows.iter().flat_map(|a| rows.iter().map(|b| dot(a, b))).collect();
    assert_close(&products, &sandbox.ok(&format!("gram pos.fa {kernel}")).matrix().concat(), 1e-9);
    assert!(sandbox.text("names").contains("\t2:TGAC\n"));
}

#[test]
fn a_model_fixes_the_columns_and_the_class_numbers() {
    let sandbox = Sandbox::new();
    sandbox.train("three.fa --label-from header --kernel spectrum:k=5");
    let all = sandbox.ok("features three.fa --label-from header --model m --names all");
    sandbox
        .write("first.fa", sandbox.text("three.fa").lines().take(2).collect::<Vec<_>>().join("\n"));
    let first = sandbox.ok("features first.fa --label-from header --model m --names first");
    assert!(first.out.starts_with("3 ") && all.out.starts_with(&first.out));
    assert_eq!(sandbox.text("all"), sandbox.text("first"));
}

#[test]
fn vectors_take_gamma_from_the_training_side() {
    let sandbox = Sandbox::new();
    sandbox.write("train", "0 1:2\n1 4:2\n");
    sandbox.write("test", "7 1:2 9:3\n");
    let expected = [(-9.0_f64 / 3.0).exp(), (-17.0_f64 / 3.0).exp()];
    assert_close(&sandbox.ok("gram test --against train").matrix()[0], &expected, 1e-12);
    assert_eq!(sandbox.ok("features test --kernel linear").out, "7 1:2 2:3\n");
    assert_eq!(sandbox.ok("features test --kernel linear:weight=4").out, "7 1:4 2:6\n");
}

#[test]
fn a_polynomial_has_a_column_for_each_product() {
    let sandbox = Sandbox::new();
    sandbox.write("rows", "0 1:1 5:3\n1 5:2\n");
    let run =
        sandbox.ok("features rows --kernel poly:degree=2,gamma=1,coef0=2,weight=4 --names names");
    let last = &sparse_rows(&run.out)[1];
    let mut values = Vec::from_iter(last.values().copied());
    values.sort_by(f64::total_cmp);
    assert_close(&values, &[4.0, 8.0, 8.0], 1e-12);
    assert!(sandbox.text("names").ends_with("1\t1\n2\tx1\n3\tx5\n4\tx1^2\n5\tx1*x5\n6\tx5^2\n"));
    sandbox.fails(1, "features data/heart_scale --kernel poly:degree=20", &["lower the degree"]);
}

#[test]
fn a_kernel_without_a_map_names_one_that_has() {
    let sandbox = Sandbox::new();
    sandbox.fails(2, "features pos.fa -o x", &["spectrum"]);
    sandbox.fails(2, "features data/heart_scale", &["`linear`"]);
    sandbox.fails(2, &format!("features {TWO_FILES} -o x --names x"), &["a file of its own"]);
    sandbox.fails(2, &format!("features {TWO_FILES} --model m"), &["cannot be used with"]);
    sandbox.fails(1, "gram pos.fa --against data/heart_scale", &["cannot be compared"]);
}

#[test]
fn a_matrix_that_overflows_is_not_written() {
    let line = format!("gram pos.fa {COUNTS},weight=1e308 -o k.tsv");
    Sandbox::new().fails(1, &line, &["`p1`", "not finite"]);
}

#[test]
fn no_shuffle_is_the_sequence_itself() {
    let sandbox = Sandbox::new();
    sandbox.write("plain.fa", ">run\nAAAAAAAT\n");
    sandbox.write("some.fa", ">run\nAAAAAAAT\n>two\nacaga\n");
    let run = sandbox.ok("negatives some.fa --per-peak 30");
    let shuffles =
        Vec::from_iter(run.says(&["30 more are left out"]).out.lines().skip(1).step_by(2));
    assert_eq!(shuffles, ["AGACA"; 30]);
    sandbox.fails(1, "negatives plain.fa -o none.fa", &["no sequence has another order"]);
}

#[test]
fn a_reduced_model_keeps_as_many_vectors_as_its_labels_need() {
    let sandbox = Sandbox::new();
    sandbox.train("data/heart_scale --kernel rbf:gamma=1 -C 10");
    let found = sandbox.ok("reduce m -o small --json").json();
    let all = found["full_support_vectors"].as_u64().unwrap();
    let tenth =
        sandbox.ok(&format!("reduce m -o small --json --vectors {}", all.div_ceil(10))).json();
    assert!(tenth["agreement"].as_f64() < Some(0.9), "{tenth}");
    assert!(found["agreement"].as_f64() >= Some(0.95), "{found}");
    assert!(found["support_vectors"].as_u64() < Some(all), "{found}");
}
