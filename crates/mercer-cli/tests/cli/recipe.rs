//! The default for documents: its terms, its loss, and a model that holds no documents.

use std::io::Read;

use mercer::gram::random::uniform;

use crate::sandbox::{Sandbox, assert_close};

const TRAIN: &str = "data/text/train.jsonl.gz";

#[test]
fn the_weights_score_as_the_squared_hinge_on_the_models_own_vectors() {
    let sandbox = Sandbox::new();
    sandbox.train(&format!("{TRAIN} --tolerance 1e-7"));
    sandbox.ok(&format!("features {TRAIN} --model m -o train.svm"));
    sandbox.ok("features data/text/test.jsonl.gz --model m -o test.svm");
    sandbox.ok("train train.svm --kernel linear --loss squared --multiclass ovr -C 1 --tolerance 1e-7 -o rows");
    let [ours, twin] = ["m data/text/test.jsonl.gz", "rows test.svm"]
        .map(|what| sandbox.ok(&format!("predict {what}")).numbers("score"));
    assert_close(&ours, &twin, 1e-5);
}

#[test]
fn the_file_holds_no_phrase_that_only_one_document_has() {
    let sandbox = Sandbox::new();
    let rows =
        "a,the lighthouse merger closes\na,the price rose\nb,the price fell\nb,my price fell\n";
    sandbox.write("notes.csv", format!("label,text\n{rows}"));
    sandbox.train("notes.csv");
    let mut plain = Vec::new();
    flate2::read::MultiGzDecoder::new(&sandbox.bytes("m")[..]).read_to_end(&mut plain).unwrap();
    let plain = String::from_utf8_lossy(&plain);
    assert!(plain.contains("price fell") && plain.contains("lighthouse"));
    assert!(!plain.contains("lighthouse merger") && !plain.contains("rows"));

    assert_eq!(sandbox.ok("inspect m --json").json()["support_vectors"], 4);
    sandbox.ok("reduce m -o small").says(&["nothing to reduce"]);
    assert_eq!(sandbox.ok("predict small notes.csv").out, sandbox.ok("predict m notes.csv").out);
}

#[test]
fn the_labels_weigh_the_terms_only_within_each_fold() {
    let sandbox = Sandbox::new();
    let row = |at: usize| {
        let letter = |seed| char::from(b'a' + (26.0 * uniform(seed, at)) as u8);
        let words = (0..20).map(|word| format!(" {}{}", letter(word), letter(word + 30)));
        format!("{},{}\n", uniform(99, at) < 0.5, String::from_iter(words))
    };
    sandbox.write("noise.csv", "label,text\n".to_owned() + &String::from_iter((0..300).map(row)));
    let folds = sandbox.ok("cv noise.csv --json").json();
    assert_close(&[folds["auroc"].as_f64().unwrap()], &[0.5], 0.1);
}

#[test]
fn a_search_finds_the_terms_that_tell_the_classes_apart() {
    let sandbox = Sandbox::new();
    // Only the order of the words differs.
    let row = |at: usize| {
        format!(
            "{},{} then {}\n",
            at % 2,
            ["dog bites man", "man bites dog"][at % 2],
            "o".repeat(1 + at / 2)
        )
    };
    sandbox.write("order.csv", "label,text\n".to_owned() + &String::from_iter((0..40).map(row)));
    let run = sandbox.ok("tune order.csv --recipe plain --grid ngrams=1,1-2 -C 1 -o m");
    assert_eq!(run.column("ngrams")[0], "1-2", "{}", run.out);
    assert!(sandbox.ok("weights m").column("term").contains(&"man bites"));
    let tried = sandbox.ok("tune order.csv --folds 2 -C 1");
    assert!(tried.column("char_ngrams").contains(&"none"), "{}", tried.out);
    sandbox.fails(2, "tune order.csv --grid tf=often", &["tf=often"]);
}
