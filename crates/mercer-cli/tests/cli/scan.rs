//! `scan`, against `predict` on windows that are cut out here.

use std::ops::Range;

use crate::regions::{chromosome, sandbox};
use crate::sandbox::assert_close;
use crate::variants::predict;

#[test]
fn a_scan_scores_as_its_windows_do() {
    let sandbox = sandbox();
    sandbox.train("peaks.bed --genome g.fa --width 60 --kernel gkm:l=7,k=5,d=2");
    // Long enough for several pieces, with N in the first and at the end of another.
    let all = ["chr2", "chr1", "chr1", "chr2", "chr1"].map(chromosome).concat();
    sandbox.write("long.fa", format!(">short\nACGT\n>chr7\n{all}\n>8\n{}\n", &all[..60]));
    let starts =
        (0..=all.len() - 60).step_by(45).filter(|&at| !all[at..at + 60].contains(['N', 'R']));
    let (places, windows): (Vec<_>, Vec<_>) = starts
        .map(|at| (format!("chr7\t{}\t{}", at + 7, at + 52), all[at..at + 60].to_owned()))
        .unzip();
    let scan = |options: &str| -> Vec<f64> {
        let run = sandbox.ok(&format!("scan m long.fa --step 45 --exclude chr8 {options}"));
        let rows = run.out.lines().map(|row| row.rsplit_once('\t').unwrap());
        assert!(rows.clone().map(|row| row.0).eq(&places));
        rows.map(|row| row.1.parse().unwrap()).collect()
    };
    assert_close(&scan("--exact"), &predict(&sandbox, &windows).numbers("score"), 1e-9);
    assert_eq!(scan(""), scan("--exact"));

    assert!(sandbox.ok("scan m long.fa --only 8").out.starts_with("8\t5\t55\t"));
    sandbox.fails(2, "scan m long.fa --only chr9", &["`chr9`", "`chr7`"]);
    sandbox.fails(2, "scan m long.fa --step 61", &["--step"]);
    sandbox.fails(1, "scan m long.fa --only short", &["no window"]);
}

#[test]
fn overlapping_windows_score_as_they_do_alone_with_every_kernel() {
    // Repeats have the largest self-kernels. At a step of 1, the run after N fills two pieces.
    let (random, repeats) = (chromosome("chr1"), ["CA", "T", "AATT", "GGC"].map(|r| r.repeat(25)));
    let all = [&random[..150], &repeats.concat(), "N", &random[400..2600]].concat();
    let sandbox = sandbox();
    sandbox.write("long.fa", format!(">c\n{all}\n"));
    let peaks = "peaks.bed --genome g.fa --width 60";
    let three = "three.fa --label-from header";
    for (options, class, width, step) in [
        (format!("{peaks} --kernel gkm:l=9,k=6"), "positive", 60, 1),
        (format!("{peaks} --kernel gkm:l=9,k=6,strands=1"), "negative", 110, 7),
        (format!("{peaks} --kernel gkm:l=7,k=5,centre=20"), "positive", 60, 25),
        (format!("{peaks} --kernel spectrum:k=16+mismatch:k=4,normalize=false"), "positive", 70, 9),
        (format!("{peaks} --kernel window:k=4+gappy"), "positive", 60, 59),
        (format!("{peaks} --kernel spectrum:k=4,rbf=1"), "positive", 60, 30),
        (format!("{peaks} --kernel degree:d=3+spectrum:k=3"), "positive", 60, 1),
        (format!("{peaks} --kernel gkm:l=7,k=5+spectrum:k=3,rbf=1"), "positive", 60, 30),
        (format!("{three} --kernel spectrum:k=5 --probability"), "ebox", 40, 3),
    ] {
        sandbox.train(&options);
        let starts = (0..=all.len() - width).step_by(step);
        let windows = starts.map(|at| &all[at..at + width]).filter(|own| !own.contains('N'));
        let expected = predict(&sandbox, windows).numbers(class);
        let run =
            sandbox.ok(&format!("scan m long.fa --width {width} --step {step} --class {class}"));
        let scores = run.out.lines().map(|row| row.rsplit_once('\t').unwrap().1.parse().unwrap());
        assert_close(&Vec::from_iter(scores), &expected, 1e-9);
    }
}

#[test]
fn a_model_of_proteins_does_not_scan_a_genome() {
    sandbox().fails(1, "scan models/v1-protein.model g.fa --class fn3", &["looks like DNA"]);
}

/// The chromosome, the bases and the score of each line of a bedGraph.
fn rows(track: &str) -> Vec<(String, Range<usize>, f64)> {
    let row = |line: &str| {
        let cells = Vec::from_iter(line.split('\t'));
        let [start, end] = [1, 2].map(|at| cells[at].parse().unwrap());
        (cells[0].to_owned(), start..end, cells[3].parse().unwrap())
    };
    track.lines().map(row).collect()
}

