//! Where rows come from: the Gram matrix itself, or single-precision rows that problems share.

use std::sync::{Mutex, MutexGuard, PoisonError};

use mercer_cache::{Hint, PolicyKind, RowCache};
use mercer_gram::{Cost, Error, Event, Gram, Monitor, Result};
use rayon::prelude::*;

use crate::lanes::Lanes;
use crate::report::size;

/// The estimated seconds of work between two chances to cancel.
const SLICE: f64 = 0.1;
/// About the most rows of the whole matrix that are computed at once. Each such band also computes the
/// lower half of its square on the diagonal.
const BAND: usize = 256;
/// The entries that stay in the processor's cache, and the seconds for one below which that matters.
const HOT: (usize, f64) = (1 << 16, 1e-8);
/// The number of samples that estimate a diagonal which would take too long to compute.
const PROBES: usize = 8;

/// What the problems of a batch share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sharing {
    /// There is only one problem, or no rows need to be computed.
    Alone,
    /// Each problem computes its own rows.
    Nothing,
    /// The most recent whole rows, up to so many bytes.
    Recent(u64),
    /// The whole matrix.
    Whole,
}

impl Sharing {
    pub fn bytes(self, samples: usize) -> u64 {
        match self {
            Self::Alone | Self::Nothing => 0,
            Self::Recent(bytes) => bytes,
            Self::Whole => (samples as u64).saturating_pow(2).saturating_mul(4),
        }
    }
}

pub(crate) struct RowSource<'a> {
    pub gram: &'a dyn Gram,
    pub cost: Cost,
    pub diagonal: Vec<f64>,
    /// Whether `diagonal` is exact. If not, each entry is the largest of a few sampled kernel values.
    pub has_diagonal: bool,
    pub sharing: Sharing,
    pub whole: Option<Vec<f32>>,
    recent: Option<Mutex<RowCache<Vec<f32>>>>,
}

impl<'a> RowSource<'a> {
    pub fn new(gram: &'a dyn Gram, sharing: Sharing, monitor: &dyn Monitor) -> Result<Self> {
        let mut diagonal = vec![0.0; gram.size()];
        gram.diagonal(&mut diagonal)?;
        check_finite(&Vec::from_iter(0..gram.size()), &[0], &diagonal)?;
        let cost = gram.cost();
        let (whole, recent) = (None, None);
        let mut source = Self { gram, cost, diagonal, has_diagonal: true, sharing, whole, recent };
        match sharing {
            Sharing::Alone | Sharing::Nothing => {}
            Sharing::Recent(bytes) => {
                let mut recent = RowCache::new(PolicyKind::LRU.make(), bytes);
                recent.clear(gram.size(), size_of::<f32>())?;
                source.recent = Some(Mutex::new(recent));
            }
            Sharing::Whole => source.whole = Some(source.compute_whole(monitor)?),
        }
        Ok(source)
    }

    /// A source for `matrix-free` alone, which needs only the scale of the entries. `None` unless
    /// that saves time.
    pub fn without_diagonal(gram: &'a dyn Gram) -> Result<Option<Self>> {
        let (n, cost) = (gram.size(), gram.cost());
        if cost.diagonal * n as f64 <= cost.block(PROBES, PROBES) {
            return Ok(None);
        }
        let probes: [usize; PROBES] = std::array::from_fn(|p| p * n / PROBES);
        let mut block = [0.0; PROBES * PROBES];
        gram.block(&probes, &probes, &mut block)?;
        check_finite(&probes, &probes, &block)?;
        let diagonal = vec![block.iter().fold(0.0, |most, entry| entry.abs().max(most)); n];
        let (sharing, whole, recent) = (Sharing::Alone, None, None);
        Ok(Some(Self { gram, cost, diagonal, has_diagonal: false, sharing, whole, recent }))
    }

    /// How many rows of this width to ask for between two chances to cancel.
    pub fn rows_in_a_slice(&self, width: usize) -> usize {
        let batch = self.cost.batch.max(1);
        ((SLICE / self.cost.block(batch, width)) as usize).clamp(1, 1 << 16) * batch
    }

    /// How many rows of this width to ask [`Gram::accumulate`] for. Entries that are about as cheap
    /// as a trip to memory are added up while they are in the processor's cache.
    pub fn rows_in_a_sum(&self, width: usize) -> usize {
        let hot = (HOT.0 / width.max(1) + 1).next_multiple_of(self.cost.batch.max(1));
        let is_cheap = self.cost.block(1, width) < HOT.1 * width as f64;
        if is_cheap { hot } else { self.rows_in_a_slice(width) }
    }

