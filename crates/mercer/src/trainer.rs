//! From labelled records to a model.

use std::sync::Arc;

use mercer_gram::{Event, Expansion, Gram, Monitor, WarningKind};
use mercer_kernels::string::Alphabet;
use mercer_multiclass::{Fit, Rule, Strategy};
use mercer_select::{Folds, Metric};
use mercer_solver::{Formulation, Solver, Task};

use crate::form::Form;
use crate::kernel::Choice;
use crate::model::Training;
use crate::selection::{Choices, Job, Judging, Splits};
use crate::space::Basis;
use crate::tally::Tally;
use crate::words::{excerpt, some_of};
use crate::{
    ClassWeights, Dataset, Error, Folding, KernelSpec, Kind, Labels, Model, Network, Result,
    Scaling, TextOptions, classes, one_class, regression,
};

/// The settings for training a support vector machine. What is not set follows from the data:
///
/// | records | kernel | more than two classes |
/// |---|---|---|
/// | DNA, RNA | `gkm` | one-vs-rest |
/// | protein | `window`, with BLOSUM62 | one-vs-rest |
/// | other letters | `spectrum` | one-vs-rest |
/// | documents | `linear`, on tf-idf | one-vs-rest |
/// | nodes of a [`Network`] | `graph` | one-vs-rest |
/// | vectors | `rbf` | one-vs-one |
/// | rows of a kernel matrix | `precomputed` | one-vs-one |
///
/// A rare class gets the weight, and of two classes the cut, that find it best in
/// cross-validation. Setting [`c`](Self::c), the [weights](Self::class_weights) or the
/// [cut](Self::cut) turns that off, and gives LIBSVM's problem.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Trainer {
    pub(crate) choice: Choice,
    pub(crate) form: Form,
    pub(crate) class_weights: Option<ClassWeights>,
    pub(crate) positive_label: Option<String>,
    pub(crate) strategy: Option<Strategy>,
    pub(crate) solver: Solver,
    pub(crate) judging: Judging,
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
        self.choice.spec = Some(spec);
        self
    }

    /// Sets the alphabet of sequences, instead of telling it from their letters.
    pub fn alphabet(mut self, alphabet: Alphabet) -> Self {
        self.choice.alphabet = Some(alphabet);
        self
    }

    /// Sets how documents are turned into terms.
    pub fn text(mut self, options: TextOptions) -> Self {
        self.choice.text = options;
        self
    }

    /// Sets how the features of vectors are scaled. By default, tables and arrays from files are
    /// standardised, images are divided by their largest value, and LIBSVM rows and matrices from
    /// memory are left as they are, unless they have a value beyond 10,000 and neither a kernel nor C
    /// is set. Cross-validation fits the scaling again in each fold.
    pub fn scale(mut self, scaling: Scaling) -> Self {
        self.choice.scaling = Some(scaling);
        self
    }

    /// Sets the network whose nodes the records are.
    pub fn network(mut self, network: impl Into<Arc<Network>>) -> Self {
        self.choice.network = Some(network.into());
        self
    }

    /// The cost of a record inside the margin. A larger one fits the training data more closely.
    pub fn c(mut self, c: f64) -> Self {
        self.form.set("C", c);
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
        self.judging.probability = probability;
        self
    }

    /// Fits the threshold at which this share of the cross-validated calls are right: those of the
    /// positive class, if there are two. The model keeps it.
    pub fn target_precision(mut self, precision: f64) -> Self {
        self.judging.target_precision = Some(precision);
        self
    }

    /// Sets the decision value at which two classes part. It is taken off the bias, so that the
    /// model's scores still part at zero. Without it, a one-class model gets the cut that refuses a
    /// share ν of new records, where LIBSVM's is zero.
    pub fn cut(mut self, cut: f64) -> Self {
        self.judging.cut = Some(cut);
        self
    }

    /// Sets how records are split for cross-validation.
    pub fn folding(mut self, folding: Folding) -> Self {
        self.judging.folding = folding;
        self
    }

    /// Sets the figure by which cross-validation is judged. The default is AUROC for two classes,
    /// MCC for more (in a search, accuracy), the break-even for sets of labels, and RMSE for regression.
    pub fn metric(mut self, metric: Metric) -> Self {
        self.judging.metric = Some(metric);
        self
    }

    /// Whether to train on targets that look like a mistake, and are refused by default: labels
    /// that are nearly all different, a class with no weight, or values that a constant fits. A
    /// program that fits many subsets unattended may want that.
    pub fn lenient(self, is_lenient: bool) -> Self {
        Self { is_lenient, ..self }
    }

    /// Trains. The monitor hears every value that was chosen, the progress, and warnings that name
    /// the records they concern.
    pub fn fit(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Model> {
        let job = Job::new(self, data, monitor)?;
        job.check_outliers(self.judging.is_needed())?;
        self.fit_job(&job, None, monitor)
    }

    /// `known` saves cross-validating again.
    pub(crate) fn fit_job(
        &self,
        job: &Job<'_>,
        known: Option<Choices>,
        monitor: &dyn Monitor,
    ) -> Result<Model> {
        let (Job { data, labels, .. }, task) = (job, job.formulation.task());
        if task == Task::OneClass && labels.counts()[0] > 0 {
            return self.fit_inliers(job, known, monitor);
        }
        let (basis, fit, choices, profile) = Tally::run(data, monitor, |tally| {
            let folds = if known.is_none() { self.folds_to_choose_by(job, tally)? } else { None };
            job.check_nu(folds.as_ref(), None)?;
            let basis = Basis::fit(&job.choice, data, tally)?;
            let (spec, gram) = (basis.space().spec(), self.gram(job, &basis, tally)?);
            let choices = match &folds {
                Some(folds) => job.choose_for_all((spec, &*gram), folds, tally)?,
                None => known.unwrap_or_else(|| job.given_choices()),
            };
            let chosen = job.settled(spec.clone(), job.formulation, &choices).options_beyond(self);
            if !chosen.is_empty() {
                tally.report(Event::Note(&format!("chosen: {chosen}")))?;
            }
            let fit = self.solve(&gram, job, choices.weights.as_deref(), tally)?;
            // A model is worth having even if its profile overflows.
            let profile = mercer_select::GramProfile::estimate(&gram).ok();
            drop(gram);
            Ok((basis.keep(fit.support_vectors())?, fit, choices, profile))
        })?;

        let support = fit.support_vectors();
        if task == Task::OneClass && !self.is_lenient {
            one_class::check_plane(fit.expansion(), job.solver.get_tolerance())?;
        }
        let Choices { weights, cut, finish } = choices;
        let (classes, class_sizes) = match task.is_regression() {
            true => (regression::DIRECTIONS.map(String::from).into(), vec![0; 2]),
            false => (labels.classes().to_vec(), labels.counts()),
        };
        Ok(Model {
            layout: data.origins.layout.clone(),
            basis,
            finish,
            rule: fit.rule(),
            task,
            classes,
            ids: support.iter().map(|&record| &data.origins.ids[record]).collect(),
            labels: match labels.indices().filter(|_| !fit.rule().is_multi_label()) {
                Some(_) if task.is_regression() => {
                    let all = fit.expansion().outputs().flat_map(|output| output.coefficients);
                    all.map(|&beta| usize::from(beta > 0.0)).collect()
                }
                Some(indices) => support.iter().map(|&record| indices[record]).collect(),
                None => Vec::new(),
            },
            slacks: fit.slacks().to_vec(),
            iterations: Some(fit.iterations().to_vec()),
            training: Some(Training {
                records: data.len(),
                class_sizes,
                formulation: job.formulation,
                epsilon: fit.epsilon(),
                cut,
                class_weights: weights.unwrap_or_else(|| job.class_weights.clone()),
                objective: fit.objective(),
                converged: fit.converged(),
                tolerance: Some(job.solver.get_tolerance()),
                profile,
            }),
            expansion: less_cut(fit.into_expansion(), cut)?,
        })
    }

    /// The folds, if training needs any. Records too few to split leave only what was asked for.
    fn folds_to_choose_by(&self, job: &Job<'_>, monitor: &dyn Monitor) -> Result<Option<Folds>> {
        let is_asked = self.judging.is_needed();
        if !is_asked && !job.has_open_choices() {
            return Ok(None);
        }
        let splits = Splits::new(job, monitor)?;
        if !is_asked && !splits.can_split(&Vec::from_iter(0..job.data.len())) {
            monitor
                .report(Event::Note("too few records or groups to choose weights or a cut by"))?;
            return Ok(None);
        }
        splits.all(monitor).map(Some)
    }

    /// The matrix of all the records, if there is something in it to learn from.
    pub(crate) fn gram<'a>(
        &self,
        job: &Job<'a>,
        basis: &'a Basis,
        tally: &Tally<'_>,
    ) -> Result<Box<dyn Gram + 'a>> {
        let gram = basis.space().gram(job.data, tally)?;
        let wordless = self.wordless(&gram, tally)?;
        classes::check_words(&job.labels, &wordless, job.data.kind(), job.formulation.task())?;
        // The kernel's warnings should not have to wait for the solver.
        tally.count(job.data);
        tally.flush()?;
        Ok(gram)
    }

    /// The records in which the kernel found no word.
    fn wordless(&self, gram: &dyn Gram, tally: &Tally<'_>) -> Result<Vec<usize>> {
        let mut records = tally.concerned(WarningKind::NoFeatures);
        // In a sum, one term may find words where another finds none.
        if !records.is_empty() && self.choice.spec.as_ref().is_some_and(|s| s.terms.len() > 1) {
            let mut diagonal = vec![0.0; gram.size()];
            gram.diagonal(&mut diagonal)?;
            records.retain(|&record| diagonal[record] == 0.0);
        }
        Ok(records)
    }

    pub(crate) fn strategy(&self, kind: Kind, labels: &Labels) -> Result<Strategy> {
        match (self.strategy, kind) {
            (Some(Strategy::OneVsOne), _) if labels.is_multi_label() => Err(Error::usage(
                "--multiclass ovo does not apply, as some records have several labels or none",
            )),
            _ if labels.is_multi_label() => Ok(Strategy::MultiLabel),
            (Some(strategy), _) => Ok(strategy),
            (None, Kind::Vectors | Kind::KernelValues) => Ok(Strategy::OneVsOne),
            (None, Kind::Sequences | Kind::Documents | Kind::Nodes) => Ok(Strategy::OneVsRest),
        }
    }

    /// `chosen` replaces the job's class weights.
    fn solve(
        &self,
        gram: &dyn Gram,
        job: &Job<'_>,
        chosen: Option<&[f64]>,
        monitor: &dyn Monitor,
    ) -> Result<Fit> {
        let &Job { ref labels, strategy, formulation, .. } = job;
        let class_weights = chosen.unwrap_or(&job.class_weights);
        let classes = labels.classes();
        let mut note = formulation.to_string().replace('=', " = ");
        if formulation.task() != Task::Svc {
            note = format!("{}, {note}", formulation.task());
        }
        if job.values.is_none() && (classes.len() > 2 || strategy == Strategy::MultiLabel) {
            note += &format!(", {strategy}");
        }
        if self.has_class_weights() {
            let weights =
                classes.iter().zip(class_weights).map(|(name, w)| format!("`{name}` {w:.4}"));
            note += &format!(", class weights {}", some_of(weights, classes.len()));
        }
        monitor.report(Event::Note(&note))?;

        let machine =
            job.machine().class_weights(class_weights).solver(job.solver).monitor(monitor);
        let fit = match (&job.values, labels.indices()) {
            _ if self.is_lenient => machine.fit_subproblems(gram, &job.subproblems_of(machine)?),
            (Some(values), _) => machine.fit_values(gram, values),
            (_, Some(indices)) => machine.fit(gram, indices, classes.len()),
            (_, None) => machine.fit_sets(gram, &labels.to_sets(), classes.len()),
        };
        let fit = fit.map_err(|error| name_sides(error.into(), strategy, classes))?;
        if let (Formulation::NuSvr { .. }, Some(epsilon)) = (formulation, fit.epsilon()) {
            let note = format!("this nu gives epsilon = {}", regression::short(epsilon, 6));
            monitor.report(Event::Note(&note))?;
        }
        // At β = 0 the violation is 2, so a tolerance of that much is met before the first step.
        let may_be_constant = self.is_lenient || formulation.task() == Task::NuSvr;
        if fit.converged() && fit.support_vectors().is_empty() && !may_be_constant {
            return Err(Error::usage(
                "the tolerance is so large that nothing is learnt; give a --tolerance well below 2, \
                 such as 0.001",
            ));
        }
        Ok(fit)
    }
}

fn less_cut(expansion: Expansion, cut: f64) -> Result<Expansion> {
    if cut == 0.0 {
        return Ok(expansion);
    }
    let mut moved = Expansion::new(expansion.support_vectors());
    for output in expansion.outputs() {
        let terms = output.indices.iter().copied().zip(output.coefficients.iter().copied());
        moved.push(terms, output.bias - cut)?;
    }
    Ok(moved)
}

/// Says which of several subproblems has no margin.
fn name_sides(error: Error, strategy: Strategy, classes: &[String]) -> Error {
    match (&error, Rule::new(strategy, classes.len())) {
        (&Error::Gram(mercer_gram::Error::Inseparable { problem, .. }), Ok(rule))
            if rule.outputs() > 1 =>
        {
            let name = |class: usize| format!("`{}`", excerpt(&classes[class]));
            let (negative, positive) = rule.sides(problem);
            let other = negative.map_or_else(|| "the rest".into(), name);
            Error::data(format!("{} against {other}: {error}", name(positive)))
        }
        _ => error,
    }
}
