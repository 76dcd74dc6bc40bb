//! `w` as a sum of samples, for a kernel that offers only entries and products.
//!
//! By Woodbury's identity, Newton's equations then have a row for each free variable. While those
//! are many, `σ` is large, and conjugate gradients solve the equations quickly. Once that is slow,
//! the equations are factored, if they fit in memory.

use mercer_gram::statistics::sort_down;
use mercer_gram::{Gram, Precision, Result, part_of};

use super::space::{Direction, Member, Space, System, add, dot};
use super::triangle::{PANEL, Triangle};
use crate::context::Context;
use crate::operators::Operators;
use crate::report::Work;

/// The most steps of conjugate gradients, and the share of the residual that they may leave.
const CONJUGATE: (usize, f64) = (200, 0.1);
/// So few equations are always factored, which is quick and keeps more digits.
const FEW: usize = 256;
/// The rows of `K` that are asked for at once.
const ROWS: usize = 64;

/// `Σ cᵢxᵢ` over some vectors, as `c` and its dot product with each of them.
#[derive(Clone)]
struct Sum {
    c: Vec<f64>,
    scores: Vec<f64>,
}

impl Sum {
    fn zero(vectors: usize) -> Self {
        Self { c: vec![0.0; vectors], scores: vec![0.0; vectors] }
    }

    fn dot(&self, other: &Self) -> f64 {
        dot(&self.c, &other.scores)
    }

    fn add(&mut self, factor: f64, other: &Self) {
        add(&mut self.c, factor, &other.c);
        add(&mut self.scores, factor, &other.scores);
    }
}

/// `dw = share·r + Σ uᵢxᵢ` over the free variables, and `db`.
struct Solved {
    share: f64,
    u: Vec<(usize, f64)>,
    db: [f64; 2],
}

pub(super) struct Samples<'a, 'g> {
    context: Context<'a>,
    operators: &'a mut Operators<'g>,
    w: Sum,
    r: Sum,
    dw: Sum,
    /// The most bytes for the factor.
    budget: u64,
    /// Whether conjugate gradients have ever run out of steps or of precision.
    is_stiff: bool,
    /// The factor of `σI + K + 1/damping`, with its `σ` and the variable of each row.
    factor: Triangle,
    sigma: f64,
    factored: Vec<usize>,
}

impl<'a, 'g> Samples<'a, 'g> {
    pub fn new(context: Context<'a>, operators: &'a mut Operators<'g>, budget: u64) -> Self {
        let [w, r, dw] = [(); 3].map(|()| Sum::zero(operators.gram.size()));
        let factor = Triangle::zeros(context.solver.level, 0);
        Self {
            context,
            operators,
            w,
            r,
            dw,
            budget,
            is_stiff: false,
            factor,
            sigma: 0.0,
            factored: Vec::new(),
        }
    }

    /// The sum of these variables' samples, each times its value.
    fn sum(&mut self, terms: &[(usize, f64)], work: &mut Work) -> Result<Sum> {
        let (problem, mut sum) = (self.context.problem, Sum::zero(self.operators.gram.size()));
        let terms = terms.iter().map(|&(i, value)| (problem.row(i), value));
        terms.clone().for_each(|(row, value)| sum.c[row] += value);
        add(&mut sum.scores, 1.0, self.operators.apply(Precision::Double, terms)?);
        work.products += 1;
        self.context.progress.tick().map(|()| sum)
    }

