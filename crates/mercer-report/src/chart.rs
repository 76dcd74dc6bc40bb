//! Lines and points on two axes.

use std::cmp::Reverse;

use maud::{Markup, html};

use crate::axis::Axis;
use crate::frame::{Frame, HEIGHT};
use crate::number::{self, count};
use crate::path::{Point, join, thin};
use crate::plot::{Plot, WIDTH};
use crate::raster;
use crate::theme::{self, DARK, DISTINCT, Pen};

const MOST_SERIES: usize = 30;
/// With more points than these, a line has no markers and a scatter becomes an image.
const MARKED_LINE: usize = 30;
const MARKED_SCATTER: usize = 500;

/// Lines and points on two axes.
///
/// Seven series are told apart; the next are grey, and those past thirty are left out. A series with
/// an empty name is not in the legend.
///
/// ```
/// use mercer_report::{Axis, Chart};
///
/// let plot = Chart::new("Search", Axis::log("C"), Axis::linear("AUROC"))
///     .spread("mean ± sd", [(0.1, 0.91, 0.02), (1.0, 0.95, 0.01), (10.0, 0.94, 0.01)])
///     .highlight("best", (1.0, 0.95))
///     .draw();
/// assert!(plot.to_svg().contains(">0.1<"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Chart {
    title: String,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
    guides: Vec<(String, [Point; 2])>,
    highlights: Vec<(String, Point)>,
    left_out: usize,
    pub(crate) note: Option<String>,
}

#[derive(Clone, Debug)]
struct Series {
    name: String,
    points: Vec<Point>,
    joined: bool,
    /// The lower and the upper edge, both from left to right.
    band: [Vec<Point>; 2],
}

impl Chart {
    /// A chart with no series yet.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        let (series, guides, highlights) = Default::default();
        Self { title: title.into(), x, y, series, guides, highlights, left_out: 0, note: None }
    }

    /// Adds `(x, y)` points, joined in the order of x. A million are thinned, and look the same.
    pub fn line(self, name: impl Into<String>, points: impl IntoIterator<Item = Point>) -> Self {
        self.add(Series::new(name.into(), points, true))
    }

    /// Adds `(x, y, spread)` points: a line, in a band from `y − spread` to `y + spread`.
    pub fn spread(
        self,
        name: impl Into<String>,
        points: impl IntoIterator<Item = (f64, f64, f64)>,
    ) -> Self {
        self.banded(name.into(), points.into_iter().map(|(x, y, d)| [x, y, y - d, y + d]).collect())
    }

    /// Adds `(x, y)` points that are not joined. Many are drawn as their density.
    pub fn scatter(self, name: impl Into<String>, points: impl IntoIterator<Item = Point>) -> Self {
        self.add(Series::new(name.into(), points, false))
    }

    /// Adds a dashed reference line.
    pub fn guide(mut self, name: impl Into<String>, from: Point, to: Point) -> Self {
        if self.holds(from) && self.holds(to) {
            self.guides.push((name.into(), [from, to]));
        }
        self
    }

    /// Rings a point, such as the winner of a search or the threshold in use.
    pub fn highlight(mut self, name: impl Into<String>, point: Point) -> Self {
        if self.holds(point) {
            self.highlights.push((name.into(), point));
        }
        self
    }

    /// Counts values that were dropped before they reached the chart.
    pub(crate) fn without(self, values: usize) -> Self {
        Self { left_out: self.left_out + values, ..self }
    }

    fn holds(&self, (x, y): Point) -> bool {
        self.x.holds(x) && self.y.holds(y)
    }

    /// Rows are x, y, and the band's lower and upper edge.
    pub(crate) fn banded(self, name: String, mut rows: Vec<[f64; 4]>) -> Self {
        rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let points = rows.iter().map(|row| (row[0], row[1])).collect();
        rows.retain(|&[x, y, low, high]| self.holds((x, y)) && number::is_drawable(high - low));
        let band = [2, 3].map(|edge| rows.iter().map(|row| (row[0], row[edge])).collect());
        self.add(Series { name, points, joined: true, band })
    }

    fn add(mut self, mut series: Series) -> Self {
        let points = &mut series.points;
        let given = points.len();
        points.retain(|&point| self.holds(point));
        self.left_out += given - points.len();
        if series.joined {
            // Points with equal x keep their order along the line, whichever way it was given.
            if points.first().map(|point| point.0) > points.last().map(|point| point.0) {
                points.reverse();
            }
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        if !points.is_empty() {
            self.series.push(series);
        }
        self
    }

    /// Draws the chart.
    pub fn draw(&self) -> Plot {
        let shown = &self.series[..self.series.len().min(MOST_SERIES)];
        if shown.is_empty() {
            return Plot::empty(&self.title).notes(self.note.clone()).left_out(self.left_out);
        }
        let all = || {
            let data =
                shown.iter().flat_map(|series| [&series.points, &series.band[0], &series.band[1]]);
            let guides = self.guides.iter().flat_map(|guide| &guide.1);
            data.flatten().chain(guides).chain(self.highlights.iter().map(|ring| &ring.1))
        };
        let frame = Frame::new(self.x.fit(all().map(|p| p.0)), self.y.fit(all().map(|p| p.1)));
        let ring = |point| Pen::solid(DARK, 1.5).draw(&theme::ring(point));
        // The densest scatter goes at the back, and the first line in front.
        let mut order: Vec<usize> = (0..shown.len()).rev().collect();
        order.sort_by_key(|&i| Reverse(if shown[i].joined { 0 } else { shown[i].points.len() }));
        let data = html! {
            @for (_, ends) in &self.guides { (Pen::GUIDE.draw(&join(&ends.map(|end| frame.pixel(end))))) }
            @for i in order { (shown[i].draw(i, &frame)) }
            @for (_, point) in &self.highlights { (ring(frame.pixel(*point))) }
        };
        let body = html! { (frame.axes(&self.x.label, &self.y.label)) (frame.clip(7.0, data)) };
        let (total, drawn) = (self.series.len(), shown.len());
        let others = (total > DISTINCT).then(|| match total - drawn {
            0 => format!("{} more", total - DISTINCT),
            _ => format!("{} of {} more", drawn - DISTINCT, count(total - DISTINCT)),
        });
        let names = shown.iter().take(DISTINCT).map(|series| series.name.clone()).chain(others);
        Plot::new(&self.title, (WIDTH, HEIGHT), body)
            .keys(names.enumerate().map(|(i, name)| (name, shown[i].swatch(i))))
            .keys(self.guides.iter().map(|(name, _)| (name.clone(), Pen::GUIDE.swatch())))
            .keys(self.highlights.iter().map(|(name, _)| (name.clone(), ring((0.0, 0.0)))))
            .notes(self.note.clone())
            .left_out(self.left_out)
    }
}

