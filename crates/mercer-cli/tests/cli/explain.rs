//! The weights of all words, the importance of letters, and motifs.

use mercer::{Model, Silent};

use crate::desk::*;

fn with_kernel(kernel: &str) -> String {
    TWO_FILES.replace("spectrum:k=4", kernel)
}

fn as_fasta(sequences: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    sequences.into_iter().map(|letters| format!(">x\n{}\n", letters.as_ref())).collect()
}

#[test]
fn the_weights_along_a_sequence_are_its_words_scores() {
    let desk = Desk::new();
    let sequence = "ATGACTCAGgggcggggTTGAGTCAcNTGACTCATGGCCATGACTCAT";
    let kernels = [
        ("gkm:l=6,k=4", true),
        ("gkm:l=5,k=3+window:k=5,weight=2", true),
        ("gkm:l=5,k=3+spectrum:k=3", true),
        ("gkm:l=6,k=4,rbf=2", false),
        ("mismatch:k=14,m=2", false),
    ];
    for (kernel, is_table) in kernels {
        desk.train(&with_kernel(kernel));
        let model = Model::load(desk.path("m")).unwrap();
        let weights = model.word_weights(None).unwrap();
        assert_eq!(weights.is_table(), is_table, "{kernel}");
        let words: Vec<_> = (weights.length()..=sequence.len())
            .map(|end| &sequence[end - weights.length()..end])
            .collect();
        desk.write("words.fa", as_fasta(&words));
        let scores = desk.ok("predict m words.fa").numbers("score");
        let found = weights.along(sequence.as_bytes(), &Silent).unwrap();
        assert_eq!(found.len(), words.len());
        for ((word, found), score) in words.iter().zip(found).zip(scores) {
            assert!(
                if word.contains('N') { found.is_nan() } else { (found - score).abs() < 1e-9 },
                "{kernel} {word}"
            );
        }
        assert!(weights.along(b"ACG", &Silent).unwrap().is_empty());
    }
}
