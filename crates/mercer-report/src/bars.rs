//! Signed bars with names.

use maud::html;

use crate::axis::Axis;
use crate::frame::bottom_axis;
use crate::number::{self, count, is_drawable};
use crate::path::join;
use crate::plot::{MARGIN, Plot, WIDTH};
use crate::text;
use crate::theme::{self, DARK, Label, MUTED, Pen, SMALL};

const MOST: usize = 30;

/// Horizontal bars to either side of zero, such as the weights of words. The thirty longest are shown,
/// from the most positive down.
#[derive(Clone, Debug)]
#[must_use]
pub struct Bars {
    title: String,
    label: String,
    bars: Vec<(String, f64)>,
    sides: [String; 2],
}

impl Bars {
    /// `label` says what the values of the `(name, value)` pairs are.
    pub fn new(
        title: impl Into<String>,
        label: impl Into<String>,
        bars: impl IntoIterator<Item = (impl Into<String>, f64)>,
    ) -> Self {
        let bars = bars.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Self { title: title.into(), label: label.into(), bars, sides: Default::default() }
    }

    /// Names the negative and the positive side in a legend.
    pub fn sides(self, negative: impl Into<String>, positive: impl Into<String>) -> Self {
        Self { sides: [negative.into(), positive.into()], ..self }
    }

    /// Draws the bars.
    pub fn draw(&self) -> Plot {
        let mut bars: Vec<_> = self.bars.iter().filter(|bar| is_drawable(bar.1)).collect();
        let (total, left_out) = (bars.len(), self.bars.len() - bars.len());
        bars.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        bars.truncate(MOST);
        let Some(longest) = bars.first().map(|bar| bar.1) else {
            return Plot::empty(&self.title).left_out(left_out);
        };
        bars.sort_by(|a, b| b.1.total_cmp(&a.1));

        let values: Vec<_> = bars.iter().map(|bar| number::beside(bar.1, longest)).collect();
        let names = text::widest(bars.iter().map(|bar| &bar.0), SMALL, 170.0);
        let right = WIDTH - MARGIN - 10.0 - text::widest(&values, SMALL, 80.0);
        let x = Axis::linear("").fit(bars.iter().map(|bar| bar.1).chain([0.0]));
        let x = x.onto(MARGIN + names + 10.0, right);
        let pitch = (294.0 / bars.len() as f64).clamp(15.0, 26.0);
        let (zero, bottom) = (x.pixel(0.0), 12.0 + pitch * bars.len() as f64);
        let body = html! {
            (bottom_axis(&x, 6.0, bottom, &self.label))
            @for (i, ((name, value), text)) in bars.iter().zip(&values).enumerate() {
                @let (y, end) = (8.0 + pitch * (i as f64 + 0.5), x.pixel(*value));
                @let fill = theme::colour(usize::from(*value > 0.0));
                (Label::END.fill(DARK).within(names).draw((MARGIN + names, y), name))
                (theme::rectangle((end.min(zero), y - 0.34 * pitch), ((end - zero).abs(), 0.68 * pitch), fill))
                (Label::END.draw((WIDTH - MARGIN, y), text))
            }
            (Pen::solid(MUTED, 1.0).draw(&join(&[(zero, 6.0), (zero, bottom)])))
        };
        let swatch = |side| theme::rectangle((-8.0, -5.0), (16.0, 10.0), theme::colour(side));
        Plot::new(&self.title, (WIDTH, bottom + 44.0), body)
            .keys([0, 1].map(|side| (self.sides[side].clone(), swatch(side))))
            .notes((total > MOST).then(|| format!("The {MOST} longest of {}.", count(total))))
            .left_out(left_out)
    }
}
