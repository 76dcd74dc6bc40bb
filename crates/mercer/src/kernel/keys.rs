//! Reading a kernel's keys, with a record of every value that was used.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use mercer_kernels::string::Substitution;

use super::spec::Term;
use crate::{Error, Result};

/// What a key can hold.
pub(super) trait Value: FromStr + Display {
    const EXPECTED: &'static str;
}

impl Value for usize {
    const EXPECTED: &'static str = "a whole number, 0 or more";
}

impl Value for u32 {
    const EXPECTED: &'static str = "a whole number under two billion";
}

impl Value for f64 {
    const EXPECTED: &'static str = "a number";
}

impl Value for bool {
    const EXPECTED: &'static str = "true or false";
}

impl Value for char {
    const EXPECTED: &'static str = "one letter";
}

impl Value for String {
    const EXPECTED: &'static str = "text";
}

/// The keys of one term, while its kernel is being built.
pub(super) struct Keys<'a> {
    term: &'a Term,
    used: BTreeMap<&'static str, String>,
}

impl<'a> Keys<'a> {
    pub fn new(term: &'a Term) -> Self {
        Self { term, used: BTreeMap::new() }
    }

    /// The value as it was typed. Looking does not count as using it.
    pub fn peek(&self, key: &str) -> Option<&'a str> {
        self.term.values.get(key).map(String::as_str)
    }

    pub fn matrix(&self) -> Option<&'a Substitution> {
        self.term.matrix.as_ref()
    }

    /// The value of a key that has no default.
    pub fn optional<T: Value>(&mut self, key: &'static str) -> Result<Option<T>> {
        let Some(text) = self.peek(key) else { return Ok(None) };
        let Ok(value) = text.to_lowercase().parse() else {
            return Err(self.error(format!("{key} must be {}, not `{text}`", T::EXPECTED)));
        };
        self.record(key, text);
        Ok(Some(value))
    }

    pub fn get<T: Value>(&mut self, key: &'static str, default: T) -> Result<T> {
        Ok(self.optional(key)?.unwrap_or_else(|| {
            self.record(key, &default);
            default
        }))
    }

    /// The meaning of one of a few words. The first is the default.
    pub fn choice<T: Copy>(&mut self, key: &'static str, choices: &[(&str, T)]) -> Result<T> {
        let word = self.get(key, choices[0].0.to_owned())?;
        match choices.iter().find(|(name, _)| *name == word) {
            Some(&(_, meaning)) => Ok(meaning),
            None => {
                let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
                Err(self.error(format!("{key} must be {}, not `{word}`", names.join(" or "))))
            }
        }
    }

    pub fn record(&mut self, key: &'static str, value: impl Display) {
        self.used.insert(key, value.to_string());
    }

    pub fn error(&self, reason: impl Display) -> Error {
        self.term.error(reason)
    }

    /// The term with every value that was used. A key that was given but not used is an error.
    pub fn finish(self) -> Result<Term> {
        let unused = self.term.values.keys().find(|key| !self.used.contains_key(*key));
        let resolved = Term { values: self.used, ..self.term.clone() };
        match unused {
            Some(key) => {
                let rest = super::KernelSpec { terms: vec![resolved] };
                Err(self.term.error(format!("`{key}` does not apply to {rest}")))
            }
            None => Ok(resolved),
        }
    }
}
