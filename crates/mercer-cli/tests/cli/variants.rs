//! `variants`, against `predict` on sequences that are cut out here.

use std::process::Stdio;

use crate::regions::{chromosome, sandbox};
use crate::sandbox::{Run, Sandbox, assert_close, bases};

/// Chromosome, POS, the length of REF, and the ALTs.
const SITES: [(&str, usize, usize, &str); 7] = [
    ("chr2", 1200, 1, "A,C,G,T"),
    ("chr1", 700, 4, "G"),
    ("chr1", 5001, 1, "TGACTCA,<INS>"),
    ("chr1", 9000, 70, "AG"),
    ("chr1", 2, 1, "GG"),
    ("chr2", 30000, 1, "TT"),
    ("chr2", 19998, 1, "CG"),
];

fn trained(options: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.train(&format!("peaks.bed --genome g.fa --width 60 {options}"));
    let row = |&(name, position, length, alternates): &(&str, usize, usize, &str)| {
        let reference = &chromosome(name)[position - 1..][..length];
        format!("{}\t{position}\t.\t{reference}\t{alternates}\n", &name[3..])
    };
    sandbox.write("v.vcf", SITES.iter().map(row).collect::<String>());
    sandbox
}

pub fn predict(sandbox: &Sandbox, sequences: impl IntoIterator<Item = impl AsRef<str>>) -> Run {
    let record = |sequence: &str| format!(">\n{sequence}\n");
    sandbox.write("cut.fa", sequences.into_iter().map(|s| record(s.as_ref())).collect::<String>());
    sandbox.ok("predict m cut.fa --all-scores")
}

/// For each sequence, the sum of the scores of its words that have no N.
fn word_sums(sandbox: &Sandbox, sequences: &[String], length: usize) -> Vec<f64> {
    let words = |all: &String| -> Vec<String> {
        let words = (length..=all.len()).map(|end| all[end - length..end].to_owned());
        words.filter(|word| !word.contains(['N', 'R'])).collect()
    };
    let mut scores =
        predict(sandbox, sequences.iter().flat_map(words)).numbers("score").into_iter();
    sequences.iter().map(|one| scores.by_ref().take(words(one).len()).sum()).collect()
}

/// The windows with REF and with ALT, given the flanks for each length of REF.
fn windows(flanks: impl Fn(usize) -> (usize, usize)) -> (Vec<String>, Vec<String>) {
    let of_site = |(name, position, length, alternates): (&str, usize, usize, &str)| {
        let (all, start, (left, right)) = (chromosome(name), position - 1, flanks(length));
        let (before, end) = (&all[start.saturating_sub(left)..start], start + length);
        let join = |allele: &str| [before, allele, &all[end..all.len().min(end + right)]].concat();
        let alternates = alternates.split(',').filter(|allele| *allele != "<INS>");
        alternates.map(|allele| (join(&all[start..end]), join(allele))).collect::<Vec<_>>()
    };
    SITES.into_iter().flat_map(of_site).unzip()
}

fn differences(from: &[f64], to: &[f64]) -> Vec<f64> {
    from.iter().zip(to).map(|(from, to)| to - from).collect()
}

#[test]
fn a_variant_has_one_score_however_it_is_padded() {
    for options in ["--kernel gkm:l=7,k=5,d=2", "--kernel degree"] {
        let sandbox = trained(options);
        let all = chromosome("chr1").to_uppercase();
        let other = if &all[699..700] == "A" { "C" } else { "A" };
        let row = |(left, right): (usize, usize)| {
            let (before, after) = (&all[699 - left..699], &all[700..700 + right]);
            let reference = &all[699 - left..700 + right];
            format!("chr1\t{}\t.\t{reference}\t{before}{other}{after}\n", 700 - left)
        };
        sandbox.write("v.vcf", [(0, 0), (0, 3), (5, 0), (90, 70)].map(row).concat());
        let run = sandbox.ok("variants m v.vcf --genome g.fa --background 50");
        for column in ["ref_score", "alt_score", "deltasvm"] {
            let scores = run.column(column);
            assert!(scores.iter().all(|score| *score == scores[0]), "{column}: {scores:?}");
        }
    }
}

