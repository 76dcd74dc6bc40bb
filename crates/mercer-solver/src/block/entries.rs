//! Entries of the Gram matrix: square blocks, and sums of rows over the active columns.
//!
//! Cheap rows are never stored: the matrix adds them up while they are in the processor's cache.
//! Costly ones are read as rows, and those of free variables are kept, as they will move again.

use std::any::Any;
use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use mercer_cache::{Hint, State, Statistics};
use mercer_gram::{Cost, Precision, Result};
use rayon::prelude::*;

use super::columns::Columns;
use crate::context::Context;
use crate::lanes::{add_rows, pick};
use crate::report::Work;
use crate::rows::{Entry, Sharing, WorkerCache, gather};
use crate::{Problem, Solver};

/// The seconds for an entry above which keeping a row beats computing it again.
const COSTLY: f64 = 1.6e-9;
/// The most variables in a working set.
const SIDE: usize = 1024;
/// [`SIDE`] where entries are costly.
const SIDE_COSTLY: usize = 512;
/// The most rows that are computed at once.
const HEIGHT: usize = 256;
/// The columns that a thread adds up at a time, so that their sums stay in the nearest cache.
const PIECE: usize = 2048;
/// The bytes of the engine's own arrays for each variable.
const ARRAYS: u64 = 160;

/// The size of working sets, and whether rows are cached. Both follow from the cost of an entry, the
/// number of variables and the whole cache size, and never from one worker's share of the cache.
#[derive(Clone, Copy)]
pub(crate) struct BlockPlan {
    /// The most variables in a working set.
    pub side: usize,
    /// Whether rows are worth keeping.
    pub is_costly: bool,
}

impl BlockPlan {
    pub fn new(solver: &Solver, cost: &Cost, variables: usize) -> Self {
        let is_costly = cost.product.is_none() && cost.entry > COSTLY;
        let wanted = if is_costly { SIDE_COSTLY } else { SIDE };
        // A study of the cache varies its size, which must not change the requests.
        let room = if solver.cache_policy.is_some() { u64::MAX } else { solver.cache_size };
        let fits = ((room / 16).isqrt() as usize).max(8);
        Self { side: wanted.min(fits).min(variables), is_costly }
    }

    /// The bytes that a problem takes besides its rows.
    pub fn bytes(&self, variables: usize) -> u64 {
        8 * (self.side as u64).pow(2) + ARRAYS * variables as u64
    }
}

/// Changes of coefficients, summed by row of the Gram matrix.
pub(super) struct Changes {
    /// In rising order.
    pub rows: Vec<usize>,
    pub amounts: Vec<f64>,
}

impl Changes {
    /// From pairs of a variable and its change, which may be zero.
    pub fn new(problem: &Problem, changes: impl Iterator<Item = (usize, f64)>) -> Self {
        let moved = changes.filter(|&(_, amount)| amount != 0.0);
        let mut all: Vec<_> = moved.map(|(i, amount)| (problem.row(i), amount)).collect();
        all.sort_by_key(|&(row, _)| row);
        let sum = |same: &[(usize, f64)]| (same[0].0, same.iter().map(|one| one.1).sum::<f64>());
        let (rows, amounts) = all.chunk_by(|a, b| a.0 == b.0).map(sum).unzip();
        Self { rows, amounts }
    }
}

/// Has the matrix add up its rows, with chances to cancel. Returns the number of entries.
pub(super) fn accumulate<T: Entry>(
    context: Context,
    Changes { rows, amounts }: &Changes,
    cols: &[usize],
    sums: &mut [f64],
) -> Result<u64> {
    let Context { source, progress, .. } = context;
    let by_product = source.cost.product.is_some();
    let most = if by_product { usize::MAX } else { source.rows_in_a_slice(cols.len()) };
    let height = even_height(rows.len(), most);
    for (rows, amounts) in rows.chunks(height).zip(amounts.chunks(height)) {
        match T::PRECISION {
            Precision::Single => source.gram.accumulate_f32(rows, amounts, cols, sums)?,
            _ => source.gram.accumulate(rows, amounts, cols, sums)?,
        }
        progress.tick()?;
    }
    Ok(if by_product { 0 } else { rows.len() as u64 * cols.len() as u64 })
}

/// The height of the fewest equal slices of `rows` that have at `most` so many.
fn even_height(rows: usize, most: usize) -> usize {
    rows.div_ceil(rows.div_ceil(most).max(1)).max(1)
}

/// A cached row. It enters the cache when it is missed, and is filled when its batch is computed.
type Row<T> = RefCell<Vec<T>>;

