//! The options that all string kernels share, and how they turn letters into codes.

use mercer_gram::setting::KERNEL;
use mercer_gram::{Error, Monitor, Result, WarningKind};
use mercer_seq::{Alphabet, GAPS, Sequences, UNKNOWN};
use serde::{Deserialize, Serialize};

use super::definition::AnyDefinition;
use crate::kernel::samples_where;
use crate::normalize::check_rbf;
use crate::parallel;

/// The code of an alignment gap that is to be dropped.
const GAP: u8 = UNKNOWN - 1;

/// Whether a sequence and its reverse complement are the same thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strands {
    /// A sequence is read as it stands.
    One,
    /// The feature map is `(φ(x) + φ(x̄))/√2`, with `x̄` the reverse complement.
    Two,
}

/// Collects a [`StringKernel`](super::StringKernel)'s options. [`build`](Self::build) checks them.
///
/// With [`Degree`](super::Degree), [`Gappy`](super::Gappy) or [`Subsequence`](super::Subsequence) for
/// `D`, it makes that kernel. A kernel is saved as its builder, and built again when it is loaded.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct StringKernelBuilder<D = AnyDefinition> {
    pub(super) alphabet: Alphabet,
    pub(super) definition: D,
    pub(super) normalize: Option<bool>,
    strands: Option<Strands>,
    unknown: Option<u8>,
    pub(super) rbf: Option<f64>,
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
    /// primal form.
    pub fn rbf(self, gamma: f64) -> Self {
        Self { rbf: Some(gamma), ..self }
    }

    pub(super) fn new(alphabet: Alphabet, definition: D) -> Self {
        Self { alphabet, definition, normalize: None, strands: None, unknown: None, rbf: None }
    }

    /// Checks the options, and fills in the defaults.
    pub(super) fn options(&self, positional: bool) -> Result<StringOptions> {
        let Self { ref alphabet, unknown, rbf, .. } = *self;
        let normalize = self.normalize.unwrap_or(true);
        check_rbf(rbf, normalize)?;

        let usually_two = *alphabet == Alphabet::dna() && !positional;
        let is_two = self.strands.map_or(usually_two, |strands| strands == Strands::Two);
        if is_two && !alphabet.is_nucleic() {
            let reason = format!("can be 2 only for DNA and RNA, not for {alphabet}");
            return Err(Error::parameter("strands", reason));
        }

        let mut codes = alphabet.codes();
        let other = unknown.map_or(UNKNOWN, |letter| codes[usize::from(letter)]);
        if let (Some(letter), UNKNOWN) = (unknown, other) {
            let reason =
                format!("must be one of {}, not {}", alphabet.letters(), letter.escape_ascii());
            return Err(Error::parameter("unknown", reason));
        }
        // In a positional kernel a gap holds its place, but is in no word.
        let gap = if positional { UNKNOWN } else { GAP };
        for (letter, code) in (0..=u8::MAX).zip(&mut codes).filter(|(_, code)| **code == UNKNOWN) {
            *code = if GAPS.contains(&letter) { gap } else { other };
        }
        let (alphabet, strands) = (alphabet.clone(), 1 + usize::from(is_two));
        Ok(StringOptions { alphabet, strands, positional, normalize, rbf, unknown, codes })
    }
}

/// A string kernel's options, once they are checked.
#[derive(Clone, Debug)]
pub(super) struct StringOptions {
    pub alphabet: Alphabet,
    /// 1 or 2.
    pub strands: usize,
    /// Whether sequences are compared position by position.
    pub positional: bool,
    pub normalize: bool,
    pub rbf: Option<f64>,
    unknown: Option<u8>,
    /// The code of each letter.
    codes: [u8; 256],
}

impl StringOptions {
    /// The builder that gives these options again, whatever the defaults are.
    pub fn to_builder<D>(&self, definition: D, strands: Strands) -> StringKernelBuilder<D> {
        let builder = StringKernelBuilder::new(self.alphabet.clone(), definition);
        let builder = builder.normalize(self.normalize).strands(strands);
        StringKernelBuilder { unknown: self.unknown, rbf: self.rbf, ..builder }
    }

