//! The layout of a table of coloured cells with named rows and columns.

use colorous::Color;
use maud::{Markup, html};

use crate::path::Point;
use crate::plot::{MARGIN, WIDTH};
use crate::raster::Ramp;
use crate::text;
use crate::theme::{self, DARK, Label, SMALL, WHITE};

/// What one side of the table stands for, and the name of each row or column.
#[derive(Clone, Debug)]
pub struct Side {
    pub label: String,
    pub names: Vec<String>,
}

impl Side {
    pub fn new(
        label: impl Into<String>,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self { label: label.into(), names: names.into_iter().map(Into::into).collect() }
    }
}

/// The room for a row's name and for a column's.
const ROW_NAME: f64 = 116.0;
const COLUMN_NAME: f64 = 104.0;

pub struct Cells {
    corner: Point,
    pub cell: Point,
    /// Of the whole, with the colour key above and the names below.
    pub height: f64,
    pub labels: Markup,
}

impl Cells {
    /// Neither side may be empty.
    pub fn new(columns: &Side, rows: &Side) -> Self {
        let (across, down) = (columns.names.len() as f64, rows.names.len() as f64);
        let row_names = text::widest(&rows.names, SMALL, ROW_NAME);
        let column_names = text::widest(&columns.names, SMALL, COLUMN_NAME);
        let width_from = |left: f64| (WIDTH - MARGIN - left) / across;
        let mut left = MARGIN + 26.0 + row_names;
        let slanted = column_names + 4.0 > width_from(left);
        if slanted {
            left = left.max(0.71 * column_names + 8.0);
        }
        let (top, width) = (Ramp::HEIGHT + 6.0, width_from(left));
        let cell = (width, (274.0 / down).max(width.min(24.0)).min(420.0 / down).min(137.0));
        let bottom = top + down * cell.1;
        let height = bottom + if slanted { 0.71 * column_names + 38.0 } else { 44.0 };
        // Where names are too close for all to be written, every second or third is.
        let every = |pitch: f64, room: f64| (room / pitch).ceil() as usize;
        let labels = html! {
            @for (i, name) in rows.names.iter().enumerate().step_by(every(cell.1, 13.0)) {
                (Label::END.within(ROW_NAME).draw((left - 7.0, top + (i as f64 + 0.5) * cell.1), name))
            }
            @for (i, name) in columns.names.iter().enumerate().step_by(every(cell.0, 17.0)) {
                @let label = if slanted { Label::END.turned(-45) } else { Label::MIDDLE };
                @let y = bottom + if slanted { 8.0 } else { 13.0 };
                (label.within(COLUMN_NAME).draw((left + (i as f64 + 0.5) * cell.0, y), name))
            }
            @let upright = Label::AXIS.turned(-90).within(bottom - top + 16.0);
            (upright.draw((MARGIN + 5.0, (top + bottom) / 2.0), &rows.label))
            (Label::AXIS.within(across * cell.0).draw((left + across * cell.0 / 2.0, height - 9.0), &columns.label))
        };
        Self { corner: (left, top), cell, height, labels }
    }

    /// The top left corner and the size of a cell, less the gap between cells.
    pub fn area(&self, column: usize, row: usize) -> (Point, Point) {
        let (x, y) = (column as f64 * self.cell.0, row as f64 * self.cell.1);
        ((self.corner.0 + x + 0.5, self.corner.1 + y + 0.5), (self.cell.0 - 1.0, self.cell.1 - 1.0))
    }

    /// The size of the largest type, up to `most`, in which all `texts` fit a cell, if it is legible.
    pub fn type_size(&self, texts: impl IntoIterator<Item = String>, most: f64) -> Option<f64> {
        let across = (self.cell.0 - 3.0) / text::widest(texts, 1.0, f64::MAX);
        Some(across.min(self.cell.1 / 6.0 + 7.0).min(most).floor()).filter(|&size| size >= 8.0)
    }

    /// A cell, with `text` in type of `size` in whichever of dark and white stands out.
    pub fn draw(
        &self,
        column: usize,
        row: usize,
        fill: Color,
        text: &str,
        size: Option<f64>,
    ) -> Markup {
        let (at, extent) = self.area(column, row);
        let luma =
            0.299 * f64::from(fill.r) + 0.587 * f64::from(fill.g) + 0.114 * f64::from(fill.b);
        let label = Label::MIDDLE.fill(if luma > 125.0 { DARK } else { WHITE });
        html! {
            (theme::rectangle(at, extent, &format!("#{fill:x}")))
            @if let Some(size) = size {
                (label.size(size).draw((at.0 + extent.0 / 2.0, at.1 + extent.1 / 2.0), text))
            }
        }
    }
}
