//! The closed list of kernels that the command line and the model file know.
//!
//! A model file holds every key's value, so that a default here may change without changing what
//! an old model predicts. A key's name and meaning may not.

use mercer_kernels::Kernel;
use mercer_kernels::string::{Alphabet, Sequences};

use super::keys::Keys;
use super::vectors::{Scale, VectorKernel};
use super::{sequences, strings, vectors};
use crate::{Kind, Result};
use Build::{Graph, Precomputed, Strings, Vectors, Words};

pub(super) const KERNELS: &[Entry] = &[
    entry("spectrum", &["k"], &[Words(sequences::spectrum, "k"), Strings(strings::spectrum)]),
    entry(
        "mismatch",
        &["k", "m", "letters"],
        &[Words(sequences::mismatch, "k"), Strings(strings::mismatch)],
    ),
    entry("gkm", &["l", "k", "d", "filter", "centre", "peak"], &[Words(sequences::gkm, "l")]),
    entry("window", WINDOW_KEYS, &[Words(sequences::window, "k")]),
    entry("degree", &["d", "shift"], &[Build::Mapped(sequences::degree)]),
    entry("gappy", &["k", "m"], &[Build::Mapped(sequences::gappy)]),
    entry(
        "subsequence",
        &["k", "lambda"],
        &[Build::Sequences(sequences::subsequence), Strings(strings::subsequence)],
    ),
    entry("linear", &[], &[Vectors(vectors::linear)]),
    entry("poly", &["degree", "gamma", "coef0"], &[Vectors(vectors::poly)]),
    entry("rbf", &["gamma", "sigma"], &[Vectors(vectors::rbf)]),
    entry("laplacian", &["gamma"], &[Vectors(vectors::laplacian)]),
    entry("chi2", &["gamma"], &[Vectors(vectors::chi2)]),
    entry("sigmoid", &["gamma", "coef0"], &[Vectors(vectors::sigmoid)]),
    entry("diffusion", &["t"], &[Vectors(vectors::diffusion)]),
    entry("graph", &["beta"], &[Graph]),
    entry("precomputed", &[], &[Precomputed]),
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

/// Keys that several kernels share, in the order in which they print.
const SHARED_KEYS: &[&str] = &["unit", "normalize", "strands", "unknown", "rbf", "weight"];

#[derive(Debug)]
pub(crate) struct Entry {
    pub name: &'static str,
    own_keys: &'static [&'static str],
    pub(super) builds: &'static [Build],
}

const fn entry(
    name: &'static str,
    own_keys: &'static [&'static str],
    builds: &'static [Build],
) -> Entry {
    Entry { name, own_keys, builds }
}

type Boxed<S> = Result<Box<dyn Kernel<S>>>;

/// A way to build a kernel, for one type of samples.
#[derive(Debug)]
pub(super) enum Build {
    /// On the words of sequences, whose length is the value of this key.
    Words(sequences::Words, &'static str),
    /// On other features of sequences, which can be listed.
    Mapped(fn(&mut Keys<'_>, &Alphabet) -> Result<Box<dyn sequences::Mapped>>),
    /// On sequences, in any other way.
    Sequences(fn(&mut Keys<'_>, &Alphabet) -> Boxed<Sequences>),
    Vectors(fn(&mut Keys<'_>, Scale<'_>) -> Result<VectorKernel>),
    /// On a document's characters or words.
    Strings(strings::Own),
    Graph,
    Precomputed,
}

impl Build {
    fn kinds(&self) -> &'static [Kind] {
        match self {
            Self::Words(..) | Self::Mapped(_) | Self::Sequences(_) => &[Kind::Sequences],
            Self::Vectors(_) => &[Kind::Vectors, Kind::Documents],
            Self::Strings(_) => &[Kind::Documents],
            Self::Graph => &[Kind::Nodes],
            Self::Precomputed => &[Kind::KernelValues],
        }
    }

    fn shared_keys(&self) -> &'static [&'static str] {
        match self {
            Self::Words(..) | Self::Mapped(_) | Self::Sequences(_) => {
                &["normalize", "strands", "unknown", "rbf", "weight"]
            }
            Self::Vectors(_) => &["weight"],
            Self::Strings(_) => &["unit", "normalize", "rbf", "weight"],
            Self::Graph => &["normalize", "weight"],
            Self::Precomputed => &[],
        }
    }
}

impl Entry {
    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.builds.iter().flat_map(Build::kinds).copied()
    }

    pub fn takes(&self, kind: Kind) -> bool {
        self.kinds().any(|own| own == kind)
    }

    /// Whether it compares vectors, as a document's terms make one.
    pub fn takes_vectors(&self) -> bool {
        self.takes(Kind::Vectors)
    }

    /// The key of the length of its words, if it compares words of sequences.
    pub fn length_key(&self) -> Option<&'static str> {
        self.builds
            .iter()
            .find_map(|build| if let Words(_, key) = build { Some(*key) } else { None })
    }

    /// Its keys, in the order in which they print.
    pub fn keys(&self) -> impl Iterator<Item = &'static str> {
        let has = |key: &&&str| self.builds.iter().any(|build| build.shared_keys().contains(key));
        self.own_keys.iter().chain(SHARED_KEYS.iter().filter(has)).copied()
    }
}
