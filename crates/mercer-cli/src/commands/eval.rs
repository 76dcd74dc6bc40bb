use std::collections::BTreeMap;
use std::io;

use mercer::select::{ClassCounts, Confusion, LabelMetrics, Ranking, RegressionMetrics};
use mercer::{Classifier, Evaluation, Model, Result};
use mercer_args::Eval;
use serde::{Serialize, Serializer};

use super::checks::refuse_for_regression;
use super::figures::{UNASSIGNED, as_map, decimals, defined, write_figures};
use super::lineages;
use super::predict::check_threshold;
use crate::log::Log;
use crate::outputs::{Tables, create, summary_formats};

/// A confusion matrix of more classes than this is of no use on a screen.
const WIDEST_MATRIX: usize = 30;

type Figure = fn(&RegressionMetrics) -> Option<f64>;
const OF_VALUES: [(&str, Figure); 5] = [
    ("rmse", RegressionMetrics::rmse),
    ("r2", RegressionMetrics::r2),
    ("mae", RegressionMetrics::mae),
    ("pearson", RegressionMetrics::pearson),
    ("spearman", RegressionMetrics::spearman),
];

pub fn run(args: Eval, log: &Log) -> Result<()> {
    args.subset.groups.refuse_if_idle()?;
    let source = |model: Option<&Model>| {
        args.input
            .source_for(model, &args.reading, args.subset.seed)
            .map(|own| args.subset.apply(own))
    };
    let files = source(None)?;
    let inputs = files.paths().chain([args.model.as_path()]);
    let mut output = create(args.output.as_deref(), summary_formats(args.json), inputs)?;
    let model = Model::load(&args.model)?;
    let flags = [("--threshold", args.threshold.is_some())];
    if model.lineages().is_some() || args.input.lineage {
        lineages::refuse(&flags)?;
        let evaluation = model.assigner()?.evaluate_files(&files, args.confidence.get(), log)?;
        log.clear();
        lineages::write_evaluation(&mut output, &evaluation)?;
        return output.commit();
    }
    args.confidence.refuse()?;
    refuse_for_regression(&model, &flags)?;
    check_threshold(&model, args.threshold, log)?;
    let classifier = args.threshold.into_iter().fold(model.classifier()?, Classifier::threshold);
    let evaluation = classifier.evaluate_files(&source(Some(&model))?, log)?;
    log.clear();

    let report = Report::new(&evaluation);
    output.summary(&report, |out| report.write_tables(out, log))?;
    output.commit()
}

#[derive(Serialize)]
pub(super) struct Report<'a> {
    pub records: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    threshold: Option<f64>,
    #[serde(flatten, serialize_with = "as_map")]
    pub metrics: Vec<(&'static str, f64)>,
    /// `None` for a regression.
    #[serde(flatten)]
    by_class: Option<ByClass<'a>>,
    /// The figures of each column of a regression on several.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_map")]
    per_target: Vec<(&'a str, BTreeMap<&'static str, Option<f64>>)>,
}

#[derive(Serialize)]
struct ByClass<'a> {
    /// Both of two classes; of more, those that occur or were predicted.
    classes: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    confusion: Option<Matrix<'a>>,
    /// How many records of each class are under the threshold.
    #[serde(skip_serializing_if = "Option::is_none")]
    unassigned: Option<Vec<usize>>,
    #[serde(serialize_with = "as_map")]
    per_class: Vec<(&'a str, Class)>,
    /// `None` where records have sets of labels.
    #[serde(skip_serializing_if = "Option::is_none")]
    unseen_records: Option<usize>,
    unseen_classes: BTreeMap<&'a str, usize>,
}

#[derive(Serialize)]
struct Class {
    records: usize,
    precision: Option<f64>,
    recall: Option<f64>,
    f1: Option<f64>,
    #[serde(flatten)]
    ranked: Option<Ranked>,
}

/// How well a multi-label model's scores order the records for one label.
#[derive(Serialize)]
struct Ranked {
    break_even: Option<f64>,
    auroc: Option<f64>,
    auprc: Option<f64>,
}

