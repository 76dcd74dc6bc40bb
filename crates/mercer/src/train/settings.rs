//! What a user can say about training.

use std::sync::Arc;

use mercer_gram::setting::{
    BIAS, C, CLASS_WEIGHT, CUT, HARD_MARGIN, LAMBDA, LOSS, MULTICLASS, POSITIVE_LABEL, PROBABILITY,
    TARGET_PRECISION, TASK,
};
use mercer_select::Metric;

use super::formulation::FormulationOptions;
use super::{ClassWeights, Folding, misfit, setting_of};
use crate::encode::{Network, Scaling, TextOptions};
use crate::kernel::KernelSettings;
use crate::{Alphabet, Error, Formulation, KernelSpec, Loss, Result, Solver, Strategy, Task};

/// The settings for training a support vector machine. What is not set follows from the data:
///
/// | records | kernel | more than two classes |
/// |---|---|---|
/// | DNA, RNA | a learnt sum, with `gkm` in it | one-vs-rest |
/// | protein | `alignment`, with BLOSUM62 | one-vs-rest |
/// | other letters | `spectrum` | one-vs-rest |
/// | documents | `linear`, on words, their pairs and runs of characters | one-vs-rest |
/// | nodes of a [`Network`] | `graph` | one-vs-rest |
/// | vectors | `rbf` | one-vs-one, up to 500 classes |
/// | rows of a kernel matrix | `precomputed` | one-vs-one |
///
/// A rare class gets the weight, and of two classes the cut, that find it best in
/// cross-validation. Setting [`c`](Self::c), the [weights](Self::class_weights) or the
/// [cut](Self::cut) turns that off, and gives LIBSVM's problem.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Trainer {
    pub(crate) kernel: KernelSettings,
    pub(crate) problem: FormulationOptions,
    pub(crate) class_weights: Option<ClassWeights>,
    pub(crate) positive_label: Option<String>,
    pub(crate) strategy: Option<Strategy>,
    pub(crate) solver: Solver,
    pub(crate) cv: CvSettings,
    pub(crate) is_lenient: bool,
}

impl Trainer {
    /// The defaults. C is 1, except that the small values of a graph kernel take 10 over their
    /// [spread](mercer_kernels::graph::GraphKernel::spread), and a regression takes the standard
    /// deviation of its targets.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the kernel.
    pub fn kernel(mut self, spec: KernelSpec) -> Self {
        self.kernel.spec = spec.named();
        self
    }

    /// Sets the alphabet of sequences, instead of telling it from their letters.
    pub fn alphabet(mut self, alphabet: Alphabet) -> Self {
        self.kernel.alphabet = Some(alphabet);
        self
    }

    /// Sets how documents are turned into terms.
    pub fn text(mut self, options: TextOptions) -> Self {
        self.kernel.text = options;
        self
    }

    /// Sets how the features of vectors are scaled. By default, tables and arrays from files are
    /// standardised, images are divided by their largest value, and LIBSVM rows and matrices from
    /// memory are left as they are, unless they have a value beyond 10,000 and neither a kernel nor C
    /// is set. Cross-validation fits the scaling again in each fold.
    pub fn scale(mut self, scaling: Scaling) -> Self {
        self.kernel.scaling = Some(scaling);
        self
    }

    /// Sets the network whose nodes the records are.
    pub fn network(mut self, network: impl Into<Arc<Network>>) -> Self {
        self.kernel.network = Some(network.into());
        self
    }

    /// The cost of a record inside the margin. A larger one fits the training data more closely.
    pub fn c(mut self, c: f64) -> Self {
        self.problem.set("C", c);
        self
    }

    /// Multiplies C for each class.
    pub fn class_weights(self, class_weights: ClassWeights) -> Self {
        Self { class_weights: Some(class_weights), ..self }
    }

    pub(crate) fn has_class_weights(&self) -> bool {
        self.class_weights.as_ref().is_some_and(|own| *own != ClassWeights::Equal)
    }

    /// Which of two classes scores above zero. The default is the later in sorted order.
    pub fn positive_label(self, name: impl Into<String>) -> Self {
        Self { positive_label: Some(name.into()), ..self }
    }

    /// How more than two classes are split into two-class problems.
    pub fn multiclass(self, strategy: Strategy) -> Self {
        Self { strategy: Some(strategy), ..self }
    }

    /// Sets the engine, the tolerance and the memory.
    pub fn solver(self, solver: Solver) -> Self {
        Self { solver, ..self }
    }

    /// Whether to fit probabilities, by Platt's method on cross-validated scores. The model's
    /// scores are then log-odds.
    pub fn probability(mut self, probability: bool) -> Self {
        self.cv.probability = probability;
        self
    }

    /// Fits the threshold at which this share of the cross-validated calls are right: those of the
    /// positive class, if there are two. The model keeps it.
    pub fn target_precision(mut self, precision: f64) -> Self {
        self.cv.target_precision = Some(precision);
        self
    }

    /// Sets the decision value at which two classes part. It is taken off the bias, so that the
    /// model's scores still part at zero. Without it, a one-class model gets the cut that refuses a
    /// share ν of new records, where LIBSVM's is zero.
    pub fn cut(mut self, cut: f64) -> Self {
        self.cv.cut = Some(cut);
        self
    }

    /// Sets how records are split for cross-validation.
    pub fn folding(mut self, folding: Folding) -> Self {
        self.cv.folding = folding;
        self
    }

    /// Sets the figure by which cross-validation is judged. The default is AUROC for two classes,
    /// MCC for more (in a search, accuracy), the break-even for sets of labels, and RMSE for regression.
    pub fn metric(mut self, metric: Metric) -> Self {
        self.cv.metric = Some(metric);
        self
    }