#[test]
fn variants_score_as_their_edited_sequences_and_their_words_do() {
    for options in ["--kernel gkm:l=7,k=5,d=2", "--kernel spectrum:k=7,rbf=1,strands=1"] {
        let sandbox = trained(options);
        let run = sandbox.ok("variants m v.vcf --genome g.fa --background 50");
        run.says(&["skipped 1 symbolic allele", "at 3 of the 10 variants", "windows of 60"]);
        assert_eq!(run.column("alt")[..6], ["A", "C", "G", "T", "G", "TGACTCA"]);
        let (reference, alternate) = windows(|length| match length {
            1 => (30, 29),
            4 => (28, 28),
            _ => (15, 15),
        });
        let [from, to] =
            [&reference, &alternate].map(|all| predict(&sandbox, all).numbers("score"));
        assert_close(&run.numbers("ref_score"), &from, 1e-9);
        assert_close(&run.numbers("alt_score"), &to, 1e-9);
        assert_close(&run.numbers("delta_score"), &differences(&from, &to), 1e-9);
        let [from, to] = [&reference, &alternate].map(|all| word_sums(&sandbox, all, 7));
        assert_close(&run.numbers("deltasvm"), &differences(&from, &to), 1e-6);

        sandbox.write("ref.txt", reference.join("\n"));
        sandbox.write("alt.txt", alternate.join("\n"));
        let pairs = sandbox.ok("variants m --ref ref.txt --alt alt.txt --background 50");
        for column in ["deltasvm", "delta_score"] {
            assert_close(&pairs.numbers(column), &run.numbers(column), 1e-9);
        }
        assert!(pairs.numbers("percentile").iter().any(|&percent| percent > 50.0));
    }
}

#[test]
fn a_positional_model_gets_windows_of_its_own_length() {
    let sandbox = trained("--kernel degree:d=3");
    let run = sandbox.ok("variants m v.vcf --genome g.fa --background 0");
    let (_, alternate) =
        windows(|length| (60_usize.saturating_sub(length).div_ceil(2).max(15), 60));
    let expected = predict(&sandbox, alternate[..7].iter().map(|all| &all[..60])).numbers("score");
    assert_close(&run.numbers("alt_score")[..7], &expected, 1e-9);
    assert_eq!([run.column("deltasvm"), run.column("percentile")], [["NA"; 10]; 2]);
    sandbox.fails(2, "variants m v.vcf --genome g.fa --width 61", &["must be 60"]);
    sandbox.fails(2, "scan m g.fa --width 61", &["must be 60"]);
}

#[test]
fn a_regression_gives_its_values() {
    let sandbox = trained("--kernel spectrum:k=4");
    let all = chromosome("chr1");
    let record = |n: usize| format!(">r{n} {}\n{}\n", n % 7, &all[250 * n..][..60]);
    sandbox.write("assay.fa", (0..30).map(record).collect::<String>());
    sandbox.ok("train assay.fa --label-from header --task svr --kernel spectrum:k=4 -o m");
    let (_, alternate) = windows(|_| (30, 29));
    sandbox.write("cut.txt", [&alternate[..4], &[all[..60].to_owned()]].concat().join("\n"));
    let values = sandbox.ok("predict m cut.txt").numbers("value");
    let run = sandbox.ok("variants m v.vcf --genome g.fa --background 0");
    assert_close(&run.numbers("alt_score")[..4], &values[..4], 1e-9);
    let track = sandbox.ok("scan m g.fa --step 60").out;
    assert_close(&[track.split_whitespace().nth(3).unwrap().parse().unwrap()], &values[4..], 1e-9);
}

