//! The options that all string kernels share.

use mercer_gram::{Error, Result};

use super::alphabet::Encoder;
use super::definition::{Comparison, Similarity};
use super::rbf::check_rbf;
use super::{Alphabet, Definition, StringKernel};

/// Whether a sequence and its reverse complement are the same thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strands {
    /// A sequence is read as it stands.
    One,
    /// The feature map is `(φ(x) + φ(x̄))/√2`, with `x̄` the reverse complement.
    Two,
}

/// Collects a [`StringKernel`]'s options. [`build`](Self::build) checks them all.
///
/// With [`Degree`](super::Degree), [`Gappy`](super::Gappy) or [`Subsequence`](super::Subsequence) for
/// `D`, it makes that kernel.
#[derive(Debug)]
#[must_use]
pub struct StringKernelBuilder<D = ()> {
    alphabet: Alphabet,
    comparison: Result<Comparison>,
    normalize: Option<bool>,
    strands: Option<Strands>,
    unknown: Option<u8>,
    rbf: Option<f64>,
    gaps: D,
}

impl StringKernel {
    /// Starts a kernel that compares words of `alphabet` as `definition` says.
    pub fn builder(alphabet: Alphabet, definition: impl Definition) -> StringKernelBuilder {
        let comparison = definition.define(&alphabet);
        let (normalize, strands, unknown, rbf) = Default::default();
        StringKernelBuilder { alphabet, comparison, normalize, strands, unknown, rbf, gaps: () }
    }
}

impl<D> StringKernelBuilder<D> {
    /// Whether to divide by `√(K(x,x)·K(y,y))`. The default is to, except when counting markers.
    pub fn normalize(self, normalize: bool) -> Self {
        Self { normalize: Some(normalize), ..self }
    }

    /// The default is two strands for DNA, unless the kernel is positional, and else one.
    pub fn strands(self, strands: Strands) -> Self {
        Self { strands: Some(strands), ..self }
    }

    /// Reads letters outside the alphabet as `letter`, as LS-GKM reads N as A. The default is to
    /// leave out the words that hold them.
    pub fn unknown(self, letter: u8) -> Self {
        Self { unknown: Some(letter), ..self }
    }

    /// Turns the normalised kernel `K` into `exp(gamma·(K − 1))`, which has no operator and no
    /// folded model.
    pub fn rbf(self, gamma: f64) -> Self {
        Self { rbf: Some(gamma), ..self }
    }

    /// Exchanges what it knows of gaps, and gives back what it knew.
    pub(super) fn with_gaps<E>(self, new: E) -> (StringKernelBuilder<E>, D) {
        let Self { alphabet, comparison, normalize, strands, unknown, rbf, gaps } = self;
        (
            StringKernelBuilder {
                alphabet,
                comparison,
                normalize,
                strands,
                unknown,
                rbf,
                gaps: new,
            },
            gaps,
        )
    }
}

impl StringKernelBuilder {
    /// The kernel, or the first parameter that is out of range.
    pub fn build(self) -> Result<StringKernel> {
        let Self { alphabet, comparison, normalize, strands, unknown, rbf, gaps: () } = self;
        let mut comparison = comparison?;
        let positional = comparison.shift.is_some();

        let counts_markers = matches!(comparison.similarity, Similarity::Markers(_));
        let normalize = normalize.unwrap_or(!counts_markers || rbf.is_some());
        check_rbf(rbf, normalize)?;

        let usually_two = alphabet == Alphabet::dna() && !positional;
        if strands.map_or(usually_two, |strands| strands == Strands::Two) {
            if !alphabet.is_nucleic() {
                let reason = format!("can be 2 only for DNA and RNA, not for {alphabet}");
                return Err(Error::parameter("strands", reason));
            }
            comparison = comparison.on_both_strands();
        }

        let code = |letter: u8| {
            let (letters, shown) = (alphabet.letters(), letter.escape_ascii());
            let refusal =
                Error::parameter("unknown", format!("must be one of {letters}, not {shown}"));
            alphabet.code(letter).ok_or(refusal)
        };
        let encoder = Encoder::new(&alphabet, unknown.map(code).transpose()?, positional);
        Ok(StringKernel { alphabet, encoder, comparison, normalize, rbf })
    }
}
