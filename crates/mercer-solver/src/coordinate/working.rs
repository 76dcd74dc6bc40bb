//! Sweeps over a working set.
//!
//! One variable cannot move alone under a fixed sum. So a sweep minimises
//! `½‖w‖² + pᵀβ + b·s + ½ρs²` instead, where `s` is the error of the sum, and then sets
//! `b ← b + ρs`: the method of multipliers (Hestenes 1969). The bias `b` is not penalised, and at a
//! fixed point `s = 0`.

use fastrand::Rng;
use mercer_gram::{FeatureRows, Result};

use crate::context::Context;
use crate::problem::{Extremes, SUM_TOLERANCE};

/// The fewest variables that join a working set from each end of a group.
const NEWCOMERS: usize = 128;
/// A member is set aside when the slope against its bound exceeds this share of the violation.
const PRESSED: f64 = 0.5;
/// The least `ρ`, as a share of the mean self-kernel. A larger one makes all the vectors more
/// alike, which slows the sweeps.
const PENALTY: f64 = 0.05;
/// A sweep shuffles runs of neighbours, which memory delivers faster than scattered vectors. These
/// are the fewest runs, so that the order stays random enough, and the most members in one.
const RUNS: (usize, usize) = (1024, 16);

struct Member {
    variable: usize,
    row: usize,
    group: usize,
    beta: f64,
    lo: f64,
    hi: f64,
    p: f64,
    diagonal: f64,
}

impl Member {
    fn is_free(&self) -> bool {
        self.lo < self.beta && self.beta < self.hi
    }
}

/// The terms `b·s + ½ρs²` of one group. All are zero if its sum is not fixed.
#[derive(Clone, Copy, Default)]
struct Sum {
    bias: f64,
    error: f64,
    penalty: f64,
    /// The error at the end of the sweep before.
    earlier: f64,
}

impl Sum {
    /// Ends a sweep. `ρ` grows while the error stays put, as when `C` is tiny or no variable is free.
    fn update(&mut self, least_penalty: f64, negligible: f64) {
        self.bias += self.penalty * self.error;
        let stuck = (self.error - self.earlier).abs() < 0.1 * self.error.abs();
        if stuck && self.error.abs() > negligible {
            self.penalty *= 2.0;
        } else if self.error * self.earlier <= 0.0 {
            self.penalty = least_penalty.max(self.penalty / 2.0);
        }
        self.earlier = self.error;
    }
}

pub(super) struct WorkingSet<'a> {
    context: Context<'a>,
    members: Vec<Member>,
    sums: [Sum; 2],
    /// The mean self-kernel of the members.
    scale: f64,
}

impl<'a> WorkingSet<'a> {
    /// Takes the free variables, and from each end of each group the ones that are nearest to
    /// moving. They are about as many as the support vectors, so that these can double in a round.
    pub fn new(
        context: Context<'a>,
        beta: &[f64],
        gradient: &[f64],
        extremes: &[Extremes],
    ) -> Self {
        let Context { problem, source, .. } = context;
        let support = beta.iter().filter(|&&beta| beta != 0.0).count();
        let newcomers = NEWCOMERS.max(support);
        let (mut members, mut sums) = (Vec::new(), [Sum::default(); 2]);
        for (group, ends) in extremes.iter().enumerate() {
            let (mut chosen, mut rising, mut falling) = (Vec::new(), Vec::new(), Vec::new());
            for i in problem.members(group) {
                match (beta[i] < problem.hi[i], beta[i] > problem.lo[i]) {
                    (true, true) => chosen.push(i),
                    (true, false) => rising.push((gradient[i], i)),
                    (false, true) => falling.push((-gradient[i], i)),
                    (false, false) => {}
                }
            }
            if problem.has_fixed_sum() {
                let free = chosen.iter().map(|&i| gradient[i]);
                sums[group].bias = ends.multiplier(free);
            }
            for mut end in [rising, falling] {
                if end.len() > newcomers {
                    end.select_nth_unstable_by(newcomers, |a, b| a.0.total_cmp(&b.0));
                }
                chosen.extend(end.iter().take(newcomers).map(|&(_, i)| i));
            }
            chosen.sort_unstable();
            members.extend(chosen.into_iter().map(|i| Member {
                variable: i,
                row: problem.row(i),
                group,
                beta: beta[i],
                lo: problem.lo[i],
                hi: problem.hi[i],
                p: problem.p[i],
                diagonal: source.diagonal[problem.row(i)],
            }));
        }
        let mean = members.iter().map(|member| member.diagonal / members.len() as f64).sum();
        Self { context, members, sums, scale: if mean > 0.0 { mean } else { 1.0 } }
    }

