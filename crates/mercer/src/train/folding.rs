//! What a user says of the folds.

/// How records are split for cross-validation. Each fold gets its share of each class, and the
/// records of a [group](crate::Dataset::with_groups) stay together. So do copies of a record, and
/// sequences that overlap by 24 bases or more on either strand, or by 12 residues, and proteins
/// of 90% [identity](Self::identity).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Folding {
    pub(crate) scheme: Scheme,
    pub(crate) repeats: usize,
    pub(crate) groups_relatives: bool,
    pub(crate) identity: Option<f64>,
    pub(crate) seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scheme {
    Usual,
    Count(usize),
    LeaveOneOut,
    Given,
}

impl Default for Folding {
    fn default() -> Self {
        Self { scheme: Scheme::Usual, repeats: 1, groups_relatives: true, identity: None, seed: 0 }
    }
}

impl Folding {
    /// Five folds, or fewer if there are not five groups, or five records of two classes.
    pub fn new() -> Self {
        Self::default()
    }

    /// So many folds.
    pub fn count(folds: usize) -> Self {
        Self { scheme: Scheme::Count(folds), ..Self::new() }
    }

    /// A fold for each record, or for each group.
    pub fn leave_one_out() -> Self {
        Self { scheme: Scheme::LeaveOneOut, ..Self::new() }
    }

    /// The dataset's [own folds](crate::Dataset::with_folds).
    pub fn given() -> Self {
        Self { scheme: Scheme::Given, ..Self::new() }
    }

    /// Splits so many times, each time differently.
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// Sets the seed of the shuffle, and of a random search. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the identity from which proteins stay together, as a share from 0.3 to 1. It is taken over
    /// the shorter of two.
    pub fn identity(self, identity: f64) -> Self {
        Self { identity: Some(identity), ..self }
    }

    /// Lets copies and overlapping sequences fall into different folds, as any other records do.
    pub fn ungrouped(self) -> Self {
        Self { groups_relatives: false, ..self }
    }
}