#[test]
fn percentiles_are_ranks_in_the_background() {
    let sandbox = trained("--kernel spectrum:k=4");
    let run = sandbox.ok("variants m v.vcf --genome g.fa --background v.vcf");
    let sizes: Vec<f64> = run.numbers("delta_score").into_iter().map(f64::abs).collect();
    let rank = |own: &f64| 10.0 * sizes.iter().filter(|other| *other < own).count() as f64;
    assert_close(&run.numbers("percentile"), &sizes.iter().map(rank).collect::<Vec<_>>(), 1e-9);

    // Substitutions all along a chromosome, more than a batch of them, are like the random ones.
    let all = chromosome("chr1").to_uppercase();
    let row = |at: usize| {
        let alternate = "ACGT".replace(&all[at..=at], "");
        format!("chr1 {} . {} {}\n", at + 1, &all[at..=at], &alternate[at / 6 % 3..][..1])
    };
    sandbox.write("many.vcf", (0..30000).step_by(6).map(row).collect::<String>());
    let line = "variants m many.vcf --genome g.fa --background 3000";
    let run = sandbox.ok(line);
    let mut percentiles = run.numbers("percentile");
    percentiles.sort_by(f64::total_cmp);
    assert_close(&[500, 2500, 4500].map(|at| percentiles[at]), &[10.0, 50.0, 90.0], 4.0);
    assert_eq!(sandbox.ok(&format!("{line} --threads 1")).out, run.out);
}

#[test]
fn several_models_and_classes_score_as_each_does_alone() {
    let sandbox = trained("--kernel spectrum:k=4");
    sandbox.ok("train three.fa --label-from header --kernel spectrum:k=3 -o three");
    let run =
        |models: &str| sandbox.ok(&format!("variants {models} v.vcf --genome g.fa --background 9"));
    sandbox.ok("train pos.fa neg.fa --kernel spectrum:k=5 --probability -o other");
    let (both, alone) = (run("m other").out, [run("m").out, run("other").out]);
    for (place, alone) in alone.iter().enumerate() {
        assert!(both.lines().skip(1 + place).step_by(2).eq(alone.lines().skip(1)));
    }

    sandbox.fails(2, "variants three v.vcf --genome g.fa --class x", &["three: ", "`ebox`"]);
    let classes = run("three --class gata --class ap1 --width 60");
    assert_eq!(classes.column("model")[..2], ["three:gata", "three:ap1"]);
    sandbox.write("m", sandbox.bytes("three"));
    let scores = predict(&sandbox, [&chromosome("chr2")[1169..1229]]);
    let expected = [scores.numbers("gata"), scores.numbers("ap1")].concat();
    assert_close(&classes.numbers("ref_score")[..2], &expected, 1e-9);
}

#[test]
fn variants_that_do_not_fit_the_genome_are_counted() {
    let sandbox = trained("--kernel spectrum:k=4");
    let (line, all) = ("variants m v.vcf --genome g.fa --background 0", chromosome("chr1"));
    let rows = |shift: usize| -> String {
        (1..=40).map(|at| format!("chr1 {} . {} AAA\n", at + shift, &all[at - 1..at + 5])).collect()
    };
    sandbox.write("v.vcf", rows(0) + "chr1 30001 . A C\nchr1 9 . CCCCCCCC G\nchr9 5 . A C\n");
    let run = sandbox.ok(line);
    run.says(&[
        "at 2 of 42 sites (1 past the end",
        "line 41",
        "line 42",
        "1 of 43 sites",
        "`chr9`",
    ]);
    assert_eq!(run.column("pos").len(), 40);
    sandbox.write("v.vcf", rows(0) + "chr1 x . A C\n" + &rows(0) + "chr1 9 . A\n");
    sandbox.fails(1, line, &["2 of 82 rows", "line 41: the position `x`", "line 82: an allele"]);
    sandbox.write("v.vcf", rows(1));
    sandbox.fails(1, line, &["at 40 of 40 sites", "line 1", "genome build"]);
    sandbox.write("v.vcf", format!("chr1 1 . AAAAAAAA {}\n", &all[..8]));
    sandbox.fails(1, line, &["swapped"]);
    sandbox.write("v.vcf", "2L 5 . A C\n");
    sandbox.fails(1, line, &["`2L`", "`chr1`"]);

    sandbox.write("a.fa", ">x\nACGTAC\n>y\nGGGTAC\n");
    sandbox.write("b.fa", ">y\nGGCTAC\n>x\nACCTAC\n");
    sandbox.fails(1, "variants m --ref a.fa --alt b.fa", &["b.fa, line 1", "same order"]);
    sandbox.fails(1, "variants m --ref a.fa --alt pos.fa", &["a.fa ends after 2 sequences"]);
}

