//! The true curvature, for the few variables that carry much of a step.
//!
//! Near-copies among the samples leave `K` nearly flat along their differences. `σ` is far too large
//! there, so those variables would creep for dozens of steps after the others have converged. Here
//! their block of `K` stands in for that of the metric, and `smo` finds their part of the step anew.

use mercer_gram::random::some_of;
use mercer_gram::{Gram, Matrix, Result, Silent, part_of};
use nalgebra::DVector;

use super::metric::Direction;
use super::part::Part;
use crate::{Engine, Problem, Solver};

/// The fewest and the most variables in a block.
const SIZES: (usize, usize) = (8, 64);
/// The most that a block may cost, in products.
const PRICE: f64 = 0.25;
/// The seconds that it takes to find and solve a block, once its entries are known.
const OVERHEAD: f64 = 1e-4;
/// A block is solved if it has this share of the step's squared length.
const SHARE: f64 = 0.3;
/// The steps of `smo` for each variable of a block.
const STEPS: u64 = 20;

/// How many variables of this matrix a block can afford, if that is enough.
pub(super) fn block_size(gram: &dyn Gram) -> Result<Option<usize>> {
    let (fewest, most) = SIZES;
    let seconds = PRICE * gram.cost().product.unwrap_or(0.0) - OVERHEAD;
    if seconds <= 0.0 || gram.size() <= 4 * most {
        return Ok(None);
    }
    // A row of the whole matrix may cost a product, however few its columns.
    let few = gram.restrict(&some_of(gram.size(), 2 * fewest))?;
    let cost = few.map_or(gram.cost(), |few| few.cost());
    Ok((fewest..=most).rev().find(|&size| cost.block(size, size) <= seconds))
}

/// One variable of a block: its part, and its place among the chosen ones there.
type Member = (usize, usize);

/// Improves the step of the `size` variables that move most, with the others' steps and the `sums`
/// kept.
pub(super) fn refine(
    gram: &dyn Gram,
    parts: &mut [Part],
    direction: &mut Direction,
    size: usize,
    sums: usize,
    tolerance: f64,
) -> Result<()> {
    let members = longest(parts, size);
    let column = |value: &dyn Fn(&Part, usize) -> f64| {
        Vec::from_iter(members.iter().map(|&(part, k)| value(&parts[part], k)))
    };
    let old = DVector::from_vec(column(&|part, k| part.step.d[k]));
    if old.norm_squared() < SHARE * direction.square || members.len() < size {
        return Ok(());
    }
    let rows = members.iter().map(|&(part, k)| parts[part].rows[parts[part].step.chosen[k]]);
    let block = Matrix::from_gram(&*part_of(gram, rows.collect())?)?;
    let u = Vec::from_iter(members.iter().map(|&(part, k)| {
        let mut row = parts[part].factor.combine(&parts[part].step.chosen[k..=k], &[1.0]);
        row[..sums].fill(0.0);
        DVector::from_vec(row)
    }));
    let project = |d: &DVector<f64>| {
        u.iter().zip(d).fold(DVector::zeros(direction.t.len()), |sum, (row, &d)| sum + row * d)
    };

    // The other variables act on the block through the metric.
    let others = &direction.t - project(&old);
    let [gradient, lo, hi] = [0, 1, 2].map(|which| column(&|part, k| part.step.loaded(k)[which]));
    let p = gradient.iter().zip(&u).map(|(g, row)| g + row.dot(&others)).collect();
    let groups = Vec::from_iter(members.iter().map(|&(part, _)| parts[part].group == 1));
    let total =
        |group| old.iter().zip(&groups).filter(|own| *own.1 == group).map(|own| own.0).sum();
    let problem = Problem::new(p, lo, hi)?.with_start(old.as_slice().to_vec())?;
    let problem = match sums {
        0 => problem,
        _ if groups.iter().all(|&group| group == groups[0]) => {
            problem.with_sum(total(groups[0]))?
        }
        _ => problem.with_two_sums(groups.clone(), [total(false), total(true)])?,
    };
    let solver = Solver::new().engine(Engine::Smo).max_iterations(STEPS * size as u64);
    let solution = solver.tolerance(tolerance / 10.0).solve(&block, &problem, &Silent)?;

    let new = DVector::from_column_slice(solution.coefficients());
    let slope = direction.slope + DVector::from_vec(gradient).dot(&(&new - &old));
    // The others' steps suited the old ones, so the whole may no longer lead downhill.
    if slope > 0.1 * direction.slope {
        return Ok(());
    }
    let (t, square) = (project(&new), new.norm_squared());
    let terms = new.iter().zip(solution.gradient()).zip(&problem.p);
    let curvature: f64 = terms.map(|((d, g), p)| d * (g - p)).sum();
    *direction = Direction {
        slope,
        square: direction.square - old.norm_squared() + square,
        refined: (curvature - t.norm_squared(), square),
        t: others + t,
    };
    members.iter().zip(&new).for_each(|(&(part, k), &d)| parts[part].step.d[k] = d);
    Ok(())
}

/// The `size` variables with the longest steps, or all that move.
fn longest(parts: &[Part], size: usize) -> Vec<Member> {
    let length = |&(part, k): &Member| parts[part].step.d[k].abs();
    let (mut found, mut least) = (Vec::new(), 0.0);
    let keep_longest = |found: &mut Vec<Member>| {
        found.sort_by(|a, b| length(b).total_cmp(&length(a)));
        found.truncate(size);
    };
    for (place, part) in parts.iter().enumerate() {
        for (k, d) in part.step.d.iter().enumerate() {
            if d.abs() > least {
                found.push((place, k));
            }
            if found.len() == 2 * size {
                keep_longest(&mut found);
                least = length(&found[size - 1]);
            }
        }
    }
    keep_longest(&mut found);
    found
}
