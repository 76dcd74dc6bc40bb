//! What each column of a table is for, and what its cells mean.

mod cells;
mod choose;
mod counters;
mod features;
mod mixed;
mod names;
mod survey;
mod tabulator;
pub(crate) mod totals;

pub(crate) use cells::Cells;
pub(crate) use features::align;
pub(crate) use survey::{ColumnPlaces, Columns};
pub(crate) use tabulator::Tabulator;
pub(crate) use totals::Totals;
