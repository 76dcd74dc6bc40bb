//! Copies and overlapping sequences share a fold without being asked to.

use std::collections::HashMap;

use crate::cv::held_out;
use crate::sandbox::{Run, Sandbox, bases};

fn flip(sequence: &str) -> String {
    sequence.chars().rev().map(|base| ['T', 'G', 'C', 'A']["ACGT".find(base).unwrap()]).collect()
}

/// A number from 0 to 1 that depends only on `seed`.
pub fn uniform(seed: &str) -> f64 {
    let digit = |base| "ACGT".find(base).unwrap() as f64;
    bases(seed, 12).chars().fold(0.0, |sum, base| (sum + digit(base)) / 4.0)
}

/// 60 rows of noise, three times over, with a donor that has nothing to do with the copies.
fn copied_rows() -> String {
    let row = |i: usize| {
        let cells = [0, 1, 2, 3].map(|column| uniform(&format!("{} {column}", i % 60)).to_string());
        format!("{},{},d{}\n", cells.join(","), ["no", "yes"][i % 2], i / 36)
    };
    "a,b,c,d,label,donor\n".to_owned() + &(0..180).map(row).collect::<String>()
}

const ROWS: &str = "rows.csv --kernel rbf:gamma=5 -C 10";

fn auroc(sandbox: &Sandbox, options: &str) -> f64 {
    sandbox.ok(&format!("cv {options} --json")).json()["auroc"].as_f64().unwrap()
}

#[track_caller]
fn assert_together(held: &Run, family: impl Fn(usize) -> usize) {
    let mut folds = HashMap::new();
    for (record, fold) in held.column("fold").into_iter().enumerate() {
        assert_eq!(*folds.entry(family(record)).or_insert(fold), fold, "record {record}");
    }
    assert!(!held.log.contains("warning"), "{}", held.log);
}

#[test]
fn copies_of_every_kind_share_a_fold() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.csv", copied_rows());
    let sequence = |i: usize| {
        let own = bases(&(i % 60).to_string(), 20);
        format!(">s{i} {}\n{}\n", i % 2, [own.clone(), flip(&own), own.to_lowercase()][i / 60])
    };
    sandbox.write("dna.fa", (0..180).map(sequence).collect::<String>());
    let document = |i: usize| {
        let words = [0, 1, 2].map(|word| bases(&format!("{} {word}", i % 60), 6));
        let text = [words.join(" "), words.join("  "), words.join(" ").to_lowercase()];
        format!("__label__{} {}\n", i % 2, text[i / 60])
    };
    sandbox.write("text", (0..180).map(document).collect::<String>());
    sandbox.ok("gram dna.fa --kernel spectrum -o k.npy");
    sandbox.write("classes", "0\n1\n".repeat(90));
    let table = format!("{ROWS} --ignore-column donor");
    for input in
        [&table, "dna.fa --label-from header --kernel spectrum", "text", "k.npy --labels classes"]
    {
        assert_together(&held_out(&sandbox, &format!("cv {input}")), |record| record % 60);
        let [honest, leaked] =
            ["", "--groups none"].map(|own| auroc(&sandbox, &format!("{input} {own}")));
        // The standard error of an AUROC of 60 records of noise is 0.075.
        assert!(honest < 0.73 && leaked > 0.95, "{input}: {honest} {leaked}");
    }
    assert_together(&held_out(&sandbox, &format!("tune {table}")), |record| record % 60);
}

#[test]
fn copies_in_different_groups_are_not_trained_on() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.csv", copied_rows());
    for folds in ["5", "loo"] {
        let options = format!("{ROWS} --groups donor --folds {folds}");
        assert_together(&held_out(&sandbox, &format!("cv {options}")), |record| record / 36);
        assert!(auroc(&sandbox, &options) < 0.7);
    }
}

#[test]
fn a_table_of_folds_is_taken_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.csv", copied_rows());
    sandbox
        .write("folds", (0..180).map(|i| format!("{}\t{}\n", i + 1, i / 90)).collect::<String>());
    let run = sandbox.ok(&format!("cv {ROWS} --ignore-column donor --folds folds --json"));
    assert!(run.says(&["a duplicate", "180 records"]).json()["auroc"].as_f64().unwrap() > 0.95);
}

