//! The search for the best kernel and C.

use mercer_gram::{Event, Monitor, Silent};
use mercer_select::{Axis, Folds, OutOfFold, Point, Search, Tuning};

use super::defaults::Defaults;
use super::grams::{Grams, ProgressOnly};
use super::grid::{CLASS_WEIGHT, is_balanced, with_values};
use super::{Choices, Grid, Job, Splits, Validation};
use crate::form::{flag, misfit};
use crate::kernel::Choice;
use crate::tally::Tally;
use crate::words::some_of;
use crate::{ClassWeights, Dataset, Error, Formulation, KernelSpec, Model, Result, Task, Trainer};

/// A search by cross-validation, with a [`Trainer`]'s folds, metric and other settings.
///
/// Told nothing, it tries a few kernels that suit the records, each with a few values of its main
/// key and of C, and tries further values where the best lies at an edge. It keeps the trainer's own
/// settings unless others are better by more than the noise of the folds. Once there is a
/// [`grid`](Self::grid), only its keys vary, and C, and the best point wins. A C that the trainer
/// sets does not vary. In other formulations ν varies too, and stands for C where there is none.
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
    only_start: bool,
}

/// What a [`Tuner`] found.
#[derive(Clone, Debug)]
pub struct Tuned<'a> {
    data: &'a Dataset,
    trainer: Trainer,
    kernels: Vec<KernelSpec>,
    tuning: Tuning,
    choices: Choices,
    validation: Validation,
    nested: Option<(Validation, Vec<Point>)>,
}

/// What a search tries.
struct Plan {
    kernels: Vec<KernelSpec>,
    /// Those of the formulation, and those of each kernel.
    axes: Vec<Axis>,
    kernel_axes: Vec<Vec<Axis>>,
    /// What training would choose, unless the user's grid says what to try.
    start: Option<Point>,
}

