//! The syntax `KEY=V,V` and `KEY=LOW..HIGH`, and which key of which kernel it means.

use std::str::FromStr;

use mercer_data::messages::short;
use mercer_data::number;
use mercer_gram::setting::{GRID, KERNEL};
use mercer_select::{Axis, Candidate};

use crate::kernel::{KernelSettings, KernelSpec, Keys, Term};
use crate::{Error, Formulation, Kind, Result, TextOptions};

/// The key whose values are `equal` and `balanced`.
pub(crate) const WEIGHTING: &str = "class_weight";
/// The most values that a range may have.
const MOST_VALUES: f64 = 1000.0;

/// The values to try for one key, as in `C=0.1,1,10` or `k=4..8`.
///
/// The key is `C`, `lambda`, `nu`, `epsilon`, `class_weight` (`equal` or `balanced`), an option of
/// documents such as `ngrams`, or a kernel's.
/// A kernel's own `lambda` comes before the other. In a sum, a kernel's name or its place goes first:
/// `gkm.l`, `2.weight`. A range of lengths holds each whole number. Any
/// other range holds two values for each factor of ten, or twenty in a random search.
///
/// ```
/// assert!("gamma=1e-3..10".parse::<mercer::Grid>().is_ok());
/// assert!("C=".parse::<mercer::Grid>().is_err());
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    pub(crate) key: String,
    values: Values,
}

#[derive(Clone, Debug, PartialEq)]
enum Values {
    Numbers(Vec<f64>),
    Words(Vec<String>),
    Range(f64, f64),
}

impl FromStr for Grid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |reason: &str| Err(Error::usage(format!("the grid `{text}` {reason}")));
        let (key, list) = text.split_once('=').unwrap_or((text, ""));
        let words: Vec<_> = list.split(',').map(str::trim).filter(|v| !v.is_empty()).collect();
        let key = match key.trim().to_lowercase().replace('-', "_") {
            key if key.is_empty() || words.is_empty() => {
                return refuse("needs a key and values, as in C=0.1,1,10");
            }
            _ if list.contains('=') => {
                return refuse(&format!("has several keys; give {GRID} for each"));
            }
            key if key == "c" => "C".to_owned(),
            key => key,
        };
        let is_whole = Term::all().any(|term| {
            term.keys().iter().any(|(name, own)| *name == own_part(&key) && own.is_whole())
        });
        let is_value = |value: &f64| !is_whole || (value.fract() == 0.0 && *value >= 0.0);
        let value = |word: &str| number(word.trim()).filter(is_value);
        let numbers: Vec<f64> = words.iter().filter_map(|word| value(word)).collect();
        let is_word = |word: &&&str| value(word).is_none() && !word.eq_ignore_ascii_case("scale");
        let range = list.split_once("..").and_then(|(low, high)| Some((value(low)?, value(high)?)));
        let are_up_to = |most: f64| {
            numbers.len() == words.len() && !numbers.iter().any(|&x| x <= 0.0 || x > most)
        };
        let values = match (range, words.iter().find(is_word)) {
            _ if TextOptions::has(&key) => {
                let check = |word: &&str| TextOptions::default().set(&key, word).unwrap_or(Ok(()));
                words.iter().try_for_each(check)?;
                Values::Words(words.into_iter().map(String::from).collect())
            }
            _ if key == WEIGHTING => {
                if !words.iter().all(|word| ["equal", "balanced"].contains(word)) {
                    return refuse("can hold only `equal` and `balanced`");
                }
                Values::Words(words.into_iter().map(String::from).collect())
            }
            (Some((low, high)), _) if is_whole && low <= high && high - low < MOST_VALUES => {
                Values::Numbers((0..=(high - low) as u32).map(|i| low + f64::from(i)).collect())
            }
            (Some((low, high)), _) if !is_whole && 0.0 < low && low < high && high / low < 1e50 => {
                Values::Range(low, high)
            }
            (Some(_), _) => {
                return refuse("must rise from above zero, and not too far: C=0.1..100");
            }
            _ if key == "C" && !are_up_to(f64::INFINITY) => {
                return refuse("must hold numbers above zero, with commas between them");
            }
            _ if key == "nu" && !are_up_to(1.0) => {
                return refuse(
                    "must hold numbers above zero and up to 1, with commas between them",
                );
            }
            _ if numbers.len() == words.len() => Values::Numbers(numbers),
            (_, Some(word)) if is_whole || !numbers.is_empty() => {
                let whole = if is_whole { "whole " } else { "" };
                return refuse(&format!("holds `{word}`, which is not a {whole}number"));
            }
            _ => Values::Words(words.into_iter().map(String::from).collect()),
        };
        Ok(Self { key, values })
    }
}

impl Grid {
    pub(crate) fn axis(&self, is_random: bool) -> Axis {
        match &self.values {
            Values::Numbers(numbers) => Axis::numbers(&self.key, numbers.iter().copied()),
            Values::Words(words) => Axis::choices(&self.key, words),
            &Values::Range(low, high) => range(&self.key, low, high, is_random),
        }
    }

