//! Each candidate's Gram matrix over all the records, with nothing fitted to a held-out one.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use mercer_gram::{Event, Gram, Monitor, Silent};
use mercer_kernels::string::Alphabet;
use mercer_kernels::text::Symbols;
use mercer_kernels::vector::{Distances, Rbf};
use mercer_select::{Candidate, GramSource};
use mercer_text::Counts;
use sprs::CsMat;

use super::Job;
use super::grid::{is_balanced, with_values};
use crate::data::Content;
use crate::kernel::{Built, Choice, Term};
use crate::space::{Basis, Coding, Fitted, Points, Strings, Terms};
use crate::text_options::View;
use crate::{Error, KernelSpec, Kind, Result, Scaling, Task, alphabets};

/// Whether a kernel takes anything from the training records: a vocabulary, a scaling,
/// `gamma=scale`, or the number of letters.
pub(super) fn is_fitted(spec: &KernelSpec, job: &Job<'_>) -> bool {
    let is_scaled = |term: &Term| {
        let gamma = term.values.get("gamma");
        term.entry.keys().any(|key| key == "gamma")
            && !term.values.contains_key("sigma")
            && gamma.is_none_or(|gamma| gamma.eq_ignore_ascii_case("scale"))
    };
    let counts_letters =
        |term: &Term| term.entry.name == "mismatch" && !term.values.contains_key("letters");
    match &job.data.content {
        Content::Documents(_) => spec.takes(Kind::Vectors) || spec.terms.iter().any(counts_letters),
        Content::Vectors(all) => {
            spec.terms.iter().any(is_scaled)
                || Coding::is_learnt(job.choice.scaling_for(all, Some(spec)), all)
        }
        Content::Sequences(_) | Content::Nodes | Content::KernelValues { .. } => false,
    }
}

/// The records are read once, whatever the number of folds and candidates.
pub(super) struct Grams<'a> {
    job: &'a Job<'a>,
    pub kernels: Vec<KernelSpec>,
    pub alphabet: Option<Alphabet>,
    monitor: ProgressOnly<'a>,
    /// For `diffusion`, which has defaults of its own, and for the other kernels.
    counts: [OnceLock<Counts>; 2],
    /// As characters, and as words.
    strings: [OnceLock<Symbols>; 2],
}

/// The log tells of what is fitted to all the records, not of each fold's.
pub(super) struct ProgressOnly<'a>(pub &'a dyn Monitor);

impl Monitor for ProgressOnly<'_> {
    fn event(&self, event: &Event<'_>) -> ControlFlow<()> {
        match event {
            Event::Progress(_) => self.0.event(event),
            _ => ControlFlow::Continue(()),
        }
    }
}

/// What the candidates of one visit share.
#[derive(Default)]
struct Shared {
    /// The fold's weighted terms, in the places of [`Grams::counts`].
    weighed: [OnceLock<CsMat<f64>>; 2],
    /// The fold's vectors, if standardised and if not: kernels may differ in their default.
    coded: [OnceLock<(Fitted, Points)>; 2],
    /// Only during a run of several Gaussian kernels.
    distances: Option<OnceLock<Option<Distances>>>,
}

/// The share of the cache size that distances may take, so that the solver can still hold the whole
/// Gram matrix.
const FOR_DISTANCES: f64 = 0.46;

impl<'a> Grams<'a> {
    pub fn new(
        job: &'a Job<'a>,
        kernels: Vec<KernelSpec>,
        monitor: &'a dyn Monitor,
    ) -> Result<Self> {
        let (given, data) = (job.choice.alphabet.as_ref(), job.data);
        let choose = |all| alphabets::choose(given, all, &data.origins, &Silent);
        Ok(Self {
            job,
            kernels,
            alphabet: data.sequences().map(choose).transpose()?,
            monitor: ProgressOnly(monitor),
            counts: Default::default(),
            strings: Default::default(),
        })
    }

    fn spec(&self, candidate: &Candidate) -> KernelSpec {
        with_values(&self.kernels[candidate.kernel], candidate)
    }

