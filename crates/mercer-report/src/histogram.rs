//! Overlaid distributions.

use maud::html;

use crate::axis::{Axis, round_step};
use crate::frame::{Frame, HEIGHT};
use crate::number::{self, count, is_drawable};
use crate::path::{join, simplify};
use crate::plot::{Plot, WIDTH};
use crate::theme::{self, DISTINCT, Pen};

/// Overlaid distributions, such as each class's scores.
///
/// Heights are shares of each series, so that a rare class can be seen. If one bin holds most of a
/// series, as zero does of slacks, they are logarithmic. Series past the seventh are pooled.
#[derive(Clone, Debug)]
#[must_use]
pub struct Histogram {
    title: String,
    label: String,
    series: Vec<(String, Vec<f64>)>,
    marks: Vec<(String, f64)>,
    left_out: usize,
}

impl Histogram {
    /// `label` says what the values are.
    pub fn new(title: impl Into<String>, label: impl Into<String>) -> Self {
        let (series, marks) = Default::default();
        Self { title: title.into(), label: label.into(), series, marks, left_out: 0 }
    }

    /// Adds a distribution.
    pub fn series(
        mut self,
        name: impl Into<String>,
        values: impl IntoIterator<Item = f64>,
    ) -> Self {
        let (values, rest): (Vec<_>, Vec<_>) = values.into_iter().partition(|&v| is_drawable(v));
        self.left_out += rest.len();
        match self.series.get_mut(DISTINCT) {
            _ if values.is_empty() => {}
            Some((name, pool)) => {
                "all others".clone_into(name);
                pool.extend(values);
            }
            None => self.series.push((name.into(), values)),
        }
        self
    }

    /// Adds a vertical line, such as a margin or a threshold.
    pub fn mark(mut self, name: impl Into<String>, value: f64) -> Self {
        self.marks.extend(is_drawable(value).then(|| (name.into(), value)));
        self
    }

    /// The range to bin: that of the marks and all values, unless a few would squash the rest.
    fn range(&self) -> Option<((f64, f64), bool)> {
        let (mut whole, mut most) = (Vec::new(), Vec::new());
        for (_, values) in &self.series {
            let sample = values.iter().step_by(values.len().div_ceil(20_000)).copied();
            whole.extend(<[f64; 2]>::from(number::extent(values.iter().copied())?));
            most.extend(<[f64; 2]>::from(number::bulk(sample.collect(), 0.002)?));
        }
        let marks = || self.marks.iter().map(|mark| mark.1);
        let [whole, most] =
            [whole, most].map(|ends| number::extent(ends.into_iter().chain(marks())));
        let (whole, most) = (whole?, most?);
        let cut = most.1 > most.0 && (whole.1 - whole.0) / 3.0 > most.1 - most.0;
        Some((if cut { most } else { whole }, cut))
    }

    /// Draws the histogram.
    pub fn draw(&self) -> Plot {
        let largest = self.series.iter().map(|(_, values)| values.len()).max();
        let (Some(largest), Some(((low, high), cut))) = (largest, self.range()) else {
            return Plot::empty(&self.title).left_out(self.left_out);
        };
        let span = Axis::linear("").range(low, high).fit([]);
        let most_bins = (5.0 * (largest as f64).cbrt()).clamp(20.0, 100.0);
        let step = round_step((span.high - span.low) / most_bins);
        // Without the nudge, 0.3 would fall below the bin that starts at 3 × 0.1.
        let bin_of = |value: f64| (value / step + 1e-9).floor();
        let first = bin_of(span.low);
        let bins = (bin_of(span.high) - first) as usize + 1;
        let edge = |bin: usize| (first + bin as f64) * step;

        let percentages = |(_, values): &(String, Vec<f64>)| {
            let mut heights = vec![0.0; bins];
            for &value in values {
                heights[((bin_of(value) - first) as usize).min(bins - 1)] +=
                    100.0 / values.len() as f64;
            }
            heights
        };
        let heights: Vec<Vec<f64>> = self.series.iter().map(percentages).collect();
        let filled = heights.iter().flatten().copied().filter(|&height| height > 0.0);
        let (least, tallest) = number::extent(filled).unwrap_or((1.0, 100.0));
        let log = tallest > 50.0 && tallest > 30.0 * least;
        let y = match log {
            true => Axis::log("Share (logarithmic)").range(least / 2.0, 130.0).percent(),
            false => Axis::linear("Share").range(0.0, 1.12 * tallest).percent(),
        };
        let frame = Frame::new(Axis::linear("").fit([low, high, edge(0), edge(bins)]), y.fit([]));

        let outline = |heights: &[f64]| {
            let (mut corners, mut bin) = (String::new(), 0);
            for run in heights.chunk_by(|a, b| (*a > 0.0) == (*b > 0.0)) {
                if run[0] > 0.0 {
                    let foot = |bin| (frame.x.pixel(edge(bin)), frame.y.from);
                    let top =
                        |(bin, &height)| [bin, bin + 1].map(|b| frame.pixel((edge(b), height)));
                    let mut points = vec![foot(bin)];
                    points.extend((bin..).zip(run).flat_map(top).chain([foot(bin + run.len())]));
                    corners += &join(&simplify(&points));
                }
                bin += run.len();
            }
            corners
        };
        let shape = |i: usize, d: &str| {
            html! { path d=(d) fill=(theme::colour(i)) fill-opacity=".2" {} (Pen::of(i).draw(d)) }
        };
        let body = html! {
            (frame.axes(&self.label, &y.label))
            @for (i, heights) in heights.iter().enumerate().rev() { (shape(i, &outline(heights))) }
            (frame.marks(&self.marks))
        };
        let key = |(i, (name, values)): (usize, &(String, Vec<f64>))| {
            (format!("{name} (n = {})", count(values.len())), shape(i, "M-8 5v-10h16v10"))
        };
        Plot::new(&self.title, (WIDTH, HEIGHT), body)
            .keys(self.series.iter().enumerate().map(key))
            .notes(cut.then(|| "The end bins also hold a few values from far beyond them.".into()))
            .left_out(self.left_out)
    }
}
