//! Reuters-21578 against Joachims's figures, TREC's questions, and the SMS Spam Collection.

use mercer::{Dataset, Model, Silent, Source, TextOptions, Trainer};

use crate::common::{auroc, data_set, evaluate, fit, trainer};

fn reuters() -> Option<[Dataset; 2]> {
    let folder = data_set("reuters21578")?;
    let read = |name| Source::files([folder.join(name)]).read(&Silent).unwrap();
    Some(["train.jsonl.gz", "test.jsonl.gz"].map(read))
}

/// Categories that lack a training or a test document add nothing, which leaves the usual 90.
fn break_even(model: &Model, test: &Dataset) -> f64 {
    let evaluation = evaluate(model, test);
    let metrics = evaluation.known().unwrap().label_metrics().unwrap();
    assert_eq!(metrics.per_label().iter().filter(|label| label.support > 0).count(), 90);
    assert_eq!((metrics.records(), metrics.total().support), (3299, 3744));
    metrics.break_even().unwrap()
}

#[test]
fn the_defaults_beat_every_kernel_of_joachims() {
    let Some([train, test]) = reuters() else { return };
    let found = break_even(&fit(&Trainer::new(), &train), &test);
    assert!(found >= 0.873, "{found}");
}

#[test]
fn his_best_kernel_on_his_terms_gives_his_figure() {
    let Some([train, test]) = reuters() else { return };
    let mut options = TextOptions::default();
    options.language = "english".parse().ok();
    options.numbers = "keep".parse().ok();
    options.term_frequency = "raw".parse().ok();
    options.min_df = Some(3);
    let model = fit(&trainer("rbf:gamma=0.8").c(1000.0).text(options), &train);
    let found = break_even(&model, &test);
    assert!((found - 0.865).abs() <= 0.007, "{found}");
}

#[test]
fn naming_the_language_costs_little_on_questions() {
    let Some(folder) = data_set("text_sets") else { return };
    let read = |name| Source::files([folder.join("trec6").join(name)]).read(&Silent).unwrap();
    let [train, test] = ["train.jsonl.gz", "test.jsonl.gz"].map(read);
    let [plain, english] = [None, "english".parse().ok()].map(|language| {
        let mut options = TextOptions::default();
        (options.language, options.recipe) = (language, Some(mercer::text::Recipe::Plain));
        let model = fit(&Trainer::new().text(options), &train);
        let total = evaluate(&model, &test).confusion().unwrap().total();
        total.correct as f64 / total.support as f64
    });
    assert!(english > plain - 0.02, "{english} against {plain}");
}

#[test]
fn a_table_with_no_header_and_stray_quotes_is_read_whole() {
    let Some(folder) = data_set("sms_spam") else { return };
    let all = Source::files([folder.join("sms.tsv.gz")]).read(&Silent).unwrap();
    let labels = all.labels().unwrap();
    assert_eq!(labels.classes(), ["ham", "spam"]);
    assert_eq!(labels.counts(), [4827, 747]);

    let records: Vec<_> = all.documents().unwrap().zip(labels.iter()).collect();
    let part = |records: &[(&str, &[usize])]| {
        let classes = records.iter().map(|(_, own)| &labels.classes()[own[0]]);
        Dataset::from_documents(records.iter().map(|(text, _)| text)).with_labels(classes).unwrap()
    };
    let (train, test) = (part(&records[..1000]), part(&records[4000..]));
    for kernel in ["linear", "diffusion", "spectrum:k=3", "mismatch:k=4"] {
        let found = auroc(&fit(&trainer(kernel), &train), &test);
        assert!(found > 0.98, "{kernel}: {found}");
    }
}
