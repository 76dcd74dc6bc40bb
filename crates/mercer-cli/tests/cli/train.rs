//! Kernels, weights and solver options.

use serde_json::json;

use crate::sandbox::{Sandbox, TWO_FILES, assert_close, fasta};

const FILES: &str = "--positive pos.fa --negative neg.fa";

#[test]
fn the_bundled_dna_is_learnt_with_no_options() {
    let sandbox = Sandbox::new();
    let sides =
        |part| format!("--positive data/dna/{part}.pos.fa.gz --negative data/dna/{part}.neg.fa.gz");
    let kernel = "gkm:l=11,k=7,d=3,filter=truncated,normalize=true,strands=2";
    sandbox.ok(&format!("train {} -o m", sides("train"))).says(&[
        kernel,
        "alphabet: dna",
        "C = 1",
        "`positive`",
    ]);
    let report = sandbox.ok(&format!("eval m {} --json", sides("test"))).json();

    // The AUROC, by its definition, from what `predict` says.
    let scores =
        |side| sandbox.ok(&format!("predict m data/dna/test.{side}.fa.gz")).numbers("score");
    let (positives, negatives) = (scores("pos"), scores("neg"));
    let wins: usize = positives.iter().map(|p| negatives.iter().filter(|&n| p > n).count()).sum();
    let auroc = wins as f64 / (positives.len() * negatives.len()) as f64;
    assert_close(&[report["auroc"].as_f64().unwrap()], &[auroc], 1e-12);
    assert!(auroc > 0.7, "{auroc}");
    let row = |scores: &[f64]| {
        let above = scores.iter().filter(|&&score| score > 0.0).count();
        [scores.len() - above, above]
    };
    assert_eq!(report["confusion"], json!([row(&negatives), row(&positives)]));
}

#[test]
fn defaults_follow_the_alphabet() {
    let sandbox = Sandbox::new();
    sandbox.write("rna.fa", sandbox.text("three.fa").replace('T', "U"));
    sandbox.write("protein.fa", ">a x\nMKVLWEEL\n>b x\nMKILWDEL\n>c y\nPPGHHNQS\n>d y\nPPGHYNQT\n");
    sandbox.write("digits.fa", ">a x\n0101011\n>b x\n0101010\n>c y\n0001110\n>d y\n1110001\n");
    let cases = [
        (
            "rna.fa --kernel gkm:l=6,k=4",
            "gkm:l=6,k=4,d=2,filter=truncated,normalize=true,strands=1",
        ),
        ("three.fa --kernel spectrum", "spectrum:k=6,normalize=true,strands=2"),
        (
            "three.fa --kernel mismatch:unknown=A",
            "mismatch:k=5,m=1,normalize=true,strands=2,unknown=A",
        ),
        (
            "three.fa --kernel window",
            "window:k=8,score=transitions,transition=0.4,transversion=0.1,pairs=all,normalize=true,strands=2",
        ),
        (
            "three.fa --kernel window:markers=GATA/CACGTG",
            "window:k=8,markers=GATA/CACGTG,pairs=all,normalize=false,strands=2",
        ),
        (
            "protein.fa --kernel window",
            "window:k=4,score=blosum62,beta=0.25,pairs=all,normalize=true",
        ),
        ("protein.fa --kernel spectrum", "spectrum:k=3,normalize=true"),
        (
            "protein.fa --kernel window:score=matches,pairs=aligned",
            "window:k=4,score=matches,power=1,pairs=aligned,shift=0,normalize=true",
        ),
        ("digits.fa --alphabet 01", "spectrum:k=3,normalize=true"),
    ];
    for (options, kernel) in cases {
        assert_eq!(sandbox.train(&format!("{options} --label-from header"))["kernel"], kernel);
        let file = options.split(' ').next().unwrap();
        assert_eq!(
            sandbox.ok(&format!("eval m {file} --label-from header --json")).json()["unseen_records"],
            0
        );
    }
}

