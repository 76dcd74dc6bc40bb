//! Tables with several kinds of column.

use mercer::gram::random::uniform;

use crate::sandbox::{Sandbox, assert_close, bases};

const WORDS: [&str; 12] = [
    "printer", "screen", "invoice", "cable", "report", "window", "folder", "backup", "router",
    "laptop", "password", "mailbox",
];

/// Tickets whose class is the vote of three coins. Each coin shows in one of `hours`, `notes` and
/// `guide`, if that is among the `telling`; else the column shows a coin of its own.
fn tickets(rows: std::ops::Range<usize>, telling: &[&str]) -> String {
    let row = |at: usize| {
        let coin = |seed: u64| uniform(seed, at) < 0.5;
        let shown = |name, seed| coin(if telling.contains(&name) { seed } else { seed + 10 });
        let votes = ["hours", "notes", "guide"].into_iter().zip(1..);
        let votes = votes.filter(|own| telling.contains(&own.0)).map(|(_, seed)| coin(seed));
        let is_urgent = 2 * votes.filter(|&vote| vote).count() > telling.len();
        let hours = 10.0 * uniform(4, at) + if shown("hours", 1) { 12.0 } else { 0.0 };
        let word = |seed| WORDS[(12.0 * uniform(seed, at)) as usize];
        let state = if shown("notes", 2) { "crashed" } else { "works" };
        let site = if shown("guide", 3) { "TGACTCATGCAA" } else { "" };
        let guide = bases(&at.to_string(), 30 - site.len()) + site;
        let (a, b, c, team) = (word(5), word(6), word(7), ["red", "blue"][at % 2]);
        let label = if is_urgent { "urgent" } else { "calm" };
        format!("{hours:.2},{team},the {a} and {b} {state} near the {c},{guide},{label}\n")
    };
    "hours,team,notes,guide,label\n".to_owned() + &String::from_iter(rows.map(row))
}

fn sandbox(telling: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", tickets(0..300, telling));
    sandbox.write("test.csv", tickets(300..500, telling));
    sandbox
}

fn accuracy(sandbox: &Sandbox, options: &str) -> f64 {
    sandbox.train(&format!("train.csv {options}"));
    sandbox.ok("eval m test.csv --json").json()["accuracy"].as_f64().unwrap()
}

const ALL: [&str; 3] = ["hours", "notes", "guide"];

#[test]
fn three_useful_fields_beat_each_alone() {
    let sandbox = sandbox(&ALL);
    for alone in [
        "--text-column notes",
        "--sequence-column guide",
        "--ignore-column notes --ignore-column guide",
    ] {
        assert!(accuracy(&sandbox, alone) < 0.85, "{alone}");
    }
    assert!(accuracy(&sandbox, "") > 0.97);
    let folds = sandbox.ok("cv train.csv --json").json();
    assert!(folds["accuracy"].as_f64().unwrap() > 0.95, "{folds}");
    sandbox.ok("tune train.csv --folds 3 -o tuned");
    assert!(sandbox.ok("eval tuned test.csv --json").json()["accuracy"].as_f64().unwrap() > 0.97);
}

#[test]
fn useless_fields_leave_the_model_of_the_useful_one() {
    for (name, alone) in [
        ("hours", "--ignore-column notes --ignore-column guide"),
        ("notes", "--text-column notes"),
        ("guide", "--sequence-column guide"),
    ] {
        let sandbox = sandbox(&[name]);
        sandbox.ok("train train.csv -o all").says(&["left out, as nothing is gained"]);
        sandbox.train(&format!("train.csv {alone}"));
        assert!(sandbox.bytes("all") == sandbox.bytes("m"), "{name}");
    }
}

#[test]
fn shuffled_labels_give_chance() {
    let sandbox = sandbox(&ALL);
    sandbox.write(
        "coins",
        String::from_iter((0..300).map(|at| format!("{}\n", uniform(99, at) < 0.5))),
    );
    let folds = sandbox.ok("cv train.csv --labels coins --json").json();
    assert_close(&[folds["auroc"].as_f64().unwrap()], &[0.5], 0.1);
}

#[test]
fn each_column_is_weighed_and_explained() {
    let sandbox = sandbox(&ALL);
    sandbox.train("train.csv");
    let weights = sandbox.ok("weights m --class urgent --top 4");
    let terms = weights.column("term");
    assert!(ALL.iter().all(|name| terms[..3].contains(name)) && terms[3] == "team", "{terms:?}");
    assert!(weights.numbers("weight")[3] < weights.numbers("weight")[2] / 4.0);
    assert!(terms[4..].iter().all(|term| term.starts_with("notes: ")), "{terms:?}");

    assert_eq!(
        sandbox.ok("weights m --class calm").numbers("weight")[..4],
        weights.numbers("weight")[..4]
    );

    // Only the note differs, so its contribution makes the whole difference of the scores.
    let row = |notes| format!("3,red,{notes},{}\n", bases("new", 30));
    sandbox.write("new.csv", "HOURS,team,Notes,guide\n".to_owned() + &row("crashed") + &row("NA"));
    let (why, scores) =
        (sandbox.ok("explain m new.csv --class urgent"), sandbox.ok("predict m new.csv"));
    let (scores, all) = (scores.numbers("score"), why.numbers("contribution"));
    let notes = why.column("term").into_iter().zip(all).filter(|own| own.0 == "notes");
    let notes = Vec::from_iter(notes.map(|own| own.1));
    assert!(notes[0] > notes[1]);
    assert_close(
        &[notes[0] - notes[1], why.numbers("score")[0]],
        &[scores[0] - scores[1], scores[0]],
        1e-6,
    );

    sandbox.ok("report m test.csv -o page.html");
    assert!(sandbox.text("page.html").contains("How much each column counts"));
    sandbox.write("lacking.csv", "hours,team,notes\n3,red,crashed\n");
    sandbox.fails(1, "predict m lacking.csv", &["no column `guide`"]);
}

