//! Lineages for new sequences, and how they compare with the true ones.

use mercer_data::messages::{excerpt, some_classes};
use mercer_gram::setting::LINEAGE;
use mercer_lineage::{self as lineage, Call, Evaluation, Taxonomy};

use super::batches::{BatchJob, in_batches};
use super::each_batch;
use crate::warnings::WarningCollector;
use crate::{Dataset, Error, Labels, Model, Monitor, Result, Source};

/// A [`Model`] of [lineages](Source::lineages) that is ready to predict.
///
/// ```
/// use mercer::{Dataset, Silent, Trainer};
///
/// let genes = Dataset::from_sequences(["ACGGTCATTGCA", "ACGGTCATTGCC", "TTTACCCTAGGA"]);
/// let genes = genes.with_lineages(["d__B; g__Vibrio", "d__B; g__Vibrio", "d__B; g__Listeria"])?;
/// let model = Trainer::new().fit(&genes, &Silent)?;
/// let assigner = model.assigner()?;
/// let calls = assigner.assign(&Dataset::from_sequences(["TGCAATGACCGT"]), &Silent)?;
/// let (taxon, _confidence) = calls[0].at(0.7);
/// assert_eq!(assigner.taxonomy().lineage(taxon), Some("d__B;g__Vibrio"));
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Debug)]
pub struct Assigner<'a> {
    model: &'a Model,
    taxonomy: &'a Taxonomy,
    inner: lineage::Assigner<'a>,
}

impl Model {
    /// Prepares a model of lineages to predict. That indexes its references, so keep it.
    pub fn assigner(&self) -> Result<Assigner<'_>> {
        let Some(lineages) = self.lineages() else {
            return Err(Error::usage(format!("the model has no lineages; train with {LINEAGE}")));
        };
        let fitted = self.on_sequences()?;
        let inner = lineage::Assigner::new(
            lineages,
            &self.expansion,
            &fitted.samples,
            fitted.similarity(),
        )?;
        Ok(Assigner { model: self, taxonomy: &lineages.taxonomy, inner })
    }
}

impl<'a> Assigner<'a> {
    /// The tree, whose taxa the calls name.
    pub fn taxonomy(&self) -> &'a Taxonomy {
        self.taxonomy
    }

    /// The call of each record that is in memory.
    pub fn assign(&self, data: &Dataset, monitor: &dyn Monitor) -> Result<Vec<Call>> {
        WarningCollector::run(data, monitor, |collector| self.calls(data, true, collector))
    }

    /// Assigns files of any size in constant memory, and shows each batch of records to `visit`, in
    /// order.
    pub fn assign_files(
        &self,
        source: &Source,
        monitor: &dyn Monitor,
        mut visit: impl FnMut(&Dataset, Vec<Call>) -> Result<()>,
    ) -> Result<()> {
        each_batch(self.model, source, monitor, &mut |data, starts_file, monitor| {
            visit(data, self.calls(data, starts_file, monitor)?)
        })
    }

    /// Compares the calls at this `confidence` with the lineages of records that are in memory.
    pub fn evaluate(
        &self,
        data: &Dataset,
        confidence: f64,
        monitor: &dyn Monitor,
    ) -> Result<Evaluation> {
        self.judge(lineages_of(data)?, self.assign(data, monitor)?.iter(), confidence)
    }

    /// The same for the records in files, which it reads in batches.
    pub fn evaluate_files(
        &self,
        source: &Source,
        confidence: f64,
        monitor: &dyn Monitor,
    ) -> Result<Evaluation> {
        let mut calls = Vec::new();
        let job: BatchJob<'_> = &mut |data, starts_file, monitor| {
            calls.extend(self.calls(data, starts_file, monitor)?);
            Ok(())
        };
        let labelling =
            in_batches(self.model, source, Source::read_labelled_batches, monitor, job)?;
        let kept = labelling.kept.unwrap_or_else(|| (0..calls.len()).collect());
        self.judge(&labelling.labels, kept.iter().map(|&record| &calls[record]), confidence)
    }

    fn calls(&self, data: &Dataset, starts_file: bool, monitor: &dyn Monitor) -> Result<Vec<Call>> {
        let reads = self.model.on_sequences()?.encode(data, starts_file, monitor)?;
        Ok(self.inner.assign(&reads, monitor)?)
    }

    fn judge<'c>(
        &self,
        labels: &'c Labels,
        calls: impl Iterator<Item = &'c Call>,
        confidence: f64,
    ) -> Result<Evaluation> {
        let mut evaluation = Evaluation::new(confidence);
        evaluation.add(self.taxonomy, labels.firsts().zip(calls));
        if evaluation.ranks.iter().all(|rank| rank.known == 0) {
            let own = self.taxonomy.lineage(self.taxonomy.ends().last().copied());
            return Err(Error::data(format!(
                "no record's lineage begins as one of the model's does: the input has {}, and the \
                 model has lineages like `{}`",
                some_classes(labels.classes()),
                excerpt(own.unwrap_or_default())
            )));
        }
        Ok(evaluation)
    }
}

pub(crate) fn lineages_of(data: &Dataset) -> Result<&Labels> {
    let labels = data.labels().filter(|labels| labels.are_lineages());
    labels.ok_or_else(|| Error::usage("the records have no lineages"))
}