impl Tuner {
    /// The trainer's kernel, if it has one, is the first to try.
    pub fn new(mut trainer: Trainer) -> Self {
        let kernels = Vec::from_iter(trainer.choice.spec.take());
        Self { trainer, kernels, grids: Vec::new(), random: None, nested: false, only_start: false }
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

    /// Tries only what training would choose, for a search whose other points run elsewhere.
    #[doc(hidden)]
    pub fn only_start(self) -> Self {
        Self { only_start: true, ..self }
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
                CLASS_WEIGHT if self.trainer.has_class_weights() => {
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
        let trainer = self.starting_trainer();
        let job = Job::new(&trainer, data, monitor)?;
        job.check_outliers(true)?;
        Tally::run(data, monitor, |tally| {
            let mut grams = Grams::new(&job, Vec::new(), tally)?;
            let splits = Splits::new(&job, tally)?;
            let folds = splits.all(tally)?;
            let plan = self.plan(&job, &grams, (&folds, &splits), tally)?;
            grams.kernels.clone_from(&plan.kernels);
            tally.count(data);
            tally.flush()?;

            let (tuning, mut choices) = self.run(&job, &plan, &grams, &folds, tally)?;
            let &Point { formulation, ref candidate, .. } = &tuning.best().point;
            let spec = with_values(&plan.kernels[candidate.kernel], candidate);
            let mut trainer = job.settled(spec.clone(), formulation, &choices);
            if is_balanced(candidate) {
                trainer = trainer.class_weights(ClassWeights::Balanced);
            }
            let held = job.complete(&mut choices.finish, tuning.out_of_fold().clone(), tally);
            let held = held.map_err(|error| match error {
                Error::Data(cause) => Error::data(format!(
                    "{cause}. The search need not run again: its best point is {}",
                    trainer.options()
                )),
                other => other,
            })?;
            let judge = |held| {
                let winner = (spec.clone(), formulation);
                Validation::new(&job, winner, folds.clone(), held, Some(job.metric))
            };
            let (validation, mut nested) = (judge(held)?, None);
            if self.nested {
                let (mut winners, quiet) = (Vec::new(), &ProgressOnly(tally));
                let held = OutOfFold::nest(&folds, |fold| -> Result<_> {
                    let inner = splits.within(fold.training(0))?;
                    let (found, choices) = self.run(&job, &plan, &grams, &inner, quiet)?;
                    let (winner, weights) = (&found.best().point, choices.weights.as_deref());
                    winners.push(winner.clone());
                    choices.apply(job.weighted(weights, tally).run(&grams, fold, winner)?)
                })?;
                nested = Some((judge(held)?, winners));
            }
            Ok(Tuned { data, trainer, kernels: plan.kernels, tuning, choices, validation, nested })
        })
    }

    /// The trainer, told of the first kernel, and that a grid leaves the cost or the weights no
    /// longer open.
    fn starting_trainer(&self) -> Trainer {
        let mut trainer = self.trainer.clone();
        trainer.choice.spec = self.kernels.first().cloned();
        for name in ["C", "lambda"].into_iter().filter(|name| self.grid_of(name).is_some()) {
            trainer.form.set(name, 1.0);
        }
        if self.grids.iter().any(|grid| grid.key == CLASS_WEIGHT) {
            trainer = trainer.class_weights(ClassWeights::Equal);
        }
        trainer
    }

    /// Searches on these folds, with the class weights that training would choose on them.
    fn run(
        &self,
        job: &Job<'_>,
        plan: &Plan,
        grams: &Grams<'_>,
        folds: &Folds,
        monitor: &dyn Monitor,
    ) -> Result<(Tuning, Choices)> {
        let (judging, (weights, _)) =
            (&self.trainer.judging, job.weigh(grams, folds, monitor)?.unzip());
        let search = Search::new(
            job.weighted(weights.as_deref(), monitor),
            job.formulation,
            plan.axes.clone(),
        )
        .metric(job.metric)
        .will_calibrate(judging.is_needed())
        .mind_labels(judging.metric.is_none() && !judging.is_needed());
        let search = plan.kernel_axes.iter().cloned().fold(search, Search::kernel);
        let search = plan.start.iter().cloned().fold(search, Search::start);
        let search = job.cut(folds.members()).into_iter().fold(search, Search::cut);
        let search = self.random.iter().fold(search, |own, &n| own.random(n, judging.folding.seed));
        let tuning = search.run(grams, folds)?;
        let (cut, finish) = (tuning.best().cut, job.calibrate(tuning.out_of_fold())?);
        Ok((tuning, Choices { weights, cut, finish }))
    }

    /// Fills in the defaults, and tells the log what will be tried.
    fn plan(
        &self,
        job: &Job<'_>,
        grams: &Grams<'_>,
        (folds, splits): (&Folds, &Splits<'_>),
        monitor: &dyn Monitor,
    ) -> Result<Plan> {
        let is_random = self.random.is_some();
        let defaults = Defaults { job, alphabet: grams.alphabet.as_ref(), is_random };
        let kernels: Vec<KernelSpec> = match (&self.kernels[..], &self.grids[..]) {
            ([], []) if !self.only_start => {
                defaults.kernels().into_iter().map(str::parse).collect::<Result<_>>()?
            }
            ([], _) => vec![defaults.kernel().parse()?],
            (given, _) => given.to_vec(),
        };
        if self.only_start {
            let (axes, kernel_axes, start) = Default::default();
            return Ok(Plan { kernels, axes, kernel_axes, start });
        }
        let largest_nu = match job.formulation.task() {
            Task::NuSvc => job.largest_nu(Some(folds), self.nested.then_some(splits))?,
            _ => 1.0,
        };
        let mut axes = Vec::new();
        for (name, _) in job.formulation.parameters() {
            // Beside a grid, only the first parameter varies of itself.
            let varies = axes.is_empty() || self.grids.is_empty();
            axes.push(match (self.grid_of(name), self.trainer.form.get(name), name) {
                (Some(grid), ..) => grid.axis(is_random),
                (_, Some(value), _) => Axis::numbers(name, [value]),
                (.., "epsilon") => defaults.epsilon(),
                (.., "nu") => defaults.nu(largest_nu, varies),
                _ => defaults.c(&kernels[0])?,
            });
        }
        let mut kernel_axes = self.given_axes(&kernels)?;
        for (spec, own) in kernels.iter().zip(&mut kernel_axes) {
            if self.grids.is_empty() {
                own.extend(defaults.axis(spec)?);
            }
            let list = |axis: &Axis| match axis.values() {
                [first, .., last] if is_random && first.number().is_some() => {
                    format!("{} from {first} to {last}", axis.name())
                }
                all => format!("{} = {}", axis.name(), some_of(all, all.len())),
            };
            let lists: Vec<_> = own.iter().chain(&axes).map(list).collect();
            let with = if lists.is_empty() { "" } else { " with " };
            monitor.report(Event::Note(&format!("trying {spec}{with}{}", lists.join("; "))))?;
        }
        let has_start = self.grids.is_empty()
            && (!self.kernels.is_empty() || kernels[0].is(defaults.kernel()))
            && job.formulation.get("nu").is_none_or(|nu| nu <= largest_nu);
        let start = has_start.then(|| Point::new(job.formulation));
        Ok(Plan { kernels, axes, kernel_axes, start })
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

    /// The figures of a [nested](Tuner::nested) search. No target precision applies to them.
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
        self.trainer.fit_job(&job, Some(self.choices.clone()), monitor)
    }
}
