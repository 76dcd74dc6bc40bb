//! BED files as input, and their negatives.

use std::collections::HashMap;
use std::ops::Range;

use crate::sandbox::{Run, Sandbox, bases};

pub const QUICK: &str = "--genome g.fa --kernel spectrum:k=4";

/// Two chromosomes of 30,000 bases. Stretches of 500 take turns to be plain, rich in GC and in
/// lower case; `chr2` has a run of N, and an IUPAC code.
pub fn chromosome(name: &str) -> String {
    let stretch = |part: usize| {
        let plain = bases(&format!("{name} {part}"), 500);
        match part % 3 {
            _ if (name, part) == ("chr2", 40) => "N".repeat(499) + "R",
            0 => plain,
            1 => plain.replace('A', "G"),
            _ => plain.to_lowercase(),
        }
    };
    (0..60).map(stretch).collect()
}

/// Adds `g.fa`, and `peaks.bed` with twelve peaks of several lengths on each chromosome.
pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("g.fa", ["chr1", "chr2"].map(|c| format!(">{c} x\n{}\n", chromosome(c))).concat());
    let peak = |n: usize| {
        let start = 280 + 1000 * (n / 2);
        format!("chr{}\t{start}\t{}\tp{n}\t{n}\n", 1 + n % 2, start + 60 + 9 * n)
    };
    sandbox.write("peaks.bed", (0..24).map(peak).collect::<String>());
    sandbox
}

pub fn parse(id: &str) -> (&str, Range<usize>) {
    let (name, range) = id.split_once(':').unwrap();
    let (start, end) = range.split_once('-').unwrap();
    (name, start.parse().unwrap()..end.parse().unwrap())
}

fn letters(id: &str) -> String {
    let (name, range) = parse(id);
    chromosome(name)[range].to_owned()
}

fn ids(bed: &str) -> Vec<String> {
    let cells = bed.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    cells.map(|cells| format!("{}:{}-{}", cells[0], cells[1], cells[2])).collect()
}

fn predict(sandbox: &Sandbox, options: &str) -> Run {
    sandbox.ok(&format!("predict m --genome g.fa {options}"))
}

#[test]
fn negatives_match_their_peaks_and_keep_clear() {
    let sandbox = sandbox();
    sandbox.write("black.bed", "1\t18000\t26000\nchrX\t0\t5\n");
    let line = "negatives peaks.bed --genome g.fa --blacklist black.bed --per-peak 2";
    let run = sandbox.ok(line);
    run.says(&["negatives: 48 for 24 peaks", "GC: ", "repeats: "]);
    let mut taken = ids(&sandbox.text("peaks.bed"));
    taken.extend(["chr1:18000-26000".into(), "chr2:20000-20500".into()]);
    for (id, row) in ids(&run.out).into_iter().zip(run.out.lines()) {
        let peak = row.rsplit('\t').next().unwrap();
        let ((name, range), own, theirs) = (parse(&id), letters(&id), letters(peak));
        assert_eq!((name, own.len()), (parse(peak).0, theirs.len()));
        for counted in ["GCgc", "acgt"] {
            let count = |text: &str| text.matches(|c| counted.contains(c)).count();
            assert!(50 * count(&own).abs_diff(count(&theirs)) <= own.len(), "{row}");
        }
        for (other, theirs) in taken.iter().map(|id| parse(id)) {
            assert!(other != name || theirs.end <= range.start || range.end <= theirs.start);
        }
        taken.push(id);
    }

    let fasta: String =
        ids(&run.out).iter().map(|id| format!(">{id}\n{}\n", letters(id))).collect();
    assert_eq!(sandbox.ok(&format!("{line} --to fasta")).out, fasta);
    assert_ne!(sandbox.ok(&format!("{line} --seed 1")).out, run.out);
    // Neither the order of the peaks nor an index changes them.
    sandbox
        .write("peaks.bed", sandbox.text("peaks.bed").lines().rev().collect::<Vec<_>>().join("\n"));
    sandbox.write("g.fa.fai", "chr1\t30000\t8\t30000\t30001\nchr2\t30000\t30017\t30000\t30001\n");
    assert_eq!(sandbox.ok(line).says(&["through its index"]).out, run.out);
}