#[test]
fn a_region_gets_the_rows_of_the_whole_scan_that_overlap_it() {
    let sandbox = sandbox();
    sandbox.train("peaks.bed --genome g.fa --width 60 --kernel gkm:l=7,k=5,d=2");
    let whole = rows(&sandbox.ok("scan m g.fa --step 10").out);
    let cases = [
        ("chr1:1,006-1,015", &[("chr1", 1005..1015)][..]),
        ("1:1005-1016", &[("chr1", 1004..1016)]),
        ("chr2:19,000-99,999 chr1:-26", &[("chr1", 0..26), ("chr2", 18999..30000)]),
        ("chr1:500-900 chr1:100-600 chr1:902-903 chr1:200-210", &[("chr1", 99..903)]),
        ("chr2 chr1:29900", &[("chr1", 29899..30000), ("chr2", 0..30000)]),
        ("chr1:0-100 chr1:29990-", &[("chr1", 0..100)]),
    ];
    for _ in ["plain", "indexed"] {
        for (regions, parts) in cases {
            let options = String::from_iter(regions.split(' ').map(|r| format!(" --region {r}")));
            let found = rows(&sandbox.ok(&format!("scan m g.fa --step 10{options}")).out);
            let expected = Vec::from_iter(whole.iter().filter(|(name, bases, _)| {
                let meets = |part: &Range<usize>| part.start < bases.end && bases.start < part.end;
                parts.iter().any(|(own, part)| own == name && meets(part))
            }));
            assert_eq!(found.len(), expected.len(), "{regions}");
            for (a, b) in found.iter().zip(expected) {
                assert!((&a.0, &a.1) == (&b.0, &b.1) && (a.2 - b.2).abs() < 1e-9, "{a:?}, {b:?}");
            }
        }
        for (code, region, words) in [
            (2, "chr3:1-100", "no chromosome `chr3`"),
            (2, "chr1:1k-2k", "like chr1:1,001-2,000"),
            (2, "chr1:200-100", "ends before it starts"),
            (2, "chr1:30001-30100", "30000 bases"),
            (1, "chr2:20100-20200", "no window"),
        ] {
            sandbox.fails(code, &format!("scan m g.fa --region {region}"), &[words]);
        }
        sandbox
            .write("g.fa.fai", "chr1\t30000\t8\t30000\t30001\nchr2\t30000\t30017\t30000\t30001\n");
    }

    sandbox.write("cut.fa", format!(">chr1:0-100\n{}\n", &chromosome("chr1")[..100]));
    let count =
        |region| rows(&sandbox.ok(&format!("scan m cut.fa --step 10 --region {region}")).out);
    assert_eq!([count("chr1:0-100").len(), count("chr1:0-100:26-45").len()], [5, 2]);
}

/// The Python tests read such files with pyBigWig.
#[test]
fn a_bigwig_sums_up_to_its_bedgraph() {
    let sandbox = sandbox();
    sandbox.train("peaks.bed --genome g.fa --width 60 --kernel spectrum:k=4");
    sandbox.append("peaks.bed", "chr1\t300\t400\nchr1\t300\t400\n");
    for line in ["scan m g.fa --step 7", "explain m peaks.bed --genome g.fa"] {
        let track = rows(&sandbox.ok(&format!("{line} --to bedgraph")).out);
        sandbox.ok(&format!("{line} -o x.bw"));
        sandbox.ok(&format!("{line} --to bigWig -o x.out"));
        let file = sandbox.bytes("x.bw");
        assert_eq!(file, sandbox.bytes("x.out"));
        let eight = |at: usize| *file[at..].first_chunk().unwrap();
        let total = u64::from_le_bytes(eight(44)) as usize;
        let covered: usize = track.iter().map(|row| row.1.len()).sum();
        assert_eq!(u64::from_le_bytes(eight(total)), covered as u64);
        let sum = track.iter().map(|row| f64::from(row.2 as f32) * row.1.len() as f64).sum();
        assert_close(&[f64::from_le_bytes(eight(total + 24))], &[sum], 1e-9);
        sandbox.fails(2, &format!("{line} -o y.bw.gz"), &["compressed already"]);
        sandbox.fails(2, &format!("{line} --to bedgraph -o y.bw"), &[".bedgraph"]);
    }
}

#[test]
fn each_of_several_labels_has_its_own_tracks() {
    let (sandbox, all) = (sandbox(), chromosome("chr1"));
    for labels in [&["a", "b", "a,b"][..], &["a", "b,c", "a,c", "b"]] {
        let record =
            |n: usize| format!(">r{n} {}\n{}\n", labels[n % labels.len()], &all[90 * n..][..60]);
        sandbox.write("sets.fa", String::from_iter((0..36).map(record)));
        sandbox.train("sets.fa --label-from header --label-separator , --kernel gkm:l=7,k=5 -C 1");
        sandbox.write("one.bed", "chr1\t0\t60\n");
        let scores = predict(&sandbox, [&all[..60]]);
        for class in ["a", "b"] {
            let scan = sandbox.ok(&format!("scan m g.fa --step 60 --region 1:1-1 --class {class}"));
            assert_close(&[rows(&scan.out)[0].2], &scores.numbers(class), 1e-9);
            let explain = format!("explain m one.bed --genome g.fa --class {class}");
            let table = sandbox.ok(&explain);
            assert_close(&table.numbers("score")[..1], &scores.numbers(class), 1e-6);
            let track = rows(&sandbox.ok(&format!("{explain} --to bedgraph")).out);
            let values = Vec::from_iter(track.iter().map(|row| row.2));
            assert_close(&values, &table.numbers("importance"), 0.0);
        }
        sandbox.fails(2, "scan m g.fa", &["--class", "`a`"]);
        sandbox.fails(2, "explain m one.bed --genome g.fa -o x.bw", &["--class"]);
    }
}