    /// The matrix of these variables.
    fn gram_of(&self, variables: &[usize]) -> Result<Box<dyn Gram + 'g>> {
        let rows = variables.iter().map(|&i| self.context.problem.row(i));
        part_of(self.operators.gram, rows.collect())
    }

    /// Factors for these variables. The rows above the first that has left are kept, so those that
    /// are furthest from their bounds come first.
    fn refactor(&mut self, free: &[&Member], system: System) -> Result<bool> {
        let Context { problem, progress, .. } = self.context;
        let mut is_due = vec![false; problem.len()];
        free.iter().for_each(|member| is_due[member.variable] = true);
        let stay = self.factored.iter().take_while(|&&i| is_due[i] && self.sigma == system.sigma);
        let first = stay.count() / PANEL * PANEL;
        self.factored.truncate(first);
        self.factored.iter().for_each(|&i| is_due[i] = false);
        let mut due = Vec::from_iter((0..free.len()).filter(|&k| is_due[free[k].variable]));
        sort_down(&mut due, |&k| (free[k].x - free[k].lo).min(free[k].hi - free[k].x));
        self.factored.extend(due.into_iter().map(|k| free[k].variable));
        self.sigma = system.sigma;

        let size = free.len();
        self.factor.reset_from(first, size);
        if first == size {
            return Ok(true);
        }
        let gram = self.gram_of(&self.factored)?;
        let (places, mut block) = (Vec::from_iter(0..size), vec![0.0; ROWS * size]);
        let groups = Vec::from_iter(self.factored.iter().map(|&i| problem.group(i)));
        let bias = if problem.has_fixed_sum() { system.damping().recip() } else { 0.0 };
        for some in places[first..].chunks(ROWS) {
            let width = some[0] + some.len();
            gram.block(some, &places[..width], &mut block[..some.len() * width])?;
            for (&i, row) in some.iter().zip(block.chunks(width)) {
                for (j, entry) in row[..=i].iter().enumerate() {
                    *self.factor.entry(i, j) = entry + bias * f64::from(groups[i] == groups[j]);
                }
                *self.factor.entry(i, i) += system.sigma;
            }
            progress.tick()?;
        }
        Ok(self.factor.factor_from(first))
    }

    /// Solves with the factor. `u` is then the change in the free variables.
    fn by_factor(&self, system: System) -> Solved {
        let (problem, mut errors) = (self.context.problem, system.errors);
        let pull = |&i: &usize| {
            -self.r.scores[problem.row(i)] - errors[problem.group(i)] / system.damping()
        };
        let mut u = Vec::from_iter(self.factored.iter().map(pull));
        self.factor.solve(&mut u);
        let u = Vec::from_iter(self.factored.iter().copied().zip(u));
        if problem.has_fixed_sum() {
            u.iter().for_each(|&(i, u)| errors[problem.group(i)] += u);
        }
        Solved { share: 1.0, u, db: errors.map(|error| error / system.damping()) }
    }

    /// Solves by conjugate gradients, on sums of the free variables' samples, `r` and the biases, in
    /// that order. A bias counts as a feature whose value is the length of the longest sample.
    fn by_products(&mut self, free: &[&Member], system: System, work: &mut Work) -> Result<Solved> {
        let Context { problem, progress, .. } = self.context;
        let variables = Vec::from_iter(free.iter().map(|member| member.variable));
        let (gram, size) = (self.gram_of(&variables)?, free.len());
        let mut operators = Operators::new(&*gram);
        let value = if problem.has_fixed_sum() { system.scale.sqrt() } else { 0.0 };
        let with_r = Vec::from_iter(variables.iter().map(|&i| self.r.scores[problem.row(i)]));
        let errors = system.errors.map(|error| value * error);
        let mut residual = Sum {
            c: [&vec![0.0; size][..], &[1.0], &errors].concat(),
            scores: [&with_r[..], &[self.r.dot(&self.r)], &errors].concat(),
        };
        let (mut along, mut square) = (residual.clone(), residual.dot(&residual));
        let (mut solution, goal) = (Sum::zero(size + 3), CONJUGATE.1.powi(2) * square);
        for _ in 0..CONJUGATE.0 {
            let biases = [along.c[size + 1], along.c[size + 2]];
            let mut pulls = biases.map(|bias| (system.scale * system.damping() - 1.0) * bias);
            let t = Vec::from_iter(free.iter().zip(&along.scores).map(|(member, score)| {
                let t = (score + value * biases[member.group]) / system.sigma;
                pulls[member.group] += value * t;
                t
            }));
            let product = operators.apply(Precision::Double, t.iter().copied().enumerate())?;
            let scores = [product, &[dot(&t, &with_r)], &pulls].concat();
            let mut image = Sum { c: [&t[..], &[0.0], &pulls].concat(), scores };
            image.add(1.0, &along);
            work.products += 1;
            progress.tick()?;

            let Some(curvature) = Some(along.dot(&image)).filter(|&own| own > 0.0) else { break };
            solution.add(square / curvature, &along);
            residual.add(-square / curvature, &image);
            let earlier = std::mem::replace(&mut square, residual.dot(&residual));
            if square <= goal {
                break;
            }
            let last = std::mem::replace(&mut along, residual.clone());
            along.add(square / earlier, &last);
        }
        // A square below zero shows that rounding has taken over.
        self.is_stiff |= !(0.0..=goal).contains(&square);
        let (share, db) = (solution.c[size], [1, 2].map(|k| value * solution.c[size + k]));
        Ok(Solved { share, u: variables.into_iter().zip(solution.c).collect(), db })
    }
}

impl Space for Samples<'_, '_> {
    fn restart(&mut self, beta: &[f64], work: &mut Work) -> Result<()> {
        self.w = self.sum(&Vec::from_iter(beta.iter().copied().enumerate()), work)?;
        self.r = Sum::zero(self.operators.gram.size());
        Ok(())
    }

    fn gradient(&self, out: &mut [f64]) {
        let problem = self.context.problem;
        (0..).zip(out).for_each(|(i, out)| *out = self.w.scores[problem.row(i)] + problem.p[i]);
    }

    fn shift(&mut self, changes: &[(usize, f64)], work: &mut Work) -> Result<f64> {
        let change = self.sum(changes, work)?;
        self.r.add(1.0, &change);
        Ok(self.r.dot(&self.r).abs())
    }

    fn aim(
        &mut self,
        members: &mut [Member],
        system: System,
        work: &mut Work,
    ) -> Result<Option<Direction>> {
        let free = Vec::from_iter(members.iter().filter(|member| member.is_free()));
        let bytes = Triangle::bytes(free.len());
        let is_worth_factoring = self.is_stiff || free.len() <= FEW;
        let Solved { share, u, db } = if !is_worth_factoring || bytes > self.budget {
            self.by_products(&free, system, work)?
        } else if self.refactor(&free, system)? {
            work.metric_bytes = work.metric_bytes.max(bytes);
            self.by_factor(system)
        } else {
            return Ok(None);
        };
        self.dw = self.sum(&u, work)?;
        self.dw.add(share, &self.r);
        for member in members {
            member.change = self.dw.scores[self.context.problem.row(member.variable)];
        }
        Ok(Some(Direction { db, slope: self.r.dot(&self.dw), square: self.dw.dot(&self.dw) }))
    }

    fn follow(&mut self, length: f64) {
        self.w.add(length, &self.dw);
        self.r.add(-length, &self.dw);
    }
}
