//! `mercer cv`: folds, groups, and choosing records.

use std::collections::{HashMap, HashSet};

use crate::sandbox::{Run, Sandbox, TWO_FILES, assert_close, bases};

/// The table that `--predictions` writes.
pub fn held_out(sandbox: &Sandbox, line: &str) -> Run {
    let run = sandbox.ok(&format!("{line} --predictions held"));
    Run { out: sandbox.text("held"), ..run }
}

/// 36 rows of id, sequence, label and donor, on six chromosomes.
fn peaks() -> String {
    let row = |i: usize| {
        let (label, motif) = [("free", "GGGCGGGG"), ("bound", "TGACTCA")][i % 2];
        let sequence = [bases(&format!("a{i}"), 12), bases(&format!("b{i}"), 12)].join(motif);
        format!("chr{}:{i}-99(+)\t{sequence}\t{label}\td{}\n", 1 + i / 6, i / 2 % 3)
    };
    "id\tsequence\tlabel\tdonor\n".to_owned() + &(0..36).map(row).collect::<String>()
}

const PEAKS: &str = "peaks.tsv --kernel spectrum:k=4";

/// Documents of random words, and of one that tells the class if `telling`.
fn documents(count: usize, telling: bool) -> String {
    let line = |i: usize| {
        let words: Vec<_> = (0..20).map(|word| bases(&format!("{i} {word}"), 5)).collect();
        let (class, hint) = [("a", "été"), ("b", "winter"), ("b", "snow")][i % 3];
        let rare = char::from_u32(0x430 + i as u32 % 32).unwrap();
        format!("__label__{class} {} {}{rare}\n", words.join(" "), if telling { hint } else { "" })
    };
    (0..count).map(line).collect()
}

fn vectors() -> String {
    let value = |seed: String| bases(&seed, 6).bytes().map(f64::from).sum::<f64>() / 40.0 - 10.0;
    let row = |i: usize| {
        let (x, y) = (value(format!("x{i}")) + (i % 3) as f64, value(format!("y{i}")));
        // One row alone has the last feature, on which `gamma=scale` depends.
        format!("{} 1:{x} 2:{y}{}\n", i % 3, if i == 4 { " 9:3" } else { "" })
    };
    (0..31).map(row).collect()
}

#[test]
fn held_out_scores_are_those_of_separate_fits() {
    let sandbox = Sandbox::new();
    let (text, vectors) = (documents(30, true), vectors());
    let sets = text.lines().enumerate().map(|(i, line)| match i % 4 {
        0 => format!("__label__c {line}\n"),
        _ => format!("{line}\n"),
    });
    let sets: String = sets.collect();
    let values = text
        .lines()
        .enumerate()
        .map(|(i, line)| format!("__label__{} {}\n", i * i % 37, line.split_once(' ').unwrap().1));
    let values: String = values.collect();
    for (lines, options) in [
        (&vectors, "--class-weight balanced"),
        (&vectors, "--kernel rbf:gamma=0.5 --multiclass ovr -C 3"),
        (&text, "--top-terms 20"),
        (&values, "--task svr -C 10 --epsilon 0.1 --top-terms 20"),
        (&text, "--kernel rbf --min-df 2"),
        (&text, "--kernel mismatch:k=3"),
        (&sets, "--class-weight balanced"),
    ] {
        let score = if options.contains("svr") { "value" } else { "score" };
        let options = format!("{options} --tolerance 1e-7");
        sandbox.write("all", lines);
        let held = held_out(&sandbox, &format!("cv all --folds 2 {options}"));
        for fold in ["1", "2"] {
            let folds = held.column("fold");
            let part = |is_held: bool| -> String {
                let rows = lines.split_inclusive('\n').zip(&folds);
                rows.filter(|(_, own)| (**own == fold) == is_held).map(|(line, _)| line).collect()
            };
            sandbox.write("train", part(false));
            sandbox.write("test", part(true));
            sandbox.ok(&format!("train train {options} -o m"));
            let scores = held.numbers(score).into_iter().zip(&folds);
            let scores: Vec<_> = scores.filter(|(_, own)| **own == fold).map(|(s, _)| s).collect();
            assert_close(&scores, &sandbox.ok("predict m test").numbers(score), 1e-4);
        }
    }
}

#[test]
fn choosing_terms_does_not_leak_the_labels() {
    let sandbox = Sandbox::new();
    sandbox.write("noise", documents(150, false));
    let auroc = |run: Run| run.json()["auroc"].as_f64().unwrap();
    // Its standard error under chance is 0.05.
    let honest = auroc(sandbox.ok("cv noise --top-terms 60 --json"));
    assert!((honest - 0.5).abs() < 0.15, "{honest}");
    // Terms that are chosen on all the records do fit the noise.
    sandbox.ok("features noise --top-terms 60 -o chosen");
    let leaked = auroc(sandbox.ok("cv chosen --kernel linear --json"));
    assert!(leaked > 0.8, "{leaked}");
}

