//! Sorts protein domains into their families, with the default for proteins, which aligns them.
//!
//! Run it with `cargo run --release --example classify_proteins`.

use std::path::Path;

use mercer::{Silent, Source, Trainer};

fn main() -> mercer::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/protein");
    // Each header reads `>id family`.
    let read = |name| Source::files([folder.join(name)]).labels_from_headers().read(&Silent);
    let (train, test) = (read("train.fa.gz")?, read("test.fa.gz")?);

    let model = Trainer::new().fit(&train, &Silent)?;
    let classifier = model.classifier()?;

    let predictions = classifier.predict(&test, &Silent)?;
    for (id, prediction) in test.ids().zip(predictions.iter()).take(3) {
        let [family, next] =
            [prediction.label, prediction.runner_up].map(Option::unwrap_or_default);
        println!("{id}: {family}, ahead of {next} by {:.2}", prediction.margin);
    }

    let evaluation = classifier.evaluate(&test, &Silent)?;
    let counts = evaluation.confusion().into_iter().flat_map(|confusion| confusion.per_class());
    for (family, counts) in model.classes().iter().zip(counts) {
        println!("{family}: found {} of {}", counts.correct, counts.support);
    }
    Ok(())
}
