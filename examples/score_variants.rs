//! Trains on peaks alone, with negatives from their genome, and tells which variants break a site.
//!
//! Run it with `cargo run --release --example score_variants`.

use std::path::Path;

use mercer::io::Encoding;
use mercer::{Silent, Trainer};
use mercer_genome::{Genome, Regions, VariantScorer, VcfReader};

fn main() -> mercer::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/peaks");
    let fasta = folder.join("genome.fa.gz");

    // The variants are on chrD, so the model learns from the other chromosomes.
    let peaks = Regions::new(&fasta).width(300).peaks([folder.join("suhw.bed")]).exclude("chrD");
    let model = Trainer::new().fit(&peaks.read(&Silent)?, &Silent)?;

    let genome = Genome::open(&fasta, &Silent)?;
    let mut scorer = VariantScorer::new(&model, None)?;
    scorer.draw_background(&genome, 1000, 0, &Silent)?;
    let mut reader = VcfReader::open(folder.join("variants.vcf"), Encoding::default(), &genome)?;
    while let Some(variants) = reader.next_batch(&Silent)? {
        for (variant, effect) in variants.iter().zip(scorer.score(&genome, &variants, &Silent)?) {
            let (change, percentile) =
                (effect.delta_score(), effect.percentile.unwrap_or(f64::NAN));
            println!("{:7} {change:+.3}, percentile {percentile:5.1}  {variant}", variant.id);
        }
    }
    Ok(())
}
