//! Colour scales, and embedded images for what has too many parts to draw one by one.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use colorous::{Color, Gradient};
use maud::{Markup, html};

use crate::ink::{DARK, Label, SMALL};
use crate::path::{Point, px};
use crate::plot::{MARGIN, WIDTH};
use crate::text;

pub fn data_url(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}

/// A PNG stretched over a rectangle. `pixels` are rows of `columns` indices into an RGBA `palette`.
pub fn image(pixels: &[u8], columns: usize, palette: &[[u8; 4]], at: Point, size: Point) -> Markup {
    let encode = || -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder =
            png::Encoder::new(&mut bytes, columns as u32, (pixels.len() / columns) as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_filter(png::Filter::NoFilter);
        encoder.set_palette(palette.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>());
        encoder.set_trns(palette.iter().map(|colour| colour[3]).collect::<Vec<_>>());
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels)?;
        writer.finish()?;
        Ok(bytes)
    };
    let png = encode().expect("whole rows of pixels can be written to memory");
    html! {
        image x=(px(at.0)) y=(px(at.1)) width=(px(size.0)) height=(px(size.1))
            preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated"
            xlink:href=(data_url("image/png", &png)) {}
    }
}

/// Colours for the values between two ends. Those beyond take the end's colour.
pub struct Ramp {
    pub gradient: Gradient,
    pub low: f64,
    pub high: f64,
}

impl Ramp {
    pub const LEVELS: u8 = 64;
    /// The height that [`Ramp::key`] takes.
    pub const HEIGHT: f64 = 26.0;

    pub fn level(&self, value: f64) -> u8 {
        let share =
            if self.high > self.low { (value - self.low) / (self.high - self.low) } else { 0.5 };
        (share.clamp(0.0, 1.0) * f64::from(Self::LEVELS - 1)).round() as u8
    }

    pub fn colour(&self, level: u8) -> Color {
        self.gradient.eval_rational(level.into(), Self::LEVELS.into())
    }

    pub fn palette(&self) -> Vec<[u8; 4]> {
        (0..Self::LEVELS).map(|level| self.colour(level)).map(|c| [c.r, c.g, c.b, 255]).collect()
    }

    /// A line of the name, the low end, the colours and the high end.
    pub fn key(&self, name: &str, [low, high]: [String; 2]) -> Markup {
        let y = 12.0;
        let name_width = text::widest([name], SMALL, 160.0);
        let bar = MARGIN + name_width + 18.0 + text::width(&low, SMALL);
        let length = (WIDTH - MARGIN - bar - 6.0 - text::width(&high, SMALL)).clamp(20.0, 130.0);
        let levels: Vec<u8> = (0..Self::LEVELS).collect();
        html! {
            (Label::START.fill(DARK).within(name_width).draw((MARGIN, y), name))
            (Label::END.draw((bar - 6.0, y), &low))
            (image(&levels, levels.len(), &self.palette(), (bar, y - 4.0), (length, 8.0)))
            (Label::START.draw((bar + length + 6.0, y), &high))
        }
    }
}
