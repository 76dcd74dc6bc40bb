//! Compares the kernels for DNA on fly sequences that are centred on the peaks of a protein.
//!
//! Its site may lie anywhere in a sequence, so `degree`, which compares place by place, does badly.
//! That kernel is for windows that are aligned on a site, such as a splice junction.
//!
//! Run it with `cargo run --release --example sequence_kernels`.

use std::path::Path;

use mercer::{Silent, Source, Trainer};

const KERNELS: [&str; 5] =
    ["gkm", "gkm:centre=100", "gappy:k=3,m=4", "spectrum:k=6,rbf=1", "degree:d=8,shift=4"];

fn main() -> mercer::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/dna");
    let read = |part: &str| {
        let file = |side| [folder.join(format!("{part}.{side}.fa.gz"))];
        Source::two_classes(file("pos"), file("neg")).read(&Silent)
    };
    let (train, test) = (read("train")?, read("test")?);

    for kernel in KERNELS {
        let model = Trainer::new().kernel(kernel.parse()?).fit(&train, &Silent)?;
        let evaluation = model.classifier()?.evaluate(&test, &Silent)?;
        if let Some(auroc) = evaluation.ranking().and_then(|ranking| ranking.auroc()) {
            println!("{kernel}: AUROC {auroc:.4}");
        }
    }
    Ok(())
}
