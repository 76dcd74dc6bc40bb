//! Inputs that other SVM tools get wrong, and outputs that other programs must be able to read.

use std::collections::HashMap;

use crate::sandbox::{Sandbox, TWO_FILES, assert_close, bases};

const FILES: &str = "--positive pos.fa --negative neg.fa";

fn number(text: &str) -> f64 {
    text.parse().unwrap()
}

#[test]
fn the_last_word_of_a_long_record_counts_in_training() {
    let sandbox = Sandbox::new();
    // The classes differ only after base 2,990.
    for (name, end) in [("pos.fa", "TGACTCATGA"), ("neg.fa", "GGGCGGGGCC")] {
        sandbox.write(name, format!(">x\n{}{end}\n", bases("long", 2990)));
    }
    sandbox.train(&format!("{FILES} --kernel gkm:l=8,k=5 -C 10000"));
    assert_close(&sandbox.ok("predict m pos.fa neg.fa").numbers("score"), &[1.0, -1.0], 1e-2);
}

#[test]
fn a_run_of_n_is_not_a_run_of_a() {
    let sandbox = Sandbox::new();
    sandbox.write("in", ">a\nAAAAAAAA\n>n\nCCCCNNNNNNNNGGGG\n>m\nAAAANNNNAAAA\n");
    let run = sandbox.ok("gram in --kernel spectrum:k=4,strands=1,normalize=false");
    assert_eq!(run.matrix(), [[25.0, 0.0, 10.0], [0.0, 2.0, 0.0], [10.0, 0.0, 4.0]]);
    assert_eq!(run.says(&["2 records"]).log.matches("warning").count(), 1);
}

#[test]
fn a_cache_beyond_32_bits_reports_its_use() {
    let sandbox = Sandbox::new();
    let usage = |size: &str| {
        let run =
            sandbox.ok(&format!("train data/heart_scale --solver smo --cache-size {size} -o m"));
        let lines = run.says(&[" kB of cached rows, hit rate 9"]).log.lines();
        (lines.filter(|line| line.contains("hit rate")).collect::<String>(), sandbox.bytes("m"))
    };
    // All the rows fit in the smallest. In 32 bits, the others would be negative or zero.
    let expected = usage("1MB");
    for size in ["2049MiB", "4GiB"] {
        let found = usage(size);
        assert!(found == expected, "{size}: {}", found.0);
    }
}

#[test]
fn combining_marks_stay_in_their_words() {
    let sandbox = Sandbox::new();
    let mut words = ["हिन्दी", "किताब", "नमस्ते", "తెలుగు", "పుస్తకం", "నమస్కారం"];
    sandbox.write("in", format!("{}।\n{}.\n", words[..3].join(" "), words[3..].join(", ")));
    sandbox.ok("features in --format lines --names names");
    let names = sandbox.text("names");
    words.sort_unstable();
    assert!(names.lines().skip(1).map(|row| row.split_once('\t').unwrap().1).eq(words), "{names}");
}

#[test]
fn a_model_file_keeps_every_setting_of_its_kernel() {
    let sandbox = Sandbox::new();
    sandbox.write("rows", "0 1:1 2:0.5\n0 1:0.8\n1 2:1\n1 1:0.1 2:2\n");
    sandbox.write("rows.y", "0\n0\n1\n1\n");
    let both = sandbox.text("pos.fa") + &sandbox.text("neg.fa");
    sandbox.write("dna.y", "1\n".repeat(12) + &"0\n".repeat(12));
    sandbox.write("dna", Vec::from_iter(both.lines().skip(1).step_by(2)).join("\n"));
    for (input, kernel) in [
        ("rows", "poly:degree=2,gamma=0.3,coef0=2"),
        ("rows", "rbf:sigma=2+sigmoid:gamma=0.2,coef0=-1,weight=0.1"),
        ("dna", "gkm:l=7,k=4,d=2,filter=none,strands=1,rbf=2"),
        ("dna", "mismatch:k=4,m=2,weight=0.3+window:k=3,score=matches,power=2"),
    ] {
        // The matrix never passes through a model file's description of a kernel.
        sandbox.ok(&format!("gram {input} --kernel {kernel} -o k.npy"));
        let scores = |file: &str, kernel: &str| {
            let options = format!("--labels {input}.y --kernel {kernel} --tolerance 1e-8");
            sandbox.ok(&format!("train {file} {options} -o m"));
            sandbox.ok(&format!("predict m {file}")).numbers("score")
        };
        assert_close(&scores(input, kernel), &scores("k.npy", "precomputed"), 1e-5);
    }
}

