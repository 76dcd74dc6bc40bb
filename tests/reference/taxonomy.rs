//! A thousand genera, one-vs-rest, against scikit-learn 1.9.1 on the exact Gram matrix.
//!
//! The 16S rRNA genes are the Broad Institute's "gold" set (Haas et al., Genome Res 21:494, 2011),
//! provided by the Ribosomal Database Project; whole, and cut to the V4 region.

use mercer::{Silent, Source, Trainer};

use crate::common::*;

const SPECTRUM: &str = "spectrum:k=8,strands=1";

/// A test file, its number of records of known genera, and the accuracy on those.
type Accuracy = (&'static str, usize, f64);

fn assert_gives(kernel: &str, train: &str, c: f64, objective: f64, accuracies: &[Accuracy]) {
    let Some(folder) = data_set("rrna16s") else { return };
    let model = fit(&trainer(kernel).c(c), &labelled(folder.join(train)));
    assert_objective(&model, objective);
    for &(test, records, accuracy) in accuracies {
        assert_accuracy(&model, &labelled(folder.join(test)), records, accuracy);
    }
}

#[test]
fn spectrum_on_whole_genes() {
    for (c, objective, whole, v4) in
        [(1.0, -4825.651, 0.9134, 0.6828), (10.0, -10717.321, 0.9583, 0.8063)]
    {
        let accuracies = [("test.fa.gz", 912, whole), ("test.v4.fa.gz", 826, v4)];
        assert_gives(SPECTRUM, "train.fa.gz", c, objective, &accuracies);
    }
}

#[test]
fn spectrum_on_v4() {
    for (c, objective, accuracy) in [(1.0, -4581.753, 0.8618), (10.0, -15100.036, 0.8933)] {
        assert_gives(SPECTRUM, "train.v4.fa.gz", c, objective, &[("test.v4.fa.gz", 825, accuracy)]);
    }
}

/// The figures are scikit-learn's on the exact Gram matrix, every entry of which NumPy confirmed by
/// comparing all pairs of words. The data set's own notes give the objective −14551.737, which that
/// does not reproduce.
#[test]
fn gkm_on_v4() {
    assert_gives("gkm", "train.v4.fa.gz", 10.0, -14564.352, &[("test.v4.fa.gz", 825, 0.8921)]);
}

/// SINTAX at 0.8 gets 79.9% of the known genera right and 2.7% wrong, and names 27.5% of the novel.
#[test]
fn lineages_of_v4_reads_are_right_as_often_as_they_claim() {
    let Some(folder) = data_set("rrna16s") else { return };
    let read = |name| Source::files([folder.join(name)]).lineages().read(&Silent).unwrap();
    let model = fit(&Trainer::new(), &read("train.v4.fa.gz"));
    let evaluation = model.assigner().unwrap().evaluate(&read("test.v4.fa.gz"), 0.7, &Silent);
    let mut genus = evaluation.unwrap().ranks.remove(5);
    let [right, wrong, _, named] = genus.shares().map(Option::unwrap);
    assert!(right >= 0.78 && wrong <= 0.03 && named <= 0.18, "{right} {wrong} {named}");
    genus.claims.sort_by(|a, b| a.1.total_cmp(&b.1));
    for fifth in genus.claims.chunks(genus.claims.len().div_ceil(5)) {
        let excess = fifth.iter().map(|&(is_right, claim)| claim - f64::from(is_right));
        let error = excess.sum::<f64>() / fifth.len() as f64;
        assert_near("the error of the confidences in a fifth of the calls", error, 0.0, 0.05);
    }
}
