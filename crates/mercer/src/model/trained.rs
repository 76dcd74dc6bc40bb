//! A trained model, and how it was trained.

use std::fmt;

use mercer_data::messages::some_classes;
use mercer_data::{ColumnRoles, Kind, Schema, Texts};
use mercer_gram::Expansion;
use mercer_gram::setting::CLASS;
use mercer_lineage::Lineages;
use mercer_multiclass::{Calibration, Rule, Strategy};

use crate::encode::{Coding, Letters, Network};
use crate::kernel::{Fitted, FittedKernel, KernelSpec, NamedKernel, Scorer};
use crate::{Alphabet, Error, Formulation, Result, Task};

/// What stands for classes in a regression model: the two ways in which a term can move the value.
pub(crate) const DIRECTIONS: [&str; 2] = ["lower", "higher"];
/// The classes of a one-class model whose records had no label.
pub(crate) const SIDES: [&str; 2] = ["outlier", "inlier"];
/// So many support vectors show how much a column counts.
pub(crate) const TYPICAL: usize = 200;

/// All that prediction needs: the kernel, the support vectors, their coefficients and the classes.
///
/// A [`Trainer`](crate::Trainer) makes one, and its [`classifier`](Self::classifier) or
/// [`regressor`](Self::regressor) predicts.
///
/// A one-class or regression model has one decision function, as a model of two classes has, and
/// two [`classes`](Self::classes) that name its signs.
pub struct Model {
    /// The kernel and the support vectors.
    pub(crate) kernel: FittedKernel,
    pub(crate) expansion: Expansion,
    pub(crate) task: Task,
    pub(crate) rule: Rule,
    pub(crate) calibration: Option<Calibration>,
    pub(crate) threshold: Option<f64>,
    pub(crate) classes: Vec<String>,
    /// The id of each support vector.
    pub(crate) ids: Texts,
    /// The class of each support vector; none if records have several labels.
    pub(crate) labels: Vec<usize>,
    /// The slack of each term of the expansion; none without `training`.
    pub(crate) slacks: Vec<f64>,
    /// The steps for each subproblem, which the file does not hold.
    pub(crate) iterations: Option<Vec<u64>>,
    pub(crate) training: Option<Training>,
    /// The tree, if the classes are taxa. The support vectors are then all the references.
    pub(crate) lineages: Option<Lineages>,
    /// The columns of the training file.
    pub(crate) roles: ColumnRoles,
    /// What the Python estimator that saved it says of itself.
    pub(crate) estimator: Option<String>,
}

/// A training record on which one subproblem's decision function rests.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SupportVector<'a> {
    /// The record's id.
    pub id: &'a str,
    /// The record's class. In a multi-label model, `positive` if the record has that label.
    pub label: Option<&'a str>,
    /// Its dual coefficient, between 0 and its C.
    pub alpha: f64,
    /// 0 on the margin, between 0 and 1 inside it, and above 1 if it is misclassified. In regression,
    /// the error beyond ε; in a one-class model, how far it scores below zero. Only a model that knows
    /// its [training](Model::training) has it.
    pub slack: Option<f64>,
    /// The class that the subproblem scores above zero.
    pub positive: &'a str,
    /// The class that it scores below zero, or `None` for all the rest.
    pub negative: Option<&'a str>,
}

