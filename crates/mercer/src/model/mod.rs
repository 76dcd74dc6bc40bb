//! A trained model.

mod arrays;
mod container;
mod export;
mod import;
mod layout;
mod reduce;
mod support;
mod svm;
mod training;
mod vectors;

use std::fmt;
use std::fs::File;
use std::io::{Cursor, Read, Write};
use std::path::Path;

use mercer_gram::Expansion;
use mercer_io::svm_model::SvmModel;
use mercer_io::{Input, Output, OutputFormat};
use mercer_kernels::string::Alphabet;
use mercer_multiclass::{Calibration, Rule, Strategy};

pub(crate) use container::VERSION;
use layout::Body;
pub use reduce::{Agreement, Reduction};

use crate::data::Texts;
use crate::selection::Finish;
use crate::space::{Basis, Scorer};
use crate::{
    Classifier, Error, Formulation, KernelSpec, Kind, ModelFault, Network, Result, Scaling, Task,
};

/// So many bytes of a file show whether it is Mercer's own.
const HEAD: u64 = 1 << 16;

/// All that prediction needs: the kernel, the support vectors, their coefficients and the classes.
///
/// A [`Trainer`](crate::Trainer) makes one, and its [`classifier`](Self::classifier) or
/// [`regressor`](Self::regressor) predicts.
///
/// A one-class or regression model has one decision function, as a model of two classes has, and
/// two [`classes`](Self::classes) that name its signs.
pub struct Model {
    /// The kernel and the support vectors.
    pub(crate) basis: Basis,
    pub(crate) expansion: Expansion,
    pub(crate) task: Task,
    pub(crate) rule: Rule,
    pub(crate) finish: Finish,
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
    /// The columns of the training file.
    pub(crate) layout: crate::source::Layout,
}

