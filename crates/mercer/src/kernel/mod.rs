//! From a kernel's name to the kernel itself.

mod keys;
mod list;
mod sequences;
mod spec;
mod spread;
mod strings;
mod vectors;

use std::sync::Arc;

use mercer_io::{Input, SubstitutionMatrix};
use mercer_kernels::graph::{Graph, GraphKernel};
use mercer_kernels::string::{Alphabet, Sequences, StringKernel, Substitution};
use mercer_kernels::text::Symbols;
use mercer_kernels::vector::Polynomial;
use mercer_kernels::{Kernel, KernelSum, Samples};
use sprs::CsMat;

use keys::Keys;
use list::Build;
pub(crate) use sequences::default_for;
use sequences::{Mapped, words};
pub use spec::KernelSpec;
pub(crate) use spec::Term;
pub(crate) use spread::Spread;
use vectors::Scale;

use crate::space::Points;
use crate::{Error, Kind, Network, Result, Scaling, Task, TextOptions};

/// What a user has said about the kernel. The data decides the rest.
#[derive(Clone, Debug, Default)]
pub(crate) struct Choice {
    pub spec: Option<KernelSpec>,
    pub alphabet: Option<Alphabet>,
    pub text: TextOptions,
    pub network: Option<Arc<Network>>,
    /// It says what the labels mean, by which terms may be chosen.
    pub task: Option<Task>,
    pub scaling: Option<Scaling>,
}

/// A kernel, and the specification from which it can be built again with no data.
pub(crate) struct Built<S: Samples + ?Sized> {
    pub spec: KernelSpec,
    pub kernel: Box<dyn Kernel<S>>,
}

impl Choice {
    pub fn spec_or(&self, default: &str) -> Result<KernelSpec> {
        self.spec.clone().map_or_else(|| default.parse(), Ok)
    }

    /// Refuses options that are for another kind of data.
    pub fn check(&self, kind: Kind) -> Result<()> {
        if let Some(spec) = self.spec.as_ref().filter(|spec| !spec.takes(kind)) {
            let fitting = list::KERNELS.iter().filter(|entry| entry.takes(kind));
            let names = fitting.map(|entry| entry.name).collect::<Vec<_>>().join(", ");
            return Err(Error::usage(format!(
                "kernel {spec} takes {}, but the input holds {kind}; for those use {names}",
                spec.kinds().map(|kind| kind.to_string()).collect::<Vec<_>>().join(" or ")
            )));
        }
        let misfits = [
            (self.alphabet.is_some() && kind != Kind::Sequences).then_some("--alphabet"),
            (self.network.is_some() && kind != Kind::Nodes).then_some("--graph"),
            (self.scaling.is_some() && kind != Kind::Vectors).then_some("--scale"),
            self.text.given().next().map(|(flag, _)| flag).filter(|_| kind != Kind::Documents),
        ];
        match misfits.into_iter().flatten().next() {
            Some(option) => Err(Error::usage(format!("{option} does not apply to {kind}"))),
            None => Ok(()),
        }
    }
}

impl Built<Sequences> {
    pub fn sequences(spec: &KernelSpec, alphabet: &Alphabet) -> Result<Self> {
        Self::sum(spec.build_terms(|build, keys| match build {
            Build::Words(build, _) => Some(words(*build, keys, alphabet).map(|k| Box::new(k) as _)),
            Build::Mapped(build) => Some(build(keys, alphabet).map(|k| k as _)),
            Build::Sequences(build) => Some(build(keys, alphabet)),
            _ => None,
        })?)
    }
}

impl Built<CsMat<f64>> {
    pub fn vectors(spec: &KernelSpec, scale: Scale<'_>) -> Result<Self> {
        Self::sum(spec.build_terms(|build, keys| match build {
            Build::Vectors(build) => {
                Some(build(keys, scale).map(|k| k as Box<dyn Kernel<CsMat<f64>>>))
            }
            _ => None,
        })?)
    }
}

impl Built<Points> {
    pub fn points(spec: &KernelSpec, scale: Scale<'_>) -> Result<Self> {
        Self::sum(spec.build_terms(|build, keys| match build {
            Build::Vectors(build) => Some(build(keys, scale).map(|k| k as Box<dyn Kernel<Points>>)),
            _ => None,
        })?)
    }
}

