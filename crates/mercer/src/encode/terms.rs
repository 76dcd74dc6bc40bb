//! Documents as vectors of weighted terms.

use std::borrow::Cow;
use std::sync::Arc;

use mercer_data::Texts;
use mercer_text::{Counts, Features, Pipeline, Vectorizer};
use sprs::CsMat;

use super::encoder::Sampled;
use super::text_options::describe_text;
use super::{Encoded, Encoder, Fold, View};
use crate::{Dataset, Event, Kind, Monitor, Result, WarningKind};

/// Fewer terms than this may all be unknown by chance.
const TELLING_TERMS: u64 = 200;

pub(crate) struct Terms(pub Pipeline);

impl Terms {
    /// The vocabulary and the weights are those of the fold's documents.
    pub fn fit(
        vectorizer: Vectorizer,
        documents: &Texts,
        fold: &Fold<'_>,
        monitor: &dyn Monitor,
    ) -> Result<Encoded<Self>> {
        fold.own.get(vectorizer.clone(), || {
            let counts = fold.shared.get(vectorizer.clone(), || {
                let progress = |share| monitor.event(&Event::progress("reading words", share));
                Ok(Arc::new(vectorizer.count_with(&Vec::from_iter(documents.iter()), &progress)?))
            })?;
            let encoder = Self(Self::learn(&counts, fold)?);
            let samples = matrix(encoder.0.weigh(&counts)?, monitor)?;
            monitor.note(&format!("text: {}", encoder.describe()))?;
            Ok((encoder.into(), samples.into()))
        })
    }

    /// Terms may be chosen by the classes, the labels, or the quantiles of the numbers.
    fn learn(counts: &Counts, Fold { rows, targets, .. }: &Fold<'_>) -> Result<Pipeline> {
        let Some(targets) = targets else {
            return Ok(counts.fit(rows, mercer_text::Labels::None)?);
        };
        let known = rows.iter().zip(targets.iter());
        if targets.is_multi_label() {
            let mut sets = vec![Vec::new(); counts.len()];
            known.for_each(|(&row, own)| sets[row] = own.to_vec());
            return Ok(counts.fit(rows, mercer_text::Labels::Sets(&sets))?);
        }
        let mut classes = vec![0; counts.len()];
        known.for_each(|(&row, own)| classes[row] = own[0]);
        Ok(counts.fit(rows, mercer_text::Labels::Classes(&classes))?)
    }

    pub fn rows(samples: &CsMat<f64>, kept: &[usize]) -> CsMat<f64> {
        let rows = kept.iter().filter_map(|&row| samples.outer_view(row));
        rows.fold(CsMat::empty(sprs::CSR, samples.cols()), |all, row| all.append_outer_csvec(row))
    }

    pub fn describe(&self) -> String {
        let settings = describe_text(self.0.vectorizer(), View::Terms);
        format!("{} terms; {settings}", self.0.terms().len())
    }
}

impl Encoder for Terms {
    type Samples = CsMat<f64>;
    const KIND: Kind = Kind::Documents;

    fn encode<'d>(self: &Arc<Self>, data: &'d Dataset, monitor: &dyn Monitor) -> Sampled<'d, Self> {
        let Some(documents) = data.documents() else { return Ok(None) };
        let features = self.0.transform(&documents.collect::<Vec<_>>())?;
        let (known, usual) =
            (1.0 - features.unknown_share(), 1.0 - self.0.expected_unknown_share());
        if features.occurrences() >= TELLING_TERMS && known < usual / 2.0 {
            let message = "the model knows far fewer of the words than usual, so the scores may \
                           mean little; check the language and the column of the text";
            monitor.warn_of((0..data.len()).collect(), WarningKind::UnlikeTraining, message)?;
        }
        Ok(Some(Cow::Owned(matrix(features, monitor)?)))
    }

    fn select(self: &Arc<Self>, samples: &CsMat<f64>, kept: &[usize]) -> Result<Encoded<Self>> {
        Ok((self.clone(), Self::rows(samples, kept).into()))
    }
}

fn matrix(features: Features, monitor: &dyn Monitor) -> Result<CsMat<f64>> {
    let message = "documents that are empty, or hold no term of the vocabulary, all get one score";
    monitor.warn_of(features.empty_rows(), WarningKind::NoFeatures, message)?;
    Ok(features.into_matrix())
}
