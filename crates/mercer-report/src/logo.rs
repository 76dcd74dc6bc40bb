//! Sequence logos.

use maud::{Markup, html};

use crate::axis::{Axis, Scale};
use crate::glyphs::outline;
use crate::number::{count, is_drawable};
use crate::path::{Point, join, px};
use crate::plot::{MARGIN, Plot, WIDTH};
use crate::text;
use crate::theme::{self, DARK, FAINT, GREY, Label, Pen, SMALL};

/// The most positions on a line of a narrow plot and of a wide one, and in all.
const NARROW: usize = 40;
const WIDE: usize = 80;
const MOST: usize = 2000;
/// The height of a line's letters, and the room under them.
const HEIGHT: f64 = 96.0;
const BELOW: f64 = 32.0;

/// A stack of letters at each position, each as tall as its value: the largest outermost, and
/// negative ones under the line. Long logos wrap, and the first 2,000 positions are shown.
///
/// ```
/// let probabilities = [0.0, 0.0, 0.0, 1.0, 0.5, 0.0, 0.5, 0.0];
/// let svg = mercer_report::Logo::of_probabilities("T, then A or G", "ACGT", &probabilities).draw().to_svg();
/// assert!(svg.contains("Bits"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Logo {
    title: String,
    axis: Axis,
    letters: Vec<char>,
    heights: Vec<f64>,
}

impl Logo {
    /// `heights` has, for each position in turn, a value for each of `letters`. `label` says what
    /// they are.
    pub fn new(
        title: impl Into<String>,
        label: impl Into<String>,
        letters: &str,
        heights: impl IntoIterator<Item = f64>,
    ) -> Self {
        let (letters, heights) = (letters.chars().collect(), heights.into_iter().collect());
        Self { title: title.into(), axis: Axis::linear(label), letters, heights }
    }

    /// A motif: each stack is as tall as its position's information, which the letters share by
    /// their probabilities (Schneider and Stephens 1990).
    pub fn of_probabilities(
        title: impl Into<String>,
        letters: &str,
        probabilities: &[f64],
    ) -> Self {
        let size = letters.chars().count().max(1);
        let most = (size as f64).log2();
        let heights = probabilities.chunks(size).flat_map(|column| {
            let bits =
                most + column.iter().filter(|&&p| p > 0.0).map(|p| p * p.log2()).sum::<f64>();
            column.iter().map(move |p| p * bits)
        });
        let axis = Axis::linear("Bits").range(0.0, most);
        Self { axis, ..Self::new(title, "", letters, heights) }
    }

    /// Draws the logo.
    pub fn draw(&self) -> Plot {
        let all = self.heights.chunks(self.letters.len().max(1));
        let columns: Vec<&[f64]> = all.clone().take(MOST).collect();
        if columns.is_empty() || self.letters.is_empty() {
            return Plot::empty(&self.title);
        }
        let ends = columns.iter().flat_map(|column| {
            let values = || column.iter().copied().filter(|&value| is_drawable(value));
            [values().filter(|&v| v < 0.0).sum(), values().filter(|&v| v > 0.0).sum()]
        });
        let y = self.axis.fit(ends).onto(10.0 + HEIGHT, 10.0);
        let ticks = y.ticks(4);
        let left = MARGIN + 28.0 + text::widest(ticks.iter().map(|tick| &tick.1), SMALL, 120.0);
        let (width, each) = match columns.len() {
            ..=NARROW => (WIDTH, columns.len()),
            many => (2.0 * WIDTH, many.div_ceil(many.div_ceil(WIDE))),
        };
        let pitch = ((width - MARGIN - left) / each as f64).min(30.0);
        let has_room = |&step: &usize| step as f64 * pitch > 18.0 + 0.2 * each as f64;
        let step = [1, 5].into_iter().find(has_room).unwrap_or(10);

        let line = |first: usize, columns: &[&[f64]]| {
            let rule = |value| {
                join(&[left, left + pitch * columns.len() as f64].map(|x| (x, y.pixel(value))))
            };
            html! {
                (Pen::solid(FAINT, 1.0).draw(&ticks.iter().map(|tick| rule(tick.0)).collect::<String>()))
                (Pen::solid(GREY, 1.0).draw(&rule(0.0)))
                @for (value, label) in &ticks { (Label::END.draw((left - 8.0, y.pixel(*value)), label)) }
                (Label::AXIS.turned(-90).within(HEIGHT + 16.0).draw((MARGIN + 5.0, y.middle()), &self.axis.label))
                @for (i, column) in columns.iter().enumerate() {
                    @let (x, position) = (left + pitch * i as f64, first + i + 1);
                    (self.stack(column, x, pitch, &y))
                    @if position % step == 0 {
                        (Label::MIDDLE.draw((x + pitch / 2.0, y.from + 11.0), &position.to_string()))
                    }
                }
            }
        };
        let body = html! {
            @for (row, columns) in columns.chunks(each).enumerate() {
                g transform={ "translate(0 " (row as f64 * (HEIGHT + BELOW)) ")" } fill-rule="evenodd" {
                    (line(row * each, columns))
                }
            }
        };
        let height = columns.len().div_ceil(each) as f64 * (HEIGHT + BELOW);
        let cut = format!("The first {} of {} positions.", count(MOST), count(all.len()));
        Plot::new(&self.title, (width, height), body)
            .notes((all.len() > MOST).then_some(cut))
            .left_out(self.heights.iter().filter(|&&v| !is_drawable(v)).count())
    }

    fn stack(&self, column: &[f64], x: f64, pitch: f64, y: &Scale) -> Markup {
        let mut letters: Vec<_> =
            column.iter().zip(&self.letters).filter(|one| is_drawable(*one.0)).collect();
        letters.sort_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
        let mut reached = [0.0; 2];
        let mut pile = |value: f64| {
            let end = &mut reached[usize::from(value > 0.0)];
            let (from, to) = (y.pixel(*end), y.pixel(*end + value));
            *end += value;
            (from.min(to), (from - to).abs())
        };
        html! {
            @for (&value, &letter) in letters {
                @let (top, height) = pile(value);
                @if height >= 0.3 { (glyph(letter, self.colour(letter), (x + 0.04 * pitch, top), (0.92 * pitch, height))) }
            }
        }
    }

    /// Bases have their usual colours, and amino acids go by their chemistry.
    fn colour(&self, letter: char) -> &'static str {
        let groups = match self.letters.len() {
            ..=4 => ["C", "TU", "A", "", "G"],
            _ => ["HKR", "DE", "CGSTY", "NQ", ""],
        };
        groups.iter().position(|group| group.contains(letter)).map_or(DARK, theme::colour)
    }
}

fn glyph(letter: char, fill: &str, (x, y): Point, (width, height): Point) -> Markup {
    let transform =
        format!("matrix({:.3} 0 0 {:.3} {} {})", width / 100.0, height / 100.0, px(x), px(y));
    html! {
        @match outline(letter) {
            Some(d) => { path d=(d) fill=(fill) transform=(transform) {} }
            None => {
                text x="50" y="100" font-size="136" text-anchor="middle" fill=(fill) transform=(transform) { (letter) }
            }
        }
    }
}
