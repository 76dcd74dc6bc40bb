//! Choosing a kernel for each field of a record, and learning how much each field weighs.

use mercer_data::Content;
use mercer_data::messages::short;
use mercer_gram::ProgressOnly;
use mercer_weights::Evidence;

use super::fields::{Field, Fields, allowing_gaps, title};
use super::weighing::{DIGITS, Witnesses};
use super::{FittedKernel, KernelSettings, KernelSpec, Term};
use crate::encode::{Fold, Memo, TextOptions};
use crate::{Dataset, Error, Kind, Monitor, Result};

/// A field that may get a weight.
struct Candidate {
    place: usize,
    data: Dataset,
    settings: KernelSettings,
    spec: KernelSpec,
    share: f64,
    weight: f64,
}

impl KernelSettings {
    /// These settings without those that are for kinds of field that the records lack.
    pub fn only_for(&self, data: &Dataset) -> Self {
        Self {
            alphabet: self.alphabet.clone().filter(|_| data.has(Kind::Sequences)),
            text: if data.has(Kind::Documents) {
                self.text.clone()
            } else {
                TextOptions::default()
            },
            scaling: self.scaling.filter(|_| data.has(Kind::Vectors)),
            ..self.clone()
        }
    }

    /// The places of the fields that get a weight. The log names the others.
    pub fn useful_fields(&self, fold: &Fold<'_>, monitor: &dyn Monitor) -> Result<Vec<usize>> {
        let kept = self.weigh_fields(fold, &ProgressOnly(monitor))?;
        let places = Vec::from_iter(kept.iter().map(|own| own.place));
        for (_, field) in
            fold.data.fields().iter().enumerate().filter(|own| !places.contains(&own.0))
        {
            let reason = match self.spec.as_ref().filter(|_| !self.takes(field.content.kind())) {
                Some(spec) => format!("kernel {spec} does not compare {}", field.content.kind()),
                None => "nothing is gained".into(),
            };
            monitor.note(&format!("{}: left out, as {reason}", title(&field.name)))?;
        }
        Ok(places)
    }

    pub(super) fn fit_fields(
        &self,
        fold: &Fold<'_>,
        monitor: &dyn Monitor,
    ) -> Result<FittedKernel> {
        let (mut all, monitor) = (Vec::new(), &allowing_gaps(monitor));
        let candidates = self.weigh_fields(fold, monitor)?;
        let is_alone = candidates.len() == 1;
        for Candidate { place, data, settings, spec, share, weight } in candidates {
            let scale = |term: &Term| term.with_weight(short(weight * term.weight(), DIGITS));
            let spec = match is_alone {
                true => spec,
                false => KernelSpec::new(spec.terms.iter().map(scale).collect())?,
            };
            let own = of_field(fold, place, &data)?;
            let (name, usual) = (fold.data.fields()[place].name.clone(), Vec::new());
            all.push(Field {
                name,
                share,
                kernel: settings.fit_terms(&spec, &own, monitor)?,
                usual,
            });
        }
        let fields = Fields::new(all);
        fields.summary().iter().try_for_each(|line| monitor.note(line))?;
        Ok(FittedKernel::Fields(fields))
    }

    fn takes(&self, kind: Kind) -> bool {
        self.spec.as_ref().is_none_or(|spec| spec.kinds().contains(&kind))
    }

    /// The fields that the kernel takes, and that the fold's records do not all leave empty.
    fn candidates(&self, fold: &Fold<'_>, monitor: &dyn Monitor) -> Result<Vec<Candidate>> {
        let mut all = Vec::new();
        for (place, field) in fold.data.fields().iter().enumerate() {
            let is_filled = |&row: &usize| match &field.content {
                Content::Documents(texts) => !texts[row].is_empty(),
                Content::Sequences(sequences) => !sequences[row].is_empty(),
                _ => true,
            };
            if self.takes(field.content.kind()) && fold.rows.iter().any(is_filled) {
                let data = fold.data.with_fields(&[place]);
                let usual = || self.of_fields.get(place).cloned().flatten();
                let spec = self.spec.clone().or_else(usual);
                let settings = Self { spec, ..self.only_for(&data) };
                let spec = settings.choose(&of_field(fold, place, &data)?, monitor)?;
                all.push(Candidate { place, data, settings, spec, share: 1.0, weight: 1.0 });
            }
        }
        if all.is_empty() {
            return Err(Error::data("every column that the kernel compares is empty"));
        }
        Ok(all)
    }

    /// The fields that are needed, with their weights. With no targets, all weigh the same.
    fn weigh_fields(&self, fold: &Fold<'_>, monitor: &dyn Monitor) -> Result<Vec<Candidate>> {
        let (mut all, quiet) = (self.candidates(fold, monitor)?, &ProgressOnly(monitor));
        let witnesses = Witnesses::of(fold)?.filter(|own| !own.targets.are_inliers());
        let Some(witnesses) = witnesses.filter(|_| all.len() > 1) else {
            let share = 1.0 / all.len() as f64;
            all.iter_mut().for_each(|own| (own.share, own.weight) = (share, share));
            return Ok(all);
        };
        let blind = |Candidate { place, data, settings, spec, .. }: &Candidate| {
            settings.fit_blind(spec, &of_field(fold, *place, data)?.without_targets(), quiet)
        };
        let (kept, evidence) =
            witnesses.hear(all.iter().map(blind), fold.data, quiet, |grams| {
                let kept = mercer_weights::needed(grams, &witnesses.targets, quiet)?;
                let grams = Vec::from_iter(kept.iter().map(|&place| grams[place]));
                let weigh = || Evidence::new(&grams, &witnesses.targets, quiet);
                Ok((kept, (grams.len() > 1).then(weigh).transpose()?))
            })?;
        let mut places = 0..;
        all.retain(|_| places.next().is_some_and(|place| kept.contains(&place)));
        if let Some(evidence) = evidence {
            for ((own, share), weight) in
                all.iter_mut().zip(evidence.shares()).zip(evidence.weights())
            {
                (own.share, own.weight) = (share, weight);
            }
        }
        all.retain(|own| own.share > 0.0);
        Ok(all)
    }
}

/// The fold, as one of its fields sees it.
fn of_field<'a>(fold: &Fold<'_>, place: usize, data: &'a Dataset) -> Result<Fold<'a>> {
    let within = |memo: &Memo| memo.get(("field", place), || Ok(Memo::default()));
    let (rows, targets) = (fold.rows.clone(), fold.targets.clone());
    Ok(Fold { data, rows, targets, shared: within(&fold.shared)?, own: within(&fold.own)? })
}