impl Built<Symbols> {
    pub fn symbols(spec: &KernelSpec, training: &Symbols) -> Result<Self> {
        Self::sum(spec.build_terms(|build, keys| match build {
            Build::Strings(own) => {
                Some(strings::text(*own, keys, training).map(|k| Box::new(k) as _))
            }
            _ => None,
        })?)
    }
}

impl Built<[usize]> {
    pub fn nodes(spec: &KernelSpec, graph: &Graph) -> Result<Self> {
        let (spec, terms) = spec.graph_terms(graph)?;
        Self::sum((spec, terms.into_iter().map(|(weight, k)| (weight, Box::new(k) as _)).collect()))
    }
}

impl<S: Samples + ?Sized + 'static> Built<S> {
    fn sum((spec, mut terms): Terms<Box<dyn Kernel<S>>>) -> Result<Self> {
        let kernel = match terms[..] {
            [(1.0, _)] => terms.remove(0).1,
            _ => Box::new(KernelSum::new(terms)?),
        };
        Ok(Self { spec, kernel })
    }
}

/// A specification with every value that was used, and each of its kernels with its weight.
type Terms<K> = (KernelSpec, Vec<(f64, K)>);

impl KernelSpec {
    /// Reads the files that `matrix=` names.
    pub(crate) fn with_files_read(mut self) -> Result<Self> {
        for term in &mut self.terms {
            if let (Some(path), None) = (term.values.get("matrix"), &term.matrix) {
                let matrix = SubstitutionMatrix::read(Input::open(path)?)?;
                let letters = String::from_utf8_lossy(matrix.letters());
                term.matrix = Some(Substitution::new(&letters, matrix.scores().to_vec())?);
            }
        }
        Ok(self)
    }

    /// Its kernels, if all compare the words of sequences.
    pub(crate) fn word_terms(&self, alphabet: &Alphabet) -> Result<Terms<StringKernel>> {
        self.build_terms(|build, keys| match build {
            Build::Words(build, _) => Some(words(*build, keys, alphabet)),
            _ => Some(Err(keys.error("it does not compare words of one length, as `gkm` does"))),
        })
    }

    /// Its kernels, if all may have an explicit feature map.
    pub(crate) fn mapped_terms(&self, alphabet: &Alphabet) -> Result<Terms<Box<dyn Mapped>>> {
        self.build_terms(|build, keys| match build {
            Build::Words(build, _) => Some(words(*build, keys, alphabet).map(|k| Box::new(k) as _)),
            Build::Mapped(build) => Some(build(keys, alphabet)),
            _ => Some(Err(keys.error("it has no explicit feature map; `spectrum` has one"))),
        })
    }

    /// The kernel and its weight, if this is one `poly` whose `gamma` is known.
    pub(crate) fn polynomial(&self) -> Result<Option<(f64, Polynomial)>> {
        if self.terms.len() > 1 || !self.is("poly") {
            return Ok(None);
        }
        let no_gamma = |_| Err(Error::data("gamma is missing"));
        Ok(self.build_terms(|_, keys| Some(vectors::polynomial(keys, &no_gamma)))?.1.pop())
    }

    /// The sum of its terms' weights.
    pub(crate) fn weight(&self) -> Result<f64> {
        Ok(self.build_terms(|_, _| Some(Ok(())))?.1.iter().map(|(weight, ())| weight).sum())
    }

    pub(crate) fn graph_terms(&self, graph: &Graph) -> Result<Terms<GraphKernel>> {
        self.build_terms(|build, keys| {
            matches!(build, Build::Graph).then(|| strings::graph(keys, graph))
        })
    }

    /// Builds each term in the first of its ways for which `build` gives something.
    fn build_terms<K>(
        &self,
        build: impl Fn(&Build, &mut Keys<'_>) -> Option<Result<K>>,
    ) -> Result<Terms<K>> {
        let (mut terms, mut kernels) = (Vec::new(), Vec::new());
        for term in &self.terms {
            let mut keys = Keys::new(term);
            let kernel = term.entry.builds.iter().find_map(|way| build(way, &mut keys));
            let kernel =
                kernel.unwrap_or_else(|| Err(term.error("it does not take these records")));
            let kernel = kernel.map_err(|error| match error {
                Error::Gram(error @ mercer_gram::Error::Parameter { .. }) => term.error(error),
                other => other,
            })?;
            kernels.push((keys.optional("weight")?.unwrap_or(1.0), kernel));
            terms.push(keys.finish()?);
        }
        Ok((Self { terms }, kernels))
    }
}