#[test]
fn a_column_counts_under_rbf_though_its_slope_at_the_mean_is_zero() {
    let sandbox = Sandbox::new();
    let row = |at| {
        let [noise, x] = [1, 2].map(|seed| 2.0 * uniform(seed, at) - 1.0);
        format!("{noise:.3},{x:.3},{}\n", x.abs() > 0.5)
    };
    sandbox.write("ring.csv", "noise,x,label\n".to_owned() + &String::from_iter((0..200).map(row)));
    sandbox.train("ring.csv");
    let weights = sandbox.ok("weights m --class true");
    assert_eq!(weights.column("term"), ["x", "noise"]);
    assert!(weights.numbers("weight")[0] > 2.0 * weights.numbers("weight")[1]);
}

#[test]
fn a_column_that_is_the_label_in_other_words_is_left_out() {
    let sandbox = Sandbox::new();
    let row = |at: usize| {
        let (word, name) = (WORDS[at % 12], ["first", "second"][at % 2]);
        let rest = format!(r#""label": {}, "label_text": "{name}", "tags": ["a"]"#, at % 2);
        format!("{{\"text\": \"a {word} for room {at}\", {rest}}}\n")
    };
    sandbox.write("hub.jsonl", String::from_iter((0..48).map(row)));
    sandbox.ok("train hub.jsonl -o m").says(&["`label_text` gives every label away"]);
    assert_eq!(sandbox.pipe("predict m -", b"a printer").column("label"), ["0"]);
}

#[test]
fn options_name_the_fields_and_a_kernel_keeps_to_those_that_it_compares() {
    let sandbox = sandbox(&ALL);
    let named = "--text-column notes --sequence-column guide --keep-column hours";
    assert!(accuracy(&sandbox, named) > 0.97);
    let run = sandbox.ok("train train.csv --kernel linear -o m");
    run.says(&["`guide`: left out, as kernel linear does not compare sequences"]);
    sandbox.write("other.csv", "hours,notes,label\n3,the printer is out of order,calm\n");
    sandbox.fails(1, "train train.csv other.csv -o m", &["other.csv"]);
}

#[test]
fn a_regression_adds_the_fields_up() {
    let sandbox = sandbox(&ALL);
    for name in ["train.csv", "test.csv"] {
        let text = sandbox.text(name);
        let cost = |line: &str| {
            let hours: f64 = line.split(',').next().unwrap().parse().unwrap();
            format!("{line},{}\n", hours + 12.0 * f64::from(line.contains("crashed")))
        };
        let rows = String::from_iter(text.lines().skip(1).map(cost));
        sandbox.write(name, "hours,team,notes,guide,label,cost\n".to_owned() + &rows);
    }
    sandbox.train("train.csv --task svr --label-column cost --ignore-column label");
    assert!(sandbox.ok("eval m test.csv --json").json()["r2"].as_f64().unwrap() > 0.95);
}

#[test]
fn records_that_share_any_sequence_or_text_share_a_fold() {
    let sandbox = Sandbox::new();
    // Each guide has three doses, one label at random, and a longer note of its own. Some are missing.
    let row = |at: usize| {
        let guide = if at < 240 { bases(&(at / 3).to_string(), 30) } else { String::new() };
        let notes = String::from_iter(
            (0..8).map(|seed| format!(" {}", WORDS[(12.0 * uniform(seed, at)) as usize])),
        );
        format!("{},{guide},{notes},{}\n", at % 3, uniform(99, at / 3) < 0.5)
    };
    sandbox.write(
        "doses.csv",
        "dose,guide,notes,label\n".to_owned() + &String::from_iter((0..270).map(row)),
    );
    let auroc =
        |more| sandbox.ok(&format!("cv doses.csv --json {more}")).json()["auroc"].as_f64().unwrap();
    assert!(auroc("") < 0.7 && auroc("--groups none --sequence-column guide") > 0.9);
    sandbox.ok("train doses.csv -o m").says(&["`guide` is the sequence"]);
}

#[test]
fn missing_sequences_and_an_empty_comment_displace_nothing() {
    let sandbox = sandbox(&ALL);
    let blank = |(at, line): (usize, &str)| {
        let guide = line.split(',').nth(3).unwrap();
        format!("{}\n", if at % 10 == 9 { line.replace(guide, "") } else { line.into() })
    };
    sandbox.write(
        "train.csv",
        String::from_iter(sandbox.text("train.csv").lines().enumerate().map(blank)),
    );
    assert!(accuracy(&sandbox, "") > 0.93);

    let rows = (0..20).map(|at| format!("{at}.5,,{}\n", at < 10));
    sandbox.write("bare.csv", "depth,comment,label\n".to_owned() + &String::from_iter(rows));
    sandbox.ok("train bare.csv -o m").says(&["numeric: `depth`"]);
}
