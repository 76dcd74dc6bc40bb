//! A classifier on two features.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use contour::ContourBuilder;
use maud::{Markup, html};

use crate::axis::Axis;
use crate::frame::{Frame, HEIGHT};
use crate::number::{count, is_drawable};
use crate::path::{Point, join, simplify};
use crate::plot::{MARGIN, Plot, WIDTH};
use crate::theme::{self, DARK, DISTINCT, GREY, MUTED, Pen};

/// The grid has this many points a side. The outermost lie beyond the frame, which hides the edges
/// along which contours are closed.
const SIDE: usize = 120;
const BEYOND: f64 = 2.0;
const MOST_POINTS: usize = 800;
const MOST_REGIONS: usize = 40;
const THUMBNAIL: Point = (296.0, 204.0);

const BORDER: Pen = Pen::solid(DARK, 1.6);
const RING: Pen = Pen::solid(DARK, 0.7);

/// A classifier on two features: its regions, its points and its support vectors.
///
/// Give it the points, ask the classifier about each place in [`grid`](Self::grid), and hand the
/// answers to [`draw`](Self::draw) or [`draw_regions`](Self::draw_regions). Of more than 800 points,
/// a sample from each class is shown.
///
/// ```
/// use mercer_report::Boundary;
///
/// let boundary = Boundary::new(["no", "yes"], [([1.0, 0.0], 0), ([3.0, 1.0], 1), ([4.0, 0.0], 1)])
///     .support_vectors([0, 1]);
/// let values: Vec<f64> = boundary.grid().iter().map(|[x, _]| x - 2.0).collect();
/// assert!(boundary.draw(&values).to_svg().contains("margin"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Boundary {
    classes: Vec<String>,
    points: Vec<([f64; 2], usize)>,
    is_support: Vec<bool>,
    features: [String; 2],
    thumbnail: bool,
    has_margins: bool,
}

impl Boundary {
    /// Each of `points` is the two features and an index into `classes`.
    pub fn new(
        classes: impl IntoIterator<Item = impl Into<String>>,
        points: impl IntoIterator<Item = ([f64; 2], usize)>,
    ) -> Self {
        let points: Vec<_> = points.into_iter().collect();
        Self {
            classes: classes.into_iter().map(Into::into).collect(),
            is_support: vec![false; points.len()],
            points,
            features: ["Feature 1".into(), "Feature 2".into()],
            thumbnail: false,
            has_margins: true,
        }
    }

    /// Names the axes.
    pub fn features(self, x: impl Into<String>, y: impl Into<String>) -> Self {
        Self { features: [x.into(), y.into()], ..self }
    }

    /// Rings the points at these indices.
    pub fn support_vectors(mut self, indices: impl IntoIterator<Item = usize>) -> Self {
        let n = self.points.len();
        indices.into_iter().filter(|&i| i < n).for_each(|i| self.is_support[i] = true);
        self
    }

    /// Draws it small and without axes, as suits [`Plot::panels`].
    pub fn thumbnail(self) -> Self {
        Self { thumbnail: true, ..self }
    }

    /// Whether the decision values ±1 are drawn as margins, as they are by default.
    pub fn margins(self, has_margins: bool) -> Self {
        Self { has_margins, ..self }
    }

    /// The 14,400 places, all over the picture, at which it needs the classifier's answer.
    pub fn grid(&self) -> Vec<[f64; 2]> {
        let Frame { x, y } = self.frame();
        let place = |i| {
            [(x, i % SIDE), (y, i / SIDE)].map(|(s, i)| s.low + share(i as f64) * (s.high - s.low))
        };
        (0..SIDE * SIDE).map(place).collect()
    }