#[test]
fn gaps_and_empty_cells_do_not_change_a_variant() {
    let sandbox = trained("--kernel spectrum:k=4");
    sandbox.write("ref.fa", ">v\nACGTTGACTCAGGCAT\n");
    let line = "variants m --ref ref.fa --alt alt.fa --background 0";
    let delta = |alternate: &str| {
        sandbox.write("alt.fa", format!(">v\n{alternate}\n"));
        sandbox.ok(line).numbers("deltasvm")
    };
    assert_eq!(delta("ACGTTGA--CAGGCAT"), delta("ACGTTGACAGGCAT"));
    sandbox.write("alt.fa", ">v\n");
    sandbox.fails(1, line, &["alt.fa", "`v` is empty"]);

    let line = "variants m v.vcf --genome g.fa --background 0";
    let whole = sandbox.ok(line).out;
    sandbox.write("v.vcf", sandbox.text("v.vcf").replace("\t.\t", "\t\t"));
    assert_eq!(sandbox.ok(line).out, whole);
}

#[test]
fn an_indel_has_one_score_wherever_it_lies_in_a_repeat() {
    let sandbox = trained("--kernel gkm:l=7,k=5,d=2");
    let repeat = "cag".repeat(30);
    let all = format!("TTTTA{}T{repeat}caT{}", bases("left", 94), bases("right", 100));
    sandbox.write("g.fa", format!(">c\n{all}\n"));
    let row = |at: usize, length: usize, more: &str| {
        let (whole, kept) = (&all[at..at + length], &all[at..at + 1]);
        let alternate = if more.is_empty() { kept.into() } else { [whole, more].concat() };
        format!("c\t{}\t.\t{whole}\t{alternate}\n", at + 1)
    };
    for rows in [
        [row(99, 4, ""), row(100, 4, ""), row(140, 4, ""), row(188, 4, "")],
        [row(99, 1, "CAG"), row(100, 1, "AGC"), row(150, 5, "AGC"), row(191, 1, "GCA")],
        [row(0, 2, ""), row(1, 2, ""), row(2, 2, ""), "c\t1\t.\tTTTTA\tTTTA\n".into()],
    ] {
        sandbox.write("v.vcf", rows.concat());
        let run = sandbox.ok("variants m v.vcf --genome g.fa --background 50");
        assert!(rows.iter().map(|row| row.split('\t').nth(1).unwrap()).eq(run.column("pos")));
        for column in ["ref_score", "alt_score", "deltasvm", "percentile"] {
            let scores = run.column(column);
            assert!(scores.iter().all(|score| *score == scores[0]), "{column}: {scores:?}");
        }
    }
    // The first deletion is as far left as it can be, so its window is centred on its REF.
    sandbox.write("v.vcf", row(188, 4, ""));
    let found = sandbox.ok("variants m v.vcf --genome g.fa --background 0").numbers("alt_score");
    let window = [&all[71..100], &all[103..131]].concat();
    assert_close(&found, &predict(&sandbox, [window]).numbers("score"), 1e-9);
}

#[test]
fn a_table_of_weights_gives_the_deltasvm_of_its_model() {
    for (kernel, strands) in [("gkm:l=7,k=5,d=2", "both"), ("spectrum:k=5,strands=1", "one")] {
        let sandbox = trained(&format!("--kernel {kernel}"));
        sandbox.ok("weights m --to deltasvm -o w.txt.gz");
        let line = "v.vcf --genome g.fa --background";
        let run = sandbox.ok(&format!("variants w.txt.gz {line} v.vcf"));
        run.says(&[&format!("for {strands} strand")]);
        let found = run.numbers("deltasvm");
        assert_close(
            &found,
            &sandbox.ok(&format!("variants m {line} 0")).numbers("deltasvm"),
            1e-5,
        );
        let rank = |own: &f64| 10.0 * found.iter().filter(|x| x.abs() < own.abs()).count() as f64;
        assert_close(&run.numbers("percentile"), &Vec::from_iter(found.iter().map(rank)), 1e-9);
        assert_eq!(run.column("delta_score"), ["NA"; 10]);

        sandbox.fails(1, "predict w.txt.gz pos.fa", &["table of word weights", "mercer variants"]);
        sandbox.fails(2, &format!("variants w.txt.gz {line} 0 --width 50"), &["--width does not"]);
    }
    let sandbox = trained("--kernel spectrum:k=4");
    sandbox.write("w.txt", "AAAA 1\n");
    sandbox.ok("variants w.txt v.vcf --genome g.fa").says(&["254 of the 256 words have no weight"]);
}

