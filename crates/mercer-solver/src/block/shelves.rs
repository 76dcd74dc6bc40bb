//! The variables that are set aside, and what it takes to bring their gradient up to date.

use mercer_gram::Result;

use super::columns::Columns;
use super::entries::Changes;
use crate::Problem;
use crate::lanes::pick;

/// Variables that left together.
struct Shelf {
    variables: Vec<usize>,
    /// The values then of the variables that moved before the next shelf was made.
    differences: Vec<(usize, f64)>,
}

#[derive(Default)]
pub(super) struct Shelves {
    shelves: Vec<Shelf>,
    /// β when the last shelf was made.
    then: Vec<f64>,
}

impl Shelves {
    pub fn is_empty(&self) -> bool {
        self.shelves.is_empty()
    }

    /// Takes variables whose gradient is that at `beta`.
    pub fn push(&mut self, variables: Vec<usize>, beta: &[f64]) {
        if let Some(last) = self.shelves.last_mut() {
            let old = self.then.iter().copied().enumerate();
            last.differences = old.filter(|&(i, old)| beta[i] != old).collect();
        }
        beta.clone_into(&mut self.then);
        self.shelves.push(Shelf { variables, differences: Vec::new() });
    }

    /// Empties the shelves, and makes their variables' gradient that at `beta`. `combine` sums
    /// rows over some columns.
    pub fn restore(
        &mut self,
        problem: &Problem,
        beta: &[f64],
        gradient: &mut [f64],
        mut combine: impl FnMut(&Changes, &[usize]) -> Result<Vec<f64>>,
    ) -> Result<()> {
        while let Some(Shelf { variables, differences }) = self.shelves.pop() {
            differences.into_iter().for_each(|(i, old)| self.then[i] = old);
            let changes = beta.iter().zip(&self.then).map(|(now, then)| now - then);
            let changes = Changes::new(problem, changes.enumerate());
            let (columns, mut part) =
                (Columns::of(problem, &variables), pick(gradient, &variables));
            columns.spread(&combine(&changes, &columns.keys)?, &mut part)?;
            variables.into_iter().zip(part).for_each(|(i, g)| gradient[i] = g);
        }
        Ok(())
    }
}
