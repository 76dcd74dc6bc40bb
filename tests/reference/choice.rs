//! Cross-validation and search on real data, judged on records that they never saw.

use std::path::Path;

use mercer::{Dataset, Folding, Silent, Source, Trainer, Tuner};

use crate::common::*;

fn nfe2(folder: &Path, part: &str) -> Dataset {
    let file = |side: &str| [folder.join(format!("{part}.{side}.fa.gz"))];
    Source::two_classes(file("pos"), file("neg")).read(&Silent).unwrap()
}

#[test]
fn a_held_out_fold_scores_as_a_separate_gkm_fit_does() {
    let Some(folder) = data_set("nfe2") else { return };
    let (data, trainer) = (nfe2(&folder, "train"), Trainer::new().folding(Folding::count(2)));
    let validation = trainer.cross_validate(&data, &Silent).unwrap();
    let folds = validation.folds();
    let model = fit(&trainer, &data.select(&folds.training(0)).unwrap());
    let expected = scores(&model, &data.select(folds.held_out(0)).unwrap());
    let held = validation.out_of_fold().predictions().filter(|held| held.fold == 0);
    let found: Vec<f64> = held.map(|held| held.score).collect();
    assert_all_near("the scores", &found, &expected, SCORE_TOLERANCE);
}

#[test]
fn probabilities_and_a_target_precision_hold_on_new_messages() {
    let Some(folder) = data_set("sms_spam") else { return };
    let all = Source::files([folder.join("sms.tsv.gz")]).read(&Silent).unwrap();
    let (train, test): (Vec<_>, Vec<_>) = (0..all.len()).partition(|record| record % 2 == 0);
    let (train, test) = (all.select(&train).unwrap(), all.select(&test).unwrap());
    let model = fit(&Trainer::new().probability(true).target_precision(0.9), &train);

    // Each bound is about three standard errors.
    let spam = evaluate(&model, &test).confusion().unwrap().per_class()[1];
    assert_near("the precision", spam.precision().unwrap(), 0.9, 0.065);
    let predictions = model.classifier().unwrap().predict(&test, &Silent).unwrap();
    let expected: f64 = predictions.iter().map(|one| one.probability.unwrap()).sum();
    assert_near("the expected number of spam", expected, spam.support as f64, 25.0);
}

#[test]
#[ignore = "takes half a minute of CPU"]
fn tuning_beats_naive_bayes_on_a_thousand_genera() {
    let Some(folder) = data_set("rrna16s") else { return };
    let train = labelled(folder.join("train.fa.gz"));
    let model = Tuner::new(Trainer::new()).search(&train, &Silent).unwrap().fit(&Silent).unwrap();
    let evaluation = evaluate(&model, &labelled(folder.join("test.fa.gz")));
    let accuracy = evaluation.known().unwrap().confusion().unwrap().accuracy().unwrap();
    assert!(accuracy > 0.9485, "{accuracy}");
}
