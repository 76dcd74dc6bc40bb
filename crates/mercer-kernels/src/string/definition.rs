//! The ways to compare words of one length.

use mercer_gram::Result;
use serde::{Deserialize, Serialize};

use super::comparison::Comparison;
use super::{Alphabet, Gkm, Mismatch, Spectrum, Window};

/// A way to compare words: [`Spectrum`], [`Mismatch`], [`Gkm`] or [`Window`].
///
/// This trait is sealed. For a kernel of your own, see [`Pairwise`](crate::Pairwise).
pub trait Definition {
    #[doc(hidden)]
    fn into_any(self) -> AnyDefinition;
}

macro_rules! definitions {
    ($($name:ident),*) => {
        /// Any [`Definition`], as a kernel saves it.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub enum AnyDefinition { $($name($name)),* }

        impl AnyDefinition {
            /// Checks the parameters, and gives the comparison over this alphabet, on one strand.
            pub(super) fn define(&self, alphabet: &Alphabet) -> Result<Comparison> {
                match self { $(Self::$name(definition) => definition.define(alphabet)),* }
            }
        }

        $(impl Definition for $name {
            fn into_any(self) -> AnyDefinition {
                AnyDefinition::$name(self)
            }
        })*
    };
}

definitions!(Spectrum, Mismatch, Gkm, Window);
