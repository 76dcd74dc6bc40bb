//! Importances against GkmExplain (Shrikumar, Prakash and Kundaje, Bioinformatics 35:i173, 2019),
//! and motifs against the site that a count of words finds.

use mercer::{Mode, Model, Silent, Source, Trainer};

use crate::common::*;

#[test]
fn importances_are_those_of_gkmexplain() {
    let Some(folder) = data_set("nfe2") else { return };
    let peaks = Source::files([folder.join("test.pos.fa.gz")]);
    let cases = [
        ("ref/l11k7", "explain.first20", Mode::Observed),
        ("ref/l11k7", "explain_hypothetical.first5", Mode::Hypothetical),
        ("upstream/l10k6", "explain.first20", Mode::Observed),
    ];
    for (name, reference, mode) in cases {
        let model = Model::load(folder.join(format!("{name}.model.txt.gz"))).unwrap();
        let reference = text(&folder.join(format!("{name}.{reference}.txt.gz")));
        let mut lines = reference.lines();
        let explainer = model.letter_explainer(mode).unwrap();
        let explained = explainer.explain_files(&peaks, &Silent, |one| {
            let Some(line) = lines.next() else { return Ok(()) };
            let mut cells = line.trim_end().split(['\t', ';', ',']);
            assert_eq!(cells.next(), Some(one.id));
            let expected: Vec<f64> = cells.map(|cell| cell.parse().unwrap()).collect();
            assert_all_near(one.id, &[&[one.score], one.values].concat(), &expected, 1e-5);
            Ok(())
        });
        explained.unwrap();
        assert_eq!(lines.next(), None);
    }
}

/// The peaks are those of NFE2, but 380 of the 644 hold the E-box CACGTGAC (and 5 of the negatives),
/// while 43 hold NFE2's own TGA[CG]TCA. TF-MoDISco finds the E-box too.
#[test]
fn the_first_motif_is_the_site_that_most_peaks_hold_and_no_other_repeats_it() {
    let Some(folder) = data_set("nfe2") else { return };
    let [positive, negative] =
        ["pos", "neg"].map(|side| [folder.join(format!("train.{side}.fa.gz"))]);
    let model =
        fit(&Trainer::new(), &Source::two_classes(positive, negative).read(&Silent).unwrap());
    let motifs = model.motifs(None, &Silent).unwrap().motifs;
    let has_site = |&rank: &usize| {
        ["CACGTGAC", "GTCACGTG"].iter().any(|site| motifs[rank].consensus.contains(site))
    };
    assert_eq!((0..motifs.len()).filter(has_site).collect::<Vec<_>>(), [0], "{motifs:?}");
}