#[test]
fn a_missing_group_is_no_group() {
    let sandbox = Sandbox::new();
    let row = |i: usize| format!("{},{},{}\n", uniform(&i.to_string()), i % 2, ["NA", "a"][i / 18]);
    sandbox.write("t.csv", "x,label,donor\n".to_owned() + &(0..20).map(row).collect::<String>());
    sandbox.ok("cv t.csv --groups donor").says(&["of 19 groups"]);
}

#[test]
fn overlapping_windows_share_a_fold() {
    let sandbox = Sandbox::new();
    // Three windows on each of 20 peaks, the last of which overlaps only the middle one.
    let windows = |step: usize| {
        let window = |n: usize| {
            let own = &bases(&format!("peak {}", n / 3), 200)[n % 3 * step..][..60];
            let own = if n.is_multiple_of(4) { flip(own) } else { own.to_lowercase() };
            format!(">w{n} {}\nN{own}N\n", n / 3 % 2)
        };
        sandbox.write("w.fa", (0..60).map(window).collect::<String>());
    };
    let line = "cv w.fa --label-from header --kernel spectrum:k=8,unknown=A";
    windows(36);
    let held = held_out(&sandbox, line);
    assert_together(held.says(&["of 20 groups"]), |record| record / 3);
    assert_eq!(held.out, held_out(&sandbox, &format!("{line} --groups overlap")).out);
    // An overlap of 23 bases is too short.
    windows(37);
    assert!(!sandbox.ok(line).log.contains("overlap"));
}

#[test]
fn overlapping_fragments_of_proteins_share_a_fold() {
    let sandbox = Sandbox::new();
    let fragment = |n: usize| {
        let draw = |at: usize| (20.0 * uniform(&format!("{} {at}", n / 2))) as usize;
        let residues = (n % 2 * 18..).take(30).map(|at| &"ACDEFGHIKLMNPQRSTVWY"[draw(at)..][..1]);
        format!(">f{n} {}\n{}\n", n / 2 % 2, residues.collect::<String>())
    };
    sandbox.write("p.fa", (0..60).map(fragment).collect::<String>());
    let held = held_out(&sandbox, "cv p.fa --label-from header");
    assert_together(held.says(&["of 30 groups"]), |record| record / 2);
}

#[test]
fn windows_that_tile_a_chromosome_are_cut_into_stretches() {
    let sandbox = Sandbox::new();
    let chromosome = bases("chromosome", 6100);
    let class = |i: usize| u8::from(uniform(&format!("stretch {}", i / 6)) > 0.5);
    let window = |i: usize| format!(">w{i} {}\n{}\n", class(i), &chromosome[10 * i..][..100]);
    sandbox.write("w.fa", (0..600).map(window).collect::<String>());
    let options = "w.fa --label-from header --kernel spectrum:k=8";
    assert!(auroc(&sandbox, options) < 0.65);
    assert!(auroc(&sandbox, &format!("{options} --groups none")) > 0.85);
}

#[test]
fn rows_that_must_recur_are_no_copies() {
    let sandbox = Sandbox::new();
    // The class is the parity of three answers, which only an equal row can teach.
    let row =
        |i: usize| format!("{},{},{},{}\n", i % 2, i / 2 % 2, i / 4 % 2, (i % 8).count_ones() % 2);
    sandbox.write("t.csv", "a,b,c,label\n".to_owned() + &(0..160).map(row).collect::<String>());
    assert_eq!(auroc(&sandbox, "t.csv"), 1.0);
}

#[test]
fn probabilities_are_not_fitted_to_copies() {
    let sandbox = Sandbox::new();
    // The first column tells a little of the class, and a narrow kernel learns the rest by heart.
    let row = |i: usize| {
        let [x, y] = ["x", "y"].map(|name| uniform(&format!("{name} {}", i % 80)));
        format!("{} 1:{} 2:{y}\n", i % 2, x + 0.5 * (i % 2) as f64)
    };
    sandbox.write("rows", (0..240).map(row).collect::<String>());
    let surest = |groups: &str| {
        sandbox.ok(&format!("train rows --kernel rbf:gamma=300 -C 10 --probability {groups} -o m"));
        sandbox.ok("predict m rows").numbers("probability").into_iter().fold(0.0, f64::max)
    };
    assert!(surest("") < 0.93 && surest("--groups none") > 0.96);
}