    /// The parameter of a formulation that it varies. A `lambda` is rather that of a kernel, if one
    /// has such a key.
    pub(crate) fn parameter(&self, kernels: &[KernelSpec]) -> Option<&'static str> {
        let is_taken = kernels.iter().any(|spec| !open_places(spec, &self.key).is_empty());
        Formulation::PARAMETERS.iter().copied().find(|&name| name == self.key && !is_taken)
    }

    /// Whether it varies this kernel, which it does not if the kernel sets the key itself.
    /// A value that the key cannot hold is an error.
    pub(crate) fn applies_to(&self, spec: &KernelSpec) -> Result<bool> {
        match open_places(spec, &self.key)[..] {
            [] if TextOptions::has(&self.key) => Ok(spec.kinds().contains(&Kind::Documents)),
            [] => Ok(self.key == WEIGHTING),
            [(term, key)] => {
                let check = |value: &mercer_select::Value| {
                    spec.terms[term].clone().set(key, &value.to_string())
                };
                self.axis(false).values().iter().try_for_each(check).map(|()| true)
            }
            [.., (term, key)] => Err(Error::usage(format!(
                "{}: several kernels of {spec} have that key; put a kernel's name or its \
                 place first, as in {}.{key} or {}.{key}",
                GRID.to(&self.key),
                spec.terms[term].name,
                term + 1
            ))),
        }
    }

    /// The error for a key that varies none of the kernels.
    pub(crate) fn misfit(&self, kernels: &[KernelSpec]) -> Error {
        let key = &self.key;
        if let Some(spec) = kernels.iter().find(|spec| places(spec, key).next().is_some()) {
            return Error::usage(format!("{}: the kernel {spec} sets it; drop one", GRID.to(key)));
        }
        let mut terms: Vec<_> = kernels.iter().flat_map(|spec| &spec.terms).collect();
        terms.dedup_by_key(|term| term.name);
        let keys = terms.into_iter().map(|term| {
            let names = Vec::from_iter(term.keys().iter().map(|key| key.0));
            format!("; for {}: {}", term.name, names.join(", "))
        });
        let keys: String = keys.filter(|keys| !keys.ends_with(' ')).collect();
        Error::usage(format!(
            "{GRID}: there is no key `{key}`; the keys are C, lambda, nu, epsilon and {WEIGHTING}{keys}. Name \
             another kernel with {KERNEL}"
        ))
    }
}

/// Numbers from `low` to `high` in equal ratios, to three digits.
pub(crate) fn range(key: &str, low: f64, high: f64, is_fine: bool) -> Axis {
    let steps = ((high / low).log10() * if is_fine { 20.0 } else { 2.0 }).round().max(1.0);
    let value = |step: u32| low * (high / low).powf(f64::from(step) / steps);
    Axis::numbers(key, (0..=steps as u32).map(|step| short(value(step), 3)))
}

fn own_part(key: &str) -> &str {
    key.split_once('.').map_or(key, |(_, own)| own)
}

/// Each term that has a key of this name, and the key.
fn places(spec: &KernelSpec, name: &str) -> impl Iterator<Item = (usize, &'static str)> {
    let owner = name.split_once('.').map(|(owner, _)| owner);
    spec.terms.iter().enumerate().filter_map(move |(place, term)| {
        let is_meant = owner.is_none_or(|own| own == term.name || own.parse() == Ok(place + 1));
        let key = term.keys().iter().map(|key| key.0).find(|&key| key == own_part(name))?;
        is_meant.then_some((place, key))
    })
}

fn open_places(spec: &KernelSpec, name: &str) -> Vec<(usize, &'static str)> {
    places(spec, name)
        .filter(|&(term, key)| spec.terms[term].values().all(|(own, _)| own != key))
        .collect()
}

/// The kernel, with a candidate's values.
pub(crate) fn with_values(spec: &KernelSpec, candidate: &Candidate) -> KernelSpec {
    let mut filled = spec.clone();
    for (name, value) in &candidate.values {
        for (term, key) in open_places(spec, name) {
            let outcome = filled.terms[term].set(key, &value.to_string());
            outcome.expect("the values of a grid are checked");
        }
    }
    filled
}

/// The settings, with a candidate's values. Terms vary within the recipe that the settings have.
pub(crate) fn at_candidate(settings: &KernelSettings, candidate: &Candidate) -> KernelSettings {
    let spec = settings.spec.as_ref().map(|spec| with_values(spec, candidate));
    let mut text = settings.text.clone();
    for (name, value) in candidate.values.iter().filter(|(name, _)| TextOptions::has(name)) {
        let has_terms = |spec: &&KernelSpec| spec.kinds().contains(&Kind::Vectors);
        text.recipe =
            text.recipe.or(spec.as_ref().filter(has_terms).map(|own| settings.recipe(own)));
        text.set(name, &value.to_string()).transpose().expect("the values of a grid are checked");
    }
    KernelSettings { spec, text, ..settings.clone() }
}

pub(crate) fn is_balanced(candidate: &Candidate) -> bool {
    candidate.get(WEIGHTING).is_some_and(|value| value.to_string() == "balanced")
}
