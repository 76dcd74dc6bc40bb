//! Vectors are filled in, scaled and one-hot coded.

mod coding;
mod points;
mod summary;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use mercer_gram::{Event, Monitor, Warning, WarningKind};

pub(crate) use coding::{Affine, Coding, Fitted};
pub(crate) use points::Points;

use super::{Encoder, Space};
use crate::data::{Content, Values, Vectors};
use crate::kernel::{Built, Choice};
use crate::words::excerpt;
use crate::{Dataset, Error, Kind, Result, Scaling};

/// What errors call rows that come from no file.
const OWN: &str = "the input";
/// No more than a sixteenth of a column's training values lie so many standard deviations out.
const FAR: f64 = 4.0;
/// The fewest and the most rows from which to judge a column's unit.
const JUDGED: (usize, usize) = (5, 64);

impl Space<Arc<Coding>> {
    pub fn fit(choice: &Choice, all: &Arc<Vectors>, monitor: &dyn Monitor) -> Result<Self> {
        let spec = choice.spec_or("rbf")?;
        let scaling = choice.scaling_for(all, Some(&spec));
        let fitted = Coding::fit(scaling, all, &Vec::from_iter(0..all.len()))?;
        let mut note = format!("features: {}", fitted.coding.describe());
        if fitted.missing > 0 {
            note += &format!("; missing numbers ({}) take their column's mean", fitted.missing);
        }
        if fitted.unshifted > 0 {
            note += &format!("; {} are divided but not shifted, to stay sparse", fitted.unshifted);
        }
        monitor.report(Event::Note(&note))?;
        let samples = fitted.points(all)?;
        let built = Built::points(&spec, &|by| by.gamma(&samples, None, || fitted.gamma()))?;
        Ok(Self { samples, encoder: Arc::new(fitted.coding), built })
    }

    pub fn new(coding: Coding, rows: &Arc<Vectors>, built: Built<Points>) -> Result<Self> {
        let encoder = Arc::new(coding);
        Ok(Self { samples: Points::new(&encoder, rows, OWN)?, encoder, built })
    }

    /// Sparse rows as they are, in the columns that occur.
    pub fn plain(rows: Vectors, built: Built<Points>) -> Result<Self> {
        Self::new(Coding::plain(rows.columns()), &Arc::new(rows), built)
    }
}

impl Coding {
    /// Why new rows that fit may yet not be numbered or scaled as those of training were.
    fn doubt(&self, rows: &Vectors) -> Option<String> {
        let last = self.inputs.features().last().copied().unwrap_or(0);
        let is_zero_based = |row| rows.row(row).next().is_some_and(|(feature, _)| feature == 0);
        match rows.width() {
            None if self.inputs.find(0).is_none() && (0..rows.len()).any(is_zero_based) => Some(
                "the rows have a feature 0, but the model has none; if they count from 0, as \
                 scikit-learn's do by default, every feature is one off"
                    .into(),
            ),
            Some(width) if !self.is_dense && width as u64 > last => Some(format!(
                "the rows have {width} values, but the model's features end at {last}; if one is \
                 the label, name it with --label-column"
            )),
            Some(_) => self.far_input(rows).map(|input| {
                format!(
                    "most values of {} lie far outside those of training; check its unit",
                    self.title(input)
                )
            }),
            None => None,
        }
    }

    /// Whether it divides pixels by 255, and these have been divided already.
    fn divides_again(&self, rows: &Vectors) -> bool {
        let divides_by_white = |map: &Affine| map.shift == 0.0 && map.factor == 255_f64.recip();
        let is_fraction = |value: &f64| value.fract() > 0.0;
        rows.width().is_some()
            && self.maps.iter().all(divides_by_white)
            && matches!(rows.values(), Values::Floats(all) if all.iter().any(is_fraction))
            && rows.beyond(1.0).is_none()
    }

