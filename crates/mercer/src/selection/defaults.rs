//! What a search tries when it is told nothing.

use std::ops::RangeInclusive;

use mercer_kernels::string::Alphabet;
use mercer_select::Axis;

use super::Job;
use super::grid::{C, range};
use crate::data::Content;
use crate::kernel::{Choice, Spread, default_for};
use crate::regression::{DIGITS, TUBE, short};
use crate::space::{Coding, Nodes};
use crate::{KernelSpec, Kind, Result, Task};

/// `gkm` and `window` take time in letters × machines. Past this, a search would take hours.
const MOST_WORK: usize = 100_000_000;
/// `rbf` takes time in the square of the documents, and `linear` in their number.
const MOST_DOCUMENTS: usize = 20_000;
/// With more classes than this, each has few records against the rest, and needs a larger C.
const MANY_CLASSES: usize = 20;
/// Sequences of one length may be windows around a site, in which each position has its meaning.
const ALIGNED: &str = "window:k=3,score=matches,power=3,pairs=aligned";
const ALIGNED_LENGTHS: RangeInclusive<usize> = 3..=500;

pub(super) struct Defaults<'a> {
    pub job: &'a Job<'a>,
    pub alphabet: Option<&'a Alphabet>,
    pub is_random: bool,
}

impl Defaults<'_> {
    /// The kernel that training would take.
    pub fn kernel(&self) -> &'static str {
        match (self.alphabet, self.job.data.kind()) {
            (Some(alphabet), _) => default_for(alphabet),
            (_, Kind::Documents) => "linear",
            (_, Kind::Nodes) => "graph",
            (_, Kind::KernelValues) => "precomputed",
            _ => "rbf",
        }
    }

    pub fn kernels(&self) -> Vec<&'static str> {
        let (data, usual) = (self.job.data, self.kernel());
        let machines = if self.classes() == 2 { 1 } else { self.classes() };
        match &data.content {
            Content::Sequences(all) if all.total_letters() > MOST_WORK / machines => {
                vec!["spectrum"]
            }
            Content::Sequences(all) => {
                let length = all.total_letters() / all.len();
                let may_align =
                    ALIGNED_LENGTHS.contains(&length) && all.iter().all(|own| own.len() == length);
                let mut kernels = vec![usual, "spectrum"];
                kernels.dedup();
                kernels.extend(may_align.then_some(ALIGNED));
                kernels
            }
            Content::Documents(_) if data.len() <= MOST_DOCUMENTS => vec![usual, "rbf"],
            _ => vec![usual],
        }
    }

    /// `first` is the first kernel to try.
    pub fn c(&self, first: &KernelSpec) -> Result<Axis> {
        // In regression, C is in the units of the targets.
        let spread = self.deviation();
        let unit = spread.map_or(0, |spread| spread.log10().round() as i32);
        let (values, factor): (&[f64], _) = match self.job.data.kind() {
            Kind::Documents => (&[0.25, 1.0, 4.0], 4.0),
            Kind::Sequences if self.classes() > MANY_CLASSES => (&[1.0, 10.0, 100.0], 10.0),
            Kind::Sequences => (&[0.1, 1.0, 10.0], 10.0),
            Kind::Nodes => {
                let choice = Choice { spec: Some(first.clone()), ..self.job.choice.clone() };
                let middle = Nodes::usual_c(&choice, self.job.data)?.log10().round() as i32;
                let power = |step: i32| 10.0_f64.powi(middle + unit + step);
                return Ok(self.ratios(
                    C,
                    &[-2, -1, 0, 1, 2].map(power),
                    10.0,
                    power(-4)..=power(4),
                ));
            }
            Kind::Vectors | Kind::KernelValues => (&[0.1, 1.0, 10.0, 100.0], 10.0),
        };
        let Some(spread) = spread else { return Ok(self.ratios(C, values, factor, 1e-4..=1e5)) };
        // Most of a regression's records lie outside the tube, which makes a large C very slow.
        let scaled = |value: f64| short(value * spread, DIGITS);
        let values = Vec::from_iter(values.iter().take(3).copied().map(scaled));
        Ok(self.ratios(C, &values, factor, scaled(1e-4)..=scaled(101.0)))
    }

    /// A search would take twice as long for each further ε, and gain little.
    pub fn epsilon(&self) -> Axis {
        Axis::numbers("epsilon", [short(TUBE * self.deviation().unwrap_or(1.0), DIGITS)])
    }

    /// Shares of the `largest` that is feasible.
    pub fn nu(&self, largest: f64, varies: bool) -> Axis {
        let shares: &[f64] = match self.job.formulation.task() {
            _ if !varies => &[0.5],
            Task::NuSvr => &[0.3, 0.6],
            Task::OneClass => &[0.02, 0.05, 0.1, 0.2, 0.5],
            _ => &[0.1, 0.2, 0.35, 0.5, 0.7],
        };
        let values = Vec::from_iter(shares.iter().map(|share| short(share * largest, 2)));
        match values[..] {
            [low, .., high] if self.is_random => range("nu", low / 2.0, high * 1.3, true),
            _ => Axis::numbers("nu", values).grows_by_factor(2.0, largest / 200.0..=largest),
        }
    }

    /// The key that matters most to a kernel, unless it is set or the kernel is a sum.
    pub fn axis(&self, spec: &KernelSpec) -> Result<Option<Axis>> {
        let [term] = &spec.terms[..] else { return Ok(None) };
        let is_nucleic = self.alphabet.is_some_and(Alphabet::is_nucleic);
        let is_words = term.values.get("unit").is_some_and(|u| u.eq_ignore_ascii_case("words"));
        let axis = match (term.entry.name, &self.job.data.content) {
            ("spectrum", _) if is_nucleic => self.steps("k", &[6.0, 8.0], 2.0, 2.0..=12.0),
            ("spectrum", _) if is_words => self.steps("k", &[1.0, 2.0], 1.0, 1.0..=4.0),
            ("spectrum", Content::Documents(_)) => self.steps("k", &[4.0, 5.0], 1.0, 2.0..=8.0),
            ("spectrum", _) => self.steps("k", &[2.0, 3.0], 1.0, 1.0..=6.0),
            ("degree", _) => self.steps("d", &[3.0, 6.0], 3.0, 3.0..=21.0),
            ("gappy", _) if is_nucleic => self.steps("k", &[2.0, 3.0], 1.0, 1.0..=5.0),
            ("gappy", _) => self.steps("m", &[4.0, 8.0], 4.0, 4.0..=20.0),
            ("poly", _) => self.steps("degree", &[2.0, 3.0], 1.0, 1.0..=6.0),
            ("rbf", _) if term.values.contains_key("sigma") => return Ok(None),
            (name @ ("rbf" | "laplacian" | "chi2"), Content::Vectors(all)) => {
                let scaling = self.job.choice.scaling_for(all, Some(spec));
                let fitted = Coding::fit(scaling, all, &Vec::from_iter(0..all.len()))?;
                let spread = match name {
                    "laplacian" => Spread::Manhattan,
                    "chi2" => Spread::ChiSquared,
                    _ => Spread::Variance,
                };
                let scale = spread.gamma(&fitted.points(all)?, None, || fitted.gamma());
                let middle =
                    scale.map_err(|error| self.job.data.name_record(error))?.log2().round().exp2();
                let values = [middle / 4.0, middle, middle * 4.0];
                self.ratios("gamma", &values, 4.0, middle / 1024.0..=middle * 1024.0)
            }
            // Documents have unit length, so that one scale suits them all.
            ("rbf", _) => self.ratios("gamma", &[0.5, 1.0], 2.0, 0.25..=4.0),
            ("diffusion", _) => self.ratios("t", &[0.25, 1.0, 4.0], 4.0, 0.01..=64.0),
            ("graph", _) => self.ratios("beta", &[0.5, 1.0, 2.0], 2.0, 0.03..=16.0),
            _ => return Ok(None),
        };
        Ok((!term.values.contains_key(axis.name())).then_some(axis))
    }

    fn deviation(&self) -> Option<f64> {
        self.job.targets.deviation(self.job.data.weights.as_deref())
    }

    fn classes(&self) -> usize {
        if self.job.values.is_some() { 2 } else { self.job.labels.classes().len() }
    }

    /// A random search does not grow, so it draws from a finer axis that is a step wider.
    fn ratios(&self, key: &str, values: &[f64], factor: f64, bounds: RangeInclusive<f64>) -> Axis {
        match values {
            &[low, .., high] if self.is_random => range(key, low / factor, high * factor, true),
            _ => Axis::numbers(key, values.iter().copied()).grows_by_factor(factor, bounds),
        }
    }

    fn steps(&self, key: &str, values: &[f64], step: f64, bounds: RangeInclusive<f64>) -> Axis {
        if self.is_random {
            let all = *bounds.start() as u32..=*bounds.end() as u32;
            return Axis::numbers(key, all.map(f64::from));
        }
        Axis::numbers(key, values.iter().copied()).grows_by_step(step, bounds)
    }
}
