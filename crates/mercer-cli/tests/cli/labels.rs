//! Every way to give classes.

mod missing;

use serde_json::json;

use crate::sandbox::{Sandbox, TWO_FILES, assert_close, fasta};

const K4: &str = "--kernel spectrum:k=4";

/// `three.fa` with each header made anew from its id and class.
fn reheaded(sandbox: &Sandbox, header: impl Fn(&str, &str) -> String) -> String {
    let line = |line: &str| match line.strip_prefix('>').and_then(|rest| rest.split_once(' ')) {
        Some((id, class)) => format!(">{}\n", header(id, class)),
        None => format!("{line}\n"),
    };
    sandbox.text("three.fa").lines().map(line).collect()
}

fn table(sandbox: &Sandbox) -> String {
    let text = sandbox.text("three.fa");
    text.lines()
        .filter_map(|line| line.strip_prefix('>'))
        .map(|row| row.replace(' ', "\t") + "\n")
        .collect()
}

#[test]
fn all_routes_give_one_model() {
    let sandbox = Sandbox::new();
    sandbox.write("bare.fa", reheaded(&sandbox, |_, class| class.into()));
    sandbox.write("tagged.fa", reheaded(&sandbox, |id, class| format!("{id} len=48 tf={class};x")));
    sandbox.write("uniprot.fa", reheaded(&sandbox, |id, _| format!("sp|{id}|NAME some protein")));
    sandbox.write("labels.tsv", format!("id\tclass\n{}", table(&sandbox)));
    sandbox.write("gata.fa", fasta("g", "", "AGATAAG", 8));
    sandbox.write("ap1.fasta", fasta("a", "", "TGACTCA", 8));
    sandbox.write("ebox", fasta("e", "", "CCACGTGG", 8));

    sandbox.train(&format!("three.fa --label-from header {K4}"));
    let expected = sandbox.ok("predict m pos.fa --all-scores").out;
    for route in [
        "bare.fa --label-from header",
        r"tagged.fa --label-pattern tf=(\w+)",
        "three.fa --labels labels.tsv",
        r"uniprot.fa --labels labels.tsv --id-pattern \|(.+)\|",
        "gata.fa ap1.fasta ebox",
    ] {
        assert_eq!(
            sandbox.train(&format!("{route} {K4}"))["classes"],
            json!(["ap1", "ebox", "gata"])
        );
        assert_eq!(sandbox.ok("predict m pos.fa --all-scores").out, expected, "{route}");
        let report = sandbox.ok(&format!("eval m {route} --json")).json();
        assert_eq!(report["confusion"], json!([[8, 0, 0], [0, 8, 0], [0, 0, 8]]), "{route}");
    }
}

#[test]
fn the_positive_class_is_the_later_or_the_named_one() {
    let sandbox = Sandbox::new();
    let (ten, nine) = (fasta("p", "10", "TGACTCA", 6), fasta("n", "9", "GGGCGGGG", 6));
    sandbox.write("a.fa", format!("{ten}{nine}"));
    sandbox.write("b.fa", format!("{nine}{ten}"));
    let train =
        |options| sandbox.train(&format!("{options} --label-from header {K4} --tolerance 1e-7"));
    assert_eq!(train("a.fa")["classes"], json!(["9", "10"]));
    assert_eq!(train("b.fa")["positive"], "10");
    let scores = sandbox.ok("predict m pos.fa").numbers("score");

    assert_eq!(train("b.fa --positive-label 9")["positive"], "9");
    let flipped = sandbox.ok("predict m pos.fa");
    assert_close(&flipped.numbers("score"), &scores.iter().map(|s| -s).collect::<Vec<_>>(), 1e-5);
    assert_eq!(flipped.column("label"), ["10"; 12]);
    let run = sandbox.ok("eval m --positive neg.fa --negative pos.fa --json");
    assert_eq!(run.says(&["`positive` is the model's class `9`"]).json()["auroc"], 1.0);

    sandbox.fails(
        2,
        "train a.fa --label-from header --positive-label 8 -o x",
        &["`8`", "`9`, `10`"],
    );
    sandbox.fails(
        2,
        "train three.fa --label-from header --positive-label ap1 -o x",
        &["two classes"],
    );
}

#[test]
fn test_files_match_the_training_files_of_their_class() {
    let sandbox = Sandbox::new();
    for (name, source) in [
        ("train.ap1.fa", "pos.fa"),
        ("train.sp1.fa", "neg.fa"),
        ("test.ap1.fa", "pos.fa"),
        ("sp1_test.fa", "neg.fa"),
    ] {
        sandbox.write(name, sandbox.bytes(source));
    }
    sandbox.train(&format!("train.ap1.fa train.sp1.fa {K4}"));
    assert_eq!(
        sandbox.ok("eval m sp1_test.fa test.ap1.fa --json").json()["confusion"],
        json!([[12, 0], [0, 12]])
    );
    let one_class = sandbox.ok("eval m test.ap1.fa --json").json();
    assert_eq!((&one_class["accuracy"], one_class.get("auroc")), (&json!(1.0), None));
    sandbox.write("set.a", sandbox.bytes("pos.fa"));
    sandbox.write("set.b.FASTA", sandbox.bytes("neg.fa"));
    sandbox.ok(&format!("train set.a set.b.FASTA {K4} -o x")).says(&["`set.a`", "`set.b`"]);
    sandbox.fails(
        2,
        "eval m pos.fa neg.fa",
        &["no class `neg`, `pos`", "`train.ap1`", "--positive"],
    );
}

