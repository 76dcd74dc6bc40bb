//! The Gram matrix of a spectrum or mismatch kernel, before normalising.

use std::sync::OnceLock;

use mercer_gram::{Cost, Gram, Operator, Precision, Result, check_block, check_indices};

use super::masks::{MAX_MASKED, Mask, Words};
use crate::kernel::copy_diagonal;
use crate::parallel::tasks;
use crate::string::routes::blanks::{self, Groups};
use crate::string::routes::postings::{self, COLUMN_SHARE, MAX_SEQUENCES, Postings};
use crate::string::routes::table::Table;

pub struct WordGram<'a> {
    words: &'a Words,
    table: Table<'a>,
    diagonal: Vec<f64>,
    /// Built when rows are first asked for. `None` if it would be too large: rows then take a
    /// product each. Both ways add whole numbers.
    postings: Option<OnceLock<Postings>>,
    cost: Cost,
}

impl<'a> WordGram<'a> {
    pub fn new(words: &'a Words, strings: &[&[u32]]) -> Result<Self> {
        let (dictionary, bags) = words.index(strings)?;
        let group = |mask: &Mask| {
            let (blanked, of_word) = mask.group(&dictionary);
            (blanked.len(), of_word)
        };
        let groups: Vec<(usize, Vec<u32>)> = tasks(&words.masks).map(group);
        let diagonal = words.self_kernels(&bags, &groups);
        let masks = words.masks.iter().zip(groups);
        let masks = masks.map(|(mask, (count, of_word))| Groups::new(mask.weight, count, of_word));
        let table =
            Table::of_groups(&words.comparison, bags, dictionary.len().max(1), masks.collect());
        Ok(Self::of_table(words, table, diagonal))
    }

    fn of_table(words: &'a Words, table: Table<'a>, diagonal: Vec<f64>) -> Self {
        let (size, masks) = (table.bags.len(), table.masks());
        let total: usize = table.bags.iter().map(|bag| bag.left().len()).sum();
        let fits = total * masks.len() <= MAX_MASKED && size < MAX_SEQUENCES;

        // In nanoseconds, as the routes for sequences count them.
        let (each, apply) =
            (total as f64 / size.max(1) as f64, 2.5 * blanks::members(masks) as f64);
        let (entry, row) = if fits {
            let met = masks.len() as f64 * postings::sharing(&table, masks.len() - 1);
            (4.0, each * (60.0 * masks.len() as f64 + met))
        } else {
            (5.0 + 1.5 * each, apply)
        };
        let cost = Cost::per_entry(1e-9 * entry).with_row(1e-9 * row).with_batch(8);
        let cost = cost.with_product(1e-9 * (apply + 3.0 * total as f64));
        Self { words, table, diagonal, postings: fits.then(OnceLock::new), cost }
    }
}

impl Gram for WordGram<'_> {
    fn size(&self) -> usize {
        self.diagonal.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        check_block(self.size(), rows, cols, out.len())?;
        let build = || Postings::new(&self.table, (self.size() / COLUMN_SHARE).max(4));
        match &self.postings {
            _ if out.is_empty() => {}
            Some(postings) => postings.get_or_init(build).block(&self.table, rows, cols, out),
            None => self.table.block(rows, cols, out),
        }
        Ok(())
    }

    fn diagonal(&self, out: &mut [f64]) -> Result<()> {
        copy_diagonal(&self.diagonal, out)
    }

    fn restrict(&self, keep: &[usize]) -> Result<Option<Box<dyn Gram + '_>>> {
        check_indices(keep, self.size())?;
        let Self { words, table, .. } = self;
        let (bags, diagonal) =
            keep.iter().map(|&i| (table.bags[i].clone(), self.diagonal[i])).unzip();
        let table = Table::of_groups(&words.comparison, bags, table.width, table.masks().to_vec());
        Ok(Some(Box::new(WordGram::of_table(words, table, diagonal))))
    }

    fn operator(&self, _: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        Ok(Some(self.table.operator()))
    }

    fn cost(&self) -> Cost {
        self.cost
    }
}
