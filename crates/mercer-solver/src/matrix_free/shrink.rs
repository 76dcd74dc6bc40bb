//! Shrinking: once most variables are pressed against a bound, the others are solved on their own.
//!
//! They get a matrix of their own rows and a copy of the metric, so that neither products nor passes
//! touch the rest. One product with the whole change then brings every gradient up to date, and the
//! outer descent goes on if one of the rest has come loose. An inner descent may shrink in turn.

use std::collections::VecDeque;

use mercer_gram::Result;

use super::part::Part;
use super::{Descent, Operators};
use crate::report::{Stop, Work};

/// The largest share of the variables that an inner descent takes.
const SHARE: f64 = 0.6;
/// Its tolerance is this much of the outer one, which leaves room for rounding.
const TIGHTER: f64 = 0.95;
/// The seconds that it takes to set one up: fixed, and for each of its variables.
const SETUP: (f64, f64) = (5e-3, 1e-7);
/// The seconds of the engine's own arithmetic in a step, for each variable that stays put.
const IDLE: f64 = 1e-8;

impl Descent<'_> {
    /// Whether the variables that are chosen for the next step should be solved on their own.
    pub(super) fn should_shrink(&self, operators: &Operators, violation: f64, work: &Work) -> bool {
        let count = |size: fn(&Part) -> usize| self.parts.iter().map(size).sum::<usize>() as f64;
        let (all, chosen) = (count(|part| part.rows.len()), count(|part| part.step.chosen.len()));
        let share = chosen / all;
        if share > SHARE || violation >= self.worst_violation {
            return false;
        }
        let cost = operators.gram.cost();
        let Some((product, restrict)) = cost.product.zip(cost.restrict) else { return false };
        // Violations fall about geometrically.
        let rate = work.products as f64 / (self.worst_violation / violation).ln();
        let remaining = rate * (violation / self.tolerance).ln();
        let saving = remaining * (1.0 - share) * (product + IDLE * all);
        let price = share * restrict + product + SETUP.0 + SETUP.1 * chosen;
        saving > 2.0 * price && self.metric.bytes(chosen as usize) <= self.spare_bytes()
    }

    /// What its own metric leaves of the memory.
    fn spare_bytes(&self) -> u64 {
        self.budget.saturating_sub(self.metric_bytes())
    }

    /// Solves for the chosen variables. `None` if the matrix cannot be cut down to them.
    pub(super) fn shrink(
        &mut self,
        operators: &mut Operators,
        work: &mut Work,
    ) -> Result<Option<Stop>> {
        let mut parts = Part::of_chosen(&self.parts);
        let mut rows: Vec<usize> = parts.iter().flat_map(|part| &part.rows).copied().collect();
        rows.sort_unstable();
        rows.dedup();
        let whole = operators.gram;
        let Some(gram) = whole.restrict(&rows)?.filter(|gram| gram.cost().product.is_some()) else {
            return Ok(None);
        };
        let mut places = vec![0; whole.size()];
        rows.iter().enumerate().for_each(|(place, &row)| places[row] = place);
        parts.iter_mut().flat_map(|part| &mut part.rows).for_each(|row| *row = places[*row]);

        let mut inner = Descent {
            parts,
            metric: self.metric.clone(),
            objectives: self.objectives.clone(),
            tolerance: TIGHTER * self.tolerance,
            budget: self.spare_bytes(),
            outer_bytes: Some(self.outer_bytes.unwrap_or(0) + self.metric_bytes()),
            ..*self
        };
        let stop = inner.descend(&mut Operators::new(&*gram), work)?;

        let mut moved = inner.parts.iter().flat_map(|part| &part.beta[..part.rows.len()]);
        let mut changes = Vec::new();
        for part in &mut self.parts {
            for (&i, &beta) in part.step.chosen.iter().zip(&mut moved) {
                changes.push((part.rows[i], beta - std::mem::replace(&mut part.beta[i], beta)));
            }
        }
        let product = operators.apply(self.precision, changes.into_iter())?;
        self.parts.iter_mut().for_each(|part| part.add_to_gradient(1.0, product));
        work.products += 1;
        self.metric.take_multipliers(&inner.metric);
        self.objectives = VecDeque::from([0.0]);
        Ok(Some(stop))
    }
}
