//! The search for the best kernel and C.

use mercer_gram::{Event, Monitor, Silent};
use mercer_select::{Axis, Folds, Point, Search, Tuning};

use super::defaults::Defaults;
use super::grams::Grams;
use super::grid::{CLASS_WEIGHT, is_balanced, with_values};
use super::{Finish, Grid, Job, Validation};
use crate::form::{flag, misfit};
use crate::kernel::Choice;
use crate::tally::Tally;
use crate::words::some_of;
use crate::{ClassWeights, Dataset, Error, Formulation, KernelSpec, Model, Result, Task, Trainer};

/// A search by cross-validation, with a [`Trainer`]'s folds, metric and other settings.
///
/// Told nothing, it tries a few kernels that suit the records, each with a few values of its main
/// key and of C, and tries further values where the best lies at an edge. Once there is a
/// [`grid`](Self::grid), only its keys vary, and C. A C that the trainer sets does not vary.
/// In other formulations ν and ε vary too, and ν stands for C where there is none.
///
/// ```
/// use mercer::{Dataset, Silent, Trainer, Tuner};
///
/// let texts = ["red wine", "white wine", "dry wine", "green tea", "black tea", "mint tea"];
/// let data = Dataset::from_documents(texts).with_labels(["a", "a", "a", "b", "b", "b"])?;
/// let tuned = Tuner::new(Trainer::new()).grid("C=1,10".parse()?).search(&data, &Silent)?;
/// assert_eq!(tuned.tuning().trials().len(), 2);
/// assert_eq!(tuned.fit(&Silent)?.training().unwrap().c(), Some(1.0)); // of equals, the smaller
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Tuner {
    trainer: Trainer,
    kernels: Vec<KernelSpec>,
    grids: Vec<Grid>,
    random: Option<usize>,
    nested: bool,
}

/// What a [`Tuner`] found.
#[derive(Clone, Debug)]
pub struct Tuned<'a> {
    data: &'a Dataset,
    trainer: Trainer,
    kernels: Vec<KernelSpec>,
    tuning: Tuning,
    finish: Finish,
    validation: Validation,
    nested: Option<(Validation, Vec<Point>)>,
}

impl Tuner {
    /// The trainer's kernel, if it has one, is the first to try.
    pub fn new(mut trainer: Trainer) -> Self {
        let kernels = Vec::from_iter(trainer.choice.spec.take());
        Self { trainer, kernels, grids: Vec::new(), random: None, nested: false }
    }

    /// Adds a kernel to try. The keys that it sets do not vary.
    pub fn kernel(mut self, spec: KernelSpec) -> Self {
        self.kernels.push(spec);
        self
    }

    /// Adds the values to try for a key, in each kernel that has it.
    pub fn grid(mut self, grid: Grid) -> Self {
        self.grids.push(grid);
        self
    }

    /// Tries only so many points for each kernel, drawn at random.
    pub fn random(self, points: usize) -> Self {
        Self { random: Some(points), ..self }
    }

    /// Also repeats the whole search inside each fold, for a figure that choosing has not flattered.
    pub fn nested(self, nested: bool) -> Self {
        Self { nested, ..self }
    }

    /// Refuses what is wrong whatever the records are. [`search`](Self::search) does so too.
    pub fn check(&self) -> Result<()> {
        let (formulation, form) = (self.trainer.formulation()?, &self.trainer.form);
        self.kernels.iter().try_for_each(|spec| form.check_kernel(spec))?;
        let varies = |name| self.grid_of(name).is_some();
        for name in Formulation::PARAMETERS.iter().copied().filter(|&name| varies(name)) {
            let option = format!("--grid {name}");
            formulation.with(name, 1.0).ok_or_else(|| misfit(&option, name, formulation))?;
            let (rivals, what) = match name {
                "C" | "lambda" => (&["C", "lambda"][..], "the cost"),
                _ => (&[name][..], name),
            };
            let given = rivals.iter().find(|rival| form.get(rival).is_some()).map(|own| flag(own));
            let both = (name == "C" && varies("lambda")).then(|| "--grid lambda".into());
            if let Some(other) = given.or(both) {
                return Err(Error::usage(format!(
                    "{option} and {other} both set {what}; drop one"
                )));
            }
        }
        let has_weights = formulation.task().is_classification() && !form.hard_margin;
        for (place, grid) in self.grids.iter().enumerate() {
            let fault = match grid.key.as_str() {
                key if self.grids[..place].iter().any(|other| other.key == key) => {
                    "is given twice; list its values together"
                }
                CLASS_WEIGHT if !has_weights => "applies only to classes with a soft margin",
                CLASS_WEIGHT if self.trainer.class_weights != ClassWeights::Equal => {
                    "and --class-weight both set the weights; drop one"
                }
                _ => continue,
            };
            return Err(Error::usage(format!("--grid {} {fault}", grid.key)));
        }
        if self.kernels.is_empty() { Ok(()) } else { self.given_axes(&self.kernels).map(drop) }
    }

