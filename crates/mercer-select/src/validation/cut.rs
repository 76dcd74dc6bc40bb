//! Where held-out scores say that two classes part.

use mercer_gram::statistics::sort_down;
use mercer_multiclass::{Platt, probability};
use mercer_solver::Formulation;

use super::OutOfFold;
use crate::metric::spread;
use crate::{Error, Result};

/// Scores with a smaller standard deviation than this, beside a margin at ±1, are nearly constant.
/// A cut that separates the folds' scores then lies outside the range of the final model's.
const CONSTANT: f64 = 0.01;
/// The expected F1 is flat at its top. Among the cuts whose `1 − F1` is within this factor of the
/// least, the one with the highest recall is taken.
const FLAT: f64 = 1.01;
/// The cut stays at zero if that gives this share of the best F1.
const ABOUT_BEST: f64 = 0.98;
/// A one-class cut stays at zero if the share that zero refuses is ν, to within this fraction of
/// `min(ν, 1 − ν)`.
const ABOUT_NU: f64 = 0.1;

/// A rule for the decision value at which two classes part. Sample weights count as copies of a
/// record.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cut {
    /// This value.
    At(f64),
    /// That with the best F1 for this class, among those that give it at most half of the records.
    /// It is zero if that does about as well, or if the scores are all but constant or rank no
    /// better than chance.
    BestF1(usize),
    /// That under which a share ν of a one-class machine's new records lie. Zero is such a value
    /// for the training records, which score higher, as each is similar to itself.
    Nu,
}

/// A held-out record: whether it is of the class in question, its score, and its weight.
type Scored = (bool, f64, f64);

impl Cut {
    /// The cut for a model that is trained with `formulation` on all the records.
    pub fn fit(self, held: &OutOfFold, formulation: Formulation) -> Result<f64> {
        let is_pair = held.rule.classes() == 2 && held.rule.outputs() == 1;
        match (self, formulation.get("nu")) {
            (Self::At(cut), _) if is_pair => Ok(cut),
            (Self::BestF1(class @ (0 | 1)), _) if is_pair => {
                let sign = if class == 1 { 1.0 } else { -1.0 };
                Ok(best_f1(held, class).map_or(0.0, |(_, cut)| sign * cut))
            }
            (Self::Nu, Some(nu)) if is_pair => Ok(quantile(ranked(held, 1), nu).unwrap_or(0.0)),
            _ => Err(Error::parameter("the cut", "needs two classes, or a one-class machine")),
        }
    }
}

impl OutOfFold {
    /// The F1 to expect of one of two classes at its [best cut](Cut::BestF1). `None` if the scores
    /// allow none.
    pub fn expected_f1(&self, class: usize) -> Option<f64> {
        best_f1(self, class).map(|(f1, _)| f1)
    }
}

/// The records that have weight, by their score for `class`, from the highest down.
fn ranked(held: &OutOfFold, class: usize) -> Vec<Scored> {
    let scored = |one: crate::HeldOut<'_>| {
        let score = if class == 1 { one.score } else { -one.score };
        (held.targets.of(one.record) == [class], score, held.weight(one.record))
    };
    let mut all = Vec::from_iter(held.predictions().map(scored).filter(|one| one.2 > 0.0));
    sort_down(&mut all, |one| one.1);
    all
}

/// The F1 of a few dozen records is too jagged to maximise, so this maximises the F1 that Platt's
/// probabilities lead one to expect (Lipton, Elkan and Naryanaswamy 2014). Gives that F1, and
/// the cut on the class's own score.
fn best_f1(held: &OutOfFold, class: usize) -> Option<(f64, f64)> {
    held.ranking().ok().filter(|all| held.targets.is_binary() && all.beats_chance())?;
    let ranked = ranked(held, class);
    spread(&Vec::from_iter(ranked.iter().map(|one| one.1))).filter(|&own| own > CONSTANT)?;
    let sigmoid = Platt::fit(ranked.iter().copied()).ok()?;
    let total: f64 = ranked.iter().map(|one| one.2).sum();
    let members: f64 = ranked.iter().filter(|one| one.0).map(|one| one.2).sum();
    let (mut called, mut hits, mut most, mut at_zero, mut best) = (0.0, 0.0, 0.0_f64, 0.0, None);
    for (&(_, score, weight), &(_, next, _)) in ranked.iter().zip(&ranked[1..]) {
        called += weight;
        hits += weight * probability(sigmoid.log_odds(score));
        let expected = 2.0 * hits / (members + called);
        if score > 0.0 {
            at_zero = expected;
        }
        if next < score && 2.0 * called <= total && 1.0 - expected <= FLAT * (1.0 - most) {
            (most, best) = (most.max(expected), Some(score.midpoint(next)));
        }
    }
    best.map(|cut| (most, if at_zero < ABOUT_BEST * most { cut } else { 0.0 }))
}

/// The score under which this share of the members lie, unless zero will do. Tied scores stay above it.
fn quantile(mut ranked: Vec<Scored>, share: f64) -> Option<f64> {
    ranked.retain(|&(is_member, ..)| is_member);
    let total: f64 = ranked.iter().map(|one| one.2).sum();
    let under_zero: f64 = ranked.iter().filter(|one| one.1 <= 0.0).map(|one| one.2).sum();
    if (under_zero / total - share).abs() <= ABOUT_NU * share.min(1.0 - share) {
        return None;
    }
    let mut left = share * total;
    let first_kept = ranked.iter().rev().find(|&&(_, _, weight)| {
        left -= weight;
        left < 0.0
    });
    let kept = first_kept.or(ranked.first())?.1;
    let refused = ranked.iter().map(|one| one.1).find(|&score| score < kept);
    // Where none is to be refused, the cut lies one mean gap under the lowest score.
    let gap = (ranked[0].1 - kept) / ranked.len() as f64;
    Some(refused.map_or(kept - gap, |score| score.midpoint(kept)))
}
