//! A change of a few bases.

use std::fmt;

/// A batch ends when it holds so many variants, or so many letters.
pub(super) const BATCH: usize = 1 << 12;
pub(super) const BATCH_LETTERS: usize = 1 << 22;

/// One ALT allele at one site of a genome.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variant {
    /// The chromosome, with or without `chr`.
    pub chromosome: String,
    /// Where REF begins, counted from 1 as in VCF.
    pub position: usize,
    /// Its name, or `.`.
    pub id: String,
    /// The genome's bases.
    pub reference: String,
    /// What takes their place.
    pub alternate: String,
}

impl Variant {
    /// A variant without a name.
    pub fn new(chromosome: &str, position: usize, reference: &str, alternate: &str) -> Self {
        let (reference, alternate) = (reference.into(), alternate.into());
        Self { chromosome: chromosome.into(), position, id: ".".into(), reference, alternate }
    }
}

impl fmt::Display for Variant {
    /// As `chr1:101:A>G`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}>{}", self.chromosome, self.position, self.reference, self.alternate)
    }
}
