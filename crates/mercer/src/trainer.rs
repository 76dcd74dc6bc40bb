//! From labelled records to a model.

use std::sync::Arc;

use mercer_gram::{Event, Gram, Monitor, Warning, WarningKind};
use mercer_kernels::string::Alphabet;
use mercer_multiclass::{Fit, Multiclass, Strategy};
use mercer_solver::Solver;

use crate::data::{Content, Vectors};
use crate::kernel::Choice;
use crate::model::Training;
use crate::space::Basis;
use crate::tally::Tally;
use crate::words::some_of;
use crate::{
    ClassWeights, Dataset, Error, KernelSpec, Kind, Labels, Model, Network, Result, TextOptions,
    classes,
};

/// A feature beyond this has not been scaled.
const UNSCALED: f64 = 1e4;

/// The settings for training a support vector classifier. What is not set follows from the data:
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
#[derive(Clone, Debug)]
#[must_use]
pub struct Trainer {
    pub(crate) choice: Choice,
    c: f64,
    class_weights: ClassWeights,
    positive_label: Option<String>,
    strategy: Option<Strategy>,
    solver: Solver,
}

impl Default for Trainer {
    fn default() -> Self {
        Self {
            choice: Choice::default(),
            c: 1.0,
            class_weights: ClassWeights::Equal,
            positive_label: None,
            strategy: None,
            solver: Solver::new(),
        }
    }
}

impl Trainer {
    /// The defaults, with `C = 1`.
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

    /// Sets the network whose nodes the records are.
    pub fn network(mut self, network: impl Into<Arc<Network>>) -> Self {
        self.choice.network = Some(network.into());
        self
    }

    /// The cost of a record inside the margin. A larger one fits the training data more closely.
    pub fn c(self, c: f64) -> Self {
        Self { c, ..self }
    }

    /// Multiplies C for each class.
    pub fn class_weights(self, class_weights: ClassWeights) -> Self {
        Self { class_weights, ..self }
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

    /// Trains. The monitor hears every value that was chosen, the progress, and warnings that name
    /// the records they concern.
    pub fn fit(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Model> {
        self.choice.check(data.kind())?;
        let labels = classes::for_training(data, self.positive_label.as_deref())?;
        monitor.report(Event::Note(&classes::describe(&labels)))?;
        classes::warn_of_doubts(&labels, monitor)?;
        let class_weights = self.class_weights.resolve(&labels)?;
        let (basis, fit) = Tally::run(data, monitor, |tally| {
            if let Content::Vectors(vectors) = &data.content {
                check_vectors(vectors, tally)?;
            }
            let basis = Basis::fit(&self.choice, data, tally)?;
            let gram = basis.space().gram(data, tally)?;
            classes::check_words(&labels, &self.wordless(&gram, tally)?, data.kind())?;
            // The kernel's warnings should not have to wait for the solver.
            tally.count(data);
            tally.flush()?;
            let fit = self.solve(&gram, data, &labels, &class_weights, tally)?;
            drop(gram);
            Ok((basis.keep(fit.support_vectors())?, fit))
        })?;

        let support = fit.support_vectors();
        Ok(Model {
            layout: data.origins.layout.clone(),
            basis,
            rule: fit.rule(),
            classes: labels.classes().to_vec(),
            ids: support.iter().map(|&record| &data.origins.ids[record]).collect(),
            labels: match labels.indices().filter(|_| !fit.rule().is_multi_label()) {
                Some(indices) => support.iter().map(|&record| indices[record]).collect(),
                None => Vec::new(),
            },
            slacks: fit.slacks().to_vec(),
            training: Training {
                records: data.len(),
                class_sizes: labels.counts(),
                c: self.c,
                class_weights,
                objective: fit.objective(),
                converged: fit.converged(),
            },
            expansion: fit.into_expansion(),
        })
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

    fn strategy(&self, kind: Kind, labels: &Labels) -> Result<Strategy> {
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

    fn solve(
        &self,
        gram: &dyn Gram,
        data: &Dataset,
        labels: &Labels,
        class_weights: &[f64],
        monitor: &dyn Monitor,
    ) -> Result<Fit> {
        let classes = labels.classes();
        let strategy = self.strategy(data.kind(), labels)?;
        let mut note = format!("C = {}", self.c);
        if classes.len() > 2 || strategy == Strategy::MultiLabel {
            note += &format!(", {strategy}");
        }
        if self.class_weights != ClassWeights::Equal {
            let weights =
                classes.iter().zip(class_weights).map(|(name, w)| format!("`{name}` {w:.4}"));
            note += &format!(", class weights {}", some_of(weights, classes.len()));
        }
        monitor.report(Event::Note(&note))?;

        let mut machine = Multiclass::new(strategy).c(self.c).class_weights(class_weights);
        if let Some(weights) = &data.weights {
            machine = machine.sample_weights(weights);
        }
        let machine = machine.solver(self.solver).monitor(monitor);
        let fit = match labels.indices() {
            Some(indices) => machine.fit(gram, indices, classes.len()),
            None => machine.fit_sets(gram, &labels.to_sets(), classes.len()),
        };
        let fit = fit.map_err(|error| match error {
            mercer_multiclass::Error::EmptyClass { class, .. } => Error::data(format!(
                "every record of the class `{}` has the weight zero; give one a weight, or leave \
                 the class out",
                classes[class]
            )),
            other => other.into(),
        })?;
        // At β = 0 the violation is 2, so a tolerance of that much is met before the first step.
        if fit.converged() && fit.support_vectors().is_empty() {
            return Err(Error::usage(
                "the tolerance is so large that nothing is learnt; give a --tolerance well below 2, \
                 such as 0.001",
            ));
        }
        Ok(fit)
    }
}

fn check_vectors(vectors: &Vectors, monitor: &dyn Monitor) -> Result<()> {
    let message = if vectors.are_numbered() {
        "every row begins with 0:row, as in a precomputed kernel; if it is one, give --kernel precomputed".into()
    } else if let Some((feature, value)) = vectors.beyond(UNSCALED) {
        format!(
            "feature {feature} has the value {value}; large features drown the others and can \
             stall the solver or overflow the kernel, so scale each to about [-1, 1]"
        )
    } else {
        return Ok(());
    };
    Ok(monitor.report(Event::Warning(&Warning::new(WarningKind::Other, message)))?)
}
