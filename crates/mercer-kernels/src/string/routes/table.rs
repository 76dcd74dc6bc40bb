//! Products, rows and primal forms through a table with a slot for each word: scatter the sequences'
//! coefficients into it, apply `W`, and gather. A positional kernel has a table for each position.

use fearless_simd::Level;
use mercer_gram::Operator;
use rustc_hash::FxHashMap;

use super::blanks::{self, Groups};
use crate::kernel::operator;
use crate::parallel::{self, fill, fill_rows, tasks};
use crate::string::comparison::{Comparison, Similarity, shift_weight};
use crate::string::markers::for_each_occurrence;
use crate::string::simd::axes::Axes;
use crate::string::words::{Weights, for_each_number, number, strands};

/// The slots of one sequence's words: those of each strand in turn.
#[derive(Clone, Default)]
pub struct Bag {
    slots: Vec<u32>,
    left: usize,
    /// For each slot, unless all weigh 1.
    weights: Option<Box<[u8]>>,
}

impl Bag {
    /// The slots of a single strand.
    pub fn new(slots: Vec<u32>) -> Self {
        Self { left: slots.len(), slots, weights: None }
    }

    /// The slots of the strands that count when the sequence is on the left of the kernel.
    pub fn left(&self) -> &[u32] {
        &self.slots[..self.left]
    }

    pub fn right(&self) -> &[u32] {
        &self.slots
    }

    /// The sum of the table's values at the slots on the left.
    fn gather(&self, table: &[f64]) -> f64 {
        gather(table, self.left(), self.weights.as_deref())
    }
}

/// How `W` acts on one position's slots.
enum Action {
    Identity,
    Axes(Axes),
    Blanks(Vec<Groups>),
}

/// `Φ` as slots, and `W` on them.
pub struct Table<'a> {
    comparison: &'a Comparison,
    pub bags: Vec<Bag>,
    action: Action,
    /// The slots for each position.
    pub width: usize,
    positions: usize,
}

/// The number of slots for each position, with one for each possible word, or for each marker.
pub fn all_words(comparison: &Comparison) -> f64 {
    match &comparison.similarity {
        Similarity::Markers(markers) => markers.len() as f64,
        _ => (comparison.letters as f64).powi(comparison.length as i32),
    }
}

/// The number of positions that have a table of their own, in sequences of this many letters.
pub fn positions(comparison: &Comparison, letters: usize) -> usize {
    comparison.shift.map_or(1, |_| letters.saturating_sub(comparison.length) + 1)
}

/// Adds the slots of one strand, where every possible word has one.
fn push_slots(comparison: &Comparison, codes: &[u8], slots: &mut Vec<u32>) {
    let step = comparison.shift.map_or(0, |_| all_words(comparison) as usize);
    let push = |position: usize, word: usize| slots.push((position * step + word) as u32);
    match &comparison.similarity {
        Similarity::Markers(markers) => {
            for_each_occurrence(markers, codes, comparison.length, push)
        }
        _ => for_each_number(codes, comparison.length, comparison.letters, push),
    }
}

fn bag(comparison: &Comparison, codes: &[u8], mut push: impl FnMut(&[u8], &mut Vec<u32>)) -> Bag {
    let weights =
        (0..comparison.right_strands).map(|strand| comparison.word_weights(codes, strand));
    let weights = weights.collect::<Option<Vec<_>>>().map(|weights| weights.concat().into());
    let slots = Vec::with_capacity(codes.len() * comparison.right_strands);
    let mut bag = Bag { slots, left: 0, weights };
    for (number, strand) in strands(codes, comparison.right_strands).enumerate() {
        push(&strand, &mut bag.slots);
        if number < comparison.left_strands {
            bag.left = bag.slots.len();
        }
    }
    bag
}