#[test]
fn unseen_classes_are_named_and_count_as_errors() {
    let sandbox = Sandbox::new();
    sandbox.train(&format!("three.fa --label-from header {K4}"));
    sandbox.write("new.fa", fasta("s", "sp1 like", "GGGCGGGG", 3));
    let run = sandbox.ok("eval m three.fa new.fa --label-from header --json");
    let report = run.says(&["3 records", "`sp1 like` (3)"]).json();
    assert_eq!((&report["records"], &report["accuracy"]), (&json!(27), &json!(24.0 / 27.0)));
    assert_eq!(
        (&report["known_accuracy"], &report["classes"][3]),
        (&json!(1.0), &json!("sp1 like"))
    );
    assert_eq!(report["unseen_classes"], json!({"sp1 like": 3}));
    let text = sandbox.ok("eval m three.fa new.fa --label-from header").out;
    for line in ["unseen_records\t3\n", "\naccuracy\t0.8889\n", "ebox\t0\t8\t0\t0\n"] {
        assert!(text.contains(line), "{text}");
    }
    sandbox.fails(1, "eval m new.fa --label-from header", &["`sp1 like`", "`ap1`"]);
    sandbox.fails(2, "eval m --positive pos.fa --negative neg.fa", &["two classes"]);
}

#[test]
fn one_class_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("one.fa", fasta("a", "ap1", "TGACTCA", 5));
    sandbox.write("empty.fa", "\n");
    sandbox.fails(1, "train one.fa --label-from header -o m", &["only one class, `ap1`"]);
    sandbox.fails(2, "train one.fa -o m", &["no classes", "--label-from header"]);
    sandbox.fails(
        1,
        "train --positive pos.fa --negative empty.fa -o m",
        &["empty.fa holds no records"],
    );
    sandbox.fails(2, "train --positive pos.fa --negative pos.fa -o m", &["both"]);
    sandbox.fails(2, "train --positive pos.fa --negative ./pos.fa -o m", &["both"]);
}

#[test]
fn uniprot_headers_are_not_classes_but_rare_genera_are() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "u.fa",
        reheaded(&sandbox, |id, _| format!("sp|{id}|X_HUMAN Protein {id} OS=Homo sapiens")),
    );
    let header = "`sp|g1|X_HUMAN Protein g1 OS=Homo sapiens`";
    sandbox.fails(
        1,
        "train u.fa --label-from header -o m",
        &[header, "`Protein g1 OS=Homo sapiens`", "--label-pattern"],
    );
    sandbox.write(
        "rare.fa",
        reheaded(&sandbox, |id, class| format!("{id} {}", if class == "ap1" { class } else { id })),
    );
    assert_eq!(
        sandbox.train(&format!("rare.fa --label-from header {K4}"))["classes"]
            .as_array()
            .unwrap()
            .len(),
        17
    );
}

#[test]
fn an_id_that_a_table_spells_otherwise_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("labels.tsv", table(&sandbox).replace("a2\t", "A2\t"));
    sandbox.fails(1, "train three.fa --labels labels.tsv -o m", &["labels.tsv", "`a2`"]);
    sandbox.write("u.fa", reheaded(&sandbox, |id, _| format!("sp|P0{id}|X")));
    sandbox.write("labels.tsv", "P0g1\tx\n");
    sandbox.fails(
        1,
        "train u.fa --labels labels.tsv -o m",
        &["`sp|P0g1|X`", "`P0g1`", "--id-pattern"],
    );
    sandbox.fails(2, "train three.fa --label-pattern gata -o m", &["no group"]);
    sandbox.fails(2, "train three.fa --label-pattern ( -o m", &["--label-pattern"]);
}

#[test]
fn text_comes_back_as_typed_and_stays_text() {
    let sandbox = Sandbox::new();
    let latin1 = sandbox
        .text("three.fa")
        .replace("gata", "é 007")
        .chars()
        .map(|c| c as u8)
        .collect::<Vec<_>>();
    sandbox.write("latin.fa", latin1);
    sandbox.fails(1, "train latin.fa --label-from header -o m", &["line 1", "--encoding"]);
    sandbox.train(&format!("latin.fa --label-from header --encoding latin1 {K4}"));
    assert_eq!(sandbox.ok("predict m three.fa").column("label")[0], "é 007");

    sandbox.train(TWO_FILES);
    assert_eq!(sandbox.pipe("predict m -", b">=cmd()\nTGACTCA\n").column("id"), ["'=cmd()"]);
}