#[test]
fn negatives_of_crowded_peaks_touch_nothing_and_stay_on_their_chromosome() {
    let sandbox = Sandbox::new();
    let (peaks, chromosome) = (25_000, bases("crowded", 10_007).repeat(250));
    sandbox.write("g.fa", format!(">chr1\n{chromosome}\n>chr2\n{}\n", &chromosome[..50_000]));
    let row = |peak: usize| format!("chr1\t{}\t{}\n", 90 * peak, 90 * peak + 20);
    sandbox.write("peaks.bed", (0..peaks).map(row).collect::<String>());
    sandbox.write("black.bed", "chr1\t2300000\t2400000\n");
    let found = sandbox.ok("negatives peaks.bed --genome g.fa --blacklist black.bed").out;
    assert_eq!(found.lines().count(), peaks);
    let all = found + &sandbox.text("peaks.bed") + &sandbox.text("black.bed");
    let mut spans = Vec::from_iter(all.lines().map(|row| {
        let mut cells = row.strip_prefix("chr1\t").unwrap().split('\t');
        [(); 2].map(|()| cells.next().unwrap().parse::<usize>().unwrap())
    }));
    spans.sort_unstable();
    assert!(spans.windows(2).all(|pair| pair[0][1] <= pair[1][0]));
}

#[test]
fn a_gained_site_is_positive_and_deltasvm_is_the_sum_from_the_table() {
    let sandbox = Sandbox::new();
    sandbox.train(&format!("{FILES} --kernel gkm:l=6,k=4"));
    // A broken site at bases 41 to 47, and a whole one at 88 to 94.
    let genome =
        [bases("a", 40), "TGAATCA".into(), bases("b", 40), "TGACTCA".into(), bases("c", 40)];
    let genome = genome.concat();
    sandbox.write("g.fa", format!(">chr1\n{genome}\n"));
    sandbox.write("v.vcf", "chr1\t44\tgain\tA\tC\nchr1\t91\tloss\tC\tA\n");
    let run = sandbox.ok("variants m v.vcf --genome g.fa --background 0");
    assert_eq!([run.column("ref"), run.column("alt")], [["A", "C"], ["C", "A"]]);
    let (full, summed) = (run.numbers("delta_score"), run.numbers("deltasvm"));
    assert!(full[0] > 0.0 && summed[0] > full[0] && full[1] < 0.0 && summed[1] < full[1]);

    let table = sandbox.ok("weights m --to deltasvm");
    let weights: HashMap<_, _> =
        table.column("#word").into_iter().zip(table.numbers("weight")).collect();
    let flip = |base| ['T', 'G', 'C', 'A']["ACGT".find(base).unwrap()];
    let weight = |word: &str| weights[word.min(&word.chars().rev().map(flip).collect::<String>())];
    let sum = |at: usize, allele: &str| -> f64 {
        let around = [&genome[at - 6..at - 1], allele, &genome[at..at + 5]].concat();
        (0..6).map(|start| weight(&around[start..start + 6])).sum()
    };
    assert_close(&summed, &[sum(44, "C") - sum(44, "A"), sum(91, "A") - sum(91, "C")], 1e-5);
}

#[test]
fn deltasvm_gets_524_800_words_of_ten_letters() {
    let sandbox = Sandbox::new();
    sandbox.train(&format!("{FILES} --kernel gkm:l=10,k=6"));
    let table = sandbox.ok("weights m --to deltasvm").out;
    assert!(table.starts_with("#word\tweight\nAAAAAAAAAA\t"));
    assert_eq!(table.lines().count(), 1 + 524_800);
}

