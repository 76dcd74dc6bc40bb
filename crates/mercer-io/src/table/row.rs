//! A row of cells.

/// One row. Reading into the same row again reuses its memory.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Row {
    pub(super) text: String,
    pub(super) ends: Vec<usize>,
    /// The columns that a workbook stores as numbers.
    pub(super) numbers: Vec<u32>,
    pub(super) line: u64,
}

impl Row {
    /// The cell in a column counted from 0, trimmed and unquoted. Past the last, it is empty.
    pub fn cell(&self, column: usize) -> &str {
        let Some(&end) = self.ends.get(column) else { return "" };
        self.text[column.checked_sub(1).map_or(0, |before| self.ends[before])..end].trim()
    }

    /// Whether a workbook stores the cell as a number, so that its point is surely a decimal one.
    pub fn is_number(&self, column: usize) -> bool {
        self.numbers.binary_search(&(column as u32)).is_ok()
    }

    /// All the cells.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|column| self.cell(column))
    }

    /// The line on which the row begins, or its number in a workbook, from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    pub(super) fn end_cell(&mut self) {
        self.ends.push(self.text.len());
    }

    /// The number of cells that are not empty.
    pub(super) fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells up to the last that is not empty.
    pub(super) fn reach(&self) -> usize {
        (0..self.ends.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |at| at + 1)
    }
}
