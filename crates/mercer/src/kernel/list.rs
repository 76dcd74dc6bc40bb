//! The closed list of kernels that the command line and the model file know.
//!
//! A model file holds every key's value, so that a default here may change without changing what
//! an old model predicts. A key's name and meaning may not.

use mercer_kernels::Kernel;
use mercer_kernels::string::{
    Alphabet, Filter, Gkm, Mismatch, Score, Spectrum, Strands, StringKernel, StringKernelBuilder,
    Substitution, Window,
};
use mercer_kernels::vector::{Linear, Polynomial, Rbf, Sigmoid};
use sprs::CsMat;

use super::keys::Keys;
use crate::{Kind, Result};

pub(super) const KERNELS: &[Entry] = &[
    Entry { name: "spectrum", own_keys: &["k"], build: Build::Strings(spectrum) },
    Entry { name: "mismatch", own_keys: &["k", "m"], build: Build::Strings(mismatch) },
    Entry { name: "gkm", own_keys: &["l", "k", "d", "filter"], build: Build::Strings(gkm) },
    Entry { name: "window", own_keys: WINDOW_KEYS, build: Build::Strings(window) },
    Entry { name: "linear", own_keys: &[], build: Build::Vectors(linear) },
    Entry { name: "poly", own_keys: &["degree", "gamma", "coef0"], build: Build::Vectors(poly) },
    Entry { name: "rbf", own_keys: &["gamma", "sigma"], build: Build::Vectors(rbf) },
    Entry { name: "sigmoid", own_keys: &["gamma", "coef0"], build: Build::Vectors(sigmoid) },
    Entry { name: "precomputed", own_keys: &[], build: Build::Precomputed },
];

const WINDOW_KEYS: &[&str] = &[
    "k",
    "score",
    "matrix",
    "beta",
    "power",
    "transition",
    "transversion",
    "markers",
    "pairs",
    "shift",
];

#[derive(Debug)]
pub(crate) struct Entry {
    pub name: &'static str,
    own_keys: &'static [&'static str],
    pub(super) build: Build,
}

pub(crate) type VectorKernel = Box<dyn Kernel<CsMat<f64>>>;

/// Computes the value of `gamma=scale`.
pub(super) type Scale<'a> = &'a dyn Fn() -> Result<f64>;

#[derive(Debug)]
pub(super) enum Build {
    Strings(fn(&mut Keys<'_>, Alphabet) -> Result<StringKernelBuilder>),
    Vectors(fn(&mut Keys<'_>, Scale<'_>) -> Result<VectorKernel>),
    Precomputed,
}

impl Entry {
    pub fn kind(&self) -> Kind {
        match self.build {
            Build::Strings(_) => Kind::Sequences,
            Build::Vectors(_) => Kind::Vectors,
            Build::Precomputed => Kind::KernelValues,
        }
    }

    /// Its keys, in the order in which they print.
    pub fn keys(&self) -> impl Iterator<Item = &'static str> {
        let shared: &[&str] = match self.build {
            Build::Strings(_) => &["normalize", "strands", "unknown", "rbf", "weight"],
            Build::Vectors(_) => &["weight"],
            Build::Precomputed => &[],
        };
        self.own_keys.iter().chain(shared).copied()
    }
}

pub(super) fn default_for(alphabet: &Alphabet) -> &'static str {
    match alphabet {
        _ if alphabet.is_nucleic() => "gkm",
        _ if *alphabet == Alphabet::protein() => "window",
        _ => "spectrum",
    }
}

/// Applies the keys that all string kernels share.
pub(super) fn finish_string(
    keys: &mut Keys<'_>,
    mut builder: StringKernelBuilder,
) -> Result<StringKernel> {
    if let Some(normalize) = keys.optional("normalize")? {
        builder = builder.normalize(normalize);
    }
    if keys.peek("strands").is_some() {
        builder =
            builder.strands(keys.choice("strands", &[("1", Strands::One), ("2", Strands::Two)])?);
    }
    if let Some(letter) = keys.optional::<char>("unknown")? {
        builder = builder.unknown(u8::try_from(letter.to_ascii_uppercase()).unwrap_or(u8::MAX));
    }
    if let Some(gamma) = keys.optional("rbf")? {
        builder = builder.rbf(gamma);
    }
    let kernel = builder.build()?;
    keys.record("normalize", kernel.is_normalized());
    if kernel.alphabet().is_nucleic() {
        keys.record("strands", if kernel.strands() == Strands::Two { 2 } else { 1 });
    }
    Ok(kernel)
}

