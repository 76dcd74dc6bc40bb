//! Numbers for runs of symbols.

use std::hash::Hasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHasher;

/// Different words of one length, which may be zero, numbered in order of appearance.
#[derive(Clone)]
pub struct Dictionary {
    pub length: usize,
    /// The words, end to end.
    symbols: Vec<u32>,
    numbers: HashTable<u32>,
}

fn hash(word: &[u32]) -> u64 {
    let mut hasher = FxHasher::default();
    word.iter().for_each(|&symbol| hasher.write_u32(symbol));
    hasher.finish()
}

/// Words are too short to repay a call to `memcmp`.
fn equal(a: &[u32], b: &[u32]) -> bool {
    a.iter().zip(b).all(|(a, b)| a == b)
}

impl Dictionary {
    pub fn new(length: usize, capacity: usize) -> Self {
        Self { length, symbols: Vec::new(), numbers: HashTable::with_capacity(capacity) }
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.symbols[..]) + self.numbers.allocation_size()
    }

    /// The words, in the order of their numbers.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        (0..self.len()).map(|number| &self.symbols[number * self.length..][..self.length])
    }

    /// A word's number. A new word is added.
    pub fn number(&mut self, word: &[u32]) -> u32 {
        let next = self.len() as u32;
        let stored = |&number: &u32| &self.symbols[number as usize * self.length..][..self.length];
        match self.numbers.entry(hash(word), |n| equal(stored(n), word), |n| hash(stored(n))) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                entry.insert(next);
                self.symbols.extend_from_slice(word);
                next
            }
        }
    }

    /// A word's number, if it has one.
    pub fn find(&self, word: &[u32]) -> Option<u32> {
        let is_it = |&number: &u32| equal(&self.symbols[number as usize * self.length..], word);
        self.numbers.find(hash(word), is_it).copied()
    }
}