#[test]
fn a_slow_model_gets_a_smaller_background_that_ranks_alike() {
    let sandbox = sandbox();
    for (name, site) in [("pos.fa", "GATGACTCATC"), ("neg.fa", "")] {
        let record = |n: usize| format!(">\n{site}{}\n", bases(&format!("{name} {n}"), 300));
        sandbox.write(name, (0..300).map(record).collect::<String>());
    }
    sandbox.train("pos.fa neg.fa --kernel gkm:rbf=1 -C 1");
    let all = chromosome("chr1").to_uppercase();
    let row = |at: usize| {
        let alternate = "ACGT".replace(&all[at..=at], "");
        format!("chr1 {} . {} {}\n", at + 1, &all[at..=at], &alternate[at % 3..][..1])
    };
    sandbox.write("many.vcf", (200..29800).step_by(37).map(row).collect::<String>());
    let run = sandbox.ok("variants m many.vcf --genome g.fa");
    run.says(&["background variants, as this model is slow", "--motifs names them"]);
    let mut percentiles = run.numbers("percentile");
    percentiles.sort_by(f64::total_cmp);
    assert_close(&[80, 400, 720].map(|at| percentiles[at]), &[10.0, 50.0, 90.0], 5.0);

    sandbox.write("one.vcf", row(200));
    let alone = sandbox.ok("variants m one.vcf --genome g.fa --threads 1");
    for column in ["delta_score", "percentile"] {
        assert_close(&alone.numbers(column), &run.numbers(column)[..1], 1e-12);
    }
}

/// Each label and its site.
const PLANTED: [(&str, &str); 2] = [("ap1", "GATGACTCATC"), ("gata", "CTGAGATAAGC")];

/// A model of two labels; and variants that break each site, make it, and change a base far from it.
fn planted(kernel: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let record = |n: usize| {
        let has = |label: usize| n >> label & 1 == 1;
        let site = |label: usize| {
            if has(label) { PLANTED[label].1.into() } else { bases(&format!("{n} {label}"), 11) }
        };
        let [a, b, c] = ["a", "b", "c"].map(|part| bases(&format!("{part}{n}"), 13));
        let labels = (0..2).filter(|&label| has(label)).map(|label| PLANTED[label].0);
        let (sequence, labels) = ([a, site(0), b, site(1), c].concat(), Vec::from_iter(labels));
        format!("{}\n", serde_json::json!({"sequence": sequence, "labels": labels}))
    };
    sandbox.write("train.jsonl", (0..240).map(record).collect::<String>());
    sandbox.train(&format!("train.jsonl --kernel {kernel} -C 1"));

    let (mut all, mut rows) = (String::new(), String::new());
    for (label, site) in PLANTED {
        let (own, broken) = (&site[5..6], format!("{}T{}", &site[..5], &site[6..]));
        for (id, site, from, to) in [
            ("broken", site, own, "T"),
            ("made", &broken, "T", own),
            ("far", "ACCGTTCCGGA", "T", "C"),
        ] {
            all += &bases(&format!("{label} {id}"), 100);
            rows += &format!("c\t{}\t{label}_{id}\t{from}\t{to}\n", all.len() + 6);
            all += site;
        }
    }
    sandbox.write("g.fa", format!(">c\n{all}{}\n", bases("end", 100)));
    sandbox.write("v.vcf", rows);
    sandbox
}

