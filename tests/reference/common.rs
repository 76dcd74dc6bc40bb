//! Finding and reading the data, training, and the tolerances.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use mercer::{Dataset, Evaluation, Exporter, Model, Silent, Source, Trainer};

/// How far a decision value or a bias may be off, when two solvers each stop at a tolerance of 1e-3.
pub const SCORE_TOLERANCE: f64 = 2e-3;

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The folder of one data set, or `None` after saying that the test is skipped.
pub fn data_set(name: &str) -> Option<PathBuf> {
    let folder = in_repository("../shared/data").join(name);
    if folder.is_dir() {
        return Some(folder);
    }
    skip(&format!("../shared/data/{name} is absent"));
    None
}

pub fn skip(reason: &str) {
    let strict = std::env::var_os("CI").is_some() && in_repository("../shared/data").is_dir();
    assert!(!strict, "no test may skip in CI, but {reason}");
    let line = format!("SKIPPED {}: {reason}\n", std::thread::current().name().unwrap_or("a test"));
    // The harness would hide `eprintln!` in a test that passes.
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

/// A FASTA file with the classes in its headers.
pub fn labelled(path: impl AsRef<Path>) -> Dataset {
    Source::files([path]).labels_from_headers().read(&Silent).unwrap()
}

/// A text file, plain or gzipped.
pub fn text(path: &Path) -> String {
    let output = Command::new("gzip").arg("-dcf").arg(path).output().expect("gzip is not on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The number that ends each line.
pub fn last_column(path: impl AsRef<Path>) -> Vec<f64> {
    let last = |line: &str| line.split_whitespace().last().unwrap().parse().unwrap();
    text(path.as_ref()).lines().map(last).collect()
}

/// All the numbers of a file, row by row.
pub fn numbers(path: impl AsRef<Path>) -> Vec<f64> {
    text(path.as_ref()).split_whitespace().map(|word| word.parse().unwrap()).collect()
}

pub fn trainer(kernel: &str) -> Trainer {
    Trainer::new().kernel(kernel.parse().unwrap())
}

pub fn exporter(kernel: &str) -> Exporter {
    Exporter::new().kernel(kernel.parse().unwrap())
}

/// A model that has converged, and has been through its file.
#[track_caller]
pub fn fit(trainer: &Trainer, data: &Dataset) -> Model {
    let mut file = Vec::new();
    trainer.fit(data, &Silent).unwrap().write(&mut file).unwrap();
    let model = Model::read(&file[..]).unwrap();
    assert!(model.training().unwrap().converged, "{trainer:?} did not converge");
    model
}

/// The kernel between `data` and `against`, or of `data` with itself.
pub fn matrix(exporter: &Exporter, data: &Dataset, against: Option<&Dataset>) -> Vec<Vec<f64>> {
    let mut rows = Vec::new();
    let keep = |row: &[f64]| {
        rows.push(row.to_vec());
        Ok(())
    };
    match against {
        Some(against) => exporter.gram_against(data, against, &Silent, keep).unwrap(),
        None => exporter.gram(data, &Silent, keep).unwrap(),
    }
    rows
}

pub fn scores(model: &Model, data: &Dataset) -> Vec<f64> {
    let predictions = model.classifier().unwrap().predict(data, &Silent).unwrap();
    predictions.iter().map(|prediction| prediction.score).collect()
}

pub fn bias(model: &Model) -> f64 {
    model.expansion().outputs().next().unwrap().bias
}

pub fn evaluate(model: &Model, data: &Dataset) -> Evaluation {
    model.classifier().unwrap().evaluate(data, &Silent).unwrap()
}

pub fn auroc(model: &Model, data: &Dataset) -> f64 {
    evaluate(model, data).ranking().unwrap().auroc().unwrap()
}

#[track_caller]
pub fn assert_near(what: &str, found: f64, expected: f64, tolerance: f64) {
    println!("{what}: {found}, against {expected}");
    assert!((found - expected).abs() <= tolerance, "{what} is off by more than {tolerance:e}");
}

#[track_caller]
pub fn assert_all_near(what: &str, found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len(), "{what}");
    let errors = found.iter().zip(expected).map(|(a, b)| (a - b).abs());
    let (at, _) = errors.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    assert_near(&format!("the worst of {what}, at index {at}"), found[at], expected[at], tolerance);
}

#[track_caller]
pub fn assert_objective(model: &Model, expected: f64) {
    assert_near(
        "the objective",
        model.training().unwrap().objective,
        expected,
        1e-5 * expected.abs(),
    );
}

/// `expected` has four decimals, which is enough to give the exact number of records.
#[track_caller]
pub fn assert_accuracy(model: &Model, test: &Dataset, records: usize, expected: f64) {
    let all = evaluate(model, test);
    let total = all.known().unwrap_or(&all).confusion().unwrap().total();
    assert_eq!(total.support, records, "the records of known classes");
    assert_near("records right", total.correct as f64, (expected * records as f64).round(), 0.0);
}

/// Seeded random numbers, by Knuth's linear congruential generator for MMIX.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (((self.0 >> 32) * limit as u64) >> 32) as usize
    }

    pub fn sequence(&mut self, letters: &[u8], length: usize) -> Vec<u8> {
        (0..length).map(|_| letters[self.below(letters.len())]).collect()
    }
}
