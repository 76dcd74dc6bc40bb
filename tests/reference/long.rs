//! Words too long for a table, and sequences too long for comparing every pair of words.

use mercer::Dataset;

use crate::common::*;
use crate::optimality::assert_optimal;

const DNA: &[u8] = b"ACGT";
const PROTEIN: &[u8] = b"ACDEFGHIKLMNPQRSTVWY";

/// Trains on random sequences whose class shows only in their last `signal` letters, and expects
/// every new one to be classified right.
fn assert_learns(kernel: &str, letters: &[u8], count: usize, length: usize, signal: usize) {
    println!("{kernel}");
    let mut random = Random(3);
    let endings = [(); 2].map(|()| random.sequence(letters, signal));
    let [train, test] = [(); 2].map(|()| {
        let record =
            |i: usize| [random.sequence(letters, length - signal), endings[i % 2].clone()].concat();
        let labels = (0..count).map(|i| ["first", "second"][i % 2]);
        Dataset::from_sequences((0..count).map(record)).with_labels(labels).unwrap()
    });
    let model = fit(&trainer(kernel), &train);
    // Two records leave the solver nothing to get wrong.
    if count > 2 {
        assert_optimal(&model, &train);
    }
    assert_eq!(evaluate(&model, &test).confusion().unwrap().accuracy(), Some(1.0));
}

#[test]
fn long_words_train_and_predict() {
    assert_learns("gkm:l=14,k=6,d=8", DNA, 100, 200, 40);
    assert_learns("gkm:l=8,k=4,d=4", PROTEIN, 100, 200, 20);
    assert_learns("spectrum:k=31", DNA, 100, 200, 40);
}

#[test]
fn sequences_of_30_000_letters_are_used_to_their_end() {
    for kernel in ["gkm", "spectrum:k=31", "window"] {
        assert_learns(kernel, DNA, 4, 30_000, 3_000);
    }
    for kernel in ["mismatch:k=5,m=1", "window"] {
        assert_learns(kernel, PROTEIN, 4, 30_000, 3_000);
    }
}

#[test]
fn long_words_in_sequences_of_30_000_letters_train_and_predict() {
    assert_learns("gkm:l=14,k=6,d=8", DNA, 2, 30_000, 10_000);
    assert_learns("gkm:l=8,k=4,d=4", PROTEIN, 2, 30_000, 3_000);
}