impl Model {
    /// A model with raw scores, which knows nothing of its training.
    pub(crate) fn new(
        kernel: FittedKernel,
        expansion: Expansion,
        task: Task,
        rule: Rule,
        classes: Vec<String>,
        ids: Texts,
        labels: Vec<usize>,
    ) -> Self {
        Self {
            kernel,
            expansion,
            task,
            rule,
            classes,
            ids,
            labels,
            calibration: None,
            threshold: None,
            slacks: Vec::new(),
            iterations: None,
            training: None,
            lineages: None,
            roles: ColumnRoles::default(),
            estimator: None,
        }
    }
    /// What gives the raw decision values of new records, whatever the task.
    pub(crate) fn scorer(&self) -> Result<Scorer<'_>> {
        let scorer = self.kernel.scorer(&self.expansion)?;
        // Training may have kept only one of the fields of these records.
        let name = self.roles.text.first().or(self.roles.sequence.as_ref()).map_or("", |own| own);
        Ok(Box::new(move |data, starts_file, monitor, sink| {
            let only = (self.kind() != Kind::Fields).then(|| data.field(name)).flatten();
            scorer(only.as_ref().unwrap_or(data), starts_file, monitor, sink)
        }))
    }

    /// What it has learnt: classes, numbers or one class.
    pub fn task(&self) -> Task {
        self.task
    }

    /// The kernel, with the value of every key.
    pub fn kernel(&self) -> &KernelSpec {
        self.kernel.spec()
    }

    /// A sum of kernels on sequences in words, such as "position matters: 71% of the weight", and
    /// whether any of them is approximate. Of several fields, each one's share and kernel.
    pub fn describe_kernel(&self) -> Option<String> {
        match &self.kernel {
            FittedKernel::Fields(fields) => Some(fields.summary().join("; ")),
            _ => self.on_sequences().ok()?.summary(),
        }
    }

    /// The kind of records that it takes.
    pub fn kind(&self) -> Kind {
        self.kernel.kind()
    }

    /// The alphabet, if the model takes sequences.
    pub fn alphabet(&self) -> Option<&Alphabet> {
        Some(&self.on_sequences().ok()?.encoder.alphabet)
    }

    /// The median length of the support vectors, if they are sequences.
    pub fn sequence_length(&self) -> Option<usize> {
        let mut lengths = Vec::from_iter(self.on_sequences().ok()?.samples.iter().map(<[u8]>::len));
        lengths.sort_unstable();
        lengths.get(lengths.len() / 2).copied()
    }

    /// Whether it compares sequences position by position, and so takes only those of
    /// [`sequence_length`](Self::sequence_length).
    pub fn is_positional(&self) -> bool {
        self.kernel().kernels().any(NamedKernel::is_positional)
    }

    /// The fitted kernel and the support vectors, if the model takes sequences.
    pub(crate) fn on_sequences(&self) -> Result<&Fitted<Letters>> {
        match &self.kernel {
            FittedKernel::Sequences(fitted) => Ok(fitted),
            _ => Err(Error::usage(format!(
                "this takes a model of sequences, not of {}",
                self.kind()
            ))),
        }
    }

    /// The fitted kernel and the support vectors, if the model takes vectors.
    pub(crate) fn on_vectors(&self) -> Option<&Fitted<Coding>> {
        if let FittedKernel::Vectors(fitted) = &self.kernel { Some(fitted) } else { None }
    }

    /// How it reads documents, in words, if it takes them.
    pub fn describe_text(&self) -> Option<String> {
        match &self.kernel {
            FittedKernel::Strings(fitted) => Some(fitted.encoder.describe()),
            other => Some(other.terms()?.encoder.describe()),
        }
    }

    /// Whether it holds weights in place of its support vectors, as a linear model of documents does.
    pub fn is_summed(&self) -> bool {
        self.kernel.parts().iter().any(|part| matches!(part, FittedKernel::Summed(_)))
    }

    /// The number of its features and their scaling, in words, if it takes vectors.
    pub fn describe_features(&self) -> Option<String> {
        Some(self.on_vectors()?.encoder.describe())
    }

    /// The names of the columns that it reads, if it was trained on a table with a header.
    pub fn feature_names(&self) -> Option<impl ExactSizeIterator<Item = &str>> {
        let schema =
            self.on_vectors()?.encoder.schema.as_ref().filter(|schema| schema.has_header)?;
        Some(schema.variables.iter().map(|variable| variable.name.as_str()))
    }

    /// The categories of the column at this place among them, unless it holds numbers.
    pub fn categories(&self, feature: usize) -> Option<&[String]> {
        self.on_vectors()?.encoder.schema.as_ref()?.variables.get(feature)?.categories.as_deref()
    }

    /// The network, if the model takes nodes.
    pub fn network(&self) -> Option<&Network> {
        if let FittedKernel::Nodes(fitted) = &self.kernel { Some(&fitted.encoder.0) } else { None }
    }

    /// The classes. Of two, the second is the positive one; more are in sorted order, or in that
    /// of a LIBSVM model's file or of [`Dataset::with_classes`](crate::Dataset::with_classes).
    ///
    /// A one-class model has `outlier` and `inlier`, or the name of the class that it learnt. A
    /// regression has `lower` and `higher`: the ways in which a record or a term moves the value.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The names of the columns of a regression on several. Each has its own output, and they stand
    /// for its [`classes`](Self::classes), as the labels of a multi-label model do.
    pub fn targets(&self) -> &[String] {
        if self.task.is_regression() && self.is_multi_label() { &self.classes } else { &[] }
    }

    pub(crate) fn find_class(&self, name: &str) -> Result<usize> {
        self.classes.iter().position(|class| class == name).ok_or_else(|| {
            let known = some_classes(&self.classes);
            Error::usage(format!("there is no class `{name}`; the model has {known}"))
        })
    }

    /// The class of that name; or else the one whose score `predict` gives, if it is always the same.
    #[doc(hidden)]
    pub fn class_or_only(&self, name: Option<&str>) -> Result<usize> {
        match name {
            Some(name) => self.find_class(name),
            None if self.expansion.outputs().len() == 1 => Ok(self.classes.len() - 1),
            None => Err(Error::usage(format!(
                "the model has a score for each class; choose one of {} with {CLASS}",
                some_classes(&self.classes)
            ))),
        }
    }

    /// How the classes were split into subproblems, unless they are just two that exclude each other.
    pub fn multiclass(&self) -> Option<Strategy> {
        (self.classes.len() > 2 || self.is_multi_label()).then(|| self.rule.strategy())
    }

    /// Whether it says of each label whether it applies, so that a record may get several or none.
    pub fn is_multi_label(&self) -> bool {
        self.rule.is_multi_label()
    }

    /// The tree and the confidences, if it was trained on [lineages](crate::Source::lineages). Its
    /// [`assigner`](Self::assigner) then predicts. To all else it is multi-label, with a label for
    /// each taxon.
    pub fn lineages(&self) -> Option<&Lineages> {
        self.lineages.as_ref()
    }

    /// What turns its decision values into log-odds, if it has probabilities.
    pub fn calibration(&self) -> Option<&Calibration> {
        self.calibration.as_ref()
    }

    /// The [threshold](crate::Classifier::threshold) that was fitted for a target precision.
    pub fn threshold(&self) -> Option<f64> {
        self.threshold
    }

    /// Each subproblem's coefficients and bias.
    pub fn expansion(&self) -> &Expansion {
        &self.expansion
    }

    /// The settings and the outcome of training. A [reduced](Self::reduce) model has none, nor has
    /// one from another program.
    pub fn training(&self) -> Option<&Training> {
        self.training.as_ref()
    }

    /// The solver's steps for each subproblem. Only a model that has just been trained knows them.
    pub fn iterations(&self) -> Option<&[u64]> {
        self.iterations.as_deref()
    }

    /// Each support vector's class. Of its labels, only those that it supports are known.
    pub(crate) fn given_labels(&self) -> Vec<Vec<usize>> {
        if !self.is_multi_label() {
            return self.labels.iter().map(|&class| vec![class]).collect();
        }
        let mut given = vec![Vec::new(); self.ids.len()];
        for (label, output) in self.expansion.outputs().enumerate() {
            let terms = output.indices.iter().zip(output.coefficients);
            terms.filter(|term| *term.1 > 0.0).for_each(|(&vector, _)| given[vector].push(label));
        }
        given
    }

    /// The support vectors of each subproblem in turn.
    pub fn support_vectors(&self) -> impl Iterator<Item = SupportVector<'_>> {
        let terms = self.expansion.outputs().enumerate().flat_map(|(problem, output)| {
            output.indices.iter().zip(output.coefficients).map(move |term| (problem, term))
        });
        terms.enumerate().map(|(term, (problem, (&index, beta)))| {
            let (negative, positive) = self.rule.sides(problem);
            let class = self.labels.get(index).copied().or((*beta > 0.0).then_some(positive));
            SupportVector {
                id: &self.ids[index],
                label: class.map(|class| self.classes[class].as_str()),
                alpha: beta.abs(),
                slack: self.slacks.get(term).copied(),
                positive: &self.classes[positive],
                negative: negative.map(|class| self.classes[class].as_str()),
            }
        })
    }
}

