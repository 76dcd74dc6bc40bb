//! Models of the nodes of a network.

use crate::sandbox::{Sandbox, assert_close};

/// Two triangles, joined by the edge from `c` to `x`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("edges.tsv", "a\tb\nb\tc\nc\ta\nc\tx\nx\ty\ny\tz\nz\tx\n");
    sandbox.write("known.tsv", "a\tleft\nz\tright\n");
    sandbox
}

#[test]
fn labels_spread_to_every_node_and_the_model_holds_the_graph() {
    let sandbox = sandbox();
    assert_eq!(sandbox.train("known.tsv --graph edges.tsv")["graph"], "6 nodes, 7 edges");
    std::fs::remove_file(sandbox.path("edges.tsv")).unwrap();
    let all = sandbox.ok("predict m");
    assert_eq!(all.column("id"), ["a", "b", "c", "x", "y", "z"]);
    assert_eq!(all.column("label"), ["left", "left", "left", "right", "right", "right"]);
    sandbox.write("some.txt", "y\nb\n");
    let scores = all.numbers("score");
    assert_close(
        &sandbox.ok("predict m some.txt").numbers("score"),
        &[scores[4], scores[1]],
        1e-12,
    );
    sandbox.write("truth.tsv", "node,label\nb,left\nc,right\ny,right\nx,right\n");
    assert_eq!(sandbox.ok("eval m truth.tsv --json").json()["accuracy"], 0.75);
}

#[test]
fn the_matrix_of_a_complete_graph_has_its_closed_form() {
    let sandbox = sandbox();
    sandbox.write("edges.tsv", "a b\nb c\nc a\nb a\n");
    sandbox.write("nodes.txt", "c\na\n");
    let run =
        sandbox.ok("gram nodes.txt --graph edges.tsv --kernel graph:beta=0.4,normalize=false");
    let decay = (-3.0 * 0.4_f64).exp();
    assert_close(&run.matrix()[0], &[(1.0 + 2.0 * decay) / 3.0, (1.0 - decay) / 3.0], 1e-11);
}

#[test]
fn the_default_c_makes_up_for_small_kernel_values() {
    let sandbox = sandbox();
    // Two cliques of six nodes, joined by one edge.
    let pairs = (0..12).flat_map(|a| (a / 6 * 6..a).map(move |b| format!("n{a} n{b}\n")));
    sandbox.write("edges.tsv", pairs.collect::<String>() + "n5 n6\n");
    sandbox.write("known.tsv", "n0\tleft\nn1\tleft\nn2\tleft\nn11\tright\n");
    let right = |options: &str| {
        let c = sandbox.train(&format!("known.tsv --graph edges.tsv {options}"))["c"].as_f64();
        let run = sandbox.ok("predict m");
        (c.unwrap(), run.column("label").into_iter().filter(|&label| label == "right").count())
    };
    assert_eq!(right("-C 1"), (1.0, 0));
    assert!(matches!(right(""), (50.0.., 6)), "{:?}", right(""));
    assert_eq!(right("--kernel graph:normalize=true").0, 1.0);
}

#[test]
fn mistakes_are_named() {
    let sandbox = sandbox();
    sandbox.fails(2, "train known.tsv --kernel graph -o m", &["--graph EDGES"]);
    sandbox.fails(2, "train known.tsv --graph edges.tsv --kernel rbf -o m", &["use graph"]);
    sandbox.fails(2, "train known.tsv --graph edges.tsv -o edges.tsv", &["is an input"]);
    sandbox.append("known.tsv", "A\tleft\n");
    sandbox.fails(
        1,
        "train known.tsv --graph edges.tsv -o m",
        &["no node `A` (known.tsv, line 3)", "`a`"],
    );
}

#[test]
fn the_unit_of_the_weights_does_not_matter() {
    let sandbox = sandbox();
    sandbox.train("known.tsv --graph edges.tsv");
    let expected = sandbox.ok("predict m").numbers("score");
    let rows = sandbox.text("edges.tsv").replace('\n', "\t0.1\t700\n");
    sandbox.write("string.tsv", format!("#node1\tnode2\thomology\tcombined_score\n{rows}"));
    assert_eq!(sandbox.train("known.tsv --graph string.tsv")["graph"], "6 nodes, 7 weighted edges");
    assert_close(&sandbox.ok("predict m").numbers("score"), &expected, 1e-6);
    sandbox.write("tests.csv", "source,target,pvalue\na,z,0.01\n");
    sandbox.fails(1, "train known.tsv --graph tests.csv -o m", &["line 1", "`pvalue` is a weight"]);
}

#[test]
fn a_node_with_a_row_for_each_label_has_them_all() {
    let sandbox = sandbox();
    sandbox.write("long.tsv", "a\tleft\nc\tleft\nz\tright\nc\tright\nb\tleft\ny\tright\n");
    let model = sandbox.train("long.tsv --graph edges.tsv -C 1000");
    assert_eq!((&model["multiclass"], &model["records"]), (&"multi-label".into(), &5.into()));
    let figures = sandbox.ok("eval m long.tsv --json").json();
    assert_eq!((&figures["records"], &figures["micro_f1"]), (&5.into(), &1.0.into()));
}