#[test]
fn too_little_background_is_counted() {
    let sandbox = sandbox();
    // All of a chromosome up to `end`, but for its peaks.
    let around_peaks = |chromosome: usize, end: usize| {
        let peak = |n: usize| [280 + 1000 * (n / 2), 340 + 1000 * (n / 2) + 9 * n];
        let peaks = (chromosome - 1..24).step_by(2).flat_map(peak);
        let edges = Vec::from_iter([0].into_iter().chain(peaks).chain([end]));
        String::from_iter(
            edges.chunks(2).map(|gap| format!("chr{chromosome} {} {}\n", gap[0], gap[1])),
        )
    };
    sandbox.write("black.bed", around_peaks(1, 30000));
    let line = "negatives peaks.bed --genome g.fa --blacklist black.bed";
    sandbox.ok(line).says(&["warning: only 12 of 24 negatives", "`chr1:"]);
    let report = sandbox.train(&format!("peaks.bed {QUICK} --blacklist black.bed"));
    assert_eq!(report["records"], 24, "only the peaks that have a negative are learnt from");
    sandbox.append("black.bed", &around_peaks(2, 29000));
    sandbox.fails(1, &format!("{line} -o n.bed"), &["of 24 negatives", "--tolerance"]);
    sandbox.write("black.bed", "NC_000001.11\t0\t500\n");
    sandbox.fails(1, line, &["black.bed has no region"]);
}

#[test]
fn the_bundled_peaks_give_no_warning() {
    let (sandbox, genome) = (Sandbox::new(), "--genome data/peaks/genome.fa.gz");
    for line in [
        format!("train data/peaks/suhw.bed {genome} --width 300 -o m"),
        "motifs m".into(),
        format!("variants m data/peaks/variants.vcf {genome} --background 100"),
    ] {
        let log = sandbox.ok(&line).log;
        assert!(!log.contains("warning"), "{log}");
    }
}

#[test]
fn shuffles_keep_dinucleotides_and_are_all_equally_likely() {
    let sandbox = Sandbox::new();
    let pairs = |text: &str| {
        let mut pairs: Vec<_> = text.as_bytes().windows(2).map(<[u8]>::to_vec).collect();
        pairs.sort();
        pairs
    };
    let (before, after) = (sandbox.text("pos.fa"), sandbox.ok("negatives pos.fa").out);
    assert_eq!(after.lines().count(), 24);
    for (old, new) in before.lines().zip(after.lines()).skip(1).step_by(2) {
        assert!(old != new && pairs(old) == pairs(new));
    }

    // Its shuffles are found here by trying every sequence.
    let sequence = "AACAGCCAG";
    let spell = |n: usize| (0..9).map(|at| ['A', 'C', 'G'][n / 3_usize.pow(at) % 3]).collect();
    let possible = (0..3_usize.pow(9)).map(spell).filter(|s: &String| pairs(s) == pairs(sequence));
    let mut counts: HashMap<_, _> =
        possible.filter(|one| one != sequence).map(|one| (one, 0)).collect();
    sandbox.write("one.fa", format!(">s\n{sequence}\n"));
    for seed in 0..counts.len() {
        let run = sandbox.ok(&format!("negatives one.fa --per-peak 400 --seed {seed}"));
        run.out.lines().skip(1).step_by(2).for_each(|one| *counts.get_mut(one).unwrap() += 1);
    }
    assert!(counts.len() > 5 && counts.values().all(|n| (320..480).contains(n)), "{counts:?}");
}

