//! What `predict` writes.

use crate::sandbox::{Sandbox, TWO_FILES, assert_close, fasta};

#[test]
fn a_threshold_moves_the_boundary_between_two_classes() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    let plain = sandbox.ok("predict m pos.fa neg.fa");
    assert_eq!(plain.header(), ["id", "label", "score"]);
    assert_eq!(plain.column("label"), [["positive"; 12], ["negative"; 12]].concat());
    let scores = plain.numbers("score");
    for threshold in [scores[3], scores[20]] {
        let moved = sandbox.ok(&format!("predict m pos.fa neg.fa --threshold {threshold}"));
        let labels: Vec<_> =
            scores.iter().map(|&s| if s > threshold { "positive" } else { "negative" }).collect();
        assert_eq!((moved.column("label"), moved.numbers("score")), (labels, scores.clone()));
    }
}

#[test]
fn several_classes_get_a_runner_up_and_can_be_unassigned() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.train("three.fa --label-from header --kernel spectrum:k=4")["multiclass"],
        "one-vs-rest"
    );
    let run = sandbox.ok("predict m three.fa neg.fa --all-scores --threshold 0.2");
    assert_eq!(
        run.header(),
        ["id", "label", "score", "runner_up", "margin", "ap1", "ebox", "gata"]
    );
    for row in 0..36 {
        let mut ranked = ["ap1", "ebox", "gata"].map(|class| (run.numbers(class)[row], class));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let [(best, class), (next, runner_up), _] = ranked;
        assert_eq!(run.column("label")[row], if best < 0.2 { "unassigned" } else { class });
        assert_eq!(run.column("runner_up")[row], runner_up);
        assert_eq!((run.numbers("score")[row], run.numbers("margin")[row]), (best, best - next));
    }
    assert!(run.column("label").contains(&"unassigned") && run.column("label").contains(&"ebox"));
}

#[test]
fn one_vs_one_scores_are_votes() {
    let sandbox = Sandbox::new();
    sandbox.train("three.fa --label-from header --kernel spectrum:k=4 --multiclass ovo");
    let run = sandbox.ok("predict m three.fa");
    assert_eq!(run.column("label"), [["gata"; 8], ["ap1"; 8], ["ebox"; 8]].concat());
    assert_eq!(run.numbers("score"), [2.0; 24]);
    let support = sandbox.ok("inspect m --support-vectors");
    let sides = support.column("positive").into_iter().zip(support.column("negative"));
    assert!(
        support
            .column("label")
            .into_iter()
            .zip(sides)
            .all(|(own, (a, b))| a != b && [a, b].contains(&own))
    );
}

#[test]
fn batches_keep_order_and_share_one_warning() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    let unit = fasta("x", "", "TGANTCA", 1) + &fasta("y", "", "GGGCGGGG", 2);
    sandbox.write("unit.fa", &unit);
    sandbox.write("many.fa", unit.repeat(12_000));
    let run = sandbox.ok("predict m many.fa");
    assert_eq!(run.column("id"), ["x1", "y1", "y2"].repeat(12_000));
    assert_close(
        &run.numbers("score"),
        &sandbox.ok("predict m unit.fa").numbers("score").repeat(12_000),
        1e-6,
    );
    run.says(&["12000 records", "`x1` (many.fa, line 1)"]);
    assert_eq!(run.log.matches("warning").count(), 1);
}

#[test]
fn every_form_of_a_sequence_scores_alike() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    let score = |text: &str| sandbox.pipe("predict m -", text.as_bytes()).numbers("score");
    let expected = score(">a\nTTGACTCAGGC\n");
    for text in [
        "\u{feff}\r\n> a b\r\nttgac\r\nTCAGGC",
        "@a\nTTGACTCAGGC\n+\n@IIIIIIIIII\n",
        "TTGACTCAGGC\n",
        ">rna\nUUGACUCAGGC\n",
        ">other-strand\nGCCTGAGTCAA\n",
    ] {
        assert_close(&score(text), &expected, 1e-6);
    }
    sandbox.write("list", "TTGACTCAGGC\n");
    sandbox.fails(1, "predict m list --format fasta", &["list, line 1"]);
}

#[test]
fn an_empty_file_gives_an_empty_table_and_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    assert_eq!(
        sandbox.ok("predict m -").says(&["standard input holds no records"]).out,
        "id\tlabel\tscore\n"
    );
}

#[test]
fn a_threshold_on_votes_is_a_number_of_votes() {
    let sandbox = Sandbox::new();
    sandbox.train("three.fa --label-from header --kernel spectrum --multiclass ovo");
    for line in ["predict m three.fa", "eval m three.fa --label-from header"] {
        sandbox.fails(2, &format!("{line} --threshold 0.8"), &["are votes", "--probability"]);
    }
    assert_eq!(sandbox.ok("predict m three.fa --threshold 3").column("label"), ["unassigned"; 24]);
    assert!(
        !sandbox.ok("predict m three.fa --threshold 2").column("label").contains(&"unassigned")
    );
}
