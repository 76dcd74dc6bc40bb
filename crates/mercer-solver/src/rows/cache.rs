//! A worker's row cache, and what one problem tells it.

use std::any::Any;
use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use mercer_cache::{Hint, PolicyKind, RowCache, Statistics, Trace};
use mercer_gram::Result;

use crate::lanes::pick;
use crate::report::Work;
use crate::{Engine, Solver};

/// After each step the policy hears of the variables that moved, and of this many others in turn.
const ROUND: usize = 8;

/// The cache that a worker keeps from one problem to the next.
pub(crate) struct WorkerCache {
    /// Each row is a `Vec` of the precision in use.
    pub cache: RowCache<Rc<dyn Any>>,
    /// Whether rows outlast their problem. They do under a chosen policy, as then no other engine
    /// needs the memory.
    lasting: bool,
    /// The columns of lasting rows, and the bytes of an entry, unless they have been shortened.
    shape: Option<(Vec<usize>, usize)>,
}

impl WorkerCache {
    pub fn new(solver: &Solver, engine: Engine, budget: u64, trace: Option<Trace>) -> Self {
        // `block` cycles through its free variables, so LRU would evict the row that it needs next.
        let default = if engine == Engine::Block { PolicyKind::FREQUENCY } else { PolicyKind::LRU };
        let mut cache = RowCache::new(solver.cache_policy.unwrap_or(default).make(), budget);
        if let Some(trace) = trace {
            cache = cache.recording(trace);
        }
        Self { cache, lasting: solver.cache_policy.is_some(), shape: None }
    }

    /// Makes the next problem start without the lasting rows, as they are of another matrix.
    pub fn forget_rows(&mut self) {
        self.shape = None;
    }
}

/// The worker's cache, as `smo` uses it for one problem in one precision.
pub(crate) struct CachedRows<'a, T> {
    store: RefMut<'a, WorkerCache>,
    before: Statistics,
    /// The last two rows asked for, the newer last. They stay here if the cache drops them.
    working: [Option<(usize, Rc<Vec<T>>)>; 2],
    /// The positions asked for since the last hints.
    moved: [Option<usize>; 2],
    /// The positions whose rows the cache knows of, and whose turn it is for a hint. Neither
    /// depends on what the cache holds, so that a trace serves every policy.
    known: Vec<usize>,
    turn: usize,
}

impl<'a, T: Copy + 'static> CachedRows<'a, T> {
    pub fn new(store: &'a RefCell<WorkerCache>, budget: u64) -> Self {
        let mut store = store.borrow_mut();
        if !store.lasting {
            store.cache.resize(budget);
        }
        let before = store.cache.statistics();
        Self { store, before, working: [None, None], moved: [None; 2], known: Vec::new(), turn: 0 }
    }

    /// Starts again with these columns. Lasting rows stay if they have the same.
    pub fn reset(&mut self, columns: &[usize]) -> Result<()> {
        let (store, bytes) = (&mut *self.store, size_of::<T>());
        if !store.shape.as_ref().is_some_and(|shape| shape.0 == columns && shape.1 == bytes) {
            store.cache.clear(columns.len(), bytes)?;
            store.shape = store.lasting.then(|| (columns.to_vec(), bytes));
        }
        self.start_over(columns);
        Ok(())
    }

    /// Keeps the `columns` at these positions, and only their rows.
    pub fn retain(&mut self, columns: &[usize], positions: &[usize]) -> Result<()> {
        let staying = pick(columns, positions);
        let WorkerCache { cache, shape, .. } = &mut *self.store;
        (*shape, self.working) = (None, [None, None]);
        let mut wanted: Vec<usize> =
            staying.iter().copied().filter(|&key| cache.knows(key)).collect();
        wanted.sort_unstable();
        for &key in columns {
            if cache.knows(key) && wanted.binary_search(&key).is_err() {
                cache.hint(key, Hint::SHRUNK)?;
            }
        }
        cache.shorten(positions.len(), |row| *row = Rc::new(pick(&typed::<T>(row), positions)))?;
        self.start_over(&staying);
        Ok(())
    }

    /// Whether the row is here. If not, [`supply`](Self::supply) must follow.
    #[inline]
    pub fn request(&mut self, position: usize, key: usize, hint: Hint) -> Result<bool> {
        let cache = &mut self.store.cache;
        if !cache.knows(key) {
            self.known.push(position);
        }
        let row = cache.request(key, hint)?.map(|row| (key, typed(row)));
        self.working = [self.working[1].take(), row];
        self.moved = [self.moved[1], Some(position)];
        Ok(self.working[1].is_some())
    }

    /// Takes the row that was missed.
    pub fn supply(&mut self, key: usize, row: Vec<T>) -> Result<()> {
        let row = Rc::new(row);
        self.working[1] = Some((key, row.clone()));
        self.store.cache.offer(key, row)
    }

    /// Takes a row that was computed ahead.
    pub fn offer(&mut self, key: usize, row: Vec<T>) -> Result<()> {
        self.store.cache.offer(key, Rc::new(row))
    }

    pub fn holds(&self, key: usize) -> bool {
        self.store.cache.holds(key)
    }

    #[inline]
    pub fn row(&self, key: usize) -> &[T] {
        let found = self.working.iter().flatten().find(|(other, _)| *other == key);
        &found.expect("only the last two rows fetched are read").1
    }

    #[inline]
    pub fn wants_hints(&self) -> bool {
        self.store.cache.wants_hints()
    }

    /// Tells the cache what a step has changed.
    pub fn send_hints(&mut self, columns: &[usize], hint: impl Fn(usize) -> Hint) -> Result<()> {
        if self.turn >= self.known.len() {
            self.turn = 0;
        }
        let others = self.known[self.turn..].iter().take(ROUND).copied();
        for position in std::mem::take(&mut self.moved).into_iter().flatten().chain(others) {
            self.store.cache.hint(columns[position], hint(position))?;
        }
        self.turn = self.known.len().min(self.turn + ROUND);
        Ok(())
    }

    /// Adds this problem's requests to `work`.
    pub fn count(&self, work: &mut Work) {
        work.add_requests(self.before, self.store.cache.statistics());
    }

    fn start_over(&mut self, columns: &[usize]) {
        (self.working, self.moved, self.turn) = ([None, None], [None; 2], 0);
        self.known.clear();
        self.known.extend((0..columns.len()).filter(|&at| self.store.cache.knows(columns[at])));
    }
}

impl<T> Drop for CachedRows<'_, T> {
    fn drop(&mut self) {
        if !self.store.lasting {
            self.store.cache.resize(0);
        }
    }
}

#[inline]
fn typed<T: 'static>(row: &Rc<dyn Any>) -> Rc<Vec<T>> {
    row.clone().downcast().expect("a change of precision clears the cache")
}
