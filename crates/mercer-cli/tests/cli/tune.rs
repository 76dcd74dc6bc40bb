//! `mercer tune`.

use serde_json::Value;

use crate::cv::held_out;
use crate::sandbox::{Sandbox, TWO_FILES, assert_close, bases};

const SIDES: &str = "--positive pos.fa --negative neg.fa";
const HEART: &str = "data/heart_scale --sample 80";

fn trials(json: &Value) -> &[Value] {
    json["trials"].as_array().unwrap()
}

/// The options that give `train` or `cv` the settings of a trial.
fn flags(trial: &Value) -> String {
    let weights = trial["values"]["class_weight"].as_str().filter(|&own| own == "balanced");
    let weights = weights.map_or("", |_| "--class-weight balanced");
    format!("--kernel {} -C {} {weights}", trial["kernel"].as_str().unwrap(), trial["c"])
}

#[test]
fn every_kind_of_input_needs_no_option() {
    let sandbox = Sandbox::new();
    sandbox.ok("gram pos.fa neg.fa --kernel spectrum:k=4 -o k.npy");
    sandbox.write("classes", "pos\n".repeat(12) + &"neg\n".repeat(12));
    let rings = (0..20).map(|i| format!("n{i} n{}\n", i / 10 * 10 + (i + 1) % 10));
    sandbox.write("edges", rings.collect::<String>() + "n0 n10\n");
    sandbox.write("nodes", (0..20).map(|i| format!("n{i}\tring{}\n", i / 10)).collect::<String>());
    for (input, chance) in [
        (SIDES, 0.5),
        ("data/protein/train.fa.gz --label-from header --sample 40 --folds 2", 0.25),
        ("data/text/train.jsonl.gz --sample 90", 0.3),
        (HEART, 0.5),
        ("k.npy --labels classes", 0.5),
        ("nodes --graph edges", 0.5),
    ] {
        let run = sandbox.ok(&format!("tune {input} --json -o best"));
        let json = run.json();
        let best = &json["best"];
        let means = trials(&json).iter().map(|trial| trial["mean"].as_f64().unwrap());
        let highest = means.fold(0.0, f64::max);
        let is_highest = highest - best["mean"].as_f64().unwrap() < 1e-9;
        assert!(is_highest || best["start"] == true || run.log.contains("passed over"), "{input}");
        assert!(highest > chance + 0.2, "{input}: {highest}");
        let input = input.trim_end_matches(" --folds 2");
        sandbox.ok(&format!("train {input} {} -o m", run.options("best: ")));
        assert!(sandbox.bytes("m") == sandbox.bytes("best"), "{input}");
    }
}

#[test]
fn a_signal_that_lies_in_its_position_is_found() {
    let sandbox = Sandbox::new();
    let record = |i: usize| {
        let mut letters = bases(&i.to_string(), 30);
        letters.insert_str([8, 20][i % 2], "GTAAG");
        format!(">s{i} {}\n{letters}\n", i % 2)
    };
    sandbox.write("sites.fa", (0..40).map(record).collect::<String>());
    let run = sandbox.ok("tune sites.fa --label-from header -C 1");
    let kernels = run.column("kernel");
    assert!(kernels[0] == "auto" && kernels[1].contains("aligned"), "{}", run.out);
    assert!(run.numbers("auroc")[1] > 0.95);
}

#[test]
fn each_trial_is_what_cv_gives() {
    let sandbox = Sandbox::new();
    let common = format!("{HEART} --tolerance 1e-7 --metric macro_f1 --json");
    let grid =
        "--kernel rbf --kernel linear --grid gamma=0.02,scale --grid class_weight=equal,balanced";
    let json = sandbox.ok(&format!("tune {common} {grid} -C 0.2 -o best")).json();
    assert_eq!(trials(&json).len(), 6);
    for trial in trials(&json) {
        let alone = sandbox.ok(&format!("cv {common} {}", flags(trial))).json();
        assert_eq!(trial["mean"], alone["macro_f1"], "{trial}");
    }
    sandbox.ok(&format!("train {HEART} --tolerance 1e-7 {} -o m", flags(&json["best"])));
    assert!(sandbox.bytes("m") == sandbox.bytes("best"));
}

#[test]
fn sharing_distances_changes_no_trial() {
    let sandbox = Sandbox::new();
    let row = |i: usize| {
        let value =
            |j: usize| format!(" {j}:{}", ((i * j * j) as f64).sin() + (i % 2) as f64 / 4.0);
        format!("{}{}\n", i % 2, (1..=40).map(value).collect::<String>())
    };
    sandbox.write("wide", (0..60).map(row).collect::<String>());
    let kernels = "--kernel rbf:gamma=0.01 --kernel rbf:sigma=2 --kernel rbf:gamma=0.1,weight=9";
    let common = "wide -C 0.5 --metric auroc --json";
    let json = sandbox.ok(&format!("tune {common} {kernels}")).json();
    assert_eq!(trials(&json).len(), 3);
    for trial in trials(&json) {
        let kernel = trial["kernel"].as_str().unwrap();
        let alone = sandbox.ok(&format!("cv {common} --kernel {kernel}")).json();
        assert_eq!(trial["mean"], alone["auroc"], "{trial}");
    }
}

