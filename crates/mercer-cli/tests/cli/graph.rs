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