    /// The first standardised input that is far from its mean in three rows of four.
    fn far_input(&self, rows: &Vectors) -> Option<usize> {
        if self.scaling != Scaling::Standard || rows.len() < JUDGED.0 {
            return None;
        }
        let judged = (0..rows.len()).step_by(rows.len().div_ceil(JUDGED.1));
        let (total, mut far) = (judged.len(), vec![0; self.maps.len()]);
        for (feature, value) in judged.flat_map(|row| rows.row(row)) {
            if let Some(at) = self.inputs.find(feature).filter(|&at| self.categories(at).is_none())
            {
                let map = &self.maps[at];
                far[at] += usize::from(((value - map.fill) * map.factor).abs() > FAR);
            }
        }
        far.iter().position(|count| 4 * count > 3 * total)
    }
}

impl Fitted {
    /// All the rows, of which it was fitted to some.
    pub fn points(&self, all: &Arc<Vectors>) -> Result<Points> {
        Points::new(&Arc::new(self.coding.clone()), all, OWN)
    }
}

impl Encoder for Arc<Coding> {
    type Samples = Points;
    const KIND: Kind = Kind::Vectors;

    fn encode<'d>(&self, data: &'d Dataset, _: &dyn Monitor) -> Result<Option<Cow<'d, Points>>> {
        let Content::Vectors(rows) = &data.content else { return Ok(None) };
        Ok(Some(Cow::Owned(Points::new(self, rows, data.origins.parts()[0].0)?)))
    }

    fn keep(self, samples: Points, kept: &[usize]) -> Result<(Self, Points)> {
        let rows = samples.select(&self, kept);
        if samples.is_coded() {
            let samples = Points::coded(rows, self.width());
            return Ok((self, samples));
        }
        let coding = if self.is_plain() { Arc::new(Coding::plain(rows.columns())) } else { self };
        let samples = Points::new(&coding, &Arc::new(rows), OWN)?;
        Ok((coding, samples))
    }

    fn check_files(&self, data: &Dataset, _: &dyn Monitor) -> Result<()> {
        match &data.content {
            Content::Vectors(rows) if self.divides_again(rows) => Err(Error::data(format!(
                "the model divides pixels by 255, but none in {} is above 1; give them from 0 to 255",
                data.origins.parts()[0].0
            ))),
            _ => Ok(()),
        }
    }

    fn check_samples(&self, x: &Points, monitor: &dyn Monitor) -> Result<()> {
        let warn = |kind, message: &str, samples: Vec<usize>| match samples.is_empty() {
            true => Ok(()),
            false => {
                monitor.report(Event::Warning(&Warning::new(kind, message).with_samples(samples)))
            }
        };
        let (mut missing, mut unseen) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        x.each_gap(|row, input, category| match category {
            Some(name) => unseen.entry((input, name)).or_default().push(row),
            None if missing.last() == Some(&row) => {}
            None => missing.push(row),
        });
        let message = "a missing number takes its column's mean in training, and a missing \
                       category counts as none";
        warn(WarningKind::Other, message, missing)?;
        for ((input, name), rows) in unseen {
            let what = match name {
                "" => "further categories that training did not; they count".to_owned(),
                _ => format!("the category `{}`, which training did not; it counts", excerpt(name)),
            };
            let message = format!("{} has {what} as none", self.title(input));
            warn(WarningKind::UnlikeTraining, &message, rows)?;
        }

        if let Some(message) = self.doubt(x.rows()) {
            warn(WarningKind::UnlikeTraining, &message, (0..x.rows().len()).collect())?;
        }

        let is_foreign = |&row: &usize| {
            let mut own = x.rows().row(row).filter(|&(_, value)| value != 0.0).peekable();
            own.peek().is_some() && own.all(|(feature, _)| self.inputs.find(feature).is_none())
        };
        let message = "rows that share no feature with the model's support vectors get scores that \
                       mean little";
        let foreign = (0..x.rows().len()).filter(is_foreign).collect();
        Ok(warn(WarningKind::UnlikeTraining, message, foreign)?)
    }
}
