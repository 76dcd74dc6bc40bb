//! When two spellings name one class, and the order of classes.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use crate::messages::excerpt;
use crate::{Error, Result};

/// Where names come from, which decides when two of them mean the same class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Naming {
    /// As typed, but for what [`canonical`] takes away.
    Text,
    /// The first column of a LIBSVM file, where `1.0` is `+1`.
    Numbers,
    /// The names of files, where `test.kinase` is `train.kinase`.
    Files,
    /// `negative` and `positive`, whatever a model calls them.
    Sides,
}

/// Words in a file's name that tell its part in a study, not its class.
const SPLITS: [&str; 9] =
    ["train", "training", "test", "testing", "val", "valid", "validation", "dev", "holdout"];

pub(crate) fn is_split(word: &str) -> bool {
    SPLITS.iter().any(|split| split.eq_ignore_ascii_case(word))
}

impl Naming {
    pub(super) fn alike(self, a: &str, b: &str) -> bool {
        fn class_words(name: &str) -> Vec<&str> {
            name.split(['.', '_', '-', ' ']).filter(|word| !is_split(word)).collect()
        }
        match self {
            Self::Numbers => same_number(a, b),
            Self::Files => class_words(&canonical(a)) == class_words(&canonical(b)),
            Self::Text if same_number(a, b) => number(a).is_some_and(|a| a.fract() == 0.0),
            Self::Text => canonical(a) == canonical(b),
            Self::Sides => false,
        }
    }
}

/// The place of the one name that fits, if there is just one.
pub(super) fn only(names: &[String], fits: impl Fn(&str) -> bool) -> Option<usize> {
    let mut places = (0..names.len()).filter(|&place| fits(&names[place]));
    places.next().filter(|_| places.next().is_none())
}

pub(super) fn class_order(a: &str, b: &str) -> Ordering {
    let value = |label| number(label).unwrap_or(f64::INFINITY);
    value(a).total_cmp(&value(b)).then_with(|| a.cmp(b))
}

pub(super) fn same_number(a: &str, b: &str) -> bool {
    number(a).is_some_and(|a| number(b) == Some(a))
}

/// The finite number that a label spells, if any.
#[doc(hidden)]
pub fn number(label: &str) -> Option<f64> {
    // Adding zero turns −0 into 0.
    label.parse::<f64>().ok().filter(|value| value.is_finite()).map(|value| value + 0.0)
}

pub(crate) fn boolean(label: &str) -> Option<bool> {
    let is = |word| label.eq_ignore_ascii_case(word);
    (is("true") || is("false")).then(|| is("true"))
}

/// One spelling for all that programs make of a name: `1` for `1.0` and `+1`, `true` for `TRUE`, and
/// Unicode's composed form. `1.10` and `007` stay, as they may be codes.
pub(crate) fn canonical(name: &str) -> Cow<'_, str> {
    if let Some(value) = boolean(name) {
        return value.to_string().into();
    }
    let Some(value) = number(name) else {
        return if name.is_ascii() { name.into() } else { name.nfc().collect::<String>().into() };
    };
    let name = name.strip_prefix('+').unwrap_or(name);
    match name.split_once('.') {
        Some((whole, zeros)) if zeros.bytes().all(|digit| digit == b'0') && value != 0.0 => {
            whole.into()
        }
        // NumPy's `savetxt` writes `1.000000000000000000e+00`.
        Some(_) if value.fract() == 0.0 && value.abs() < 1e15 => value.to_string().into(),
        _ => name.into(),
    }
}

/// Refuses a name that is given twice.
pub(crate) fn check_distinct<'a>(
    what: &str,
    mut names: impl Iterator<Item = &'a str>,
) -> Result<()> {
    let mut seen = HashSet::new();
    let twice = names.find(|&name| !seen.insert(name));
    twice.map_or(Ok(()), |name| Err(Error::data(format!("the {what} `{name}` is named twice"))))
}

/// Two names that differ only in letter case, a full stop or how their letters are coded. Single
/// letters are codes, which may differ so.
pub(crate) fn twins<'a>(names: impl Iterator<Item = &'a String>) -> Option<[String; 2]> {
    let folded = |name: &str| {
        String::from_iter(name.trim_end_matches('.').nfkc().flat_map(char::to_lowercase))
    };
    let (mut seen, mut names) = (HashMap::new(), names.filter(|name| name.len() > 1));
    names.find_map(|name| Some([excerpt(seen.insert(folded(name), name)?), excerpt(name)]))
}
