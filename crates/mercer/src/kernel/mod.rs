//! From a kernel's name to the kernel itself.

mod keys;
mod list;
mod spec;

use mercer_gram::{Event, Monitor};
use mercer_io::{Input, SubstitutionMatrix};
use mercer_kernels::string::{Alphabet, Sequences, StringKernel, Substitution};
use mercer_kernels::vector::scale_gamma;
use mercer_kernels::{Kernel, KernelSum, Samples};
use sprs::CsMat;

use keys::Keys;
use list::{Build, Scale};
pub use spec::KernelSpec;
pub(crate) use spec::Term;

use crate::data::{Columns, Origins};
use crate::{Error, Kind, Result, alphabets};

/// What a user has said about the kernel. The data decides the rest.
#[derive(Clone, Debug, Default)]
pub(crate) struct Choice {
    pub spec: Option<KernelSpec>,
    pub alphabet: Option<Alphabet>,
}

/// A kernel, and the specification from which it can be built again with no data.
pub(crate) struct Built<S: Samples> {
    pub spec: KernelSpec,
    pub kernel: Box<dyn Kernel<S>>,
}

impl Choice {
    pub fn for_sequences(
        &self,
        sequences: &Sequences,
        origins: &Origins,
        monitor: &dyn Monitor,
    ) -> Result<(Built<Sequences>, Alphabet)> {
        self.check(Kind::Sequences)?;
        let alphabet = alphabets::choose(self.alphabet.as_ref(), sequences, origins, monitor)?;
        let mut spec = self.spec_or(list::default_for(&alphabet))?;
        for term in &mut spec.terms {
            if let (Some(path), None) = (term.values.get("matrix"), &term.matrix) {
                let matrix = SubstitutionMatrix::read(Input::open(path)?)?;
                let letters = String::from_utf8_lossy(matrix.letters());
                term.matrix = Some(Substitution::new(&letters, matrix.scores().to_vec())?);
            }
        }
        let built = Built::strings(&spec, &alphabet)?;
        monitor.report(Event::Note(&format!("kernel: {}", built.spec)))?;
        Ok((built, alphabet))
    }

    pub fn for_vectors(
        &self,
        matrix: &CsMat<f64>,
        columns: &Columns,
        monitor: &dyn Monitor,
    ) -> Result<Built<CsMat<f64>>> {
        self.check(Kind::Vectors)?;
        let scale = || Ok(scale_gamma(matrix, columns.span())?);
        let built = Built::vectors(&self.spec_or("rbf")?, &scale)?;
        monitor.report(Event::Note(&format!("kernel: {}", built.spec)))?;
        Ok(built)
    }

    pub fn for_kernel_values(&self, monitor: &dyn Monitor) -> Result<KernelSpec> {
        self.check(Kind::KernelValues)?;
        monitor.report(Event::Note("kernel: precomputed"))?;
        self.spec_or("precomputed")
    }

    fn spec_or(&self, default: &str) -> Result<KernelSpec> {
        self.spec.clone().map_or_else(|| default.parse(), Ok)
    }

    /// Refuses options that are for another kind of data.
    pub fn check(&self, kind: Kind) -> Result<()> {
        if let Some(spec) = self.spec.as_ref().filter(|spec| spec.kind() != kind) {
            let fitting = list::KERNELS.iter().filter(|entry| entry.kind() == kind);
            let names = fitting.map(|entry| entry.name).collect::<Vec<_>>().join(", ");
            return Err(Error::usage(format!(
                "kernel {spec} takes {}, but the input holds {kind}; for those use {names}",
                spec.kind()
            )));
        }
        if self.alphabet.is_some() && kind != Kind::Sequences {
            return Err(Error::usage(format!("--alphabet does not apply to {kind}")));
        }
        Ok(())
    }
}

impl Built<Sequences> {
    pub fn strings(spec: &KernelSpec, alphabet: &Alphabet) -> Result<Self> {
        let (spec, terms) = spec.string_terms(alphabet)?;
        Self::sum(
            spec,
            terms.into_iter().map(|(weight, term)| (weight, Box::new(term) as _)).collect(),
        )
    }
}

impl Built<CsMat<f64>> {
    pub fn vectors(spec: &KernelSpec, scale: Scale<'_>) -> Result<Self> {
        let (spec, terms) = spec.build_terms(|build, keys| match build {
            Build::Vectors(build) => build(keys, scale),
            _ => Err(keys.error("it does not take vectors")),
        })?;
        Self::sum(spec, terms)
    }
}

impl<S: Samples + 'static> Built<S> {
    fn sum(spec: KernelSpec, mut terms: Vec<(f64, Box<dyn Kernel<S>>)>) -> Result<Self> {
        let kernel = match terms[..] {
            [(1.0, _)] => terms.remove(0).1,
            _ => Box::new(KernelSum::new(terms)?),
        };
        Ok(Self { spec, kernel })
    }
}

impl KernelSpec {
    /// The resolved specification, and each of its string kernels with its weight.
    pub(crate) fn string_terms(
        &self,
        alphabet: &Alphabet,
    ) -> Result<(Self, Vec<(f64, StringKernel)>)> {
        self.build_terms(|build, keys| match build {
            Build::Strings(build) => {
                let builder = build(keys, alphabet.clone())?;
                list::finish_string(keys, builder)
            }
            _ => Err(keys.error("it does not take sequences")),
        })
    }

    fn build_terms<K>(
        &self,
        build: impl Fn(&Build, &mut Keys<'_>) -> Result<K>,
    ) -> Result<(Self, Vec<(f64, K)>)> {
        let (mut terms, mut kernels) = (Vec::new(), Vec::new());
        for term in &self.terms {
            let mut keys = Keys::new(term);
            let kernel = build(&term.entry.build, &mut keys).map_err(|error| match error {
                Error::Kernel(error @ mercer_gram::Error::Parameter { .. }) => term.error(error),
                other => other,
            })?;
            kernels.push((keys.optional("weight")?.unwrap_or(1.0), kernel));
            terms.push(keys.finish()?);
        }
        Ok((Self { terms }, kernels))
    }
}
