//! From what a user has said about the kernel, and some training records, to a fitted kernel.

use std::sync::Arc;

use mercer_data::messages::short;
use mercer_data::{Content, Dataset, Kind, RowKind, Vectors};
use mercer_gram::ProgressOnly;
use mercer_gram::setting::{ALPHABET, GRAPH, SCALE};
use mercer_kernels::vector::scale_gamma;
use mercer_seq::Sequences;
use mercer_weights::Evidence;

use super::weighing::Witnesses;
use super::{FittedKernel, KernelSpec, MatrixColumns, Spread, Term, VectorValues, default_kernel};
use crate::encode::{
    Coding, Fold, Letters, Network, Nodes, Scaling, Strings, Terms, TextOptions, View,
};
use crate::relatives::distinct;
use crate::{Alphabet, Error, Monitor, Result, Silent};

/// What a user has said about the kernel. The data decides the rest.
#[derive(Clone, Debug, Default)]
pub(crate) struct KernelSettings {
    /// `None` for `auto`.
    pub spec: Option<KernelSpec>,
    /// What `auto` comes to for each field, where its size or its alphabet decide.
    pub of_fields: Vec<Option<KernelSpec>>,
    pub alphabet: Option<Alphabet>,
    pub text: TextOptions,
    pub network: Option<Arc<Network>>,
    pub scaling: Option<Scaling>,
}

impl KernelSettings {
    pub fn with_spec(&self, spec: KernelSpec) -> Self {
        Self { spec: spec.named(), ..self.clone() }
    }

    /// Refuses settings that are for another kind of data.
    pub fn check(&self, data: &Dataset) -> Result<()> {
        self.check_kinds(data.kind(), |own| data.has(own))
    }

    /// `has` says which kinds of field records of this `kind` have.
    pub fn check_kinds(&self, kind: Kind, has: impl Fn(Kind) -> bool + Copy) -> Result<()> {
        if let Some(spec) = self.spec.as_ref().filter(|spec| !spec.kinds().into_iter().any(has)) {
            let fitting = Term::all().filter(|term| term.kinds.iter().copied().any(has));
            let names = fitting.map(|term| term.name).collect::<Vec<_>>().join(", ");
            return Err(Error::usage(format!(
                "kernel {spec} takes {}, but the input holds {kind}; for those use {names}",
                spec.kinds().iter().map(Kind::to_string).collect::<Vec<_>>().join(" or ")
            )));
        }
        let misfits = [
            (self.alphabet.is_some() && !has(Kind::Sequences)).then_some(ALPHABET),
            (self.network.is_some() && !has(Kind::Nodes)).then_some(GRAPH),
            (self.scaling.is_some() && !has(Kind::Vectors)).then_some(SCALE),
            self.text.given().next().filter(|_| !has(Kind::Documents)).map(|own| own.0),
        ];
        match misfits.into_iter().flatten().next() {
            Some(setting) => Err(Error::usage(format!("{setting} does not apply to {kind}"))),
            None => Ok(()),
        }
    }

    /// Fits the encoder and the kernel to the fold's rows. The samples are all the records.
    ///
    /// Training and every fold of cross-validation come through here, and nothing else learns from data.
    pub fn fit(&self, fold: &Fold<'_>, monitor: &dyn Monitor) -> Result<FittedKernel> {
        self.check(fold.data)?;
        if fold.data.kind() == Kind::Fields {
            return self.fit_fields(fold, monitor);
        }
        let kernel = self.fit_terms(&self.choose(fold, monitor)?, fold, monitor)?;
        monitor.note(&format!("kernel: {}", kernel.spec()))?;
        if let FittedKernel::Sequences(fitted) = &kernel {
            fitted.summary().iter().try_for_each(|summary| monitor.note(summary))?;
        }
        Ok(kernel)
    }

    /// The terms, with their weights.
    pub(super) fn choose(&self, fold: &Fold<'_>, monitor: &dyn Monitor) -> Result<KernelSpec> {
        if let Some(sum) = self.spec.as_ref().filter(|spec| spec.is_learnt) {
            let Some(witnesses) = Witnesses::of(fold)? else {
                return Err(Error::usage(format!(
                    "the weights of {sum} are learnt in training; train a model, and give that or \
                     the kernel that it logs"
                )));
            };
            // An encoder tells the log what it has chosen only when it is first fitted.
            self.fit_terms(sum, fold, monitor)?;
            return sum.with_weights(&self.weigh(sum, (fold, &witnesses), monitor)?.weights());
        }
        let (None, Content::Sequences(all)) = (&self.spec, fold.data.content()) else {
            return self.spec_or_default(fold.data.kind());
        };
        let letters = Letters::fit(self.alphabet.as_ref(), all, fold, monitor)?.0;
        if letters.alphabet.is_nucleic()
            && let Some(witnesses) = Witnesses::of(fold)?
        {
            return self.choose_for_nucleotides((&letters, all), (fold, &witnesses), monitor);
        }
        default_kernel(Kind::Sequences, Some(&letters.alphabet)).parse()
    }

