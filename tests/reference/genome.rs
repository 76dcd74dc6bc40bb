//! From peaks and a genome alone to the known sites of three insulator proteins of the fly.

use mercer::{Silent, Trainer};
use mercer_genome::Regions;

use crate::common::{data_set, fit};

/// Whether a consensus holds a site, on either strand. `R` is A or G, `Y` is C or T, `W` is A or T.
fn holds(consensus: &str, site: &str) -> bool {
    let fits = |(&base, wanted): (&u8, u8)| match wanted {
        b'R' => b"AG".contains(&base),
        b'Y' => b"CT".contains(&base),
        b'W' => b"AT".contains(&base),
        _ => base == wanted,
    };
    let forward = consensus.to_uppercase();
    let reverse = forward.chars().rev().map(|base| b"TGCA"["ACGT".find(base).unwrap()]).collect();
    [forward.into_bytes(), reverse].iter().any(|strand| {
        strand.windows(site.len()).any(|word| word.iter().zip(site.bytes()).all(fits))
    })
}

#[test]
fn the_top_motifs_of_peaks_alone_are_the_known_sites() {
    let Some(folder) = data_set("genome_dm3") else { return };
    for (factor, site) in [("BEAF", "TATCGATA"), ("CTCF", "AGRTGGCGC"), ("SuHw", "TGCATAYWTTT")] {
        let peaks = [folder.join(format!("{factor}.bed.gz"))];
        let data = Regions::new(folder.join("chr2R.fa.gz")).peaks(peaks).read(&Silent).unwrap();
        let found = fit(&Trainer::new(), &data).motifs(None, &Silent).unwrap().motifs;
        let top: Vec<_> = found.iter().take(3).map(|motif| &motif.consensus).collect();
        println!("{factor}: {top:?}");
        assert!(top.iter().any(|consensus| holds(consensus, site)), "{factor} lacks {site}");
    }
}
