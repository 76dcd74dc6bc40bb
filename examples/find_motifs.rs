//! Finds the site that the fly protein Su(Hw) binds, and the bases that matter most in new peaks.
//!
//! Run it with `cargo run --release --example find_motifs`.

use std::path::Path;

use mercer::{Mode, Silent, Source, Trainer};

/// How many bases of a peak are shown.
const SHOWN: usize = 16;

fn main() -> mercer::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/dna");
    let train =
        Source::two_classes([folder.join("train.pos.fa.gz")], [folder.join("train.neg.fa.gz")]);
    let model = Trainer::new().fit(&train.read(&Silent)?, &Silent)?;

    for word in model.top_words("positive", 3)? {
        println!("word {} weighs {:.2}", word.term, word.weight);
    }
    for motif in model.motifs(None, &Silent)?.motifs.iter().take(3) {
        println!("motif {} has {} sites", motif.consensus, motif.sites);
    }

    let peaks = Source::files([folder.join("test.pos.fa.gz")]);
    model.letter_explainer(Mode::Observed)?.explain_files(&peaks, &Silent, |peak| {
        let bases: Vec<f64> = peak.rows().map(|row| row.iter().sum()).collect();
        let stretches = bases.windows(SHOWN).map(|stretch| stretch.iter().sum::<f64>());
        let best = stretches.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((start, sum)) = best.filter(|_| peak.score > 1.0) {
            let site = String::from_utf8_lossy(&peak.sequence[start..][..SHOWN]);
            println!("{} scores {:.2}, of which {site} gives {sum:.2}", peak.id, peak.score);
        }
        Ok(())
    })
}
