//! `mercer cv`: folds, groups, and choosing records.

use std::collections::{HashMap, HashSet};

use crate::desk::{Desk, Run, TWO_FILES, assert_close, bases};

/// The table that `--predictions` writes.
pub fn held_out(desk: &Desk, line: &str) -> Run {
    let run = desk.ok(&format!("{line} --predictions held"));
    Run { out: desk.text("held"), ..run }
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
    let desk = Desk::new();
    let (text, vectors) = (documents(30, true), vectors());
    let sets = text.lines().enumerate().map(|(i, line)| match i % 4 {
        0 => format!("__label__c {line}\n"),
        _ => format!("{line}\n"),
    });
    let sets: String = sets.collect();
    for (lines, options) in [
        (&vectors, "--class-weight balanced"),
        (&vectors, "--kernel rbf:gamma=0.5 --multiclass ovr -C 3"),
        (&text, "--top-terms 20"),
        (&text, "--kernel rbf --min-df 2"),
        (&text, "--kernel mismatch:k=3"),
        (&sets, "--class-weight balanced"),
    ] {
        let options = format!("{options} --tolerance 1e-7");
        desk.write("all", lines);
        let held = held_out(&desk, &format!("cv all --folds 2 {options}"));
        for fold in ["1", "2"] {
            let folds = held.column("fold");
            let part = |is_held: bool| -> String {
                let rows = lines.split_inclusive('\n').zip(&folds);
                rows.filter(|(_, own)| (**own == fold) == is_held).map(|(line, _)| line).collect()
            };
            desk.write("train", part(false));
            desk.write("test", part(true));
            desk.ok(&format!("train train {options} -o m"));
            let scores = held.numbers("score").into_iter().zip(&folds);
            let scores: Vec<_> = scores.filter(|(_, own)| **own == fold).map(|(s, _)| s).collect();
            assert_close(&scores, &desk.ok("predict m test").numbers("score"), 1e-4);
        }
    }
}

#[test]
fn choosing_terms_does_not_leak_the_labels() {
    let desk = Desk::new();
    desk.write("noise", documents(150, false));
    let auroc = |run: Run| run.json()["auroc"].as_f64().unwrap();
    // Its standard error under chance is 0.05.
    let honest = auroc(desk.ok("cv noise --top-terms 60 --json"));
    assert!((honest - 0.5).abs() < 0.15, "{honest}");
    // Terms that are chosen on all the records do fit the noise.
    desk.ok("features noise --top-terms 60 -o chosen");
    let leaked = auroc(desk.ok("cv chosen --kernel linear --json"));
    assert!(leaked > 0.8, "{leaked}");
}

#[test]
fn figures_are_the_mean_and_spread_of_the_folds() {
    let desk = Desk::new();
    desk.write("v", vectors());
    let line = "cv v --folds 3 --repeats 2";
    let (json, held) = (desk.ok(&format!("{line} --json")).json(), held_out(&desk, line));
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
    assert!(desk.ok(line).out.contains(&format!("accuracy\t{mean:.4}\t{spread:.4}\t")));

    assert_eq!(held.out, held_out(&desk, &format!("{line} --threads 1")).out);
    assert_ne!(held.out, held_out(&desk, &format!("{line} --seed 1")).out);
    let alone = desk.ok(&format!("cv {TWO_FILES} --folds loo --metric auprc --json")).json();
    assert_eq!((&alone["folds"], &alone["metric"]), (&24.into(), &"auprc".into()));
    desk.fails(2, "cv v --metric auroc", &["auroc does not apply", "macro_f1"]);
}

#[test]
fn a_group_stays_in_one_fold() {
    let desk = Desk::new();
    let peaks = peaks();
    desk.write("peaks.tsv", &peaks);
    let rows: Vec<Vec<_>> = peaks.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    // As MMseqs2 writes it: a cluster goes by its first member's id, in the first column.
    let pairs = || (0..36).map(|i| (rows[i / 4 * 4][0], rows[i][0]));
    desk.write("mmseqs", pairs().map(|(group, id)| format!("{group}\t{id}\n")).collect::<String>());
    desk.write("plain", pairs().map(|(group, id)| format!("{id},g{group}\n")).collect::<String>());
    type Group = fn(usize) -> usize;
    let cases: [(_, Group, _); 4] = [
        ("chromosome", |i| i / 6, 5),
        ("donor", |i| i / 2 % 3, 3),
        ("mmseqs", |i| i / 4, 5),
        ("plain", |i| i / 4, 5),
    ];
    for (groups, group_of, count) in cases {
        let held = held_out(&desk, &format!("cv {PEAKS} --groups {groups}"));
        let mut folds = HashMap::new();
        for (record, fold) in held.column("fold").into_iter().enumerate() {
            assert_eq!(*folds.entry(group_of(record)).or_insert(fold), fold, "{groups}");
        }
        assert_eq!(folds.values().collect::<HashSet<_>>().len(), count, "{groups}");
    }
    desk.write("named.tsv", peaks.replace("donor", "Chromosome"));
    desk.ok("cv named.tsv --kernel spectrum:k=4 --groups chromosome").says(&["of 3 groups"]);
    desk.fails(1, &format!("cv {PEAKS} --groups chromosome --only chr2"), &["a single group"]);
    desk.fails(1, &format!("cv {PEAKS} --groups donor --folds 4"), &["use 3 folds"]);
    desk.fails(2, &format!("cv {PEAKS} --groups doner"), &["no column `doner`", "`donor`"]);
    desk.fails(1, &format!("cv {TWO_FILES} --groups chromosome"), &["`p1`", "no chromosome"]);
    desk.fails(2, &format!("cv {TWO_FILES} --groups absent.tsv"), &["no file `absent.tsv`"]);
}

