//! One kernel of a sum: `NAME:key=value,key=value`.

use std::fmt;
use std::sync::Arc;

use mercer_kernels::Landmarks;
use mercer_kernels::string::KnownNeighbours;
use mercer_seq::Sequences;

use super::keys::{AnyKey, Key};
use super::named::KERNELS;
use super::{Keys, NamedKernel, SequenceKernel};
use crate::{Alphabet, Error, Kind, Result};

#[derive(Clone, Debug)]
pub(crate) struct Term {
    /// For messages and files. What a kernel does is asked of the kernel.
    pub name: &'static str,
    /// The kinds of records that it compares.
    pub kinds: &'static [Kind],
    pub kernel: Box<dyn NamedKernel>,
    landmarks: Key<usize>,
    /// The training sequences that were drawn as landmarks.
    pub drawn: Option<Arc<Sequences>>,
    /// The neighbours that training sequences have among those, if the kernel finds any.
    pub neighbours: KnownNeighbours,
    weight: Key<f64>,
}

impl Term {
    /// Checks a kernel's name, its keys and their types. Ranges are checked when it is fitted.
    pub fn new(name: &str, values: Vec<(&str, &str)>) -> Result<Self> {
        let Some(mut term) = Self::all().find(|term| term.name.eq_ignore_ascii_case(name)) else {
            let names = Vec::from_iter(Self::all().map(|term| term.name)).join(", ");
            return Err(Error::usage(format!(
                "there is no kernel `{name}`; write NAME or NAME:key=value,key=value with one of {names}; or auto"
            )));
        };
        values.into_iter().try_for_each(|(key, value)| term.set(key, value))?;
        Ok(term)
    }

    /// Every kernel, with no key set.
    pub fn all() -> impl Iterator<Item = Self> {
        KERNELS.iter().map(|&(name, kinds, new)| Self {
            name,
            kinds,
            kernel: new(),
            landmarks: Key::default(),
            drawn: None,
            neighbours: KnownNeighbours::default(),
            weight: Key::default(),
        })
    }

    pub fn parse(text: &str) -> Result<Self> {
        let (name, pairs) = text.split_once(':').unwrap_or((text, ""));
        let name = name.trim();
        let pairs = pairs.split(',').map(str::trim).filter(|pair| !pair.is_empty());
        let pairs = pairs.map(|pair| match pair.split_once('=') {
            Some((key, value)) if !value.is_empty() => Ok((key.trim(), value.trim())),
            _ => Err(Error::usage(format!("kernel {name}: `{pair}` is not key=value"))),
        });
        Self::new(name, pairs.collect::<Result<_>>()?)
    }

    pub fn takes(&self, kind: Kind) -> bool {
        self.kinds.contains(&kind)
    }

    pub fn weight(&self) -> f64 {
        self.weight.peek().copied().unwrap_or(1.0)
    }

    pub fn has_weight(&self) -> bool {
        self.weight.peek().is_some()
    }

    pub fn with_weight(&self, weight: f64) -> Self {
        let mut term = self.clone();
        term.weight.set(weight);
        term
    }

    /// The most landmarks, if it is approximated through some.
    pub fn landmarks(&self) -> Option<usize> {
        self.landmarks.peek().copied().or(self.kernel.usual_landmarks())
    }

    /// Fits the kernel, and approximates it if landmarks were drawn.
    pub fn fit_sequences(&mut self, alphabet: &Alphabet) -> Result<SequenceKernel> {
        let Some((most, drawn)) = self.landmarks().zip(self.drawn.clone()) else {
            return self.kernel.fit_sequences(alphabet);
        };
        self.landmarks.set(most);
        if !self.kernel.finds_neighbours() {
            Landmarks::<Sequences>::check_count(most)?;
        }
        self.kernel.approximate(alphabet, drawn, self.neighbours.clone())
    }

    /// The keys that have values, as text.
    pub fn values(&self) -> impl Iterator<Item = (&'static str, String)> {
        self.keys().into_iter().filter_map(|(name, key)| Some((name, key.spell()?)))
    }

    /// Gives a value to a key that has none.
    pub fn set(&mut self, name: &str, text: &str) -> Result<()> {
        let (names, mut keys): (Vec<_>, Vec<_>) = self.keys_mut().into_iter().unzip();
        let reason = match names.iter().position(|own| own.eq_ignore_ascii_case(name)) {
            None if names.is_empty() => format!("there is no key `{name}`; it takes none"),
            None => format!("there is no key `{name}`; it takes {}", names.join(", ")),
            Some(at) if keys[at].spell().is_some() => format!("`{}` is given twice", names[at]),
            Some(at) => match keys[at].parse(text) {
                Ok(()) => return Ok(()),
                Err(expected) => format!("{} must be {expected}, not `{text}`", names[at]),
            },
        };
        Err(self.error(reason))
    }

    /// Fits the kernel. A key that was given, but that fitting does not use, is an error.
    pub fn fit<K>(&mut self, fit: impl Fn(&mut Self) -> Result<K>) -> Result<K> {
        let fitted = fit(self).map_err(|error| match error {
            Error::Gram(error @ mercer_gram::Error::Parameter { .. }) => self.error(error),
            other => other,
        })?;
        self.weight.get();
        let keys = self.keys_mut().into_iter();
        let unused = keys.filter_map(|(name, key)| key.clear_unused().then_some(name));
        match Vec::from_iter(unused).first() {
            Some(key) => Err(self.error(format!("`{key}` does not apply to {self}"))),
            None => Ok(fitted),
        }
    }

    pub fn error(&self, reason: impl fmt::Display) -> Error {
        Error::usage(format!("kernel {}: {reason}", self.name))
    }
}

/// The kernel's keys, `landmarks` if it takes sequences, and `weight` if it can be part of a sum.
impl Keys for Term {
    fn keys(&self) -> Vec<(&'static str, &dyn AnyKey)> {
        let landmarks = self.takes(Kind::Sequences).then_some(("landmarks", &self.landmarks as _));
        let weight = (!self.takes(Kind::KernelValues)).then_some(("weight", &self.weight as _));
        self.kernel.keys().into_iter().chain(landmarks).chain(weight).collect()
    }

    fn keys_mut(&mut self) -> Vec<(&'static str, &mut dyn AnyKey)> {
        let (has_landmarks, has_weight) =
            (self.takes(Kind::Sequences), !self.takes(Kind::KernelValues));
        let landmarks = has_landmarks.then_some(("landmarks", &mut self.landmarks as _));
        let weight = has_weight.then_some(("weight", &mut self.weight as _));
        self.kernel.keys_mut().into_iter().chain(landmarks).chain(weight).collect()
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs = Vec::from_iter(self.values().map(|(key, value)| format!("{key}={value}")));
        write!(f, "{}{}{}", self.name, if pairs.is_empty() { "" } else { ":" }, pairs.join(","))
    }
}
