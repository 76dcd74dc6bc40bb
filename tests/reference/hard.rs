//! Ill-conditioned and indefinite problems, made from FastSK's CTCF set (Blakely et al. 2020).

use mercer::{Dataset, Engine, Solver};

use crate::common::*;
use crate::optimality::assert_optimal;

const ALL_ENGINES: [Engine; 3] = [Engine::Auto, Engine::MatrixFree, Engine::Smo];
const BY_PRODUCTS: [Engine; 2] = [Engine::Auto, Engine::MatrixFree];

fn ctcf() -> Option<Dataset> {
    let data = labelled(data_set("fastsk_dna")?.join("CTCF.train.fa.gz"));
    let ids: Vec<String> = (0..data.len()).map(|i| i.to_string()).collect();
    Some(data.with_ids(ids).unwrap())
}

fn with_random_labels(data: Dataset) -> Dataset {
    let mut random = Random(1);
    let labels: Vec<_> = (0..data.len()).map(|_| ["0", "1"][random.below(2)]).collect();
    data.with_labels(labels).unwrap()
}

fn assert_converges(kernel: &str, c: f64, data: &Dataset, engines: &[Engine]) {
    for &engine in engines {
        println!("{engine}");
        let trainer = trainer(kernel).c(c).solver(Solver::new().engine(engine));
        assert_optimal(&fit(&trainer, data), data);
    }
}

#[test]
fn random_labels_at_a_huge_c() {
    let Some(data) = ctcf() else { return };
    assert_converges("gkm", 10_000.0, &with_random_labels(data), &BY_PRODUCTS);
}

/// Many are copies of one another under both labels, and their few words are very stiff directions.
#[test]
fn tandem_repeats_with_random_labels() {
    let mut random = Random(2);
    let mut repeat = |i: usize| random.sequence(b"ACGT", 1 + i % 6).repeat(100)[..100].to_vec();
    let data = with_random_labels(Dataset::from_sequences((0..1000).map(&mut repeat)));
    assert_converges("gkm", 100.0, &data, &BY_PRODUCTS);
}

#[test]
fn repeated_records_with_random_labels() {
    let Some(data) = ctcf() else { return };
    let copies = data.sequences().unwrap().iter().take(400).cycle().take(1200);
    assert_converges(
        "gkm",
        100.0,
        &with_random_labels(Dataset::from_sequences(copies)),
        &BY_PRODUCTS,
    );
}

/// The matrix has a rank of at most 512, for 2,000 records.
#[test]
fn short_words_at_a_large_c() {
    let Some(data) = ctcf() else { return };
    assert_converges("spectrum:k=5", 100.0, &data, &ALL_ENGINES);
}

#[test]
fn a_strongly_indefinite_kernel() {
    let Some(data) = ctcf() else { return };
    assert_converges("gkm:l=7,k=4,d=2", 10.0, &data, &[Engine::Auto, Engine::Smo]);
}