    pub fn encode(&self, letters: &[u8]) -> Vec<u8> {
        let mut codes: Vec<u8> = letters.iter().map(|&c| self.codes[usize::from(c)]).collect();
        if codes.contains(&GAP) {
            codes.retain(|&code| code != GAP);
        }
        codes
    }

    pub fn encode_all(&self, x: &Sequences) -> Vec<Vec<u8>> {
        parallel::collect(x.len(), 256, |i| self.encode(&x[i]))
    }

    /// Warns of the sequences that have `features` left out for an unknown letter.
    pub fn warn_of_letters(
        &self,
        x: &Sequences,
        codes: &[Vec<u8>],
        features: &str,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        let letters = self.alphabet.letters();
        let message = format!("{features} that hold a letter other than {letters} are left out");
        // Proteins often have a residue that is not known, or the mark of a stop codon.
        let ordinary: &[u8] = if self.alphabet.is_protein() { b"Xx*" } else { b"" };
        let is_unknown = |c: &u8| {
            self.codes[usize::from(*c)] == UNKNOWN && !GAPS.contains(c) && !ordinary.contains(c)
        };
        let has_unknown = |i: usize| codes[i].contains(&UNKNOWN) && x[i].iter().any(is_unknown);
        monitor.warn_of(samples_where(x.len(), &has_unknown), WarningKind::UnknownLetters, &message)
    }

    /// A positional kernel's sequences must have `length` letters, or else as many as most of them.
    pub fn check_lengths(&self, codes: &[Vec<u8>], length: Option<usize>) -> Result<()> {
        if !self.positional {
            return Ok(());
        }
        let others = if length.is_some() { "the training sequences have" } else { "others have" };
        // The majority's length, if one has a majority (Boyer and Moore's vote).
        let vote = |(leader, lead): (usize, usize), own: usize| match lead {
            _ if own == leader => (leader, lead + 1),
            0 => (own, 1),
            _ => (leader, lead - 1),
        };
        let length = length.unwrap_or_else(|| codes.iter().map(Vec::len).fold((0, 0), vote).0);
        let Some(odd) = codes.iter().position(|codes| codes.len() != length) else { return Ok(()) };
        let own = codes[odd].len();
        let reason = format!(
            "has {own} letters, but {others} {length}: a positional kernel needs equal lengths, \
             so align or trim the sequences, or train with one that is not, such as {}",
            KERNEL.to(without_positions(&self.alphabet, length))
        );
        Err(Error::sample(odd, reason))
    }
}

/// A kernel that a message can advise for sequences of this length, in place of a positional one.
#[doc(hidden)]
pub fn without_positions(alphabet: &Alphabet, length: usize) -> &'static str {
    if alphabet.is_nucleic() && length >= 11 { "gkm" } else { "spectrum:k=3" }
}

/// The getters and `serde` of a kernel with the fields `options` and `definition`.
macro_rules! kernel_with_options {
    ($kernel:ty, $definition:ty) => {
        impl $kernel {
            /// The alphabet.
            pub fn alphabet(&self) -> &Alphabet {
                &self.options.alphabet
            }

            /// Whether it reads one strand or both.
            pub fn strands(&self) -> Strands {
                if self.options.strands == 2 { Strands::Two } else { Strands::One }
            }

            /// Whether it divides by `√(K(x,x)·K(y,y))`.
            pub fn is_normalized(&self) -> bool {
                self.options.normalize
            }
        }

        impl serde::Serialize for $kernel {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                self.options.to_builder(&self.definition, self.strands()).serialize(to)
            }
        }

        impl<'de> serde::Deserialize<'de> for $kernel {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let builder = StringKernelBuilder::<$definition>::deserialize(from)?;
                builder.build().map_err(serde::de::Error::custom)
            }
        }
    };
}

pub(super) use kernel_with_options;
