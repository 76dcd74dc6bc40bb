//! Vectors are filled in, scaled and one-hot coded.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use mercer_data::messages::excerpt;
use mercer_data::{Content, Dataset, Kind, Values, Vectors};
use mercer_gram::setting::LABEL_COLUMN;

use super::coding::FittedCoding;
use super::encoder::Sampled;
use super::{Affine, Coding, Encoded, Encoder, Fold, Points, Scaling};
use crate::{Error, Monitor, Result, WarningKind};

/// What errors call rows that come from no file.
const OWN: &str = "the input";
/// No more than a sixteenth of a column's training values lie so many standard deviations out.
const FAR: f64 = 4.0;
/// The fewest and the most rows from which to judge a column's unit.
const JUDGED: (usize, usize) = (5, 64);

impl Coding {
    /// Learns from the fold's rows, and codes all.
    pub fn fit(
        scaling: Scaling,
        all: &Arc<Vectors>,
        fold: &Fold<'_>,
        monitor: &dyn Monitor,
    ) -> Result<(FittedCoding, Arc<Points>)> {
        fold.own.get(scaling, || {
            let fitted = Self::learn(scaling, all, &fold.rows)?;
            let mut note = format!("features: {}", fitted.coding.describe());
            if fitted.missing > 0 {
                note += &format!("; missing numbers ({}) take their column's mean", fitted.missing);
            }
            if fitted.unshifted > 0 {
                note +=
                    &format!("; {} are divided but not shifted, to stay sparse", fitted.unshifted);
            }
            monitor.note(&note)?;
            let (_, points) = fitted.coding.clone().with_rows(all)?;
            Ok((fitted, points))
        })
    }

    pub fn with_rows(self: Arc<Self>, rows: &Arc<Vectors>) -> Result<Encoded<Self>> {
        Points::new(&self, rows, OWN).map(|points| (self, points.into()))
    }

    /// Sparse rows as they are, in the columns that occur.
    pub fn of_plain_rows(rows: Vectors) -> Result<Encoded<Self>> {
        Arc::new(Self::plain(rows.columns())).with_rows(&rows.into())
    }

    /// A warning, if new rows seem to be numbered or scaled unlike the training rows.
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
                 the label, name it with {LABEL_COLUMN}"
            )),
            Some(_) => self.far_input(rows).map(|input| {
                let title = self.title(input);
                format!("most values of {title} lie far outside those of training; check its unit")
            }),
            None => None,
        }
    }

    /// Whether the coding divides pixels by 255, and these rows are divided already.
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

impl Encoder for Coding {
    type Samples = Points;
    const KIND: Kind = Kind::Vectors;

    fn encode<'d>(self: &Arc<Self>, data: &'d Dataset, _: &dyn Monitor) -> Sampled<'d, Self> {
        let Content::Vectors(rows) = data.content() else { return Ok(None) };
        Ok(Some(Cow::Owned(Points::new(self, rows, data.origins().parts()[0].0)?)))
    }

    fn select(self: &Arc<Self>, samples: &Points, kept: &[usize]) -> Result<Encoded<Self>> {
        match samples.select(self, kept) {
            rows if samples.is_coded() => {
                Ok((self.clone(), Points::coded(rows, self.width()).into()))
            }
            rows if self.is_plain() => Self::of_plain_rows(rows),
            rows => self.clone().with_rows(&rows.into()),
        }
    }

    fn check_files(&self, data: &Dataset, _: &dyn Monitor) -> Result<()> {
        match data.content() {
            Content::Vectors(rows) if self.divides_again(rows) => Err(Error::data(format!(
                "the model divides pixels by 255, but none in {} is above 1; give them from 0 to 255",
                data.origins().parts()[0].0
            ))),
            _ => Ok(()),
        }
    }

    fn check_samples(&self, x: &Points, monitor: &dyn Monitor) -> Result<()> {
        let (mut missing, mut unseen) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        x.each_gap(|row, input, category| match category {
            Some(name) => unseen.entry((input, name)).or_default().push(row),
            None if missing.last() == Some(&row) => {}
            None => missing.push(row),
        });
        let message = "a missing number takes its column's mean in training, and a missing \
                       category counts as none";
        monitor.warn_of(missing, WarningKind::Other, message)?;
        for ((input, name), rows) in unseen {
            let what = match name {
                "" => "further categories that training did not; they count".to_owned(),
                _ => format!("the category `{}`, which training did not; it counts", excerpt(name)),
            };
            let message = format!("{} has {what} as none", self.title(input));
            monitor.warn_of(rows, WarningKind::UnlikeTraining, &message)?;
        }

        if let Some(message) = self.doubt(x.rows()) {
            let all = (0..x.rows().len()).collect();
            monitor.warn_of(all, WarningKind::UnlikeTraining, &message)?;
        }

        let is_foreign = |&row: &usize| {
            let mut own = x.rows().row(row).filter(|&(_, value)| value != 0.0).peekable();
            own.peek().is_some() && own.all(|(feature, _)| self.inputs.find(feature).is_none())
        };
        let message = "rows that share no feature with the model's support vectors get scores that \
                       mean little";
        let foreign = (0..x.rows().len()).filter(is_foreign).collect();
        Ok(monitor.warn_of(foreign, WarningKind::UnlikeTraining, message)?)
    }
}
