//! The body of a model file, as `docs/model-format.md` states it.
//!
//! These structs are the format. A field may be added if it has a default and an older release
//! predicts the same without it; any other change takes a new version.

use std::collections::HashSet;

use mercer_data::ColumnRoles;
use mercer_gram::Expansion;
use mercer_multiclass::{Calibration, Platt, Rule, Strategy};
use serde::{Deserialize, Serialize};

use super::arrays::{ByteStrings, Floats, Integers, SparseRows, require, saturate};
use super::lineages::StoredLineages;
use super::support::Support;
use super::terms::StoredTerms;
use super::training::StoredTraining;
use crate::{Kind, Model, Result, Task};

#[derive(Serialize, Deserialize)]
pub(super) struct Body {
    kernel: StoredTerms,
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<String>,
    classes: Vec<String>,
    multiclass: String,
    support: Support,
    ids: ByteStrings,
    labels: Integers,
    functions: Functions,
    #[serde(skip_serializing_if = "Option::is_none")]
    training: Option<StoredTraining>,
    #[serde(default)]
    columns: ColumnRoles,
    #[serde(skip_serializing_if = "Option::is_none")]
    calibration: Option<Sigmoids>,
    #[serde(skip_serializing_if = "Option::is_none")]
    threshold: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lineages: Option<StoredLineages>,
    #[serde(skip_serializing_if = "Option::is_none")]
    estimator: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Sigmoids {
    slopes: Floats,
    intercepts: Floats,
}

#[derive(Serialize, Deserialize)]
struct Functions {
    coefficients: SparseRows,
    biases: Floats,
    slacks: Floats,
}

impl Body {
    pub fn new(model: &Model, estimator: Option<&str>) -> Self {
        let outputs = model.expansion.outputs();
        let terms = outputs.clone().map(|output| {
            let indices = output.indices.iter().map(|&index| index as u64);
            indices.zip(output.coefficients.iter().copied())
        });
        Self {
            kernel: StoredTerms::new(&model.kernel),
            task: (model.task != Task::Svc).then(|| model.task.to_string()),
            classes: model.classes.clone(),
            multiclass: model.rule.strategy().to_string(),
            support: Support::new(&model.kernel),
            ids: ByteStrings::of_texts(model.ids.iter()),
            labels: Integers::new(&model.labels),
            functions: Functions {
                coefficients: SparseRows::new(terms),
                biases: outputs.map(|output| output.bias).collect(),
                slacks: Floats::new(&model.slacks),
            },
            training: model.training().map(StoredTraining::new),
            columns: model.roles.clone(),
            calibration: model.calibration().map(Sigmoids::new),
            threshold: model.threshold(),
            lineages: model.lineages().map(StoredLineages::new),
            estimator: estimator.map(String::from),
        }
    }

    /// The oldest version that holds it, so that as many releases as possible can read it.
    pub fn version(&self) -> u64 {
        let is_regression = self.task.iter().flat_map(|name| name.parse()).any(Task::is_regression);
        let has_columns = is_regression && self.multiclass == Strategy::MultiLabel.to_string();
        let is_new = has_columns || self.kernel.needs_version_2() || self.lineages.is_some();
        if is_new || self.support.needs_version_2() { 2 } else { 1 }
    }

    /// Checks all that the rest of the crate takes for granted.
    pub fn into_model(self) -> Result<Model> {
        let Self { classes, functions, training, calibration, threshold, .. } = self;
        let rule = Rule::new(self.multiclass.parse()?, classes.len())?;
        require(classes.iter().collect::<HashSet<_>>().len() == classes.len(), "classes")?;
        let task: Task = self.task.map_or(Ok(Task::Svc), |name| name.parse())?;
        let is_pair = classes.len() == 2 && !rule.is_multi_label();
        let has_columns = task.is_regression() && rule.is_multi_label() && classes.len() > 1;
        require(task.is_classification() || is_pair || has_columns, "task and classes")?;
        let is_raw = calibration.is_none() && threshold.is_none();
        require(is_raw || !task.is_regression(), "task and scores")?;

        let (ids, labels) = (self.ids.texts()?, self.labels.below(classes.len())?);
        require(labels.len() == if rule.is_multi_label() { 0 } else { ids.len() }, "labels")?;
        let kernel = self.support.into_kernel(self.kernel, ids.len(), rule.outputs())?;

        let (rows, biases) = (functions.coefficients.values()?, functions.biases.values()?);
        require([rows.len(), biases.len()] == [rule.outputs(); 2], "decision functions")?;
        let mut expansion = Expansion::new(ids.len());
        for (row, bias) in biases.into_iter().enumerate() {
            expansion.push(rows.row(row).map(|(index, beta)| (saturate(index), beta)), bias)?;
        }
        let slacks = functions.slacks.values()?;
        let terms: usize = expansion.outputs().map(|output| output.indices.len()).sum();
        require(slacks.len() == if training.is_some() { terms } else { 0 }, "slacks")?;

        let training = training.map(|own| own.into_training(task, classes.len())).transpose()?;
        require(threshold.is_none_or(f64::is_finite), "scores and threshold")?;
        let calibration = calibration.map(|all| all.into_calibration(rule)).transpose()?;
        let lineages =
            self.lineages.map(|own| own.into_lineages(&classes, ids.len())).transpose()?;
        let is_of_taxa =
            task == Task::Svc && rule.is_multi_label() && kernel.kind() == Kind::Sequences;
        require(lineages.is_none() || is_of_taxa, "lineages")?;
        let model = Model::new(kernel, expansion, task, rule, classes, ids, labels);
        Ok(Model {
            calibration,
            threshold,
            slacks,
            training,
            lineages,
            roles: self.columns,
            estimator: self.estimator,
            ..model
        })
    }
}

impl Sigmoids {
    fn new(calibration: &Calibration) -> Self {
        let all = |part: fn(&Platt) -> f64| calibration.sigmoids().iter().map(part).collect();
        Self { slopes: all(Platt::slope), intercepts: all(Platt::intercept) }
    }

    fn into_calibration(self, rule: Rule) -> Result<Calibration> {
        let (slopes, intercepts) = (self.slopes.values()?, self.intercepts.values()?);
        require(slopes.len() == intercepts.len(), "slopes and intercepts")?;
        let sigmoids = slopes.into_iter().zip(intercepts).map(|(a, b)| Platt::new(a, b));
        Ok(Calibration::new(rule, sigmoids.collect::<Result<_, _>>()?)?)
    }
}
