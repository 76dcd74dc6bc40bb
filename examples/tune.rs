//! Chooses a word length and C for bound against unbound DNA, and judges the choice on other records.
//!
//! Run it with `cargo run --release --example tune`.

use std::path::Path;

use mercer::{Silent, Source, Trainer, Tuner};

fn main() -> mercer::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/dna");
    let read = |part: &str| {
        let file = |side: &str| [folder.join(format!("{part}.{side}.fa.gz"))];
        Source::two_classes(file("pos"), file("neg")).read(&Silent)
    };
    let (train, test) = (read("train")?, read("test")?);

    let trainer = Trainer::new().kernel("spectrum".parse()?).probability(true);
    let tuner = Tuner::new(trainer).grid("k=4,6,8".parse()?).grid("C=0.1,1,10".parse()?);
    let tuned = tuner.search(&train, &Silent)?;
    for trial in tuned.tuning().trials() {
        if let Some(auroc) = trial.estimate() {
            println!("{auroc:.3}  {}", trial.point);
        }
    }

    let model = tuned.fit(&Silent)?;
    println!("the winner: {}, {}", model.kernel(), model.training().unwrap().formulation);
    let evaluation = model.classifier()?.evaluate(&test, &Silent)?;
    if let Some(auroc) = evaluation.ranking().and_then(|ranking| ranking.auroc()) {
        println!("its AUROC on the test records: {auroc:.3}");
    }
    Ok(())
}
