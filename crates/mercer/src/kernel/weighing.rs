//! Learning the weights of a sum from a fold's targets.

use mercer_data::messages::short;
use mercer_gram::{Gram, Targets};
use mercer_weights::Evidence;

use super::{FittedKernel, KernelSpec};
use crate::encode::Fold;
use crate::relatives::{Relatives, distinct};
use crate::{Dataset, Error, Monitor, Result};

/// The targets do not tell weights more closely than this.
pub(super) const DIGITS: usize = 2;
/// Windows that tile a chromosome are one chain of overlaps, so one record speaks for only so many.
const MOST_RELATIVES: usize = 8;

/// Training records that speak for the rest. Relatives would speak for whichever kernel tells them
/// from all others best, so few are among them.
pub(super) struct Witnesses {
    pub rows: Vec<usize>,
    pub targets: Targets,
}

impl Witnesses {
    /// `None` if the fold has no targets.
    pub fn of(fold: &Fold<'_>) -> Result<Option<Self>> {
        let Some(targets) = &fold.targets else { return Ok(None) };
        let places = distinct(fold)?;
        let drawn = mercer_weights::sample(&targets.select(&places)?, Evidence::MOST_RECORDS);
        let mut places = Vec::from_iter(drawn.into_iter().map(|at| places[at]));

        let mut rising = Vec::from_iter(places.iter().map(|&place| fold.rows[place]));
        rising.sort_unstable();
        let find = |data: &Dataset| Ok(Relatives::find(data));
        if let Some(relatives) = Relatives::in_any_field(&fold.data.select(&rising)?, find)? {
            let groups = relatives.join(&Vec::from_iter(0..rising.len()), [MOST_RELATIVES; 2]);
            let mut is_heard = vec![false; groups.len()];
            places.retain(|&place| {
                let group = groups[rising.partition_point(|&row| row < fold.rows[place])];
                !std::mem::replace(&mut is_heard[group], true)
            });
        }
        let rows = Vec::from_iter(places.iter().map(|&place| fold.rows[place]));
        Ok(Some(Self { rows, targets: targets.select(&places)? }))
    }

    /// Shows `judge` their matrix under each kernel, whose samples are all the records of `data`.
    pub fn hear<T>(
        &self,
        kernels: impl Iterator<Item = Result<FittedKernel>>,
        data: &Dataset,
        monitor: &dyn Monitor,
        judge: impl FnOnce(&[&dyn Gram]) -> mercer_gram::Result<T>,
    ) -> Result<T> {
        let kernels = kernels.map(|own| own?.select(&self.rows)).collect::<Result<Vec<_>>>()?;
        let mut grams = Vec::new();
        for kernel in &kernels {
            grams.push(kernel.gram(data, monitor).map_err(|error| match error {
                Error::Gram(mercer_gram::Error::Sample { index, reason, .. }) => {
                    mercer_gram::Error::sample(self.rows[index], reason).into()
                }
                other => other,
            })?);
        }
        Ok(judge(&Vec::from_iter(grams.iter().map(|gram| &**gram)))?)
    }
}

impl KernelSpec {
    /// The terms that have a weight. If that is one term, or none has, the weight is left at 1.
    pub(super) fn with_weights(&self, weights: &[f64]) -> Result<Self> {
        let weighted = self.terms.iter().zip(weights).filter(|term| *term.1 > 0.0);
        Self::new(match Vec::from_iter(weighted)[..] {
            [] => self.terms[..1].into(),
            [(term, _)] => vec![term.clone()],
            ref all => {
                all.iter().map(|(term, own)| term.with_weight(short(**own, DIGITS))).collect()
            }
        })
    }
}
