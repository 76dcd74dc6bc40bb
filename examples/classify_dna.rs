//! Tells fly DNA that a protein binds from DNA that it does not, with the gapped k-mer kernel.
//!
//! Run it with `cargo run --release --example classify_dna`.

use std::path::Path;

use mercer::{Silent, Source, Trainer};

fn main() -> mercer::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/dna");
    let train =
        Source::two_classes([folder.join("train.pos.fa.gz")], [folder.join("train.neg.fa.gz")]);
    let test =
        Source::two_classes([folder.join("test.pos.fa.gz")], [folder.join("test.neg.fa.gz")]);

    // For DNA, the default kernel is gkm.
    let model = Trainer::new().fit(&train.read(&Silent)?, &Silent)?;
    println!("kernel: {}", model.kernel());
    println!("support vectors: {}", model.expansion().support_vectors());

    let evaluation = model.classifier()?.evaluate_files(&test, &Silent)?;
    if let Some(accuracy) = evaluation.confusion().and_then(|all| all.accuracy()) {
        println!("accuracy: {accuracy:.4}");
    }
    if let Some(auroc) = evaluation.ranking().and_then(|ranking| ranking.auroc()) {
        println!("AUROC: {auroc:.4}");
    }
    Ok(())
}
