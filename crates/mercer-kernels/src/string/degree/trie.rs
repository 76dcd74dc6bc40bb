//! Products, through a trie of the words that occur.
//!
//! A node is a word at a position, and its parent is that word less its last letter. Each place in
//! each sequence has one leaf: the node of its longest word. To multiply, add each sequence's value
//! to its leaves, sum towards the root, let the nodes of one word at nearby positions weigh each
//! other, sum towards the leaves, and read them.
//!
//! A word that occurs nowhere else within the shift adds only to the diagonal, as do all that extend
//! it. They get no nodes, so the size of the trie hardly depends on `d`.

use std::ops::Range;

use mercer_gram::Operator;

use super::definition::{Degree, displaced};
use crate::kernel::operator;
use crate::parallel::tasks;
use crate::string::words::{UNKNOWN, strands};

/// The sequences whose sums one task gathers.
const TASK: usize = 1 << 14;

pub struct Trie {
    degree: Degree,
    size: usize,
    /// The sequences' strands: all the first ones, and then all the second.
    rows: usize,
    /// With no shift, positions have nothing to do with each other, and each is a band of its own.
    bands: Vec<Band>,
    /// What the words without nodes add to each self-kernel.
    own: Vec<f64>,
}

/// The trie of some neighbouring positions. Parents come before their children, and node 0 is the root.
struct Band {
    nodes: Vec<Node>,
    /// For each position and row.
    leaves: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    /// How far its position is past that of the node before, if they have one word; else [`FAR`].
    step: u16,
    depth: u8,
}

const FAR: u16 = u16::MAX;

impl Trie {
    /// There is at least one sequence, of at least one letter.
    pub fn new<'a>(
        degree: Degree,
        letters: usize,
        sequences: impl ExactSizeIterator<Item = &'a [u8]> + Clone,
        strand_count: usize,
    ) -> Self {
        let (size, length) = (sequences.len(), sequences.clone().next().map_or(0, <[u8]>::len));
        let rows = size * strand_count;
        let mut codes = vec![UNKNOWN; length * rows];
        for (i, sequence) in sequences.enumerate() {
            for (side, strand) in strands(sequence, strand_count).enumerate() {
                let column = codes[side * size + i..].iter_mut().step_by(rows);
                column.zip(strand.iter()).for_each(|(place, &code)| *place = code);
            }
        }

        let width = if degree.shift == 0 { rows } else { codes.len() };
        let build = |first: usize| {
            let root = Node { parent: 0, step: FAR, depth: 0 };
            let band = Band { nodes: vec![root], leaves: vec![0; width] };
            let (codes, places, spare) =
                (&codes[first..], (0..width as u32).collect(), vec![0; width]);
            let mut builder = Builder { degree, letters, rows, codes, places, spare, band };
            builder.split(0..width, 0);
            builder.band.nodes.shrink_to_fit();
            builder.band
        };
        let bands = tasks((0..codes.len()).step_by(width)).map(build);

        let mut own = vec![0.0; size];
        for (band, codes) in bands.iter().zip((0..).step_by(width).map(|first| &codes[first..])) {
            for (position, leaves) in band.leaves.chunks(rows).enumerate() {
                for (i, (own, &leaf)) in own.iter_mut().zip(leaves).enumerate() {
                    let depth = usize::from(band.nodes[leaf as usize].depth);
                    let is_valid = |k: &usize| {
                        codes.get((position + k - 1) * rows + i).is_some_and(|&c| c != UNKNOWN)
                    };
                    let longer = (depth + 1..=degree.d).take_while(is_valid);
                    *own += longer.map(|k| degree.beta(k)).sum::<f64>();
                }
            }
        }
        Self { degree, size, rows, bands, own }
    }

    pub fn operator(&self) -> Box<dyn Operator + '_> {
        let Self { degree, size, rows, ref bands, ref own } = *self;
        let mut values = Vec::from_iter(bands.iter().map(|band| vec![0.0; band.nodes.len()]));
        operator(size, move |v, out| {
            let each_band = tasks(bands.iter().zip(&mut values));
            each_band.for_each(|(band, values)| band.weigh(degree, v, values));
            tasks(out.chunks_mut(TASK).enumerate()).for_each(|(task, out)| {
                let first = task * TASK;
                let diagonal = own[first..].iter().zip(&v[first..]);
                out.iter_mut().zip(diagonal).for_each(|(out, (own, value))| *out = own * value);
                for (band, values) in bands.iter().zip(&values) {
                    for leaves in band.leaves.chunks(rows) {
                        let leaves = out.iter_mut().zip(&leaves[first..]);
                        leaves.for_each(|(out, &leaf)| *out += values[leaf as usize]);
                    }
                }
            });
            Ok(())
        })
    }
}

