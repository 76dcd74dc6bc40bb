//! The two layouts that a tile is computed from: rows of words, and panels of rows side by side.

use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;
use fearless_simd::Level;

use super::transpose::interleave;
use crate::parallel::tasks;

/// The most rows that one thread encodes at a time.
const HEIGHT: usize = 512;

/// What fills one SIMD lane: a float, or 32 bits of small integers.
pub(super) trait Word: Pod + Default + Send + Sync {}

impl<W: Pod + Default + Send + Sync> Word for W {}

/// How levels are packed into a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Packing {
    Bits,
    /// Four bytes, for AVX-512's dot product of bytes.
    Bytes,
    /// Two bytes, widened to 16 bits, for AVX2's.
    Pairs,
}

/// How faithfully a form holds a vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    #[default]
    Exact,
    /// As well as `f32` would.
    Single,
    Unfit,
}

/// What is known of a row besides its words.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary<W> {
    /// What it adds to each argument when it is in a panel.
    pub in_panel: W,
    /// What it adds when it is read in place.
    pub in_place: W,
    /// The part of `in_panel` from features that the other side lacks.
    pub beyond: W,
    pub fit: Fit,
}

/// Vectors in some form, one after another.
pub(super) struct Encoded<W> {
    /// The words of a row, counting zeros.
    pub width: usize,
    pub words: Vec<W>,
    /// If zeros are left out: where each row starts, and each word's place in its row.
    pub sparse: Option<(Vec<usize>, Vec<u32>)>,
    pub summaries: Vec<Summary<W>>,
}

impl<W: Word> Encoded<W> {
    /// Whole rows. `write` gets some of `rows` at a time, with their words and summaries.
    pub fn whole(
        width: usize,
        rows: &[usize],
        write: impl Fn(&[usize], &mut [W], &mut [Summary<W>]) + Sync,
    ) -> Self {
        const TASK_WORDS: usize = 1 << 14;
        let mut words = vec![W::default(); rows.len() * width];
        let mut summaries = vec![Summary::default(); rows.len()];
        let height = (TASK_WORDS / width).clamp(1, HEIGHT);
        let parts = words.chunks_mut(height * width).zip(summaries.chunks_mut(height));
        tasks(parts.zip(rows.chunks(height))).for_each(|((words, summaries), rows)| {
            write(rows, words, summaries);
        });
        Self { width, words, sparse: None, summaries }
    }

    /// Sparse rows. `push` adds some of `rows` at a time to an empty encoding.
    pub fn sparse(
        width: usize,
        rows: &[usize],
        push: &(dyn Fn(&[usize], &mut Self) + Sync),
    ) -> Self {
        let part = |rows: &[usize]| {
            let sparse = Some((vec![0], Vec::new()));
            let mut part = Self { width, words: Vec::new(), sparse, summaries: Vec::new() };
            push(rows, &mut part);
            part
        };
        let mut all = part(&rows[..rows.len().min(HEIGHT)]);
        for rows in rows[all.summaries.len()..].chunks(16 * HEIGHT) {
            for part in tasks(rows.chunks(HEIGHT)).map(part) {
                for (i, &summary) in part.summaries.iter().enumerate() {
                    let (places, words) = part.sparse_row(i).unwrap_or_default();
                    all.push(places, words, summary);
                }
            }
        }
        all
    }

    /// Adds a sparse row.
    pub fn push(&mut self, own_places: &[u32], words: &[W], summary: Summary<W>) {
        let (starts, places) = self.sparse.get_or_insert_default();
        places.extend_from_slice(own_places);
        starts.push(places.len());
        self.words.extend_from_slice(words);
        self.summaries.push(summary);
    }

    /// The words that row `i` stores.
    pub fn row(&self, i: usize) -> &[W] {
        self.sparse_row(i).map_or_else(|| &self.words[i * self.width..][..self.width], |row| row.1)
    }

    /// The places and words of row `i`, if zeros are left out.
    #[inline(always)]
    pub fn sparse_row(&self, i: usize) -> Option<(&[u32], &[W])> {
        let (starts, places) = self.sparse.as_ref()?;
        Some((&places[starts[i]..starts[i + 1]], &self.words[starts[i]..starts[i + 1]]))
    }

    pub fn bytes(&self) -> usize {
        let places = self.sparse.as_ref().map_or(0, |(_, places)| size_of_val(&places[..]));
        size_of_val(&self.words[..]) + size_of_val(&self.summaries[..]) + places
    }
}

/// Some rows side by side, one in each lane of a few SIMD vectors. Spare lanes hold zeros.
pub(super) struct Panel<W> {
    /// Which of the rows that were asked for it holds.
    pub span: Range<usize>,
    pub lanes: usize,
    /// Every row's first word, then every row's second, and so on.
    pub words: Aligned<W>,
    pub offsets: Vec<W>,
    pub beyond: Vec<W>,
}

impl<W: Word> Panel<W> {
    pub fn new(
        level: Level,
        x: &Encoded<W>,
        rows: &[usize],
        span: Range<usize>,
        lanes: usize,
    ) -> Self {
        let mut words = Aligned::zeros(x.width * lanes);
        if x.sparse.is_some() {
            for (lane, &i) in rows.iter().enumerate() {
                let (places, row) = x.sparse_row(i).unwrap_or_default();
                for (&place, &word) in places.iter().zip(row) {
                    words[place as usize * lanes + lane] = word;
                }
            }
        } else {
            let rows = Vec::from_iter(rows.iter().map(|&i| &x.words[i * x.width..][..x.width]));
            interleave(level, &rows, (&mut words, lanes));
        }
        let (mut offsets, mut beyond) = (vec![W::default(); lanes], vec![W::default(); lanes]);
        for (lane, &i) in rows.iter().enumerate() {
            (offsets[lane], beyond[lane]) = (x.summaries[i].in_panel, x.summaries[i].beyond);
        }
        Self { span, lanes, words, offsets, beyond }
    }
}

/// A slice that starts on a cache line, so that no SIMD load straddles two.
pub(super) struct Aligned<W> {
    words: Vec<W>,
    start: usize,
}

impl<W: Word> Aligned<W> {
    pub fn zeros(length: usize) -> Self {
        const LINE: usize = 64;
        let spare = LINE / size_of::<W>();
        let mut words = vec![W::default(); length + spare];
        let start = words.as_ptr().align_offset(LINE).min(spare);
        words.truncate(start + length);
        Self { words, start }
    }
}

impl<W> Deref for Aligned<W> {
    type Target = [W];

    #[inline(always)]
    fn deref(&self) -> &[W] {
        &self.words[self.start..]
    }
}

impl<W> DerefMut for Aligned<W> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [W] {
        &mut self.words[self.start..]
    }
}