fn spectrum(keys: &mut Keys<'_>, alphabet: Alphabet) -> Result<StringKernelBuilder> {
    let k = keys.get("k", if alphabet.is_nucleic() { 6 } else { 3 })?;
    Ok(StringKernel::builder(alphabet, Spectrum::new(k)))
}

fn mismatch(keys: &mut Keys<'_>, alphabet: Alphabet) -> Result<StringKernelBuilder> {
    let mismatch = Mismatch::new(keys.get("k", 5)?).mismatches(keys.get("m", 1)?);
    Ok(StringKernel::builder(alphabet, mismatch))
}

fn gkm(keys: &mut Keys<'_>, alphabet: Alphabet) -> Result<StringKernelBuilder> {
    let (l, k): (usize, usize) = (keys.get("l", 11)?, keys.get("k", 7)?);
    let d = keys.get("d", l.saturating_sub(k).min(3))?;
    let filters =
        [("truncated", Filter::Truncated), ("full", Filter::Full), ("none", Filter::None)];
    let gkm = Gkm::new(l, k).max_mismatches(d).filter(keys.choice("filter", &filters)?);
    Ok(StringKernel::builder(alphabet, gkm))
}

fn window(keys: &mut Keys<'_>, alphabet: Alphabet) -> Result<StringKernelBuilder> {
    let k = keys.get("k", if alphabet.is_nucleic() { 8 } else { 4 })?;
    let mut window = Window::new(k, window_score(keys, &alphabet)?);
    if keys.choice("pairs", &[("all", false), ("aligned", true)])? {
        window = window.aligned(keys.get("shift", 0)?);
    }
    Ok(StringKernel::builder(alphabet, window))
}

fn window_score(keys: &mut Keys<'_>, alphabet: &Alphabet) -> Result<Score> {
    if let Some(markers) = keys.optional::<String>("markers")? {
        return Ok(Score::markers(markers.to_uppercase().split('/')));
    }
    let matrix = if keys.optional::<String>("matrix")?.is_some() {
        keys.matrix().ok_or_else(|| keys.error("the matrix is missing"))?.clone()
    } else {
        let default = match alphabet {
            _ if alphabet.is_nucleic() => "transitions",
            _ if *alphabet == Alphabet::protein() => "blosum62",
            _ => "matches",
        };
        match keys.get("score", default.to_owned())?.as_str() {
            "matches" => return Ok(Score::matches(keys.get("power", 1.0)?)),
            "transitions" => {
                let transition = keys.get("transition", 0.4)?;
                return Ok(Score::transitions(transition, keys.get("transversion", 0.1)?));
            }
            name => match Substitution::named(name) {
                Ok(_) if alphabet.is_nucleic() => {
                    return Err(keys.error(format!(
                        "score={name} compares amino acids, but the alphabet is {alphabet}; use \
                         score=transitions, score=matches or matrix=FILE"
                    )));
                }
                Ok(matrix) => matrix,
                Err(_) => {
                    let names = Substitution::names().join(", ");
                    return Err(keys.error(format!(
                        "score must be one of matches, transitions, {names}, not `{name}`"
                    )));
                }
            },
        }
    };
    Ok(Score::substitution(matrix, keys.get("beta", 0.25)?))
}

fn linear(_: &mut Keys<'_>, _: Scale<'_>) -> Result<VectorKernel> {
    Ok(Box::new(Linear::new()))
}

fn poly(keys: &mut Keys<'_>, scale: Scale<'_>) -> Result<VectorKernel> {
    let poly = Polynomial::new(keys.get("degree", 3)?)?.gamma(gamma(keys, scale)?)?;
    Ok(Box::new(poly.coef0(keys.get("coef0", 0.0)?)?))
}

fn rbf(keys: &mut Keys<'_>, scale: Scale<'_>) -> Result<VectorKernel> {
    Ok(Box::new(match keys.optional("sigma")? {
        Some(sigma) => Rbf::from_sigma(sigma)?,
        None => Rbf::new(gamma(keys, scale)?)?,
    }))
}

fn sigmoid(keys: &mut Keys<'_>, scale: Scale<'_>) -> Result<VectorKernel> {
    Ok(Box::new(Sigmoid::new(gamma(keys, scale)?)?.coef0(keys.get("coef0", 0.0)?)?))
}

fn gamma(keys: &mut Keys<'_>, scale: Scale<'_>) -> Result<f64> {
    let given = keys.peek("gamma").is_some_and(|gamma| !gamma.eq_ignore_ascii_case("scale"));
    if given && let Some(gamma) = keys.optional("gamma")? {
        return Ok(gamma);
    }
    let gamma = scale()?;
    keys.record("gamma", gamma);
    Ok(gamma)
}