    /// [`Gram::block_f32`], through the rows that are shared.
    pub fn block_f32(&self, rows: &[usize], cols: &[usize], out: &mut [f32]) -> Result<()> {
        if let Some(whole) = &self.whole {
            for (&row, out) in rows.iter().zip(out.chunks_mut(cols.len().max(1))) {
                gather(&whole[row * self.diagonal.len()..], cols, out);
            }
            return Ok(());
        }
        let Some(recent) = &self.recent else { return self.gram.block_f32(rows, cols, out) };
        let mut missing = Vec::new();
        for (&row, out) in rows.iter().zip(out.chunks_mut(cols.len().max(1))) {
            match lock(recent).request(row, Hint::default())? {
                Some(whole_row) => gather(whole_row, cols, out),
                None => missing.push((row, out)),
            }
        }
        // No lock is held while rows are computed: that may take long, and may use the thread pool.
        let all: Vec<usize> = (0..self.gram.size()).collect();
        for missing in missing.chunks_mut(self.cost.batch.max(1)) {
            let rows: Vec<usize> = missing.iter().map(|&(row, _)| row).collect();
            let mut block = vec![0.0; rows.len() * all.len()];
            self.gram.block_f32(&rows, &all, &mut block)?;
            for ((row, out), whole_row) in missing.iter_mut().zip(block.chunks(all.len())) {
                gather(whole_row, cols, out);
                lock(recent).offer(*row, whole_row.to_vec())?;
            }
        }
        Ok(())
    }

    /// The end of the note on a batch.
    pub fn describe(&self) -> String {
        if let Some(recent) = &self.recent {
            let statistics = lock(recent).statistics();
            let rate = 100.0 * statistics.hit_rate().unwrap_or(0.0);
            format!("; they shared {} of rows, hit rate {rate:.1}%", size(statistics.peak_bytes))
        } else if let Some(whole) = &self.whole {
            format!("; they shared the whole Gram matrix, {}", size(4 * whole.len() as u64))
        } else {
            String::new()
        }
    }

    /// Computes the upper triangle in bands of rows, and mirrors it.
    fn compute_whole(&self, monitor: &dyn Monitor) -> Result<Vec<f32>> {
        const STAGE: &str = "computing the Gram matrix";
        let n = self.gram.size();
        let all: Vec<usize> = (0..n).collect();
        let mut whole = vec![0.0; n * n];
        let batch_for_each_thread = self.cost.batch.max(1) * rayon::current_num_threads();
        let height = self.rows_in_a_slice(n).min(BAND).next_multiple_of(batch_for_each_thread);
        for (rows, band) in all.chunks(height).zip(whole.chunks_mut((height * n).max(1))) {
            let (first, width) = (rows[0], n - rows[0]);
            monitor.report(Event::progress(STAGE, 1.0 - (width as f64 / n as f64).powi(2)))?;
            self.gram.block_f32(rows, &all[first..], &mut band[..rows.len() * width])?;
            for r in (0..rows.len()).rev() {
                band.copy_within(r * width..(r + 1) * width, r * n + first);
            }
        }
        mirror(&mut whole, n);
        monitor.report(Event::progress(STAGE, 1.0))?;
        Ok(whole)
    }
}

/// Copies the upper triangle of a square matrix onto the lower, in tiles that stay in cache.
fn mirror(matrix: &mut [f32], n: usize) {
    const TILE: usize = 32;
    let rows = matrix.chunks_mut(n.max(1)).enumerate();
    let (mut lower, upper): (Vec<_>, Vec<_>) = rows.map(|(i, row)| row.split_at_mut(i)).unzip();
    lower.par_chunks_mut(TILE).enumerate().for_each(|(tile, rows)| {
        let first = tile * TILE;
        let mut square = [[0.0; TILE]; TILE];
        for start in (0..first).step_by(TILE) {
            for (j, line) in (start..).zip(&mut square) {
                line[..rows.len()].copy_from_slice(&upper[j][first - j..][..rows.len()]);
            }
            for (r, row) in rows.iter_mut().enumerate().take(TILE) {
                row[start..][..TILE].iter_mut().zip(&square).for_each(|(to, line)| *to = line[r]);
            }
        }
        for (i, row) in (first..).zip(rows) {
            (first..i).for_each(|j| row[j] = upper[j][i - j]);
        }
    });
}

pub(crate) fn gather<T: Copy>(row: &[T], cols: &[usize], out: &mut [T]) {
    out.iter_mut().zip(cols).for_each(|(out, &j)| *out = row[j]);
}

/// Refuses a block with an entry that is not finite, and names the sample of its row.
pub(crate) fn check_finite<T: Lanes>(rows: &[usize], cols: &[usize], block: &[T]) -> Result<()> {
    let is_finite = |entry: &T| (*entry).into().is_finite();
    // The scan without an early exit is the one that vectorises.
    if !block.iter().fold(true, |all, entry| all & is_finite(entry))
        && let Some(at) = block.iter().position(|entry| !is_finite(entry))
    {
        let value: f64 = block[at].into();
        let advice = "scale the data, or change the kernel's parameters";
        let reason = format!("has the kernel value {value}, which is not finite: {advice}");
        return Err(Error::sample(rows[at / cols.len()], reason));
    }
    Ok(())
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
