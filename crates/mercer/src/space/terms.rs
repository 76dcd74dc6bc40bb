//! Documents as vectors of weighted terms.

use std::borrow::Cow;

use mercer_gram::{Event, Monitor, Warning, WarningKind};
use mercer_kernels::vector::scale_gamma;
use mercer_text::{Counts, Features, Pipeline};
use sprs::CsMat;

use super::{Encoder, Space};
use crate::kernel::{Built, Choice};
use crate::text_options::{View, describe};
use crate::{Dataset, KernelSpec, Kind, Labels, Result};

/// Fewer terms than this may all be unknown by chance.
const TELLING_TERMS: u64 = 200;

pub(crate) struct Terms(pub Pipeline);

impl Terms {
    pub fn fit(
        choice: &Choice,
        spec: &KernelSpec,
        documents: &[&str],
        labels: Option<&Labels>,
        monitor: &dyn Monitor,
    ) -> Result<Space<Self>> {
        let counts = Self::count(choice, spec, documents, monitor)?;
        let pipeline = Self::learn(&counts, &Vec::from_iter(0..counts.len()), labels)?;
        let samples = matrix(pipeline.weigh(&counts)?, monitor)?;
        let built = Built::vectors(spec, &|by| by.gamma(&samples, None, || Self::scale(&samples)))?;
        let encoder = Self(pipeline);
        monitor.report(Event::Note(&format!("text: {}", encoder.describe())))?;
        Ok(Space { encoder, built, samples })
    }

    pub fn count(
        choice: &Choice,
        spec: &KernelSpec,
        documents: &[&str],
        monitor: &dyn Monitor,
    ) -> Result<Counts> {
        let progress = |share| monitor.event(&Event::progress("reading words", share));
        Ok(choice.text.vectorizer(spec, View::Terms)?.count_with(documents, &progress)?)
    }

    /// The vocabulary and the weights of the documents at `rows` alone.
    pub fn learn(counts: &Counts, rows: &[usize], labels: Option<&Labels>) -> Result<Pipeline> {
        let sets: Vec<_>;
        let labels = match labels.map(|labels| (labels, labels.indices())) {
            None => mercer_text::Labels::None,
            Some((_, Some(classes))) => mercer_text::Labels::Classes(classes),
            Some((labels, None)) => {
                sets = labels.to_sets();
                mercer_text::Labels::Sets(&sets)
            }
        };
        Ok(counts.fit(rows, labels)?)
    }

    /// The value of `gamma=scale`.
    pub fn scale(samples: &CsMat<f64>) -> Result<f64> {
        Ok(scale_gamma(samples, samples.cols() as u64)?)
    }

    pub fn rows(samples: &CsMat<f64>, kept: &[usize]) -> CsMat<f64> {
        let rows = kept.iter().filter_map(|&row| samples.outer_view(row));
        rows.fold(CsMat::empty(sprs::CSR, samples.cols()), |all, row| all.append_outer_csvec(row))
    }

    pub fn describe(&self) -> String {
        format!("{} terms; {}", self.0.terms().len(), describe(self.0.vectorizer(), View::Terms))
    }
}

impl Encoder for Terms {
    type Samples = CsMat<f64>;
    const KIND: Kind = Kind::Documents;

    fn encode<'d>(
        &self,
        data: &'d Dataset,
        monitor: &dyn Monitor,
    ) -> Result<Option<Cow<'d, CsMat<f64>>>> {
        let Some(documents) = data.documents() else { return Ok(None) };
        let features = self.0.transform(&documents.collect::<Vec<_>>())?;
        let (known, usual) =
            (1.0 - features.unknown_share(), 1.0 - self.0.expected_unknown_share());
        if features.occurrences() >= TELLING_TERMS && known < usual / 2.0 {
            let message = "the model knows far fewer of the words than usual, so the scores may \
                           mean little; check the language and the column of the text";
            let warning = Warning::new(WarningKind::UnlikeTraining, message);
            monitor.report(Event::Warning(&warning.with_samples((0..data.len()).collect())))?;
        }
        Ok(Some(Cow::Owned(matrix(features, monitor)?)))
    }

    fn keep(self, samples: CsMat<f64>, kept: &[usize]) -> Result<(Self, CsMat<f64>)> {
        Ok((self, Self::rows(&samples, kept)))
    }
}

fn matrix(features: Features, monitor: &dyn Monitor) -> Result<CsMat<f64>> {
    let empty = features.empty_rows();
    if !empty.is_empty() {
        let message =
            "documents that are empty, or hold no term of the vocabulary, all get one score";
        let warning = Warning::new(WarningKind::NoFeatures, message).with_samples(empty);
        monitor.report(Event::Warning(&warning))?;
    }
    Ok(features.into_matrix())
}
