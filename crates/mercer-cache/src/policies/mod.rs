//! The policies that come with Mercer, and their names.

mod counting;
mod hinted;
mod plain;
mod s3_fifo;

use std::fmt;
use std::str::FromStr;

use mercer_gram::{Error, Result, not_one_of};

use crate::Policy;

/// A named way to make a [`Policy`]. A solver needs one for each problem that it runs at once.
///
/// Two are equal if their names are. [`FromStr`] knows those in [`ALL`](Self::ALL).
#[derive(Clone, Copy)]
pub struct PolicyKind {
    name: &'static str,
    make: fn() -> Box<dyn Policy>,
}

/// A constant for each policy, and the list of them all.
macro_rules! policies {
    ($($(#[$doc:meta])* $constant:ident = $name:literal, $make:expr;)*) => {
        impl PolicyKind {
            $($(#[$doc])* pub const $constant: Self = Self::new($name, || Box::new($make));)*

            /// The policies that come with Mercer.
            pub const ALL: &[Self] = &[$(Self::$constant),*];
        }
    };
}

policies! {
    /// `none`: keeps nothing.
    NONE = "none", plain::Nothing;
    /// `lru`: evicts the row that was used least recently.
    LRU = "lru", plain::Oldest { renews: true, ..Default::default() };
    /// `fifo`: evicts the row that came in first.
    FIFO = "fifo", plain::Oldest::default();
    /// `random`: evicts a row by lot, from a fixed seed.
    RANDOM = "random", plain::Random::new();
    /// `lfu`: evicts the row with the fewest requests since it came in; of those, the least recent.
    LFU = "lfu", counting::Counting::since_arrival();
    /// `s3-fifo`: a new row must prove itself in a small queue before it joins the main one (Yang,
    /// Zhang, Qiu, Yue and Vinayak 2023).
    S3_FIFO = "s3-fifo", s3_fifo::S3Fifo::default();
    /// `frequency`: a row gets in only if it has been asked for more often than the least requested
    /// row in the cache (Li, Wen and He 2019, arXiv 1911.03011).
    FREQUENCY = "frequency", counting::Counting::default();
    /// `hinted`: evicts the row that, by the solver's hints, is least likely to be needed soon.
    HINTED = "hinted", hinted::Hinted::new();
}

impl PolicyKind {
    /// A policy of your own, such as `PolicyKind::new("mine", || Box::new(Mine::default()))`.
    pub const fn new(name: &'static str, make: fn() -> Box<dyn Policy>) -> Self {
        Self { name, make }
    }

    /// The name.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// A policy that has seen nothing yet.
    pub fn make(self) -> Box<dyn Policy> {
        (self.make)()
    }
}

impl PartialEq for PolicyKind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for PolicyKind {}

impl fmt::Debug for PolicyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PolicyKind").field(&self.name).finish()
    }
}

impl fmt::Display for PolicyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl FromStr for PolicyKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let names = Vec::from_iter(Self::ALL.iter().map(|kind| kind.name));
        let found = Self::ALL.iter().copied().find(|kind| kind.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| not_one_of("the cache policy", &names, name))
    }
}