    /// Draws two classes from the decision value at each place in the grid, positive for the second
    /// class. The boundary is where it is 0, and the margins are where it is ±1.
    pub fn draw(&self, decision_values: &[f64]) -> Plot {
        let frame = self.frame();
        let values: Vec<f64> = decision_values.iter().map(|value| value.clamp(-1e9, 1e9)).collect();
        let beyond = |sign: f64, level| {
            contour(&values.iter().map(|v| sign * v).collect::<Vec<_>>(), level, &frame)
        };
        let both = |level| [beyond(-1.0, level), beyond(1.0, level)];
        let sides = both(0.0);
        let margins = if self.has_margins { both(1.0) } else { Default::default() };
        let tints = html! {
            @for class in [0, 1] {
                (tint(&sides[class], class, 0.07))
                (tint(&margins[class], class, 0.1))
            }
        };
        let lines = html! { (Pen::GUIDE.draw(&margins.concat())) (BORDER.draw(&sides[1])) };
        let unknown = values.iter().filter(|value| value.is_nan()).count();
        self.finish(&frame, &self.styles(), [tints, lines], values.len())
            .keys([("boundary".into(), BORDER.swatch())])
            .keys(self.has_margins.then(|| ("margin".into(), Pen::GUIDE.swatch())))
            .notes((unknown > 0).then(|| "Blank where the decision value is not a number.".into()))
    }

    /// Draws any number of classes from the class predicted at each place in the grid.
    pub fn draw_regions(&self, predictions: &[usize]) -> Plot {
        let (frame, styles) = (self.frame(), self.styles());
        let predicted = by_frequency(predictions.iter().copied());
        let outline = |&class| contour(&membership(predictions, class), 0.5, &frame);
        let outlines: Vec<String> = predicted.iter().take(MOST_REGIONS).map(outline).collect();
        let style = |class| styles.iter().position(|styled| styled == class).unwrap_or(DISTINCT);
        let tints = html! { @for (d, class) in outlines.iter().zip(&predicted) { (tint(d, style(class), 0.16)) } };
        let lines = Pen::solid(MUTED, 0.9).draw(&outlines.concat());
        let note = || format!("The {MOST_REGIONS} largest of {} regions.", count(predicted.len()));
        self.finish(&frame, &styles, [tints, lines], predictions.len())
            .notes((predicted.len() > MOST_REGIONS).then(note))
    }

    /// The indices of the points that can be drawn.
    fn drawable(&self) -> impl Iterator<Item = usize> {
        (0..self.points.len()).filter(|&i| {
            let ([x, y], class) = self.points[i];
            is_drawable(x) && is_drawable(y) && class < self.classes.len()
        })
    }

    fn frame(&self) -> Frame {
        let [x, y] = [0, 1]
            .map(|axis| Axis::linear("").fit(self.drawable().map(|i| self.points[i].0[axis])));
        match self.thumbnail {
            true => Frame { x: x.onto(MARGIN, THUMBNAIL.0 - MARGIN), y: y.onto(THUMBNAIL.1, 0.0) },
            false => Frame::new(x, y),
        }
    }

    /// The classes that get a colour and a shape of their own: all, or else the largest.
    fn styles(&self) -> Vec<usize> {
        if self.classes.len() <= DISTINCT {
            return (0..self.classes.len()).collect();
        }
        by_frequency(self.drawable().map(|i| self.points[i].1)).into_iter().take(DISTINCT).collect()
    }

