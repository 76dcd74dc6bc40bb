//! A table in memory.

use std::borrow::Cow;

use mercer_gram::check_length;

use crate::Result;

/// Named columns of equal length, such as those of a pandas data frame.
#[derive(Clone, Debug)]
pub struct Frame {
    pub(crate) columns: Vec<(String, FrameColumn)>,
    pub(crate) rows: usize,
}

/// The cells of one column of a [`Frame`].
#[derive(Clone, Debug)]
pub enum FrameColumn {
    /// NaN is a missing cell.
    Numbers(Vec<f64>),
    /// An empty text is a missing cell, and so is one like `NA`.
    Texts(Vec<String>),
}

impl Frame {
    /// The table of these columns.
    pub fn new(columns: Vec<(String, FrameColumn)>) -> Result<Self> {
        let length = |(_, column): &(String, FrameColumn)| match column {
            FrameColumn::Numbers(all) => all.len(),
            FrameColumn::Texts(all) => all.len(),
        };
        let rows = columns.first().map_or(0, length);
        columns.iter().try_for_each(|column| check_length(&column.0, length(column), rows))?;
        Ok(Self { columns, rows })
    }

    pub(crate) fn cell(&self, row: usize, place: usize) -> Cow<'_, str> {
        match &self.columns[place].1 {
            FrameColumn::Numbers(all) => all[row].to_string().into(),
            FrameColumn::Texts(all) => all[row].trim().into(),
        }
    }

    pub(crate) fn has_numbers(&self, place: usize) -> bool {
        matches!(self.columns[place].1, FrameColumn::Numbers(_))
    }
}