    /// Whether to train on targets that look like a mistake, and are refused by default: labels
    /// that are nearly all different, a class with no weight, or values that a constant fits. Where
    /// no probabilities can be fitted, they are then the shares of the classes. A program that fits
    /// many subsets unattended may want that.
    pub fn lenient(self, is_lenient: bool) -> Self {
        Self { is_lenient, ..self }
    }

    /// Sets what is learnt. The default is [`Task::Svc`].
    ///
    /// For regression, the records' labels must be numbers. A one-class model learns from all the
    /// records, whatever their labels, unless one class is [positive](Self::positive_label). It then
    /// learns from that alone, and cross-validation is judged by how well it refuses the others.
    /// Its probabilities and its threshold need those others too.
    pub fn task(mut self, task: Task) -> Self {
        self.problem.task = Some(task);
        self
    }

    /// The ν of `nu-svc`, `nu-svr` and `one-class`: the most that the share of training errors can
    /// be, and the least for that of the support vectors. The default is 0.5.
    pub fn nu(mut self, nu: f64) -> Self {
        self.problem.set("nu", nu);
        self
    }

    /// The largest error that costs nothing in `svr`, in the targets' units. The default is a
    /// tenth of their standard deviation; beside a given C it is LIBSVM's 0.1, if that is not wider
    /// than the deviation.
    pub fn epsilon(mut self, epsilon: f64) -> Self {
        self.problem.set("epsilon", epsilon);
        self
    }

    /// Minimises `λ‖w‖²` plus the mean loss, in place of setting [`c`](Self::c). A problem of `n`
    /// records then has `C = 1/(2λn)`.
    pub fn lambda(mut self, lambda: f64) -> Self {
        self.problem.set("lambda", lambda);
        self
    }

    /// What slack costs in `svc` and `svr`. The default is the hinge, but for classes of documents
    /// under the rich [recipe](TextOptions::recipe).
    pub fn loss(mut self, loss: Loss) -> Self {
        self.problem.loss = Some(loss);
        self
    }

    /// Whether `svc` allows no record inside the margin. Training then fails if no plane separates
    /// the classes.
    pub fn hard_margin(mut self, hard_margin: bool) -> Self {
        self.problem.hard_margin = hard_margin;
        self
    }

    /// Whether the decision function of `svc` or `svr` has a constant term, as it does by default.
    pub fn bias(mut self, bias: bool) -> Self {
        self.problem.no_bias = !bias;
        self
    }

    /// The formulation that is set, or the refusal of a setting that does not apply to it. Where C
    /// is not set, it is given as 1.
    pub fn formulation(&self) -> Result<Formulation> {
        let (task, problem) = (self.problem.task.unwrap_or_default(), &self.problem);
        let (for_classes, cv) = (!task.is_classification(), &self.cv);
        let has_weights = self.has_class_weights();
        let misfits = [
            (HARD_MARGIN, problem.hard_margin && task != Task::Svc),
            (CLASS_WEIGHT, for_classes && has_weights),
            (MULTICLASS, for_classes && self.strategy.is_some()),
            (PROBABILITY, task.is_regression() && cv.probability),
            (TARGET_PRECISION, task.is_regression() && cv.target_precision.is_some()),
            (CUT, task.is_regression() && cv.cut.is_some()),
            (POSITIVE_LABEL, task.is_regression() && self.positive_label.is_some()),
        ];
        if let Some((setting, _)) = misfits.into_iter().find(|&(_, is_given)| is_given) {
            return Err(Error::usage(format!("{setting} does not apply to {}", TASK.to(task))));
        }
        let mut formulation = match problem.hard_margin {
            true if has_weights => return Err(misfit(CLASS_WEIGHT, "", Formulation::HardMargin)),
            true => Formulation::HardMargin,
            false => Formulation::new(task),
        };
        for &(name, value) in &problem.parameters {
            let refusal = || misfit(setting_of(name), name, formulation);
            formulation = formulation.with(name, value).ok_or_else(refusal)?;
        }
        if let Some(loss) = problem.loss {
            let refusal = || misfit(LOSS, "loss", formulation);
            formulation = formulation.with_loss(loss).ok_or_else(refusal)?;
        }
        if problem.get("C").and(problem.get("lambda")).is_some() {
            return Err(Error::usage(format!("{C} and {LAMBDA} both set the cost; drop one")));
        }
        if cv.cut.is_some_and(|cut| !cut.is_finite()) {
            return Err(Error::usage(format!("{CUT} must be a finite number")));
        }
        self.kernel.spec.iter().try_for_each(|spec| problem.check_kernel(spec))?;
        match (problem.no_bias, formulation.without_bias()) {
            (false, _) => Ok(formulation),
            (true, Some(homogeneous)) => Ok(homogeneous),
            (true, None) => Err(Error::usage(format!(
                "{BIAS} applies only to {} with a soft margin, and to {}",
                TASK.to("svc"),
                TASK.to("svr")
            ))),
        }
    }
}

/// The settings that concern held-out scores.
#[derive(Clone, Debug, Default)]
pub(crate) struct CvSettings {
    pub folding: Folding,
    pub metric: Option<Metric>,
    pub probability: bool,
    pub target_precision: Option<f64>,
    pub cut: Option<f64>,
}

impl CvSettings {
    /// Whether the user asks for something that needs held-out scores.
    pub fn is_needed(&self) -> bool {
        self.probability || self.target_precision.is_some()
    }
}