    /// Puts the points between the tints and the lines, which were made from so many `answers`.
    fn finish(
        &self,
        frame: &Frame,
        styles: &[usize],
        [tints, lines]: [Markup; 2],
        answers: usize,
    ) -> Plot {
        const TITLE: &str = "Decision boundary";
        let mut groups = vec![Vec::new(); styles.len() + 1];
        for i in self.drawable() {
            let style = styles.iter().position(|&class| class == self.points[i].1);
            groups[style.unwrap_or(styles.len())].push(i);
        }
        let total: usize = groups.iter().map(Vec::len).sum();
        let left_out = self.points.len() - total;
        if total == 0 {
            return Plot::empty(TITLE).left_out(left_out);
        }
        for group in groups.iter_mut().filter(|_| total > MOST_POINTS) {
            // In proportion, but enough of a rare class to see where it lies.
            let keep = (group.len() * MOST_POINTS / total).max(25);
            if keep < group.len() {
                // Multiplying by 2⁶⁴/φ scatters the choice, so it follows no pattern in the rows.
                let scattered = |&i: &usize| (i as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                group.select_nth_unstable_by_key(keep, scattered);
                group.truncate(keep);
            }
        }
        let shown: usize = groups.iter().map(Vec::len).sum();
        let pixel = |&i: &usize| frame.pixel(self.points[i].0.into());
        let support = groups.iter().flatten().filter(|&&i| self.is_support[i]);
        let rings: String = support.map(pixel).map(theme::ring).collect();
        let Frame { x, y } = frame;
        let outline = join(&[(x.from, y.from), (x.to, y.from), (x.to, y.to), (x.from, y.to)]) + "z";
        let body = html! {
            @if !self.thumbnail { (frame.axes(&self.features[0], &self.features[1])) }
            (frame.clip(0.0, tints))
            (Pen::solid(GREY, 0.6).draw(&outline))
            @for (style, group) in groups.iter().enumerate().rev().filter(|(_, group)| !group.is_empty()) {
                (theme::markers(style, group.iter().map(pixel)))
            }
            (RING.draw(&rings))
            (frame.clip(0.0, lines))
        };
        let others = (self.classes.len() > styles.len())
            .then(|| format!("{} more", count(self.classes.len() - styles.len())));
        let names = styles.iter().map(|&class| self.classes[class].clone()).chain(others);
        let key = |(style, name)| (name, theme::markers(style, [(0.0, 0.0)]));
        let ring_key = || ("support vector".into(), RING.draw(&theme::ring((0.0, 0.0))));
        let sample = format!("A sample of {shown} of {} points.", count(total));
        let misfit = format!("No regions: {} values do not fit the grid.", count(answers));
        Plot::new(TITLE, if self.thumbnail { THUMBNAIL } else { (WIDTH, HEIGHT) }, body)
            .keys(names.enumerate().map(key))
            .keys((!rings.is_empty()).then(ring_key))
            .notes((shown < total).then_some(sample))
            .notes((answers != SIDE * SIDE).then_some(misfit))
            .left_out(left_out)
    }
}

/// How far along its axis the grid's line `i` lies.
fn share(i: f64) -> f64 {
    (i - BEYOND) / ((SIDE - 1) as f64 - 2.0 * BEYOND)
}

/// Path data around the places where `values` reach `level`; none unless they fill the grid.
fn contour(values: &[f64], level: f64, Frame { x, y }: &Frame) -> String {
    let values: Vec<f64> = values.iter().map(|&v| if v.is_nan() { -1e9 } else { v }).collect();
    let lines = ContourBuilder::new(SIDE, SIDE, true).lines(&values, &[level]).unwrap_or_default();
    let rings = lines.iter().flat_map(|line| line.geometry()).map(|ring| {
        // The library puts value i at i + ½.
        let pixel = |p: &contour::Pt| {
            [(x, p.x), (y, p.y)].map(|(s, i)| s.from + share(i - 0.5) * (s.to - s.from)).into()
        };
        simplify(&ring.coords().map(pixel).collect::<Vec<Point>>())
    });
    let mut rings: Vec<_> = rings.collect();
    // Only noise has more rings than these, and the longest are enough to show that.
    rings.sort_by_key(|ring| Reverse(ring.len()));
    rings.iter().take(100).map(|ring| join(ring) + "z").collect()
}

/// How much of each place's neighbourhood is `class`. The contour of that has no staircase.
fn membership(predictions: &[usize], class: usize) -> Vec<f64> {
    const WEIGHTS: [f64; 3] = [0.25, 0.5, 0.25];
    let mut shares = vec![0.0; predictions.len()];
    for (i, _) in predictions.iter().enumerate().filter(|&(_, &predicted)| predicted == class) {
        for near in 0..9 {
            let column = (i % SIDE + near % 3).wrapping_sub(1);
            let row = (i / SIDE + near / 3).wrapping_sub(1);
            if column.max(row) < SIDE
                && let Some(share) = shares.get_mut(row * SIDE + column)
            {
                *share += WEIGHTS[near % 3] * WEIGHTS[near / 3];
            }
        }
    }
    shares
}

fn tint(d: &str, style: usize, opacity: f64) -> Markup {
    html! { path d=(d) fill=(theme::colour(style)) fill-opacity=(opacity) fill-rule="evenodd" {} }
}

/// The distinct classes, the most frequent first.
fn by_frequency(classes: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
    classes.for_each(|class| *counts.entry(class).or_default() += 1);
    let mut classes: Vec<usize> = counts.keys().copied().collect();
    classes.sort_by_key(|class| Reverse(counts[class]));
    classes
}
