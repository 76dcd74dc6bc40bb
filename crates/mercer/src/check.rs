//! Mercer's condition, for a kernel on some records or for a matrix of the user's own.

use mercer_gram::{Cost, Event, Gram, Monitor, check_block};
use mercer_select::MercerCheck;

use crate::data::{Content, Form, Vectors};
use crate::kernel::Choice;
use crate::space::Basis;
use crate::tally::Tally;
use crate::{Dataset, Error, Kind, Result};

pub(crate) fn check(choice: &Choice, data: &Dataset, monitor: &dyn Monitor) -> Result<MercerCheck> {
    Tally::run(data, monitor, |monitor| match &data.content {
        // As vectors these would pass, whatever the matrix is.
        Content::Vectors(rows) if choice.spec.is_none() && rows.are_numbered() => {
            choice.check(Kind::KernelValues)?;
            monitor.report(Event::Note("every row begins with 0:row, so this is a matrix"))?;
            judge(&Unchecked { size: rows.len(), entries: &numbered_entries(rows)? }, monitor)
        }
        Content::Vectors(rows) if choice.spec.is_none() && matches!(rows.form, Form::Array) => {
            let (rows, columns) = (rows.len(), rows.width().unwrap_or(0));
            Err(Error::data(format!(
                "a kernel matrix is square, but this has {rows} rows and {columns} columns; if \
                 they are vectors, name a --kernel"
            )))
        }
        content => {
            let basis = Basis::fit(choice, data, monitor)?;
            match content {
                Content::KernelValues { width, entries } => {
                    judge(&Unchecked { size: *width, entries }, monitor)
                }
                _ => judge(&basis.space().gram(data, monitor)?, monitor),
            }
        }
    })
}

fn judge(gram: &dyn Gram, monitor: &dyn Monitor) -> Result<MercerCheck> {
    Ok(MercerCheck::of(gram, monitor)?)
}

/// The square matrix of rows that are written `0:row 1:… 2:…`.
fn numbered_entries(rows: &Vectors) -> Result<Vec<f64>> {
    let size = rows.len();
    if !(0..size).all(|row| rows.row(row).map(|(column, _)| column).eq(0..=size as u64)) {
        return Err(Error::data(format!(
            "every row begins with 0:row, as in a precomputed kernel, but not all of the {size} \
             rows have the columns 1 to {size}; if they are vectors, name a --kernel"
        )));
    }
    Ok((0..size).flat_map(|row| rows.row(row).skip(1)).map(|(_, entry)| entry).collect())
}

/// A square matrix that need not be symmetric.
struct Unchecked<'a> {
    size: usize,
    entries: &'a [f64],
}

impl Gram for Unchecked<'_> {
    fn size(&self) -> usize {
        self.size
    }

    fn block(&self, rows: &[usize], cols: &[usize], out: &mut [f64]) -> mercer_gram::Result<()> {
        check_block(self.size, rows, cols, out.len())?;
        let places = rows.iter().flat_map(|i| cols.iter().map(move |j| i * self.size + j));
        out.iter_mut().zip(places).for_each(|(out, at)| *out = self.entries[at]);
        Ok(())
    }

    fn as_slice(&self) -> Option<&[f64]> {
        Some(self.entries)
    }

    fn cost(&self) -> Cost {
        Cost::per_entry(1e-9)
    }
}
