//! A pair of axes with their grid, ticks and labels.

use maud::{Markup, html};

use crate::axis::Scale;
use crate::path::{Point, join, px};
use crate::plot::{MARGIN, WIDTH};
use crate::text;
use crate::theme::{FAINT, GREY, Label, Pen, SMALL};

/// The height of a plot with a frame, between its legend and its notes.
pub const HEIGHT: f64 = 334.0;
const TICKS: usize = 7;

pub struct Frame {
    pub x: Scale,
    pub y: Scale,
}

impl Frame {
    /// Fills a plot, but for the room that the ticks and labels need.
    pub fn new(x: Scale, y: Scale) -> Self {
        let ticks = text::widest(y.ticks(TICKS).iter().map(|tick| &tick.1), SMALL, 120.0);
        let x = x.onto((MARGIN + 28.0 + ticks).round(), WIDTH - MARGIN - 8.0);
        Self { x, y: y.onto(HEIGHT - 44.0, 14.0) }
    }

    pub fn pixel(&self, (x, y): Point) -> Point {
        (self.x.pixel(x), self.y.pixel(y))
    }

    pub fn axes(&self, x_label: &str, y_label: &str) -> Markup {
        let (x, y) = (&self.x, &self.y);
        let ticks = y.ticks(TICKS);
        let rule = |tick: &(f64, _)| join(&[x.from, x.to].map(|end| (end, y.pixel(tick.0))));
        html! {
            (Pen::solid(FAINT, 1.0).draw(&ticks.iter().map(rule).collect::<String>()))
            @for (value, label) in &ticks { (Label::END.draw((x.from - 8.0, y.pixel(*value)), label)) }
            (Label::AXIS.turned(-90).within(y.length()).draw((MARGIN + 5.0, y.middle()), y_label))
            (bottom_axis(x, y.to, y.from, x_label))
        }
    }

    /// Cuts off what lies more than `slack` outside. A nested `svg` does that without an id, which
    /// could clash with another plot's on the same page.
    pub fn clip(&self, slack: f64, content: Markup) -> Markup {
        let (x, y) = (px(self.x.from - slack), px(self.y.to - slack));
        let [width, height] = [self.x, self.y].map(|scale| px(scale.length() + 2.0 * slack));
        html! {
            svg x=(x) y=(y) width=(width) height=(height) viewBox={ (x) " " (y) " " (width) " " (height) } {
                (content)
            }
        }
    }

    /// Vertical lines at named values. A name that would run into the one before it goes lower.
    pub fn marks(&self, marks: &[(String, f64)]) -> Markup {
        let mut marks: Vec<_> = marks.iter().map(|(name, x)| (name, self.x.pixel(*x))).collect();
        marks.retain(|(_, x)| (self.x.from..=self.x.to).contains(x));
        marks.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut ends = [f64::MIN; 4];
        let mut place = |name: &str, x: f64| {
            let width = text::widest([name], SMALL, 120.0);
            let start = if x + width + 4.0 > self.x.to { x - width - 4.0 } else { x + 4.0 };
            let line = ends.iter().position(|&end| end + 4.0 < start)?;
            ends[line] = start + width;
            let (label, x) = if start < x { (Label::END, x - 4.0) } else { (Label::START, start) };
            Some(label.within(width).draw((x, self.y.to + 8.0 + 14.0 * line as f64), name))
        };
        html! {
            @for (name, x) in marks {
                (Pen::GUIDE.draw(&join(&[(x, self.y.from), (x, self.y.to)])))
                @if let Some(label) = place(name, x) {
                    g stroke="#fff" stroke-width="3" paint-order="stroke" { (label) }
                }
            }
        }
    }
}

/// A horizontal axis at `bottom`, whose grid lines rise to `top`.
pub fn bottom_axis(x: &Scale, top: f64, bottom: f64, label: &str) -> Markup {
    let fit = |ticks: &Vec<(f64, String)>| {
        let widest = text::widest(ticks.iter().map(|tick| &tick.1), SMALL, f64::MAX);
        ticks.windows(2).all(|pair| x.pixel(pair[1].0) - x.pixel(pair[0].0) > widest + 12.0)
    };
    let ticks = (1..=TICKS + 1).rev().map(|most| x.ticks(most)).find(fit).unwrap_or_default();
    let upright = |from: f64, to: f64| -> String {
        ticks.iter().map(|tick| join(&[from, to].map(|y| (x.pixel(tick.0), y)))).collect()
    };
    let line = join(&[(x.from, bottom), (x.to, bottom)]) + &upright(bottom, bottom + 4.0);
    html! {
        (Pen::solid(FAINT, 1.0).draw(&upright(top, bottom)))
        (Pen::solid(GREY, 1.0).draw(&line))
        @for (value, label) in &ticks {
            @let last = WIDTH - 2.0 - text::width(label, SMALL) / 2.0;
            (Label::MIDDLE.draw((x.pixel(*value).min(last), bottom + 15.0), label))
        }
        (Label::AXIS.within(x.length()).draw((x.middle(), bottom + 35.0), label))
    }
}
