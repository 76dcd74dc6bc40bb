//! Which Gram matrices are asked for, and which fits share each.

use std::ops::Range;
use std::sync::Arc;

use mercer_gram::{Error as GramError, Gram, check_length};

use super::batch::Batch;
use super::out_of_fold::{FoldValues, OutOfFold};
use super::{CrossValidation, Relay};
use crate::{Error, Folds, GramSource, Point, Result};

/// The most folds in a batch. Each holds a weight for every record, and there may be a fold for each.
const FOLDS_AT_ONCE: usize = 128;

/// A point's folds so far, or why one of them failed.
pub(crate) type Outcome = Result<Vec<FoldValues>, Arc<GramError>>;

/// The points of one candidate, with their outcomes.
type Group<'a> = (&'a [Point], Vec<Outcome>);

#[derive(Clone, Copy)]
pub(crate) struct Schedule<'a> {
    pub settings: &'a CrossValidation<'a>,
    pub source: &'a dyn GramSource,
    pub folds: &'a Folds,
    pub relay: &'a Relay<'a>,
}

impl CrossValidation<'_> {
    /// Fits each fold, and scores the records that it holds out.
    pub fn run(&self, source: &dyn GramSource, folds: &Folds, point: &Point) -> Result<OutOfFold> {
        self.check(folds)?;
        let relay = &Relay::new(self.monitor);
        relay.begin("cross-validating".into(), folds.count())?;
        let schedule = Schedule { settings: self, source, folds, relay };
        let outcome = schedule.each(std::slice::from_ref(point))?.swap_remove(0);
        let own =
            |shared| Arc::try_unwrap(shared).unwrap_or_else(|e| GramError::Other(Box::new(e)));
        self.assemble(folds, outcome.map_err(own)?)
    }
}

impl Schedule<'_> {
    /// The outcome of each point. Neighbours with the same candidate share its matrix.
    pub fn each(&self, points: &[Point]) -> Result<Vec<Outcome>> {
        let folds = 0..self.folds.count();
        let groups = points.chunk_by(|a, b| a.candidate == b.candidate);
        let mut groups: Vec<Group> =
            groups.map(|same| (same, vec![Ok(Vec::new()); same.len()])).collect();
        let (mut fitted, mut fixed): (Vec<_>, Vec<_>) =
            groups.iter_mut().partition(|(points, _)| self.source.is_fitted(&points[0].candidate));
        self.visit(&Vec::from_iter(0..self.folds.records), folds.clone(), &mut fixed)?;
        for fold in folds {
            fitted.retain(|(_, outcomes)| outcomes.iter().any(Result::is_ok));
            if !fitted.is_empty() {
                self.visit(&self.folds.training(fold), fold..fold + 1, &mut fitted)?;
            }
        }
        self.relay.next(0)?;
        Ok(groups.into_iter().flat_map(|(_, outcomes)| outcomes).collect())
    }

    fn visit(
        &self,
        train: &[usize],
        folds: Range<usize>,
        mut groups: &mut [&mut Group],
    ) -> Result<()> {
        while !groups.is_empty() {
            let candidates: Vec<_> =
                groups.iter().map(|&&mut (points, _)| &points[0].candidate).collect();
            let (mut lent, mut fatal) = (0, None);
            let result = self.source.visit(train, &candidates, &mut |place, gram| {
                let group = groups.get_mut(place).filter(|_| place == lent).ok_or_else(disorder);
                lent += 1;
                // The callback can only return a `GramError`, so the real error is kept in `fatal`.
                group.and_then(|group| self.solve(gram, folds.clone(), group)).map_err(|error| {
                    fatal = Some(error);
                    GramError::Cancelled
                })
            });
            fatal.map_or(Ok(()), Err)?;
            match (result, groups.get_mut(lent)) {
                (Ok(()), None) => break,
                (Ok(()), Some(_)) => return Err(disorder()),
                (Err(error @ GramError::Cancelled), _) | (Err(error), None) => {
                    return Err(error.into());
                }
                (Err(error), Some((_, outcomes))) => outcomes.fill(Err(error.into())),
            }
            groups = &mut groups[lent + 1..];
        }
        Ok(())
    }

    fn solve(
        &self,
        gram: &dyn Gram,
        folds: Range<usize>,
        (points, outcomes): &mut Group,
    ) -> Result<()> {
        check_length("a row of the Gram matrix", gram.size(), self.folds.records)?;
        let is_balanced = self.source.is_balanced(&points[0].candidate);
        let settings = if is_balanced { &self.settings.balanced() } else { self.settings };
        for folds in Vec::from_iter(folds).chunks(FOLDS_AT_ONCE) {
            self.relay.next(folds.len() * points.len())?;
            let batch = Batch::new(settings, self.relay, gram, self.folds, folds)?;
            let mut queue =
                vec![Vec::from_iter((0..points.len()).filter(|&k| outcomes[k].is_ok()))];
            while let Some(alive) = queue.pop() {
                match batch.solve(&alive.iter().map(|&k| &points[k]).collect::<Vec<_>>()) {
                    Ok(all) => {
                        for (&k, values) in alive.iter().zip(all) {
                            if let Ok(earlier) = &mut outcomes[k] {
                                earlier.extend(values);
                            }
                        }
                    }
                    Err(GramError::Cancelled) => return Err(GramError::Cancelled.into()),
                    // One value of C may have failed the whole batch, so retry each alone.
                    Err(_) if alive.len() > 1 => queue.extend(alive.chunks(1).map(Vec::from)),
                    Err(error) => match alive[..] {
                        [only] => outcomes[only] = Err(error.into()),
                        _ => return Err(error.into()),
                    },
                }
            }
        }
        Ok(())
    }
}

fn disorder() -> Error {
    Error::parameter("a source of Gram matrices", "must lend each candidate once, in their order")
}