    /// Sweeps in random order until the violation is within `goal`, or `allowed` steps are taken.
    /// Returns the number of steps.
    pub fn solve(
        &mut self,
        features: &dyn FeatureRows,
        w: &mut [f64],
        goal: f64,
        allowed: u64,
        rng: &mut Rng,
    ) -> Result<u64> {
        let fixed_sum = self.context.problem.has_fixed_sum();
        let least_penalty = if fixed_sum { PENALTY * self.scale } else { 0.0 };
        self.sums.iter_mut().for_each(|sum| sum.penalty = least_penalty);
        let all = 0..self.members.len();
        let (mut active, mut margin, mut steps) = (Vec::from_iter(all.clone()), f64::INFINITY, 0);
        let mut unchecked = 0;
        while steps < allowed {
            let whole = active.len() == self.members.len();
            active.truncate((allowed - steps).try_into().unwrap_or(usize::MAX));
            // An empty sweep still moves the bias, so it counts.
            steps += active.len().max(1) as u64;
            unchecked += active.len().max(1);
            let extremes = self.sweep(features, w, &mut active, margin, rng);
            let violation = extremes[0].violation(fixed_sum).max(extremes[1].violation(fixed_sum));
            let mut feasible = true;
            for group in 0..self.context.problem.totals.len() {
                let negligible = self.negligible_error(group, &active, goal);
                feasible &= self.sums[group].error.abs() <= negligible;
                self.sums[group].update(least_penalty, negligible);
            }
            margin = PRESSED * violation;
            if violation <= goal && feasible && whole {
                break;
            }
            // A variable that was set aside wrongly can waste any number of steps.
            if violation <= goal || unchecked > 10 * self.members.len() {
                (active, unchecked) = (all.clone().collect(), 0);
                self.context.progress.tick()?;
            }
        }
        Ok(steps)
    }

    /// Minimises along each of the `active` members, and strikes out those that a slope above `margin`
    /// presses against a bound. Returns the extremes of the slopes that it met.
    fn sweep(
        &mut self,
        features: &dyn FeatureRows,
        w: &mut [f64],
        active: &mut Vec<usize>,
        margin: f64,
        rng: &mut Rng,
    ) -> [Extremes; 2] {
        let mut runs = Vec::from_iter(active.chunks((active.len() / RUNS.0).clamp(1, RUNS.1)));
        rng.shuffle(&mut runs);
        let (mut extremes, mut is_pressed) = ([Extremes::NONE; 2], vec![false; self.members.len()]);
        for &place in runs.into_iter().flatten() {
            let member = &mut self.members[place];
            let sum = &mut self.sums[member.group];
            let slope = features.dot(member.row, w) + member.p + sum.bias + sum.penalty * sum.error;
            let up = if member.beta < member.hi { slope } else { f64::INFINITY };
            let down = if member.beta > member.lo { slope } else { f64::NEG_INFINITY };
            extremes[member.group] = extremes[member.group].join(Extremes { up, down });
            if up > margin && down < -margin {
                is_pressed[place] = true;
                continue;
            }
            if up < 0.0 || down > 0.0 {
                let best = member.beta - slope / (member.diagonal + sum.penalty);
                let new = best.max(member.lo).min(member.hi);
                features.add_to(member.row, new - member.beta, w);
                sum.error += new - member.beta;
                member.beta = new;
            }
        }
        active.retain(|&place| !is_pressed[place]);
        extremes
    }

    /// The error of a sum that the free variables can take up, with no gradient moving by much.
    fn negligible_error(&self, group: usize, active: &[usize], goal: f64) -> f64 {
        let (mut room, mut size) = (0.0, 0.0);
        for member in
            active.iter().map(|&place| &self.members[place]).filter(|member| member.group == group)
        {
            room += (member.hi - member.beta).min(member.beta - member.lo);
            size += member.beta.abs();
        }
        (room / 2.0).min(goal / self.scale).max(SUM_TOLERANCE * size)
    }

    /// Writes the members' values, after sharing out each sum's error among the free ones.
    pub fn store(mut self, beta: &mut [f64]) {
        for (group, sum) in self.sums.iter().enumerate().take(self.context.problem.totals.len()) {
            let shares = |member: &Member| member.group == group && member.is_free();
            let share = sum.error / self.members.iter().filter(|it| shares(it)).count() as f64;
            for member in self.members.iter_mut().filter(|it| shares(it)) {
                member.beta = (member.beta - share).clamp(member.lo, member.hi);
            }
        }
        self.members.iter().for_each(|member| beta[member.variable] = member.beta);
    }
}