/// How to read new records for the model.
impl From<&Model> for Schema {
    fn from(model: &Model) -> Self {
        let (mut columns, mut alphabet) = (model.roles.clone(), None);
        for part in model.kernel.parts() {
            match part {
                FittedKernel::Vectors(fitted) => columns.table = fitted.encoder.schema.clone(),
                FittedKernel::Sequences(fitted) => alphabet = Some(fitted.encoder.alphabet.clone()),
                _ => {}
            }
        }
        Self {
            kind: model.kind(),
            alphabet,
            columns,
            classes: model.classes.clone(),
            is_multi_label: model.is_multi_label(),
            has_lineages: model.lineages.is_some(),
            task: model.task,
        }
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("kernel", &self.kernel().to_string())
            .field("classes", &self.classes)
            .field("support_vectors", &self.expansion.support_vectors())
            .finish_non_exhaustive()
    }
}

/// How a [`Model`] was trained. Prediction needs none of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Training {
    /// The number of records.
    pub records: usize,
    /// The number of records of each class; zeros in regression.
    pub class_sizes: Vec<usize>,
    /// The number of records that each label was learnt against; empty if those were all that lack it.
    pub counterexamples: Vec<usize>,
    /// The problem that was solved, with its C, ν or ε.
    pub formulation: Formulation,
    /// In regression, half the width of the tube: the ε that was given, or that ν led to.
    pub epsilon: Option<f64>,
    /// What was [taken off](crate::Trainer::cut) the bias of the solution.
    pub cut: f64,
    /// The factor on C of each class.
    pub class_weights: Vec<f64>,
    /// The dual objective, summed over the subproblems.
    pub objective: f64,
    /// Whether every subproblem reached the tolerance.
    pub converged: bool,
    /// The solver's tolerance, if the model's file has it.
    pub tolerance: Option<f64>,
    /// Two figures of the Gram matrix, for [`Model::diagnose`], if the model's file has them.
    pub profile: Option<mercer_select::GramProfile>,
}

impl Training {
    /// The cost of a record inside the margin, if the formulation has a C.
    pub fn c(&self) -> Option<f64> {
        self.formulation.get("C")
    }
}
