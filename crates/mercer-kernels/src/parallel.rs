//! Sharing work among threads.

use std::sync::{Mutex, OnceLock};

use mercer_gram::Result;
use rayon::prelude::*;

/// The least work that is worth handing to another thread.
pub const TASK_SECONDS: f64 = 3e-5;

/// A parallel iterator over tasks of a microsecond or more.
///
/// `rayon` compiles its scheduler again for every closure. These tasks share one copy, at the price
/// of a lock and an indirect call each. Smaller items go through [`fill`].
pub struct Tasks<I> {
    items: I,
    /// The fewest and the most items that a thread takes at once.
    lengths: (usize, usize),
}

type Work<'a, T> = &'a (dyn Fn(T) -> Result<()> + Sync);

pub fn tasks<I: IntoIterator>(items: I) -> Tasks<I::IntoIter> {
    Tasks { items: items.into_iter(), lengths: (1, usize::MAX) }
}

impl<T: Send, I: ExactSizeIterator<Item = T>> Tasks<I> {
    pub fn with_min_len(self, min: usize) -> Self {
        Self { lengths: (min.max(1), self.lengths.1), ..self }
    }

    pub fn with_max_len(self, max: usize) -> Self {
        Self { lengths: (self.lengths.0, max), ..self }
    }

    pub fn try_for_each(mut self, work: impl Fn(T) -> Result<()> + Sync) -> Result<()> {
        // Hidden from the optimiser, which would else inline the work into both of its callers.
        let work: Work<T> = std::hint::black_box(&work);
        if self.items.len() / 2 < self.lengths.0 {
            return self.items.try_for_each(work);
        }
        let slots = Vec::from_iter(self.items.map(|item| Mutex::new(Some(item))));
        let take = |at: usize| slots[at].lock().ok()?.take();
        run(slots.len(), self.lengths, &|at| work(take(at).expect("each task runs once")))
    }

    pub fn for_each(self, work: impl Fn(T) + Sync) {
        _ = self.try_for_each(|item| {
            work(item);
            Ok(())
        });
    }

    /// The results, in the order of the tasks.
    pub fn map<R: Send>(self, work: impl Fn(T) -> R + Sync) -> Vec<R> {
        let mut results = Vec::from_iter((0..self.items.len()).map(|_| None));
        let paired = Tasks { items: self.items.zip(&mut results), lengths: self.lengths };
        paired.for_each(|(item, result)| *result = Some(work(item)));
        results.into_iter().map(|result| result.expect("every task has run")).collect()
    }
}

/// The length of the tasks that `count` items are cut into: about `min_len` or more, in a number
/// that threads can halve evenly.
fn task_length(count: usize, min_len: usize) -> usize {
    let most = 64 * rayon::current_num_threads();
    count.div_ceil(1 << (count / min_len.max(1)).clamp(1, most).ilog2()).max(1)
}

/// Lets `write` set each item of `out`, given its index. A thread takes at least `min_len`.
pub fn fill<T: Send>(out: &mut [T], min_len: usize, write: impl Fn(usize, &mut T) + Sync) {
    let length = task_length(out.len(), min_len);
    tasks(out.chunks_mut(length).enumerate()).for_each(|(task, out)| {
        (task * length..).zip(out).for_each(|(i, out)| write(i, out));
    });
}

/// [`fill`] for the rows of a matrix of this `width`.
pub fn fill_rows<T: Send>(
    out: &mut [T],
    width: usize,
    min_len: usize,
    write: impl Fn(usize, &mut [T]) + Sync,
) {
    let width = width.max(1);
    let height = task_length(out.len() / width, min_len);
    tasks(out.chunks_mut(height * width).enumerate()).for_each(|(task, out)| {
        (task * height..).zip(out.chunks_mut(width)).for_each(|(i, row)| write(i, row));
    });
}

/// The value of each index below `count`. A thread takes at least `min_len`.
pub fn collect<T: Clone + Default + Send>(
    count: usize,
    min_len: usize,
    value: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let mut all = vec![T::default(); count];
    fill(&mut all, min_len, |i, out| *out = value(i));
    all
}

/// Cuts a matrix of this `width` into strips of `run` columns. A strip has a piece of each row.
pub fn strips<T>(matrix: &mut [T], width: usize, run: usize) -> Vec<Vec<&mut [T]>> {
    let mut rows = Vec::from_iter(matrix.chunks_mut(width.max(1)).map(|row| row.chunks_mut(run)));
    let next_of_each = |_| rows.iter_mut().map(|row| row.next().unwrap_or_default()).collect();
    (0..width.div_ceil(run)).map(next_of_each).collect()
}

/// The one copy of the scheduler.
fn run(count: usize, (min, max): (usize, usize), work: Work<usize>) -> Result<()> {
    (0..count).into_par_iter().with_min_len(min).with_max_len(max).try_for_each(work)
}

/// [`OnceLock::get_or_init`] for a value that is made in parallel. It is made outside the lock: a
/// thread that waits for others may take up a task that needs the same value, and would deadlock.
pub fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let made = make();
        cell.get_or_init(|| made)
    })
}