#[test]
fn each_label_has_its_row_and_names_the_motif_that_is_made_or_broken() {
    for (kernel, flag) in [("gkm:l=8,k=6", ""), ("gkm:l=8,k=6,rbf=1", "--motifs")] {
        let sandbox = planted(kernel);
        let line = format!("variants m v.vcf --genome g.fa --background 200 {flag}");
        let run = sandbox.ok(line.trim());
        assert_eq!(run.column("model")[..3], ["m:ap1", "m:gata", "m:ap1"]);
        let none = "NA";
        let changes =
            ["broken", none, "made", none, none, none, none, "broken", none, "made", none, none];
        assert_eq!(run.column("motif_change"), changes);
        assert_eq!([0, 7].map(|row| run.column("motif")[row]), ["ap1_1", "gata_1"]);

        let alone = sandbox.ok(&format!("{} --class gata", line.trim()));
        for column in ["deltasvm", "ref_score", "alt_score", "percentile"] {
            let own = Vec::from_iter(run.numbers(column).into_iter().skip(1).step_by(2));
            assert_close(&own, &alone.numbers(column), 1e-6);
        }
    }
}

#[test]
fn a_database_names_the_motif() {
    let sandbox = planted("gkm:l=8,k=6");
    let matrix = |(name, site): (&str, &str)| {
        let counts = |base| {
            site.chars().map(|own| if own == base { " 50" } else { " 1" }).collect::<String>()
        };
        format!(
            ">id_{name} {name}\n{}",
            ['A', 'C', 'G', 'T'].map(|base| format!("{base} [{} ]\n", counts(base))).concat()
        )
    };
    let others = (0..20).map(|n| matrix((&format!("other{n}"), &bases(&n.to_string(), 10))));
    sandbox
        .write("known.jaspar", PLANTED.map(matrix).into_iter().chain(others).collect::<String>());
    let run = sandbox.ok("variants m v.vcf --genome g.fa --database known.jaspar --top 2");
    assert_eq!(run.column("match"), ["ap1", "ap1", "gata", "gata"]);
}

#[test]
fn the_strongest_are_ranked_and_drawn() {
    let sandbox = planted("gkm:l=8,k=6");
    let line = "variants m v.vcf --genome g.fa --class gata";
    let all = sandbox.ok(&format!("{line} --logos all.svg"));
    let mut rows: Vec<_> = all.out.lines().skip(1).zip(all.numbers("delta_score")).collect();
    rows.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    for (top, count) in [("1", 1), ("2", 2), ("all", 6)] {
        let run = sandbox.ok(&format!("{line} --top {top} --logos top.svg"));
        assert!(run.out.lines().skip(1).eq(rows[..count].iter().map(|row| row.0)));
        assert_eq!(sandbox.text("top.svg").matches(">ALT<").count(), count);
    }
    assert_eq!(sandbox.text("all.svg"), sandbox.text("top.svg"));
    assert!(sandbox.text("all.svg").contains("breaks gata_1"));
    sandbox.fails(2, &format!("{line} --logos x.png"), &[".svg"]);
}

#[test]
fn a_reader_that_leaves_does_not_cost_the_logos() {
    let sandbox = planted("spectrum:k=6");
    sandbox.write("v.vcf", sandbox.text("v.vcf").repeat(500));
    let mut command = sandbox.command("variants m v.vcf --genome g.fa --logos l.svg -q");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
    assert_eq!(sandbox.text("l.svg").matches(">ALT<").count(), 20);
}

#[test]
fn every_model_draws_every_variant() {
    for kernel in ["spectrum:k=4,rbf=1", "degree:d=3", "gappy", "spectrum:k=4"] {
        let sandbox = trained(&format!("--kernel {kernel}"));
        let mut lines = vec!["m v.vcf --genome g.fa"];
        if kernel == "spectrum:k=4" {
            sandbox.ok("weights m --to deltasvm -o w.txt");
            sandbox.write("ref.txt", "ACGTTGACTCAGGCAT\n".repeat(10));
            sandbox.write("alt.txt", "ACGTTGA--CAGGCAT\nT\n".repeat(5));
            lines = vec!["w.txt v.vcf --genome g.fa", "m --ref ref.txt --alt alt.txt"];
        }
        for line in lines {
            sandbox.ok(&format!("variants {line} --background 0 --logos l.svg"));
            let picture = sandbox.text("l.svg");
            assert_eq!(picture.matches(">REF<").count(), 10, "{kernel}: {line}");
            assert!(picture.matches("matrix(").count() > 50, "{kernel}: {line}");
        }
    }
}