struct Builder<'a> {
    degree: Degree,
    letters: usize,
    rows: usize,
    /// Position by position from the band's first, so that a place's next letter is `rows` further.
    codes: &'a [u8],
    /// Places in `codes`. Those of one word lie together, in order.
    places: Vec<u32>,
    spare: Vec<u32>,
    band: Band,
}

impl Builder<'_> {
    /// Sorts places that share a word of `depth` letters by their next one, and adds those words.
    fn split(&mut self, range: Range<usize>, depth: usize) {
        let (codes, offset, letters) = (self.codes, depth * self.rows, self.letters);
        let next = |place: u32| {
            codes.get(place as usize + offset).map_or(letters, |&c| usize::from(c).min(letters))
        };
        let mut ends = vec![0; letters + 1];
        self.places[range.clone()].iter().for_each(|&place| ends[next(place)] += 1);
        let mut start = range.start;
        ends.iter_mut().for_each(|end| start += std::mem::replace(end, start));
        for &place in &self.places[range.clone()] {
            let end = &mut ends[next(place)];
            self.spare[*end] = place;
            *end += 1;
        }
        self.places[range.clone()].copy_from_slice(&self.spare[range.clone()]);

        let mut start = range.start;
        for &end in &ends[..letters] {
            while start < end {
                start = self.add_cluster(start..end, depth + 1);
            }
        }
    }

    /// Adds the first of these places of one word, and those that a chain of shifts joins to it.
    /// Returns where they end.
    fn add_cluster(&mut self, Range { start, end }: Range<usize>, depth: usize) -> usize {
        let (rows, nodes) = (self.rows, &mut self.band.nodes);
        let mut position = self.places[start] as usize / rows;
        let is_near =
            |place: u32, position| (place as usize) < (position + self.degree.shift + 1) * rows;
        if start + 1 == end || !is_near(self.places[start + 1], position) {
            return start + 1;
        }
        let mut at = start;
        while at < end && is_near(self.places[at], position) {
            let place = self.places[at] as usize;
            if at == start || place >= (position + 1) * rows {
                let step = if at == start { FAR } else { (place / rows - position) as u16 };
                position = place / rows;
                nodes.push(Node { parent: self.band.leaves[place], step, depth: depth as u8 });
            }
            self.band.leaves[place] = nodes.len() as u32 - 1;
            at += 1;
        }
        if depth < self.degree.d {
            self.split(start..at, depth);
        }
        at
    }
}

impl Band {
    /// Sets each node's value to the sum of `W Φᵀ v` over its word and that word's prefixes.
    fn weigh(&self, degree: Degree, v: &[f64], values: &mut [f64]) {
        values.fill(0.0);
        for leaves in self.leaves.chunks(v.len()) {
            leaves.iter().zip(v).for_each(|(&leaf, value)| values[leaf as usize] += value);
        }
        for (at, node) in self.nodes.iter().enumerate().skip(1).rev() {
            values[node.parent as usize] += values[at];
        }
        if degree.shift > 0 {
            self.blur(degree.shift, values);
        }
        let betas: Vec<f64> = (0..=degree.d).map(|k| degree.beta(k)).collect();
        values[0] = 0.0;
        for (at, node) in self.nodes.iter().enumerate().skip(1) {
            values[at] = values[node.parent as usize] + betas[usize::from(node.depth)] * values[at];
        }
    }

    /// Adds to each node's value those of its word at most `shift` away, weighted.
    fn blur(&self, shift: usize, values: &mut [f64]) {
        let weights: Vec<f64> = (0..=shift).map(displaced).collect();
        let (mut plain, mut first) = (Vec::new(), 0);
        for cluster in self.nodes.chunk_by(|_, next| next.step != FAR) {
            let values = &mut values[first..][..cluster.len()];
            first += cluster.len();
            plain.clear();
            plain.extend_from_slice(values);
            for a in 0..cluster.len() {
                let (mut distance, mut sum) = (0, 0.0);
                for b in a + 1..cluster.len() {
                    distance += usize::from(cluster[b].step);
                    let Some(weight) = weights.get(distance) else { break };
                    sum += weight * plain[b];
                    values[b] += weight * plain[a];
                }
                values[a] += sum;
            }
        }
    }
}