#[test]
fn a_score_is_the_sum_over_support_vectors_and_a_slack_is_the_hinge() {
    let sandbox = Sandbox::new();
    let kernel = "--kernel spectrum:k=2,weight=0.5+mismatch:k=4";
    let bias = sandbox.train(&format!("{FILES} {kernel} -C 0.5"))["bias"].as_f64().unwrap();
    let gram = sandbox.ok(&format!("gram pos.fa neg.fa {kernel}")).matrix();
    let predicted = sandbox.ok("predict m pos.fa neg.fa");
    let (ids, scores) = (predicted.column("id"), predicted.numbers("score"));

    let support = sandbox.ok("inspect m --support-vectors");
    assert_eq!(support.header(), ["id", "alpha", "slack", "label"]);
    let rows: Vec<_> = support
        .column("id")
        .iter()
        .map(|id| ids.iter().position(|own| own == id).unwrap())
        .collect();
    let sign = |row: usize| if row < 12 { 1.0 } else { -1.0 };
    let alphas = support.numbers("alpha");
    let sum = |k: &Vec<f64>| {
        rows.iter().zip(&alphas).map(|(&i, a)| sign(i) * a * k[i]).sum::<f64>() + bias
    };
    assert_close(&scores, &gram.iter().map(sum).collect::<Vec<_>>(), 1e-5);
    let hinges: Vec<_> = rows.iter().map(|&i| (1.0 - sign(i) * scores[i]).max(0.0)).collect();
    assert!(hinges.iter().any(|&hinge| hinge > 0.05));
    assert_close(&support.numbers("slack"), &hinges, 2e-3);
}

#[test]
fn a_matrix_file_travels_with_the_model() {
    let sandbox = Sandbox::new();
    // With β = ln 2, the similarities are ½ for a transition and ⅛ for a transversion.
    sandbox.write("Dna.mat", "  A C G T\nA 0 -3 -1 -3\nC -3 0 -3 -1\nG -1 -3 0 -3\nT -3 -1 -3 0\n");
    sandbox.objective(&format!("{FILES} --kernel window:k=4,transition=0.5,transversion=0.125"));
    let expected = sandbox.ok("predict m three.fa").numbers("score");
    sandbox.objective(&format!("{FILES} --kernel window:k=4,matrix=Dna.mat,beta={}", 2_f64.ln()));
    std::fs::remove_file(sandbox.path("Dna.mat")).unwrap();
    assert_close(&sandbox.ok("predict m three.fa").numbers("score"), &expected, 1e-4);
}

#[test]
fn engines_and_their_options_reach_one_objective() {
    let sandbox = Sandbox::new();
    let expected = sandbox.objective(TWO_FILES);
    for options in
        ["--solver smo", "--solver matrix-free", "--no-shrinking", "--solver smo --cache-size 2kB"]
    {
        assert_close(&[sandbox.objective(&format!("{TWO_FILES} {options}"))], &[expected], 1e-5);
    }
    sandbox.ok(&format!("train {TWO_FILES} -o m --solver matrix-free")).says(&["by matrix-free"]);
    sandbox
        .ok(&format!("train {TWO_FILES} -o m --solver smo --cache-size 5GB"))
        .says(&["by smo", "5.0 GB"]);
}

#[test]
fn weights_equal_repeated_records() {
    let sandbox = Sandbox::new();
    sandbox.write("pos.fa", fasta("p", "", "TGACTCA", 4));
    let twice = sandbox.objective(&format!("{TWO_FILES} --positive pos.fa -C 0.1"));
    assert!((twice - sandbox.objective(&format!("{TWO_FILES} -C 0.1"))).abs() > 0.1);
    sandbox.write("w.tsv", (1..=12).map(|i| format!("p{i}\t2\nn{i}\t1\n")).collect::<String>());
    for options in [
        "--class-weight positive=2",
        "--class-weight positive=2,negative=1",
        "--sample-weights w.tsv",
    ] {
        assert_close(
            &[sandbox.objective(&format!("{TWO_FILES} -C 0.1 {options}"))],
            &[twice],
            1e-5,
        );
    }
    let balanced = sandbox.train(&format!("{TWO_FILES} --class-weight balanced"));
    assert_eq!(balanced["class_weights"], json!([8.0 / 12.0, 2.0]));
}

