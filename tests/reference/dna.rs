//! DNA against LS-GKM 0.1.2 (Lee, Bioinformatics 32:2196, 2016), run with its defaults.
//!
//! The sequences are ENCODE ChIP-seq peaks: NFE2 from LS-GKM's tests, FOXA1 as packaged by DeepBind
//! (Alipanahi et al. 2015), and the others as packaged by FastSK (Blakely et al. 2020).

use mercer::{Dataset, Engine, Silent, Solver, Source};

use crate::common::*;

/// LS-GKM reads N as A.
const LS_GKM: &str = "gkm:unknown=A";

#[test]
fn gkm_gives_the_matrices_of_gkmmatrix() {
    let Some(folder) = data_set("gkm_gram") else { return };
    let data = Source::files([folder.join("seqs.fa")]).read_unlabelled(&Silent).unwrap();
    let types = [
        "filter=none",
        "filter=full",
        "filter=truncated",
        "rbf=1",
        "centre=50,peak=50",
        "centre=50,peak=50,rbf=1",
    ];
    for (t, options) in types.iter().enumerate() {
        for (l, k) in [(10, 6), (11, 7)] {
            for (strands, suffix) in [(2, "rc"), (1, "norc")] {
                let kernel = format!("gkm:l={l},k={k},d=3,strands={strands},{options}");
                let expected = numbers(folder.join(format!("l{l}k{k}d3.t{t}.{suffix}.txt")));
                for against in [None, Some(&data)] {
                    let rows = matrix(&exporter(&kernel), &data, against);
                    let lower = rows.iter().enumerate().flat_map(|(i, row)| &row[..=i]);
                    assert_all_near(&kernel, &lower.copied().collect::<Vec<_>>(), &expected, 1e-6);
                }
            }
        }
    }
}

/// What LS-GKM found. Its bias is `−rho`.
struct Reference {
    objective: f64,
    rho: f64,
    auroc: f64,
}

/// Each engine must give the reference, and the scores of the one before. `smo` takes quadratic
/// time, so it runs only on the smaller sets.
fn assert_engines_give(reference: Reference, [train, test]: [Dataset; 2], expected: &[f64]) {
    let mut previous: Option<Vec<f64>> = None;
    for engine in
        [Engine::Smo, Engine::MatrixFree].into_iter().skip(usize::from(train.len() > 2000))
    {
        println!("{engine}");
        let model = fit(&trainer(LS_GKM).solver(Solver::new().engine(engine)), &train);
        assert_objective(&model, reference.objective);
        assert_near("the bias", bias(&model), -reference.rho, SCORE_TOLERANCE);
        assert_near("the AUROC", auroc(&model, &test), reference.auroc, 5e-4);
        let found = scores(&model, &test);
        assert_all_near("the test scores", &found, expected, SCORE_TOLERANCE);
        if let Some(previous) = previous.replace(found.clone()) {
            assert_all_near("two engines' scores", &found, &previous, SCORE_TOLERANCE);
        }
    }
}

#[test]
fn nfe2_gives_the_model_of_ls_gkm() {
    let Some(folder) = data_set("nfe2") else { return };
    let parts = ["train", "test"].map(|part| {
        let file = |side| [folder.join(format!("{part}.{side}.fa.gz"))];
        Source::two_classes(file("pos"), file("neg")).read(&Silent).unwrap()
    });
    let expected = last_column(folder.join("ref/l11k7.test.pred.txt.gz"));
    let reference = Reference { objective: -336.224661, rho: 0.184354, auroc: 0.9924 };
    assert_engines_give(reference, parts, &expected);
}

fn assert_binding_set_gives(name: &str, reference: Reference) {
    let Some(folder) = data_set("fastsk_dna") else { return };
    let parts = ["train", "test"].map(|part| labelled(folder.join(format!("{name}.{part}.fa.gz"))));
    let expected = last_column(folder.join(format!("ref/{name}.lsgkm.test.tsv.gz")));
    assert_engines_give(reference, parts, &expected);
}

#[test]
fn ctcf_gives_the_model_of_ls_gkm() {
    let reference = Reference { objective: -492.519413, rho: 0.490079, auroc: 0.9754 };
    assert_binding_set_gives("CTCF", reference);
}

#[test]
fn tp53_gives_the_model_of_ls_gkm() {
    let reference = Reference { objective: -1014.008515, rho: 0.508734, auroc: 0.8446 };
    assert_binding_set_gives("TP53", reference);
}

#[test]
fn ep300_gives_the_model_of_ls_gkm() {
    let reference = Reference { objective: -895.088837, rho: 0.227885, auroc: 0.9593 };
    assert_binding_set_gives("EP300_47848", reference);
}

/// LS-GKM's own test files, made with `-l 10 -k 6`.
#[test]
fn nfe2_with_shorter_words_gives_the_scores_that_ls_gkm_ships() {
    let Some(folder) = data_set("nfe2") else { return };
    let sides =
        Source::two_classes([folder.join("train.pos.fa.gz")], [folder.join("train.neg.fa.gz")]);
    let model = fit(&trainer("gkm:l=10,k=6,d=3,unknown=A"), &sides.read(&Silent).unwrap());
    for side in ["pos", "neg"] {
        let test =
            Source::files([folder.join(format!("test.{side}.fa.gz"))]).read(&Silent).unwrap();
        let expected = last_column(folder.join(format!("upstream/l10k6.test.{side}.pred.txt.gz")));
        assert_all_near("the test scores", &scores(&model, &test), &expected, SCORE_TOLERANCE);
    }
}

/// These objectives and the next are from a separate implementation in C, not from LS-GKM.
#[test]
fn zzz3_reaches_its_objectives() {
    let Some(folder) = data_set("fastsk_dna") else { return };
    let train = labelled(folder.join("ZZZ3.train.fa.gz"));
    assert_objective(&fit(&trainer(LS_GKM), &train), -1328.4438);
    assert_objective(&fit(&trainer(LS_GKM).c(10.0), &train), -1644.7226);
    assert_objective(&fit(&trainer("spectrum:k=6,strands=1,unknown=A"), &train), -1924.4437);
}

#[test]
fn weighted_degree_on_180_thousand_acceptors_reaches_its_objective() {
    let Some(folder) = data_set("splice_celegans") else { return };
    let train = labelled(folder.join("acceptor.train.fa.gz"));
    assert_objective(&fit(&trainer("degree:d=6").c(1.0), &train), -23145.06);
}

#[test]
fn foxa1_with_85_thousand_sequences_reaches_its_objective() {
    let Some(folder) = data_set("foxa1_large") else { return };
    assert_objective(&fit(&trainer(LS_GKM), &labelled(folder.join("train.fa.gz"))), -14946.313);
}