impl Series {
    fn new(name: String, points: impl IntoIterator<Item = Point>, joined: bool) -> Self {
        Self { name, points: points.into_iter().collect(), joined, band: Default::default() }
    }

    fn is_dense(&self) -> bool {
        !self.joined && self.points.len() > MARKED_SCATTER
    }

    fn is_marked(&self, i: usize) -> bool {
        !self.joined || self.points.len() == 1 || (self.points.len() <= MARKED_LINE && i < DISTINCT)
    }

    fn swatch(&self, i: usize) -> Markup {
        html! {
            @if self.joined { (Pen::of(i).swatch()) }
            @if self.is_dense() {
                (theme::rectangle((-5.0, -5.0), (10.0, 10.0), theme::colour(i)))
            } @else if self.is_marked(i) {
                (theme::markers(i, [(0.0, 0.0)]))
            }
        }
    }

    fn draw(&self, i: usize, frame: &Frame) -> Markup {
        let pixels = |points: &[Point]| points.iter().map(|&p| frame.pixel(p)).collect::<Vec<_>>();
        let points = pixels(&self.points);
        let [mut band, upper] = self.band.each_ref().map(|edge| thin(&pixels(edge)));
        band.extend(upper.into_iter().rev());
        html! {
            @if !band.is_empty() { path d=(join(&band)) fill=(theme::colour(i)) fill-opacity=".14" {} }
            @if self.joined { (Pen::of(i).draw(&join(&thin(&points)))) }
            @if self.is_dense() {
                (density(i, &points, frame))
            } @else if self.is_marked(i) {
                (theme::markers(i, points))
            }
        }
    }
}

/// Every point leaves a mark, which is darker for each doubling of the points that share it.
fn density(series: usize, points: &[Point], frame: &Frame) -> Markup {
    const SPOT: f64 = 2.0;
    let size = (frame.x.length(), frame.y.length());
    let (columns, rows) = ((size.0 / SPOT) as usize, (size.1 / SPOT) as usize);
    let mut counts = vec![0usize; columns * rows];
    for (x, y) in points {
        let (x, y) = ((x - frame.x.from) / size.0, (y - frame.y.to) / size.1);
        if (0.0..=1.0).contains(&x) && (0.0..=1.0).contains(&y) {
            let spot = |share: f64, n: usize| ((share * n as f64) as usize).min(n - 1);
            counts[spot(y, rows) * columns + spot(x, columns)] += 1;
        }
    }
    let levels: Vec<u8> =
        counts.iter().map(|n| n.checked_ilog2().map_or(0, |n| n.min(6) as u8 + 1)).collect();
    let [_, r, g, b] =
        u32::from_str_radix(&theme::colour(series)[1..], 16).unwrap_or(0).to_be_bytes();
    let palette = [0, 105, 130, 155, 180, 205, 230, 255].map(|alpha| [r, g, b, alpha]);
    raster::image(&levels, columns, &palette, (frame.x.from, frame.y.to), size)
}
