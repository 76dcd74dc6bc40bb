//! `mercer inspect`.

use std::io::{self, Write};

use mercer::io::tsv;
use mercer::{Formulation, Model, Result, Training};
use serde::Serialize;

use super::diagnosis::Findings;
use crate::args::Inspect;
use crate::outputs::{Target, create, summary_formats};

pub fn run(args: Inspect) -> Result<()> {
    let mut output =
        create(args.output.as_deref(), summary_formats(args.json), [args.model.as_path()])?;
    let model = Model::load(&args.model)?;
    if args.support_vectors {
        write_support_vectors(&model, &mut output)?;
    } else {
        let diagnosis = model.training().map(|_| model.diagnose()).transpose()?;
        let findings = diagnosis.as_ref().map(|all| Findings::new(&model, all, args.top));
        let summary = Summary::new(&model, findings);
        output.summary(&summary, |out| summary.write_tables(out))?;
    }
    output.commit()
}

#[derive(Serialize)]
struct Summary<'a> {
    task: String,
    kernel: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    alphabet: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    features: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    graph: Option<String>,
    classes: &'a [String],
    class_sizes: Option<&'a [usize]>,
    class_weights: Option<&'a [f64]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    positive: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    multiclass: Option<String>,
    #[serde(flatten, serialize_with = "super::as_map")]
    parameters: Vec<(&'static str, f64)>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    hard_margin: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    no_bias: bool,
    records: Option<usize>,
    support_vectors: usize,
    objective: Option<f64>,
    bias: Bias,
    converged: Option<bool>,
    probability: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    threshold: Option<f64>,
    #[serde(flatten)]
    findings: Option<Findings<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Bias {
    One(f64),
    EachSubproblem(Vec<f64>),
}

impl<'a> Summary<'a> {
    fn new(model: &'a Model, findings: Option<Findings<'a>>) -> Self {
        let (training, form) = (model.training(), model.training().map(|own| own.formulation));
        let classes = if model.task().is_regression() { &[] } else { model.classes() };
        let parameters = [
            ("c", training.and_then(Training::c)),
            ("lambda", form.and_then(|own| own.get("lambda"))),
            ("nu", form.and_then(|own| own.get("nu"))),
            ("epsilon", training.and_then(|own| own.epsilon)),
            ("cut", training.map(|own| own.cut).filter(|&cut| cut != 0.0)),
        ];
        let biases: Vec<f64> = model.expansion().outputs().map(|output| output.bias).collect();
        Self {
            task: model.task().to_string(),
            kernel: model.kernel().to_string(),
            alphabet: model.alphabet().map(ToString::to_string),
            text: model.describe_text(),
            features: model.describe_features(),
            graph: model.network().map(ToString::to_string),
            classes,
            class_sizes: training.map(|own| &own.class_sizes[..classes.len()]),
            class_weights: training.map(|own| &own.class_weights[..classes.len()]),
            positive: classes.get(1).filter(|_| model.multiclass().is_none()).map(String::as_str),
            multiclass: model.multiclass().map(|strategy| strategy.to_string()),
            parameters: parameters.into_iter().filter_map(|(key, v)| Some((key, v?))).collect(),
            hard_margin: form == Some(Formulation::HardMargin),
            no_bias: form.is_some_and(|own| !own.has_bias()),
            records: training.map(|own| own.records),
            support_vectors: model.expansion().support_vectors(),
            objective: training.map(|own| own.objective),
            bias: if let [bias] = biases[..] {
                Bias::One(bias)
            } else {
                Bias::EachSubproblem(biases)
            },
            converged: training.map(|own| own.converged),
            probability: model.calibration().is_some(),
            threshold: model.threshold(),
            findings,
        }
    }

    fn write_tables(&self, out: impl Write) -> io::Result<()> {
        let mut table = tsv::Writer::new(out);
        table.row(["property", "value"])?;
        let words = [
            ("kernel", Some(self.kernel.as_str())),
            ("task", Some(self.task.as_str())),
            ("hard_margin", self.hard_margin.then_some("true")),
            ("no_bias", self.no_bias.then_some("true")),
            ("alphabet", self.alphabet.as_deref()),
            ("text", self.text.as_deref()),
            ("features", self.features.as_deref()),
            ("graph", self.graph.as_deref()),
            ("positive", self.positive),
            ("multiclass", self.multiclass.as_deref()),
        ];
        for (name, value) in words {
            value.map_or(Ok(()), |value| table.row([name, value]))?;
        }
        let has_classes = !self.classes.is_empty();
        let mut numbers =
            Vec::from_iter(has_classes.then_some(("classes", self.classes.len() as f64)));
        numbers.extend(self.records.map(|count| ("records", count as f64)));
        numbers.push(("support_vectors", self.support_vectors as f64));
        numbers.extend(self.parameters.iter().copied());
        numbers.extend(self.objective.map(|value| ("objective", value)));
        for (name, value) in numbers {
            table.text(name)?.number(value)?.end_row()?;
        }
        if let Bias::One(bias) = self.bias {
            table.text("bias")?.number(bias)?.end_row()?;
        }
        self.converged.map_or(Ok(()), |own| table.row(["converged", &own.to_string()]))?;
        table.row(["probability", &self.probability.to_string()])?;
        if let Some(threshold) = self.threshold {
            table.text("threshold")?.number(threshold)?.end_row()?;
        }
        self.findings.iter().try_for_each(|all| all.write_figures(&mut table))?;

        if has_classes {
            table.end_row()?;
            table.row(["class", "records", "weight"])?;
        }
        for (at, name) in self.classes.iter().enumerate() {
            match self.class_sizes.zip(self.class_weights) {
                Some((sizes, weights)) => {
                    table.text(name)?.number(sizes[at] as f64)?.number(weights[at])?.end_row()?;
                }
                None => table.row([name, "NA", "NA"])?,
            }
        }
        self.findings.iter().try_for_each(|all| all.write_tables(&mut table))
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
