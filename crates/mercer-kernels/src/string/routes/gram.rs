//! The Gram matrix of encoded sequences, before normalising.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use mercer_gram::{Cost, Gram, Operator, Precision, Result, check_block, check_indices};

use super::direct;
use super::hadamard::{Hadamard, Pool};
use super::halves::Halves;
use super::plan::{Demand, Index, Planner, Rows};
use super::postings::Postings;
use super::table::Table;
use crate::kernel::copy_diagonal;
use crate::parallel::{self, once};
use crate::string::comparison::Comparison;

/// The shortest words whose products may be in single precision. With shorter ones `K` is nearly
/// singular, and a solver would take rounding errors for curvature.
const SINGLE_FROM: usize = 9;

/// The sorted words of more letters than this, at four bytes each, are kept only while an operator
/// uses them. A solver that turns to a part of the sequences then has their memory for that part.
const MOST_KEPT: usize = 1 << 26;

/// `Φ W Φᵀ`. The way to rows is fixed at the start, so that an entry does not depend on its block.
pub struct WordGram<'a> {
    comparison: &'a Comparison,
    sequences: Vec<Vec<u8>>,
    diagonal: Vec<f64>,
    index: Option<Index>,
    /// The index of a larger matrix, and the places of these sequences in it.
    whole: Option<Whole<'a>>,
    built: OnceLock<Built<'a>>,
    /// The sorted words that operators are using, if they are too many to keep.
    in_use: Option<Mutex<Weak<Hadamard>>>,
    halves: OnceLock<Halves>,
    rows: Rows,
    cost: Cost,
}

type Whole<'a> = (&'a Hadamard, Vec<usize>);

enum Built<'a> {
    Nothing,
    Hadamard(Arc<Hadamard>, Pool<f32>, Pool<f64>),
    Table(Table<'a>, OnceLock<Postings>),
}

impl<'a> WordGram<'a> {
    /// Takes the sequences and their self-kernels.
    pub fn new(
        comparison: &'a Comparison,
        sequences: Vec<Vec<u8>>,
        diagonal: Vec<f64>,
        demand: Demand,
    ) -> Self {
        Self { diagonal, ..Self::by_route(comparison, sequences, None, Rows::Direct) }.plan(demand)
    }

    /// Chooses the index and the way to rows.
    fn plan(mut self, demand: Demand) -> Self {
        let planner = Planner::new(self.comparison, &self.sequences, demand);
        let index = planner.index(demand);
        self.index = index;
        if index == Some(Index::Hadamard)
            && self.sequences.iter().map(Vec::len).sum::<usize>() > MOST_KEPT
        {
            (self.rows, self.cost) = planner.finish(index, None);
            return self.keeping_no_words();
        }
        let without = index.and_then(|index| planner.without(index));
        (self.rows, self.cost) = without.unwrap_or_else(|| match self.built() {
            Built::Table(table, _) => planner.finish(index, Some(table)),
            _ => planner.finish(index, None),
        });
        self
    }

    /// A matrix by a given route, with no diagonal and no estimate of its cost.
    pub(super) fn by_route(
        comparison: &'a Comparison,
        sequences: Vec<Vec<u8>>,
        index: Option<Index>,
        rows: Rows,
    ) -> Self {
        let ((diagonal, whole, built, in_use, halves), cost) =
            (Default::default(), Cost::per_entry(0.0));
        Self { comparison, sequences, diagonal, index, whole, built, in_use, halves, rows, cost }
    }

    /// Sorts the words for each operator that does not find them in use.
    pub(super) fn keeping_no_words(self) -> Self {
        Self { in_use: Some(Mutex::default()), ..self }
    }

    /// The sorted words, if that is the index.
    fn sorted(&self) -> Option<Arc<Hadamard>> {
        let Some(in_use) = self.in_use.as_ref().filter(|_| self.built.get().is_none()) else {
            let Built::Hadamard(index, ..) = self.built() else { return None };
            return Some(index.clone());
        };
        let in_use = || in_use.lock().unwrap_or_else(PoisonError::into_inner);
        let shared = in_use().upgrade();
        let index =
            shared.unwrap_or_else(|| Arc::new(Hadamard::new(self.comparison, &self.sequences)));
        *in_use() = Arc::downgrade(&index);
        Some(index)
    }