impl<'a> Table<'a> {
    /// A slot for every possible word.
    pub fn of_all_words(comparison: &'a Comparison, sequences: &[Vec<u8>]) -> Self {
        let Comparison { letters, length, .. } = *comparison;
        let action = match &comparison.similarity {
            Similarity::Markers(_) => Action::Identity,
            Similarity::Product(matrix) => Action::Axes(Axes::new(matrix, letters)),
            Similarity::Hamming(_) => {
                let packing = blanks::packing(comparison);
                let words = (0..length).fold(vec![0], |words: Vec<u128>, offset| {
                    let codes = (0..letters as u8).map(|code| packing.place(offset, code));
                    let longer = |word| codes.clone().map(move |code| word | code);
                    words.into_iter().flat_map(longer).collect()
                });
                Action::Blanks(blanks::group(comparison, &words))
            }
        };
        let push = |codes: &[u8], slots: &mut Vec<u32>| push_slots(comparison, codes, slots);
        Self {
            comparison,
            bags: parallel::collect(sequences.len(), 1, |i| bag(comparison, &sequences[i], push)),
            action,
            width: all_words(comparison) as usize,
            positions: positions(comparison, sequences.first().map_or(0, Vec::len)),
        }
    }

    /// A slot for each word that occurs. It is for Hamming profiles over all pairs of words.
    pub fn of_seen_words(comparison: &'a Comparison, sequences: &[Vec<u8>]) -> Self {
        let (packing, mut numbers) = (blanks::packing(comparison), FxHashMap::default());
        let mut push = |codes: &[u8], slots: &mut Vec<u32>| {
            packing.for_each(codes, |_, word| slots.push(number(&mut numbers, word)));
        };
        let bags = sequences.iter().map(|codes| bag(comparison, codes, &mut push)).collect();
        let mut words = vec![0; numbers.len().max(1)];
        numbers.into_iter().for_each(|(word, slot)| words[slot as usize] = word);
        Self::of_groups(comparison, bags, words.len(), blanks::group(comparison, &words))
    }

    /// `width` slots, at least one, that are already grouped under each mask.
    pub fn of_groups(
        comparison: &'a Comparison,
        bags: Vec<Bag>,
        width: usize,
        masks: Vec<Groups>,
    ) -> Self {
        Self { comparison, bags, action: Action::Blanks(masks), width, positions: 1 }
    }

    /// The groups of slots under each mask, if `W` is a Hamming profile.
    pub fn masks(&self) -> &[Groups] {
        if let Action::Blanks(masks) = &self.action { masks } else { &[] }
    }

    fn scratch(&self) -> Scratch {
        let size = self.width * self.positions;
        Scratch { values: vec![0.0; size], spare: vec![0.0; size] }
    }

    /// Leaves `W Σ values[i]·φ(bags[i])` in the scratch table.
    fn weigh(&self, bags: &[Bag], values: &[f64], scratch: &mut Scratch) {
        self.scatter(bags, values, &mut scratch.values);
        match &self.action {
            Action::Identity => {}
            Action::Axes(axes) => (0..self.comparison.length).for_each(|_| {
                scratch.step(self.width, |from, to| axes.rotate(Level::new(), from, to));
            }),
            Action::Blanks(masks) => {
                scratch.step(self.width, |from, to| blanks::apply(masks, from, to))
            }
        }
        if let Some(shift @ 1..) = self.comparison.shift {
            scratch.step(scratch.values.len(), |from, to| self.blur(shift, from, to));
        }
    }

    fn scatter(&self, bags: &[Bag], values: &[f64], table: &mut [f64]) {
        let add = |bags: &[Bag], values: &[f64], table: &mut [f64]| {
            for (bag, value) in bags.iter().zip(values).filter(|(_, value)| **value != 0.0) {
                let value = value * self.comparison.factor();
                if let Some(weights) = &bag.weights {
                    let words = bag.right().iter().zip(weights);
                    words.for_each(|(&slot, &w)| table[slot as usize] += f64::from(w) * value);
                    continue;
                }
                // Loads that run ahead of the stores do not have to wait for them.
                let (eights, rest) = bag.right().as_chunks::<8>();
                for &eight in eights {
                    eight.into_iter().for_each(|slot| table[slot as usize] += value);
                }
                rest.iter().for_each(|&slot| table[slot as usize] += value);
            }
        };
        table.fill(0.0);
        // Threads can share the work where tables of their own cost little beside it.
        let words: usize = bags.iter().map(|bag| bag.right().len()).sum();
        let parts = (words / (16 * table.len()).max(1 << 16)).min(8);
        if parts < 2 {
            return add(bags, values, table);
        }
        let (share, size) = (bags.len().div_ceil(parts), table.len());
        let parts = tasks(bags.chunks(share).zip(values.chunks(share))).map(|(bags, values)| {
            let mut part = vec![0.0; size];
            add(bags, values, &mut part);
            part
        });
        for part in parts {
            table.iter_mut().zip(part).for_each(|(sum, value)| *sum += value);
        }
    }