    fn lend(
        &self,
        spec: KernelSpec,
        train: &[usize],
        Shared { weighed, coded, distances }: &Shared,
        lend: &mut dyn FnMut(&dyn Gram) -> mercer_gram::Result<()>,
    ) -> Result<()> {
        let (Job { data, labels, trainer, choice, .. }, monitor) = (self.job, &self.monitor);
        trainer.form.check_kernel(&spec)?;
        Ok(match (&data.content, &self.alphabet) {
            (Content::Sequences(all), Some(alphabet)) => {
                let built = Built::sequences(&spec.with_files_read()?, alphabet)?;
                lend(&*built.kernel.gram(all, monitor)?)
            }
            (Content::Vectors(all), _) => {
                let scaling = choice.scaling_for(all, Some(&spec));
                let (fitted, x) = once(&coded[usize::from(scaling == Scaling::Standard)], || {
                    let fitted = Coding::fit(scaling, all, train)?;
                    fitted.points(all).map(|points| (fitted, points))
                })?;
                let built =
                    Built::points(&spec, &|by| by.gamma(x, Some(train), || fitted.gamma()))?;
                let bytes = (FOR_DISTANCES * trainer.solver.get_cache_size() as f64) as u64;
                if let (Some(cell), Some(kernel)) = (distances, gaussian(&built.spec))
                    && let Some(stored) = once(cell, || Ok(Distances::within(bytes, x, monitor)?))?
                {
                    return Ok(lend(&stored.gram(kernel))?);
                }
                lend(&*built.kernel.gram(x, monitor)?)
            }
            (Content::Documents(all), _) if spec.view()? == View::Terms => {
                let way = usize::from(spec.is("diffusion"));
                let counts = once(&self.counts[way], || {
                    Terms::count(choice, &spec, &Vec::from_iter(all.iter()), monitor)
                })?;
                let x = once(&weighed[way], || {
                    let pipeline = Terms::learn(counts, train, Some(labels))?;
                    Ok(pipeline.weigh(counts)?.into_matrix())
                })?;
                let by_variance = || Terms::scale(&Terms::rows(x, train));
                let built = Built::vectors(&spec, &|by| by.gamma(x, Some(train), by_variance))?;
                lend(&*built.kernel.gram(x, monitor)?)
            }
            (Content::Documents(all), _) => {
                let x = once(&self.strings[usize::from(spec.view()? == View::Words)], || {
                    Ok(Strings::fit(choice, &spec, &Vec::from_iter(all.iter()), monitor)?.samples)
                })?;
                let built = Built::symbols(&spec, &x.select(train)?)?;
                lend(&*built.kernel.gram(x, monitor)?)
            }
            _ => {
                let choice = Choice { spec: Some(spec), ..choice.clone() };
                lend(&*Basis::fit(&choice, data, monitor)?.space().gram(data, monitor)?)
            }
        }?)
    }
}

impl GramSource for Grams<'_> {
    fn visit(
        &self,
        train: &[usize],
        candidates: &[&Candidate],
        lend: &mut dyn FnMut(usize, &dyn Gram) -> mercer_gram::Result<()>,
    ) -> mercer_gram::Result<()> {
        let mut shared = Shared::default();
        let (is_one_class, labels) =
            (self.job.formulation.task() == Task::OneClass, &self.job.labels);
        let is_learnt = |&i: &usize| !is_one_class || labels.of(i) == [1];
        let train = &Vec::from_iter(train.iter().copied().filter(is_learnt));
        for (place, candidate) in candidates.iter().enumerate() {
            let spec = self.spec(candidate);
            if !spec.is("rbf") {
                shared.distances = None;
            } else if candidates.get(place + 1).is_some_and(|next| self.spec(next).is("rbf")) {
                shared.distances.get_or_insert_default();
            }
            let lent = self.lend(spec, train, &shared, &mut |k| lend(place, k));
            lent.map_err(|error| match self.job.data.name_record(error) {
                Error::Cancelled => mercer_gram::Error::Cancelled,
                Error::Gram(error) => error,
                other => mercer_gram::Error::Other(Box::new(other)),
            })?;
        }
        Ok(())
    }

    fn is_fitted(&self, candidate: &Candidate) -> bool {
        is_fitted(&self.spec(candidate), self.job)
    }

    fn is_balanced(&self, candidate: &Candidate) -> bool {
        is_balanced(candidate)
    }
}

/// The kernel of a built specification, if it is a plain Gaussian.
fn gaussian(spec: &KernelSpec) -> Option<Rbf> {
    let [term] = &spec.terms[..] else { return None };
    let number = |key: &str| term.values.get(key)?.parse::<f64>().ok();
    if !spec.is("rbf") || number("weight").is_some_and(|weight| weight != 1.0) {
        return None;
    }
    number("sigma").map(Rbf::from_sigma).or_else(|| number("gamma").map(Rbf::new))?.ok()
}

fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}
