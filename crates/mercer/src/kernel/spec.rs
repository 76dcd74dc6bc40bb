//! The syntax `NAME:key=value,key=value+NAME…`.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use mercer_kernels::string::Substitution;

use super::list::{Entry, KERNELS};
use crate::data::Kind;
use crate::{Error, Result};

/// A kernel by name, as in `gkm:l=10,k=6` or `spectrum:k=3+spectrum:k=6,weight=2`.
///
/// Keys that are left out get their values in training, from the alphabet or the data. The
/// specification that a [`Model`](crate::Model) gives back lists them all.
///
/// ```
/// let spec: mercer::KernelSpec = "RBF: gamma=1e+3 + linear".parse()?;
/// assert_eq!(spec.to_string(), "rbf:gamma=1e+3+linear");
/// # Ok::<(), mercer::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct KernelSpec {
    /// One or more, all for the same type of samples.
    pub(crate) terms: Vec<Term>,
}

/// One kernel of a sum.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub entry: &'static Entry,
    pub values: BTreeMap<&'static str, String>,
    /// The content of the file that `matrix=` names, once it is read.
    pub matrix: Option<Substitution>,
}

impl KernelSpec {
    pub(crate) fn new(terms: Vec<Term>) -> Result<Self> {
        let Some(first) = terms.first() else {
            return Err(Error::usage("no kernel is named"));
        };
        let is_matrix = |term: &Term| term.entry.takes(Kind::KernelValues);
        if terms.len() > 1 && terms.iter().any(is_matrix) {
            return Err(Error::usage("`precomputed` cannot be part of a sum"));
        }
        let fits = |term: &&Term| {
            term.entry.takes_vectors() == first.entry.takes_vectors()
                && term.entry.kinds().any(|kind| first.entry.takes(kind))
        };
        if let Some(other) = terms.iter().find(|term| !fits(term)) {
            let (a, b) = (first.entry.name, other.entry.name);
            return Err(Error::usage(format!(
                "`{a}` and `{b}` compare different things, so they cannot be summed"
            )));
        }
        Ok(Self { terms })
    }

    /// Whether the kernel compares records of this kind.
    pub fn takes(&self, kind: Kind) -> bool {
        self.terms.iter().all(|term| term.entry.takes(kind))
    }

    /// The kind of records that the kernel compares, if there is only one.
    pub fn kind(&self) -> Option<Kind> {
        let mut kinds = self.kinds();
        kinds.next().filter(|_| kinds.next().is_none())
    }

    pub(crate) fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.terms[0].entry.kinds().filter(|&kind| self.takes(kind))
    }

    /// Whether it is the dot product, or a multiple of it.
    pub fn is_linear(&self) -> bool {
        self.is("linear")
    }

    /// Whether every term is the kernel of this name.
    pub(crate) fn is(&self, name: &str) -> bool {
        self.terms.iter().all(|term| term.entry.name == name)
    }

    /// Its kernels, with no key set.
    pub(crate) fn bare(&self) -> Self {
        let bare = |term: &Term| Term { entry: term.entry, values: BTreeMap::new(), matrix: None };
        Self { terms: self.terms.iter().map(bare).collect() }
    }

    /// The files that it names, which training will read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.terms.iter().filter_map(|term| term.values.get("matrix")).map(Path::new)
    }
}

impl Term {
    /// Checks a kernel's name and its keys. Values are checked when the kernel is built.
    pub fn new<'a>(
        name: &str,
        values: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self> {
        let Some(entry) = KERNELS.iter().find(|entry| entry.name.eq_ignore_ascii_case(name)) else {
            let names: Vec<_> = KERNELS.iter().map(|entry| entry.name).collect();
            return Err(Error::usage(format!(
                "there is no kernel `{name}`; write NAME or NAME:key=value,key=value with one of {}",
                names.join(", ")
            )));
        };
        let mut term = Self { entry, values: BTreeMap::new(), matrix: None };
        for (key, value) in values {
            let Some(key) = entry.keys().find(|known| known.eq_ignore_ascii_case(key)) else {
                let keys = entry.keys().collect::<Vec<_>>().join(", ");
                let keys = if keys.is_empty() { "none" } else { &keys };
                return Err(term.error(format!("there is no key `{key}`; it takes {keys}")));
            };
            if term.values.insert(key, value.to_owned()).is_some() {
                return Err(term.error(format!("`{key}` is given twice")));
            }
        }
        Ok(term)
    }

    /// Whether it compares sequences position by position.
    pub fn is_aligned(&self) -> bool {
        self.entry.name == "degree" || self.values.get("pairs").is_some_and(|own| own == "aligned")
    }

    pub fn error(&self, reason: impl fmt::Display) -> Error {
        Error::usage(format!("kernel {}: {reason}", self.entry.name))
    }

    fn parse(text: &str) -> Result<Self> {
        let (name, pairs) = text.split_once(':').unwrap_or((text, ""));
        let name = name.trim();
        let pairs =
            pairs.split(',').map(str::trim).filter(|pair| !pair.is_empty()).map(|pair| match pair
                .split_once('=')
            {
                Some((key, value)) if !value.is_empty() => Ok((key.trim(), value.trim())),
                _ => Err(Error::usage(format!("kernel {name}: `{pair}` is not key=value"))),
            });
        Self::new(name, pairs.collect::<Result<Vec<_>>>()?)
    }
}

impl FromStr for KernelSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (mut terms, mut start) = (Vec::new(), 0);
        for (at, _) in text.match_indices('+') {
            // Before a digit it is a number's sign.
            if text[at + 1..].trim_start().starts_with(char::is_alphabetic) {
                terms.push(Term::parse(&text[start..at])?);
                start = at + 1;
            }
        }
        terms.push(Term::parse(&text[start..])?);
        Self::new(terms)
    }
}

impl fmt::Display for KernelSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (t, term) in self.terms.iter().enumerate() {
            write!(f, "{}{}", if t == 0 { "" } else { "+" }, term.entry.name)?;
            let pairs = term.entry.keys().filter_map(|key| Some((key, term.values.get(key)?)));
            for (p, (key, value)) in pairs.enumerate() {
                write!(f, "{}{key}={value}", if p == 0 { ':' } else { ',' })?;
            }
        }
        Ok(())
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
        assert_eq!(spec.to_string(), "gkm:l=10,k=6,weight=+2+spectrum");
    }

    #[test]
    fn mistakes_are_named() {
        assert!(refusal("gmk").contains("spectrum, mismatch, gkm"));
        assert!(refusal("").contains("no kernel"));
        assert!(refusal("gkm:m=1").contains("no key `m`; it takes l, k, d"));
        assert!(refusal("gkm:l=1,l=2").contains("twice"));
        assert!(refusal("gkm:11").contains("not key=value"));
        assert!(refusal("gkm+rbf").contains("cannot be summed"));
        assert!(refusal("precomputed+precomputed").contains("sum"));
    }
}
