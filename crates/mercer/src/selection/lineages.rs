//! Training and cross-validation on lineages, whose confidences come from held-out reads.

use mercer_gram::setting::{
    CLASS_WEIGHT, CUT, HARD_MARGIN, LAMBDA, METRIC, MULTICLASS, POSITIVE_LABEL, PROBABILITY,
    SAMPLE_WEIGHTS, TARGET_PRECISION, TASK,
};
use mercer_gram::{ProgressOnly, Silent};
use mercer_lineage::{Evaluation, Fit, Learner};
use mercer_multiclass::Rule;
use mercer_select::Folds;

use crate::encode::{Fold, choose_alphabet};
use crate::kernel::FittedKernel;
use crate::predict::lineages_of;
use crate::train::Trainer;
use crate::{Alphabet, Dataset, Error, Model, Monitor, Result, Strategy, Task, Training};

/// Related genes share long exact words.
const KERNEL_OF_GENES: &str = "spectrum:k=8";
const KERNEL_OF_OTHERS: &str = "spectrum";

/// The outcome of [cross-validation on lineages](Trainer::cross_validate_lineages).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LineageValidation {
    /// Which records were held out together.
    pub folds: Folds,
    /// The calls of the held-out records, fold by fold. A taxon is novel if its fold trained on none.
    pub evaluation: Evaluation,
}

impl LineageValidation {
    /// The record and the fold of each of the evaluation's outcomes.
    pub fn held_out(&self) -> impl Iterator<Item = (usize, usize)> {
        let of_fold = |fold| self.folds.held_out(fold).iter().map(move |&record| (record, fold));
        (0..self.folds.count()).flat_map(of_fold)
    }
}

impl Trainer {
    /// Trains on lineages once for each fold, and judges the calls at this `confidence` of the
    /// records that it holds out.
    pub fn cross_validate_lineages(
        &self,
        data: &Dataset,
        confidence: f64,
        monitor: &dyn Monitor,
    ) -> Result<LineageValidation> {
        let (trainer, labels) = (self.for_lineages(data, monitor)?, lineages_of(data)?);
        let as_classes = data.clone().with_labels(labels.firsts())?;
        let folds = trainer.clone().lenient(true).folds(&as_classes, monitor)?;
        let mut evaluation = Evaluation::new(confidence);
        for fold in 0..folds.count() {
            let training = data.select(&folds.training(fold))?;
            let model = trainer.fit_settled_lineages(&training, &ProgressOnly(monitor))?;
            let (assigner, held) = (model.assigner()?, data.select(folds.held_out(fold))?);
            let calls = assigner.assign(&held, &Silent)?;
            evaluation.add(assigner.taxonomy(), lineages_of(&held)?.firsts().zip(&calls));
        }
        Ok(LineageValidation { folds, evaluation })
    }

    pub(crate) fn fit_lineages(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Model> {
        self.for_lineages(data, monitor)?.fit_settled_lineages(data, monitor)
    }

    /// These settings with the defaults of lineages, unless some do not apply to them.
    fn for_lineages(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Self> {
        let Some(sequences) = data.sequences() else {
            return Err(Error::usage(format!("lineages are for sequences, not {}", data.kind())));
        };
        let misfits = [
            (TASK, self.formulation()?.task() != Task::Svc),
            (HARD_MARGIN, self.problem.hard_margin),
            (LAMBDA, self.problem.get("lambda").is_some()),
            (CLASS_WEIGHT, self.has_class_weights()),
            (SAMPLE_WEIGHTS, data.weights().is_some()),
            (MULTICLASS, self.strategy == Some(Strategy::OneVsOne)),
            (POSITIVE_LABEL, self.positive_label.is_some()),
            (PROBABILITY, self.cv.probability),
            (TARGET_PRECISION, self.cv.target_precision.is_some()),
            (CUT, self.cv.cut.is_some()),
            (METRIC, self.cv.metric.is_some()),
        ];
        if let Some((setting, _)) = misfits.into_iter().find(|&(_, is_given)| is_given) {
            return Err(Error::usage(format!("{setting} does not apply to lineages")));
        }
        let labels = lineages_of(data)?;
        // Each species may have one reference, but labels of one rank that all differ are ids.
        labels.check_classes(labels.classes().iter().any(|own| own.contains(';')))?;

        let alphabet =
            choose_alphabet(self.kernel.alphabet.as_ref(), sequences, data.origins(), monitor)?;
        // A gene that is spelt with U is still sequenced on either strand.
        let (alphabet, usual) = match alphabet.is_nucleic() {
            true => (Alphabet::dna(), KERNEL_OF_GENES),
            false => (alphabet, KERNEL_OF_OTHERS),
        };
        let spec = self.kernel.spec.clone().map_or_else(|| usual.parse(), Ok)?;
        let c = self.problem.get("C").unwrap_or(Learner::C);
        Ok(self.clone().alphabet(alphabet).kernel(spec).c(c))
    }

    fn fit_settled_lineages(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Model> {
        let kernel = self.kernel.fit(&Fold::whole(data, None), &Silent)?;
        let (FittedKernel::Sequences(fitted), formulation) = (&kernel, self.formulation()?) else {
            unreachable!("the records are sequences")
        };
        monitor.note(&format!(
            "kernel: {}, {}",
            kernel.spec(),
            formulation.to_string().replace('=', " = ")
        ))?;
        let learner =
            Learner::new(fitted.similarity()).formulation(formulation).solver(self.solver);
        let labels = Vec::from_iter(lineages_of(data)?.firsts());
        let Fit { mut lineages, references, expansion, slacks, objective, converged, .. } =
            learner.seed(self.cv.folding.seed).fit(&fitted.samples, &labels, monitor)?;
        lineages.primers = data.origins().primers.as_deref().map(str::parse).transpose()?;

        let (tree, count) = (&lineages.taxonomy, lineages.taxonomy.taxa().len());
        let training = Training {
            records: data.len(),
            class_sizes: (0..count).map(|taxon| tree.members(taxon).len()).collect(),
            counterexamples: Vec::new(),
            formulation,
            epsilon: None,
            cut: 0.0,
            class_weights: vec![1.0; count],
            objective,
            converged,
            tolerance: Some(self.solver.get_tolerance()),
            profile: None,
        };
        let classes = tree.taxa().iter().map(|own| own.lineage.clone()).collect();
        let ids = references.iter().map(|&record| &data.origins().ids[record]).collect();
        let (kernel, rule) = (kernel.select(&references)?, Rule::new(Strategy::MultiLabel, count)?);
        let model = Model::new(kernel, expansion, Task::Svc, rule, classes, ids, Vec::new());
        let roles = data.origins().roles.clone();
        Ok(Model { lineages: Some(lineages), training: Some(training), slacks, roles, ..model })
    }
}
