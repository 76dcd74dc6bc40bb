//! A cache of kernel rows that never holds more than a budget of bytes.
//!
//! When a new row does not fit, the rows that were used least recently make room.
//!
//! ```
//! use mercer_cache::RowCache;
//!
//! let mut cache = RowCache::<f32>::new(24, 3)?; // room for two rows of three entries
//! cache.insert(0, vec![1.0, 0.5, 0.0]);
//! cache.insert(1, vec![0.5, 1.0, 0.2]);
//! assert_eq!(cache.get(0), Some(&[1.0, 0.5, 0.0][..]));
//! cache.insert(2, vec![0.0, 0.2, 1.0]); // row 1 has waited longest, and leaves
//! assert_eq!(cache.get(1), None);
//! assert_eq!(cache.statistics().hit_rate(), Some(0.5));
//! # Ok::<(), mercer_gram::Error>(())
//! ```

use std::fmt;

use lru::LruCache;
use mercer_gram::{Error, Result};

/// Rows of entries of type `T`, each under the index of its sample. Every request takes constant time.
///
/// The budget counts the rows' entries. Rows may differ in length.
pub struct RowCache<T> {
    rows: LruCache<usize, Box<[T]>>,
    budget: u64,
    bytes: u64,
    statistics: Statistics,
}

/// What a [`RowCache`] has done since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Calls of [`RowCache::get`] that found their row.
    pub hits: u64,
    /// Calls of [`RowCache::get`] that did not.
    pub misses: u64,
    /// The most bytes held at once.
    pub peak_bytes: u64,
}

impl Statistics {
    /// The share of requests that were hits, if there were any requests.
    pub fn hit_rate(&self) -> Option<f64> {
        let requests = self.hits + self.misses;
        (requests > 0).then(|| self.hits as f64 / requests as f64)
    }
}

impl<T> RowCache<T> {
    /// An empty cache of `budget` bytes, for rows of up to `row_length` entries.
    ///
    /// A solver's step reads two rows at once, so a budget under two rows is an error.
    pub fn new(budget: u64, row_length: usize) -> Result<Self> {
        let least = Self::bytes_of(row_length).saturating_mul(2);
        if budget < least {
            let reason = format!(
                "must hold two rows of the Gram matrix, which take {least} bytes, not {budget}"
            );
            return Err(Error::parameter("the cache size", reason));
        }
        Ok(Self {
            rows: LruCache::unbounded(),
            budget,
            bytes: 0,
            statistics: Statistics::default(),
        })
    }

    /// Requests a row: counts a hit or a miss, and marks the row as used.
    pub fn get(&mut self, key: usize) -> Option<&[T]> {
        let row = self.rows.get(&key);
        self.statistics.hits += u64::from(row.is_some());
        self.statistics.misses += u64::from(row.is_none());
        row.map(|row| &**row)
    }

    /// Reads a row without counting a request or marking it as used.
    pub fn peek(&self, key: usize) -> Option<&[T]> {
        self.rows.peek(&key).map(|row| &**row)
    }

    /// Stores a row in place of any other with its key. One larger than the budget is not kept.
    pub fn insert(&mut self, key: usize, row: Vec<T>) {
        self.remove(key);
        let bytes = Self::bytes_of(row.len());
        let Some(room) = self.budget.checked_sub(bytes) else { return };
        while self.bytes > room
            && let Some((_, oldest)) = self.rows.pop_lru()
        {
            self.bytes -= Self::bytes_of(oldest.len());
        }
        self.rows.put(key, row.into());
        self.bytes += bytes;
        self.statistics.peak_bytes = self.statistics.peak_bytes.max(self.bytes);
    }

    /// Replaces each row with what `rewrite` makes of it, or drops it, keeping the order of use.
    ///
    /// This is how a solver that sets columns aside shortens the rows that it still needs.
    pub fn rewrite(&mut self, mut rewrite: impl FnMut(usize, &[T]) -> Option<Vec<T>>) {
        let oldest_first: Vec<usize> = self.rows.iter().rev().map(|(&key, _)| key).collect();
        for key in oldest_first {
            if let Some(row) = self.remove(key).and_then(|row| rewrite(key, &row)) {
                self.insert(key, row);
            }
        }
    }

    /// The requests so far, and the peak of memory.
    pub fn statistics(&self) -> Statistics {
        self.statistics
    }

    fn remove(&mut self, key: usize) -> Option<Box<[T]>> {
        self.rows.pop(&key).inspect(|row| self.bytes -= Self::bytes_of(row.len()))
    }

    fn bytes_of(entries: usize) -> u64 {
        (entries as u64).saturating_mul(size_of::<T>() as u64)
    }
}

impl<T> fmt::Debug for RowCache<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RowCache")
            .field("rows", &self.rows.len())
            .field("bytes", &self.bytes)
            .field("budget", &self.budget)
            .finish_non_exhaustive()
    }
}