    /// What the witnesses say of the weight of each term.
    pub(super) fn weigh(
        &self,
        sum: &KernelSpec,
        (fold, witnesses): (&Fold<'_>, &Witnesses),
        monitor: &dyn Monitor,
    ) -> Result<Evidence> {
        // The sum that is chosen gives the same warnings, of all the records.
        let (blind, monitor) = (&fold.without_targets(), &ProgressOnly(monitor));
        let alone =
            |term: &Term| self.fit_blind(&KernelSpec::new(vec![term.clone()])?, blind, monitor);
        witnesses.hear(sum.terms.iter().map(alone), fold.data, monitor, |grams| {
            Evidence::new(grams, &witnesses.targets, monitor)
        })
    }

    /// For a fold without its targets. Terms of text that those had chosen or weighed would seem to
    /// explain them even if the text were noise.
    pub(super) fn fit_blind(
        &self,
        spec: &KernelSpec,
        blind: &Fold<'_>,
        monitor: &dyn Monitor,
    ) -> Result<FittedKernel> {
        let text = TextOptions { top_terms: None, ..self.text.clone() };
        Self { text, ..self.clone() }.fit_terms(spec, blind, monitor)
    }

    /// Fits the encoder, and terms whose weights are known.
    pub(super) fn fit_terms(
        &self,
        spec: &KernelSpec,
        fold: &Fold<'_>,
        monitor: &dyn Monitor,
    ) -> Result<FittedKernel> {
        let (data, rows) = (fold.data, &fold.rows[..]);
        match data.content() {
            Content::Sequences(all) => {
                let encoded = Letters::fit(self.alphabet.as_ref(), all, fold, monitor)?;
                FittedKernel::on_sequences(&with_landmarks(spec, all, fold)?, encoded)
            }
            Content::Vectors(all) => {
                let (learnt, x) = Coding::fit(self.scaling_for(all), all, fold, monitor)?;
                let scale = |spread: Spread| spread.gamma(&*x, rows, || learnt.gamma());
                FittedKernel::on_vectors(spec, (learnt.coding.clone(), x.clone()), &scale)
            }
            Content::Documents(all) if spec.view()? == View::Terms => {
                let (encoder, x) = Terms::fit(
                    self.vectorizer(self.spec.as_ref().unwrap_or(spec))?,
                    all,
                    fold,
                    monitor,
                )?;
                let by_variance = || Ok(scale_gamma(&Terms::rows(&x, rows), x.cols() as u64)?);
                let scale = |spread: Spread| spread.gamma(&*x, rows, by_variance);
                FittedKernel::on_terms(spec, (encoder, x.clone()), &scale)
            }
            Content::Documents(all) => {
                let encoded = Strings::fit(
                    self.vectorizer(self.spec.as_ref().unwrap_or(spec))?,
                    spec.view()?,
                    all,
                    fold,
                    monitor,
                )?;
                FittedKernel::on_strings(spec, encoded, rows)
            }
            Content::Nodes => {
                FittedKernel::on_nodes(spec, Nodes::fit(self.network.as_ref(), data, monitor)?)
            }
            Content::KernelValues { width, .. } => {
                MatrixColumns::fit(spec.clone(), data, *width).map(FittedKernel::Precomputed)
            }
            Content::Fields(_) => unreachable!("each field is fitted alone"),
        }
    }

    /// Whether [`fit`](Self::fit) depends on the fold's rows. If not, one matrix serves every fold.
    pub fn learns(&self, data: &Dataset) -> bool {
        let Ok(spec) = self.spec_or_default(data.kind()) else { return true };
        spec.is_learnt
            || spec
                .terms
                .iter()
                .any(|own| own.kernel.learns(data.kind()) || own.landmarks().is_some())
            || match data.content() {
                Content::Documents(_) => spec.kinds().contains(&Kind::Vectors),
                Content::Vectors(all) => Coding::is_learnt(self.scaling_for(all), all),
                Content::Sequences(_) => self.spec.is_none(),
                Content::Fields(_) => true,
                Content::Nodes | Content::KernelValues { .. } => false,
            }
    }

    pub(super) fn spec_or_default(&self, kind: Kind) -> Result<KernelSpec> {
        self.spec.clone().map_or_else(|| default_kernel(kind, None).parse(), Ok)
    }

    /// The scaling that was asked for, or else the one that suits the rows and the kernel.
    pub fn scaling_for(&self, vectors: &Vectors) -> Scaling {
        let mut kernels = self.spec.iter().flat_map(KernelSpec::kernels);
        let may_be_negative = kernels.all(|kernel| kernel.values() == VectorValues::Any);
        self.scaling.unwrap_or(match vectors.row_kind {
            RowKind::Plain => Scaling::None,
            RowKind::Array | RowKind::Table(_) if may_be_negative => Scaling::Standard,
            _ => Scaling::Max,
        })
    }

    /// The C that suits the small values of a kernel on nodes: 10 over their spread, to two digits.
    /// It is 1 for a normalised kernel.
    pub fn c_for_nodes(&self, data: &Dataset) -> Result<f64> {
        let (encoder, nodes) = Nodes::fit(self.network.as_ref(), data, &Silent)?;
        let (spec, mut spread) = (self.spec_or_default(data.kind())?, 0.0);
        for (weight, kernel) in spec.fit(|term| term.kernel.fit_nodes(encoder.0.graph()))?.1 {
            if kernel.is_normalized() {
                return Ok(1.0);
            }
            spread += weight * kernel.spread(&nodes)?;
        }
        Ok(Some(short(10.0 / spread, 2)).filter(|c| c.is_finite()).unwrap_or(1.0))
    }
}

/// Draws the landmarks of each term that has some from the fold's rows.
fn with_landmarks(spec: &KernelSpec, all: &Sequences, fold: &Fold<'_>) -> Result<KernelSpec> {
    let mut spec = spec.clone();
    for term in &mut spec.terms {
        let Some(most) = term.landmarks() else { continue };
        let places = distinct(fold)?;
        let drawn = match fold.targets.as_ref().filter(|_| term.kernel.finds_neighbours()) {
            Some(targets) => mercer_weights::sample(&targets.select(&places)?, most),
            None => (0..most.min(places.len())).collect(),
        };
        let rows = Vec::from_iter(drawn.into_iter().map(|at| fold.rows[places[at]]));
        (term.drawn, term.neighbours) = (Some(all.select(&rows)?.into()), Default::default());
    }
    Ok(spec)
}
