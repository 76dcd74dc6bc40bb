//! Which kernels of a sum the targets need at all.
//!
//! This is the score test of a variance component (Lin 1997). A weight's own standard error would not
//! do: a kernel with few directions, such as that of one category, never shows its weight closely.

use mercer_gram::statistics::{deviation, mean, sort_up};
use mercer_gram::{Gram, Monitor, Result, Targets};

use crate::columns::{centre, signs};
use crate::covariance::{Covariance, dot};
use crate::evidence::Hearing;

/// The standard deviations by which a kernel must beat chance.
const CLEARLY: f64 = 3.0;
/// Chance is what so many copies of the residuals give, with their signs drawn at random.
const DRAWS: u64 = 24;

/// The places of the matrices that explain some of what the others leave of the targets.
///
/// The least needed is left out until all are needed, or one is left. They are judged on a
/// [`sample`](crate::sample) of the records.
pub fn needed(grams: &[&dyn Gram], targets: &Targets, monitor: &dyn Monitor) -> Result<Vec<usize>> {
    let (Hearing { parts, columns, .. }, mut open) =
        (Hearing::new(grams, targets)?, Vec::from_iter(0..grams.len()));
    while open.len() > 1 {
        let mut covariance = Covariance::new(&Vec::from_iter(open.iter().map(|&at| &*parts[at])))?;
        let need = |place| Ok((place, need(&mut covariance, place, &columns, monitor)?));
        let mut needs = (0..open.len()).map(need).collect::<Result<Vec<_>>>()?;
        sort_up(&mut needs, |own| own.1);
        if needs[0].1 >= CLEARLY {
            break;
        }
        open.remove(needs[0].0);
    }
    Ok(open)
}

/// `uᵀKu` in standard deviations above chance, where `u = V⁻¹y` and `V` lacks this kernel.
fn need(
    covariance: &mut Covariance<'_>,
    kernel: usize,
    columns: &[Vec<f64>],
    monitor: &dyn Monitor,
) -> Result<f64> {
    if covariance.scales[kernel] == 0.0 {
        return Ok(f64::MIN);
    }
    let (weight, mut squares) =
        (std::mem::take(&mut covariance.guess[kernel]), [0.0; 1 + DRAWS as usize]);
    for column in columns {
        let column = covariance.products(column)?;
        let residuals = covariance.solve(&column, monitor)?.pop().unwrap_or_default();
        for (draw, square) in (0..).zip(&mut squares) {
            let mut u = residuals.clone();
            if draw > 0 {
                u.iter_mut().zip(signs(draw)).for_each(|(entry, sign)| *entry *= sign);
            }
            centre(&mut u);
            *square += dot(&u, &covariance.multiply(kernel, &u)?);
        }
    }
    covariance.guess[kernel] = weight;
    let (own, by_chance) = (squares[0], &squares[1..]);
    let scatter = deviation(by_chance, None).filter(|&scatter| scatter > 0.0);
    Ok(mean(by_chance.iter().copied())
        .zip(scatter)
        .map_or(0.0, |(usual, unit)| (own - usual) / unit))
}
