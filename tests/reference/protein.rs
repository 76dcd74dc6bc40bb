//! Proteins against scikit-learn's SVC on the exact Gram matrix, and against FastSK 0.0.2.
//!
//! The sequences are SCOP domains (Murzin et al. 1995): FastSK's remote homology sets (Blakely et
//! al. 2020), and the 20 largest superfamilies of ASTRAL (Chandonia et al. 2004).

use std::path::Path;

use mercer::{Alphabet, Dataset, Strategy};

use crate::common::*;

const MISMATCH: &str = "mismatch:k=5,m=1";

/// A test set has about 8 positives among 1,200 close scores, so a shift of 1e-3 reorders a few.
const AUROC_TOLERANCE: f64 = 2e-3;

fn train_and_test(folder: &Path, name: &str) -> [Dataset; 2] {
    ["train", "test"].map(|part| labelled(folder.join(format!("{name}.{part}.fa.gz"))))
}

#[test]
fn mismatch_gives_the_models_of_scikit_learn() {
    let Some(folder) = data_set("fastsk_scop") else { return };
    for (name, objective, expected_bias, expected_auroc) in [
        ("1.1", -151.8664, -0.83175, 0.7407),
        ("2.8", -49.5127, -0.97854, 0.8039),
        ("2.31", -133.2256, -0.80286, 0.9509),
        ("2.41", -51.2419, -0.93097, 0.8347),
        ("3.25", -134.2959, -0.90492, 0.8402),
    ] {
        println!("set {name}");
        let [train, test] = train_and_test(&folder, name);
        let model = fit(&trainer(MISMATCH).c(1.0), &train);
        assert_objective(&model, objective);
        assert_near("the bias", bias(&model), expected_bias, SCORE_TOLERANCE);
        assert_near("the AUROC", auroc(&model, &test), expected_auroc, AUROC_TOLERANCE);
    }
}

/// This objective is from a separate implementation of the matrix-free engine.
#[test]
fn mismatch_reaches_the_objective_of_the_largest_set() {
    let Some(folder) = data_set("fastsk_scop") else { return };
    assert_objective(
        &fit(&trainer(MISMATCH).c(1.0), &labelled(folder.join("2.1.train.fa.gz"))),
        -535.9358,
    );
}

#[test]
fn unfiltered_gkm_gives_the_kernel_and_the_scores_of_fastsk() {
    let Some(folder) = data_set("fastsk_scop") else { return };
    let [train, test] = train_and_test(&folder, "1.1");
    let kernel = "gkm:l=8,k=4,d=4,filter=none";
    // FastSK takes every letter for a symbol of its own.
    let alphabet = Alphabet::from_letters("ABCDEFGHIKLMNPQRSTVWXYZ").unwrap();

    let first = Dataset::from_sequences(train.sequences().unwrap().iter().take(12));
    let gram = matrix(&exporter(kernel).alphabet(alphabet.clone()), &first, None).concat();
    assert_all_near(
        "the kernel",
        &gram,
        &numbers(folder.join("ref/1.1.fastsk.gram12.txt.gz")),
        1e-6,
    );

    let model = fit(&trainer(kernel).alphabet(alphabet), &train);
    let expected = numbers(folder.join("ref/1.1.fastsk.test.txt.gz"));
    assert_all_near("the test scores", &scores(&model, &test), &expected, SCORE_TOLERANCE);
    assert_near("the bias", bias(&model), -0.843213, SCORE_TOLERANCE);
    assert_near("the AUROC", auroc(&model, &test), 0.766707, AUROC_TOLERANCE);
}

fn assert_superfamily_accuracy(kernel: &str, strategy: Strategy, expected: f64) {
    let Some(folder) = data_set("scop40") else { return };
    let [train, test] = train_and_test(&folder, "superfamily20");
    let model = fit(&trainer(kernel).c(10.0).multiclass(strategy), &train);
    assert_accuracy(&model, &test, 548, expected);
}

#[test]
fn superfamilies_by_mismatch_one_vs_rest() {
    assert_superfamily_accuracy(MISMATCH, Strategy::OneVsRest, 0.5985);
}

#[test]
fn superfamilies_by_mismatch_one_vs_one() {
    assert_superfamily_accuracy(MISMATCH, Strategy::OneVsOne, 0.3504);
}

#[test]
fn superfamilies_by_blosum_windows_one_vs_rest() {
    assert_superfamily_accuracy("window:k=4,score=blosum62,beta=0.25", Strategy::OneVsRest, 0.7281);
}

#[test]
fn superfamilies_by_blosum_windows_one_vs_one() {
    assert_superfamily_accuracy("window:k=4,score=blosum62,beta=0.25", Strategy::OneVsOne, 0.6880);
}