#[test]
fn bad_weights_are_named() {
    let sandbox = Sandbox::new();
    let train = format!("train {TWO_FILES} -o m");
    sandbox.write("w.tsv", (1..=12).map(|i| format!("p{i}\t0\nn{i}\t1\n")).collect::<String>());
    sandbox.fails(1, &format!("{train} --sample-weights w.tsv"), &["`positive`", "weight zero"]);
    sandbox.write("w.tsv", sandbox.text("w.tsv").replace("p2\t0", "p2\t-1"));
    sandbox.fails(1, &format!("{train} --sample-weights w.tsv"), &["`p2` (pos.fa, line 3)", "-1"]);
    sandbox.fails(2, &format!("{train} --class-weight positive=0"), &["`positive`", "above zero"]);
    sandbox.fails(
        2,
        &format!("{train} --class-weight bound=2"),
        &["`bound`", "`negative`, `positive`"],
    );
    sandbox.fails(2, &format!("{train} --class-weight 2"), &["NAME=WEIGHT"]);
}

#[test]
fn what_does_not_apply_is_refused() {
    let sandbox = Sandbox::new();
    let cases = [
        ("--kernel gmk", "no kernel `gmk`"),
        ("--kernel gkm:gamma=1", "no key `gamma`"),
        ("--kernel gkm:l=five", "whole number"),
        ("--kernel gkm:l=5", "kernel gkm: k "),
        ("--kernel gkm:filter=half", "truncated or full or none"),
        ("--kernel spectrum:weight=-1", "weight must be positive"),
        ("--kernel window:power=2", "`power` does not apply"),
        ("--kernel window:shift=2", "`shift` does not apply"),
        ("--kernel window:score=blosum", "blosum62"),
        ("--kernel window:score=blosum62", "compares amino acids"),
        ("--kernel rbf", "takes vectors"),
        ("--kernel precomputed", "the input holds sequences"),
        ("--kernel spectrum:rbf=1 --solver matrix-free", "matrix-free"),
        ("--solver matrix-free --no-shrinking", "--no-shrinking"),
        ("--id-pattern (.*)", "--labels"),
        ("--label-from header", "cannot be used with"),
        ("--cache-size 500", "unit"),
        ("-C -1", "above zero"),
        ("--tolerance nan", "above zero"),
        ("--threads 0", "--threads"),
        ("three.fa", "cannot be used with"),
    ];
    for (options, words) in cases {
        sandbox.fails(2, &format!("train {FILES} -o m {options}"), &[words]);
    }
    sandbox.fails(2, "train --positive pos.fa -o m", &["--negative"]);
    sandbox.fails(2, "train data/heart_scale -o m --alphabet dna", &["--alphabet"]);
    sandbox.fails(2, "train data/heart_scale -o m --label-from header", &["no headers"]);
    sandbox.fails(
        2,
        "train data/heart_scale -o m --kernel rbf:gamma=1,sigma=1",
        &["`gamma` does not apply"],
    );
}

#[test]
fn lists_of_digits_are_sequences_in_an_alphabet_of_digits() {
    let sandbox = Sandbox::new();
    sandbox.write("runs.txt", "00001111\n11110000\n");
    sandbox.write("flips.txt", "01010101\n10101010\n");
    sandbox.train("runs.txt flips.txt --alphabet 01");
    assert_eq!(sandbox.ok("predict m flips.txt").column("label"), ["flips"; 2]);
}