#[test]
fn swapped_sides_are_caught() {
    let sandbox = Sandbox::new();
    for (name, source) in [("bound", "pos.fa"), ("test.bound", "pos.fa"), ("unbound", "neg.fa")] {
        sandbox.write(&format!("{name}.fa"), sandbox.bytes(source));
    }
    sandbox.train(&format!("bound.fa unbound.fa {K4}"));
    let sides = "--positive test.bound.fa --negative neg.fa";
    sandbox.fails(2, &format!("eval m {sides}"), &["test.bound.fa", "--positive-label bound"]);
    sandbox.fails(2, "features --model m --positive pos.fa --negative unbound.fa", &["swap"]);
    sandbox
        .ok("eval m --positive pos.fa --negative neg.fa --quiet")
        .says(&["`unbound`", "swapped"]);
    sandbox.train(&format!("bound.fa unbound.fa {K4} --positive-label bound"));
    let run = sandbox.ok(&format!("eval m {sides} --json --quiet"));
    assert_eq!((&run.json()["auroc"], run.log.as_str()), (&json!(1.0), ""));
}

#[test]
fn files_of_one_name_do_not_merge_in_training() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("more")).unwrap();
    sandbox.write("more/pos.fa", fasta("q", "", "TGACTCA", 3));
    sandbox.fails(1, "train pos.fa more/pos.fa neg.fa -o m", &["pos.fa and more/pos.fa", "`pos`"]);
    sandbox.train(&format!("pos.fa neg.fa {K4}"));
    assert_eq!(sandbox.ok("eval m pos.fa more/pos.fa --json").json()["records"], 15);
}

#[test]
fn a_lineage_is_not_cut_at_a_space() {
    let sandbox = Sandbox::new();
    let classes = |header: &dyn Fn(&str, &str) -> String| {
        sandbox.write("in.fa", reheaded(&sandbox, header));
        sandbox.train(&format!("in.fa --label-from header {K4}"))["classes"].clone()
    };
    assert_eq!(
        classes(&|_, class| format!("Fungi;{class};Incertae sedis;"))[0],
        "Fungi;ap1;Incertae sedis;"
    );
    assert_eq!(
        classes(&|_, class| format!("k__Fungi; g__{class}; s__"))[0],
        "k__Fungi; g__ap1; s__"
    );
    assert_eq!(classes(&|id, class| format!("{id};tax=f:{class},g:X y;"))[0], "f:ap1,g:X y");
    assert_eq!(classes(&|id, class| format!("{id};size=2; {class}"))[0], "ap1");
    assert_eq!(classes(&|id, class| format!("{id} Fungi;{class};X y"))[0], "Fungi;ap1;X y");
    sandbox.write("in.fa", reheaded(&sandbox, |_, class| format!("{} {class}", &class[..1])));
    sandbox
        .ok(&format!("train in.fa --label-from header {K4} -q -o m"))
        .says(&["--label-pattern '(.*)'"]);
}

#[test]
fn an_id_may_hold_a_space() {
    let sandbox = Sandbox::new();
    sandbox.train(&format!("three.fa --label-from header {K4}"));
    let expected = sandbox.ok("predict m three.fa").numbers("score");
    let name = |id: &str| format!("flu/New York/{id}|2020");
    sandbox.write("in.fa", reheaded(&sandbox, |id, _| name(id)));
    let (short, rows) = (table(&sandbox), |value: fn(&str) -> &str| {
        let row = |(id, class)| format!("{}\t{}\n", name(id), value(class));
        table(&sandbox).lines().filter_map(|row| row.split_once('\t')).map(row).collect::<String>()
    });
    sandbox.write("short.tsv", short);
    sandbox.write("whole.tsv", rows(|class| class));
    sandbox.write("weights.tsv", rows(|_| "1"));
    for route in ["whole.tsv --sample-weights weights.tsv", r"short.tsv --id-pattern /(\w+)\|"] {
        sandbox.train(&format!("in.fa --labels {route} {K4}"));
        let run = sandbox.ok("predict m in.fa");
        assert_close(&run.numbers("score"), &expected, 1e-6);
        assert_eq!(run.column("id")[..2], [name("g1"), name("g2")]);
    }
    assert_eq!(sandbox.ok("eval m in.fa --labels whole.tsv --json").json()["accuracy"], 1.0);
    assert_eq!(
        sandbox.ok("predict m in.fa --groups whole.tsv --only ap1").column("label"),
        ["ap1"; 8]
    );
}

#[test]
fn descriptions_that_partly_recur_are_refused_or_doubted() {
    let sandbox = Sandbox::new();
    let text = reheaded(&sandbox, |id, class| {
        format!("{id} {} protein OS=Mus musculus", if class == "ap1" { "Unknown" } else { id })
    });
    sandbox.write("uniprot.fa", &text);
    sandbox.fails(
        1,
        "train uniprot.fa --label-from header -o m",
        &["16 of the 24", "--label-pattern"],
    );
    sandbox.write("other.fa", text.replace(" OS=Mus musculus", ""));
    sandbox
        .ok(&format!("train other.fa --label-from header {K4} -o m --quiet"))
        .says(&["16 of the 24 records are alone"]);
}
