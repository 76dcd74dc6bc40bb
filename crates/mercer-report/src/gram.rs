//! A Gram matrix as a picture.

use maud::html;

use crate::number::{self, beside, count, is_drawable};
use crate::path::join;
use crate::plot::{MARGIN, Plot, WIDTH};
use crate::raster::{self, Ramp};
use crate::text;
use crate::theme::{GREY, Label, Pen, SMALL, WHITE};

const TITLE: &str = "Gram matrix, sorted by class";
const MOST_PIXELS: usize = 240;

/// A Gram matrix with its rows and columns sorted by class. A kernel that suits the classes shows
/// bright squares along the diagonal.
///
/// The picture has at most 240 pixels a side, so a sample of that many rows is enough; more are
/// averaged. Classes are named and ruled off where there is room.
#[derive(Clone, Debug)]
#[must_use]
pub struct GramImage<'a> {
    entries: &'a [f64],
    labels: &'a [usize],
    classes: Vec<String>,
}

impl<'a> GramImage<'a> {
    /// `entries` is the square matrix, row by row in any order of samples, and `labels` has each
    /// row's index into `classes`.
    pub fn new(
        entries: &'a [f64],
        labels: &'a [usize],
        classes: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self { entries, labels, classes: classes.into_iter().map(Into::into).collect() }
    }

    /// The mean entry of each pixel; NaN where it has none that is finite.
    fn means(&self, order: &[usize], side: usize) -> Vec<f64> {
        let n = order.len();
        let mut sums = vec![(0.0, 0.0); side * side];
        for (row, &i) in order.iter().enumerate() {
            for (column, &j) in order.iter().enumerate() {
                let entry = self.entries[i * n + j];
                if is_drawable(entry) {
                    let (sum, terms) = &mut sums[row * side / n * side + column * side / n];
                    (*sum, *terms) = (*sum + entry, *terms + 1.0);
                }
            }
        }
        sums.into_iter().map(|(sum, terms)| sum / terms).collect()
    }

    /// Draws the matrix.
    pub fn draw(&self) -> Plot {
        let n = self.labels.len();
        if n.checked_mul(n) != Some(self.entries.len()) {
            let entries = count(self.entries.len());
            return Plot::empty(TITLE).note(format!("{entries} entries are not {n} rows of {n}."));
        }
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by_key(|&i| self.labels[i]);
        let side = n.min(MOST_PIXELS);
        let means = self.means(&order, side);
        let left_out = self.entries.iter().filter(|&&e| !is_drawable(e)).count();

        // The diagonal is often far above the rest, which would then all be one colour.
        let finite = || means.iter().copied().enumerate().filter(|(_, mean)| is_drawable(*mean));
        let Some((least, most)) = number::extent(finite().map(|(_, mean)| mean)) else {
            return Plot::empty(TITLE).left_out(left_out);
        };
        let off_diagonal = finite().filter(|(i, _)| i % (side + 1) != 0).map(|(_, mean)| mean);
        let bulk = number::bulk(off_diagonal.collect(), 0.01).filter(|(low, high)| low < high);
        let (low, high) = bulk.unwrap_or((least, most));
        let ramp = Ramp { gradient: colorous::VIRIDIS, low, high };
        let level = |&mean: &f64| if is_drawable(mean) { ramp.level(mean) } else { Ramp::LEVELS };
        let pixels: Vec<u8> = means.iter().map(level).collect();
        let palette = [ramp.palette(), vec![[0; 4]]].concat();
        let write = |value| beside(value, low.abs().max(high.abs()));

        // Each class's name, and where it starts and ends along the diagonal.
        let (size, top, mut start) = (318.0, Ramp::HEIGHT + 6.0, 0.0);
        let mut spans = Vec::new();
        for members in order.chunk_by(|&i, &j| self.labels[i] == self.labels[j]) {
            let name = self.classes.get(self.labels[members[0]]).map_or("", String::as_str);
            let end = start + size * members.len() as f64 / n as f64;
            spans.push((name, start, end));
            start = end;
        }
        let classes = spans.len();
        spans.retain(|(_, start, end)| end - start >= 6.0);
        let mut cuts: Vec<f64> = spans.iter().flat_map(|span| [span.1, span.2]).collect();
        cuts.dedup();
        cuts.retain(|&cut| cut > 0.01 && cut < size - 0.01);
        spans.retain(|(_, start, end)| end - start >= 11.0);
        let room = WIDTH - 2.0 * MARGIN - size - 12.0;
        let names = text::widest(spans.iter().map(|span| span.0), SMALL, room);
        let left = (WIDTH - size + if names > 0.0 { names + 12.0 } else { 0.0 }) / 2.0;
        let rule = |&cut: &f64| {
            join(&[(left, top + cut), (left + size, top + cut)])
                + &join(&[(left + cut, top), (left + cut, top + size)])
        };
        let body = html! {
            (ramp.key("Kernel value", (least, most), write))
            (raster::image(&pixels, side, &palette, (left, top), (size, size)))
            g opacity=".7" { (Pen::solid(WHITE, 0.8).draw(&cuts.iter().map(rule).collect::<String>())) }
            @for &(name, start, end) in &spans {
                (Pen::solid(GREY, 2.0).draw(&join(&[(left - 4.0, top + start + 1.5), (left - 4.0, top + end - 1.5)])))
                (Label::END.within(names).draw((left - 12.0, top + (start + end) / 2.0), name))
            }
        };
        let [unnamed, all] = [classes - spans.len(), classes].map(count);
        let unnamed = format!("Too small to name: {unnamed} of {all} classes.");
        Plot::new(TITLE, (WIDTH, top + size + 4.0), body)
            .notes((n > side).then(|| format!("{} rows, averaged to {side}.", count(n))))
            .notes((spans.len() < classes).then_some(unnamed))
            .left_out(left_out)
    }
}