#[test]
fn figures_are_the_mean_and_spread_of_the_folds() {
    let sandbox = Sandbox::new();
    sandbox.write("v", vectors());
    let line = "cv v --folds 3 --repeats 2";
    let (json, held) = (sandbox.ok(&format!("{line} --json")).json(), held_out(&sandbox, line));
    let mut folds = [(0.0, 0.0); 6];
    let (truth, label) = (held.column("truth"), held.column("label"));
    for (row, (fold, repeat)) in held.numbers("fold").iter().zip(held.numbers("repeat")).enumerate()
    {
        let (right, all) = &mut folds[(fold + 3.0 * repeat) as usize - 4];
        (*right, *all) = (*right + f64::from(u8::from(truth[row] == label[row])), *all + 1.0);
    }
    let each: Vec<f64> = folds.iter().map(|(right, all)| right / all).collect();
    let mean = each.iter().sum::<f64>() / 6.0;
    let spread = (each.iter().map(|own| (own - mean).powi(2)).sum::<f64>() / 5.0).sqrt();
    let found = [&json["accuracy"], &json["spread"]["accuracy"], &json["records"]];
    assert_close(&found.map(|value| value.as_f64().unwrap()), &[mean, spread, 31.0], 1e-12);
    assert!(sandbox.ok(line).out.contains(&format!("accuracy\t{mean:.4}\t{spread:.4}\t")));

    assert_eq!(held.out, held_out(&sandbox, &format!("{line} --threads 1")).out);
    assert_ne!(held.out, held_out(&sandbox, &format!("{line} --seed 1")).out);
    let alone = sandbox.ok(&format!("cv {TWO_FILES} --folds loo --metric auprc --json")).json();
    assert_eq!((&alone["folds"], &alone["metric"]), (&24.into(), &"auprc".into()));
    sandbox.fails(2, "cv v --metric auroc", &["auroc does not apply", "macro_f1"]);
}

#[test]
fn a_group_stays_in_one_fold() {
    let sandbox = Sandbox::new();
    let peaks = peaks();
    sandbox.write("peaks.tsv", &peaks);
    let rows: Vec<Vec<_>> = peaks.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    // As MMseqs2 writes it: a cluster goes by its first member's id, in the first column.
    let pairs = || (0..36).map(|i| (rows[i / 4 * 4][0], rows[i][0]));
    sandbox
        .write("mmseqs", pairs().map(|(group, id)| format!("{group}\t{id}\n")).collect::<String>());
    sandbox
        .write("plain", pairs().map(|(group, id)| format!("{id},g{group}\n")).collect::<String>());
    type Group = fn(usize) -> usize;
    let cases: [(_, Group, _); 4] = [
        ("chromosome", |i| i / 6, 5),
        ("donor", |i| i / 2 % 3, 3),
        ("mmseqs", |i| i / 4, 5),
        ("plain", |i| i / 4, 5),
    ];
    for (groups, group_of, count) in cases {
        let held = held_out(&sandbox, &format!("cv {PEAKS} --groups {groups}"));
        let mut folds = HashMap::new();
        for (record, fold) in held.column("fold").into_iter().enumerate() {
            assert_eq!(*folds.entry(group_of(record)).or_insert(fold), fold, "{groups}");
        }
        assert_eq!(folds.values().collect::<HashSet<_>>().len(), count, "{groups}");
    }
    sandbox.write("named.tsv", peaks.replace("donor", "Chromosome"));
    sandbox.ok("cv named.tsv --kernel spectrum:k=4 --groups chromosome").says(&["of 3 groups"]);
    sandbox.fails(1, &format!("cv {PEAKS} --groups chromosome --only chr2"), &["a single group"]);
    sandbox.fails(1, &format!("cv {PEAKS} --groups donor --folds 4"), &["use 3 folds"]);
    sandbox.fails(2, &format!("cv {PEAKS} --groups doner"), &["no column `doner`", "`donor`"]);
    sandbox.fails(1, &format!("cv {TWO_FILES} --groups chromosome"), &["`p1`", "no chromosome"]);
    sandbox.fails(2, &format!("cv {TWO_FILES} --groups absent.tsv"), &["no file `absent.tsv`"]);
}

#[test]
fn a_table_of_clusters_may_begin_with_many_of_one_member() {
    let sandbox = Sandbox::new();
    sandbox.write("many.fa", (0..1200).map(|i| format!(">s{i}\nACGTACGT\n")).collect::<String>());
    sandbox.write(
        "clusters",
        (0..1200).map(|i| format!("s{}\ts{i}\n", i.min(1100))).collect::<String>(),
    );
    sandbox.train(TWO_FILES);
    assert_eq!(
        sandbox.ok("predict m many.fa --groups clusters --only s1100").column("id").len(),
        100
    );
}