#[test]
fn peaks_alone_train_as_their_sequences_and_those_of_their_negatives_do() {
    let sandbox = sandbox();
    let peaks = ids(&sandbox.text("peaks.bed"));
    sandbox.write(
        "p.fa",
        peaks.iter().map(|id| format!(">{id}\n{}\n", letters(id))).collect::<String>(),
    );
    sandbox.ok("negatives peaks.bed --genome g.fa --seed 3 -o n.fa");
    sandbox.ok("negatives peaks.bed --genome g.fa --seed 3 -o n.bed");
    let expected = sandbox.train("--positive p.fa --negative n.fa --kernel spectrum:k=4");
    let all = sandbox.text("peaks.bed");
    let (first, rest) = all.split_at(all.find("chr2").unwrap());
    sandbox.write("a.bed", first);
    sandbox.write("b.bed", rest);
    for input in [
        "peaks.bed --seed 3",
        "--positive peaks.bed --seed 3",
        "a.bed b.bed --pool --seed 3",
        "--positive a.bed --positive b.bed --negative n.bed",
        "--positive peaks.bed --negative n.fa",
    ] {
        assert_eq!(sandbox.train(&format!("{input} {QUICK}")), expected, "{input}");
    }
    assert_eq!(
        predict(&sandbox, "peaks.bed").column("score"),
        sandbox.ok("predict m p.fa").column("score")
    );
    let judged = sandbox.ok("eval m --positive p.fa --negative n.fa").out;
    assert_eq!(sandbox.ok("eval m peaks.bed --genome g.fa --seed 3").out, judged);
    sandbox.ok("report m peaks.bed --genome g.fa -o m.html");

    let classes = sandbox.train(&format!("peaks.bed n.bed --class-per-file {QUICK}"));
    assert_eq!(classes["classes"], serde_json::json!(["n", "peaks"]));
}

#[test]
fn drawn_negatives_obey_the_split_by_chromosome() {
    let sandbox = sandbox();
    sandbox.train(&format!("peaks.bed --exclude chr2 {QUICK}"));
    let support = sandbox.ok("inspect m --support-vectors");
    assert!(support.column("id").iter().all(|id| id.starts_with("chr1:")));
    assert_eq!(
        sandbox.ok("eval m peaks.bed --genome g.fa --only chr2 --json").json()["records"],
        24
    );

    sandbox.ok(&format!("cv peaks.bed --groups chromosome --predictions held.tsv {QUICK}"));
    let held = Run { code: None, out: sandbox.text("held.tsv"), log: String::new() };
    let mut folds: Vec<_> =
        held.column("id").into_iter().map(|id| parse(id).0).zip(held.column("fold")).collect();
    assert_eq!(folds.len(), 48);
    folds.sort();
    folds.dedup();
    assert_eq!(folds.len(), 2);

    sandbox.ok(&format!("tune peaks.bed --exclude chr1 --folds 2 --grid C=1,9 {QUICK} -o m"));
    let support = sandbox.ok("inspect m --support-vectors");
    assert!(support.column("id").iter().all(|id| id.starts_with("chr2:")));
}

#[test]
fn windows_are_centred_merged_and_ranked() {
    let sandbox = sandbox();
    sandbox.train(&format!("peaks.bed {QUICK}"));
    let rows = [
        "1 1000 1400 weak 5 . 9 -1 -1 20",
        "1 1000 1400 strong 1000 . 3 -1 -1 119",
        "1 1100 1300 touching 1000 . 4 -1 -1 119",
        "1 2000 2101 middle 7 . 1 -1 -1 -1",
        "2 0 10 first 1 . 1 -1 -1 2",
        "2 29990 30000 last 1 . 1 -1 -1 5",
    ];
    sandbox.write("s.narrowPeak", rows.join("\n"));
    let all = ["1:1069-1169", "1:1169-1269", "1:2000-2100", "2:0-100", "2:29900-30000"];
    assert_eq!(predict(&sandbox, "s.narrowPeak --width 100").column("id")[1..], all);
    assert_eq!(predict(&sandbox, "s.narrowPeak --width 100 --top 3").column("id"), all[..3]);
    let line = format!("cv --positive s.narrowPeak --negative peaks.bed --width 100 {QUICK}");
    sandbox.ok(&format!("{line} --folds 2 --predictions held.tsv")).says(&["5 after merging"]);
    let held = sandbox.text("held.tsv");
    assert!(all.iter().all(|id| held.contains(id)) && !held.contains("1:970-1070"), "{held}");
    assert_eq!(predict(&sandbox, "s.narrowPeak --top 1").column("id"), ["1:1100-1300"]);
}

