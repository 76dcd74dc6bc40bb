//! What the columns after a region's end mean. Many tools write three columns of BED and then their
//! own, so a column has a meaning only where the first rows prove the format.

use crate::number::{parse_cell, position};

/// The place of each column, from 0.
#[derive(Debug, Default)]
pub struct Layout {
    pub name: Option<usize>,
    pub score: Option<usize>,
    pub strand: Option<usize>,
    /// The p-value and the q-value follow it.
    pub signal: Option<usize>,
    /// narrowPeak's offset from the start.
    pub summit: Option<usize>,
    /// SEACR's stretch of the highest signal.
    pub crest: Option<usize>,
}

impl Layout {
    /// `is_named_peaks` says that the file's name ends as narrowPeak's or broadPeak's does.
    pub fn prove(rows: &[Vec<&str>], is_named_peaks: bool) -> Self {
        let all = |at: usize, holds: &dyn Fn(&str) -> bool| {
            rows.iter().all(|row| holds(row.get(at).unwrap_or(&"")))
        };
        let is_strand = |cell: &str| ["+", "-", ".", "*", ""].contains(&cell);
        let has_signs = rows.iter().any(|row| matches!(row.get(3), Some(&("+" | "-"))));
        if has_signs && all(3, &is_strand) && all(5, &str::is_empty) {
            return Self { strand: Some(3), ..Self::default() };
        }
        let named = Self { name: Some(3), ..Self::default() };
        if !rows.is_empty() && all(5, &|cell| stretch(cell).is_some()) {
            return Self { score: Some(4), crest: Some(5), ..named };
        }
        if !all(5, &is_strand) {
            return named;
        }

        let holds_places = |at: usize| rows.iter().all(|row| has_places(row, at) == Some(true));
        let is_figure = |cell: &str| [".", "NA"].contains(&cell) || parse_cell(cell, b';').is_ok();
        let is_count = |cell: &str| cell.parse::<u64>().is_ok();
        let holds_figures = |at: usize| (at..at + 3).all(|at| all(at, &is_figure));
        // BED12's blocks begin at 0, and gappedPeak has its three figures after them.
        let has_blocks = !rows.is_empty() && all(11, &|cell| cell.split(',').next() == Some("0"));
        let signal = if has_blocks && holds_places(6) {
            holds_figures(12).then_some(12)
        } else {
            // BED9 has a thick part, IDR a replicate's peak, and `bedtools multicov` counts of reads.
            let is_other =
                holds_places(6) || holds_places(8) || (6..9).all(|at| all(at, &is_count));
            (holds_figures(6) && (is_named_peaks || !is_other)).then_some(6)
        };
        let is_offset = |cell: &str| {
            ["", ".", "NA"].contains(&cell) || position(cell.trim_start_matches('-')).is_some()
        };
        let summit = (signal == Some(6) && all(9, &is_offset)).then_some(9);
        Self { score: Some(4), strand: Some(5), signal, summit, ..named }
    }

    /// A row of column names says where the strand is, and whether column 5 is a score.
    pub fn follow(&mut self, header: &[String]) {
        self.score = header.get(4).filter(|name| name.contains("score")).map(|_| 4);
        self.strand = header.iter().position(|name| name == "strand").or(self.strand);
        self.name = self.name.filter(|_| self.name != self.strand);
    }
}

/// The start and the end of `chr1:100-200`.
pub fn stretch(cell: &str) -> Option<(usize, usize)> {
    let (start, end) = cell.rsplit_once(':')?.1.split_once('-')?;
    position(start).zip(position(end))
}

/// Whether a column and the next are a start and an end inside the region. Two zeros mean none.
fn has_places(row: &[&str], at: usize) -> Option<bool> {
    let place = |at: usize| position(row.get(at)?);
    let places = [place(1)?, place(at)?, place(at + 1)?, place(2)?];
    Some(places.is_sorted() || places[1..3] == [0, 0])
}
