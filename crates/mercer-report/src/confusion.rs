//! Which classes are taken for which.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use maud::html;

use crate::cells::{Cells, Side};
use crate::number::{compact, count};
use crate::plot::{Plot, WIDTH};
use crate::raster::Ramp;
use crate::theme;

const TITLE: &str = "Confusion matrix";
const MOST: usize = 12;

/// Counts of true against predicted classes, shaded by their share of the true class.
///
/// Of more than twelve classes, those in the most frequent mistakes are shown, and the rest pooled.
#[derive(Clone, Debug)]
#[must_use]
pub struct ConfusionMatrix {
    classes: Vec<String>,
    counts: BTreeMap<(usize, Option<usize>), usize>,
    left_out: usize,
}

impl ConfusionMatrix {
    /// `cells` are `(true class, predicted class, count)`, as indices into `classes`. A prediction of
    /// `None` is shown as unassigned. Empty cells need not be given, and repeated ones add up.
    pub fn new(
        classes: impl IntoIterator<Item = impl Into<String>>,
        cells: impl IntoIterator<Item = (usize, Option<usize>, usize)>,
    ) -> Self {
        let classes: Vec<String> = classes.into_iter().map(Into::into).collect();
        let (mut counts, mut left_out) = (BTreeMap::new(), 0);
        for (truth, predicted, n) in cells.into_iter().filter(|cell| cell.2 > 0) {
            let known = truth.max(predicted.unwrap_or(0)) < classes.len();
            let sum =
                if known { counts.entry((truth, predicted)).or_default() } else { &mut left_out };
            *sum = n.saturating_add(*sum);
        }
        Self { classes, counts, left_out }
    }

    /// The classes that get a row and a column, in their own order.
    fn shown(&self) -> Vec<usize> {
        if self.classes.len() <= MOST {
            return (0..self.classes.len()).collect();
        }
        let mut cells: Vec<_> = self.counts.iter().collect();
        cells.sort_by_key(|&(&(truth, predicted), n)| (predicted == Some(truth), Reverse(n)));
        let mut shown = BTreeSet::new();
        for (&(truth, predicted), _) in cells {
            let pair = BTreeSet::from([truth, predicted.unwrap_or(truth)]);
            if shown.len() + pair.difference(&shown).count() < MOST {
                shown.extend(pair);
            }
        }
        shown.into_iter().collect()
    }

    /// Draws the matrix.
    pub fn draw(&self) -> Plot {
        if self.counts.is_empty() {
            return Plot::empty(TITLE).left_out(self.left_out);
        }
        let shown = self.shown();
        let others = self.classes.len() - shown.len();
        let mut rows = Side::new("True class", shown.iter().map(|&class| &self.classes[class]));
        rows.names.extend((others > 0).then(|| format!("{} others", count(others))));
        let mut columns = Side::new("Predicted class", &rows.names);
        let has_unassigned = self.counts.keys().any(|key| key.1.is_none());
        columns.names.extend(has_unassigned.then(|| "unassigned".into()));

        let place = |class| shown.binary_search(&class).unwrap_or(shown.len());
        let mut table = vec![vec![0usize; columns.names.len()]; rows.names.len()];
        let mut hidden_mistakes = 0usize;
        for (&(truth, predicted), &n) in &self.counts {
            let (row, column) = (place(truth), predicted.map_or(rows.names.len(), place));
            table[row][column] = table[row][column].saturating_add(n);
            if row == column && predicted != Some(truth) {
                hidden_mistakes = hidden_mistakes.saturating_add(n);
            }
        }

        let cells = Cells::new(&columns, &rows);
        let sized = |write: fn(usize) -> String| {
            Some((write, cells.type_size(table.iter().flatten().map(|&n| write(n)), 15.0)?))
        };
        let (write, size) = sized(count).or_else(|| sized(compact)).unwrap_or((compact, 7.0));
        let ramp = Ramp { gradient: colorous::BLUES, low: 0.0, high: 1.0 };
        let body = html! {
            (ramp.key("Share of the true class", (0.0, 1.0), |share| format!("{}%", 100.0 * share)))
            (cells.labels)
            @for (row, counts) in table.iter().enumerate() {
                @let total: f64 = counts.iter().map(|&n| n as f64).sum();
                @for (column, &n) in counts.iter().enumerate() {
                    @if n == 0 {
                        @let (at, extent) = cells.area(column, row);
                        (theme::rectangle(at, extent, "#f7f8fa"))
                    } @else {
                        // A little colour sets even the rarest mistake off from an empty cell.
                        @let fill = ramp.colour(ramp.level(n as f64 / total).max(4));
                        (cells.draw(column, row, fill, &write(n), Some(size)))
                    }
                }
            }
        };
        let note = (others > 0).then(|| {
            let (shown, all, hidden) =
                (shown.len(), count(self.classes.len()), count(hidden_mistakes));
            format!(
                "The {shown} most confused of {all} classes. \
                 The cell where the others meet includes {hidden} mistakes among them."
            )
        });
        Plot::new(TITLE, (WIDTH, cells.height), body).notes(note).left_out(self.left_out)
    }
}
