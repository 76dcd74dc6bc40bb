use mercer_io::{EdgeList, Result};

use crate::{assert_error, input, saved_forms};

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<String>> {
    let graph = EdgeList::read(input(bytes))?;
    let name = |node: usize| &graph.names()[node];
    Ok(graph.edges().iter().map(|&(a, b, w)| format!("{}-{}:{w}", name(a), name(b))).collect())
}

#[test]
fn every_layout_gives_the_same_edges() {
    for text in [
        "b a 0.5\na  c   2\n",
        "# a comment, with commas\nb\ta\t0.5\n% another\na\tc\t2\n",
        "My network\nx;y;strength\nb;a;0,5\na;c;2\n",
        "protein1 protein2 fusion combined_score\nb a 7 0.5\na c 7 2\n",
        ",Target,Source,Type,Weight\n0,a,b,Undirected,0.5\n1,c,a,Undirected,2\n",
        "\"from\" \"to\" \"w\"\n\"1\" \"b\" \"a\" 0.5\n\"2\" \"a\" \"c\" 2\n",
    ] {
        for bytes in saved_forms(text) {
            assert_eq!(read(bytes).unwrap(), ["b-a:0.5", "a-c:2"], "{text}");
        }
    }
}

#[test]
fn the_first_edge_is_no_header() {
    assert_eq!(read("a b\nc d\nc d\n").unwrap(), ["a-b:1", "c-d:1", "c-d:1"]);
    assert_eq!(read("New York,Los Angeles\n").unwrap(), ["New York-Los Angeles:1"]);
    assert_eq!(read("citing cited\n1 2\n").unwrap(), ["1-2:1"]);
}

#[test]
fn a_bad_edge_is_named() {
    assert_error(read("a b 1\nb c -1\n"), Some(2), "negative");
    assert_error(read("a b 1\nb c NaN\nc d 1\n"), Some(2), "`NaN` is not a finite number");
    assert_error(read("a pp b\nb pp c\n"), Some(1), "two names and perhaps a weight");
    assert_error(read("a,b\nb,c\nc,\n"), Some(3), "missing");
    assert_error(read("a b\nb c\nc\nd e\n"), Some(3), "1 cell");
    assert_error(read("a\nb\n"), Some(1), "no edge");
    assert_error(read("# nothing\n"), None, "no edges");
}
