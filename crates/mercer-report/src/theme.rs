//! Colours, pens, markers and lettering: all that decides how plots look.

use maud::{Markup, html};

use crate::path::{Point, px};
use crate::text;

pub const FONT: &str = "Inter,system-ui,'Segoe UI',Roboto,Helvetica,Arial,sans-serif";
pub const DARK: &str = "#1c2530";
pub const MUTED: &str = "#5b6673";
pub const GREY: &str = "#a3acb7";
pub const FAINT: &str = "#e9ecf0";
pub const WHITE: &str = "#fff";
/// The size of ticks, legends and notes.
pub const SMALL: f64 = 11.0;

/// How many series can be told apart. The rest share a grey.
pub const DISTINCT: usize = 7;

/// The palette of Okabe and Ito (2008), with black for its yellow, which is lost on white.
pub fn colour(series: usize) -> &'static str {
    const COLOURS: [&str; DISTINCT] =
        ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222"];
    COLOURS.get(series).unwrap_or(&GREY)
}

/// A marker of `series` at each of `points`.
pub fn markers(series: usize, points: impl IntoIterator<Item = Point>) -> Markup {
    const DOT: &str = "m-3 0a3 3 0 106 0 3 3 0 10-6 0";
    const SHAPES: [&str; DISTINCT] = [
        DOT,
        "m0-4 3.8 6.5h-7.6z",
        "m-2.7-2.7h5.4v5.4h-5.4z",
        "m0-4 4 4-4 4-4-4z",
        "m0 4-3.8-6.5h7.6z",
        "m4 0-6.5 3.8v-7.6z",
        "m-4 0 6.5-3.8v7.6z",
    ];
    let shape = SHAPES.get(series).unwrap_or(&DOT);
    let d: String =
        points.into_iter().map(|(x, y)| format!("M{} {}{shape}", px(x), px(y))).collect();
    html! { path d=(d) fill=(colour(series)) stroke=(WHITE) stroke-width="1.2" paint-order="stroke" {} }
}

/// Path data for a ring that has room for a marker.
pub fn ring((x, y): Point) -> String {
    format!("M{} {}a5.5 5.5 0 1011 0 5.5 5.5 0 10-11 0", px(x - 5.5), px(y))
}

#[derive(Clone, Copy, Debug)]
pub struct Pen {
    colour: &'static str,
    width: f64,
    dashes: Option<&'static str>,
}

impl Pen {
    /// For reference lines: chance, a margin, a threshold.
    pub const GUIDE: Self = Self { colour: MUTED, width: 1.0, dashes: Some("4 4") };

    pub const fn solid(colour: &'static str, width: f64) -> Self {
        Self { colour, width, dashes: None }
    }

    pub fn of(series: usize) -> Self {
        const DASHES: [&str; DISTINCT - 1] =
            ["7 2", "2 2", "8 2 2 2", "4 4", "12 3", "6 2 2 2 2 2"];
        let dashes = series.checked_sub(1).and_then(|i| DASHES.get(i).copied());
        Self { colour: colour(series), width: if series < DISTINCT { 1.8 } else { 0.7 }, dashes }
    }

    pub fn draw(self, d: &str) -> Markup {
        html! {
            path d=(d) fill="none" stroke=(self.colour) stroke-width=(self.width)
                stroke-dasharray=[self.dashes] {}
        }
    }

    /// A sample for a legend.
    pub fn swatch(self) -> Markup {
        self.draw("M-10 0h20")
    }
}

pub fn rectangle((x, y): Point, (width, height): Point, fill: &str) -> Markup {
    html! { rect x=(px(x)) y=(px(y)) width=(px(width)) height=(px(height)) fill=(fill) {} }
}

/// One line of text. If it has to be shortened, its tooltip keeps the whole.
#[derive(Clone, Copy, Debug)]
pub struct Label {
    size: f64,
    anchor: Option<&'static str>,
    fill: Option<&'static str>,
    weight: Option<u16>,
    angle: Option<i16>,
    room: f64,
}

impl Label {
    pub const START: Self =
        Self { size: SMALL, anchor: None, fill: None, weight: None, angle: None, room: 400.0 };
    pub const MIDDLE: Self = Self { anchor: Some("middle"), ..Self::START };
    pub const END: Self = Self { anchor: Some("end"), ..Self::START };
    pub const AXIS: Self = Self { size: 12.0, fill: Some(DARK), ..Self::MIDDLE };
    pub const TITLE: Self = Self { size: 14.5, fill: Some(DARK), weight: Some(600), ..Self::START };

    pub fn size(self, size: f64) -> Self {
        Self { size, ..self }
    }

    pub fn fill(self, fill: &'static str) -> Self {
        Self { fill: Some(fill), ..self }
    }

    pub fn turned(self, degrees: i16) -> Self {
        Self { angle: Some(degrees), ..self }
    }

    pub fn within(self, room: f64) -> Self {
        Self { room, ..self }
    }

    /// `y` is the middle of the line.
    pub fn draw(self, (x, y): Point, whole: &str) -> Markup {
        let boldness = if self.weight.is_some() { 1.12 } else { 1.0 };
        let shown = text::shorten(whole, self.size * boldness, self.room);
        let turn = self.angle.map(|angle| format!("rotate({angle} {} {})", px(x), px(y)));
        html! {
            text x=(px(x)) y=(px(y + 0.35 * self.size)) text-anchor=[self.anchor] transform=[turn]
                font-size=[(self.size != SMALL).then_some(self.size)] font-weight=[self.weight]
                fill=[self.fill] {
                (shown)
                @if shown != whole { title { (text::abridge(whole, 300)) } }
            }
        }
    }
}
