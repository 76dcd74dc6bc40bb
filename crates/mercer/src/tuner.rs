//! The search for the best kernel and C.

use std::borrow::Cow;

use mercer_data::Dataset;
use mercer_data::messages::some_of;
use mercer_gram::setting::{CLASS_WEIGHT, GRID};
use mercer_gram::{Monitor, ProgressOnly, Silent, Task};
use mercer_select::{Axis, Folds, OutOfFold, Point, Search, Tuning};

use crate::encode::choose_alphabet;
use crate::selection::{
    Defaults, Grams, Splits, WEIGHTING, at_candidate, is_balanced, with_values,
};
use crate::train::{Choices, ClassWeights, Job, Trainer, misfit, setting_of};
use crate::warnings::WarningCollector;
use crate::{
    Alphabet, Error, Formulation, Grid, KernelSpec, Model, Result, TextOptions, Validation,
};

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
    data: Cow<'a, Dataset>,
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
        let kernels = Vec::from_iter(trainer.kernel.spec.take());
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
        let (formulation, problem) = (self.trainer.formulation()?, &self.trainer.problem);
        self.kernels.iter().try_for_each(|spec| problem.check_kernel(spec))?;
        let varies = |name| self.grid_of(name).is_some();
        for name in Formulation::PARAMETERS.iter().copied().filter(|&name| varies(name)) {
            let option = GRID.to(name);
            formulation.with(name, 1.0).ok_or_else(|| misfit(&option, name, formulation))?;
            let (rivals, what) = match name {
                "C" | "lambda" => (&["C", "lambda"][..], "the cost"),
                _ => (&[name][..], name),
            };
            let given = rivals.iter().find(|rival| problem.get(rival).is_some());
            let both = (name == "C" && varies("lambda")).then(|| GRID.to("lambda"));
            if let Some(other) = given.map(|own| setting_of(own).to_string()).or(both) {
                return Err(Error::usage(format!(
                    "{option} and {other} both set {what}; drop one"
                )));
            }
        }
        let has_weights = formulation.task().is_classification() && !problem.hard_margin;
        for (place, grid) in self.grids.iter().enumerate() {
            let fault = match grid.key.as_str() {
                key if self.grids[..place].iter().any(|other| other.key == key) => {
                    "is given twice; list its values together".into()
                }
                WEIGHTING if !has_weights => "applies only to classes with a soft margin".into(),
                WEIGHTING if self.trainer.has_class_weights() => {
                    format!("and {CLASS_WEIGHT} both set the weights; drop one")
                }
                _ => continue,
            };
            return Err(Error::usage(format!("{} {fault}", GRID.to(&grid.key))));
        }
        if self.kernels.is_empty() { Ok(()) } else { self.given_axes(&self.kernels).map(drop) }
    }

    /// Cross-validates each point on the same folds. One that fails is recorded and passed over.
    pub fn search<'a>(&self, data: &'a Dataset, monitor: &dyn Monitor) -> Result<Tuned<'a>> {
        self.check()?;
        let (trainer, kept) = self.starting_trainer().useful_fields(data, monitor)?;
        let data = &*kept;
        for spec in &self.kernels {
            trainer.kernel.with_spec(spec.clone()).check(data)?;
        }
        let job = Job::new(&trainer, data, monitor)?;
        job.check_outliers(true)?;
        WarningCollector::run(data, monitor, |collector| {
            let choose =
                |all| choose_alphabet(job.kernel.alphabet.as_ref(), all, data.origins(), &Silent);
            let alphabet = data.sequences().map(choose).transpose()?;
            let splits = Splits::new(&job, collector)?;
            let folds = splits.all(collector)?;
            let plan = self.plan(&job, alphabet.as_ref(), (&folds, &splits), collector)?;
            let settings = plan.kernels.iter().map(|spec| job.kernel.with_spec(spec.clone()));
            let grams = Grams::new(&job, settings.collect(), collector);
            collector.count(data);
            collector.flush()?;

            let (tuning, mut choices) = self.run(&job, &plan, &grams, &folds, collector)?;
            let &Point { formulation, ref candidate, .. } = &tuning.best().point;
            let spec = with_values(&plan.kernels[candidate.kernel], candidate);
            let mut trainer = job.settled(spec.clone(), formulation, &choices);
            trainer.kernel.text = at_candidate(&trainer.kernel, candidate).text;
            if is_balanced(candidate) {
                trainer = trainer.class_weights(ClassWeights::Balanced);
            }
            let held = job.complete(&mut choices, tuning.out_of_fold().clone(), collector);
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
                let (mut winners, quiet) = (Vec::new(), &ProgressOnly(collector));
                let held = OutOfFold::nest(&folds, |fold| -> Result<_> {
                    let inner = splits.within(fold.training(0))?;
                    let (found, choices) = self.run(&job, &plan, &grams, &inner, quiet)?;
                    let (winner, weights) = (&found.best().point, choices.weights.as_deref());
                    winners.push(winner.clone());
                    choices.apply(job.weighted(weights, collector).run(&grams, fold, winner)?)
                })?;
                nested = Some((judge(held)?, winners));
            }
            let (data, kernels) = (kept.clone(), plan.kernels);
            Ok(Tuned { data, trainer, kernels, tuning, choices, validation, nested })
        })
    }

    /// The trainer, told of the first kernel, and that a grid leaves the cost or the weights no
    /// longer open.
    fn starting_trainer(&self) -> Trainer {
        let mut trainer = self.trainer.clone();
        trainer.kernel.spec = self.kernels.first().cloned().and_then(KernelSpec::named);
        for name in ["C", "lambda"].into_iter().filter(|name| self.grid_of(name).is_some()) {
            trainer.problem.set(name, 1.0);
        }
        if self.grids.iter().any(|grid| grid.key == WEIGHTING) {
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
        let (cv, (weights, _)) = (&self.trainer.cv, job.weigh(grams, folds, monitor)?.unzip());
        let settings = job.weighted(weights.as_deref(), monitor);
        let search = Search::new(settings, job.formulation, plan.axes.clone())
            .metric(job.metric)
            .will_calibrate(cv.is_needed())
            .mind_labels(cv.metric.is_none() && !cv.is_needed());
        let search = plan.kernel_axes.iter().cloned().fold(search, Search::kernel);
        let search = plan.start.iter().cloned().fold(search, Search::start);
        let search = job.cut(folds.members()).into_iter().fold(search, Search::cut);
        let search = self.random.iter().fold(search, |own, &n| own.random(n, cv.folding.seed));
        let tuning = search.run(grams, folds)?;
        let (cut, calibration) = (tuning.best().cut, job.calibrate(tuning.out_of_fold())?);
        Ok((tuning, Choices { weights, cut, calibration, threshold: None }))
    }

    /// Fills in the defaults, and tells the log what will be tried.
    fn plan(
        &self,
        job: &Job<'_>,
        alphabet: Option<&Alphabet>,
        (folds, splits): (&Folds, &Splits<'_>),
        monitor: &dyn Monitor,
    ) -> Result<Plan> {
        let is_random = self.random.is_some();
        let defaults = Defaults { job, alphabet, is_random };
        let is_of_problem = |grid: &Grid| grid.parameter(&[]).is_some() || grid.key == WEIGHTING;
        let kernels: Vec<KernelSpec> = match (&self.kernels[..], &self.grids[..]) {
            ([], []) if !self.only_start => defaults.kernels()?,
            ([], grids) if grids.iter().all(is_of_problem) => vec![defaults.kernel()?],
            ([], _) => vec![defaults.single()?],
            (given, _) => {
                let settle =
                    |spec: &KernelSpec| spec.clone().named().map_or_else(|| defaults.kernel(), Ok);
                given.iter().map(settle).collect::<Result<_>>()?
            }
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
            axes.push(match (self.grid_of(name), self.trainer.problem.get(name), name) {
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
                own.extend(defaults.terms(spec));
            }
            let list = |axis: &Axis| match axis.values() {
                [first, .., last] if is_random && first.number().is_some() => {
                    format!("{} from {first} to {last}", axis.name())
                }
                all => format!("{} = {}", axis.name(), some_of(all, all.len())),
            };
            let lists: Vec<_> = own.iter().chain(&axes).map(list).collect();
            let with = if lists.is_empty() { "" } else { " with " };
            monitor.note(&format!("trying {spec}{with}{}", lists.join("; ")))?;
        }
        let has_start =
            self.grids.is_empty() && job.formulation.get("nu").is_none_or(|nu| nu <= largest_nu);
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

    /// The other values of a point: the class weights, and the options of documents.
    pub fn others_at<'p>(&self, point: &'p Point) -> impl Iterator<Item = (&'p str, String)> {
        let values =
            point.candidate.values.iter().map(|(key, own)| (key.as_str(), own.to_string()));
        values.filter(|(key, _)| *key == WEIGHTING || TextOptions::has(key))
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
        Job::new(&self.trainer, &self.data, &Silent)?.fit(Some(self.choices.clone()), monitor)
    }
}
