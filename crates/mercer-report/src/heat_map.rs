//! A score over two parameters.

use std::collections::BTreeMap;

use maud::{Markup, html};

use crate::cells::{Cells, Side};
use crate::number::{self, is_drawable, rounded};
use crate::path::{Point, join};
use crate::plot::{Plot, WIDTH};
use crate::raster::Ramp;
use crate::theme::{self, DARK, FAINT, MUTED, Pen, WHITE};

/// Past this many rows or columns, neighbours are merged.
const MOST: usize = 30;

/// A score over two parameters, such as the outcome of a search. Cells that are not given stay blank.
///
/// ```
/// use mercer_report::HeatMap;
///
/// let plot = HeatMap::new("Search", "AUROC")
///     .columns("C", ["1", "10"])
///     .rows("gamma", ["0.1", "1"])
///     .cells([(0, 0, Some(0.91)), (1, 0, Some(0.95)), (0, 1, Some(0.88)), (1, 1, None)])
///     .winner(1, 0)
///     .draw();
/// assert!(plot.to_svg().contains("best: 0.950"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct HeatMap {
    title: String,
    label: String,
    columns: Side,
    rows: Side,
    cells: BTreeMap<(usize, usize), Option<f64>>,
    winner: Option<(usize, usize)>,
}

impl HeatMap {
    /// `label` says what the scores are.
    pub fn new(title: impl Into<String>, label: impl Into<String>) -> Self {
        let [columns, rows] = [(); 2].map(|()| Side::new("", [""]));
        let (cells, winner) = Default::default();
        Self { title: title.into(), label: label.into(), columns, rows, cells, winner }
    }

    /// The parameter that runs from left to right, and its values.
    pub fn columns(
        self,
        label: impl Into<String>,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self { columns: Side::new(label, names), ..self }
    }

    /// The parameter that runs from top to bottom, and its values.
    pub fn rows(
        self,
        label: impl Into<String>,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self { rows: Side::new(label, names), ..self }
    }

    /// Sets `(column, row, score)` cells. One without a finite score is crossed out as failed.
    pub fn cells(mut self, cells: impl IntoIterator<Item = (usize, usize, Option<f64>)>) -> Self {
        let entry = |(column, row, score): (_, _, Option<f64>)| {
            ((column, row), score.filter(|&s| is_drawable(s)))
        };
        self.cells.extend(cells.into_iter().map(entry));
        self
    }

    /// Frames the best cell.
    pub fn winner(self, column: usize, row: usize) -> Self {
        Self { winner: Some((column, row)), ..self }
    }

    /// Draws the map.
    pub fn draw(&self) -> Plot {
        let (across, down) = (self.columns.names.len(), self.rows.names.len());
        let inside = |&(column, row): &(usize, usize)| column < across && row < down;
        let merge = (across.div_ceil(MOST), down.div_ceil(MOST));
        let block = |(column, row): (usize, usize)| (column / merge.0, row / merge.1);
        let mut blocks: BTreeMap<_, Vec<f64>> = BTreeMap::new();
        for (&cell, &score) in self.cells.iter().filter(|(cell, _)| inside(cell)) {
            blocks.entry(block(cell)).or_default().extend(score);
        }
        let left_out = self.cells.keys().filter(|cell| !inside(cell)).count();
        if blocks.is_empty() {
            return Plot::empty(&self.title).left_out(left_out);
        }
        let mean =
            |scores: &[f64]| scores.iter().map(|s| s / scores.len() as f64).reduce(|a, b| a + b);
        let scores: Vec<f64> = blocks.values().filter_map(|scores| mean(scores)).collect();
        let winner = self.winner.filter(inside);
        let winner = winner.and_then(|cell| Some((block(cell), (*self.cells.get(&cell)?)?)));

        // The quarter of the scores furthest from the winner share one colour, to tell the rest apart.
        let (least, most) = number::extent(scores.iter().copied()).unwrap_or_default();
        let quartiles = number::bulk(scores.clone(), 0.25).unwrap_or_default();
        let (low, high) = match winner {
            Some((_, best)) if best >= most && quartiles.0 < most => (quartiles.0, most),
            Some((_, best)) if best <= least && quartiles.1 > least => (least, quartiles.1),
            _ => (least, most),
        };
        let ramp = Ramp { gradient: colorous::VIRIDIS, low, high };
        // Three digits, or up to five for close scores. A score of 1 gets the decimals of 0.999.
        let largest = 0.999 * least.abs().max(most.abs());
        let spread = if high > low { high - low } else { largest };
        let write = |score| rounded(score, (spread / 10.0).clamp(largest / 1e4, largest / 100.0));

        let merged = |side: &Side, by| Side::new(&side.label, side.names.iter().step_by(by));
        let cells = Cells::new(&merged(&self.columns, merge.0), &merged(&self.rows, merge.1));
        let size = cells.type_size(scores.iter().map(|&score| write(score)), 11.0);
        let body = html! {
            @if !scores.is_empty() { (ramp.key(&self.label, (least, most), write)) }
            (cells.labels)
            @for (&(column, row), scores) in &blocks {
                @match mean(scores) {
                    Some(score) => (cells.draw(column, row, ramp.colour(ramp.level(score)), &write(score), size)),
                    None => (crossed(cells.area(column, row))),
                }
            }
            @if let Some(((column, row), _)) = winner { (framed(cells.area(column, row))) }
        };
        let note = format!("A cell is the mean of up to {} × {}.", merge.0, merge.1);
        let swatch = ((-7.0, -5.5), (14.0, 11.0));
        Plot::new(&self.title, (WIDTH, cells.height), body)
            .keys(winner.map(|(_, best)| (format!("best: {}", write(best)), framed(swatch))))
            .keys((scores.len() < blocks.len()).then(|| ("failed".into(), crossed(swatch))))
            .notes((merge != (1, 1)).then_some(note))
            .left_out(left_out)
    }
}

fn crossed((at, size): (Point, Point)) -> Markup {
    let (x, y, arm) =
        (at.0 + size.0 / 2.0, at.1 + size.1 / 2.0, (size.0.min(size.1) / 4.0).min(5.0));
    let cross = [arm, -arm].map(|rise| join(&[(x - arm, y - rise), (x + arm, y + rise)])).concat();
    html! { (theme::rectangle(at, size, FAINT)) (Pen::solid(MUTED, 1.3).draw(&cross)) }
}

fn framed(((x, y), (width, height)): (Point, Point)) -> Markup {
    let d = join(&[(x, y), (x + width, y), (x + width, y + height), (x, y + height)]) + "z";
    html! { (Pen::solid(WHITE, 5.0).draw(&d)) (Pen::solid(DARK, 2.2).draw(&d)) }
}