pub(super) struct Entries<'a, T> {
    context: Context<'a>,
    /// The columns of the active variables.
    pub columns: Columns,
    /// `None` if no rows are kept.
    store: Option<RefMut<'a, WorkerCache>>,
    before: Statistics,
    /// Whether the problems of a batch share rows.
    is_shared: bool,
    /// The rows just computed, and the most entries that they may have.
    batch: Vec<T>,
    room: usize,
    computed: u64,
}

impl<'a, T: Entry> Entries<'a, T> {
    pub fn new(context: Context<'a>, plan: BlockPlan) -> Self {
        let is_shared = T::PRECISION == Precision::Single
            && matches!(context.source.sharing, Sharing::Whole | Sharing::Recent(_));
        let (length, is_studied) = (context.problem.len(), context.solver.cache_policy.is_some());
        let row = (length * size_of::<T>()) as u64;
        let spare = context.budget.saturating_sub(plan.bytes(length));
        let room = (spare / 4).min(HEIGHT as u64 * row);
        let in_memory = T::in_memory(context.source).is_some();
        let mut store =
            (is_studied || (plan.is_costly && !in_memory)).then(|| context.store.borrow_mut());
        if let Some(store) = store.as_mut().filter(|_| !is_studied) {
            store.cache.resize((spare - room).max(2 * row));
        }
        let before = store.as_ref().map(|store| store.cache.statistics()).unwrap_or_default();
        let (columns, batch, room) =
            (Columns::default(), Vec::new(), room as usize / size_of::<T>());
        Self { context, columns, store, before, is_shared, batch, room, computed: 0 }
    }

    pub fn keeps_rows(&self) -> bool {
        self.store.is_some()
    }

    /// Starts again with the columns of other variables.
    pub fn reset(&mut self, variables: &[usize]) -> Result<()> {
        self.columns = Columns::of(self.context.problem, variables);
        let length = self.columns.keys.len();
        self.store.as_mut().map_or(Ok(()), |store| store.cache.clear(length, size_of::<T>()))
    }

    /// Keeps the columns of some of the variables, and only their rows.
    pub fn retain(&mut self, variables: &[usize]) -> Result<()> {
        let old =
            std::mem::replace(&mut self.columns, Columns::of(self.context.problem, variables));
        let Some(store) = &mut self.store else { return Ok(()) };
        let mut places = Vec::with_capacity(self.columns.keys.len());
        for (place, &key) in old.keys.iter().enumerate() {
            if self.columns.keys.get(places.len()) == Some(&key) {
                places.push(place);
            } else {
                store.cache.hint(key, Hint::SHRUNK)?;
            }
        }
        store.cache.shorten(places.len(), |row| {
            typed::<T>(row).replace_with(|row| pick(row, &places));
        })
    }

    /// Writes the square block of the active variables at these positions.
    pub fn square(&mut self, positions: &[usize], out: &mut Vec<T>) -> Result<()> {
        let (places, side) = (pick(&self.columns.places, positions), positions.len());
        let keys = pick(&self.columns.keys, &places);
        out.resize(side * side, T::default());
        let missing = Vec::from_iter(keys.iter().copied().filter(|&key| self.held(key).is_none()));
        self.compute(&missing, &keys, &mut out[..missing.len() * side])?;
        // The computed rows move down to their places, from the last, and cached ones fill the gaps.
        let mut left = missing.len();
        for (r, &key) in keys.iter().enumerate().rev() {
            if left > r {
                break;
            } else if let Some(row) = self.held(key) {
                gather(&row.borrow(), &places, &mut out[r * side..][..side]);
            } else {
                left -= 1;
                out.copy_within(left * side..(left + 1) * side, r * side);
            }
        }
        self.computed += (missing.len() * side) as u64;
        Ok(())
    }

    /// The sum of the changed rows over the active columns. `hint` tells of a row's variable.
    pub fn combine_active(
        &mut self,
        changes: &Changes,
        hint: &dyn Fn(usize) -> Hint,
    ) -> Result<Vec<f64>> {
        let cols = std::mem::take(&mut self.columns.keys);
        let sums = match self.store {
            Some(_) => self.add_rows(changes, &cols, Some(hint)),
            None => self.combine(changes, &cols),
        };
        self.columns.keys = cols;
        sums
    }

    /// The sum of the changed rows over any columns.
    pub fn combine(&mut self, changes: &Changes, cols: &[usize]) -> Result<Vec<f64>> {
        if self.is_shared {
            return self.add_rows(changes, cols, None);
        }
        let mut sums = vec![0.0; cols.len()];
        self.computed += accumulate::<T>(self.context, changes, cols, &mut sums)?;
        Ok(sums)
    }

