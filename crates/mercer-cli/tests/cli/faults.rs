//! Odd records, and input that is unlike the training data.

use crate::sandbox::{Sandbox, TWO_FILES, assert_close, bases};

const GKM: &str = "--positive pos.fa --negative neg.fa --kernel gkm:l=8,k=5";

#[test]
fn records_without_a_word_are_named_and_score_the_bias() {
    let sandbox = Sandbox::new();
    sandbox.append("neg.fa", &format!(">short\nACGTA\n>empty\n>masked\n{}\n", "N".repeat(50)));
    let names = ["3 records", "`short` (neg.fa, line 25)", "`empty` (neg.fa, line 27)", "`masked`"];
    sandbox.ok(&format!("train {GKM} -o m --quiet")).says(&names);
    let model = sandbox.ok("inspect m --json").json();
    assert_eq!(model["converged"], true);
    let run = sandbox.ok("predict m pos.fa neg.fa");
    assert_eq!(run.says(&names).numbers("score")[24..], [model["bias"].as_f64().unwrap(); 3]);
    assert_eq!(run.column("label")[..24], [["positive"; 12], ["negative"; 12]].concat());
}

#[test]
fn many_n_make_one_warning_even_in_a_sum() {
    let sandbox = Sandbox::new();
    sandbox.write("pos.fa", sandbox.text("pos.fa").replace("TGACTCA", "TGACTCANN"));
    let run = sandbox.ok(&format!("train {TWO_FILES}+spectrum:k=3 -o m --quiet"));
    assert_eq!(run.says(&["12 records", "and 7 more"]).log.matches("warning").count(), 1);
    assert_eq!(sandbox.ok(&format!("train {TWO_FILES},unknown=A -o m --quiet")).log, "");
}

#[test]
fn a_record_in_both_classes_is_no_trouble() {
    let sandbox = Sandbox::new();
    let twin = format!(">twin\n{}\n", bases("twin", 48));
    sandbox.append("pos.fa", &twin);
    sandbox.append("neg.fa", &twin);
    assert_eq!(sandbox.train(GKM)["converged"], true);
    let support = sandbox.ok("inspect m --support-vectors");
    let slacks = support.column("id").into_iter().zip(support.numbers("slack"));
    // One score f gives the slacks 1 − f and 1 + f.
    assert_close(
        &[slacks.filter(|&(id, _)| id == "twin").map(|(_, slack)| slack).sum()],
        &[2.0],
        2e-3,
    );
}

#[test]
fn a_long_record_is_used_whole() {
    let sandbox = Sandbox::new();
    let long = bases("long", 30_000);
    sandbox.append("neg.fa", &format!(">long\n{long}\n"));
    assert_eq!(sandbox.train(GKM)["converged"], true);
    let tail = "TGACTCA".repeat(100);
    sandbox.write("new.fa", format!(">plain\n{long}\n>tailed\n{long}{tail}\n"));
    let run = sandbox.ok("predict m new.fa");
    let scores = run.says(&["trained on lengths of 48 to 51", "2 records"]).numbers("score");
    assert!(scores[1] > scores[0] + 0.05, "{scores:?}");
}

#[test]
fn another_alphabet_is_caught() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    let protein = "data/protein/test.fa.gz";
    for command in ["predict m", "predict -o out m", "features --model m", "gram --against pos.fa"]
    {
        sandbox.fails(1, &format!("{command} {protein}"), &["test.fa.gz holds protein", "DNA"]);
    }
    sandbox.fails(
        1,
        &format!("train --positive pos.fa --negative {protein} -o x"),
        &["pos.fa holds DNA", "protein"],
    );
    sandbox.fails(1, "predict m data/heart_scale", &["holds vectors", "sequences"]);
    sandbox.fails(1, "train pos.fa data/heart_scale -o x", &["holds vectors", "sequences"]);

    sandbox.train(&format!("{protein} --label-from header --kernel spectrum"));
    sandbox.fails(1, "predict m pos.fa", &["pos.fa looks like DNA"]);
    sandbox
        .pipe("predict m -", b">a\nACGTTGCAACGTTGCAACGTTGCA\n")
        .says(&["warning: standard input looks like DNA"]);
    for name in ["amino", "auto", "nt", "proteins"] {
        sandbox.fails(
            2,
            &format!("train {TWO_FILES} --alphabet {name} -o x"),
            &["dna, rna, protein"],
        );
    }
    sandbox.ok(&format!("train {TWO_FILES} --alphabet ACG -o x")).says(&["check --alphabet"]);
}

#[test]
fn a_positional_kernel_names_the_record_of_another_length() {
    let sandbox = Sandbox::new();
    let aligned = "--kernel window:pairs=aligned";
    sandbox.append("pos.fa", ">odd\nACGTACGTACGT\n");
    sandbox.fails(1, &format!("gram pos.fa {aligned}"), &["`odd` (pos.fa, line 25)"]);
    sandbox.write("first.fa", format!(">odd\nACGT\n{}", sandbox.text("neg.fa")));
    sandbox.fails(
        1,
        "gram first.fa --kernel degree",
        &["`odd` (first.fa, line 1)", "has 4 letters"],
    );
    sandbox.write("even.fa", crate::sandbox::fasta("e", "", "CCACGTGG", 8));
    for kernel in ["degree", "degree:shift=2,rbf=1", "window:k=3,pairs=aligned"] {
        sandbox.train(&format!("even.fa neg.fa --kernel {kernel}"));
        sandbox.fails(1, "predict m first.fa -o out", &["`odd` (first.fa, line 1)", "have 51"]);
    }
}

#[test]
fn unreadable_input_is_named() {
    let sandbox = Sandbox::new();
    sandbox.train(TWO_FILES);
    sandbox.fails(1, "predict m absent.fa", &["absent.fa", "cannot open"]);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut gzip, &sandbox.bytes("pos.fa")).unwrap();
    sandbox.write("cut.fa.gz", &gzip.finish().unwrap()[..150]);
    sandbox.fails(1, "predict m cut.fa.gz -o out", &["cut.fa.gz", "cut short"]);
    sandbox.fails(2, "predict m - -", &["only once"]);
}

#[test]
fn a_model_that_learnt_nothing_is_not_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "ACGTACGT\nAACCGGTT\n");
    sandbox.write("b.txt", "GGGGCCCC\nGCGCGCGC\n");
    sandbox.fails(
        1,
        "train a.txt b.txt --kernel gkm -o m",
        &["no record of `a`, `b`", "shorter words"],
    );
    sandbox.fails(1, "train a.txt pos.fa --kernel gkm:l=9,k=6 -o m", &["no record of `a` has"]);
    for kernel in ["spectrum:k=9,rbf=1", "spectrum:k=9+spectrum:k=10"] {
        sandbox.fails(
            1,
            &format!("train a.txt b.txt --kernel {kernel} -o m"),
            &["nothing to learn"],
        );
    }
    sandbox.train("a.txt b.txt --kernel spectrum:k=9+spectrum:k=3");
    sandbox.train("a.txt pos.fa neg.fa --kernel spectrum:k=9");
    sandbox.fails(2, &format!("train {TWO_FILES} --tolerance 5 -o x"), &["--tolerance"]);
}