    /// Cross-validates each point on the same folds. One that fails is recorded and passed over.
    pub fn search<'a>(&self, data: &'a Dataset, monitor: &dyn Monitor) -> Result<Tuned<'a>> {
        self.check()?;
        for spec in &self.kernels {
            Choice { spec: Some(spec.clone()), ..self.trainer.choice.clone() }
                .check(data.kind())?;
        }
        let job = Job::new(&self.trainer, data, monitor)?;
        job.check_outliers(true)?;
        let folding = &self.trainer.judging.folding;
        Tally::run(data, monitor, |tally| {
            let mut grams = Grams::new(&job, Vec::new(), tally)?;
            let folds = folding.split(&job, tally)?;
            let (search, kernels) = self.plan(&job, &grams, &folds, tally)?;
            grams.kernels.clone_from(&kernels);
            tally.count(data);
            tally.flush()?;
            let tuning = search.run(&grams, &folds)?;

            let &Point { formulation, ref candidate, .. } = &tuning.best().point;
            let spec = with_values(&kernels[candidate.kernel], candidate);
            let mut trainer = self.trainer.clone().kernel(spec.clone());
            formulation.parameters().for_each(|(name, value)| trainer.form.set(name, value));
            if is_balanced(candidate) {
                trainer = trainer.class_weights(ClassWeights::Balanced);
            }
            let finished = job.finish(tuning.out_of_fold().clone(), tally);
            let (finish, held) = finished.map_err(|error| match error {
                Error::Data(cause) => {
                    let weights = if is_balanced(candidate) { " --class-weight balanced" } else { "" };
                    let flags = formulation.parameters().map(|(name, v)| format!(" {} {v}", flag(name)));
                    let flags: String = flags.collect();
                    Error::data(format!(
                        "{cause}. The search need not run again: its best point is --kernel {spec}{flags}{weights}"
                    ))
                }
                other => other,
            })?;
            let mut nested = None;
            if self.nested {
                let found = search.nested(&grams, &folds, &folding.inner(&job, &folds))?;
                let (winner, held) = ((spec.clone(), formulation), found.out_of_fold);
                let mut validation = Validation::new(&job, winner, folds.clone(), held, None)?;
                validation.has_probabilities = false;
                nested = Some((validation, found.winners));
            }
            let validation =
                Validation::new(&job, (spec, formulation), folds, held, finish.threshold)?;
            Ok(Tuned { data, trainer, kernels, tuning, finish, validation, nested })
        })
    }

    /// Fills in the defaults, and tells the log what will be tried.
    fn plan<'j>(
        &self,
        job: &'j Job<'_>,
        grams: &Grams<'_>,
        folds: &Folds,
        monitor: &'j dyn Monitor,
    ) -> Result<(Search<'j>, Vec<KernelSpec>)> {
        let is_random = self.random.is_some();
        let defaults = Defaults { job, alphabet: grams.alphabet.as_ref(), is_random };
        let kernels: Vec<KernelSpec> = match (&self.kernels[..], &self.grids[..]) {
            ([], []) => defaults.kernels().into_iter().map(str::parse).collect::<Result<_>>()?,
            ([], _) => vec![defaults.kernel().parse()?],
            (given, _) => given.to_vec(),
        };
        let by_lambda = self.grid_of("lambda").and(job.formulation.with("lambda", 1.0));
        let formulation = by_lambda.unwrap_or(job.formulation);
        let mut own = Vec::new();
        for (name, _) in formulation.parameters() {
            // Beside a grid, only the first parameter varies of itself.
            let varies = own.is_empty() || self.grids.is_empty();
            own.push(match (self.grid_of(name), self.trainer.form.get(name), name) {
                (Some(grid), ..) => grid.axis(is_random),
                (_, Some(value), _) => Axis::numbers(name, [value]),
                (.., "epsilon") => defaults.epsilon(varies),
                (.., "nu") if formulation.task() == Task::NuSvc => {
                    defaults.nu(job.largest_nu(Some(folds), self.nested)?, varies)
                }
                (.., "nu") => defaults.nu(1.0, varies),
                _ => defaults.c(&kernels[0])?,
            });
        }
        let judging = &self.trainer.judging;
        let mut search = Search::new(job.settings(monitor), formulation, own.clone())
            .metric(job.metric)
            .will_calibrate(judging.is_needed())
            .mind_labels(judging.metric.is_none() && !judging.is_needed());
        for (spec, mut axes) in kernels.iter().zip(self.given_axes(&kernels)?) {
            if self.grids.is_empty() {
                axes.extend(defaults.axis(spec)?);
            }
            let list = |axis: &Axis| match axis.values() {
                [first, .., last] if is_random && first.number().is_some() => {
                    format!("{} from {first} to {last}", axis.name())
                }
                all => format!("{} = {}", axis.name(), some_of(all, all.len())),
            };
            let lists: Vec<_> = axes.iter().chain(&own).map(list).collect();
            let with = if lists.is_empty() { "" } else { " with " };
            monitor.report(Event::Note(&format!("trying {spec}{with}{}", lists.join("; "))))?;
            search = search.kernel(axes);
        }
        if let Some(points) = self.random {
            search = search.random(points, self.trainer.judging.folding.seed);
        }
        Ok((search, kernels))
    }

    /// The grid of a parameter of the formulation.
    fn grid_of(&self, name: &str) -> Option<&Grid> {
        self.grids.iter().find(|grid| grid.parameter(&self.kernels) == Some(name))
    }

    /// Each kernel's share of the grids.
    fn given_axes(&self, kernels: &[KernelSpec]) -> Result<Vec<Vec<Axis>>> {
        let mut axes = vec![Vec::new(); kernels.len()];
        for grid in self.grids.iter().filter(|grid| grid.parameter(kernels).is_none()) {
            let mut is_used = false;
            for (spec, axes) in kernels.iter().zip(&mut axes) {
                if grid.applies_to(spec)? {
                    axes.push(grid.axis(self.random.is_some()));
                    is_used = true;
                }
            }
            if !is_used {
                return Err(grid.misfit(kernels));
            }
        }
        Ok(axes)
    }
}