#[test]
fn a_converted_model_is_positive_for_its_first_label() {
    let sandbox = Sandbox::new();
    for (first, second) in [("7", "3"), ("3", "7"), ("-1", "1"), ("1", "-1")] {
        sandbox.write("rows", format!("{first} 1:3\n{second} 1:1\n"));
        sandbox.train("rows --kernel linear -C 10");
        let text = sandbox.ok("convert m --to libsvm").out;
        let (head, vectors) = text.split_once("SV\n").unwrap();
        let field = |key| head.lines().find_map(|line| line.strip_prefix(key)).unwrap();
        let terms = vectors.lines().map(|row| row.trim().split_once(" 1:").unwrap());
        let slope: f64 = terms.map(|(beta, x)| number(beta) * number(x)).sum();
        let side = if field("label ").split(' ').next() == Some(first) { 1.0 } else { -1.0 };
        assert_close(&[3.0, 1.0].map(|x| slope * x - number(field("rho "))), &[side, -side], 1e-6);
    }
}

#[test]
fn observed_scores_in_gkmexplains_text_sum_to_the_score_less_the_bias() {
    let sandbox = Sandbox::new();
    let bias = sandbox.train(&format!("{FILES} --kernel gkm:l=6,k=4"))["bias"].as_f64().unwrap();
    let sequence = "CATGACTCAGTTGGGCGG";
    sandbox.write("in", format!(">probe\n{sequence}\n"));
    let text = sandbox.ok("explain m in --to gkmexplain").out;
    let cells = Vec::from_iter(text.trim_end().split('\t'));
    assert_eq!((cells.len(), cells[0], cells[2].split(';').count()), (3, "probe", sequence.len()));
    let mut sum = bias;
    for (position, own) in cells[2].split(';').zip(sequence.chars()) {
        let values = Vec::from_iter(position.split(',').map(number));
        assert!(values.iter().map(|&value| value != 0.0).eq("ACGT".chars().map(|b| b == own)));
        sum += values.iter().sum::<f64>();
    }
    let score = sandbox.ok("predict m in").numbers("score")[0];
    assert_close(&[number(cells[1]), sum], &[score; 2], 1e-4);
}

#[test]
fn modisco_gets_arr_0_and_an_even_window_that_fits() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    for (length, window) in [(20, 20), (21, 20)] {
        sandbox.write("in", ["a", "b", "c"].map(|seed| bases(seed, length)).join("\n"));
        let run = sandbox.ok("explain m in -o why.npz");
        run.says(&["-s why.onehot.npz -a why.npz -n ", &format!(" -w {window}")]);
        for name in ["why.npz", "why.onehot.npz"] {
            let file = String::from_utf8_lossy(&sandbox.bytes(name)).into_owned();
            assert!(file.starts_with("PK\x03\x04") && file.contains("arr_0.npy"), "{name}");
            assert!(file.contains(&format!("'shape': (3, 4, {length})")), "{name}");
        }
    }
}

#[test]
fn a_meme_file_has_a_background_and_every_key_of_a_matrix() {
    let sandbox = Sandbox::new();
    sandbox.train(&format!("{FILES} --kernel gkm:l=7,k=5"));
    let meme = sandbox.ok("motifs m --top 1").out;
    let after = |start| {
        Vec::from_iter(meme.split_once(start).unwrap().1.lines().next().unwrap().split(' '))
    };
    let background = after("strands: + -\n\nBackground letter frequencies\n");
    assert!(background.iter().step_by(2).eq(&["A", "C", "G", "T"]), "{meme}");
    assert_close(&[background[1..].iter().step_by(2).map(|p| number(p)).sum()], &[1.0], 1e-5);
    let keys = after("\nletter-probability matrix: ");
    assert!(keys.iter().step_by(2).eq(&["alength=", "w=", "nsites=", "E="]), "{meme}");
    assert!(number(keys[5]) >= 1.0 && (1e-300..=0.01).contains(&number(keys[7])), "{meme}");
}
