//! Choosing how to compute a matrix: most go by [tiles](super::tiles), the rest by [`Blocks`].

use mercer_gram::{Gram, Result};

use super::blocks::Blocks;
use super::checks::{blame_other_side, check_histograms, overflow, squared_norms};
use super::formula::{Argument, Recipe};
use super::packed::Packed;
use super::tiles::{Plan, TiledCross, TiledGram};
use super::view::{Survey, View};
use crate::Cross;

impl Recipe {
    /// Checks that the values and their squares are finite, and that the formula takes them.
    fn survey(self, x: &View<'_>) -> Result<Survey> {
        let survey = x.survey();
        if survey.largest.is_infinite() {
            squared_norms(x)?;
        }
        if self.formula.argument() == Argument::ChiSquared && survey.range.0 < 0.0 {
            check_histograms(x)?;
        }
        Ok(survey)
    }

    pub(super) fn gram(self, x: View<'_>) -> Result<Box<dyn Gram + '_>> {
        let (formula, survey) = (self.formula, self.survey(&x)?);
        // No dot product is further from zero than the largest ‖x‖², so this check covers every entry.
        let overflows = |&norm: &f64| formula.bound(norm).is_infinite();
        if overflows(&survey.largest)
            && let Some(index) = squared_norms(&x)?.iter().position(overflows)
        {
            return Err(overflow(index));
        }
        if let Some(plan) = Plan::new(self, &x, survey) {
            return Ok(Box::new(TiledGram::new(x, plan)));
        }
        Ok(Box::new(Blocks::new(formula, Packed::new(&x)?.0)))
    }

    pub(super) fn cross<'a>(self, x: View<'a>, y: View<'a>) -> Result<Box<dyn Cross + 'a>> {
        let x = x.against(y.width);
        self.survey(&x)?;
        // The form of storage follows `y` alone, so that a score does not depend on its batch.
        let survey = self.survey(&y).map_err(blame_other_side)?;
        if let Some(plan) = Plan::new(self, &y, survey) {
            return Ok(Box::new(TiledCross::new(x, y, plan)));
        }
        let (columns, slots) = Packed::new(&y).map_err(blame_other_side)?;
        Ok(Box::new(Blocks::new(self.formula, columns).against(x, slots)))
    }
}