#[test]
fn regions_that_do_not_fit_the_genome_are_counted() {
    let sandbox = sandbox();
    let line = format!("train peaks.bed {QUICK} -o m");
    sandbox.append("peaks.bed", "chrUn\t0\t90\n");
    sandbox.ok(&line).says(&["warning: peaks.bed: 1 of 25 regions", "`chrUn`"]);
    sandbox.append("peaks.bed", "chr1\t29990\t30001\nchr2\t40000\t40100\n");
    sandbox.fails(1, &line, &["line 26", "line 27", "30000 bases", "2 of 27 regions", "build"]);
    sandbox.write("peaks.bed", "2L\t0\t90\n");
    sandbox.fails(1, &line, &["1 of 1 region", "`2L`", "`chr1`, `chr2`"]);
}

#[test]
fn flags_that_do_not_apply_to_regions_are_refused() {
    let sandbox = sandbox();
    sandbox.write("bare.bed", "chr1 0 90\nchr1 200 290\n");
    for (options, word) in [
        ("peaks.bed", "--genome"),
        ("pos.fa neg.fa --width 9", "--genome"),
        ("peaks.bed peaks.bed --genome g.fa", "the same label"),
        ("bare.bed --genome g.fa --top 1", "--column strength=COLUMN"),
        ("pos.fa --genome g.fa", "shuffles"),
        ("--positive pos.fa --negative neg.fa --genome g.fa", "only to BED"),
        ("--positive peaks.bed --negative bare.bed --genome g.fa --blacklist bare.bed", "draws"),
        ("peaks.bed --genome g.fa --format fasta", "--format"),
    ] {
        sandbox.fails(2, &format!("train {options} -o m"), &[word]);
    }
    sandbox.fails(2, "train peaks.bed --genome g.fa -o g.fa", &["is an input"]);
    sandbox.fails(2, "negatives peaks.bed", &["--genome"]);
}

#[test]
fn equal_scores_are_parted_by_the_p_value_and_then_by_lot() {
    let sandbox = sandbox();
    sandbox.train("peaks.bed --genome g.fa --kernel spectrum:k=4");
    let peak = |i: usize, p: usize| {
        format!("chr{} {} {} . 1000 . -1 {p} -1 -1\n", 1 + i / 20, 100 * i, 100 * i + 50)
    };
    sandbox.write("idr.bed", String::from_iter((0..40).map(|i| peak(i, i))));
    let run = predict(&sandbox, "idr.bed --top 2");
    assert_eq!(run.column("id"), ["chr2:3800-3850", "chr2:3900-3950"]);

    sandbox.write("idr.bed", String::from_iter((0..40).map(|i| peak(i, i.min(1)))));
    let run = predict(&sandbox, "idr.bed --top 16");
    run.says(&["39 peaks are equally strong", "16 of them"]);
    let on_second = run.column("id").iter().filter(|id| id.starts_with("chr2")).count();
    assert!((4..=12).contains(&on_second), "{on_second}");
}

#[test]
fn peaks_that_no_negative_may_resemble_are_left_out() {
    let sandbox = sandbox();
    sandbox.append("peaks.bed", "chr2\t19950\t20010\n");
    // The first shares one base with a peak, and the second only touches one.
    sandbox.write("black.bed", "chr1\t339\t400\nchr2\t200\t280\n");
    let run = sandbox.ok(&format!("train peaks.bed {QUICK} --blacklist black.bed -o m"));
    run.says(&["1 of 25 peaks, which overlap", "1 of 24 peaks, which hold N", "`positive` (23)"]);
    sandbox.write("gap.bed", "chr2\t19950\t20010\n");
    sandbox.fails(1, "negatives gap.bed --genome g.fa", &["all the peaks hold N", "hard-masked"]);
}

