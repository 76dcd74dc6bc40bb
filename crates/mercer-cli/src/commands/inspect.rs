use std::io;

use mercer::{Formulation, Loss, Model, Result, Training};
use mercer_args::{Inspect, spell};
use serde::Serialize;
use serde_json::Value;

use super::diagnosis::Findings;
use super::figures::{as_map, defined, write_number, write_text};
use crate::outputs::{Tables, Target, create, summary_formats};

pub fn run(args: Inspect) -> Result<()> {
    let mut output = create(args.output.as_deref(), summary_formats(args.json), [&*args.model])?;
    let model = Model::load(&args.model)?;
    if args.support_vectors {
        write_support_vectors(&model, &mut output)?;
    } else {
        let diagnosis = model.training().map(|_| model.diagnose()).transpose()?;
        let findings = diagnosis.as_ref().map(|all| Findings::new(&model, all, args.top));
        let summary = Summary::new(&model, findings);
        output.summary(&summary, |mut out| summary.write_tables(&mut out))?;
    }
    output.commit()
}

#[derive(Serialize)]
struct Summary<'a> {
    task: String,
    kernel: String,
    /// How the records become vectors: the alphabet, the terms, the features or the graph.
    #[serde(flatten, serialize_with = "as_map")]
    input: Vec<(&'static str, String)>,
    classes: &'a [String],
    class_sizes: Option<&'a [usize]>,
    class_weights: Option<&'a [f64]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    positive: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    multiclass: Option<String>,
    #[serde(flatten, serialize_with = "as_map")]
    parameters: Vec<(&'static str, f64)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    loss: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    hard_margin: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    no_bias: bool,
    records: Option<usize>,
    support_vectors: usize,
    objective: Option<f64>,
    /// A number, or a list with one for each subproblem.
    bias: Value,
    converged: Option<bool>,
    probability: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    threshold: Option<f64>,
    #[serde(flatten)]
    findings: Option<Findings<'a>>,
}

impl<'a> Summary<'a> {
    fn new(model: &'a Model, findings: Option<Findings<'a>>) -> Self {
        let (training, form) = (model.training(), model.training().map(|own| own.formulation));
        let classes = if model.task().is_regression() { &[] } else { model.classes() };
        let biases: Vec<f64> = model.expansion().outputs().map(|output| output.bias).collect();
        Self {
            task: model.task().to_string(),
            kernel: model.kernel().to_string(),
            input: defined([
                ("kernel_in_words", model.describe_kernel()),
                ("alphabet", model.alphabet().map(ToString::to_string)),
                ("text", model.describe_text()),
                ("features", model.describe_features().map(spell)),
                ("graph", model.network().map(ToString::to_string)),
            ]),
            classes,
            class_sizes: training.map(|own| &own.class_sizes[..classes.len()]),
            class_weights: training.map(|own| &own.class_weights[..classes.len()]),
            positive: classes.get(1).filter(|_| model.multiclass().is_none()).map(String::as_str),
            multiclass: model.multiclass().map(|strategy| strategy.to_string()),
            parameters: defined([
                ("c", training.and_then(Training::c)),
                ("lambda", form.and_then(|own| own.get("lambda"))),
                ("nu", form.and_then(|own| own.get("nu"))),
                ("epsilon", training.and_then(|own| own.epsilon)),
                ("cut", training.map(|own| own.cut).filter(|&cut| cut != 0.0)),
            ]),
            loss: form
                .map(Formulation::loss)
                .filter(|&own| own != Loss::Hinge)
                .map(|own| own.to_string()),
            hard_margin: form == Some(Formulation::HardMargin),
            no_bias: form.is_some_and(|own| !own.has_bias()),
            records: training.map(|own| own.records),
            support_vectors: model.expansion().support_vectors(),
            objective: training.map(|own| own.objective),
            bias: if let [bias] = biases[..] { bias.into() } else { biases.into() },
            converged: training.map(|own| own.converged),
            probability: model.calibration().is_some(),
            threshold: model.threshold(),
            findings,
        }
    }

    fn write_tables(&self, table: &mut Tables) -> io::Result<()> {
        table.row(["property", "value"])?;
        table.row(["kernel", &self.kernel])?;
        table.row(["task", &self.task])?;
        write_text(table, "loss", self.loss.as_ref())?;
        write_text(table, "hard_margin", self.hard_margin.then_some(true))?;
        write_text(table, "no_bias", self.no_bias.then_some(true))?;
        self.input.iter().try_for_each(|(name, text)| table.row([*name, text]))?;
        write_text(table, "positive", self.positive)?;
        write_text(table, "multiclass", self.multiclass.as_ref())?;
        let has_classes = !self.classes.is_empty();
        write_number(table, "classes", has_classes.then_some(self.classes.len() as f64))?;
        write_number(table, "records", self.records.map(|count| count as f64))?;
        write_number(table, "support_vectors", Some(self.support_vectors as f64))?;
        self.parameters.iter().try_for_each(|&(name, own)| write_number(table, name, Some(own)))?;
        write_number(table, "objective", self.objective)?;
        write_number(table, "bias", self.bias.as_f64())?;
        write_text(table, "converged", self.converged)?;
        write_text(table, "probability", Some(self.probability))?;
        write_number(table, "threshold", self.threshold)?;
        self.findings.iter().try_for_each(|all| all.write_figures(table))?;

        if has_classes {
            table.end_row()?;
            table.row(["class", "records", "weight"])?;
        }
        for (at, name) in self.classes.iter().enumerate() {
            table.text(name)?.optional(self.class_sizes.map(|sizes| sizes[at] as f64))?;
            table.optional(self.class_weights.map(|weights| weights[at]))?.end_row()?;
        }
        self.findings.iter().try_for_each(|all| all.write_tables(table))
    }
}

fn write_support_vectors(model: &Model, out: &mut Target) -> io::Result<()> {
    let has_subproblems = model.multiclass().is_some();
    // In regression, it tells whether the record pulls the function higher or lower.
    let side = if model.task().is_regression() { "pull" } else { "label" };
    let columns = ["id", "alpha", "slack", side, "positive", "negative"];
    let mut table = out.table(&columns[..if has_subproblems { 6 } else { 4 }]);
    for vector in model.support_vectors() {
        table.text(vector.id)?.number(vector.alpha)?.optional(vector.slack)?;
        table.text(vector.label.unwrap_or("(rest)"))?;
        if has_subproblems {
            table.text(vector.positive)?.text(vector.negative.unwrap_or("(rest)"))?;
        }
        table.end_row()?;
    }
    table.finish().map(drop)
}