/// A row for each true class and a column for each predicted one, made as it is written.
struct Matrix<'a> {
    confusion: &'a Confusion,
    shown: Vec<usize>,
}

impl<'a> Report<'a> {
    pub fn new(evaluation: &'a Evaluation) -> Self {
        if let Some(first) = evaluation.regression() {
            let metrics = defined(OF_VALUES.map(|(name, figure)| (name, evaluation.mean(figure))));
            let columns = evaluation.classes().iter().zip(evaluation.regressions());
            let figures = |own| BTreeMap::from(OF_VALUES.map(|(name, figure)| (name, figure(own))));
            let per_target = columns.map(|(name, own)| (name.as_str(), figures(own))).collect();
            let records = first.pairs().len();
            return Self { records, threshold: None, metrics, by_class: None, per_target };
        }
        let (confusion, labels) = (evaluation.confusion(), evaluation.label_metrics());
        let names = evaluation.classes();
        let is_pair = names.len() - evaluation.unseen().len() == 2;
        let (records, counts, mut metrics) = match (confusion, labels) {
            (Some(confusion), _) => {
                let positive = is_pair.then(|| confusion.per_class()[1]);
                let metrics = class_metrics(evaluation, confusion, positive);
                (confusion.total().support, confusion.per_class(), metrics)
            }
            (_, Some(labels)) => (labels.records(), labels.per_label(), label_metrics(labels)),
            _ => Default::default(),
        };
        metrics.extend(evaluation.known().into_iter().flat_map(known_metrics));
        let is_shown = |&class: &usize| is_pair || counts[class].f1().is_some();
        let shown: Vec<usize> = (0..names.len()).filter(is_shown).collect();
        let class = |at: usize| Class {
            records: counts[at].support,
            precision: counts[at].precision(),
            recall: counts[at].recall(),
            f1: counts[at].f1(),
            ranked: labels.map(|labels| labels.rankings().get(at)).map(|ranking| Ranked {
                break_even: ranking.and_then(Ranking::break_even),
                auroc: ranking.and_then(Ranking::auroc),
                auprc: ranking.and_then(Ranking::auprc),
            }),
        };
        let abstains = confusion.filter(|_| !is_pair && evaluation.threshold().is_some());
        let by_class = Some(ByClass {
            unassigned: abstains.map(|all| shown.iter().map(|&at| all.count(at, None)).collect()),
            classes: shown.iter().map(|&at| names[at].as_str()).collect(),
            per_class: shown.iter().map(|&at| (names[at].as_str(), class(at))).collect(),
            confusion: confusion.map(|confusion| Matrix { confusion, shown }),
            unseen_records: confusion.map(|_| evaluation.unseen().map(|(_, count)| count).sum()),
            unseen_classes: evaluation.unseen().collect(),
        });
        let (threshold, per_target) = (evaluation.threshold(), Vec::new());
        Self { records, threshold, metrics: defined(metrics), by_class, per_target }
    }

    fn write_tables(&self, mut table: Tables, log: &Log) -> io::Result<()> {
        table.row(["metric", "value"])?;
        table.text("records")?.number(self.records as f64)?.end_row()?;
        if let Some(unseen @ 1..) = self.by_class.as_ref().and_then(|all| all.unseen_records) {
            table.text("unseen_records")?.number(unseen as f64)?.end_row()?;
        }
        for &(name, value) in &self.metrics {
            table.text(name)?.rounded(value, decimals(name, value))?.end_row()?;
        }
        self.write_classes(&mut table, log)
    }

