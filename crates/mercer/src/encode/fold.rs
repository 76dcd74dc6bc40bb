//! The records that a kernel is fitted to: those that a fold trains on, or all of them.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

use mercer_gram::Targets;

use crate::{Dataset, Kind, Result};

/// The training records of a dataset. Whatever is learnt from data is learnt from these alone.
pub(crate) struct Fold<'a> {
    pub data: &'a Dataset,
    pub rows: Vec<usize>,
    /// The targets of those rows, if there are any. No others are at hand, so none can leak.
    pub targets: Option<Targets>,
    /// Results that all folds share, such as counts of words.
    pub shared: Memo,
    /// Results that depend on the rows, such as scaled vectors. This fold's kernels share them.
    pub own: Memo,
}

impl<'a> Fold<'a> {
    /// `targets` are those of all the records.
    pub fn new(
        data: &'a Dataset,
        targets: &Targets,
        rows: Vec<usize>,
        shared: &Memo,
    ) -> Result<Self> {
        let targets = Some(targets.select(&rows)?);
        Ok(Self { data, rows, targets, shared: shared.clone(), own: Memo::default() })
    }

    /// The same rows, for what must be fitted without knowing their targets.
    pub fn without_targets(&self) -> Self {
        let Self { data, rows, shared, own, .. } = self;
        let own = if data.kind() == Kind::Documents { Memo::default() } else { own.clone() };
        Self { data, rows: rows.clone(), targets: None, shared: shared.clone(), own }
    }

    pub fn whole(data: &'a Dataset, targets: Option<&Targets>) -> Self {
        let (rows, targets) = (Vec::from_iter(0..data.len()), targets.cloned());
        Self { data, rows, targets, shared: Memo::default(), own: Memo::default() }
    }
}

/// Results that are kept to be used again. Its clones share them.
#[derive(Clone, Default)]
pub(crate) struct Memo(Arc<Mutex<Vec<Box<dyn Any + Send>>>>);

impl Memo {
    /// The value for this key, which `make` computes the first time.
    pub fn get<K, T>(&self, key: K, make: impl FnOnce() -> Result<T>) -> Result<T>
    where
        K: PartialEq + Send + 'static,
        T: Clone + Send + 'static,
    {
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let find = |entry: &(dyn Any + Send)| {
            entry.downcast_ref::<(K, T)>().filter(|(own, _)| *own == key).map(|own| own.1.clone())
        };
        let known = entries().iter().find_map(|entry| find(&**entry));
        // No lock is held meanwhile, as a thread that waits for others may take up another fold.
        known.map(Ok).unwrap_or_else(|| {
            make().inspect(|value| entries().push(Box::new((key, value.clone()))))
        })
    }
}
