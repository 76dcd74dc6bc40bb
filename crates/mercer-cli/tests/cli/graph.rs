//! Models of the nodes of a network.

use crate::desk::{Desk, assert_close};

/// Two triangles, joined by the edge from `c` to `x`.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("edges.tsv", "a\tb\nb\tc\nc\ta\nc\tx\nx\ty\ny\tz\nz\tx\n");
    desk.write("known.tsv", "a\tleft\nz\tright\n");
    desk
}

#[test]
fn labels_spread_to_every_node_and_the_model_holds_the_graph() {
    let desk = desk();
    assert_eq!(desk.train("known.tsv --graph edges.tsv")["graph"], "6 nodes, 7 edges");
    std::fs::remove_file(desk.path("edges.tsv")).unwrap();
    let all = desk.ok("predict m");
    assert_eq!(all.column("id"), ["a", "b", "c", "x", "y", "z"]);
    assert_eq!(all.column("label"), ["left", "left", "left", "right", "right", "right"]);
    desk.write("some.txt", "y\nb\n");
    let scores = all.numbers("score");
    assert_close(&desk.ok("predict m some.txt").numbers("score"), &[scores[4], scores[1]], 1e-12);
    desk.write("truth.tsv", "node,label\nb,left\nc,right\ny,right\nx,right\n");
    assert_eq!(desk.ok("eval m truth.tsv --json").json()["accuracy"], 0.75);
}

#[test]
fn the_matrix_of_a_complete_graph_has_its_closed_form() {
    let desk = desk();
    desk.write("edges.tsv", "a b\nb c\nc a\nb a\n");
    desk.write("nodes.txt", "c\na\n");
    let run = desk.ok("gram nodes.txt --graph edges.tsv --kernel graph:beta=0.4,normalize=false");
    let decay = (-3.0 * 0.4_f64).exp();
    assert_close(&run.matrix()[0], &[(1.0 + 2.0 * decay) / 3.0, (1.0 - decay) / 3.0], 1e-11);
}

#[test]
fn the_default_c_makes_up_for_small_kernel_values() {
    let desk = desk();
    // Two cliques of six nodes, joined by one edge.
    let pairs = (0..12).flat_map(|a| (a / 6 * 6..a).map(move |b| format!("n{a} n{b}\n")));
    desk.write("edges.tsv", pairs.collect::<String>() + "n5 n6\n");
    desk.write("known.tsv", "n0\tleft\nn1\tleft\nn2\tleft\nn11\tright\n");
    let right = |options: &str| {
        let c = desk.train(&format!("known.tsv --graph edges.tsv {options}"))["c"].as_f64();
        let run = desk.ok("predict m");
        (c.unwrap(), run.column("label").into_iter().filter(|&label| label == "right").count())
    };
    assert_eq!(right("-C 1"), (1.0, 0));
    assert!(matches!(right(""), (50.0.., 6)), "{:?}", right(""));
    assert_eq!(right("--kernel graph:normalize=true").0, 1.0);
}

#[test]
fn mistakes_are_named() {
    let desk = desk();
    desk.fails(2, "train known.tsv --kernel graph -o m", &["--graph EDGES"]);
    desk.fails(2, "train known.tsv --graph edges.tsv --kernel rbf -o m", &["use graph"]);
    desk.fails(2, "train known.tsv --graph edges.tsv -o edges.tsv", &["is an input"]);
    desk.append("known.tsv", "A\tleft\n");
    desk.fails(
        1,
        "train known.tsv --graph edges.tsv -o m",
        &["no node `A` (known.tsv, line 3)", "`a`"],
    );
}

#[test]
fn the_unit_of_the_weights_does_not_matter() {
    let desk = desk();
    desk.train("known.tsv --graph edges.tsv");
    let expected = desk.ok("predict m").numbers("score");
    let rows = desk.text("edges.tsv").replace('\n', "\t0.1\t700\n");
    desk.write("string.tsv", format!("#node1\tnode2\thomology\tcombined_score\n{rows}"));
    assert_eq!(desk.train("known.tsv --graph string.tsv")["graph"], "6 nodes, 7 weighted edges");
    assert_close(&desk.ok("predict m").numbers("score"), &expected, 1e-6);
    desk.write("tests.csv", "source,target,pvalue\na,z,0.01\n");
    desk.fails(1, "train known.tsv --graph tests.csv -o m", &["line 1", "`pvalue` is a weight"]);
}

#[test]
fn a_node_with_a_row_for_each_label_has_them_all() {
    let desk = desk();
    desk.write("long.tsv", "a\tleft\nc\tleft\nz\tright\nc\tright\nb\tleft\ny\tright\n");
    let model = desk.train("long.tsv --graph edges.tsv -C 1000");
    assert_eq!((&model["multiclass"], &model["records"]), (&"multi-label".into(), &5.into()));
    let figures = desk.ok("eval m long.tsv --json").json();
    assert_eq!((&figures["records"], &figures["micro_f1"]), (&5.into(), &1.0.into()));
}