impl Tuned<'_> {
    /// Every trial, and the winner.
    pub fn tuning(&self) -> &Tuning {
        &self.tuning
    }

    /// The kernels that were tried, without the keys that varied.
    pub fn kernels(&self) -> &[KernelSpec] {
        &self.kernels
    }

    /// The kernel at a point of this search, with its values.
    ///
    /// # Panics
    ///
    /// If the point is of a search with more kernels.
    pub fn kernel_at(&self, point: &Point) -> KernelSpec {
        with_values(&self.kernels[point.candidate.kernel], &point.candidate)
    }

    /// The winner's figures, which are a little flattered by its having been chosen for them.
    pub fn validation(&self) -> &Validation {
        &self.validation
    }

    /// The figures of a [nested](Tuner::nested) search, on plain decision values.
    pub fn nested(&self) -> Option<&Validation> {
        self.nested.as_ref().map(|(validation, _)| validation)
    }

    /// What a nested search chose in each fold.
    pub fn nested_winners(&self) -> &[Point] {
        self.nested.as_ref().map_or(&[], |(_, winners)| winners)
    }

    /// The winner's settings.
    pub fn trainer(&self) -> &Trainer {
        &self.trainer
    }

    /// Trains the winner on all the records. Its probabilities and threshold come from the search.
    pub fn fit(&self, monitor: &dyn Monitor) -> Result<Model> {
        let job = Job::new(&self.trainer, self.data, &Silent)?;
        self.trainer.fit_job(&job, Some(self.finish.clone()), monitor)
    }
}
