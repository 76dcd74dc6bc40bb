//! A primal form: for each mask, the weights of the blanked words that the support vectors hold.

use std::sync::atomic::{AtomicU64, Ordering};

use mercer_gram::{Expansion, Monitor, Result};

use super::dictionary::Dictionary;
use super::masks::{Mask, Words};
use crate::Primal;
use crate::kernel::{check_rows, scaled_terms};
use crate::normalize::unit_scale;
use crate::parallel::tasks;
use crate::string::routes::table::Bag;
use crate::text::Symbols;

/// New strings are indexed about so many symbols at a time. A word that recurs among them is looked
/// up once.
const PIECE: usize = 1 << 19;

pub struct WordPrimal {
    words: Words,
    normalize: bool,
    outputs: usize,
    /// For each mask, its blanked words, and for each of those a weight for each output.
    tables: Vec<(Dictionary, Vec<f64>)>,
}

/// What each string's feature vector is multiplied by.
fn scales(words: &Words, normalize: bool, bags: &[Bag], groups: &[(usize, Vec<u32>)]) -> Vec<f64> {
    if !normalize {
        return vec![1.0; bags.len()];
    }
    words.self_kernels(bags, groups).into_iter().map(unit_scale).collect()
}

fn add(sums: &mut [f64], terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

impl WordPrimal {
    /// `None` if the tables would take more than `budget` bytes.
    pub fn new(
        words: &Words,
        normalize: bool,
        support: &Symbols,
        expansion: &Expansion,
        budget: u64,
    ) -> Result<Option<Self>> {
        let outputs = expansion.outputs().len();
        let (dictionary, bags) = words.index(&support.iter().collect::<Vec<_>>())?;
        let used = AtomicU64::new(0);
        let group = |mask: &Mask| {
            if used.load(Ordering::Relaxed) >= budget {
                return None;
            }
            let (blanked, of_word) = mask.group(&dictionary);
            let bytes = (blanked.bytes() + blanked.len() * outputs * size_of::<f64>()) as u64;
            let fits = used.fetch_add(bytes, Ordering::Relaxed) + bytes < budget;
            fits.then(|| ((blanked.len(), of_word), blanked))
        };
        let grouped: Option<(Vec<_>, Vec<_>)> =
            tasks(&words.masks).map(group).into_iter().collect();
        let Some((groups, blanked)) = grouped else { return Ok(None) };

        let terms = scaled_terms(expansion, &scales(words, normalize, &bags, &groups));
        let weigh = |((count, of_word), mask): (&(usize, Vec<u32>), &Mask)| {
            let mut weights = vec![0.0; count * outputs];
            for (bag, terms) in bags.iter().zip(&terms) {
                for &word in bag.left() {
                    let weights = &mut weights[of_word[word as usize] as usize * outputs..];
                    terms.iter().for_each(|&(o, term)| weights[o] += mask.weight * term);
                }
            }
            weights
        };
        let weights = tasks(groups.iter().zip(&words.masks)).map(weigh);
        let tables = blanked.into_iter().zip(weights).collect();
        Ok(Some(Self { words: words.clone(), normalize, outputs, tables }))
    }

    fn piece(&self, strings: &[&[u32]], out: &mut [f64]) -> Result<()> {
        let (dictionary, bags) = self.words.index(strings)?;
        let mut groups = Vec::new();
        out.fill(0.0);
        for (mask, (known, weights)) in self.words.masks.iter().zip(&self.tables) {
            let (blanked, of_word) = mask.group(&dictionary);
            let found: Vec<Option<u32>> = blanked.iter().map(|word| known.find(word)).collect();
            for (bag, out) in bags.iter().zip(out.chunks_mut(self.outputs)) {
                let numbers =
                    bag.left().iter().filter_map(|&w| found[of_word[w as usize] as usize]);
                numbers.for_each(|number| add(out, &weights[number as usize * self.outputs..]));
            }
            groups.push((blanked.len(), of_word));
        }
        let scales = scales(&self.words, self.normalize, &bags, &groups);
        for (out, scale) in out.chunks_mut(self.outputs).zip(scales) {
            out.iter_mut().for_each(|sum| *sum *= scale);
        }
        Ok(())
    }
}

impl Primal<Symbols> for WordPrimal {
    fn sums(&self, x: &Symbols, monitor: &dyn Monitor, mut out: &mut [f64]) -> Result<()> {
        check_rows(&(0..x.len()), x.len(), self.outputs, out)?;
        self.words.warn_of_short(x, monitor)?;
        let strings: Vec<&[u32]> = x.iter().collect();
        let (mut pieces, mut start, mut symbols) = (Vec::new(), 0, 0);
        for end in (1..=strings.len()).filter(|_| self.outputs > 0) {
            symbols += strings[end - 1].len();
            if symbols >= PIECE || end == strings.len() {
                let (own, rest) = out.split_at_mut((end - start) * self.outputs);
                pieces.push((&strings[start..end], own));
                (out, start, symbols) = (rest, end, 0);
            }
        }
        tasks(pieces).try_for_each(|(strings, out)| self.piece(strings, out))
    }
}
