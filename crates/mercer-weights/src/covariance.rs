//! The first guess at the covariance of the targets, `V = Σₜ wₜKₜ + σI`, and solving `Vx = b`.

use mercer_gram::{Event, Gram, Monitor, Operator, Precision, Result};

use crate::columns::centre;

/// The first guess gives this share of the variance to noise, and equal shares to the kernels.
const NOISE: f64 = 0.3;
/// The residual at which a solve stops, as a share of `b`. A smaller one gives the same machines.
const RESIDUAL: f64 = 0.1;
const MOST_STEPS: usize = 60;
/// A kernel is constant if its spread is below this share of its diagonal.
const CONSTANT: f64 = 1e-6;

/// A matrix, with its quick product if it has one.
type Kernel<'a> = (&'a dyn Gram, Option<Box<dyn Operator + 'a>>);

/// The components of `V` are the kernels, each centred and scaled to a variance of 1, and then `I`.
pub struct Covariance<'a> {
    kernels: Vec<Kernel<'a>>,
    /// What each kernel is multiplied by: 1 over its spread, or 0 if it is constant.
    pub scales: Vec<f64>,
    /// The weight of each component.
    pub guess: Vec<f64>,
}

/// A vector `x`, and its product with each component. The last product is thus `x` itself.
pub type Products = Vec<Vec<f64>>;

impl<'a> Covariance<'a> {
    pub fn new(grams: &[&'a dyn Gram]) -> Result<Self> {
        let with_operator = |&gram: &&'a dyn Gram| Ok((gram, gram.operator(Precision::Single)?));
        let kernels = grams.iter().map(with_operator).collect::<Result<_>>()?;
        let mut guess = vec![(1.0 - NOISE) / grams.len() as f64; grams.len()];
        guess.push(NOISE);
        let mut covariance = Self { kernels, scales: Vec::new(), guess };
        for (term, gram) in grams.iter().enumerate() {
            let (size, mut diagonal) = (gram.size() as f64, vec![0.0; gram.size()]);
            gram.diagonal(&mut diagonal)?;
            let own = diagonal.iter().sum::<f64>() / size;
            let means = covariance.multiply(term, &vec![size.recip(); gram.size()])?;
            let spread = own - means.iter().sum::<f64>() / size;
            covariance.scales.push(if spread > CONSTANT * own.abs() {
                spread.recip()
            } else {
                0.0
            });
        }
        Ok(covariance)
    }

    pub fn multiply(&mut self, term: usize, v: &[f64]) -> Result<Vec<f64>> {
        let mut product = vec![0.0; v.len()];
        match &mut self.kernels[term] {
            (_, Some(operator)) => operator.apply(v, &mut product)?,
            (gram, None) => {
                let all = Vec::from_iter(0..v.len());
                gram.accumulate(&all, v, &all, &mut product)?;
            }
        }
        Ok(product)
    }

    /// `v` has mean 0.
    pub fn products(&mut self, v: &[f64]) -> Result<Products> {
        let mut all = Vec::new();
        for term in 0..self.kernels.len() {
            let mut product = self.multiply(term, v)?;
            centre(&mut product);
            product.iter_mut().for_each(|entry| *entry *= self.scales[term]);
            all.push(product);
        }
        all.push(v.to_vec());
        Ok(all)
    }

    /// `V⁻¹b`, by conjugate gradients. The products of the steps add up to those of the solution.
    pub fn solve(&mut self, b: &Products, monitor: &dyn Monitor) -> Result<Products> {
        let mut residual = b[b.len() - 1].clone();
        let mut solution = vec![vec![0.0; residual.len()]; b.len()];
        let (mut step, mut square) = (b.clone(), dot(&residual, &residual));
        let first = square;
        for _ in 0..MOST_STEPS {
            let mut image = vec![0.0; residual.len()];
            step.iter().zip(&self.guess).for_each(|(own, &weight)| add(&mut image, weight, own));
            let direction = &step[step.len() - 1];
            let curvature = dot(direction, &image);
            // Only a kernel that is far from positive semidefinite ends the solve here.
            if curvature <= 0.0 {
                break;
            }
            let length = square / curvature;
            solution.iter_mut().zip(&step).for_each(|(sum, own)| add(sum, length, own));
            add(&mut residual, -length, &image);
            let previous = std::mem::replace(&mut square, dot(&residual, &residual));
            if square <= RESIDUAL * RESIDUAL * first {
                break;
            }
            let done = (square / first).ln() / (2.0 * RESIDUAL.ln());
            monitor.report(Event::progress("weighing kernels", done.max(0.0)))?;
            let mut next = residual.clone();
            add(&mut next, square / previous, direction);
            step = self.products(&next)?;
        }
        Ok(solution)
    }
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add(sum: &mut [f64], factor: f64, v: &[f64]) {
    sum.iter_mut().zip(v).for_each(|(sum, entry)| *sum += factor * entry);
}
