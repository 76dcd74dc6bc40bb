//! The syntax `NAME:key=value,key=value+NAME…`.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::{Formula, NamedKernel, Term};
use crate::encode::View;
use crate::{Error, Kind, Result};

/// A kernel by name, as in `gkm:l=10,k=6` or `spectrum:k=3+spectrum:k=6,weight=2`.
///
/// Keys that are left out get their values in training, from the alphabet or the data. The
/// specification that a [`Model`](crate::Model) gives back lists them all.
///
/// Before a sum, `auto:` has its weights learnt. `auto` alone is the default, which suits the records.
///
/// ```
/// let spec: mercer::KernelSpec = "RBF: gamma=1e+3 + linear".parse()?;
/// assert_eq!(spec.to_string(), "rbf:gamma=1000+linear");
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct KernelSpec {
    /// All for the same type of samples. Only `auto` has none.
    pub(crate) terms: Vec<Term>,
    /// Whether training finds the weights.
    pub(crate) is_learnt: bool,
}

const AUTO: &str = "auto";

impl KernelSpec {
    pub(crate) fn auto() -> Self {
        Self { terms: Vec::new(), is_learnt: true }
    }

    /// `None` for `auto`, which is to name no kernel.
    pub(crate) fn named(self) -> Option<Self> {
        (!self.terms.is_empty()).then_some(self)
    }

    pub(crate) fn new(terms: Vec<Term>) -> Result<Self> {
        let Some(first) = terms.first() else {
            return Err(Error::usage("no kernel is named"));
        };
        let is_matrix = |term: &Term| term.takes(Kind::KernelValues);
        if terms.len() > 1 && terms.iter().any(is_matrix) {
            return Err(Error::usage("`precomputed` cannot be part of a sum"));
        }
        let fits = |term: &&Term| {
            term.takes(Kind::Vectors) == first.takes(Kind::Vectors)
                && term.kinds.iter().any(|&kind| first.takes(kind))
        };
        if let Some(other) = terms.iter().find(|term| !fits(term)) {
            let (a, b) = (first.name, other.name);
            return Err(Error::usage(format!(
                "`{a}` and `{b}` compare different things, so they cannot be summed"
            )));
        }
        Ok(Self { terms, is_learnt: false })
    }

    /// The kinds of records that the kernel compares.
    pub fn kinds(&self) -> Vec<Kind> {
        let all_take = |&kind: &Kind| self.terms.iter().all(|term| term.takes(kind));
        let all =
            [Kind::Sequences, Kind::Vectors, Kind::Documents, Kind::Nodes, Kind::KernelValues];
        all.into_iter().filter(all_take).collect()
    }

    /// Whether it is the dot product, or a multiple of it.
    pub(crate) fn is_linear(&self) -> bool {
        let is_linear =
            |kernel: &dyn NamedKernel| matches!(kernel.formula(), Some(Formula::Linear));
        !self.terms.is_empty() && self.kernels().all(is_linear)
    }

    /// The files that it names, which training will read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.kernels().filter_map(|kernel| Some(Path::new(&kernel.matrix()?.path)))
    }

    pub(crate) fn kernels(&self) -> impl Iterator<Item = &dyn NamedKernel> {
        self.terms.iter().map(|term| &*term.kernel)
    }

    /// The weight and the closed form of a fitted kernel that is no sum.
    pub(crate) fn formula(&self) -> Option<(f64, Formula)> {
        let [term] = &self.terms[..] else { return None };
        Some((term.weight(), term.kernel.formula()?))
    }

    /// What the kernel sees of a document.
    pub(crate) fn view(&self) -> Result<View> {
        let first = self.terms[0].kernel.view();
        match self.kernels().all(|kernel| kernel.view() == first) {
            true => Ok(first),
            false => Err(Error::usage("the kernels of a sum must all have the same `unit`")),
        }
    }

    /// Fits each term. Gives the specification with every value that was used, and each kernel with
    /// its weight.
    pub(crate) fn fit<K>(
        &self,
        fit: impl Fn(&mut Term) -> Result<K>,
    ) -> Result<(Self, Vec<(f64, K)>)> {
        let mut fitted = self.clone();
        let kernels = fitted.terms.iter_mut().map(|term| Ok((term.weight(), term.fit(&fit)?)));
        kernels.collect::<Result<_>>().map(|kernels| (fitted, kernels))
    }
}

impl FromStr for KernelSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (head, sum) = text.split_once(':').unwrap_or((text, ""));
        let is_learnt = head.trim().eq_ignore_ascii_case(AUTO);
        if is_learnt && sum.trim().is_empty() {
            return Ok(Self::auto());
        }
        let (text, mut terms, mut start) = (if is_learnt { sum } else { text }, Vec::new(), 0);
        for (at, _) in text.match_indices('+') {
            // Before a digit it is a number's sign.
            if text[at + 1..].trim_start().starts_with(char::is_alphabetic) {
                terms.push(Term::parse(&text[start..at])?);
                start = at + 1;
            }
        }
        terms.push(Term::parse(&text[start..])?);
        if is_learnt && (terms.len() == 1 || terms.iter().any(Term::has_weight)) {
            return Err(Error::usage(
                "`auto:` learns the weights of a sum; give two or more kernels and no `weight`, as \
                 in auto:gkm+degree",
            ));
        }
        Ok(Self { is_learnt, ..Self::new(terms)? })
    }
}

impl fmt::Display for KernelSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sum = Vec::from_iter(self.terms.iter().map(Term::to_string)).join("+");
        match self.is_learnt {
            true if sum.is_empty() => f.write_str(AUTO),
            true => write!(f, "{AUTO}:{sum}"),
            false => f.write_str(&sum),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(text: &str) -> String {
        text.parse::<KernelSpec>().unwrap_err().to_string()
    }

    #[test]
    fn keys_print_in_the_order_of_the_manual() {
        let spec: KernelSpec = "gkm:weight=+2,K=6,l=10+spectrum".parse().unwrap();
        assert_eq!(spec.to_string(), "gkm:l=10,k=6,weight=2+spectrum");
    }

    #[test]
    fn mistakes_are_named() {
        assert!(refusal("gmk").contains("spectrum, mismatch, gkm"));
        assert!(refusal("").contains("no kernel"));
        assert!(refusal("gkm:m=1").contains("no key `m`; it takes l, k, d"));
        assert!(refusal("gkm:l=1,l=2").contains("twice"));
        assert!(refusal("gkm:l=x").contains("l must be a whole number"));
        assert!(refusal("gkm:11").contains("not key=value"));
        assert!(refusal("auto:gkm").contains("two or more"));
        assert!(refusal("auto:gkm+degree:weight=2").contains("no `weight`"));
        assert!(refusal("gkm+rbf").contains("cannot be summed"));
        assert!(refusal("precomputed+precomputed").contains("sum"));
    }
}
