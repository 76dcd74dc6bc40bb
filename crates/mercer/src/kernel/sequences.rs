//! The keys of the kernels on sequences.

use mercer_gram::Monitor;
use mercer_kernels::Kernel;
use mercer_kernels::string::{
    Alphabet, Degree, DegreeKernel, Features, Filter, Gappy, GappyKernel, Gkm, Mismatch, Score,
    Sequences, Spectrum, Strands, StringKernel, StringKernelBuilder, Subsequence,
    SubsequenceKernel, Substitution, Window,
};

use super::keys::Keys;
use crate::Result;

/// Reads the keys that say how alike two words are.
pub(super) type Words = fn(&mut Keys<'_>, Alphabet) -> Result<StringKernelBuilder>;

/// A kernel that may have an explicit feature map.
pub(crate) trait Mapped: Kernel<Sequences> {
    /// The features of `x`, in the columns of `reference` or else in its own.
    fn map(
        &self,
        x: &Sequences,
        reference: Option<&Sequences>,
        monitor: &dyn Monitor,
    ) -> Result<Features>;
}

macro_rules! mapped {
    ($($kernel:ty),*) => {$(
        impl Mapped for $kernel {
            fn map(
                &self,
                x: &Sequences,
                reference: Option<&Sequences>,
                monitor: &dyn Monitor,
            ) -> Result<Features> {
                Ok(match reference {
                    Some(reference) => self.features_against(x, reference, monitor)?,
                    None => self.features(x, monitor)?,
                })
            }
        }
    )*};
}

mapped!(StringKernel, DegreeKernel, GappyKernel);

pub(crate) fn default_for(alphabet: &Alphabet) -> &'static str {
    match alphabet {
        _ if alphabet.is_nucleic() => "gkm",
        _ if *alphabet == Alphabet::protein() => "window",
        _ => "spectrum",
    }
}

/// A word kernel, with the keys that all of them share.
pub(super) fn words(own: Words, keys: &mut Keys<'_>, alphabet: &Alphabet) -> Result<StringKernel> {
    let builder = own(keys, alphabet.clone())?;
    let kernel = with_options(keys, builder)?.build()?;
    record_options(keys, alphabet, kernel.is_normalized(), kernel.strands());
    Ok(kernel)
}

pub(super) fn degree(keys: &mut Keys<'_>, alphabet: &Alphabet) -> Result<Box<dyn Mapped>> {
    let degree = Degree::new(keys.get("d", 8)?).shift(keys.get("shift", 0)?);
    let kernel = with_options(keys, DegreeKernel::builder(alphabet.clone(), degree))?.build()?;
    record_options(keys, alphabet, kernel.is_normalized(), kernel.strands());
    Ok(Box::new(kernel))
}

pub(super) fn gappy(keys: &mut Keys<'_>, alphabet: &Alphabet) -> Result<Box<dyn Mapped>> {
    let gappy = Gappy::new(keys.get("k", 1)?).max_gap(keys.get("m", 4)?);
    let kernel = with_options(keys, GappyKernel::builder(alphabet.clone(), gappy))?.build()?;
    record_options(keys, alphabet, kernel.is_normalized(), kernel.strands());
    Ok(Box::new(kernel))
}

pub(super) fn subsequence(
    keys: &mut Keys<'_>,
    alphabet: &Alphabet,
) -> Result<Box<dyn Kernel<Sequences>>> {
    let subsequence = Subsequence::new(keys.get("k", 5)?).lambda(keys.get("lambda", 0.5)?);
    let kernel =
        with_options(keys, SubsequenceKernel::builder(alphabet.clone(), subsequence))?.build()?;
    record_options(keys, alphabet, kernel.is_normalized(), kernel.strands());
    Ok(Box::new(kernel))
}

fn with_options<D>(
    keys: &mut Keys<'_>,
    mut builder: StringKernelBuilder<D>,
) -> Result<StringKernelBuilder<D>> {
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
    Ok(builder)
}

/// Notes the options whose defaults the kernel chose.
fn record_options(keys: &mut Keys<'_>, alphabet: &Alphabet, normalize: bool, strands: Strands) {
    keys.record("normalize", normalize);
    if alphabet.is_nucleic() {
        keys.record("strands", if strands == Strands::Two { 2 } else { 1 });
    }
}

pub(super) fn spectrum(keys: &mut Keys<'_>, alphabet: Alphabet) -> Result<StringKernelBuilder> {
    let k = keys.get("k", if alphabet.is_nucleic() { 6 } else { 3 })?;
    Ok(StringKernel::builder(alphabet, Spectrum::new(k)))
}

pub(super) fn mismatch(keys: &mut Keys<'_>, alphabet: Alphabet) -> Result<StringKernelBuilder> {
    let mismatch = Mismatch::new(keys.get("k", 5)?).mismatches(keys.get("m", 1)?);
    Ok(StringKernel::builder(alphabet, mismatch))
}

pub(super) fn gkm(keys: &mut Keys<'_>, alphabet: Alphabet) -> Result<StringKernelBuilder> {
    let (l, k): (usize, usize) = (keys.get("l", 11)?, keys.get("k", 7)?);
    let d = keys.get("d", l.saturating_sub(k).min(3))?;
    let filters =
        [("truncated", Filter::Truncated), ("full", Filter::Full), ("none", Filter::None)];
    let mut gkm = Gkm::new(l, k).max_mismatches(d).filter(keys.choice("filter", &filters)?);
    if keys.peek("centre").or(keys.peek("peak")).is_some() {
        gkm = gkm.centre_weighted(keys.get("centre", 50.0)?, keys.get("peak", 50)?);
    }
    Ok(StringKernel::builder(alphabet, gkm))
}

pub(super) fn window(keys: &mut Keys<'_>, alphabet: Alphabet) -> Result<StringKernelBuilder> {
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