/// How a [`Model`] was trained. Prediction needs none of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Training {
    /// The number of records.
    pub records: usize,
    /// The number of records of each class; zeros in regression.
    pub class_sizes: Vec<usize>,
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
    /// Reads a model file: Mercer's own, LIBSVM's or LS-GKM's.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let refuse = |fault| Error::Model { name: name.clone(), fault };
        let unreadable = |error| refuse(ModelFault::Unreadable(error));
        // The file may be a pipe, so nothing is read twice.
        let (mut file, mut head) = (File::open(path).map_err(unreadable)?, Vec::new());
        (&mut file).take(HEAD).read_to_end(&mut head).map_err(unreadable)?;
        if !container::is_foreign(&head) {
            return Self::decode(head.chain(file)).map_err(refuse);
        }
        let input = Input::new(&name, Cursor::new(head).chain(file))?;
        match SvmModel::is_format_of(&input) {
            true => import::read(input),
            false => Err(refuse(ModelFault::NotAModel)),
        }
    }

    /// Reads the bytes of a model file of Mercer's own.
    pub fn read(reader: impl Read) -> Result<Self> {
        Self::decode(reader).map_err(|fault| Error::Model { name: "the stream".into(), fault })
    }

    fn decode(reader: impl Read) -> Result<Self, ModelFault> {
        let body: Body = container::read(reader)?;
        body.into_model().map_err(|error| ModelFault::Damaged(error.to_string()))
    }

    /// Writes a model file, whole or not at all. A name that promises another format, such as
    /// `.json` or `.pkl`, is refused.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        OutputFormat::choose(path.as_ref(), &[OutputFormat::Model])
            .map_err(|wrong| Error::usage(wrong.to_string()))?;
        let mut output = Output::create(path)?;
        self.write(&mut output)?;
        Ok(output.commit()?)
    }

    /// Writes the bytes of a model file. The same model always gives the same bytes.
    pub fn write(&self, writer: impl Write) -> Result<()> {
        let body = Body::new(self);
        Ok(container::write(body.version(), &body, writer)?)
    }

    /// Prepares to predict. That can take as long as scoring thousands of records, so keep it.
    ///
    /// Of a regression model, the scores are the predicted values.
    pub fn classifier(&self) -> Result<Classifier<'_>> {
        Classifier::new(self)
    }

    /// What gives the raw decision values of new records, whatever the task.
    pub(crate) fn scorer(&self) -> Result<Scorer<'_>> {
        self.basis.space().scorer(&self.expansion)
    }

    /// What it has learnt: classes, numbers or one class.
    pub fn task(&self) -> Task {
        self.task
    }

    /// The kernel, with the value of every key.
    pub fn kernel(&self) -> &KernelSpec {
        self.basis.space().spec()
    }

    /// The kind of records that it takes.
    pub fn kind(&self) -> Kind {
        self.basis.space().kind()
    }

    /// The alphabet, if the model takes sequences.
    pub fn alphabet(&self) -> Option<&Alphabet> {
        match &self.basis {
            Basis::Sequences(space) => Some(&space.encoder.alphabet),
            _ => None,
        }
    }

    /// How it reads documents, in words, if it takes them.
    pub fn describe_text(&self) -> Option<String> {
        match &self.basis {
            Basis::Terms(space) => Some(space.encoder.describe()),
            Basis::Strings(space) => Some(space.encoder.describe()),
            _ => None,
        }
    }

    /// How it scales features, if it takes vectors.
    pub fn scaling(&self) -> Option<Scaling> {
        if let Basis::Vectors(space) = &self.basis { Some(space.encoder.scaling) } else { None }
    }

    /// The number of its features and their scaling, in words, if it takes vectors.
    pub fn describe_features(&self) -> Option<String> {
        if let Basis::Vectors(space) = &self.basis { Some(space.encoder.describe()) } else { None }
    }

    /// The names of the columns that it reads, if it was trained on a table with a header.
    pub fn feature_names(&self) -> Option<impl ExactSizeIterator<Item = &str>> {
        let Basis::Vectors(space) = &self.basis else { return None };
        let schema = space.encoder.schema.as_ref().filter(|schema| schema.has_header)?;
        Some(schema.variables.iter().map(|variable| variable.name.as_str()))
    }

    /// The categories of the column at this place among them, unless it holds numbers.
    pub fn categories(&self, feature: usize) -> Option<&[String]> {
        let Basis::Vectors(space) = &self.basis else { return None };
        space.encoder.schema.as_ref()?.variables.get(feature)?.categories.as_deref()
    }

    /// Where files like the training file have what.
    pub(crate) fn columns(&self) -> crate::source::Layout {
        let mut layout = self.layout.clone();
        if let Basis::Vectors(space) = &self.basis {
            layout.table = space.encoder.schema.clone();
        }
        layout
    }

    /// The network, if the model takes nodes.
    pub fn network(&self) -> Option<&Network> {
        match &self.basis {
            Basis::Nodes(space) => Some(&space.encoder.0),
            _ => None,
        }
    }

    /// The classes. Of two, the second is the positive one; more are in sorted order, or in that
    /// of a LIBSVM model's file or of [`Dataset::with_classes`](crate::Dataset::with_classes).
    ///
    /// A one-class model has `outlier` and `inlier`, or the name of the class that it learnt. A
    /// regression has `lower` and `higher`: the ways in which a record or a term moves the value.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// How the classes were split into subproblems, unless they are just two that exclude each other.
    pub fn multiclass(&self) -> Option<Strategy> {
        (self.classes.len() > 2 || self.is_multi_label()).then(|| self.rule.strategy())
    }

    /// Whether it says of each label whether it applies, so that a record may get several or none.
    pub fn is_multi_label(&self) -> bool {
        self.rule.is_multi_label()
    }

    /// What turns its decision values into log-odds, if it has probabilities.
    pub fn calibration(&self) -> Option<&Calibration> {
        self.finish.calibration.as_ref()
    }

    /// The [threshold](Classifier::threshold) that was fitted for a target precision.
    pub fn threshold(&self) -> Option<f64> {
        self.finish.threshold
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

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("kernel", &self.kernel().to_string())
            .field("classes", &self.classes)
            .field("support_vectors", &self.expansion.support_vectors())
            .finish_non_exhaustive()
    }
}
