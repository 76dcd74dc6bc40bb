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
    table: HashTable<(Head, u32)>,
    state: RandomState,
}

/// A string's first bytes, and then its length up to 255. It spares most look-ups two further
/// misses of the cache.
type Head = [u8; HEAD + 1];
const HEAD: usize = 19;

#[inline]
fn head(string: &str) -> Head {
    let (mut head, known) = ([0; HEAD + 1], string.len().min(HEAD));
    head[..known].copy_from_slice(&string.as_bytes()[..known]);
    head[HEAD] = string.len().min(255) as u8;
    head
}

impl Interner {
    #[inline]
    pub fn find(&self, string: &str) -> Option<u32> {
        let (head, is_short) = (head(string), string.len() <= HEAD);
        let same = |&(own, id): &(Head, u32)| {
            own == head && (is_short || self.strings.get(id as usize) == string)
        };
        self.table.find(hash(&self.state, string.as_bytes()), same).map(|own| own.1)
    }

    #[inline]
    pub fn intern(&mut self, string: &str) -> u32 {
        self.find(string).unwrap_or_else(|| self.insert(string))
    }

    #[cold]
    fn insert(&mut self, string: &str) -> u32 {
        let Self { strings, table, state } = self;
        let id = strings.len() as u32;
        strings.push(string);
        let rehash = |(head, id): &(Head, u32)| match head[..HEAD].get(..head[HEAD].into()) {
            Some(whole) => hash(state, whole),
            None => hash(state, strings.get(*id as usize).as_bytes()),
        };
        table.insert_unique(hash(state, string.as_bytes()), (head(string), id), rehash);
        id
    }
}

#[inline]
fn hash(state: &RandomState, bytes: &[u8]) -> u64 {
    let mut hasher = state.build_hasher();
    hasher.write(bytes);
    hasher.finish()
}
