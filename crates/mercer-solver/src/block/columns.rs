//! The columns of the Gram matrix that some variables need.

use mercer_gram::Result;

use crate::Problem;
use crate::report::overflow;

/// Each column once, though regression has two variables for it.
#[derive(Default)]
pub(super) struct Columns {
    /// In rising order.
    pub keys: Vec<usize>,
    /// Where each variable's column is among the keys.
    pub places: Vec<usize>,
}

impl Columns {
    pub fn of(problem: &Problem, variables: &[usize]) -> Self {
        let rows = variables.iter().map(|&i| problem.row(i));
        if rows.clone().is_sorted_by(|a, b| a < b) {
            return Self { keys: rows.collect(), places: (0..variables.len()).collect() };
        }
        let mut order: Vec<(usize, usize)> = rows.zip(0..).collect();
        order.sort_by_key(|&(key, _)| key);
        let (mut keys, mut places) = (Vec::new(), vec![0; variables.len()]);
        for (key, position) in order {
            if keys.last() != Some(&key) {
                keys.push(key);
            }
            places[position] = keys.len() - 1;
        }
        Self { keys, places }
    }

    /// Adds to each variable's gradient the sum for its column.
    pub fn spread(&self, sums: &[f64], gradient: &mut [f64]) -> Result<()> {
        let mut is_finite = true;
        for (g, &place) in gradient.iter_mut().zip(&self.places) {
            *g += sums[place];
            is_finite &= g.is_finite();
        }
        if is_finite { Ok(()) } else { Err(overflow()) }
    }
}