    /// Gives each position the weighted sum of the tables at most `shift` away.
    fn blur(&self, shift: usize, from: &[f64], to: &mut [f64]) {
        fill_rows(to, self.width, 1, |position, to| {
            to.fill(0.0);
            let last = position.saturating_add(shift).min(self.positions - 1);
            for other in position.saturating_sub(shift)..=last {
                let weight = shift_weight(position.abs_diff(other), shift);
                let from = &from[other * self.width..];
                to.iter_mut().zip(from).for_each(|(to, x)| *to += weight * x);
            }
        });
    }

    pub fn operator(&self) -> Box<dyn Operator + '_> {
        let (bags, mut scratch) = (&self.bags, self.scratch());
        operator(bags.len(), move |v, out| {
            self.weigh(bags, v, &mut scratch);
            fill(out, 256, |i, out| *out = bags[i].gather(&scratch.values));
            Ok(())
        })
    }

    /// Writes `K[rows][cols]`, by applying `W` once for each row. There is at least one column.
    pub fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) {
        let share = rows.len().div_ceil(rayon::current_num_threads()).max(1);
        let bands = out.chunks_mut(share * cols.len()).zip(rows.chunks(share));
        tasks(bands).for_each(|(out, rows)| {
            let mut scratch = self.scratch();
            for (out, &i) in out.chunks_mut(cols.len()).zip(rows) {
                self.weigh(&self.bags[i..=i], &[1.0], &mut scratch);
                fill(out, 1024, |c, out| *out = self.bags[cols[c]].gather(&scratch.values));
            }
        });
    }

    /// Only for a table of all words: other sequences' words must have slots too.
    pub fn primal(&self, coefficients: impl Iterator<Item = Vec<f64>>) -> TableWeights {
        let mut scratch = self.scratch();
        let tables = coefficients.map(|values| {
            self.weigh(&self.bags, &values, &mut scratch);
            scratch.values.clone()
        });
        TableWeights { comparison: self.comparison.clone(), tables: tables.collect() }
    }
}

/// The sum of the table's values at these slots, each times its word's weight if there are weights.
pub fn gather(table: &[f64], slots: &[u32], weights: Option<&[u8]>) -> f64 {
    if let Some(weights) = weights {
        let words = slots.iter().zip(weights);
        return words.fold(0.0, |sum, (&slot, &w)| sum + f64::from(w) * table[slot as usize]);
    }
    // Four sums, so that each addition does not wait for the last.
    let (groups, rest) = slots.as_chunks::<4>();
    let mut sums = [0.0; 4];
    for group in groups {
        sums.iter_mut().zip(group).for_each(|(sum, &slot)| *sum += table[slot as usize]);
    }
    sums.iter_mut().zip(rest).for_each(|(sum, &slot)| *sum += table[slot as usize]);
    sums.iter().sum()
}

struct Scratch {
    values: Vec<f64>,
    spare: Vec<f64>,
}

impl Scratch {
    /// Replaces each stretch of `width` values by what `map` makes of it.
    fn step(&mut self, width: usize, map: impl Fn(&[f64], &mut [f64]) + Sync) {
        fill_rows(&mut self.spare, width, 1, |at, to| map(&self.values[at * width..][..width], to));
        std::mem::swap(&mut self.values, &mut self.spare);
    }
}

/// One table of word weights for each output.
pub struct TableWeights {
    comparison: Comparison,
    tables: Vec<Vec<f64>>,
}

impl Weights for TableWeights {
    fn sums(&self, codes: &[u8], slots: &mut Vec<u32>, out: &mut [f64]) {
        slots.clear();
        for strand in strands(codes, self.comparison.left_strands) {
            push_slots(&self.comparison, &strand, slots);
        }
        let weights = self.comparison.word_weights(codes, 0);
        for (out, table) in out.iter_mut().zip(&self.tables) {
            *out = gather(table, slots, weights.as_deref());
        }
    }
}