#[test]
fn folds_can_be_given() {
    let sandbox = Sandbox::new();
    let fold = |i: usize| ["train", "B", "A"][i % 3];
    let rows = (1..=12).map(|i| format!("p{i}\t{0}\nn{i}\t{0}\n", fold(i)));
    sandbox.write("folds", rows.collect::<String>());
    let held = held_out(&sandbox, &format!("cv {TWO_FILES} --folds folds"));
    assert_eq!(held.column("id")[..3], ["p1", "p2", "p4"]);
    assert_eq!(held.column("fold"), ["2", "1"].repeat(8));
    sandbox.fails(2, &format!("cv {TWO_FILES} --folds folds --repeats 2"), &["--repeats"]);
    sandbox.fails(2, &format!("cv {TWO_FILES} --folds five"), &["no file `five`"]);
    sandbox.fails(2, &format!("cv {TWO_FILES} --folds 1"), &["from 2"]);
    sandbox.fails(2, &format!("cv {TWO_FILES} -o x --predictions x"), &["of its own"]);
}

#[test]
fn groups_and_samples_choose_the_records() {
    let sandbox = Sandbox::new();
    let peaks = peaks();
    sandbox.write("peaks.tsv", &peaks);
    let rest = peaks.split_inclusive('\n').filter(|row| !row.starts_with("chr1"));
    sandbox.write("rest.tsv", rest.filter(|row| !row.starts_with("chr3")).collect::<String>());
    assert_eq!(
        sandbox.objective("rest.tsv --kernel spectrum:k=4"),
        sandbox.objective(&format!("{PEAKS} --exclude chr1,chr3"))
    );
    assert_eq!(sandbox.ok("eval m peaks.tsv --only chr1,chr3 --json").json()["records"], 12);
    assert_eq!(sandbox.ok("eval m peaks.tsv --sample 7 --json").json()["records"], 7);
    assert_eq!(sandbox.ok("predict m peaks.tsv --groups donor --only d1").column("id").len(), 12);
    let sizes = &sandbox.train(&format!("{PEAKS} --sample 10"))["class_sizes"];
    assert_eq!(sizes.to_string().matches('5').count(), 2, "{sizes}");

    sandbox.ok("predict m peaks.tsv --exclude chr1,chrY").says(&["warning", "no group `chrY`"]);
    sandbox.fails(2, &format!("train {PEAKS} --exclude 9 -o x"), &["no group `9`", "`chr1`"]);
    sandbox.fails(1, &format!("train {PEAKS} --only chr1 --exclude chr1 -o x"), &["no record"]);
    sandbox.fails(2, &format!("train {PEAKS} --groups donor -o x"), &["--groups applies only"]);
    sandbox.fails(2, &format!("train {PEAKS} --folds 3 -o x"), &["mercer cv"]);
}

#[test]
fn part_of_a_precomputed_matrix_trains_as_its_records_do() {
    let sandbox = Sandbox::new();
    sandbox.ok("gram pos.fa neg.fa --kernel spectrum:k=4 -o k.npy");
    sandbox.write("classes", "pos\n".repeat(12) + &"neg\n".repeat(12));
    let scores = |input: &str, new: &str| {
        sandbox.ok(&format!("train {input} --sample 14 --tolerance 1e-7 -o m"));
        sandbox.ok(&format!("predict m {new}")).numbers("score")
    };
    let direct = scores("pos.fa neg.fa --kernel spectrum:k=4", "pos.fa neg.fa");
    assert_close(&scores("k.npy --labels classes", "k.npy"), &direct, 1e-4);
}

#[test]
fn chromosomes_and_folds_are_known_however_they_are_spelt() {
    let sandbox = Sandbox::new();
    let id = |i: usize| format!("{}{}:{i}-99", ["peak1_chr", "hg19_chr", ""][i % 3], i % 2 + 1);
    let row = |i: usize| format!("{},{},word{}\n", id(i), i % 4 / 2, i % 4 / 2);
    sandbox.write("t.csv", format!("id,label,text\n{}", (0..12).map(row).collect::<String>()));
    assert_eq!(sandbox.train("t.csv --exclude chr2")["records"], 6);
    sandbox.fails(2, "cv t.csv --groups label", &["column of the labels"]);

    let folds = |names: [&str; 3]| -> String {
        (0..12).map(|i| format!("{}\t{}\n", id(i), names[i / 4])).collect()
    };
    sandbox.write("folds", folds(["1", "-1.0", "1.0"]));
    assert_eq!(sandbox.ok("cv t.csv --folds folds --json").says(&["(8)"]).json()["records"], 8);
    sandbox.fails(
        1,
        "cv t.csv --folds folds --groups chromosome",
        &["line 2", "others of its group"],
    );
    sandbox.write("folds", folds(["1", "2", "NA"]));
    sandbox.fails(1, "cv t.csv --folds folds", &["line 10", "the fold `NA`"]);
}