    /// Sends a hint for each active variable's row, if the cache policy uses hints.
    pub fn send_hints(&mut self, hint: impl Fn(usize) -> Hint) -> Result<()> {
        let Some(store) = self.store.as_mut().filter(|store| store.cache.wants_hints()) else {
            return Ok(());
        };
        for (position, &place) in self.columns.places.iter().enumerate() {
            store.cache.hint(self.columns.keys[place], hint(position))?;
        }
        Ok(())
    }

    /// Adds this run's effort to `work`, and gives back the memory.
    pub fn finish(self, work: &mut Work) {
        work.entries += self.computed;
        let Some(mut store) = self.store else { return };
        work.add_requests(self.before, store.cache.statistics());
        if self.context.solver.cache_policy.is_none() {
            store.cache.resize(0);
        }
    }

    /// Adds up rows in their order, wherever each comes from. With a `hint`, the cache is asked.
    fn add_rows(
        &mut self,
        Changes { rows, amounts }: &Changes,
        cols: &[usize],
        hint: Option<&dyn Fn(usize) -> Hint>,
    ) -> Result<Vec<f64>> {
        let (width, is_studied) = (cols.len().max(1), self.context.solver.cache_policy.is_some());
        let height = even_height(rows.len(), (self.room / width).max(1));
        let (mut sums, mut batch) = (vec![0.0; cols.len()], std::mem::take(&mut self.batch));
        let mut start = 0;
        while start < rows.len() {
            let (mut found, mut missing, mut admitted) = (Vec::new(), Vec::new(), Vec::new());
            for &key in &rows[start..] {
                if missing.len() == height {
                    break;
                }
                let Some((store, hint)) = self.store.as_mut().zip(hint) else {
                    found.push(None);
                    missing.push(key);
                    continue;
                };
                let (cache, hint) = (&mut store.cache, hint(key));
                let row = cache.request(key, hint)?.cloned();
                if row.is_none() {
                    if is_studied || hint.state == State::Free {
                        cache.offer(key, Rc::new(Row::<T>::default()))?;
                        admitted.push(missing.len());
                    }
                    missing.push(key);
                }
                found.push(row);
            }
            if batch.len() < missing.len() * width {
                batch = vec![T::default(); missing.len() * width];
            }
            self.compute(&missing, cols, &mut batch[..missing.len() * cols.len()])?;
            self.computed += (missing.len() * cols.len()) as u64;

            let read: Vec<_> =
                found.iter().map(|row| row.as_ref().map(|row| typed::<T>(row).borrow())).collect();
            let mut fresh = batch.chunks(width);
            let all = read
                .iter()
                .filter_map(|row| row.as_deref().map(Vec::as_slice).or_else(|| fresh.next()));
            add_in_order(self.context, &all.collect::<Vec<_>>(), &amounts[start..], &mut sums);
            start += found.len();
            // Rows that were evicted for the new ones are freed first.
            drop(read);
            drop(found);
            for at in admitted {
                if let Some(row) = self.held(missing[at]) {
                    row.replace(batch[at * width..][..width].to_vec());
                }
            }
        }
        self.batch = batch;
        Ok(sums)
    }

    fn held(&self, key: usize) -> Option<&Row<T>> {
        self.store.as_ref()?.cache.peek(key).map(typed)
    }

    fn compute(&self, rows: &[usize], cols: &[usize], out: &mut [T]) -> Result<()> {
        let Context { source, progress, .. } = self.context;
        let height = even_height(rows.len(), source.rows_in_a_slice(cols.len()));
        for (rows, out) in rows.chunks(height).zip(out.chunks_mut(height * cols.len().max(1))) {
            T::block(source, rows, cols, out)?;
            progress.tick()?;
        }
        Ok(())
    }
}

/// Adds each row times its amount to `sums`, one after another. Threads share the columns.
fn add_in_order<T: Entry>(context: Context, rows: &[&[T]], amounts: &[f64], sums: &mut [f64]) {
    let level = context.solver.level;
    sums.par_chunks_mut(PIECE).enumerate().for_each(|(piece, sums)| {
        let rows = Vec::from_iter(rows.iter().map(|row| &row[piece * PIECE..]));
        add_rows(level, &rows, amounts, sums);
    });
}

fn typed<T: 'static>(row: &Rc<dyn Any>) -> &Row<T> {
    row.downcast_ref().expect("a change of precision clears the cache")
}