#[test]
fn the_default_grid_grows_at_its_edge() {
    let sandbox = Sandbox::new();
    // A kernel this small needs a C above the grid's 100.
    let run = sandbox.ok(&format!("tune {HEART} --kernel linear:weight=3e-4 --metric accuracy"));
    assert!(run.numbers("C").contains(&1000.0), "{}", run.out);
    assert_eq!(run.column("note")[0], "best");
}

#[test]
fn keys_ranges_and_random_points() {
    let sandbox = Sandbox::new();
    let sum = format!("tune {SIDES} --kernel gkm:k=3+spectrum -C 1");
    let run = sandbox.ok(&format!("{sum} --grid gkm.l=4..5 --grid k=2 --grid 2.weight=0.5"));
    let mut kernels = run.column("kernel");
    kernels.sort_unstable();
    assert_eq!(kernels, [4, 5].map(|l| format!("gkm:l={l},k=3+spectrum:k=2,weight=0.5")));
    sandbox.fails(2, &format!("{sum} --grid weight=1,2"), &["several kernels", "spectrum.weight"]);

    let mut costs = sandbox.ok(&format!("tune {TWO_FILES} --grid c=0.1..10")).numbers("C");
    costs.sort_by(f64::total_cmp);
    assert_eq!(costs, [0.1, 0.316, 1.0, 3.16, 10.0]);
    let random = |seed| sandbox.ok(&format!("tune {HEART} --random 4 --seed {seed}")).numbers("C");
    // Besides those, it tries what `train` would choose.
    assert_eq!(random(0).len(), 5);
    assert_ne!(random(0), random(1));
}

#[test]
fn a_bad_grid_is_refused_before_the_input_is_read() {
    let sandbox = Sandbox::new();
    for (options, words) in [
        ("--grid C=", "needs a key and values"),
        ("--grid 1,10", "needs a key and values"),
        ("--grid C=1,0", "above zero"),
        ("--grid C=1,gamma=2", "give --grid for each"),
        ("--grid gamma=1,l0", "`l0`"),
        ("--grid k=2.5", "whole number"),
        ("--grid C=10..1", "must rise"),
        ("--grid C=1 --grid c=2", "twice"),
        ("--grid C=1,2 -C 3", "drop one"),
        (
            "--kernel rbf --grid gama=1",
            "no key `gama`; the keys are C, lambda, nu, epsilon and class_weight; for rbf: gamma",
        ),
        ("--kernel rbf:gamma=1 --grid gamma=2", "sets it"),
    ] {
        sandbox.fails(2, &format!("tune absent {options} -o m"), &[words]);
    }
    sandbox.fails(2, &format!("tune {SIDES} --grid gamma=1"), &["no key `gamma`", "for gkm: l, k"]);
    sandbox.fails(2, &format!("tune {SIDES} --kernel gkm --kernel rbf"), &["rbf takes"]);
    sandbox.fails(2, &format!("train {SIDES} --kernel gkm --kernel spectrum -o m"), &["--kernel"]);
}

#[test]
fn a_failed_point_does_not_lose_the_search() {
    let sandbox = Sandbox::new();
    let line = format!("tune {SIDES} --kernel gkm:k=4 -C 1");
    let run = sandbox.ok(&format!("{line} --grid l=3,6 -o m"));
    run.says(&["1 of 2 points failed", "saved m"]);
    assert_eq!(run.column("kernel"), ["gkm:l=6,k=4", "gkm:l=3,k=4"]);
    assert!(run.column("note")[1].starts_with("failed: kernel gkm"), "{}", run.out);
    sandbox.fails(2, &format!("{line} --grid l=2,3 -o x"), &["every point", "kernel gkm"]);
}

#[test]
fn a_nested_search_scores_each_fold_with_its_own_winner() {
    let sandbox = Sandbox::new();
    let common = format!("{HEART} --folds 3 --tolerance 1e-7");
    let line = format!("tune {common} --grid C=0.1,10 --grid gamma=0.01,0.1,1 --nested");
    let (json, nested) = (sandbox.ok(&format!("{line} --json")).json(), held_out(&sandbox, &line));
    nested.says(&["nested cross-validation: auroc"]);
    let winners = json["nested"]["winners"].as_array().unwrap();
    assert_eq!(winners.len(), 3);
    for (fold, winner) in (1..).zip(winners) {
        let alone = held_out(&sandbox, &format!("cv {common} {}", flags(winner)));
        let [found, expected] = [&nested, &alone].map(|table| {
            let rows = table.numbers("score").into_iter().zip(table.numbers("fold"));
            rows.filter(|&(_, own)| own == f64::from(fold)).map(|row| row.0).collect::<Vec<_>>()
        });
        assert_close(&found, &expected, 1e-4);
    }
}

#[test]
fn a_point_that_ranks_well_but_gives_one_label_does_not_win() {
    let sandbox = Sandbox::new();
    let row = |i: usize| format!("{} 1:{}\n", i < 10, f64::from(i < 10) + i as f64 / 500.0);
    sandbox.write("rare", (0..60).map(row).collect::<String>());
    let search = "tune rare --kernel linear --grid C=0.001,10 --json";
    assert_eq!(sandbox.ok(search).json()["best"]["c"], 10.0);
    assert_eq!(sandbox.ok(&format!("{search} --metric auroc")).json()["best"]["c"], 0.001);
}