    fn built(&self) -> &Built<'a> {
        let Self { comparison, ref sequences, .. } = *self;
        let table = |table| Built::Table(table, OnceLock::new());
        let hadamard = |index| Built::Hadamard(Arc::new(index), Pool::default(), Pool::default());
        once(&self.built, || match (self.index, &self.whole) {
            (None, _) => Built::Nothing,
            (Some(Index::Hadamard), Some((whole, keep))) => hadamard(whole.pick(keep, sequences)),
            (Some(Index::Hadamard), None) => hadamard(Hadamard::new(comparison, sequences)),
            (Some(Index::AllWords), _) => table(Table::of_all_words(comparison, sequences)),
            (Some(Index::SeenWords), _) => table(Table::of_seen_words(comparison, sequences)),
        })
    }

    fn allows_single(&self) -> bool {
        self.comparison.length >= SINGLE_FROM
    }
}

impl Gram for WordGram<'_> {
    fn size(&self) -> usize {
        self.sequences.len()
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> Result<()> {
        check_block(self.size(), rows, cols, out.len())?;
        let (comparison, sequences) = (self.comparison, &self.sequences);
        match self.rows {
            _ if out.is_empty() => {}
            Rows::Direct => direct::block(comparison, sequences, rows, cols, out),
            Rows::Sliced => direct::sliced_block(comparison, sequences, rows, cols, out),
            Rows::Halves { first } => {
                let radius = comparison.profile().len() - 1;
                let halves =
                    once(&self.halves, || Halves::new(comparison, &sequences[first..], radius));
                halves.block(comparison, (sequences, first), rows, cols, out);
            }
            way => match (self.built(), way) {
                (Built::Nothing, _) => unreachable!("these rows are planned only with an index"),
                (Built::Hadamard(index, _, pool), _) => {
                    index.block(pool, sequences, rows, cols, out)?
                }
                (Built::Table(table, postings), Rows::Postings { column_from }) => {
                    let postings = postings.get_or_init(|| Postings::new(table, column_from));
                    postings.block(table, rows, cols, out);
                }
                (Built::Table(table, _), _) => table.block(rows, cols, out),
            },
        }
        Ok(())
    }

    fn block_f32(&self, rows: &[usize], cols: &[usize], out: &mut [f32]) -> Result<()> {
        if self.rows == Rows::Table
            && let Built::Hadamard(index, pool, _) = self.built()
            && self.allows_single()
            && !out.is_empty()
        {
            check_block(self.size(), rows, cols, out.len())?;
            return index.block(pool, &self.sequences, rows, cols, out);
        }
        mercer_gram::rounded_block(self, rows, cols, out)
    }

    fn diagonal(&self, out: &mut [f64]) -> Result<()> {
        copy_diagonal(&self.diagonal, out)
    }

    fn restrict(&self, keep: &[usize]) -> Result<Option<Box<dyn Gram + '_>>> {
        check_indices(keep, self.size())?;
        if self.index.is_none() {
            return Ok(None);
        }
        let sequences = parallel::collect(keep.len(), 1024, |at| self.sequences[keep[at]].clone());
        let mut part = WordGram::by_route(self.comparison, sequences, None, Rows::Direct);
        part.diagonal = keep.iter().map(|&i| self.diagonal[i]).collect();
        if self.index == Some(Index::Hadamard)
            && self.in_use.is_none()
            && Hadamard::picking_pays(keep.len(), self.size())
            && let Built::Hadamard(whole, ..) = self.built()
        {
            part.whole = Some((whole, keep.to_vec()));
        }
        Ok(Some(Box::new(part.plan(Demand::Square))))
    }

    fn operator(&self, precision: Precision) -> Result<Option<Box<dyn Operator + '_>>> {
        let single = precision == Precision::Single && self.allows_single();
        Ok(match self.sorted() {
            Some(index) if single => Some(index.operator::<f32>()?),
            Some(index) => Some(index.operator::<f64>()?),
            None if let Built::Table(table, _) = self.built() => Some(table.operator()),
            None => None,
        })
    }

    fn cost(&self) -> Cost {
        self.cost
    }
}
