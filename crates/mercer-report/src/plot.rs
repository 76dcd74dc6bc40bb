//! A finished picture: title, legend, body and notes.

use maud::{Markup, PreEscaped, html};

use crate::number::count;
use crate::path::{Point, px};
use crate::text;
use crate::theme::{DARK, FONT, Label, MUTED, SMALL, WHITE};

pub const WIDTH: f64 = 480.0;
pub const MARGIN: f64 = 16.0;

/// A finished picture, to put on a page or to save.
#[derive(Clone, Debug)]
pub struct Plot {
    title: String,
    /// Each name, and its swatch drawn around the origin.
    legend: Vec<(String, String)>,
    size: Point,
    body: Markup,
    notes: Vec<String>,
}

impl Plot {
    pub(crate) fn new(title: &str, size: Point, body: Markup) -> Self {
        Self { title: title.to_owned(), legend: Vec::new(), size, body, notes: Vec::new() }
    }

    pub(crate) fn empty(title: &str) -> Self {
        let body = Label::MIDDLE.size(13.0).draw((WIDTH / 2.0, 55.0), "Nothing to show");
        Self::new(title, (WIDTH, 120.0), body)
    }

    /// Adds to the legend whatever has a name.
    pub(crate) fn keys(mut self, keys: impl IntoIterator<Item = (String, Markup)>) -> Self {
        let named = keys.into_iter().filter(|(name, _)| !name.is_empty());
        self.legend.extend(named.map(|(name, swatch)| (name, swatch.0)));
        self
    }

    pub(crate) fn notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    /// Notes how many values could not be drawn, if any.
    pub(crate) fn left_out(self, values: usize) -> Self {
        let noun = if values == 1 { "value that has" } else { "values that have" };
        let note = || format!("Left out: {} {noun} no place on the axes.", count(values));
        self.notes((values > 0).then(note))
    }

    /// Several plots as one, in rows of `columns`. If all have the same legend, it is shown once.
    pub fn panels(title: &str, columns: usize, plots: impl IntoIterator<Item = Self>) -> Self {
        let mut plots: Vec<Self> = plots.into_iter().collect();
        let Some(first) = plots.first() else { return Self::empty(title) };
        let mut legend = Vec::new();
        if plots.iter().all(|plot| plot.legend == first.legend) {
            plots.iter_mut().for_each(|plot| legend = std::mem::take(&mut plot.legend));
        }
        // Neighbours share a margin.
        let pitch = plots.iter().map(|plot| plot.size.0 - MARGIN).fold(0.0, f64::max);
        let columns = columns.clamp(1, plots.len());
        let (mut panels, mut top) = (Vec::new(), 0.0);
        for row in plots.chunks(columns) {
            let mut tallest: f64 = 0.0;
            for (column, plot) in row.iter().enumerate() {
                let (content, height) = plot.lay_out(Label::TITLE.size(12.5));
                panels.push(shifted((column as f64 * pitch, top - 8.0), content));
                tallest = tallest.max(height);
            }
            top += tallest - 10.0;
        }
        let size = (columns as f64 * pitch + MARGIN, top - 12.0);
        Self { legend, ..Self::new(title, size, html! { @for panel in panels { (panel) } }) }
    }

    /// Replaces the title.
    #[must_use]
    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Adds a remark under the picture.
    #[must_use]
    pub fn note(self, note: impl Into<String>) -> Self {
        self.notes([note.into()])
    }

    /// A name made from the title that is safe on any file system, such as `roc-curve.svg`.
    pub fn file_name(&self) -> String {
        text::slug(&self.title) + ".svg"
    }

    /// A standalone SVG document, on a white ground of its own.
    pub fn to_svg(&self) -> String {
        let (content, height) = self.lay_out(Label::TITLE);
        let (width, height) = (self.size.0.ceil(), height.ceil());
        text::finish(html! {
            svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
                width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } role="img"
                aria-label=(text::abridge(&self.title, 300)) font-family=(FONT) font-size=(SMALL)
                fill=(MUTED) stroke-linejoin="round" {
                rect width=(width) height=(height) rx="8" fill=(WHITE) {}
                (content)
            }
        })
    }

    pub(crate) fn is_wide(&self) -> bool {
        self.size.0 > 1.5 * WIDTH
    }

    /// Stacks the parts, and gives their height.
    fn lay_out(&self, title: Label) -> (Markup, f64) {
        let room = self.size.0 - 2.0 * MARGIN;
        let mut parts = vec![title.within(room).draw((MARGIN, 24.0), &self.title)];
        let (mut x, mut y) = (f64::INFINITY, 29.0);
        // Many long names go two to a line.
        let longest = if self.legend.len() > 5 { room / 2.0 - 33.0 } else { room - 26.0 };
        for (name, swatch) in &self.legend {
            let width = text::widest([name], SMALL, longest);
            if x + 26.0 + width > room {
                (x, y) = (0.0, y + 18.0);
            }
            parts.push(shifted((MARGIN + x + 10.0, y), html! { (PreEscaped(swatch)) }));
            parts.push(Label::START.fill(DARK).within(width).draw((MARGIN + x + 26.0, y), name));
            x += width + 38.0;
        }
        y += 9.0;
        parts.push(shifted((0.0, y), self.body.clone()));
        y += self.size.1;
        for line in text::wrap(&self.notes.join(" "), SMALL, room) {
            parts.push(Label::START.within(room).draw((MARGIN, y + 13.0), &line));
            y += 15.0;
        }
        (html! { @for part in parts { (part) } }, y + MARGIN)
    }
}

fn shifted((x, y): Point, content: Markup) -> Markup {
    html! { g transform={ "translate(" (px(x)) " " (px(y)) ")" } { (content) } }
}