#[test]
fn every_peak_is_predicted_though_windows_overlap_or_one_overhangs() {
    let sandbox = sandbox();
    sandbox.train("peaks.bed --genome g.fa --kernel spectrum:k=4");
    sandbox.write("p.bed", "chr1 140 160\nchr1 100 120\nchr1 29900 30040\n");
    let run = predict(&sandbox, "p.bed --width 80");
    assert_eq!(run.column("id"), ["chr1:110-190", "chr1:70-150", "chr1:29910-29990"]);
    run.says(&["cut back 1 region", "line 3"]);
}

#[test]
fn minus_strand_regions_are_read_backwards() {
    let sandbox = sandbox();
    sandbox.train("peaks.bed --genome g.fa --kernel spectrum:k=4,strands=1");
    sandbox.write("sites.bed", "chr1\t1100\t1101\ta\t0\t-\nchr1\t3100\t3101\tb\t0\t+\n");
    let run = predict(&sandbox, "sites.bed --width 40");
    // Each site is base 20 of its sequence.
    assert_eq!(run.column("id"), ["chr1:1081-1121(-)", "chr1:3080-3120"]);
    let flip = |base| ['T', 'G', 'C', 'A']["ACGT".find(base).unwrap()];
    let minus: String = letters("chr1:1081-1121").to_uppercase().chars().rev().map(flip).collect();
    sandbox.write("cut.fa", format!(">a\n{minus}\n>b\n{}\n", letters("chr1:3080-3120")));
    assert_eq!(run.column("score"), sandbox.ok("predict m cut.fa").column("score"));
    sandbox.fails(2, "predict m sites.bed --genome g.fa", &["summits", "--width"]);
}

#[test]
fn regions_that_are_dropped_or_on_both_sides_are_counted() {
    let sandbox = sandbox();
    // The first only touches a peak, and the second shares one base with it.
    sandbox.write("n.bed", "chr1\t200\t280\nchr1\t339\t400\nchr2\t29000\t29100\n");
    let run = sandbox.ok(&format!("train --positive peaks.bed --negative n.bed {QUICK} -o m"));
    run.says(&["warning: n.bed: 1 of 3 negatives overlap a positive"]);
    (sandbox.ok(&format!("train peaks.bed n.bed --class-per-file --width 200 {QUICK} -q -o m")))
        .says(&["warning: n.bed: 1 of 3 regions are left out"]);
}

#[test]
fn an_old_index_is_refused() {
    let sandbox = sandbox();
    sandbox.write("g.fa.fai", "chr1\t30000\t8\t30000\t30001\n");
    sandbox.fails(1, "negatives peaks.bed --genome g.fa", &["more sequences than its index"]);
}

#[test]
fn a_chromosome_is_excluded_under_either_name() {
    let sandbox = sandbox();
    let objective = |name| sandbox.objective(&format!("peaks.bed {QUICK} --exclude {name}"));
    assert_eq!(objective("2"), objective("chr2"));
}

#[test]
fn an_output_that_ends_in_gz_is_compressed() {
    let sandbox = sandbox();
    for name in ["n.fa", "n.fa.gz"] {
        sandbox.ok(&format!("negatives peaks.bed --genome g.fa -o {name}"));
    }
    assert!(sandbox.bytes("n.fa.gz").starts_with(&[0x1f, 0x8b]));
    sandbox.ok(&format!("train peaks.bed {QUICK} -o m.gz"));
    assert_eq!(sandbox.ok("predict m.gz n.fa.gz").out, sandbox.ok("predict m.gz n.fa").out);
}