    /// A row for each column of numbers; or for each class, and the confusion matrix.
    pub fn write_classes(&self, table: &mut Tables, log: &Log) -> io::Result<()> {
        if !self.per_target.is_empty() {
            table.end_row()?;
            table.text("target")?.row(OF_VALUES.map(|(name, _)| name))?;
        }
        for (target, figures) in &self.per_target {
            table.text(target)?;
            OF_VALUES
                .iter()
                .try_for_each(|(name, _)| write_figures(table, name, [figures[name]]))?;
            table.end_row()?;
        }
        let Some(ByClass { classes, confusion, unassigned, per_class, .. }) = &self.by_class else {
            return Ok(());
        };
        table.end_row()?;
        let columns =
            ["class", "records", "precision", "recall", "f1", "break_even", "auroc", "auprc"];
        table.row(&columns[..if confusion.is_some() { 5 } else { 8 }])?;
        for (name, class) in per_class {
            table.text(name)?.number(class.records as f64)?;
            let ranked = class.ranked.iter().flat_map(|r| [r.break_even, r.auroc, r.auprc]);
            write_figures(table, "", [class.precision, class.recall, class.f1])?;
            write_figures(table, "", ranked)?;
            table.end_row()?;
        }

        let Some(matrix) = confusion else { return Ok(()) };
        if classes.len() > WIDEST_MATRIX {
            log.note("the confusion matrix is too wide to print; --json has it");
            return Ok(());
        }
        table.end_row()?;
        let last = unassigned.as_ref().map(|_| &UNASSIGNED);
        table.text("true \\ predicted")?.row(classes.iter().chain(last))?;
        for (place, (name, mut row)) in classes.iter().zip(matrix.rows()).enumerate() {
            row.extend(unassigned.as_ref().map(|all| all[place]));
            table.text(name)?.row(row.iter().map(usize::to_string))?;
        }
        Ok(())
    }
}

type Metrics = Vec<(&'static str, Option<f64>)>;

/// The metrics that guessing the largest class cannot win come first.
fn class_metrics(
    all: &Evaluation,
    confusion: &Confusion,
    positive: Option<ClassCounts>,
) -> Metrics {
    let ranking = all.ranking();
    let mut metrics = vec![
        ("mcc", confusion.mcc()),
        ("balanced_accuracy", confusion.balanced_accuracy()),
        ("auroc", ranking.and_then(Ranking::auroc)),
        ("macro_f1", confusion.macro_f1()),
        ("accuracy", confusion.accuracy()),
        ("auprc", ranking.and_then(Ranking::auprc)),
        ("roc50", ranking.and_then(Ranking::roc50)),
        ("break_even", ranking.and_then(Ranking::break_even)),
        ("f1", positive.and_then(|counts| counts.f1())),
        ("micro_f1", confusion.micro_f1()),
    ];
    if all.threshold().is_some() {
        // With two classes, precision and recall are those of the positive class.
        let calls = positive.unwrap_or_else(|| confusion.total());
        metrics.extend([("precision", calls.precision()), ("recall", calls.recall())]);
        metrics.push(("coverage", confusion.coverage()));
    }
    metrics
}

/// The main figures again, without the classes or labels that the model never saw.
fn known_metrics(known: &Evaluation) -> Metrics {
    let (confusion, labels) = (known.confusion(), known.label_metrics());
    let accuracy = confusion.and_then(Confusion::accuracy);
    vec![
        ("known_mcc", confusion.and_then(Confusion::mcc)),
        ("known_micro_f1", labels.and_then(LabelMetrics::micro_f1)),
        ("known_accuracy", accuracy.or_else(|| labels?.subset_accuracy())),
    ]
}

fn label_metrics(labels: &LabelMetrics) -> Metrics {
    vec![
        ("break_even", labels.break_even()),
        ("macro_break_even", labels.macro_break_even()),
        ("micro_precision", labels.total().precision()),
        ("micro_recall", labels.total().recall()),
        ("micro_f1", labels.micro_f1()),
        ("macro_f1", labels.macro_f1()),
        ("auroc", labels.macro_average(Ranking::auroc)),
        ("auprc", labels.macro_average(Ranking::auprc)),
        ("accuracy", labels.subset_accuracy()),
    ]
}

impl Matrix<'_> {
    fn rows(&self) -> impl Iterator<Item = Vec<usize>> {
        self.shown.iter().map(|&truth| {
            self.shown.iter().map(|&class| self.confusion.count(truth, Some(class))).collect()
        })
    }
}

impl Serialize for Matrix<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}
