//! Sorts paragraphs of a manual into their chapters, and shows the words that tell them apart.
//!
//! Run it with `cargo run --release --example classify_text`.

use std::path::Path;

use mercer::{Dataset, Silent, Source, Trainer};

fn main() -> mercer::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/text");
    // Each line is a JSON object with the keys `id`, `text` and `label`.
    let read = |name| Source::files([folder.join(name)]).read(&Silent);
    let model = Trainer::new().fit(&read("train.jsonl.gz")?, &Silent)?;

    let evaluation = model.classifier()?.evaluate(&read("test.jsonl.gz")?, &Silent)?;
    if let Some(accuracy) = evaluation.confusion().and_then(|confusion| confusion.accuracy()) {
        println!("accuracy: {accuracy:.3}");
    }

    let explainer = model.explainer()?.top(4);
    for terms in explainer.weights(&Silent)?.chunk_by(|a, b| a.class == b.class) {
        let words: Vec<&str> = terms.iter().map(|one| one.term.as_ref()).collect();
        println!("{}: {}", terms[0].class, words.join(", "));
    }

    let question = Dataset::from_documents(["Two transactions each wait for the other's lock."]);
    explainer.explain(&question, &Silent, |why| {
        println!("the question is on {}, for its words", why.class);
        why.terms.iter().for_each(|one| println!("  {:+.2} {}", one.weight, one.term));
        Ok(())
    })
}
