//! Many short strings, kept end to end.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// A list of strings in one allocation.
#[derive(Clone, Debug)]
pub(crate) struct Strings {
    text: String,
    bounds: Vec<usize>,
}

impl Default for Strings {
    fn default() -> Self {
        Self { text: String::new(), bounds: vec![0] }
    }
}

impl Strings {
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.text[self.bounds[index]..self.bounds[index + 1]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.bounds.push(self.text.len());
    }
}

/// Numbers distinct strings in the order in which they are first seen. Numbers past `u32::MAX`
/// wrap: the owner checks the length before it trusts them.
#[derive(Clone, Default)]
pub(crate) struct Interner {
    pub strings: Strings,
    table: HashTable<u32>,
    state: RandomState,
}

impl Interner {
    #[inline]
    pub fn find(&self, string: &str) -> Option<u32> {
        let same = |&id: &u32| self.strings.get(id as usize) == string;
        self.table.find(hash(&self.state, string), same).copied()
    }

    #[inline]
    pub fn intern(&mut self, string: &str) -> u32 {
        self.find(string).unwrap_or_else(|| self.insert(string))
    }

    #[cold]
    fn insert(&mut self, string: &str) -> u32 {
        let id = self.strings.len() as u32;
        self.strings.push(string);
        let rehash = |&id: &u32| hash(&self.state, self.strings.get(id as usize));
        self.table.insert_unique(hash(&self.state, string), id, rehash);
        id
    }
}

#[inline]
fn hash(state: &RandomState, string: &str) -> u64 {
    let mut hasher = state.build_hasher();
    hasher.write(string.as_bytes());
    hasher.finish()
}