#[test]
fn a_table_of_clusters_may_begin_with_many_of_one_member() {
    let desk = Desk::new();
    desk.write("many.fa", (0..1200).map(|i| format!(">s{i}\nACGTACGT\n")).collect::<String>());
    desk.write(
        "clusters",
        (0..1200).map(|i| format!("s{}\ts{i}\n", i.min(1100))).collect::<String>(),
    );
    desk.train(TWO_FILES);
    assert_eq!(desk.ok("predict m many.fa --groups clusters --only s1100").column("id").len(), 100);
}

#[test]
fn folds_can_be_given() {
    let desk = Desk::new();
    let fold = |i: usize| ["train", "B", "A"][i % 3];
    let rows = (1..=12).map(|i| format!("p{i}\t{0}\nn{i}\t{0}\n", fold(i)));
    desk.write("folds", rows.collect::<String>());
    let held = held_out(&desk, &format!("cv {TWO_FILES} --folds folds"));
    assert_eq!(held.column("id")[..3], ["p1", "p2", "p4"]);
    assert_eq!(held.column("fold"), ["2", "1"].repeat(8));
    desk.fails(2, &format!("cv {TWO_FILES} --folds folds --repeats 2"), &["--repeats"]);
    desk.fails(2, &format!("cv {TWO_FILES} --folds five"), &["no file `five`"]);
    desk.fails(2, &format!("cv {TWO_FILES} --folds 1"), &["from 2"]);
    desk.fails(2, &format!("cv {TWO_FILES} -o x --predictions x"), &["of its own"]);
}

#[test]
fn groups_and_samples_choose_the_records() {
    let desk = Desk::new();
    let peaks = peaks();
    desk.write("peaks.tsv", &peaks);
    let rest = peaks.split_inclusive('\n').filter(|row| !row.starts_with("chr1"));
    desk.write("rest.tsv", rest.filter(|row| !row.starts_with("chr3")).collect::<String>());
    assert_eq!(
        desk.objective("rest.tsv --kernel spectrum:k=4"),
        desk.objective(&format!("{PEAKS} --exclude chr1,chr3"))
    );
    assert_eq!(desk.ok("eval m peaks.tsv --only chr1,chr3 --json").json()["records"], 12);
    assert_eq!(desk.ok("eval m peaks.tsv --sample 7 --json").json()["records"], 7);
    assert_eq!(desk.ok("predict m peaks.tsv --groups donor --only d1").column("id").len(), 12);
    let sizes = &desk.train(&format!("{PEAKS} --sample 10"))["class_sizes"];
    assert_eq!(sizes.to_string().matches('5').count(), 2, "{sizes}");

    desk.ok("predict m peaks.tsv --exclude chr1,chrY").says(&["warning", "no group `chrY`"]);
    desk.fails(2, &format!("train {PEAKS} --exclude 9 -o x"), &["no group `9`", "`chr1`"]);
    desk.fails(1, &format!("train {PEAKS} --only chr1 --exclude chr1 -o x"), &["no record"]);
    desk.fails(2, &format!("train {PEAKS} --groups donor -o x"), &["--groups applies only"]);
    desk.fails(2, &format!("train {PEAKS} --folds 3 -o x"), &["mercer cv"]);
}

#[test]
fn part_of_a_precomputed_matrix_trains_as_its_records_do() {
    let desk = Desk::new();
    desk.ok("gram pos.fa neg.fa --kernel spectrum:k=4 -o k.npy");
    desk.write("classes", "pos\n".repeat(12) + &"neg\n".repeat(12));
    let scores = |input: &str, new: &str| {
        desk.ok(&format!("train {input} --sample 14 --tolerance 1e-7 -o m"));
        desk.ok(&format!("predict m {new}")).numbers("score")
    };
    let direct = scores("pos.fa neg.fa --kernel spectrum:k=4", "pos.fa neg.fa");
    assert_close(&scores("k.npy --labels classes", "k.npy"), &direct, 1e-4);
}

#[test]
fn chromosomes_and_folds_are_known_however_they_are_spelt() {
    let desk = Desk::new();
    let id = |i: usize| format!("{}{}:{i}-99", ["peak1_chr", "hg19_chr", ""][i % 3], i % 2 + 1);
    let row = |i: usize| format!("{},{},word{}\n", id(i), i % 4 / 2, i % 4 / 2);
    desk.write("t.csv", format!("id,label,text\n{}", (0..12).map(row).collect::<String>()));
    assert_eq!(desk.train("t.csv --exclude chr2")["records"], 6);
    desk.fails(2, "cv t.csv --groups label", &["column of the labels"]);

    let folds = |names: [&str; 3]| -> String {
        (0..12).map(|i| format!("{}\t{}\n", id(i), names[i / 4])).collect()
    };
    desk.write("folds", folds(["1", "-1.0", "1.0"]));
    assert_eq!(desk.ok("cv t.csv --folds folds --json").says(&["(8)"]).json()["records"], 8);
    desk.fails(1, "cv t.csv --folds folds --groups chromosome", &["line 2", "others of its group"]);
    desk.write("folds", folds(["1", "2", "NA"]));
    desk.fails(1, "cv t.csv --folds folds", &["line 10", "the fold `NA`"]);
}
