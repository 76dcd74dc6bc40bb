//! The kernels and the values that a search tries by default.

use std::ops::RangeInclusive;

use mercer_data::Content;
use mercer_data::messages::short;
use mercer_gram::setting::{CHAR_NGRAMS, NGRAMS};
use mercer_select::Axis;
use mercer_text::Recipe;

use super::grid::range;
use crate::encode::{Coding, Fold};
use crate::kernel::{Growth, KernelSpec, KeyRange, Searched, Spread, default_kernel, no_scale};
use crate::train::{DIGITS, Job, MANY_CLASSES, MOST_FOR_RBF, TUBE, settle_auto};
use crate::{Alphabet, Kind, Loss, Result, Silent, Task};

/// Sequences of one length may be windows around a site, in which each position has its meaning.
const ALIGNED: &str = "window:k=3,score=matches,power=3,pairs=aligned";
const ALIGNED_LENGTHS: RangeInclusive<usize> = 3..=500;

pub(crate) struct Defaults<'a> {
    pub job: &'a Job<'a>,
    pub alphabet: Option<&'a Alphabet>,
    pub is_random: bool,
}

impl Defaults<'_> {
    /// The kernel that training would take.
    pub fn kernel(&self) -> Result<KernelSpec> {
        let Job { data, formulation, targets, .. } = self.job;
        match settle_auto(self.alphabet, data, (formulation.task(), targets), &Silent)? {
            Some((settled, _)) => Ok(settled),
            None if data.kind() == Kind::Sequences => Ok(KernelSpec::auto()),
            None => self.single(),
        }
    }

    /// The kernel whose keys a grid varies, if no kernel is named.
    pub fn single(&self) -> Result<KernelSpec> {
        default_kernel(self.job.data.kind(), self.alphabet).parse()
    }

    /// That of training comes first.
    pub fn kernels(&self) -> Result<Vec<KernelSpec>> {
        let (data, mut kernels) = (self.job.data, vec![self.kernel()?]);
        match data.content() {
            Content::Sequences(all) => {
                let length = all.total_letters() / all.len();
                let may_align =
                    ALIGNED_LENGTHS.contains(&length) && all.iter().all(|own| own.len() == length);
                kernels.extend([self.single()?, "spectrum".parse()?]);
                kernels.extend(may_align.then(|| ALIGNED.parse()).transpose()?);
            }
            Content::Documents(_) if data.len() <= MOST_FOR_RBF => kernels.push("rbf".parse()?),
            _ => {}
        }
        kernels.dedup_by_key(|spec| spec.to_string());
        Ok(kernels)
    }

    /// The rich recipe with and without its pairs of words and its runs of characters, and with more of those.
    pub fn terms(&self, spec: &KernelSpec) -> Vec<Axis> {
        let Job { kernel, data, .. } = self.job;
        let is_open = data.kind() == Kind::Documents && !kernel.text.spells_terms();
        if !is_open || kernel.recipe(spec) != Recipe::Rich {
            return Vec::new();
        }
        vec![
            Axis::choices(NGRAMS.name(), ["1-2", "1"]),
            Axis::choices(CHAR_NGRAMS.name(), ["4", "3-5", "none"]),
        ]
    }

    /// `first` is the first kernel to try.
    pub fn c(&self, first: &KernelSpec) -> Result<Axis> {
        // In regression, C is in the units of the targets, unless the loss is squared.
        let spread = self.deviation().filter(|_| self.job.formulation.loss() == Loss::Hinge);
        let unit = spread.map_or(0, |spread| spread.log10().round() as i32);
        let (values, factor): (&[f64], _) = match self.job.data.kind() {
            Kind::Documents | Kind::Fields => (&[0.25, 1.0, 4.0], 4.0),
            Kind::Sequences if self.classes() > MANY_CLASSES => (&[1.0, 10.0, 100.0], 10.0),
            Kind::Sequences => (&[0.1, 1.0, 10.0], 10.0),
            Kind::Nodes => {
                let usual = self.job.kernel.with_spec(first.clone()).c_for_nodes(self.job.data)?;
                let middle = usual.log10().round() as i32;
                let power = |step: i32| 10.0_f64.powi(middle + unit + step);
                let values = [-2, -1, 0, 1, 2].map(power);
                return Ok(self.ratios("C", &values, 10.0, power(-4)..=power(4)));
            }
            Kind::Vectors | Kind::KernelValues => (&[0.1, 1.0, 10.0, 100.0], 10.0),
        };
        let Some(spread) = spread else { return Ok(self.ratios("C", values, factor, 1e-4..=1e5)) };
        // Most of a regression's records lie outside the tube, which makes a large C very slow.
        let scaled = |value: f64| short(value * spread, DIGITS);
        let values = Vec::from_iter(values.iter().take(3).copied().map(scaled));
        Ok(self.ratios("C", &values, factor, scaled(1e-4)..=scaled(101.0)))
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
        let (data, settings) = (self.job.data, self.job.kernel.with_spec(spec.clone()));
        let scale = |spread: Spread| {
            let Content::Vectors(all) = data.content() else { return no_scale(spread) };
            let fold = Fold::whole(data, None);
            let (learnt, x) = Coding::fit(settings.scaling_for(all), all, &fold, &Silent)?;
            let gamma = spread.gamma(&*x, &fold.rows, || learnt.gamma());
            gamma.map_err(|error| error.in_terms_of(data))
        };
        let is_nucleic = self.alphabet.is_some_and(Alphabet::is_nucleic);
        let main =
            term.kernel.main_key(&Searched { kind: data.kind(), is_nucleic, scale: &scale })?;
        let open = main.filter(|range| term.values().all(|(key, _)| key != range.key));
        Ok(open.map(|KeyRange { key, values, growth, bounds }| match growth {
            Growth::Step(_) if self.is_random => {
                Axis::numbers(key, (*bounds.start() as u32..=*bounds.end() as u32).map(f64::from))
            }
            Growth::Step(step) => Axis::numbers(key, values).grows_by_step(step, bounds),
            Growth::Factor(factor) => self.ratios(key, &values, factor, bounds),
        }))
    }

    fn deviation(&self) -> Option<f64> {
        self.job.targets.deviation(self.job.data.weights())
    }

    fn classes(&self) -> usize {
        if self.job.targets.numbers().is_some() { 2 } else { self.job.labels.classes().len() }
    }

    /// A random search does not grow, so it draws from a finer axis that is a step wider.
    fn ratios(&self, key: &str, values: &[f64], factor: f64, bounds: RangeInclusive<f64>) -> Axis {
        match values {
            &[low, .., high] if self.is_random => range(key, low / factor, high * factor, true),
            _ => Axis::numbers(key, values.iter().copied()).grows_by_factor(factor, bounds),
        }
    }
}
