//! Makes a smaller model of the Statlog Heart data, and writes it as LIBSVM would.

use mercer::{Result, Silent, Source, Trainer};

fn main() -> Result<()> {
    let heart = Source::files([concat!(env!("CARGO_MANIFEST_DIR"), "/data/heart_scale")]);
    let full = Trainer::new().fit(&heart.read(&Silent)?, &Silent)?;
    println!("the full model has {} support vectors", full.expansion().support_vectors());

    for vectors in [5, 15, 45] {
        let agreement = full.reduce(vectors, &Silent)?.agreement_on(&heart, &Silent)?;
        let same = 100.0 * agreement.same_labels.unwrap_or_default();
        println!("{vectors} of them give {same:.1}% of the records the same label");
    }

    println!("\nwith three, for svm-predict:");
    Ok(full.reduce(3, &Silent)?.model.to_libsvm()?.write(std::io::stdout().lock())?)
}
